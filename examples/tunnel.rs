//! Digs a tunnel, leaves a chest in it, lets grass spread over the spoil, saves, reopens and exports.

use landform::glam::{DVec3, IVec3};
use landform::{BlockType, Brush, Graph, MeshExport, Options, RandomTicks, World};
use serde::{Deserialize, Serialize};

const GRASS: u8 = 1;
const DIRT: u8 = 4;
const WOOD: u8 = 5;

#[derive(Debug, Serialize, Deserialize)]
struct Chest {
    items: Vec<(String, u32)>,
}

/// Whether grass grows next to a voxel, at its height or one lower.
fn has_grass_beside(world: &World, at: IVec3) -> landform::Result<bool> {
    for side in [IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z] {
        for offset in [side, side - IVec3::Y] {
            let neighbour = world.voxel(at + offset)?;
            if neighbour.is_solid() && neighbour.material == GRASS {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("hill.world");
    let graph =
        Graph::parse("[nodes]\nheight = '26 * exp(-dot(p.xz, p.xz) / 900) + 2 * fbm(p.xz, size = 30)'\nmaterial = 1")?;
    let mut world = World::create(&path, &graph, 1.0, Options::default())?;
    world.set_block_type(DIRT, BlockType::new("dirt").random_tickable(true))?;

    // Dig wherever a ray along the tunnel meets the ground, until it comes out on the other side.
    let mouth = DVec3::new(-60.0, 9.0, 0.0);
    let before = world.revision();
    while let Some(hit) = world.raycast(mouth, DVec3::X, 120.0)? {
        world.apply(Brush::sphere(hit.position, 4.0).removing())?;
    }
    let region = world.region([-64.0, -32.0, -64.0], [64.0; 3]);
    println!("{} digs changed {} chunks", world.revision() - before, world.changed_chunks(before, region)?.len());

    let chest = IVec3::new(0, 6, 0);
    world.set_voxel(chest, -0.5, WOOD)?;
    world.set_metadata(chest, &Chest { items: vec![("rope".into(), 2), ("lamp".into(), 1)] })?;

    world.apply(Brush::hemisphere([-48.0, 0.0, 14.0], 9.0, DVec3::NEG_Y, 1.0).adding(DIRT))?;
    let mut random = fastrand::Rng::with_seed(1);
    let mut grown = 0;
    let spoil = RandomTicks::new(IVec3::new(-58, -2, 4), IVec3::new(-38, 10, 24), 60_000);
    let spread = |world: &mut World, at: IVec3, _dirt| {
        let is_covered = world.voxel(at + IVec3::Y)?.is_solid();
        if !is_covered && has_grass_beside(world, at)? {
            grown += 1;
            world.apply(Brush::sphere(at.as_dvec3(), 0.5).painting(GRASS))?;
        }
        Ok(())
    };
    world.random_ticks(spoil, || random.u64(..), spread)?;
    println!("grass spread to {grown} voxels");
    world.flush()?;
    drop(world);

    let world = World::open(&path, Options::default())?;
    world.for_each_metadata(IVec3::splat(-64), IVec3::splat(64), |at, value| {
        println!("{at}: {:?}", value.get::<Chest>())
    })?;
    let report = world.export(&MeshExport::new(region).file("target/tunnel.glb"))?;
    println!("target/tunnel.glb has {} triangles", report.triangles);
    Ok(())
}
