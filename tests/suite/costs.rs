//! What a graph is said to cost, and the warning about costs that multiply.

use crate::common::{EXAMPLES, example};
use crate::scratch::ScratchDir;
use landform::Graph;

fn graph_with(nodes: &str) -> Graph {
    let extent = "[extent]\nmin = 0\nmax = 64\ncell = 1";
    Graph::parse(&format!("{extent}\n[nodes]\nhills = 'fbm(p.xz, size = 90, octaves = 8)'\n{nodes}")).unwrap()
}

#[test]
fn a_slope_costs_its_four_samples_and_baking_saves_them() {
    let cost = |height: &str| graph_with(&format!("height = '{height}'")).output_costs()[0].1.as_secs_f64();
    let ratio = cost("slope(hills)") / cost("hills");
    assert!((4.0..4.6).contains(&ratio), "{ratio}");
    assert!(cost("slope(slope(hills))") > 2.0 * cost("slope(hills)"));
    assert!(cost("bake(slope(slope(hills)))") < cost("hills"));
}

#[test]
fn only_nested_differences_of_something_costly_get_a_warning() {
    for (nodes, expected) in [
        ("a = 'slope(slope(hills))'", 1),
        ("a = 'gradient(hills).x + 1'\nb = 'curvature(2 * a)'", 1),
        ("a = 'slope(hills)'\nb = 'slope(a)'\nc = 'steepness(y - b)'", 2),
        ("a = 'slope(hills) + curvature(hills) + gradient(hills).z'", 0),
        ("a = 'slope(bake(slope(hills)))'", 0),
        ("a = 'slope(slope(x * z))'", 0),
    ] {
        assert_eq!(graph_with(nodes).cost_warnings().len(), expected, "{nodes}");
    }
    for name in EXAMPLES {
        assert_eq!(example(name).cost_warnings(), [], "{name}");
    }
}

#[test]
fn check_gives_each_output_s_cost_and_points_at_the_outer_call() {
    let dir = ScratchDir::new();
    dir.write("a.toml", graph_with("height = 'hills + slope(hills)'\nmaterial = 'slope(height) > 30'").source());

    let output = dir.run("check a.toml");
    output.assert_stdout_has("height costs about");
    output.assert_stdout_has("material costs about");
    output.assert_stderr_has("a.toml:8:");
    output.assert_stderr_has("`bake`");

    let report = dir.run("check a.toml --json").json();
    assert_eq!(report["warnings"].as_array().unwrap().len(), 1);
    assert_eq!(report["costs"][1]["output"], "material");
    assert!(report["costs"][1]["nanoseconds"].as_u64() > report["costs"][0]["nanoseconds"].as_u64());
}
