//! Edits, against a plain array and across back ends and levels.

use crate::closed;
use crate::common::*;
use fastrand::Rng;
use landform::glam::{DVec3, IVec3};
use landform::*;
use std::collections::BTreeMap;

/// A voxel, and its density, material and metadata.
type Cell = (IVec3, (f64, u8, Option<u64>));

fn meshes(world: &World, region: Region) -> Vec<Chunk> {
    world.chunks(region).map(Result::unwrap).collect()
}

fn cube(first: i32, end: i32) -> impl Iterator<Item = IVec3> {
    (first..end).flat_map(move |z| (first..end).flat_map(move |x| (first..end).map(move |y| IVec3::new(x, y, z))))
}

/// A brush within `reach` of the origin, and its distance, worked out apart from the library.
fn brush(random: &mut Rng, reach: f64) -> (Brush, Box<dyn Fn(DVec3) -> f64>) {
    let mut vector = || DVec3::from([0; 3].map(|_| 2.0 * random.f64() - 1.0));
    let (center, way, size) = (vector() * reach, vector(), 0.6 + 5.0 * vector().abs());
    let ball = move |p: DVec3| p.distance(center) - size.x;
    match random.u8(..3) {
        0 => (Brush::sphere(center, size.x), Box::new(ball)),
        1 => {
            let distance = move |p: DVec3| match p.clamp(center - size, center + size) {
                nearest if nearest == p => ((p - center).abs() - size).max_element(),
                nearest => nearest.distance(p),
            };
            (Brush::cuboid(center, size), Box::new(distance))
        }
        _ => {
            let distance = move |p: DVec3| {
                let (a, b, k) = (ball(p), (p - center).dot(way.normalize()), size.y);
                a.max(b) + ((k - (a - b).abs()).max(0.0) / k).powi(2) * k / 4.0
            };
            (Brush::hemisphere(center, size.x, way, size.y), Box::new(distance))
        }
    }
}

fn scatter(world: &mut World, random: &mut Rng, count: usize, reach: f64) {
    for _ in 0..count {
        let (brush, material) = (brush(random, reach).0, random.u8(..));
        world
            .apply([brush.adding(material), brush.removing(), brush.painting(material)][random.usize(..3)].clone())
            .unwrap();
    }
}

#[test]
fn any_sequence_of_edits_saves_and_reopenings_matches_a_plain_array() {
    for seed in 0..4 {
        let (desk, random, voxel) = (Desk::new(), &mut Rng::with_seed(seed), [1.0, 0.5][seed as usize % 2]);
        let graph = Graph::parse("[nodes]\ndensity = '3 * (y - 0.3)'\nmaterial = 'if(x < 0, 1, 2)'").unwrap();
        let mut world = World::create(desk.path("w"), &graph, voxel, on_cpu()).unwrap();
        let generated = |at: IVec3| (at, (3.0 * (f64::from(at.y) * voxel - 0.3), 1 + u8::from(at.x >= 0), None));
        let mut model: Vec<Cell> = cube(-8, 8).map(generated).collect();
        for step in 1..=240 {
            let ((brush, distance), material, choice) = (brush(random, 9.0 * voxel), random.u8(..), random.u8(..12));
            let nth = random.usize(..model.len()) / 64 * 64;
            let (at, one) = &mut model[nth];
            match choice {
                0..2 => world.apply(brush.adding(material)).unwrap(),
                2..4 => world.apply(brush.removing()).unwrap(),
                4 => world.apply(brush.painting(material)).unwrap(),
                5 => {
                    (one.0, one.1) = (random.f64() - 0.5, material);
                    world.set_voxel(*at, one.0 as f32, material).unwrap();
                }
                6..8 => world.set_metadata(*at, one.2.insert(step)).unwrap(),
                8 => assert_eq!(world.remove_metadata(*at).unwrap(), one.2.take().is_some()),
                9 => world.flush().unwrap(),
                10 => assert_eq!(world.metadata(*at).unwrap(), one.2),
                _ => {
                    drop(world);
                    world = World::open(desk.path("w"), on_cpu()).unwrap();
                }
            }
            for (at, (density, old, _)) in model.iter_mut().filter(|_| choice < 5) {
                let d = distance(at.as_dvec3() * voxel);
                *old = if d < 0.0 && !(2..4).contains(&choice) { material } else { *old };
                match choice {
                    0..2 if d < 2.0 * voxel => *density = density.min(d),
                    2..4 if d < 2.0 * voxel => *density = density.max(-d),
                    _ => {}
                }
            }
            if step % 60 == 0 {
                check(&world, &model);
            }
        }
    }
}

