//! Smoothing and flattening, materials that cannot be dug, and the volumes that an edit reports.

use crate::closed;
use crate::common::{ALL_BACKENDS, assert_near, cpu_options, density_graph, height_at, mesh_region, world_of};
use crate::scratch::ScratchDir;
use landform::glam::{DVec3, IVec3};
use landform::{Brush, Graph, LodPlanner, Options, World};
use std::collections::BTreeMap;

/// Soil over bedrock, whose top samples are at y = -4.
const BEDROCK_GRAPH: &str = "nodes = { density = 'y - 0.3', material = 'if(y < -3.5, 7, 1)' }";
const BEDROCK: u8 = 7;

/// The greatest distance of the surface from y = 0, along a line of the x axis.
fn roughness(world: &World, xs: std::ops::Range<i32>) -> f64 {
    xs.map(|x| height_at(world, x.into(), 0.0).abs()).fold(0.0, f64::max)
}

#[test]
fn smoothing_works_most_at_the_centre_whatever_the_density_s_slope() {
    let mut results = Vec::new();
    for slope in [0.02, 1.0, 50.0] {
        let mut world = world_of(&format!("nodes.density = '{slope} * (y - sin(1.3 * x))'"));
        world.apply(Brush::sphere([0.0; 3], 16.0).smoothing(1.0)).unwrap();
        let [center, halfway, outside] = [-2..3, 7..10, 16..30].map(|xs| roughness(&world, xs));
        assert!(center < 0.15 && 2.0 * center < halfway && halfway < 0.7, "slope {slope}: {center}, {halfway}");
        assert_near(outside, 1.0, 0.01, slope);
        results.push(halfway);
    }
    assert_near(results[0], results[2], 0.01, "the slopes");

    let mut world = world_of("nodes.height = 'sin(1.3 * x)'");
    world.apply(Brush::sphere([0.0; 3], 16.0).smoothing(0.0)).unwrap();
    assert_near(height_at(&world, 1.0, 0.0), 1.3f64.sin(), 0.002, "a strength of 0");
    world.apply(Brush::sphere([0.0; 3], 16.0).smoothing(0.5)).unwrap();
    assert_near(height_at(&world, 1.0, 0.0), 1.3f64.sin() / 2.0, 0.1, "half the strength");
}

#[test]
fn smoothing_leaves_a_slope_and_the_wall_of_a_deep_cave_where_they_are() {
    let mut world = world_of("nodes.height = '0.1 * x + 0.3'");
    // Two voxels behind this cave's walls, the density jumps to about -100.
    world.apply(Brush::cuboid([0.0, -100.0, 0.0], [30.3; 3]).removing()).unwrap();
    for _ in 0..10 {
        world.apply(Brush::sphere([0.0; 3], 8.0).smoothing(1.0)).unwrap();
        world.apply(Brush::sphere([30.0, -100.0, 0.0], 8.0).smoothing(1.0)).unwrap();
    }
    for x in -9..10 {
        assert_near(height_at(&world, x.into(), 0.5) - 0.1 * f64::from(x), 0.3, 0.02, x);
    }
    let wall = world.raycast([0.0, -100.0, 0.0], DVec3::X, 99.0).unwrap().unwrap();
    assert_near(wall.distance - 30.3, 0.0, 0.05, "the wall");
}

#[test]
fn between_voxels_the_rim_of_a_smooth_leaves_no_ridge() {
    let mut world = world_of("nodes.height = '0.4 * x + 0.3'");
    world.apply(Brush::sphere([0.0; 3], 12.0).smoothing(1.0)).unwrap();
    for x in (80..140).map(|tenths| f64::from(tenths) / 10.0) {
        assert_near(height_at(&world, x, 0.37) - 0.4 * x, 0.3, 0.01, x);
    }
}

#[test]
fn flattening_cuts_and_fills_within_its_brush() {
    let mut world = world_of("nodes.height = '0.5 * x'");
    world.apply(Brush::sphere([0.0, 1.0, 0.0], 10.0).flattening([0.0, 5.0, 1.0])).unwrap();
    for (x, z, height) in [(-7.0, 0.0, 1.0), (7.0, 0.0, 1.0), (0.0, 5.0, 0.0), (13.0, 0.0, 6.5), (-13.0, 0.0, -6.5)] {
        assert_near(height_at(&world, x, z), height, 0.002, (x, z));
    }
}

#[test]
fn no_brush_digs_or_buries_a_material_that_cannot_be_dug() {
    let ball = Brush::sphere([0.0, -3.0, 0.0], 9.0);
    let cases = [
        vec![ball.removing()],
        vec![ball.flattening(DVec3::X)],
        vec![ball.adding(2), ball.removing()],
        vec![Brush::sphere([0.0, -3.0, 0.0], 30.0).removing(), Brush::sphere([0.0, -3.0, 0.0], 20.0).smoothing(1.0)],
    ];
    for edits in cases {
        let mut world = world_of(BEDROCK_GRAPH);
        world.set_diggable(BEDROCK, false).unwrap();
        for edit in &edits {
            let earthworks = world.apply_and_measure(edit.clone()).unwrap();
            assert!(!earthworks.removed.contains_key(&BEDROCK), "{edits:?}");
        }
        let bedrock = world.volume(world.region([-12.0, -16.0, -12.0], [12.0, -3.5, 12.0])).unwrap();
        assert!(bedrock.values.iter().all(|&density| density < 0.0), "{edits:?}");
        assert!(bedrock.materials.iter().all(|&material| material == BEDROCK), "{edits:?}");
        assert_near(height_at(&world, 3.3, 0.4) + 3.5, 0.0, 0.06, &edits);
    }
}

