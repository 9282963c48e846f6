//! Stencils that do plain arithmetic on each sample by itself.

use crate::constants::{MAX_WEIGHT, SIGN_BIT};
use crate::raster::stencil::{Site, Stencil, flush};
use crate::simd::*;
use bytemuck::{Pod, Zeroable};

/// One value everywhere. The input only gives the size.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Constant {
    pub value: f32,
}

impl Stencil<1, 1> for Constant {
    const NAME: &'static str = "constant";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, _: Site<L>, _: [&[f32]; 1]) -> [Floats<L>; 1] {
        [l.splat(self.value)]
    }
}

/// A weighted sum of two fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Combine {
    pub first_weight: f32,
    pub second_weight: f32,
}

impl Combine {
    pub const SUM: Self = Self { first_weight: 1.0, second_weight: 1.0 };
    /// The first less the second.
    pub const DIFFERENCE: Self = Self { first_weight: 1.0, second_weight: -1.0 };
}

impl Stencil<2, 1> for Combine {
    const NAME: &'static str = "combine";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [first, second]: [&[f32]; 2]) -> [Floats<L>; 1] {
        [flush(l, site.load(first) * self.first_weight + site.load(second) * self.second_weight)]
    }
}

/// Each sample's [`sort_key`](crate::raster::grid::sort_key).
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SortKeys {}

impl Stencil<1, 1> for SortKeys {
    const NAME: &'static str = "sort_keys";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [values]: [&[f32]; 1]) -> [Floats<L>; 1] {
        let bits = site.load(values).to_bits();
        [l.float_from_bits(bits.simd_ge(SIGN_BIT).select(!bits, bits | SIGN_BIT))]
    }
}

/// Rounds a field down to weights that can be summed along rivers.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WholeWeights {}

impl Stencil<1, 1> for WholeWeights {
    const NAME: &'static str = "whole_weights";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [values]: [&[f32]; 1]) -> [Floats<L>; 1] {
        [flush(l, site.load(values).max(0.0).min(MAX_WEIGHT).floor())]
    }
}

/// One field over another, which must be positive.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Quotient {}

impl Stencil<2, 1> for Quotient {
    const NAME: &'static str = "quotient";

    #[inline(always)]
    fn apply<L: Lanes>(&self, l: L, site: Site<L>, [dividends, divisors]: [&[f32]; 2]) -> [Floats<L>; 1] {
        [flush(l, site.load(dividends) * l.reciprocal(site.load(divisors)))]
    }
}
