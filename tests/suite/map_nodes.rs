//! Map nodes as part of a graph: when they are computed, how they are read, and what lies beyond the extent.

use crate::common::{
    ALL_BACKENDS, FAST_BACKENDS, assert_near, collect_chunks, cpu_options, generator_on, random_points, wait_until,
};
use crate::scratch::ScratchDir;
use landform::glam::{DVec3, IVec3};
use landform::{Backend, Budget, ChunkKey, Comparison, Error, Generator, Graph, MapGrid, Options, Region, World};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier, Mutex, Once};

/// An extent whose fade is 32 m wide, and some params and hills for the tests' nodes to read.
const PREAMBLE: &str = r#"
    params = { cell = 4, relief = 40, softness = 8, lift = 0 }
    extent = { min = 0, max = 256, cell = "cell" }
    [nodes]
    hills = "relief * fbm(p.xz, size = 150, octaves = 4)"
"#;

const CHAIN: &str = r#"
    land = "erode(hills)"
    worn = "erode(hills, output = 'wear') + erode(hills, output = 'deposit')"
    soft = "blur(land, softness)"
    ramp = "bake(x)"
    height = "soft + lift"
"#;

fn graph_with(nodes: &str) -> Graph {
    Graph::parse(&format!("{PREAMBLE}{nodes}")).unwrap()
}

fn value_at(generator: &Generator, node: &str, [x, z]: [f64; 2]) -> f64 {
    generator.sample(&[node], &[DVec3::new(x, 0.0, z)]).unwrap()[0]
}

/// How many maps have to be computed to read a node.
fn maps_needed_for(generator: &Generator, node: &str) -> u64 {
    let before = generator.stats().maps_computed;
    value_at(generator, node, [50.0, 50.0]);
    generator.stats().maps_computed - before
}

#[test]
fn a_map_is_computed_once_and_only_when_it_is_read() {
    for backend in ALL_BACKENDS {
        let generator = generator_on(backend, &graph_with(CHAIN));
        generator.wgsl().unwrap();
        assert_eq!(generator.stats().maps_computed, 0);
        for (node, expected) in [("hills", 0), ("height", 2), ("land", 0), ("worn", 0), ("ramp", 1)] {
            assert_eq!(maps_needed_for(&generator.clone(), node), expected, "{node} on {backend}");
        }
    }
}

#[test]
fn a_change_recomputes_only_the_maps_that_read_it() {
    let mut generator = generator_on(Backend::Cpu, &graph_with(CHAIN));
    let maps_needed = |generator: &Generator| {
        let before = generator.stats().maps_computed;
        generator.compute_maps().unwrap();
        generator.stats().maps_computed - before
    };
    assert_eq!(maps_needed(&generator), 3);
    assert!(!generator.stats().map_time.is_zero());

    let changes = [("lift", 5.0, 0), ("softness", 12.0, 1), ("relief", 50.0, 2), ("cell", 8.0, 3), ("cell", 4.0, 0)];
    for (param, value, expected) in changes {
        generator.set_param(param, value).unwrap();
        assert_eq!(maps_needed(&generator), expected, "{param} = {value}");
    }
    generator.set_seed(9).unwrap();
    assert_eq!(maps_needed(&generator), 2, "`ramp` reads no seed");

    // The same erosion, in another place on another tape.
    generator.set_graph(&graph_with("first = 'bake(z * lift)'\nheight = '2 * erode(hills)'"));
    assert_eq!(maps_needed(&generator), 1);
}

#[test]
fn threads_that_want_one_map_compute_it_once() {
    use rayon::prelude::*;

    let generator = generator_on(Backend::Cpu, &graph_with(CHAIN));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    pool.install(|| {
        (0..64i32).into_par_iter().with_max_len(1).for_each(|index| {
            let mut generator = generator.clone();
            generator.set_seed((index % 2).into()).unwrap();
            generator.heightmap(MapGrid::new(32, 32)).unwrap();
        });
    });
    assert_eq!(generator.stats().maps_computed, 2 * 2);
}

