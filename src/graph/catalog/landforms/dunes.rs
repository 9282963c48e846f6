//! The `dunes` node: transverse sand dunes.
//!
//! Stripes lie across the wind, and each has the cross-section below. Simplex noise shifts their phase, which makes the
//! crests wander, and scales their height.
//!
//! ```text
//!   wind ->          _.-'\
//!              _.-''      \
//!       ___.-''            \__
//!       0             CREST   1
//! ```
//!
//! Every constant here shapes users' worlds, and so must not change.

use super::stripes::StripePattern;
use crate::graph::catalog::maths::frac;
use crate::graph::catalog::vectors::normalize;
use crate::graph::catalog::{Call, NodeResult};
use crate::graph::value::{Scalar, Vector};
use crate::noise::octave::DUNES_STREAM;
use crate::noise::{Basis, Fold, Fractal};
use crate::program::Function;

const PATTERN: StripePattern = StripePattern { octave: 0, cell_size: 1.6, softness: 0.35 };
/// The share of a dune's length that is windward of its crest.
const CREST: f64 = 0.76;
/// The height to which crests and troughs both tend where they fork.
const FORK_HEIGHT: f64 = 0.55;

/// Broad bends that neighbouring crests share.
const BENDS: Variation = Variation { index: 0, size: 3.0, amount: 0.4 };
/// Small scallops along each crest.
const SCALLOPS: Variation = Variation { index: 1, size: 1.1, amount: 0.07 };
/// High and low stretches of the crests.
const SWELL: Variation = Variation { index: 2, size: 2.3, amount: 0.17 };

/// One octave of simplex noise that makes the dunes less regular.
struct Variation {
    /// The index that picks its random numbers.
    index: u8,
    /// The size of its features, in dunes.
    size: f64,
    /// Its greatest magnitude.
    amount: f64,
}

impl Variation {
    fn at<'a>(&self, position: &Vector<'a>, dune_size: Scalar<'a>, seed: Scalar<'a>) -> Scalar<'a> {
        let basis = Basis::Simplex2;
        let only = Some(self.index);
        let fractal = Fractal { basis, fold: Fold::None, octaves: self.index + 1, only, stream: DUNES_STREAM };
        let lacunarity = seed.number(1.0);
        let persistence = seed.number(1.0);
        let period = seed.number(0.0);
        let [x, z] = [0, 1].map(|axis| position[axis] * (basis.stretch()[axis] / (dune_size * self.size)));
        Scalar::intrinsic(Function::Fractal(fractal), &[seed, lacunarity, persistence, period, x, z]) * self.amount
    }
}

pub fn dunes<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let position = call.vec2("position")?;
    let size = call.positive("size")?;
    let downwind = normalize(&call.vec2("direction")?);
    let seed = call.float("seed")?;

    let stripes = PATTERN.at(&position, size, &downwind, seed);
    let wander = BENDS.at(&position, size, seed) + SCALLOPS.at(&position, size, seed);
    let profile = cross_section(frac(stripes.phase + wander));
    let with_forks = FORK_HEIGHT + (profile - FORK_HEIGHT) * stripes.clarity;
    let swell = (1.0 - SWELL.amount) + SWELL.at(&position, size, seed);
    Ok((with_forks * swell).clamp(0.0, 1.0).into())
}

/// A dune's height from 0 to 1, at a share of the way from one trough to the next one downwind.
fn cross_section(share: Scalar) -> Scalar {
    let windward = share * (1.0 / CREST);
    let lee = (1.0 - share) * (1.0 / (1.0 - CREST));
    let ramp = windward.min(lee);
    // This is level in the trough and still rising at the top, which leaves a sharp brink.
    (ramp * ramp * (2.0 - ramp)).clamp(0.0, 1.0)
}
