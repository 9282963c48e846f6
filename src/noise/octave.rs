//! The numbers that a noise needs at run time. They are data, so a new seed or lacunarity needs no new shader.

use super::{Fold, Fractal};
use glam::{UVec3, Vec3};

/// A frequency multiplier is a whole number of 65,536ths, so that a cell index times it is exact in integers.
const MULTIPLIER_STEPS: f64 = 65_536.0;
const LARGEST_MULTIPLIER: f64 = (1u32 << 30) as f64;
/// Streams 0 to 3 belong to fractals.
const CELLULAR_STREAM: u64 = 4;
const SEED_OFFSET_STREAM: u64 = 5;

/// One octave, laid out as `Octave` in `shaders/graph/lattice.wgsl`.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "gpu", derive(encase::ShaderType))]
pub struct Octave {
    /// Moves the lattice by a part of a cell, so that whole positions are not special.
    pub shift: Vec3,
    pub amplitude: f32,
    /// Added to each axis's hash.
    pub salt: UVec3,
    /// The multiplier's whole part.
    pub whole: u32,
    /// The multiplier's fraction, in 65,536ths.
    pub part: u32,
    pub multiplier: f32,
    /// The cells after which this octave repeats, or 0.
    pub period: u32,
    /// How far the octave's value can move for each cell of the first octave.
    pub slope: f32,
}

/// The settings of one noise node, as they stand with the current params and seed.
#[derive(Clone, Copy, Debug)]
pub struct OctaveSettings {
    pub graph_seed: i64,
    pub seed: f64,
    pub lacunarity: f64,
    pub persistence: f64,
    /// In cells of the first octave, or 0.
    pub period: f64,
}

impl OctaveSettings {
    /// The octaves that a fractal sums.
    pub fn of_fractal(&self, fractal: Fractal) -> Vec<Octave> {
        let slope = fractal.basis.slope() * if fractal.fold == Fold::None { 1.0 } else { 2.0 };
        let octave = |index: u8, amplitude| self.octave(fractal.stream.into(), index, amplitude, slope);
        if let Some(index) = fractal.only {
            return vec![octave(index, 1.0)];
        }
        // Powers of a large persistence would overflow, and their ratios are those of its inverse, reversed.
        let rising = self.persistence.abs() > 1.0;
        let weight = |index: u8| match rising {
            true => {
                power(self.persistence.signum(), index)
                    * power(1.0 / self.persistence.abs(), fractal.octaves - 1 - index)
            }
            false => power(self.persistence, index),
        };
        let total: f64 = (0..fractal.octaves).map(|index| weight(index).abs()).sum();
        (0..fractal.octaves).map(|index| octave(index, weight(index) / total)).collect()
    }

    pub fn of_cellular(&self) -> Octave {
        self.octave(CELLULAR_STREAM, 0, 1.0, 1.0)
    }

    fn octave(&self, stream: u64, index: u8, amplitude: f64, slope: f64) -> Octave {
        let steps = (power(self.lacunarity, index).min(LARGEST_MULTIPLIER) * MULTIPLIER_STEPS).round().max(1.0);
        let multiplier = steps / MULTIPLIER_STEPS;
        let key = [(self.seed + 0.0).to_bits(), stream, index.into()];
        let [x, y, z] = [0, 1, 2].map(|axis| draw(self.graph_seed, key, axis));
        // An odd number of 65,536ths is never 0, and keeps fractions too coarse to underflow.
        let shift = |bits: u64| (bits as u16 | 1) as f32 / 65_536.0;
        Octave {
            shift: Vec3::new(shift(x), shift(y), shift(z)),
            amplitude: if amplitude.abs() < 1e-12 { 0.0 } else { amplitude as f32 },
            salt: UVec3::new((x >> 32) as u32, (y >> 32) as u32, (z >> 32) as u32),
            whole: multiplier as u32,
            part: u32::from(steps as u64 as u16),
            multiplier: multiplier as f32,
            period: (self.period.round() * multiplier) as u32,
            slope: (slope * multiplier) as f32,
        }
    }
}

/// One axis of the `seed_offset` node.
pub fn seed_offset(graph_seed: i64, axis: usize) -> f64 {
    (draw(graph_seed, [0, SEED_OFFSET_STREAM, 0], axis as u64) % 8193) as f64 - 4096.0
}

/// By repeated products, since `powi` is not the same on every platform.
fn power(base: f64, exponent: u8) -> f64 {
    (0..exponent).fold(1.0, |product, _| product * base)
}

fn draw(graph_seed: i64, key: [u64; 3], axis: u64) -> u64 {
    key.into_iter().chain([axis]).fold(split_mix(graph_seed as u64), |state, word| split_mix(state ^ word))
}

fn split_mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
