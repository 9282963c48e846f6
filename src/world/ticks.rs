//! Random ticks, which drive the slow life of a world, such as grass that spreads.
//!
//! A *pick* is one voxel chosen at random from a box. Picks are drawn by two-stage sampling: a *batch* chooses a chunk,
//! weighted by how much of the box it holds, and then its picks within that chunk. So every voxel is equally likely,
//! and a whole batch reads one cached chunk.
//!
//! A pick is *ticked* if it is solid, and its material's block type is tickable and has one of the wanted tags.

use super::World;
use crate::edit::require_in_range;
#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, require};
use crate::mesher::Voxels;
use crate::simd::set_bits;
use arrayvec::ArrayVec;
use glam::IVec3;

/// The most picks in a *group*, whose voxels are looked up together so that their cache misses overlap.
const MAX_GROUP_PICKS: usize = 16;

/// The settings for one call of [`World::random_ticks`]: where to pick voxels, and how many.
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
    /// Asks for `voxel_count` picks among the voxels from `min` up to but not including `max`.
    ///
    /// The corners are in voxels, not metres. A voxel may be picked more than once, and a pick in the air counts too.
    pub fn new(min: IVec3, max: IVec3, voxel_count: u64) -> Self {
        Self { min, max, voxel_count, batch_count: 16, tags_mask: u32::MAX }
    }

    /// Sets how many picks in a row are taken from the same chunk. It is 16 by default, and must not be 0.
    ///
    /// Larger batches are faster. With 1, each pick is independent of the others.
    pub fn batch_count(self, batch_count: u64) -> Self {
        Self { batch_count, ..self }
    }

    /// Ticks only the block types whose [`tags`](crate::BlockType#structfield.tags) share a bit with this mask.
    ///
    /// By default all bits are set.
    pub fn tags_mask(self, tags_mask: u32) -> Self {
        Self { tags_mask, ..self }
    }
}

/// A pick whose voxel is solid and of a tickable material.
struct TickablePick {
    /// Its index in the list of picks that was looked up.
    pick: usize,
    material: u8,
}

impl World {
    /// Picks voxels at random, each as likely as any other, and calls `tick` for those that should be ticked.
    ///
    /// A pick is ticked if it is solid, and its material has a [`BlockType`](crate::BlockType) that is tickable and
    /// shares a tag with the mask. `tick` gets the world, the position in voxels, and the material. It may edit the
    /// world, and later picks see those edits.
    ///
    /// `random` must return 64 random bits, as a random number generator's `next_u64` does.
    ///
    /// # Errors
    ///
    /// - [`Error::Input`] if the box is empty or extends past 2^30 voxels from the origin, or the batch count is 0.
    /// - The first error that `tick` returns. No more voxels are ticked after it.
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

        let mut remaining = voxel_count;
        while remaining > 0 {
            // Taking the chunk of a random voxel weights each chunk by how much of the box it holds.
            let voxel = IVec3::from([0, 1, 2].map(|axis| draw_in_range(&mut random(), min[axis], max[axis])));
            let chunk = voxel.div_euclid(cells);
            let origin = chunk * cells;
            // The part of the box that lies in the chunk, relative to its origin.
            let first = min.max(origin) - origin;
            let end = max.min(origin + cells) - origin;

            let batch_size = batch_count.min(remaining);
            for done in (0..batch_size).step_by(MAX_GROUP_PICKS) {
                let group_size = (batch_size - done).min(MAX_GROUP_PICKS as u64) as usize;
                let group = &mut [0; MAX_GROUP_PICKS][..group_size];
                for pick in group.iter_mut() {
                    *pick = Voxels::index(draw_in_box(random(), first, end));
                }
                self.for_each_tickable(chunk, group, |world, at, material| match world.block_type(material) {
                    Some(block_type) if block_type.tags & tags_mask != 0 => tick(world, origin + at, material),
                    _ => Ok(()),
                })?;
            }
            remaining -= batch_size;
        }
        Ok(())
    }

    /// Calls `tick` for each pick of a group that is solid and tickable, in order, with its position in the chunk.
    ///
    /// A pick is a [`Voxels::index`].
    fn for_each_tickable(
        &mut self,
        chunk: IVec3,
        mut picks: &[usize],
        mut tick: impl FnMut(&mut World, IVec3, u8) -> Result<()>,
    ) -> Result<()> {
        'look_up: loop {
            let version = self.edits().version();
            let voxels = self.cached_voxels(chunk)?;

            // Bit n says whether pick n is tickable. No branch depends on a lookup, so the lookups can overlap.
            let mut tickable_mask = 0;
            for &index in picks.iter().rev() {
                tickable_mask = 2 * tickable_mask + voxels.mark(index);
            }
            // The materials are copied out, because `tick` borrows the whole world.
            let tickable: ArrayVec<TickablePick, MAX_GROUP_PICKS> = set_bits(tickable_mask)
                .map(|pick| TickablePick { pick, material: voxels.material(picks[pick]) })
                .collect();

            for TickablePick { pick, material } in tickable {
                tick(self, Voxels::position(picks[pick]), material)?;
                if self.edits().version() != version {
                    // The callback made an edit, which may have changed the voxels of the later picks.
                    picks = &picks[pick + 1..];
                    continue 'look_up;
                }
            }
            return Ok(());
        }
    }
}

/// A random point of a half-open box. The box must be small, since all three coordinates come from the same 64 bits.
#[inline]
fn draw_in_box(mut bits: u64, first: IVec3, end: IVec3) -> IVec3 {
    let x = draw_in_range(&mut bits, first.x, end.x);
    let y = draw_in_range(&mut bits, first.y, end.y);
    let z = draw_in_range(&mut bits, first.z, end.z);
    IVec3::new(x, y, z)
}

/// A random number in `first..end`, by Lemire's multiply-and-shift. Its bias is under 2^-32.
///
/// The high half of the product is the number. The low half stays in `bits`, to serve the next draw.
#[inline]
fn draw_in_range(bits: &mut u64, first: i32, end: i32) -> i32 {
    let product = u128::from(*bits) * u128::from(end.abs_diff(first));
    *bits = product as u64;
    first.wrapping_add((product >> 64) as i32)
}
