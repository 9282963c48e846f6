//! Finds the strokes that can change the ground at a point, for rays, samples and pictures.
//!
//! Space is an octree of *cells*, which are loaded from the log when they are first visited. A cell with few strokes is
//! a *leaf*, and holds them. So open country is a few huge leaves, and a quarry is many small ones.
//!
//! Each snapshot of a world has a tree of its own. An edit copies only the path to the leaves that it touches, and
//! shares all other cells with the tree before. Lengths are in the world's finest voxels.

use super::snapshot::Edits;
use super::source::NumberedStroke;
use super::stroke::{GroundSample, Stroke};
use crate::constants::EDIT_REACH;
use crate::error::Result;
use crate::grid::{Aabb, MAX_COORDINATE};
use crate::sync::lock;
use glam::{BVec3, DVec3};
use rustc_hash::FxHashMap;
#[cfg(feature = "preview")]
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

/// No stroke reaches beyond the root, which is this far from the origin on each axis.
const ROOT_HALF_SIDE: f64 = 2.0 * MAX_COORDINATE;
const MIN_CELL_SIDE: f64 = 8.0;
/// A cell is split if more strokes than this meet it that are small enough for the split to separate them.
const MAX_SMALL_STROKES: usize = 16;
/// A leaf holds the strokes this near to it: their reach, and a voxel for a point that rounding puts just outside.
const LEAF_MARGIN: f64 = EDIT_REACH as f64 + 1.0;
/// A tree that has loaded more than this is dropped before the next query.
const MAX_LOADED_BYTES: usize = 256 << 20;

#[derive(Clone, Default)]
pub struct Octree {
    root: Arc<Cell>,
    loaded: Arc<Mutex<Loaded>>,
}

/// What a tree and those that it was copied from have loaded.
#[derive(Default)]
struct Loaded {
    /// By the numbers of their edits. A stroke may be in dozens of leaves, which share it.
    strokes: FxHashMap<u64, Arc<Stroke>>,
    bytes: usize,
}

impl Loaded {
    fn intern(&mut self, NumberedStroke { number, stroke }: NumberedStroke) -> Arc<Stroke> {
        let shared = self.strokes.entry(number).or_insert_with(|| {
            self.bytes += size_of::<Stroke>() + stroke.patch.as_ref().map_or(0, |patch| patch.bytes());
            Arc::new(stroke)
        });
        shared.clone()
    }
}

/// A cube of the tree. It has no content until a query first visits it.
type Cell = OnceLock<Content>;

enum Content {
    Leaf(Vec<Arc<Stroke>>),
    /// Bits 0, 1 and 2 of a child's index are set if it is the upper half on x, y and z.
    Split([Arc<Cell>; 8]),
}

/// A box, and all the strokes that can change the ground in it, oldest first.
#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub aabb: Aabb,
    pub strokes: &'a [Arc<Stroke>],
}

impl Octree {
    pub fn is_too_large(&self) -> bool {
        lock(&self.loaded).bytes > MAX_LOADED_BYTES
    }

    /// Forgets the leaves that a stroke with this bounding box would be in.
    pub fn forget(&mut self, changed: Aabb) {
        forget_within(&mut self.root, root_box(), changed.expanded(LEAF_MARGIN));
    }
}

fn forget_within(cell: &mut Arc<Cell>, aabb: Aabb, changed: Aabb) {
    if !aabb.intersects(changed) {
        return;
    }
    // Even an empty cell is replaced, since the tree before may still load it.
    *cell = match cell.get() {
        None | Some(Content::Leaf(_)) => Arc::default(),
        Some(Content::Split(children)) => {
            let mut children = children.clone();
            for (index, child) in children.iter_mut().enumerate() {
                forget_within(child, child_box(aabb, index), changed);
            }
            Arc::new(Content::Split(children).into())
        }
    };
}

fn root_box() -> Aabb {
    Aabb::from_corners(DVec3::ZERO, DVec3::ZERO).expanded(ROOT_HALF_SIDE)
}

fn child_box(parent: Aabb, index: usize) -> Aabb {
    let is_upper = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
    let center = parent.center();
    Aabb { min: DVec3::select(is_upper, center, parent.min), max: DVec3::select(is_upper, parent.max, center) }
}

