//! Evaluates some rows of a tile.

use super::MapKind;
use super::job::Job;
use crate::error::Result;
use crate::generator::{BackendImpl, Generator};
use crate::grid::MapGrid;
use crate::program::StepId;
use crate::simd::*;
use fearless_simd::{Level, dispatch, f32x16};
use rayon::prelude::*;

/// Values that one thread scans at a time.
const SHARE: usize = 1 << 16;

/// The least and the greatest of some values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extremes(pub [f32; 2]);

impl Extremes {
    pub const NONE: Self = Self([f32::MAX, f32::MIN]);

    pub fn of(values: &[f32]) -> Self {
        let (pairs, rest) = values.as_chunks::<{ 2 * PACKET_LANES }>();
        let ends = dispatch!(Level::new(), simd => {
            let (mut least, mut greatest) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
            // In pairs, each comparison waits for half as many before it.
            for pair in pairs {
                let (a, b) = (f32x16::from_slice(simd, &pair[..PACKET_LANES]), f32x16::from_slice(simd, &pair[PACKET_LANES..]));
                (least, greatest) = (least.min(a.min(b)), greatest.max(a.max(b)));
            }
            [least.reduce_min(), greatest.reduce_max()]
        });
        rest.iter().map(|&value| Self([value; 2])).chain([Self(ends)]).fold(Self::NONE, Self::and)
    }

    pub fn and(self, other: Self) -> Self {
        // Adding 0 turns -0 into 0, so the result does not depend on the order.
        Self([self.0[0].min(other.0[0]) + 0.0, self.0[1].max(other.0[1]) + 0.0])
    }
}

/// What a tile's bands add up to.
#[derive(Clone, Copy)]
pub struct Tally {
    /// Of the heights or the node, or of the surface under weights that need one.
    pub extremes: Extremes,
    pub air_columns: u64,
    pub ground_columns: u64,
}

#[derive(Default)]
pub struct Band {
    pub size: [usize; 2],
    /// Pixels around the heights, which slopes need.
    pub border: usize,
    /// The heights, or the node in their place. As packets, none is stored across two cache lines.
    heights: Vec<Packet>,
    pub weights: Vec<Vec<f32>>,
}

impl Band {
    pub fn fill(
        &mut self,
        generator: &Generator,
        backend: &dyn BackendImpl,
        job: &Job,
        rows: &MapGrid,
        tally: &mut Tally,
    ) -> Result<()> {
        let graph = generator.graph();
        let border = usize::from(job.content.kind != MapKind::Height);
        (self.size, self.border) = (rows.size, border);
        let grid = rows.window([-(border as i64); 2], rows.size.map(|side| side + 2 * border));
        self.heights.resize(grid.pixels().div_ceil(PACKET_LANES), Packet::default());
        let heights = &mut bytemuck::cast_slice_mut(&mut self.heights)[..grid.pixels()];
        let node = job.content.node.as_ref().map(|name| graph.float_node(name)).transpose()?;
        let weights = job.content.weights.iter().map(|name| graph.float_node(name)).collect::<Result<Vec<StepId>>>()?;
        let depends_on_y = |node: &StepId| graph.depends_on_y(*node);

        if let Some(flat) = node.filter(|node| !depends_on_y(node)) {
            backend.map(graph, flat, &grid, heights)?;
        } else if weights.is_empty() || graph.density().is_ok() {
            generator.fill_map(backend, None, &grid, heights)?;
            if graph.height().is_none() {
                let count = |end: f64| {
                    inner_rows(heights, &grid, border)
                        .map(|row| row.iter().filter(|&&y| y == end as f32).count() as u64)
                        .sum::<u64>()
                };
                tally.air_columns += count(grid.y_range[0]);
                tally.ground_columns += count(grid.y_range[1]);
            }
            node.map(|node| generator.sample_on_surface(backend, node, &grid, heights)).transpose()?;
        }
        tally.extremes = inner_rows(heights, &grid, border).map(Extremes::of).reduce(|| tally.extremes, Extremes::and);

        self.weights.resize_with(weights.len(), Vec::new);
        for (values, node) in self.weights.iter_mut().zip(weights) {
            heights.clone_into(values);
            if depends_on_y(&node) {
                generator.sample_on_surface(backend, node, &grid, values)
            } else {
                backend.map(graph, node, &grid, values)
            }?;
        }
        Ok(())
    }

    /// With their border.
    pub fn heights(&self) -> &[f32] {
        &bytemuck::cast_slice(&self.heights)[..self.size.map(|side| side + 2 * self.border).iter().product()]
    }

    pub fn bordered_row(&self, row: usize) -> &[f32] {
        let width = self.size[0] + 2 * self.border;
        &self.heights()[row * width..][..width]
    }
}

fn inner_rows<'a>(values: &'a [f32], grid: &MapGrid, border: usize) -> impl ParallelIterator<Item = &'a [f32]> {
    let [width, height] = grid.size;
    let rows = values[border * width..(height - border) * width].par_chunks(width);
    rows.with_min_len(SHARE.div_ceil(width)).map(move |row| &row[border..width - border])
}
