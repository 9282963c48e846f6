//! The chunks that have been meshed, and that wait for a poll.

use super::budget::Budget;
use crate::grid::ChunkKey;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;

/// A chunk that has triangles.
pub struct MeshedChunk<M> {
    pub key: ChunkKey,
    /// The host memory that the mesh holds.
    pub host_bytes: usize,
    pub mesh: M,
}

/// Finished chunks, with the oldest at the front.
///
/// Most have no triangles, so the meshes have a list of their own. Far less memory then passes between the threads.
pub struct FinishedChunks<M> {
    keys: VecDeque<ChunkKey>,
    /// They are in the same order as their keys.
    meshes: VecDeque<MeshedChunk<M>>,
    host_bytes: usize,
}

impl<M> FinishedChunks<M> {
    pub fn new() -> Self {
        Self { keys: VecDeque::new(), meshes: VecDeque::new(), host_bytes: 0 }
    }

    #[cfg(feature = "gpu")]
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty()
    }

    /// The host memory that all the meshes hold.
    pub fn host_bytes(&self) -> usize {
        self.host_bytes
    }

    /// Adds a chunk that has no triangles.
    pub fn push_empty(&mut self, key: ChunkKey) {
        self.keys.push_back(key);
    }

    pub fn push_meshed(&mut self, chunk: MeshedChunk<M>) {
        self.host_bytes += chunk.host_bytes;
        self.keys.push_back(chunk.key);
        self.meshes.push_back(chunk);
    }

    pub fn remove(&mut self, keys: &FxHashSet<ChunkKey>) {
        self.keys.retain(|key| !keys.contains(key));
        self.meshes.retain(|chunk| !keys.contains(&chunk.key));
        self.host_bytes = self.meshes.iter().map(|chunk| chunk.host_bytes).sum();
    }

    /// Takes as many of the oldest chunks as a budget allows, each with its mesh if it has one.
    pub fn take(&mut self, budget: Budget) -> Vec<(ChunkKey, Option<M>)> {
        let first_over_budget = self.meshes.get(budget.meshes_per_poll).map(|chunk| chunk.key);
        let allowed = self.keys.iter().take(budget.chunks_per_poll);
        let count = allowed.take_while(|&&key| Some(key) != first_over_budget).count();

        let mut taken = Vec::with_capacity(count);
        for key in self.keys.drain(..count) {
            match self.meshes.pop_front_if(|chunk| chunk.key == key) {
                Some(chunk) => {
                    self.host_bytes -= chunk.host_bytes;
                    taken.push((key, Some(chunk.mesh)));
                }
                None => taken.push((key, None)),
            }
        }
        taken
    }
}
