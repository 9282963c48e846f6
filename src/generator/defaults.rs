//! Where a job lies, and how fine it is, when the user does not say. A graph's `[extent]` supplies what is missing.

use super::Generator;
use crate::error::{Error, Result};
use crate::graph::Graph;
use crate::grid::MapGrid;
use glam::{DVec2, UVec2};

/// How far short of the extent's end the last pixel may stop, in pixels. It forgives a decimal spacing its rounding.
const COVER_TOLERANCE: f64 = 1e-6;

/// Works out a [`MapGrid`] from those of its settings that a user has chosen.
///
/// With an extent, all the tiles cover it together. Without one the map needs a size, starts at the origin, and has
/// pixels of 1 m.
///
/// ```
/// use landform::{Graph, MapGrid, MapPlacement};
///
/// let graph = Graph::parse("extent = { min = -64, max = 64 }\nnodes.height = 'x'")?;
/// let mut placement = MapPlacement::default();
/// placement.size = Some([33, 33]);
/// assert_eq!(placement.grid(&graph)?, MapGrid::new(33, 33).origin([-64.0; 2]).spacing(4.0));
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MapPlacement {
    /// The columns and the rows of each tile.
    pub size: Option<[u32; 2]>,
    /// The x and z of the first pixel.
    pub origin: Option<[f64; 2]>,
    /// The metres between pixels. By default it is what fits the extent to the size, or else the extent's cell.
    pub spacing: Option<f64>,
    /// The tiles along x and along z: one by default.
    pub tiles: [u32; 2],
    /// The pixels that neighbouring tiles share: one by default.
    pub overlap: u32,
}

impl Default for MapPlacement {
    fn default() -> Self {
        Self { size: None, origin: None, spacing: None, tiles: [1, 1], overlap: 1 }
    }
}

impl MapPlacement {
    /// The pixels of the first tile. Values that are out of range are left for the job to refuse.
    pub fn grid(&self, graph: &Graph) -> Result<MapGrid> {
        let grid_of = |[width, height]: [u32; 2]| MapGrid::new(width, height);
        let Some(extent) = graph.extent() else {
            let size = self.size.ok_or(Error::Input("this needs a size, unless the graph has an [extent]".into()))?;
            return Ok(grid_of(size).origin(self.origin.unwrap_or_default()).spacing(self.spacing.unwrap_or(1.0)));
        };

        let sides = extent.max - extent.min;
        let spacing = match (self.spacing, self.size) {
            (Some(spacing), _) => spacing,
            (None, Some(size)) => (sides / (self.pixels_in_all(size) - 1.0).max(DVec2::ONE)).max_element(),
            (None, None) => extent.cell,
        };
        let pixels_to_cover = (sides / spacing - COVER_TOLERANCE).ceil().max(DVec2::ONE) + 1.0;
        let size = self.size.unwrap_or_else(|| self.tile_size_for(pixels_to_cover));
        Ok(grid_of(size).origin(self.origin.unwrap_or(extent.min.into())).spacing(spacing))
    }

    /// The columns and rows of all the tiles together.
    fn pixels_in_all(self, tile_size: [u32; 2]) -> DVec2 {
        let overlap = f64::from(self.overlap);
        UVec2::from(self.tiles).as_dvec2() * (UVec2::from(tile_size).as_dvec2() - overlap) + overlap
    }

    /// The smallest tiles that have so many columns and rows together.
    fn tile_size_for(self, pixels_in_all: DVec2) -> [u32; 2] {
        let overlap = f64::from(self.overlap);
        let strides = ((pixels_in_all - overlap) / UVec2::from(self.tiles).max(UVec2::ONE).as_dvec2()).ceil();
        (strides + overlap).as_uvec2().into()
    }
}

impl Generator {
    /// A y-range for a [`MapGrid`]: the grid's own default, widened to hold the terrain of the graph's extent if its
    /// heights need a search.
    pub fn default_y_range(&self) -> Result<[f64; 2]> {
        let [low, high] = MapGrid::DEFAULT_Y_RANGE;
        let needs_search = self.graph.height().is_none() && self.graph.density().is_ok();
        if needs_search && let Some(region) = self.extent_region()? {
            let [min, max] = region.corners();
            return Ok([low.min(min.y), high.max(max.y)]);
        }
        Ok([low, high])
    }

    /// A voxel size that suits the terrain, in metres: a world's own, or else [`Graph::default_voxel`].
    pub fn default_voxel(&self) -> f64 {
        self.edits.as_ref().map_or_else(|| self.graph.default_voxel(), |edits| edits.voxel)
    }
}

impl Graph {
    /// A voxel size that suits the graph, in metres: its extent's cell, or else 1.
    pub fn default_voxel(&self) -> f64 {
        self.extent().map_or(1.0, |extent| extent.cell)
    }
}
