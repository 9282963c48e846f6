//! The interface through which meshing and ray casting read a world's log, without knowing how it is stored.

use super::stroke::Stroke;
use crate::error::Result;
use crate::grid::Aabb;
use std::ops::Range;

/// A stroke, and the number of its edit in the log.
pub struct NumberedStroke {
    pub number: u64,
    pub stroke: Stroke,
}

/// An append-only log of edits, whose strokes can be found by position. Boxes are in the world's finest voxels.
pub trait StrokeSource: Send + Sync {
    /// The number of edits so far. This never waits for a lock or for the disk.
    fn revision(&self) -> u64;

    /// The strokes whose bounding boxes meet `aabb`, among the edits with these numbers. The oldest comes first.
    fn strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>>;

    /// Whether a stroke of any revision may meet `aabb`. A `false` is certain.
    fn may_touch(&self, aabb: Aabb) -> Result<bool>;
}