#[test]
fn a_new_seed_param_or_cell_needs_no_new_shader() {
    let graph = graph_with("height = 'erode(hills) + bake(x / 9)'");
    let start = |backend| Generator::new(&graph, Options::default().backend(backend).exact(true)).unwrap();
    let mut generators = [Backend::Gpu, Backend::Cpu].map(start);
    let outputs = |generator: &Generator| {
        let heights = generator.heightmap(MapGrid::new(40, 40).spacing(7.0)).unwrap();
        (heights, collect_chunks(generator, Region::new([0.0, -64.0, 0.0], [64.0; 3]).voxel(2.0)))
    };
    let mut previous = outputs(&generators[0]);
    let compile_time = generators[0].stats().compile;

    let changes: [fn(&mut Generator) -> landform::Result<()>; 3] = [
        |generator| generator.set_seed(3),
        |generator| generator.set_param("relief", 25.0),
        |generator| generator.set_param("cell", 3.0),
    ];
    for (index, change) in changes.into_iter().enumerate() {
        for generator in &mut generators {
            change(generator).unwrap();
        }
        let [on_gpu, on_cpu] = generators.each_ref().map(outputs);
        assert!(on_gpu == on_cpu && on_gpu != previous, "change {index}");
        previous = on_gpu;
    }
    assert_eq!(generators[0].stats().compile, compile_time);
}

#[test]
fn progress_runs_from_0_to_1_for_each_map() {
    let reports = Arc::new(Mutex::new(Vec::new()));
    let options = cpu_options().map_progress({
        let reports = reports.clone();
        move |progress| {
            reports.lock().unwrap().push((progress.node.to_owned(), progress.fraction));
            ControlFlow::Continue(())
        }
    });
    value_at(&Generator::new(&graph_with(CHAIN), options).unwrap(), "height", [0.0; 2]);

    let reports = reports.lock().unwrap();
    let mut nodes = Vec::new();
    for of_one_map in reports.chunk_by(|(a, _), (b, _)| a == b) {
        let fractions: Vec<f64> = of_one_map.iter().map(|&(_, fraction)| fraction).collect();
        assert!(fractions.is_sorted() && fractions[0] == 0.0 && fractions.ends_with(&[1.0]), "{of_one_map:?}");
        nodes.push(of_one_map[0].0.as_str());
    }
    assert_eq!(nodes, ["land", "soft"]);
}

