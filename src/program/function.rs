//! The intrinsics of a program: its inputs, the elementary functions, noise, and lookups in assets and maps.

use super::{Axes, Intrinsic, MapSampler};
use crate::assets::{Curve, Image, Polygons, Segments, Shared, Tube};
use crate::noise::{Fractal, Measure, Wave};

/// The number of settings that start a noise operation's arguments: its seed, lacunarity, persistence and period.
pub const NOISE_SETTINGS: usize = 4;

/// What a program can do beyond basic arithmetic.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    /// One axis of the sample's position, in metres.
    Coordinate(usize),
    /// One component of a param, by its index among the components of all params.
    Param(usize),
    /// One axis of a pseudo-random offset that depends only on the seed.
    SeedOffset(usize),
    /// A condition, unchanged, with the hint that it is nearly always 0. A select on it then seldom pays for its first arm.
    Unlikely,
    /// The exponential of an argument within ±80.
    Exp,
    /// The natural logarithm of a positive argument.
    Log,
    Sin,
    Cos,
    /// The angle of a point, in radians. It takes y, then x.
    Atan2,
    /// A sum of octaves of Perlin or simplex noise. It takes the noise settings, then a position in stretched cells.
    Fractal(Fractal),
    /// Cellular (Worley) noise. It takes the noise settings, a position in cells, and a jitter from 0 to 1.
    Cellular(Measure),
    /// One component of phasor noise, in the octave of this index. It takes the noise settings, a 2D position in cells,
    /// and a wave vector of at most a few stripes per cell.
    Phasor(Wave, u8),
    /// The iteration at which a point escapes from the Mandelbrot set, up to this limit.
    Mandelbrot(u32),
    /// A curve's value at its argument.
    Curve(Shared<Curve>),
    /// A filtered read of an image. It takes a column, a row and optionally a layer, in pixels.
    Texture(Sampler),
    /// A filtered read of a map node's output. It takes a column, a row, and the output's numbers of columns and rows.
    Map(MapSampler),
    /// The distance from a point to the nearest segment.
    LineDistance(Shared<Segments>),
    /// One axis of the offset from a point to the nearest segment.
    LineOffset(Shared<Segments>, usize),
    /// The signed distance from a point to the outlines of some polygons.
    PolygonDistance(Shared<Polygons>),
    /// A weighted mean of the heights that the map node of this index gave these pieces of road. It takes an x, a z,
    /// the squared distance to the nearest piece, and the falloff that `assets/roads/profile.rs` defines.
    RoadBlend(Shared<Segments>, usize),
    /// The signed distance from a point in 3D to a tube.
    TubeDistance(Shared<Tube>),
}

impl Intrinsic for Function {
    fn axes(&self) -> Axes {
        match self {
            Self::Coordinate(axis) => Axes::of(*axis),
            // Uniform steps are evaluated during lowering, before there are any maps. So these must never be one.
            Self::Map(_) | Self::RoadBlend(..) => Axes::XZ,
            Self::Param(_)
            | Self::SeedOffset(_)
            | Self::Unlikely
            | Self::Exp
            | Self::Log
            | Self::Sin
            | Self::Cos
            | Self::Atan2
            | Self::Fractal(_)
            | Self::Cellular(_)
            | Self::Phasor(..)
            | Self::Mandelbrot(_)
            | Self::Curve(_)
            | Self::Texture(_)
            | Self::LineDistance(_)
            | Self::LineOffset(..)
            | Self::PolygonDistance(_)
            | Self::TubeDistance(_) => Axes::NONE,
        }
    }

    fn round(value: f64) -> f64 {
        value
    }
}

/// An image, and how it is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sampler {
    pub image: Shared<Image>,
    pub filter: Filter,
    /// Whether the image tiles. If it does not, its edge pixels extend for ever.
    pub repeats: bool,
}

/// How an image is interpolated between the centres of its pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    Nearest,
    Linear,
    /// As linear, with smoothstep applied to the fractions. It has no creases, and never overshoots.
    Eased,
    /// A Catmull-Rom spline through four pixels on each axis.
    Cubic,
}
