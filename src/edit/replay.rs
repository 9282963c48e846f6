//! Caches each chunk's strokes, so that remeshing it costs about the same however many edits it has had.
//!
//! A chunk's older strokes are *baked*: folded into an *overlay* of per-sample clamps. Its newest stay separate, and
//! the back end replays them one by one. Dropping some of those undoes them, or gives a recent *revision*, without
//! reading the log again.
//!
//! ```text
//! revision  0                  min_revision                 max_revision
//! the log   ├────── baked ──────────┼────── separate strokes ──────┼────── not read yet ──────▶
//! ```
//!
//! A chunk that is not cached starts from the *checkpoint* in the world's file, if that has one for it.

use super::footprint::ChunkFootprint;
use super::local_stroke::LocalStroke;
use super::overlay::Overlay;
use super::patch::Patch;
use super::snapshot::Edits;
use super::source::{Checkpoint, NumberedStroke};
use super::stroke::Stroke;
use super::undone::Undone;
use crate::error::Result;
use crate::grid::Occupancy;
use crate::sync::lock;
use glam::IVec3;
use lru::LruCache;
use std::sync::{Arc, Mutex};

/// The most strokes that a chunk replays one by one. Past this, the older ones are baked into its overlay. The newest
/// `MAX_REPLAYED_STROKES / 2` stay separate, so that a recent revision can be meshed without reading the log again.
const MAX_REPLAYED_STROKES: usize = 16;
/// The size past which the cache evicts the chunks that were used least recently.
const MAX_CACHE_BYTES: usize = 128 << 20;

/// All the strokes of one chunk in one snapshot.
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
    /// The replay of the chunk at an index. `None` means that no stroke of the snapshot reaches the chunk.
    pub fn get(&self, edits: &Edits, footprint: ChunkFootprint, index: IVec3) -> Result<Option<Replay>> {
        let chunk = Place { footprint, index };
        // The entry is cloned, so that other threads can go on while this one reads the log and bakes.
        let cached = lock(&self.store).entries.get(&chunk).map(|(entry, _)| entry.clone());
        let rewound = cached.and_then(|entry| entry.rewound_to(edits));
        let mut entry = rewound.unwrap_or_else(|| Entry::from_checkpoint(edits, chunk));

        if entry.max_revision < edits.revision() {
            entry.read_log(edits)?;
        }
        if entry.separate.len() > MAX_REPLAYED_STROKES {
            entry.bake_oldest(entry.separate.len() - MAX_REPLAYED_STROKES / 2);
        }
        if !entry.is_empty() {
            lock(&self.store).insert_if_newer(&entry);
        }

        for stroke in edits.extra_strokes() {
            entry.push_if_near(edits.revision(), stroke);
        }
        Ok((!entry.is_empty()).then(|| entry.into_replay()))
    }
}

/// Bakes all the log's strokes for a chunk. The result serves it whatever its neighbours' levels are.
pub fn bake_checkpoint(edits: &Edits, level: u8, index: IVec3) -> Result<Checkpoint> {
    let footprint = ChunkFootprint::of_checkpoint(level, edits.voxel);
    let mut entry = Entry::from_checkpoint(edits, Place { footprint, index });
    entry.read_log(edits)?;
    entry.bake_oldest(entry.separate.len());
    Ok(Checkpoint {
        revision: edits.revision(),
        overlay: entry.baked,
        occupancy: entry.occupancy,
        ..Default::default()
    })
}

/// Which chunk an entry is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    footprint: ChunkFootprint,
    index: IVec3,
}

struct Store {
    /// Each entry comes with its size when it was stored.
    entries: LruCache<Place, (Entry, usize)>,
    /// The sum of those sizes.
    bytes: usize,
}

impl Store {
    /// Stores an entry, unless the cached one has read at least as much of the log.
    fn insert_if_newer(&mut self, entry: &Entry) {
        if self.entries.peek(&entry.chunk).is_some_and(|(cached, _)| cached.max_revision >= entry.max_revision) {
            return;
        }
        let bytes = entry.bytes();
        self.bytes += bytes;
        if let Some((_, replaced_bytes)) = self.entries.put(entry.chunk, (entry.clone(), bytes)) {
            self.bytes -= replaced_bytes;
        }
        while self.bytes > MAX_CACHE_BYTES
            && let Some((_, (_, evicted_bytes))) = self.entries.pop_lru()
        {
            self.bytes -= evicted_bytes;
        }
    }
}

/// One chunk's strokes, in a form that serves every revision from `min_revision` to `max_revision`.
#[derive(Clone)]
struct Entry {
    chunk: Place,
    baked: Overlay,
    /// The strokes after the baked ones, oldest first.
    separate: Vec<SeparateStroke>,
    /// What all of them prove about the chunk.
    occupancy: Occupancy,
    /// A revision after the last baked stroke.
    min_revision: u64,
    /// The revision up to which the log has been read.
    max_revision: u64,
    /// The edits that were left out.
    undone: Undone,
}

