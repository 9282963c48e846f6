//! The command line, as scripts use it.

use crate::common::*;
use serde_json::Value;
use std::process::Stdio;

const BOX: &str = "--min -48,-48,-48 --max 48,48,48";
#[cfg(target_os = "linux")]
const NO_GPU: [(&str, &str); 3] =
    [("WGPU_BACKEND", "vulkan"), ("VK_DRIVER_FILES", "/none"), ("VK_ICD_FILENAMES", "/none")];

fn report(printed: Printed) -> Value {
    serde_json::from_str(&printed.out).unwrap()
}

#[test]
fn each_mesh_format_holds_every_triangle() {
    let desk = Desk::new();
    let made = ["glb", "obj", "ply"]
        .map(|format| report(desk.run(&format!("chunks alpine.toml {BOX} --json -o new/a.{format}"))));
    let [vertices, triangles] = ["vertices", "triangles"].map(|key| made[0][key].as_u64().unwrap() as usize);
    assert!(triangles > 10_000 && made[0]["seconds"]["generate"].is_number());

    let glb = desk.read("new/a.glb");
    let word = |at: usize| bytemuck::pod_read_unaligned::<u32>(&glb[at..at + 4]) as usize;
    let gltf: Value = serde_json::from_slice(&glb[20..20 + word(12)]).unwrap();
    let count = |mesh: &Value| {
        gltf["accessors"][mesh["primitives"][0]["indices"].as_u64().unwrap() as usize]["count"].as_u64().unwrap()
    };
    assert_eq!((word(8), word(20 + word(12))), (glb.len(), 28 * vertices + 6 * triangles));
    assert_eq!(gltf["meshes"].as_array().unwrap().iter().map(count).sum::<u64>(), 3 * triangles as u64);
    assert_eq!(String::from_utf8(desk.read("new/a.obj")).unwrap().matches("\nf ").count(), triangles);
    let ply = desk.read("new/a.ply");
    assert!(ply[..ply.len() - 37 * vertices - 13 * triangles].ends_with(b"end_header\n"));
}

#[test]
fn the_same_command_writes_the_same_bytes() {
    let desk = Desk::new();
    let bytes =
        |flags: &str| (desk.run(&format!("chunks overhangs.toml {BOX} -o a.glb {flags}")), desk.read("a.glb")).1;
    assert!(
        bytes("") == bytes("--threads 1 --set relief=60")
            && bytes("") != bytes("--seed -2")
            && bytes("") != bytes("--set relief=9")
    );
    assert!(bytes("--exact --backend gpu") == bytes("--exact --backend cpu"));
}

#[test]
fn chunk_files_come_in_shards_and_go_when_empty() {
    let desk = Desk::new();
    desk.run(&format!("chunks overhangs.toml {BOX} -o one/{{x}}_{{y}}_{{z}}.ply"));
    desk.run(&format!("chunks overhangs.toml {BOX} --set roughness=200 -o many/{{x}}_{{y}}_{{z}}.ply"));
    assert!(desk.files("many").len() > desk.files("one").len());
    (0..3).for_each(|k| {
        _ = desk.run(&format!("chunks overhangs.toml {BOX} --shard {k}/3 -o many/{{x}}_{{y}}_{{z}}.ply"))
    });
    assert!(desk.files("one") == desk.files("many"));
}

#[test]
fn an_empty_box_says_what_it_held() {
    let desk = Desk::new();
    assert!(desk.run("chunks hills.toml --min 0,99,0 --max 9,120,9 -o a.glb").err.contains("all air"));
    assert!(desk.run("chunks hills.toml --min 0,-120,0 --max 9,-99,9 -o a.obj").err.contains("all ground"));
}

#[test]
fn bad_input_exits_2_and_spares_the_older_output() {
    let desk = Desk::new();
    desk.write("old.glb", "old");
    desk.write("typo.toml", "[nodes]\ndensity = 'y - hils'\nhills = 'x'");
    desk.write("map.png.json", "{ \"nodes\": { \"height\": 1 } }");
    for (line, words) in [
        ("chunks typo.toml -o old.glb", &["typo.toml:2:16", "`density`", "`hills`"][..]),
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
    ] {
        desk.refuses(line, words);
    }
    assert_eq!(desk.read("old.glb"), b"old");
}

