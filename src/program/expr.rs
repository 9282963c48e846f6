//! Writes steps to a tape with ordinary operators.

use super::tape::{Axes, Basic, Intrinsic, Op, StepId, Tape};
use std::cell::RefCell;

/// A value on a tape that is being written.
#[expect(missing_debug_implementations, reason = "only `f64`'s operators make it reachable")]
pub struct Expr<'a, S> {
    pub tape: &'a RefCell<Tape<S>>,
    pub id: StepId,
}

impl<S> Clone for Expr<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Expr<'_, S> {}

/// An expression or a plain number.
pub trait Operand<'a, S>: Copy {
    fn beside(self, other: Expr<'a, S>) -> Expr<'a, S>;
}

impl<'a, S> Operand<'a, S> for Expr<'a, S> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a, S: Intrinsic> Operand<'a, S> for f64 {
    fn beside(self, other: Expr<'a, S>) -> Expr<'a, S> {
        Expr::constant(other.tape, self)
    }
}

impl<'a, S: Intrinsic> Expr<'a, S> {
    pub fn constant(tape: &'a RefCell<Tape<S>>, value: f64) -> Self {
        Self { tape, id: tape.borrow_mut().constant(value) }
    }

    pub fn new(tape: &'a RefCell<Tape<S>>, op: Op<S>, args: &[Self]) -> Self {
        Self { tape, id: tape.borrow_mut().push(op, args.iter().map(|arg| arg.id).collect()) }
    }

    /// A special operation on at least one argument.
    pub fn intrinsic(op: S, args: &[Self]) -> Self {
        Self::new(args[0].tape, Op::Intrinsic(op), args)
    }

    pub fn basic(op: Basic, args: &[Self]) -> Self {
        Self::new(args[0].tape, Op::Basic(op), args)
    }

    /// A constant on the same tape.
    pub fn number(self, value: f64) -> Self {
        value.beside(self)
    }

    pub fn value(self) -> Option<f64> {
        self.tape.borrow().value(self.id)
    }

    pub fn axes(self) -> Axes {
        self.tape.borrow().steps[self.id.index()].axes
    }

    pub fn min(self, other: impl Operand<'a, S>) -> Self {
        Self::basic(Basic::Min, &[self, other.beside(self)])
    }

    pub fn max(self, other: impl Operand<'a, S>) -> Self {
        Self::basic(Basic::Max, &[self, other.beside(self)])
    }

    pub fn clamp(self, low: impl Operand<'a, S>, high: impl Operand<'a, S>) -> Self {
        self.max(low).min(high)
    }

    pub fn less(self, other: impl Operand<'a, S>) -> Self {
        Self::basic(Basic::Less, &[self, other.beside(self)])
    }

    pub fn greater(self, other: impl Operand<'a, S>) -> Self {
        other.beside(self).less(self)
    }

    /// `self` is 1 or 0.
    pub fn select(self, if_one: impl Operand<'a, S>, if_zero: impl Operand<'a, S>) -> Self {
        Self::basic(Basic::Select, &[self, if_one.beside(self), if_zero.beside(self)])
    }

    pub fn abs(self) -> Self {
        Self::basic(Basic::Abs, &[self])
    }

    pub fn floor(self) -> Self {
        Self::basic(Basic::Floor, &[self])
    }

    pub fn sqrt(self) -> Self {
        Self::basic(Basic::Sqrt, &[self])
    }

    /// The polynomial with these coefficients, lowest power first.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients.iter().rfold(self.number(0.0), |sum, &coefficient| sum * self + coefficient)
    }
}

impl<S: Intrinsic> std::ops::Neg for Expr<'_, S> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::basic(Basic::Neg, &[self])
    }
}

macro_rules! operators {
    ($($name:ident::$method:ident),+) => {$(
        impl<'a, S: Intrinsic, R: Operand<'a, S>> std::ops::$name<R> for Expr<'a, S> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                Self::basic(Basic::$name, &[self, other.beside(self)])
            }
        }

        impl<'a, S: Intrinsic> std::ops::$name<Expr<'a, S>> for f64 {
            type Output = Expr<'a, S>;

            fn $method(self, other: Expr<'a, S>) -> Expr<'a, S> {
                Expr::basic(Basic::$name, &[self.beside(other), other])
            }
        }
    )+};
}

operators!(Add::add, Sub::sub, Mul::mul, Div::div);
