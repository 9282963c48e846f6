//! Writes steps to a tape by operator overloading: `(a + b) * 2.0` computes nothing, and pushes up to three steps.
//!
//! Steps are pushed in Rust's order of evaluation. That order decides their numbers, and so the text of a shader.

use super::{Axes, Basic, Intrinsic, Op, StepId, Tape};
use std::cell::RefCell;

/// A handle to one step of a tape that is being written.
#[expect(missing_debug_implementations, reason = "only `f64`'s operators make it reachable")]
pub struct Expr<'a, I> {
    pub tape: &'a RefCell<Tape<I>>,
    pub id: StepId,
}

// A derive would require `I: Copy`.
impl<I> Clone for Expr<'_, I> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<I> Copy for Expr<'_, I> {}

/// An argument of an operator: either an expression, or a plain number that becomes a constant.
pub trait Operand<'a, I>: Copy {
    /// The operand as an expression on the same tape as `other`.
    fn on_tape_of(self, other: Expr<'a, I>) -> Expr<'a, I>;
}

impl<'a, I> Operand<'a, I> for Expr<'a, I> {
    fn on_tape_of(self, _: Self) -> Self {
        self
    }
}

impl<'a, I: Intrinsic> Operand<'a, I> for f64 {
    fn on_tape_of(self, other: Expr<'a, I>) -> Expr<'a, I> {
        Expr::constant(other.tape, self)
    }
}

impl<'a, I: Intrinsic> Expr<'a, I> {
    pub fn constant(tape: &'a RefCell<Tape<I>>, value: f64) -> Self {
        Self { tape, id: tape.borrow_mut().constant(value) }
    }

    /// Pushes any operation. Unlike [`Expr::intrinsic`] and [`Expr::basic`], it needs no argument to find the tape.
    pub fn new(tape: &'a RefCell<Tape<I>>, op: Op<I>, args: &[Self]) -> Self {
        let args = args.iter().map(|arg| arg.id).collect();
        Self { tape, id: tape.borrow_mut().push(op, args) }
    }

    /// Pushes an intrinsic that has at least one argument.
    pub fn intrinsic(op: I, args: &[Self]) -> Self {
        Self::new(args[0].tape, Op::Intrinsic(op), args)
    }

    /// Pushes a basic operation.
    pub fn basic(op: Basic, args: &[Self]) -> Self {
        Self::new(args[0].tape, Op::Basic(op), args)
    }

    /// A constant on the same tape.
    pub fn number(self, value: f64) -> Self {
        value.on_tape_of(self)
    }

    /// The expression's value, if it is a constant.
    pub fn value(self) -> Option<f64> {
        self.tape.borrow().value(self.id)
    }

    /// The axes that the expression depends on.
    pub fn axes(self) -> Axes {
        self.tape.borrow().steps[self.id.index()].axes
    }

    pub fn min(self, other: impl Operand<'a, I>) -> Self {
        Self::basic(Basic::Min, &[self, other.on_tape_of(self)])
    }

    pub fn max(self, other: impl Operand<'a, I>) -> Self {
        Self::basic(Basic::Max, &[self, other.on_tape_of(self)])
    }

    pub fn clamp(self, low: impl Operand<'a, I>, high: impl Operand<'a, I>) -> Self {
        self.max(low).min(high)
    }

    /// 1 where `self < other`, and 0 elsewhere.
    pub fn less(self, other: impl Operand<'a, I>) -> Self {
        Self::basic(Basic::Less, &[self, other.on_tape_of(self)])
    }

    /// 1 where `self > other`, and 0 elsewhere.
    pub fn greater(self, other: impl Operand<'a, I>) -> Self {
        other.on_tape_of(self).less(self)
    }

    /// Chooses between two values. `self` is the condition, and must be 1 or 0.
    pub fn select(self, if_one: impl Operand<'a, I>, if_zero: impl Operand<'a, I>) -> Self {
        Self::basic(Basic::Select, &[self, if_one.on_tape_of(self), if_zero.on_tape_of(self)])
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

    /// The polynomial with these coefficients, lowest power first, by Horner's rule.
    pub fn polynomial(self, coefficients: &[f64]) -> Self {
        let mut sum = self.number(0.0);
        for &coefficient in coefficients.iter().rev() {
            sum = sum * self + coefficient;
        }
        sum
    }
}

impl<I: Intrinsic> std::ops::Neg for Expr<'_, I> {
    type Output = Self;

    fn neg(self) -> Self {
        Self::basic(Basic::Neg, &[self])
    }
}

/// Implements `expression op operand` and `f64 op expression`. Each trait has the name of its case of [`Basic`].
macro_rules! binary_operators {
    ($($name:ident::$method:ident),+) => {$(
        impl<'a, I: Intrinsic, R: Operand<'a, I>> std::ops::$name<R> for Expr<'a, I> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                Self::basic(Basic::$name, &[self, other.on_tape_of(self)])
            }
        }

        impl<'a, I: Intrinsic> std::ops::$name<Expr<'a, I>> for f64 {
            type Output = Expr<'a, I>;

            fn $method(self, other: Expr<'a, I>) -> Expr<'a, I> {
                Expr::basic(Basic::$name, &[self.on_tape_of(other), other])
            }
        }
    )+};
}

binary_operators!(Add::add, Sub::sub, Mul::mul, Div::div);