fn check(world: &World, model: &[Cell]) {
    for &(at, (density, material, _)) in model {
        let voxel = world.voxel(at).unwrap();
        assert_near(voxel.density.into(), density, 1e-5, at);
        assert_eq!(voxel.material, material, "{at}");
    }
    let (mut found, min, max) = (Vec::new(), IVec3::new(-8, -8, -5), IVec3::new(4, 8, 7));
    world.for_each_metadata(min, max, |at, value| found.push((at, value.get::<u64>().unwrap()))).unwrap();
    let within = model.iter().filter(|(at, _)| (at.cmpge(min) & at.cmplt(max)).all());
    assert_eq!(found, within.filter_map(|&(at, (.., value))| Some((at, value?))).collect::<Vec<_>>());
}

/// Its density is steep, so edits change samples as far out as they reach.
fn planet(options: Options) -> World {
    World::in_memory(&density("9 * (length(p) - 70 + 6 * simplex(p, size = 30))"), 1.0, options).unwrap()
}

fn across_levels(world: &World) -> Vec<Chunk> {
    let region = world.region([-128.0; 3], [128.0; 3]).chunk_cells(16);
    let keys = LodPlanner::new(region, 3, f64::INFINITY).unwrap().update(DVec3::new(100.0, 90.0, 0.0)).unwrap().add;
    world.chunks_for(region, &keys).map(Result::unwrap).collect()
}

#[test]
fn edits_show_at_every_level_without_a_seam() {
    let volumes = ALL.map(|backend| {
        let mut world = planet(Options::default().backend(backend));
        let before = closed::volume(&across_levels(&world));
        scatter(&mut world, &mut Rng::with_seed(1), 2500, 90.0);
        let chunks = across_levels(&world);
        assert!((0..3).all(|level| chunks.iter().any(|chunk| chunk.key.level == level)));
        assert_eq!(closed::open_edges(&chunks), 0, "{backend}");
        closed::volume(&chunks) - before
    });
    assert!(volumes[2] > 1e4);
    volumes.iter().for_each(|&volume| assert_near(volume, volumes[2], 1e-4, volumes));
}

#[test]
fn a_replica_on_another_back_end_has_the_same_bits() {
    let [mut server, mut client] = FAST.map(|backend| planet(Options::default().backend(backend).exact(true)));
    let random = &mut Rng::with_seed(2);
    for count in [30, 3000] {
        scatter(&mut server, random, count, 80.0);
        server.set_voxel(IVec3::new(72, 64, 0), -0.5, 7).unwrap();
        server.set_metadata(IVec3::ONE, &BTreeMap::from([((1, count), f64::INFINITY)])).unwrap();
        for edit in server.edits_since(client.revision()).unwrap() {
            client.apply(serde_json::from_str(&serde_json::to_string(&edit.unwrap()).unwrap()).unwrap()).unwrap();
        }
        assert!(across_levels(&server) == across_levels(&client));
        let cubes = server.region([0.0; 3], [96.0; 3]).mesher(MesherKind::Blocky);
        assert!(meshes(&server, cubes) == meshes(&client, cubes));
        assert_eq!(client.metadata(IVec3::ONE).unwrap(), Some(BTreeMap::from([((1, count), f64::INFINITY)])));
    }
}

