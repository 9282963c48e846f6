//! Sums of octaves, and how far such a sum can stray within a ball.
//!
//! Within a radius, an octave stays within `reach = min(slope * radius, 1)` of its value at the centre, and within
//! ±1. So it stays within `reach` of that value clamped to `±(1 - reach)`. [`fractal`] sums the clamped values when it
//! is given a radius, and [`spread`] sums the reaches.

use super::strand::{Across, Along};
use super::{Basis, CellPosition, Fold, Octave};
use crate::simd::*;

#[inline(always)]
fn fold<L: Lanes>(l: L, value: Floats<L>, fold: Fold) -> Floats<L> {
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

/// Whether an octave can take any value within each lane's radius, and so adds nothing to the middle.
#[inline(always)]
pub fn is_unbounded<L: Lanes>(radius: Floats<L>, octave: &Octave) -> bool {
    reach::<L>(radius, octave).simd_ge(1.0).all_true()
}

/// Adds an octave's noise to the sum of those before it.
#[inline(always)]
pub fn with_octave<L: Lanes>(
    l: L,
    sum: Floats<L>,
    noise: Floats<L>,
    folding: Fold,
    radius: Option<Floats<L>>,
    octave: &Octave,
) -> Floats<L> {
    let mut value = fold(l, noise, folding);
    if let Some(radius) = radius {
        let limit = l.splat(1.0) - reach::<L>(radius, octave);
        value = value.min(limit).max(-limit);
    }
    l.mad(value, octave.amplitude, sum)
}

/// One octave at a position whose cells are within the period, if there is one.
#[inline(always)]
fn octave_value<L: Lanes, const D: usize>(l: L, basis: Basis, at: [CellPosition<L>; D], octave: &Octave) -> Floats<L> {
    let (x, y, z) = (at[0].in_octave(l, octave, 0), at[1].in_octave(l, octave, 1), at[D - 1].in_octave(l, octave, 2));
    let mut sum = l.splat(0.0);
    for strand in 0..basis.strands() {
        let (across, along) = (Across::new(l, basis, strand, x, z, octave), Along::new(l, basis, strand, y, octave));
        let layers = [across.layer(l, basis, along.hashes[0]), across.layer(l, basis, along.hashes[1])];
        sum = across.between(l, basis, layers, along.weights, sum);
    }
    sum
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
    at: [CellPosition<L>; D],
    radius: Option<Floats<L>>,
    octaves: &[Octave],
) -> Floats<L> {
    let mut sum = l.splat(0.0);
    for octave in octaves {
        if let Some(radius) = radius
            && is_unbounded::<L>(radius, octave)
        {
            continue;
        }
        sum = with_octave(l, sum, octave_value(l, basis, at, octave), folding, radius, octave);
    }
    l.sanitize(sum)
}

#[inline(always)]
pub fn spread<L: Lanes>(l: L, radius: Floats<L>, octaves: &[Octave]) -> Floats<L> {
    let mut sum = l.splat(0.0);
    for octave in octaves {
        sum = l.mad(reach::<L>(radius, octave), octave.amplitude.abs(), sum);
    }
    sum
}
