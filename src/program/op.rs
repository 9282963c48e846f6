//! The operations that a tape can hold: constants, basic arithmetic, and the intrinsics of that kind of tape.

use super::Axes;
use std::hash::Hash;

/// One operation, on a tape whose intrinsics are `I`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op<I> {
    /// An f64, stored as its bits so that it can be hashed.
    Constant(u64),
    Basic(Basic),
    Intrinsic(I),
}

/// The operations that one kind of tape has beyond [`Basic`] arithmetic.
pub trait Intrinsic: Clone + Eq + Hash {
    /// The axes that the operation depends on by itself, whatever its arguments are.
    fn axes(&self) -> Axes;

    /// Rounds a constant to the precision of this kind of tape.
    fn round(value: f64) -> f64;
}

/// The arithmetic that every tape has. Results saturate at the largest f32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Basic {
    Add,
    Sub,
    Mul,
    /// A quotient. Earlier steps must keep the divisor from being 0.
    Div,
    Min,
    Max,
    /// A comparison, which gives 1 if the first argument is less than the second, and 0 otherwise.
    Less,
    Neg,
    Abs,
    Floor,
    /// A square root. Earlier steps must keep the argument from being negative.
    Sqrt,
    /// The second argument if the first is 1, or the third if the first is 0.
    Select,
}

impl Basic {
    /// Evaluates the operation in f64.
    pub fn apply(self, args: &[f64]) -> f64 {
        let result = match self {
            Self::Add => args[0] + args[1],
            Self::Sub => args[0] - args[1],
            Self::Mul => args[0] * args[1],
            Self::Div => args[0] / args[1],
            Self::Min => args[0].min(args[1]),
            Self::Max => args[0].max(args[1]),
            Self::Less => f64::from(args[0] < args[1]),
            Self::Neg => -args[0],
            Self::Abs => args[0].abs(),
            Self::Floor => args[0].floor(),
            Self::Sqrt => args[0].sqrt(),
            Self::Select if args[0] != 0.0 => args[1],
            Self::Select => args[2],
        };
        result.clamp(f32::MIN.into(), f32::MAX.into())
    }
}
