//! A world's file, through kills, full disks, other writers and damage.

use crate::common::*;
use landform::glam::IVec3;
use landform::{BlockType, Brush, World};
use std::time::Duration;

const DIG: &str = "world edit w.world sphere --mode remove --center 0,0,0 --radius 5";

fn with_world() -> Desk {
    let desk = Desk::new();
    desk.run("world new w.world --graph hills.toml");
    desk
}

fn open(desk: &Desk) -> World {
    World::open(desk.path("w.world"), on_cpu()).unwrap()
}

fn marked(world: &World, min: IVec3, max: IVec3) -> Vec<IVec3> {
    let mut found = Vec::new();
    world.for_each_metadata(min, max, |at, _| found.push(at)).unwrap();
    found
}

/// Never make this file again: it stands for what users have stored.
#[test]
fn a_version_1_file_opens_whole() {
    let desk = Desk::new();
    desk.write("w.world", std::fs::read(in_project("tests/data/version1.world")).unwrap());
    let mut world = open(&desk);
    let graph = world.unedited().graph();
    assert_eq!((graph.seed(), graph.params().collect(), world.voxel_size()), (-7, vec![("lift", &[2.5][..])], 0.5));
    assert_eq!(world.edits_since(0).unwrap().map(Result::unwrap).count(), 8);
    assert_eq!(world.block_type(3), Some(&BlockType::new("moss").random_tickable(true).tags(5)));
    assert_eq!(world.metadata(IVec3::new(1, 2, 3)).unwrap(), Some(("chest".to_owned(), 12)));
    assert_eq!(world.metadata::<u8>(IVec3::ZERO).unwrap(), None);
    assert_eq!(marked(&world, IVec3::MIN, IVec3::MAX), [IVec3::new(1, 2, 3)]);
    for (at, density, material) in [
        ([80, 0, 0], -10.5, 0),
        ([0, 20, 0], 3.0, 0),
        ([20, 40, 0], -1.0, 3),
        ([-20, 10, 0], -5.5, 4),
        ([5, 60, 5], -0.25, 9),
    ] {
        let voxel = world.voxel(at.into()).unwrap();
        assert_eq!((voxel.density, voxel.material), (density, material), "{at:?}");
    }
    world.set_voxel(IVec3::ZERO, 1.0, 1).and_then(|()| world.flush()).unwrap();
    assert_eq!(open(&desk).revision(), 9);
}

#[test]
fn a_file_that_is_foreign_damaged_or_newer_is_refused_and_left_alone() {
    let desk = with_world();
    desk.run(DIG);
    let sound = desk.read("w.world");
    let changed = |at: usize, bytes: &[u8]| [&sound[..at], bytes, &sound[at + bytes.len()..]].concat();
    let place_of = |text: &[u8]| sound.windows(text.len()).position(|window| window == text).unwrap();
    let garbled = (1..sound.len() / 4096).map(|page| (changed(4096 * page, &[0xa5; 4096]), "damaged"));
    let others = [
        (Vec::new(), "not a landform world"),
        (b"[nodes]\nheight = 1\n".repeat(9), "not a landform world"),
        (changed(68, b"GPKG"), "not a landform world"),
        (changed(60, &2u32.to_be_bytes()), "version 2"),
        (sound[..sound.len() - 5000].into(), "damaged"),
        (changed(place_of(b"fbm("), b"abs("), "damaged"),
        (changed(place_of(&[-5, 5].map(i32::to_be_bytes).concat()), &4i32.to_be_bytes()), "damaged"),
        (changed(place_of(b"fradius") + 8, &[0x46]), "damaged"),
    ];
    for (bytes, word) in garbled.chain(others) {
        desk.write("w.world", &bytes);
        [DIG, "chunks w.world"].iter().for_each(|line| desk.refuses(line, &["w.world", word]));
        assert!(desk.read("w.world") == bytes && !desk.path("w.world-journal").exists());
    }
}

#[test]
fn another_program_s_unfinished_database_is_not_tidied_up() {
    let (desk, sql) =
        (Desk::new(), "PRAGMA journal_mode = WAL; CREATE TABLE theirs (x); INSERT INTO theirs VALUES (1)");
    let theirs = rusqlite::Connection::open(desk.path("open.db")).unwrap();
    theirs.execute_batch(sql).unwrap();
    let files = ["", "-wal"].map(|end| (format!("left.db{end}"), desk.read(&format!("open.db{end}"))));
    files.iter().for_each(|(name, bytes)| desk.write(name, bytes));
    desk.refuses("world check left.db", &["not a landform world"]);
    assert!(files.iter().all(|(name, bytes)| desk.read(name) == *bytes));
}

#[test]
fn a_world_keeps_its_settings_and_is_never_overwritten() {
    let desk = Desk::new();
    desk.run("world new w.glb --graph alpine.toml --voxel 2 --seed 4 --set peak=50");
    desk.run("chunks w.glb --voxel 2 --seed 4 --set peak=50 -o world.ply");
    desk.run("chunks alpine.toml --voxel 2 --seed 4 --set peak=50 -o graph.ply");
    assert!(desk.read("world.ply") == desk.read("graph.ply"));
    for (line, word) in [
        ("chunks w.glb --voxel 1", "voxel size"),
        ("chunks w.glb --seed 11", "--seed"),
        ("chunks w.glb --set peak=110", "--set"),
        ("chunks w.glb -o w.glb", "inputs"),
        ("chunks w.glb --mesher blocky --lod 3", "one level"),
        ("heightmap w.glb --size 9 -o h.png", "is a world"),
        ("world new w.glb --graph hills.toml", "exists"),
        ("world edit w.glb box --mode add --center 0,0,0 --radius 2", "--half-size"),
        ("world edit w.glb box --mode paint --center 0,0,0", "--material"),
        ("world edit absent.world box --mode add --center 0,0,0", "absent.world"),
    ] {
        desk.refuses(line, &[word]);
    }
}

