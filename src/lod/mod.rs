//! Plans which chunks to show around some viewers, and at which level of detail.
//!
//! Chunks form an octree. Level 0 is the finest, and a chunk of level n can be *split* into eight of level n - 1. The
//! *roots* are the chunks of the coarsest level that lie within reach of the viewer. A chunk is split if the viewer is
//! near it, and the *leaves*, the chunks that are not split, are the ones to show. From above:
//!
//! ```text
//! ┌───────────────┬───────┬───────┬───┬───┬───┬───┐
//! │               │       │       │ 0 │ 0 │ 0 │ 0 │
//! │               │   1   │   1   ├───┼───┼───┼───┤
//! │               │       │       │ 0 │ 0 │ 0 │ 0 │
//! │       2       ├───────┼───────┼───┼───┼───┼───┤   the viewer is this way ─▶
//! │               │       │       │ 0 │ 0 │ 0 │ 0 │
//! │               │   1   │   1   ├───┼───┼───┼───┤
//! │               │       │       │ 0 │ 0 │ 0 │ 0 │
//! └───────────────┴───────┴───────┴───┴───┴───┴───┘
//! ```
//!
//! Both choices, to split a chunk and to include a root, have hysteresis. So a viewer who hovers at a threshold does
//! not cause the same chunks to be meshed again and again.

mod area;
mod colliders;
mod tree;
mod viewer;

pub(crate) use colliders::ColliderPlanner;
pub(crate) use tree::Tree;
pub use viewer::Viewer;

#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::grid::{ChunkKey, ChunkLayout, MAX_LEVELS, Region, indices_between};
use area::{Area, Surroundings};
use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;

/// A chunk is split when the viewer is nearer than this, in the chunk's own sizes. So a voxel of a coarse chunk of 32
/// cells spans under 1° of the view.
const SPLIT_DISTANCE: f64 = 2.0;
/// How much farther away the viewer must go, in chunk sizes, before a split is undone or a root is dropped.
const HYSTERESIS: f64 = 0.25;
/// The most roots that a planner may need. Each of them is listed, even if it is empty air.
const MAX_ROOTS: f64 = (1u32 << 22) as f64;

/// Follows a viewer, and says which chunks to add and to remove so that detail falls off with distance.
///
/// The meshes of the planned chunks join without cracks. The planner only lists their keys: mesh those with a
/// [`Stream`](crate::Stream) or [`Generator::chunks_for`](crate::Generator::chunks_for), or let a
/// [`Scene`](crate::Scene) do all of it.
///
/// ```
/// use landform::{LodPlanner, Region, glam::DVec3};
///
/// let world = Region::new([-1e6, -128.0, -1e6], [1e6, 512.0, 1e6]);
/// let mut planner = LodPlanner::new(world, 6, 4000.0)?;
/// assert!(planner.update(DVec3::ZERO)?.remove.is_empty());
/// assert!(!planner.update(DVec3::new(200.0, 0.0, 0.0))?.remove.is_empty());
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct LodPlanner {
    region: Region,
    /// The layout of level 0.
    pub(crate) layout: ChunkLayout,
    /// How far from the viewer chunks are planned, in metres.
    reach: f64,
    tree: Tree,
    /// The part of space that each viewer sees.
    areas: Vec<Option<Area>>,
    leaves: FxHashSet<ChunkKey>,
}

/// The difference between one set of planned chunks and the next.
///
/// If all of it is applied within one frame, no frame shows a hole.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LodChange {
    /// The chunks to mesh and show, nearest to the viewer first.
    pub add: Vec<ChunkKey>,
    /// The chunks to stop showing, once all of `add` can be shown.
    pub remove: Vec<ChunkKey>,
}

impl LodChange {
    /// Its lists are in no set order.
    fn between(old: &FxHashSet<ChunkKey>, new: &FxHashSet<ChunkKey>) -> Self {
        Self { add: new.difference(old).copied().collect(), remove: old.difference(new).copied().collect() }
    }
}

impl LodPlanner {
    /// Creates a planner for the part of a region that lies within `reach` metres of the viewer along each axis.
    ///
    /// Near the viewer, voxels have the region's size. There are `levels` sizes in all, each twice the one before.
    /// `reach` may be infinite, to plan the whole region.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] in any of these cases:
    ///
    /// - the region is invalid, or `reach` is not positive;
    /// - `levels` is not from 1 to 24, or is more than 1 with the blocky mesher;
    /// - more than 2^22 chunks of the coarsest level could be within reach.
    pub fn new(region: Region, levels: u8, reach: f64) -> Result<Self> {
        require!(
            (1..=MAX_LEVELS).contains(&levels),
            "the levels of detail must be from 1 to the limit of {MAX_LEVELS}"
        );
        require!(reach > 0.0, "the reach must be a positive number");
        let layout = region.layout()?;
        require!(levels == 1 || !layout.is_blocky(), "the blocky mesher has only one level of detail");

        let root_level = levels - 1;
        let [first, end] = region.chunk_corners(root_level);
        // Rounding outwards and the hysteresis add at most three chunks along an axis.
        let roots_across_reach = 2.0 * reach / layout.at_level(root_level).chunk_metres() + 3.0;
        let roots_across = (end - first).as_dvec3().min(DVec3::splat(roots_across_reach));
        require!(
            roots_across.element_product() <= MAX_ROOTS,
            "the box is past the limit of 2^22 chunks of the coarsest level; use more levels"
        );

        Ok(Self {
            region,
            layout,
            reach,
            tree: Tree::unsplit(root_level),
            areas: Vec::new(),
            leaves: FxHashSet::default(),
        })
    }

