//! Sums of octaves, and how far such a sum can stray within a ball.
//!
//! Within a radius, an octave stays within `reach = min(slope * radius, 1)` of its value at the centre, and within
//! ±1. So it stays within `reach` of that value clamped to `±(1 - reach)`. [`fractal`] sums the clamped values when it
//! is given a radius, and [`spread`] sums the reaches.

use super::perlin::{perlin2, perlin3};
use super::simplex::{simplex2, simplex3};
use super::{Basis, Fold, Octave, Split};
use crate::simd::*;

#[inline(always)]
pub fn fold<L: Lanes>(l: L, value: Floats<L>, fold: Fold) -> Floats<L> {
    match fold {
        Fold::None => value,
        Fold::Ridged => l.mad(value.abs(), -2.0, 1.0),
        Fold::Billow => l.mad(value.abs(), 2.0, -1.0),
    }
}

#[inline(always)]
fn reach<L: Lanes>(radius: Floats<L>, octave: &Octave) -> Floats<L> {
    (radius * octave.slope).min(1.0)
}

/// One octave at a position whose cells are within the period, if there is one.
#[inline(always)]
pub fn octave_value<L: Lanes, const D: usize>(l: L, basis: Basis, at: [Split<L>; D], octave: &Octave) -> Floats<L> {
    let (a, b) = (at[0].in_octave(l, octave, 0), at[1].in_octave(l, octave, 1));
    match basis {
        Basis::Perlin2 => perlin2(l, a, b, octave),
        Basis::Simplex2 => simplex2(l, a, b, octave),
        Basis::Perlin3 => perlin3(l, a, b, at[D - 1].in_octave(l, octave, 2), octave),
        Basis::Simplex3 => simplex3(l, a, b, at[D - 1].in_octave(l, octave, 2), octave),
    }
}

/// The period in cells of the first octave, where positions are split.
pub fn base_period(octaves: &[Octave]) -> u32 {
    octaves[0].period / octaves[0].whole.max(1)
}

#[inline(always)]
pub fn fractal<L: Lanes, const D: usize>(
    l: L,
    basis: Basis,
    folding: Fold,
    at: [Split<L>; D],
    radius: Option<Floats<L>>,
    octaves: &[Octave],
) -> Floats<L> {
    let mut sum = l.splat(0.0);
    for octave in octaves {
        #[expect(clippy::manual_map, reason = "a closure would lose the instruction set")]
        let limit = match radius {
            Some(radius) => Some(l.splat(1.0) - reach::<L>(radius, octave)),
            None => None,
        };
        if let Some(limit) = limit
            && !limit.simd_gt(0.0).any_true()
        {
            continue;
        }
        let mut value = fold(l, octave_value(l, basis, at, octave), folding);
        if let Some(limit) = limit {
            value = value.min(limit).max(-limit);
        }
        sum = l.mad(value, octave.amplitude, sum);
    }
    l.settle(sum)
}

#[inline(always)]
pub fn spread<L: Lanes>(l: L, radius: Floats<L>, octaves: &[Octave]) -> Floats<L> {
    let mut sum = l.splat(0.0);
    for octave in octaves {
        sum = l.mad(reach::<L>(radius, octave), octave.amplitude.abs(), sum);
    }
    sum
}
