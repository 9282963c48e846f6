//! Interval arithmetic, written to a plan's tape.
//!
//! An interval holds every value that the plan of values *computes* within a box, rounding included. Rounding to
//! nearest is monotone, so sums and products of single floats need no margin. Other results are widened a little.
//!
//! A *point* is an interval whose ends are the same steps. That is known while the plan is written, so arithmetic on
//! points pushes only the steps of plain arithmetic.

use super::number::{Number, SingleFloat};
use crate::program::Basic;

/// A closed interval of single floats or double-floats.
#[derive(Clone, Copy)]
pub struct Interval<N> {
    pub min: N,
    pub max: N,
}

/// An interval in midpoint-radius form.
#[derive(Clone, Copy)]
pub struct Ball<'a, N> {
    pub center: N,
    pub radius: SingleFloat<'a>,
}

impl<N: Copy> Interval<N> {
    pub fn point(value: N) -> Self {
        Self { min: value, max: value }
    }

    /// Applies a function to each end. The function must never decrease.
    pub fn map<M>(self, function: impl Fn(N) -> M) -> Interval<M> {
        Interval { min: function(self.min), max: function(self.max) }
    }

    pub fn ends(self) -> [N; 2] {
        [self.min, self.max]
    }
}

impl<'a, N: Number<'a>> Interval<N> {
    pub fn is_point(self) -> bool {
        self.min.is_identical_to(self.max)
    }

    /// A constant on the same tape, rounded to one f32.
    pub fn constant(self, value: f64) -> N {
        N::from_single(self.min.to_single().number(value))
    }

    /// The interval of all finite numbers, on the same tape.
    pub fn unbounded(self) -> Self {
        Self { min: self.constant(f32::MIN.into()), max: self.constant(f32::MAX.into()) }
    }

    /// The smallest interval that holds all of some values. There must be at least one.
    pub fn hull(values: impl IntoIterator<Item = N>) -> Self {
        let mut values = values.into_iter();
        let mut hull = Self::point(values.next().expect("a hull has a value"));
        for value in values {
            hull = Self { min: hull.min.min(value), max: hull.max.max(value) };
        }
        hull
    }

    /// Bounds an operation whose extremes lie at the corners of the rectangle that the two intervals span.
    pub fn hull_of_corners(self, other: Self, op: impl Fn(N, N) -> N) -> Self {
        Self::hull([op(self.min, other.min), op(self.min, other.max), op(self.max, other.min), op(self.max, other.max)])
    }

    /// Moves each end outwards by a margin.
    pub fn widened(self, margin: SingleFloat<'a>) -> Self {
        Self { min: self.min.add_margin(-margin), max: self.max.add_margin(margin) }
    }

    /// Moves each end outwards by a fraction of its own magnitude.
    pub fn widened_by_fraction(self, fraction: f64) -> Self {
        let margin = |end: N| end.to_single().abs() * fraction;
        Self { min: self.min.add_margin(-margin(self.min)), max: self.max.add_margin(margin(self.max)) }
    }

