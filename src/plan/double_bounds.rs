//! Intervals of double-floats that know when they cannot be trusted.
//!
//! Close to overflow, a double-float loses its low part, and its arithmetic is no longer monotone within the margins
//! that intervals allow. A later cancellation can make that error the whole of a value. So each interval carries the
//! largest magnitude that led to it, and a reader gets the widest bounds once that was too large.

use super::double_float::DoubleFloat;
use super::interval::Interval;
use super::number::{Number, SingleFloat};
use crate::constants::HUGE;
use crate::program::Basic;

/// After a cancellation, each part of a double-float may be millions of times as large as the interval that holds it.
const MAX_TRUSTED_MAGNITUDE: f64 = HUGE as f64 / (1 << 24) as f64;

/// The bounds of a chain of double-float arithmetic.
#[derive(Clone, Copy)]
pub struct DoubleBounds<'a> {
    interval: Interval<DoubleFloat<'a>>,
    /// The largest magnitude anywhere in the chain. A point has none, as it is computed just as the value is.
    peak: Option<SingleFloat<'a>>,
}

impl<'a> DoubleBounds<'a> {
    /// Starts a chain.
    pub fn new(interval: Interval<DoubleFloat<'a>>) -> Self {
        Self { interval, peak: (!interval.is_point()).then(|| interval.magnitude()) }
    }

    /// Applies a basic operation.
    pub fn basic(op: Basic, args: &[Self]) -> Self {
        let intervals: Vec<_> = args.iter().map(|arg| arg.interval).collect();
        let interval = Interval::basic(op, &intervals);
        if interval.is_point() {
            return Self { interval, peak: None };
        }
        let peak = match op {
            // An arm that is not chosen may not have been evaluated.
            Basic::Select => {
                let condition = intervals[0].map(DoubleFloat::to_single);
                let [if_one, if_zero] = [args[1], args[2]].map(|arm| Interval::point(arm.peak()));
                Interval::select(condition, if_one, if_zero).max.max(args[0].peak())
            }
            Basic::Neg | Basic::Abs | Basic::Floor | Basic::Sqrt => args[0].peak(),
            Basic::Min | Basic::Max | Basic::Less => args[0].peak().max(args[1].peak()),
            Basic::Add | Basic::Sub | Basic::Mul | Basic::Div => {
                args[0].peak().max(args[1].peak()).max(interval.magnitude())
            }
        };
        Self { interval, peak: Some(peak) }
    }

    /// The bounds for a reader of double-floats.
    pub fn to_double(self) -> Interval<DoubleFloat<'a>> {
        self.trusted_or(self.interval, self.interval.unbounded())
    }

    /// The bounds for a reader of single floats. `op` is the last operation in the chain.
    pub fn to_single(self, op: Basic) -> Interval<SingleFloat<'a>> {
        let rounded = self.interval.map(DoubleFloat::to_single);
        let widest = match op {
            Basic::Less => Interval { min: rounded.constant(0.0), max: rounded.constant(1.0) },
            _ => rounded.unbounded(),
        };
        self.trusted_or(rounded, widest)
    }

    fn peak(self) -> SingleFloat<'a> {
        let DoubleFloat { high, low } = self.interval.min;
        self.peak.unwrap_or_else(|| high.abs().max(low.abs()))
    }

    fn trusted_or<N: Number<'a>>(self, bounds: Interval<N>, widest: Interval<N>) -> Interval<N> {
        let Some(peak) = self.peak else { return bounds };
        Interval::select(Interval::point(peak.less(MAX_TRUSTED_MAGNITUDE)), bounds, widest)
    }
}
