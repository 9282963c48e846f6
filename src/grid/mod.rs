//! Where samples lie: boxes of chunks, and the pixels of maps.
//!
//! A position is a whole index until the last moment, and then one product in f64. So it is the same number in every
//! chunk or tile that holds it.

mod area;
mod key;
mod map;
mod region;

pub use area::Area;
pub use key::{ChunkKey, MOST_LEVELS, Runs, Seams, Selection};
pub use map::MapGrid;
#[cfg(feature = "gpu")]
pub use region::Samples;
pub use region::{ChunkRange, Lattice, MesherKind, Region};

use glam::{DVec3, IVec3};

/// The largest lattice index, and the largest coordinate in metres.
pub const FARTHEST: f64 = (1u64 << 30) as f64;
/// The most chunks or files in one job.
pub const MOST_PIECES: u64 = 1 << 30;

/// Whether a point is within [`FARTHEST`]. One that is not a number is not.
pub fn is_near(point: DVec3) -> bool {
    point.abs().cmple(DVec3::splat(FARTHEST)).all()
}

/// From the first corner up to but not including the second.
pub fn indices([first, end]: [IVec3; 2]) -> impl Iterator<Item = IVec3> {
    (first.y..end.y)
        .flat_map(move |y| (first.z..end.z).flat_map(move |z| (first.x..end.x).map(move |x| IVec3::new(x, y, z))))
}
