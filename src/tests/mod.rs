//! Tests that span several modules and need the crate's private items. Tests of the public API are in `tests/suite`.

mod bounds;
mod exact;
mod exact_shaders;
mod layouts;
mod levels;
mod optimizations;
mod random;
mod random_graphs;

use crate::{Backend, Chunk, Generator, Graph, Options, Region};

fn on_cpu() -> Options {
    Options::default().backend(Backend::Cpu)
}

fn on_gpu() -> Options {
    Options::default().backend(Backend::Gpu)
}

/// One of the graphs in `examples/graphs/`.
fn example(name: &str) -> Graph {
    Graph::load(format!("{}/examples/graphs/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn chunks(graph: &Graph, options: Options, region: Region) -> Vec<Chunk> {
    Generator::new(graph, options).unwrap().chunks(region).map(Result::unwrap).collect()
}
