//! Mesh files that are ready for a game or a printer: coloured, simplified, merged, capped, and with water and objects.

use crate::closed::{enclosed_volume, open_edges_of};
use crate::common::assert_near;
use crate::scratch::ScratchDir;
use landform::glam::{DVec3, Vec3};

/// Waves that average out at y = 0 over [`BOX`], with water in their troughs.
const WAVES: &str = r##"
    [nodes]
    height = "5 * sin(x * pi / 20)"
    east = "x > 0"
    west = "1 - east"

    [surface]
    color = "#808080"
    layers = ["east", "west"]
    water = 0

    [scatter.pines]
    spacing = 4
    model = "pine"
"##;
const BOX: &str = "--min -40,-20,-40 --max 40,20,40";

fn with_waves() -> ScratchDir {
    let dir = ScratchDir::new();
    dir.write("waves.toml", WAVES);
    dir
}

fn area(triangles: &[[DVec3; 3]]) -> f64 {
    triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum()
}

#[test]
fn a_capped_mesh_is_a_solid_however_it_is_simplified_or_merged() {
    let dir = with_waves();
    dir.run("world new waves.world --graph waves.toml");
    for source in ["waves.toml", "waves.world"] {
        for flags in ["", "--merge", "--simplify 0.1", "--simplify 0.1 --merge", "--lod 2 --chunk 16"] {
            dir.run(&format!("chunks {source} {BOX} --capped {flags} -o solid.glb"));
            let triangles = dir.read_glb("solid.glb").triangles("ground");
            assert_eq!(open_edges_of(triangles.iter().copied()), 0, "{source} {flags}");
            assert_near(enclosed_volume(triangles.iter().copied()), 80.0 * 20.0 * 80.0, 0.01, (source, flags));
            assert!(triangles.iter().all(|[a, b, c]| a != b && b != c && c != a), "{source} {flags}");
        }
    }
}

#[test]
fn simplifying_keeps_to_its_limit_and_leaves_little_of_a_plane() {
    let dir = with_waves();
    dir.run(&format!("chunks waves.toml {BOX} -o full.glb"));
    dir.run(&format!("chunks waves.toml {BOX} --simplify 0.2 -o light.glb"));
    let [full, light] = ["full.glb", "light.glb"].map(|name| dir.read_glb(name).triangles("ground"));
    assert!(light.len() < full.len() / 4, "{} of {}", light.len(), full.len());
    for [a, b, c] in light {
        let middle = (a + b + c) / 3.0;
        let height = 5.0 * (middle.x * std::f64::consts::PI / 20.0).sin();
        assert!((middle.y - height).abs() < 0.3, "{middle}");
    }

    dir.write("plane.toml", "nodes.height = '0.5'");
    dir.run("chunks plane.toml --simplify 0.5 --merge -o plane.glb");
    assert!(dir.read_glb("plane.glb").triangles("ground").len() < 1100);
}

#[test]
fn simplifying_keeps_a_small_patch_of_colour() {
    let dir = ScratchDir::new();
    dir.write("spot.toml", "nodes.height = '0.3'\nsurface.color = 'if(length(p.xz - 12) < 2, [1, 0, 0], [0, 1, 0])'");
    let red_vertices = |flags: &str| {
        dir.run(&format!("chunks spot.toml {BOX} --merge {flags} -o spot.glb"));
        let glb = dir.read_glb("spot.glb");
        let colors = glb.elements::<[u16; 4]>(&glb.json["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"]);
        colors.into_iter().filter(|&[red, ..]| red > 0).count()
    };
    // Of the patch's 4 by 4 vertices less its corners, only the middle four may go.
    assert_eq!(red_vertices(""), 12);
    assert!(red_vertices("--simplify 1") >= 8);
}

#[test]
fn files_for_each_chunk_hold_every_object_even_where_the_ground_lies_on_a_chunk_s_floor() {
    let dir = ScratchDir::new();
    dir.write("plain.toml", "nodes.height = 'max(0, x - 20)'\nscatter.trees.spacing = 2");
    let objects = |flags: &str| {
        let report = dir.run(&format!("chunks plain.toml --min -64,-32,0 --max 64,64,64 --scatter --json {flags}"));
        report.json()["objects"].as_u64().unwrap()
    };
    let expected = objects("-o whole.glb");
    assert!(expected > 500);
    assert_eq!(objects("-o all/{x}_{y}_{z}.glb"), expected);
    assert_eq!(objects("--lod 2 --chunk 16 -o levels/{level}_{x}_{y}_{z}.glb"), expected);
    let in_shards: u64 = (0..3).map(|shard| objects(&format!("--shard {shard}/3 -o part/{{x}}_{{y}}_{{z}}.glb"))).sum();
    assert_eq!(in_shards, expected);
}

#[test]
fn a_glb_has_linear_colours_layers_water_and_objects() {
    let dir = with_waves();
    let report = dir.run(&format!("chunks waves.toml {BOX} --capped --water --scatter --json -o waves.glb")).json();
    let glb = dir.read_glb("waves.glb");

    let chunk = glb.nodes().find(|node| glb.primitive(node)["attributes"]["_LAYERS_0"].is_u64()).unwrap();
    let attributes = &glb.primitive(chunk)["attributes"];
    for [red, ..] in glb.elements::<[u16; 4]>(&attributes["COLOR_0"]) {
        assert_near(f64::from(red) / 65535.0, 0.215_86, 1e-4, "sRGB's 128");
    }
    for layers in glb.elements::<[u8; 4]>(&attributes["_LAYERS_0"]) {
        assert!([[255, 0, 0, 0], [0, 255, 0, 0]].contains(&layers), "{layers:?}");
    }

    // Half of the ground is under water, and the water reaches a little way into each bank.
    let water = glb.triangles("water");
    assert!((0.49..0.65).contains(&(area(&water) / (80.0 * 80.0))), "{}", area(&water));
    assert!(water.as_flattened().iter().all(|corner| corner.y.abs() < 1e-4));

    assert!(glb.instance_count() > 100);
    assert_eq!(report["objects"], glb.instance_count());
}

