//! Interval arithmetic, written to a tape.
//!
//! A span holds every value that the plan *computes* within a box, rounding included. Rounding to nearest is monotone,
//! so narrow sums and products need no margin.

use super::number::{Narrow, Number};
use crate::program::Basic;

#[derive(Clone, Copy)]
pub struct Interval<N> {
    pub min: N,
    pub max: N,
}

impl<N: Copy> Interval<N> {
    pub fn point(value: N) -> Self {
        Self { min: value, max: value }
    }

    /// Applies a function that never falls.
    pub fn map<M>(self, rising: impl Fn(N) -> M) -> Interval<M> {
        Interval { min: rising(self.min), max: rising(self.max) }
    }

    pub fn ends(self) -> [N; 2] {
        [self.min, self.max]
    }
}

impl<'a, N: Number<'a>> Interval<N> {
    pub fn is_point(self) -> bool {
        self.min.is(self.max)
    }

    pub fn hull(values: impl IntoIterator<Item = N>) -> Self {
        let join = |a: Self, b: Self| Self { min: a.min.min(b.min), max: a.max.max(b.max) };
        values.into_iter().map(Self::point).reduce(join).expect("a hull has a value")
    }

    pub fn widened(self, margin: Narrow<'a>) -> Self {
        Self { min: self.min.nudged(-margin), max: self.max.nudged(margin) }
    }

    /// Widens each end by a share of itself.
    pub fn loosened(self, share: f64) -> Self {
        let margin = |end: N| end.rounded().abs() * share;
        Self { min: self.min.nudged(-margin(self.min)), max: self.max.nudged(margin(self.max)) }
    }

    pub fn magnitude(self) -> Narrow<'a> {
        (-self.min.rounded()).max(self.max.rounded())
    }

    /// The middle, and half the width.
    pub fn ball(self) -> (N, Narrow<'a>) {
        if self.is_point() {
            return (self.min, self.min.rounded().number(0.0));
        }
        let half = N::of(self.min.rounded().number(0.5));
        let radius = (self.max * half - self.min * half).rounded();
        (self.min + N::of(radius), radius)
    }

    pub fn basic(op: Basic, args: &[Self]) -> Self {
        let (a, b) = (args[0], args[args.len().min(2) - 1]);
        if args.iter().all(|arg| arg.is_point()) {
            return Self::point(on_points(op, a.min, b.min, args[args.len() - 1].min));
        }
        let rounding = N::rounding(op);
        match op {
            Basic::Add => Self { min: a.min + b.min, max: a.max + b.max }.widened(a.sum_margin(b)),
            Basic::Sub => Self { min: a.min - b.max, max: a.max - b.min }.widened(a.sum_margin(b)),
            Basic::Mul if a.is_point() => b.scaled(a.min, N::mul).loosened(rounding),
            Basic::Mul if b.is_point() => a.scaled(b.min, N::mul).loosened(rounding),
            Basic::Mul if a.min.is(b.min) && a.max.is(b.max) => a.abs().map(|end| end * end).loosened(rounding),
            Basic::Mul => a.corners(b, N::mul).loosened(rounding),
            Basic::Div if b.is_point() => a.scaled(b.min, N::div).loosened(rounding),
            Basic::Div => a.over(b).loosened(rounding),
            Basic::Min => Self { min: a.min.min(b.min), max: a.max.min(b.max) },
            Basic::Max => Self { min: a.min.max(b.min), max: a.max.max(b.max) },
            Basic::Less => Self { min: N::of(a.max.less(b.min)), max: N::of(a.min.less(b.max)) },
            Basic::Neg => Self { min: -a.max, max: -a.min },
            Basic::Abs => a.abs(),
            Basic::Floor => a.map(N::floor),
            Basic::Sqrt => a.map(|end| end.max(a.constant(0.0)).sqrt()).loosened(rounding),
            Basic::Select => Self::select(a.map(N::rounded), b, args[2]),
        }
    }

    pub fn select(condition: Interval<Narrow<'a>>, if_one: Self, if_zero: Self) -> Self {
        let end = |one: N, zero: N, either: fn(N, N) -> N| match condition.is_point() {
            true => N::chosen(condition.min, one, zero),
            false => N::chosen(condition.min, one, N::chosen(condition.max, either(one, zero), zero)),
        };
        Self { min: end(if_one.min, if_zero.min, N::min), max: end(if_one.max, if_zero.max, N::max) }
    }

    pub fn constant(self, value: f64) -> N {
        N::of(self.min.rounded().number(value))
    }

    fn sum_margin(self, other: Self) -> Narrow<'a> {
        self.magnitude().max(other.magnitude()) * N::rounding(Basic::Add)
    }

    fn abs(self) -> Self {
        Self { min: self.min.max(-self.max).max(self.constant(0.0)), max: self.max.max(-self.min) }
    }

    fn scaled(self, factor: N, op: fn(N, N) -> N) -> Self {
        let is_negative = factor.rounded().less(0.0);
        let flipped = Self::select(Interval::point(is_negative), Self { min: self.max, max: self.min }, self);
        flipped.map(|end| op(end, factor))
    }

    pub fn corners(self, other: Self, op: impl Fn(N, N) -> N) -> Self {
        Self::hull([op(self.min, other.min), op(self.min, other.max), op(self.max, other.min), op(self.max, other.max)])
    }

    fn over(self, divisor: Self) -> Self {
        let avoids_zero = Interval::point(divisor.min.rounded().greater(0.0).max(divisor.max.rounded().less(0.0)));
        let safe = Self::select(avoids_zero, divisor, Self::point(self.constant(1.0)));
        let anything = Self { min: self.constant(f32::MIN.into()), max: self.constant(f32::MAX.into()) };
        Self::select(avoids_zero, self.corners(safe, N::div), anything)
    }
}

fn on_points<'a, N: Number<'a>>(op: Basic, a: N, b: N, c: N) -> N {
    match op {
        Basic::Add => a + b,
        Basic::Sub => a - b,
        Basic::Mul => a * b,
        Basic::Div => a / b,
        Basic::Min => a.min(b),
        Basic::Max => a.max(b),
        Basic::Less => N::of(a.less(b)),
        Basic::Neg => -a,
        Basic::Abs => a.abs(),
        Basic::Floor => a.floor(),
        Basic::Sqrt => a.sqrt(),
        Basic::Select => N::chosen(a.rounded(), b, c),
    }
}
