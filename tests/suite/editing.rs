//! A world's edits match a plain array of voxels, and give the same surface on each back end and at each level.

mod model;
pub mod random;

use crate::closed;
use crate::common::{
    ALL_BACKENDS, FAST_BACKENDS, assert_near, cpu_options, density_graph, mesh_region, random_vector, wait_until,
};
use crate::scratch::ScratchDir;
use fastrand::Rng;
use landform::glam::{DQuat, DVec3, IVec3};
use landform::{Backend, Brush, Budget, Chunk, Graph, LodPlanner, MesherKind, Options, Region, Scene, World};
use model::{Model, positions_in_cube};
use random::{Shape, apply_random_edits};
use std::collections::BTreeMap;

/// A viewer above the planet, from where its surface lies at all [`PLANET_LEVELS`].
const EYE: DVec3 = DVec3::new(100.0, 90.0, 0.0);
const PLANET_LEVELS: u8 = 3;

/// A ball whose density is steep, so that edits change samples as far out as they reach.
fn planet(options: Options) -> World {
    World::in_memory(&density_graph("9 * (length(p) - 70 + 6 * simplex(p, size = 30))"), 1.0, options).unwrap()
}

fn planet_region(planet: &World) -> Region {
    planet.region([-128.0; 3], [128.0; 3]).chunk_cells(16)
}

fn planet_planner(planet: &World) -> LodPlanner {
    LodPlanner::new(planet_region(planet), PLANET_LEVELS, f64::INFINITY).unwrap()
}

/// Meshes the whole planet, at the levels that a viewer at [`EYE`] sees.
fn mesh_from_eye(planet: &World) -> Vec<Chunk> {
    let keys = planet_planner(planet).update(EYE).unwrap().add;
    planet.chunks_for(planet_region(planet), &keys).map(Result::unwrap).collect()
}

#[test]
fn any_sequence_of_edits_saves_and_reopenings_matches_a_plain_array() {
    let graph = Graph::parse(model::GRAPH).unwrap();
    for (seed, voxel_size) in [(0, 1.0), (1, 0.5), (2, 1.0), (3, 0.5)] {
        let dir = ScratchDir::new();
        let mut rng = Rng::with_seed(seed);
        let mut world = World::create(dir.path("w"), &graph, voxel_size, cpu_options()).unwrap();
        let mut model = Model::new(voxel_size);

        for step in 1..=240 {
            let case = format!("seed {seed}, step {step}");
            let shape = Shape::random(&mut rng, 9.0 * voxel_size);
            let material = rng.u8(..);
            let action = rng.u8(..13);
            // Only every 64th voxel is picked, so that actions often meet at the same one.
            let index = rng.usize(..model.voxels.len()) / 64 * 64;
            let voxel = &mut model.voxels[index];
            match action {
                0..2 => {
                    world.apply(shape.brush().adding(material)).unwrap();
                    model.add(shape, material);
                }
                2..4 => {
                    world.apply(shape.brush().removing()).unwrap();
                    model.remove(shape);
                }
                4 => {
                    world.apply(shape.brush().painting(material)).unwrap();
                    model.paint(shape, material);
                }
                5 => {
                    voxel.density = rng.f64() - 0.5;
                    voxel.material = material;
                    world.set_voxel(voxel.position, voxel.density as f32, material).unwrap();
                }
                6..8 => {
                    voxel.metadata = Some(step);
                    world.set_metadata(voxel.position, &step).unwrap();
                }
                8 => {
                    let was_removed = world.remove_metadata(voxel.position).unwrap();
                    assert_eq!(was_removed, voxel.metadata.is_some(), "{case}");
                    voxel.metadata = None;
                }
                9 => world.flush().unwrap(),
                10 => assert_eq!(world.metadata(voxel.position).unwrap(), voxel.metadata, "{case}"),
                11 => {
                    let normal = random_vector(&mut rng);
                    world.apply(shape.brush().flattening(normal)).unwrap();
                    model.flatten(shape, normal);
                }
                _ => {
                    drop(world);
                    world = World::open(dir.path("w"), cpu_options()).unwrap();
                }
            }
            if step % 60 == 0 {
                model.assert_matches(&world, &case);
            }
        }
    }
}

