//! Plans which chunks to show around a viewer, and at which level of detail.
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

mod tree;

pub(crate) use tree::Tree;

#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::grid::{ChunkKey, ChunkLayout, MAX_LEVELS, Region, indices_between, is_in_range};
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
    /// The box of roots: its lowest index, and one past its highest.
    roots: [IVec3; 2],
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
            roots: [IVec3::ZERO; 2],
            leaves: FxHashSet::default(),
        })
    }

    /// Moves the viewer to a position in metres, and returns what has changed since the last update.
    ///
    /// The first update adds every chunk in view. Each later change assumes that all earlier ones have been applied.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the position is not finite, or is more than 2^30 voxels from the origin along an axis.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<LodChange> {
        let viewer = viewer.into();
        require!(
            is_in_range(viewer / self.layout.voxel),
            "the viewer or focus {viewer} is past the limit of 2^30 voxels from the origin"
        );
        let tree = self.tree_for(viewer);
        let roots = self.roots_for(viewer);
        if tree == self.tree && roots == self.roots {
            return Ok(LodChange::default());
        }

        let leaves = self.leaves_in_region(&tree, roots);
        let mut add: Vec<ChunkKey> = leaves.difference(&self.leaves).copied().collect();
        let mut remove: Vec<ChunkKey> = self.leaves.difference(&leaves).copied().collect();
        // A distance is never negative, so its bits sort as its value does.
        add.sort_by_cached_key(|key| (key.distance_to(viewer, self.layout).to_bits(), key.sort_key()));
        remove.sort_unstable_by_key(ChunkKey::sort_key);

        self.tree = tree;
        self.roots = roots;
        self.leaves = leaves;
        Ok(LodChange { add, remove })
    }

    /// The planned chunks, once all changes so far have been applied. They come in no set order.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.leaves.iter().copied()
    }

    fn tree_for(&self, viewer: DVec3) -> Tree {
        let root_level = self.tree.root_level();
        let splits = (1..=root_level).flat_map(|level| self.splits_at(level, viewer));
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

    /// The box of roots for a viewer. Each of its faces moves as little as it can from where it was.
    fn roots_for(&self, viewer: DVec3) -> [IVec3; 2] {
        let root_level = self.tree.root_level();
        let root_metres = self.layout.at_level(root_level).chunk_metres();
        let [region_first, region_end] = self.region.chunk_corners(root_level);

        // From here on, lengths are in roots.
        let viewer = viewer / root_metres;
        let reach = self.reach / root_metres;
        let roots_within = |distance: f64| {
            let corners = [(viewer - distance).floor(), (viewer + distance).ceil()];
            corners.map(|corner| corner.as_ivec3().clamp(region_first, region_end))
        };
        let [needed_first, needed_end] = roots_within(reach);
        if self.leaves.is_empty() {
            return [needed_first, needed_end];
        }
        let [allowed_first, allowed_end] = roots_within(reach + HYSTERESIS);
        let [first, end] = self.roots;
        [first.clamp(allowed_first, needed_first), end.clamp(needed_end, allowed_end)]
    }

    /// The leaves under some roots that overlap the region.
    fn leaves_in_region(&self, tree: &Tree, roots: [IVec3; 2]) -> FxHashSet<ChunkKey> {
        let region_by_level: Vec<[IVec3; 2]> =
            (0..=tree.root_level()).map(|level| self.region.chunk_corners(level)).collect();
        tree.leaves(roots, |level, index| {
            let [first, end] = region_by_level[usize::from(level)];
            (index.cmpge(first) & index.cmplt(end)).all()
        })
    }
}
