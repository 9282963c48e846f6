//! A planner and a stream, joined so that no frame shows a hole.

use super::Stream;
use crate::error::{Error, Result, require};
use crate::grid::ChunkKey;
use crate::lod::LodPlanner;
use glam::DVec3;
use rustc_hash::FxHashMap;

/// The meshes to draw around a moving viewer.
///
/// It makes one of the planner's changes at a time, and swaps all its meshes together. Only the first is shown as it
/// arrives. So for a moment it holds both the old meshes and the new. A world's edits join the next change.
#[derive(Debug)]
pub struct Scene<M> {
    planner: LodPlanner,
    stream: Stream<M>,
    shown: FxHashMap<ChunkKey, M>,
    arrived: Vec<(ChunkKey, M)>,
    leaving: Vec<ChunkKey>,
    /// The change under way did not fit the pool, and may never end.
    is_cramped: bool,
}

impl<M> Scene<M> {
    /// Both must be new, and for the same voxel size, chunk size and mesher.
    pub fn new(planner: LodPlanner, stream: Stream<M>) -> Result<Self> {
        require!(
            planner.chunks().next().is_none() && stream.pending() == 0,
            "a scene needs an unused planner and stream"
        );
        require!(planner.layout == stream.layout, "a scene's planner and stream must be made for the same region");
        Ok(Self {
            planner,
            stream,
            shown: FxHashMap::default(),
            arrived: Vec::new(),
            leaving: Vec::new(),
            is_cramped: false,
        })
    }

    /// Call it once a frame. It does not wait. After an error the last meshes can still be drawn.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<()> {
        let viewer = viewer.into();
        self.stream.set_viewer(viewer);
        if std::mem::take(&mut self.is_cramped) || self.stream.pending() == 0 {
            let change = self.planner.update(viewer)?;
            self.stream.cancel(change.remove.iter().copied());
            self.leaving = change.remove;
            let edited = self.stream.catch_up(self.planner.chunks());
            self.stream.request(change.add)?;
            self.leaving.extend(edited?);
        }
        let polled = self.stream.poll();
        // Without room for the old meshes and the new, a brief hole is better than a change that never ends.
        self.is_cramped = matches!(polled, Err(Error::PoolFull));
        let polled =
            polled.map(|given| self.arrived.extend(given.into_iter().filter_map(|(key, mesh)| Some((key, mesh?)))));
        if self.is_cramped || self.stream.pending() == 0 || self.leaving.is_empty() {
            self.leaving.drain(..).for_each(|key| _ = self.shown.remove(&key));
            self.shown.extend(self.arrived.drain(..));
        }
        polled
    }

    /// The chunks that the change under way still waits for. The update after they have come starts the next.
    pub fn pending(&self) -> usize {
        self.stream.pending()
    }

    /// In no set order.
    pub fn meshes(&self) -> impl ExactSizeIterator<Item = &M> {
        self.shown.values()
    }
}