#[test]
fn a_second_writer_waits_and_a_reader_keeps_its_snapshot() {
    let desk = with_world();
    let (mut first, reader) = (open(&desk), open(&desk));
    first.set_metadata(IVec3::ZERO, "first").unwrap();
    assert!(exits(1, &mut desk.command(DIG)).err.contains("another writer"));
    let mut second = desk.command(DIG).stdout(std::process::Stdio::null()).spawn().unwrap();
    std::thread::sleep(Duration::from_millis(300));
    first.flush().unwrap();
    assert!(second.wait().unwrap().success());
    first.set_metadata(IVec3::ZERO, "third").and_then(|()| first.flush()).unwrap();
    assert_eq!((first.revision(), first.voxel(IVec3::ZERO).unwrap().density >= 5.0), (3, true));
    assert_eq!((reader.revision(), reader.metadata::<String>(IVec3::ZERO).unwrap()), (0, None));
    assert!(
        reader
            .chunks(reader.region([-9.0; 3], [9.0; 3]))
            .map(Result::unwrap)
            .eq(chunks(reader.unedited(), reader.region([-9.0; 3], [9.0; 3])))
    );
}

#[test]
fn visiting_metadata_costs_what_it_finds_on_a_flat_floor_and_after_removals() {
    let (desk, random) = (with_world(), &mut fastrand::Rng::with_seed(1));
    let mut floor: Vec<IVec3> = (0..40_000).map(|nth| IVec3::new(nth % 200, 5, nth / 200)).collect();
    random.shuffle(&mut floor);
    let best = |work: &dyn Fn()| {
        let once = |_| {
            let started = std::time::Instant::now();
            work();
            started.elapsed()
        };
        (0..5).map(once).min().unwrap()
    };
    let each_alone = |world: &World| floor[..200].iter().for_each(|&at| assert_eq!(marked(world, at, at + 1), [at]));
    let mut world = open(&desk);
    floor[..200].iter().for_each(|&at| world.set_metadata(at, &1).unwrap());
    world.flush().unwrap();
    let allowed = 10 * best(&|| each_alone(&world));

    floor.iter().for_each(|&at| world.set_metadata(at, &2).unwrap());
    assert!(best(&|| each_alone(&world)) < allowed);
    world.flush().unwrap();
    assert!(best(&|| each_alone(&world)) < allowed);

    let reader = open(&desk);
    floor[200..].iter().for_each(|&at| assert!(world.remove_metadata(at).unwrap()));
    world.flush().and_then(|()| world.verify()).unwrap();
    assert!(best(&|| assert_eq!(marked(&world, IVec3::MIN, IVec3::MAX).len(), 200)) < allowed);
    assert_eq!(marked(&reader, IVec3::MIN, IVec3::MAX).len(), floor.len());
}

#[test]
fn a_world_at_the_limit_of_edits_takes_no_more() {
    let desk = with_world();
    let skip_ahead = "INSERT INTO edits VALUES ((1 << 30) - 2, x'', 0)";
    rusqlite::Connection::open(desk.path("w.world")).unwrap().execute_batch(skip_ahead).unwrap();
    desk.run(DIG);
    desk.refuses(DIG, &["limit", "2^30 edits"]);
}

#[test]
fn a_kill_loses_no_acknowledged_edit_and_leaves_no_half_of_one() {
    let (desk, mut acknowledged) = (with_world(), 0);
    let started = std::time::Instant::now();
    desk.run(DIG);
    let usual = started.elapsed();
    for round in 1..=60 {
        let mut child = desk.command(DIG).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(usual * round / 40);
        child.kill().unwrap();
        acknowledged += u64::from(child.wait().unwrap().success());
        let world = open(&desk);
        assert!(world.revision() > acknowledged);
        assert!(world.edits_since(0).unwrap().all(|edit| edit.unwrap() == Brush::sphere([0.0; 3], 5.0).removing()));
    }
}

/// It runs itself again under a cap on the size of files, which stands for a full disk.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_loses_nothing_and_the_flush_can_be_tried_again() {
    let Some(path) = std::env::var_os("CAPPED_WORLD") else {
        let desk = with_world();
        desk.run(DIG);
        let mut capped = desk.shell(r#"trap '' XFSZ; ulimit -S -f 200; exec "$0" a_full_disk_loses_nothing"#);
        exits(0, capped.arg(std::env::current_exe().unwrap()).env("CAPPED_WORLD", "w.world"));
        assert_eq!(open(&desk).revision(), 3);
        let message = exits(1, &mut desk.shell(&format!("trap '' XFSZ; ulimit -f 0; landform {DIG}"))).err;
        return assert!(message.contains("w.world") && open(&desk).revision() == 3, "{message}");
    };
    let mut world = World::open(&path, on_cpu()).unwrap();
    world.set_voxel(IVec3::ONE, -1.0, 7).and_then(|()| world.set_metadata(IVec3::ONE, &"x".repeat(1 << 20))).unwrap();
    for _ in 0..2 {
        assert!(matches!(world.flush(), Err(landform::Error::Write(..))));
        assert_eq!((world.revision(), world.voxel(IVec3::ONE).unwrap().material), (3, 7));
        assert_eq!(World::open(&path, on_cpu()).unwrap().revision(), 1);
    }
    exits(
        0,
        std::process::Command::new("prlimit").args(["--fsize=unlimited:", "--pid", &std::process::id().to_string()]),
    );
    world.flush().unwrap();
}
