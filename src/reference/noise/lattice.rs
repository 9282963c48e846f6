//! What all noises share: finding a position's cell in an octave, and hashing a lattice point.

use crate::constants::{MIXERS, PRIMES};
use crate::noise::Octave;
use glam::{DVec3, I64Vec3};

/// Cell indices are 32 bits wide, and so wrap after this many cells.
const CELL_WRAP: f64 = (1u64 << 32) as f64;
/// The unit of [`Octave::part`] is 1 over this.
const MULTIPLIER_STEPS: f64 = 65_536.0;

/// A position as a cell and an offset within it.
pub struct CellPosition {
    pub cell: I64Vec3,
    /// The offset from the cell's lowest corner, from 0 to 1 on each axis.
    pub fraction: DVec3,
}

/// Scales and shifts a position, which is in cells of the first octave, into an octave's cells.
pub fn in_octave(position: &[f64], octave: &Octave) -> CellPosition {
    let multiplier = f64::from(octave.whole) + f64::from(octave.part) / MULTIPLIER_STEPS;
    let period = if octave.period == 0 { CELL_WRAP } else { octave.period.into() };
    let mut cell = I64Vec3::ZERO;
    let mut fraction = DVec3::ZERO;
    for (axis, &coordinate) in position.iter().enumerate() {
        let wrapped = coordinate - CELL_WRAP * (coordinate / CELL_WRAP).round();
        let scaled = wrapped * multiplier + f64::from(octave.shift[axis]);
        cell[axis] = scaled.floor().rem_euclid(period) as i64;
        fraction[axis] = scaled - scaled.floor();
    }
    CellPosition { cell, fraction }
}

/// The hash of the lattice point with these indices.
pub fn hash(indices: I64Vec3, dimensions: usize, octave: &Octave) -> u32 {
    let axis_hash = |axis: usize| {
        let index = if octave.period == 0 { indices[axis] } else { indices[axis].rem_euclid(octave.period.into()) };
        (index as u32).wrapping_mul(PRIMES[axis]).wrapping_add(octave.salt[axis])
    };
    let combined = (0..dimensions).map(axis_hash).fold(0, |a, b| a ^ b);
    mix(combined, 0)
}

/// One round of an xorshift-multiply hash. Each round has its own multiplier.
pub fn mix(bits: u32, round: usize) -> u32 {
    (bits ^ (bits >> 15)).wrapping_mul(MIXERS[round])
}
