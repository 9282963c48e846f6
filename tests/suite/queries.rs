//! Rays in batches, swept spheres, and a world's samples, volumes, maps and pictures.

use crate::common::{
    ALL_BACKENDS, assert_near, benchmark_graph, cpu_options, density_graph, generator_on, height_at, mean_difference,
    random_points, random_vector, world_of,
};
use crate::editing::random::apply_random_edits;
use crate::scratch::ScratchDir;
use fastrand::Rng;
use landform::glam::{DVec3, IVec3};
use landform::{Backend, Brush, Graph, MapGrid, Options, Preview, Ray, View, World};

/// The metres between the samples of a ray.
const SPACING: f64 = 1.0 / 1024.0;

/// Rough ground with edits of every kind within 20 m of the origin.
fn sculpted_world(options: Options, voxel: f64) -> World {
    let graph = "nodes = { density = 'y + 4 * simplex(p, size = 12) + sin(x / 3)', material = 'if(y < -2, 2, 1)' }";
    let mut world = World::in_memory(&Graph::parse(graph).unwrap(), voxel, options).unwrap();
    let mut rng = Rng::with_seed(5);
    apply_random_edits(&mut world, &mut rng, 150, 15.0);
    world.set_diggable(2, false).unwrap();
    apply_random_edits(&mut world, &mut rng, 100, 15.0);
    for _ in 0..100 {
        world.set_voxel((random_vector(&mut rng) * 12.0).as_ivec3(), rng.f32() - 0.5, 9).unwrap();
    }
    world
}

/// Every third ray points straight down.
fn random_rays(count: usize, half_size: f64, reach: f64) -> Vec<Ray> {
    let mut rng = Rng::with_seed(2);
    let ray_from =
        |(index, origin)| Ray::new(origin, if index % 3 == 0 { DVec3::NEG_Y } else { random_vector(&mut rng) }, reach);
    random_points(count, DVec3::Y * 5.0, half_size).into_iter().enumerate().map(ray_from).collect()
}

#[test]
fn a_ray_hits_the_first_of_its_samples_that_is_in_the_ground() {
    for voxel in [1.0, 0.5] {
        let world = sculpted_world(cpu_options().exact(true), voxel);
        let rays = random_rays(150, 16.0, 8.0);
        let mut distances = Vec::new();
        for (ray, hit) in rays.iter().zip(world.raycast_many(&rays).unwrap()) {
            let direction = ray.direction.normalize();
            let points: Vec<DVec3> = (0..=8192).map(|at| ray.origin + direction * (f64::from(at) * SPACING)).collect();
            let samples = world.sample(&["density", "material"], &points).unwrap();
            let first = samples.chunks(2).position(|sample| sample[0] < 0.0);
            let expected = first.map(|first| (first as f64 * SPACING, samples[2 * first + 1] as u8));
            assert_eq!(hit.map(|hit| (hit.distance, hit.material)), expected, "{ray:?}");
            distances.extend(hit.map(|hit| hit.distance));
        }
        assert!(distances.iter().filter(|&&distance| distance > 0.0).count() > 30, "{distances:?}");
    }
}

#[test]
fn many_rays_give_what_each_gives_alone() {
    let generator = generator_on(Backend::Cpu, &benchmark_graph("alpine"));
    let rays = random_rays(2100, 90.0, 70.0);
    let hits = generator.raycast_many(&rays).unwrap();
    for (ray, hit) in rays.iter().zip(&hits).step_by(7) {
        assert_eq!(generator.raycast(ray.origin, ray.direction, ray.reach).unwrap(), *hit, "{ray:?}");
    }
    let points: Vec<DVec3> = rays.iter().step_by(3).map(|ray| ray.origin).collect();
    assert!(generator.ground_below(&points, 70.0).unwrap().iter().eq(hits.iter().step_by(3)));
    assert!(hits.contains(&None) && hits.iter().flatten().any(|hit| hit.distance > 50.0));

    assert_eq!(generator.raycast_many(&[]).unwrap(), []);
    assert!(generator.raycast_many(&[rays[0], Ray::new([0.0; 3], [0.0; 3], 1.0)]).is_err());
    assert!(generator.ground_below(&[DVec3::NAN], 1.0).is_err());
}

