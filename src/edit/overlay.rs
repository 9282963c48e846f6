//! Any number of strokes, folded into a fixed size. `shaders/chunks/edits.wgsl` is the twin.
//!
//! A chain of minimums and maximums is one clamp. So for each sample, all edits come to a least and a greatest density
//! and maybe a material, whatever the graph gives there. The arithmetic is always exact mode's: a chunk that was
//! folded here then meets one that a GPU replayed, to the bit.

use super::LocalStroke;
use crate::constants::{BLOCK_SIDE, EFFECT_ADD, EFFECT_PAINT_BIT, EFFECT_REMOVE, EFFECT_SET};
use crate::grid::indices_between;
use crate::simd::floats::square_root;
use crate::simd::*;
use bytemuck::{Pod, Zeroable};
use glam::UVec3;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// A number for each sample of a block, level by level.
type Samples = [Packet; BLOCK_SIDE];

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Page {
    /// The least and the greatest density: for the chunk's own samples, and for a coarser neighbour's.
    clamps: [[Samples; 2]; 2],
    /// Negative where the graph's stands.
    materials: Samples,
    /// A bit for each sample whose own least, and whose own greatest, density is negative. The rest is padding.
    negative: [u64; 8],
}

/// The blocks of one chunk that strokes have touched, by their x, y and z. Clones share pages until they change.
#[derive(Clone, Default)]
pub struct Overlay(FxHashMap<[usize; 3], Arc<Page>>);

impl Overlay {
    pub fn with(mut self, strokes: &[LocalStroke]) -> Self {
        let level = fearless_simd::Level::new();
        for stroke in strokes {
            for block in
                indices_between([stroke.first_block, stroke.end_block].map(|block| UVec3::from(block).as_ivec3()))
            {
                let block = block.as_usizevec3().to_array();
                let page = Arc::make_mut(self.0.entry(block).or_insert_with(|| Arc::new(Page::BLANK)));
                page.add_on(level, stroke, block);
            }
        }
        self
    }

    pub fn pages(&self) -> impl ExactSizeIterator<Item = ([usize; 3], &Page)> {
        self.0.iter().map(|(&block, page)| (block, &**page))
    }

    /// One block of what [`Overlay::with`] would give.
    pub fn page_with(&self, strokes: &[LocalStroke], block: [usize; 3]) -> Page {
        let mut page = self.0.get(&block).map_or(Page::BLANK, |page| **page);
        strokes.iter().for_each(|stroke| page.add_on(fearless_simd::Level::new(), stroke, block));
        page
    }

    pub fn bytes(&self) -> usize {
        self.0.len() * size_of::<Page>()
    }
}

fn flat(samples: &Samples) -> &[f32; BLOCK_SIDE * PACKET_LANES] {
    bytemuck::cast_ref(samples)
}

impl Page {
    const BLANK: Self = Self {
        clamps: [[[Packet([f32::MIN; PACKET_LANES]); BLOCK_SIDE], [Packet([f32::MAX; PACKET_LANES]); BLOCK_SIDE]]; 2],
        materials: [Packet([-1.0; PACKET_LANES]); BLOCK_SIDE],
        negative: [!0, 0, 0, 0, 0, 0, 0, 0],
    };

    /// Takes a bit for each sample that the graph puts in the ground, and gives the same after the edits.
    #[inline]
    pub fn signs(&self, ground: u64) -> u64 {
        ground & self.negative[0] | self.negative[1]
    }

    /// For some samples from a bit on.
    #[inline]
    pub fn clamp(&self, bit: usize, for_coarser: bool, densities: &mut [f32]) {
        let [least, greatest] =
            self.clamps[usize::from(for_coarser)].each_ref().map(|end| &flat(end)[bit..][..densities.len()]);
        // No value is NaN, and plain comparisons vectorise.
        for ((density, &least), &greatest) in densities.iter_mut().zip(least).zip(greatest) {
            *density = if *density < least { least } else { *density };
            *density = if *density > greatest { greatest } else { *density };
        }
    }

    #[inline]
    pub fn paint(&self, bit: usize, materials: &mut [f32]) {
        for (material, &painted) in materials.iter_mut().zip(&flat(&self.materials)[bit..]) {
            *material = if painted < 0.0 { *material } else { painted };
        }
    }

    fn add_on(&mut self, level: fearless_simd::Level, stroke: &LocalStroke, block: [usize; 3]) {
        fearless_simd::dispatch!(level, simd => self.add(Arithmetic::<_, true>(simd), stroke, block));
    }

    #[inline(always)]
    fn add<L: Lanes>(&mut self, l: L, stroke: &LocalStroke, block: [usize; 3]) {
        let along = |axis: usize, within: usize| {
            (BLOCK_SIDE * block[axis] + within) as f32 * stroke.step + stroke.start[axis]
                - stroke.rest[axis]
                - stroke.fraction[axis]
        };
        let x = l.load(&Packet(std::array::from_fn(|lane| along(0, lane % BLOCK_SIDE))));
        let z = l.load(&Packet(std::array::from_fn(|lane| along(2, lane / BLOCK_SIDE))));
        self.negative = [0; 8];
        for level in 0..BLOCK_SIDE {
            let distance = distance(l, stroke, [x, l.splat(along(1, level)), z]);
            let (metres, is_inside) = (l.sanitize(distance * stroke.voxel), distance.simd_lt(0.0));
            for (clamp, reach) in self.clamps.iter_mut().zip(stroke.reaches) {
                for end in clamp {
                    let (old, is_near) = (l.load(&end[level]), distance.simd_lt(reach));
                    end[level] = l.packet(match stroke.effect & !EFFECT_PAINT_BIT {
                        EFFECT_ADD => is_near.select(old.min(metres), old),
                        EFFECT_REMOVE => is_near.select(old.max(l.splat(0.0) - metres), old),
                        EFFECT_SET => is_inside.select(l.splat(stroke.density), old),
                        _ => old,
                    });
                }
            }
            for (negative, end) in self.negative.iter_mut().zip(&self.clamps[0]) {
                *negative |= l.load(&end[level]).simd_lt(0.0).to_bitmask() << (level * PACKET_LANES);
            }
            if stroke.effect & EFFECT_PAINT_BIT != 0 {
                self.materials[level] =
                    l.packet(is_inside.select(l.splat(stroke.material), l.load(&self.materials[level])));
            }
        }
    }
}

#[inline(always)]
fn distance<L: Lanes>(l: L, stroke: &LocalStroke, [x, y, z]: [Floats<L>; 3]) -> Floats<L> {
    let (half_size, normal) = (stroke.half_size, stroke.normal);
    let (a, b, c) = (x.abs() - half_size[0], y.abs() - half_size[1], z.abs() - half_size[2]);
    let squared = a.max(0.0) * a.max(0.0) + (b.max(0.0) * b.max(0.0) + c.max(0.0) * c.max(0.0));
    let whole = square_root(l, squared) + a.max(b).max(c).min(0.0) - stroke.radius;
    let plane = x * normal[0] + (y * normal[1] + (z * normal[2] + stroke.clearance));
    let gap = (l.splat(stroke.smoothness) - (whole - plane).abs()).max(0.0);
    whole.max(plane) + gap * gap * stroke.softness
}
