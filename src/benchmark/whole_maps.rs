//! Times the nodes that see a whole map. Each time includes sampling the node's input.

use super::best_seconds;
use super::report::MapFigures;
use crate::error::Result;
use crate::generator::Generator;
use crate::graph::Graph;

/// The ground of the built-in jobs, and the metres along each of its sides.
const GROUND: &str = "300 * fbm(p.xz, 'simplex', size = 2000, octaves = 9)";
const SIDE: f64 = 4096.0;
/// The cells along each side of a draft.
const DRAFT_CELLS: u32 = 256;

/// Times lakes, flow and erosion on a map with this many cells a side, and a draft of that erosion.
pub fn time_built_in_jobs(generator: &mut Generator, cells: u32) -> Result<Vec<MapFigures>> {
    let mut jobs = vec![("lakes", cells), ("flow", cells), ("erode", cells)];
    if cells > DRAFT_CELLS {
        jobs.push(("erode", DRAFT_CELLS));
    }
    let mut figures = Vec::new();
    for (node, cells) in jobs {
        let cell = SIDE / f64::from(cells);
        let builder = Graph::builder().extent("0", &SIDE.to_string(), Some(&cell.to_string()));
        generator.set_graph(&builder.node("height", &format!("{node}({GROUND})")).build()?);
        figures.extend(time_maps(generator, node)?);
    }
    Ok(figures)
}

/// Times all the map nodes of the generator's graph together, if it has any.
pub fn time_maps(generator: &Generator, label: &str) -> Result<Option<MapFigures>> {
    let graph = generator.graph();
    let Some(extent) = graph.extent().filter(|_| !graph.program().maps.is_empty()) else { return Ok(None) };
    let mut waits = 0;
    let seconds = best_seconds(|| {
        generator.forget_maps();
        let waits_before = generator.stats().waits;
        generator.compute_maps()?;
        waits = generator.stats().waits - waits_before;
        Ok(())
    })?;
    Ok(Some(MapFigures { label: label.into(), size: extent.grid().size, seconds, waits }))
}
