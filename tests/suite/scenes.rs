//! What an engine needs of a scene: its changes, several viewers, colliders, and word of when the ground is ready.

use crate::closed;
use crate::common::{cpu_options, mesh_region, wait_until, world_of};
use crate::scratch::ScratchDir;
use landform::glam::DVec3;
use landform::{Brush, Budget, Chunk, Graph, LodPlanner, MeshId, Region, Scene, Viewer, World};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

const MOON: &str = "nodes.density = 'length(p) - 150 + 3 * simplex(p, size = 20)'";
const PLAIN: &str = "nodes.height = 5.5";

fn region() -> Region {
    Region::new([-256.0; 3], [256.0; 3]).chunk_cells(16)
}

fn scene_of(world: &World, budget: Budget) -> Scene<Chunk> {
    Scene::new(LodPlanner::new(region(), 4, f64::INFINITY).unwrap(), world.stream(region(), budget).unwrap()).unwrap()
}

fn settle(scene: &mut Scene<Chunk>, viewers: &[Viewer]) {
    wait_until(|| {
        scene.update_viewers(viewers).unwrap();
        scene.pending() == 0
    });
}

/// An engine's own copy of a scene, which it keeps from the changes alone.
#[derive(Default)]
struct Mirror {
    uploaded: HashMap<MeshId, Chunk>,
    ever_added: HashSet<MeshId>,
    drawn: HashSet<MeshId>,
    colliding: HashSet<MeshId>,
}

impl Mirror {
    fn follow(&mut self, scene: &Scene<Chunk>) {
        let changes = scene.changes();
        for &id in &changes.added {
            assert!(self.ever_added.insert(id), "{id:?} came twice");
            self.uploaded.insert(id, scene.mesh(id).unwrap().clone());
        }
        let roles = [
            (&mut self.drawn, &changes.shown, &changes.hidden),
            (&mut self.colliding, &changes.colliders_on, &changes.colliders_off),
        ];
        for (members, gained, lost) in roles {
            assert!(gained.iter().all(|&id| self.uploaded.contains_key(&id) && members.insert(id)));
            assert!(lost.iter().all(|id| members.remove(id)));
        }
        for id in &changes.removed {
            assert!(!self.drawn.contains(id) && !self.colliding.contains(id) && scene.mesh(*id).is_none());
            self.uploaded.remove(id).unwrap();
        }
        assert_eq!([self.drawn.len(), self.colliding.len()], [scene.meshes().len(), scene.colliders().len()]);
    }

    fn drawn_chunks(&self) -> Vec<Chunk> {
        self.drawn.iter().map(|id| self.uploaded[id].clone()).collect()
    }
}

#[test]
fn an_engine_that_follows_the_changes_spreads_its_uploads_and_shows_no_hole() {
    const UPLOADS_PER_FRAME: usize = 20;
    let mut world = world_of(MOON);
    let mut scene = scene_of(&world, Budget::default().meshes_per_poll(UPLOADS_PER_FRAME));
    let mut mirror = Mirror::default();
    let mut largest_swap = 0;

    for (stop, direction) in [DVec3::Y, DVec3::NEG_X, DVec3::NEG_X, DVec3::Z].into_iter().enumerate() {
        let viewers = [Viewer::new(150.0 * direction).collider_reach(20.0), Viewer::new(DVec3::NEG_Y * 150.0)];
        world.apply(Brush::sphere(150.0 * direction + stop as f64, 6.0).removing()).unwrap();
        wait_until(|| {
            scene.update_viewers(&viewers).unwrap();
            mirror.follow(&scene);
            let changes = scene.changes();
            assert!(changes.added.len() <= UPLOADS_PER_FRAME);
            if stop > 0 && changes.shown.len() + changes.hidden.len() > 0 {
                assert_eq!(closed::open_edges(&mirror.drawn_chunks()), 0, "on the way to stop {stop}");
                largest_swap = largest_swap.max(changes.shown.len());
            }
            scene.pending() == 0
        });

        let drawn = mirror.drawn_chunks();
        let keys: Vec<_> = drawn.iter().map(|chunk| chunk.key).collect();
        assert!(world.chunks_for(region(), &keys).all(|chunk| drawn.contains(&chunk.unwrap())), "stop {stop}");
        for place in [150.0 * direction, DVec3::NEG_Y * 150.0] {
            assert!(
                drawn.iter().any(|chunk| chunk.key.level == 0 && chunk.origin.distance(place) < 32.0),
                "stop {stop}"
            );
        }
        assert_eq!(mirror.uploaded.len(), mirror.drawn.union(&mirror.colliding).count(), "stop {stop} leaks meshes");
    }
    assert!(largest_swap > 5 * UPLOADS_PER_FRAME, "{largest_swap}");

    scene.update_viewers(&[]).unwrap();
    wait_until(|| {
        mirror.follow(&scene);
        scene.update_viewers(&[]).unwrap();
        mirror.uploaded.is_empty()
    });
}

