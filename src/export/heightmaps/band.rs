//! Evaluates some rows of a tile.

use super::MapKind;
use super::job::Job;
use crate::error::Result;
use crate::generator::{Engine, Generator};
use crate::grid::MapGrid;
use crate::program::Id;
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
        let (packets, rest) = values.as_chunks::<PACKET>();
        let ends = dispatch!(Level::new(), simd => {
            let (mut least, mut greatest) = (f32x16::splat(simd, f32::MAX), f32x16::splat(simd, f32::MIN));
            for packet in packets {
                let values = f32x16::from_slice(simd, packet);
                (least, greatest) = (least.min(values), greatest.max(values));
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
    /// The heights, or the node in their place.
    pub heights: Vec<f32>,
    pub weights: Vec<Vec<f32>>,
}

impl Band {
    pub fn fill(
        &mut self,
        generator: &Generator,
        engine: &dyn Engine,
        job: &Job,
        rows: &MapGrid,
        tally: &mut Tally,
    ) -> Result<()> {
        let graph = generator.graph();
        (self.size, self.border) = (rows.size, usize::from(job.content.kind != MapKind::Height));
        let grid = rows.window([-(self.border as i64); 2], rows.size.map(|side| side + 2 * self.border));
        self.heights.resize(grid.pixels(), 0.0);
        let node = job.content.node.as_ref().map(|name| graph.float_node(name)).transpose()?;
        let weights = job.content.weights.iter().map(|name| graph.float_node(name)).collect::<Result<Vec<Id>>>()?;
        let is_upright = |node: &Id| graph.is_upright(*node);

        if let Some(flat) = node.filter(|node| !is_upright(node)) {
            engine.map(graph, flat, &grid, &mut self.heights)?;
        } else if weights.is_empty() || graph.density().is_ok() {
            generator.fill(engine, None, &grid, &mut self.heights)?;
            if graph.height().is_none() {
                let count = |end: f64| {
                    self.inner_rows().map(|row| row.iter().filter(|&&y| y == end as f32).count() as u64).sum::<u64>()
                };
                tally.air_columns += count(grid.y_range[0]);
                tally.ground_columns += count(grid.y_range[1]);
            }
            node.map(|node| generator.lift(engine, node, &grid, &mut self.heights)).transpose()?;
        }
        tally.extremes = self.inner_rows().map(Extremes::of).reduce(|| tally.extremes, Extremes::and);

        self.weights.resize_with(weights.len(), Vec::new);
        for (values, node) in self.weights.iter_mut().zip(weights) {
            values.clone_from(&self.heights);
            if is_upright(&node) {
                generator.lift(engine, node, &grid, values)
            } else {
                engine.map(graph, node, &grid, values)
            }?;
        }
        Ok(())
    }

    fn inner_rows(&self) -> impl ParallelIterator<Item = &[f32]> {
        let rows = (0..self.size[1]).into_par_iter().with_min_len(SHARE.div_ceil(self.size[0]));
        rows.map(|row| &self.bordered_row(row + self.border)[self.border..][..self.size[0]])
    }

    pub fn bordered_row(&self, row: usize) -> &[f32] {
        let width = self.size[0] + 2 * self.border;
        &self.heights[row * width..][..width]
    }
}
