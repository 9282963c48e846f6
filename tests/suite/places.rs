//! Helpers for the tests of real places: made-up files, and the graphs that read them.

use crate::common::{generator_on, project_path};
use landform::glam::DVec3;
use landform::{Backend, Graph, GraphBuilder};

/// The longitude and latitude that the made-up files lie around.
pub const ORIGIN: [f64; 2] = [7.42, 43.735];

/// A builder that holds every file in `tests/data/places`, whose README says what they are.
pub fn with_gdal_files() -> GraphBuilder {
    let mut builder = Graph::builder();
    for entry in project_path("tests/data/places").read_dir().unwrap() {
        let path = entry.unwrap().path();
        builder = builder.file(path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
    }
    builder
}

/// Adds an `elevation` asset with these keys, and makes that the height.
pub fn with_elevation(builder: GraphBuilder, keys: &str) -> GraphBuilder {
    builder.asset("dem", &format!("{{ type = 'elevation', {keys} }}")).node("height", "texture(dem)")
}

/// The node `height` at each x and z, on the CPU.
pub fn heights_at(graph: &Graph, places: &[[f64; 2]]) -> Vec<f64> {
    let points: Vec<DVec3> = places.iter().map(|&[x, z]| DVec3::new(x, 0.0, z)).collect();
    generator_on(Backend::Cpu, graph).sample(&["height"], &points).unwrap()
}

#[track_caller]
pub fn assert_heights(graph: &Graph, places: &[[f64; 2]], expected: &[f64], tolerance: f64, case: &str) {
    let heights = heights_at(graph, places);
    let are_near = heights.iter().zip(expected).all(|(height, expected)| (height - expected).abs() <= tolerance);
    assert!(are_near && heights.len() == expected.len(), "{case} gives {heights:?}, not {expected:?}");
}

#[track_caller]
pub fn assert_refused(builder: GraphBuilder, phrase: &str) {
    let error = builder.build().unwrap_err();
    assert!(error.is_bad_input() && error.to_string().contains(phrase), "`{phrase}` is not in: {error}");
}

#[track_caller]
pub fn assert_warns(graph: &Graph, phrase: &str) {
    let warnings = graph.warnings();
    assert!(warnings.iter().any(|warning| warning.message.contains(phrase)), "`{phrase}` is not in {warnings:?}");
}

/// An ASCII grid whose first pixel has its centre at `north_west`. `height` takes a pixel's two coordinates.
pub fn ascii_grid(size: [usize; 2], north_west: [f64; 2], cell: f64, height: impl Fn(f64, f64) -> f64) -> Vec<u8> {
    let [columns, rows] = size;
    let [west, north] = north_west;
    let south = north - (rows - 1) as f64 * cell;
    let mut text = format!("ncols {columns}\nnrows {rows}\nxllcenter {west}\nyllcenter {south}\ncellsize {cell}\n");
    for row in 0..rows {
        for column in 0..columns {
            text += &format!("{} ", height(west + column as f64 * cell, north - row as f64 * cell));
        }
        text += "\n";
    }
    text.into_bytes()
}

/// An SRTM tile of 1201² pixels. `height` takes a column and a row.
pub fn srtm_tile(height: impl Fn(i16, i16) -> i16) -> Vec<u8> {
    let pixels = (0..1201).flat_map(|row| (0..1201).map(move |column| (column, row)));
    pixels.flat_map(|(column, row)| height(column, row).to_be_bytes()).collect()
}
