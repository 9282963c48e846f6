//! exp, log, sin and atan2, from series. Devices promise too little of their own, and no two agree.

use super::Kernel;
use super::interval::Interval;
use super::number::{NARROW_ROUNDING, Narrow, Number, Wide};
use crate::constants::TINY;
use crate::program::Basic;
use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};

/// The leading bits of ln 2. Its product with any exponent is exact.
const LN_2_HIGH: f64 = 0.693_359_375;

pub fn exp(a: Interval<Narrow>) -> Interval<Narrow> {
    let value = a.map(|a| {
        let doublings = (a * LOG2_E + 0.5).floor();
        let rest = a - doublings * LN_2_HIGH - doublings * (LN_2 - LN_2_HIGH);
        let series = series(8, 1.0, |n| 1.0 / n);
        rest.polynomial(&series) * Narrow::intrinsic(Kernel::PowerOfTwo, &[doublings])
    });
    if a.is_point() { value } else { value.loosened(NARROW_ROUNDING) }
}

pub fn log(a: Interval<Narrow>) -> Interval<Narrow> {
    let value = a.map(|a| {
        let [exponent, mantissa] = [Kernel::Exponent, Kernel::Mantissa].map(|part| Narrow::intrinsic(part, &[a]));
        let is_high = mantissa.greater(SQRT_2);
        let near_one = is_high.select(mantissa * 0.5, mantissa);
        let ratio = (near_one - 1.0) / (near_one + 1.0);
        let series = series(5, 2.0, |n| (2.0 * n - 1.0) / (2.0 * n + 1.0));
        (exponent + is_high) * LN_2 + ratio * (ratio * ratio).polynomial(&series)
    });
    if a.is_point() { value } else { value.loosened(NARROW_ROUNDING) }
}

/// The sine of an angle in radians, moved on by some turns.
pub fn sin(angle: Interval<Wide>, phase: f64) -> Interval<Narrow> {
    let with = |op, interval, value| Interval::basic(op, &[interval, Interval::point(angle.min.number(value))]);
    let turns = with(Basic::Add, with(Basic::Mul, angle, 1.0 / TAU), phase);
    let start = turns.min.split()[1];
    if angle.is_point() {
        return Interval::point(sin_of_turn(start));
    }
    let end = start + (turns.max - turns.min).rounded();
    let passes = |peak: f64| (start - (peak + 1e-5)).floor().less((end - (peak - 1e-5)).floor());
    let between = Interval::hull([start, turns.max.split()[1]].map(sin_of_turn)).widened(start.number(NARROW_ROUNDING));
    Interval { min: passes(-0.25).select(-1.0, between.min), max: passes(0.25).select(1.0, between.max) }
}

/// Takes -0.5 to 0.5.
fn sin_of_turn(turn: Narrow) -> Narrow {
    let folded = turn.min(0.5 - turn).max(-0.5 - turn);
    let series = series(7, TAU, |n| -TAU * TAU / (2.0 * n * (2.0 * n + 1.0)));
    (folded * (folded * folded).polynomial(&series)).clamp(-1.0, 1.0)
}

pub fn atan2<'a>(y: Interval<Narrow<'a>>, x: Interval<Narrow<'a>>) -> Interval<Narrow<'a>> {
    if y.is_point() && x.is_point() {
        return Interval::point(angle(y.min, x.min));
    }
    let avoids_cut = x.min.greater(0.0).max(y.min.greater(0.0)).max(y.max.less(0.0));
    let any = Interval { min: y.constant(-PI), max: y.constant(PI) };
    Interval::select(Interval::point(avoids_cut), y.corners(x, angle), any).widened(y.constant(2.0 * NARROW_ROUNDING))
}

fn angle<'a>(y: Narrow<'a>, x: Narrow<'a>) -> Narrow<'a> {
    let (across, along) = (y.abs(), x.abs());
    let slope = across.min(along) / across.max(along).max(f64::from(TINY));
    let is_steep = slope.greater(SQRT_2 - 1.0);
    let gentle = is_steep.select((slope - 1.0) / (slope + 1.0), slope);
    let series = series(9, 1.0, |n| (1.0 - 2.0 * n) / (2.0 * n + 1.0));
    let in_octant = is_steep * FRAC_PI_4 + gentle * (gentle * gentle).polynomial(&series);
    let in_quadrant = along.less(across).select(FRAC_PI_2 - in_octant, in_octant);
    let in_half = x.less(0.0).select(PI - in_quadrant, in_quadrant);
    y.less(0.0).select(-in_half, in_half)
}

/// Coefficients of which the nth, from 0, is `ratio(n)` times the one before.
fn series(terms: u32, first: f64, ratio: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..terms).map(|last| (1..=last).fold(first, |term, n| term * ratio(n.into()))).collect()
}
