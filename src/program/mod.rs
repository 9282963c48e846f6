//! The scalar IR that a graph is lowered to.
//!
//! A [`Program`] speaks of real numbers and cannot be invalid: types are checked and guards are part of it, so a back
//! end only has to match its operations.

mod expr;
mod tape;

pub use expr::Expr;
pub use tape::{Axes, Basic, Intrinsic, Op, Step, StepId, Tape, reachable};

use crate::assets::{Curve, Image, Segments, Shared};
use crate::noise::{Fractal, Measure, OctaveSettings};

/// Noise operations take this many settings before their other arguments: see [`Inputs::octaves`].
pub const NOISE_SETTINGS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
    Cubic,
}

/// How a texture is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub image: Shared<Image>,
    pub filter: Filter,
    pub repeats: bool,
}

/// What a program can do beyond [`Basic`] arithmetic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Coordinate(usize),
    Param(usize),
    SeedOffset(usize),
    /// The argument is within ±80.
    Exp,
    /// The argument is positive.
    Log,
    Sin,
    Cos,
    /// Takes y, then x.
    Atan2,
    /// Takes the noise settings, then a position in stretched cells.
    Fractal(Fractal),
    /// Takes the noise settings, a position in cells, and a jitter from 0 to 1.
    Cellular(Measure),
    /// The step at which a point escapes, up to this many.
    Mandelbrot(u32),
    Curve(Shared<Curve>),
    /// Takes a column, a row and maybe a layer, in pixels.
    Texture(Sampler),
    /// The distance from a point to the nearest segment.
    LineDistance(Shared<Segments>),
    /// One axis of the way from a point to the nearest segment.
    LineOffset(Shared<Segments>, usize),
}

impl Intrinsic for Function {
    fn axes(&self) -> Axes {
        if let Self::Coordinate(axis) = *self { Axes::of(axis) } else { Axes::NONE }
    }

    fn round(value: f64) -> f64 {
        value
    }
}

/// What can change while a program stays the same.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inputs {
    pub seed: i64,
    /// Every param's components, in a row.
    pub params: Vec<f64>,
}

impl Inputs {
    /// Reads the settings that lead a noise operation's arguments.
    pub fn octaves(&self, args: &[f64]) -> OctaveSettings {
        OctaveSettings {
            graph_seed: self.seed,
            seed: args[0],
            lacunarity: args[1],
            persistence: args[2],
            period: args[3],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub steps: Vec<Step<Function>>,
    /// The names that [`Step::node`] counts through.
    pub names: Vec<String>,
    /// The params' values in the file. They hint at which are far places, and never change.
    pub default_params: Vec<f64>,
}

impl Program {
    pub fn step(&self, id: StepId) -> &Step<Function> {
        &self.steps[id.index()]
    }
}
