//! Works out each octave's frequency, amplitude and random numbers from a node's settings.
//!
//! Kernels read these as data, so a new seed or lacunarity needs no new shader. The random numbers come from
//! SplitMix64, keyed by the graph's seed, the node's seed, a *stream* that separates their uses, the octave and the
//! axis.

use super::{Fold, Fractal};
use glam::{UVec3, Vec3};

/// Multipliers and shifts are fixed-point numbers with 16 bits of fraction, so that integers can multiply a cell's
/// index exactly. This is 1 in that form.
const FIXED_POINT_ONE: f64 = 65_536.0;
const MAX_MULTIPLIER: f64 = (1u32 << 30) as f64;
/// A smaller amplitude counts as 0.
const MIN_AMPLITUDE: f64 = 1e-12;
/// The largest magnitude that the `seed_offset` node gives.
const MAX_SEED_OFFSET: u64 = 4096;

// Streams 0 to 3 belong to fractals.
const CELLULAR_STREAM: u64 = 4;
const SEED_OFFSET_STREAM: u64 = 5;
const PHASOR_STREAM: u64 = 6;
/// The stream of the simplex noise that varies dunes.
pub const DUNES_STREAM: u8 = 7;

/// One octave of a noise, laid out as `Octave` in `shaders/graph/lattice.wgsl`.
///
/// A position in cells of the first octave lies at `position * multiplier + shift` in this octave's cells.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "gpu", derive(encase::ShaderType))]
pub struct Octave {
    /// A random fraction of a cell on each axis, so that whole positions do not fall on lattice points.
    pub shift: Vec3,
    /// The octave's weight in a fractal sum.
    pub amplitude: f32,
    /// A random number that is added to each axis's hash.
    pub salt: UVec3,
    /// The multiplier's whole part.
    pub whole: u32,
    /// The multiplier's fractional part, in 65,536ths.
    pub part: u32,
    /// The octave's frequency, relative to the first octave's.
    pub multiplier: f32,
    /// The number of its own cells after which the octave repeats, or 0 if it does not.
    pub period: u32,
    /// The Lipschitz constant of the octave's value: its basis's, times the multiplier, and doubled by a fold.
    pub slope: f32,
}

/// The settings of one noise node, as they stand with the current params and seed.
#[derive(Clone, Copy, Debug)]
pub struct OctaveSettings {
    pub graph_seed: i64,
    /// The node's own seed.
    pub seed: f64,
    /// The ratio of each octave's frequency to the one before.
    pub lacunarity: f64,
    /// The ratio of each octave's amplitude to the one before.
    pub persistence: f64,
    /// The number of the first octave's cells after which the noise repeats, or 0 if it does not.
    pub period: f64,
}

impl OctaveSettings {
    /// The octaves that a fractal sums.
    pub fn of_fractal(&self, fractal: Fractal) -> Vec<Octave> {
        let stream = u64::from(fractal.stream);
        let fold_slope = if fractal.fold == Fold::None { 1.0 } else { 2.0 };
        let slope = fractal.basis.slope() * fold_slope;
        if let Some(index) = fractal.only {
            return vec![self.octave(stream, index, 1.0, slope)];
        }
        let count = fractal.octaves;
        let total_weight: f64 = (0..count).map(|index| self.weight(index, count).abs()).sum();
        (0..count).map(|index| self.octave(stream, index, self.weight(index, count) / total_weight, slope)).collect()
    }

    /// The one octave of cellular noise.
    pub fn of_cellular(&self) -> Octave {
        self.octave(CELLULAR_STREAM, 0, 1.0, 1.0)
    }

    /// The octave of phasor noise that has this index.
    pub fn of_phasor(&self, index: u8) -> Octave {
        self.octave(PHASOR_STREAM, index, 1.0, 1.0)
    }

    /// The amplitude of one of `count` octaves, relative to the strongest of them.
    fn weight(&self, index: u8, count: u8) -> f64 {
        if self.persistence.abs() > 1.0 {
            // Powers of a large persistence could overflow, so count down from the last octave instead.
            let sign = power(self.persistence.signum(), index);
            sign * power(1.0 / self.persistence.abs(), count - 1 - index)
        } else {
            power(self.persistence, index)
        }
    }

    /// The octave with an index, from 0. `base_slope` is its Lipschitz constant at a multiplier of 1.
    fn octave(&self, stream: u64, index: u8, amplitude: f64, base_slope: f64) -> Octave {
        let unrounded = power(self.lacunarity, index).min(MAX_MULTIPLIER);
        let fixed_point = (unrounded * FIXED_POINT_ONE).round().max(1.0);
        let multiplier = fixed_point / FIXED_POINT_ONE;

        // Adding 0 turns a seed of -0 into 0.
        let key = RandomKey { graph_seed: self.graph_seed, node_seed: self.seed + 0.0, stream, octave: index };
        let draws = [0, 1, 2].map(|axis| key.draw(axis));
        // An odd number of 65,536ths is never 0, and keeps fractions too coarse to underflow.
        let shift = draws.map(|bits| f32::from(bits as u16 | 1) / FIXED_POINT_ONE as f32);
        let salt = draws.map(|bits| (bits >> 32) as u32);

        Octave {
            shift: Vec3::from(shift),
            amplitude: if amplitude.abs() < MIN_AMPLITUDE { 0.0 } else { amplitude as f32 },
            salt: UVec3::from(salt),
            whole: multiplier as u32,
            part: u32::from(fixed_point as u64 as u16),
            multiplier: multiplier as f32,
            period: (self.period.round() * multiplier) as u32,
            slope: (base_slope * multiplier) as f32,
        }
    }
}

/// One axis of the `seed_offset` node: a whole number from -4096 to 4096 that depends only on the graph's seed.
pub fn seed_offset(graph_seed: i64, axis: usize) -> f64 {
    let key = RandomKey { graph_seed, node_seed: 0.0, stream: SEED_OFFSET_STREAM, octave: 0 };
    let choices = 2 * MAX_SEED_OFFSET + 1;
    (key.draw(axis) % choices) as f64 - MAX_SEED_OFFSET as f64
}

/// `base^exponent` by repeated multiplication, since `powi` is not the same on every platform.
fn power(base: f64, exponent: u8) -> f64 {
    (0..exponent).fold(1.0, |product, _| product * base)
}

/// Everything that a random number depends on, apart from its axis.
struct RandomKey {
    graph_seed: i64,
    node_seed: f64,
    stream: u64,
    octave: u8,
}

impl RandomKey {
    /// 64 random bits for one axis.
    fn draw(&self, axis: usize) -> u64 {
        let mut state = split_mix(self.graph_seed as u64);
        for word in [self.node_seed.to_bits(), self.stream, self.octave.into(), axis as u64] {
            state = split_mix(state ^ word);
        }
        state
    }
}

/// SplitMix64's output for a state.
fn split_mix(state: u64) -> u64 {
    let mut bits = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}
