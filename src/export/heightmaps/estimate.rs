//! Estimates how long a heightmap export takes on the CPU, without looking at the terrain.

use super::HeightmapExport;
use super::job::Job;
use super::settings::MapKind;
use crate::error::Result;
use crate::graph::Graph;
use std::time::Duration;

/// A search for the top surface costs about as much as this many samples, for each pixel.
const SAMPLES_PER_SEARCH: f64 = 50.0;

impl HeightmapExport {
    /// About how long two CPU cores take for the part of the whole job that a GPU could take over.
    ///
    /// It comes from fixed costs, so it is the same on every machine, for every shard, and whether or not it resumes.
    /// It computes nothing.
    #[doc(hidden)]
    pub fn estimate(&self, graph: &Graph) -> Result<Duration> {
        let Job { content, .. } = Job::new(self, graph)?;
        let program = graph.program();
        let mut roots = content.node_names().map(|name| graph.float_node(name)).collect::<Result<Vec<_>>>()?;
        if content.kind == MapKind::Color {
            roots.extend(graph.surface().color.into_iter().flatten().chain(graph.material()));
        }

        // What reads y is evaluated point by point, on the terrain's surface.
        let (of_surface, mut of_columns): (Vec<_>, Vec<_>) = roots.iter().partition(|&&root| graph.depends_on_y(root));
        let mut per_pixel = program.cost(&of_surface).per_point;
        let needs_terrain = content.node.is_none() || !of_surface.is_empty();
        if needs_terrain && let Some(terrain) = graph.height().or(graph.density().ok()) {
            per_pixel += SAMPLES_PER_SEARCH * program.cost(&[terrain]).per_sample;
            of_columns.push(terrain);
            roots.push(terrain);
        }
        per_pixel += program.cost(&of_columns).per_column;

        let seeds = self.seeds.as_ref().map_or(1.0, |seeds| seeds.end.abs_diff(seeds.start) as f64);
        let tiles = f64::from(content.tiles[0]) * f64::from(content.tiles[1]);
        Ok(graph.estimate(&roots, seeds * tiles * content.grid.pixels() as f64 * per_pixel, seeds))
    }
}
