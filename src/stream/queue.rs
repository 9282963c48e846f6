//! What a stream and its thread share. The lock is never held while a chunk is made.

use crate::error::{Error, Result};
use crate::grid::{ChunkKey, ChunkLayout};
use crate::sync::lock;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, PoisonError};

/// What came of some chunks. Any that is in neither list has no triangles.
pub struct Batch<M> {
    /// With the host bytes that each holds.
    pub made: Vec<(ChunkKey, usize, M)>,
    pub without_room: Vec<ChunkKey>,
}

pub struct Queue<M> {
    state: Mutex<State<M>>,
    has_work: Condvar,
    layout: ChunkLayout,
    most_waiting: usize,
}

struct State<M> {
    viewer: DVec3,
    /// Every chunk that has been asked for and not yet given. It is in one of the next three, or being made.
    pending: FxHashSet<ChunkKey>,
    wanted: FxHashSet<ChunkKey>,
    without_room: Vec<ChunkKey>,
    finished: VecDeque<(ChunkKey, usize, Option<M>)>,
    waiting_bytes: usize,
    /// Those being made that have not been cancelled since.
    running: FxHashSet<ChunkKey>,
    /// The next poll gives this.
    error: Option<Error>,
    is_closed: bool,
}

impl<M> Queue<M> {
    pub fn new(layout: ChunkLayout, most_waiting: usize) -> Self {
        let (viewer, pending, wanted, without_room, finished, waiting_bytes, running, error, is_closed) =
            Default::default();
        let state = State { viewer, pending, wanted, without_room, finished, waiting_bytes, running, error, is_closed };
        Self { state: Mutex::new(state), has_work: Condvar::new(), layout, most_waiting }
    }

    pub fn request(&self, keys: Vec<ChunkKey>) {
        let state = &mut *lock(&self.state);
        state.wanted.extend(keys.into_iter().filter(|&key| state.pending.insert(key)));
        self.has_work.notify_one();
    }

    pub fn cancel(&self, keys: FxHashSet<ChunkKey>) {
        let state = &mut *lock(&self.state);
        for set in [&mut state.pending, &mut state.wanted, &mut state.running] {
            keys.iter().for_each(|key| _ = set.remove(key));
        }
        state.without_room.retain(|key| !keys.contains(key));
        state.finished.retain(|(key, ..)| !keys.contains(key));
        state.waiting_bytes = state.finished.iter().map(|(_, bytes, _)| bytes).sum();
        self.has_work.notify_one();
    }

    pub fn set_viewer(&self, viewer: DVec3) {
        lock(&self.state).viewer = viewer;
    }

    pub fn pending(&self) -> usize {
        lock(&self.state).pending.len()
    }

    pub fn pending_keys(&self) -> Vec<ChunkKey> {
        lock(&self.state).pending.iter().copied().collect()
    }

    pub fn poll(&self, most: usize) -> Result<Vec<(ChunkKey, Option<M>)>> {
        let state = &mut *lock(&self.state);
        match state.error.take() {
            Some(error) => return Err(error),
            None if state.is_closed => return Err(Error::Stopped("an earlier poll gave the cause".into())),
            None => state.wanted.extend(state.without_room.drain(..)),
        }
        let given = state.finished.drain(..most.min(state.finished.len())).map(|(key, bytes, mesh)| {
            state.pending.remove(&key);
            state.waiting_bytes -= bytes;
            (key, mesh)
        });
        let given = given.collect();
        if !state.wanted.is_empty() {
            self.has_work.notify_one();
        }
        Ok(given)
    }

    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.has_work.notify_one();
    }

    /// Waits for the nearest chunks to make next. It gives nothing once the stream is closed.
    pub fn take(&self, most: usize) -> Option<Vec<ChunkKey>> {
        let is_idle = |state: &mut State<M>| {
            !state.is_closed && (state.wanted.is_empty() || state.waiting_bytes >= self.most_waiting)
        };
        let state = self.has_work.wait_while(lock(&self.state), is_idle).unwrap_or_else(PoisonError::into_inner);
        let (mut keys, viewer): (Vec<ChunkKey>, _) =
            (!state.is_closed).then(|| (state.wanted.iter().copied().collect(), state.viewer))?;
        drop(state);
        keys.sort_by_cached_key(|key| (key.distance_to(viewer, self.layout).to_bits(), key.sort_key()));
        keys.truncate(most);
        let state = &mut *lock(&self.state);
        keys.retain(|key| state.wanted.remove(key));
        state.running = keys.iter().copied().collect();
        Some(keys)
    }

    pub fn finish(&self, keys: &[ChunkKey], batch: Result<Batch<M>>) {
        let state = &mut *lock(&self.state);
        let Batch { made, without_room } = match batch {
            Ok(batch) => batch,
            Err(error) => return (state.error, state.is_closed) = (Some(error), true),
        };
        for key in without_room.into_iter().filter(|key| state.running.remove(key)) {
            state.without_room.push(key);
            state.error = Some(Error::PoolFull);
        }
        let mut made: FxHashMap<ChunkKey, (usize, M)> =
            made.into_iter().map(|(key, bytes, mesh)| (key, (bytes, mesh))).collect();
        for key in keys.iter().filter(|key| state.running.remove(key)) {
            let (bytes, mesh) = made.remove(key).unzip();
            state.waiting_bytes += bytes.unwrap_or(0);
            state.finished.push_back((*key, bytes.unwrap_or(0), mesh));
        }
    }
}
