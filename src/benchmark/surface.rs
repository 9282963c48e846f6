//! Times what lies on the ground: colours and layers at the vertices, and scattered objects.

use super::report::{ScatterFigures, SurfaceFigures};
use super::{DEFAULT_CHUNK_GRAPH, DEFAULT_MAP_GRAPH, best_seconds};
use crate::error::Result;
use crate::export::MeshExport;
use crate::generator::Generator;
use crate::graph::Graph;
use crate::grid::Region;

/// A colour and four layers. It goes on from the headline graph's `[nodes]`.
const SURFACE: &str = r##"
sand = "smooth_step(-10, -20, y)"
snow = "smooth_step(20, 30, y)"
rock = "smooth_step(0, 20, y) - snow"
grass = "1 - sand - snow - rock"

[surface]
color = "lerp(color('#5a7a3a'), color('#f2f4f8'), snow)"
layers = ["grass", "sand", "rock", "snow"]
"##;
const SCATTER_LAYER: &str = "\n[scatter.objects]\nspacing = 2\n";
/// Two jobs that are compared take turns this often, so that a change in the machine's speed meets both.
const TURNS: usize = 2;

/// Times the headline world with and without a colour and four layers.
pub fn time_colored_chunks(plain: &Generator, export: &MeshExport) -> Result<SurfaceFigures> {
    let colored = with_graph(plain, &Graph::parse(&format!("{DEFAULT_CHUNK_GRAPH}{SURFACE}"))?);
    let mut figures = SurfaceFigures { seconds: f64::MAX, plain_seconds: f64::MAX };
    for _ in 0..TURNS {
        figures.seconds = figures.seconds.min(best_seconds(|| export.run(&colored))?);
        figures.plain_seconds = figures.plain_seconds.min(best_seconds(|| export.run(plain))?);
    }
    Ok(figures)
}

/// Times one dense layer on a heightfield, and on ground with overhangs.
pub fn time_built_in_layers(generator: &Generator, region: Region) -> Result<Vec<ScatterFigures>> {
    let mut figures = Vec::new();
    for (label, terrain) in [("hills", DEFAULT_MAP_GRAPH), ("overhangs", DEFAULT_CHUNK_GRAPH)] {
        let graph = Graph::parse(&format!("{terrain}{SCATTER_LAYER}"))?;
        figures.push(time_layer(&with_graph(generator, &graph), label, "objects", region)?);
    }
    Ok(figures)
}

/// Times each of a graph's own layers.
pub fn time_own_layers(generator: &Generator, graph: &Graph, region: Region) -> Result<Vec<ScatterFigures>> {
    let generator = with_graph(generator, graph);
    graph.scatter_layers().map(|layer| time_layer(&generator, layer, layer, region)).collect()
}

fn time_layer(generator: &Generator, label: &str, layer: &str, region: Region) -> Result<ScatterFigures> {
    let mut objects = 0;
    let seconds = best_seconds(|| {
        objects = generator.scatter(region, &[layer]).map(|patch| Ok(patch?.objects.len())).sum::<Result<_>>()?;
        Ok(())
    })?;
    Ok(ScatterFigures { label: label.into(), objects, seconds })
}

fn with_graph(generator: &Generator, graph: &Graph) -> Generator {
    let mut generator = generator.clone();
    generator.set_graph(graph);
    generator
}
