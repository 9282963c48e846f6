//! One step of thermal erosion: nonlinear diffusion, in which only the excess over a stable slope flows.
//!
//! Rock crosses the four *faces* that a sample shares with its neighbours on the axes. The slope at a face includes the
//! part that runs along it, so a heap comes out round, not square. Both samples compute the same flow across their
//! face, so the volume is kept.

use crate::raster::stencil::{Site, Stencil, flush, rough_inverse_sqrt};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// The share of a face's excess that crosses it in one step. Above a quarter, the ground would oscillate.
const RATE: f32 = 0.22;

/// It reads the ground and its *softness*, from 0 to 1. Harder rock stands steeper, and ground of softness 0 is fixed.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Slump {
    /// The most that soft ground can rise from one sample to the next, and stay.
    pub max_rise: f32,
    /// The share of a stable slope that flows all the same, as soil creeps. It rounds crests.
    pub creep: f32,
}

impl Stencil<2, 1> for Slump {
    const NAME: &'static str = "slump";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground, softness]: [&[f32]; 2]) -> [Floats<L>; 1] {
        let height = site.load(ground);
        let own_softness = site.load(softness);
        let mut gain = l.splat(0.0);
        for [x, z] in [[1, 0], [-1, 0], [0, 1], [0, -1]] {
            // One step along the face. It has the same direction for the samples on both sides.
            let [side_x, side_z] = [z * z, x * x];
            let rise_along_own = site.load_at(ground, [side_x, side_z]) - site.load_at(ground, [-side_x, -side_z]);
            let rise_along_other =
                site.load_at(ground, [x + side_x, z + side_z]) - site.load_at(ground, [x - side_x, z - side_z]);
            let rise_along = (rise_along_own + rise_along_other) * 0.25;
            let rise_across = site.load_at(ground, [x, z]) - height;

            // The higher of the two samples gives the rock, so its softness counts.
            let softness = rise_across.simd_gt(0.0).select(site.load_at(softness, [x, z]), own_softness);
            let squared_rise = flush(l, rise_across * rise_across + rise_along * rise_along) * (softness * softness);
            let squared_max = self.max_rise * self.max_rise;
            let excess = l.splat(1.0) - rough_inverse_sqrt(l, squared_rise.max(squared_max)) * self.max_rise;
            let share = squared_rise.simd_gt(squared_max).select(excess, l.splat(0.0)).max(softness * self.creep);
            gain += rise_across * share;
        }
        [own_softness.simd_gt(0.0).select(flush(l, height + gain * RATE), height)]
    }
}
