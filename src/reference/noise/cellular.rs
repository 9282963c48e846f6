//! Cellular (Worley) noise. Each cell holds one *feature point*, which the jitter moves away from the cell's centre.

use super::lattice::{CellPosition, hash, in_octave, mix};
use crate::noise::{Measure, OctaveSettings};
use glam::I64Vec3;

/// The number of cells on each axis that are searched, with the position's own in the middle.
const SEARCH_SIDE: i64 = 5;

pub fn cellular(measure: Measure, settings: &OctaveSettings, position: &[f64], jitter: f64) -> f64 {
    let octave = settings.of_cellular();
    let dimensions = position.len();
    let CellPosition { cell, fraction } = in_octave(position, &octave);

    let mut nearest = f64::MAX;
    let mut second = f64::MAX;
    let mut nearest_hash = 0;
    for index in 0..SEARCH_SIDE.pow(dimensions as u32) {
        let digits = I64Vec3::new(index, index / SEARCH_SIDE, index / SEARCH_SIDE.pow(2)) % SEARCH_SIDE;
        let neighbour = digits - SEARCH_SIDE / 2;
        let hash = mix(hash(cell + neighbour, dimensions, &octave), 1);
        let mut distance_squared = 0.0;
        for axis in 0..dimensions {
            let feature_point = neighbour[axis] as f64 + 0.5 + jitter * displacement(hash, axis);
            let offset = feature_point - fraction[axis];
            distance_squared += offset * offset;
        }
        let distance = f64::sqrt(distance_squared);

        second = second.min(nearest.max(distance));
        if distance < nearest {
            nearest = distance;
            nearest_hash = hash;
        }
    }

    match measure {
        Measure::Nearest => nearest,
        Measure::Second => second,
        Measure::Gap => second - nearest,
        // The top 24 bits, as a fraction.
        Measure::Cell => f64::from(mix(nearest_hash, 2) >> 8) / f64::from(1 << 24),
    }
}

/// How far full jitter moves a feature point on one axis, from -0.5 to 0.5 cells. Each axis takes ten bits of the hash.
pub fn displacement(hash: u32, axis: usize) -> f64 {
    let bits = hash >> (22 - 10 * axis) & 1023;
    (f64::from(bits) + 0.5) / 1024.0 - 0.5
}
