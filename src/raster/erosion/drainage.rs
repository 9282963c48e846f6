//! Stencils on either side of a fill or a cut. Those add heights up along whole rivers, in whichever order suits the back
//! end, so they work in *fixed point*: on whole numbers of quarters of a working unit.

use super::incision::clamp_area;
use super::level::MAX_HEIGHT;
use super::shape::lowest_ground;
use crate::raster::stencil::{Site, Stencil, flush, rough_inverse_sqrt};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

const QUARTERS_PER_UNIT: f32 = 4.0;
/// What is added to a number of quarters, so that it is never negative.
const BIAS: u32 = (MAX_HEIGHT * QUARTERS_PER_UNIT) as u32;

/// A height, rounded down to a number of quarters.
#[inline(always)]
fn quarters<L: Lanes>(_: L, height: Floats<L>) -> Floats<L> {
    (height.min(MAX_HEIGHT).max(-MAX_HEIGHT) * QUARTERS_PER_UNIT).floor()
}

/// The ground in fixed point.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FixedPoint {}

impl Stencil<1, 1> for FixedPoint {
    const NAME: &'static str = "fixed_point";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground]: [&[f32]; 1]) -> [Floats<L>; 1] {
        [l.float_from_bits(l.to_int(quarters(l, site.load(ground))) + BIAS)]
    }
}

/// The least that each sample must lie above its receiver, in fixed point. Larger rivers need less, but never nothing.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Tilt {
    pub rise_per_steepness: f32,
    pub relative_area: f32,
}

impl Stencil<3, 1> for Tilt {
    const NAME: &'static str = "tilt";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [receivers, area, steepness]: [&[f32]; 3]) -> [Floats<L>; 1] {
        let distance = site.distance_to(site.load(receivers).to_bits());
        let river_law = rough_inverse_sqrt(l, (clamp_area(l, site.load(area)) * self.relative_area).max(1.0));
        let tilt = site.load(steepness) * self.rise_per_steepness * distance * river_law;
        [l.float_from_bits(l.to_int(quarters(l, tilt)) + 1)]
    }
}

/// Moves the ground by a share of the way to some heights in fixed point. Hard rock resists a cut more than a fill.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ApplyFixedPoint {
    pub share: f32,
    pub sea_level: f32,
}

impl Stencil<4, 1> for ApplyFixedPoint {
    const NAME: &'static str = "apply_fixed_point";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground, heights, input, softness]: [&[f32]; 4]) -> [Floats<L>; 1] {
        let height = site.load(ground);
        let target = l.to_float(site.load(heights).to_bits().min(2 * BIAS) - BIAS);
        let change = (target - quarters(l, height)) * (1.0 / QUARTERS_PER_UNIT);
        let softness = site.load(softness);
        let yielding = change.simd_lt(0.0).select(softness * softness, super::sediment::takes_sediment(l, softness));
        let moved = height + change * self.share * yielding;
        [flush(l, moved.max(lowest_ground(l, site.load(input), self.sea_level)))]
    }
}
