//! The reference back end: every sample, one at a time.

use super::engine::{Batches, Engine, Order, every_chunk};
use super::on_cpu::in_bands;
use crate::edit::Window;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkKey, MapGrid};
use crate::mesh::Chunk;
use crate::program::Id;
use crate::reference::{self, Evaluator};
use glam::DVec3;
use rayon::prelude::*;

pub struct OnReference;

fn evaluator<'a>(graph: &'a Graph, roots: &[Id]) -> Evaluator<'a> {
    Evaluator::new(graph.program(), graph.inputs(), roots)
}

fn fill(
    graph: &Graph,
    root: Id,
    grid: &MapGrid,
    pixels: &mut [f32],
    pixel: impl Fn(&mut Evaluator, DVec3) -> f64 + Sync,
) {
    in_bands(grid, pixels, |grid, pixels| {
        let mut evaluator = evaluator(graph, &[root]);
        pixels
            .iter_mut()
            .enumerate()
            .for_each(|(index, value)| *value = pixel(&mut evaluator, grid.position(index, 0.0)) as f32);
    });
}

impl Engine for OnReference {
    fn sample(&self, graph: &Graph, roots: &[Id], points: &[DVec3]) -> Result<Vec<f64>> {
        let mut values = vec![0.0; points.len() * roots.len()];
        values.par_chunks_mut(roots.len()).zip(points).for_each_with(
            evaluator(graph, roots),
            |evaluator, (values, &point)| {
                let evaluated = evaluator.run(point);
                values.iter_mut().zip(roots).for_each(|(value, &root)| *value = evaluated.value(root));
            },
        );
        Ok(values)
    }

    fn map(&self, graph: &Graph, root: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        fill(graph, root, grid, pixels, |evaluator, point| evaluator.run(point).value(root));
        Ok(())
    }

    fn top_surface(&self, graph: &Graph, density: Id, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let levels = grid.search_levels();
        fill(graph, density, grid, pixels, |evaluator, point| {
            reference::top_surface(&levels, |y| evaluator.run(point.with_y(y)).value(density))
        });
        Ok(())
    }

    fn chunks<'a>(&'a self, order: Order<'a>) -> Result<Batches<'a>> {
        let (lattice, evaluator) = (order.selection.lattice(), evaluator(order.graph, &order.roots));
        let mut wanted = every_chunk(order.runs());
        Ok(Box::new(std::iter::from_fn(move || {
            let batch: Vec<ChunkKey> = wanted.by_ref().take(2 * rayon::current_num_threads()).collect();
            batch.first()?;
            let chunk = |&key: &ChunkKey| {
                let area = Window::of(&key, lattice).area(key.index);
                let strokes = order.edits.as_ref().map_or(Ok(Vec::new()), |edits| edits.strokes(area))?;
                let mesh = reference::mesh(&mut evaluator.clone(), &order.roots, &strokes, lattice, key);
                Ok(mesh.map(|mesh| Chunk::new(lattice, key, mesh)))
            };
            Some(batch.par_iter().map(chunk).filter_map(Result::transpose).collect())
        })))
    }
}
