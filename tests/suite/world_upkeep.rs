//! Migrating a world's file, swapping its graph, flushing in the background, and its cache of baked edits.
//!
//! A kill in the middle of any of them leaves the world whole.

use crate::common::{cpu_options, height_at, mesh_region, project_path, wait_until, world_of};
use crate::editing::random::{apply_random_edits, random_edit};
use crate::scratch::ScratchDir;
use fastrand::Rng;
use landform::glam::{DVec3, IVec3};
use landform::{Brush, Chunk, EditKind, Error, Graph, LodPlanner, World};
use rusqlite::Connection;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

const ROUGH: &str = "params.lift = 0\nnodes = { height = 'lift + 3 * perlin(p.xz, size = 6)', material = 'y < -2' }";

fn create(dir: &ScratchDir, graph: &str) -> World {
    World::create(dir.path("w.world"), &Graph::parse(graph).unwrap(), 1.0, cpu_options()).unwrap()
}

fn open(dir: &ScratchDir) -> World {
    World::open(dir.path("w.world"), cpu_options()).unwrap()
}

fn dir_with_stored_world(name: &str) -> ScratchDir {
    let dir = ScratchDir::new();
    dir.write("w.world", std::fs::read(project_path(&format!("tests/data/{name}"))).unwrap());
    dir
}

fn query(dir: &ScratchDir, sql: &str) -> i64 {
    Connection::open(dir.path("w.world")).unwrap().query_row(sql, (), |row| row.get(0)).unwrap()
}

fn meshes(world: &World) -> Vec<Chunk> {
    mesh_region(world, world.region([-32.0; 3], [32.0; 3]))
}

/// A world in memory that has been given the same edits, on any graph.
fn replica(world: &World, graph: &Graph) -> World {
    let mut replica = World::in_memory(graph, world.voxel_size(), cpu_options()).unwrap();
    for edit in world.edits_since(0).unwrap() {
        replica.apply(edit.unwrap()).unwrap();
    }
    replica
}

/// Never make this file again: it stands for what users have stored.
#[test]
fn a_version_2_file_opens_whole() {
    use EditKind::*;
    let dir = dir_with_stored_world("version2.world");
    let mut world = open(&dir);
    let kinds: Vec<EditKind> = world.edits_since(0).unwrap().map(|edit| edit.unwrap().kind()).collect();
    assert_eq!(kinds, [BlockType, Remove, Add, Flatten, Smooth, Undo, Redo, Remove, Metadata, Group, Undo]);
    assert_eq!(world.digest(11).unwrap().to_string(), "efcea8c15cfb6ba232df7c9fb08ad598");
    assert!(!world.is_diggable(7));

    // The stored patches are those that this release works out.
    let region = world.region([-64.0; 3], [96.0; 3]);
    assert!(mesh_region(&world, region) == mesh_region(&replica(&world, world.unedited().graph()), region));
    let heights = |world: &World| [0.0, 20.0, 40.0, 61.0, 80.0].map(|x| (height_at(world, x, 0.0) * 100.0).round());
    assert_eq!(heights(&world), [-325.0, 104.0, 50.0, -60.0, -32.0]);

    // The last undo took back a step of two edits.
    assert_eq!(world.metadata::<String>(IVec3::ONE).unwrap(), None);
    assert!(world.redo().unwrap());
    assert_eq!(world.metadata(IVec3::ONE).unwrap(), Some("sign".to_owned()));
    assert_eq!(heights(&world)[4], -200.0);
}

