//! Images, masks and lines are read from files as other programs write them.

use crate::common::{ALL_BACKENDS, FAST_BACKENDS, assert_near, evaluate, generator_on, random_points};
use crate::scratch::ScratchDir;
use image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, Rgb};
use landform::glam::{DVec2, DVec3};
use landform::{Backend, Graph, MapGrid};
use serde_json::{Value, json};

fn encode(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Loads a file of 3 by 2 pixels as an image asset, and gives its values. `keys` are added to the asset's table.
fn load_pixels(file_name: &str, bytes: &[u8], keys: &str) -> Vec<f32> {
    let asset = format!("{{ type = 'image', path = '{file_name}', {keys} }}");
    let builder = Graph::builder().file(file_name, bytes).asset("t", &asset);
    let graph = builder.node("height", "texture(t)").build().unwrap();
    generator_on(Backend::Cpu, &graph).heightmap(MapGrid::new(3, 2)).unwrap().values
}

#[test]
fn pictures_are_read_at_full_depth() {
    let codes = [0u16, 1, 2, 300, 40_000, 65_535];
    let expected = [0.0, 1.0, 2.0, 300.0, 40_000.0, 65_535.0];

    let picture = ImageBuffer::<Luma<u16>, _>::from_raw(3, 2, codes.to_vec()).unwrap();
    let png = encode(picture, ImageFormat::Png);
    assert_eq!(load_pixels("a.png", &png, "range = [0, 65535]"), expected);

    let raw = bytemuck::cast_slice(&codes);
    assert_eq!(load_pixels("a.r16", raw, "range = [0, 65535], width = 3"), expected);
}

#[test]
fn one_channel_of_a_coloured_picture_is_read() {
    let picture = ImageBuffer::from_fn(3, 2, |x, y| Rgb([9, (x + 10 * y) as u8, 200]));

    let png = encode(picture.clone(), ImageFormat::Png);
    let greens = load_pixels("a.png", &png, "range = [0, 255], channel = 'g', flip_z = true");
    assert_eq!(greens, [10.0, 11.0, 12.0, 0.0, 1.0, 2.0]);

    let jpeg = encode(picture, ImageFormat::Jpeg);
    let blues = load_pixels("a.jpg", &jpeg, "range = [0, 255], channel = 'b'");
    assert!(blues.iter().all(|blue| (blue - 200.0).abs() < 9.0), "{blues:?}");
}

#[test]
fn holes_are_filled() {
    let heights = [-5.0, f32::NAN, f32::NAN, -5.0, -5.0, 7.0];
    let raw = bytemuck::cast_slice(&heights);
    assert_eq!(load_pixels("a.r32", raw, "width = 3, fill = 1"), [-5.0, 1.0, 1.0, -5.0, -5.0, 7.0]);
    assert_eq!(load_pixels("a.r32", raw, "width = 3, fill = 'nearest'"), [-5.0, -5.0, 7.0, -5.0, -5.0, 7.0]);
}

#[test]
fn exported_maps_come_back_in_their_place() {
    let dir = ScratchDir::new();
    for geo in ["[geo]\norigin = [7.42, 43.735]\n", "[geo]\norigin = [7.42, 43.735]\ncrs = 'EPSG:32632'\n"] {
        dir.write("out.toml", format!("{geo}[nodes]\nheight = 'x - 3 * z'"));
        // A GeoTIFF holds its own placement, and an EXR needs it spelled out.
        for (file, placement) in [("h.tif", ""), ("h.exr", ", origin = [-40, 10], pixel_size = 2")] {
            dir.run(&format!("heightmap out.toml --size 70x90 --origin -40,10 --spacing 2 -o {file}"));
            let asset = format!("{{ type = 'image', path = '{file}'{placement} }}");
            dir.write("in.toml", format!("{geo}[assets]\nt = {asset}\n[nodes]\nheight = 'texture(t)'"));

            let height = dir.run("sample in.toml --node height --at 5,0,151").stdout.trim().parse().unwrap();
            assert_near(height, -448.0, 1e-6, (file, geo));
        }
    }
}

#[test]
fn likely_mistakes_with_real_data_get_a_warning() {
    let dir = ScratchDir::new();
    let geo_at = |origin: &str| format!("geo = {{ origin = [{origin}], crs = 'EPSG:32632' }}\n");
    dir.write("out.toml", geo_at("7.42, 43.735") + "nodes.height = 1");
    dir.run("heightmap out.toml --size 9 --spacing 10 -o h.tif");
    dir.write("r.json", r#"{ "type": "LineString", "coordinates": [[7.42, 43.73], [7.43, 43.74]] }"#);

    let cases = [
        (String::new(), "type = 'image', path = 'h.tif'", "its tags say 10"),
        (geo_at("7.42, 43.735"), "type = 'image', path = 'h.tif', pixel_size = 10", "its tags are not read"),
        (geo_at("9, 47"), "type = 'image', path = 'h.tif'", "km from [geo]'s origin"),
        (geo_at("43.735, 7.42"), "type = 'lines', path = 'r.json'", "km from [geo]'s origin"),
        (geo_at("7.42, 43.735"), "type = 'lines', path = 'r.json', drop = { tunel = 'yes' }", "`tunel`"),
    ];
    for (geo, asset, warning) in cases {
        dir.write("in.toml", format!("{geo}assets.a = {{ {asset} }}"));
        let warnings = dir.run("check in.toml").stderr;
        assert!(warnings.contains(warning), "{geo}{asset}: {warnings}");
    }
}

#[test]
fn a_distance_transform_matches_brute_force() {
    const WIDTH: usize = 41;
    const HEIGHT: usize = 29;
    const PIXEL_SIZE: f64 = 2.5;
    let mut rng = fastrand::Rng::with_seed(1);
    let mask: Vec<f32> = (0..WIDTH * HEIGHT).map(|_| f32::from(rng.u8(..) < 4)).collect();
    let position = |pixel: usize| DVec2::new((pixel % WIDTH) as f64, (pixel / WIDTH) as f64) * PIXEL_SIZE;
    let marked: Vec<DVec2> = (0..mask.len()).filter(|&pixel| mask[pixel] != 0.0).map(position).collect();
    let graph = Graph::builder()
        .image("mask", &mask, WIDTH as u32, [0.0; 2], PIXEL_SIZE)
        .node("height", "distance_transform(mask)")
        .build()
        .unwrap();
    let grid = MapGrid::new(WIDTH as u32, HEIGHT as u32).spacing(PIXEL_SIZE);

    for backend in FAST_BACKENDS {
        let map = generator_on(backend, &graph).heightmap(grid).unwrap();
        for (pixel, &actual) in map.values.iter().enumerate() {
            let nearest = marked.iter().map(|mark| mark.distance(position(pixel))).fold(f64::MAX, f64::min);
            assert_near(actual.into(), nearest, 1e-6, (backend, pixel));
        }
    }
}

fn distance_to_segment(point: DVec2, segment: [[f64; 2]; 2]) -> f64 {
    let [start, end] = segment.map(DVec2::from);
    let offset = point - start;
    let direction = end - start;
    let fraction = (offset.dot(direction) / direction.length_squared()).clamp(0.0, 1.0);
    offset.distance(direction * fraction)
}

#[test]
fn the_tree_of_lines_matches_brute_force() {
    // A random point's x and z start a segment, and its y slants it.
    let segment_from = |point: DVec3| [[point.x, point.z], [point.x + point.y / 9.0, point.z + 7.0]];
    let segments: Vec<[[f64; 2]; 2]> = random_points(1500, DVec3::ZERO, 500.0).into_iter().map(segment_from).collect();
    let lines: Vec<&[[f64; 2]]> = segments.iter().map(|segment| segment.as_slice()).collect();
    let points = random_points(300, DVec3::X, 700.0);

    for backend in ALL_BACKENDS {
        let builder = Graph::builder().lines("l", &lines, 0.0);
        let distances = evaluate(backend, builder, &["distance_to_lines(l)"], &points).concat();
        for (actual, point) in distances.into_iter().zip(&points) {
            let xz = DVec2::new(point.x, point.z);
            let nearest = segments.iter().map(|&segment| distance_to_segment(xz, segment)).fold(f64::MAX, f64::min);
            assert_near(actual, nearest, 2e-5, (backend, point));
        }
    }
}

/// A GeoJSON feature for a short road that crosses the equator from south to north.
fn road_feature(kind: &str, longitude: f64) -> Value {
    let geometry = json!({ "type": "LineString", "coordinates": [[longitude, -0.01], [longitude, 0.01]] });
    json!({ "type": "Feature", "properties": { "highway": kind }, "geometry": geometry })
}

#[test]
fn geojson_is_projected_filtered_and_widened() {
    let features = [road_feature("primary", 0.001), road_feature("path", 0.0)];
    let roads = json!({ "type": "FeatureCollection", "features": features });
    // The file has a byte order mark and CRLF line endings.
    let text = format!("\u{feff}{roads:#}").replace('\n', "\r\n");
    let asset = "{ type = 'lines', path = 'r.geojson', drop = { highway = ['path'] }, \
                 widths = { highway = { primary = 12 } } }";
    let builder = Graph::builder().file("r.geojson", text.into_bytes()).asset("r", asset);

    let without_geo = builder.clone().node("height", "distance_to_lines(r)").build().unwrap_err();
    assert!(without_geo.to_string().contains("[geo]"), "{without_geo}");

    // A degree of the equator is 111,319.49 m, and the road's edge is 6 m from its middle.
    let distances = evaluate(Backend::Cpu, builder.geo([0.0, 0.0], None), &["distance_to_lines(r)"], &[DVec3::ZERO]);
    assert_near(distances[0][0], 111.319 - 6.0, 1e-4, "the distance");
}

#[test]
fn a_turtle_draws_an_lsystem() {
    let tree = "{ type = 'lsystem', axiom = 'A', rules = { A = 'F[+F]fG' }, iterations = 1, angle = 90, step = 2 }";
    let points = [[-3.0, 2.0, 0.0], [0.0, 3.0, 0.0], [0.0, 5.0, 4.0]].map(DVec3::from);
    let expected = [1.0, 1.0, 4.0];

    let builder = Graph::builder().asset("t", tree);
    let distances = evaluate(Backend::Reference, builder, &["distance_to_lines(t, p)"], &points).concat();
    for (index, point) in points.iter().enumerate() {
        assert_near(distances[index], expected[index], 1e-6, point);
    }
}

#[test]
fn bad_assets_are_named_with_their_cause() {
    let whole_png = encode(GrayImage::from_fn(64, 64, |x, y| Luma([(x * y * 7) as u8])), ImageFormat::Png);
    let half_png = whole_png[..whole_png.len() / 2].to_vec();

    // This file's header claims far more pixels than it holds.
    let mut huge_png = Vec::new();
    let mut writer = png::Encoder::new(&mut huge_png, 40_000, 40_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0x78, 1]).unwrap();
    drop(writer);

    let cases = [
        ("cut.png", half_png, "cut.png"),
        ("huge.png", huge_png, "2^30"),
        ("odd.r16", vec![0; 60], "width"),
        ("blank.r16", vec![0; 32], "all its pixels are zero"),
    ];
    for (name, bytes, cause) in cases {
        let builder = Graph::builder().file(name, bytes).asset("t", &format!("{{ type = 'image', path = '{name}' }}"));
        let error = builder.node("height", "distance_transform(t)").build().unwrap_err();
        assert!(error.is_bad_input(), "{name}: {error:?}");
        assert!(error.to_string().contains(cause), "{name}: {error}");
    }
}
