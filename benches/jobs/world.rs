//! Editing `alpine.toml` on the CPU.

use super::{best, example, on, show};
use landform::glam::{DVec3, IVec3};
use landform::{Backend, BlockType, Brush, Options, RandomTicks, World};

pub fn on_cpu() -> Options {
    Options::default().backend(Backend::Cpu)
}

pub fn create(path: &std::path::Path) -> World {
    World::create(path, &example("alpine"), 1.0, on_cpu()).unwrap()
}

pub fn point(random: &mut fastrand::Rng) -> DVec3 {
    DVec3::from([0; 3].map(|_| random.f64()))
}

pub fn run() {
    let (folder, random) = (tempfile::tempdir().unwrap(), &mut fastrand::Rng::with_seed(1));
    let create = |name: &str| create(&folder.path().join(name));
    let surface =
        |world: &World, at: DVec3| world.raycast(at.with_y(300.0), DVec3::NEG_Y, 600.0).unwrap().unwrap().position;

    let mut world = create("dug.world");
    let places: Vec<DVec3> = (0..300).map(|_| surface(&world, 2000.0 * point(random))).collect();
    dig(&mut world, &places, "a dig of radius 4, and its remesh");
    let corner = (surface(&world, DVec3::splat(-1000.0)) / 32.0).floor() * 32.0;
    for _ in 0..10_000 {
        let brush = Brush::sphere(corner + 32.0 * point(random), 1.0 + 3.0 * random.f64());
        world.apply(if random.bool() { brush.adding(random.u8(..4)) } else { brush.removing() }).unwrap();
    }
    world.flush().unwrap();
    show("  a chunk with 10,000 edits, cold", best(1, || world.chunks(world.region(corner, corner + 32.0)).count()));
    let places: Vec<DVec3> = (0..300).map(|_| corner + 32.0 * point(random)).collect();
    dig(&mut world, &places, "  a dig there");

    let mut world = create("large.world");
    let mut edit_and_flush = |_| {
        for _ in 0..100_000 {
            world
                .apply(Brush::sphere(point(random) * DVec3::new(4e3, 100.0, 4e3) + 400.0 * DVec3::X, 3.0).removing())
                .unwrap();
        }
        world.flush().unwrap();
    };
    show("a million edits, in ten flushes", best(1, || (0..10).for_each(&mut edit_and_flush)));
    let open = || World::open(folder.path().join("large.world"), on_cpu()).unwrap();
    show("  opening that world", best(5, open));
    let (world, graph, region) = (open(), on(Backend::Cpu, &example("alpine")), super::headline_box());
    show("  an untouched region of it", best(15, || world.chunks(region).count()));
    show("  the same region of its graph", best(15, || graph.chunks(region).count()));
}

/// Each finds the chunks that changed, and gets their meshes.
fn dig(world: &mut World, places: &[DVec3], what: &str) {
    let region = world.region([-1e6; 3], [1e6; 3]);
    let once = |&place: &DVec3| {
        best(1, || {
            world.apply(Brush::sphere(place, 4.0).removing()).unwrap();
            world.changed_chunks(world.revision() - 1, region).unwrap()
        })
    };
    let mut times: Vec<f64> = places.iter().map(once).collect();
    times.sort_by(f64::total_cmp);
    show(&format!("{what}: median"), times[times.len() / 2]);
    show(&format!("{what}: 95th percentile"), times[times.len() * 19 / 20]);
}

pub fn ticks() {
    const PICKS: u64 = 20_000_000;
    let mut world = World::in_memory(&example("alpine"), 1.0, on_cpu()).unwrap();
    // Thin sheets of moss, a tenth of the volume, so that no chunk's picks can be guessed.
    for sheet in 0..26 {
        world.apply(Brush::cuboid([128.0, f64::from(10 * sheet - 127), 128.0], [128.5, 0.5, 128.5]).adding(9)).unwrap();
    }
    world.set_block_type(9, BlockType::new("moss").random_tickable(true)).unwrap();
    let area = RandomTicks::new(IVec3::new(0, -128, 0), IVec3::new(256, 128, 256), PICKS);
    let (mut random, mut calls) = (fastrand::Rng::with_seed(2), 0u64);
    let mut run = || {
        calls = 0;
        let count = |_: &mut World, _, _| {
            calls += 1;
            Ok(())
        };
        world.random_ticks(area, || random.u64(..), count).unwrap()
    };
    show("20 million random ticks over 256³ voxels, cold", best(1, &mut run));
    show("  warm", best(3, &mut run));
    println!("  {:.1}% of the picks were tickable", 100.0 * calls as f64 / PICKS as f64);
}