#[test]
fn a_ray_s_direction_may_have_any_length() {
    let generator = generator_on(Backend::Cpu, &density_graph("y"));
    for length in [5e-324, 1e-200, 3e-162, 1.0, 1e200, f64::MAX] {
        let hit = generator.raycast([0.0, 8.0, 0.0], DVec3::NEG_Y * length, 20.0).unwrap().unwrap();
        assert_eq!(hit.distance, 8.0 + SPACING, "{length:e}");
    }
    for length in [0.0, f64::INFINITY, f64::NAN] {
        assert!(generator.raycast([0.0, 8.0, 0.0], [0.0, -length, 0.0], 20.0).is_err(), "{length}");
    }
}

#[test]
fn a_long_ray_crosses_a_world_of_any_voxel_size() {
    for voxel in [1e-9, 1e-3, 1e6] {
        let mut world = World::in_memory(&density_graph("x + 5e8"), voxel, cpu_options()).unwrap();
        for step in 0..40 {
            world.apply(Brush::sphere(DVec3::Y * voxel * f64::from(9 + step), voxel).removing()).unwrap();
        }
        let hit = world.raycast([5e8, 0.0, 0.0], DVec3::NEG_X, 1.5e9).unwrap().unwrap();
        assert_near(hit.distance, 1e9, 1e-6, voxel);
    }
}

#[test]
fn a_swept_sphere_stops_where_it_first_touches() {
    // Ground, a wall 4 mm thick, and a ball.
    let mut world = world_of("nodes.density = 'min(7 * y, 999 * (abs(x - 40) - 0.002))'");
    world.apply(Brush::sphere([-20.0, 10.0, 0.0], 3.0).adding(5)).unwrap();
    let past_ball = 20.0 - (25.0f64 - 16.0).sqrt();
    let cases = [
        ("falling", [0.0, 9.0, 0.0], [0.0, -9.0, 0.0], Some((7.0, [0.0, 0.0, 0.0]))),
        ("gliding", [0.0, 5.0, 0.0], [0.0, -1.0, 8.0], Some((5.0, [0.0, 0.0, 4.0]))),
        ("at the wall", [0.0, 9.0, 0.0], [90.0, 9.0, 0.0], Some((37.998, [39.998, 9.0, 0.0]))),
        ("beside the ball's centre", [0.0, 14.0, 0.0], [-40.0, 14.0, 0.0], Some((past_ball, [-18.2, 12.4, 0.0]))),
        ("over the ball", [0.0, 15.01, 0.0], [-40.0, 15.01, 0.0], None),
        ("short of the ground", [0.0, 9.0, 0.0], [0.0, 2.01, 0.0], None),
        ("at rest in the air", [0.0, 2.01, 0.0], [0.0, 2.01, 0.0], None),
    ];
    for (case, from, to, expected) in cases {
        let hit = world.sweep_sphere(from, to, 2.0).unwrap();
        assert_eq!(hit.is_some(), expected.is_some(), "{case}: {hit:?}");
        if let (Some(hit), Some((distance, position))) = (hit, expected) {
            assert!((hit.distance - distance).abs() < 0.01, "{case}: {hit:?}");
            assert!(hit.position.distance(position.into()) < 0.15, "{case}: {hit:?}");
        }
    }

    let leaving_the_ground = world.sweep_sphere([0.0, 1.9, 0.0], [0.0, 9.0, 0.0], 2.0).unwrap().unwrap();
    assert_eq!(leaving_the_ground.distance, 0.0);
    assert!(world.sweep_sphere([0.0; 3], [1.0; 3], 0.0).is_err());
}

#[test]
fn a_world_s_volume_and_samples_agree_with_its_voxels() {
    for backend in ALL_BACKENDS {
        let world = sculpted_world(Options::default().backend(backend), 0.5);
        let volume = world.volume(world.region([-17.0, -6.5, -3.0], [2.5, 9.0, 17.0])).unwrap();
        let size = volume.size.as_ivec3();
        for index in (0..size.element_product()).step_by(211) {
            let at = volume.first + IVec3::new(index % size.x, index / size.x / size.z, index / size.x % size.z);
            let voxel = world.voxel(at).unwrap();
            let sample = world.sample(&["density", "material"], &[at.as_dvec3() * 0.5]).unwrap();
            for density in [volume.values[index as usize].into(), sample[0]] {
                assert_near(density, voxel.density.into(), 1e-4, (backend, at));
            }
            assert_eq!([volume.materials[index as usize], sample[1] as u8], [voxel.material; 2], "{backend} at {at}");
        }
        assert!(world.volume(landform::Region::new([0.0; 3], [1.0; 3])).is_err());
    }
}

