//! The `[extent]` table: its values, its errors, and its use as each command's default place.

use crate::common::generator_on;
use crate::scratch::ScratchDir;
use landform::glam::{DVec2, DVec3};
use landform::{Backend, Error, Graph};
use serde_json::json;

/// A slope that lies far above the box that `chunks` takes without an extent.
const SLOPE: &str = r#"
    extent = { min = [-100, 40], max = [300, 240], cell = 4 }
    nodes.height = "900 + x / 10"
"#;

fn graph_with_extent(keys: &str) -> landform::Result<Graph> {
    Graph::parse(&format!("params.side = 100\nnodes.height = 'x'\nextent = {{ {keys} }}"))
}

/// The corners of the region of a density on an extent from 0 to 1,000.
fn corners_around(density: &str) -> [DVec3; 2] {
    let graph = Graph::builder().extent("0", "1000", Some("2")).node("density", density).build().unwrap();
    generator_on(Backend::Cpu, &graph).extent_region().unwrap().unwrap().corners()
}

#[test]
fn the_samples_cover_the_extent() {
    let cases = [
        ("min = [0, 0], max = [2048, 1024]", 2.0, [1025, 513]),
        ("min = -8, max = 8, cell = 4", 4.0, [5, 5]),
        ("min = [0, 0], max = [10, 8], cell = 4", 4.0, [4, 3]),
        ("min = [0, 0], max = [2.1, 0.3], cell = 0.3", 0.3, [8, 2]),
        ("min = [0, 0], max = [1, 1e-9], cell = 50", 50.0, [2, 2]),
        ("min = '-side', max = ['side', 0], cell = 'side / 10'", 10.0, [21, 11]),
        ("min = 0, max = 16384, cell = 1", 1.0, [16_385, 16_385]),
    ];
    for (keys, cell, size) in cases {
        let extent = graph_with_extent(keys).unwrap().extent().unwrap();
        assert_eq!((extent.cell, extent.size), (cell, size), "{keys}");
    }
}

#[test]
fn the_extent_follows_the_params() {
    let mut graph = graph_with_extent("min = 0, max = 'side', cell = 1").unwrap();
    graph.set_param("side", 30.0).unwrap();
    let extent = graph.extent().unwrap();
    assert_eq!((extent.max, extent.size), (DVec2::splat(30.0), [31, 31]));

    for side in [-1.0, 20_000.0] {
        assert!(matches!(graph.set_param("side", side), Err(Error::Graph(_))), "a side of {side} passed");
        assert_eq!(graph.extent(), Some(extent));
    }
}

#[test]
fn a_bad_extent_is_refused_at_its_key() {
    let cases = [
        ("min = 0", "`max` is missing", "{"),
        ("min = 0, max = 9, size = 3", "unknown key `size`", "size"),
        ("min = 0, max = [0, 5]", "above `min`", "[0, 5]"),
        ("min = [0, 0, 0], max = 9", "must be a vec2", "[0, 0, 0]"),
        ("min = 0, max = 'x'", "must not depend on position", "'x'"),
        ("min = 0, max = 'height'", "is a node", "height"),
        ("min = 0, max = 2e9", "2^30", "2e9"),
        ("min = 0, max = 9, cell = 0", "from 0.001 to 1e6", "0 }"),
        ("min = 0, max = 0.5", "defaults to", "0.5"),
        ("min = 0, max = 16385, cell = 1", "16,385", "1 }"),
    ];
    for (keys, phrase, culprit) in cases {
        let Err(Error::Graph(diagnostics)) = graph_with_extent(keys) else { panic!("`{keys}` passed") };
        let diagnostic = &diagnostics[0];
        assert!(diagnostic.message.contains(phrase), "{diagnostic}");
        assert_eq!(diagnostic.node.as_deref(), Some("[extent]"));
        let line = format!("extent = {{ {keys} }}");
        assert!(line[diagnostic.column - 1..].starts_with(culprit), "{diagnostic}");
    }
}

