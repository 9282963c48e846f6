//! Estimates how long a mesh export takes on the CPU, without looking at the terrain.

use super::MeshExport;
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::Selection;
use crate::mesher::BlockGrid;
use std::time::Duration;

/// The chunks of each column that are taken to lie near the surface.
const NEAR_CHUNKS_PER_COLUMN: f64 = 2.0;
/// With 3D noise, this fraction of all the chunks is taken to do so, if that is more.
const VOLUMETRIC_FRACTION: f64 = 0.5;
/// The fraction of such a chunk's samples that are evaluated.
const EVALUATED_FRACTION: f64 = 0.15;
/// The vertices in such a chunk, for each of its columns of samples.
const VERTICES_PER_COLUMN: f64 = 0.5;
/// The nanoseconds that one core takes to mesh a vertex.
const VERTEX_COST: f64 = 40.0;

impl MeshExport {
    /// About how long two CPU cores take for the part of the whole job that a GPU could take over.
    ///
    /// It comes from fixed costs, so it is the same on every machine, and for every shard. It computes nothing.
    #[doc(hidden)]
    pub fn estimate(&self, graph: &Graph) -> Result<Duration> {
        let selection = self.selection()?;
        let chunks = selection.ordinals().end as f64;
        let chunk_columns = match &selection {
            Selection::Range(range) => chunks / range.height() as f64,
            Selection::Keys(_, keys) => {
                keys.chunk_by(|a, b| (a.level, a.index.with_y(0)) == (b.level, b.index.with_y(0))).count() as f64
            }
        };
        let side = BlockGrid::new(selection.layout().cells, false).samples_per_side() as f64;

        let mut roots = vec![graph.density()?];
        roots.extend(graph.material());
        let ground = graph.program().cost(&roots);
        let vertex_roots = &graph.surface().vertex_roots;
        let per_vertex = VERTEX_COST + graph.program().cost(vertex_roots).per_point;

        let mut near_chunks = NEAR_CHUNKS_PER_COLUMN * chunk_columns;
        if ground.is_volumetric {
            near_chunks = near_chunks.max(VOLUMETRIC_FRACTION * chunks);
        }
        let near_column_cost = EVALUATED_FRACTION * side * ground.per_sample + VERTICES_PER_COLUMN * per_vertex;
        let cost = side * side * (chunk_columns * ground.per_column + near_chunks * near_column_cost);
        roots.extend(vertex_roots);
        Ok(graph.estimate(&roots, cost, 1.0))
    }
}