#[test]
fn a_server_gets_colliders_alone_and_they_follow_edits() {
    let mut world = world_of(PLAIN);
    let mut scene = scene_of(&world, Budget::default());
    let players = [[8.0, 8.0, 8.0], [-200.0, 8.0, 104.0]];
    let viewers = players.map(|player| Viewer::new(player).draw_reach(0.0).collider_reach(16.0));
    settle(&mut scene, &viewers);
    assert_eq!([scene.meshes().len(), scene.colliders().len()], [0, 2 * 9]);

    world.apply(Brush::sphere(players[1], 7.0).removing()).unwrap();
    settle(&mut scene, &viewers);
    let around = |player: [f64; 3]| Region::new(DVec3::from(player) - 16.0, DVec3::from(player) + 16.0).chunk_cells(16);
    let expected = players.map(|player| mesh_region(&world, around(player))).concat();
    assert_eq!(scene.colliders().len(), expected.len());
    assert!(scene.colliders().all(|chunk| expected.contains(chunk)));

    for bad in [viewers[0].collider_reach(257.0), viewers[0].draw_reach(f64::NAN), Viewer::new(DVec3::NAN)] {
        assert!(scene.update_viewers(&[bad]).is_err(), "{bad:?}");
    }
    assert!(scene.update_viewers(&[viewers[0]; 257]).is_err());
}

#[test]
fn a_viewer_with_a_short_reach_draws_only_that_far() {
    let mut scene = scene_of(&world_of(PLAIN), Budget::default());
    settle(&mut scene, &[Viewer::new([8.0; 3]).draw_reach(16.0)]);
    assert_eq!([scene.meshes().len(), scene.colliders().len()], [9, 0]);
}

#[test]
fn after_a_teleport_the_ground_is_ready_only_once_it_is_there() {
    for collider_reach in [0.0, 20.0] {
        let mut scene = scene_of(&world_of(PLAIN), Budget::default().chunks_per_poll(8));
        for place in [DVec3::new(-200.0, 8.0, 8.0), DVec3::new(200.0, 8.0, 8.0)] {
            let viewers = [Viewer::new(place).collider_reach(collider_reach)];
            assert!(!scene.is_ready(place, 4.0));
            wait_until(|| {
                scene.update_viewers(&viewers).unwrap();
                scene.is_ready(place, 4.0)
            });
            let is_underfoot = |chunk: &Chunk| chunk.key.level == 0 && chunk.origin == place - 8.0;
            if collider_reach > 0.0 {
                assert!(scene.colliders().any(is_underfoot));
                assert!(scene.pending() > 0, "the colliders waited for the distant meshes");
            } else {
                assert!(scene.meshes().any(is_underfoot));
            }
            settle(&mut scene, &viewers);
            assert!(!scene.is_ready(place, 1e9));
        }
        assert!(scene.is_ready([999.0; 3], 1.0), "nothing will ever come outside the region");
    }
}

#[test]
fn colliders_follow_a_player_while_the_distant_meshes_are_still_coming() {
    // With a chunk in each update, the first change takes thousands.
    let mut scene = scene_of(&world_of(PLAIN), Budget::default().chunks_per_poll(1).bytes(1));
    for x in [-200.0, 200.0, 0.0] {
        let place = DVec3::new(x, 8.0, 8.0);
        wait_until(|| {
            scene.update_viewers(&[Viewer::new(place).collider_reach(4.0)]).unwrap();
            scene.is_ready(place, 4.0)
        });
        assert!(scene.pending() > 100, "at {x}");
        assert!(scene.colliders().all(|chunk| chunk.origin.distance(place) < 32.0), "at {x}");
    }
}

