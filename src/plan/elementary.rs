//! exp, log, sin and atan2 as basic arithmetic, by range reduction and a Taylor series.
//!
//! A device's own versions are not used, since they promise too little accuracy and no two devices agree.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.

use super::double_float::DoubleFloat;
use super::interval::Interval;
use super::kernel::Kernel;
use super::number::{Number, SINGLE_FLOAT_ERROR, SingleFloat};
use crate::constants::TINY;
use crate::program::Basic;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

/// The leading bits of ln 2. Its product with any exponent is exact, as Cody and Waite's reduction needs.
const LN_2_HIGH: f64 = 0.693_359_375;
const LN_2_LOW: f64 = LN_2 - LN_2_HIGH;
const TAN_PI_8: f64 = SQRT_2 - 1.0;
/// An interval of angles that ends within this many revolutions of a sine's peak counts as holding the peak.
const PEAK_TOLERANCE: f64 = 1e-5;

pub fn exp(x: Interval<SingleFloat>) -> Interval<SingleFloat> {
    increasing(x, exp_at)
}

pub fn log(x: Interval<SingleFloat>) -> Interval<SingleFloat> {
    increasing(x, log_at)
}

/// Applies an increasing function whose approximation is only monotone to within rounding.
fn increasing<'a>(
    x: Interval<SingleFloat<'a>>,
    function: fn(SingleFloat<'a>) -> SingleFloat<'a>,
) -> Interval<SingleFloat<'a>> {
    let value = x.map(function);
    if x.is_point() { value } else { value.widened_by_fraction(SINGLE_FLOAT_ERROR) }
}

/// Uses `exp(x) = exp(rest) * 2^exponent`, where the rest is within ±ln(2) / 2.
fn exp_at(x: SingleFloat) -> SingleFloat {
    let exponent = (x * LOG2_E + 0.5).floor();
    let rest = x - exponent * LN_2_HIGH - exponent * LN_2_LOW;
    // exp(r) = 1 + r + r²/2! + r³/3! + …
    let coefficients = series(8, 1.0, |n| 1.0 / n);
    rest.polynomial(&coefficients) * SingleFloat::intrinsic(Kernel::PowerOfTwo, &[exponent])
}

/// Uses `log(x) = exponent * ln(2) + log(m)`, where m is from 1/√2 to √2.
fn log_at(x: SingleFloat) -> SingleFloat {
    let exponent = SingleFloat::intrinsic(Kernel::Exponent, &[x]);
    let mantissa = SingleFloat::intrinsic(Kernel::Mantissa, &[x]);
    let is_halved = mantissa.greater(SQRT_2);
    let near_one = is_halved.select(mantissa * 0.5, mantissa);
    // log(m) = 2 (r + r³/3 + r⁵/5 + …), where r = (m - 1) / (m + 1).
    let ratio = (near_one - 1.0) / (near_one + 1.0);
    let coefficients = series(5, 2.0, |n| (2.0 * n - 1.0) / (2.0 * n + 1.0));
    (exponent + is_halved) * LN_2 + odd_polynomial(ratio, &coefficients)
}

pub fn sin(radians: Interval<DoubleFloat>) -> Interval<SingleFloat> {
    sin_with_phase(radians, 0.0)
}

pub fn cos(radians: Interval<DoubleFloat>) -> Interval<SingleFloat> {
    sin_with_phase(radians, 0.25)
}