#[test]
fn a_param_or_a_node_may_be_named_extent() {
    let graph =
        Graph::parse("params.extent = 64\nnodes.height = 'extent'\nextent = { min = 0, max = 'extent' }").unwrap();
    assert_eq!(graph.extent().unwrap().max, DVec2::splat(64.0));

    let graph = Graph::parse("nodes.extent = 3\nnodes.height = 'extent'").unwrap();
    assert_eq!(graph.extent(), None);
    assert_eq!(generator_on(Backend::Cpu, &graph).extent_region().unwrap(), None);
}

#[test]
fn the_region_holds_the_surface() {
    // Each density, with the heights that the region must hold and those within which it must stay.
    let cases = [
        ("y - 900 - x / 10", [900.0, 1000.0], [896.0, 1004.0]),
        ("sphere(center = [500, -3000, 500], radius = 100)", [-3100.0, -2900.0], [-3104.0, -2896.0]),
        ("max(y - 700, simplex(p, size = 40) - 0.4)", [690.0, 700.0], [500.0, 770.0]),
        ("1", [0.0, 0.0], [-2.0, 2.0]),
    ];
    for (density, [low, high], [floor, ceiling]) in cases {
        let [min, max] = corners_around(density);
        assert_eq!([min.x, min.z, max.x, max.z], [0.0, 0.0, 1000.0, 1000.0]);
        assert!((floor..=low).contains(&min.y) && (high..=ceiling).contains(&max.y), "{density}: {min} to {max}");
    }
}

#[test]
fn each_flag_of_a_heightmap_replaces_its_own_default() {
    let dir = ScratchDir::new();
    dir.write("slope.toml", SLOPE);
    let cases = [
        ("", [101, 51], [-100.0, 40.0], 4.0),
        ("--size 201", [201, 201], [-100.0, 40.0], 2.0),
        ("--spacing 10", [41, 21], [-100.0, 40.0], 10.0),
        ("--origin 0,0", [101, 51], [0.0, 0.0], 4.0),
        ("--size 9 --spacing 1", [9, 9], [-100.0, 40.0], 1.0),
        ("--tiles 2x2", [51, 26], [-100.0, 40.0], 4.0),
        ("--tiles 2x1 --size 101", [101, 101], [-100.0, 40.0], 2.0),
    ];
    for (flags, size, origin, spacing) in cases {
        dir.run(&format!("heightmap slope.toml {flags} -o {{x}}_{{y}}.r32"));
        let sidecar = dir.read_json("0_0.r32.json");
        let place = json!([sidecar["size"], sidecar["origin"], sidecar["spacing"]]);
        assert_eq!(place, json!([size, origin, spacing]), "{flags}");
    }
    dir.assert_refuses("heightmap hills.toml -o h.r32", &["--size", "[extent]"]);
}

#[test]
fn the_search_for_the_top_surface_reaches_the_terrain() {
    let dir = ScratchDir::new();
    dir.write("high.toml", "extent = { min = 0, max = 8, cell = 4 }\nnodes.density = 'y - 900.5'");
    let report = dir.run("heightmap high.toml --json -o h.r32").json();
    assert_eq!((&report["air_columns"], &report["ground_columns"]), (&json!(0), &json!(0)));
}

#[test]
fn the_other_commands_find_the_terrain() {
    let dir = ScratchDir::new();
    dir.write("slope.toml", SLOPE);
    let triangles = |flags| dir.run(&format!("chunks slope.toml --json {flags}")).json()["triangles"].as_u64().unwrap();
    assert!(triangles("") >= 2 * 100 * 50);
    assert!(triangles("--voxel 2") >= 2 * 200 * 100);
    assert!((1..triangles("")).contains(&triangles("--max 0,2000,100")));

    for view in ["3d", "map", "slice"] {
        let report = dir.run(&format!("preview slope.toml --view {view} --size 64 --json -o p.png")).json();
        assert_eq!(report["warnings"], json!([]), "{view}");
    }

    let report = dir.run("compare slope.toml --json").json();
    let worst_point = &report["pairs"][2]["max_error_at"];
    assert!((750.0..1050.0).contains(&worst_point[1].as_f64().unwrap()), "{report}");
}
