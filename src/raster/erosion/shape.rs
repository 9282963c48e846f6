//! Stencils that tie an erosion to its input: they measure it, hand it from level to level, and keep its large shapes.

use super::level::{Level, Purpose};
use crate::raster::stencil::{NEIGHBOURS, Site, Stencil, flush, lerp, rough_inverse_sqrt, value_noise};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// Land keeps at least this share of its input's height above the sea, so that the coast stays.
const COAST_SHARE: f32 = 0.02;

/// The least height that ground may be worn down to.
#[inline(always)]
pub fn lowest_ground<L: Lanes>(_: L, input: Floats<L>, sea_level: f32) -> Floats<L> {
    (input - sea_level).max(0.0) * COAST_SHARE + sea_level
}

/// The input, with the sea's surface in place of its floor.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SeaSurface {
    pub sea_level: f32,
}

impl Stencil<1, 1> for SeaSurface {
    const NAME: &'static str = "sea_surface";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [input]: [&[f32]; 1]) -> [Floats<L>; 1] {
        [flush(l, site.load(input).max(self.sea_level))]
    }
}

/// The ground's rise across one cell. A cliff of hard rock counts for less, or it would raise hills around its foot.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Steepness {
    pub max_rise: f32,
}

impl Stencil<2, 1> for Steepness {
    const NAME: &'static str = "steepness";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground, softness]: [&[f32]; 2]) -> [Floats<L>; 1] {
        /// The share of its slope that the hardest rock counts for.
        const HARD_SHARE: f32 = 0.25;
        let rise_x = flush(l, site.load_at(ground, [1, 0]) - site.load_at(ground, [-1, 0])) * 0.5;
        let rise_z = flush(l, site.load_at(ground, [0, 1]) - site.load_at(ground, [0, -1])) * 0.5;
        let squared_rise = rise_x * rise_x + rise_z * rise_z;
        let rise = squared_rise * rough_inverse_sqrt(l, squared_rise.max(crate::constants::NEGLIGIBLE));

        let mut least_softness = site.load(softness);
        for &step in &NEIGHBOURS[..4] {
            least_softness = least_softness.min(site.load_at(softness, step));
        }
        [flush(l, rise.min(self.max_rise) * (least_softness * (1.0 - HARD_SHARE) + HARD_SHARE))]
    }
}

/// Starts a level from the one before, whose ground, sediment and input have been enlarged to its size.
///
/// A warp bends the valleys off the coarser grid's lines. The detail that the input gains on this level is added, except
/// where sediment buries it. Hard rock returns to its input.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Refine {
    seed: u32,
    /// The share of the input's detail that is added.
    detail: f32,
    cover_per_sediment: f32,
    sea_level: f32,
}

impl Refine {
    /// The farthest that the warp moves a sample along each axis, in cells.
    const MAX_WARP: f32 = 1.5;
    /// The share of the detail that a full cover of sediment hides.
    const BURIED_SHARE: f32 = 0.9;

    pub fn new(level: &Level) -> Self {
        Self {
            seed: level.seed(Purpose::Start),
            detail: 1.0 - 0.5 * level.strength.min(1.0),
            cover_per_sediment: level.cover_per_sediment,
            sea_level: level.sea_level,
        }
    }
}

impl Stencil<5, 2> for Refine {
    const NAME: &'static str = "refine";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, fields: [&[f32]; 5]) -> [Floats<L>; 2] {
        let [coarse_ground, coarse_sediment, coarse_input, input, softness] = fields;
        let softness = site.load(softness);
        let input = site.load(input);

        let warp = softness * Self::MAX_WARP;
        let column = l.to_float(site.columns()) + value_noise(l, site, 2, self.seed) * warp;
        let row = l.to_float(site.rows()) + value_noise(l, site, 2, !self.seed) * warp;
        let [ground, sediment] = site.interpolate([coarse_ground, coarse_sediment], column, row);
        let sediment = flush(l, sediment.max(0.0));

        let cover = (sediment * self.cover_per_sediment).min(1.0);
        let exposure = l.splat(1.0) - cover * Self::BURIED_SHARE;
        let detailed = ground + (input - site.load(coarse_input)) * self.detail * exposure;

        let hardness = l.splat(1.0) - softness;
        let change = l.splat(1.0) - hardness * hardness;
        let ground = lerp(l, input, detailed, change).max(lowest_ground(l, input, self.sea_level));
        [flush(l, ground), flush(l, sediment * change)]
    }
}

/// Adds a share of a field to the ground. Near the sea it adds less, so that the coast stays.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct KeepShape {
    share: f32,
    sea_level: f32,
}

impl KeepShape {
    /// The share at a strength of 1 or less.
    const SHARE: f32 = 0.2;
    /// The most that one step moves the ground, as a share of its height above the sea.
    const MAX_CHANGE: f32 = 0.1;

    pub fn new(level: &Level) -> Self {
        Self { share: Self::SHARE / level.strength.max(1.0), sea_level: level.sea_level }
    }
}

impl Stencil<3, 1> for KeepShape {
    const NAME: &'static str = "keep_shape";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground, loss, softness]: [&[f32]; 3]) -> [Floats<L>; 1] {
        let height = site.load(ground);
        let limit = (height - self.sea_level).max(0.0) * Self::MAX_CHANGE;
        let change = site.load(loss) * self.share * site.load(softness);
        [flush(l, height + change.min(limit).max(-limit))]
    }
}
