//! Which edits a chunk sees, and where they lie among its samples.

use super::{Effect, Stroke};
use crate::constants::*;
use crate::grid::{Aabb, ChunkKey, ChunkLayout, indices_between};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

/// Lengths are whole numbers of these parts of a voxel, so that no product of two comes near underflow.
const GRAIN: f64 = (1u32 << 24) as f64;

/// What chunks of one size and level, with one kind of neighbours, have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkFootprint {
    level: u8,
    cells: u32,
    /// A chunk also works out a coarser neighbour's vertices, and for those an edit reaches twice as far.
    has_coarser: bool,
    voxel_bits: u32,
}

/// A stroke as one chunk sees it: `Stroke` in `shaders/chunks/edits.wgsl`.
///
/// The way from the centre to a sample is `place * step + start - rest - fraction`. All but the last difference is
/// exact, so a sample gets the same bits in every chunk and at every level.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LocalStroke {
    pub start: [f32; 3],
    pub step: f32,
    pub rest: [f32; 3],
    pub voxel: f32,
    pub fraction: [f32; 3],
    pub radius: f32,
    pub half_size: [f32; 3],
    pub smoothness: f32,
    pub normal: [f32; 3],
    /// Added to the distance from the plane. Without a cut it puts the plane out of the way.
    pub clearance: f32,
    /// The blocks that it may change, from the first up to but not including the end.
    pub first_block: [u32; 3],
    pub effect: u32,
    pub end_block: [u32; 3],
    /// A quarter over the smoothness.
    pub softness: f32,
    pub density: f32,
    pub material: f32,
    /// For the chunk's own samples, and for a coarser neighbour's.
    pub reaches: [f32; 2],
}

impl ChunkFootprint {
    pub fn of(key: &ChunkKey, ChunkLayout { cells, voxel, .. }: ChunkLayout) -> Self {
        Self { level: key.level, cells, has_coarser: key.seams.coarser != 0, voxel_bits: (voxel as f32).to_bits() }
    }

    /// The finest voxels between two samples.
    pub fn step(self) -> f64 {
        f64::from(1u32 << self.level)
    }

    /// The first and last sample that a mesh depends on, and how many samples away an edit can change one.
    fn span(self) -> [f64; 3] {
        let (cells, margin, reach) = (f64::from(self.cells), MARGIN as f64, f64::from(EDIT_REACH));
        if self.has_coarser { [-margin, cells + margin, 2.0 * reach] } else { [-1.0, cells, reach] }
    }

    /// A stroke matters to a chunk only if it meets this.
    pub fn aabb(self, index: IVec3) -> Aabb {
        let ([first, last, reach], start) = (self.span(), index.as_dvec3() * f64::from(self.cells));
        Aabb { min: (start + first - reach) * self.step(), max: (start + last + reach) * self.step() }
    }

    /// The chunks whose [`ChunkFootprint::aabb`] meets an area.
    pub fn chunks(self, aabb: Aabb) -> impl Iterator<Item = IVec3> {
        let ([first, last, reach], cells) = (self.span(), f64::from(self.cells));
        let least = ((aabb.min / self.step() - last - reach) / cells).ceil();
        let greatest = ((aabb.max / self.step() - first + reach) / cells).floor();
        indices_between([least.as_ivec3(), greatest.as_ivec3() + 1])
    }

    pub fn place(self, index: IVec3, stroke: &Stroke) -> LocalStroke {
        let grained = |length: f64| ((length * GRAIN).round() / GRAIN) as f32;
        let each = |lengths: DVec3| lengths.to_array().map(grained);
        let ([_, last, reach], step, margin) = (self.span(), self.step(), MARGIN as f64);
        let first_sample = index.as_dvec3() * f64::from(self.cells) - margin;
        let (cell, aabb) = (stroke.center.floor(), stroke.aabb());
        let coarse_cell = (cell / step).floor();
        let samples = [(aabb.min / step - reach).ceil(), (aabb.max / step + reach).floor()];
        let [first_block, last_block] = samples.map(|sample| {
            (sample - first_sample).clamp(DVec3::ZERO, DVec3::splat(last + margin)).as_uvec3() / BLOCK_SIDE as u32
        });
        let (effect, density, material) = match stroke.effect {
            Effect::Add(material) => (EFFECT_ADD | EFFECT_PAINT_BIT, 0.0, material),
            Effect::Remove => (EFFECT_REMOVE, 0.0, 0),
            Effect::Paint(material) => (EFFECT_PAINT_BIT, 0.0, material),
            Effect::Set(density, material) => (EFFECT_SET | EFFECT_PAINT_BIT, density, material),
        };
        let smoothness = grained(stroke.smoothness);
        LocalStroke {
            start: each((first_sample - coarse_cell) * step),
            step: step as f32,
            rest: each(cell - coarse_cell * step),
            voxel: f32::from_bits(self.voxel_bits),
            fraction: each(stroke.center - cell),
            radius: grained(stroke.radius),
            half_size: each(stroke.half_size),
            smoothness,
            normal: each(stroke.cut.unwrap_or_default()),
            clearance: if stroke.cut.is_some() { 0.0 } else { -HUGE },
            first_block: first_block.into(),
            effect,
            end_block: (last_block + 1).into(),
            softness: if smoothness > 0.0 { 0.25 / smoothness } else { 0.0 },
            density,
            material: material.into(),
            reaches: [1.0, 2.0].map(|times| times * EDIT_REACH * step as f32),
        }
    }
}