#[test]
fn a_version_1_file_stays_so_until_an_edit_needs_version_2() {
    let dir = dir_with_stored_world("version1.world");
    let stored = dir.read("w.world");
    for reading in ["chunks w.world", "heightmap w.world --size 65 -o h.png", "world check w.world"] {
        dir.run(reading);
    }
    dir.assert_refuses("world redo w.world", &["nothing"]);
    assert!(dir.read("w.world") == stored);

    dir.run("world edit w.world sphere --mode remove --center 9,0,0 --radius 3");
    assert_eq!(query(&dir, "PRAGMA user_version"), 1);
    let before = meshes(&open(&dir));
    dir.run("world edit w.world sphere --mode smooth --center 9,0,0 --radius 6");
    assert_eq!(query(&dir, "PRAGMA user_version"), 2);
    assert!(meshes(&open(&dir)) != before);

    // Undo reaches back to the edits from before the migration.
    let mut world = open(&dir);
    assert!(world.undo().unwrap() && meshes(&world) == before);
    while world.undo().unwrap() {}
    assert_eq!(world.revision(), 20);
    assert!(meshes(&world) == crate::common::collect_chunks(world.unedited(), world.region([-32.0; 3], [32.0; 3])));
    assert_eq!(world.block_type(3), None);
}

/// Kills a command at many moments, each time on a fresh copy of the world. That must be as before it, or as after.
fn assert_survives_kills(dir: &ScratchDir, arguments: &str) {
    let state = || {
        let world = open(dir);
        (world.digest(world.revision()).unwrap(), query(dir, "PRAGMA user_version"), meshes(&world))
    };
    let stored = dir.read("w.world");
    let before = state();
    let started = Instant::now();
    dir.run(arguments);
    let usual_time = started.elapsed();
    let after = state();
    assert!(before != after);

    // Half of the kills come as soon as the transaction has begun to write, or just after.
    for round in 0..40 {
        dir.write("w.world", &stored);
        let mut child = dir.command(arguments).stdout(Stdio::null()).spawn().unwrap();
        if round % 2 == 0 {
            while !dir.path("w.world-journal").exists() && child.try_wait().unwrap().is_none() {}
            std::thread::sleep(Duration::from_micros(40) * round);
        } else {
            std::thread::sleep(usual_time * round / 30);
        }
        child.kill().unwrap();
        let has_succeeded = child.wait().unwrap().success();
        let found = state();
        assert!(found == after || (found == before && !has_succeeded), "`{arguments}`, round {round}");
        _ = std::fs::remove_file(dir.path("w.world-journal"));
    }
}

#[test]
fn a_kill_during_a_migration_an_undo_or_a_regraph_leaves_the_world_whole() {
    let dir = dir_with_stored_world("version1.world");
    assert_survives_kills(&dir, "world edit w.world sphere --mode smooth --center 0,0,0 --radius 12");
    let dir = dir_with_stored_world("version2.world");
    assert_survives_kills(&dir, "world undo w.world");
    assert_survives_kills(&dir, "world regraph w.world --graph hills.toml");
}

/// The test starts itself again, so that it has a process to kill.
#[test]
fn a_kill_during_background_flushes_loses_nothing_that_was_durable() {
    const MARK: &str = "durable: ";
    if let Some(path) = std::env::var_os("FLUSHED_WORLD") {
        let mut world = World::open(path, cpu_options()).unwrap();
        while world.revision() < 100_000 {
            let edit = random_edit(&mut Rng::with_seed(world.revision()), 50.0);
            world.apply(edit).unwrap();
            drop(world.flush_in_background().unwrap());
            println!("{MARK}{}", world.durable_revision());
            std::thread::sleep(Duration::from_micros(300));
        }
        return;
    }

    let dir = ScratchDir::new();
    drop(create(&dir, ROUGH));
    let mut durable = 0;
    for round in 0..12 {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.args(["a_kill_during_background_flushes", "--nocapture"]).env("FLUSHED_WORLD", dir.path("w.world"));
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        let lines = (&mut output).lines().map(Result::unwrap);
        let mut reports = lines.filter_map(|line| line.strip_prefix(MARK)?.parse::<u64>().ok());
        durable = reports.find(|&revision| revision > durable + round).unwrap();
        std::thread::sleep(Duration::from_micros(170 * round));
        child.kill().unwrap();
        child.wait().unwrap();

        let world = open(&dir);
        assert!(world.revision() >= durable, "round {round} lost an edit");
        for (number, edit) in (0..).zip(world.edits_since(0).unwrap()) {
            assert_eq!(edit.unwrap(), random_edit(&mut Rng::with_seed(number), 50.0), "round {round}");
        }
        durable = world.revision();
    }
    let world = open(&dir);
    assert!(meshes(&world) == meshes(&replica(&world, world.unedited().graph())));
}

