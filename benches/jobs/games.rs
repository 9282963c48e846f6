//! What a running game asks of `alpine.toml`, on the CPU.

use super::world::{create, on_cpu, point};
use super::{best, show};
use landform::glam::DVec3;
use landform::{Brush, Budget, LodPlanner, Ray, Scene, Viewer, World};
use std::time::{Duration, Instant};

const CHARACTERS: usize = 1000;
/// The side of the square that they stand in, in metres.
const AREA_SIDE: f64 = 512.0;
const EYE_HEIGHT: f64 = 1.7;
const QUARRY_EDITS: usize = 200_000;
const QUARRY_SIZE: DVec3 = DVec3::new(128.0, 64.0, 128.0);
const FRAME: Duration = Duration::from_micros(16_667);

pub fn run() {
    let folder = tempfile::tempdir().unwrap();
    let random = &mut fastrand::Rng::with_seed(3);

    // One edit for each character, of which a tenth are smooths.
    let mut world = create(&folder.path().join("played.world"));
    for (index, place) in ground_points(&world, random, CHARACTERS).into_iter().enumerate() {
        let brush = Brush::sphere(place, 2.0 + 4.0 * random.f64());
        let edit = match index % 10 {
            0 => brush.smoothing(1.0),
            1..4 => brush.adding(2),
            _ => brush.removing(),
        };
        world.apply(edit).unwrap();
    }
    world.flush().unwrap();

    queries(&world, random);
    smooths(&mut world, random);
    flushes(&mut world, random);
    flight(&mut world);
    for (what, flush_count) in [("in one flush", 1), ("in 400 flushes", 400)] {
        quarry(&folder.path().join(format!("quarry{flush_count}.world")), what, flush_count, random);
    }
}

fn ground_points(world: &World, random: &mut fastrand::Rng, count: usize) -> Vec<DVec3> {
    let above: Vec<DVec3> = (0..count).map(|_| (AREA_SIDE * point(random)).with_y(200.0)).collect();
    world.ground_below(&above, 400.0).unwrap().into_iter().map(|hit| hit.unwrap().position).collect()
}

fn queries(world: &World, random: &mut fastrand::Rng) {
    let feet = ground_points(world, random, CHARACTERS);
    let eyes: Vec<DVec3> = feet.iter().map(|foot| foot + DVec3::Y * EYE_HEIGHT).collect();
    let sky: Vec<DVec3> = feet.iter().map(|foot| foot.with_y(200.0)).collect();
    show("the ground under 1,000 points, from eye height", best(20, || world.ground_below(&eyes, 400.0).unwrap()));
    show("  from y = 200", best(20, || world.ground_below(&sky, 400.0).unwrap()));

    // Each character looks towards the eyes of another, who stands 50 m away on the map.
    let away = |sky: &DVec3| sky + 50.0 * (point(random) - 0.5).with_y(0.0).normalize();
    let others = world.ground_below(&sky.iter().map(away).collect::<Vec<_>>(), 400.0).unwrap();
    let line_to = |(&eye, other): (&DVec3, Option<landform::Hit>)| {
        Ray::new(eye, other.unwrap().position + DVec3::Y * EYE_HEIGHT - eye, 50.0)
    };
    let lines: Vec<Ray> = eyes.iter().zip(others).map(line_to).collect();
    show("1,000 sight lines of 50 m", best(10, || world.raycast_many(&lines).unwrap()));
    println!("  {} were blocked", world.raycast_many(&lines).unwrap().iter().flatten().count());
    let singly = || lines.iter().flat_map(|line| world.raycast(line.origin, line.direction, line.reach)).count();
    show("  with a call for each", best(3, singly));
    let sweep = |line: &Ray| world.sweep_sphere(line.origin, line.origin + 2.0 * line.direction.normalize(), 0.5);
    show("100 spheres of radius 0.5, swept 2 m", best(3, || lines[..100].iter().flat_map(sweep).count()));

    let mut dug = World::in_memory(world.unedited().graph(), 1.0, on_cpu()).unwrap();
    let region = dug.region(feet[0].floor() - 16.0, feet[0].floor() + 16.0);
    for _ in 0..1000 {
        dug.apply(Brush::sphere(feet[0] + 32.0 * (point(random) - 0.5), 3.0).removing()).unwrap();
    }
    show("32³ voxels under 1,000 edits", best(50, || dug.volume(region).unwrap()));
    show("  unedited", best(50, || dug.unedited().volume(region).unwrap()));
}

