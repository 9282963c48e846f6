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

use super::footprint::ChunkFootprint;
use super::stroke::{Effect, Stroke};
use crate::constants::{
    BLOCK_SIDE, EDIT_REACH, EFFECT_ADD, EFFECT_FLATTEN, EFFECT_PAINT_BIT, EFFECT_REMOVE, EFFECT_SET, HUGE,
};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3};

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
    /// The directions of the box's own three axes. The fourth components are padding.
    pub axes: [[f32; 4]; 3],
    /// The normal of the plane that [`EFFECT_FLATTEN`] leaves.
    pub flat_normal: [f32; 3],
    /// 1 if `axes` are not the world's own, and otherwise 0.
    pub is_rotated: u32,
}

impl LocalStroke {
    /// Converts a stroke for the chunk at an index.
    pub fn new(stroke: &Stroke, footprint: ChunkFootprint, index: IVec3) -> Self {
        let spacing = footprint.sample_spacing();
        let first_sample = footprint.first_sample(index);
        let [first_block, end_block] = footprint.blocks_near(index, stroke.aabb());

        // Split the centre.
        let center_voxel = stroke.center.floor();
        let center_sample = (center_voxel / spacing).floor();

        let (effect, density, material) = match stroke.effect {
            Effect::Add { material } => (EFFECT_ADD | EFFECT_PAINT_BIT, 0.0, material),
            Effect::Remove => (EFFECT_REMOVE, 0.0, 0),
            Effect::Paint { material } => (EFFECT_PAINT_BIT, 0.0, material),
            Effect::Set { density, material } => (EFFECT_SET | EFFECT_PAINT_BIT, density, material),
            Effect::Flatten { .. } => (EFFECT_FLATTEN, 0.0, 0),
            Effect::Smooth { .. } => (0, 0.0, 0),
        };
        let flat_normal = if let Effect::Flatten { normal } = stroke.effect { normal } else { DVec3::ZERO };
        let axes = stroke.axes();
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
            end_block: end_block.into(),
            softness: if smoothness > 0.0 { 0.25 / smoothness } else { 0.0 },
            density,
            material: material.into(),
            reaches: [own_reach, 2.0 * own_reach],
            axes: [axes.x_axis, axes.y_axis, axes.z_axis].map(|axis| axis.extend(0.0).to_array().map(quantize)),
            flat_normal: quantize_vector(flat_normal),
            is_rotated: stroke.rotation.is_some().into(),
        }
    }

    /// The offset from the stroke's centre to one of the chunk's samples, along one axis.
    #[inline(always)]
    pub(super) fn offset(&self, axis: usize, sample: usize) -> f32 {
        sample as f32 * self.step + self.start[axis] - self.rest[axis] - self.fraction[axis]
    }

    /// Whether the stroke may change the block at a position. That must be in its box, and near its bounding sphere.
    #[inline]
    pub(super) fn may_change(&self, block: [usize; 3]) -> bool {
        let mut to_block = Vec3::ZERO;
        for (axis, along) in block.into_iter().enumerate() {
            if !(self.first_block[axis]..self.end_block[axis]).contains(&(along as u32)) {
                return false;
            }
            let first = BLOCK_SIDE * along;
            to_block[axis] = self.offset(axis, first).max(-self.offset(axis, first + BLOCK_SIDE - 1)).max(0.0);
        }
        // A little over, to allow for rounding.
        let reach = 1.001 * (Vec3::from(self.half_size).length() + self.radius + self.reaches[1]);
        to_block.length_squared() <= reach * reach
    }
}

fn quantize(length: f64) -> f32 {
    ((length * QUANTA_PER_VOXEL).round() / QUANTA_PER_VOXEL) as f32
}

fn quantize_vector(lengths: DVec3) -> [f32; 3] {
    lengths.to_array().map(quantize)
}