#[test]
fn edits_show_at_every_level_without_a_seam() {
    let mut volume_gains = Vec::new();
    for backend in ALL_BACKENDS {
        let mut world = planet(Options::default().backend(backend));
        let volume_before = closed::volume(&mesh_from_eye(&world));
        apply_random_edits(&mut world, &mut Rng::with_seed(1), 2500, 90.0);

        let chunks = mesh_from_eye(&world);
        for level in 0..PLANET_LEVELS {
            assert!(chunks.iter().any(|chunk| chunk.key.level == level), "{backend} has no chunk at level {level}");
        }
        assert_eq!(closed::open_edges(&chunks), 0, "{backend}");
        volume_gains.push((backend, closed::volume(&chunks) - volume_before));
    }

    let &(_, reference_gain) = volume_gains.iter().find(|(backend, _)| *backend == Backend::Reference).unwrap();
    assert!(reference_gain > 1e4, "{reference_gain}");
    for (backend, gain) in volume_gains {
        assert_near(gain, reference_gain, 1e-4, backend);
    }
}

#[test]
fn a_replica_on_another_back_end_has_the_same_bits() {
    let mut server = planet(Options::default().backend(Backend::Cpu).exact(true));
    let mut client = planet(Options::default().backend(Backend::Gpu).exact(true));
    let mut rng = Rng::with_seed(2);
    for count in [30, 3000] {
        // JSON itself has neither keys that are tuples nor infinity.
        let metadata = BTreeMap::from([((1, count), f64::INFINITY)]);
        apply_random_edits(&mut server, &mut rng, count, 80.0);
        server.set_voxel(IVec3::new(72, 64, 0), -0.5, 7).unwrap();
        server.set_metadata(IVec3::ONE, &metadata).unwrap();

        for edit in server.edits_since(client.revision()).unwrap() {
            let message = serde_json::to_string(&edit.unwrap()).unwrap();
            client.apply(serde_json::from_str(&message).unwrap()).unwrap();
        }

        assert!(mesh_from_eye(&server) == mesh_from_eye(&client), "surface nets, after {count} edits");
        let blocky = server.region([0.0; 3], [96.0; 3]).mesher(MesherKind::Blocky);
        assert!(mesh_region(&server, blocky) == mesh_region(&client, blocky), "blocky, after {count} edits");
        assert_eq!(client.metadata(IVec3::ONE).unwrap(), Some(metadata));
    }
}

#[test]
fn exactly_the_chunks_that_changed_are_given() {
    let mut world = World::in_memory(&density_graph("y - 0.4"), 1.0, cpu_options()).unwrap();
    let mut rng = Rng::with_seed(3);
    let mut change_counts = Vec::new();
    for round in 0..60 {
        let mesher = if round % 2 == 0 { MesherKind::Nets } else { MesherKind::Blocky };
        let region = world.region([-32.0; 3], [32.0; 3]).chunk_cells(16).mesher(mesher);
        let mut chunks = mesh_region(&world, region);
        let revision = world.revision();
        let edit_count = if round % 20 == 19 { 200 } else { 1 };
        apply_random_edits(&mut world, &mut rng, edit_count, 18.0);
        match round % 10 {
            3 => assert!(world.undo().unwrap() && world.undo().unwrap()),
            5 => assert!(world.undo().unwrap() && world.undo().unwrap() && world.redo().unwrap()),
            _ => {}
        }

        // Patching the old chunks with the changes must give the new ones.
        let changes = world.changed_chunks(revision, region).unwrap();
        change_counts.push(changes.len());
        for (key, new_chunk) in changes {
            let old_index = chunks.iter().position(|chunk| chunk.key == key);
            let old_chunk = old_index.map(|index| chunks.remove(index));
            assert!(old_chunk != new_chunk, "round {round} gives {key:?}, which has not changed");
            chunks.extend(new_chunk);
        }
        chunks.sort_by_key(|chunk| [chunk.key.index.z, chunk.key.index.x, chunk.key.index.y]);
        assert!(chunks == mesh_region(&world, region), "round {round} misses a change");
    }
    assert!(change_counts.contains(&0), "{change_counts:?}");
    assert!(change_counts.iter().any(|&count| count > 4), "{change_counts:?}");
}