#[derive(Clone)]
struct SeparateStroke {
    /// The number of its edit in the log.
    number: u64,
    stroke: LocalStroke,
    patch: Option<Arc<Patch>>,
    occupancy_before: Occupancy,
}

impl Entry {
    /// An entry that has what the file stores for the chunk, if anything.
    fn from_checkpoint(edits: &Edits, chunk: Place) -> Self {
        let level = chunk.footprint.checkpoint_level();
        let stored =
            level.and_then(|level| edits.log().checkpoint(level, chunk.index, edits.revision(), edits.undone()));
        let Checkpoint { revision, overlay, occupancy, tail, tail_end } = stored.unwrap_or_default();
        let mut entry = Self {
            chunk,
            baked: overlay,
            separate: Vec::new(),
            occupancy,
            min_revision: revision,
            max_revision: tail_end.clamp(revision, edits.revision()),
            undone: edits.undone().clone(),
        };
        for NumberedStroke { number, stroke } in tail {
            if number < entry.max_revision && !entry.undone.contains(number) {
                entry.push_if_near(number, &stroke);
            }
        }
        entry
    }

    fn is_empty(&self) -> bool {
        self.separate.is_empty() && self.baked.pages().len() == 0
    }

    /// About how much memory it takes.
    fn bytes(&self) -> usize {
        let patches = self.separate.iter().filter_map(|separate| separate.patch.as_ref());
        let patch_bytes: usize = patches.map(|patch| patch.shared_bytes()).sum();
        size_of::<Self>() + self.baked.bytes() + size_of_val(&self.separate[..]) + patch_bytes
    }

    /// Drops the strokes from the first on which the entry and a snapshot may differ. A baked one cannot be dropped.
    fn rewound_to(mut self, edits: &Edits) -> Option<Self> {
        self.max_revision = self.max_revision.min(edits.revision()).min(self.undone.agrees_until(edits.undone()));
        if self.max_revision < self.min_revision {
            return None;
        }
        if let Some(first_dropped) = self.separate.iter().position(|stroke| stroke.number >= self.max_revision) {
            self.occupancy = self.separate[first_dropped].occupancy_before;
            self.separate.truncate(first_dropped);
        }
        self.undone = edits.undone().clone();
        Some(self)
    }

    /// Appends the strokes up to a snapshot's revision.
    fn read_log(&mut self, edits: &Edits) -> Result<()> {
        let aabb = self.chunk.footprint.aabb(self.chunk.index);
        for NumberedStroke { number, stroke } in edits.logged_strokes(aabb, self.max_revision..edits.revision())? {
            self.push_if_near(number, &stroke);
        }
        self.max_revision = edits.revision();
        Ok(())
    }

    /// Appends a stroke, unless its shape misses the chunk's footprint or the bounding sphere of that.
    fn push_if_near(&mut self, number: u64, stroke: &Stroke) {
        let Place { footprint, index } = self.chunk;
        let aabb = footprint.aabb(index);
        let radius = aabb.size().length() / 2.0;
        let distance = stroke.distance(aabb.center());
        if distance > radius || !stroke.aabb().intersects(aabb) {
            return;
        }
        self.separate.push(SeparateStroke {
            number,
            stroke: LocalStroke::new(stroke, footprint, index),
            patch: stroke.patch.clone(),
            occupancy_before: self.occupancy,
        });
        self.occupancy = stroke.occupancy_after(self.occupancy, distance < -radius);
    }

    /// Moves some of the separate strokes into the overlay.
    fn bake_oldest(&mut self, count: usize) {
        for SeparateStroke { number, stroke, patch, .. } in self.separate.drain(..count) {
            self.baked.bake(&stroke);
            if let Some(patch) = patch {
                self.baked.bake_patch(&patch, self.chunk.footprint, self.chunk.index);
            }
            self.min_revision = number + 1;
        }
        self.separate.shrink_to(MAX_REPLAYED_STROKES);
    }

    fn into_replay(mut self) -> Replay {
        // A back end cannot replay a patch, so all strokes up to the last one that has any are baked.
        let through_last_patch = self.separate.iter().rposition(|stroke| stroke.patch.is_some()).map_or(0, |at| at + 1);
        self.bake_oldest(through_last_patch.max(self.separate.len().saturating_sub(MAX_REPLAYED_STROKES)));
        let strokes = self.separate.into_iter().map(|separate| separate.stroke).collect();
        Replay { baked: self.baked, strokes, occupancy: self.occupancy }
    }
}
