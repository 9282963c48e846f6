//! Finds the box that holds the terrain of a graph's extent. The extent gives x and z, so only y is searched for.
//!
//! The extent is cut into tiles. The top of the box is the lowest height above which interval bounds prove that no tile
//! has a surface, and bisection finds it. The bottom is found in the same way.
//!
//! Bounds can fail: caves may go down for ever, or an interval may be too loose to be of use. The box then ends a
//! little beyond the heights of the top surface, which are sampled on a coarse grid.
//!
//! All of this runs on the CPU in exact mode, so that the shards of a job get the same box on every machine.

use super::Generator;
use super::backend::BackendImpl;
use crate::cpu::Interpreter;
use crate::error::Result;
use crate::grid::{Aabb, Extent, MAX_COORDINATE, MapGrid, Occupancy, Region};
use crate::program::StepId;
use glam::{DVec2, DVec3};

/// The tiles along each side of the extent.
const TILES: u32 = 32;
/// The most cells between the bottom and the top at which the bounds are believed.
const MAX_PROVEN_CELLS: f64 = 65_536.0;
/// The spaces between the samples of the top surface, along the extent's longer side.
const SURFACE_INTERVALS: f64 = 128.0;
/// The steps in which each of those samples searches for the surface.
const SEARCH_STEPS: f64 = 2048.0;
/// How far the box reaches beyond a sampled surface, in cells.
const SURFACE_MARGIN: f64 = 32.0;

impl Generator {
    /// The box that holds the terrain within the graph's [`Extent`], with its cell as the voxel size. A graph without an
    /// extent gives `None`.
    ///
    /// The range of y is found from the density, and may be wider than the terrain. Where caves go down without end, it
    /// stops 32 cells below the lowest point of the top surface.
    pub fn extent_region(&self) -> Result<Option<Region>> {
        let Some(extent) = self.graph.extent() else { return Ok(None) };
        let Aabb { min, max } = self.box_around_surface(&extent, self.graph.density()?)?;
        Ok(Some(Region::new(min, max).voxel(extent.cell)))
    }

    /// The box over an extent that holds the surface of any density.
    pub(crate) fn box_around_surface(&self, extent: &Extent, density: StepId) -> Result<Aabb> {
        let [bottom, top] = self.in_thread_pool(|| self.heights_around_surface(extent, density))?;
        Ok(Aabb { min: at_height(extent.min, bottom), max: at_height(extent.max, top) })
    }

    fn heights_around_surface(&self, extent: &Extent, density: StepId) -> Result<[f64; 2]> {
        let (_, instances) = self.backends.exact_cpu.density_plans(&self.graph, &[density])?;
        let mut tiles = Tiles::new(extent, Interpreter::for_scattered(&instances.box_bounds));
        let bottom = tiles.end_of_surface(-1.0);
        let top = tiles.end_of_surface(1.0);

        let side = extent.longer_side();
        let searched = match (bottom, top) {
            // The ends have passed each other, so there is no surface.
            (Some(bottom), Some(top)) if top <= bottom => return Ok([-extent.cell, extent.cell]),
            (Some(bottom), Some(top)) if top - bottom <= MAX_PROVEN_CELLS * extent.cell => return Ok([bottom, top]),
            (None, Some(top)) => [top - side, top],
            (Some(bottom), None) => [bottom, bottom + side],
            (Some(_), Some(_)) | (None, None) => [-side / 2.0, side / 2.0],
        };
        self.heights_around_top_surface(extent, density, searched)
    }

    /// Samples the top surface. Without a `height` node, it is looked for only between the `searched` heights.
    fn heights_around_top_surface(&self, extent: &Extent, density: StepId, searched: [f64; 2]) -> Result<[f64; 2]> {
        let [bottom, top] = searched;
        let spacing = extent.longer_side() / SURFACE_INTERVALS;
        let size = ((extent.max - extent.min) / spacing).as_uvec2() + 1;
        let grid = MapGrid::new(size.x, size.y).origin(extent.min).spacing(spacing);
        let mut heights = vec![0.0; grid.pixels()];

        let is_terrain = self.graph.density().is_ok_and(|terrain| terrain == density);
        if let Some(height) = self.graph.height().filter(|_| is_terrain) {
            self.backends.exact_cpu.map(&self.graph, &[height], &grid, &mut [&mut heights])?;
        } else {
            let grid = grid.y_range(bottom, top).y_step((top - bottom) / SEARCH_STEPS);
            self.backends.exact_cpu.top_surface(&self.graph, density, &grid, &mut heights)?;
            // A search that meets no ground gives the bottom of its range.
            heights.retain(|&height| height > bottom as f32);
        }

        let heights = || heights.iter().copied().map(f64::from);
        let (Some(lowest), Some(highest)) = (heights().reduce(f64::min), heights().reduce(f64::max)) else {
            return Ok(searched);
        };
        let limit = farthest_height(extent);
        let margin = SURFACE_MARGIN * extent.cell;
        Ok([lowest.clamp(-limit, limit) - margin, highest.clamp(-limit, limit) + margin])
    }
}

/// The tiles of an extent, and the means to bound a density over them.
struct Tiles {
    bounds: Interpreter,
    /// The least and the greatest x and z of each.
    corners: Vec<[DVec2; 2]>,
    cell: f64,
    /// How far from y = 0 the search goes, in cells.
    reach: i64,
}

impl Tiles {
    fn new(extent: &Extent, bounds: Interpreter) -> Self {
        let tile_size = (extent.max - extent.min) / f64::from(TILES);
        let corner_at = |column: u32, row: u32| extent.min + tile_size * DVec2::new(column.into(), row.into());
        let mut corners = Vec::new();
        for row in 0..TILES {
            for column in 0..TILES {
                corners.push([corner_at(column, row), corner_at(column + 1, row + 1)]);
            }
        }
        Self { bounds, corners, cell: extent.cell, reach: (farthest_height(extent) / extent.cell) as i64 }
    }

    /// A height beyond which there is proven to be no surface, going up for a `direction` of 1 and down for -1.
    fn end_of_surface(&mut self, direction: f64) -> Option<f64> {
        let cell = self.cell;
        let height_at = |cells: i64| direction * cells as f64 * cell;
        let far_end = height_at(self.reach);
        let mut unproven = -self.reach;
        let mut proven = self.reach / 2;
        if !self.is_empty_between(height_at(proven), far_end) {
            return None;
        }
        while proven - unproven > 1 {
            let middle = proven.midpoint(unproven);
            if self.is_empty_between(height_at(middle), far_end) {
                proven = middle;
            } else {
                unproven = middle;
            }
        }
        Some(height_at(proven))
    }

    /// Whether every tile is proven to have no surface between two heights.
    fn is_empty_between(&mut self, a: f64, b: f64) -> bool {
        let boxes = self.corners.iter().map(|&[min, max]| [at_height(min, a.min(b)), at_height(max, a.max(b))]);
        let intervals = self.bounds.eval_intervals(boxes);
        intervals.into_iter().all(|[min, max]| Occupancy::of_interval(min, max) != Occupancy::Unknown)
    }
}

/// How far from y = 0 a box may end, in metres. It leaves room within the limits on both metres and voxels.
fn farthest_height(extent: &Extent) -> f64 {
    MAX_COORDINATE / 2.0 * extent.cell.min(1.0)
}

fn at_height(place: DVec2, y: f64) -> DVec3 {
    DVec3::new(place.x, y, place.y)
}
