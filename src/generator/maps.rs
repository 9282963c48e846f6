//! Heightmaps, and maps of any other node, in memory. Maps that stream to files are in `export/heightmaps/`.

use super::Generator;
use super::backend::BackendImpl;
use crate::color::Rgb;
use crate::error::{Error, Result, require};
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

    /// Writes the [`heightmap`](Self::heightmap) into a buffer that has a value for each pixel, row by row.
    ///
    /// The system must clear each page of a new buffer, which for a large map takes longer than a GPU's work. So reuse
    /// one buffer for many maps.
    pub fn heightmap_into(&self, grid: MapGrid, values: &mut [f32]) -> Result<()> {
        self.whole_map_into(None, grid, values)
    }

    /// Writes a node's [`map`](Self::map) into a buffer that has a value for each pixel, row by row.
    pub fn map_into(&self, node: &str, grid: MapGrid, values: &mut [f32]) -> Result<()> {
        self.whole_map_into(Some(self.graph.float_node(node)?), grid, values)
    }

    fn whole_map_into(&self, node: Option<StepId>, grid: MapGrid, values: &mut [f32]) -> Result<()> {
        grid.check()?;
        let [width, height] = grid.size;
        let length = values.len();
        require!(length == grid.pixels(), "the buffer has {length} values, and the map has {width} by {height} pixels");
        self.with_fallback(|backend| self.fill_map(backend, node, &grid, values))
    }

    fn whole_map(&self, node: Option<StepId>, grid: MapGrid) -> Result<Map> {
        grid.check()?;
        let Ok(mut values) = bytemuck::try_zeroed_vec(grid.pixels()) else {
            return Err(Error::Input("the map does not fit in memory; export it to a file, which streams".into()));
        };
        self.whole_map_into(node, grid, &mut values)?;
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
        self.check_cancelled()?;
        match node.filter(|&node| !self.edits_height(node)) {
            None => self.fill_heights(backend, grid, pixels),
            Some(node) if self.is_mapped_by_column(node) => backend.map(&self.graph, &[node], grid, &mut [pixels]),
            Some(node) => {
                // Find the terrain's heights, then replace each with the node's value at that point.
                self.fill_heights(backend, grid, pixels)?;
                self.sample_on_surface(backend, &[node], grid, &mut [pixels])
            }
        }
    }

    fn fill_heights(&self, backend: &dyn BackendImpl, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        match self.graph.height() {
            Some(height) => backend.map(&self.graph, &[height], grid, &mut [pixels])?,
            None => backend.top_surface(&self.graph, self.graph.density()?, grid, pixels)?,
        }
        self.edit_heights(grid, pixels)
    }

    /// Takes each pixel's height from the first layer, and fills each layer with one node's value at that point.
    pub(crate) fn sample_on_surface(
        &self,
        backend: &dyn BackendImpl,
        nodes: &[StepId],
        grid: &MapGrid,
        layers: &mut [&mut [f32]],
    ) -> Result<()> {
        for (batch, start) in (0..grid.pixels()).step_by(MAX_BATCH_POINTS).enumerate() {
            let pixels = start..grid.pixels().min(start + MAX_BATCH_POINTS);
            let points = points_on_surface(grid, batch, &layers[0][pixels.clone()]);
            let values = self.sample_edited(backend, nodes, &points)?;
            for (column, (layer, &node)) in layers.iter_mut().zip(nodes).enumerate() {
                let is_edited_height = self.edits_height(node);
                let rows = values.chunks(nodes.len()).zip(&points);
                for (pixel, (row, point)) in layer[pixels.clone()].iter_mut().zip(rows) {
                    *pixel = if is_edited_height { point.y } else { row[column] } as f32;
                }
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
