//! The reference back end: evaluates every sample in f64, one at a time, with no culling and no caching.
//!
//! It is slow and plain on purpose, since the other two are checked against it.

use super::backend::{BackendImpl, Batches, MeshRequest};
use super::bands::fill_in_bands;
use super::map_nodes::MapStore;
use crate::cancel::CancelFlag;
use crate::edit::ChunkFootprint;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkKey, MapGrid};
use crate::mesh::Chunk;
use crate::program::StepId;
use crate::reference::{self, Evaluator};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

const BATCH_CHUNKS_PER_THREAD: usize = 2;

#[derive(Clone)]
pub struct ReferenceBackend {
    /// It reads the same maps as the other back ends.
    pub maps: Arc<MapStore>,
    pub cancel_flag: CancelFlag,
}

impl BackendImpl for ReferenceBackend {
    fn sample(&self, graph: &Graph, roots: &[StepId], points: &[DVec3]) -> Result<Vec<f64>> {
        let inputs = self.maps.inputs_for(graph, roots)?;
        let mut values = vec![0.0; points.len() * roots.len()];
        let by_point = values.par_chunks_mut(roots.len()).zip(points);
        by_point.try_for_each_with(
            Evaluator::new(graph.program(), &inputs, roots),
            |evaluator, (values, &point)| {
                let evaluated = evaluator.evaluate(point);
                for (value, &root) in values.iter_mut().zip(roots) {
                    *value = evaluated.value(root);
                }
                self.cancel_flag.check()
            },
        )?;
        Ok(values)
    }

    fn map(&self, graph: &Graph, roots: &[StepId], grid: &MapGrid, layers: &mut [&mut [f32]]) -> Result<()> {
        for (&root, pixels) in roots.iter().zip(layers) {
            self.fill_pixels(graph, root, grid, pixels, |evaluator, point| evaluator.evaluate(point).value(root))?;
        }
        Ok(())
    }

    fn top_surface(&self, graph: &Graph, density: StepId, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let heights = grid.search_heights();
        self.fill_pixels(graph, density, grid, pixels, |evaluator, point| {
            reference::top_surface(&heights, |y| evaluator.evaluate(point.with_y(y)).value(density))
        })
    }

    fn chunks<'a>(&'a self, request: MeshRequest<'a>) -> Result<Batches<'a>> {
        let vertex_roots = &request.graph.surface().vertex_roots;
        let inputs = self.maps.inputs_for(request.graph, &[&request.roots[..], vertex_roots].concat())?;
        let mut keys = request.every_chunk();
        Ok(Box::new(std::iter::from_fn(move || {
            let batch_size = BATCH_CHUNKS_PER_THREAD * rayon::current_num_threads();
            let batch: Vec<ChunkKey> = keys.by_ref().take(batch_size).collect();
            if batch.is_empty() {
                return None;
            }
            let evaluator = Evaluator::new(request.graph.program(), &inputs, &request.roots);
            let surface_evaluator = Evaluator::new(request.graph.program(), &inputs, vertex_roots);
            let chunks = batch.par_iter().map(|&key| {
                let mut chunk = mesh_chunk(&request, evaluator.clone(), key)?;
                if let (Some(chunk), Some(rules)) = (&mut chunk, &request.surface) {
                    reference::evaluate_surface(&mut surface_evaluator.clone(), vertex_roots, rules, chunk);
                }
                Ok(chunk)
            });
            Some(chunks.filter_map(Result::transpose).collect())
        })))
    }
}

impl ReferenceBackend {
    /// Sets each pixel to what `value_at` gives for the pixel's position at y = 0.
    fn fill_pixels(
        &self,
        graph: &Graph,
        root: StepId,
        grid: &MapGrid,
        pixels: &mut [f32],
        value_at: impl Fn(&mut Evaluator, DVec3) -> f64 + Sync,
    ) -> Result<()> {
        let inputs = self.maps.inputs_for(graph, &[root])?;
        fill_in_bands(grid, &mut [pixels], |band, layers| {
            let mut evaluator = Evaluator::new(graph.program(), &inputs, &[root]);
            for (index, pixel) in layers[0].iter_mut().enumerate() {
                self.cancel_flag.check()?;
                *pixel = value_at(&mut evaluator, band.position(index, 0.0)) as f32;
            }
            Ok(())
        })
    }
}

/// One chunk, or `None` if it has no triangles.
fn mesh_chunk(request: &MeshRequest, mut evaluator: Evaluator, key: ChunkKey) -> Result<Option<Chunk>> {
    let layout = request.selection.layout();
    let strokes = match &request.edits {
        Some(edits) => edits.strokes(ChunkFootprint::of(&key, layout).aabb(key.index))?,
        None => Vec::new(),
    };
    let mesh = reference::mesh(&mut evaluator, &request.roots, &strokes, layout, key);
    Ok(mesh.map(|mesh| Chunk::new(layout, key, mesh)))
}