#[test]
fn a_scene_follows_edits_and_remeshes_only_near_them() {
    let mut world = planet(cpu_options());
    let stream = world.stream(planet_region(&world), Budget::default()).unwrap();
    let mut scene = Scene::new(planet_planner(&world), stream).unwrap();

    let mut sample_counts = Vec::new();
    for center in [[50.0, 50.0, 0.0], [-70.0, 0.0, 0.0], [48.0, 48.0, 0.0]] {
        world.apply(Brush::sphere(center, 7.0).removing()).unwrap();
        let samples_before = world.unedited().stats().samples;
        wait_until(|| {
            scene.update(EYE).unwrap();
            scene.pending() == 0
        });
        sample_counts.push(world.unedited().stats().samples - samples_before);

        let expected = mesh_from_eye(&world);
        assert_eq!(scene.meshes().len(), expected.len(), "after digging at {center:?}");
        assert!(scene.meshes().all(|chunk| expected.contains(chunk)), "after digging at {center:?}");
    }

    // The first update meshed the whole planet.
    let whole_planet = sample_counts[0];
    for &samples in &sample_counts[1..] {
        assert!(samples > 0 && samples < whole_planet / 4, "{sample_counts:?}");
    }
}

#[test]
fn cubes_enclose_each_chunk_s_own_solid_voxels() {
    // Exactly the voxels from 0 to 63 on each axis are solid.
    let graph = density_graph("box(center = [31.5, 31.5, 31.5], half_size = [32, 32, 32])");
    for (backend, cells) in [(Backend::Cpu, 64), (Backend::Gpu, 16), (Backend::Reference, 32)] {
        let mut world = World::in_memory(&graph, 1.0, Options::default().backend(backend)).unwrap();
        let region = world.region([0.0; 3], [64.0; 3]).chunk_cells(cells).mesher(MesherKind::Blocky);

        // Each chunk merges its part of each of the six faces into two triangles.
        let triangles: usize = mesh_region(&world, region).iter().map(|chunk| chunk.mesh.triangle_count()).sum();
        let chunks_per_face = (64 / cells as usize).pow(2);
        assert_eq!(triangles, 12 * chunks_per_face, "{backend}");

        // Dig a hollow, and put a lone voxel in its middle.
        world.apply(Brush::sphere([32.0; 3], 6.5).removing()).unwrap();
        world.set_voxel(IVec3::splat(32), -1.0, 200).unwrap();
        let chunks = mesh_region(&world, region);
        let hollow_voxels = positions_in_cube(-7, 8).iter().filter(|at| at.as_dvec3().length() <= 6.5).count();
        assert_near(closed::volume(&chunks), (64 * 64 * 64 - hollow_voxels + 1) as f64, 1e-12, backend);

        // Each of the lone cube's 24 vertices lies half a voxel from its centre, along its normal.
        let mut offsets_along_normals = Vec::new();
        for chunk in &chunks {
            for vertex in chunk.mesh.vertices.iter().filter(|vertex| vertex.material == 200) {
                let offset = (chunk.world_position(vertex) - 32.5).as_vec3();
                offsets_along_normals.push(offset.dot(vertex.normal.into()));
            }
        }
        assert_eq!(offsets_along_normals, [0.5; 24], "{backend}");
    }
}

#[test]
fn a_brush_may_swallow_chunks_whole_and_a_later_one_shows_within_it() {
    for backend in FAST_BACKENDS {
        let mut world = World::in_memory(&density_graph("y"), 1.0, Options::default().backend(backend)).unwrap();
        let region = world.region([-32.0; 3], [32.0; 3]).chunk_cells(16);

        world.apply(Brush::sphere([0.0; 3], 512.0).removing()).unwrap();
        assert!(mesh_region(&world, region).is_empty(), "{backend}");

        world.apply(Brush::sphere([0.2; 3], 9.0).adding(1)).unwrap();
        let ball_volume = 3053.6;
        assert_near(closed::volume(&mesh_region(&world, region)), ball_volume, 0.02, backend);

        // Now no chunk has a surface. At the earlier revisions the plane had 16, the void none, and the ball 8.
        world.apply(Brush::cuboid([0.0; 3], [99.0; 3]).adding(1)).unwrap();
        for (revision, expected) in [(0, 16), (1, 0), (2, 8)] {
            let changes = world.changed_chunks(revision, region).unwrap();
            assert_eq!(changes.len(), expected, "{backend}, since revision {revision}");
        }
    }
}