    /// Does what [`new`](Self::new) does, with just enough levels that the reach is about four of the largest chunks.
    pub fn with_reach(region: Region, reach: f64) -> Result<Self> {
        let finest_reach = 2.0 * SPLIT_DISTANCE * region.layout()?.chunk_metres();
        let coarsest_level = (reach / finest_reach).log2().round() as u8;
        Self::new(region, coarsest_level.min(MAX_LEVELS - 1) + 1, reach)
    }

    /// Moves the viewer to a position in metres, and returns what has changed since the last update.
    ///
    /// The first update adds every chunk in view. Each later change assumes that all earlier ones have been applied.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the position is not finite, or is more than 2^30 voxels from the origin along an axis.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<LodChange> {
        self.update_viewers(&[Viewer::new(viewer)])
    }

    /// Does what [`update`](Self::update) does, for any number of viewers. Each place gets the finest level that any of
    /// them needs. Their reach for colliders has no effect here.
    ///
    /// Keep the viewers in the same order from one call to the next, so that one who hovers causes no work.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if there are more than 256 viewers, or one has a position or a reach that is past its limit.
    pub fn update_viewers(&mut self, viewers: &[Viewer]) -> Result<LodChange> {
        Viewer::check_all(viewers, self.layout)?;
        Ok(self.plan(viewers))
    }

    /// Does what [`LodPlanner::update_viewers`] does, for viewers that have passed [`Viewer::check_all`].
    pub(crate) fn plan(&mut self, viewers: &[Viewer]) -> LodChange {
        let drawing = || viewers.iter().filter(|viewer| viewer.draw_reach > 0.0).map(|viewer| viewer.position);
        let tree = self.tree_for(drawing());
        let areas = self.follow(&self.areas, viewers.iter().map(|viewer| self.surroundings(viewer)));
        if tree == self.tree && areas == self.areas {
            return LodChange::default();
        }

        let leaves = self.leaves_in(&tree, &areas);
        let mut change = LodChange::between(&self.leaves, &leaves);
        // A distance is never negative, so its bits sort as its value does.
        let distance_bits =
            |key: &ChunkKey| drawing().map(|viewer| key.distance_to(viewer, self.layout).to_bits()).min();
        change.add.sort_by_cached_key(|key| (distance_bits(key), key.sort_key()));
        change.remove.sort_unstable_by_key(ChunkKey::sort_key);

        self.tree = tree;
        self.areas = areas;
        self.leaves = leaves;
        change
    }

    /// The planned chunks, once all changes so far have been applied.
    pub(crate) fn chunks(&self) -> &FxHashSet<ChunkKey> {
        &self.leaves
    }

    /// The region's chunks of the finest level: the lowest index, and one past the highest.
    pub(crate) fn finest_corners(&self) -> [IVec3; 2] {
        self.region.chunk_corners(0)
    }

    /// A viewer who sees as far as the planner reaches gets whole roots. One who sees less may need only a part of one.
    fn surroundings(&self, viewer: &Viewer) -> Surroundings {
        let level = if viewer.draw_reach < self.reach { 0 } else { self.tree.root_level() };
        Surroundings { center: viewer.position, reach: viewer.draw_reach.min(self.reach), level }
    }

    /// The new area of each viewer, from its previous one and from the surroundings that it now wants.
    fn follow(&self, previous: &[Option<Area>], wanted: impl Iterator<Item = Surroundings>) -> Vec<Option<Area>> {
        let previous_of = |viewer: usize| previous.get(viewer).copied().flatten().filter(|area| !area.is_empty());
        let areas = wanted.enumerate();
        areas.map(|(viewer, wanted)| Area::around(wanted, previous_of(viewer), self.region, self.layout)).collect()
    }

    fn tree_for(&self, viewers: impl Iterator<Item = DVec3>) -> Tree {
        let root_level = self.tree.root_level();
        let splits = viewers.flat_map(|viewer| (1..=root_level).flat_map(move |level| self.splits_at(level, viewer)));
        Tree::balanced(root_level, splits)
    }

    /// The level and the index of each chunk of a level that is near enough to the viewer to be split.
    fn splits_at(&self, level: u8, viewer: DVec3) -> impl Iterator<Item = (u8, IVec3)> {
        const MERGE_DISTANCE: f64 = SPLIT_DISTANCE + HYSTERESIS;
        // From here on, lengths are in chunks of this level.
        let viewer = viewer / self.layout.at_level(level).chunk_metres();
        let should_split = move |&index: &IVec3| {
            // The Chebyshev distance to the chunk's box.
            let center = index.as_dvec3() + 0.5;
            let distance = ((center - viewer).abs() - 0.5).max_element();
            let threshold = if self.tree.is_split(level, index) { MERGE_DISTANCE } else { SPLIT_DISTANCE };
            distance < threshold
        };
        let first = (viewer - MERGE_DISTANCE).floor().as_ivec3();
        let end = (viewer + MERGE_DISTANCE).ceil().as_ivec3();
        indices_between([first, end]).filter(should_split).map(move |index| (level, index))
    }

    /// The leaves that overlap both the region and any of some areas.
    fn leaves_in(&self, tree: &Tree, areas: &[Option<Area>]) -> FxHashSet<ChunkKey> {
        let region_by_level: Vec<[IVec3; 2]> =
            (0..=tree.root_level()).map(|level| self.region.chunk_corners(level)).collect();
        let leaves_of = |area: &Area| {
            tree.leaves(area.corners_at(tree.root_level()), |level, index| {
                let [first, end] = region_by_level[usize::from(level)];
                (index.cmpge(first) & index.cmplt(end)).all() && area.overlaps(level, index)
            })
        };
        let mut by_area = areas.iter().flatten().map(leaves_of);
        let mut leaves = by_area.next().unwrap_or_default();
        leaves.extend(by_area.flatten());
        leaves
    }
}
