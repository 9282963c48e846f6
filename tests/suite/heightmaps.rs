//! Maps have the right values in each format, and their export survives tiling, sharding and failure.
//!
//! A *code* is the 16-bit integer that stands for a height in a PNG or RAW file. A *sidecar* is the JSON file that is
//! written beside each map.

use crate::common::{ALL_BACKENDS, assert_near, density_graph, generator_on};
use crate::scratch::ScratchDir;
use landform::glam::DVec3;
use landform::{Graph, MapGrid};

fn read_png_codes(dir: &ScratchDir, name: &str) -> Vec<u16> {
    image::open(dir.path(name)).unwrap().into_luma16().into_raw()
}

#[test]
fn a_map_has_the_values_of_its_points() {
    let graph =
        Graph::parse("nodes.height = 'x + 10 * z + 9 * fbm(p.xz, size = 7) + 9 * simplex(p.xz, size = 5)'").unwrap();
    let grid = MapGrid::new(300, 70).origin([-3.0, 2.0]).spacing(0.5);
    let mut points = Vec::new();
    for row in 0..70 {
        for column in 0..300 {
            points.push(DVec3::new(-3.0 + 0.5 * f64::from(column), 0.0, 2.0 + 0.5 * f64::from(row)));
        }
    }

    for backend in ALL_BACKENDS {
        let generator = generator_on(backend, &graph);
        let map = generator.heightmap(grid).unwrap();
        let expected = generator.sample(&["height"], &points).unwrap();
        for (pixel, point) in points.iter().enumerate() {
            assert_near(map.values[pixel].into(), expected[pixel], 1e-6, (backend, point));
        }
    }
}

#[test]
fn a_map_can_go_into_the_caller_s_buffer() {
    let graph = Graph::parse("nodes.height = 'x + 100 * z'\nnodes.double = '2 * y'").unwrap();
    let grid = MapGrid::new(3, 2);
    for backend in ALL_BACKENDS {
        let generator = generator_on(backend, &graph);
        let mut values = [f32::NAN; 6];
        generator.heightmap_into(grid, &mut values).unwrap();
        assert_eq!(values, [0.0, 1.0, 2.0, 100.0, 101.0, 102.0], "{backend}");
        generator.map_into("double", grid, &mut values).unwrap();
        assert_eq!(values, [0.0, 2.0, 4.0, 200.0, 202.0, 204.0], "{backend}");
        assert!(generator.heightmap_into(grid, &mut values[1..]).unwrap_err().is_bad_input());
    }
}

#[test]
fn weights_of_every_kind_share_a_plan_and_keep_their_own_pixels() {
    let dir = ScratchDir::new();
    // Between them they read x alone, z alone, both, and the terrain's y. They add up to 255.
    let weights = "a = 'x % 50'\nb = 'y % 60'\nc = 'z % 70'\nd = '255 - a - b - c'";
    dir.write("a.toml", format!("[nodes]\nheight = 'x + 2 * z'\n{weights}"));
    for backend in ALL_BACKENDS {
        dir.run(&format!(
            "heightmap a.toml --size 300x150 --origin 0,0 --weights a,b,c,d --backend {backend} -o w.png"
        ));
        for (x, z, pixel) in image::open(dir.path("w.png")).unwrap().to_rgba8().enumerate_pixels() {
            let [a, b, c] = [x % 50, (x + 2 * z) % 60, z % 70].map(|weight| weight as u8);
            assert_eq!(pixel.0, [a, b, c, 255 - a - b - c], "{backend} at {x}, {z}");
        }
    }
}