#[test]
fn exactly_the_chunks_that_changed_are_given() {
    let (mut world, random) = (World::in_memory(&density("y - 0.4"), 1.0, on_cpu()).unwrap(), &mut Rng::with_seed(3));
    let mut counts = Vec::new();
    for round in 0..60 {
        let region = world
            .region([-32.0; 3], [32.0; 3])
            .chunk_cells(16)
            .mesher([MesherKind::Nets, MesherKind::Blocky][round % 2]);
        let (mut held, since) = (meshes(&world, region), world.revision());
        scatter(&mut world, random, if round % 20 == 19 { 200 } else { 1 }, 18.0);
        let changed = world.changed_chunks(since, region).unwrap();
        counts.push(changed.len());
        for (key, chunk) in changed {
            let old = held.iter().position(|old| old.key == key).map(|place| held.remove(place));
            assert!(old != chunk);
            held.extend(chunk);
        }
        held.sort_by_key(|chunk| [chunk.key.index.z, chunk.key.index.x, chunk.key.index.y]);
        assert!(held == meshes(&world, region));
    }
    assert!(counts.contains(&0) && counts.iter().any(|&count| count > 4));
}

#[test]
fn a_scene_follows_edits_and_remeshes_only_near_them() {
    let (mut world, eye) = (planet(on_cpu()), DVec3::new(100.0, 90.0, 0.0));
    let region = world.region([-128.0; 3], [128.0; 3]).chunk_cells(16);
    let mut scene = Scene::new(
        LodPlanner::new(region, 3, f64::INFINITY).unwrap(),
        world.stream(region, Budget::default()).unwrap(),
    )
    .unwrap();
    let mut samples = Vec::new();
    for round in 0..3 {
        world
            .apply(Brush::sphere([[50.0, 50.0, 0.0], [-70.0, 0.0, 0.0], [48.0, 48.0, 0.0]][round], 7.0).removing())
            .unwrap();
        let before = world.unedited().stats().samples;
        until(|| scene.update(eye).map(|()| (scene.pending() == 0).then_some(())).unwrap());
        samples.push(world.unedited().stats().samples - before);
        let wanted = across_levels(&world);
        assert!(scene.meshes().len() == wanted.len() && scene.meshes().all(|chunk| wanted.contains(chunk)));
    }
    assert!(samples[1..].iter().all(|&later| later > 0 && later < samples[0] / 4), "{samples:?}");
}

#[test]
fn cubes_enclose_each_chunk_s_own_solid_voxels() {
    for (backend, cells) in [(Backend::Cpu, 64), (Backend::Gpu, 16), (Backend::Reference, 32)] {
        let mut world = World::in_memory(
            &density("box(center = [31.5, 31.5, 31.5], half_size = [32, 32, 32])"),
            1.0,
            Options::default().backend(backend),
        )
        .unwrap();
        let region = world.region([0.0; 3], [64.0; 3]).chunk_cells(cells).mesher(MesherKind::Blocky);
        let whole = meshes(&world, region);
        assert_eq!(
            whole.iter().map(|chunk| chunk.mesh.triangle_count()).sum::<usize>(),
            12 * (64 / cells as usize).pow(2)
        );
        world.apply(Brush::sphere([32.0; 3], 6.5).removing()).unwrap();
        world.set_voxel(IVec3::splat(32), -1.0, 200).unwrap();
        let (chunks, hollow) = (meshes(&world, region), cube(-7, 8).filter(|at| at.as_dvec3().length() <= 6.5).count());
        assert_near(closed::volume(&chunks), (64 * 64 * 64 - hollow + 1) as f64, 1e-12, backend);
        let vertices = chunks.iter().flat_map(|chunk| chunk.mesh.vertices.iter().map(move |vertex| (chunk, vertex)));
        let lone: Vec<_> = vertices.filter(|(_, vertex)| vertex.material == 200).collect();
        let outward = |(chunk, vertex): &(&Chunk, &Vertex)| {
            (chunk.world_position(vertex) - 32.5).as_vec3().dot(vertex.normal.into())
        };
        assert_eq!(lone.iter().map(outward).collect::<Vec<_>>(), [0.5; 24]);
    }
}

