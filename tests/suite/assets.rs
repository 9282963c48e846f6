//! Images, masks and lines, from files as other programs write them.

use crate::common::*;
use image::{DynamicImage, ImageBuffer, ImageFormat, Luma, Rgb};
use landform::glam::{DVec2, DVec3};
use landform::{Backend, Graph, MapGrid};

fn encoded(picture: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn pixels(name: &str, bytes: Vec<u8>, keys: &str) -> Vec<f32> {
    let asset = format!("{{ type = 'image', path = '{name}', {keys} }}");
    let graph = Graph::builder().file(name, bytes).asset("t", &asset).node("height", "texture(t)").build().unwrap();
    on(Backend::Cpu, &graph).heightmap(MapGrid::new(3, 2)).unwrap().values
}

#[test]
fn pictures_are_read_at_full_depth() {
    let (codes, wanted) = ([0u16, 1, 2, 300, 40_000, 65_535], [0.0, 1.0, 2.0, 300.0, 40_000.0, 65_535.0]);
    let deep = ImageBuffer::<Luma<u16>, _>::from_raw(3, 2, codes.to_vec()).unwrap();
    assert_eq!(pixels("a.png", encoded(deep, ImageFormat::Png), "range = [0, 65535]"), wanted);
    assert_eq!(pixels("a.r16", bytemuck::cast_slice(&codes).to_vec(), "range = [0, 65535], width = 3"), wanted);
    let coloured = || ImageBuffer::from_fn(3, 2, |x, y| Rgb([9, (x + 10 * y) as u8, 200]));
    assert_eq!(
        pixels("a.png", encoded(coloured(), ImageFormat::Png), "range = [0, 255], channel = 'g', flip_z = true"),
        [10.0, 11.0, 12.0, 0.0, 1.0, 2.0]
    );
    assert!(
        pixels("a.jpg", encoded(coloured(), ImageFormat::Jpeg), "range = [0, 255], channel = 'b'")
            .iter()
            .all(|blue| (blue - 200.0).abs() < 9.0)
    );
}

#[test]
fn holes_are_filled() {
    let bytes = || bytemuck::cast_slice(&[-5.0, f32::NAN, f32::NAN, -5.0, -5.0, 7.0]).to_vec();
    assert_eq!(pixels("a.r32", bytes(), "width = 3, fill = 1"), [-5.0, 1.0, 1.0, -5.0, -5.0, 7.0]);
    assert_eq!(pixels("a.r32", bytes(), "width = 3, fill = 'nearest'"), [-5.0, -5.0, 7.0, -5.0, -5.0, 7.0]);
}

#[test]
fn exported_maps_come_back_in_their_place() {
    let desk = Desk::new();
    for geo in ["[geo]\norigin = [7.42, 43.735]\n", "[geo]\norigin = [7.42, 43.735]\ncrs = 'EPSG:32632'\n"] {
        desk.write("out.toml", format!("{geo}[nodes]\nheight = 'x - 3 * z'"));
        for (file, placement) in [("h.tif", ""), ("h.exr", ", origin = [-40, 10], pixel_size = 2")] {
            desk.run(&format!("heightmap out.toml --size 70x90 --origin -40,10 --spacing 2 -o {file}"));
            desk.write("in.toml", format!("{geo}[assets]\nt = {{ type = 'image', path = '{file}'{placement} }}\n[nodes]\nheight = 'texture(t)'"));
            assert_near(
                desk.run("sample in.toml --node height --at 5,0,151").out.trim().parse().unwrap(),
                -448.0,
                1e-6,
                file,
            );
        }
    }
}

#[test]
fn likely_mistakes_with_real_data_get_a_warning() {
    let desk = Desk::new();
    let geo = |origin: &str| format!("geo = {{ origin = [{origin}], crs = 'EPSG:32632' }}\n");
    desk.write("out.toml", geo("7.42, 43.735") + "nodes.height = 1");
    desk.run("heightmap out.toml --size 9 --spacing 10 -o h.tif");
    desk.write("r.json", r#"{ "type": "LineString", "coordinates": [[7.42, 43.73], [7.43, 43.74]] }"#);
    for (geo, asset, warning) in [
        (String::new(), "type = 'image', path = 'h.tif'", "its tags say 10"),
        (geo("7.42, 43.735"), "type = 'image', path = 'h.tif', pixel_size = 10", "its tags are not read"),
        (geo("9, 47"), "type = 'image', path = 'h.tif'", "km from [geo]'s origin"),
        (geo("43.735, 7.42"), "type = 'lines', path = 'r.json'", "km from [geo]'s origin"),
        (geo("7.42, 43.735"), "type = 'lines', path = 'r.json', drop = { tunel = 'yes' }", "`tunel`"),
    ] {
        desk.write("in.toml", format!("{geo}assets.a = {{ {asset} }}"));
        assert!(desk.run("check in.toml").err.contains(warning), "{asset}");
    }
}

#[test]
fn a_distance_transform_matches_brute_force() {
    let mut random = fastrand::Rng::with_seed(1);
    let mask: Vec<f32> = (0..41 * 29).map(|_| f32::from(random.u8(..) < 4)).collect();
    let place = |pixel: usize| DVec2::new((pixel % 41) as f64, (pixel / 41) as f64) * 2.5;
    let graph = Graph::builder()
        .image("mask", &mask, 41, [0.0; 2], 2.5)
        .node("height", "distance_transform(mask)")
        .build()
        .unwrap();
    for backend in FAST {
        for (pixel, &got) in
            on(backend, &graph).heightmap(MapGrid::new(41, 29).spacing(2.5)).unwrap().values.iter().enumerate()
        {
            let distances =
                (0..mask.len()).filter(|&other| mask[other] != 0.0).map(|other| place(other).distance(place(pixel)));
            assert_near(got.into(), distances.fold(f64::MAX, f64::min), 1e-6, pixel);
        }
    }
}

#[test]
fn the_tree_of_lines_matches_brute_force() {
    let ends = random_points(1500, DVec3::ZERO, 500.0);
    let segments: Vec<[[f64; 2]; 2]> = ends.iter().map(|at| [[at.x, at.z], [at.x + at.y / 9.0, at.z + 7.0]]).collect();
    let (lines, points): (Vec<&[[f64; 2]]>, _) =
        (segments.iter().map(|ends| &ends[..]).collect(), random_points(300, DVec3::X, 700.0));
    for backend in ALL {
        for (got, point) in
            evaluate(backend, Graph::builder().lines("l", &lines, 0.0), &["distance_to_lines(l)"], &points)
                .iter()
                .zip(&points)
        {
            let distances = segments.iter().map(|ends| {
                let (from, along) =
                    (DVec2::new(point.x, point.z) - DVec2::from(ends[0]), DVec2::from(ends[1]) - DVec2::from(ends[0]));
                from.distance(along * (from.dot(along) / along.length_squared()).clamp(0.0, 1.0))
            });
            assert_near(got[0], distances.fold(f64::MAX, f64::min), 2e-5, (backend, point));
        }
    }
}

#[test]
fn geojson_is_projected_filtered_and_widened() {
    let road = |kind: &str, longitude: f64| {
        let geometry =
            serde_json::json!({ "type": "LineString", "coordinates": [[longitude, -0.01], [longitude, 0.01]] });
        serde_json::json!({ "type": "Feature", "properties": { "highway": kind }, "geometry": geometry })
    };
    let roads =
        serde_json::json!({ "type": "FeatureCollection", "features": [road("primary", 0.001), road("path", 0.0)] });
    let builder = Graph::builder().file("r.geojson", format!("\u{feff}{roads:#}").replace('\n', "\r\n").into_bytes());
    let builder = builder.asset("r", "{ type = 'lines', path = 'r.geojson', drop = { highway = ['path'] }, widths = { highway = { primary = 12 } } }");
    assert!(builder.clone().node("height", "distance_to_lines(r)").build().unwrap_err().to_string().contains("[geo]"));
    // A degree of the equator is 111,319.49 m.
    let distance = evaluate(Backend::Cpu, builder.geo([0.0, 0.0], None), &["distance_to_lines(r)"], &[DVec3::ZERO]);
    assert_near(distance[0][0], 111.319 - 6.0, 1e-4, "the distance");
}

#[test]
fn a_turtle_draws_an_lsystem() {
    let tree = "{ type = 'lsystem', axiom = 'A', rules = { A = 'F[+F]fG' }, iterations = 1, angle = 90, step = 2 }";
    let points = [[-3.0, 2.0, 0.0], [0.0, 3.0, 0.0], [0.0, 5.0, 4.0]].map(DVec3::from);
    let distances =
        evaluate(Backend::Reference, Graph::builder().asset("t", tree), &["distance_to_lines(t, p)"], &points).concat();
    distances.into_iter().zip([1.0, 1.0, 4.0]).for_each(|(got, wanted)| assert_near(got, wanted, 1e-6, "a distance"));
}

#[test]
fn bad_assets_are_named_with_their_cause() {
    let whole = encoded(image::GrayImage::from_fn(64, 64, |x, y| Luma([(x * y * 7) as u8])), ImageFormat::Png);
    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 40_000, 40_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0x78, 1])
        .unwrap();
    let cases = [
        ("cut.png", whole[..whole.len() / 2].to_vec(), "cut.png"),
        ("huge.png", huge, "2^30"),
        ("odd.r16", vec![0; 60], "width"),
        ("blank.r16", vec![0; 32], "all its pixels are zero"),
    ];
    for (name, bytes, cause) in cases {
        let builder = Graph::builder().file(name, bytes).asset("t", &format!("{{ type = 'image', path = '{name}' }}"));
        let error = builder.node("height", "distance_transform(t)").build().unwrap_err();
        assert!(error.is_bad_input() && error.to_string().contains(cause), "{error}");
    }
}
