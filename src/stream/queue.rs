//! The work queue that a stream and its worker thread share. Its mutex is never held while a chunk is meshed.
//!
//! A chunk is *pending* while it is in any of these four states. Cancelling removes it from whichever it is in.
//!
//! ```text
//!  request          wait_for_work                finish_batch             poll
//! ─────────▶ queued ──────────────▶ in progress ──────────────▶ finished ──────▶
//!              ▲                         │ finish_batch, if the device's pool is full
//!              │ poll                    ▼
//!              └─────────────────── did_not_fit
//! ```
//!
//! A scene also hands the worker what would take too long in a frame: planning, and dropping meshes.

use super::batch::Batch;
use super::budget::Budget;
use super::finished::{FinishedChunks, MeshedChunk};
use super::scene::{Plan, PlanJob};
use crate::error::{Error, Result};
use crate::grid::{ChunkKey, ChunkLayout};
use crate::sync::lock;
use glam::DVec3;
use rustc_hash::FxHashSet;
use std::sync::{Condvar, Mutex, PoisonError};

/// The result of meshing a batch. A chunk that is in neither list has no triangles.
pub struct MeshedBatch<M> {
    pub meshed: Vec<MeshedChunk<M>>,
    /// The chunks whose meshes did not fit in the pool on the device.
    pub did_not_fit: Vec<ChunkKey>,
}

/// What the worker is to do next.
pub enum Work<M> {
    Mesh(Batch),
    Plan(Box<PlanJob>),
    Drop(Vec<M>),
}

pub struct Queue<M> {
    state: Mutex<State<M>>,
    /// Wakes the worker when it may be able to go on, or must end.
    wake_worker: Condvar,
    /// Tells of each batch that is handed in.
    batch_finished: Condvar,
    /// The layout of level 0.
    pub layout: ChunkLayout,
    /// The worker pauses while the finished meshes hold at least this much host memory.
    pub max_unpolled_bytes: usize,
}

struct State<M> {
    /// The viewers' positions, in metres.
    viewers: Vec<DVec3>,
    plan_job: Option<Box<PlanJob>>,
    plan: Option<Plan>,
    discarded: Vec<M>,
    /// The chunks of all four states.
    pending: FxHashSet<ChunkKey>,
    queued: Vec<ChunkKey>,
    /// The chunks that have been cancelled since the worker last took any. What it has of them is dropped.
    cancelled: FxHashSet<ChunkKey>,
    did_not_fit: Vec<ChunkKey>,
    has_batch_in_progress: bool,
    finished: FinishedChunks<M>,
    /// The error that the next poll returns.
    error: Option<Error>,
    /// Whether the stream has been dropped, or meshing has failed.
    is_closed: bool,
}

impl<M> State<M> {
    fn fail(&mut self, error: Error) {
        self.error = Some(error);
        self.is_closed = true;
    }
}

