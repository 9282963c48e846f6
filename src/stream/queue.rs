//! The work queue that a stream and its worker thread share. Its mutex is never held while a chunk is meshed.
//!
//! A chunk is *pending* while it is in any of these four states. Cancelling removes it from whichever it is in.
//!
//! ```text
//!  request          wait_for_batch               finish_batch             poll
//! ─────────▶ queued ──────────────▶ in progress ──────────────▶ finished ──────▶
//!              ▲                         │ finish_batch, if the device's pool is full
//!              │ poll                    ▼
//!              └─────────────────── did_not_fit
//! ```

use super::batch::Batch;
use crate::error::{Error, Result};
use crate::grid::{ChunkKey, ChunkLayout};
use crate::sync::lock;
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

/// A chunk that is ready for a poll to return.
pub struct FinishedChunk<M> {
    pub key: ChunkKey,
    /// The host memory that the mesh holds.
    pub host_bytes: usize,
    /// `None` if the chunk has no triangles.
    pub mesh: Option<M>,
}

/// The result of meshing a batch. A chunk that is in neither list has no triangles.
pub struct MeshedBatch<M> {
    pub meshed: Vec<FinishedChunk<M>>,
    /// The chunks whose meshes did not fit in the pool on the device.
    pub did_not_fit: Vec<ChunkKey>,
}

pub struct Queue<M> {
    state: Mutex<State<M>>,
    /// Wakes the worker when it may be able to go on, or must end.
    wake_worker: Condvar,
    /// Tells of each batch that is handed in.
    batch_finished: Condvar,
    /// The layout of level 0.
    layout: ChunkLayout,
    /// The worker pauses while the finished meshes hold at least this much host memory.
    pub max_unpolled_bytes: usize,
}

struct State<M> {
    /// The viewer's position, in metres.
    viewer: DVec3,
    /// The chunks of all four states.
    pending: FxHashSet<ChunkKey>,
    queued: Vec<ChunkKey>,
    /// The chunks that have been cancelled since the worker last took any. What it has of them is dropped.
    cancelled: FxHashSet<ChunkKey>,
    did_not_fit: Vec<ChunkKey>,
    has_batch_in_progress: bool,
    /// The oldest is at the front.
    finished: VecDeque<FinishedChunk<M>>,
    /// The sum of `host_bytes` over `finished`.
    unpolled_bytes: usize,
    /// The error that the next poll returns.
    error: Option<Error>,
    /// Whether the stream has been dropped, or meshing has failed.
    is_closed: bool,
}

// The stream's side.
impl<M> Queue<M> {
    pub fn new(layout: ChunkLayout, max_unpolled_bytes: usize) -> Self {
        let state = State {
            viewer: DVec3::ZERO,
            pending: FxHashSet::default(),
            queued: Vec::new(),
            cancelled: FxHashSet::default(),
            did_not_fit: Vec::new(),
            has_batch_in_progress: false,
            finished: VecDeque::new(),
            unpolled_bytes: 0,
            error: None,
            is_closed: false,
        };
        Self {
            state: Mutex::new(state),
            wake_worker: Condvar::new(),
            batch_finished: Condvar::new(),
            layout,
            max_unpolled_bytes,
        }
    }

    /// Queues those of the chunks that are not already pending.
    pub fn request(&self, keys: Vec<ChunkKey>) {
        let mut state = lock(&self.state);
        for key in keys {
            let is_new = state.pending.insert(key);
            if is_new {
                state.queued.push(key);
            }
        }
        self.wake_worker.notify_one();
    }

    pub fn cancel(&self, mut keys: FxHashSet<ChunkKey>) {
        let state = &mut *lock(&self.state);
        keys.retain(|key| state.pending.remove(key));
        if keys.is_empty() {
            return;
        }
        state.cancelled.extend(&keys);
        state.queued.retain(|key| !keys.contains(key));
        state.did_not_fit.retain(|key| !keys.contains(key));
        state.finished.retain(|chunk| !keys.contains(&chunk.key));
        state.unpolled_bytes = state.finished.iter().map(|chunk| chunk.host_bytes).sum();
        // Dropping finished meshes may have ended a pause.
        self.wake_worker.notify_one();
    }

    pub fn set_viewer(&self, viewer: DVec3) {
        lock(&self.state).viewer = viewer;
    }

    pub fn pending_count(&self) -> usize {
        lock(&self.state).pending.len()
    }

    pub fn has_batch_in_progress(&self) -> bool {
        lock(&self.state).has_batch_in_progress
    }

    pub fn pending_keys(&self) -> Vec<ChunkKey> {
        lock(&self.state).pending.iter().copied().collect()
    }

