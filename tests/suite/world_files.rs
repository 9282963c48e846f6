//! A world's file survives kills, full disks and other writers. A damaged one is refused, and left as it is.

use crate::common::{collect_chunks, cpu_options, project_path};
use crate::scratch::{EXIT_FAILURE, ScratchDir, assert_exits};
use landform::glam::IVec3;
use landform::{BlockType, Brush, Chunk, World};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

/// The arguments that add one edit to `w.world`.
const DIG: &str = "world edit w.world sphere --mode remove --center 0,0,0 --radius 5";

/// A folder that holds `w.world`, with no edits.
fn dir_with_world() -> ScratchDir {
    let dir = ScratchDir::new();
    dir.run("world new w.world --graph hills.toml");
    dir
}

fn open_world(dir: &ScratchDir) -> World {
    World::open(dir.path("w.world"), cpu_options()).unwrap()
}

fn spawn_dig(dir: &ScratchDir) -> Child {
    dir.command(DIG).stdout(Stdio::null()).spawn().unwrap()
}

fn voxels_with_metadata(world: &World, min: IVec3, max: IVec3) -> Vec<IVec3> {
    let mut positions = Vec::new();
    world.for_each_metadata(min, max, |position, _| positions.push(position)).unwrap();
    positions
}

/// Never make this file again: it stands for what users have stored.
#[test]
fn a_version_1_file_opens_whole() {
    let dir = ScratchDir::new();
    dir.write("w.world", std::fs::read(project_path("tests/data/version1.world")).unwrap());
    let mut world = open_world(&dir);

    let graph = world.unedited().graph();
    assert_eq!(graph.seed(), -7);
    assert_eq!(graph.params().collect::<Vec<_>>(), [("lift", [2.5].as_slice())]);
    assert_eq!(world.voxel_size(), 0.5);
    assert_eq!(world.edits_since(0).unwrap().map(Result::unwrap).count(), 8);
    assert_eq!(world.block_type(3), Some(&BlockType::new("moss").random_tickable(true).tags(5)));

    assert_eq!(world.metadata(IVec3::new(1, 2, 3)).unwrap(), Some(("chest".to_owned(), 12)));
    assert_eq!(world.metadata::<u8>(IVec3::ZERO).unwrap(), None);
    assert_eq!(voxels_with_metadata(&world, IVec3::MIN, IVec3::MAX), [IVec3::new(1, 2, 3)]);

    let voxels = [
        ([80, 0, 0], -10.5, 0),
        ([0, 20, 0], 3.0, 0),
        ([20, 40, 0], -1.0, 3),
        ([-20, 10, 0], -5.5, 4),
        ([5, 60, 5], -0.25, 9),
    ];
    for (position, density, material) in voxels {
        let voxel = world.voxel(position.into()).unwrap();
        assert_eq!(voxel.density, density, "at {position:?}");
        assert_eq!(voxel.material, material, "at {position:?}");
    }

    // It also takes new edits.
    world.set_voxel(IVec3::ZERO, 1.0, 1).unwrap();
    world.flush().unwrap();
    assert_eq!(open_world(&dir).revision(), 9);
}

