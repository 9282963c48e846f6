//! Reads phasor noise as stripes: where a sample lies within its stripe, and how distinct the stripes are there.
//!
//! [`crate::noise::phasor`] explains the noise. The *phase* is the phasor's angle. It is undefined where a stripe
//! forks, so whatever is made of it must fade out with [`Stripes::clarity`] in order to be continuous.

use crate::graph::catalog::maths::atan2;
use crate::graph::value::{Scalar, Vector};
use crate::noise::Wave;
use crate::program::Function;
use std::f64::consts::TAU;

/// The cosine and the sine of the angle by which each octave's lattice is turned from the last. No small multiple of it
/// is a right angle, so the lattices line up neither with each other nor with the world's axes.
const TURN: [f64; 2] = [0.8, 0.6];

/// The shape of one layer of stripes.
pub struct StripePattern {
    /// The index that picks the lattice's turn and its random numbers.
    pub octave: u8,
    /// The side of a cell, in stripes. With larger cells, the stripes are straighter and fork less often.
    pub cell_size: f64,
    /// The phasor's magnitude below which the stripes fade out.
    pub softness: f64,
}

/// Stripes as seen at one sample.
pub struct Stripes<'a> {
    /// The phase in turns, from -0.5 to 0.5. It grows across the stripes.
    pub phase: Scalar<'a>,
    /// 0 at a fork, and nearly 1 far from any.
    pub clarity: Scalar<'a>,
    /// The sine of the phase, times the clarity.
    pub sine: Scalar<'a>,
}

impl StripePattern {
    /// Evaluates stripes that are `spacing` metres apart. `across` is a unit vec2 at a right angle to them.
    pub fn at<'a>(
        &self,
        position: &Vector<'a>,
        spacing: Scalar<'a>,
        across: &Vector<'a>,
        seed: Scalar<'a>,
    ) -> Stripes<'a> {
        let in_cells = self.onto_lattice(position, 1.0 / (spacing * self.cell_size));
        let wave_vector = self.onto_lattice(across, seed.number(self.cell_size));
        let lacunarity = seed.number(1.0);
        let persistence = seed.number(1.0);
        let period = seed.number(0.0);
        let args = [seed, lacunarity, persistence, period, in_cells[0], in_cells[1], wave_vector[0], wave_vector[1]];
        let [cosine, sine] =
            [Wave::Cosine, Wave::Sine].map(|wave| Scalar::intrinsic(Function::Phasor(wave, self.octave), &args));

        let squared_magnitude = cosine * cosine + sine * sine;
        let scale = 1.0 / (squared_magnitude + self.softness * self.softness).sqrt();
        Stripes {
            phase: atan2(sine, cosine) * (1.0 / TAU),
            clarity: (squared_magnitude.sqrt() * scale).clamp(0.0, 1.0),
            sine: (sine * scale).clamp(-1.0, 1.0),
        }
    }

    /// Turns a vec2 onto the axes of this octave's lattice, and scales it.
    fn onto_lattice<'a>(&self, vector: &Vector<'a>, scale: Scalar<'a>) -> Vector<'a> {
        // Repeated products are the same on every platform, which a sine is not.
        let mut turn = TURN;
        for _ in 0..self.octave {
            turn = [turn[0] * TURN[0] - turn[1] * TURN[1], turn[0] * TURN[1] + turn[1] * TURN[0]];
        }
        let [cosine, sine] = turn.map(|factor| scale * factor);
        Vector::from_iter([vector[0] * cosine - vector[1] * sine, vector[0] * sine + vector[1] * cosine])
    }
}
