//! Edits to a graph's ground, and how a chunk replays them.
//!
//! A revision is a count of edits. The log only grows, so a revision names one state for good.

#[cfg(feature = "world")]
mod change;
mod footprint;
mod overlay;
mod replays;
mod stroke;

#[cfg(feature = "world")]
pub use change::{BlockType, Brush, Change, Edit, Metadata, require_in_range};
pub use footprint::{ChunkFootprint, LocalStroke};
pub use overlay::Overlay;
pub use replays::Replay;
pub use stroke::{Effect, Stroke};

use crate::error::Result;
use crate::grid::{Aabb, ChunkKey, ChunkLayout, Selection};
use glam::IVec3;
use replays::Replays;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::Arc;

/// An ordered, spatially indexed log of edits, which are numbered from 0.
pub trait Log: Send + Sync {
    /// The latest revision. It never waits.
    fn revision(&self) -> u64;

    /// Those among some edits that meet an area, in order, with their numbers.
    fn strokes(&self, aabb: Aabb, among: Range<u64>) -> Result<Vec<(u64, Stroke)>>;

    /// Whether any stroke meets an area, at any revision.
    fn touches(&self, aabb: Aabb) -> Result<bool>;
}

/// A log as it stood at one revision.
#[derive(Clone)]
pub struct Edits {
    log: Arc<dyn Log>,
    replays: Arc<Replays>,
    pub revision: u64,
    /// In metres.
    pub voxel: f64,
}

impl Edits {
    pub fn new(log: Arc<dyn Log>, voxel: f64) -> Self {
        Self { revision: log.revision(), log, replays: Arc::default(), voxel }
    }

    pub fn at(&self, revision: u64) -> Self {
        Self { revision, ..self.clone() }
    }

    pub fn latest_revision(&self) -> u64 {
        self.log.revision()
    }

    /// A log that cannot be read counts as touching. Whoever then asks for its strokes gets the error.
    pub fn may_touch(&self, aabb: Aabb) -> bool {
        self.revision > 0 && self.log.touches(aabb).unwrap_or(true)
    }

    pub fn may_touch_any(&self, selection: &Selection) -> bool {
        let aabb = |key: &ChunkKey| ChunkFootprint::of(key, selection.layout()).aabb(key.index);
        let whole = match selection {
            Selection::Range(range) => {
                Some(aabb(&ChunkKey::new(0, range.first)).union(aabb(&ChunkKey::new(0, range.end - 1))))
            }
            Selection::Keys(_, keys) => keys.iter().map(aabb).reduce(Aabb::union),
        };
        whole.is_some_and(|whole| self.may_touch(whole))
    }

    pub fn strokes(&self, aabb: Aabb) -> Result<Vec<Stroke>> {
        self.strokes_since(0, aabb)
    }

    pub fn strokes_since(&self, revision: u64, aabb: Aabb) -> Result<Vec<Stroke>> {
        Ok(self.log.strokes(aabb, revision..self.revision)?.into_iter().map(|(_, stroke)| stroke).collect())
    }

    /// It gives nothing for a chunk that no edit touches.
    pub fn replay(&self, key: &ChunkKey, layout: ChunkLayout) -> Result<Option<Replay>> {
        self.replays.get(&*self.log, self.revision, ChunkFootprint::of(key, layout), key.index)
    }

    /// Among the chunks of one kind whose areas lie within a box, those that an edit since a revision touches. A few
    /// beside the box may come too.
    pub fn touched_since(&self, revision: u64, footprint: ChunkFootprint, within: Aabb) -> Result<FxHashSet<IVec3>> {
        let clipped = |aabb: Aabb| Aabb { min: aabb.min.max(within.min), max: aabb.max.min(within.max) };
        Ok(self
            .strokes_since(revision, within)?
            .iter()
            .flat_map(|stroke| footprint.chunks(clipped(stroke.aabb())))
            .collect())
    }
}
