//! A job that is past a limit is refused at once, with the limit's name, and a job that is just within it runs.
//!
//! The binary runs under caps on memory and time, so that a refusal which comes only after the work fails the test.

use crate::scratch::{CommandOutput, EXIT_BAD_INPUT, EXIT_FAILURE, EXIT_SUCCESS, ScratchDir, assert_exits};
use std::fmt::Write;
use std::fs;

/// A refusal must be shorter than this many bytes, so it cannot quote the whole of a huge input.
const MAX_MESSAGE_BYTES: usize = 4000;

/// Runs the binary with at most 1 GB of data and 20 s of processor time, and asserts its exit code.
#[track_caller]
fn run_capped(dir: &ScratchDir, code: i32, arguments: &str) -> CommandOutput {
    run_within(1000, dir, code, arguments)
}

#[track_caller]
fn run_within(megabytes: u32, dir: &ScratchDir, code: i32, arguments: &str) -> CommandOutput {
    let script = format!("ulimit -d {} -t 20; landform {arguments} --backend cpu --threads 2", megabytes * 1000);
    // Stacks count as data, and the tests may have been given large ones for a driver's sake.
    assert_exits(code, dir.shell(&script).env_remove("RUST_MIN_STACK"))
}

#[track_caller]
fn assert_past_limit(dir: &ScratchDir, arguments: &str, limit: &str) {
    let message = run_capped(dir, EXIT_BAD_INPUT, arguments).stderr;
    assert!(message.len() < MAX_MESSAGE_BYTES, "`{arguments}` says too much: {message:.MAX_MESSAGE_BYTES$}");
    assert!(message.contains("limit"), "`{arguments}`: {message}");
    assert!(message.contains(limit), "`{arguments}` does not name {limit}: {message}");
}

/// A graph file that a comment pads to a size in bytes.
fn padded(bytes: usize) -> String {
    let graph = "nodes.height = 1\n#";
    format!("{graph}{}", " ".repeat(bytes - graph.len()))
}

/// A graph of so many nodes, each of which reads the one before it.
fn node_chain(nodes: usize) -> String {
    let mut source = format!("[nodes]\ndensity = 'n{}'\nn1 = 'y'\n", nodes - 1);
    for node in 2..nodes {
        writeln!(source, "n{node} = 'n{} + 1'", node - 1).unwrap();
    }
    source
}

/// A graph with `depth` functions, each of which calls the one before it `fan_out` times.
fn function_chain(depth: usize, fan_out: usize) -> String {
    let mut source = format!("nodes.density = 'f{depth}(y)'\n[functions]\nf1 = {{ inputs = ['a'], output = 'a' }}\n");
    for function in 2..=depth {
        let calls: Vec<String> = (0..fan_out).map(|call| format!("f{}(a + {call})", function - 1)).collect();
        writeln!(source, "f{function} = {{ inputs = ['a'], output = '{}' }}", calls.join(" * ")).unwrap();
    }
    source
}

/// A graph whose one expression nests calls to a depth.
fn nested(depth: usize) -> String {
    format!("nodes.density = '{}y{}'", "abs(".repeat(depth), ")".repeat(depth))
}

/// A graph with an L-system that grows tenfold in each iteration.
fn lsystem(iterations: usize) -> String {
    let asset = format!("type = 'lsystem', axiom = 'F', rules = {{ F = 'FFFFFFFFFF' }}, iterations = {iterations}");
    format!("assets.plant = {{ {asset} }}\nnodes.height = 'distance_to_lines(plant)'")
}

fn mandelbrot(iterations: usize) -> String {
    format!("nodes.height = 'mandelbrot(p.xz, iterations = {iterations})'")
}

#[test]
fn a_graph_s_limits_hold_on_both_sides() {
    let cases = [
        (padded(16 << 20), padded((16 << 20) + 1), "16 MiB"),
        (node_chain(100_000), node_chain(100_001), "100,000"),
        (function_chain(12, 2), function_chain(60, 2), "100,000"),
        (nested(255), nested(257), "256"),
        (nested(1), nested(2_000_000), "256"),
        (function_chain(256, 1), function_chain(257, 1), "256"),
        (lsystem(6), lsystem(7), "1,000,000"),
        (mandelbrot(10_000), mandelbrot(10_001), "10"),
    ];
    for (within, past, limit) in cases {
        let dir = ScratchDir::new();
        dir.write("within.toml", within);
        dir.write("past.toml", past);

        let output = run_capped(&dir, EXIT_SUCCESS, "sample within.toml --at 0,0,0");
        let value: f32 = output.stdout.trim().parse().unwrap();
        assert!(value.is_finite(), "the graph within {limit} gives {value}");
        assert_past_limit(&dir, "sample past.toml --at 0,0,0", limit);
    }
}

