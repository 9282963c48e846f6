//! After any undos and redos, a world is just what the edits that still count would have made.

use crate::common::{cpu_options, height_at, mesh_region, world_of};
use crate::editing::random::random_edit;
use crate::scratch::ScratchDir;
use fastrand::Rng;
use landform::glam::IVec3;
use landform::{BlockType, Brush, Edit, Graph, RandomTicks, World};

const GRAPH: &str = "nodes = { height = '2 * sin(x / 2) * sin(z / 3)', material = 'if(y < -2, 2, 1)' }";

/// Something that a caller can do to a world, and then undo.
#[derive(Clone)]
enum Action {
    Apply(Edit),
    SetMetadata(IVec3, u32),
    RemoveMetadata(IVec3),
    SetBlockType(u32),
    SetDiggable(bool),
}

impl Action {
    fn random(rng: &mut Rng, world: &World) -> Self {
        let at = IVec3::new(rng.i32(0..3), 0, 0);
        match rng.u8(..12) {
            0 | 1 if world.metadata::<u32>(at).unwrap().is_some() => Self::RemoveMetadata(at),
            0..3 => Self::SetMetadata(at, rng.u32(..)),
            3 => Self::SetBlockType(rng.u32(1..)),
            4 => Self::SetDiggable(rng.bool()),
            _ => Self::Apply(random_edit(rng, 8.0)),
        }
    }

    fn run(self, world: &mut World) {
        match self {
            Self::Apply(edit) => world.apply(edit).unwrap(),
            Self::SetMetadata(at, value) => world.set_metadata(at, &value).unwrap(),
            Self::RemoveMetadata(at) => assert!(world.remove_metadata(at).unwrap()),
            Self::SetBlockType(tags) => {
                world.set_block_type(1, BlockType::new("soil").tags(tags).random_tickable(true)).unwrap();
            }
            Self::SetDiggable(diggable) => world.set_diggable(2, diggable).unwrap(),
        }
    }
}

/// Asserts that two worlds show the same through meshes, rays, ticks, metadata and rules.
fn assert_same(worlds: [&mut World; 2], case: &str) {
    let [actual, expected] = worlds.map(|world| {
        let meshes = mesh_region(world, world.region([-16.0; 3], [16.0; 3]));
        let heights: Vec<f64> = (-8..8).map(|x| height_at(world, x.into(), 0.5)).collect();
        let mut ticked = Vec::new();
        let mut rng = Rng::with_seed(1);
        let ticks = RandomTicks::new(IVec3::splat(-8), IVec3::splat(8), 2000);
        let note_tick = |_: &mut World, at, _| {
            ticked.push(at);
            Ok(())
        };
        world.random_ticks(ticks, || rng.u64(..), note_tick).unwrap();
        let mut metadata = Vec::new();
        world.for_each_metadata(IVec3::MIN, IVec3::MAX, |at, value| metadata.push((at, value.clone()))).unwrap();
        (meshes, (heights, metadata, world.block_type(1).cloned(), world.is_diggable(2), ticked))
    });
    assert!(actual.0 == expected.0, "{case}: the meshes differ");
    assert_eq!(actual.1, expected.1, "{case}");
}

#[test]
fn any_sequence_of_steps_undos_redos_and_reopenings_matches_the_steps_that_count() {
    for seed in 0..4 {
        let dir = ScratchDir::new();
        let mut rng = Rng::with_seed(seed);
        let mut world = World::create(dir.path("w"), &Graph::parse(GRAPH).unwrap(), 1.0, cpu_options()).unwrap();
        let mut done: Vec<Vec<Action>> = Vec::new();
        let mut undone: Vec<Vec<Action>> = Vec::new();

        for round in 1..=150 {
            let case = format!("seed {seed}, round {round}");
            match rng.u8(..12) {
                0..5 => {
                    let mut step = Vec::new();
                    world.begin_step().unwrap();
                    for _ in 0..rng.usize(1..6) {
                        step.push(Action::random(&mut rng, &world));
                        step.last().unwrap().clone().run(&mut world);
                    }
                    world.end_step().unwrap();
                    done.push(step);
                    undone.clear();
                }
                5..8 => {
                    for _ in 0..rng.usize(1..4) {
                        assert_eq!(world.undo().unwrap(), !done.is_empty(), "{case}");
                        undone.extend(done.pop());
                    }
                }
                8..10 => {
                    assert_eq!(world.redo().unwrap(), !undone.is_empty(), "{case}");
                    done.extend(undone.pop());
                }
                10 => world.flush().unwrap(),
                _ => {
                    drop(world);
                    world = World::open(dir.path("w"), cpu_options()).unwrap();
                }
            }

            assert_eq!([world.can_undo(), world.can_redo()], [!done.is_empty(), !undone.is_empty()], "{case}");
            if round % 5 == 0 {
                let mut expected = world_of(GRAPH);
                for action in done.iter().flatten() {
                    action.clone().run(&mut expected);
                }
                assert_same([&mut world, &mut expected], &case);
            }
        }
        world.verify().unwrap();
    }
}

#[test]
fn a_writer_undoes_another_s_last_edit_and_an_idle_undo_keeps_no_lock() {
    let dir = ScratchDir::new();
    let mut world =
        World::create(dir.path("w"), &Graph::parse("nodes.height = 0").unwrap(), 1.0, cpu_options()).unwrap();
    assert!(!world.undo().unwrap());
    dir.run("world edit w sphere --mode remove --center 0,0,0 --radius 5");
    dir.run("world edit w sphere --mode remove --center 20,0,0 --radius 5 --material 2").assert_stderr_has("no effect");

    assert!(world.undo().unwrap());
    assert_eq!([0.0, 20.0].map(|x| height_at(&world, x, 0.0).round()), [-5.0, 0.0]);
    world.flush().unwrap();

    dir.run("world redo w");
    world.apply(Brush::sphere([40.0, 0.0, 0.0], 2.0).removing()).unwrap();
    assert_eq!([0.0, 20.0, 40.0].map(|x| height_at(&world, x, 0.0).round()), [-5.0, -5.0, -2.0]);
}
