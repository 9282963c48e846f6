//! How finely and how far the terrain is meshed.

use crate::box_flags::voxel_size;
use crate::window::WindowFlags;
use landform::{Graph, LodPlanner, Region, Result, World};

/// The view distance, in voxels of the coarsest level.
const VIEW_DISTANCE_IN_VOXELS: u32 = 128;
/// The fewest and the most levels of detail that are chosen for a graph.
const DEFAULT_LEVELS: std::ops::Range<u8> = 6..16;
/// By default the view reaches this many times across the terrain, so that its far side is clear of the fog.
const VIEW_DISTANCE_IN_WIDTHS: f64 = 3.0;
pub const DEFAULT_CHUNK_CELLS: u32 = 32;

#[derive(Clone, Copy, PartialEq)]
pub struct Detail {
    /// The size of the finest voxels, in metres.
    pub voxel: f64,
    /// How far from the camera chunks are meshed, in metres.
    pub view_distance: f64,
    /// The cells along a chunk's side. Levels change at a fixed number of chunks, so more cells give a sharper view.
    pub chunk_cells: u32,
}

impl Detail {
    /// What the flags ask for, or else enough to see across the graph's extent or planet, and across `width` metres.
    pub fn choose(flags: WindowFlags, world: Option<&World>, graph: &Graph, width: f64) -> Self {
        let voxel = voxel_size(flags.voxel, world, graph);
        let view_distance = |levels: u8| voxel * f64::from(VIEW_DISTANCE_IN_VOXELS << (levels - 1));

        let extent_width = graph.extent().map(|extent| (extent.max - extent.min).max_element());
        let own_width = extent_width.or(graph.sea_radius().map(|radius| 2.0 * radius)).unwrap_or(0.0);
        let sees_across = |&levels: &u8| view_distance(levels) >= VIEW_DISTANCE_IN_WIDTHS * own_width.max(width);
        let default_levels = DEFAULT_LEVELS.into_iter().find(sees_across).unwrap_or(DEFAULT_LEVELS.end);
        let view_distance = view_distance(flags.lod.unwrap_or(default_levels));
        Self { voxel, view_distance, chunk_cells: DEFAULT_CHUNK_CELLS }
    }

    pub fn region(self) -> Region {
        Region::endless(self.voxel).chunk_cells(self.chunk_cells)
    }

    /// The side of a chunk of some level, in metres.
    pub fn chunk_side(self, level: u8) -> f64 {
        self.voxel * f64::from(self.chunk_cells) * f64::from(level).exp2()
    }

    pub fn planner(self) -> Result<LodPlanner> {
        LodPlanner::with_reach(self.region(), self.view_distance)
    }
}