#[test]
fn whether_a_material_can_be_dug_holds_for_later_edits_only() {
    let mut world = world_of(BEDROCK_GRAPH);
    let dig_at = |world: &mut World, x: f64| world.apply(Brush::sphere([x, 0.0, 0.0], 8.0).removing()).unwrap();
    dig_at(&mut world, 0.0);
    world.set_diggable(BEDROCK, false).unwrap();
    assert!(!world.is_diggable(BEDROCK) && world.is_diggable(1));
    dig_at(&mut world, 30.0);
    let error = world.apply(Brush::sphere([0.0; 3], 129.0).removing()).unwrap_err();
    assert!(error.to_string().contains("cannot be dug"), "{error}");
    world.set_diggable(BEDROCK, true).unwrap();
    dig_at(&mut world, 60.0);

    for (x, floor) in [(0.0, -8.0), (30.0, -3.5), (60.0, -8.0)] {
        assert_near(height_at(&world, x, 0.0), floor, 0.002, x);
    }
}

#[test]
fn patches_leave_no_seam_between_levels() {
    let graph = Graph::parse("nodes = { density = 'length(p) - 60', material = 'if(sin(y / 3) > 0, 7, 1)' }").unwrap();
    for backend in ALL_BACKENDS {
        let mut world = World::in_memory(&graph, 1.0, Options::default().backend(backend)).unwrap();
        world.set_diggable(BEDROCK, false).unwrap();
        for step in 0..12 {
            let center = 60.0 * DVec3::new(f64::cos(0.5 * f64::from(step)), f64::sin(0.5 * f64::from(step)), 0.1);
            world.apply(Brush::sphere(center, 14.0).removing()).unwrap();
            world.apply(Brush::sphere(center + 9.0, 14.0).smoothing(1.0)).unwrap();
        }
        let region = world.region([-128.0; 3], [128.0; 3]).chunk_cells(16);
        let keys = LodPlanner::new(region, 3, f64::INFINITY).unwrap().update([85.0, 0.0, 0.0]).unwrap().add;
        let chunks: Vec<_> = world.chunks_for(region, &keys).map(Result::unwrap).collect();
        assert!((0..2).all(|level| chunks.iter().any(|chunk| chunk.key.level == level)));
        assert_eq!(closed::open_edges(&chunks), 0, "{backend}");
    }
}

#[test]
fn an_edit_reports_what_it_moved_by_material() {
    let mut world = World::in_memory(&Graph::parse(BEDROCK_GRAPH).unwrap(), 0.5, cpu_options()).unwrap();
    // The samples from -19.5 to 20 on x and z, and from -5.5 to 2 on y.
    let pit = Brush::cuboid([0.25, -1.75, 0.25], [20.0, 4.0, 20.0]);
    let dug = world.apply_and_measure(pit.removing()).unwrap();
    assert_eq!(dug.removed, BTreeMap::from([(1, 1600.0 * 4.0), (BEDROCK, 1600.0 * 2.0)]));
    assert_eq!(dug.added, BTreeMap::new());

    assert_eq!(world.apply_and_measure(pit.removing()).unwrap(), Default::default());
    let filled = world.apply_and_measure(pit.adding(3)).unwrap();
    assert_eq!(filled.added, BTreeMap::from([(3, 1600.0 * 8.0)]));
    let one_voxel = world.apply_and_measure(landform::Edit::voxel(IVec3::ZERO, 1.0, 0)).unwrap();
    assert_eq!(one_voxel.removed, BTreeMap::from([(3, 0.125)]));
}

#[test]
fn the_command_line_s_capsule_and_turned_box_are_where_it_says() {
    let dir = ScratchDir::new();
    dir.write("void.toml", density_graph("1000").source());
    dir.run("world new w.world --graph void.toml");
    let capsule = "capsule --from -20,5,0 --to 20,25,0 --radius 4.4 --material 2";
    let report = dir.run(&format!("world edit w.world {capsule} --mode add --measure --json")).json();
    let capsule_volume = std::f64::consts::PI * 4.4 * 4.4 * (2000f64.sqrt() + 4.4 * 4.0 / 3.0);
    assert_near(report["added"]["2"].as_f64().unwrap(), capsule_volume, 0.03, "the capsule");
    // Turning about x takes its long axis from y to z, and turning about y then takes that to x.
    dir.run("world edit w.world box --mode add --center 0,-20,0 --half-size 2.5,12.5,2.5 --rotation 90,90,0");

    let world = World::open(dir.path("w.world"), cpu_options()).unwrap();
    assert_near(height_at(&world, 20.0, 0.0), 29.4, 0.002, "the capsule's end");
    let box_end = world.raycast([50.0, -20.0, 0.0], DVec3::NEG_X, 99.0).unwrap().unwrap();
    assert_near(box_end.position.x, 12.5, 0.002, "the box's end");
    assert_eq!(closed::open_edges(&mesh_region(&world, world.region([-64.0; 3], [64.0; 3]))), 0);
}
