//! Every operation on each fast back end, against the reference. A back end joins in `common::FAST`.

use crate::common::*;
use landform::{Backend, NodeType, glam::DVec3};

/// As shares of the value, or of 1 if that is more.
const NEAR_THE_ORIGIN: f64 = 1e-4;
const FAR_AWAY: f64 = 2e-4;
const ELEMENTARY: f64 = 5e-7;

fn conform(expressions: &[&str], points: &[DVec3], tolerance: f64) {
    let wanted = evaluate(Backend::Reference, with_assets(), expressions, points);
    for backend in FAST {
        for ((got, wanted), point) in
            evaluate(backend, with_assets(), expressions, points).iter().zip(&wanted).zip(points)
        {
            for (nth, (&got, &wanted)) in got.iter().zip(wanted).enumerate() {
                assert_near(got, wanted, tolerance, (backend, "component", nth, point));
            }
        }
    }
}

#[test]
fn every_node_conforms() {
    conform(
        &NodeType::all().iter().map(NodeType::example).collect::<Vec<_>>(),
        &random_points(1000, DVec3::ZERO, 9.0),
        NEAR_THE_ORIGIN,
    );
}

#[test]
fn every_setting_of_noise_conforms() {
    let settings = [
        "fbm(@, fold = 'ridged', lacunarity = 2.3)",
        "fbm(@, 'simplex', fold = 'billow', persistence = -1.2)",
        "fbm(@, period = 5)",
        "fbm(@, persistence = x / 9, octave = 2)",
        "cellular(@, 'f2', period = 3)",
        "cellular(@, 'cell', jitter = 0.5)",
        "cellular(@, 'f1_times_f2', unit = true)",
    ];
    let expressions: Vec<String> =
        settings.iter().flat_map(|call| ["p / 4", "p.xz / 4"].map(|at| call.replace('@', at))).collect();
    conform(
        &expressions.iter().map(String::as_str).collect::<Vec<_>>(),
        &random_points(1000, DVec3::ZERO, 50.0),
        NEAR_THE_ORIGIN,
    );
}

#[test]
fn series_are_good_to_a_few_bits() {
    let points: Vec<DVec3> =
        random_points(4000, DVec3::ZERO, 70.0).iter().map(|point| point.as_vec3().as_dvec3()).collect();
    conform(
        &["sin(x)", "cos(x)", "exp(x)", "log(x)", "log(exp(y))", "atan2(y, x)", "sqrt(z)", "x / y"],
        &points,
        ELEMENTARY,
    );
}

#[test]
fn places_far_away_are_as_true_as_near_ones() {
    let expressions = [
        "fbm(p, 'simplex', size = 3)",
        "fbm(p.xz, size = 7, lacunarity = 1.9)",
        "cellular(p.xz / 1.3)",
        "perlin(rotate(p, [1, 2, 3], 0.7) * 1.1 + 5)",
        "simplex(warp(p.xz, 9, size = 50), size = 4)",
        "sin(x * 3.3) + cos(z / 0.7)",
        "frac(x * 0.37) + z % 2.1",
        "repeat(p, [3, 5, 7])",
        "sphere(p, [16777000.3, 100, -16777000.7], 9)",
        "length(p) - 23726255",
        "texture(dem, wrap = 'repeat')",
        "distance_to_lines(roads, p.xz - [16777000, -16777050])",
    ];
    conform(&expressions, &random_points(500, DVec3::new(16_777_000.0, 100.0, -16_777_000.0), 20.0), FAR_AWAY);
}

#[test]
fn exact_multiples_leave_no_remainder() {
    let points: Vec<DVec3> =
        (1..400).map(|n| DVec3::new(f64::from(n * (n % 37 + 1)), f64::from(n % 37 + 1), f64::from(n))).collect();
    for backend in FAST {
        let values = evaluate(backend, with_assets(), &["x % y", "floor(x / y) - z", "terrace(-x, y) + x"], &points);
        assert!(values.concat().iter().all(|&value| value == 0.0), "{backend}");
    }
}
