//! Finds the chunks that may hold a surface, by interval subdivision. Both the CPU and the GPU back end use it.
//!
//! Interval arithmetic bounds the density over a whole column of chunks. A column that is proven to be all air or all
//! ground is dropped, unless an edit may touch it. Any other is halved, down to single chunks. So the work grows with
//! the surface, and not with the height of the region.

use super::instance::PlanInstance;
use super::interpreter::Interpreter;
use crate::edit::{ChunkFootprint, Edits};
use crate::grid::{ChunkColumn, ChunkColumns, ChunkKey, ChunkLayout, Occupancy};
use glam::{DVec3, IVec3};

/// The number of new columns to start on at once. Their halves then go on fitting one batch for a few rounds.
const COLUMNS_PER_REFILL: usize = Interpreter::BATCH_LANES / 8;

/// Yields, in order, the chunks of some columns that bounds cannot rule out.
pub struct ChunkCuller {
    bounds: Interpreter,
    layout: ChunkLayout,
    /// The columns that have not been started on.
    columns: ChunkColumns,
    edits: Option<Edits>,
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
    /// `box_bounds` bounds the density over any box, and `layout` is level 0's.
    pub fn new(box_bounds: &PlanInstance, layout: ChunkLayout, columns: ChunkColumns, edits: Option<Edits>) -> Self {
        Self { bounds: Interpreter::for_scattered(box_bounds), layout, columns, edits, pending: Vec::new() }
    }

    /// Puts the next columns on the stack, which must be empty.
    fn refill(&mut self) {
        let columns = self.columns.by_ref().take(COLUMNS_PER_REFILL);
        self.pending.extend(columns.map(|column| Candidate { column, is_accepted: false }));
        self.pending.reverse();
    }

    /// Tests one batch of candidates from the top of the stack, and puts back the halves of those that pass.
    fn subdivide(&mut self) {
        let candidates = self.pending.split_off(self.pending.len().saturating_sub(Interpreter::BATCH_LANES));
        for (lane, candidate) in candidates.iter().enumerate() {
            self.bounds.set_box(lane, self.corners(candidate.column));
        }
        self.bounds.eval_scattered(candidates.len());

        for (lane, Candidate { column, .. }) in candidates.into_iter().enumerate() {
            let may_hold_surface = self.bounds.occupancy(lane) == Occupancy::Unknown || self.may_be_edited(column);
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

    /// The lowest and the highest corner, in metres, of the samples that decide whether a column has a surface.
    fn corners(&self, column: ChunkColumn) -> [DVec3; 2] {
        let layout = self.layout.at_level(column.lowest.level);
        let first_chunk = column.lowest.index;
        let end_chunk = first_chunk + IVec3::new(1, column.height as i32, 1);
        // Whether a cube at a chunk's start has a face there depends on the sample before it.
        let first_sample = if layout.is_blocky() { IVec3::NEG_ONE } else { IVec3::ZERO };
        [layout.position(first_chunk, first_sample), layout.position(end_chunk, IVec3::ZERO)]
    }

    fn may_be_edited(&self, column: ChunkColumn) -> bool {
        let Some(edits) = &self.edits else { return false };
        let footprint = ChunkFootprint::of(&column.lowest, self.layout);
        let lowest = footprint.aabb(column.lowest.index);
        let highest = footprint.aabb(column.key_above(column.height - 1).index);
        edits.may_touch(lowest.union(highest))
    }
}

impl Iterator for ChunkCuller {
    type Item = ChunkKey;

    fn next(&mut self) -> Option<ChunkKey> {
        loop {
            if let Some(candidate) = self.pending.pop_if(|candidate| candidate.is_accepted) {
                return Some(candidate.column.lowest);
            }
            if self.pending.is_empty() {
                self.refill();
                if self.pending.is_empty() {
                    return None;
                }
            }
            self.subdivide();
        }
    }
}
