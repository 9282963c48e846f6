//! Plans a scene's next *change*: the chunks to mesh, and those whose meshes then go. It runs on the stream's thread.

use crate::edit::Edits;
use crate::error::Result;
use crate::grid::ChunkKey;
use crate::lod::{ColliderPlanner, LodChange, LodPlanner, Viewer};
use crate::stream::catch_up::catch_up;
use crate::stream::queue::Queue;
use glam::IVec3;
use rustc_hash::FxHashSet;
use std::sync::Mutex;

/// A scene's planners, and the viewers to plan for. It travels to the stream's thread and back.
#[derive(Debug)]
pub struct PlanJob {
    pub drawn: LodPlanner,
    pub colliders: ColliderPlanner,
    /// They have passed [`Viewer::check_all`].
    pub viewers: Vec<Viewer>,
    pub scope: Scope,
}

/// What a plan covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// Both roles, and the world's new edits.
    All,
    /// The drawn chunks are in mid-change, so this only moves the colliders. New edits would open seams, and must wait.
    Colliders,
}

/// A change whose chunks have all been requested.
pub struct Plan {
    pub job: Box<PlanJob>,
    /// It is `None` if the scope leaves them out.
    pub drawn: Option<RoleChange>,
    pub colliders: RoleChange,
}

/// What a change does to the drawn chunks, or to the colliders. An edited chunk is both awaited and leaving.
pub struct RoleChange {
    pub awaited: FxHashSet<ChunkKey>,
    pub leaving: Vec<ChunkKey>,
    /// The indices of all the chunks of the finest level that the role has afterwards.
    pub finest: FxHashSet<IVec3>,
}

impl PlanJob {
    pub fn run<M>(mut self: Box<Self>, queue: &Queue<M>, edits: &Mutex<Option<Edits>>) -> Result<Plan> {
        let is_whole = self.scope == Scope::All;
        let drawn = if is_whole { self.drawn.plan(&self.viewers) } else { LodChange::default() };
        let colliders = self.colliders.update(&self.viewers, &self.drawn);
        let drawn_chunks = self.drawn.chunks();
        let collider_chunks = &self.colliders.chunks;

        let is_unwanted = |key: &ChunkKey| !drawn_chunks.contains(key) && !collider_chunks.contains(key);
        queue.cancel(drawn.remove.iter().chain(&colliders.remove).copied().filter(is_unwanted).collect());
        let held = drawn_chunks.iter().chain(collider_chunks).copied();
        let stale = if is_whole { catch_up(queue, edits, held) } else { Vec::new() };
        let added = [&drawn.add[..], &colliders.add].concat();
        for key in &added {
            key.check(queue.layout)?;
        }
        queue.request(added);

        let drawn = is_whole.then(|| RoleChange::new(drawn, drawn_chunks, &stale));
        let colliders = RoleChange::new(colliders, collider_chunks, &stale);
        Ok(Plan { job: self, drawn, colliders })
    }
}

impl RoleChange {
    /// `chunks` are all those that the role has after the planner's change.
    fn new(change: LodChange, chunks: &FxHashSet<ChunkKey>, stale: &[ChunkKey]) -> Self {
        let mut awaited: FxHashSet<ChunkKey> = change.add.into_iter().collect();
        let mut leaving = change.remove;
        for &key in stale {
            if chunks.contains(&key) && awaited.insert(key) {
                leaving.push(key);
            }
        }
        let finest = chunks.iter().filter(|key| key.level == 0).map(|key| key.index).collect();
        Self { awaited, leaving, finest }
    }
}
