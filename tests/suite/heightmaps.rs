//! Exporting maps: formats, tiles, shards, and what survives a failure.

use crate::common::*;
use landform::{Graph, MapGrid};

fn codes(desk: &Desk, name: &str) -> Vec<u16> {
    image::open(desk.path(name)).unwrap().into_luma16().into_raw()
}

#[test]
fn a_map_has_the_values_of_its_points() {
    let graph =
        Graph::parse("nodes.height = 'x + 10 * z + 9 * fbm(p.xz, size = 7) + 9 * simplex(p.xz, size = 5)'").unwrap();
    let points: Vec<_> = (0..300 * 70)
        .map(|pixel| [-3.0 + 0.5 * f64::from(pixel % 300), 0.0, 2.0 + 0.5 * f64::from(pixel / 300)].into())
        .collect();
    for generator in ALL.map(|backend| on(backend, &graph)) {
        let map = generator.heightmap(MapGrid::new(300, 70).origin([-3.0, 2.0]).spacing(0.5)).unwrap();
        let wanted = generator.sample(&["height"], &points).unwrap();
        map.values
            .iter()
            .zip(wanted)
            .for_each(|(&got, wanted)| assert_near(got.into(), wanted, 1e-6, generator.backend()));
    }
}

#[test]
fn the_top_surface_is_found_to_a_hundredth_of_a_step() {
    let graph = density("min(min(if(x < 40, y + 20.3, 1), 60 - x), sign(length(p - [0, 50, 0]) - 20.5))");
    for backend in ALL {
        let heights = on(backend, &graph).heightmap(MapGrid::new(70, 1).y_range(-99.5, 99.5)).unwrap().values;
        for (x, &got) in (0..).map(f64::from).zip(&heights) {
            let wanted = match x {
                ..20.4 => 50.0 + (20.5f64.powi(2) - x * x).sqrt(),
                ..40.0 => -20.3,
                ..=60.0 => -99.5,
                _ => 99.5,
            };
            assert!((f64::from(got) - wanted).abs() < 0.01, "{backend} gives {got} at {x}");
        }
    }
}

#[test]
fn the_automatic_range_is_the_true_one_and_codes_follow_it() {
    let desk = Desk::new();
    for job in [
        "hills.toml --size 1100x700 --backend cpu",
        "hills.toml --size 700x300 --backend gpu",
        "overhangs.toml --size 300x90",
    ] {
        ["r32", "png", "r16"]
            .iter()
            .for_each(|format| assert!(!desk.run(&format!("heightmap {job} -o h.{format}")).err.contains("clip")));
        let (heights, range) = (desk.floats("h.r32"), desk.json("h.png.json")["range"].clone());
        let [low, high] = [f32::min, f32::max].map(|pick| f64::from(heights.iter().copied().reduce(pick).unwrap()));
        [low, high]
            .into_iter()
            .enumerate()
            .for_each(|(end, wanted)| assert_near(range[end].as_f64().unwrap(), wanted, 1e-6, job));
        assert_eq!(codes(&desk, "h.png"), bytemuck::pod_collect_to_vec::<_, u16>(&desk.read("h.r16")));
        assert!(
            codes(&desk, "h.png")
                .iter()
                .zip(heights)
                .all(|(&code, h)| (f64::from(code) - (f64::from(h) - low) / (high - low) * 65_535.0).abs() < 0.52)
        );
    }
    assert!(desk.run("heightmap hills.toml --size 99 --range 0,1 -o h.png").err.contains("pixels were clipped"));
    assert!(desk.run("heightmap shapes.toml --size 99 -o h.png").err.contains("columns have no surface"));
}

#[test]
fn tiles_are_pieces_of_one_map() {
    let desk = Desk::new();
    for kind in ["height", "slope", "hillshade", "normal"] {
        desk.run(&format!("heightmap hills.toml --origin -9.3,7 --spacing 1.7 --map {kind} --size 65x33 -o whole.png"));
        desk.run(&format!(
            "heightmap hills.toml --origin -9.3,7 --spacing 1.7 --map {kind} --size 33 --tiles 2x1 -o {{x}}.png"
        ));
        let [whole, first, second] = ["whole.png", "0.png", "1.png"].map(|name| image::open(desk.path(name)).unwrap());
        assert!(
            whole.crop_imm(0, 0, 33, 33) == first && whole.crop_imm(32, 0, 33, 33) == second && first != second,
            "{kind}"
        );
    }
}

