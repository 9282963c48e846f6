//! The operations of a plan beyond basic arithmetic. Each has a twin in `cpu/` and in `shaders/`.

use crate::assets::{Segments, Shared, Table};
use crate::noise::{Basis, Fold, Measure};
use crate::program::{Axes, Intrinsic, StepId};

/// A value that is put into a slot before its stage runs. `part` is 0 for a high part and 1 for a low one, and `end`
/// is 0 for the least value and 1 for the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    Uniform { step: StepId, part: usize },
    Coordinate { axis: usize, end: usize, part: usize },
    ColumnRange { step: StepId, end: usize },
}

/// Some of a plan's octaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OctaveRange {
    pub first: usize,
    pub count: usize,
    /// Whether they have a period.
    pub repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Input(Input),
    /// What rounding takes from `a + b`.
    TwoSumError,
    /// The low part of a product. Takes the high and low part of each factor.
    ProductLow,
    /// The power of two that `Mantissa` divides by.
    Exponent,
    /// From 1 to 2 in magnitude.
    Mantissa,
    /// Takes a whole number from -127, which gives 0, to 127.
    PowerOfTwo,
    /// The nearest whole number to a high and a low part, as the bits of an i32. Only noise reads it.
    Cell,
    /// What `Cell` leaves: -0.5 to 0.5.
    Fraction,
    /// Takes a cell and a fraction for each axis. With a radius after them, it gives the middle of a ball's values.
    Fractal(Basis, Fold, OctaveRange),
    /// How far from that middle the values within a radius can lie.
    Spread(OctaveRange),
    /// Takes a cell and a fraction for each axis, and the jitter.
    Cellular(Measure, OctaveRange),
    Mandelbrot(u32),
    /// Takes a column and a row, both within the table.
    Fetch(Shared<Table>),
    /// The row of the nearest segment, and the first of them in a tie. Takes the high and low parts of x and z.
    NearestSegment(Shared<Segments>),
}

impl Kernel {
    /// The most times that its loops can repeat in one call.
    pub fn max_loop_iterations(&self) -> usize {
        match self {
            Self::Fractal(_, _, octaves) | Self::Spread(octaves) => octaves.count + 2,
            Self::Cellular(..) => 6 * 6 * 6,
            Self::Mandelbrot(iterations) => *iterations as usize + 1,
            Self::NearestSegment(segments) => 2 * segments.leaves() + 1,
            _ => 0,
        }
    }

    /// About how many arithmetic operations a typical call takes.
    pub fn cost(&self) -> usize {
        match self {
            Self::Fractal(basis, _, octaves) => octaves.count * if basis.dimensions() == 2 { 80 } else { 160 },
            Self::Cellular(..) => 1000,
            Self::Mandelbrot(iterations) => 10 * *iterations as usize,
            Self::NearestSegment(_) => 3000,
            _ => 10,
        }
    }
}

impl Intrinsic for Kernel {
    fn axes(&self) -> Axes {
        match *self {
            Self::Input(Input::Coordinate { axis, .. }) => Axes::of(axis),
            Self::Input(Input::ColumnRange { .. }) => Axes::XZ,
            _ => Axes::NONE,
        }
    }

    fn round(value: f64) -> f64 {
        crate::simd::sanitized(value).into()
    }
}
