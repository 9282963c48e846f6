//! Keeps a chunk's older edits folded, so that remeshing it costs the same however many it has.

use super::{ChunkFootprint, LocalStroke, Log, Overlay, Stroke};
use crate::error::Result;
use crate::grid::Occupancy;
use crate::sync::lock;
use glam::IVec3;
use lru::LruCache;
use std::sync::Mutex;

/// A chunk with more strokes than this to replay has them folded, all but the last half as many. Those keep its
/// recent revisions cheap too.
const MAX_REPLAYED_STROKES: usize = 16;
const MAX_BYTES: usize = 128 << 20;

/// A chunk's edits: the older ones folded, and then the latest.
#[derive(Clone, Default)]
pub struct Replay {
    pub baked: Overlay,
    pub strokes: Vec<LocalStroke>,
    /// Whether the edits leave the chunk all ground, if they are known to leave it all one thing.
    pub occupancy: Occupancy,
}

impl Replay {
    pub fn bake(self) -> Overlay {
        self.baked.with(&self.strokes)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Entry>() + self.baked.bytes() + size_of_val(&self.strokes[..])
    }
}

#[derive(Clone, Default)]
struct Entry {
    replay: Replay,
    /// The number of each stroke, and [`Replay::occupancy`] before it.
    numbers: Vec<(u64, Occupancy)>,
    /// The earliest revision that it can give, and the one up to which it has read the log.
    earliest: u64,
    latest: u64,
}

pub struct Replays(Mutex<Kept>);

struct Kept {
    entries: LruCache<(ChunkFootprint, IVec3), Entry>,
    bytes: usize,
}

impl Default for Replays {
    fn default() -> Self {
        Self(Mutex::new(Kept { entries: LruCache::unbounded(), bytes: 0 }))
    }
}

impl Replays {
    pub fn get(&self, log: &dyn Log, revision: u64, footprint: ChunkFootprint, index: IVec3) -> Result<Option<Replay>> {
        // The entry is copied, so that other threads go on while this one reads and folds.
        let kept = lock(&self.0).entries.get(&(footprint, index)).cloned();
        let mut entry = kept.filter(|entry| entry.earliest <= revision).unwrap_or_default();
        if entry.latest < revision {
            for (number, stroke) in log.strokes(footprint.aabb(index), entry.latest..revision)? {
                entry.add(number, &stroke, footprint, index);
            }
            entry.latest = revision;
            entry.fold_older();
        }
        if entry.numbers.is_empty() {
            return Ok(None);
        }
        let mut replay = entry.replay.clone();
        if let Some(first_later) = entry.numbers.iter().position(|&(number, _)| number >= revision) {
            replay.strokes.truncate(first_later);
            replay.occupancy = entry.numbers[first_later].1;
        }
        lock(&self.0).put((footprint, index), entry);
        Ok(Some(replay))
    }
}

impl Entry {
    fn add(&mut self, number: u64, stroke: &Stroke, footprint: ChunkFootprint, index: IVec3) {
        // This ball holds the chunk's samples and the reach around them.
        let (aabb, before) = (footprint.aabb(index), self.replay.occupancy);
        let (distance, radius) = (stroke.distance(aabb.center()), aabb.size().length() / 2.0);
        if distance <= radius {
            self.numbers.push((number, before));
            self.replay.strokes.push(footprint.place(index, stroke));
            self.replay.occupancy = match stroke.occupancy_inside() {
                Occupancy::Unknown => before,
                inside if distance < -radius || inside == before => inside,
                _ => Occupancy::Unknown,
            };
        }
    }

    fn fold_older(&mut self) {
        if self.numbers.len() > MAX_REPLAYED_STROKES {
            let older = self.numbers.len() - MAX_REPLAYED_STROKES / 2;
            let strokes = self.replay.strokes.split_off(older);
            let occupancy = self.replay.occupancy;
            self.replay = Replay { baked: std::mem::take(&mut self.replay).bake(), strokes, occupancy };
            (self.earliest, self.numbers) = (self.numbers[older - 1].0 + 1, self.numbers.split_off(older));
        }
    }
}

impl Kept {
    fn put(&mut self, key: (ChunkFootprint, IVec3), entry: Entry) {
        if self.entries.peek(&key).is_some_and(|kept| kept.latest >= entry.latest) {
            return;
        }
        self.bytes += entry.replay.bytes();
        self.bytes -= self.entries.put(key, entry).map_or(0, |replaced| replaced.replay.bytes());
        while self.bytes > MAX_BYTES
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.replay.bytes();
        }
    }
}
