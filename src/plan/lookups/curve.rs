//! Writes the steps that evaluate or bound a curve, which is a table of knots with a monotone cubic piece after each.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.
//! `x.number(..)` and `x.constant(..)` make a constant in the plan that `x` belongs to. A [`Row`] makes table reads.
//!
//! A curve's *travel* up to some x is its total variation: all of its rises and falls so far, added up as magnitudes.
//! Between x = a and x = b, the curve can only reach a value by travelling there from its value at a, and then on to
//! its value at b. So it stays within half of the travel from a to b of the mean of those two values.

use super::table::Row;
use crate::assets::{Curve, Knot};
use crate::plan::interval::Interval;
use crate::plan::number::{SINGLE_FLOAT_ERROR, SingleFloat};
use std::mem::offset_of;

/// The curve at one x.
struct CurvePoint<'a> {
    value: SingleFloat<'a>,
    travel: SingleFloat<'a>,
}

/// An interval that holds the curve's value at every x in an interval.
pub fn curve<'a>(curve: &Curve, x: Interval<SingleFloat<'a>>) -> Interval<SingleFloat<'a>> {
    let [start, end] = x.ends().map(|x| evaluate(curve, x));
    // In a plan of values, both ends of an interval are the same step.
    if x.is_point() {
        return Interval::point(start.value);
    }

    let mean = start.value * 0.5 + end.value * 0.5;
    let mut bounds = Interval::point(mean).widened((end.travel - start.travel) * 0.5);
    let travel_fits_in_f32 = curve.travel < f32::MAX.into();
    if !travel_fits_in_f32 {
        // The table's travels were clamped to the largest f32, so their difference means nothing. Widen to everything,
        // and the clamp below leaves the curve's whole range.
        bounds = bounds.widened(x.constant(f64::MAX));
    }
    let [lowest, highest] = curve.range();
    // A generous allowance for rounding, in the values and in the travels.
    let margin = (curve.travel + lowest.abs().max(highest.abs())) * 4.0 * SINGLE_FLOAT_ERROR;
    bounds.map(|bound| bound.clamp(lowest, highest)).widened(x.constant(margin))
}

fn evaluate<'a>(curve: &Curve, x: SingleFloat<'a>) -> CurvePoint<'a> {
    let knot = Row::new(&curve.knots, find_knot(curve, x));
    let past_knot = x - knot.field(offset_of!(Knot, x));
    let t = (past_knot * knot.field(offset_of!(Knot, inverse_width))).clamp(0.0, 1.0);

    // Horner's rule, on the coefficients of t, t² and t³.
    let mut rise = x.number(0.0);
    for index in (0..3).rev() {
        rise = (rise + knot.element(offset_of!(Knot, rise), index)) * t;
    }
    let value = knot.field(offset_of!(Knot, y)) + rise;
    let travel = knot.field(offset_of!(Knot, travel)) + rise.abs();
    CurvePoint { value, travel }
}

/// The index of the last knot at or before x, or 0 if there is none. It is an unrolled, branchless binary search.
fn find_knot<'a>(curve: &Curve, x: SingleFloat<'a>) -> SingleFloat<'a> {
    // The table has a knot for each of the user's points.
    let knot_count = curve.points.len();
    let index_bits = knot_count.next_power_of_two().ilog2();
    let mut index = x.number(0.0);
    for bit in (0..index_bits).rev() {
        let candidate = (index + f64::from(1u32 << bit)).min((knot_count - 1) as f64);
        let candidate_x = Row::new(&curve.knots, candidate).field(offset_of!(Knot, x));
        let is_before_candidate = x.less(candidate_x);
        index = is_before_candidate.select(index, candidate);
    }
    index
}
