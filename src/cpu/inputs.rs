//! Names the input slots of a plan, which the caller fills before a stage runs.
//!
//! A coordinate is a *double-float*: the unevaluated sum of a high and a low f32. A plan of bounds takes one for each
//! *end* of a box. It may also take *column ranges*: the measured min and max of steps that read only x and z.
//!
//! ```text
//! slot                        0            1            2            3
//! x, y or z stage of values   high         low
//! x, y or z stage of bounds   min, high    min, low     max, high    max, low
//! column stage of bounds      range 0 min  range 0 max  range 1 min  range 1 max  ...
//! ```

use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesher::BlockGrid;
use crate::simd::to_double_float;

pub const X: usize = 0;
pub const Y: usize = 1;
pub const Z: usize = 2;

/// A coordinate in metres, as its [`HIGH`] and its [`LOW`] part.
pub type DoubleFloat = [f32; 2];
pub const HIGH: usize = 0;
pub const LOW: usize = 1;

/// Where a chunk's samples lie.
pub struct ChunkCoordinates {
    pub key: ChunkKey,
    /// The layout of level 0.
    pub layout: ChunkLayout,
    pub blocks: BlockGrid,
}

impl ChunkCoordinates {
    /// The coordinates of the samples along one axis, margin included.
    pub fn along(&self, axis: usize) -> Vec<DoubleFloat> {
        let layout = self.layout.at_level(self.key.level);
        self.blocks.offsets().map(|offset| to_double_float(layout.coordinate(self.key.index[axis], offset))).collect()
    }
}

/// One end of an interval. The two outputs of a plan of bounds are in this order too.
#[derive(Clone, Copy)]
pub enum End {
    Min = 0,
    Max = 1,
}

impl End {
    pub const BOTH: [Self; 2] = [Self::Min, Self::Max];
    /// The only end that a plan of values has.
    pub const POINT: Self = Self::Min;

    /// Whichever of two values lies at this end.
    #[inline]
    pub fn pick<T>(self, min: T, max: T) -> T {
        match self {
            Self::Min => min,
            Self::Max => max,
        }
    }
}

/// The slot of an axis's stage that holds the [`HIGH`] or the [`LOW`] part of one end.
#[inline]
pub fn coordinate_slot(end: End, part: usize) -> usize {
    2 * end as usize + part
}

/// The slot of the column stage that holds one end of a column range.
#[inline]
pub fn column_range_slot(range: usize, end: End) -> usize {
    2 * range + end as usize
}