#[test]
fn edits_go_on_while_a_background_flush_is_held_up() {
    let dir = ScratchDir::new();
    let mut world = create(&dir, ROUGH);
    let dig = Brush::sphere([0.0; 3], 3.0).removing();
    world.apply(dig.clone()).unwrap();

    // A reader in the middle of a transaction keeps the flush from committing.
    let reader = Connection::open(dir.path("w.world")).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE copy AS SELECT * FROM recipe").unwrap();
    let flush = world.flush_in_background().unwrap();
    wait_until(|| dir.path("w.world-journal").exists());
    world.apply(dig.clone()).unwrap();
    world.apply(Brush::sphere([0.0; 3], 5.0).smoothing(1.0)).unwrap();
    assert!(height_at(&world, 0.0, 0.0) < -1.0 && !meshes(&world).is_empty());
    assert!(!flush.is_finished() && world.durable_revision() == 0);

    drop(reader);
    flush.wait().unwrap();
    assert_eq!([world.durable_revision(), open(&dir).revision()], [1, 1]);
    // The later edits still keep other writers out.
    let writer = Connection::open(dir.path("w.world")).unwrap();
    writer.busy_timeout(Duration::ZERO).unwrap();
    assert!(writer.execute_batch("BEGIN IMMEDIATE").is_err());
    world.flush_in_background().unwrap().wait().unwrap();
    assert_eq!([world.durable_revision(), open(&dir).revision()], [3, 3]);
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
}

#[test]
fn a_regraph_gives_what_the_same_edits_make_of_the_new_graph() {
    let dir = ScratchDir::new();
    let lifted = Graph::parse(&ROUGH.replace("lift = 0", "lift = 3")).unwrap();
    for mut world in [world_of(ROUGH), create(&dir, ROUGH)] {
        let mut rng = Rng::with_seed(1);
        world.set_diggable(1, false).unwrap();
        apply_random_edits(&mut world, &mut rng, 120, 10.0);
        world.undo().unwrap();
        let before = meshes(&world);

        assert!(world.regraph(&Graph::parse("nodes.other = 1").unwrap()).is_err());
        assert!(meshes(&world) == before);
        world.regraph(&lifted).unwrap();
        assert!(world.redo().unwrap());
        let expected = replica(&world, &lifted);
        assert!(meshes(&world) == meshes(&expected) && meshes(&world) != before);
        assert_eq!(world.digest(123).unwrap(), expected.digest(123).unwrap());
    }

    let mut other_writer = open(&dir);
    assert!(meshes(&other_writer) == meshes(&replica(&other_writer, &lifted)));
    dir.run("world regraph w.world --seed 5");
    let error = other_writer.undo().unwrap_err();
    assert!(matches!(&error, Error::Write(..)) && error.to_string().contains("graph"), "{error}");
}

#[test]
fn a_regraph_takes_in_a_changed_asset_and_that_changes_the_digest() {
    let dir = ScratchDir::new();
    dir.write("dem.toml", "assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 'texture(dem)'");
    dir.write("dem.r32", bytemuck::bytes_of(&[10f32; 4]));
    dir.run("world new w.world --graph dem.toml");
    let old_digest = open(&dir).digest(0).unwrap();

    dir.write("dem.r32", bytemuck::bytes_of(&[30f32; 4]));
    dir.run("world regraph w.world --graph dem.toml");
    assert_ne!(open(&dir).digest(0).unwrap(), old_digest);
    std::fs::remove_file(dir.path("dem.r32")).unwrap();
    dir.run("world regraph w.world --seed 3");
    assert_eq!(height_at(&open(&dir), 0.5, 0.5).round(), 30.0);
}

