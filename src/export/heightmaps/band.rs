//! Evaluates a band: some consecutive rows of a tile.
//!
//! A band's *values* are its heights, or those of the node that takes their place. Normals, slopes and hillshades need
//! each pixel's neighbours, so for those maps the values have a *border* of one pixel, which may lie outside the tile:
//!
//! ```text
//! · · · · · ·
//! · # # # # ·     #  the band's own pixels, width by height
//! · # # # # ·     ·  the border
//! · · · · · ·
//! ```

use super::extremes::Extremes;
use super::settings::{Content, MapKind};
use crate::color::Rgb;
use crate::error::Result;
use crate::generator::{BackendImpl, Generator};
use crate::grid::MapGrid;
use crate::program::StepId;
use crate::simd::{PACKET_LANES, Packet};
use rayon::prelude::*;

/// The fewest values that one thread scans at a time.
const MIN_VALUES_PER_TASK: usize = 1 << 16;

/// What is counted over all of a tile's bands, without their borders.
pub struct ValueStats {
    /// The extremes of the values. For weights they are those of the heights, or 0 if the graph has no surface.
    pub extremes: Extremes,
    /// The number of columns in which the search for the top surface met no ground.
    pub air_columns: u64,
    /// The number of columns in which the search started in the ground.
    pub ground_columns: u64,
}

impl Default for ValueStats {
    fn default() -> Self {
        Self { extremes: Extremes::EMPTY, air_columns: 0, ground_columns: 0 }
    }
}

/// The buffers for a band, which are reused from one band to the next. It starts with no rows.
#[derive(Default)]
pub struct Band {
    /// The number of columns, without the border.
    pub width: usize,
    /// The number of rows, without the border.
    pub height: usize,
    /// The border's thickness in pixels: 0 or 1.
    border: usize,
    /// The values, row by row. They are allocated as packets for their alignment, so that none spans two cache lines.
    values: Vec<Packet>,
    /// The pixels of each weight, row by row. A band with weights has no border.
    pub weights: Vec<Vec<f32>>,
    /// For a map of the colour, that of each pixel. Such a band has no border either.
    pub colors: Vec<Rgb>,
}

/// Nodes that are evaluated in one plan, so that what they have in common is computed once, and the pixels of each.
#[derive(Default)]
struct Layers<'a> {
    nodes: Vec<StepId>,
    pixels: Vec<&'a mut [f32]>,
}

impl<'a> Layers<'a> {
    fn push(&mut self, node: StepId, pixels: &'a mut [f32]) {
        self.nodes.push(node);
        self.pixels.push(pixels);
    }
}

impl Band {
    /// Fills the band with the pixels of `rows`, and adds them to `stats`.
    pub fn evaluate(
        &mut self,
        generator: &Generator,
        backend: &dyn BackendImpl,
        content: &Content,
        rows: &MapGrid,
        stats: &mut ValueStats,
    ) -> Result<()> {
        generator.check_cancelled()?;
        let graph = generator.graph();
        let node = content.node.as_ref().map(|name| graph.float_node(name)).transpose()?;
        let weight_nodes =
            content.weights.iter().map(|name| graph.float_node(name)).collect::<Result<Vec<StepId>>>()?;

        // Size the buffers.
        let border = usize::from(content.kind.needs_neighbours());
        let grid = rows.window([-(border as i64); 2], rows.size.map(|side| side + 2 * border));
        [self.width, self.height] = rows.size;
        self.border = border;
        self.values.resize(grid.pixels().div_ceil(PACKET_LANES), Packet::default());
        let values: &mut [f32] = &mut bytemuck::cast_slice_mut(&mut self.values)[..grid.pixels()];
        self.weights.resize_with(weight_nodes.len(), Vec::new);
        let mut of_columns = Layers::default();
        let mut of_surface = Layers::default();
        for (weights, &node) in self.weights.iter_mut().zip(&weight_nodes) {
            weights.resize(grid.pixels(), 0.0);
            if generator.is_mapped_by_column(node) {
                of_columns.push(node, weights);
            } else {
                of_surface.push(node, weights);
            }
        }

        // Evaluate the values. Only weights can do without them, in a graph that has no surface.
        if let Some(node) = node.or(graph.height())
            && generator.is_mapped_by_column(node)
        {
            of_columns.push(node, values);
        } else if weight_nodes.is_empty() || graph.density().is_ok() {
            generator.fill_map(backend, None, &grid, values)?;
            if graph.height().is_none() {
                // A search that finds no surface gives an end of the y-range.
                let [bottom, top] = grid.y_range;
                stats.air_columns += count_equal(values, &grid, border, bottom as f32);
                stats.ground_columns += count_equal(values, &grid, border, top as f32);
            }
            if let Some(node) = node {
                generator.sample_on_surface(backend, &[node], &grid, &mut [values])?;
            }
        }
        if !of_columns.nodes.is_empty() {
            backend.map(graph, &of_columns.nodes, &grid, &mut of_columns.pixels)?;
        }
        if let Some(heights) = of_surface.pixels.first_mut() {
            heights.copy_from_slice(values);
            generator.sample_on_surface(backend, &of_surface.nodes, &grid, &mut of_surface.pixels)?;
        }

        let row_extremes = rows_without_border(values, &grid, border).map(Extremes::of);
        stats.extremes = row_extremes.reduce(|| stats.extremes, Extremes::union);

        if content.kind == MapKind::Color {
            self.colors = generator.colors_on_surface(backend, &grid, values)?;
        }
        Ok(())
    }

    /// All the values, row by row, with the border.
    pub fn values(&self) -> &[f32] {
        let bordered_height = self.height + 2 * self.border;
        &bytemuck::cast_slice(&self.values)[..self.bordered_width() * bordered_height]
    }

    /// One row of values with its border. If there is a border, row 0 is part of it.
    pub fn bordered_row(&self, row: usize) -> &[f32] {
        let width = self.bordered_width();
        &self.values()[row * width..][..width]
    }

    fn bordered_width(&self) -> usize {
        self.width + 2 * self.border
    }
}

/// The number of values within the border that equal `wanted`.
fn count_equal(values: &[f32], grid: &MapGrid, border: usize, wanted: f32) -> u64 {
    let count_in_row = |row: &[f32]| row.iter().filter(|&&value| value == wanted).count() as u64;
    rows_without_border(values, grid, border).map(count_in_row).sum()
}

/// The rows of a band's own pixels. `values` and `grid` both include the border.
fn rows_without_border<'a>(
    values: &'a [f32],
    grid: &MapGrid,
    border: usize,
) -> impl ParallelIterator<Item = &'a [f32]> {
    let [width, height] = grid.size;
    let rows = values[border * width..(height - border) * width].par_chunks(width);
    rows.with_min_len(MIN_VALUES_PER_TASK.div_ceil(width)).map(move |row| &row[border..width - border])
}
