//! Curves, textures and lines, as arithmetic around reads from their tables.
//!
//! Writing them to the tape implements each of them once for both the CPU and the GPU.

mod curve;
mod lines;
mod table;
mod texture;

pub use curve::curve;
pub use lines::nearest_point;
pub use texture::texture;
