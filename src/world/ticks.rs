//! Random ticks: the slow life of a world, such as grass that spreads.

use super::World;
use crate::edit::{ChunkFootprint, Overlay, Stroke, require_in_range};
use crate::error::{Result, require};
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesher::Voxels;
use crate::simd::set_bits;
use arrayvec::ArrayVec;
use glam::IVec3;
use lru::LruCache;
use std::num::NonZero;

/// Of 40 KiB each: a box of 512 voxels a side, wherever it lies.
const MAX_CHUNKS: NonZero<usize> = NonZero::new(17 * 17 * 17).unwrap();
/// Picks that are looked up together, so that their waits for memory overlap.
const AT_ONCE: usize = 16;

/// Where to pick voxels, and how many.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct RandomTicks {
    min: IVec3,
    max: IVec3,
    voxel_count: u64,
    batch_count: u64,
    tags_mask: u32,
}

impl RandomTicks {
    /// So many picks among the voxels from `min` up to but not including `max`.
    pub fn new(min: IVec3, max: IVec3, voxel_count: u64) -> Self {
        Self { min, max, voxel_count, batch_count: 16, tags_mask: u32::MAX }
    }

    /// Sets the picks that share a chunk: 16 unless told. With 1 they are independent.
    pub fn batch_count(self, batch_count: u64) -> Self {
        Self { batch_count, ..self }
    }

    /// Passes over block types that have none of these tags.
    pub fn tags_mask(self, tags_mask: u32) -> Self {
        Self { tags_mask, ..self }
    }
}

impl World {
    /// Picks voxels at random, each as likely as any other. It calls back with the position and material of each pick
    /// that is solid and tickable, and shares a tag with the mask. The callback may edit the world, and later picks see that.
    ///
    /// `random` gives 64 random bits, as any generator's `next_u64` does.
    pub fn random_ticks(
        &mut self,
        ticks: RandomTicks,
        mut random: impl FnMut() -> u64,
        mut tick: impl FnMut(&mut World, IVec3, u8) -> Result<()>,
    ) -> Result<()> {
        let RandomTicks { min, max, voxel_count, batch_count, tags_mask } = ticks;
        require!(batch_count > 0, "a batch must have at least one pick");
        require!(min.cmplt(max).all(), "the area is empty: its min {min} must be below its max {max} on each axis");
        require_in_range(min.as_dvec3().abs().max(max.as_dvec3().abs()))?;
        let cells = IVec3::splat(self.layout().cells as i32);

        let mut left = voxel_count;
        while left > 0 {
            // The chunk of a random voxel, which weighs each by its share of the area.
            let chunk =
                IVec3::from([0, 1, 2].map(|axis| between(&mut random(), min[axis], max[axis]))).div_euclid(cells);
            let (start, picks) = (chunk * cells, batch_count.min(left));
            let (first, end) = (min.max(start) - start, max.min(start + cells) - start);
            for done in (0..picks).step_by(AT_ONCE) {
                let group = &mut [0; AT_ONCE][..(picks - done).min(AT_ONCE as u64) as usize];
                for index in &mut *group {
                    let bits = &mut random();
                    let (x, y, z) =
                        (between(bits, first.x, end.x), between(bits, first.y, end.y), between(bits, first.z, end.z));
                    *index = Voxels::index(IVec3::new(x, y, z));
                }
                self.tick_each(chunk, group, |world, at, material| match world.block_type(material) {
                    Some(block_type) if block_type.tags & tags_mask != 0 => tick(world, start + at, material),
                    _ => Ok(()),
                })?;
            }
            left -= picks;
        }
        Ok(())
    }

    /// Calls back for the tickable ones among some voxels of a chunk.
    fn tick_each(
        &mut self,
        chunk: IVec3,
        mut picks: &[usize],
        mut tick: impl FnMut(&mut World, IVec3, u8) -> Result<()>,
    ) -> Result<()> {
        'look: loop {
            let (revision, voxels) = (self.revision(), self.cached_voxels(chunk)?);
            let marked = picks.iter().rfold(0, |marked, &index| 2 * marked + voxels.mark(index));
            let hits: ArrayVec<(usize, u8), AT_ONCE> =
                set_bits(marked).map(|nth| (nth, voxels.material(picks[nth]))).collect();
            for (nth, material) in hits {
                tick(self, Voxels::position(picks[nth]), material)?;
                if self.revision() != revision {
                    picks = &picks[nth + 1..];
                    continue 'look;
                }
            }
            return Ok(());
        }
    }

    /// The tickable ones are marked.
    fn cached_voxels(&mut self, index: IVec3) -> Result<&Voxels> {
        let (key, layout) = (ChunkKey::new(0, index), self.layout());
        let Self { edited: generator, voxels, block_types, .. } = self;
        voxels.0.try_get_or_insert(index, || {
            let tickable = std::array::from_fn(|material| {
                block_types.get(&(material as u8)).is_some_and(|kind| kind.random_tickable)
            });
            let mut voxels = generator.generated_voxels(&key, layout, tickable)?;
            let replay = generator.edits.as_ref().map(|edits| edits.replay(&key, layout)).transpose()?;
            voxels.edit(&replay.flatten().unwrap_or_default().bake());
            Ok(voxels)
        })
    }
}

/// Takes a number from the top of some random bits, and leaves the rest. Its bias is under 2^-32.
#[inline]
fn between(bits: &mut u64, first: i32, end: i32) -> i32 {
    let product = u128::from(*bits) * u128::from(end.abs_diff(first));
    *bits = product as u64;
    first.wrapping_add((product >> 64) as i32)
}

/// The chunks that ticks picked last.
pub struct VoxelCache(LruCache<IVec3, Voxels, rustc_hash::FxBuildHasher>);

impl Default for VoxelCache {
    fn default() -> Self {
        Self(LruCache::with_hasher(MAX_CHUNKS, rustc_hash::FxBuildHasher))
    }
}

impl VoxelCache {
    pub fn edit(&mut self, stroke: &Stroke, layout: ChunkLayout) {
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, IVec3::ZERO), layout);
        for index in footprint.chunks(stroke.aabb()) {
            if let Some(voxels) = self.0.peek_mut(&index) {
                voxels.edit(&Overlay::default().with(&[footprint.place(index, stroke)]));
            }
        }
    }
}
