//! Copies of a world: snapshots, copies in memory, and saves.

use crate::common::{assert_near, collect_chunks, cpu_options, height_at, mesh_region, world_of};
use crate::scratch::ScratchDir;
use landform::glam::IVec3;
use landform::{Brush, Error, Graph, HeightmapExport, Loader, MapGrid, Region, World};

const PLAIN: &str = "params.level = 10\nnodes.height = 'level'";

fn region() -> Region {
    Region::new([-32.0; 3], [32.0; 3])
}

/// Has edits of the kinds that a file stores in different tables, and more of them than are copied at once.
fn sculpt(world: &mut World) {
    world.apply(Brush::sphere([0.0, 10.0, 0.0], 6.0).removing()).unwrap();
    world.apply(Brush::sphere([4.0, 10.0, 0.0], 8.0).smoothing(1.0)).unwrap();
    world.set_metadata(IVec3::ONE, "rope").unwrap();
    for index in 0..5000 {
        world.set_voxel(IVec3::new(index % 20, 20 + index % 7, index % 19), -0.5, 3).unwrap();
    }
    world.apply(Brush::sphere([0.0; 3], 20.0).removing()).unwrap();
    world.undo().unwrap();
}

#[test]
fn a_snapshot_has_the_edits_so_far_and_outlives_its_world() {
    let mut world = world_of(PLAIN);
    world.apply(Brush::sphere([0.0, 10.0, 0.0], 6.0).removing()).unwrap();
    let mut snapshot = world.snapshot();
    let meshes = mesh_region(&world, region());
    let volume = world.volume(region()).unwrap();
    world.apply(Brush::sphere([0.0, 10.0, 0.0], 9.0).adding(1)).unwrap();
    drop(world);

    assert!(collect_chunks(&snapshot, region()) == meshes);
    assert!(snapshot.volume(region()).unwrap() == volume);
    assert!(snapshot.set_seed(1).is_err() && snapshot.set_param("level", 1.0).is_err());
    snapshot.set_graph(&Graph::parse(PLAIN).unwrap());
    assert_eq!(snapshot.heightmap(MapGrid::new(1, 1)).unwrap().values, [10.0]);
}

#[test]
fn no_export_resumes_from_a_snapshot_s_files_or_for_one() {
    let dir = ScratchDir::new();
    let mut world = world_of(PLAIN);
    let export = HeightmapExport::new(MapGrid::new(4, 4), dir.path("a.r32")).resume(true);
    for radius in [2.0, 4.0] {
        world.apply(Brush::sphere([0.0, 10.0, 0.0], radius).removing()).unwrap();
        assert_eq!(export.run(&world.snapshot()).unwrap().skipped_files, 0);
    }
    assert_eq!(export.run(world.unedited()).unwrap().skipped_files, 0);
}

#[test]
fn a_save_is_the_same_world_and_can_be_saved_again_from_memory() {
    let dir = ScratchDir::new();
    let loader = Loader::new().image("dem", &[10.0; 4], 2).unwrap();
    let graph = loader.parse("graph", "nodes.height = 'texture(dem)'").unwrap();
    let mut world = World::in_memory(&graph, 1.0, cpu_options()).unwrap();
    sculpt(&mut world);
    world.save_as(dir.path("saves/a.world")).unwrap();
    let first_save = dir.read("saves/a.world");

    let name = dir.path("saves/a.world").display().to_string();
    let mut copy = World::from_bytes(&name, &first_save, cpu_options()).unwrap();
    assert!(mesh_region(&copy, region()) == mesh_region(&world, region()));
    assert_eq!(copy.metadata::<String>(IVec3::ONE).unwrap().unwrap(), "rope");
    assert!(copy.redo().unwrap());
    copy.flush().unwrap();
    assert!(dir.read("saves/a.world") == first_save, "a flush stays in memory");

    copy.save_as(&name).unwrap();
    let opened = World::open(&name, cpu_options()).unwrap();
    opened.verify().unwrap();
    assert_eq!(opened.revision(), world.revision() + 1);
    assert!(mesh_region(&opened, region()) == mesh_region(&copy, region()));
    assert_eq!(dir.read_folder("saves").len(), 1);
}

#[test]
fn saving_to_a_world_s_own_file_keeps_later_edits_going_there() {
    let dir = ScratchDir::new();
    let mut world = World::create(dir.path("a.world"), &Graph::parse(PLAIN).unwrap(), 1.0, cpu_options()).unwrap();
    world.save_as(dir.path("./a.world")).unwrap();
    world.apply(Brush::sphere([0.0, 10.0, 0.0], 4.0).removing()).unwrap();
    world.flush().unwrap();
    assert_near(height_at(&World::open(dir.path("a.world"), cpu_options()).unwrap(), 0.0, 0.0), 6.0, 0.01, "the pit");
}

#[test]
fn a_save_replaces_nothing_but_a_whole_world() {
    let dir = ScratchDir::new();
    let mut world = world_of(PLAIN);
    world.save_as(dir.path("killed.world")).unwrap();
    dir.write("killed.world-journal", "a flush was cut short");
    dir.write("folder/file", "");
    for name in ["hills.toml", "killed.world", "folder"] {
        let before = std::fs::read(dir.path(name)).ok();
        assert!(matches!(world.save_as(dir.path(name)), Err(Error::Input(_))), "{name}");
        assert!(std::fs::read(dir.path(name)).ok() == before, "{name}");
    }
}

#[test]
fn bytes_that_are_no_whole_world_are_refused() {
    let dir = ScratchDir::new();
    world_of(PLAIN).save_as(dir.path("a.world")).unwrap();
    let whole = dir.read("a.world");
    for bytes in [&[], PLAIN.as_bytes(), &whole[..50], &whole[..whole.len() / 2]] {
        let result = World::from_bytes("bytes", bytes, cpu_options());
        assert!(matches!(result, Err(Error::Read(..))), "{} bytes gave {result:?}", bytes.len());
    }
}
