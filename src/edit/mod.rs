//! Edits to a graph's ground, and how a chunk replays them.
//!
//! A revision is a count of edits. The log only grows, so a revision names one state for good.

#[cfg(feature = "world")]
mod change;
mod overlay;
mod replays;
mod stroke;
mod window;

#[cfg(feature = "world")]
pub use change::{BlockType, Brush, Change, Edit, Metadata, require_near};
pub use overlay::Overlay;
pub use replays::Replay;
pub use stroke::{Effect, Stroke};
pub use window::{Placed, Window};

use crate::error::Result;
use crate::grid::{Area, ChunkKey, Lattice, Selection};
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
    fn strokes(&self, area: Area, among: Range<u64>) -> Result<Vec<(u64, Stroke)>>;

    /// Whether any stroke meets an area, at any revision.
    fn touches(&self, area: Area) -> Result<bool>;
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
    pub fn may_touch(&self, area: Area) -> bool {
        self.revision > 0 && self.log.touches(area).unwrap_or(true)
    }

    pub fn may_touch_any(&self, selection: &Selection) -> bool {
        let area = |key: &ChunkKey| Window::of(key, selection.lattice()).area(key.index);
        let whole = match selection {
            Selection::Range(range) => {
                Some(area(&ChunkKey::new(0, range.first)).with(area(&ChunkKey::new(0, range.end - 1))))
            }
            Selection::Keys(_, keys) => keys.iter().map(area).reduce(Area::with),
        };
        whole.is_some_and(|whole| self.may_touch(whole))
    }

    pub fn strokes(&self, area: Area) -> Result<Vec<Stroke>> {
        self.strokes_since(0, area)
    }

    pub fn strokes_since(&self, revision: u64, area: Area) -> Result<Vec<Stroke>> {
        Ok(self.log.strokes(area, revision..self.revision)?.into_iter().map(|(_, stroke)| stroke).collect())
    }

    /// It gives nothing for a chunk that no edit touches.
    pub fn replay(&self, key: &ChunkKey, lattice: Lattice) -> Result<Option<Replay>> {
        self.replays.get(&*self.log, self.revision, Window::of(key, lattice), key.index)
    }

    /// Among the chunks of one kind whose areas lie within a box, those that an edit since a revision touches. A few
    /// beside the box may come too.
    pub fn touched_since(&self, revision: u64, window: Window, within: Area) -> Result<FxHashSet<IVec3>> {
        let clipped = |area: Area| Area { min: area.min.max(within.min), max: area.max.min(within.max) };
        Ok(self
            .strokes_since(revision, within)?
            .iter()
            .flat_map(|stroke| window.chunks(clipped(stroke.area())))
            .collect())
    }
}
