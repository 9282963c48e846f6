//! Lines and polygons are the same in every format, and the distance to polygons has the right sign.

use crate::common::{ALL_BACKENDS, assert_near, evaluate, project_path, random_points};
use crate::places::*;
use landform::glam::{DVec2, DVec3, Vec3Swizzles};
use landform::{Graph, GraphBuilder};
use serde_json::{Value, json};

const PLACES: [[f64; 2]; 4] = [[0.0, 0.0], [100.0, 10.0], [-60.0, -150.0], [400.0, 300.0]];

/// A graph whose height is the distance to an asset of lines or of polygons.
fn distance_graph(builder: GraphBuilder, kind: &str, keys: &str) -> GraphBuilder {
    let builder = builder.geo(ORIGIN, None).asset("a", &format!("{{ type = '{kind}', {keys} }}"));
    builder.node("height", &format!("distance_to_{kind}(a)"))
}

#[test]
fn shapefiles_and_geopackages_match_the_geojson_they_were_made_from() {
    let cases = [
        ("lines", "roads.shp", ""),
        ("lines", "roads.shp", "keep = { kind = 'allée' }"),
        ("lines", "roads.shp", "drop = { tunnel = true }"),
        ("lines", "roads.shp", "widths = { kind = { street = 12 } }"),
        ("polygons", "lake.shp", ""),
    ];
    let mut all_distances = Vec::new();
    for (kind, shapefile, keys) in cases {
        let load = |path| distance_graph(with_gdal_files(), kind, &format!("path = '{path}', {keys}")).build().unwrap();
        let expected = heights_at(&load("features.geojson"), &PLACES);
        for path in [shapefile, "features.gpkg"] {
            assert_heights(&load(path), &PLACES, &expected, 0.01, &format!("{path} with `{keys}`"));
        }
        all_distances.push(expected);
    }
    // The origin lies on the street, and in the middle of the lake's island, which is 80.6 m wide.
    assert_near(all_distances[0][0], 0.0, 0.01, "the street");
    assert!(all_distances[1][0] > 50.0 && all_distances[1] == all_distances[2], "{all_distances:?}");
    assert_near(all_distances[4][0], 40.28, 1e-3, "the island");
    assert!(all_distances[4][1] < 0.0, "{all_distances:?}");
}

#[test]
fn geojson_may_name_its_grid_or_have_a_feature_to_a_line() {
    let line = |points: Value| {
        let geometry = json!({ "type": "LineString", "coordinates": points });
        json!({ "type": "Feature", "properties": null, "geometry": geometry })
    };
    // It starts at the origin.
    let in_lambert = json!({
        "type": "FeatureCollection",
        "crs": { "type": "name", "properties": { "name": "urn:ogc:def:crs:EPSG::2154" } },
        "features": [line(json!([[1_055_973.738, 6_302_851.649], [1_056_000, 6_303_000]]))],
    });
    let far = line(json!([[7.43, 43.74], [7.44, 43.74]]));
    let near = line(json!([ORIGIN, [7.44, 43.74]]));
    let files = [
        (in_lambert.to_string(), ""),
        (in_lambert.to_string(), "units = 'metres'"),
        (format!("{far}\r\n{near}\r\n"), ""),
        (format!("\u{1e}{far}\n\u{1e}{near}\n"), ""),
    ];
    for (text, keys) in files {
        let builder = Graph::builder().file("a.json", text.as_bytes());
        let graph = distance_graph(builder, "lines", &format!("path = 'a.json', {keys}")).build().unwrap();
        assert_heights(&graph, &[[0.0, 0.0]], &[0.0], 0.01, &text);
    }
}

#[test]
fn what_is_left_out_or_missing_is_named() {
    let graph = distance_graph(with_gdal_files(), "lines", "path = 'features.gpkg'").build().unwrap();
    assert_warns(&graph, "a `polygons` asset");
    assert_refused(distance_graph(with_gdal_files(), "polygons", "path = 'roads.shp'"), "a `lines` asset");
    assert_refused(
        distance_graph(with_gdal_files(), "lines", "path = 'features.gpkg', layer = 'feature'"),
        "`features`",
    );
    assert_refused(distance_graph(with_gdal_files(), "lines", "path = 'roads.dbf'"), "name the .shp file");

    let alone = Graph::builder().file("a.shp", std::fs::read(project_path("tests/data/places/roads.shp")).unwrap());
    assert_refused(distance_graph(alone.clone(), "lines", "path = 'a.shp'"), ".prj file");
    assert_refused(distance_graph(alone, "lines", "path = 'a.shp', keep = { kind = 'street' }"), ".dbf file");
}

/// The distance to a ring, and whether the point is in it by the even-odd rule.
fn measure_ring(ring: &[DVec2], point: DVec2) -> (f64, bool) {
    let mut distance = f64::MAX;
    let mut is_inside = false;
    for (&start, &end) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let fraction = ((point - start).dot(end - start) / start.distance_squared(end)).clamp(0.0, 1.0);
        distance = distance.min(point.distance(start.lerp(end, fraction)));
        let straddles = (start.y > point.y) != (end.y > point.y);
        is_inside ^= straddles && point.x < start.x + (point.y - start.y) / (end.y - start.y) * (end.x - start.x);
    }
    (distance, is_inside)
}

#[test]
fn overlapping_polygons_with_holes_match_brute_force() {
    // Corners and points have whole coordinates, so that many rays pass exactly through corners.
    let mut rng = fastrand::Rng::with_seed(1);
    let far = DVec3::new(3e6, 0.0, -5e6);
    let mut star = |center: DVec2, radius: f64| -> Vec<DVec2> {
        let turn = if rng.bool() { 0.57 } else { -0.57 };
        let corner = |index| (center + DVec2::from_angle(f64::from(index) * turn) * radius * (1.0 + rng.f64())).round();
        (0..11).map(corner).collect()
    };
    let centers = random_points(13, far, 100.0);
    let polygons: Vec<[Vec<DVec2>; 2]> =
        centers.iter().map(|center| [20.0, 7.0].map(|radius| star(center.xz(), radius))).collect();
    let rings = json!(polygons.as_flattened());
    let points: Vec<DVec3> = random_points(3000, far, 140.0).into_iter().map(DVec3::round).collect();

    for backend in ALL_BACKENDS {
        let builder = Graph::builder().asset("lakes", &format!("{{ type = 'polygons', points = {rings} }}"));
        let distances = evaluate(backend, builder, &["distance_to_polygons(lakes)"], &points).concat();
        for (actual, point) in distances.into_iter().zip(&points) {
            let measures: Vec<_> =
                polygons.iter().map(|rings| rings.each_ref().map(|ring| measure_ring(ring, point.xz()))).collect();
            let distance = measures.iter().flatten().map(|(distance, _)| *distance).fold(f64::MAX, f64::min);
            let is_inside = measures.iter().any(|[(_, in_outline), (_, in_hole)]| *in_outline && !in_hole);
            assert_near(actual, if is_inside { -distance } else { distance }, 2e-5, (backend, point));
        }
    }
}
