//! What interval arithmetic needs of a number on a plan's tape, and the simpler of the two kinds: a single f32.
//!
//! The other kind is the double-float. Operators on either kind compute nothing: they push steps.

use super::kernel::Kernel;
use crate::program::{Basic, Expr};
use std::ops::{Add, Div, Mul, Neg, Sub};

/// One f32 on a plan's tape.
pub type SingleFloat<'a> = Expr<'a, Kernel>;

/// A generous bound on the relative error of an f32 result that is not correctly rounded, such as a device's quotient.
pub const SINGLE_FLOAT_ERROR: f64 = 1.0 / (1u64 << 20) as f64;

/// A single float or a double-float.
pub trait Number<'a>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    /// How far rounding can take an operation from being monotone, as a fraction of the magnitudes in it.
    ///
    /// An interval's ends must be moved apart by this much.
    fn relative_margin(op: Basic) -> f64;

    fn from_single(value: SingleFloat<'a>) -> Self;

    /// The number, rounded to one f32.
    fn to_single(self) -> SingleFloat<'a>;

    /// Whether the two are the same steps of the tape, and so are equal everywhere.
    fn is_identical_to(self, other: Self) -> bool;

    /// Adds a margin of either sign. The margin must be far smaller than the number's operands were.
    fn add_margin(self, margin: SingleFloat<'a>) -> Self;

    /// Chooses between two numbers by a condition that is 1 or 0.
    fn select(condition: SingleFloat<'a>, if_one: Self, if_zero: Self) -> Self;

    /// 1 where `self < other`, and 0 elsewhere.
    fn less(self, other: Self) -> SingleFloat<'a>;

    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
    fn abs(self) -> Self;
    fn floor(self) -> Self;
    fn sqrt(self) -> Self;
}

impl<'a> Number<'a> for SingleFloat<'a> {
    fn relative_margin(op: Basic) -> f64 {
        match op {
            // Devices need not round these correctly.
            Basic::Div | Basic::Sqrt => SINGLE_FLOAT_ERROR,
            // These are rounded to nearest, which is monotone.
            Basic::Add | Basic::Sub | Basic::Mul => 0.0,
            // These are exact.
            Basic::Min | Basic::Max | Basic::Less | Basic::Neg | Basic::Abs | Basic::Floor | Basic::Select => 0.0,
        }
    }

    fn from_single(value: Self) -> Self {
        value
    }

    fn to_single(self) -> Self {
        self
    }

    fn is_identical_to(self, other: Self) -> bool {
        self.id == other.id
    }

    fn add_margin(self, margin: Self) -> Self {
        self + margin
    }

    fn select(condition: Self, if_one: Self, if_zero: Self) -> Self {
        Expr::select(condition, if_one, if_zero)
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
