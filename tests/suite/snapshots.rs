//! Snapshots of the text that users read: a graph's WGSL, and its errors.

use crate::common::{benchmark_graph, generator_on};
use landform::{Backend, Graph};

#[test]
fn the_headline_graph_as_wgsl() {
    let module = generator_on(Backend::Cpu, &benchmark_graph("overhangs")).wgsl().unwrap();
    insta::assert_snapshot!(module.split("// The least and greatest density").next().unwrap());
}

#[test]
fn errors_point_at_the_user_s_line() {
    let graphs = [
        "[nodes]\nhills = 'x'\ndensity = 'y - hils + simplx(p)'",
        "[nodes]\ndensity = { type = 'fbm', octavs = 3 }",
        "[nodes]\na = 'b + 1'\nb = 'a'",
        "[nodes]\ndensity = '''\n  y +\n  length(p + p.xz)'''",
        "[nodes]\ndensity = 'x ^ 2'\nheight = 'lerp(x, z)'",
        "[nodes]\nheight = 'perlin(p.xz, size = x) + (0 < x < 1)'",
        "[nodes]\nheight = 'x + y'",
        "[nodes]\ndensity = y - 3",
        "{ \"nodes\": {\n  \"density\": \"fbm(p, octaves = 17)\" } }",
        "version = 2",
        "[functions.f]\ninputs = ['a']\noutput = 'f(a)'\n[nodes]\ndensity = 'f(y)'",
        "[assets]\nt = { type = 'lsystem', axiom = 'F', rules = { F = 'FFFF' }, iterations = 40 }",
    ];
    insta::assert_snapshot!(graphs.map(|text| Graph::parse(text).unwrap_err().to_string()).join("\n\n"));
}
