//! Finds the chunks that may hold a surface, for both fast back ends.

use super::{Bound, Machine};
use crate::grid::Lattice;
use glam::{IVec2, IVec3};
use std::ops::Range;

/// Some chunks of one column, from the bottom up.
#[derive(Clone, Debug)]
pub struct Stack {
    /// x and z.
    pub column: IVec2,
    pub ys: Vec<i32>,
}

impl Stack {
    /// So that a tall column is still shared between threads, and a batch has a bounded size.
    pub const TALLEST: usize = 16;

    pub fn chunk(&self, y: i32) -> IVec3 {
        IVec3::new(self.column.x, y, self.column.y)
    }

    /// Adds a chunk to the last stack if it can go there, and else starts one.
    pub fn add(stacks: &mut Vec<Self>, chunk: IVec3) {
        let column = IVec2::new(chunk.x, chunk.z);
        match stacks.last_mut() {
            Some(last) if last.column == column && last.ys.len() < Self::TALLEST => last.ys.push(chunk.y),
            _ => stacks.push(Self { column, ys: vec![chunk.y] }),
        }
    }
}

/// Yields, in order, the chunks of some runs that bounds cannot rule out. It halves runs, so its work follows the
/// surface and not their height.
pub struct Culler<I> {
    machine: Machine,
    lattice: Lattice,
    runs: I,
    /// The next is last.
    pending: Vec<Run>,
}

struct Run {
    column: IVec2,
    ys: Range<i32>,
    /// It is one chunk, and has passed.
    is_kept: bool,
}

impl<I: Iterator<Item = (IVec2, Range<i32>)>> Culler<I> {
    pub fn new(boxes: &Bound, lattice: Lattice, runs: I) -> Self {
        Self { machine: Machine::for_points(boxes), lattice, runs, pending: Vec::new() }
    }

    /// Tests the first runs, and halves those that may hold a surface.
    fn refine(&mut self) {
        let runs = self.pending.split_off(self.pending.len().saturating_sub(Machine::LANES));
        for (lane, run) in runs.iter().enumerate() {
            let (x, z) = (run.column.x, run.column.y);
            for (axis, ends) in [[x, x + 1], [run.ys.start, run.ys.end], [z, z + 1]].into_iter().enumerate() {
                (0..2).for_each(|end| self.machine.set_lane(axis, end, lane, self.lattice.coordinate(ends[end], 0)));
            }
        }
        self.machine.run_apart(runs.len());
        for (lane, Run { column, ys, .. }) in runs.into_iter().enumerate() {
            if self.machine.output_lane(0, lane) >= 0.0 || self.machine.output_lane(1, lane) < 0.0 {
                continue;
            }
            let (middle, is_kept) = (ys.start.midpoint(ys.end), ys.len() == 1);
            let halves = [middle..ys.end, ys.start..middle].into_iter().filter(|half| !half.is_empty());
            self.pending.extend(halves.map(|ys| Run { column, ys, is_kept }));
        }
    }
}

impl<I: Iterator<Item = (IVec2, Range<i32>)>> Iterator for Culler<I> {
    type Item = IVec3;

    fn next(&mut self) -> Option<IVec3> {
        loop {
            if let Some(run) = self.pending.pop_if(|run| run.is_kept) {
                return Some(IVec3::new(run.column.x, run.ys.start, run.column.y));
            }
            if self.pending.is_empty() {
                let runs = self.runs.by_ref().take(Machine::LANES / 8);
                self.pending.extend(runs.map(|(column, ys)| Run { column, ys, is_kept: false }));
                self.pending.reverse();
                self.pending.last()?;
            }
            self.refine();
        }
    }
}
