//! Random ticks pick voxels evenly, in batches, and call back only for those that can be ticked.

use crate::common::cpu_options;
use landform::glam::IVec3;
use landform::{BlockType, Brush, Graph, RandomTicks, World};
use std::collections::{BTreeSet, HashMap};

// The box that is ticked. It crosses a chunk's border on each axis, so its eight chunks hold very unequal parts of it.
const BOX_MIN: IVec3 = IVec3::new(-1, 20, -3);
const BOX_MAX: IVec3 = IVec3::new(9, 33, 2);

/// A voxel that the callback was called for.
#[derive(Debug)]
struct Pick {
    position: IVec3,
    material: u8,
}

impl Pick {
    /// The index of its chunk, which has 32 voxels a side.
    fn chunk(&self) -> IVec3 {
        self.position >> 5
    }
}

/// A world with these lines in its `[nodes]` table. Its material 0 can be ticked.
fn world_with_moss(nodes: &str) -> World {
    let graph = Graph::parse(&format!("[nodes]\n{nodes}")).unwrap();
    let mut world = World::in_memory(&graph, 1.0, cpu_options()).unwrap();
    world.set_block_type(0, BlockType::new("moss").random_tickable(true)).unwrap();
    world
}

fn collect_picks(world: &mut World, ticks: RandomTicks) -> Vec<Pick> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut picks = Vec::new();
    let record = |_: &mut World, position, material| {
        picks.push(Pick { position, material });
        Ok(())
    };
    world.random_ticks(ticks, || rng.u64(..), record).unwrap();
    picks
}

#[test]
fn the_count_is_exact_and_each_batch_stays_in_one_chunk() {
    let mut world = world_with_moss("density = -1");
    for (count, batch_size) in [(0, 16), (5, 16), (16, 16), (1001, 16), (77, 1), (1000, 7), (3, u64::MAX)] {
        let picks = collect_picks(&mut world, RandomTicks::new(BOX_MIN, BOX_MAX, count).batch_count(batch_size));

        assert_eq!(picks.len() as u64, count, "in batches of {batch_size}");
        for batch in picks.chunks(batch_size as usize) {
            let is_in_one_chunk = batch.iter().all(|pick| pick.chunk() == batch[0].chunk());
            assert!(is_in_one_chunk, "{count} in batches of {batch_size}: {batch:?}");
        }
    }
}

#[test]
fn every_voxel_is_equally_likely() {
    const PICKS_PER_VOXEL: f64 = 4000.0;
    let mut world = world_with_moss("density = -1");
    let voxels = (BOX_MAX - BOX_MIN).element_product() as u64;
    let ticks = RandomTicks::new(BOX_MIN, BOX_MAX, voxels * PICKS_PER_VOXEL as u64);

    // Chi-squared has 649 degrees of freedom, and so a deviation of 36. Batches add about 100 for the eight chunks.
    for (batch_size, plausible) in [(1, 505.0..793.0), (16, 505.0..1000.0)] {
        let mut counts = HashMap::<IVec3, f64>::new();
        for pick in collect_picks(&mut world, ticks.batch_count(batch_size)) {
            let is_in_box = pick.position.cmpge(BOX_MIN).all() && pick.position.cmplt(BOX_MAX).all();
            assert!(is_in_box, "{pick:?}");
            *counts.entry(pick.position).or_default() += 1.0;
        }

        assert_eq!(counts.len() as u64, voxels, "in batches of {batch_size}");
        let chi_squared: f64 = counts.values().map(|count| (count - PICKS_PER_VOXEL).powi(2) / PICKS_PER_VOXEL).sum();
        assert!(plausible.contains(&chi_squared), "{chi_squared} in batches of {batch_size}");
    }
}

#[test]
fn only_solid_tickable_voxels_with_a_tag_in_the_mask_are_called() {
    let mut world = world_with_moss("density = 'y - 25.5'\nmaterial = 'x + 1'");
    world.set_block_type(1, BlockType::new("stone").tags(6)).unwrap();
    world.set_block_type(2, BlockType::new("wheat").random_tickable(true).tags(6)).unwrap();

    for (mask, expected_materials) in [(u32::MAX, vec![0, 2]), (4, vec![2]), (1, vec![0]), (8, vec![])] {
        let mut materials = BTreeSet::new();
        for pick in collect_picks(&mut world, RandomTicks::new(BOX_MIN, BOX_MAX, 9000).tags_mask(mask)) {
            assert!(pick.position.y <= 25, "mask {mask} picks air: {pick:?}");
            assert_eq!(i32::from(pick.material), pick.position.x + 1, "mask {mask}");
            materials.insert(pick.material);
        }
        assert_eq!(Vec::from_iter(materials), expected_materials, "mask {mask}");
    }
}

#[test]
fn later_picks_see_what_the_callback_did() {
    let mut world = world_with_moss("density = -1");
    // This clears the lowest of the box's 13 layers.
    world.apply(Brush::cuboid([0.0, 20.0, 0.0], [50.0, 0.5, 50.0]).removing()).unwrap();

    // A tick turns its voxel into another material or into air, so that it cannot be ticked again.
    let mut calls = 0;
    let wither = |world: &mut World, position: IVec3, _| {
        calls += 1;
        if position.x % 2 == 0 { world.set_voxel(position, -1.0, 1) } else { world.set_voxel(position, 1.0, 0) }
    };
    let mut rng = fastrand::Rng::with_seed(2);
    world.random_ticks(RandomTicks::new(BOX_MIN, BOX_MAX, 100_000), || rng.u64(..), wither).unwrap();
    assert_eq!(calls, 10 * 12 * 5);
}