#[test]
fn maps_face_the_right_way() {
    let desk = Desk::new();
    // It falls to the west at 45°.
    desk.write("g.toml", "[nodes]\nheight = 'x'\nsnow = 'y'\nrock = 1\nmud = -1");
    let pixel = |flags: &str| {
        desk.run(&format!("heightmap g.toml --size 1 --origin 3,0 {flags} -o a.png"));
        image::open(desk.path("a.png")).unwrap().into_bytes()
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
    let desk = Desk::new();
    desk.write("g.toml", "nodes.height = 'z'");
    assert!(desk.run("heightmap g.toml --size 33 --tiles 1x2 --preset unity -o {y}.raw").out.contains("Terrain Size"));
    let (south, sidecar) = (desk.read("0.raw"), desk.json("0.raw.json"));
    assert_eq!((&south[..2], &sidecar["unity"]["position"]), (&[255, 255][..], &serde_json::json!([0.0, 0.0, -64.0])));
    desk.run("heightmap g.toml --size 127 --tiles 1x2 --preset unreal -o land.png");
    let (dialog, code) =
        (desk.json("land_x0_y1.png.json")["unreal"].clone(), f64::from(codes(&desk, "land_x0_y1.png")[0]));
    let centimetres =
        (code - 32_768.0) / 128.0 * dialog["scale"][2].as_f64().unwrap() + dialog["location"][2].as_f64().unwrap();
    assert_near(centimetres, 12_700.0, 2e-5, "the first row");
}

#[test]
fn bad_jobs_are_refused_before_any_work() {
    let desk = Desk::new();
    for (flags, word) in [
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
    ] {
        desk.refuses(&format!("heightmap hills.toml {flags}"), &[word]);
    }
    assert!(!desk.path("out").exists());
}

#[test]
fn shards_and_threads_change_no_byte() {
    let desk = Desk::new();
    for job in [
        "--size 40 --tiles 3x2 --seeds -1..1 --weights rock,snow,grass -o @/{seed}_{x}_{y}_{node}.png",
        "--size 900 -o @/a.png",
        "--size 900 -o @/a.exr",
    ] {
        desk.run(&format!("heightmap island.toml --spacing 2 {}", job.replace('@', "one")));
        (0..5).for_each(|k| {
            _ = desk.run(&format!(
                "heightmap island.toml --spacing 2 --threads {} --shard {k}/5 {}",
                5 - k,
                job.replace('@', "many")
            ))
        });
    }
    assert!(desk.files("one").len() == 2 * 38 && desk.files("one") == desk.files("many"));
}

#[test]
fn resuming_does_only_what_is_missing_or_stale() {
    let desk = Desk::new();
    let written = |flags: &str| {
        let printed = desk
            .run(&format!("heightmap alpine.toml --size 33 --tiles 3x2 --json --resume -o t/{{x}}_{{y}}.png {flags}"));
        serde_json::from_str::<serde_json::Value>(&printed.out).unwrap()["files"].as_u64().unwrap()
    };
    assert_eq!([written(""), written("--threads 1 --set peak=110")], [6, 0]);
    std::fs::remove_file(desk.path("t/0_0.png.json")).unwrap();
    desk.write("t/2_1.png", "cut short");
    assert_eq!([written(""), written("--set peak=9"), written("--set peak=9 --exact")], [2, 6, 6]);
}

#[test]
#[cfg(unix)]
fn a_stopped_run_leaves_each_file_whole_or_absent() {
    let desk = Desk::new();
    desk.write("out/h.r32", "old");
    let job = "landform heightmap alpine.toml --backend cpu -o out/h.r32 --size";
    let only_the_old =
        || assert_eq!(desk.files("out").into_iter().collect::<Vec<_>>(), [("h.r32".into(), b"old".to_vec())]);
    // A limit on a file's size fails a write as a full disk does.
    assert!(exits(1, &mut desk.shell(&format!("trap '' XFSZ; ulimit -f 64; {job} 512"))).err.contains("out/h.r32"));
    only_the_old();
    let stopped = |signal: &str| {
        format!(
            "set -m; {job} 60000 & until ls -A out | grep -q partial; do sleep 0.01; done; kill -{signal} $!; wait $!"
        )
    };
    exits(130, &mut desk.shell(&stopped("INT")));
    only_the_old();
    exits(137, &mut desk.shell(&stopped("KILL")));
    exits(0, &mut desk.shell(&format!("{job} 9 --resume")));
    assert_eq!(desk.files("out").into_keys().collect::<Vec<_>>(), ["h.r32", "h.r32.json"]);
}
