//! Curves, textures, maps, lines, polygons and tubes, as arithmetic around reads from their tables.
//!
//! Writing them to the tape implements each of them once for both the CPU and the GPU.

mod curve;
mod lines;
mod table;
mod texture;
mod tube;

pub use curve::curve;
pub use lines::{nearest_point, polygon_distance, road_blend};
pub use texture::{map, texture};
pub use tube::tube_distance;