#[test]
fn a_file_that_is_foreign_damaged_or_newer_is_refused_and_left_alone() {
    // These come from SQLite's file format.
    const PAGE_BYTES: usize = 4096;
    const USER_VERSION_OFFSET: usize = 60;
    const APPLICATION_ID_OFFSET: usize = 68;

    let dir = dir_with_world();
    dir.run(DIG);
    let sound = dir.read("w.world");
    let overwritten = |offset: usize, bytes: &[u8]| {
        let mut file = sound.clone();
        file[offset..offset + bytes.len()].copy_from_slice(bytes);
        file
    };
    let offset_of = |bytes: &[u8]| sound.windows(bytes.len()).position(|window| window == bytes).unwrap();
    let assert_refused = |case: &str, file: &[u8], phrase: &str| {
        dir.write("w.world", file);
        dir.assert_refuses(DIG, &["w.world", phrase]);
        dir.assert_refuses("chunks w.world", &["w.world", phrase]);
        assert!(dir.read("w.world") == file, "{case}: the file was changed");
        assert!(!dir.path("w.world-journal").exists(), "{case}: a journal was left");
    };

    for page in 1..sound.len() / PAGE_BYTES {
        let file = overwritten(PAGE_BYTES * page, &[0xa5; PAGE_BYTES]);
        assert_refused(&format!("garbage in page {page}"), &file, "damaged");
    }

    let graph_text = offset_of(b"fbm(");
    // The R-tree stores the edit's box as a big-endian min and max for each axis.
    let edit_box = offset_of(&[-5, 5].map(i32::to_be_bytes).concat());
    // In CBOR, `f` starts a text of six bytes. This key is followed by a byte for the float's type, and then its value.
    let edit_radius = offset_of(b"fradius") + 8;
    let cases = [
        ("an empty file", Vec::new(), "not a landform world"),
        ("a graph file", b"[nodes]\nheight = 1\n".repeat(9), "not a landform world"),
        ("a GeoPackage", overwritten(APPLICATION_ID_OFFSET, b"GPKG"), "not a landform world"),
        ("a newer version", overwritten(USER_VERSION_OFFSET, &3u32.to_be_bytes()), "version 3"),
        ("a truncated file", sound[..sound.len() - 5000].to_vec(), "damaged"),
        ("a changed graph", overwritten(graph_text, b"abs("), "damaged"),
        ("a changed box", overwritten(edit_box, &4i32.to_be_bytes()), "damaged"),
        ("a changed radius", overwritten(edit_radius, &[0x46]), "damaged"),
    ];
    for (case, file, phrase) in cases {
        assert_refused(case, &file, phrase);
    }
}

#[test]
fn a_file_with_sound_checksums_is_refused_if_it_computes_rows_or_has_an_impossible_undo() {
    let dir = dir_with_world();
    dir.run(DIG);
    dir.run("world undo w.world");
    let sound = dir.read("w.world");

    let view = "DROP TABLE assets; CREATE VIEW assets AS SELECT 'a' AS path, x'' AS bytes, 0 AS checksum";
    let generated_column = "ALTER TABLE assets ADD COLUMN more BLOB AS (zeroblob(9))";
    let undo_of_itself = "UPDATE edits SET (cbor, checksum) = (SELECT cbor, checksum FROM edits WHERE number = 1);
        INSERT INTO history VALUES (0)";
    for (sql, phrase) in [(view, "view"), (generated_column, "generated column"), (undo_of_itself, "wrong edits")] {
        dir.write("w.world", &sound);
        rusqlite::Connection::open(dir.path("w.world")).unwrap().execute_batch(sql).unwrap();
        dir.assert_refuses("world check w.world", &["damaged", phrase]);
    }
}

#[test]
fn another_program_s_unfinished_database_is_not_tidied_up() {
    let dir = ScratchDir::new();
    let connection = rusqlite::Connection::open(dir.path("open.db")).unwrap();
    let sql = "PRAGMA journal_mode = WAL; CREATE TABLE theirs (x); INSERT INTO theirs VALUES (1)";
    connection.execute_batch(sql).unwrap();
    // A copy of an open database and its write-ahead log is what a crash would leave.
    let database = dir.read("open.db");
    let log = dir.read("open.db-wal");
    dir.write("left.db", &database);
    dir.write("left.db-wal", &log);

    dir.assert_refuses("world check left.db", &["not a landform world"]);
    assert!(dir.read("left.db") == database);
    assert!(dir.read("left.db-wal") == log);
}

