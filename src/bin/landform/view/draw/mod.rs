//! Drawing with wgpu. It reads the viewer's state, and changes none of it.
//!
//! A frame is one render pass, which [`Screen`] begins and presents. In it, [`TerrainRenderer`] draws the sky and the
//! chunks, and then [`OverlayRenderer`] draws egui's output over them.

mod overlay;
mod pipeline;
mod screen;
mod terrain;

pub use overlay::OverlayRenderer;
pub use screen::Screen;
pub use terrain::TerrainRenderer;