#[test]
fn a_brush_may_swallow_chunks_whole_and_a_later_one_shows_within_it() {
    for backend in FAST {
        let mut world = World::in_memory(&density("y"), 1.0, Options::default().backend(backend)).unwrap();
        let region = world.region([-32.0; 3], [32.0; 3]).chunk_cells(16);
        world.apply(Brush::sphere([0.0; 3], 512.0).removing()).unwrap();
        assert!(meshes(&world, region).is_empty());
        world.apply(Brush::sphere([0.2; 3], 9.0).adding(1)).unwrap();
        assert_near(closed::volume(&meshes(&world, region)), 3053.6, 0.02, backend);
        world.apply(Brush::cuboid([0.0; 3], [99.0; 3]).adding(1)).unwrap();
        assert_eq!([0, 1, 2].map(|since| world.changed_chunks(since, region).unwrap().len()), [16, 0, 8]);
    }
}

#[test]
fn rays_meet_edited_ground() {
    let mut world = World::in_memory(&density("y"), 0.5, on_cpu()).unwrap();
    let down = |world: &World, x| world.raycast(DVec3::new(x, 900.0, 0.0), DVec3::NEG_Y, 2000.0).unwrap().unwrap();
    world.apply(Brush::sphere([0.0; 3], 5.0).removing()).unwrap();
    world.apply(Brush::cuboid([20.0, 500.0, 0.0], [1.0, 0.01, 1.0]).adding(3)).unwrap();
    world.apply(Brush::sphere([0.0; 3], 9.0).painting(2)).unwrap();
    (60..62).for_each(|x| world.set_voxel(IVec3::new(x, 20, 0), -0.25, 4).unwrap());
    for (x, y, normal, material) in [
        (3.0, -4.0, [-0.6, 0.8], 2),
        (20.0, 500.01, [0.0, 1.0], 3),
        (30.25, 10.25, [0.0, 1.0], 4),
        (40.0, 0.0, [0.0, 1.0], 0),
    ] {
        let hit = down(&world, x);
        assert!((hit.position.y - y).abs() < 2e-3 && hit.material == material, "{hit:?}");
        assert!(hit.normal.distance(DVec3::new(normal[0], normal[1], 0.0)) < 0.01, "{hit:?}");
    }
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut world = World::in_memory(&density("y"), 0.5, on_cpu()).unwrap();
    for (brush, word) in [
        (Brush::sphere([0.0; 3], 256.1), "limit"),
        (Brush::sphere([0.0; 3], f64::NAN), "positive"),
        (Brush::sphere([f64::NAN; 3], 1.0), "limit"),
        (Brush::sphere([6e8; 3], 1.0), "limit"),
        (Brush::cuboid([0.0; 3], [1.0, -1.0, 1.0]), "positive"),
        (Brush::hemisphere([0.0; 3], 1.0, [0.0; 3], 0.0), "direction"),
        (Brush::hemisphere([0.0; 3], 1.0, [1.0; 3], -1.0), "smoothness"),
    ] {
        assert!(world.apply(brush.removing()).unwrap_err().to_string().contains(word), "{brush:?}");
    }
    assert!(world.set_voxel(IVec3::ZERO, f32::NAN, 0).is_err() && world.voxel(IVec3::MAX).is_err());
    assert!(world.edits_since(1).is_err() && world.revision() == 0);
    assert!(
        world.chunks(Region::new([0.0; 3], [1.0; 3])).next().unwrap().unwrap_err().to_string().contains("voxel size")
    );
}
