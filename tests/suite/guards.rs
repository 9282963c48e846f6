//! The command line's guards against slips, and against files that would be lost, mixed up or spied on.

use crate::scratch::{EXIT_BAD_INPUT, EXIT_FAILURE, EXIT_SUCCESS, ScratchDir, assert_exits};

#[test]
#[cfg(unix)]
fn a_limit_on_file_size_is_an_error_and_leaves_the_older_file() {
    for job in ["heightmap hills.toml --size 512 -o out/a.r32", "chunks hills.toml -o out/a.obj"] {
        let dir = ScratchDir::new();
        dir.write(job.rsplit(' ').next().unwrap(), "older");
        assert_exits(EXIT_FAILURE, &mut dir.shell(&format!("ulimit -f 50; landform {job} --backend cpu")));
        assert_eq!(dir.read_folder("out").into_values().collect::<Vec<_>>(), [b"older"], "{job}");
    }
}

#[test]
fn a_name_cannot_climb_back_out_of_a_field() {
    let dir = ScratchDir::new();
    dir.assert_refuses("heightmap hills.toml --size 2 --tiles 2x2 -o {x}_{y}/../a.r32", &["`..`"]);
    dir.assert_refuses("chunks hills.toml -o {x}_{y}_{z}/a/../../a.ply", &["`..`"]);
    dir.run("heightmap hills.toml --size 2 --tiles 2x2 -o a/../{x}..{y}.r32");
}

#[test]
#[cfg(unix)]
fn the_asset_root_says_the_same_of_whatever_is_outside() {
    let dir = ScratchDir::new();
    dir.write("root/inside.r32", [0; 4]);
    dir.write("there/a.r32", [0; 4]);
    for folder in ["there", "absent"] {
        std::os::unix::fs::symlink(dir.path(folder), dir.path(&format!("root/to_{folder}"))).unwrap();
    }
    let check = |path: &str, code| {
        dir.write("root/g.toml", format!("assets.a = {{ type = 'elevation', path = '{path}' }}"));
        assert_exits(code, &mut dir.command("check root/g.toml --asset-root root")).stderr
    };

    for path in ["../DIR/a.r32", "../DIR/*.r32", "../DIR/../root/inside.r32", "to_DIR/a.r32", "to_DIR/*.r32"] {
        let [if_there, if_absent] =
            ["there", "absent"].map(|folder| check(&path.replace("DIR", folder), EXIT_BAD_INPUT).replace(folder, ""));
        assert!(if_there.contains("outside the asset root"), "{if_there}");
        assert_eq!(if_there, if_absent);
    }
    assert!(check("absent.r32", EXIT_BAD_INPUT).contains("no such file"));
    assert!(check("../root/inside.r32", EXIT_BAD_INPUT).contains("does not say where it lies"));
}

#[test]
fn a_new_focus_leaves_no_file_of_the_old_one() {
    let dir = ScratchDir::new();
    let job = "chunks hills.toml --min -256,-64,-256 --max 256,64,256 --chunk 16 --lod 4 --backend cpu";
    let others = ["notes.txt", "0_900_0_0.ply", "00_0_0_0.ply"];
    for name in others {
        dir.write(&format!("moved/{name}"), "not the job's");
    }
    dir.run(&format!("{job} --focus -200,0,-200 -o ./moved//{{level}}_{{x}}_{{y}}_{{z}}.ply"));
    for shard in 0..2 {
        dir.run(&format!("{job} --focus 200,0,200 --shard {shard}/2 -o ./moved//{{level}}_{{x}}_{{y}}_{{z}}.ply"));
    }
    dir.run(&format!("{job} --focus 200,0,200 -o fresh/{{level}}_{{x}}_{{y}}_{{z}}.ply"));

    let mut moved = dir.read_folder("moved");
    assert!(others.iter().all(|&name| moved.remove(name).is_some()));
    assert!(moved == dir.read_folder("fresh"));
}

#[test]
fn the_default_box_warns_only_if_it_cuts_a_closed_shape() {
    let dir = ScratchDir::new();
    for (density, is_cut) in [
        ("length(p) - 200", true),
        ("length([length(p.xz) - 140, y]) - 30", true),
        ("length(p) - 60", false),
        ("y - x / 9", false),
    ] {
        dir.write("g.toml", format!("nodes.density = '{density}'"));
        let warning = dir.run("chunks g.toml --voxel 4").stderr;
        assert_eq!(warning.contains("--min"), is_cut, "{density}: {warning}");
        if let Some((_, flags)) = warning.split_once("add ") {
            let triangles =
                |flags: &str| dir.run(&format!("chunks g.toml --voxel 4 --json {flags}")).json()["triangles"].clone();
            assert_eq!(triangles(flags.trim()), triangles("--min -400,-400,-400 --max 400,400,400"), "{density}");
        }
    }
}

#[test]
fn check_names_the_output_that_was_meant_and_the_params_that_do_nothing() {
    let dir = ScratchDir::new();
    let cases = [
        ("nodes.hieght = 'x'", "did you mean `height`"),
        ("nodes.land = 'x'", "`height` or `density`"),
        ("params.relief = 3\nnodes.height = 'x'", "in `relief`: this param is unused"),
    ];
    for (graph, words) in cases {
        dir.write("g.toml", graph);
        dir.run("check g.toml").assert_stderr_has(words);
    }

    let params = "params = { a = 1, b = 1, c = 4, d = 1, sea_level = 0 }\nextent = { min = 0, max = 8, cell = 'a' }\n";
    let uses = "functions.f = { inputs = ['q'], output = 'q * b' }\nscatter.pines.spacing = 'c'\nnodes.height = 'f(d)'";
    dir.write("g.toml", format!("{params}{uses}"));
    assert_eq!(dir.run("check g.toml").stderr, "");
}

#[test]
fn another_tool_s_name_for_a_node_leads_to_ours() {
    let dir = ScratchDir::new();
    dir.write("g.toml", "nodes.height = 'Voronoi(p.xz)'");
    dir.assert_refuses("check g.toml", &["`cellular`"]);
    dir.assert_refuses("nodes saturate", &["`clamp`"]);
}

#[test]
#[cfg(unix)]
fn points_can_come_from_standard_input() {
    let dir = ScratchDir::new();
    dir.write("points.csv", "x,y,z\r\n1,2,3\r\n4,5,6\r\n");
    let piped = assert_exits(EXIT_SUCCESS, &mut dir.shell("cat points.csv | landform sample hills.toml --points -"));
    assert_eq!(piped.stdout, dir.run("sample hills.toml --points points.csv").stdout);
}