#[test]
fn rays_meet_edited_ground() {
    let mut world = World::in_memory(&density_graph("y"), 0.5, cpu_options()).unwrap();
    world.apply(Brush::sphere([0.0; 3], 5.0).removing()).unwrap();
    world.apply(Brush::cuboid([20.0, 500.0, 0.0], [1.0, 0.01, 1.0]).adding(3)).unwrap();
    world.apply(Brush::sphere([0.0; 3], 9.0).painting(2)).unwrap();
    for x in [60, 61] {
        world.set_voxel(IVec3::new(x, 20, 0), -0.25, 4).unwrap();
    }

    let cases = [
        ("the painted pit", 3.0, -4.0, DVec3::new(-0.6, 0.8, 0.0), 2),
        ("the thin slab", 20.0, 500.01, DVec3::Y, 3),
        ("the two voxels", 30.25, 10.25, DVec3::Y, 4),
        ("the unedited ground", 40.0, 0.0, DVec3::Y, 0),
    ];
    for (target, x, height, normal, material) in cases {
        let hit = world.raycast(DVec3::new(x, 900.0, 0.0), DVec3::NEG_Y, 2000.0).unwrap().unwrap();
        assert!((hit.position.y - height).abs() < 2e-3, "{target}: {hit:?}");
        assert!(hit.normal.distance(normal) < 0.01, "{target}: {hit:?}");
        assert_eq!(hit.material, material, "{target}");
    }
}

#[test]
fn a_bad_edit_is_refused_and_changes_nothing() {
    let mut world = World::in_memory(&density_graph("y"), 0.5, cpu_options()).unwrap();
    let bad_brushes = [
        (Brush::sphere([0.0; 3], 256.1), "limit"),
        (Brush::sphere([0.0; 3], f64::NAN), "positive"),
        (Brush::sphere([f64::NAN; 3], 1.0), "limit"),
        (Brush::sphere([6e8; 3], 1.0), "limit"),
        (Brush::cuboid([0.0; 3], [1.0, -1.0, 1.0]), "positive"),
        (Brush::capsule([0.0; 3], [511.0, 0.0, 0.0], 1.0), "limit"),
        (Brush::capsule([0.0; 3], [f64::NAN; 3], 1.0), "finite"),
        (Brush::capsule([0.0; 3], [1.0; 3], 0.0), "positive"),
        (Brush::rotated_cuboid([0.0; 3], [200.0; 3], DQuat::from_rotation_y(0.8)), "limit"),
        (Brush::rotated_cuboid([0.0; 3], [1.0; 3], DQuat::from_xyzw(0.0, 0.0, 0.0, 0.0)), "rotation"),
        (Brush::hemisphere([0.0; 3], 1.0, [0.0; 3], 0.0), "direction"),
        (Brush::hemisphere([0.0; 3], 1.0, [1.0; 3], -1.0), "smoothness"),
    ];
    for (brush, phrase) in bad_brushes {
        let error = world.apply(brush.removing()).unwrap_err();
        assert!(error.to_string().contains(phrase), "{brush:?}: {error}");
    }
    let ball = Brush::sphere([0.0; 3], 1.0);
    let bad_edits = [
        (ball.smoothing(1.1), "strength"),
        (ball.smoothing(f64::NAN), "strength"),
        (ball.flattening([0.0; 3]), "normal"),
        (Brush::sphere([0.0; 3], 64.1).smoothing(1.0), "256 voxels"),
        (serde_json::from_str(r#"{"undo": {"step": {"start": 0, "end": 9}}}"#).unwrap(), "history"),
        (serde_json::from_str(r#"{"group": {"first": 0}}"#).unwrap(), "history"),
    ];
    for (edit, phrase) in bad_edits {
        let error = world.apply(edit.clone()).unwrap_err();
        assert!(error.to_string().contains(phrase), "{edit:?}: {error}");
    }
    assert!(world.set_voxel(IVec3::ZERO, f32::NAN, 0).is_err());
    assert!(world.voxel(IVec3::MAX).is_err());
    assert!(world.edits_since(1).is_err());
    assert_eq!(world.revision(), 0);

    let other_voxel_size = Region::new([0.0; 3], [1.0; 3]);
    let error = world.chunks(other_voxel_size).next().unwrap().unwrap_err();
    assert!(error.to_string().contains("voxel size"), "{error}");
}
