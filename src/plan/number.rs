//! The two kinds of number on a plan's tape: one f32, and a pair whose sum keeps a far position true.

use super::Kernel;
use crate::constants::TINY;
use crate::program::{Basic, Expr};
use crate::simd::to_double_float;
use std::ops::{Add, Div, Mul, Neg, Sub};

pub type Narrow<'a> = Expr<'a, Kernel>;

/// A wide result is this close to the true one, as a share of its operands, with room to spare.
const WIDE_ROUNDING: f64 = 1.0 / (1u64 << 42) as f64;
/// The same for a narrow result that devices need not round correctly.
pub const NARROW_ROUNDING: f64 = 1.0 / (1u64 << 20) as f64;

pub trait Number<'a>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// How far this operation can be from monotone, as a share of the magnitudes in it.
    fn rounding(op: Basic) -> f64;
    fn of(narrow: Narrow<'a>) -> Self;
    fn rounded(self) -> Narrow<'a>;
    /// Whether the two are the same steps.
    fn is(self, other: Self) -> bool;
    /// Adds a margin that is far smaller than the number's operands were.
    fn nudged(self, by: Narrow<'a>) -> Self;
    fn chosen(condition: Narrow<'a>, if_one: Self, if_zero: Self) -> Self;
    fn less(self, other: Self) -> Narrow<'a>;
    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn sqrt(self) -> Self;
}

impl<'a> Number<'a> for Narrow<'a> {
    fn rounding(op: Basic) -> f64 {
        if matches!(op, Basic::Div | Basic::Sqrt) { NARROW_ROUNDING } else { 0.0 }
    }

    fn of(narrow: Self) -> Self {
        narrow
    }

    fn rounded(self) -> Self {
        self
    }

    fn is(self, other: Self) -> bool {
        self.id == other.id
    }

    fn nudged(self, by: Self) -> Self {
        self + by
    }

    fn chosen(condition: Self, if_one: Self, if_zero: Self) -> Self {
        condition.select(if_one, if_zero)
    }

    fn less(self, other: Self) -> Self {
        Expr::less(self, other)
    }

    fn min(self, other: Self) -> Self {
        Expr::min(self, other)
    }

    fn max(self, other: Self) -> Self {
        Expr::max(self, other)
    }

    fn abs(self) -> Self {
        Expr::abs(self)
    }

    fn floor(self) -> Self {
        Expr::floor(self)
    }

    fn sqrt(self) -> Self {
        Expr::sqrt(self)
    }
}

/// `high + low`. After a cancellation `low` may be the larger.
#[derive(Clone, Copy)]
pub struct Wide<'a> {
    pub high: Narrow<'a>,
    pub low: Narrow<'a>,
}

impl<'a> Wide<'a> {
    /// A constant on the same tape.
    pub fn number(self, value: f64) -> Self {
        let [high, low] = to_double_float(value).map(|part| self.high.number(part.into()));
        Self { high, low }
    }

    fn value(self) -> Option<f64> {
        Some(self.high.value()? + self.low.value()?)
    }

    fn sum(a: Narrow<'a>, b: Narrow<'a>) -> Self {
        let is_exact = a.value() == Some(0.0) || b.value() == Some(0.0);
        Self {
            high: a + b,
            low: if is_exact { a.number(0.0) } else { Narrow::intrinsic(Kernel::TwoSumError, &[a, b]) },
        }
    }

    /// The same number with all that fits in `high`.
    pub fn normalized(self) -> Self {
        Self::sum(self.high, self.low)
    }

    /// The arguments that a noise kernel takes for one axis.
    pub fn split(self) -> [Narrow<'a>; 2] {
        [Kernel::Cell, Kernel::Fraction].map(|part| Narrow::intrinsic(part, &[self.high, self.low]))
    }
}

impl Add for Wide<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self { low: sum.low + (self.low + other.low), ..sum }
    }
}

impl Neg for Wide<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for Wide<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Wide<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        // Other powers of two are left alone, so that noises of all sizes have steps of one shape and can share a loop.
        let is_exact = |factor: Self| factor.value().is_some_and(|value| [0.0, 0.5, 1.0].contains(&value.abs()));
        let low = match (is_exact(self), is_exact(other)) {
            (true, _) => self.high * other.low,
            (_, true) => self.low * other.high,
            _ => Narrow::intrinsic(Kernel::ProductLow, &[self.high, self.low, other.high, other.low]),
        };
        Self { high: self.high * other.high, low }
    }
}

impl Div for Wide<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if let Some(divisor) = other.value().filter(|divisor| (1e-20..1e20).contains(&divisor.abs())) {
            return self * self.number(1.0 / divisor);
        }
        let divisor = other.rounded();
        let high = self.rounded() / divisor;
        Self { high, low: (self - other * Self::of(high)).rounded() / divisor }
    }
}

impl<'a> Number<'a> for Wide<'a> {
    fn rounding(_: Basic) -> f64 {
        WIDE_ROUNDING
    }

    fn of(narrow: Narrow<'a>) -> Self {
        Self { high: narrow, low: narrow.number(0.0) }
    }

    fn rounded(self) -> Narrow<'a> {
        self.high + self.low
    }

    fn is(self, other: Self) -> bool {
        self.high.is(other.high) && self.low.is(other.low)
    }

    fn nudged(self, by: Narrow<'a>) -> Self {
        Self { low: self.low + by, ..self }
    }

    fn chosen(condition: Narrow<'a>, if_one: Self, if_zero: Self) -> Self {
        Self { high: condition.select(if_one.high, if_zero.high), low: condition.select(if_one.low, if_zero.low) }
    }

    fn less(self, other: Self) -> Narrow<'a> {
        // The high parts' difference is exact whenever the low parts matter.
        (self.high - other.high).less(other.low - self.low)
    }

    fn min(self, other: Self) -> Self {
        Self::chosen(self.less(other), self, other)
    }

    fn max(self, other: Self) -> Self {
        Self::chosen(self.less(other), other, self)
    }

    fn abs(self) -> Self {
        Self::chosen(self.rounded().less(0.0), -self, self)
    }

    /// What falls short of a whole number by rounding alone counts as that number, so 6 / 3 floors to 2 everywhere.
    fn floor(self) -> Self {
        let Self { high, low } = self.normalized();
        let nearest = (high + 0.5).floor();
        let allowance = (high.abs() * WIDE_ROUNDING).min(1.0 / 1024.0);
        Self::sum(nearest, (high - nearest + low + allowance).floor())
    }

    fn sqrt(self) -> Self {
        let high = self.rounded().max(0.0).sqrt();
        let correction = (self - Self::of(high) * Self::of(high)).rounded() / (high + high).max(f64::from(TINY));
        Self { high, low: high.greater(0.0).select(correction, 0.0) }
    }
}
