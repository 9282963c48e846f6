//! The command line works as scripts use it: its files, reports, messages and exit codes.

use crate::common::benchmark_graph;
use crate::scratch::{EXIT_FAILURE, ScratchDir, assert_exits};
use serde_json::Value;
use std::process::Stdio;

/// The flags for a region that is quick to mesh, but spans many chunks.
const REGION: &str = "--min -48,-48,-48 --max 48,48,48";

/// Asserts that a binary glTF file holds a mesh of this size, with 16-bit indices.
///
/// ```text
/// byte  0      4        8       12           16    20    20 + JSON length
///       magic  version  length  JSON length  type  JSON  binary length  type  vertices and indices
/// ```
fn assert_glb_holds(glb: &[u8], vertices: usize, triangles: usize) {
    const VERTEX_BYTES: usize = 28;
    const INDEX_BYTES: usize = 2;
    let u32_at = |offset: usize| bytemuck::pod_read_unaligned::<u32>(&glb[offset..offset + 4]) as usize;
    let file_length = u32_at(8);
    let json_end = 20 + u32_at(12);
    let binary_length = u32_at(json_end);
    assert_eq!(file_length, glb.len());

    let gltf: Value = serde_json::from_slice(&glb[20..json_end]).unwrap();
    let mut indices = 0;
    let mut padded_index_bytes = 0;
    for mesh in gltf["meshes"].as_array().unwrap() {
        let accessor = mesh["primitives"][0]["indices"].as_u64().unwrap() as usize;
        let count = gltf["accessors"][accessor]["count"].as_u64().unwrap() as usize;
        indices += count;
        padded_index_bytes += (INDEX_BYTES * count).next_multiple_of(4);
    }
    assert_eq!(indices, 3 * triangles);
    assert_eq!(binary_length, VERTEX_BYTES * vertices + padded_index_bytes);
}

/// Asserts that a binary PLY file's header is followed by exactly a mesh of this size.
fn assert_ply_holds(ply: &[u8], vertices: usize, triangles: usize) {
    /// A position in f64, a normal in f32, and a byte for the material.
    const VERTEX_BYTES: usize = 37;
    /// A byte for the count of indices, and three u32.
    const TRIANGLE_BYTES: usize = 13;
    let header_length = ply.len() - VERTEX_BYTES * vertices - TRIANGLE_BYTES * triangles;
    assert!(ply[..header_length].ends_with(b"end_header\n"));
}

#[test]
fn each_mesh_format_holds_every_triangle() {
    let dir = ScratchDir::new();
    dir.write("plain.toml", benchmark_graph("alpine").source());
    let export = |format: &str| dir.run(&format!("chunks plain.toml {REGION} --json -o new/a.{format}")).json();
    let report = export("glb");
    export("obj");
    export("ply");

    let vertices = report["vertices"].as_u64().unwrap() as usize;
    let triangles = report["triangles"].as_u64().unwrap() as usize;
    assert!(triangles > 10_000, "{report}");
    assert!(report["seconds"]["generate"].is_number(), "{report}");

    assert_glb_holds(&dir.read("new/a.glb"), vertices, triangles);
    let obj = String::from_utf8(dir.read("new/a.obj")).unwrap();
    assert_eq!(obj.matches("\nf ").count(), triangles);
    assert_ply_holds(&dir.read("new/a.ply"), vertices, triangles);
}

#[test]
fn the_same_command_writes_the_same_bytes() {
    let dir = ScratchDir::new();
    let export = |flags: &str| {
        dir.run(&format!("chunks overhangs.toml {REGION} -o a.glb {flags}"));
        dir.read("a.glb")
    };

    let plain = export("");
    assert!(export("--threads 1 --set relief=60") == plain, "one thread, or a param set to its default, changes it");
    assert!(export("--seed -2") != plain, "the seed changes nothing");
    assert!(export("--set relief=9") != plain, "the param changes nothing");
    assert!(export("--exact --backend gpu") == export("--exact --backend cpu"), "the back ends differ in exact mode");
}

