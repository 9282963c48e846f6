//! A read-only snapshot of a world's edits.
//!
//! Meshing and ray casting hold a snapshot, so they see one state of the world even while more edits are made. The
//! world *publishes* each new snapshot, and the holder of an older one can ask for the latest.
//!
//! - A *stroke* is the shape and the effect of one edit that changes the ground. A metadata edit has none.
//! - A chunk's *footprint* is the box within which a stroke can affect its mesh. One [`ChunkFootprint`] describes that
//!   box for all chunks of a size and level, and a chunk's index positions it.
//! - A chunk's *replay* is its strokes, prepared for the CPU or the GPU to apply to its samples.
//!
//! Every box here is in the world's finest voxels.

use super::footprint::ChunkFootprint;
use super::journal::Journal;
use super::octree::{Octree, StrokeFinder};
use super::replay::{self, Replay, ReplayCache};
use super::source::{Checkpoint, NumberedStroke, StrokeQuery, StrokeSource};
use super::stroke::{Effect, Stroke};
use super::undone::Undone;
use crate::error::Result;
use crate::grid::{Aabb, ChunkKey, ChunkLayout, Selection};
use crate::sync::lock;
use glam::IVec3;
use std::ops::Range;
use std::sync::{Arc, Mutex};

/// One state of a world's edits. It is cheap to clone.
#[derive(Clone)]
pub struct Edits {
    shared: Arc<Shared>,
    state: State,
    /// The size of the world's finest voxels, in metres.
    pub voxel: f64,
}

/// What all the snapshots of a world have in common.
struct Shared {
    log: Arc<dyn StrokeSource>,
    replays: ReplayCache,
    published: Mutex<Published>,
}

struct Published {
    latest: State,
    journal: Journal,
}

#[derive(Clone, Default)]
struct State {
    /// Published snapshots are numbered in order, from 1. One from [`Edits::at_revision`] has 0 until it is published.
    version: u64,
    /// The number of the log's edits that it has.
    revision: u64,
    undone: Undone,
    /// Strokes that follow those of the log, and are not in it: a client's predictions, or the walls of a cut.
    extra_strokes: Arc<[Stroke]>,
    octree: Arc<Mutex<Octree>>,
}

// Making snapshots.
impl Edits {
    /// The first snapshot of a log.
    pub fn new(log: Arc<dyn StrokeSource>, voxel: f64, revision: u64, undone: Undone) -> Self {
        let state = State { version: 1, revision, undone, ..State::default() };
        let published = Mutex::new(Published { latest: state.clone(), journal: Journal::default() });
        Self { shared: Arc::new(Shared { log, replays: ReplayCache::default(), published }), state, voxel }
    }

    /// A snapshot of the same log at any revision, with no extra strokes.
    pub fn at_revision(&self, revision: u64, undone: Undone) -> Self {
        Self { state: State { revision, undone, ..State::default() }, ..self.clone() }
    }

    /// This snapshot with other strokes in place of its extra ones.
    pub fn with_extra_strokes(&self, strokes: Vec<Stroke>) -> Self {
        let state = State { extra_strokes: strokes.into(), octree: Arc::default(), ..self.state.clone() };
        Self { state, ..self.clone() }
    }

    /// These edits, and then six *walls* that dig away all that lies outside `inside` and within `outside`.
    ///
    /// They close the ground at that box, even where an edit has built across it. Both boxes are in metres.
    pub fn cut_to(&self, inside: Aabb, outside: Aabb) -> Self {
        let [inside, outside] = [inside, outside].map(|aabb| self.in_voxels(aabb));
        let mut strokes = self.extra_strokes().to_vec();
        for axis in 0..3 {
            let mut before = outside;
            before.max[axis] = inside.min[axis];
            let mut after = outside;
            after.min[axis] = inside.max[axis];
            for wall in [before, after] {
                strokes.push(Stroke { half_size: wall.size() / 2.0, ..Stroke::point(wall.center(), Effect::Remove) });
            }
        }
        self.with_extra_strokes(strokes)
    }

    /// Makes `next` the latest snapshot in place of this one. `changed` has the box of each stroke that differs.
    pub fn publish(&self, mut next: Self, changed: &[Aabb]) -> Self {
        let mut octree = lock(&self.state.octree).clone();
        let mut published = lock(&self.shared.published);
        next.state.version = published.latest.version + 1;
        for &aabb in changed {
            octree.forget(aabb);
            published.journal.push(next.state.version, aabb);
        }
        next.state.octree = Arc::new(Mutex::new(octree));
        published.latest = next.state.clone();
        next
    }

    /// The snapshot that was published last. Like the next two methods, it never reads the log.
    pub fn latest(&self) -> Self {
        Self { state: lock(&self.shared.published).latest.clone(), ..self.clone() }
    }

