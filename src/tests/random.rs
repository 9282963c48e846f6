//! Random well-typed graphs from the whole catalog, and what must hold for every one.

use super::on_cpu;
use crate::{Backend, Comparison, Generator, Graph, GraphBuilder, NodeType, Options, Region};
use fastrand::Rng;
use glam::DVec3;

fn with_assets() -> GraphBuilder {
    let pixels: Vec<f32> = (0..37 * 21).map(|pixel| (pixel as f32 * 0.37).sin() * (pixel % 11) as f32).collect();
    let mask: Vec<f32> = (0..81).map(|pixel| f32::from(pixel % 17 == 3)).collect();
    Graph::builder()
        .param("gain", 1.7)
        .curve("profile", &[[-2.0, 5.0], [-1.0, 0.0], [0.5, 0.25], [1.0, 3.0], [4.0, -1.0]])
        .image("dem", &pixels, 37, [-9.0, -4.0], 0.7)
        .image("mask", &mask, 9, [-4.0, -4.0], 1.5)
        .lines("roads", &[&[[-9.0, 1.0], [-2.0, 3.0], [0.0, -5.0], [7.0, -4.0], [8.0, 9.0], [3.0, 12.0]]], 1.0)
}

/// A float expression in x, y and z for each kind of node, and for the settings that the examples leave out.
fn formulas() -> &'static [String] {
    static FORMULAS: std::sync::LazyLock<Vec<String>> = std::sync::LazyLock::new(|| {
        let more = [
            "x / y",
            "x % y",
            "x * y",
            "x * x",
            "power(x, y)",
            "terrace(x, y)",
            "lerp(x, y, z)",
            "x * gain - gain",
            "smooth_step(x, y, z)",
            "cellular(p, 'cell', size = 9)",
            "cellular(p.xz, 'f2', jitter = y, size = 5)",
            "texture(dem)",
            "texture(dem, filter = 'nearest', wrap = 'repeat')",
            "fbm(p.xz, fold = 'ridged', size = 20)",
            "fbm(p, size = 16, period = 48)",
            "fbm(p.xy, lacunarity = 1.7, persistence = z / 9, size = 12)",
        ];
        let examples = NodeType::all().iter().map(NodeType::example).chain(more);
        let float = |example: &str| match with_assets().node("n", example).build().unwrap().node("n").unwrap().len() {
            1 => format!("({example})"),
            _ => format!("({example}).y"),
        };
        examples.map(float).collect()
    });
    &FORMULAS
}

/// Its density reads `nodes` others, each a formula of earlier ones.
pub fn graph(random: &mut Rng, nodes: usize) -> Graph {
    let mut names: Vec<String> = ["x", "y", "z", "y - 0.3 * x", "x + z", "2"].map(String::from).into();
    let mut builder = with_assets().seed(random.i64(..));
    for nth in 0..nodes {
        let [x, y, z] = [0, 1, 2].map(|_| &names[random.usize(..names.len()).max(random.usize(..names.len()))]);
        let formula = random.choice(formulas()).unwrap();
        builder = builder.node(&format!("n{nth}"), &format!("at({formula}, [{x}, {y}, {z}])"));
        names.push(format!("n{nth}"));
    }
    builder.node("density", &format!("y - 0.37 + 4 * clamp(n{}, -3, 3)", nodes - 1)).build().unwrap()
}

/// Each formula alone, as the density.
pub fn single_nodes() -> impl Iterator<Item = Graph> {
    formulas().iter().map(|formula| with_assets().node("density", formula).build().unwrap())
}

/// All the formulas in one graph, as `n0` and so on.
pub fn every_node() -> Graph {
    formulas()
        .iter()
        .enumerate()
        .fold(with_assets(), |all, (nth, formula)| all.node(&format!("n{nth}"), formula))
        .build()
        .unwrap()
}

pub fn point(random: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from([0; 3].map(|_| (2.0 * random.f64() - 1.0) * reach))
}

#[test]
fn random_graphs_give_valid_wgsl_and_finite_values() {
    let random = &mut Rng::with_seed(1);
    for round in 0..60 {
        let graph = graph(random, 6);
        let generator = Generator::new(&graph, on_cpu().exact(round % 2 == 0)).unwrap();
        super::exact::parse(&generator.wgsl().unwrap());
        let points: Vec<DVec3> = (-60..30).map(|power| point(random, 2f64.powi(power))).chain([DVec3::ZERO]).collect();
        let values = generator.sample(&graph.nodes().collect::<Vec<_>>(), &points).unwrap();
        assert!(values.iter().all(|value| value.is_finite()), "{}", graph.source());
    }
}

#[test]
fn back_ends_agree_on_random_graphs() {
    let random = &mut Rng::with_seed(2);
    for round in 0..8 {
        let (graph, region) = (graph(random, 3), Region::new([0.0, -8.0, 0.0], [8.0; 3]).voxel(0.7).chunk_cells(16));
        let options = Options::default().backend(Backend::Gpu).exact(round % 2 == 0);
        let report = Comparison::new(region).tolerance(1e-3).run(&graph, options).unwrap();
        assert!(report.ok, "{}\n{report}", graph.source());
    }
}
