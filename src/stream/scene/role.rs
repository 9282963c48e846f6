//! The meshes that have one *role* in a scene: to be drawn, or to be collided with.
//!
//! A role is double-buffered. New meshes are held back until all those of a change have arrived, and then replace the
//! old ones within one update.

use super::MeshId;
use super::plan::RoleChange;
use crate::grid::ChunkKey;
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Debug, Default)]
pub struct Role {
    /// The meshes that have the role now.
    pub current: FxHashMap<ChunkKey, MeshId>,
    /// The indices of the chunks of the finest level that are in place, with a mesh or without.
    pub finest: FxHashSet<IVec3>,

    /// The chunks that the change still waits for.
    awaited: FxHashSet<ChunkKey>,
    /// Its meshes that have come.
    arrived: Vec<(ChunkKey, MeshId)>,
    /// The chunks that it removes or remeshes. They stay in `current` until the swap.
    leaving: Vec<ChunkKey>,
    /// What `finest` will be once it is complete.
    next_finest: Option<FxHashSet<IVec3>>,
}

/// The meshes that gained and lost a role in one swap.
#[derive(Default)]
pub struct Swap {
    pub gained: Vec<MeshId>,
    pub lost: Vec<MeshId>,
}

impl Role {
    /// Starts a change. If the one before could not finish, this one takes over the chunks that are still wanted.
    pub fn start(&mut self, change: RoleChange) {
        let mut unfinished = std::mem::replace(&mut self.awaited, change.awaited);
        if !unfinished.is_empty() {
            for key in &change.leaving {
                unfinished.remove(key);
            }
            self.awaited.extend(unfinished);
        }
        self.leaving = change.leaving;
        self.next_finest = Some(change.finest);
    }

    /// Whether it has all the chunks of its change.
    pub fn is_complete(&self) -> bool {
        self.awaited.is_empty()
    }

    /// Takes note of a finished chunk, and returns whether the role was waiting for it.
    pub fn receive(&mut self, key: ChunkKey, mesh: Option<MeshId>) -> bool {
        let was_awaited = self.awaited.remove(&key);
        if was_awaited && let Some(id) = mesh {
            self.arrived.push((key, id));
        }
        was_awaited
    }

    /// Puts the new meshes in place of the old, if that leaves no hole or is forced.
    pub fn swap(&mut self, is_forced: bool) -> Swap {
        let is_complete = self.is_complete();
        let leaves_holes = !is_complete && !self.leaving.is_empty();
        if leaves_holes && !is_forced {
            return Swap::default();
        }
        if leaves_holes {
            self.finest.clear();
        }
        if let Some(finest) = self.next_finest.take_if(|_| is_complete) {
            self.finest = finest;
        }

        let lost = self.leaving.drain(..).filter_map(|key| self.current.remove(&key)).collect();
        let gained = self.arrived.iter().map(|&(_, id)| id).collect();
        self.current.extend(self.arrived.drain(..));
        Swap { gained, lost }
    }
}