#[test]
fn a_world_s_heightmap_is_its_graph_s_but_where_edits_have_moved_the_top() {
    // The third has a `height` that is not its true surface, and lies beyond the default y-range.
    let graphs = [
        ("nodes.height = 'sin(x)'", 0.0),
        ("nodes.density = 'y - sin(x)'", 0.0),
        ("nodes = { height = 900, density = 'y - height - sin(x)' }", 900.0),
    ];
    for (graph, y) in graphs {
        let mut world = world_of(graph);
        world.apply(Brush::sphere([10.0, y, 10.0], 6.0).removing()).unwrap();
        world.apply(Brush::cuboid([30.0, y + 50.0, 10.0], [3.5, 0.1, 3.5]).adding(4)).unwrap();
        world.apply(Brush::sphere([10.0, y - 30.0, 30.0], 6.0).removing()).unwrap();
        let grid = MapGrid::new(40, 40);
        let edited = world.heightmap(grid).unwrap().values;
        let unedited = world.unedited().heightmap(grid).unwrap().values;

        assert_near(f64::from(edited[10 * 40 + 10]) - y, -6.0, 0.001, graph);
        assert_near(f64::from(edited[10 * 40 + 30]) - y, 50.1, 0.001, graph);
        assert_eq!(edited[17 * 40..], unedited[17 * 40..], "{graph}");
    }

    let mut world = world_of("nodes = { base = 0, height = 'base', material = 1, wetness = 1 }");
    world.apply(Brush::sphere([0.0; 3], 1.5).adding(4)).unwrap();
    assert_eq!(world.map("material", MapGrid::new(3, 1)).unwrap().values, [4.0, 4.0, 1.0]);
    for (node, value) in [("base", 0.0), ("wetness", 1.0)] {
        assert_eq!(world.map(node, MapGrid::new(3, 1)).unwrap().values, [value; 3], "{node} has the edits");
    }
    assert_near(world.map("height", MapGrid::new(1, 1)).unwrap().values[0].into(), 1.5, 0.002, "the height node");
}

#[test]
fn a_world_s_exported_heights_have_its_range_and_follow_new_edits() {
    let dir = ScratchDir::new();
    dir.write("flat.toml", "nodes.height = 'x / 100'");
    dir.run("world new w.world --graph flat.toml");
    let export = "heightmap w.world --size 33 --tiles 2x1 --origin 0,0 --resume --json -o {x}_{y}.r32";
    dir.run(export);
    assert_eq!(dir.run(export).json()["skipped_files"], 2);

    dir.run("world edit w.world sphere --mode remove --center 32,0,16 --radius 9");
    assert_eq!(dir.run(export).json()["files"], 2);
    let [left, right] = ["0_0.r32", "1_0.r32"].map(|name| bytemuck::pod_collect_to_vec::<u8, f32>(&dir.read(name)));
    let world = World::open(dir.path("w.world"), cpu_options()).unwrap();
    assert_near(left[16 * 33 + 32].into(), height_at(&world, 32.0, 16.0), 1e-6, "the pit");
    assert_eq!(left[16 * 33 + 32], right[16 * 33]);

    let report = dir.run("heightmap w.world --size 65 --origin 0,0 --json -o h.png").json();
    assert_eq!(report["clipped_pixels"], 0);
    dir.run("sample w.world --at 32,-4,16 --node density --node material").assert_stdout_has("5.0 0.0");
}

#[test]
fn a_picture_of_a_world_is_like_that_of_a_graph_with_the_same_shapes() {
    let mut world = world_of("nodes.density = 'y'");
    world.apply(Brush::sphere([-20.0, 0.0, 0.0], 14.0).removing()).unwrap();
    world.apply(Brush::cuboid([18.0, 16.0, 0.0], [12.0, 0.4, 12.0]).adding(0)).unwrap();
    let shapes = "min(max(y, 14 - length(p - [-20, 0, 0])), box(center = [18, 16, 0], half_size = [12, 0.4, 12]))";
    let same_shapes = generator_on(Backend::Cpu, &density_graph(shapes));

    for view in [View::Solid, View::Map] {
        let mut preview = Preview::new(view).size(240, 160).extent([-40.0, -20.0, -40.0], [40.0, 30.0, 40.0]);
        if view == View::Solid {
            preview = preview.eye([0.0, 50.0, 80.0]).target([0.0; 3]);
        }
        let expected = preview.run(&same_shapes).unwrap().pixels;
        let edited = mean_difference(&preview.run_on_world(&world).unwrap().pixels, &expected);
        let unedited = mean_difference(&preview.run(world.unedited()).unwrap().pixels, &expected);
        assert!(edited < unedited / 2.0, "{view:?}: {edited} with the edits, and {unedited} without");
    }
}