/// The sine of an angle plus a phase. The phase is in revolutions.
fn sin_with_phase(radians: Interval<DoubleFloat>, phase: f64) -> Interval<SingleFloat> {
    // Whole revolutions are dropped in double-float, so that a large angle keeps its precision.
    let constant = |value| Interval::point(radians.min.number(value));
    let revolutions = Interval::basic(Basic::Mul, &[radians, constant(1.0 / TAU)]);
    let revolutions = Interval::basic(Basic::Add, &[revolutions, constant(phase)]);
    let start = revolutions.min.cell_and_fraction().fraction;
    if radians.is_point() {
        return Interval::point(sin_of_revolutions(start));
    }

    // The extremes are at the ends, unless the interval holds a trough or a crest.
    let end = start + (revolutions.max - revolutions.min).to_single();
    let wrapped_end = revolutions.max.cell_and_fraction().fraction;
    let at_ends = Interval::hull([start, wrapped_end].map(sin_of_revolutions));
    let at_ends = at_ends.widened(start.number(SINGLE_FLOAT_ERROR));
    let holds_peak_at = |peak: f64| {
        let last_before_start = (start - (peak + PEAK_TOLERANCE)).floor();
        let last_before_end = (end - (peak - PEAK_TOLERANCE)).floor();
        last_before_start.less(last_before_end)
    };
    let min = holds_peak_at(-0.25).select(-1.0, at_ends.min);
    let max = holds_peak_at(0.25).select(1.0, at_ends.max);
    Interval { min, max }
}

/// The sine of an angle from -0.5 to 0.5 revolutions.
fn sin_of_revolutions(angle: SingleFloat) -> SingleFloat {
    // The sine is symmetric about its peaks at ±0.25.
    let reflected = angle.min(0.5 - angle).max(-0.5 - angle);
    // sin(τa) = τa - (τa)³/3! + (τa)⁵/5! - …
    let coefficients = series(7, TAU, |n| -TAU * TAU / (2.0 * n * (2.0 * n + 1.0)));
    odd_polynomial(reflected, &coefficients).clamp(-1.0, 1.0)
}

pub fn atan2<'a>(y: Interval<SingleFloat<'a>>, x: Interval<SingleFloat<'a>>) -> Interval<SingleFloat<'a>> {
    if y.is_point() && x.is_point() {
        return Interval::point(atan2_at(y.min, x.min));
    }
    // The angle jumps at the branch cut, along the negative x axis. Away from it, the extremes are at the corners.
    let avoids_cut = x.min.greater(0.0).max(y.min.greater(0.0)).max(y.max.less(0.0));
    let any_angle = Interval { min: y.constant(-PI), max: y.constant(PI) };
    let at_corners = y.hull_of_corners(x, atan2_at);
    let angle = Interval::select(Interval::point(avoids_cut), at_corners, any_angle);
    angle.widened(y.constant(2.0 * SINGLE_FLOAT_ERROR))
}

fn atan2_at<'a>(y: SingleFloat<'a>, x: SingleFloat<'a>) -> SingleFloat<'a> {
    // Reflect the point into the first octant, where the slope is from 0 to 1.
    let abs_y = y.abs();
    let abs_x = x.abs();
    let slope = abs_y.min(abs_x) / abs_y.max(abs_x).max(f64::from(TINY));

    // atan(s) = π/4 + atan((s - 1) / (s + 1)) brings a steep slope to within ±tan(π/8).
    let is_steep = slope.greater(TAN_PI_8);
    let reduced = is_steep.select((slope - 1.0) / (slope + 1.0), slope);
    // atan(s) = s - s³/3 + s⁵/5 - …
    let coefficients = series(9, 1.0, |n| (1.0 - 2.0 * n) / (2.0 * n + 1.0));
    let in_octant = is_steep * FRAC_PI_4 + odd_polynomial(reduced, &coefficients);

    // Undo the reflections.
    let in_quadrant = abs_x.less(abs_y).select(FRAC_PI_2 - in_octant, in_octant);
    let in_half_plane = x.less(0.0).select(PI - in_quadrant, in_quadrant);
    y.less(0.0).select(-in_half_plane, in_half_plane)
}

/// The polynomial with these coefficients of x, x³, x⁵ and so on.
fn odd_polynomial<'a>(x: SingleFloat<'a>, coefficients: &[f64]) -> SingleFloat<'a> {
    x * (x * x).polynomial(coefficients)
}

/// The first `count` coefficients of a series. Coefficient n, counted from 0, is `ratio(n)` times the one before.
fn series(count: u32, first: f64, ratio: fn(f64) -> f64) -> Vec<f64> {
    let mut coefficient = first;
    let mut coefficients = vec![first];
    for n in 1..count {
        coefficient *= ratio(n.into());
        coefficients.push(coefficient);
    }
    coefficients
}
