//! What does not fit an adapter falls back or is refused, and is never computed wrongly.

use crate::common::*;
use landform::glam::DVec3;
use landform::{Backend, Error, Generator, Graph, Options};

/// On a driver that caps loops the GPU must refuse, and on any other it must be right.
fn is_right_or_refused(graph: &Graph, points: &[DVec3]) {
    let wanted = on(Backend::Reference, graph).sample(&["density"], points).unwrap();
    let check = |got: Vec<f64>| {
        got.iter().zip(&wanted).for_each(|(&got, &wanted)| assert_near(got, wanted, 1e-4, "the density"))
    };
    let automatic = Generator::new(graph, Options::default().adapter("0")).unwrap();
    check(automatic.sample(&["density"], points).unwrap());
    match on(Backend::Gpu, graph).sample(&["density"], points) {
        Ok(got) => check(got),
        Err(Error::Unsupported(_)) => {
            assert_eq!((automatic.backend(), automatic.take_warnings().len()), (Backend::Cpu, 1))
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn long_mandelbrot_loops_are_never_cut_short() {
    for calls in [5, 8] {
        let terms: Vec<String> =
            (0..calls).map(|nth| format!("mandelbrot(p.xz / {}, iterations = 10000)", 100 + nth)).collect();
        is_right_or_refused(&density(&terms.join(" + ")), &random_points(16, DVec3::ZERO, 9.0));
    }
}

#[test]
fn a_search_through_all_of_many_segments_is_never_cut_short() {
    // From a circle's middle, no segment can be ruled out.
    for segments in [100_000, 300_000] {
        let circle: Vec<[f64; 2]> = (0..=segments)
            .map(|n| (f64::from(n) * std::f64::consts::TAU / f64::from(segments)).sin_cos())
            .map(|(x, z)| [500.0 * x, 500.0 * z])
            .collect();
        let graph = Graph::builder()
            .lines("ring", &[&circle], 0.0)
            .node("density", "distance_to_lines(ring) + 50 * fbm(p + 0.5)");
        is_right_or_refused(&graph.build().unwrap(), &[DVec3::ZERO, DVec3::X * 1e-3, DVec3::new(300.0, 0.0, 100.0)]);
    }
}

#[test]
fn a_graph_that_would_compile_for_minutes_runs_on_the_cpu() {
    let links = (1..=30_000).map(|nth| format!("n{nth} = 'max(n{}, y) + 0.5'\n", nth - 1));
    let graph = Graph::parse(&format!("[nodes]\nn0 = 'x'\ndensity = 'n30000'\n{}", links.collect::<String>())).unwrap();
    assert!(matches!(on(Backend::Gpu, &graph).sample(&["density"], &[DVec3::X]), Err(Error::Unsupported(_))));
    is_right_or_refused(&graph, &[DVec3::X]);
}

#[test]
fn fifty_noises_share_a_loop_and_keep_their_values() {
    let terms: Vec<String> =
        (0..50).map(|nth| format!("fbm(p, size = {}, seed = {nth}, octaves = 2)", 9 + nth)).collect();
    let graph = density(&terms.join(" + "));
    assert!(on(Backend::Cpu, &graph).wgsl().unwrap().matches("perlin3_sum(").count() == 3);
    assert!(on(Backend::Gpu, &graph).sample(&["density"], &[DVec3::X]).is_ok());
    is_right_or_refused(&graph, &random_points(100, DVec3::ZERO, 99.0));
}