    /// Whether a later snapshot has been published.
    pub fn is_outdated(&self) -> bool {
        lock(&self.shared.published).latest.version > self.version()
    }

    /// Boxes that hold each stroke that has come or gone in any later snapshot.
    pub fn later_changes(&self) -> Vec<Aabb> {
        lock(&self.shared.published).journal.boxes_since(self.version())
    }
}

// Reading a snapshot.
impl Edits {
    /// The snapshot's place in the order of publishing. Unlike the revision, it also rises for a prediction.
    pub fn version(&self) -> u64 {
        self.state.version
    }

    pub fn revision(&self) -> u64 {
        self.state.revision
    }

    pub fn undone(&self) -> &Undone {
        &self.state.undone
    }

    pub fn extra_strokes(&self) -> &[Stroke] {
        &self.state.extra_strokes
    }

    pub(super) fn log(&self) -> &dyn StrokeSource {
        &*self.shared.log
    }

    /// Converts a box from metres.
    pub fn in_voxels(&self, aabb: Aabb) -> Aabb {
        Aabb { min: aabb.min / self.voxel, max: aabb.max / self.voxel }
    }

    /// Whether a stroke may meet a box. A `false` is certain.
    ///
    /// A log that cannot be read counts as touching. The caller then asks for the strokes, and gets the error there.
    pub fn may_touch(&self, aabb: Aabb) -> bool {
        self.extra_strokes().iter().any(|stroke| stroke.aabb().intersects(aabb))
            || self.has_more_strokes_than(0, aabb, f64::INFINITY).unwrap_or(true)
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

    /// Whether more than `count` of the log's strokes, undone or not, meet a box and have no side over `max_side`.
    pub(super) fn has_more_strokes_than(&self, count: usize, aabb: Aabb, max_side: f64) -> Result<bool> {
        let query = StrokeQuery { aabb, numbers: 0..self.revision(), max_side, limit: count + 1 };
        Ok(self.log().count_strokes(&query)? > count)
    }

    /// The strokes whose bounding boxes meet a box, oldest first.
    pub fn strokes(&self, aabb: Aabb) -> Result<Vec<Stroke>> {
        let logged = self.logged_strokes(aabb, 0..self.revision())?.into_iter().map(|numbered| numbered.stroke);
        let extra = self.extra_strokes().iter().filter(|stroke| stroke.aabb().intersects(aabb));
        Ok(logged.chain(extra.cloned()).collect())
    }

    /// Those of the log's strokes that have these numbers, meet a box and are not undone. The oldest comes first.
    pub(super) fn logged_strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>> {
        let mut strokes = self.log().strokes(aabb, numbers)?;
        strokes.retain(|stroke| !self.undone().contains(stroke.number));
        for NumberedStroke { number, stroke } in &mut strokes {
            stroke.patch = self.log().patch(*number)?;
        }
        Ok(strokes)
    }

    /// The bounding boxes of [`Edits::strokes`], in no set order. No patch is read.
    pub fn stroke_boxes(&self, aabb: Aabb) -> Result<Vec<Aabb>> {
        let mut boxes = self.differences_from(&self.at_revision(0, Undone::default()), aabb)?;
        boxes.extend(self.extra_strokes().iter().map(Stroke::aabb).filter(|extra| extra.intersects(aabb)));
        Ok(boxes)
    }

    /// The bounding boxes of the log's strokes that meet a box, and count in only one of two snapshots.
    pub fn differences_from(&self, other: &Self, aabb: Aabb) -> Result<Vec<Aabb>> {
        let first = self.undone().agrees_until(other.undone()).min(self.revision()).min(other.revision());
        let end = self.revision().max(other.revision());
        let counts_in = |edits: &Self, number| number < edits.revision() && !edits.undone().contains(number);
        let mut boxes = Vec::new();
        for NumberedStroke { number, stroke } in self.log().strokes(aabb, first..end)? {
            if counts_in(self, number) != counts_in(other, number) {
                boxes.push(stroke.aabb());
            }
        }
        Ok(boxes)
    }

    /// What a back end must apply to a chunk's samples. `None` means that no stroke reaches the chunk.
    pub fn replay(&self, key: &ChunkKey, layout: ChunkLayout) -> Result<Option<Replay>> {
        self.shared.replays.get(self, ChunkFootprint::of(key, layout), key.index)
    }

    /// Bakes all the log's strokes for a chunk, to be stored.
    pub fn bake_checkpoint(&self, level: u8, index: IVec3) -> Result<Checkpoint> {
        replay::bake_checkpoint(self, level, index)
    }

    /// Starts a query at points.
    pub fn finder(&self) -> StrokeFinder<'_> {
        let mut tree = lock(&self.state.octree);
        if tree.is_too_large() {
            *tree = Octree::default();
        }
        StrokeFinder { edits: self, tree: tree.clone() }
    }
}
