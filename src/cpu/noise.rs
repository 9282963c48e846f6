//! Runs noise steps over any batch, one packet at a time. `scanline_noise.rs` is the faster path for samples in lines.
//!
//! A noise step takes two arguments for each of its axes: a lattice cell, and a fraction within it. One more may
//! follow. For fractal noise in a plan of bounds, that is the radius of the ball to bound. For cellular noise it is the
//! jitter. The axes of 2D noise are called x and z here.

use super::frame::{Frame, apply};
use crate::noise::fractal::{self, base_period};
use crate::noise::{Basis, CellPosition, Fold, Measure, Octave, cellular};
use crate::simd::*;

/// The arguments for each axis: its cell, and then its fraction.
pub const ARGS_PER_AXIS: usize = 2;
/// The period of noise that does not repeat.
const NO_PERIOD: u32 = 0;

/// Joins the two arguments of an axis. `cell` holds the bits of an i32, which is brought within the period.
#[inline(always)]
pub fn position<L: Lanes>(cell: Floats<L>, fraction: Floats<L>, period: u32) -> CellPosition<L> {
    CellPosition { cell: cell.to_bits(), fraction }.repeated(period)
}

/// Whether a step of fractal noise has a radius after its axes.
#[inline(always)]
pub fn has_radius(frame: &Frame) -> bool {
    frame.args.len() % ARGS_PER_AXIS == 1
}

/// Sums the octaves of Perlin or simplex noise for each entry of a batch.
pub fn fractal(target: Target, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    // Each arm passes its basis as a constant, so that the kernel is compiled for that basis alone.
    match basis {
        Basis::Perlin2 => with_lanes!(target, l => fractal_2d(l, Basis::Perlin2, fold, octaves, frame)),
        Basis::Simplex2 => with_lanes!(target, l => fractal_2d(l, Basis::Simplex2, fold, octaves, frame)),
        Basis::Perlin3 => with_lanes!(target, l => fractal_3d(l, Basis::Perlin3, fold, octaves, frame)),
        Basis::Simplex3 => with_lanes!(target, l => fractal_3d(l, Basis::Simplex3, fold, octaves, frame)),
    }
}

#[inline(always)]
fn fractal_2d<L: Lanes>(l: L, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if has_radius(&frame) {
        apply!(frame, l, |[cell_x, x, cell_z, z, radius]| {
            let at = [position(cell_x, x, period), position(cell_z, z, period)];
            fractal::fractal(l, basis, fold, at, Some(radius), octaves)
        });
    } else {
        apply!(frame, l, |[cell_x, x, cell_z, z]| {
            let at = [position(cell_x, x, period), position(cell_z, z, period)];
            fractal::fractal(l, basis, fold, at, None, octaves)
        });
    }
}

#[inline(always)]
fn fractal_3d<L: Lanes>(l: L, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    if has_radius(&frame) {
        apply!(frame, l, |[cell_x, x, cell_y, y, cell_z, z, radius]| {
            let at = [position(cell_x, x, period), position(cell_y, y, period), position(cell_z, z, period)];
            fractal::fractal(l, basis, fold, at, Some(radius), octaves)
        });
    } else {
        apply!(frame, l, |[cell_x, x, cell_y, y, cell_z, z]| {
            let at = [position(cell_x, x, period), position(cell_y, y, period), position(cell_z, z, period)];
            fractal::fractal(l, basis, fold, at, None, octaves)
        });
    }
}

/// Evaluates cellular (Worley) noise for each entry of a batch.
pub fn cellular(target: Target, measure: Measure, octave: &Octave, frame: Frame) {
    let dimensions = frame.args.len() / ARGS_PER_AXIS;
    if dimensions == 2 {
        with_lanes!(target, l => apply!(frame, l, |[cell_x, x, cell_z, z, jitter]| {
            let at = [position(cell_x, x, NO_PERIOD), position(cell_z, z, NO_PERIOD)];
            cellular::cellular(l, at, jitter, octave, measure)
        }));
    } else {
        with_lanes!(target, l => apply!(frame, l, |[cell_x, x, cell_y, y, cell_z, z, jitter]| {
            let at = [position(cell_x, x, NO_PERIOD), position(cell_y, y, NO_PERIOD), position(cell_z, z, NO_PERIOD)];
            cellular::cellular(l, at, jitter, octave, measure)
        }));
    }
}
