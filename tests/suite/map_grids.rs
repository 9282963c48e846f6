//! A file on any map grid lies where PROJ puts it. The expected coordinates come from PROJ 9.5, without grid files.

use crate::common::{ALL_BACKENDS, assert_near, evaluate};
use crate::places::*;
use landform::Graph;
use landform::glam::DVec3;

/// An EPSG code, a longitude and a latitude, the coordinates of that place, and the size of a pixel of about a metre.
const GRIDS: [(u32, [f64; 2], [f64; 2], f64); 9] = [
    (27700, [-3.2, 54.5], [322_383.556, 512_293.593], 1.0),
    (2154, [7.42, 43.735], [1_055_973.738, 6_302_851.649], 1.0),
    (2232, [-105.3, 39.5], [3_056_436.841, 1_607_065.919], 3.0),
    (5514, [15.0, 50.0], [-703_011.882, -1_058_147.274], 1.0),
    (21781, [8.0, 47.0], [642_695.420, 205_590.522], 1.0),
    (28992, [5.0, 52.0], [128_410.085, 445_806.509], 1.0),
    (3413, [-45.0, 70.0], [0.0, -2_187_927.649], 1.0),
    (3857, [7.42, 43.735], [825_990.622, 5_424_523.989], 1.0),
    (4267, [-105.3, 40.0], [-105.299_418_333_6, 40.000_025_933_9], 1e-5),
];

#[test]
fn national_grids_put_the_origin_in_its_place() {
    for (code, origin, [east, north], cell) in GRIDS {
        // One file holds the pixels east of the origin, and one those north of it.
        for axis in [0, 1] {
            let from_origin = |x: f64, y: f64| [x - east, y - north][axis] / cell;
            let file = ascii_grid([21, 21], [east - 10.0 * cell, north + 10.0 * cell], cell, from_origin);
            let builder = Graph::builder().geo(origin, None).file("a.asc", file);
            let graph = with_elevation(builder, &format!("path = 'a.asc', crs = 'EPSG:{code}'")).build().unwrap();
            assert_heights(&graph, &[[0.0, 0.0]], &[0.0], 0.2, &format!("EPSG:{code}"));
        }
    }
}

#[test]
fn a_square_degree_is_placed_right_to_its_corners() {
    // A column and a row, and that pixel's x and z.
    let pixels = [
        ([30.0, 40.0], [-38_119.281, -51_959.649]),
        ([1150.0, 77.0], [36_800.783, -48_526.150]),
        ([200.0, 1180.0], [-27_172.986, 53_643.332]),
    ];
    let points = pixels.map(|(_, [x, z])| DVec3::new(x, 0.0, z));
    let builder = Graph::builder()
        .geo([7.5, 43.5], None)
        .file("columns/N43E007.hgt", srtm_tile(|column, _| column))
        .file("rows/n43e007.SRTMGL3.hgt", srtm_tile(|_, row| row))
        .asset("columns", "{ type = 'elevation', path = 'columns/*' }")
        .asset("rows", "{ type = 'elevation', path = 'rows/*' }");
    for backend in ALL_BACKENDS {
        let expressions = ["texture(columns)", "texture(rows)", "texture(columns, p.xz + 20, 'nearest')"];
        for (values, ([column, row], _)) in evaluate(backend, builder.clone(), &expressions, &points).iter().zip(pixels)
        {
            assert!((values[0] - column).abs().max((values[1] - row).abs()) < 0.002, "{backend:?} gives {values:?}");
            // The pixels are not resampled, so classes stay whole.
            assert_eq!(values[2], column, "{backend:?}");
        }
    }
}

#[test]
fn the_origin_is_the_middle_of_the_only_elevation() {
    let implied =
        |name: &str| with_elevation(with_gdal_files(), &format!("path = '{name}'")).build().unwrap().implied_geo();
    assert_eq!(implied("lzw.tif").unwrap(), "[geo]\norigin = [7.4204832, 43.7347045]\ncrs = \"EPSG:32632\"\n");
    // This file defines its grid itself.
    assert_eq!(implied("albers.tif").unwrap(), "[geo]\norigin = [7.879088, 46.5272482]\n");

    let two =
        with_elevation(with_gdal_files(), "path = 'lzw.tif'").asset("b", "{ type = 'elevation', path = 'zstd.tif' }");
    assert_refused(two.clone(), "origin = [7.4204832, 43.7347045]");
    assert_eq!(two.geo(ORIGIN, None).build().unwrap().implied_geo(), None);
}

#[test]
fn a_world_file_places_a_turned_image() {
    // The columns run south, and the rows run east.
    let pixels: [u16; 4] = [1, 2, 3, 4];
    let builder = Graph::builder()
        .geo([3.0, 0.0], Some("EPSG:32631"))
        .file("a.r16", pixels.map(u16::to_be_bytes).concat())
        .asset("t", "{ type = 'image', path = 'a.r16', range = [0, 65535], byte_order = 'big' }")
        .node("height", "texture(t)");
    assert_warns(&builder.clone().build().unwrap(), "does not say where it lies");

    let graph = builder.file("a.wld", b"0\n-10\n10\n0\n500000\n0\n".as_slice()).build().unwrap();
    for (height, expected) in
        heights_at(&graph, &[[0.0, 10.0], [10.0, 0.0], [5.0, 5.0]]).into_iter().zip([2.0, 3.0, 2.5])
    {
        assert_near(height, expected, 1e-3, "a turned image");
    }
    assert_warns(&graph, "taken to be in EPSG:32631");
}

#[test]
fn a_grid_that_cannot_be_handled_is_refused_by_name() {
    // This one counts its longitudes from Paris.
    let builder = Graph::builder().file("a.asc", ascii_grid([2, 2], [6e5, 22e5], 10.0, |_, _| 0.0));
    let builder = with_elevation(builder, "path = 'a.asc', crs = 'EPSG:27572'");
    for phrase in ["EPSG:27572", "gdalwarp", "-dstnodata"] {
        assert_refused(builder.clone(), phrase);
        assert_refused(builder.clone().geo(ORIGIN, None), phrase);
    }
    assert_refused(Graph::builder().geo([-105.3, 39.5], Some("EPSG:2232")), "not a map grid in metres");
    assert_refused(Graph::builder().geo(ORIGIN, Some("EPSG:4326")), "not a map grid in metres");
}
