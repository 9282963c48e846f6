//! Stencils that let rivers cut, by the stream power law.
//!
//! A river is *graded* when its slope is just enough to carry its load. That slope falls with the square root of the
//! area, which gives real rivers their concave profiles. Each step relaxes every sample towards the graded rise above
//! its receiver, and the more so the more water it has. The step is implicit, so it is stable at any rate:
//!
//! ```text
//! new height = (height + rate * (receiver's new height + graded rise)) / (1 + rate)
//!            = offset + pull * receiver's new height
//! ```
//!
//! A few Jacobi sweeps solve that. An exact solution would be a scan along the rivers, and its rounding would depend on
//! the order in which a back end did it.

use super::level::{Level, Purpose};
use crate::constants::OUTLET;
use crate::raster::stencil::{NEIGHBOURS, Site, Stencil, flush, lerp, rough_inverse_sqrt, rough_power, value_noise};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// Keeps an area within the range whose powers are normal floats.
#[inline(always)]
pub fn clamp_area<L: Lanes>(_: L, area: Floats<L>) -> Floats<L> {
    area.max(1.0 / 1024.0).min(1e12)
}

/// The graded rise across one cell, and the thickness of sediment that rivers drop in one step.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RiverLaw {
    relative_cell: f32,
    relative_area: f32,
    max_rise: f32,
    cover_per_sediment: f32,
    /// How much steeper than a valley's floor a fan is, as a share of the catchment's steepness.
    fan_slope: f32,
    /// The thickness that a full river drops, for each unit of steepness.
    supply: f32,
}

impl RiverLaw {
    /// The slope of a crest, as a multiple of the steepness. Without a limit, lowlands would turn into badlands.
    const CREST_SLOPE: f32 = 2.6;
    /// That limit falls with the area to this power, in 64ths, which cuts rills into hillsides.
    const RILL_EXPONENT: i32 = -9;
    /// The slope of a valley's floor, as a share of the catchment's steepness.
    const FLOOR_SLOPE: f32 = 0.05;
    /// One over the relative areas from which a river drops all that it can, on a valley's floor and on a fan.
    const FLOOR_ONSET: f32 = 0.025;
    const FAN_ONSET: f32 = 0.3;
    /// A fan forms where a river's catchment is this many times as steep as the land that it has reached.
    const FAN_CONTRAST: f32 = 1.6;
    /// A fan gets up to this many times the sediment of a valley's floor.
    const FAN_SUPPLY: f32 = 3.0;
    /// The `fan_slope` and the `supply` at the default settings, on the scale of the coarsest level.
    const FAN_SLOPE: f32 = 0.12;
    const SUPPLY: f32 = 0.18;
    /// Each level's supply is this share of the last one's, counted in its own cells.
    const THINNING: f32 = 0.8;

    pub fn new(level: &Level) -> Self {
        // The coarsest level shapes the bedrock alone. Each finer one adds a thinner layer of sediment.
        let thinning: f32 = std::iter::repeat_n(Self::THINNING, level.index).product();
        let supply =
            if level.index == 0 { 0.0 } else { Self::SUPPLY * thinning * level.relative_cell * level.sediment };
        Self {
            relative_cell: level.relative_cell,
            relative_area: level.relative_area,
            max_rise: level.max_rise,
            cover_per_sediment: level.cover_per_sediment,
            fan_slope: Self::FAN_SLOPE * level.sediment,
            supply,
        }
    }
}

impl Stencil<5, 2> for RiverLaw {
    const NAME: &'static str = "river_law";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, fields: [&[f32]; 5]) -> [Floats<L>; 2] {
        let [area, steepness, catchment_steepness, sediment, softness] = fields;
        let area = clamp_area(l, site.load(area));
        let steepness = site.load(steepness);
        let catchment_steepness = site.load(catchment_steepness);
        let relative_area = area * self.relative_area;

