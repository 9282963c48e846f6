//! A planner and a stream, joined so that no frame shows a hole.

use super::Stream;
use crate::error::{Error, Result};
use crate::grid::ChunkKey;
use crate::lod::LodPlanner;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The meshes to draw around a moving viewer.
///
/// It makes one of the planner's changes at a time, and swaps all its meshes together. Only the first is shown as it
/// arrives. So for a moment it holds both the old meshes and the new. A world's edits join the next change.
pub struct Scene<M> {
    planner: LodPlanner,
    stream: Stream<M>,
    shown: FxHashMap<ChunkKey, M>,
    arrived: Vec<(ChunkKey, M)>,
    leaving: Vec<ChunkKey>,
}

impl<M> Scene<M> {
    /// Both must be new, and for the same region.
    pub fn new(planner: LodPlanner, stream: Stream<M>) -> Self {
        Self { planner, stream, shown: FxHashMap::default(), arrived: Vec::new(), leaving: Vec::new() }
    }

    /// Call it once a frame. It does not wait. After an error the last meshes can still be drawn.
    pub fn update(&mut self, viewer: DVec3) -> Result<()> {
        self.stream.set_viewer(viewer);
        if self.stream.pending() == 0 {
            let change = self.planner.update(viewer)?;
            self.leaving = change.remove;
            let edited = self.stream.catch_up(self.planner.chunks());
            self.stream.request(change.add)?;
            self.leaving.extend(edited?);
        }
        let polled = self.stream.poll();
        // Without room for the old meshes and the new, a brief hole is better than a change that never ends.
        if matches!(polled, Err(Error::PoolFull)) {
            self.drop_leaving();
        }
        self.arrived.extend(polled?.into_iter().filter_map(|(key, mesh)| Some((key, mesh?))));
        if self.stream.pending() == 0 || self.leaving.is_empty() {
            self.drop_leaving();
            self.shown.extend(self.arrived.drain(..));
        }
        Ok(())
    }

    fn drop_leaving(&mut self) {
        self.leaving.drain(..).for_each(|key| _ = self.shown.remove(&key));
    }

    /// The chunks that the change under way still waits for.
    pub fn pending(&self) -> usize {
        self.stream.pending()
    }

    /// In no set order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = &M> {
        self.shown.values()
    }
}
