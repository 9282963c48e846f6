//! One file of elevation gives its heights in metres, in every format and however it marks its holes.

use crate::common::project_path;
use crate::places::*;
use crate::scratch::ScratchDir;
use image::{ImageBuffer, ImageFormat, Luma, Rgb};
use landform::Graph;
use tiff::encoder::{Compression, TiffEncoder, colortype::GrayI16};

/// The centres of some pixels of the files that GDAL wrote, which are centred on the origin, and their heights.
/// The first pixel lies in the corner that some of the files leave out.
const PLACES: [[f64; 2]; 3] = [[-145.0, -145.0], [5.0, 5.0], [195.0, 175.0]];
const HEIGHTS: [f64; 3] = [409.0, 424.0, 447.0];

fn gdal_file(name: &str, keys: &str) -> Graph {
    with_elevation(with_gdal_files(), &format!("path = '{name}', {keys}")).build().unwrap()
}

fn png(picture: impl Into<image::DynamicImage>) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    picture.into().write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn every_kind_of_tiff_gives_the_same_heights() {
    for name in ["lzw", "zstd", "lerc_big_endian", "half", "min_is_white", "four_bands", "scaled"] {
        let graph = gdal_file(&format!("{name}.tif"), "");
        assert_heights(&graph, &PLACES, &HEIGHTS, 0.01, name);
        assert_eq!(graph.warnings(), [], "{name}");
    }
    assert_heights(&gdal_file("four_bands.tif", "channel = 'a'"), &PLACES, &HEIGHTS, 0.01, "the fourth band");
    assert_heights(&gdal_file("fax.tif", ""), &PLACES, &[0.0, 1.0, 1.0], 0.01, "a fax");
    assert_heights(&gdal_file("feet.tif", ""), &PLACES, &HEIGHTS.map(|feet| feet * 1200.0 / 3937.0), 0.01, "feet");
}

#[test]
fn a_last_strip_that_is_padded_is_read() {
    // The file is written with four rows in its one strip, and its header is then changed to say three.
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Deflate(Default::default()));
    encoder.write_image::<GrayI16>(1, 4, &[5, 6, 7, 0]).unwrap();
    let mut bytes = file.into_inner();
    let image_length = [1, 1, 4, 0, 1, 0, 0, 0, 4];
    let entry = bytes.windows(image_length.len()).position(|entry| entry == image_length).unwrap();
    bytes[entry + 8] = 3;

    let builder = Graph::builder().file("a.tif", bytes).asset("t", "{ type = 'image', path = 'a.tif' }");
    let graph = builder.node("height", "texture(t)").build().unwrap();
    assert_heights(&graph, &[[0.0, 0.0], [0.0, 2.0], [0.0, 3.0]], &[5.0, 7.0, 7.0], 0.0, "the strip");
}

#[test]
fn stray_pointers_beside_the_picture_are_ignored() {
    // The directory follows the header, with entries of 12 bytes. Its last entry is the no-data value.
    let whole = std::fs::read(project_path("tests/data/places/lzw.tif")).unwrap();
    let next_directory = 10 + 12 * usize::from(whole[8]);
    let last_entry = next_directory - 12;
    let with_stray_pointer = |at: usize, last_tag: u16| {
        let mut bytes = whole.clone();
        bytes[last_entry..][..2].copy_from_slice(&last_tag.to_le_bytes());
        bytes[at..][..4].copy_from_slice(&999_999u32.to_le_bytes());
        with_elevation(Graph::builder().file("a.tif", bytes), "path = 'a.tif'")
    };
    for at in [next_directory, last_entry + 8] {
        assert_heights(&with_stray_pointer(at, 50_000).build().unwrap(), &PLACES, &HEIGHTS, 0.01, "a stray pointer");
    }
    assert_refused(with_stray_pointer(last_entry + 8, 42_113), "damaged");
}

