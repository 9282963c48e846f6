//! Bakes any number of strokes into a fixed size for each sample. The twin is `shaders/chunks/edits.wgsl`.
//!
//! With d as a stroke's signed distance, adding gives `min(density, d)` and removing gives `max(density, -d)`. Any
//! sequence of these equals one `clamp(density, min, max)`, whose limits do not depend on the graph's density. So a
//! sample stores only those two limits and an optional material, however many strokes touch it. To *bake* a stroke is
//! to apply it to both limits, and a chunk's baked strokes are its *overlay*.
//!
//! An overlay has a *page* for each *block* of 4x4x4 samples that a stroke has touched. Within a block x varies
//! fastest, then z, then y. So each horizontal *slice* of 16 samples is one SIMD packet, and a sample's number is also
//! its *bit* in a u64 mask.
//!
//! The arithmetic is always exact mode's. So a chunk that was baked here meets one that a GPU replayed, to the bit.

use super::local_stroke::LocalStroke;
use crate::constants::{BLOCK_SIDE, EFFECT_ADD, EFFECT_PAINT_BIT, EFFECT_REMOVE, EFFECT_SET};
use crate::grid::indices_between;
use crate::simd::floats::square_root;
use crate::simd::*;
use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The material of a sample that no stroke has painted.
const UNPAINTED: f32 = -1.0;

/// A value for each sample of a block, slice by slice.
type BlockValues = [Packet; BLOCK_SIDE];

/// The baked strokes of one chunk. Clones share their pages until they change them.
#[derive(Clone, Default)]
pub struct Overlay {
    /// The key is the block's x, y and z in the chunk.
    pages: FxHashMap<[usize; 3], Arc<Page>>,
}

impl Overlay {
    /// The overlay with more strokes baked on top, in order.
    pub fn with_strokes(mut self, strokes: &[LocalStroke]) -> Self {
        let instruction_set = fearless_simd::Level::new();
        for stroke in strokes {
            let first_block = UVec3::from(stroke.first_block).as_ivec3();
            let end_block = UVec3::from(stroke.end_block).as_ivec3();
            for block in indices_between([first_block, end_block]) {
                let block = block.as_usizevec3().to_array();
                let page = self.pages.entry(block).or_insert_with(|| Arc::new(Page::UNEDITED));
                Arc::make_mut(page).bake(instruction_set, stroke, block);
            }
        }
        self
    }

    /// A copy of one block's page with more strokes baked on top. No other block is computed.
    #[cfg(feature = "world")]
    pub fn page_with_strokes(&self, strokes: &[LocalStroke], block: [usize; 3]) -> Page {
        let instruction_set = fearless_simd::Level::new();
        let mut page = self.pages.get(&block).map_or(Page::UNEDITED, |page| **page);
        for stroke in strokes {
            page.bake(instruction_set, stroke, block);
        }
        page
    }

    /// Each touched block's x, y and z, with its page. They come in no set order.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = ([usize; 3], &Page)> {
        self.pages.iter().map(|(&block, page)| (block, &**page))
    }

    /// The size of the pages, shared ones included.
    pub fn bytes(&self) -> usize {
        self.pages.len() * size_of::<Page>()
    }
}

/// The limits to which the densities of a block's samples are clamped, in metres.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Clamp {
    min: BlockValues,
    max: BlockValues,
}

impl Clamp {
    const UNLIMITED: Self = Self { min: splat_block(f32::MIN), max: splat_block(f32::MAX) };

    #[inline]
    fn apply(&self, first_bit: usize, densities: &mut [f32]) {
        let mins = &as_floats(&self.min)[first_bit..][..densities.len()];
        let maxes = &as_floats(&self.max)[first_bit..][..densities.len()];
        // No value is NaN, and plain comparisons vectorise.
        for ((density, &min), &max) in densities.iter_mut().zip(mins).zip(maxes) {
            *density = if *density < min { min } else { *density };
            *density = if *density > max { max } else { *density };
        }
    }
}

/// The baked strokes of one block.
///
/// A page is uploaded as it is, so its memory layout is fixed. The shader reads the first five arrays of 64 floats.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Page {
    /// The clamp at the chunk's own level.
    own: Clamp,
    /// The clamp as a coarser neighbour sees it, for which strokes reach twice as far.
    coarser: Clamp,
    /// The painted materials, or [`UNPAINTED`].
    materials: BlockValues,
    /// A bit for each sample that may stay in the ground, because `own.min` is negative.
    may_be_ground: u64,
    /// A bit for each sample that must be in the ground, because `own.max` is negative.
    must_be_ground: u64,
    /// Fills the page to a whole number of packets.
    padding: [u64; 6],
}

impl Page {
    const UNEDITED: Self = Self {
        own: Clamp::UNLIMITED,
        coarser: Clamp::UNLIMITED,
        materials: splat_block(UNPAINTED),
        may_be_ground: u64::MAX,
        must_be_ground: 0,
        padding: [0; 6],
    };

    /// Takes a bit for each sample that the graph puts in the ground, and returns those bits after the strokes.
    #[inline]
    pub fn signs(&self, ground: u64) -> u64 {
        (ground & self.may_be_ground) | self.must_be_ground
    }

