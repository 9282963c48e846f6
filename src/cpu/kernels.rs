//! What each operation of a plan does to a batch.

use super::alongs::Alongs;
use super::frame::{Frame, apply};
use super::{nearest, noise, runs};
use crate::assets::Table;
use crate::noise::{CellPosition, Octave, fractal::spread};
use crate::plan::{Kernel, OctaveRange};
use crate::program::{Basic, Op};
use crate::simd::floats::*;
use crate::simd::*;

pub fn run(target: Target, op: &Op<Kernel>, octaves: &[Octave], frame: Frame, alongs: &mut Alongs) {
    let octaves = |range: &OctaveRange| &octaves[range.first..][..range.count];
    let kernel = match op {
        Op::Basic(op) => return with_lanes!(target, l => basic(l, *op, frame)),
        Op::Constant(bits) => return frame.arena[frame.to.at(0)] = Packet::splat(f64::from_bits(*bits) as f32),
        Op::Intrinsic(kernel) => kernel,
    };
    macro_rules! each {
        ($lanes:ident, |$args:pat_param| $result:expr) => {
            with_lanes!(target, $lanes => apply!(frame, $lanes, |$args| $result))
        };
    }
    match kernel {
        Kernel::Input(_) => unreachable!("inputs are not run"),
        Kernel::TwoSumError => each!(l, |[a, b]| two_sum_error(l, a, b)),
        Kernel::ProductLow => each!(l, |parts| product_low(l, parts)),
        Kernel::Exponent => each!(l, |[a]| exponent(l, a)),
        Kernel::Mantissa => each!(l, |[a]| mantissa(l, a)),
        Kernel::PowerOfTwo => each!(l, |[a]| power_of_two(l, a)),
        Kernel::Cell => each!(l, |[high, low]| l.of_bits(CellPosition::from_double_float(l, high, low).cell)),
        Kernel::Fraction => each!(l, |[high, low]| CellPosition::from_double_float(l, high, low).fraction),
        Kernel::Fractal(basis, fold, range) if runs::suit(*basis, &frame) => {
            runs::fractal(target, *basis, *fold, octaves(range), frame, alongs)
        }
        Kernel::Fractal(basis, fold, range) => noise::fractal(target, *basis, *fold, octaves(range), frame),
        Kernel::Spread(range) => each!(l, |[radius]| spread(l, radius, octaves(range))),
        Kernel::Cellular(measure, range) => noise::cellular(target, *measure, &octaves(range)[0], frame),
        Kernel::Mandelbrot(iterations) => each!(l, |[x, y]| mandelbrot(l, x, y, *iterations)),
        Kernel::Fetch(table) => each!(l, |[column, row]| fetch(l, table, column, row)),
        Kernel::NearestSegment(segments) => each!(l, |from| nearest::segment(l, segments, from)),
    }
}

#[inline(always)]
fn basic<L: Lanes>(l: L, op: Basic, frame: Frame) {
    match op {
        Basic::Add => apply!(frame, l, |[a, b]| l.sanitize(a + b)),
        Basic::Sub => apply!(frame, l, |[a, b]| l.sanitize(a - b)),
        Basic::Mul => apply!(frame, l, |[a, b]| l.sanitize(a * b)),
        Basic::Div => apply!(frame, l, |[a, b]| divide(l, a, b)),
        Basic::Min => apply!(frame, l, |[a, b]| a.min(b)),
        Basic::Max => apply!(frame, l, |[a, b]| a.max(b)),
        Basic::Less => apply!(frame, l, |[a, b]| a.simd_lt(b).select(l.splat(1.0), l.splat(0.0))),
        Basic::Neg => apply!(frame, l, |[a]| l.splat(0.0) - a),
        Basic::Abs => apply!(frame, l, |[a]| a.abs()),
        Basic::Floor => apply!(frame, l, |[a]| a.floor()),
        Basic::Sqrt => apply!(frame, l, |[a]| square_root(l, a)),
        Basic::Select => apply!(frame, l, |[condition, a, b]| condition.simd_eq(0.0).select(b, a)),
    }
}

#[inline(always)]
fn mandelbrot<L: Lanes>(l: L, real: Floats<L>, imaginary: Floats<L>, iterations: u32) -> Floats<L> {
    let (mut x, mut y, mut steps) = (real, imaginary, l.splat(1.0));
    for _ in 1..iterations {
        let (xx, yy) = (l.sanitize(x * x), l.sanitize(y * y));
        let stays = (xx + yy).simd_le(4.0);
        if !stays.any_true() {
            break;
        }
        y = stays.select(l.sanitize(l.sanitize((x + x) * y) + imaginary), y);
        x = stays.select(l.sanitize(l.sanitize(xx - yy) + real), x);
        steps = stays.select(steps + 1.0, steps);
    }
    steps
}

#[inline(always)]
fn fetch<L: Lanes>(l: L, table: &Table, column: Floats<L>, row: Floats<L>) -> Floats<L> {
    let mut words = l.integer(row) * table.width as u32 + l.integer(column);
    for word in words.as_mut_slice() {
        *word = table.values.get(*word as usize).map_or(0, |value| value.to_bits());
    }
    l.sanitize(l.of_bits(words))
}
