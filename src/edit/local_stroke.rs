//! A stroke in the coordinates of one chunk, in f32, as both fast back ends replay it.
//!
//! A sample must get the very same density from every chunk that holds it, at every level, or seams would open. A
//! plain f32 position would round differently in each chunk. So the stroke's centre is split into three terms, and the
//! offset from the centre to a sample is
//!
//! ```text
//! sample * step + start - rest - fraction
//! ```
//!
//! Only `fraction` is not a whole number, and it is the same in every chunk. So just the last subtraction rounds, and
//! it does so alike everywhere. Along one axis, in the world's finest voxels:
//!
//! ```text
//!  the last multiple of `step`    the last whole voxel                 the chunk's first
//!  up to the centre               up to the centre       the centre    stored sample
//!  ├──────────── rest ────────────┼────── fraction ──────┤             │
//!  ├────────────────────────────── start ──────────────────────────────┤
//! ```

use super::footprint::{ChunkFootprint, Extent};
use super::stroke::{Effect, Stroke};
use crate::constants::{BLOCK_SIDE, EDIT_REACH, EFFECT_ADD, EFFECT_PAINT_BIT, EFFECT_REMOVE, EFFECT_SET, HUGE, MARGIN};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

/// Lengths are rounded to this many parts of a voxel, so that no product of two comes near underflow.
const QUANTA_PER_VOXEL: f64 = (1u32 << 24) as f64;

/// A stroke as one chunk sees it. Lengths are in the world's finest voxels.
///
/// The names and the memory layout are those of `Stroke` in `shaders/chunks/edits.wgsl`. A scalar follows each vector,
/// because WGSL aligns a `vec3` to 16 bytes.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LocalStroke {
    /// The chunk's first stored sample, measured from the last multiple of `step` up to the centre.
    pub start: [f32; 3],
    /// The distance between the chunk's samples.
    pub step: f32,
    /// The whole voxels from that multiple of `step` to the centre.
    pub rest: [f32; 3],
    /// The finest voxel's size in metres, which turns a distance into a density.
    pub voxel: f32,
    /// The fractional part of the centre.
    pub fraction: [f32; 3],
    pub radius: f32,
    pub half_size: [f32; 3],
    pub smoothness: f32,
    /// The outward normal of the cutting plane, or zero without a cut.
    pub normal: [f32; 3],
    /// A term of the distance from the cutting plane. Without a cut it is hugely negative, so nothing is cut away.
    pub clearance: f32,
    /// The lowest corner of the box of blocks that the stroke may change.
    pub first_block: [u32; 3],
    /// One of the `EFFECT_` codes or 0, with [`EFFECT_PAINT_BIT`] set if the stroke changes materials.
    pub effect: u32,
    /// One past the highest corner of the box of blocks.
    pub end_block: [u32; 3],
    /// The factor `0.25 / smoothness` of the smooth maximum, or 0 for a sharp rim.
    pub softness: f32,
    /// The density that [`EFFECT_SET`] writes, in metres.
    pub density: f32,
    pub material: f32,
    /// How far from its shape the stroke changes a sample: at the chunk's own level, and at a coarser neighbour's.
    pub reaches: [f32; 2],
}

impl LocalStroke {
    /// Converts a stroke for the chunk at an index.
    pub fn new(stroke: &Stroke, footprint: ChunkFootprint, index: IVec3) -> Self {
        let Extent { last, reach, .. } = footprint.extent();
        let spacing = footprint.sample_spacing();
        let margin = MARGIN as f64;
        let first_sample = footprint.origin(index) - margin;

        // Split the centre.
        let center_voxel = stroke.center.floor();
        let center_sample = (center_voxel / spacing).floor();

        // Find the blocks that hold a sample within reach.
        let block_holding = |sample: DVec3| {
            let within_chunk = (sample - first_sample).clamp(DVec3::ZERO, DVec3::splat(last + margin));
            within_chunk.as_uvec3() / BLOCK_SIDE as u32
        };
        let aabb = stroke.aabb();
        let first_block = block_holding((aabb.min / spacing - reach).ceil());
        let last_block = block_holding((aabb.max / spacing + reach).floor());

        let (effect, density, material) = match stroke.effect {
            Effect::Add { material } => (EFFECT_ADD | EFFECT_PAINT_BIT, 0.0, material),
            Effect::Remove => (EFFECT_REMOVE, 0.0, 0),
            Effect::Paint { material } => (EFFECT_PAINT_BIT, 0.0, material),
            Effect::Set { density, material } => (EFFECT_SET | EFFECT_PAINT_BIT, density, material),
        };
        let smoothness = quantize(stroke.smoothness);
        let own_reach = EDIT_REACH * spacing as f32;
        Self {
            start: quantize_vector((first_sample - center_sample) * spacing),
            step: spacing as f32,
            rest: quantize_vector(center_voxel - center_sample * spacing),
            voxel: footprint.voxel(),
            fraction: quantize_vector(stroke.center - center_voxel),
            radius: quantize(stroke.radius),
            half_size: quantize_vector(stroke.half_size),
            smoothness,
            normal: quantize_vector(stroke.cut_normal.unwrap_or_default()),
            clearance: if stroke.cut_normal.is_some() { 0.0 } else { -HUGE },
            first_block: first_block.into(),
            effect,
            end_block: (last_block + 1).into(),
            softness: if smoothness > 0.0 { 0.25 / smoothness } else { 0.0 },
            density,
            material: material.into(),
            reaches: [own_reach, 2.0 * own_reach],
        }
    }
}

fn quantize(length: f64) -> f32 {
    ((length * QUANTA_PER_VOXEL).round() / QUANTA_PER_VOXEL) as f32
}

fn quantize_vector(lengths: DVec3) -> [f32; 3] {
    lengths.to_array().map(quantize)
}