#[test]
fn an_alpha_can_be_read_as_stored() {
    for channel in ["a", "g"] {
        let keys = format!("path = 'alpha.tif', pixel_size = 1, range = [0, 65535], channel = '{channel}'");
        let asset = format!("{{ type = 'image', {keys} }}");
        let graph = with_gdal_files().asset("t", &asset).node("height", "texture(t)").build().unwrap();
        assert_heights(&graph, &[[0.0, 0.0], [30.0, 30.0]], &[0.0, 255.0], 0.01, channel);
    }
}

#[test]
fn every_kind_of_hole_is_filled() {
    for name in ["sparse", "masked", "mask_beside", "alpha"] {
        let graph = gdal_file(&format!("{name}.tif"), "fill = -7");
        assert_heights(&graph, &PLACES, &[-7.0, HEIGHTS[1], HEIGHTS[2]], 0.01, name);
    }

    // The largest float, written with six digits.
    let auxiliary = "<PAMDataset><GeoTransform>0, 1, 0, 0, 0, -1</GeoTransform>
        <PAMRasterBand band='1'><NoDataValue>-3.40282e+38</NoDataValue></PAMRasterBand></PAMDataset>";
    let builder = Graph::builder().file("a.r32", f32::MIN.to_le_bytes()).file("a.r32.aux.xml", auxiliary.as_bytes());
    let graph = with_elevation(builder, "path = 'a.r32', fill = -7").build().unwrap();
    assert_heights(&graph, &[[0.0, 0.0]], &[-7.0], 0.0, "six digits");
}

#[test]
fn an_image_keeps_its_meaning_and_points_to_elevation() {
    let asset = "{ type = 'image', path = 'scaled.tif', range = [0, 65535], pixel_size = 1 }";
    let graph = with_gdal_files().asset("t", asset).node("height", "texture(t)").build().unwrap();
    assert_heights(&graph, &[[0.0, 0.0]], &[1500.0], 0.01, "the stored number");
    assert_warns(&graph, "type = \"elevation\"");
}

#[test]
fn text_is_read_as_people_save_it() {
    // Each file has 1, 2 and 3 in its northern row, and 4, a hole and 6 in the southern, 10 m apart.
    let files = [
        ("a.asc", "ncols 3\nnrows 2\nxllcorner 500\nyllcorner 700\ncellsize 10\nNODATA_value -1\n1 2 3\n4 -1 6\n"),
        (
            "b.asc",
            "\u{feff}NCOLS 3\r\nNROWS 2\r\nXLLCENTER 505\r\nYLLCENTER 705\r\n\
             DX 10\r\nDY 10\r\n\r\n1,0 2\r\n3 4 -9999 6",
        ),
        (
            "c.txt",
            "ncols 3\rnrows 2\rxllcorner 500\ryllcorner 700\rcellsize 10\rbyteorder LSBFIRST\r1 2 3\r4 * 6\r\x1a",
        ),
        ("d.xyz", "505 715 1\n515 715 2\n525 715 3\n505 705 4\n525 705 6\n"),
        (
            "e.csv",
            "\u{feff}Northing,Easting,zone,z\r\n705,505,32,4\r\n705,525,32,6\r\n\
             715,505,32,1\r\n715,515,32,2\r\n715,525,32,3",
        ),
        ("g.csv", ",x,y,z,q\n0,505,715,1,9\n1,515,715,2,9\n2,525,715,3,9\n3,505,705,4,9\n4,515,705,,9\n5,525,705,6,9"),
        (
            "f.xyz",
            "sep=;\nSurvey of the hill\nX;Y;RL\nm;m;m\n505,0;715;1\n515,0;715;2\n525,0;715;3\n505,0;705;4\n525,0;705;6\n\n",
        ),
    ];
    for (name, text) in files {
        let builder =
            with_elevation(Graph::builder().file(name, text.as_bytes()), &format!("path = '{name}', fill = 0"));
        let graph = builder.build().unwrap();
        assert_heights(
            &graph,
            &[[-10.0, -5.0], [0.0, -5.0], [0.0, 5.0], [10.0, 5.0]],
            &[1.0, 2.0, 0.0, 6.0],
            0.0,
            name,
        );
        assert_warns(&graph, "names no map grid");
    }
}