#[test]
fn a_regraph_keeps_the_seed_and_the_params_that_the_world_was_given() {
    let dir = ScratchDir::new();
    dir.write("old.toml", "seed = 1\nparams = { a = 1, b = 1, c = 1 }\nnodes.height = 'a + b + c'");
    dir.write("new.toml", "seed = 2\nparams = { a = 2, b = 2 }\nnodes.height = 'a + b'");
    dir.run("world new w.world --graph old.toml --seed 9 --set a=9 --set c=9");
    let inputs = || {
        let graph = open(&dir).unedited().graph().clone();
        (graph.seed(), graph.params().map(|(_, value)| value[0]).collect::<Vec<f64>>())
    };

    dir.run("world regraph w.world --graph new.toml").assert_stderr_has("`c`");
    assert_eq!(inputs(), (9, vec![9.0, 2.0]));
    dir.run("world regraph w.world --graph new.toml --seed 2 --set b=5");
    assert_eq!(inputs(), (2, vec![9.0, 5.0]));
    dir.assert_refuses("world regraph w.world --set d=1", &["`d`"]);
    assert_eq!(inputs(), (2, vec![9.0, 5.0]));
}

#[test]
fn baked_edits_in_the_file_change_no_mesh_even_when_outdated_or_damaged() {
    let at_all_levels = |world: &World| -> Vec<Chunk> {
        let region = world.region([-64.0; 3], [64.0; 3]);
        let keys = LodPlanner::new(region, 3, f64::INFINITY).unwrap().update(DVec3::X * 150.0).unwrap().add;
        world.chunks_for(region, &keys).map(Result::unwrap).chain(meshes(world)).collect()
    };
    let dir = ScratchDir::new();
    let mut world = create(&dir, ROUGH);
    let mut expected = world_of(ROUGH);
    let mut rng = Rng::with_seed(7);
    for _ in 0..25 {
        // Each step is too long for a checkpoint to outlast its undoing.
        world.begin_step().unwrap();
        apply_random_edits(&mut world, &mut rng, 200, 14.0);
        world.end_step().unwrap();
        world.flush().unwrap();
    }
    let mut assert_reopens_whole = |case: &str| {
        let world = open(&dir);
        expected.apply_batch(&world.batch(expected.revision()..world.revision()).unwrap()).unwrap();
        assert!(at_all_levels(&world) == at_all_levels(&expected), "{case}");
    };
    assert!(query(&dir, "SELECT count(DISTINCT level) FROM checkpoints") > 2);
    assert_reopens_whole("as flushed");

    for _ in 0..8 {
        world.undo().unwrap();
    }
    drop(world);
    assert_reopens_whole("after undos");
    dir.run("world bake w.world");
    assert_reopens_whole("baked afresh");

    // With the checkpoints in use, most of the log is not needed.
    let baked = dir.read("w.world");
    let damage = |sql: &str| Connection::open(dir.path("w.world")).unwrap().execute_batch(sql).unwrap();
    let world = open(&dir);
    let whole = meshes(&open(&dir));
    damage("UPDATE edits SET checksum = 0 WHERE number < 2000");
    assert!(meshes(&world) == whole);
    drop(world);

    dir.write("w.world", baked);
    damage("UPDATE checkpoints SET pages = zeroblob(length(pages)) WHERE x = 0");
    damage("UPDATE checkpoints SET revision = 1 WHERE x = -1");
    damage("UPDATE checkpoint_tails SET cbor = x'00' WHERE z = 0");
    assert_reopens_whole("damaged");
    damage("DROP TABLE checkpoints");
    assert_reopens_whole("without any");
}
