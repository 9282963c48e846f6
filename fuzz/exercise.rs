//! What every target asks of whatever it has parsed.

use landform::{Backend, Generator, Graph, Options, Result, glam::DVec3};

/// An error must be bad input that can be printed, and a graph must give finite values.
pub fn exercise(parsed: Result<Graph>) {
    let graph = match parsed {
        Ok(graph) => graph,
        Err(error) => return assert!(error.is_bad_input() && !error.to_string().is_empty()),
    };
    let nodes: Vec<&str> = graph.nodes().take(8).collect();
    for backend in [Backend::Reference, Backend::Cpu] {
        let generator = Generator::new(&graph, Options::default().backend(backend)).unwrap();
        let values = generator.sample(&nodes, &[DVec3::ZERO, DVec3::new(1e7, -0.5, 3.0)]).unwrap();
        assert!(values.iter().all(|value| value.is_finite()), "{backend} gives {values:?}");
    }
}
