//! Runs noise steps over any batch, one packet at a time. `scanline_noise.rs` and `tile_noise.rs` are faster on grids.
//!
//! A noise step takes two arguments for each of its axes: a lattice cell, and a fraction within it. One more may
//! follow. For fractal noise in a plan of bounds, that is the radius of the ball to bound. For cellular noise it is the
//! jitter. Phasor noise takes two more, for its wave vector. The axes of 2D noise are called x and z here.

use super::frame::{Frame, apply};
use super::gather::Operand;
use crate::noise::fractal::{self, base_period};
use crate::noise::{Basis, CellPosition, Fold, Measure, Octave, Wave, cellular, phasor};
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

/// The two arguments that a noise step takes for one of its axes.
#[derive(Clone, Copy)]
pub struct AxisArgs<'a> {
    pub cell: Operand<'a>,
    fraction: Operand<'a>,
}

impl<'a> AxisArgs<'a> {
    #[inline(always)]
    pub fn of(frame: &Frame<'a>, axis: usize) -> Self {
        Self { cell: frame.arg(ARGS_PER_AXIS * axis), fraction: frame.arg(ARGS_PER_AXIS * axis + 1) }
    }

    #[inline(always)]
    pub fn load<L: Lanes>(self, l: L, arena: &[Packet], entry: usize, period: u32) -> CellPosition<L> {
        position(l.load(&arena[self.cell.at(entry)]), l.load(&arena[self.fraction.at(entry)]), period)
    }
}

/// Sums the octaves of Perlin or simplex noise for each entry of a batch.
pub fn fractal(target: Target, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    // Each arm passes its basis as a constant, so that the kernel is compiled for that basis alone.
    match basis {
        Basis::Perlin2 => with_lanes!(target, l => sum_octaves::<_, 2>(l, Basis::Perlin2, fold, octaves, frame)),
        Basis::Simplex2 => with_lanes!(target, l => sum_octaves::<_, 2>(l, Basis::Simplex2, fold, octaves, frame)),
        Basis::Perlin3 => with_lanes!(target, l => sum_octaves::<_, 3>(l, Basis::Perlin3, fold, octaves, frame)),
        Basis::Simplex3 => with_lanes!(target, l => sum_octaves::<_, 3>(l, Basis::Simplex3, fold, octaves, frame)),
    }
}

/// The kernel for noise of `D` axes. One copy serves values and bounds, since it is the slowest code to compile.
#[inline(always)]
fn sum_octaves<L: Lanes, const D: usize>(l: L, basis: Basis, fold: Fold, octaves: &[Octave], frame: Frame) {
    let period = base_period(octaves);
    let axes: [AxisArgs; D] = std::array::from_fn(|axis| AxisArgs::of(&frame, axis));
    let radius_arg = has_radius(&frame).then(|| frame.arg(ARGS_PER_AXIS * D));
    for entry in 0..frame.batch.count() {
        let mut at = [CellPosition { cell: l.splat_word(0), fraction: l.splat(0.0) }; D];
        for (position, axis) in at.iter_mut().zip(axes) {
            *position = axis.load(l, frame.arena, entry, period);
        }
        let mut radius = None;
        if let Some(arg) = radius_arg {
            radius = Some(l.load(&frame.arena[arg.at(entry)]));
        }
        frame.arena[frame.result.at(entry)] = l.packet(fractal::fractal(l, basis, fold, at, radius, octaves));
    }
}

/// Finishes a batch's sums of octaves. They lie within ±1 and cannot overflow, so only exact mode has anything to do.
#[inline(always)]
pub fn sanitize_sums<L: Lanes>(l: L, arena: &mut [Packet], sums: Operand, count: usize) {
    if L::EXACT {
        for entry in 0..count {
            let sum = &mut arena[sums.at(entry)];
            *sum = l.packet(l.sanitize(l.load(sum)));
        }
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

/// Evaluates one component of phasor noise for each entry of a batch.
pub fn phasor(target: Target, wave: Wave, octave: &Octave, frame: Frame) {
    with_lanes!(target, l => apply!(frame, l, |[cell_x, x, cell_z, z, wave_x, wave_z]| {
        let at = [position(cell_x, x, NO_PERIOD), position(cell_z, z, NO_PERIOD)];
        phasor::phasor(l, at, [wave_x, wave_z], octave, wave)
    }));
}
