//! Finds the chunks that may hold a surface, for both fast back ends.

use super::{Bound, Machine};
use crate::grid::{ChunkKey, Lattice, Runs};
use glam::IVec3;

/// Some chunks of one column, which share its values.
#[derive(Clone, Debug)]
pub struct Stack {
    pub keys: Vec<ChunkKey>,
}

impl Stack {
    /// So that a tall column is still shared between threads.
    const TALLEST: usize = 16;

    /// Adds a chunk to the last stack if it can go there, and else starts one.
    pub fn add(stacks: &mut Vec<Self>, key: ChunkKey) {
        let column = |key: &ChunkKey| (key.level, key.index.with_y(0));
        match stacks.last_mut() {
            Some(last) if column(&last.keys[0]) == column(&key) && last.keys.len() < Self::TALLEST => {
                last.keys.push(key)
            }
            _ => stacks.push(Self { keys: vec![key] }),
        }
    }
}

/// Yields, in order, the chunks of some runs that bounds cannot rule out. It halves runs, so its work follows the
/// surface and not their height.
pub struct Culler {
    machine: Machine,
    lattice: Lattice,
    runs: Runs,
    /// The next is last.
    pending: Vec<Run>,
}

struct Run {
    lowest: ChunkKey,
    height: u32,
    /// It is one chunk, and has passed.
    is_kept: bool,
}

impl Culler {
    pub fn new(boxes: &Bound, lattice: Lattice, runs: Runs) -> Self {
        Self { machine: Machine::for_points(boxes), lattice, runs, pending: Vec::new() }
    }

    /// Tests the first runs, and halves those that may hold a surface.
    fn refine(&mut self) {
        let runs = self.pending.split_off(self.pending.len().saturating_sub(Machine::LANES));
        for (lane, &Run { lowest: ChunkKey { level, index, .. }, height, .. }) in runs.iter().enumerate() {
            let corners = [index, index + IVec3::new(1, height as i32, 1)];
            self.machine
                .set_box(lane, corners.map(|corner| self.lattice.at_level(level).position(corner, IVec3::ZERO)));
        }
        self.machine.run_apart(runs.len());
        for (lane, Run { lowest, height, .. }) in runs.into_iter().enumerate() {
            if self.machine.output_lane(0, lane) >= 0.0 || self.machine.output_lane(1, lane) < 0.0 {
                continue;
            }
            let middle = ChunkKey { index: lowest.index + IVec3::Y * (height / 2) as i32, ..lowest };
            let halves = [(middle, height.div_ceil(2)), (lowest, height / 2)].into_iter().filter(|&(_, half)| half > 0);
            self.pending.extend(halves.map(|(lowest, half)| Run { lowest, height: half, is_kept: height == 1 }));
        }
    }
}

impl Iterator for Culler {
    type Item = ChunkKey;

    fn next(&mut self) -> Option<ChunkKey> {
        loop {
            if let Some(run) = self.pending.pop_if(|run| run.is_kept) {
                return Some(run.lowest);
            }
            if self.pending.is_empty() {
                let runs = self.runs.by_ref().take(Machine::LANES / 8);
                self.pending.extend(runs.map(|(lowest, height)| Run { lowest, height, is_kept: false }));
                self.pending.reverse();
                self.pending.last()?;
            }
            self.refine();
        }
    }
}