#[test]
fn an_image_is_refused_by_its_header() {
    let dir = ScratchDir::new();

    // Neither file stores its pixels: the PNG ends early, and the RAW file is sparse.
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 32_768, 32_769).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 64]).unwrap();
    drop(writer);
    dir.write("vast.png", png);
    fs::File::create(dir.path("vast.r16")).unwrap().set_len(2 * 32_769 * 32_769).unwrap();

    for name in ["vast.png", "vast.r16"] {
        let graph = format!("assets.dem = {{ type = 'image', path = '{name}' }}\nnodes.height = 'texture(dem)'");
        dir.write("g.toml", graph);
        assert_past_limit(&dir, "check g.toml", "2^30");
    }
}

#[test]
fn a_job_s_limits_hold_on_both_sides() {
    let dir = ScratchDir::new();
    let cases = [
        ("heightmap hills.toml --size 65537x1 -o h.r32", "heightmap hills.toml --size 65538x1 -o h.r32", "65,537"),
        (
            "chunks hills.toml --min 0,-1e9,0 --max 128,1e9,128",
            "chunks hills.toml --min 0,-1e9,0 --max 192,1e9,128",
            "2^30 chunks",
        ),
        (
            "heightmap hills.toml --size 2 --seeds 0..1073741824 --shard 0/1073741824 -o {seed}.r32",
            "heightmap hills.toml --size 2 --seeds 0..1073741825 -o {seed}.r32",
            "2^30",
        ),
        (
            "chunks hills.toml --min 1073741792,-64,0 --max 1073741824,64,32",
            "chunks hills.toml --min 1073741792,-64,0 --max 1073741825,64,32",
            "2^30 voxels",
        ),
    ];
    for (within, past, limit) in cases {
        run_capped(&dir, EXIT_SUCCESS, within);
        assert_past_limit(&dir, past, limit);
    }
}

#[test]
fn a_write_that_fails_names_its_file_and_keeps_the_finished_ones() {
    let dir = ScratchDir::new();
    dir.write("taken", "a file, not a folder");
    let jobs = [
        "chunks hills.toml -o taken/a.glb",
        "preview hills.toml --size 8 -o taken/a.png",
        "new taken/a.toml",
        "world new taken/a.world --graph hills.toml",
    ];
    for job in jobs {
        let message = run_capped(&dir, EXIT_FAILURE, job).stderr;
        assert!(message.contains("taken/a."), "`{job}`: {message}");
    }

    // The second tile's name is taken by a folder.
    dir.write("tiles/1.r32/inside", "");
    let output = run_capped(&dir, EXIT_FAILURE, "heightmap hills.toml --size 9 --tiles 2x1 -o tiles/{x}.r32");
    output.assert_stderr_has("tiles/1.r32");
    for entry in fs::read_dir(dir.path("tiles")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(!name.ends_with("partial"), "{name} was left behind");
    }
}

#[test]
fn a_write_to_a_full_disk_names_its_file_and_leaves_nothing() {
    let dir = ScratchDir::new();
    let jobs = [
        "chunks hills.toml -o full/a.glb",
        "preview hills.toml --view map -o full/a.png",
        "world new full/a.world --graph hills.toml",
    ];
    for job in jobs {
        // A limit on a file's size fails a write as a full disk does.
        let script = format!("trap '' XFSZ; ulimit -f 8; landform {job} --backend cpu");
        let message = assert_exits(EXIT_FAILURE, &mut dir.shell(&script)).stderr;
        assert!(message.contains("full/a."), "`{job}`: {message}");
        assert!(dir.read_folder("full").is_empty(), "`{job}` leaves a file behind");
    }
}

#[test]
fn nested_differences_are_refused_in_little_memory() {
    let dir = ScratchDir::new();
    for node in ["slope", "curvature", "steepness"] {
        let formula = format!("{}perlin(p){}", format!("{node}(").repeat(20), ")".repeat(20));
        dir.write("g.toml", format!("nodes.density = '{formula}'"));
        run_within(250, &dir, EXIT_BAD_INPUT, "sample g.toml --at 0,0,0").assert_stderr_has("2^21");
    }
}

#[test]
fn a_long_chain_of_at_takes_time_in_proportion() {
    let mut graph = String::from("[nodes]\nn0 = 'x * y'\n");
    for link in 0..30_000 {
        let shift = if link % 2 == 0 { "1" } else { "[1, 1, 1]" };
        writeln!(graph, "n{} = 'at(n{link}, p + {shift})'", link + 1).unwrap();
    }
    let dir = ScratchDir::new();
    dir.write("g.toml", graph);
    let output = run_capped(&dir, EXIT_SUCCESS, "sample g.toml --node n30000 --at -29998,-29997,0");
    assert_eq!(output.stdout.split_whitespace().last(), Some("6.0"));
}

#[test]
fn an_erosion_that_cannot_fit_in_memory_is_refused_before_it_starts() {
    let dir = ScratchDir::new();
    dir.write("g.toml", "nodes.height = 'erode(x)'\nextent = { min = 0, max = 9999, cell = 1 }");
    run_capped(&dir, EXIT_BAD_INPUT, "sample g.toml --at 1,2,3").assert_stderr_has("4800 MB do not fit in memory");
}
