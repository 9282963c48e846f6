//! A graded road follows the ground smoothly, is level from side to side, and has no step anywhere.

use crate::common::{FAST_BACKENDS, generator_on};
use crate::places::{assert_heights, assert_refused, heights_at};
use landform::{Backend, Graph, MapGrid, Preview, View};
use serde_json::{Value, json};

/// A graph whose height is the grade of some roads, 8 m wide, over some ground.
fn graded(roads: &[&[[f64; 2]]], arguments: &str) -> Graph {
    let builder = Graph::builder().param("tilt", 0.1).lines("roads", roads, 8.0);
    builder.node("height", &format!("grade(roads, {arguments})")).build().unwrap()
}

#[test]
fn bumps_go_but_an_even_slope_stays_and_is_level_across() {
    // The road is two lines that meet at x = 3, as a map splits a road where its name changes.
    let roads: [&[[f64; 2]]; 2] = [&[[-300.0, 0.0], [3.0, 0.0]], &[[300.0, 0.0], [3.0, 0.0]]];
    let places: Vec<[f64; 2]> = (-400..400).map(|step| [f64::from(step) * 0.37, f64::from(step % 5)]).collect();
    let slope: Vec<f64> = places.iter().map(|[x, _]| 0.1 * x).collect();
    assert_heights(&graded(&roads, "tilt * x + 0.5 * z"), &places, &slope, 0.01, "an even slope");
    assert_heights(&graded(&roads, "tilt * x + 2 * sin(x / 2)"), &places, &slope, 0.1, "bumps");
    assert_heights(&graded(&roads, "2 * sin(x / 20), smoothing = 0"), &[[31.4, 3.0]], &[2.0], 0.01, "no smoothing");
}

#[test]
fn roads_that_overlap_agree_and_others_keep_their_heights() {
    let lane = |z: f64| [[-100.0, z], [100.0, z]];
    let graph = graded(&[&lane(0.0), &lane(6.0), &lane(17.0)], "0.5 * z");
    assert_heights(&graph, &[[0.0, -4.0], [0.0, 3.0], [0.0, 10.0], [0.0, 13.0]], &[1.5, 1.5, 1.5, 8.5], 0.01, "lanes");
}

#[test]
fn there_is_no_step_at_junctions_hairpins_or_between_roads() {
    let hairpins = [[-90.0, -40.0], [20.0, -30.0], [24.0, -24.0], [18.0, -19.0], [-60.0, -8.0], [10.0, 40.0]];
    let graph = graded(
        &[&hairpins, &[[-30.0, -60.0], [-20.0, 30.0]], &[[70.0, -70.0], [60.0, 70.0]], &[[0.0, 80.0]]],
        "0.3 * z + 0.2 * x",
    );
    for backend in FAST_BACKENDS {
        let generator = generator_on(backend, &graph);
        let [coarse, fine] = [401, 801].map(|side| {
            let grid = MapGrid::new(side, side).origin([-100.0; 2]).spacing(200.0 / f64::from(side - 1));
            largest_difference(&generator.heightmap(grid).unwrap().values, side as usize)
        });
        // A step would stay as high at half the spacing. The nearest point's height has one of 19 m.
        assert!(fine < 0.55 * coarse && fine < 1.0, "{backend:?} has differences of {coarse} and {fine} m");
    }
}

/// The largest difference between two neighbouring pixels of a map.
fn largest_difference(heights: &[f32], width: usize) -> f32 {
    let along_rows = heights.chunks(width).flat_map(|row| row.iter().zip(&row[1..]));
    let along_columns = heights.iter().zip(&heights[width..]);
    along_rows.chain(along_columns).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
}

#[test]
fn a_wide_road_far_away_changes_nothing() {
    let streets = (-10..=10).map(|index| f64::from(50 * index));
    let streets = streets.flat_map(|at| [[[at, -500.0], [at, 500.0]], [[-500.0, at], [500.0, at]]]);
    let feature = |kind: &str, points: Value| {
        let geometry = json!({ "type": "LineString", "coordinates": points });
        json!({ "type": "Feature", "properties": { "kind": kind }, "geometry": geometry }).to_string()
    };
    let mut features: Vec<String> = streets.map(|street| feature("street", json!(street))).collect();
    let load = |features: &[String]| {
        let keys = "path = 'a.json', units = 'metres', width = 8, widths = { kind = { runway = 600 } }";
        let builder = Graph::builder().file("a.json", features.concat().into_bytes());
        let builder = builder.asset("roads", &format!("{{ type = 'lines', {keys} }}"));
        builder.node("height", "grade(roads, 30 * sin(x / 9 + 1) * cos(z / 14))").build().unwrap()
    };
    let places: Vec<[f64; 2]> = (-5..=5).map(|step| [f64::from(2 * step), 0.0]).collect();
    let alone = heights_at(&load(&features), &places);
    features.push(feature("runway", json!([[9000, 0], [9000, 50]])));
    assert_heights(&load(&features), &places, &alone, 0.02, "a junction");
}

#[test]
fn a_param_grades_the_roads_again() {
    let mut graph = graded(&[&[[-300.0, 0.0], [300.0, 0.0]]], "tilt * x");
    graph.set_param("tilt", -0.2).unwrap();
    assert_heights(&graph, &[[50.0, 0.0]], &[-10.0], 0.01, "the new tilt");
    let far_away = heights_at(&graph, &[[1e9, -1e9]])[0];
    assert!(far_away.abs() <= 60.0, "{far_away}");
}

#[test]
fn a_grade_needs_no_extent_to_be_previewed() {
    let graph = graded(&[&[[-300.0, 0.0], [300.0, 0.0]]], "20 * fbm(p.xz, size = 100)");
    for view in [View::Solid, View::Map] {
        let picture = Preview::new(view).size(64, 48).run(&generator_on(Backend::Cpu, &graph));
        assert!(picture.is_ok(), "{view:?}: {picture:?}");
    }
}

#[test]
fn bad_arguments_are_refused() {
    let builder = Graph::builder().lines("roads", &[&[[0.0, 0.0]]], 8.0);
    assert_refused(builder.clone().node("height", "grade(roads, y)"), "must not depend on y");
    assert_refused(builder.node("height", "grade(roads, x, smoothing = -1)"), "from 0 to 10000");
}
