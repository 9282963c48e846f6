//! Heightmaps, and maps of other nodes.

use super::Generator;
use super::engine::Engine;
use crate::error::{Error, Result};
use crate::grid::MapGrid;
use crate::program::Id;

/// Points that are sampled on the surface at a time.
const SURFACE_POINTS: usize = 1 << 18;

/// A value for each pixel of a grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
    /// Row by row, from the least z.
    pub values: Vec<f32>,
}

impl Generator {
    /// The graph's `height`, or else the top surface of its `density`.
    ///
    /// In that search a column of air gives the bottom of the grid's y-range, and one that starts in the ground its top.
    pub fn heightmap(&self, grid: MapGrid) -> Result<Map> {
        self.whole_map(None, grid)
    }

    /// Any float node. One that depends on y is evaluated on the heightmap's surface.
    pub fn map(&self, node: &str, grid: MapGrid) -> Result<Map> {
        self.whole_map(Some(self.graph.float_node(node)?), grid)
    }

    fn whole_map(&self, node: Option<Id>, grid: MapGrid) -> Result<Map> {
        grid.check()?;
        let too_large = |()| Error::Input("the map does not fit in memory; export it to a file, which streams".into());
        let mut values = bytemuck::try_zeroed_vec(grid.pixels()).map_err(too_large)?;
        self.engines.attempt(|engine| self.fill(engine, node, &grid, &mut values))?;
        Ok(Map { width: grid.size[0] as u32, height: grid.size[1] as u32, values })
    }

    /// Without a node, it fills in the heights.
    pub(crate) fn fill(&self, engine: &dyn Engine, node: Option<Id>, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        match node.or(self.graph.height()) {
            None => engine.top_surface(&self.graph, self.graph.density()?, grid, pixels),
            Some(node) if !self.graph.is_upright(node) => engine.map(&self.graph, node, grid, pixels),
            Some(node) => self.fill(engine, None, grid, pixels).and_then(|()| self.lift(engine, node, grid, pixels)),
        }
    }

    /// Replaces each height with a node's value there.
    pub(crate) fn lift(&self, engine: &dyn Engine, node: Id, grid: &MapGrid, heights: &mut [f32]) -> Result<()> {
        for (share, heights) in heights.chunks_mut(SURFACE_POINTS).enumerate() {
            let points: Vec<_> =
                (share * SURFACE_POINTS..).zip(&*heights).map(|(pixel, &y)| grid.position(pixel, y.into())).collect();
            heights
                .iter_mut()
                .zip(engine.sample(&self.graph, &[node], &points)?)
                .for_each(|(pixel, value)| *pixel = value as f32);
        }
        Ok(())
    }
}
