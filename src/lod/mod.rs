//! Which chunks to show, at which level of detail.

mod tree;

use crate::error::{Result, require};
use crate::grid::{ChunkKey, ChunkLayout, MAX_LEVELS, Region, indices_between, is_in_range};
use glam::{DVec3, IVec3};
use rustc_hash::FxHashSet;
pub(crate) use tree::Tree;

/// A chunk is split when the viewer is within this many of its own sizes. A voxel of a 32-cell chunk then spans under 1°.
const SPLIT_WITHIN: f64 = 2.0;
/// A decision is only undone this many chunk sizes farther out, so that a viewer on the line changes nothing.
const HYSTERESIS: f64 = 0.25;
/// A plan lists them all.
const MAX_COARSEST_CHUNKS: f64 = (1u32 << 22) as f64;

/// Follows a viewer, and says which chunks to add and to drop. Together, their meshes have no cracks.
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
    pub(crate) layout: ChunkLayout,
    reach: f64,
    tree: Tree,
    /// The corners of the box of coarsest chunks.
    roots: [IVec3; 2],
    leaves: FxHashSet<ChunkKey>,
}

/// A step from one set of chunks to the next. No frame shows a hole if it is applied all at once.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LodChange {
    /// The nearest first.
    pub add: Vec<ChunkKey>,
    /// To be dropped once all of `add` can be shown.
    pub remove: Vec<ChunkKey>,
}

impl LodPlanner {
    /// Plans the part of a region within `reach` metres of the viewer, which may be infinite. Near the viewer voxels are
    /// the region's, and there are up to `levels` sizes, each twice the last.
    pub fn new(region: Region, levels: u8, reach: f64) -> Result<Self> {
        require!(
            (1..=MAX_LEVELS).contains(&levels),
            "the levels of detail must be from 1 to the limit of {MAX_LEVELS}"
        );
        require!(reach > 0.0, "the reach must be a positive number");
        let (layout, [first, end]) = (region.layout()?, region.chunk_corners(levels - 1));
        require!(levels == 1 || !layout.is_blocky(), "the blocky mesher has only one level of detail");
        let across = 2.0 * reach / layout.at_level(levels - 1).chunk_metres() + 3.0;
        require!(
            (end - first).as_dvec3().min(DVec3::splat(across)).element_product() <= MAX_COARSEST_CHUNKS,
            "the box is past the limit of 2^22 chunks of the coarsest level; use more levels"
        );
        Ok(Self {
            region,
            layout,
            reach,
            tree: Tree::whole(levels - 1),
            roots: [IVec3::ZERO; 2],
            leaves: FxHashSet::default(),
        })
    }

    /// Moves the viewer. The change starts from where the last one ended.
    pub fn update(&mut self, viewer: impl Into<DVec3>) -> Result<LodChange> {
        let viewer = viewer.into();
        let within = is_in_range(viewer / self.layout.voxel);
        require!(within, "the viewer or focus {viewer} is past the limit of 2^30 voxels from the origin");
        let (tree, roots) = (self.tree_for(viewer), self.roots_for(viewer));
        if tree == self.tree && roots == self.roots {
            return Ok(LodChange::default());
        }
        let corners: Vec<[IVec3; 2]> = (0..=tree.top()).map(|level| self.region.chunk_corners(level)).collect();
        let leaves = tree.leaves(roots, |level, index| {
            let [first, end] = corners[usize::from(level)];
            (index.cmpge(first) & index.cmplt(end)).all()
        });
        let [mut add, mut remove] = [(&leaves, &self.leaves), (&self.leaves, &leaves)]
            .map(|(a, b)| a.difference(b).copied().collect::<Vec<_>>());
        add.sort_by_cached_key(|key| (key.distance_to(viewer, self.layout).to_bits(), key.sort_key()));
        remove.sort_unstable_by_key(ChunkKey::sort_key);
        (self.tree, self.roots, self.leaves) = (tree, roots, leaves);
        Ok(LodChange { add, remove })
    }

    /// Those that the changes so far add up to.
    pub(crate) fn chunks(&self) -> impl Iterator<Item = ChunkKey> {
        self.leaves.iter().copied()
    }

    fn tree_for(&self, viewer: DVec3) -> Tree {
        let split_at = |level: u8| {
            let at = viewer / self.layout.at_level(level).chunk_metres();
            let reach = SPLIT_WITHIN + HYSTERESIS;
            let is_split = move |&index: &IVec3| {
                let distance = ((index.as_dvec3() + 0.5 - at).abs() - 0.5).max_element();
                distance < if self.tree.is_split(level, index) { reach } else { SPLIT_WITHIN }
            };
            indices_between([(at - reach).floor().as_ivec3(), (at + reach).ceil().as_ivec3()])
                .filter(is_split)
                .map(move |index| (level, index))
        };
        Tree::balanced(self.tree.top(), (1..=self.tree.top()).flat_map(split_at))
    }

    fn roots_for(&self, viewer: DVec3) -> [IVec3; 2] {
        let (size, [first, end]) =
            (self.layout.at_level(self.tree.top()).chunk_metres(), self.region.chunk_corners(self.tree.top()));
        let within = |reach: f64| {
            [(viewer / size - reach).floor(), (viewer / size + reach).ceil()]
                .map(|corner| corner.as_ivec3().clamp(first, end))
        };
        let (needed, allowed) = (within(self.reach / size), within(self.reach / size + HYSTERESIS));
        let last = if self.leaves.is_empty() { needed } else { self.roots };
        [last[0].clamp(allowed[0], needed[0]), last[1].clamp(needed[1], allowed[1])]
    }
}
