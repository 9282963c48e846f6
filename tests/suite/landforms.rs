//! Gullies, dunes, ridges and tubes have the shapes that the manual promises.

use crate::common::{ALL_BACKENDS, assert_near, evaluate, generator_on, random_points};
use landform::glam::DVec3;
use landform::{Backend, Graph, GraphBuilder, MapGrid};

/// The pixels on each side of a map.
const SIDE: usize = 256;

/// A square map of an expression, row by row.
fn map(expression: &str, spacing: f64) -> Vec<f32> {
    let graph = Graph::builder().node("height", expression).build().unwrap();
    let grid = MapGrid::new(SIDE as u32, SIDE as u32).spacing(spacing);
    generator_on(Backend::Cpu, &graph).heightmap(grid).unwrap().values
}

fn steps_along_x(map: &[f32]) -> Vec<f32> {
    map.chunks(SIDE).flat_map(|row| row.windows(2)).map(|pair| pair[1] - pair[0]).collect()
}

fn steps_along_z(map: &[f32]) -> Vec<f32> {
    map.iter().zip(&map[SIDE..]).map(|(first, second)| second - first).collect()
}

fn mean_magnitude(values: &[f32]) -> f32 {
    values.iter().map(|value| value.abs()).sum::<f32>() / values.len() as f32
}

fn max_magnitude(values: &[f32]) -> f32 {
    values.iter().map(|value| value.abs()).fold(0.0, f32::max)
}

fn with_path(points: &str) -> GraphBuilder {
    Graph::builder().asset("way", &format!("{{ type = 'path', points = {points} }}"))
}

#[test]
fn gullies_run_downhill() {
    let on_x_slope = map("gullies(x / 2, size = 100, octaves = 1) - x / 2", 4.0);
    let on_z_slope = map("gullies(z / 2, size = 100, octaves = 1) - z / 2", 4.0);
    assert!(mean_magnitude(&steps_along_z(&on_x_slope)) > 2.0 * mean_magnitude(&steps_along_x(&on_x_slope)));
    assert!(mean_magnitude(&steps_along_x(&on_z_slope)) > 2.0 * mean_magnitude(&steps_along_z(&on_z_slope)));
}

#[test]
fn gullies_stay_within_their_depth() {
    let deepest = max_magnitude(&map("gullies(2 * x, size = 50, depth = 0.2, octaves = 8) - 2 * x", 4.0));
    assert!((5.0..=10.0).contains(&deepest), "{deepest}");
}

#[test]
fn gullies_spare_a_plain_right_up_to_the_hill() {
    let change = map("(gullies(max(x + z - 300, 7)) - 7) * (x + z <= 307)", 1.0);
    assert_eq!(max_magnitude(&change), 0.0);
}

#[test]
fn gullies_and_dunes_are_continuous() {
    // A jump would stay as high when the samples move closer together, and so look ever steeper.
    for expression in ["gullies(9 * simplex(p.xz, size = 40), size = 10)", "dunes(size = 5)"] {
        let steepest = max_magnitude(&map(&format!("length(gradient({expression}, step = 0.004))"), 0.21));
        assert!(steepest < 8.0, "{expression} has a slope of {steepest}");
    }
}

#[test]
fn dunes_rise_gently_with_the_wind_and_fall_steeply() {
    let rising_share = |steps: Vec<f32>| steps.iter().filter(|&&step| step > 0.0).count() as f64 / steps.len() as f64;
    assert!(rising_share(steps_along_x(&map("dunes()", 2.0))) > 0.65);
    assert!(rising_share(steps_along_z(&map("dunes(direction = [0, -5])", 2.0))) < 0.35);
}

#[test]
fn dunes_and_ridges_fill_most_of_the_unit_range() {
    for expression in ["dunes()", "ridged_multifractal(p.xz, size = 200)"] {
        let values = map(expression, 4.0);
        let lowest = values.iter().copied().fold(f32::MAX, f32::min);
        let highest = max_magnitude(&values);
        assert!((0.0..0.1).contains(&lowest), "{expression} falls to {lowest}");
        assert!((0.85..=1.0).contains(&highest), "{expression} rises to {highest}");
    }
}

#[test]
fn a_tube_curves_through_its_points() {
    // The points lie on a circle of radius 100, 30° apart. A chord between two would miss the circle by 3.4 m.
    let on_circle = |degrees: f64| 100.0 * DVec3::new(degrees.to_radians().cos(), 0.0, degrees.to_radians().sin());
    let points: Vec<[f64; 4]> = (0..8).map(|index| on_circle(30.0 * f64::from(index)).extend(5.0).into()).collect();
    for backend in ALL_BACKENDS {
        let samples = [on_circle(90.0), on_circle(105.0)];
        let rows = evaluate(backend, with_path(&format!("{points:?}")), &["tube(way)"], &samples);
        assert_near(rows[0][0], -5.0, 1e-5, backend);
        assert_near(rows[1][0], -5.0, 0.05, backend);
    }
}

#[test]
fn the_longest_path_is_precise_far_away() {
    // Its radii change fast enough that some balls swallow their neighbours.
    let center = DVec3::new(16_777_000.3, 100.0, -16_777_000.7);
    let mut points = Vec::new();
    for (index, point) in random_points(256, center, 30.0).into_iter().enumerate() {
        let radius = if index % 50 == 7 { 25.0 } else { (index % 3) as f64 };
        points.push(point.extend(radius).to_array());
    }
    let path = with_path(&format!("{points:?}"));
    let samples = random_points(200, center + 1.0, 60.0);

    let expected = evaluate(Backend::Reference, path.clone(), &["tube(way)"], &samples).concat();
    for backend in [Backend::Cpu, Backend::Gpu] {
        let actual = evaluate(backend, path.clone(), &["tube(way)"], &samples).concat();
        for (index, sample) in samples.iter().enumerate() {
            assert_near(actual[index], expected[index], 1e-4, (backend, sample));
        }
    }
}

#[test]
fn a_bad_path_is_refused() {
    let too_many: Vec<[i32; 4]> = (0..257).map(|x| [x, 0, 0, 1]).collect();
    let too_many = format!("{too_many:?}");
    let cases = [
        ("[[0, 0, 0, 1]]", "from 2 points"),
        (too_many.as_str(), "limit of 256"),
        ("[[0, 0, 0, 1], [5, 0, 0]]", "[x, y, z, radius]"),
        ("[[0, 0, 0, 1], [5, 0, 0, -1]]", "radius of 0 or more"),
        ("[[0, 0, 0, 1], [0, 0, 0, 2]]", "the one before"),
        ("[[0, 0, 0, 1], [1e12, 0, 0, 1]]", "limit of ±1e9"),
    ];
    for (points, cause) in cases {
        let error = with_path(points).node("density", "tube(way)").build().unwrap_err();
        assert!(error.to_string().contains(cause), "{cause}: {error}");
    }
}

#[test]
fn a_graph_s_own_names_win_over_built_in_ones() {
    let builder = Graph::builder()
        .function("band", &["a"], &[], "a + 1")
        .function("smoothMin", &["a"], &[], "a + 2")
        .param("tan", 5.0)
        .node("dunes", "7");
    let rows = evaluate(Backend::Cpu, builder, &["[band(1), smooth_min(1), tan, dunes]"], &[DVec3::ZERO]);
    assert!(rows[0].windows(4).any(|values| values == [2.0, 3.0, 5.0, 7.0]), "{rows:?}");
}