#[test]
fn chunk_files_come_in_shards_and_go_when_empty() {
    let dir = ScratchDir::new();
    let export = |flags: &str, folder: &str| {
        dir.run(&format!("chunks overhangs.toml {REGION} {flags} -o {folder}/{{x}}_{{y}}_{{z}}.ply"));
    };
    export("", "one");
    // Rougher terrain leaves files for chunks that the shards will find empty.
    export("--set roughness=200", "many");
    assert!(dir.read_folder("many").len() > dir.read_folder("one").len());

    for shard in 0..3 {
        export(&format!("--shard {shard}/3"), "many");
    }
    assert!(dir.read_folder("one") == dir.read_folder("many"));
}

#[test]
fn an_empty_box_says_what_it_held() {
    let dir = ScratchDir::new();
    dir.run("chunks hills.toml --min 0,99,0 --max 9,120,9 -o a.glb").assert_stderr_has("all air");
    dir.run("chunks hills.toml --min 0,-120,0 --max 9,-99,9 -o a.obj").assert_stderr_has("all ground");
}

#[test]
fn bad_input_exits_2_and_spares_the_older_output() {
    let dir = ScratchDir::new();
    dir.write("old.glb", "old");
    dir.write("typo.toml", "[nodes]\ndensity = 'y - hils'\nhills = 'x'");
    // This graph has the name that the sidecar of `map.png` would take.
    dir.write("map.png.json", "{ \"nodes\": { \"height\": 1 } }");

    let cases: &[(&str, &[&str])] = &[
        ("chunks typo.toml -o old.glb", &["typo.toml:2:16", "`density`", "`hills`"]),
        ("chunks gone.toml -o old.glb", &["gone.toml"]),
        ("chunks hills.toml --voxel 0 -o old.glb", &["voxel"]),
        ("chunks hills.toml --chunk 20", &["16, 32 or 64"]),
        ("chunks hills.toml --min 9,9,9 --max 0,0,0", &["min"]),
        ("chunks hills.toml --min 2e9,0,0 --max 3e9,1,1", &["2^30"]),
        ("chunks hills.toml --min -1e6,-1e6,-1e6 --max 1e6,1e6,1e6", &["2^30 chunks"]),
        ("chunks hills.toml --shard 2/2", &["shard"]),
        ("chunks hills.toml --min 0,0,200", &["--min 0,0,200 must", "--max 128,128,128 (the default)"]),
        ("compare hills.toml --max 0,0,-40", &["--min -32,-32,-32 (the default)", "--max 0,0,-40 on"]),
        ("chunks hills.toml -o {x}_{z}.glb", &["{y}"]),
        ("chunks overhangs.toml --set reliev=3", &["`relief`"]),
        ("sample hills.toml --at 0,2e9,0", &["2^30"]),
        ("heightmap map.png.json --size 4 -o sub/../map.png", &["one of the inputs"]),
    ];
    for (arguments, phrases) in cases {
        dir.assert_refuses(arguments, phrases);
    }
    assert_eq!(dir.read("old.glb"), b"old");
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_auto_falls_back_and_gpu_refuses() {
    use crate::scratch::EXIT_SUCCESS;

    // These variables allow only Vulkan, and hide its drivers.
    let no_gpu = [("WGPU_BACKEND", "vulkan"), ("VK_DRIVER_FILES", "/none"), ("VK_ICD_FILENAMES", "/none")];
    let dir = ScratchDir::new();

    let automatic = assert_exits(EXIT_SUCCESS, dir.command("chunks hills.toml --json").envs(no_gpu));
    assert_eq!(automatic.json()["backend"], "cpu");

    let forced = assert_exits(EXIT_FAILURE, dir.command("chunks hills.toml --backend gpu").envs(no_gpu));
    forced.assert_stderr_has("adapter");

    let misnamed = assert_exits(EXIT_FAILURE, &mut dir.command("chunks hills.toml --adapter no-such-card"));
    misnamed.assert_stderr_has("no-such-card");
}

#[test]
fn points_are_read_as_people_save_them() {
    let dir = ScratchDir::new();
    dir.write("g.toml", "\u{feff}[nodes]\r\ndensity = 'x + y'\r\nboth = 'p.zx'");

    // Each of these files holds the same two points.
    let sound_files = [
        ("clean.txt", "1 2 3\n-4.5 5 6\n"),
        ("sheet.csv", "\u{feff}\"X\",\"Y\",\"Z\"\r\n1, 2, 3\r\n\r\n# more\r\n-4.5\t5\t6e0\r\n,,"),
        ("quoted.csv", "name,x,y,z\n\"Gate, north; # 1\",1,\"2\",3\n\"a \"\"b\"\",\nc\",-4.5,5,6 # 5\" pipe"),
        ("tabs.txt", "x\ty\tz\tname\n1\t2\t3\tGate, north\n-4.5\t5\t6\tb"),
        ("german.csv", "1,0;2;3\r\n-4,5;5;6,00\r\n"),
        ("named.csv", "sep=;\rWells of 2024\rname;z;x;y;\rwell A;3;1;2;\rwell B;6;-4.5;5;\r"),
    ];
    for (file, contents) in sound_files {
        dir.write(file, contents);
        let output = dir.run(&format!("sample g.toml --points {file} --node density --node both"));
        assert_eq!(output.stdout, "3.0 3.0 1.0\n0.5 6.0 -4.5\n", "{file}");
    }

    dir.write("hole.csv", "1,2,3\n#N/A,2,3\n");
    dir.assert_refuses("sample g.toml --points hole.csv", &["hole.csv:2", "#N/A"]);
    dir.write("bad.txt", "1 2 3\n1,5 2,5 3,5\n");
    dir.assert_refuses("sample g.toml --points bad.txt", &["bad.txt:2"]);
}

#[test]
fn compare_accepts_steps_and_names_the_node_at_fault() {
    const FAILED_COLOR: image::Rgb<u8> = image::Rgb([230, 30, 30]);
    let dir = ScratchDir::new();

    dir.write("steps.toml", "nodes.density = 'y + 5 * floor(x * 0.1 + z * 0.3)'");
    let report = dir.run("compare steps.toml --json --exact").json();
    assert_eq!(report["ok"], true, "{report}");
    assert!(report["pairs"][1]["samples_on_steps"].as_u64().unwrap() > 0, "{report}");

    dir.write("chaos.toml", "[nodes]\nfine = 'sin(x / 9)'\nchaos = 'sin(exp(20 + fine))'\ndensity = 'y / 32 + chaos'");
    let output = assert_exits(EXIT_FAILURE, &mut dir.command("compare chaos.toml --image e.png"));
    output.assert_stdout_has("first part at `chaos`");
    let picture = image::open(dir.path("e.png")).unwrap().to_rgb8();
    assert!(picture.pixels().any(|pixel| *pixel == FAILED_COLOR));
}

#[test]
fn check_lists_assets_and_warns_of_unused_nodes() {
    let dir = ScratchDir::new();
    dir.write("t.r16", [0; 8]);
    dir.write("g.toml", "assets.t = { type = 'image', path = 't.r16' }\n[nodes]\nheight = 'texture(t)'\nspare = 1");

    let output = dir.run("check g.toml");
    output.assert_stdout_has("t.r16");
    output.assert_stderr_has("spare");
}

#[test]
fn each_command_s_help_has_an_example() {
    let dir = ScratchDir::new();
    let help = dir.run("help").stdout;
    // Each line of the list starts with a command's name, and a blank line ends it.
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    for command in list.map_while(|line| line.split_whitespace().next()) {
        if command != "help" {
            dir.run(&format!("{command} --help")).assert_stdout_has("Example");
        }
    }
}

#[test]
fn the_smaller_commands_answer() {
    let dir = ScratchDir::new();
    dir.run("nodes Smooth-Step").assert_stdout_has("edge0");
    dir.run("completions bash").assert_stdout_has("--mesher");
    dir.run("wgsl caves.toml").assert_stdout_has("// tunnels");

    let adapters = dir.run("adapters --json").json();
    assert!(adapters["adapters"][0]["largest_binding"].is_u64(), "{adapters}");

    let bench = dir.run("bench --json --size 64 --min 0,-32,0 --max 32,32,32").json();
    assert!(bench["backends"][0]["stages"][0][1].is_f64(), "{bench}");
    assert_eq!(bench["backends"][1]["device"]["waits"], 2, "{bench}");
    assert_eq!(bench["backends"][1]["whole_maps"][2]["label"], "erode", "{bench}");
    assert_eq!(bench["backends"][1]["whole_maps"][2]["waits"], 2, "{bench}");
}

#[test]
fn a_closed_stdout_stops_it_quietly() {
    let dir = ScratchDir::new();
    let mut child = dir.command("nodes").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());

    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stderr.is_empty(), "{output:?}");
}
