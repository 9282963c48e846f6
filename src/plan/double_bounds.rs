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
    /// The largest magnitude anywhere in the chain. A point needs none, as it is computed just as the value is.
    chain_magnitude: Option<SingleFloat<'a>>,
}

impl<'a> DoubleBounds<'a> {
    /// Starts a chain.
    pub fn new(interval: Interval<DoubleFloat<'a>>) -> Self {
        let chain_magnitude = if interval.is_point() { None } else { Some(interval.magnitude()) };
        Self { interval, chain_magnitude }
    }

    /// Applies a basic operation.
    pub fn basic(op: Basic, args: &[Self]) -> Self {
        let intervals: Vec<_> = args.iter().map(|arg| arg.interval).collect();
        let interval = Interval::basic(op, &intervals);
        if interval.is_point() {
            return Self { interval, chain_magnitude: None };
        }
        let of_arg = |index: usize| args[index].largest_magnitude();
        let chain_magnitude = match op {
            Basic::Select => {
                // An arm that is not chosen may not have been evaluated, so only those that can be chosen count.
                let condition = intervals[0].map(DoubleFloat::to_single);
                let if_one = Interval::point(of_arg(1));
                let if_zero = Interval::point(of_arg(2));
                let of_chosen_arms = Interval::select(condition, if_one, if_zero).max;
                of_chosen_arms.max(of_arg(0))
            }
            Basic::Neg | Basic::Abs | Basic::Floor | Basic::Sqrt => of_arg(0),
            Basic::Min | Basic::Max | Basic::Less => of_arg(0).max(of_arg(1)),
            Basic::Add | Basic::Sub | Basic::Mul | Basic::Div => of_arg(0).max(of_arg(1)).max(interval.magnitude()),
        };
        Self { interval, chain_magnitude: Some(chain_magnitude) }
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

    /// The magnitude that this passes on to a step that reads it: its chain's, or that of a point's larger part.
    fn largest_magnitude(self) -> SingleFloat<'a> {
        let DoubleFloat { high, low } = self.interval.min;
        self.chain_magnitude.unwrap_or_else(|| high.abs().max(low.abs()))
    }

    /// `bounds` where the chain has stayed clear of overflow, and `widest` elsewhere.
    fn trusted_or<N: Number<'a>>(self, bounds: Interval<N>, widest: Interval<N>) -> Interval<N> {
        let Some(magnitude) = self.chain_magnitude else { return bounds };
        let is_trusted = Interval::point(magnitude.less(MAX_TRUSTED_MAGNITUDE));
        Interval::select(is_trusted, bounds, widest)
    }
}