#[test]
fn a_planet_s_sea_is_a_sphere() {
    let dir = ScratchDir::new();
    dir.write("ocean.toml", "nodes.density = 'length(p) - 20'\nsurface.water_radius = 30");
    dir.run("chunks ocean.toml --min -40,-40,-40 --max 40,40,40 --water -o ocean.glb");
    let water = dir.read_glb("ocean.glb").triangles("water");
    assert!(water.as_flattened().iter().all(|corner| (corner.length() - 30.0).abs() < 0.1));
    assert_near(area(&water), 4.0 * std::f64::consts::PI * 900.0, 0.01, "the sea's area");
}

#[test]
fn the_godot_preset_uses_only_what_godot_keeps_and_spares_the_user_s_import_file() {
    let dir = with_waves();
    let command = format!("chunks waves.toml {BOX} --scatter --preset godot --json -o waves.glb");
    let report = dir.run(&command).json();
    let glb = dir.read_glb("waves.glb");
    let chunk = glb.nodes().find(|node| node["name"].as_str().is_some_and(|name| name.ends_with("-col"))).unwrap();
    assert!(glb.primitive(chunk)["attributes"]["TEXCOORD_0"].is_u64());
    assert_eq!(glb.instance_count(), 0);
    assert_eq!(report["objects"], glb.nodes().filter(|node| node["rotation"].is_array()).count());
    assert!(String::from_utf8(dir.read("waves.glb.import")).unwrap().contains("force_disable_compression=true"));

    dir.write("waves.glb.import", "the user's own");
    dir.run(&command);
    assert_eq!(dir.read("waves.glb.import"), b"the user's own");
}

#[test]
fn one_export_can_be_the_model_of_another() {
    let dir = with_waves();
    dir.write("ball.toml", "nodes.density = 'length(p) - 2'\nsurface.color = '#f0f'");
    let ball = dir.run("chunks ball.toml --min -4,-4,-4 --max 4,4,4 --merge --json -o ball.glb").json();
    dir.write("balls.toml", WAVES.replace("\"pine\"", "\"ball.glb\""));
    dir.run(&format!("scatter balls.toml {BOX} -o balls.glb"));

    let glb = dir.read_glb("balls.glb");
    assert!(glb.instance_count() > 100);
    let primitive = &glb.json["meshes"][0]["primitives"][0];
    let index_count = &glb.json["accessors"][primitive["indices"].as_u64().unwrap() as usize]["count"];
    assert_eq!(index_count.as_u64().unwrap(), 3 * ball["triangles"].as_u64().unwrap());

    dir.write("ball.glb", &dir.read("ball.glb")[..200]);
    dir.assert_refuses("check balls.toml", &["ball.glb"]);
}

#[test]
fn an_stl_is_the_same_solid_with_z_up() {
    const HEADER_BYTES: usize = 84;
    const TRIANGLE_BYTES: usize = 50;
    let dir = with_waves();
    dir.run(&format!("chunks waves.toml {BOX} --capped -o waves.stl"));
    let corners_of = |record: &[u8]| {
        let [_normal, corners @ ..]: [[f32; 3]; 4] = bytemuck::pod_read_unaligned(&record[..48]);
        corners.map(|corner| Vec3::from(corner).as_dvec3())
    };
    let triangles: Vec<_> = dir.read("waves.stl")[HEADER_BYTES..].chunks(TRIANGLE_BYTES).map(corners_of).collect();
    assert_eq!(open_edges_of(triangles.iter().copied()), 0);
    assert_near(enclosed_volume(triangles.iter().copied()), 80.0 * 20.0 * 80.0, 0.01, "the volume");
    assert!(triangles.as_flattened().iter().all(|corner| (-20.1..5.1).contains(&corner.z)));

    dir.run("chunks waves.toml --min 1e7,-9,0 --max 10000009,9,9 -o far.stl").assert_stderr_has("32-bit positions");
}

#[test]
fn flags_that_cannot_work_are_refused_before_anything_is_written() {
    let dir = with_waves();
    dir.write("bare.toml", "nodes.height = '0.5'");
    for (arguments, phrase) in [
        ("waves.toml --simplify -1 -o out.glb", "simplif"),
        ("waves.toml --simplify 1 --mesher blocky -o out.glb", "blocky"),
        ("waves.toml --capped --min 0,-9,0 --max 1,9,9 -o out.glb", "2 voxels"),
        ("waves.toml --water -o out.ply", "glb"),
        ("waves.toml --scatter -o out.obj", "glb"),
        ("bare.toml --water -o out.glb", "water"),
        ("bare.toml --scatter -o out.glb", "scatter"),
    ] {
        dir.assert_refuses(&format!("chunks {arguments}"), &[phrase]);
        assert!(!dir.path(arguments.rsplit(' ').next().unwrap()).exists(), "{arguments}");
    }
}
