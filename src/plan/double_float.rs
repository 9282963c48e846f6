//! Double-float arithmetic, written to a plan's tape.
//!
//! A *double-float* is an unevaluated sum of two f32, a *high part* and a *low part*. It holds about 48 bits, which is
//! enough for a position far from the origin, on devices that have no f64. An operation rounds the high part as usual,
//! and adds the rounding error to the low part.

use super::kernel::Kernel;
use super::number::{Number, SingleFloat};
use crate::constants::TINY;
use crate::program::Basic;
use crate::simd::to_double_float;
use std::ops::{Add, Div, Mul, Neg, Range, Sub};

/// A generous bound on the error of a double-float result, as a fraction of its operands.
const DOUBLE_FLOAT_ERROR: f64 = 1.0 / (1u64 << 42) as f64;
/// The most by which a number may fall short of a whole number, and still be floored to it.
const MAX_FLOOR_TOLERANCE: f64 = 1.0 / 1024.0;
/// A constant divisor of such a magnitude has a reciprocal whose parts neither overflow nor underflow.
const INVERTIBLE_MAGNITUDES: Range<f64> = 1e-20..1e20;

/// The number `high + low`. It is not kept normalised, so after a cancellation `low` may be the larger.
#[derive(Clone, Copy)]
pub struct DoubleFloat<'a> {
    pub high: SingleFloat<'a>,
    pub low: SingleFloat<'a>,
}

/// A number as the nearest whole number and the rest, which is how a noise kernel takes each axis.
pub struct CellAndFraction<'a> {
    /// The bits of an i32, which are of no use in arithmetic.
    pub cell: SingleFloat<'a>,
    /// The rest, from -0.5 to 0.5.
    pub fraction: SingleFloat<'a>,
}

impl<'a> DoubleFloat<'a> {
    /// A constant on the same tape.
    pub fn number(self, value: f64) -> Self {
        let [high, low] = to_double_float(value).map(|part| self.high.number(part.into()));
        Self { high, low }
    }

    /// The number's value, if it is a constant.
    fn value(self) -> Option<f64> {
        Some(self.high.value()? + self.low.value()?)
    }

    /// The exact sum of two f32, by Knuth's TwoSum.
    fn two_sum(a: SingleFloat<'a>, b: SingleFloat<'a>) -> Self {
        let high = a + b;
        let adds_zero = a.value() == Some(0.0) || b.value() == Some(0.0);
        let low = if adds_zero { a.number(0.0) } else { SingleFloat::intrinsic(Kernel::TwoSumError, &[a, b]) };
        Self { high, low }
    }

    /// The same number, with as much of it in the high part as fits there.
    pub fn normalized(self) -> Self {
        Self::two_sum(self.high, self.low)
    }

    pub fn cell_and_fraction(self) -> CellAndFraction<'a> {
        let cell = SingleFloat::intrinsic(Kernel::Cell, &[self.high, self.low]);
        let fraction = SingleFloat::intrinsic(Kernel::Fraction, &[self.high, self.low]);
        CellAndFraction { cell, fraction }
    }

    /// Whether this is one of the constants by which a product is known to need no rounding.
    ///
    /// Other powers of two are left out, so that noises of all sizes have steps of one shape and can share a loop.
    fn is_exact_factor(self) -> bool {
        self.value().is_some_and(|value| [0.0, 0.5, 1.0].contains(&value.abs()))
    }
}

impl Add for DoubleFloat<'_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::two_sum(self.high, other.high);
        Self { high: sum.high, low: sum.low + (self.low + other.low) }
    }
}

impl Neg for DoubleFloat<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { high: -self.high, low: -self.low }
    }
}

impl Sub for DoubleFloat<'_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for DoubleFloat<'_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let low = if self.is_exact_factor() {
            self.high * other.low
        } else if other.is_exact_factor() {
            self.low * other.high
        } else {
            SingleFloat::intrinsic(Kernel::ProductLow, &[self.high, self.low, other.high, other.low])
        };
        Self { high: self.high * other.high, low }
    }
}

impl Div for DoubleFloat<'_> {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        if let Some(divisor) = other.value()
            && INVERTIBLE_MAGNITUDES.contains(&divisor.abs())
        {
            return self * self.number(1.0 / divisor);
        }
        // Long division: the low part is the quotient of what the high part leaves.
        let divisor = other.to_single();
        let high = self.to_single() / divisor;
        let remainder = self - other * Self::from_single(high);
        Self { high, low: remainder.to_single() / divisor }
    }
}

impl<'a> Number<'a> for DoubleFloat<'a> {
    fn relative_margin(_: Basic) -> f64 {
        DOUBLE_FLOAT_ERROR
    }

    fn from_single(value: SingleFloat<'a>) -> Self {
        Self { high: value, low: value.number(0.0) }
    }

    fn to_single(self) -> SingleFloat<'a> {
        self.high + self.low
    }

    fn is_identical_to(self, other: Self) -> bool {
        self.high.is_identical_to(other.high) && self.low.is_identical_to(other.low)
    }

    fn add_margin(self, margin: SingleFloat<'a>) -> Self {
        Self { high: self.high, low: self.low + margin }
    }

    fn select(condition: SingleFloat<'a>, if_one: Self, if_zero: Self) -> Self {
        Self { high: condition.select(if_one.high, if_zero.high), low: condition.select(if_one.low, if_zero.low) }
    }

    fn less(self, other: Self) -> SingleFloat<'a> {
        // The high parts' difference is exact whenever the low parts matter.
        (self.high - other.high).less(other.low - self.low)
    }

    fn min(self, other: Self) -> Self {
        Self::select(self.less(other), self, other)
    }

    fn max(self, other: Self) -> Self {
        Self::select(self.less(other), other, self)
    }

    fn abs(self) -> Self {
        let is_negative = self.to_single().less(0.0);
        Self::select(is_negative, -self, self)
    }

    /// What falls short of a whole number by rounding alone counts as that number, so 6 / 3 floors to 2 everywhere.
    fn floor(self) -> Self {
        let Self { high, low } = self.normalized();
        let nearest = (high + 0.5).floor();
        let tolerance = (high.abs() * DOUBLE_FLOAT_ERROR).min(MAX_FLOOR_TOLERANCE);
        let rest = high - nearest + low + tolerance;
        Self::two_sum(nearest, rest.floor())
    }

    /// The low part is the correction of one Newton step from the f32 root.
    fn sqrt(self) -> Self {
        let high = self.to_single().max(0.0).sqrt();
        let residual = self - Self::from_single(high) * Self::from_single(high);
        let correction = residual.to_single() / (high + high).max(f64::from(TINY));
        Self { high, low: high.greater(0.0).select(correction, 0.0) }
    }
}