        // Bedrock stands as steep as its own surroundings. Sediment lies nearly flat, unless a stream builds it up.
        let river_law = rough_inverse_sqrt(l, relative_area);
        let on_rock = river_law.min(rough_power(l, area, Self::RILL_EXPONENT) * Self::CREST_SLOPE) * steepness;
        let sediment_slope = relative_area.min(1.0) * self.fan_slope + Self::FLOOR_SLOPE;
        let on_sediment = river_law.min(sediment_slope) * catchment_steepness;
        let cover = (site.load(sediment) * self.cover_per_sediment).min(1.0);
        let graded_rise = (lerp(l, on_rock, on_sediment, cover) * self.relative_cell).min(self.max_rise);

        // Large rivers drop sediment everywhere. Smaller ones drop it where they leave steep land.
        let for_floor = steepness * (relative_area * Self::FLOOR_ONSET).min(1.0);
        let surplus = (catchment_steepness - steepness * Self::FAN_CONTRAST).min(steepness).max(0.0);
        let for_fan = surplus * (relative_area * Self::FAN_ONSET).min(1.0) * Self::FAN_SUPPLY;
        let softness = site.load(softness);
        let supply = flush(l, for_floor + for_fan) * self.supply * (softness * softness);
        [flush(l, graded_rise), flush(l, supply)]
    }
}

/// The offset and the pull of each sample's equation.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Relaxation {
    /// The rate for soft ground with an area of 1.
    rate: f32,
    seed: u32,
    sea_level: f32,
}

impl Relaxation {
    /// The rates at a strength of 1. The coarsest level takes many small steps, so that its rivers can move.
    const COARSEST_RATE: f32 = 0.08;
    const FINER_RATE: f32 = 0.23;

    pub fn new(level: &Level) -> Self {
        let rate = if level.index == 0 { Self::COARSEST_RATE } else { Self::FINER_RATE };
        Self { rate: rate * level.strength, seed: level.seed(Purpose::Rock), sea_level: level.sea_level }
    }
}

impl Stencil<5, 2> for Relaxation {
    const NAME: &'static str = "relaxation";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, fields: [&[f32]; 5]) -> [Floats<L>; 2] {
        let [ground, receivers, area, graded_rise, softness] = fields;
        let height = site.load(ground);
        let receivers = site.load(receivers).to_bits();
        let area = clamp_area(l, site.load(area));
        let graded_rise = site.load(graded_rise);
        let softness = site.load(softness);
        let yielding = softness * softness;

        // The rate is in proportion to the square root of the area, over the distance. The rock varies by half.
        let distance = site.distance_to(receivers);
        let stream_power = area * rough_inverse_sqrt(l, area * (distance * distance));
        let rock = value_noise(l, site, 1, self.seed) * 0.5 + 1.0;
        let rate = stream_power * rock * yielding * self.rate;
        let pull = flush(l, rate * l.reciprocal(rate + 1.0));
        let offset = lerp(l, height, graded_rise * distance, pull);

        // An edge sinks to where the slope inside it leads, or it would dam every river that leaves the map.
        let mut outlet_height = height;
        if !site.is_interior {
            for &[x, z] in &NEIGHBOURS[..4] {
                let inside = site.load_at(ground, [x, z]);
                let rise_to_edge = (inside - site.load_at(ground, [2 * x, 2 * z])).max(-graded_rise);
                let lowered = outlet_height.min((inside + rise_to_edge).max(self.sea_level));
                outlet_height = site.is_outside([-x, -z]).select(lowered, outlet_height);
            }
        }
        let outlet_height = lerp(l, height, outlet_height, yielding);

        let is_outlet = receivers.simd_eq(OUTLET);
        [flush(l, is_outlet.select(outlet_height, offset)), is_outlet.select(l.splat(0.0), pull)]
    }
}

/// One Jacobi sweep.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Incise {}

impl Stencil<4, 1> for Incise {
    const NAME: &'static str = "incise";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground, receivers, offset, pull]: [&[f32]; 4]) -> [Floats<L>; 1] {
        let receivers_height = site.load_at_receiver(ground, site.load(receivers).to_bits());
        [flush(l, site.load(offset) + site.load(pull) * receivers_height)]
    }
}