#[test]
fn a_sidecar_does_not_move_the_points_of_an_xyz_file() {
    let points = "0 0 1\n10 0 2\n0 10 3\n10 10 4\n";
    let sidecar = "<PAMDataset><GeoTransform>995, 10, 0, 1015, 0, -10</GeoTransform></PAMDataset>";
    let builder = Graph::builder().file("a.xyz", points.as_bytes()).file("a.xyz.aux.xml", sidecar.as_bytes());
    let graph = with_elevation(builder, "path = 'a.xyz'").build().unwrap();
    assert_heights(&graph, &[[-5.0, -5.0], [5.0, 5.0]], &[3.0, 2.0], 0.0, "the points");
}

#[test]
fn a_comma_in_a_quoted_field_does_not_shift_the_columns() {
    let points = "name,x,y,z\n\"hut, 7\",0,0,1\nb,10,0,2\nc,0,10,3\n\"1,2,3\",10,10,4\n";
    let graph = with_elevation(Graph::builder().file("a.csv", points.as_bytes()), "path = 'a.csv'").build().unwrap();
    assert_heights(&graph, &[[-5.0, 5.0], [5.0, -5.0]], &[1.0, 4.0], 0.0, "the points");
}

#[test]
fn heights_are_unpacked_from_colors() {
    for (encoding, expected) in
        [("terrain_rgb", -10_000.0 + 0.1 * 99_850.0), ("terrarium", 390.0 + 10.0 / 256.0 - 32_768.0)]
    {
        let builder = Graph::builder().file("a.png", png(ImageBuffer::from_pixel(2, 2, Rgb([1u8, 134, 10]))));
        let builder = builder.file("a.PGW", b"30\r\n0\r\n0\r\n-30\r\n825990\r\n5424523\r\n".as_slice());
        let graph =
            with_elevation(builder, &format!("path = 'a.png', crs = 3857, encoding = '{encoding}'")).build().unwrap();
        assert_heights(&graph, &[[0.0, 0.0]], &[expected], 0.01, encoding);
        // Web Mercator's metres are no true ones, so it does not become the world's grid.
        assert!(!graph.implied_geo().unwrap().contains("crs"));
    }
}

