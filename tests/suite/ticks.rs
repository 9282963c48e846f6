//! Random ticks, statistically.

use crate::common::*;
use landform::glam::IVec3;
use landform::{BlockType, Brush, Graph, RandomTicks, World};
use std::collections::HashMap;

/// It grazes its chunks on both sides: they hold from 1 to 12 of its layers.
const AREA: [IVec3; 2] = [IVec3::new(-1, 20, -3), IVec3::new(9, 33, 2)];

fn world(nodes: &str) -> World {
    let mut world = World::in_memory(&Graph::parse(&format!("[nodes]\n{nodes}")).unwrap(), 1.0, on_cpu()).unwrap();
    world.set_block_type(0, BlockType::new("moss").random_tickable(true)).unwrap();
    world
}

fn picks(world: &mut World, ticks: RandomTicks) -> Vec<(IVec3, u8)> {
    let (mut random, mut picks) = (fastrand::Rng::with_seed(1), Vec::new());
    let note = |_: &mut World, at, material| {
        picks.push((at, material));
        Ok(())
    };
    world.random_ticks(ticks, || random.u64(..), note).unwrap();
    picks
}

#[test]
fn the_count_is_exact_and_each_batch_stays_in_one_chunk() {
    let mut world = world("density = -1");
    for (count, batch) in [(0, 16), (5, 16), (16, 16), (1001, 16), (77, 1), (1000, 7), (3, u64::MAX)] {
        let picks = picks(&mut world, RandomTicks::new(AREA[0], AREA[1], count).batch_count(batch));
        assert_eq!(picks.len() as u64, count);
        assert!(picks.chunks(batch as usize).all(|batch| batch.iter().all(|pick| pick.0 >> 5 == batch[0].0 >> 5)));
    }
}

#[test]
fn every_voxel_is_equally_likely() {
    let (mut world, voxels, each) = (world("density = -1"), (AREA[1] - AREA[0]).element_product() as u64, 4000.0);
    for batch in [1, 16] {
        let mut counts = HashMap::<IVec3, f64>::new();
        for (at, _) in picks(&mut world, RandomTicks::new(AREA[0], AREA[1], voxels * each as u64).batch_count(batch)) {
            assert!((at.cmpge(AREA[0]) & at.cmplt(AREA[1])).all(), "{at}");
            *counts.entry(at).or_default() += 1.0;
        }
        // Chi-squared has 649 degrees of freedom, and so a deviation of 36. Batches add about 100 for the eight chunks.
        let chi_squared: f64 = counts.values().map(|count| (count - each).powi(2) / each).sum();
        assert_eq!(counts.len() as u64, voxels);
        assert!((505.0..if batch == 1 { 793.0 } else { 1000.0 }).contains(&chi_squared), "{chi_squared}");
    }
}

#[test]
fn only_solid_tickable_voxels_with_a_tag_in_the_mask_are_called() {
    let mut world = world("density = 'y - 25.5'\nmaterial = 'x + 1'");
    world.set_block_type(1, BlockType::new("stone").tags(6)).unwrap();
    world.set_block_type(2, BlockType::new("wheat").random_tickable(true).tags(6)).unwrap();
    for (mask, wanted) in [(u32::MAX, &[0, 2][..]), (4, &[2]), (1, &[0]), (8, &[])] {
        let picks = picks(&mut world, RandomTicks::new(AREA[0], AREA[1], 9000).tags_mask(mask));
        assert!(picks.iter().all(|&(at, material)| at.y <= 25 && i32::from(material) == at.x + 1));
        assert_eq!((0..10).filter(|material| picks.iter().any(|pick| pick.1 == *material)).collect::<Vec<_>>(), wanted);
    }
}

#[test]
fn later_picks_see_what_the_callback_did() {
    let (mut world, mut random, mut calls) = (world("density = -1"), fastrand::Rng::with_seed(2), 0);
    world.apply(Brush::cuboid([0.0, 20.0, 0.0], [50.0, 0.5, 50.0]).removing()).unwrap();
    let wither = |world: &mut World, at: IVec3, _| {
        calls += 1;
        world.set_voxel(at, [-1.0, 1.0][at.x as usize % 2], (at.x + 1) as u8 % 2)
    };
    world.random_ticks(RandomTicks::new(AREA[0], AREA[1], 100_000), || random.u64(..), wither).unwrap();
    assert_eq!(calls, 10 * 12 * 5);
}