#[test]
fn the_top_surface_is_found_to_a_hundredth_of_a_step() {
    let graph = density_graph("min(min(if(x < 40, y + 20.3, 1), 60 - x), sign(length(p - [0, 50, 0]) - 20.5))");
    let grid = MapGrid::new(70, 1).y_range(-99.5, 99.5);
    for backend in ALL_BACKENDS {
        let map = generator_on(backend, &graph).heightmap(grid).unwrap();
        for (column, &height) in map.values.iter().enumerate() {
            let x = column as f64;
            let expected = match x {
                // The top of the floating ball.
                ..20.4 => 50.0 + (20.5f64.powi(2) - x * x).sqrt(),
                // The floor.
                ..40.0 => -20.3,
                // A column of air gives the bottom of the range, and a column of ground gives its top.
                ..=60.0 => -99.5,
                _ => 99.5,
            };
            assert!((f64::from(height) - expected).abs() < 0.01, "{backend} gives {height} at {x}");
        }
    }
}

#[test]
fn the_automatic_range_is_the_true_one_and_codes_follow_it() {
    let dir = ScratchDir::new();
    let jobs = [
        "hills.toml --size 1100x700 --backend cpu",
        "hills.toml --size 700x300 --backend gpu",
        "overhangs.toml --size 300x90",
    ];
    for job in jobs {
        for format in ["r32", "png", "r16"] {
            let warnings = dir.run(&format!("heightmap {job} -o h.{format}")).stderr;
            assert!(!warnings.contains("clip"), "{job}, as {format}: {warnings}");
        }

        let heights: Vec<f32> = bytemuck::pod_collect_to_vec(&dir.read("h.r32"));
        let min = f64::from(heights.iter().copied().reduce(f32::min).unwrap());
        let max = f64::from(heights.iter().copied().reduce(f32::max).unwrap());
        let sidecar = dir.read_json("h.png.json");
        assert_near(sidecar["range"][0].as_f64().unwrap(), min, 1e-6, job);
        assert_near(sidecar["range"][1].as_f64().unwrap(), max, 1e-6, job);

        let png_codes = read_png_codes(&dir, "h.png");
        let raw_codes: Vec<u16> = bytemuck::pod_collect_to_vec(&dir.read("h.r16"));
        assert!(png_codes == raw_codes, "{job}: the two formats have different codes");
        for (code, height) in png_codes.into_iter().zip(heights) {
            let unrounded = (f64::from(height) - min) / (max - min) * 65_535.0;
            assert!((f64::from(code) - unrounded).abs() < 0.52, "{job}: {height} has the code {code}");
        }
    }
}

#[test]
fn clipped_pixels_and_columns_without_a_surface_get_a_warning() {
    let dir = ScratchDir::new();
    dir.run("heightmap hills.toml --size 99 --range 0,1 -o h.png").assert_stderr_has("pixels were clipped");
    dir.run("heightmap shapes.toml --size 99 -o h.png").assert_stderr_has("columns have no surface");
}

#[test]
fn tiles_are_pieces_of_one_map() {
    let dir = ScratchDir::new();
    let open = |name: &str| image::open(dir.path(name)).unwrap();
    for kind in ["height", "slope", "hillshade", "normal"] {
        let job = format!("heightmap hills.toml --origin -9.3,7 --spacing 1.7 --map {kind}");
        dir.run(&format!("{job} --size 65x33 -o whole.png"));
        dir.run(&format!("{job} --size 33 --tiles 2x1 -o {{x}}.png"));

        // The tiles share a column of pixels.
        let whole = open("whole.png");
        let west = open("0.png");
        let east = open("1.png");
        assert!(whole.crop_imm(0, 0, 33, 33) == west, "{kind}");
        assert!(whole.crop_imm(32, 0, 33, 33) == east, "{kind}");
        assert!(west != east, "{kind}");
    }
}

