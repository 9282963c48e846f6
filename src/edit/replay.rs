//! Caches each chunk's strokes, so that remeshing it costs about the same however many edits it has had.
//!
//! A chunk's older strokes are *baked*: folded into an *overlay* of per-sample clamps. Its newest stay separate, and
//! the back end replays them one by one. Dropping some of those gives a recent *revision*, which is a count of edits,
//! without reading the log again.
//!
//! ```text
//! revision  0                  min_revision                 max_revision
//! the log   ├────── baked ──────────┼────── separate strokes ──────┼────── not read yet ──────▶
//! ```

use super::footprint::ChunkFootprint;
use super::local_stroke::LocalStroke;
use super::overlay::Overlay;
use super::source::{NumberedStroke, StrokeSource};
use super::stroke::Stroke;
use crate::error::Result;
use crate::grid::Occupancy;
use crate::sync::lock;
use glam::IVec3;
use lru::LruCache;
use std::sync::Mutex;

/// The most strokes that a chunk replays one by one. Past this, the older ones are baked into its overlay. The newest
/// `MAX_REPLAYED_STROKES / 2` stay separate, so that a recent revision can be meshed without reading the log again.
const MAX_REPLAYED_STROKES: usize = 16;
/// The size past which the cache evicts the chunks that were used least recently.
const MAX_CACHE_BYTES: usize = 128 << 20;

/// All the strokes of one chunk at one revision.
#[derive(Clone, Default)]
pub struct Replay {
    /// The older strokes.
    pub baked: Overlay,
    /// The newer strokes, oldest first. They apply on top of `baked`.
    pub strokes: Vec<LocalStroke>,
    /// What the strokes prove about the whole chunk, whatever the graph generates there.
    pub occupancy: Occupancy,
}

impl Replay {
    /// All the strokes as one overlay.
    pub fn bake(self) -> Overlay {
        self.baked.with_strokes(&self.strokes)
    }

    /// About how much memory it takes as an entry of the cache.
    pub fn bytes(&self) -> usize {
        size_of::<Entry>() + self.baked.bytes() + size_of_val(&self.strokes[..])
    }
}

/// A least-recently-used cache of the replays of one log, which threads can share.
pub struct ReplayCache {
    store: Mutex<Store>,
}

impl Default for ReplayCache {
    fn default() -> Self {
        Self { store: Mutex::new(Store { entries: LruCache::unbounded(), bytes: 0 }) }
    }
}

impl ReplayCache {
    /// The replay of the chunk at an index. `None` means that no stroke up to the revision reaches the chunk.
    pub fn get(
        &self,
        log: &dyn StrokeSource,
        revision: u64,
        footprint: ChunkFootprint,
        index: IVec3,
    ) -> Result<Option<Replay>> {
        let key = CacheKey { footprint, index };
        // The entry is cloned, so that other threads can go on while this one reads the log and bakes.
        let cached = lock(&self.store).entries.get(&key).cloned();
        let mut entry = match cached {
            Some(entry) if entry.min_revision <= revision => entry,
            // Baking cannot be undone, so an older revision starts afresh.
            _ => Entry::default(),
        };

        if entry.max_revision < revision {
            for NumberedStroke { number, stroke } in log.strokes(footprint.aabb(index), entry.max_revision..revision)? {
                entry.push_if_near(number, &stroke, key);
            }
            entry.max_revision = revision;
            entry.bake_older_strokes();
        }
        if entry.history.is_empty() {
            return Ok(None);
        }

        let replay = entry.replay_at(revision);
        lock(&self.store).insert_if_newer(key, entry);
        Ok(Some(replay))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CacheKey {
    footprint: ChunkFootprint,
    index: IVec3,
}

struct Store {
    entries: LruCache<CacheKey, Entry>,
    /// The sum of [`Replay::bytes`] over the entries.
    bytes: usize,
}

impl Store {
    /// Stores an entry, unless the cached one has read at least as much of the log.
    fn insert_if_newer(&mut self, key: CacheKey, entry: Entry) {
        if self.entries.peek(&key).is_some_and(|cached| cached.max_revision >= entry.max_revision) {
            return;
        }
        self.bytes += entry.replay.bytes();
        if let Some(replaced) = self.entries.put(key, entry) {
            self.bytes -= replaced.replay.bytes();
        }
        while self.bytes > MAX_CACHE_BYTES
            && let Some((_, evicted)) = self.entries.pop_lru()
        {
            self.bytes -= evicted.replay.bytes();
        }
    }
}

/// One chunk's strokes, in a form that serves every revision from `min_revision` to `max_revision`.
#[derive(Clone, Default)]
struct Entry {
    /// The replay at `max_revision`.
    replay: Replay,
    /// One record for each of `replay.strokes`.
    history: Vec<StrokeRecord>,
    /// The revision just after the last baked stroke.
    min_revision: u64,
    /// The revision up to which the log has been read.
    max_revision: u64,
}

/// What is needed to rewind a replay to just before one of its strokes.
#[derive(Clone, Copy)]
struct StrokeRecord {
    /// The number of the stroke's edit in the log.
    number: u64,
    occupancy_before: Occupancy,
}

impl Entry {
    /// Appends a stroke, unless its shape misses the bounding sphere of the chunk's footprint.
    fn push_if_near(&mut self, number: u64, stroke: &Stroke, chunk: CacheKey) {
        let aabb = chunk.footprint.aabb(chunk.index);
        let radius = aabb.size().length() / 2.0;
        let distance = stroke.distance(aabb.center());
        if distance > radius {
            return;
        }

        let occupancy_before = self.replay.occupancy;
        self.history.push(StrokeRecord { number, occupancy_before });
        self.replay.strokes.push(LocalStroke::new(stroke, chunk.footprint, chunk.index));

        let covers_chunk = distance < -radius;
        self.replay.occupancy = match stroke.occupancy_inside() {
            // Paint changes no density.
            Occupancy::Unknown => occupancy_before,
            inside if covers_chunk || inside == occupancy_before => inside,
            _ => Occupancy::Unknown,
        };
    }

    /// Bakes all but the newest strokes, if there are too many to replay.
    fn bake_older_strokes(&mut self) {
        if self.history.len() <= MAX_REPLAYED_STROKES {
            return;
        }
        let older_count = self.history.len() - MAX_REPLAYED_STROKES / 2;
        let newer_strokes = self.replay.strokes.split_off(older_count);
        let older_strokes = std::mem::replace(&mut self.replay.strokes, newer_strokes);
        self.replay.baked = std::mem::take(&mut self.replay.baked).with_strokes(&older_strokes);
        self.min_revision = self.history[older_count - 1].number + 1;
        self.history = self.history.split_off(older_count);
    }

    /// The replay without the strokes that came after a revision, which must be one that the entry serves.
    fn replay_at(&self, revision: u64) -> Replay {
        let mut replay = self.replay.clone();
        if let Some(first_too_new) = self.history.iter().position(|record| record.number >= revision) {
            replay.strokes.truncate(first_too_new);
            replay.occupancy = self.history[first_too_new].occupancy_before;
        }
        replay
    }
}