#[test]
fn a_cancelled_map_is_computed_by_the_next_job() {
    let graph = graph_with("height = 'erode(hills)'");
    let should_cancel = Arc::new(AtomicBool::new(true));
    let options = cpu_options().map_progress({
        let should_cancel = should_cancel.clone();
        move |progress| {
            let cancels = progress.fraction > 0.3 && should_cancel.load(Ordering::Relaxed);
            if cancels { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        }
    });
    let generator = Generator::new(&graph, options).unwrap();
    let grid = graph.extent().unwrap().grid();

    assert!(matches!(generator.heightmap(grid), Err(Error::Cancelled)));
    assert!(matches!(generator.chunks(Region::new([0.0; 3], [9.0; 3])).next(), Some(Err(Error::Cancelled))));
    assert_eq!(generator.stats().maps_computed, 0);

    should_cancel.store(false, Ordering::Relaxed);
    assert_eq!(generator.heightmap(grid).unwrap(), generator_on(Backend::Cpu, &graph).heightmap(grid).unwrap());
}

#[test]
fn dropping_a_stream_stops_the_map_that_it_started() {
    // The work pauses in its first report, until the stream has been dropped.
    let pause = Arc::new(Barrier::new(2));
    let options = cpu_options().map_progress({
        let pause = pause.clone();
        let first_report = Once::new();
        move |_| {
            first_report.call_once(|| {
                pause.wait();
                pause.wait();
            });
            ControlFlow::Continue(())
        }
    });
    let generator = Generator::new(&graph_with("height = 'erode(hills)'"), options).unwrap();
    let mut stream = generator.stream(Region::new([0.0; 3], [32.0; 3]), Budget::default()).unwrap();
    stream.request([ChunkKey::new(0, IVec3::ZERO)]).unwrap();
    pause.wait();
    drop(stream);
    pause.wait();

    wait_until(|| generator.stats().streamed_chunks > 0);
    assert_eq!(generator.stats().maps_computed, 0);
}

#[test]
fn a_map_fades_to_its_input_with_no_step() {
    let graph = graph_with("eroded = 'erode(hills)'\nslumped = 'slump(hills, 5)'\nblurred = 'blur(hills, 30)'");
    // The line leaves the extent at 256, and the fade at 288.
    let points: Vec<DVec3> = (0..1200).map(|index| DVec3::new(240.0 + f64::from(index) / 20.0, 0.0, 77.0)).collect();
    for backend in ALL_BACKENDS {
        let generator = generator_on(backend, &graph);
        for node in ["eroded", "slumped", "blurred"] {
            let samples = generator.sample(&[node, "hills"], &points).unwrap();
            let (pairs, _) = samples.as_chunks::<2>();
            let largest_step = pairs.windows(2).map(|two| (two[1][0] - two[0][0]).abs()).fold(0.0, f64::max);
            assert!(largest_step < 0.2, "{node} on {backend} has a step of {largest_step}");
            assert!(pairs[..320].iter().any(|[value, input]| value != input), "{node} on {backend}");
            assert!(pairs[961..].iter().all(|[value, input]| value == input), "{node} on {backend}");
        }
    }
}

#[test]
fn skipping_the_input_within_the_extent_changes_no_value() {
    let graph = graph_with("value = 'slope(bake(hills + slope(bake(hills / 2)))) + autolevel(fbm(p.xz, size = 50))'");
    // Some batches of this map lie inside, some outside, and some across the edge.
    let grid = MapGrid::new(200, 200).origin([-50.0; 2]).spacing(2.0);
    let expected = generator_on(Backend::Reference, &graph).map("value", grid).unwrap();
    for backend in FAST_BACKENDS {
        let actual = generator_on(backend, &graph).map("value", grid).unwrap();
        for (pixel, (&actual, &expected)) in actual.values.iter().zip(&expected.values).enumerate() {
            assert!((actual - expected).abs() < 0.02, "{backend} gives {actual} at pixel {pixel}, not {expected}");
        }
    }
}

#[test]
fn each_node_goes_on_beyond_the_extent() {
    // Each expression, with its value 40 m to the west of the extent.
    let cases = [
        ("erode(hills, output = 'wear')", 0.0),
        ("erode(hills, output = 'deposit')", 0.0),
        ("occlusion(hills)", 1.0),
        ("flow(x)", 0.0),
        ("lakes(length(p.xz - 128))", 0.0),
        ("rivers(x + abs(z - 100), min_area = 900)", 40.0),
        ("autolevel(abs(x))", 40.0 / 256.0),
        ("autolevel(x)", 0.0),
        ("autolevel(7)", 0.0),
        ("distance_to_mask(x > 98)", 140.0),
    ];
    for (expression, expected) in cases {
        let graph = graph_with(&format!("value = \"{expression}\""));
        for backend in [Backend::Cpu, Backend::Reference] {
            let value = value_at(&generator_on(backend, &graph), "value", [-40.0, 100.0]);
            assert_near(value, expected, 1e-5, (backend, expression));
        }
    }
}

#[test]
fn the_samples_on_a_decimal_edge_are_inside() {
    let graph = Graph::parse("extent = { min = 1000.1, max = 1002.2, cell = 0.3 }\nnodes.wet = 'flow(x)'").unwrap();
    for backend in ALL_BACKENDS {
        let areas = generator_on(backend, &graph).map("wet", graph.extent().unwrap().grid()).unwrap();
        assert!(areas.values.iter().all(|&area| area > 0.089), "{backend}: {areas:?}");
    }
}

#[test]
fn values_between_samples_keep_their_promised_range() {
    let cases = [
        ("erode(hills, output = 'wear')", f64::MAX),
        ("erode(hills, output = 'deposit')", f64::MAX),
        ("flow(hills)", f64::MAX),
        ("distance_to_mask(hills > 0)", f64::MAX),
        ("autolevel(hills > 0)", 1.0),
        ("occlusion(90 * (hills > 0))", 1.0),
    ];
    let points = random_points(5000, DVec3::splat(128.0), 150.0);
    for (expression, max) in cases {
        let generator = generator_on(Backend::Cpu, &graph_with(&format!("value = \"{expression}\"")));
        let values = generator.sample(&["value"], &points).unwrap();
        assert!(values.iter().all(|value| (0.0..=max).contains(value)), "{expression}");
    }
}

#[test]
fn a_river_narrower_than_a_cell_is_unbroken() {
    // The valley runs along the diagonal, so its line passes between the samples beside it.
    let graph = graph_with("bank = 'rivers(x + z + 3 * abs(x - z), min_area = 2000, width = 0.2)'");
    let points: Vec<DVec3> = (400..1200).map(|index| DVec3::splat(f64::from(index) / 10.0)).collect();
    let distances = generator_on(Backend::Cpu, &graph).sample(&["bank"], &points).unwrap();
    assert!(distances.iter().all(|&distance| distance < 0.0), "{distances:?}");
}

/// Which pixels of a square mask are joined to its edge through others.
fn joined_to_edge(mask: &[bool], side: usize) -> Vec<bool> {
    let mut is_joined = vec![false; mask.len()];
    let mut pending: Vec<_> = (0..side).flat_map(|i| [[i, 0], [i, side - 1], [0, i], [side - 1, i]]).collect();
    while let Some([column, row]) = pending.pop() {
        if column < side && row < side && mask[row * side + column] && !is_joined[row * side + column] {
            is_joined[row * side + column] = true;
            for neighbour in 0..9 {
                pending.push([(column + neighbour % 3).wrapping_sub(1), (row + neighbour / 3).wrapping_sub(1)]);
            }
        }
    }
    is_joined
}

#[test]
fn narrow_rivers_are_unbroken_where_they_meet() {
    let graph = graph_with("height = 'rivers(erode(hills), min_area = 500, width = 0.7)'");
    let side = 1025;
    let distances = generator_on(Backend::Cpu, &graph).heightmap(MapGrid::new(side, side).spacing(0.25)).unwrap();
    let is_water: Vec<bool> = distances.values.iter().map(|&distance| distance < 0.0).collect();
    assert!(is_water.iter().filter(|&&is_water| is_water).count() > 10_000);
    assert!(joined_to_edge(&is_water, side as usize) == is_water, "some water never reaches the edge");
}

#[test]
fn a_blurred_mask_stays_between_0_and_1() {
    let graph = graph_with("soft = 'blur(length(p.xz - 128) < 50, 1)'");
    let points = random_points(20_000, DVec3::splat(128.0), 70.0);
    let values = generator_on(Backend::Cpu, &graph).sample(&["soft"], &points).unwrap();
    assert!(values.iter().all(|value| (0.0..=1.0).contains(value)));
}

#[test]
fn tiles_agree_with_the_whole_map() {
    let dir = ScratchDir::new();
    dir.write("land.toml", graph_with(CHAIN).source());
    dir.run("heightmap land.toml --backend cpu -o whole.r32");
    dir.run("heightmap land.toml --backend cpu --tiles 1x2 -o {x}_{y}.r32");

    let shared_row_bytes = 65 * size_of::<f32>();
    let joined = [&dir.read("0_0.r32"), &dir.read("0_1.r32")[shared_row_bytes..]].concat();
    assert!(joined == dir.read("whole.r32"));
}

#[test]
fn chunks_match_the_reference_so_no_bound_cuts_the_surface() {
    // The region spans an edge of the extent and the whole fade.
    let region = Region::new([192.0, -64.0, 64.0], [320.0, 64.0, 128.0]).voxel(2.0).chunk_cells(16);
    let densities = [
        "y - erode(hills) + 2 * simplex(p, size = 20)",
        "y - max(hills, lakes(hills)) - min(rivers(hills, 900), 3) - log(1 + flow(hills))",
        "y - at(bake(hills), p.xz + y / 3) - 9 * autolevel(hills) - at(bake(x / 50), [100, 100])",
    ];
    for density in densities {
        let graph = graph_with(&format!("density = \"{density}\""));
        let report = Comparison::new(region).run(&graph, Options::default()).unwrap();
        assert!(report.ok, "{density}: {report}");

        let triangles_on = |backend| -> usize {
            collect_chunks(&generator_on(backend, &graph), region).iter().map(|chunk| chunk.mesh.triangle_count()).sum()
        };
        let expected = triangles_on(Backend::Reference);
        assert!(expected > 2000, "{density}");
        for backend in FAST_BACKENDS {
            assert_eq!(triangles_on(backend), expected, "{density} on {backend}");
        }
    }
}

#[test]
fn every_view_draws_a_graph_with_maps() {
    let dir = ScratchDir::new();
    dir.write("land.toml", graph_with("height = 'erode(hills) + fbm(p.xz + bake(hills), size = 9)'").source());
    for view in ["3d", "map", "slice", "octaves"] {
        let report = dir.run(&format!("preview land.toml --view {view} --size 96 --json -o p.png")).json();
        assert_eq!(report["warnings"], serde_json::json!([]), "{view}");
    }
}

#[test]
fn a_world_reopens_with_the_same_eroded_ground() {
    let dir = ScratchDir::new();
    let mut graph = graph_with("height = 'erode(hills)'");
    graph.set_seed(5).unwrap();
    graph.set_param("cell", 2.0).unwrap();
    let region = Region::new([64.0, -64.0, 64.0], [128.0, 64.0, 128.0]);
    let ground_of = |world: &World| {
        let hit = world.raycast([100.0, 90.0, 100.0], DVec3::NEG_Y, 200.0).unwrap().unwrap();
        (hit.position, collect_chunks(world.unedited(), region))
    };

    let path = dir.path("land.world");
    let before = ground_of(&World::create(&path, &graph, 1.0, cpu_options()).unwrap());
    let after = ground_of(&World::open(&path, cpu_options().threads(1)).unwrap());
    assert!(!before.1.is_empty() && before == after);
}

#[test]
fn a_bad_call_is_refused() {
    let too_many: Vec<String> = (0..65).map(|index| format!("bake(x + {index})")).collect();
    let cases = [
        ("erode(x + y)", "`height` of `erode` must not depend on y"),
        ("erode(x, hardness = y)", "`hardness` of `erode` must not depend on y"),
        ("flow(x, rain = y)", "`rain` of `flow` must not depend on y"),
        ("bake(p.xz)", "must be a float"),
        ("erode(x, strength = 5)", "from 0 to 4"),
        ("erode(x, sediment = -1)", "from 0 to 4"),
        ("erode(x, talus_angle = 90)", "from 1 to 89"),
        ("erode(x, valley_size = 0)", "must be positive"),
        ("erode(x, seed = 0.5)", "whole number"),
        ("erode(x, output = 'wer')", "did you mean `wear`"),
        ("slump(x, 0)", "from 1 to 89"),
        ("lakes(x, -1)", "at least 0"),
        ("rivers(x, min_area = 0)", "must be positive"),
        ("rivers(x, width = 0)", "must be positive"),
        ("blur(x, -1)", "at least 0"),
        ("blur(x, at(bake(x), [0, 0]))", "must not depend on position"),
        ("occlusion(x, 0)", "must be positive"),
        (&too_many.join(" + "), "limit of 64"),
    ];
    for (expression, phrase) in cases {
        let message = Graph::parse(&format!("{PREAMBLE}value = \"{expression}\"")).unwrap_err().to_string();
        assert!(message.contains(phrase), "{expression}: {message}");
    }
    assert!(graph_with(CHAIN).set_param("softness", -1.0).is_err());
}

#[test]
fn a_missing_extent_is_answered_with_one_to_paste() {
    let nodes = "nodes.height = 'erode(x)'";
    let Err(Error::Graph(diagnostics)) = Graph::parse(nodes) else { panic!("it passed") };
    let (_, table) = diagnostics[0].message.split_once("\n\n").unwrap();
    Graph::parse(&format!("{nodes}\n{table}")).unwrap();

    // An extent that is there but wrong gets only its own error.
    let Err(Error::Graph(diagnostics)) = Graph::parse(&format!("{nodes}\nextent = {{ min = 0, max = 0 }}")) else {
        panic!("it passed")
    };
    assert_eq!(diagnostics.len(), 1);
}

#[test]
fn chunks_refuses_a_bad_flag_before_it_erodes() {
    let dir = ScratchDir::new();
    dir.write("slope.toml", "extent = { min = 0, max = 64, cell = 1 }\nnodes.height = 'erode(x / 9)'");
    // Only the eroded ground shows that this box is empty, so any other error was found sooner.
    let command = "chunks slope.toml --min 0,9999,0";
    dir.assert_refuses(command, &["the box is empty"]);
    dir.assert_refuses(&format!("{command} -o slope.xyz"), &[".glb"]);
    dir.assert_refuses(&format!("{command} --chunk 17"), &["16, 32 or 64"]);
    dir.assert_refuses(&format!("{command} --voxel 0"), &["voxel"]);
    dir.assert_refuses(&format!("{command} --shard 5/2"), &["5/2"]);
}
