//! Perlin, simplex, cellular (Worley) and phasor noise: their settings, their bounds and their SIMD kernels.
//!
//! `docs/noise.md` is the definition. Each noise rests on a *lattice* that repeats in *cells*, and hashes the indices
//! of lattice points to choose their gradients or their jitter. An *octave* is one such lattice, at one frequency.
//!
//! A kernel takes each axis as a [`CellPosition`], an integer cell and a small fraction, so it is as precise far from
//! the origin as near it. Each kernel has a *twin* in `shaders/graph/` that does the same float operations in the same
//! order. Exact mode depends on that, so change both together.

pub mod cellular;
pub mod fractal;
pub mod lattice;
pub mod octave;
pub mod phasor;
pub mod strand;

pub use lattice::CellPosition;
pub use octave::{Octave, OctaveSettings};

use crate::constants;

/// The gradient noise that a fractal sums, and its number of dimensions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Basis {
    Perlin2,
    Perlin3,
    Simplex2,
    Simplex3,
}

impl Basis {
    pub fn dimensions(self) -> usize {
        match self {
            Self::Perlin2 | Self::Simplex2 => 2,
            Self::Perlin3 | Self::Simplex3 => 3,
        }
    }

    /// The factor on each axis that turns a position into cells: one over the side of the box in which the lattice
    /// repeats.
    pub fn stretch(self) -> [f64; 3] {
        match self {
            Self::Perlin2 | Self::Perlin3 => [1.0; 3],
            Self::Simplex2 => [3f64, 1.0, 1.0].map(|squared_side| 1.0 / squared_side.sqrt()),
            Self::Simplex3 => [2f64, 0.75, 6.0].map(|squared_side| 1.0 / squared_side.sqrt()),
        }
    }

    /// The number of strands that make up the lattice. The [`strand`] module explains them.
    #[inline(always)]
    pub const fn strands(self) -> usize {
        match self {
            Self::Perlin2 | Self::Perlin3 => 1,
            Self::Simplex2 => 2,
            Self::Simplex3 => 3,
        }
    }

    /// How far a strand's lattice points are set back from the first strand's, in cells.
    #[inline(always)]
    fn phase(self, strand: usize) -> f32 {
        strand as f32 / self.strands() as f32
    }

    /// The factor that brings the largest value that any choice of gradients can give to just under 1.
    pub const fn scale(self) -> f32 {
        match self {
            Self::Perlin2 => constants::PERLIN2_SCALE,
            Self::Perlin3 => constants::PERLIN3_SCALE,
            Self::Simplex2 => constants::SIMPLEX2_SCALE,
            Self::Simplex3 => constants::SIMPLEX3_SCALE,
        }
    }

    /// The noise's Lipschitz constant: the steepest slope that any choice of gradients can give, per unit of distance
    /// before [`Self::stretch`]. It comes from a numerical search, which a test of the reference noise repeats.
    pub fn slope(self) -> f64 {
        match self {
            Self::Perlin2 => 3.145,
            Self::Perlin3 => 3.63,
            Self::Simplex2 => 4.66,
            Self::Simplex3 => 6.42,
        }
    }
}

/// How each octave's value is shaped before it is summed. The result still lies within ±1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    None,
    /// `1 - 2 * abs(value)`, which has sharp crests.
    Ridged,
    /// `2 * abs(value) - 1`, which has sharp valleys.
    Billow,
}

/// What cellular noise reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// The distance to the nearest feature point, known as F1.
    Nearest,
    /// The distance to the second nearest feature point, known as F2.
    Second,
    /// F2 - F1, which is 0 on the borders between Voronoi regions.
    Gap,
    /// A random value from 0 up to 1 that belongs to the nearest feature point.
    Cell,
}

/// Which of its two components phasor noise reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    Cosine,
    Sine,
}

impl Wave {
    /// How far it lags behind a cosine, in turns.
    #[inline(always)]
    pub fn lag(self) -> f32 {
        match self {
            Self::Cosine => 0.0,
            Self::Sine => 0.25,
        }
    }
}

/// The settings of a fractal sum (fBm) that are fixed when a graph is lowered. Those that may depend on params or the
/// seed are in [`OctaveSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fractal {
    pub basis: Basis,
    pub fold: Fold,
    /// The number of octaves. The magnitudes of their amplitudes add up to 1.
    pub octaves: u8,
    /// The index of a single octave to give instead of the sum, at an amplitude of 1.
    pub only: Option<u8>,
    /// The random stream. It makes noises with one seed unrelated, such as the axes of a warp.
    pub stream: u8,
}