#[test]
fn a_world_keeps_its_settings_and_is_never_overwritten() {
    let dir = ScratchDir::new();
    // The world has a mesh's extension, so that it can also be named as an output.
    dir.run("world new w.glb --graph alpine.toml --voxel 2 --seed 4 --set peak=50");
    dir.run("chunks w.glb --voxel 2 --seed 4 --set peak=50 -o world.ply");
    dir.run("chunks alpine.toml --voxel 2 --seed 4 --set peak=50 -o graph.ply");
    assert!(dir.read("world.ply") == dir.read("graph.ply"));

    let cases = [
        ("chunks w.glb --voxel 1", "voxel size"),
        ("chunks w.glb --seed 11", "--seed"),
        ("chunks w.glb --set peak=110", "--set"),
        ("chunks w.glb -o w.glb", "inputs"),
        ("chunks w.glb --mesher blocky --lod 3", "one level"),
        ("wgsl w.glb", "is a world"),
        ("heightmap w.glb --size 9 --seeds 0..2 -o h{seed}.png", "keeps its seed"),
        ("preview w.glb --seeds 0..2 -o p.png", "keeps its seed"),
        ("world regraph w.glb", "--graph"),
        ("world redo w.glb", "nothing to redo"),
        ("world edit w.glb sphere --mode add", "--center"),
        ("world edit w.glb capsule --mode add --from 0,0,0", "--to"),
        ("world edit w.glb sphere --mode add --center 0,0,0 --strength 1", "--mode smooth"),
        ("world new w.glb --graph hills.toml", "exists"),
        ("world edit w.glb box --mode add --center 0,0,0 --radius 2", "--half-size"),
        ("world edit w.glb box --mode paint --center 0,0,0", "--material"),
        ("world edit absent.world box --mode add --center 0,0,0", "absent.world"),
    ];
    for (arguments, phrase) in cases {
        dir.assert_refuses(arguments, &[phrase]);
    }
}

#[test]
fn a_second_writer_waits_and_a_reader_keeps_its_snapshot() {
    let dir = dir_with_world();
    let mut writer = open_world(&dir);
    let reader = open_world(&dir);

    // An unflushed edit keeps other writers out. One gives up, and the next gets in when the edit is flushed.
    writer.set_metadata(IVec3::ZERO, "first").unwrap();
    assert_exits(EXIT_FAILURE, &mut dir.command(DIG)).assert_stderr_has("another writer");
    let mut second_writer = spawn_dig(&dir);
    std::thread::sleep(Duration::from_millis(300));
    writer.flush().unwrap();
    assert!(second_writer.wait().unwrap().success());

    // When the first writer edits again, it catches up with the second's edit.
    writer.set_metadata(IVec3::ZERO, "third").unwrap();
    writer.flush().unwrap();
    assert_eq!(writer.revision(), 3);
    assert!(writer.voxel(IVec3::ZERO).unwrap().density >= 5.0);

    assert_eq!(reader.revision(), 0);
    assert_eq!(reader.metadata::<String>(IVec3::ZERO).unwrap(), None);
    let region = reader.region([-9.0; 3], [9.0; 3]);
    let chunks: Vec<Chunk> = reader.chunks(region).map(Result::unwrap).collect();
    assert!(chunks == collect_chunks(reader.unedited(), region));
}

/// The shortest time that some work takes in five tries, which leaves out most of the machine's noise.
fn best_time(work: impl Fn()) -> Duration {
    let mut best = Duration::MAX;
    for _ in 0..5 {
        let started = Instant::now();
        work();
        best = best.min(started.elapsed());
    }
    best
}

/// The time that it takes to visit the metadata of some voxels, each in a box of its own.
fn time_to_visit_singly(world: &World, positions: &[IVec3]) -> Duration {
    best_time(|| {
        for &position in positions {
            assert_eq!(voxels_with_metadata(world, position, position + 1), [position]);
        }
    })
}

#[test]
fn visiting_metadata_costs_what_it_finds_on_a_flat_floor_and_after_removals() {
    let dir = dir_with_world();
    let mut floor: Vec<IVec3> = (0..40_000).map(|index| IVec3::new(index % 200, 5, index / 200)).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut floor);
    let (few, rest) = floor.split_at(200);

    // The baseline is a world in which only the few have metadata.
    let mut world = open_world(&dir);
    for &position in few {
        world.set_metadata(position, &1).unwrap();
    }
    world.flush().unwrap();
    let max_time = 10 * time_to_visit_singly(&world, few);

    for &position in &floor {
        world.set_metadata(position, &2).unwrap();
    }
    assert!(time_to_visit_singly(&world, few) < max_time, "before the floor is flushed");
    world.flush().unwrap();
    assert!(time_to_visit_singly(&world, few) < max_time, "after the floor is flushed");

    let earlier_reader = open_world(&dir);
    for &position in rest {
        assert!(world.remove_metadata(position).unwrap(), "at {position}");
    }
    world.flush().unwrap();
    world.verify().unwrap();
    let time_to_visit_all = best_time(|| assert_eq!(voxels_with_metadata(&world, IVec3::MIN, IVec3::MAX).len(), 200));
    assert!(time_to_visit_all < max_time, "after the removals");
    assert_eq!(voxels_with_metadata(&earlier_reader, IVec3::MIN, IVec3::MAX).len(), floor.len());
}

