//! Every operation on each fast back end agrees with the reference. A new back end joins in `FAST_BACKENDS`.

use crate::common::{FAST_BACKENDS, assert_near, builder_with_assets, evaluate, random_points};
use landform::glam::DVec3;
use landform::{Backend, NodeType};

// The tolerances are fractions of the expected value's magnitude, or of 1 if that is more.
const TOLERANCE_NEAR_ORIGIN: f64 = 1e-4;
const TOLERANCE_FAR_AWAY: f64 = 2e-4;
const TOLERANCE_OF_ELEMENTARY_FUNCTIONS: f64 = 5e-7;

fn assert_conforms(expressions: &[&str], points: &[DVec3], tolerance: f64) {
    let expected_rows = evaluate(Backend::Reference, builder_with_assets(), expressions, points);
    for backend in FAST_BACKENDS {
        let actual_rows = evaluate(backend, builder_with_assets(), expressions, points);
        for (row, point) in points.iter().enumerate() {
            for (component, &expected) in expected_rows[row].iter().enumerate() {
                let actual = actual_rows[row][component];
                assert_near(actual, expected, tolerance, (backend, "component", component, point));
            }
        }
    }
}

#[test]
fn every_node_conforms() {
    let expressions: Vec<&str> = NodeType::all().iter().map(NodeType::example).collect();
    assert_conforms(&expressions, &random_points(1000, DVec3::ZERO, 9.0), TOLERANCE_NEAR_ORIGIN);
}

#[test]
fn every_setting_of_noise_conforms() {
    // `@` stands for the position, which is given in three dimensions and in two.
    let calls = [
        "fbm(@, fold = 'ridged', lacunarity = 2.3)",
        "fbm(@, 'simplex', fold = 'billow', persistence = -1.2)",
        "fbm(@, period = 5)",
        "fbm(@, persistence = x / 9, octave = 2)",
        "cellular(@, 'f2', period = 3)",
        "cellular(@, 'cell', jitter = 0.5)",
        "cellular(@, 'f1_times_f2', unit = true)",
    ];
    let mut expressions = Vec::new();
    for call in calls {
        expressions.push(call.replace('@', "p / 4"));
        expressions.push(call.replace('@', "p.xz / 4"));
    }
    let expressions: Vec<&str> = expressions.iter().map(String::as_str).collect();
    assert_conforms(&expressions, &random_points(1000, DVec3::ZERO, 50.0), TOLERANCE_NEAR_ORIGIN);
}

#[test]
fn series_are_good_to_a_few_bits() {
    let expressions = ["sin(x)", "cos(x)", "exp(x)", "log(x)", "log(exp(y))", "atan2(y, x)", "sqrt(z)", "x / y"];
    // The points are exact in f32, so that all of the error is the functions' own.
    let round_to_f32 = |point: DVec3| point.as_vec3().as_dvec3();
    let points: Vec<DVec3> = random_points(4000, DVec3::ZERO, 70.0).into_iter().map(round_to_f32).collect();
    assert_conforms(&expressions, &points, TOLERANCE_OF_ELEMENTARY_FUNCTIONS);
}

#[test]
fn places_far_away_are_as_true_as_near_ones() {
    let expressions = [
        "fbm(p, 'simplex', size = 3)",
        "fbm(p.xz, size = 7, lacunarity = 1.9)",
        "cellular(p.xz / 1.3)",
        "perlin(rotate(p, [1, 2, 3], 0.7) * 1.1 + 5)",
        "simplex(warp(p.xz, 9, size = 50), size = 4)",
        "ridged_multifractal(p, size = 9)",
        "gullies(9 * simplex(p.xz, size = 40), size = 10)",
        "dunes(size = 7, direction = [1, 2])",
        "sin(x * 3.3) + cos(z / 0.7)",
        "frac(x * 0.37) + z % 2.1",
        "repeat(p, [3, 5, 7])",
        "sphere(p, [16777000.3, 100, -16777000.7], 9)",
        "length(p) - 23726255",
        "texture(dem, wrap = 'repeat')",
        "distance_to_lines(roads, p.xz - [16777000, -16777050])",
    ];
    // This is near 2^24 m, where neighbouring f32 are a metre apart.
    let center = DVec3::new(16_777_000.0, 100.0, -16_777_000.0);
    assert_conforms(&expressions, &random_points(500, center, 20.0), TOLERANCE_FAR_AWAY);
}

#[test]
fn exact_multiples_leave_no_remainder() {
    let expressions = ["x % y", "floor(x / y) - z", "terrace(-x, y) + x"];
    let mut points = Vec::new();
    for quotient in 1..400 {
        let divisor = quotient % 37 + 1;
        points.push(DVec3::new(f64::from(quotient * divisor), f64::from(divisor), f64::from(quotient)));
    }

    for backend in FAST_BACKENDS {
        let rows = evaluate(backend, builder_with_assets(), &expressions, &points);
        for (row, point) in rows.iter().zip(&points) {
            assert_eq!(*row, [0.0; 3], "{backend} at {point}");
        }
    }
}

#[test]
fn a_product_that_overflows_in_double_float_is_the_largest_f32() {
    // Subtracting a large number asks for double-float.
    let expressions = ["(x * 1e25) * (z * 1e25) - 1000"];
    let points = random_points(200, DVec3::ZERO, 9.0);
    for backend in FAST_BACKENDS {
        let rows = evaluate(backend, builder_with_assets(), &expressions, &points);
        for (row, point) in rows.iter().zip(&points) {
            let expected = f64::from(f32::MAX).copysign(point.x * point.z);
            assert_eq!(*row, [expected], "{backend} at {point}");
        }
    }
}
