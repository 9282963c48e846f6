//! Fractal sums of octaves (fBm), and their Lipschitz bounds within a ball.
//!
//! Within a radius of a point, an octave differs from its value there by at most `slope * radius`. It also stays
//! within ±1. Both facts fit in one interval:
//!
//! ```text
//! half_width = min(slope * radius, 1)
//! middle     = clamp(value, -(1 - half_width), 1 - half_width)
//! ```
//!
//! When it has a radius, [`fractal`] sums the octaves' middles, and [`spread`] sums their half widths.
//!
//! The twin is `shaders/graph/fractal.wgsl`.

use super::lattice::GradientMixer;
use super::strand::{Across, Along};
use super::{Basis, CellPosition, Fold, Octave};
use crate::simd::*;

/// The sum of the octaves at a position in `D` dimensions, or with a radius, the middle of that sum's bounds.
///
/// If the noise repeats, the position's cells must already be within its [`base_period`].
#[inline(always)]
pub fn fractal<L: Lanes, const D: usize>(
    l: L,
    basis: Basis,
    fold: Fold,
    position: [CellPosition<L>; D],
    radius: Option<Floats<L>>,
    octaves: &[Octave],
) -> Floats<L> {
    let mixer = GradientMixer::new();
    let mut sum = l.splat(0.0);
    for octave in octaves {
        if let Some(radius) = radius
            && is_unbounded::<L>(radius, octave)
        {
            continue;
        }
        let noise = octave_noise(l, basis, position, octave, mixer);
        sum = with_octave(l, sum, noise, fold, radius, octave);
    }
    l.sanitize(sum)
}

/// How far a sum of octaves can be, within a radius, from the middle that [`fractal`] gives for that radius.
#[inline(always)]
pub fn spread<L: Lanes>(l: L, radius: Floats<L>, octaves: &[Octave]) -> Floats<L> {
    let mut sum = l.splat(0.0);
    for octave in octaves {
        sum = l.mad(octave_half_width::<L>(radius, octave), octave.amplitude.abs(), sum);
    }
    sum
}

/// The period in cells at a multiplier of 1, which is the unit that kernels take positions in, or 0 if there is none.
pub fn base_period(octaves: &[Octave]) -> u32 {
    let first = &octaves[0];
    first.period / first.whole.max(1)
}

/// Adds an octave's noise to the sum of those before it. With a radius, it adds the middle of the octave's bounds.
#[inline(always)]
pub fn with_octave<L: Lanes>(
    l: L,
    sum: Floats<L>,
    noise: Floats<L>,
    fold: Fold,
    radius: Option<Floats<L>>,
    octave: &Octave,
) -> Floats<L> {
    let mut value = match fold {
        Fold::None => noise,
        Fold::Ridged => l.mad(noise.abs(), -2.0, 1.0),
        Fold::Billow => l.mad(noise.abs(), 2.0, -1.0),
    };
    if let Some(radius) = radius {
        let limit = l.splat(1.0) - octave_half_width::<L>(radius, octave);
        value = value.min(limit).max(-limit);
    }
    l.mad(value, octave.amplitude, sum)
}

/// Whether an octave's bounds are all of -1 to 1 in every lane. Their middle is then 0, so it need not be evaluated.
#[inline(always)]
pub fn is_unbounded<L: Lanes>(radius: Floats<L>, octave: &Octave) -> bool {
    octave_half_width::<L>(radius, octave).simd_ge(1.0).all_true()
}

/// Half the width of an octave's bounds within a radius, before its amplitude is applied.
#[inline(always)]
fn octave_half_width<L: Lanes>(radius: Floats<L>, octave: &Octave) -> Floats<L> {
    (radius * octave.slope).min(1.0)
}

/// One octave's noise, from -1 to 1.
#[inline(always)]
fn octave_noise<L: Lanes, const D: usize>(
    l: L,
    basis: Basis,
    position: [CellPosition<L>; D],
    octave: &Octave,
    mixer: GradientMixer,
) -> Floats<L> {
    let x = position[0].in_octave(l, octave, 0);
    let y = position[1].in_octave(l, octave, 1);
    // In 2D nothing reads this, and the compiler drops it.
    let z = position[D - 1].in_octave(l, octave, 2);

    // Each strand is one long chain of slow operations. Going through all three in step lets the processor overlap
    // them. The compiler drops those that the basis lacks.
    let across = [
        Across::new(l, basis, 0, x, z, octave),
        Across::new(l, basis, 1, x, z, octave),
        Across::new(l, basis, 2, x, z, octave),
    ];
    let along =
        [Along::new(l, basis, 0, y, octave), Along::new(l, basis, 1, y, octave), Along::new(l, basis, 2, y, octave)];
    let layers = [
        across[0].layers(l, basis, &along[0], mixer),
        across[1].layers(l, basis, &along[1], mixer),
        across[2].layers(l, basis, &along[2], mixer),
    ];
    let mut noise = l.splat(0.0);
    for strand in 0..basis.strands() {
        noise = across[strand].between(l, basis, layers[strand], along[strand].weights, noise);
    }
    noise
}
