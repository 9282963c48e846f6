//! Each limit is refused at once and by name, and a job just within it runs. All of it is under caps on time and memory.

use crate::common::*;
use std::fmt::Write;

/// Exits with a code within 1 GB and 20 s of processor time.
#[track_caller]
fn capped(desk: &Desk, code: i32, line: &str) -> Printed {
    exits(code, &mut desk.shell(&format!("ulimit -d 1000000 -t 20; landform {line} --backend cpu --threads 2")))
}

#[track_caller]
fn refuses(desk: &Desk, line: &str, limit: &str) {
    let message = capped(desk, 2, line).err;
    assert!(message.contains("limit") && message.contains(limit) && message.len() < 4000, "`{line}`: {message:.4000}");
}

fn chain(nodes: usize) -> String {
    let first = format!("[nodes]\ndensity = 'n{}'\nn1 = 'y'\n", nodes - 1);
    (2..nodes).fold(first, |mut text, nth| writeln!(text, "n{nth} = 'n{} + 1'", nth - 1).map(|()| text).unwrap())
}

/// Each function calls the last so many times.
fn calls(depth: usize, times: usize) -> String {
    let function = |nth: usize| {
        let calls: Vec<String> = (0..times).map(|time| format!("f{}(a + {time})", nth - 1)).collect();
        format!("f{nth} = {{ inputs = ['a'], output = '{}' }}\n", calls.join(" * "))
    };
    let functions: String = (2..=depth).map(function).collect();
    format!("nodes.density = 'f{depth}(y)'\n[functions]\nf1 = {{ inputs = ['a'], output = 'a' }}\n{functions}")
}

fn lsystem(iterations: usize) -> String {
    let asset = format!("type = 'lsystem', axiom = 'F', rules = {{ F = 'FFFFFFFFFF' }}, iterations = {iterations}");
    format!("assets.plant = {{ {asset} }}\nnodes.height = 'distance_to_lines(plant)'")
}

#[test]
fn a_graph_s_limits_hold_on_both_sides() {
    let padded = |bytes: usize| format!("nodes.height = 1\n#{}", " ".repeat(bytes - 18));
    let nested = |depth: usize| format!("nodes.density = '{}y{}'", "abs(".repeat(depth), ")".repeat(depth));
    let mandelbrot = |iterations: usize| format!("nodes.height = 'mandelbrot(p.xz, iterations = {iterations})'");
    for (within, past, limit) in [
        (padded(16 << 20), padded((16 << 20) + 1), "16 MiB"),
        (chain(100_000), chain(100_001), "100,000"),
        (calls(12, 2), calls(60, 2), "100,000"),
        (nested(255), nested(257), "256"),
        (nested(1), nested(2_000_000), "256"),
        (calls(256, 1), calls(257, 1), "256"),
        (lsystem(6), lsystem(7), "1,000,000"),
        (mandelbrot(10_000), mandelbrot(10_001), "10"),
    ] {
        let desk = Desk::new();
        desk.write("within.toml", within);
        desk.write("past.toml", past);
        assert!(
            capped(&desk, 0, "sample within.toml --at 0,0,0").out.trim().parse::<f32>().unwrap().is_finite(),
            "{limit}"
        );
        refuses(&desk, "sample past.toml --at 0,0,0", limit);
    }
}

#[test]
fn an_image_is_refused_by_its_header() {
    let (desk, mut png) = (Desk::new(), Vec::new());
    let mut writer = png::Encoder::new(&mut png, 32_768, 32_769).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 64]).unwrap();
    drop(writer);
    desk.write("vast.png", png);
    std::fs::File::create(desk.path("vast.r16")).unwrap().set_len(2 * 32_769 * 32_769).unwrap();
    for name in ["vast.png", "vast.r16"] {
        desk.write(
            "g.toml",
            format!("assets.dem = {{ type = 'image', path = '{name}' }}\nnodes.height = 'texture(dem)'"),
        );
        refuses(&desk, "check g.toml", "2^30");
    }
}

#[test]
fn a_job_s_limits_hold_on_both_sides() {
    let desk = Desk::new();
    for (within, past, limit) in [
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
    ] {
        capped(&desk, 0, within);
        refuses(&desk, past, limit);
    }
}

#[test]
fn a_write_that_fails_names_its_file_and_keeps_the_finished_ones() {
    let desk = Desk::new();
    desk.write("taken", "a file, not a folder");
    for line in [
        "chunks hills.toml -o taken/a.glb",
        "preview hills.toml --size 8 -o taken/a.png",
        "new taken/a.toml",
        "world new taken/a.world --graph hills.toml",
    ] {
        assert!(capped(&desk, 1, line).err.contains("taken/a."), "{line}");
    }
    // The second tile's name is taken by a folder.
    desk.write("tiles/1.r32/inside", "");
    assert!(capped(&desk, 1, "heightmap hills.toml --size 9 --tiles 2x1 -o tiles/{x}.r32").err.contains("tiles/1.r32"));
    let names =
        std::fs::read_dir(desk.path("tiles")).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    assert!(names.into_iter().all(|name| !name.ends_with("partial")));
    for line in [
        "chunks hills.toml -o full/a.glb",
        "preview hills.toml --view map -o full/a.png",
        "world new full/a.world --graph hills.toml",
    ] {
        assert!(
            exits(1, &mut desk.shell(&format!("trap '' XFSZ; ulimit -f 8; landform {line} --backend cpu")))
                .err
                .contains("full/a.")
        );
        assert!(desk.files("full").is_empty(), "{line}");
    }
}
