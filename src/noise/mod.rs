//! Noise: what each kind is, its bounds, and its SIMD kernel. `docs/noise.md` is the definition.
//!
//! A kernel takes each axis as a [`CellPosition`], a whole cell and a small fraction, so it is as precise far from the origin
//! as near it. `shaders/graph/` repeats every kernel operation for operation, which exact mode depends on.

pub mod cellular;
pub mod fractal;
pub mod lattice;
pub mod octave;
pub mod strand;

pub use lattice::CellPosition;
pub use octave::{Octave, OctaveSettings};

use crate::constants;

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

    /// What each axis is multiplied by, so that a whole step along it lands on the lattice again.
    pub fn stretch(self) -> [f64; 3] {
        match self {
            Self::Perlin2 | Self::Perlin3 => [1.0; 3],
            Self::Simplex2 => [3f64, 1.0, 1.0].map(|squared| 1.0 / squared.sqrt()),
            Self::Simplex3 => [2f64, 0.75, 6.0].map(|squared| 1.0 / squared.sqrt()),
        }
    }

    /// See [`strand`].
    #[inline(always)]
    pub fn strands(self) -> usize {
        match self {
            Self::Perlin2 | Self::Perlin3 => 1,
            Self::Simplex2 => 2,
            Self::Simplex3 => 3,
        }
    }

    /// How far a strand is set back, in cells.
    #[inline(always)]
    fn phase(self, strand: usize) -> f32 {
        strand as f32 / self.strands() as f32
    }

    pub const fn scale(self) -> f32 {
        match self {
            Self::Perlin2 => constants::PERLIN2_SCALE,
            Self::Perlin3 => constants::PERLIN3_SCALE,
            Self::Simplex2 => constants::SIMPLEX2_SCALE,
            Self::Simplex3 => constants::SIMPLEX3_SCALE,
        }
    }

    /// The steepest slope, per cell, that any choice of gradients can give.
    pub fn slope(self) -> f64 {
        match self {
            Self::Perlin2 => 3.145,
            Self::Perlin3 => 3.63,
            Self::Simplex2 => 4.66,
            Self::Simplex3 => 6.42,
        }
    }
}

/// What is done to each octave before the sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    None,
    Ridged,
    Billow,
}

/// What cellular noise reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    Nearest,
    Second,
    /// The second distance less the nearest.
    Gap,
    /// A value that belongs to the nearest point's cell.
    Cell,
}

/// The part of a fractal sum that is fixed when a graph is lowered. Its numbers are in [`OctaveSettings`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fractal {
    pub basis: Basis,
    pub fold: Fold,
    /// The octaves whose amplitudes are scaled to add up to 1.
    pub octaves: u8,
    /// The one octave to give, at an amplitude of 1, in place of the sum.
    pub only: Option<u8>,
    /// Tells apart noises of one seed that must be unrelated, such as a warp's axes.
    pub stream: u8,
}
