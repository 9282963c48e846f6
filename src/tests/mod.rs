//! Tests that reach inside the crate. Those of its public face are in `tests/suite`.

mod bounds;
mod exact;
mod layouts;
mod levels;
mod random;
mod shortcuts;

use crate::{Backend, Chunk, Generator, Graph, Options, Region};

fn on_cpu() -> Options {
    Options::default().backend(Backend::Cpu)
}

fn example(name: &str) -> Graph {
    Graph::load(format!("{}/examples/graphs/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn chunks(graph: &Graph, options: Options, region: Region) -> Vec<Chunk> {
    Generator::new(graph, options).unwrap().chunks(region).map(Result::unwrap).collect()
}
