//! Keeps a chunk's older edits folded, so that remeshing it costs the same however many it has.

use super::{Log, Overlay, Placed, Stroke, Window};
use crate::error::Result;
use crate::stats::locked;
use glam::IVec3;
use lru::LruCache;
use std::sync::Mutex;

/// A chunk with more strokes than this to replay has them folded, all but the last half as many. Those keep its
/// recent revisions cheap too.
const MOST_REPLAYED: usize = 16;
const MOST_BYTES: usize = 128 << 20;

/// A chunk's edits: the older ones folded, and then the latest.
#[derive(Clone, Default)]
pub struct Replay {
    pub folded: Overlay,
    pub strokes: Vec<Placed>,
    /// Whether the edits leave the chunk all ground, if they are known to leave it all one thing.
    pub is_ground: Option<bool>,
}

impl Replay {
    pub fn fold(self) -> Overlay {
        self.folded.with(&self.strokes)
    }

    pub fn bytes(&self) -> usize {
        size_of::<Entry>() + self.folded.bytes() + size_of_val(&self.strokes[..])
    }
}

#[derive(Clone, Default)]
struct Entry {
    replay: Replay,
    /// The number of each stroke, and [`Replay::is_ground`] before it.
    numbers: Vec<(u64, Option<bool>)>,
    /// The earliest revision that it can give, and the one up to which it has read the log.
    earliest: u64,
    latest: u64,
}

pub struct Replays(Mutex<Kept>);

struct Kept {
    entries: LruCache<(Window, IVec3), Entry>,
    bytes: usize,
}

impl Default for Replays {
    fn default() -> Self {
        Self(Mutex::new(Kept { entries: LruCache::unbounded(), bytes: 0 }))
    }
}

impl Replays {
    pub fn get(&self, log: &dyn Log, revision: u64, window: Window, index: IVec3) -> Result<Option<Replay>> {
        // The entry is copied, so that other threads go on while this one reads and folds.
        let kept = locked(&self.0).entries.get(&(window, index)).cloned();
        let mut entry = kept.filter(|entry| entry.earliest <= revision).unwrap_or_default();
        if entry.latest < revision {
            for (number, stroke) in log.strokes(window.area(index), entry.latest..revision)? {
                entry.add(number, &stroke, window, index);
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
            replay.is_ground = entry.numbers[first_later].1;
        }
        locked(&self.0).put((window, index), entry);
        Ok(Some(replay))
    }
}

impl Entry {
    fn add(&mut self, number: u64, stroke: &Stroke, window: Window, index: IVec3) {
        // This ball holds the chunk's samples and the reach around them.
        let (area, was_ground) = (window.area(index), self.replay.is_ground);
        let (distance, radius) = (stroke.distance(area.middle()), area.size().length() / 2.0);
        if distance <= radius {
            self.numbers.push((number, was_ground));
            self.replay.strokes.push(window.place(index, stroke));
            self.replay.is_ground = match stroke.leaves_ground() {
                None => was_ground,
                leaves => leaves.filter(|_| distance < -radius || leaves == was_ground),
            };
        }
    }

    fn fold_older(&mut self) {
        if self.numbers.len() > MOST_REPLAYED {
            let older = self.numbers.len() - MOST_REPLAYED / 2;
            let strokes = self.replay.strokes.split_off(older);
            let is_ground = self.replay.is_ground;
            self.replay = Replay { folded: std::mem::take(&mut self.replay).fold(), strokes, is_ground };
            (self.earliest, self.numbers) = (self.numbers[older - 1].0 + 1, self.numbers.split_off(older));
        }
    }
}

impl Kept {
    fn put(&mut self, key: (Window, IVec3), entry: Entry) {
        if self.entries.peek(&key).is_some_and(|kept| kept.latest >= entry.latest) {
            return;
        }
        self.bytes += entry.replay.bytes();
        self.bytes -= self.entries.put(key, entry).map_or(0, |replaced| replaced.replay.bytes());
        while self.bytes > MOST_BYTES
            && let Some((_, oldest)) = self.entries.pop_lru()
        {
            self.bytes -= oldest.replay.bytes();
        }
    }
}
