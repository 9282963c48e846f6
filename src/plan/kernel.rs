//! The intrinsics of a plan, which are its operations beyond basic arithmetic.
//!
//! Each is implemented twice, in `cpu/` and in `shaders/`. The matches here list every case, so that a new kernel does
//! not compile until it has a cost and a bound on its loops.

use super::tables::{MapTable, TableId};
use crate::assets::{Polygons, Segments, Shared, Tube};
#[cfg(feature = "gpu")]
use crate::constants::CONES_PER_SECTION;
use crate::noise::{Basis, Fold, Measure, Wave};
use crate::program::{Axes, Intrinsic, StepId};
use crate::simd::sanitized;

/// One of the two f32 of a double-float.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Part {
    High,
    Low,
}

/// One end of an interval. A point has only [`End::Min`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum End {
    Min,
    Max,
}

/// A value that the back end puts into a slot before the slot's stage runs.
///
/// A stage's inputs take its first slots in sorted order, so the back ends rely on the order of the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// The value of a step of the program that depends on no axis.
    Uniform { step: StepId, part: Part },
    /// The position of the point or box on one axis.
    Coordinate { axis: usize, end: End, part: Part },
    /// The measured min or max of a step of the program that reads only x and z.
    ColumnRange { step: StepId, end: End },
}

/// The octaves of one noise, as a range within all of the plan's octaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct OctaveRange {
    pub first: usize,
    pub count: usize,
    /// Whether the noise has a period.
    pub repeats: bool,
}

/// What a plan can do beyond basic arithmetic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Input(Input),
    /// A condition, unchanged, that is nearly always 0. It can be the gate of other steps: see `gates.rs`.
    Unlikely,
    /// The rounding error of `a + b`, by Knuth's TwoSum.
    TwoSumError,
    /// The low part of a product of two double-floats. It takes the high and low part of each factor.
    ProductLow,
    /// A float's binary exponent, without its bias.
    Exponent,
    /// A float with its exponent set to 0, which leaves a magnitude from 1 to 2.
    Mantissa,
    /// 2 to the power of a whole number from -127 to 127, except that -127 gives 0.
    PowerOfTwo,
    /// The whole number nearest to a double-float, as the bits of an i32. Only noise reads it.
    Cell,
    /// A double-float less its nearest whole number, which leaves from -0.5 to 0.5.
    Fraction,
    /// A sum of octaves of Perlin or simplex noise. It takes a cell and a fraction for each axis.
    ///
    /// If a radius follows those, it gives the centre of an interval that holds all values within that radius.
    Fractal(Basis, Fold, OctaveRange),
    /// Half the width of the interval whose centre [`Kernel::Fractal`] gives. It takes the same radius.
    Spread(OctaveRange),
    /// Cellular noise. It takes a cell and a fraction for each axis, and then the jitter.
    Cellular(Measure, OctaveRange),
    /// Phasor noise. It takes a cell and a fraction for each of two axes, and then the wave vector.
    Phasor(Wave, OctaveRange),
    /// The iteration at which a point escapes from the Mandelbrot set, up to this limit.
    Mandelbrot(u32),
    /// One value of a table. It takes a column and a row, which must both lie within the table.
    Fetch(TableId),
    /// The row of the nearest segment, or of the first in a tie. It takes the high and low part of x, and then of z.
    NearestSegment(Shared<Segments>),
    /// The winding number of some polygons at a point. It takes the same arguments.
    WindingNumber(Shared<Polygons>),
    /// A weighted mean of the heights of pieces of road. It takes the same arguments, then the squared distance to the
    /// nearest piece, and then the falloff.
    RoadBlend(Shared<Segments>, MapTable),
    /// The greatest of one of the `extremes` of the roads around a box. It takes the x and z of the box's centre, the
    /// squared distance from there within which to look, and the box's squared radius.
    RoadExtreme(Shared<Segments>, MapTable, usize),
    /// The signed distance to a tube. It takes the high and low part of x, then of y, and then of z.
    TubeDistance(Shared<Tube>),
}

impl Kernel {
    /// An upper bound on the iterations of all loops in one call, or 0 if the kernel has no loop.
    ///
    /// Some drivers silently end a shader's loops after a fixed number of iterations. The GPU back end checks a plan
    /// against that cap.
    #[cfg(feature = "gpu")]
    pub fn max_loop_iterations(&self) -> usize {
        match self {
            Self::Fractal(_, _, octaves) | Self::Spread(octaves) => octaves.count + 2,
            // A generous count for the nested loops over 5 × 5 × 5 cells.
            Self::Cellular(..) => 6 * 6 * 6,
            Self::Phasor(..) => 3 * 3 + 1,
            Self::Mandelbrot(iterations) => *iterations as usize + 1,
            // At worst, the search visits every node of the tree.
            Self::NearestSegment(segments) | Self::RoadBlend(segments, _) | Self::RoadExtreme(segments, ..) => {
                2 * segments.leaf_count() + 1
            }
            Self::WindingNumber(polygons) => 2 * polygons.outlines.leaf_count() + 1,
            // At worst, the second of two passes over the sections measures every cone.
            Self::TubeDistance(tube) => tube.sections().len() * (CONES_PER_SECTION + 3) + 2,
            Self::Input(_)
            | Self::Unlikely
            | Self::TwoSumError
            | Self::ProductLow
            | Self::Exponent
            | Self::Mantissa
            | Self::PowerOfTwo
            | Self::Cell
            | Self::Fraction
            | Self::Fetch(_) => 0,
        }
    }

    /// A rough count of the arithmetic operations in a typical call.
    #[cfg(feature = "gpu")]
    pub fn cost(&self) -> usize {
        match self {
            Self::Fractal(basis, _, octaves) => {
                let cost_per_octave = if basis.dimensions() == 2 { 80 } else { 160 };
                octaves.count * cost_per_octave
            }
            Self::Cellular(..) => 1000,
            Self::Phasor(..) => 350,
            Self::Mandelbrot(iterations) => 10 * *iterations as usize,
            Self::NearestSegment(_) | Self::WindingNumber(_) | Self::RoadExtreme(..) => 3000,
            Self::RoadBlend(..) => 6000,
            Self::TubeDistance(tube) => 1500 + 50 * tube.sections().len(),
            Self::Input(_)
            | Self::Unlikely
            | Self::TwoSumError
            | Self::ProductLow
            | Self::Exponent
            | Self::Mantissa
            | Self::PowerOfTwo
            | Self::Cell
            | Self::Fraction
            | Self::Spread(_)
            | Self::Fetch(_) => 10,
        }
    }
}

impl Intrinsic for Kernel {
    fn axes(&self) -> Axes {
        match self {
            Self::Input(Input::Coordinate { axis, .. }) => Axes::of(*axis),
            Self::Input(Input::ColumnRange { .. }) => Axes::XZ,
            Self::Input(Input::Uniform { .. })
            | Self::Unlikely
            | Self::TwoSumError
            | Self::ProductLow
            | Self::Exponent
            | Self::Mantissa
            | Self::PowerOfTwo
            | Self::Cell
            | Self::Fraction
            | Self::Fractal(..)
            | Self::Spread(_)
            | Self::Cellular(..)
            | Self::Phasor(..)
            | Self::Mandelbrot(_)
            | Self::Fetch(_)
            | Self::NearestSegment(_)
            | Self::WindingNumber(_)
            | Self::RoadBlend(..)
            | Self::RoadExtreme(..)
            | Self::TubeDistance(_) => Axes::NONE,
        }
    }

    fn round(value: f64) -> f64 {
        sanitized(value).into()
    }
}
