//! Heightmaps, and maps of any other node, in memory. Maps that stream to files are in `export/heightmaps/`.

use super::Generator;
use super::backend::BackendImpl;
use crate::color::Rgb;
use crate::error::{Error, Result};
use crate::grid::MapGrid;
use crate::program::StepId;
use glam::DVec3;

/// The most points on the surface that are sampled in one call to the back end.
const MAX_BATCH_POINTS: usize = 1 << 18;

/// A value for each pixel of a grid.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Map {
    /// The number of pixels in a row.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
    /// The pixels, row by row. The first row has the least z.
    pub values: Vec<f32>,
}

impl Generator {
    /// The graph's `height`, or else the top surface of its `density`.
    ///
    /// The top surface is searched for within the grid's y-range. A column that is all air gives the bottom of that
    /// range, and one that starts in the ground gives its top.
    pub fn heightmap(&self, grid: MapGrid) -> Result<Map> {
        self.whole_map(None, grid)
    }

    /// A map of any float node. One that depends on y is evaluated on the heightmap's surface.
    pub fn map(&self, node: &str, grid: MapGrid) -> Result<Map> {
        self.whole_map(Some(self.graph.float_node(node)?), grid)
    }

    fn whole_map(&self, node: Option<StepId>, grid: MapGrid) -> Result<Map> {
        grid.check()?;
        let Ok(mut values) = bytemuck::try_zeroed_vec(grid.pixels()) else {
            return Err(Error::Input("the map does not fit in memory; export it to a file, which streams".into()));
        };
        self.with_fallback(|backend| self.fill_map(backend, node, &grid, &mut values))?;
        Ok(Map { width: grid.size[0] as u32, height: grid.size[1] as u32, values })
    }

    /// Fills `pixels` with a node's values or, without a node, with the terrain's heights.
    pub(crate) fn fill_map(
        &self,
        backend: &dyn BackendImpl,
        node: Option<StepId>,
        grid: &MapGrid,
        pixels: &mut [f32],
    ) -> Result<()> {
        match node.or(self.graph.height()) {
            None => backend.top_surface(&self.graph, self.graph.density()?, grid, pixels),
            Some(node) if self.graph.depends_on_y(node) => {
                // Find the terrain's heights, then replace each with the node's value at that point.
                self.fill_map(backend, None, grid, pixels)?;
                self.sample_on_surface(backend, node, grid, pixels)
            }
            Some(node) => backend.map(&self.graph, node, grid, pixels),
        }
    }

    /// Takes each pixel's height in `pixels`, and replaces it with a node's value at that point.
    pub(crate) fn sample_on_surface(
        &self,
        backend: &dyn BackendImpl,
        node: StepId,
        grid: &MapGrid,
        pixels: &mut [f32],
    ) -> Result<()> {
        for (batch, pixels) in pixels.chunks_mut(MAX_BATCH_POINTS).enumerate() {
            let values = backend.sample(&self.graph, &[node], &points_on_surface(grid, batch, pixels))?;
            for (pixel, value) in pixels.iter_mut().zip(values) {
                *pixel = value as f32;
            }
        }
        Ok(())
    }

    /// The ground's colour at each pixel, given the pixels' heights.
    pub(crate) fn colors_on_surface(
        &self,
        backend: &dyn BackendImpl,
        grid: &MapGrid,
        heights: &[f32],
    ) -> Result<Vec<Rgb>> {
        let mut colors = Vec::with_capacity(heights.len());
        for (batch, heights) in heights.chunks(MAX_BATCH_POINTS).enumerate() {
            colors.extend(self.colors_at(backend, &points_on_surface(grid, batch, heights))?);
        }
        Ok(colors)
    }
}

/// The positions of one batch of a grid's pixels, at these heights.
fn points_on_surface(grid: &MapGrid, batch: usize, heights: &[f32]) -> Vec<DVec3> {
    let pixels = batch * MAX_BATCH_POINTS..;
    pixels.zip(heights).map(|(pixel, &height)| grid.position(pixel, height.into())).collect()
}