#[test]
fn maps_face_the_right_way() {
    let dir = ScratchDir::new();
    // The ground falls to the west at 45°.
    dir.write("g.toml", "[nodes]\nheight = 'x'\nsnow = 'y'\nrock = 1\nmud = -1");
    let pixel = |flags: &str| {
        dir.run(&format!("heightmap g.toml --size 1 --origin 3,0 {flags} -o a.png"));
        image::open(dir.path("a.png")).unwrap().into_bytes()
    };
    assert_eq!(pixel("--map normal"), [37, 128, 218]);
    assert_eq!(pixel("--map hillshade"), [218]);
    assert_eq!(pixel("--map slope"), 32_768u16.to_ne_bytes());
    assert_eq!(pixel("--weights snow,mud,rock"), [191, 0, 64, 0]);
    assert_eq!(pixel("--weights mud,mud"), [255, 0, 0, 0]);
    assert_eq!(pixel("--preset terrarium"), [128, 3, 0]);
    assert_eq!(pixel("--preset terrain-rgb"), [1, 134, 190]);
}

#[test]
fn presets_give_the_dialog_s_numbers() {
    let dir = ScratchDir::new();
    dir.write("g.toml", "nodes.height = 'z'");

    // Unity's first tile starts at the south, where this ground is highest.
    dir.run("heightmap g.toml --size 33 --tiles 1x2 --preset unity -o {y}.raw").assert_stdout_has("Terrain Size");
    assert_eq!(dir.read("0.raw")[..2], [255, 255]);
    assert_eq!(dir.read_json("0.raw.json")["unity"]["position"], serde_json::json!([0.0, 0.0, -64.0]));

    // Decode a height as Unreal does, from the scale and the location that its dialog is given.
    dir.run("heightmap g.toml --size 127 --tiles 1x2 --preset unreal -o land.png");
    let sidecar = dir.read_json("land_x0_y1.png.json");
    let vertical_scale = sidecar["unreal"]["scale"][2].as_f64().unwrap();
    let vertical_location = sidecar["unreal"]["location"][2].as_f64().unwrap();
    let code = f64::from(read_png_codes(&dir, "land_x0_y1.png")[0]);
    let centimetres = (code - 32_768.0) / 128.0 * vertical_scale + vertical_location;
    assert_near(centimetres, 12_700.0, 2e-5, "the first row");
}

#[test]
fn bad_jobs_are_refused_before_any_work() {
    let dir = ScratchDir::new();
    let cases = [
        ("--size 65538 -o out/h.png", "65,537"),
        ("--size 1000 --preset unity -o out/h.raw", "513 or 1025"),
        ("--size 64 --preset godot -o out/h.png", ".exr"),
        ("--size 9 --tiles 2x2 -o out/{x}.png", "{y}"),
        ("--size 9 --tiles 12x12 -o out/{x}{y}.png", "one name"),
        ("--size 9 --tiles 2x2 --overlap 9 -o out/{x}_{y}.png", "overlap"),
        ("--size 9 --tiles 99999x99999 -o out/{x}_{y}.png", "2^30"),
        ("--size 9 --seeds 3..3 -o out/{seed}.png", "seeds"),
        ("--size 9 -o out/{sed}.png", "`seed`"),
        ("--size 9 --map normal -o out/h.r16", ".png"),
    ];
    for (flags, phrase) in cases {
        dir.assert_refuses(&format!("heightmap hills.toml {flags}"), &[phrase]);
    }
    assert!(!dir.path("out").exists());
}

#[test]
fn shards_and_threads_change_no_byte() {
    let dir = ScratchDir::new();
    let jobs = [
        ("--size 40 --tiles 3x2 --seeds -1..1 --weights rock,snow,grass", "{seed}_{x}_{y}_{node}.png"),
        ("--size 900", "a.png"),
        ("--size 900", "a.exr"),
    ];
    for (flags, output) in jobs {
        let job = format!("heightmap island.toml --spacing 2 {flags}");
        dir.run(&format!("{job} -o one/{output}"));
        for shard in 0..5 {
            let threads = 5 - shard;
            dir.run(&format!("{job} --threads {threads} --shard {shard}/5 -o many/{output}"));
        }
    }

    // The first job makes 36 maps and the others one each. Every map has a sidecar.
    let unsharded = dir.read_folder("one");
    assert_eq!(unsharded.len(), 2 * 38);
    assert!(unsharded == dir.read_folder("many"));
}

