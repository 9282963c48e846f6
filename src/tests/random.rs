//! Makes random, well-typed graphs from the whole catalog, for property tests.
//!
//! A *formula* is a float expression in x, y and z that exercises one node type. A random graph feeds formulas into
//! each other, by evaluating each at a position whose coordinates are earlier nodes.

use crate::{Graph, GraphBuilder, NodeType};
use fastrand::Rng;
use glam::DVec3;
use std::sync::LazyLock;
use std::time::Instant;

/// Arguments and settings that the catalog's own examples leave out.
const EXTRA_EXPRESSIONS: [&str; 18] = [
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
    "gullies(9 * simplex(p.xz, size = 40), size = 10, depth = y / 9)",
    "dunes(size = 5, direction = p.zy)",
];

const EXTREME_CONSTANTS: [&str; 10] =
    ["3.4028234e38", "3e38", "1e30", "3.25e21", "1e12", "2147483648", "16777216", "1e-7", "1e-20", "1e-38"];

static FORMULAS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let examples = NodeType::all().iter().map(NodeType::example);
    examples.chain(EXTRA_EXPRESSIONS).map(as_float).collect()
});

/// The numbers of a test's rounds. After the first `count`, they go on for `LANDFORM_FUZZ_SECONDS`, if that is set.
pub fn rounds(count: usize) -> impl Iterator<Item = usize> {
    let seconds = std::env::var("LANDFORM_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let start = Instant::now();
    (0..).take_while(move |&round| round < count || start.elapsed().as_secs() < seconds)
}

/// A graph with no nodes yet, and with the extent, the param and the assets that the formulas name.
fn with_assets() -> GraphBuilder {
    let pixels: Vec<f32> = (0..37 * 21).map(|pixel| (pixel as f32 * 0.37).sin() * (pixel % 11) as f32).collect();
    let mask: Vec<f32> = (0..81).map(|pixel| f32::from(pixel % 17 == 3)).collect();
    let lake_with_island = "[[[-8, -7], [9, -5], [2, 1], [6, 9], [-7, 6]], [[-4, 0], [0, -3], [-2, 3]]]";
    Graph::builder()
        .extent("[-7, -6]", "[8, 5.5]", Some("0.7"))
        .param("gain", 1.7)
        .curve("profile", &[[-2.0, 5.0], [-1.0, 0.0], [0.5, 0.25], [1.0, 3.0], [4.0, -1.0]])
        .image("dem", &pixels, 37, [-9.0, -4.0], 0.7)
        .image("mask", &mask, 9, [-4.0, -4.0], 1.5)
        .lines("roads", &[&[[-9.0, 1.0], [-2.0, 3.0], [0.0, -5.0], [7.0, -4.0], [8.0, 9.0], [3.0, 12.0]]], 1.0)
        .asset("lakes", &format!("{{ type = 'polygons', points = {lake_with_island} }}"))
        .asset("strata", "{ type = 'ramp', stops = [[1, '#ffffff'], [0, '#000000'], [0.5, [1, 0.2, 0]]] }")
        .asset("tunnel", "{ type = 'path', points = [[-9, 1, 0, 1], [0, -3, 2, 4], [1, -2, 2, 0], [8, 6, -7, 2]] }")
}

/// The expression itself if it is a float, or its y if it is a vector.
fn as_float(expression: &str) -> String {
    let graph = with_assets().node("value", expression).build().unwrap();
    let components = graph.node("value").unwrap().len();
    if components == 1 { format!("({expression})") } else { format!("({expression}).y") }
}

/// A graph of `node_count` random formulas. Its density is a level ground, displaced by the last of them.
pub fn graph(rng: &mut Rng, node_count: usize) -> Graph {
    with_random_ground(rng, node_count).build().unwrap()
}

/// Like [`graph`], with a `[surface]` and two scatter layers that read its formulas.
pub fn graph_with_surface(rng: &mut Rng, node_count: usize) -> Graph {
    let ground = with_random_ground(rng, node_count);
    let steepest = rng.choice([30, 60, 180]).unwrap();
    let align = rng.f32();
    let mut node = || format!("n{}", rng.usize(..node_count));
    ground
        .surface("color", &format!("[frac({}), {}, 0.5]", node(), node()))
        .surface("material", &format!("3 * {}", node()))
        .surface("water", &format!("clamp(at({}, [x, 0, z]), -2, 2)", node()))
        .node("grass", &node())
        .node("rock", &format!("1 - {}", node()))
        .layers(&["grass", "rock"])
        .scatter("rocks", &format!("{{ spacing = 2, steepest = {steepest}, align = {align} }}"))
        .scatter("trees", &format!("{{ spacing = 1, chance = 'frac({})', avoid.rocks = 0.8 }}", node()))
        .build()
        .unwrap()
}

fn with_random_ground(rng: &mut Rng, node_count: usize) -> GraphBuilder {
    let inputs = ["x", "y", "z", "y - 0.3 * x", "x + z", "2"].map(String::from).into();
    let builder = with_random_nodes(rng, node_count, inputs, |_, formula| formula);
    builder.node("density", &format!("y - 0.37 + 4 * clamp(n{}, -3, 3)", node_count - 1))
}

/// A graph whose values overflow, underflow and cancel. Its density is the last formula, with nothing to tame it.
pub fn extreme_graph(rng: &mut Rng, node_count: usize) -> Graph {
    let mut inputs: Vec<String> = ["x", "y", "z"].map(String::from).into();
    for axis in ["x", "y", "z"] {
        inputs.push(with_extreme_constant(rng, axis.into()));
    }
    let builder = with_random_nodes(rng, node_count, inputs, with_extreme_constant);
    builder.node("density", &with_extreme_constant(rng, format!("n{}", node_count - 1))).build().unwrap()
}

/// Half of the time, an expression with a huge or a tiny number worked into it.
fn with_extreme_constant(rng: &mut Rng, expression: String) -> String {
    if rng.bool() {
        return expression;
    }
    let constant = rng.choice(EXTREME_CONSTANTS).unwrap();
    let operator = rng.choice(["+", "-", "*", "* -", "/"]).unwrap();
    format!("({expression}) {operator} {constant}")
}

/// Adds the nodes `n0`, `n1` and so on. `finish` may change each one's expression.
fn with_random_nodes(
    rng: &mut Rng,
    node_count: usize,
    mut inputs: Vec<String>,
    finish: fn(&mut Rng, String) -> String,
) -> GraphBuilder {
    let mut builder = with_assets().seed(rng.i64(..));
    for index in 0..node_count {
        // The larger of two draws favours recent nodes, which makes for deep chains.
        let mut pick_input = || &inputs[rng.usize(..inputs.len()).max(rng.usize(..inputs.len()))];
        let position = format!("[{}, {}, {}]", pick_input(), pick_input(), pick_input());
        let formula = rng.choice(FORMULAS.iter()).unwrap();
        let name = format!("n{index}");
        builder = builder.node(&name, &finish(rng, format!("at({formula}, {position})")));
        inputs.push(name);
    }
    builder
}

/// A graph for each formula, with that formula as its density.
pub fn single_nodes() -> impl Iterator<Item = Graph> {
    FORMULAS.iter().map(|formula| with_assets().node("density", formula).build().unwrap())
}

/// One graph with a node for each formula.
pub fn every_node() -> Graph {
    let mut builder = with_assets();
    for (index, formula) in FORMULAS.iter().enumerate() {
        builder = builder.node(&format!("n{index}"), formula);
    }
    builder.build().unwrap()
}

/// A point within `reach` of the origin on each axis.
pub fn point(rng: &mut Rng, reach: f64) -> DVec3 {
    DVec3::from([0; 3].map(|_| (2.0 * rng.f64() - 1.0) * reach))
}
