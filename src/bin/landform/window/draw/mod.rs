//! Drawing with wgpu. It reads the window's state, and changes none of it.
//!
//! [`TerrainRenderer`] draws the sky and the chunks into a texture, but only when they or the camera have changed. Then
//! [`OverlayRenderer`] draws egui's output, which includes that texture, in the pass that [`Screen`] presents.

mod overlay;
mod pipeline;
mod screen;
mod terrain;

pub use overlay::OverlayRenderer;
pub use screen::{Screen, open_headless_device};
pub use terrain::{Shot, Style, TerrainRenderer};
