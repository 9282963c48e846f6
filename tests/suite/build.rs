//! `landform build` writes a graph's saved exports, as their commands would, and only under its folder.

use crate::scratch::ScratchDir;

const TERRAIN: &str = "nodes.height = '9 * fbm(p.xz, size = 50)'\nscatter.trees.spacing = 9\n";
const EXPORTS: &str = r#"
    [exports]
    height = { command = "heightmap", size = 33, origin = [-16, -16], output = "maps/height.png" }
    mesh = { command = "chunks", simplify = 0.5, merge = true, capped = false, output = "mesh.glb" }
    tiles = { command = "heightmap", size = 9, tiles = [2, 1], output = "tiles/{x}_{y}.png" }
    trees = { command = "scatter", layer = ["trees"], output = "trees.csv" }
    picture = { command = "preview", view = "map", size = "64x48", sea_level = -2, output = "map.png" }
"#;

#[test]
fn each_export_has_the_bytes_that_its_command_gives() {
    let dir = ScratchDir::new();
    dir.write("land.toml", format!("{TERRAIN}{EXPORTS}"));
    dir.run("build land.toml --seed 5");
    for (command, output) in [
        ("heightmap --size 33 --origin -16,-16", "maps/height.png"),
        ("chunks --simplify 0.5 --merge", "mesh.glb"),
        ("scatter --layer trees", "trees.csv"),
        ("preview --view map --size 64x48 --sea-level -2", "map.png"),
    ] {
        dir.run(&format!("{command} land.toml --seed 5 -o direct/{output}"));
        assert!(dir.read(&format!("build/{output}")) == dir.read(&format!("direct/{output}")), "{output}");
    }

    dir.run("build land.toml trees --out some");
    assert_eq!(dir.read_folder("some").into_keys().collect::<Vec<_>>(), ["trees.csv"]);
    dir.assert_refuses("build land.toml tree", &["`tree`", "trees"]);
}

#[test]
fn exports_clash_only_if_their_files_could_get_one_name() {
    let dir = ScratchDir::new();
    let weights = "weights = ['grass', 'rock'], output = '{node}.png'";
    let unreal_tiles = "preset = 'unreal', tiles = [2, 1], output = 'tile.png'";
    let hyphenated_tiles = "tiles = [2, 2], output = '{x}-{y}.png'";
    for (flags, taken_name, free_name) in [
        (weights, "rock.png", "height.png"),
        (unreal_tiles, "tile_x1_y0.png", "tile_map.png"),
        (hyphenated_tiles, "0-1.png", "0_1.png"),
    ] {
        let write_graph = |name: &str| {
            let nodes = "nodes = { height = 'x', grass = 'x + 1', rock = 'z + 1' }";
            let maps = format!("exports.maps = {{ command = 'heightmap', size = 127, {flags} }}");
            let picture = format!("exports.picture = {{ command = 'preview', output = '{name}' }}");
            dir.write("land.toml", format!("{nodes}\n{maps}\n{picture}"));
        };
        write_graph(taken_name);
        dir.assert_refuses("check land.toml", &["clash"]);
        write_graph(free_name);
        dir.run("check land.toml");
    }
}

#[test]
fn one_faulty_export_stops_both_check_and_the_whole_build() {
    let dir = ScratchDir::new();
    for (export, phrase) in [
        ("command = 'chunks', output = '../escaped.glb'", "escaped.glb"),
        ("command = 'chunks', output = '/escaped.glb'", "escaped.glb"),
        ("command = 'chunks', output = 'MESH.glb'", "`mesh`"),
        ("command = 'chunks', output = 'mesh.glb/within.glb'", "`mesh`"),
        ("command = 'scatter', output = 'maps/height.png.json'", "`height`"),
        ("command = 'preview', output = 'tiles/0_-1.png'", "`tiles`"),
        ("command = 'chunks', simplfy = 1, output = 'a.glb'", "simplfy"),
        ("command = 'heightmap', size = 0, output = 'a.png'", "faulty"),
        ("command = 'view', output = 'a.png'", "view"),
        ("command = 'chunks'", "output"),
    ] {
        dir.write("land.toml", format!("{TERRAIN}{EXPORTS}faulty = {{ {export} }}"));
        dir.assert_refuses("check land.toml", &[phrase]);
        dir.assert_refuses("build land.toml", &[phrase]);
        assert!(!dir.path("build").exists(), "{export}");
    }
}