// The stream's side.
impl<M> Queue<M> {
    pub fn new(layout: ChunkLayout, max_unpolled_bytes: usize) -> Self {
        let state = State {
            viewers: vec![DVec3::ZERO],
            plan_job: None,
            plan: None,
            discarded: Vec::new(),
            pending: FxHashSet::default(),
            queued: Vec::new(),
            cancelled: FxHashSet::default(),
            did_not_fit: Vec::new(),
            has_batch_in_progress: false,
            finished: FinishedChunks::new(),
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
        state.finished.remove(&keys);
        // Dropping finished meshes may have ended a pause.
        self.wake_worker.notify_one();
    }

    pub fn set_viewers(&self, viewers: Vec<DVec3>) {
        lock(&self.state).viewers = viewers;
    }

    /// Has the worker make a plan, which [`Queue::take_plan`] later gives.
    pub fn start_plan(&self, job: Box<PlanJob>) {
        lock(&self.state).plan_job = Some(job);
        self.wake_worker.notify_one();
    }

    pub fn take_plan(&self) -> Option<Plan> {
        lock(&self.state).plan.take()
    }

    /// Has the worker drop some meshes. If it has ended, they are dropped here.
    pub fn discard(&self, meshes: Vec<M>) {
        let mut state = lock(&self.state);
        if !state.is_closed && !meshes.is_empty() {
            state.discarded.extend(meshes);
            self.wake_worker.notify_one();
        }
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

    /// Takes as many finished chunks as a budget allows, unless there is an error to report.
    pub fn poll(&self, budget: Budget) -> Result<Vec<(ChunkKey, Option<M>)>> {
        let state = &mut *lock(&self.state);
        if let Some(error) = state.error.take() {
            return Err(error);
        }
        if state.is_closed {
            return Err(Error::Stopped("an earlier poll gave the cause".into()));
        }
        // An earlier poll has reported the full pool, so the application has had its chance to drop some meshes.
        state.queued.append(&mut state.did_not_fit);

        let polled = state.finished.take(budget);
        for (key, _) in &polled {
            state.pending.remove(key);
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

    /// Waits for work. A batch has the nearest `max_chunks` queued chunks. It returns `None` once closed.
    pub fn wait_for_work(&self, max_chunks: usize) -> Option<Work<M>> {
        let must_wait = |state: &mut State<M>| {
            let can_mesh = !state.queued.is_empty() && state.finished.host_bytes() < self.max_unpolled_bytes;
            !state.is_closed && !can_mesh && state.discarded.is_empty() && state.plan_job.is_none()
        };
        let mut state =
            self.wake_worker.wait_while(lock(&self.state), must_wait).unwrap_or_else(PoisonError::into_inner);
        if state.is_closed {
            return None;
        }
        // The next batch may need the space of the discarded meshes.
        if !state.discarded.is_empty() {
            return Some(Work::Drop(std::mem::take(&mut state.discarded)));
        }
        if let Some(job) = state.plan_job.take() {
            return Some(Work::Plan(job));
        }

        state.has_batch_in_progress = true;
        let queued = std::mem::take(&mut state.queued);
        state.cancelled.clear();
        let viewers = state.viewers.clone();
        drop(state);

        // Choose without the mutex, so that the application's frame does not wait for it.
        let distance =
            |key: &ChunkKey| viewers.iter().map(|&at| key.distance_to(at, self.layout)).fold(f64::MAX, f64::min);
        let (batch, mut rest) = Batch::nearest(queued, max_chunks, distance);
        let state = &mut *lock(&self.state);
        rest.retain(|key| !state.cancelled.contains(key));
        rest.append(&mut state.queued);
        state.queued = rest;
        Some(Work::Mesh(batch))
    }

    /// Hands in the result of a [`Work::Plan`]. An error closes the queue.
    pub fn finish_plan(&self, result: Result<Plan>) {
        let mut state = lock(&self.state);
        match result {
            Ok(plan) => state.plan = Some(plan),
            Err(error) => state.fail(error),
        }
    }

    /// Hands in the result for a [`Work::Mesh`]. An error closes the queue.
    pub fn finish_batch(&self, batch: &Batch, result: Result<MeshedBatch<M>>) {
        let mut state = lock(&self.state);
        state.has_batch_in_progress = false;
        self.batch_finished.notify_all();
        let MeshedBatch { meshed, did_not_fit } = match result {
            Ok(result) => result,
            Err(error) => {
                state.fail(error);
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
        let mut meshed: Vec<Option<MeshedChunk<M>>> = meshed.into_iter().map(Some).collect();
        for &position in &batch.nearest_first {
            let key = batch.keys[position];
            if state.cancelled.contains(&key) {
                continue;
            }
            match outcomes[position] {
                Outcome::Empty => state.finished.push_empty(key),
                Outcome::Meshed { index } => {
                    let Some(chunk) = meshed[index].take() else { continue };
                    state.finished.push_meshed(chunk);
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