    /// Takes up to `max_chunks` finished chunks, unless there is an error to report.
    pub fn poll(&self, max_chunks: usize) -> Result<Vec<(ChunkKey, Option<M>)>> {
        let state = &mut *lock(&self.state);
        if let Some(error) = state.error.take() {
            return Err(error);
        }
        if state.is_closed {
            return Err(Error::Stopped("an earlier poll gave the cause".into()));
        }
        // An earlier poll has reported the full pool, so the application has had its chance to drop some meshes.
        state.queued.append(&mut state.did_not_fit);

        let count = max_chunks.min(state.finished.len());
        let mut polled = Vec::with_capacity(count);
        for chunk in state.finished.drain(..count) {
            state.pending.remove(&chunk.key);
            state.unpolled_bytes -= chunk.host_bytes;
            polled.push((chunk.key, chunk.mesh));
        }
        if !state.queued.is_empty() {
            self.wake_worker.notify_one();
        }
        Ok(polled)
    }

    /// Blocks until there is a finished chunk, or an error to report.
    #[cfg(feature = "gpu")]
    pub fn wait_for_chunks(&self) {
        let has_nothing = |state: &mut State<M>| state.finished.is_empty() && state.error.is_none() && !state.is_closed;
        drop(self.batch_finished.wait_while(lock(&self.state), has_nothing));
    }

    /// Tells the worker to end after its current batch.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.wake_worker.notify_one();
    }
}

// The worker's side.
impl<M> Queue<M> {
    pub fn is_closed(&self) -> bool {
        lock(&self.state).is_closed
    }

    /// Waits for work, and takes the nearest `max_chunks` queued chunks. It returns `None` once closed.
    pub fn wait_for_batch(&self, max_chunks: usize) -> Option<Batch> {
        let must_wait = |state: &mut State<M>| {
            let is_over_budget = state.unpolled_bytes >= self.max_unpolled_bytes;
            !state.is_closed && (state.queued.is_empty() || is_over_budget)
        };
        let mut state =
            self.wake_worker.wait_while(lock(&self.state), must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return None;
        }
        state.has_batch_in_progress = true;
        let queued = std::mem::take(&mut state.queued);
        state.cancelled.clear();
        let viewer = state.viewer;
        drop(state);

        // Choose without the mutex, so that the application's frame does not wait for it.
        let (batch, mut rest) = Batch::nearest(queued, max_chunks, |key| key.distance_to(viewer, self.layout));
        let state = &mut *lock(&self.state);
        rest.retain(|key| !state.cancelled.contains(key));
        rest.append(&mut state.queued);
        state.queued = rest;
        Some(batch)
    }

    /// Hands in the result for the chunks that [`Queue::wait_for_batch`] returned. An error closes the queue.
    pub fn finish_batch(&self, batch: &Batch, result: Result<MeshedBatch<M>>) {
        let mut state = lock(&self.state);
        state.has_batch_in_progress = false;
        self.batch_finished.notify_all();
        let MeshedBatch { meshed, did_not_fit } = match result {
            Ok(result) => result,
            Err(error) => {
                state.error = Some(error);
                state.is_closed = true;
                return;
            }
        };

        let mut outcomes = vec![Outcome::Empty; batch.keys.len()];
        for (index, chunk) in meshed.iter().enumerate() {
            outcomes[batch.position_of(&chunk.key)] = Outcome::Meshed { index };
        }
        for key in &did_not_fit {
            outcomes[batch.position_of(key)] = Outcome::DidNotFit;
        }
        let mut meshed: Vec<Option<FinishedChunk<M>>> = meshed.into_iter().map(Some).collect();
        for &position in &batch.nearest_first {
            let key = batch.keys[position];
            if state.cancelled.contains(&key) {
                continue;
            }
            match outcomes[position] {
                Outcome::Empty => state.finished.push_back(FinishedChunk { key, host_bytes: 0, mesh: None }),
                Outcome::Meshed { index } => {
                    let Some(chunk) = meshed[index].take() else { continue };
                    state.unpolled_bytes += chunk.host_bytes;
                    state.finished.push_back(chunk);
                }
                Outcome::DidNotFit => {
                    state.did_not_fit.push(key);
                    state.error = Some(Error::PoolFull);
                }
            }
        }
    }
}

/// What became of one of a batch's chunks.
#[derive(Clone, Copy)]
enum Outcome {
    Empty,
    /// Its mesh has this index in [`MeshedBatch::meshed`].
    Meshed {
        index: usize,
    },
    DidNotFit,
}
