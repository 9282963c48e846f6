//! Where samples lie: the chunks of a world, and the pixels of a map.
//!
//! - A *sample* is a point at which the density is evaluated. Samples lie on whole multiples of the *voxel* size.
//! - A *cell* is the cube between eight neighbouring samples.
//! - A *chunk* is a cube of 16, 32 or 64 cells a side, which becomes one mesh.
//! - A *level* is a level of detail. Voxels at level n are 2^n times the finest, and so are its chunks.
//!
//! A position stays an integer index for as long as it can, and then becomes metres by one product in f64. So it is
//! the same number in every chunk or map tile that holds it, and no seam opens between them.

mod aabb;
mod extent;
mod key;
mod layout;
mod map;
mod occupancy;
mod range;
mod region;
mod samples;
mod seams;
mod selection;

pub use aabb::Aabb;
pub use extent::Extent;
pub use key::{ChunkKey, MAX_LEVELS, Row};
pub use layout::{ChunkLayout, MesherKind};
pub use map::MapGrid;
pub use occupancy::Occupancy;
pub use range::ChunkRange;
pub use region::Region;
pub use samples::SampleBox;
pub use seams::Seams;
pub use selection::{ChunkColumn, ChunkColumns, Selection};

use glam::{DVec3, IVec3};

/// The largest sample index, and the largest coordinate in metres.
pub const MAX_COORDINATE: f64 = (1u64 << 30) as f64;
/// The most chunks, or files, in one job.
pub const MAX_PIECES: u64 = 1 << 30;

/// Whether each coordinate is within ±[`MAX_COORDINATE`]. A NaN is not.
pub fn is_in_range(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()
}

/// Every integer point of the half-open box from `first` to `end`. x varies fastest, then z, then y.
pub fn indices_between([first, end]: [IVec3; 2]) -> impl Iterator<Item = IVec3> {
    let row = move |y, z| (first.x..end.x).map(move |x| IVec3::new(x, y, z));
    let layer = move |y| (first.z..end.z).flat_map(move |z| row(y, z));
    (first.y..end.y).flat_map(layer)
}
