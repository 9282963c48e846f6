//! Finds the chunks that may hold a surface, by interval subdivision. Both the CPU and the GPU back end use it.
//!
//! Interval arithmetic bounds the density over a whole column of chunks. A column that is proven to be all air or all
//! ground is dropped, unless an edit may touch it. Any other is halved, down to single chunks. So the work grows with
//! the surface, and not with the height of the region.

use super::interpreter::Interpreter;
use crate::cancel::CancelFlag;
use crate::edit::{ChunkFootprint, Edits};
use crate::error::Result;
use crate::grid::{ChunkColumn, ChunkColumns, ChunkKey, ChunkLayout, Occupancy};
use glam::{DVec3, IVec3};

/// A column counts as at most this many boxes of a batch. Its halves then go on fitting that batch for a few rounds.
const MAX_LANES_PER_COLUMN: u32 = 8;

/// Yields, in order, the chunks of some columns that bounds cannot rule out.
pub struct ChunkCuller {
    bounds: Interpreter,
    layout: ChunkLayout,
    /// The columns that have not been started on.
    columns: ChunkColumns,
    edits: Option<Edits>,
    /// A huge region can take minutes without giving any chunk.
    cancel_flag: CancelFlag,
    /// A stack, with the first in the order on top.
    pending: Vec<Candidate>,
}

/// A column, or a part of one, that has not been ruled out.
struct Candidate {
    column: ChunkColumn,
    /// Whether it is a single chunk that has been tested on its own.
    is_accepted: bool,
}

impl ChunkCuller {
    /// `bounds` bounds the density over any scattered boxes, and `layout` is level 0's.
    pub fn new(
        bounds: Interpreter,
        layout: ChunkLayout,
        columns: ChunkColumns,
        edits: Option<Edits>,
        cancel_flag: CancelFlag,
    ) -> Self {
        Self { bounds, layout, columns, edits, cancel_flag, pending: Vec::new() }
    }

    /// Hands the interpreter back, for another job.
    pub fn into_bounds(self) -> Interpreter {
        self.bounds
    }

    /// Puts the next columns on the stack, which must be empty.
    fn refill(&mut self) {
        let mut lanes = 0;
        while lanes < Interpreter::BATCH_LANES as u32
            && let Some(column) = self.columns.next()
        {
            lanes += column.height.min(MAX_LANES_PER_COLUMN);
            self.pending.push(Candidate { column, is_accepted: false });
        }
        self.pending.reverse();
    }

    /// Tests one batch of candidates from the top of the stack, and puts back the halves of those that pass.
    fn subdivide(&mut self) {
        let candidates = self.pending.split_off(self.pending.len().saturating_sub(Interpreter::BATCH_LANES));
        let layout = self.layout;
        let intervals =
            self.bounds.eval_intervals(candidates.iter().map(|candidate| corners(candidate.column, layout)));

        for (Candidate { column, .. }, [min, max]) in candidates.into_iter().zip(intervals) {
            let may_hold_surface = Occupancy::of_interval(min, max) == Occupancy::Unknown || self.may_be_edited(column);
            if !may_hold_surface {
                continue;
            }
            if column.height == 1 {
                self.pending.push(Candidate { column, is_accepted: true });
            } else {
                let lower = ChunkColumn { lowest: column.lowest, height: column.height / 2 };
                let upper = ChunkColumn { lowest: column.key_above(lower.height), height: column.height.div_ceil(2) };
                self.pending.push(Candidate { column: upper, is_accepted: false });
                self.pending.push(Candidate { column: lower, is_accepted: false });
            }
        }
    }

    fn may_be_edited(&self, column: ChunkColumn) -> bool {
        let Some(edits) = &self.edits else { return false };
        let footprint = ChunkFootprint::of(&column.lowest, self.layout);
        let lowest = footprint.aabb(column.lowest.index);
        let highest = footprint.aabb(column.key_above(column.height - 1).index);
        edits.may_touch(lowest.union(highest))
    }
}

/// The lowest and the highest corner, in metres, of the samples that decide whether a column has a surface.
fn corners(column: ChunkColumn, layout: ChunkLayout) -> [DVec3; 2] {
    let layout = layout.at_level(column.lowest.level);
    let first_chunk = column.lowest.index;
    let end_chunk = first_chunk + IVec3::new(1, column.height as i32, 1);
    // Whether a cube at a chunk's start has a face there depends on the sample before it.
    let first_sample = if layout.is_blocky() { IVec3::NEG_ONE } else { IVec3::ZERO };
    [layout.position(first_chunk, first_sample), layout.position(end_chunk, IVec3::ZERO)]
}

impl Iterator for ChunkCuller {
    type Item = Result<ChunkKey>;

    fn next(&mut self) -> Option<Result<ChunkKey>> {
        loop {
            if let Some(candidate) = self.pending.pop_if(|candidate| candidate.is_accepted) {
                return Some(Ok(candidate.column.lowest));
            }
            if self.pending.is_empty() {
                self.refill();
                if self.pending.is_empty() {
                    return None;
                }
            }
            if let Err(error) = self.cancel_flag.check() {
                return Some(Err(error));
            }
            self.subdivide();
        }
    }
}
