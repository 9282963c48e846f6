//! Reads the tables that say what lies on the ground, and how it is exported. `docs/surface.md` describes them.
//!
//! Their expressions are only parsed here. `lower/` checks their types, and turns them into steps.

mod exports;
mod materials;
mod scatter;
mod surface;

pub use exports::{SavedExport, read_exports};
pub use materials::{Materials, read_color};
pub use scatter::{ScatterKeys, read_scatter_layers};
pub use surface::SurfaceKeys;
