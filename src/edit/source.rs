//! The interface through which meshing and ray casting read a world's log, without knowing how it is stored.

use super::overlay::Overlay;
use super::patch::Patch;
use super::stroke::Stroke;
use super::undone::Undone;
use crate::error::Result;
use crate::grid::{Aabb, Occupancy};
use glam::IVec3;
use std::ops::Range;
use std::sync::Arc;

/// A stroke, and the number of its edit in the log.
pub struct NumberedStroke {
    pub number: u64,
    pub stroke: Stroke,
}

/// Which strokes to count.
pub struct StrokeQuery {
    /// Their bounding boxes meet this box.
    pub aabb: Aabb,
    /// Their edits have these numbers.
    pub numbers: Range<u64>,
    /// No side of their bounding boxes is longer than this.
    pub max_side: f64,
    /// Counting stops here.
    pub limit: usize,
}

/// One chunk's baked strokes as they were stored, so that those need not be read again.
#[derive(Default)]
pub struct Checkpoint {
    /// It holds the strokes of the edits before this revision.
    pub revision: u64,
    pub overlay: Overlay,
    /// What the strokes prove about the whole chunk.
    pub occupancy: Occupancy,
    /// All the chunk's strokes from `revision` to `tail_end`, undone or not, oldest first. They are not baked.
    pub tail: Vec<NumberedStroke>,
    pub tail_end: u64,
}

impl Checkpoint {
    /// The cells along a side of the chunks that have checkpoints.
    pub const CELLS: u32 = 32;
}

/// An append-only log of edits, whose strokes can be found by position. Boxes are in the world's finest voxels.
///
/// It also gives the strokes of edits that have been undone.
pub trait StrokeSource: Send + Sync {
    /// The strokes whose bounding boxes meet `aabb`, among the edits with these numbers. The oldest comes first.
    ///
    /// They come without their patches, which may be large.
    fn strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>>;

    /// The patch of the edit with a number, if it has one.
    fn patch(&self, number: u64) -> Result<Option<Arc<Patch>>>;

    /// Counts strokes without reading them. It may count some that lie up to a voxel away.
    fn count_strokes(&self, query: &StrokeQuery) -> Result<usize>;

    /// A chunk's checkpoint, if it has one of at most this revision that was baked with the same edits undone.
    fn checkpoint(&self, level: u8, index: IVec3, revision: u64, undone: &Undone) -> Option<Checkpoint>;
}