    /// Applies the strokes to the densities of consecutive samples, of which the first is `first_bit`.
    #[inline]
    pub fn clamp(&self, first_bit: usize, densities: &mut [f32]) {
        self.own.apply(first_bit, densities);
    }

    /// Like [`Page::clamp`], but gives the densities that a coarser neighbour sees.
    #[inline]
    pub fn clamp_for_coarser(&self, first_bit: usize, densities: &mut [f32]) {
        self.coarser.apply(first_bit, densities);
    }

    /// Applies the strokes to the materials of consecutive samples, of which the first is `first_bit`.
    #[inline]
    pub fn paint(&self, first_bit: usize, materials: &mut [f32]) {
        for (material, &painted) in materials.iter_mut().zip(&as_floats(&self.materials)[first_bit..]) {
            *material = if painted < 0.0 { *material } else { painted };
        }
    }

    /// Bakes one more stroke into the page of the block at `block`.
    fn bake(&mut self, instruction_set: fearless_simd::Level, stroke: &LocalStroke, block: [usize; 3]) {
        fearless_simd::dispatch!(instruction_set, simd => self.bake_kernel(Arithmetic::<_, true>(simd), stroke, block));
    }

    #[inline(always)]
    fn bake_kernel<L: Lanes>(&mut self, l: L, stroke: &LocalStroke, block: [usize; 3]) {
        // The offset from the stroke's centre along one axis. `local_stroke.rs` explains the order of the terms.
        let offset = |axis: usize, within_block: usize| {
            let sample = (BLOCK_SIDE * block[axis] + within_block) as f32;
            sample * stroke.step + stroke.start[axis] - stroke.rest[axis] - stroke.fraction[axis]
        };
        let x = l.load(&Packet(std::array::from_fn(|lane| offset(0, lane % BLOCK_SIDE))));
        let z = l.load(&Packet(std::array::from_fn(|lane| offset(2, lane / BLOCK_SIDE))));
        let [own_reach, coarser_reach] = stroke.reaches;

        self.may_be_ground = 0;
        self.must_be_ground = 0;
        for slice in 0..BLOCK_SIDE {
            let y = l.splat(offset(1, slice));
            let distance = distance_to(l, stroke, [x, y, z]);
            let metres = l.sanitize(distance * stroke.voxel);
            let is_inside = distance.simd_lt(0.0);

            // Treat each limit as the stroke would treat a density.
            for (clamp, reach) in [(&mut self.own, own_reach), (&mut self.coarser, coarser_reach)] {
                let is_near = distance.simd_lt(reach);
                for limit in [&mut clamp.min[slice], &mut clamp.max[slice]] {
                    let old = l.load(limit);
                    let new = match stroke.effect & !EFFECT_PAINT_BIT {
                        EFFECT_ADD => is_near.select(old.min(metres), old),
                        EFFECT_REMOVE => is_near.select(old.max(l.splat(0.0) - metres), old),
                        EFFECT_SET => is_inside.select(l.splat(stroke.density), old),
                        _ => old,
                    };
                    *limit = l.packet(new);
                }
            }

            let first_bit = slice * PACKET_LANES;
            self.may_be_ground |= l.load(&self.own.min[slice]).simd_lt(0.0).to_bitmask() << first_bit;
            self.must_be_ground |= l.load(&self.own.max[slice]).simd_lt(0.0).to_bitmask() << first_bit;

            if stroke.effect & EFFECT_PAINT_BIT != 0 {
                let old = l.load(&self.materials[slice]);
                self.materials[slice] = l.packet(is_inside.select(l.splat(stroke.material), old));
            }
        }
    }
}

/// The signed distance from a stroke's shape, at offsets from its centre. It is `Stroke::distance` without branches.
#[inline(always)]
fn distance_to<L: Lanes>(l: L, stroke: &LocalStroke, [x, y, z]: [Floats<L>; 3]) -> Floats<L> {
    // The rounded box.
    let beyond_x = x.abs() - stroke.half_size[0];
    let beyond_y = y.abs() - stroke.half_size[1];
    let beyond_z = z.abs() - stroke.half_size[2];
    let outside_x = beyond_x.max(0.0);
    let outside_y = beyond_y.max(0.0);
    let outside_z = beyond_z.max(0.0);
    let outside = square_root(l, outside_x * outside_x + (outside_y * outside_y + outside_z * outside_z));
    let inside = beyond_x.max(beyond_y).max(beyond_z).min(0.0);
    let to_uncut = outside + inside - stroke.radius;

    // The cut, by a quadratic smooth maximum.
    let [normal_x, normal_y, normal_z] = stroke.normal;
    let to_plane = x * normal_x + (y * normal_y + (z * normal_z + stroke.clearance));
    let overlap = (l.splat(stroke.smoothness) - (to_uncut - to_plane).abs()).max(0.0);
    to_uncut.max(to_plane) + overlap * overlap * stroke.softness
}

const fn splat_block(value: f32) -> BlockValues {
    [Packet([value; PACKET_LANES]); BLOCK_SIDE]
}

fn as_floats(values: &BlockValues) -> &[f32; BLOCK_SIDE * PACKET_LANES] {
    bytemuck::cast_ref(values)
}