#[test]
fn exported_heightmaps_come_back_by_their_sidecars() {
    let dir = ScratchDir::new();
    dir.write("out.toml", "nodes.height = 'x - 3 * z'");
    let exports = ["h.png", "h.r32", "h.tif", "h.exr", "h.raw --preset unity", "rgb.png --preset terrarium"];
    for export in exports {
        dir.run(&format!("heightmap out.toml --size 65 --origin -40,10 --spacing 2 --backend cpu -o {export}"));
        let file = export.split(' ').next().unwrap();
        dir.write(
            "in.toml",
            format!("assets.t = {{ type = 'elevation', path = '{file}' }}\nnodes.height = 'texture(t)'"),
        );
        assert_heights(&Graph::load(dir.path("in.toml")).unwrap(), &[[5.0, 31.0]], &[-88.0], 0.01, export);
    }

    dir.write("rgb.png.json", r#"{ "first_row": "north", }"#);
    let error = Graph::load(dir.path("in.toml")).unwrap_err().to_string();
    assert!(error.contains(".json") && error.contains("trailing comma"), "{error}");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let whole = std::fs::read(project_path("tests/data/places/lzw.tif")).unwrap();
    let vast_grid = "ncols 900000\nnrows 900000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2";
    let cases = [
        ("cut.tif", whole[..whole.len() - 40].to_vec(), "cut off"),
        ("N43E007.hgt", vec![0; 1000], "1201²"),
        ("tile.hgt", srtm_tile(|_, _| 0), "as in N43E007.hgt"),
        ("N43E007.hgt.zip", b"PK".to_vec(), "unpack it"),
        ("vast.asc", vast_grid.into(), "cannot hold 900000 by 900000"),
        ("degrees.asc", ascii_grid([2, 2], ORIGIN, 0.001, |_, _| 0.0), "crs = "),
        ("cloud.xyz", b"0 0 1\n0.01 500 2\n700 0.01 3\n".to_vec(), "regular grid"),
        ("thousands.csv", b"0,0,1\n9,0,2\n0,9,3\n9,9,\"1,204\"\n".to_vec(), "1,204"),
        ("nowhere.png", png(ImageBuffer::from_pixel(2, 2, Luma([7u16]))), "world file"),
    ];
    for (name, bytes, cause) in cases {
        assert_refused(with_elevation(Graph::builder().file(name, bytes), &format!("path = '{name}'")), cause);
    }

    let error = with_elevation(with_gdal_files(), "path = 'lzma.tif'").build().unwrap_err().to_string();
    assert!(error.contains("not supported") && !error.contains("damaged"), "{error}");
}

#[test]
fn no_damage_to_a_file_causes_a_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    let names =
        ["lzw.tif", "zstd.tif", "half.tif", "masked.tif", "albers.tif", "fax.tif", "roads.shp", "features.gpkg"];
    for name in names.into_iter().cycle().take(800) {
        let mut bytes = std::fs::read(project_path("tests/data/places").join(name)).unwrap();
        for _ in 0..3 {
            let index = rng.usize(..bytes.len());
            bytes[index] ^= 1 << rng.u8(..8);
        }
        let keys =
            if name.ends_with(".tif") { "type = 'elevation', extent = [[0, 0], [99, 99]]" } else { "type = 'lines'" };
        let builder = with_gdal_files().file(name, bytes).geo(ORIGIN, None);
        refused += usize::from(builder.asset("a", &format!("{{ {keys}, path = '{name}' }}")).build().is_err());
    }
    assert!((100..700).contains(&refused), "{refused} of the damaged files were refused");
}

#[test]
fn a_starter_graph_finds_its_elevation_from_another_folder() {
    let dir = ScratchDir::new();
    std::fs::create_dir_all(dir.path("graphs")).unwrap();
    std::fs::create_dir_all(dir.path("it's[2]")).unwrap();
    dir.write("it's[2]/N43E007.hgt", srtm_tile(|column, _| column));

    dir.run("new graphs/place.toml --from it's[2]/*.hgt");
    let graph = Graph::load(dir.path("graphs/place.toml")).unwrap();
    assert!(graph.source().contains("origin = [7.5, 43.5]"), "{}", graph.source());
    assert_heights(&graph, &[[0.0, 0.0]], &[600.0], 0.01, "the middle");
    assert_eq!(graph.unused_node_warnings(), []);
    // The tile is 80 km wide at its narrow end, and 111 km long.
    let extent = graph.extent().unwrap();
    assert!((extent.max - extent.min).abs_diff_eq([80e3, 111e3].into(), 1e3), "{extent:?}");

    dir.run("new graphs/../not_made_yet/place.toml --from it's[2]/*.hgt");
    let graph = Graph::load(dir.path("not_made_yet/place.toml")).unwrap();
    assert_heights(&graph, &[[0.0, 0.0]], &[600.0], 0.01, "the middle, from a new folder");

    dir.assert_refuses("new other.toml --from missing.tif", &["missing.tif", "no such file"]);
}

#[test]
fn the_manual_s_graph_of_a_place_works() {
    let page = std::fs::read_to_string(project_path("docs/places.md")).unwrap();
    let text = page.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let dir = ScratchDir::new();
    dir.write("monaco.toml", text);
    dir.write("N43E007.hgt", srtm_tile(|column, row| 900 - column - row + (column * 7 + row * 3) % 11));
    for extension in ["shp", "shx", "dbf", "prj"] {
        let name = format!("roads.{extension}");
        std::fs::copy(project_path("tests/data/places").join(&name), dir.path(&name)).unwrap();
    }
    dir.run("preview monaco.toml --set cell=40 --size 64x48 --backend cpu -o monaco.png");
    assert_eq!(image::open(dir.path("monaco.png")).unwrap().width(), 64);
}
