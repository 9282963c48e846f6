//! Tests that span several modules and need the crate's private items. Tests of the public API are in `tests/suite`.

mod bounds;
mod exact;
mod exact_shaders;
mod layouts;
mod levels;
mod optimizations;
mod random;
mod random_graphs;
mod rasters;
mod shader_files;
#[cfg(feature = "world")]
mod world_blobs;

use crate::{Backend, Chunk, Generator, Graph, Options, Region};
use fearless_simd::Level;

fn on_cpu() -> Options {
    Options::default().backend(Backend::Cpu)
}

fn on_gpu() -> Options {
    Options::default().backend(Backend::Gpu)
}

/// The instruction sets that this CPU supports.
fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let older = [best.as_sse2().map(Level::Sse2), best.as_sse4_2().map(Level::Sse4_2), best.as_avx2().map(Level::Avx2)];
    #[cfg(not(target_arch = "x86_64"))]
    let older = [None];
    older.into_iter().flatten().chain([best]).collect()
}

/// One of the graphs in `examples/graphs/`.
fn example(name: &str) -> Graph {
    Graph::load(format!("{}/examples/graphs/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn chunks(graph: &Graph, options: Options, region: Region) -> Vec<Chunk> {
    Generator::new(graph, options).unwrap().chunks(region).map(Result::unwrap).collect()
}