    /// The largest absolute value in the interval.
    pub fn magnitude(self) -> SingleFloat<'a> {
        (-self.min.to_single()).max(self.max.to_single())
    }

    pub fn to_ball(self) -> Ball<'a, N> {
        if self.is_point() {
            return Ball { center: self.min, radius: self.min.to_single().number(0.0) };
        }
        // The ends are halved first, so that their difference cannot overflow.
        let half = self.constant(0.5);
        let radius = (self.max * half - self.min * half).to_single();
        Ball { center: self.min + N::from_single(radius), radius }
    }

    /// Applies a basic operation to intervals.
    pub fn basic(op: Basic, args: &[Self]) -> Self {
        if all_points(args) {
            return Self::point(Self::basic_on_points(op, args));
        }
        let margin = N::relative_margin(op);
        match op {
            Basic::Add => args[0].sum(args[1]),
            Basic::Sub => args[0].difference(args[1]),
            Basic::Mul => args[0].product(args[1]).widened_by_fraction(margin),
            Basic::Div => args[0].quotient(args[1]).widened_by_fraction(margin),
            Basic::Min => args[0].combine_ends(args[1], N::min),
            Basic::Max => args[0].combine_ends(args[1], N::max),
            Basic::Less => args[0].less(args[1]),
            Basic::Neg => Self { min: -args[0].max, max: -args[0].min },
            Basic::Abs => args[0].abs(),
            Basic::Floor => args[0].map(N::floor),
            Basic::Sqrt => args[0].sqrt().widened_by_fraction(margin),
            Basic::Select => Self::select(args[0].map(N::to_single), args[1], args[2]),
        }
    }

    fn basic_on_points(op: Basic, points: &[Self]) -> N {
        let arg = |index: usize| points[index].min;
        match op {
            Basic::Add => arg(0) + arg(1),
            Basic::Sub => arg(0) - arg(1),
            Basic::Mul => arg(0) * arg(1),
            Basic::Div => arg(0) / arg(1),
            Basic::Min => arg(0).min(arg(1)),
            Basic::Max => arg(0).max(arg(1)),
            Basic::Less => N::from_single(arg(0).less(arg(1))),
            Basic::Neg => -arg(0),
            Basic::Abs => arg(0).abs(),
            Basic::Floor => arg(0).floor(),
            Basic::Sqrt => arg(0).sqrt(),
            Basic::Select => N::select(arg(0).to_single(), arg(1), arg(2)),
        }
    }

    /// Chooses between two intervals. If the condition may be either 0 or 1, the result holds both.
    pub fn select(condition: Interval<SingleFloat<'a>>, if_one: Self, if_zero: Self) -> Self {
        let select_end = |if_one: N, if_zero: N, outermost: fn(N, N) -> N| {
            if condition.is_point() {
                return N::select(condition.min, if_one, if_zero);
            }
            // The max is tested last, so that it alone can gate the steps of `if_one`.
            let unless_always_zero = N::select(condition.min, if_one, outermost(if_one, if_zero));
            N::select(condition.max, unless_always_zero, if_zero)
        };
        Self { min: select_end(if_one.min, if_zero.min, N::min), max: select_end(if_one.max, if_zero.max, N::max) }
    }

    /// Applies an operation that never decreases in either argument.
    fn combine_ends(self, other: Self, op: fn(N, N) -> N) -> Self {
        Self { min: op(self.min, other.min), max: op(self.max, other.max) }
    }

    fn sum(self, other: Self) -> Self {
        let sum = self.combine_ends(other, N::add);
        sum.widened(self.sum_margin(other))
    }

    fn difference(self, other: Self) -> Self {
        let difference = Self { min: self.min - other.max, max: self.max - other.min };
        difference.widened(self.sum_margin(other))
    }

    /// The margin for a sum or difference. It scales with the operands, since the result may cancel to nothing.
    fn sum_margin(self, other: Self) -> SingleFloat<'a> {
        self.magnitude().max(other.magnitude()) * N::relative_margin(Basic::Add)
    }

    fn product(self, other: Self) -> Self {
        let is_square = self.min.is_identical_to(other.min) && self.max.is_identical_to(other.max);
        if self.is_point() {
            other.scaled(self.min, N::mul)
        } else if other.is_point() {
            self.scaled(other.min, N::mul)
        } else if is_square {
            self.abs().map(|end| end * end)
        } else {
            self.hull_of_corners(other, N::mul)
        }
    }

    fn quotient(self, divisor: Self) -> Self {
        if divisor.is_point() {
            return self.scaled(divisor.min, N::div);
        }
        let is_positive = divisor.min.to_single().greater(0.0);
        let is_negative = divisor.max.to_single().less(0.0);
        let excludes_zero = Interval::point(is_positive.max(is_negative));
        // Both arms of a select are evaluated, so even the unused quotient must not divide by 0.
        let safe_divisor = Self::select(excludes_zero, divisor, Self::point(self.constant(1.0)));
        Self::select(excludes_zero, self.hull_of_corners(safe_divisor, N::div), self.unbounded())
    }

    /// Multiplies or divides by one number. A negative one swaps the ends.
    fn scaled(self, factor: N, op: fn(N, N) -> N) -> Self {
        let is_negative = Interval::point(factor.to_single().less(0.0));
        let swapped = Self { min: self.max, max: self.min };
        Self::select(is_negative, swapped, self).map(|end| op(end, factor))
    }

    fn less(self, other: Self) -> Self {
        let is_always_less = N::from_single(self.max.less(other.min));
        let may_be_less = N::from_single(self.min.less(other.max));
        Self { min: is_always_less, max: may_be_less }
    }

    fn abs(self) -> Self {
        Self { min: self.min.max(-self.max).max(self.constant(0.0)), max: self.max.max(-self.min) }
    }

    fn sqrt(self) -> Self {
        // The argument is never negative, but its bounds may be.
        self.map(|end| end.max(self.constant(0.0)).sqrt())
    }
}

pub fn all_points<'a, N: Number<'a>>(intervals: &[Interval<N>]) -> bool {
    intervals.iter().all(|interval| interval.is_point())
}
