//! A read-only snapshot of a world's edits at one *revision*, which is a count of edits.
//!
//! Meshing and ray casting hold a snapshot, so they see one state of the world even while more edits are made.
//!
//! - A *stroke* is the shape and the effect of one edit that changes the ground. A metadata edit has none.
//! - A chunk's *footprint* is the box within which a stroke can affect its mesh. One [`ChunkFootprint`] describes that
//!   box for all chunks of a size and level, and a chunk's index positions it.
//! - A chunk's *replay* is its strokes, prepared for the CPU or the GPU to apply to its samples.
//!
//! Every box here is in the world's finest voxels.

use super::footprint::ChunkFootprint;
use super::replay::{Replay, ReplayCache};
use super::source::StrokeSource;
use super::stroke::Stroke;
use super::walls::WalledLog;
use crate::error::Result;
use crate::grid::{Aabb, ChunkKey, ChunkLayout, Selection};
use glam::IVec3;
use rustc_hash::FxHashSet;
use std::sync::Arc;

/// The first `revision` edits of a log. Clones share the log and the cache of replays.
#[derive(Clone)]
pub struct Edits {
    log: Arc<dyn StrokeSource>,
    replays: Arc<ReplayCache>,
    pub revision: u64,
    /// The size of the world's finest voxels, in metres.
    pub voxel: f64,
}

impl Edits {
    /// A snapshot of a log at its latest revision.
    #[cfg(feature = "world")]
    pub fn new(log: Arc<dyn StrokeSource>, voxel: f64) -> Self {
        Self { revision: log.revision(), log, replays: Arc::default(), voxel }
    }

    /// A snapshot of the same log at another revision.
    #[cfg(feature = "world")]
    pub fn at_revision(&self, revision: u64) -> Self {
        Self { revision, ..self.clone() }
    }

    /// These edits, and then the removal of all that lies outside `inside` and within `outside`. Both are in metres.
    pub fn cut_to(&self, inside: Aabb, outside: Aabb) -> Self {
        let in_voxels = |aabb: Aabb| Aabb { min: aabb.min / self.voxel, max: aabb.max / self.voxel };
        let log = WalledLog::new(self.log.clone(), self.revision, in_voxels(inside), in_voxels(outside));
        Self { revision: log.revision(), log: Arc::new(log), replays: Arc::default(), voxel: self.voxel }
    }

    /// The revision that the log has reached, which may be past this snapshot's.
    pub fn latest_revision(&self) -> u64 {
        self.log.revision()
    }

    /// Whether a stroke may meet a box. A `false` is certain. A `true` may come from an edit after this revision.
    ///
    /// A log that cannot be read counts as touching. The caller then asks for the strokes, and gets the error there.
    pub fn may_touch(&self, aabb: Aabb) -> bool {
        self.revision > 0 && self.log.may_touch(aabb).unwrap_or(true)
    }

    /// Whether a stroke may affect any chunk of a selection. Only the box around all of them is tested.
    pub fn may_touch_any(&self, selection: &Selection) -> bool {
        let aabb_of = |key: &ChunkKey| ChunkFootprint::of(key, selection.layout()).aabb(key.index);
        let around_all = match selection {
            Selection::Range(range) => {
                // A range has only chunks of the finest level, which is 0.
                let lowest = ChunkKey::new(0, range.first);
                let highest = ChunkKey::new(0, range.end - 1);
                Some(aabb_of(&lowest).union(aabb_of(&highest)))
            }
            Selection::Keys(_, keys) => keys.iter().map(aabb_of).reduce(Aabb::union),
        };
        around_all.is_some_and(|aabb| self.may_touch(aabb))
    }

    /// The strokes whose bounding boxes meet a box, oldest first.
    pub fn strokes(&self, aabb: Aabb) -> Result<Vec<Stroke>> {
        self.strokes_since(0, aabb)
    }

    /// The strokes that came after a revision and whose bounding boxes meet a box, oldest first.
    pub fn strokes_since(&self, revision: u64, aabb: Aabb) -> Result<Vec<Stroke>> {
        let strokes = self.log.strokes(aabb, revision..self.revision)?;
        Ok(strokes.into_iter().map(|numbered| numbered.stroke).collect())
    }

    /// What a back end must apply to a chunk's samples. `None` means that no stroke reaches the chunk.
    pub fn replay(&self, key: &ChunkKey, layout: ChunkLayout) -> Result<Option<Replay>> {
        self.replays.get(&*self.log, self.revision, ChunkFootprint::of(key, layout), key.index)
    }

    /// The indices of the chunks with this footprint that a stroke may have affected since a revision.
    ///
    /// The set is complete for chunks whose footprints lie inside `within`. It may also hold some that do not.
    pub fn touched_since(&self, revision: u64, footprint: ChunkFootprint, within: Aabb) -> Result<FxHashSet<IVec3>> {
        let mut touched = FxHashSet::default();
        for stroke in self.strokes_since(revision, within)? {
            touched.extend(footprint.chunks_meeting(stroke.aabb().intersection(within)));
        }
        Ok(touched)
    }
}
