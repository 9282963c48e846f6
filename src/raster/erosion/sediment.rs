//! Stencils for the loose layer that makes flat valley floors and fans.
//!
//! Rivers drop sediment in their beds. It then spreads sideways until it lies at a gentle angle, and buries the feet of
//! the hills. A bed that has risen loses its river to lower ground in the next step, and so a fan grows all round.

use super::incision::clamp_area;
use super::level::Level;
use crate::raster::stencil::{NEIGHBOURS, Site, Stencil, flush, rough_log2};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// The share of arriving sediment that stays. It is all of it, except on ground that is nearly fixed.
#[inline(always)]
pub fn takes_sediment<L: Lanes>(_: L, softness: Floats<L>) -> Floats<L> {
    (softness * 8.0).min(1.0)
}

/// Ends a step of the rivers: what they cut comes out of the sediment first, and then their supply is added.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Settle {}

impl Stencil<4, 2> for Settle {
    const NAME: &'static str = "settle";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [incised, ground, sediment, supply]: [&[f32]; 4]) -> [Floats<L>; 2] {
        let incised = site.load(incised);
        let supply = site.load(supply);
        let depth_cut = (site.load(ground) - incised).max(0.0);
        let sediment_left = (site.load(sediment) - depth_cut).max(0.0);
        [flush(l, incised + supply), flush(l, sediment_left + supply)]
    }
}

/// Moves sediment, and only sediment, down any slope that is steeper than it can lie.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spread {
    /// The rise that sediment keeps across a cell, for each unit of the sum of two catchments' steepness.
    repose: f32,
    max_rise: f32,
}

impl Spread {
    /// The share of its excess that flows to a neighbour on an axis, and to one on a diagonal. All add up to under 1.
    const SHARES: [f32; 2] = [0.17, 0.06];
    const DISTANCES: [f32; 2] = [1.0, std::f32::consts::SQRT_2];
    /// The slope at which sediment rests, as a share of its catchment's steepness.
    const RESTING_SLOPE: f32 = 0.22;

    pub fn new(level: &Level) -> Self {
        Self { repose: 0.5 * Self::RESTING_SLOPE * level.relative_cell, max_rise: level.max_rise }
    }
}

impl Stencil<4, 2> for Spread {
    const NAME: &'static str = "spread";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, fields: [&[f32]; 4]) -> [Floats<L>; 2] {
        let [ground, sediment, catchment_steepness, softness] = fields;
        let height = site.load(ground);
        let thickness = site.load(sediment);
        let steepness = site.load(catchment_steepness);
        let mut gain = l.splat(0.0);
        for (neighbour, step) in NEIGHBOURS.into_iter().enumerate() {
            let repose = (steepness + site.load_at(catchment_steepness, step)) * self.repose;
            let stable_rise = repose.min(self.max_rise) * Self::DISTANCES[neighbour / 4];
            let rise = site.load_at(ground, step) - height;
            let excess = rise - rise.min(stable_rise).max(-stable_rise);
            // Neither sample can give more than it has.
            gain += excess.min(site.load_at(sediment, step)).max(-thickness) * Self::SHARES[neighbour / 4];
        }
        let gain = gain * takes_sediment(l, site.load(softness));
        [flush(l, height + gain), flush(l, (thickness + gain).max(0.0))]
    }
}

/// Sinks each stream into the sediment that it crosses, so that it has a bed to stay in.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Channel {
    /// The depth of the largest channels, for each unit of steepness.
    depth: f32,
    cover_per_sediment: f32,
}

impl Channel {
    pub fn new(level: &Level) -> Self {
        Self { depth: 0.5 * level.relative_cell, cover_per_sediment: level.cover_per_sediment }
    }
}

impl Stencil<5, 1> for Channel {
    const NAME: &'static str = "channel";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, fields: [&[f32]; 5]) -> [Floats<L>; 1] {
        let [ground, area, steepness, sediment, softness] = fields;
        // Channels start at an area of 2^3, and have their full depth from 2^11.
        let size = ((rough_log2(l, clamp_area(l, site.load(area))) - 3.0) * 0.125).max(0.0).min(1.0);
        let cover = (site.load(sediment) * self.cover_per_sediment).min(1.0);
        let depth = flush(l, site.load(steepness) * self.depth * size) * cover * site.load(softness);
        [flush(l, site.load(ground) - depth)]
    }
}