/// One query's view of a snapshot's tree. Threads can share it.
pub struct StrokeFinder<'a> {
    pub edits: &'a Edits,
    pub(super) tree: Octree,
}

impl StrokeFinder<'_> {
    /// The leaf that holds a point.
    pub fn leaf_at(&self, point: DVec3) -> Result<Leaf<'_>> {
        let mut aabb = root_box();
        if !aabb.holds(point) {
            // All that lies beyond the same faces of the root is one leaf.
            let min = DVec3::select(point.cmpge(aabb.max), aabb.max, DVec3::NEG_INFINITY);
            let max = DVec3::select(point.cmplt(aabb.min), aabb.min, DVec3::INFINITY);
            return Ok(Leaf { aabb: Aabb { min, max }, strokes: &[] });
        }

        let mut cell = &self.tree.root;
        loop {
            let content = match cell.get() {
                Some(content) => content,
                None => {
                    let loaded = self.load(aabb)?;
                    cell.get_or_init(|| loaded)
                }
            };
            match content {
                Content::Leaf(strokes) => return Ok(Leaf { aabb, strokes }),
                Content::Split(children) => {
                    let index = point.cmpge(aabb.center()).bitmask() as usize;
                    cell = &children[index];
                    aabb = child_box(aabb, index);
                }
            }
        }
    }

    /// Applies the edits to the graph's samples at some points, which are in metres.
    pub fn apply(&self, points: &[DVec3], samples: &mut [GroundSample]) -> Result<()> {
        let voxel = self.edits.voxel;
        let mut last_leaf: Option<Leaf> = None;
        for (sample, &metres) in samples.iter_mut().zip(points) {
            let point = metres / voxel;
            let leaf = match last_leaf {
                Some(leaf) if leaf.aabb.holds(point) => leaf,
                _ => self.leaf_at(point)?,
            };
            for stroke in leaf.strokes {
                stroke.apply(sample, point, EDIT_REACH.into(), voxel);
            }
            last_leaf = Some(leaf);
        }
        Ok(())
    }

    /// The part of a ray from the first to the last stroke on it that can add ground. Its lengths are in metres, and
    /// its direction has unit length.
    #[cfg(feature = "preview")]
    pub fn span_near_additions(
        &self,
        origin: DVec3,
        direction: DVec3,
        distances: Range<f64>,
    ) -> Result<Option<Range<f64>>> {
        let voxel = self.edits.voxel;
        let origin = origin / voxel;
        let mut first = f64::INFINITY;
        let mut last = f64::NEG_INFINITY;
        let mut front = distances.start / voxel;
        while front < distances.end / voxel {
            let leaf = self.leaf_at(origin + direction * front)?;
            for stroke in leaf.strokes.iter().filter(|stroke| stroke.can_add_ground()) {
                let [near, far] = stroke.aabb().expanded(1.0).clip(origin, direction);
                if near <= far && far * voxel >= distances.start && near * voxel <= distances.end {
                    first = first.min(near);
                    last = last.max(far);
                }
            }
            // A leaf's margin covers the half voxel that makes sure of leaving it.
            let [_, exit] = leaf.aabb.clip(origin, direction);
            front = (exit.max(front) + 0.5).next_up();
        }
        Ok((first <= last).then(|| distances.start.max(first * voxel)..distances.end.min(last * voxel)))
    }

    fn load(&self, aabb: Aabb) -> Result<Content> {
        let side = aabb.size().x;
        let with_margin = aabb.expanded(LEAF_MARGIN);
        if side > MIN_CELL_SIDE && self.edits.has_more_strokes_than(MAX_SMALL_STROKES, with_margin, side)? {
            return Ok(Content::Split(Default::default()));
        }
        let logged = self.edits.logged_strokes(with_margin, 0..self.edits.revision())?;
        let extra = self.edits.extra_strokes().iter().filter(|stroke| stroke.aabb().intersects(with_margin));

        let mut loaded = lock(&self.tree.loaded);
        let mut strokes: Vec<Arc<Stroke>> = logged.into_iter().map(|numbered| loaded.intern(numbered)).collect();
        strokes.extend(extra.cloned().map(Arc::new));
        // Collecting may have kept the far larger buffer of `logged`.
        strokes.shrink_to_fit();
        loaded.bytes += size_of::<Cell>() + size_of_val(&strokes[..]);
        Ok(Content::Leaf(strokes))
    }
}
