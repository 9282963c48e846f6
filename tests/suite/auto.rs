//! How the command line chooses a back end, and `doctor`, which checks one.

use crate::scratch::{EXIT_FAILURE, EXIT_SUCCESS, ScratchDir, assert_exits};
use serde_json::Value;

const SHORT: &str = "too short to gain from a GPU";
/// One of a thousand tiles, so the whole job is long although this part of it is not.
const PART_OF_LONG_JOB: &str = "heightmap hills.toml --size 1024 --tiles 40x25 --shard 0/1000 -o '{x}_{y}.r32' --json";

fn reason(report: &Value) -> &str {
    report["backend_reason"].as_str().unwrap()
}

#[test]
fn a_short_job_goes_to_the_cpu_and_says_why() {
    let dir = ScratchDir::new();
    dir.run("world new hills.world --graph hills.toml");
    for command in [
        "chunks overhangs.toml --min -256,-128,-256 --max 256,128,256",
        "chunks hills.world",
        "heightmap hills.toml --size 2048 -o hills.r32",
        "heightmap caves.toml --size 256 -o caves.png",
        "preview alpine.toml --view map -o map.png",
        "scatter island.toml --min 0,0,0 --max 64,64,64 -o objects.csv",
        "sample hills.toml --at 0,0,0",
    ] {
        let report = dir.run(&format!("{command} --json")).json();
        assert_eq!(report["backend"], "cpu", "{command}");
        assert!(reason(&report).contains(SHORT), "{command}: {report}");
    }
}

#[test]
fn the_estimate_is_of_the_whole_job_whatever_runs_it() {
    let dir = ScratchDir::new();
    let first = dir.run(PART_OF_LONG_JOB).json();
    assert!(reason(&first).contains("hardware GPU"), "{first}");
    for flags in ["--threads 1", "--threads 7", "--resume", "--shard 999/1000"] {
        let report = dir.run(&format!("{PART_OF_LONG_JOB} {flags}")).json();
        assert_eq!(reason(&report), reason(&first), "{flags}");
    }
}

#[test]
fn naming_an_adapter_or_a_back_end_skips_the_estimate() {
    let dir = ScratchDir::new();
    for (flags, backend) in [("--adapter 0", "gpu"), ("--backend gpu", "gpu"), ("--backend cpu", "cpu")] {
        let report = dir.run(&format!("sample hills.toml --at 0,0,0 --json {flags}")).json();
        assert_eq!(report["backend"], backend, "{flags}");
        assert!(reason(&report).starts_with("--"), "{flags}: {report}");
    }
}

#[test]
fn each_export_chooses_as_its_command_would() {
    let dir = ScratchDir::new();
    let exports = "
        [exports.small]
        command = 'heightmap'
        size = 64
        output = 'small.png'
        [exports.large]
        command = 'heightmap'
        size = 1024
        tiles = [40, 25]
        shard = [0, 1000]
        output = '{x}_{y}.r32'";
    let hills = "nodes.height = '60 * fbm(p.xz, size = 256, octaves = 6)'";
    dir.write("hills.toml", format!("{hills}\n{exports}"));

    let report = dir.run("build hills.toml --json").json();
    assert!(reason(&report["exports"]["small"]).contains(SHORT), "{report}");
    assert_eq!(reason(&report["exports"]["large"]), reason(&dir.run(PART_OF_LONG_JOB).json()));
}

#[test]
#[cfg(target_os = "linux")]
fn what_drivers_print_reaches_only_the_doctor_s_report() {
    let dir = ScratchDir::new();
    // This makes Vulkan's loader talk as a driver might.
    let run = |arguments| assert_exits(EXIT_SUCCESS, dir.command(arguments).env("VK_LOADER_DEBUG", "driver"));
    for command in ["adapters", "sample hills.toml --at 0,0,0 --backend gpu", "compare shapes.toml", PART_OF_LONG_JOB] {
        assert_eq!(run(command).stderr, "", "{command}");
    }

    let output = run("doctor --no-bench --json");
    assert_eq!(output.stderr, "");
    let report = output.json();
    assert_eq!(report["ok"], true, "{report}");
    assert_eq!(report["checks"].as_array().unwrap().len(), 12);
    assert!(!report["driver_messages"].as_array().unwrap().is_empty());

    let refused = assert_exits(EXIT_FAILURE, &mut dir.command("doctor --adapter nothing"));
    refused.assert_stderr_has("no adapter matches");
}