#[test]
fn a_world_at_the_limit_of_edits_takes_no_more() {
    let dir = dir_with_world();
    // A row with a high number leaves space for one more edit.
    let skip_ahead = "INSERT INTO edits VALUES ((1 << 30) - 2, x'', 0)";
    rusqlite::Connection::open(dir.path("w.world")).unwrap().execute_batch(skip_ahead).unwrap();

    dir.run(DIG);
    dir.assert_refuses(DIG, &["limit", "2^30 edits"]);
}

#[test]
fn a_kill_loses_no_acknowledged_edit_and_leaves_no_half_of_one() {
    let dir = dir_with_world();
    let started = Instant::now();
    dir.run(DIG);
    let usual_time = started.elapsed();
    let mut acknowledged_edits = 1;

    // The kills sweep from the start of the command to well past its usual end.
    for round in 1..=60 {
        let mut child = spawn_dig(&dir);
        std::thread::sleep(usual_time * round / 40);
        child.kill().unwrap();
        if child.wait().unwrap().success() {
            acknowledged_edits += 1;
        }

        let world = open_world(&dir);
        assert!(world.revision() >= acknowledged_edits, "round {round} lost an edit");
        for edit in world.edits_since(0).unwrap() {
            assert_eq!(edit.unwrap(), Brush::sphere([0.0; 3], 5.0).removing(), "round {round}");
        }
    }
}

/// A cap on the size of files stands for a full disk. It holds for a whole process, so the test starts itself again.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_nothing_and_the_flush_can_be_tried_again() {
    use crate::scratch::EXIT_SUCCESS;

    if let Some(path) = std::env::var_os("CAPPED_WORLD") {
        flush_under_a_cap_and_then_without(path.as_ref());
        return;
    }

    let dir = dir_with_world();
    dir.run(DIG);
    let mut this_test = dir.shell(r#"trap '' XFSZ; ulimit -S -f 200; exec "$0" a_full_disk_loses_nothing"#);
    this_test.arg(std::env::current_exe().unwrap()).env("CAPPED_WORLD", "w.world");
    assert_exits(EXIT_SUCCESS, &mut this_test);
    assert_eq!(open_world(&dir).revision(), 3);

    let mut capped_dig = dir.shell(&format!("trap '' XFSZ; ulimit -f 0; landform {DIG}"));
    assert_exits(EXIT_FAILURE, &mut capped_dig).assert_stderr_has("w.world");
    assert_eq!(open_world(&dir).revision(), 3);
}

/// The part of the test of a full disk that runs in the capped process. The world starts with one edit.
#[cfg(target_os = "linux")]
fn flush_under_a_cap_and_then_without(path: &std::path::Path) {
    let mut world = World::open(path, cpu_options()).unwrap();
    world.set_voxel(IVec3::ONE, -1.0, 7).unwrap();
    world.set_metadata(IVec3::ONE, &"x".repeat(1 << 20)).unwrap();

    for attempt in 0..2 {
        assert!(matches!(world.flush(), Err(landform::Error::Write(..))), "attempt {attempt}");
        // The edits stay in memory, and none reaches the file.
        assert_eq!(world.revision(), 3, "attempt {attempt}");
        assert_eq!(world.voxel(IVec3::ONE).unwrap().material, 7, "attempt {attempt}");
        assert_eq!(World::open(path, cpu_options()).unwrap().revision(), 1, "attempt {attempt}");
    }

    let mut lift_cap = std::process::Command::new("prlimit");
    lift_cap.args(["--fsize=unlimited:", "--pid", &std::process::id().to_string()]);
    assert_exits(crate::scratch::EXIT_SUCCESS, &mut lift_cap);
    world.flush().unwrap();
}
