//! A graph that does not fit an adapter falls back to the CPU or is refused. It is never computed wrongly.
//!
//! Some drivers cap the iterations of a shader's loops, and end them early without an error.

use crate::common::{assert_near, density_graph, generator_on, random_points};
use landform::glam::DVec3;
use landform::{Backend, Error, Generator, Graph, Options};
use std::f64::consts::TAU;
use std::fmt::Write;

/// Asserts that the GPU gives the reference's densities or refuses, and that the automatic back end always gives them.
fn assert_right_or_refused(graph: &Graph, points: &[DVec3]) {
    let expected = generator_on(Backend::Reference, graph).sample(&["density"], points).unwrap();
    let assert_right = |densities: Vec<f64>, backend: Backend| {
        for (index, point) in points.iter().enumerate() {
            assert_near(densities[index], expected[index], 1e-4, (backend, point));
        }
    };

    let automatic = Generator::new(graph, Options::default().adapter("0")).unwrap();
    assert_right(automatic.sample(&["density"], points).unwrap(), Backend::Auto);

    match generator_on(Backend::Gpu, graph).sample(&["density"], points) {
        Ok(densities) => assert_right(densities, Backend::Gpu),
        Err(Error::Unsupported(_)) => {
            assert_eq!(automatic.backend(), Backend::Cpu);
            assert_eq!(automatic.take_warnings().len(), 1);
        }
        Err(error) => panic!("{error}"),
    }
}

#[test]
fn long_mandelbrot_loops_are_never_cut_short() {
    for calls in [5, 8] {
        let terms: Vec<String> =
            (0..calls).map(|call| format!("mandelbrot(p.xz / {}, iterations = 10000)", 100 + call)).collect();
        let graph = density_graph(&terms.join(" + "));
        assert_right_or_refused(&graph, &random_points(16, DVec3::ZERO, 9.0));
    }
}

#[test]
fn a_search_through_all_of_many_segments_is_never_cut_short() {
    const RADIUS: f64 = 500.0;
    // From a circle's centre, no segment can be ruled out.
    let points = [DVec3::ZERO, DVec3::X * 1e-3, DVec3::new(300.0, 0.0, 100.0)];
    for segments in [100_000, 300_000] {
        let mut circle = Vec::new();
        for corner in 0..=segments {
            let (sin, cos) = (f64::from(corner) * TAU / f64::from(segments)).sin_cos();
            circle.push([RADIUS * sin, RADIUS * cos]);
        }
        let graph = Graph::builder()
            .lines("ring", &[&circle], 0.0)
            .node("density", "distance_to_lines(ring) + 50 * fbm(p + 0.5)")
            .build()
            .unwrap();
        assert_right_or_refused(&graph, &points);
    }
}

#[test]
fn a_graph_that_would_compile_for_minutes_runs_on_the_cpu() {
    let mut source = String::from("[nodes]\nn0 = 'x'\ndensity = 'n30000'\n");
    for node in 1..=30_000 {
        writeln!(source, "n{node} = 'max(n{}, y) + 0.5'", node - 1).unwrap();
    }
    let graph = Graph::parse(&source).unwrap();

    let on_gpu = generator_on(Backend::Gpu, &graph).sample(&["density"], &[DVec3::X]);
    assert!(matches!(on_gpu, Err(Error::Unsupported(_))), "{on_gpu:?}");
    assert_right_or_refused(&graph, &[DVec3::X]);
}

#[test]
fn fifty_noises_share_a_loop_and_keep_their_values() {
    let terms: Vec<String> =
        (0..50).map(|seed| format!("fbm(p, size = {}, seed = {seed}, octaves = 2)", 9 + seed)).collect();
    let graph = density_graph(&terms.join(" + "));

    let wgsl = generator_on(Backend::Cpu, &graph).wgsl().unwrap();
    assert_eq!(wgsl.matches("perlin3_sum(").count(), 3);
    let on_gpu = generator_on(Backend::Gpu, &graph).sample(&["density"], &[DVec3::X]);
    assert!(on_gpu.is_ok(), "{on_gpu:?}");
    assert_right_or_refused(&graph, &random_points(100, DVec3::ZERO, 99.0));
}