#[test]
fn resuming_does_only_what_is_missing_or_stale() {
    let dir = ScratchDir::new();
    let files_written = |flags: &str| {
        let job = "heightmap alpine.toml --size 33 --tiles 3x2 --json --resume -o t/{x}_{y}.png";
        dir.run(&format!("{job} {flags}")).json()["files"].as_u64().unwrap()
    };
    assert_eq!(files_written(""), 6);
    assert_eq!(files_written("--threads 1 --set peak=110"), 0, "the param is set to its default");

    std::fs::remove_file(dir.path("t/0_0.png.json")).unwrap();
    dir.write("t/2_1.png", "cut short");
    assert_eq!(files_written(""), 2);

    assert_eq!(files_written("--set peak=9"), 6);
    assert_eq!(files_written("--set peak=9 --exact"), 6);
}

#[test]
#[cfg(unix)]
fn a_stopped_run_leaves_each_file_whole_or_absent() {
    use crate::scratch::{EXIT_FAILURE, EXIT_SUCCESS, assert_exits};
    use std::collections::BTreeMap;

    // A shell reports 128 plus the number of the signal.
    const EXIT_INTERRUPTED: i32 = 130;
    const EXIT_KILLED: i32 = 137;

    let dir = ScratchDir::new();
    dir.write("out/h.r32", "old");
    let only_the_old_file = BTreeMap::from([("h.r32".to_owned(), b"old".to_vec())]);
    let job = "landform heightmap alpine.toml --backend cpu -o out/h.r32";
    // This starts a long export, and signals it once its partial file appears.
    let signal_midway = |signal: &str| {
        let wait_for_partial_file = "until ls -A out | grep -q partial; do sleep 0.01; done";
        dir.shell(&format!("set -m; {job} --size 60000 & {wait_for_partial_file}; kill -{signal} $!; wait $!"))
    };

    // A limit on a file's size fails a write as a full disk does.
    let mut disk_full = dir.shell(&format!("trap '' XFSZ; ulimit -f 64; {job} --size 512"));
    assert_exits(EXIT_FAILURE, &mut disk_full).assert_stderr_has("out/h.r32");
    assert_eq!(dir.read_folder("out"), only_the_old_file);

    assert_exits(EXIT_INTERRUPTED, &mut signal_midway("INT"));
    assert_eq!(dir.read_folder("out"), only_the_old_file);

    // A killed export cannot remove its partial file, so the resumed one does.
    assert_exits(EXIT_KILLED, &mut signal_midway("KILL"));
    assert_exits(EXIT_SUCCESS, &mut dir.shell(&format!("{job} --size 9 --resume")));
    let names: Vec<String> = dir.read_folder("out").into_keys().collect();
    assert_eq!(names, ["h.r32", "h.r32.json"]);
}

#[test]
fn textures_face_the_way_that_each_engine_reads_them() {
    let dir = ScratchDir::new();
    dir.write("g.toml", "nodes.height = 'z * z / 64'");
    let normals = |flags: &str| {
        dir.run(&format!("heightmap g.toml --size 33 --map normal {flags} -o n.png"));
        image::open(dir.path("n.png")).unwrap().into_rgb8()
    };
    let plain = normals("");
    assert!(normals("--preset unity") == plain, "an image's top is in the north");
    assert_eq!(plain[(0, 32)].0, [128, 218, 218]);
    assert_eq!(normals("--preset unreal")[(0, 32)].0, [128, 37, 218]);
}

#[test]
fn godot_s_dialog_says_when_terrain3d_would_move_the_map() {
    let dir = ScratchDir::new();
    let dialog = |origin| {
        dir.run(&format!("heightmap hills.toml --size 4 --spacing 2 --origin {origin} --preset godot -o h.exr"))
    };
    let aligned = dialog("-512,1024").stdout;
    assert!(aligned.contains("in pixels: -256, 512") && !aligned.contains("snaps"), "{aligned}");
    dialog("-256,0").assert_stdout_has("a multiple of 512");
}
