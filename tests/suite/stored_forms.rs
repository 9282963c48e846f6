//! What users store, or send to each other, keeps its form in every release. No value here may ever change.

use crate::common::{cpu_options, project_path, world_of};
use crate::scratch::ScratchDir;
use landform::glam::DVec3;
use landform::{Brush, Edit, EditBatch, Graph, GraphBuilder, Loader, PredictionId, World};
use rusqlite::Connection;

fn digest_of(graph: &Graph) -> String {
    World::in_memory(graph, 1.0, cpu_options()).unwrap().digest(0).unwrap().to_string()
}

fn with_place_file(builder: GraphBuilder, name: &str) -> GraphBuilder {
    builder.file(name, std::fs::read(project_path(&format!("tests/data/places/{name}"))).unwrap())
}

/// A graph that grades the roads of a file, which holds these GeoJSON coordinates.
fn write_graded_roads(dir: &ScratchDir, lines: &str) -> Graph {
    dir.write("roads.geojson", format!(r#"{{ "type": "MultiLineString", "coordinates": {lines} }}"#));
    dir.write(
        "roads.toml",
        "assets.roads = { type = 'lines', path = 'roads.geojson', units = 'metres', width = 4 }
         nodes.height = 'grade(roads, x * x / 9)'",
    );
    Graph::load(dir.path("roads.toml")).unwrap()
}

#[test]
fn a_digest_of_every_kind_of_asset_is_pinned() {
    let graph = with_place_file(Graph::builder(), "albers.tif")
        .seed(-3)
        .param("lift", 2.5)
        .asset("dem", "{ type = 'elevation', path = 'albers.tif' }")
        .asset("lake", "{ type = 'polygons', points = [[[0, 0], [9, 0], [0, 9]]] }")
        .image("mask", &[0.0, 0.25, 0.5, 1.0], 2, [1.0, 2.0], 3.0)
        .lines("roads", &[&[[0.0, 0.0], [3000.0, 5.0]]], 4.0)
        .node("height", "lift * texture(dem) + texture(mask) + distance_to_lines(roads) + distance_to_polygons(lake)")
        .build()
        .unwrap();
    assert_eq!(digest_of(&graph), "3c64291c26d584e62254451020925378");
}

#[test]
fn a_road_that_is_split_in_two_has_another_digest_and_fingerprint() {
    let dir = ScratchDir::new();
    let export = "heightmap roads.toml --size 9 -o roads.png --resume --json";
    let whole = digest_of(&write_graded_roads(&dir, "[[[0, 0], [15, 0], [40, 0]]]"));
    dir.run(export);
    assert_eq!(dir.run(export).json()["skipped_files"], 1);

    let split = digest_of(&write_graded_roads(&dir, "[[[0, 0], [15, 0]], [[15, 0], [40, 0]]]"));
    assert_ne!(whole, split);
    assert_eq!(dir.run(export).json()["skipped_files"], 0);
}

#[test]
fn a_digest_has_an_image_s_colors_only_if_its_own_graph_reads_them() {
    let dir = ScratchDir::new();
    let paint = |green| image::RgbImage::from_pixel(2, 2, image::Rgb([9, green, 9])).save(dir.path("a.png")).unwrap();
    let asset = "assets.a = { type = 'image', path = 'a.png' }";
    dir.write("plain.toml", format!("{asset}\nnodes.height = 'texture(a)'"));
    dir.write("colored.toml", format!("{asset}\nnodes.height = 'color_texture(a, [0, 0]).y'"));
    let load = |name: &str| Graph::load(dir.path(name)).unwrap();

    paint(100);
    let colored = load("colored.toml");
    let sharing = Loader::new().reuse_assets(&colored).load(dir.path("plain.toml")).unwrap();
    assert_eq!(digest_of(&sharing), digest_of(&load("plain.toml")));

    let before = digest_of(&colored);
    paint(200);
    assert_ne!(digest_of(&load("colored.toml")), before);
}

#[test]
fn a_sidecar_s_fingerprint_is_that_of_the_first_release() {
    let dir = ScratchDir::new();
    dir.write(
        "g.toml",
        "assets.roads = { type = 'lines', width = 4, points = [[[0, 0], [3000, 5]]] }\n\
         nodes.height = 'distance_to_lines(roads)'",
    );
    dir.run("heightmap g.toml --size 33 --exact --preset unity -o h.raw");
    let sidecar: serde_json::Value = serde_json::from_slice(&dir.read("h.raw.json")).unwrap();
    assert_eq!(sidecar["fingerprint"], "35951fc0f88e73156a6ab9e434ee0a04");
    assert_eq!(sidecar["first_row"], "south");
}

#[test]
fn a_batch_and_a_prediction_s_id_keep_their_serde_form() {
    let mut world = world_of("nodes.height = 0");
    let dig = Brush::sphere(DVec3::X, 2.0).removing();
    let id = world.predict(dig.clone()).unwrap();
    world.apply(dig).unwrap();
    let message = (id, world.batch(0..1).unwrap());

    let stored = concat!(
        r#"[0,{"revision":0,"follows":[252,189,96,168,96,164,149,253,215,239,143,113,64,44,168,220],"#,
        r#""edits":[{"remove":{"brush":{"center":[1.0,0.0,0.0],"shape":{"sphere":{"radius":2.0}}}}}]}]"#,
    );
    assert_eq!(serde_json::to_string(&message).unwrap(), stored);
    assert_eq!(serde_json::from_str::<(PredictionId, EditBatch)>(stored).unwrap(), message);
}

/// Formats such as bincode store a variant's index. serde's complaint about an unknown one lists them in that order.
#[test]
fn edits_and_shapes_keep_their_order() {
    let complaint = |json: &str| serde_json::from_str::<Edit>(json).unwrap_err().to_string();
    let edits = complaint(r#"{ "?": 0 }"#);
    let in_order = "`add`, `remove`, `paint`, `voxel`, `metadata`, `block_type`, `smooth`, `flatten`, `diggable`, \
                    `undo`, `redo`, `group`";
    assert!(edits.contains(in_order), "{edits}");
    let shapes = complaint(r#"{ "remove": { "brush": { "shape": { "?": 0 } } } }"#);
    assert!(shapes.contains("`sphere`, `box`, `hemisphere`, `capsule`, `rotated_box`"), "{shapes}");
}

#[test]
fn a_supplied_image_and_a_patch_with_materials_keep_their_rows() {
    let dir = ScratchDir::new();
    let loader = Loader::new().image("flat", &[0.5], 1).unwrap();
    let graph = loader.parse("graph", "nodes.height = 'texture(flat)'").unwrap();
    let mut world = World::create(dir.path("w.world"), &graph, 1.0, cpu_options()).unwrap();
    world.set_diggable(0, false).unwrap();
    world.apply(Brush::sphere(DVec3::ZERO, 2.5).adding(7)).unwrap();
    world.flush().unwrap();

    let database = Connection::open(dir.path("w.world")).unwrap();
    let query = "SELECT assets.path, patches.checksum FROM assets, patches";
    let row: (String, u32) = database.query_row(query, (), |row| row.try_into()).unwrap();
    assert_eq!(row, ("<supplied>/flat.tif".into(), 2361071218));
}