fn show_spread(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    show(&format!("{what}: median"), times[times.len() / 2]);
    show(&format!("{what}: 99th percentile"), times[times.len() * 99 / 100]);
    show(&format!("{what}: longest"), times[times.len() - 1]);
}

fn smooths(world: &mut World, random: &mut fastrand::Rng) {
    let region = world.region([-1e6; 3], [1e6; 3]);
    let mut times = Vec::new();
    for place in ground_points(world, random, 300) {
        times.push(best(1, || {
            world.apply(Brush::sphere(place, 8.0).smoothing(1.0)).unwrap();
            world.changed_chunks(world.revision() - 1, region).unwrap()
        }));
    }
    show_spread("a smooth of radius 8, and its remesh", times);
}

fn flushes(world: &mut World, random: &mut fastrand::Rng) {
    let mut times = Vec::new();
    for place in ground_points(world, random, 200) {
        times.push(best(1, || {
            world.apply(Brush::sphere(place, 3.0).removing()).unwrap();
            world.flush_in_background().unwrap()
        }));
        std::thread::sleep(FRAME / 4);
    }
    show_spread("a dig, and starting its flush", times);
}

/// Flies at 60 m/s with colliders on, digs twice a second, and teleports every five seconds.
fn flight(world: &mut World) {
    let region = world.region([-1e6, -128.0, -1e6], [1e6, 256.0, 1e6]);
    let stream = world.stream(region, Budget::default()).unwrap();
    let mut scene = Scene::new(LodPlanner::new(region, 6, 4000.0).unwrap(), stream).unwrap();
    let mut times = Vec::new();
    let mut most_hidden = 0;
    for frame in 0..1200 {
        let started = Instant::now();
        let eye = DVec3::new(f64::from(frame % 300), 40.0, 3000.0 * f64::from(frame / 300));
        if frame % 30 == 0 {
            world.apply(Brush::sphere(eye.with_y(10.0), 6.0).removing()).unwrap();
            _ = world.flush_in_background().unwrap();
        }
        times.push(best(1, || scene.update_viewers(&[Viewer::new(eye).collider_reach(32.0)]).unwrap()));
        most_hidden = most_hidden.max(scene.changes().hidden.len());
        std::thread::sleep(FRAME.saturating_sub(started.elapsed()));
    }
    show_spread("a scene's update, in 1,200 frames", times);
    println!("  the largest swap hid {most_hidden} meshes");
}

fn quarry(path: &std::path::Path, what: &str, flush_count: usize, random: &mut fastrand::Rng) {
    let mut world = create(path);
    let corner = ground_points(&world, random, 1)[0] - QUARRY_SIZE * DVec3::new(0.5, 0.9, 0.5);
    let mut dig = || {
        for _ in 0..flush_count {
            for _ in 0..QUARRY_EDITS / flush_count {
                let brush = Brush::sphere(corner + QUARRY_SIZE * point(random), 1.0 + 3.0 * random.f64());
                world.apply(brush.removing()).unwrap();
            }
            world.flush().unwrap();
        }
    };
    show(&format!("a quarry of 200,000 edits, {what}"), best(1, &mut dig));
    println!("  its file has {} MB", path.metadata().unwrap().len() / 1_000_000);
    let region = world.region(corner - 8.0, corner + QUARRY_SIZE + 8.0);
    drop(world);

    let open = || World::open(path, on_cpu()).unwrap();
    let first_mesh = || {
        let world = open();
        world.chunks(region).next().unwrap().unwrap();
        world
    };
    show("  opening it, and its first mesh", best(5, first_mesh));
    show("  opening it, and all its meshes", best(3, || open().chunks(region).count()));
    let first_in_scene = || {
        let world = open();
        let region = world.region([-1e6, -128.0, -1e6], [1e6, 256.0, 1e6]);
        let stream = world.stream(region, Budget::default()).unwrap();
        let mut scene = Scene::new(LodPlanner::new(region, 6, 4000.0).unwrap(), stream).unwrap();
        while scene.meshes().len() == 0 {
            scene.update(corner + QUARRY_SIZE / 2.0).unwrap();
            std::thread::sleep(Duration::from_millis(1));
        }
        (world, scene)
    };
    let after_a_rest = |_| {
        // The last scene's thread may still be finishing its batch.
        std::thread::sleep(Duration::from_millis(500));
        best(1, first_in_scene)
    };
    show("  opening it, and a scene's first mesh", (0..3).map(after_a_rest).fold(f64::MAX, f64::min));
}
