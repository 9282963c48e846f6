//! Mutates the blobs in a world's file and mends their checksums, so that the decoders themselves meet the damage.

use super::on_cpu;
use super::random::{point, rounds};
use crate::glam::{DQuat, DVec3, IVec3};
use crate::{BlockType, Brush, Graph, World};
use ciborium::Value;
use fastrand::Rng;
use rusqlite::Connection;
use std::path::Path;
use zlib_rs::crc32::crc32;

const TABLES_OF_CBOR: [&str; 3] = ["edits", "patches", "checkpoint_tails"];
const EXTREME_INTEGERS: [i64; 9] = [0, 1, -1, 255, 4096, 1 << 30, i32::MAX as i64, i32::MIN as i64, i64::MAX];
const EXTREME_FLOATS: [f64; 9] = [0.0, -1.0, 1e-300, 300.0, 1e9, 3e38, -1e300, f64::INFINITY, f64::NAN];

/// Writes a world with enough strokes for checkpoints, and then one of each other kind of edit.
fn write_world(path: &Path, rng: &mut Rng) {
    let graph = Graph::parse("nodes.height = '3 * perlin(p.xz, size = 6)'").unwrap();
    let mut world = World::create(path, &graph, 1.0, on_cpu()).unwrap();
    for _ in 0..1100 {
        let sphere = Brush::sphere(point(rng, 4.0) + DVec3::new(16.0, 0.0, 16.0), 1.5);
        world.apply(if rng.bool() { sphere.adding(rng.u8(..)) } else { sphere.removing() }).unwrap();
    }
    world.bake().unwrap();

    let center = DVec3::new(12.0, 1.0, 12.0);
    world.set_block_type(3, BlockType::new("moss")).unwrap();
    world.set_metadata(IVec3::ONE, &("chest", 12)).unwrap();
    world.set_voxel(IVec3::ONE, -1.0, 3).unwrap();
    world.apply(Brush::capsule(center, center + 3.0, 2.0).painting(3)).unwrap();
    world.apply(Brush::hemisphere(center, 3.0, DVec3::Y, 1.0).flattening(DVec3::Y)).unwrap();
    world.apply(Brush::sphere(center, 3.0).smoothing(1.0)).unwrap();
    world.set_diggable(3, false).unwrap();
    world.apply(Brush::rotated_cuboid(center, DVec3::splat(2.0), DQuat::from_rotation_y(1.0)).removing()).unwrap();
    world.apply(Brush::cuboid(center, DVec3::ONE).adding(1)).unwrap();
    world.undo().unwrap();
    world.redo().unwrap();
    world.flush().unwrap();
}

/// Cuts the bytes short, or overwrites a few of them.
fn mutate_bytes(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let start = rng.usize(..=bytes.len());
    if rng.u8(..4) == 0 {
        bytes.truncate(start);
    }
    let extreme_float = rng.choice(EXTREME_FLOATS).unwrap() as f32;
    let replacement = if rng.bool() { extreme_float.to_bits() } else { rng.u32(..) };
    for (byte, new) in bytes[start..].iter_mut().zip(replacement.to_le_bytes()) {
        *byte = new;
    }
}

/// Replaces one of the value's leaves with an extreme one.
fn mutate_value(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Array(items) if !items.is_empty() => mutate_value(rng.choice(items).unwrap(), rng),
        Value::Map(entries) if !entries.is_empty() => mutate_value(&mut rng.choice(entries).unwrap().1, rng),
        Value::Bytes(bytes) => mutate_bytes(bytes, rng),
        Value::Float(float) => *float = rng.choice(EXTREME_FLOATS).unwrap(),
        _ => *value = rng.choice(EXTREME_INTEGERS).unwrap().into(),
    }
}

/// Mutates one of the last rows of a table, where the edits of the rarer kinds are.
fn mutate_cbor(database: &Connection, table: &str, rng: &mut Rng) {
    let query = format!(
        "SELECT rowid, cbor FROM {table} ORDER BY rowid DESC LIMIT 1 OFFSET ? % (SELECT count(*) FROM {table})"
    );
    let (row, cbor): (i64, Vec<u8>) = database.query_row(&query, [rng.u8(..13)], |row| row.try_into()).unwrap();
    let mut value: Value = ciborium::from_reader(cbor.as_slice()).unwrap();
    mutate_value(&mut value, rng);
    let mut cbor = Vec::new();
    ciborium::into_writer(&value, &mut cbor).unwrap();
    if rng.u8(..8) == 0 {
        mutate_bytes(&mut cbor, rng);
    }
    let update = format!("UPDATE {table} SET cbor = ?, checksum = ? WHERE rowid = ?");
    database.execute(&update, (&cbor, crc32(0, &cbor), row)).unwrap();
}

fn mutate_checkpoints(database: &Connection, rng: &mut Rng) {
    type Columns = (i64, i64, i64, i64, i64, i64, u32, Vec<u8>);
    let mut query = database.prepare("SELECT rowid, level, x, y, z, revision, undone, pages FROM checkpoints").unwrap();
    let rows: Vec<Columns> = query.query_map([], |row| row.try_into()).unwrap().map(Result::unwrap).collect();
    assert!(!rows.is_empty());
    for (row, level, x, y, z, revision, undone, mut pages) in rows {
        mutate_bytes(&mut pages, rng);
        let header = [level, x, y, z, revision].map(i64::to_le_bytes);
        let checksum = crc32(crc32(undone, header.as_flattened()), &pages);
        database
            .execute("UPDATE checkpoints SET pages = ?, checksum = ? WHERE rowid = ?", (&pages, checksum, row))
            .unwrap();
    }
}

/// Reads and changes a world as a game would, and returns whether every step worked.
fn exercise(mut world: World) -> bool {
    let region = world.region([0.0, -8.0, 0.0], [32.0, 8.0, 32.0]);
    let center = DVec3::new(13.0, 1.0, 13.0);
    let meshed = world.chunks(region).try_for_each(|chunk| {
        assert!(chunk?.mesh.vertices.iter().flat_map(|vertex| vertex.position).all(f32::is_finite));
        Ok(())
    });
    let results = [
        meshed,
        world.verify(),
        world.volume(region).map(drop),
        world.raycast(center + DVec3::Y * 20.0, DVec3::NEG_Y, 40.0).map(drop),
        world.metadata::<(String, u8)>(IVec3::ONE).map(drop),
        world.undo().map(drop),
        world.apply(Brush::sphere(center, 2.0).smoothing(1.0)).map(drop),
        world.flush(),
    ];
    results.iter().all(Result::is_ok)
}

#[test]
fn no_mutated_blob_of_a_world_causes_a_panic() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("w.world");
    let mut rng = Rng::with_seed(1);
    write_world(&path, &mut rng);
    let sound = std::fs::read(&path).unwrap();
    assert!(exercise(World::open(&path, on_cpu()).unwrap()));

    let mut refusals = 0;
    for _ in rounds(100) {
        std::fs::write(&path, &sound).unwrap();
        let database = Connection::open(&path).unwrap();
        match TABLES_OF_CBOR.get(rng.usize(..=TABLES_OF_CBOR.len())) {
            Some(table) => mutate_cbor(&database, table, &mut rng),
            None => mutate_checkpoints(&database, &mut rng),
        }
        drop(database);
        refusals += usize::from(!World::open(&path, on_cpu()).is_ok_and(exercise));
    }
    assert!(refusals > 0);
}
