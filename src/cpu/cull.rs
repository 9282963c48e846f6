//! Finds the chunks that may hold a surface, for both fast back ends.

use super::{Interpreter, PlanInstance};
use crate::edit::{ChunkFootprint, Edits};
use crate::grid::{ChunkColumn, ChunkColumns, ChunkKey, ChunkLayout};
use glam::IVec3;

/// Some chunks of one column, which share its values.
#[derive(Clone, Debug)]
pub struct ChunkStack {
    pub keys: Vec<ChunkKey>,
}

impl ChunkStack {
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
    interpreter: Interpreter,
    layout: ChunkLayout,
    runs: ChunkColumns,
    edits: Option<Edits>,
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
    pub fn new(boxes: &PlanInstance, layout: ChunkLayout, runs: ChunkColumns, edits: Option<Edits>) -> Self {
        Self { interpreter: Interpreter::for_scattered(boxes), layout, runs, edits, pending: Vec::new() }
    }

    fn may_be_edited(&self, lowest: &ChunkKey, height: u32) -> bool {
        let aabb = |up: u32| ChunkFootprint::of(lowest, self.layout).aabb(lowest.index + IVec3::Y * up as i32);
        self.edits.as_ref().is_some_and(|edits| edits.may_touch(aabb(0).union(aabb(height - 1))))
    }

    /// Tests the first runs, and halves those that may hold a surface.
    fn refine(&mut self) {
        let runs = self.pending.split_off(self.pending.len().saturating_sub(Interpreter::LANES));
        for (lane, &Run { lowest: ChunkKey { level, index, .. }, height, .. }) in runs.iter().enumerate() {
            // A cube at the chunk's start looks at the sample before it.
            let (layout, before) = (self.layout.at_level(level), IVec3::splat(-i32::from(self.layout.is_blocky())));
            let end = index + IVec3::new(1, height as i32, 1);
            self.interpreter.set_box(lane, [layout.position(index, before), layout.position(end, IVec3::ZERO)]);
        }
        self.interpreter.eval_scattered(runs.len());
        for (lane, Run { lowest, height, .. }) in runs.into_iter().enumerate() {
            let is_one_thing =
                self.interpreter.output_lane(0, lane) >= 0.0 || self.interpreter.output_lane(1, lane) < 0.0;
            if is_one_thing && !self.may_be_edited(&lowest, height) {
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
                let runs = self.runs.by_ref().take(Interpreter::LANES / 8);
                self.pending.extend(runs.map(|ChunkColumn { lowest, height }| Run { lowest, height, is_kept: false }));
                self.pending.reverse();
                self.pending.last()?;
            }
            self.refine();
        }
    }
}
