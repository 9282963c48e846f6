//! Helpers for the tests that call the library: graphs, generators, comparisons and waiting.

use landform::glam::DVec3;
use landform::{Backend, Chunk, Generator, Graph, GraphBuilder, Options, Region, World};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The back ends that are checked against the reference.
pub const FAST_BACKENDS: [Backend; 2] = [Backend::Cpu, Backend::Gpu];
pub const ALL_BACKENDS: [Backend; 3] = [Backend::Cpu, Backend::Gpu, Backend::Reference];

/// The names of the graphs in `examples/graphs`.
pub const EXAMPLES: [&str; 14] = [
    "alpine",
    "canyons",
    "caves",
    "desert",
    "floating_rocks",
    "gullies",
    "hills",
    "island",
    "overhangs",
    "planet",
    "roads",
    "shapes",
    "valley",
    "volcano",
];

/// The longest that a test waits for a condition, so that it fails instead of hanging.
const WAIT_TIMEOUT: Duration = Duration::from_secs(200);

/// Resolves a path that is relative to the root of the repository.
pub fn project_path(relative: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative)
}

/// Loads one of the [`EXAMPLES`].
pub fn example(name: &str) -> Graph {
    Graph::load(project_path(&format!("examples/graphs/{name}.toml"))).unwrap()
}

/// One of the graphs in `benches/graphs`, which have no colours and no objects.
pub fn benchmark_graph(name: &str) -> Graph {
    Graph::load(project_path(&format!("benches/graphs/{name}.toml"))).unwrap()
}

/// A graph whose only node is `density`.
pub fn density_graph(expression: &str) -> Graph {
    Graph::builder().node("density", expression).build().unwrap()
}

/// A builder that holds the extent and the assets which the catalog's examples need.
pub fn builder_with_assets() -> GraphBuilder {
    Graph::builder()
        .extent("-16", "16", Some("1"))
        .curve("profile", &[[0.0, 0.0], [1.0, 1.0], [2.0, 4.0]])
        .image("dem", &[0.0, 10.0, 20.0, 40.0], 2, [0.0, 0.0], 16.0)
        .image("mask", &[1.0, 0.0, 0.0, 0.0], 2, [0.0, 0.0], 3.0)
        .lines("roads", &[&[[0.0, 0.0], [0.0, 100.0]]], 2.0)
        .asset("lakes", "{ type = 'polygons', points = [[[0, 0], [8, 0], [8, 20], [0, 20]]] }")
        .asset("strata", "{ type = 'ramp', stops = [[1, '#ffffff'], [0, '#000000'], [0.5, [1, 0.2, 0]]] }")
        .asset("tunnel", "{ type = 'path', points = [[0, 0, 0, 2], [0, 0, 20, 2], [0, 0, 40, 6]] }")
}

pub fn cpu_options() -> Options {
    Options::default().backend(Backend::Cpu)
}

pub fn generator_on(backend: Backend, graph: &Graph) -> Generator {
    Generator::new(graph, Options::default().backend(backend)).unwrap()
}

pub fn collect_chunks(generator: &Generator, region: Region) -> Vec<Chunk> {
    generator.chunks(region).map(Result::unwrap).collect()
}

pub fn mesh_region(world: &World, region: Region) -> Vec<Chunk> {
    world.chunks(region).map(Result::unwrap).collect()
}

/// A world in memory on the CPU, with voxels of 1 m.
pub fn world_of(graph_text: &str) -> World {
    World::in_memory(&Graph::parse(graph_text).unwrap(), 1.0, cpu_options()).unwrap()
}

/// The height of a world's top surface, which must lie within 200 m of y = 0.
pub fn height_at(world: &World, x: f64, z: f64) -> f64 {
    world.raycast([x, 200.0, z], DVec3::NEG_Y, 400.0).unwrap().unwrap().position.y
}

/// Adds each expression to the builder as a node, and samples them all.
///
/// The result has a row for each point, which holds every component of every expression in order.
pub fn evaluate(backend: Backend, mut builder: GraphBuilder, expressions: &[&str], points: &[DVec3]) -> Vec<Vec<f64>> {
    for (index, expression) in expressions.iter().enumerate() {
        builder = builder.node(&format!("n{index}"), expression);
    }
    let graph = builder.build().unwrap();
    let nodes: Vec<&str> = graph.nodes().collect();
    let values = generator_on(backend, &graph).sample(&nodes, points).unwrap();
    let row_length = values.len() / points.len();
    values.chunks(row_length).map(<[f64]>::to_vec).collect()
}

/// A vector whose components are uniform between -1 and 1.
pub fn random_vector(rng: &mut fastrand::Rng) -> DVec3 {
    let mut component = || 2.0 * rng.f64() - 1.0;
    DVec3::new(component(), component(), component())
}

/// Points that are uniform in a cube. The seed is fixed, so equal arguments give equal points.
pub fn random_points(count: usize, center: DVec3, half_size: f64) -> Vec<DVec3> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..count).map(|_| center + random_vector(&mut rng) * half_size).collect()
}

/// Asserts that two numbers are close. The tolerance is relative, or absolute where `expected` is within 1 of zero.
#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64, case: impl Debug) {
    let max_error = tolerance * expected.abs().max(1.0);
    assert!((actual - expected).abs() <= max_error, "{case:?} gives {actual}, not {expected}");
}

/// The mean absolute difference between the bytes of two pictures.
pub fn mean_difference(a: &[u8], b: &[u8]) -> f64 {
    let total: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(*b))).sum();
    total / a.len() as f64
}

/// Calls `poll` until it gives a value.
#[track_caller]
pub fn wait_for<T>(mut poll: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = poll() {
            return value;
        }
        assert!(started.elapsed() < WAIT_TIMEOUT, "still waiting after {WAIT_TIMEOUT:?}");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// Calls `is_done` until it is true.
#[track_caller]
pub fn wait_until(mut is_done: impl FnMut() -> bool) {
    wait_for(|| is_done().then_some(()));
}
