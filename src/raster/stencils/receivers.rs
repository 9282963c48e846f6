//! Stencils that choose each sample's receiver among its lower neighbours. `passes.rs` defines the terms of routing.

use crate::constants::OUTLET;
use crate::raster::stencil::{NEIGHBOURS, Site, Stencil, random};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};
use std::f32::consts::FRAC_1_SQRT_2;

/// Takes the steepest neighbour, or the first of them in a tie. This is known as D8. Edges are outlets.
///
/// The ground need not be in working units.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SteepestReceivers {}

impl Stencil<1, 1> for SteepestReceivers {
    const NAME: &'static str = "steepest_receivers";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground]: [&[f32]; 1]) -> [Floats<L>; 1] {
        let height = site.load(ground);
        let mut receiver = site.index_at([0, 0]);
        let mut steepest = l.splat(0.0);
        for (neighbour, step) in NEIGHBOURS.into_iter().enumerate() {
            let drop = l.sanitize(height - site.load_at(ground, step));
            let slope = if neighbour < 4 { drop } else { drop * FRAC_1_SQRT_2 };
            let is_steeper = slope.simd_gt(steepest);
            receiver = is_steeper.select(site.index_at(step), receiver);
            steepest = is_steeper.select(slope, steepest);
        }
        [finish(l, site, ground, receiver, site.is_on_edge())]
    }
}

/// Draws a lower neighbour at random, with odds in proportion to its slope. Edges and the sea are outlets.
///
/// On average, water then runs straight downhill. With D8, it would cut streaks along the axes and the diagonals.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct RandomReceivers {
    pub seed: u32,
    pub sea_level: f32,
}

impl Stencil<1, 1> for RandomReceivers {
    const NAME: &'static str = "random_receivers";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [ground]: [&[f32]; 1]) -> [Floats<L>; 1] {
        let height = site.load(ground);
        let mut odds = [l.splat(0.0); 8];
        let mut total = l.splat(0.0);
        for (neighbour, step) in NEIGHBOURS.into_iter().enumerate() {
            let drop = (height - site.load_at(ground, step)).max(0.0);
            odds[neighbour] = if neighbour < 4 { drop } else { drop * FRAC_1_SQRT_2 };
            total += odds[neighbour];
        }

        // Lay the odds end to end, and take the last neighbour whose part starts at or before the draw.
        let draw = site.random(self.seed) * total;
        let mut receiver = site.index_at([0, 0]);
        let mut start = l.splat(0.0);
        for (odds, step) in odds.into_iter().zip(NEIGHBOURS) {
            receiver = (odds.simd_gt(0.0) & start.simd_le(draw)).select(site.index_at(step), receiver);
            start += odds;
        }
        [finish(l, site, ground, receiver, site.is_on_edge() | height.simd_le(self.sea_level))]
    }
}

/// Marks the outlets, and lets a sample that has no lower neighbour take a level one.
///
/// Level ground is given the order of a hash. Otherwise each of its samples would be a basin, with saddles of its own.
#[inline(always)]
fn finish<L: Lanes>(l: L, site: Site<L>, ground: &[f32], mut receiver: Words<L>, is_outlet: Mask<L>) -> Floats<L> {
    let is_pit = receiver.simd_eq(site.index_at([0, 0])) & !is_outlet;
    let height = site.load(ground);
    let mut is_beside_level = Mask::<L>::splat(l.simd(), false);
    for step in NEIGHBOURS {
        is_beside_level |= site.load_at(ground, step).simd_eq(height);
    }
    if (is_pit & is_beside_level).any_true() {
        let mut least_hash = site.random(0);
        for step in NEIGHBOURS {
            let hash = random(l, site.columns() + step[0] as u32, site.rows() + step[1] as u32, 0);
            let is_better = is_pit & site.load_at(ground, step).simd_eq(height) & hash.simd_lt(least_hash);
            receiver = is_better.select(site.index_at(step), receiver);
            least_hash = is_better.select(hash, least_hash);
        }
    }
    l.float_from_bits(is_outlet.select(l.splat_word(OUTLET), receiver))
}
