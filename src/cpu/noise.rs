//! Noise over a batch.

use super::frame::{Frame, apply};
use crate::noise::fractal::{self, base_period};
use crate::noise::{Basis, CellPosition, Fold, Measure, Octave, cellular};
use crate::simd::*;

#[inline(always)]
pub fn split<L: Lanes>(cell: Floats<L>, fraction: Floats<L>, period: u32) -> CellPosition<L> {
    CellPosition { cell: cell.to_bits(), fraction }.repeated(period)
}

pub fn fractal(target: Target, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    match basis {
        Basis::Perlin2 => with_lanes!(target, l => flat(l, Basis::Perlin2, folding, octaves, frame)),
        Basis::Simplex2 => with_lanes!(target, l => flat(l, Basis::Simplex2, folding, octaves, frame)),
        Basis::Perlin3 => with_lanes!(target, l => solid(l, Basis::Perlin3, folding, octaves, frame)),
        Basis::Simplex3 => with_lanes!(target, l => solid(l, Basis::Simplex3, folding, octaves, frame)),
    }
}

#[inline(always)]
fn flat<L: Lanes>(l: L, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if frame.args.len() == 4 {
        return apply!(frame, l, |[i, x, k, z]| {
            fractal::fractal(l, basis, folding, [split(i, x, period), split(k, z, period)], None, octaves)
        });
    }
    apply!(frame, l, |[i, x, k, z, radius]| {
        fractal::fractal(l, basis, folding, [split(i, x, period), split(k, z, period)], Some(radius), octaves)
    });
}

#[inline(always)]
fn solid<L: Lanes>(l: L, basis: Basis, folding: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if frame.args.len() == 6 {
        return apply!(frame, l, |[i, x, j, y, k, z]| {
            let at = [split(i, x, period), split(j, y, period), split(k, z, period)];
            fractal::fractal(l, basis, folding, at, None, octaves)
        });
    }
    apply!(frame, l, |[i, x, j, y, k, z, radius]| {
        let at = [split(i, x, period), split(j, y, period), split(k, z, period)];
        fractal::fractal(l, basis, folding, at, Some(radius), octaves)
    });
}

pub fn cellular(target: Target, measure: Measure, octave: &Octave, frame: Frame) {
    if frame.args.len() == 5 {
        return with_lanes!(target, l => apply!(frame, l, |[i, x, k, z, jitter]| {
            cellular::cellular(l, [split(i, x, 0), split(k, z, 0)], jitter, octave, measure)
        }));
    }
    with_lanes!(target, l => apply!(frame, l, |[i, x, j, y, k, z, jitter]| {
        cellular::cellular(l, [split(i, x, 0), split(j, y, 0), split(k, z, 0)], jitter, octave, measure)
    }));
}
