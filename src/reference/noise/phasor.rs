//! Phasor noise: a weighted mean of plane waves. Each cell holds one, whose phase is random at its *feature point*.

use super::cellular::displacement;
use super::lattice::{CellPosition, hash, in_octave, mix};
use crate::constants::{PHASOR_FALLOFF, PHASOR_JITTER, QUARTER_SINE};
use crate::noise::{Octave, Wave};
use glam::{DVec2, I64Vec2};

/// One component of the phasor, at a position in cells. The wave vector is in stripes per cell.
pub fn phasor(wave: Wave, octave: &Octave, position: &[f64], wave_vector: DVec2) -> f64 {
    let CellPosition { cell, fraction } = in_octave(position, octave);

    let mut sum = 0.0;
    let mut total_weight = 0.0;
    for row in -1..=1 {
        for column in -1..=1 {
            let neighbour = I64Vec2::new(column, row);
            let hash = mix(hash(cell + neighbour.extend(0), 2, octave), 1);
            // The bits that would displace the point on a third axis give the phase.
            let [x, y, phase_at_point] = [0, 1, 2].map(|axis| displacement(hash, axis));
            let feature_point = neighbour.as_dvec2() + 0.5 + DVec2::new(x, y) * f64::from(PHASOR_JITTER);
            let offset = fraction.truncate() - feature_point;

            let nearness = (1.0 - offset.length_squared() * f64::from(PHASOR_FALLOFF)).max(0.0);
            let weight = nearness * nearness;
            sum += weight * cosine_of_turns(offset.dot(wave_vector) + phase_at_point - f64::from(wave.lag()));
            total_weight += weight;
        }
    }
    (sum / total_weight).clamp(-1.0, 1.0)
}

/// The polynomial wave that stands in for a cosine.
fn cosine_of_turns(turns: f64) -> f64 {
    let triangle = 1.0 - 4.0 * (turns - turns.round()).abs();
    let squared = triangle * triangle;
    let [linear, cubic, quintic] = QUARTER_SINE.map(f64::from);
    triangle * (linear + squared * (cubic + squared * quintic))
}
