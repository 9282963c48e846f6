//! Data that a program supplies in place of files: images, archives, and maps to filter.

use crate::common::{cpu_options, generator_on};
use landform::{Backend, Error, FileSource, Graph, Loader, MapFilter, MapGrid};
use std::collections::BTreeMap;
use std::io;

fn heights(graph: &Graph, grid: MapGrid) -> Vec<f32> {
    generator_on(Backend::Cpu, graph).heightmap(grid).unwrap().values
}

#[test]
fn a_supplied_image_takes_the_place_of_its_asset_s_path() {
    let loader = Loader::new().image("dem", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3).unwrap();
    let cases = [
        ("nodes.height = 'texture(dem)'", 1.0),
        ("assets.dem = { pixel_size = 4 }\nnodes.height = 'texture(dem)'", 4.0),
        ("assets.dem = { type = 'image', path = 'missing.png' }\nnodes.height = 'texture(dem)'", 1.0),
        (r#"{"nodes": {"height": "texture(dem)"}}"#, 1.0),
    ];
    for (text, spacing) in cases {
        let graph = loader.parse("graph", text).unwrap();
        assert_eq!(heights(&graph, MapGrid::new(3, 2).spacing(spacing)), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0], "{text}");
    }
}

#[test]
fn a_supplied_image_that_does_not_fit_is_an_error() {
    for (pixels, width) in [(&[1.0; 5][..], 3), (&[], 1), (&[1.0], 0)] {
        assert!(matches!(Loader::new().image("dem", pixels, width), Err(Error::Input(_))), "{pixels:?}");
    }
    let loader = Loader::new().image("dem", &[1.0], 1).unwrap();
    for text in ["assets = 1", "assets.dem = 1", "nodes.dem = 1", "assets.dem.type = 'curve'"] {
        assert!(matches!(loader.parse("graph", text), Err(Error::Graph(_))), "{text}");
    }
}

#[test]
fn a_supplied_image_that_no_formula_names_gives_a_warning() {
    let loader = Loader::new().image("dem", &[1.0], 1).unwrap().image("maks", &[1.0], 1).unwrap();

    let warnings = loader.parse("graph", "nodes.height = 'texture(dem)'").unwrap().warnings();

    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert_eq!(warnings[0].node.as_deref(), Some("maks"));
    assert!(warnings[0].message.contains("no formula names it"), "{warnings:?}");
}

#[test]
fn a_pattern_does_not_match_a_supplied_image() {
    let loader = Loader::new().image("mask", &[1.0], 1).unwrap().file_source(Archive(BTreeMap::new()));

    let error = loader.parse("graph", "assets.dem = { type = 'elevation', path = '*/*.tif' }").unwrap_err();

    assert!(error.to_string().contains("no file matches it"), "{error}");
}

struct Archive(BTreeMap<&'static str, String>);

impl FileSource for Archive {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        Ok(self.0.get(path).ok_or(io::ErrorKind::NotFound)?.clone().into())
    }

    fn is_file(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        self.0.keys().filter_map(|path| path.strip_prefix(folder)).map(String::from).collect()
    }
}

#[test]
fn patterns_and_sidecars_are_found_in_a_file_source_and_nothing_on_the_disk() {
    let tile = |west| format!("ncols 2\nnrows 2\nxllcorner {west}\nyllcorner 5000000\ncellsize 10\n7 7\n7 7\n");
    let files = [
        ("tiles/a.asc", tile(500_000)),
        ("tiles/a.prj", "EPSG:32632".into()),
        ("tiles/b.asc", tile(500_020)),
        ("tiles/b.prj", "EPSG:32632".into()),
    ];
    let loader = Loader::new().file_source(Archive(files.into()));

    let text = "assets.dem = { type = 'elevation', path = 'tiles/*.asc' }\nnodes.height = 'texture(dem)'";
    let graph = loader.parse("graph", text).unwrap();
    assert_eq!(heights(&graph, MapGrid::new(1, 1)), [7.0]);
    assert_eq!(graph.asset_bytes().unwrap().len(), 4);
    let error = loader.parse("graph", "assets.a = { type = 'image', path = 'docs/pictures/valley.png' }").unwrap_err();
    assert!(error.to_string().contains("no such file"), "{error}");
}

#[test]
fn a_map_filter_gives_what_its_node_gives_in_a_graph() {
    let grid = MapGrid::new(49, 33).spacing(2.0);
    let map_of = |formula: &str| {
        let graph = Graph::builder().extent("0", "[96, 64]", Some("2")).node("height", formula).build().unwrap();
        landform::Generator::new(&graph, cpu_options().exact(true)).unwrap().heightmap(grid).unwrap().values
    };
    let hills = "30 * fbm(p.xz, size = 50)";
    let filter = MapFilter::new("erode", &map_of(hills), 49, 2.0).unwrap();
    let filter = filter.number("strength", 2.0).unwrap().map("hardness", &map_of("x < 40")).unwrap();

    let wear = filter.word("output", "wear").unwrap().run(cpu_options()).unwrap();
    assert!(wear.values.iter().any(|&metres| metres > 0.1));
    assert!(wear.values == map_of(&format!("erode({hills}, 2, hardness = x < 40, output = 'wear')")));
}

#[test]
fn a_map_filter_refuses_what_its_node_cannot_take() {
    let erode = || MapFilter::new("erode", &[0.0; 16], 4, 1.0).unwrap();
    let cases = [
        (MapFilter::new("fbm", &[0.0; 16], 4, 1.0), "whole map"),
        (MapFilter::new("erode", &[0.0; 15], 4, 1.0), "15 values"),
        (MapFilter::new("erode", &[0.0; 16], 0, 1.0), "2 rows"),
        (erode().number("strenght", 1.0), "did you mean `strength`"),
        (erode().word("output", "wear') + ('"), "cannot be"),
        (erode().map("rain", &[f32::NAN; 16]), "NaN"),
        (erode().number("strength", 9.0), "strength"),
    ];
    for (filter, words) in cases {
        let result = filter.and_then(|filter| filter.run(cpu_options()));
        assert!(matches!(&result, Err(Error::Input(message)) if message.contains(words)), "{words}: {result:?}");
    }
}