#[test]
fn an_update_does_not_wait_for_the_world_s_file() {
    let dir = ScratchDir::new();
    let mut world = World::create(dir.path("w"), &Graph::parse(PLAIN).unwrap(), 1.0, cpu_options()).unwrap();
    let mut scene = scene_of(&world, Budget::default());
    let viewers = [Viewer::new([0.0; 3])];
    settle(&mut scene, &viewers);
    let meshes_before: Vec<Chunk> = scene.meshes().cloned().collect();

    // So many that the first is only in the file, which another connection then keeps all readers out of.
    world.apply(Brush::sphere([0.0; 3], 9.0).removing()).unwrap();
    for index in 0..5000 {
        world.set_metadata(landform::glam::IVec3::ZERO, &index).unwrap();
    }
    world.flush().unwrap();
    let blocker = rusqlite::Connection::open(dir.path("w")).unwrap();
    blocker.execute_batch("BEGIN EXCLUSIVE").unwrap();

    let started = Instant::now();
    for _ in 0..100 {
        scene.update_viewers(&viewers).unwrap();
        std::thread::sleep(Duration::from_millis(2));
    }
    assert!(started.elapsed() < Duration::from_secs(5) && scene.pending() > 0);
    drop(blocker);
    settle(&mut scene, &viewers);
    assert!(scene.meshes().any(|chunk| !meshes_before.contains(chunk)));
}

#[test]
fn the_changes_alone_keep_a_copy_of_the_patches() {
    let mut world = world_of("nodes.height = 5.5\nscatter.pines.spacing = 2");
    let mut scene = scene_of(&world, Budget::default());
    scene.show_objects("pines", 100.0).unwrap();
    let mut copies = HashMap::new();

    for (step, x) in [0.0, 0.0, 500.0, 0.0].into_iter().enumerate() {
        world.apply(Brush::sphere([20.0 * step as f64, 5.0, 10.0], 8.0).removing()).unwrap();
        wait_until(|| {
            scene.update([x, 10.0, 0.0]).unwrap();
            for &id in &scene.changes().patches_added {
                assert!(copies.insert(id, scene.patch(id).unwrap().clone()).is_none());
            }
            for id in &scene.changes().patches_removed {
                assert!(copies.remove(id).is_some() && scene.patch(*id).is_none());
            }
            !scene.is_placing_objects()
        });
        assert!(!copies.is_empty() && copies.len() == scene.object_patches().count(), "step {step}");
        assert!(scene.object_patches().all(|patch| copies.values().any(|copy| copy == patch)), "step {step}");
    }
}

#[test]
fn a_scene_of_water_shows_only_what_a_pit_lays_open() {
    let mut world = world_of("nodes.height = 5.5\nsurface.water = 2.5");
    let stream = world.snapshot().stream_water(region(), Budget::default()).unwrap();
    let mut scene = Scene::new(LodPlanner::with_reach(region(), 200.0).unwrap(), stream).unwrap();
    settle(&mut scene, &[Viewer::new(DVec3::ZERO)]);
    assert_eq!(scene.meshes().len(), 0);

    world.apply(Brush::sphere([8.0, 5.5, 8.0], 5.0).removing()).unwrap();
    settle(&mut scene, &[Viewer::new(DVec3::ZERO)]);
    let pond = scene.meshes().next().unwrap();
    for vertex in &pond.mesh.vertices {
        let position = pond.world_position(vertex);
        assert!(position.y == 2.5 && position.distance(DVec3::new(8.0, 2.5, 8.0)) < 6.0, "{position}");
    }
}

#[test]
fn closing_a_scene_does_not_wait_for_another_s_erosion() {
    use std::sync::atomic::{AtomicBool, Ordering};
    static HAS_STARTED: AtomicBool = AtomicBool::new(false);
    static MAY_GO_ON: AtomicBool = AtomicBool::new(false);

    let stall = |_: landform::MapProgress| {
        HAS_STARTED.store(true, Ordering::Relaxed);
        wait_until(|| MAY_GO_ON.load(Ordering::Relaxed));
        std::ops::ControlFlow::Continue(())
    };
    let graph =
        Graph::parse("extent = { min = 0, max = 8, cell = 1 }\nnodes.height = 'erode(x)'\nscatter.a.spacing = 2");
    let world = World::in_memory(&graph.unwrap(), 1.0, cpu_options().map_progress(stall)).unwrap();
    let mut eroding = scene_of(&world, Budget::default());
    wait_until(|| eroding.update(DVec3::ZERO).is_ok() && HAS_STARTED.load(Ordering::Relaxed));

    let mut waiting = scene_of(&world, Budget::default());
    waiting.show_objects("a", 10.0).unwrap();
    wait_until(|| waiting.update(DVec3::ZERO).is_ok() && waiting.pending() > 1);
    let started = Instant::now();
    waiting.close();
    assert!(started.elapsed() < Duration::from_secs(20));
    MAY_GO_ON.store(true, Ordering::Relaxed);
    eroding.close();
}