#[test]
#[cfg(target_os = "linux")]
fn without_an_adapter_auto_falls_back_and_gpu_refuses() {
    let desk = Desk::new();
    assert_eq!(report(exits(0, desk.command("chunks hills.toml --json").envs(NO_GPU)))["backend"], "cpu");
    assert!(exits(1, desk.command("chunks hills.toml --backend gpu").envs(NO_GPU)).err.contains("adapter"));
    assert!(exits(1, &mut desk.command("chunks hills.toml --adapter no-such-card")).err.contains("no-such-card"));
}

#[test]
fn points_are_read_as_people_save_them() {
    let desk = Desk::new();
    desk.write("g.toml", "\u{feff}[nodes]\r\ndensity = 'x + y'\r\nboth = 'p.zx'");
    desk.write("clean.txt", "1 2 3\n-4.5 5 6\n");
    desk.write("sheet.csv", "\u{feff}\"X\",\"Y\",\"Z\"\r\n1, 2, 3\r\n\r\n# more\r\n-4.5\t5\t6e0\r\n,,");
    desk.write("named.csv", "sep=;\rWells of 2024\rname;z;x;y;\rwell A;3;1;2;\rwell B;6;-4.5;5;\r");
    desk.write("hole.csv", "1,2,3\n#N/A,2,3\n");
    desk.refuses("sample g.toml --points hole.csv", &["hole.csv:2", "#N/A"]);
    desk.write("bad.txt", "1 2 3\n1,5 2,5 3,5\n");
    for file in ["clean.txt", "sheet.csv", "named.csv"] {
        assert_eq!(
            desk.run(&format!("sample g.toml --points {file} --node density --node both")).out,
            "3.0 3.0 1.0\n0.5 6.0 -4.5\n"
        );
    }
    desk.refuses("sample g.toml --points bad.txt", &["bad.txt:2"]);
}

#[test]
fn compare_accepts_steps_and_names_the_node_at_fault() {
    let desk = Desk::new();
    desk.write("steps.toml", "nodes.density = 'y + 5 * floor(x * 0.1 + z * 0.3)'");
    desk.write("chaos.toml", "[nodes]\nfine = 'sin(x / 9)'\nchaos = 'sin(exp(20 + fine))'\ndensity = 'y / 32 + chaos'");
    let steps = report(desk.run("compare steps.toml --json --exact"));
    assert!(steps["ok"] == true && steps["pairs"][1]["samples_on_steps"].as_u64() > Some(0));
    assert!(exits(1, &mut desk.command("compare chaos.toml --image e.png")).out.contains("first part at `chaos`"));
    assert!(image::open(desk.path("e.png")).unwrap().to_rgb8().pixels().any(|pixel| pixel.0 == [230, 30, 30]));
}

#[test]
fn the_smaller_commands_answer() {
    let desk = Desk::new();
    desk.write("t.r16", [0; 8]);
    desk.write("g.toml", "assets.t = { type = 'image', path = 't.r16' }\n[nodes]\nheight = 'texture(t)'\nspare = 1");
    let checked = desk.run("check g.toml");
    assert!(checked.out.contains("t.r16") && checked.err.contains("spare"));
    assert!(desk.run("nodes Smooth-Step").out.contains("edge0"));
    assert!(desk.run("completions bash").out.contains("--mesher"));
    for command in desk
        .run("help")
        .out
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next())
    {
        assert!(command == "help" || desk.run(&format!("{command} --help")).out.contains("Example"), "{command}");
    }
    assert!(desk.run("wgsl caves.toml").out.contains("// tunnels"));
    assert!(report(desk.run("adapters --json"))["adapters"][0]["largest_binding"].is_u64());
    let bench = report(desk.run("bench --json --size 64 --min 0,-32,0 --max 32,32,32"));
    assert!(bench["backends"][0]["stages"][0][1].is_f64() && bench["backends"][1]["device"]["waits"] == 2);
}

#[test]
fn a_closed_stdout_stops_it_quietly() {
    let mut child =
        Desk::new().command("nodes").current_dir(".").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
