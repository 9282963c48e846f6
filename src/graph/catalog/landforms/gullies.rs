//! The `gullies` node, which makes a height look eroded without simulating any water.
//!
//! Each octave adds stripes that run downhill, with a triangle wave for their cross-section. The *walls* of those
//! gullies turn the slope to either side, and the next, finer octave follows the turned slope. So small gullies branch
//! off large ones:
//!
//! ```text
//!   crest   floor   crest
//!     |  \    |    /  |        uphill is up
//!     |    \  |  /    |
//!     |  \    |    /  |
//!     |    \  |  /    |
//! ```
//!
//! The idea is from the erosion shaders of Clay John, Fewes and Rune Skovbo Johansen.
//!
//! Every constant here shapes users' worlds, and so must not change.

use super::stripes::StripePattern;
use crate::graph::catalog::maths::divide;
use crate::graph::catalog::surroundings::{X, Z, neighbours_at};
use crate::graph::catalog::vectors::normalize;
use crate::graph::catalog::{Call, NodeResult};
use crate::graph::source::Problem;
use crate::graph::value::{Scalar, Vector};

const MAX_OCTAVES: u32 = 8;
/// How far to each side the slope is measured, as a share of `size`. Smaller bumps should not steer a large gully.
const SLOPE_STEP: f64 = 0.25;
/// Slopes are clamped to this many metres per metre, so that their fourth powers do not overflow.
const MAX_SLOPE: f64 = 256.0;
/// The slope, in metres per metre, on which gullies have half of their full depth.
const HALF_DEPTH_SLOPE: f64 = 0.2;
/// See [`StripePattern::cell_size`]. Small cells let the stripes follow a slope that curves.
const CELL_SIZE: f64 = 0.9;
/// See [`StripePattern::softness`].
const SOFTNESS: f64 = 0.35;
/// The sine of the phase below which a wall gives way to a crest or a floor. It keeps the steering continuous.
const WALL_SOFTNESS: f64 = 0.45;
/// The tangent of the largest angle at which a gully joins a larger one.
const BRANCHING: f64 = 0.9;
/// The share of its depth that a gully loses on the crests and floors of larger ones, which keeps those unbroken.
const CREASE_FADE: f64 = 0.5;

/// How the ground leans around a sample.
struct Incline<'a> {
    /// A unit vec2, or zeros on level ground.
    uphill: Vector<'a>,
    /// The share of their full depth that gullies have here, from 0 on level ground towards 1 on steep ground.
    steepness: Scalar<'a>,
}

pub fn gullies<'a>(call: &Call<'a>) -> NodeResult<'a> {
    let height = call.float("height")?;
    let size = call.positive("size")?;
    let depth = call.float("depth")?;
    let octaves = call.count("octaves", 1..=MAX_OCTAVES)?;
    let seed = call.float("seed")?;
    let sample = call.recorder.position();
    let position = Vector::from_iter([sample[X], sample[Z]]);
    let Incline { mut uphill, steepness } = measure_incline(call, height, size * SLOPE_STEP)?;

    // The relief is in units of the largest gullies' depth, and stays within ±1.
    let mut relief = call.recorder.number(0.0);
    // What is left of this octave after the creases of the earlier ones have faded it.
    let mut mask = call.recorder.number(1.0);
    let mut scale = 1.0;
    for octave in 0..octaves as u8 {
        let across = Vector::from_iter([-uphill[1], uphill[0]]);
        let pattern = StripePattern { octave, cell_size: CELL_SIZE, softness: SOFTNESS };
        let stripes = pattern.at(&position, size * scale, &across, seed);
        let triangle = 0.5 - 2.0 * stripes.phase.abs();
        relief = relief + triangle * stripes.clarity * mask * scale;

        // This nears 1 on a wall that falls towards `across`, and -1 on one that rises. It is 0 on crests and floors.
        let wall = stripes.sine / (stripes.sine * stripes.sine + WALL_SOFTNESS * WALL_SOFTNESS).sqrt();
        let wall = wall.clamp(-1.0, 1.0);
        uphill = normalize(&uphill.minus(&across.times(wall * mask * BRANCHING)));
        mask = mask * (1.0 - CREASE_FADE * (1.0 - wall * wall));
        scale *= 0.5;
    }
    Ok((height + relief * steepness * (depth * size)).into())
}

/// Finds the incline from the heights at `step` metres to each side.
fn measure_incline<'a>(call: &Call<'a>, height: Scalar<'a>, step: Scalar<'a>) -> Result<Incline<'a>, Problem> {
    let mut gradient = Vec::new();
    let mut limited_squared_slope = call.recorder.number(0.0);
    for axis in [X, Z] {
        let [before, after] = neighbours_at(call, "height", axis, step)?;
        let [behind, ahead] = [height - before, after - height].map(|rise| (rise / step).clamp(-MAX_SLOPE, MAX_SLOPE));
        gradient.push((behind + ahead) * 0.5);
        // This is 0 if either side is level. Central differences alone would carry gullies onto a plain beside a hill.
        limited_squared_slope = limited_squared_slope + harmonic_mean(behind * behind, ahead * ahead);
    }
    let gradient = Vector::from_iter(gradient);

    let squared_slope = gradient.dot(&gradient).min(limited_squared_slope).max(0.0);
    let steepness = squared_slope / (squared_slope + HALF_DEPTH_SLOPE * HALF_DEPTH_SLOPE);
    Ok(Incline { uphill: normalize(&gradient), steepness: steepness.clamp(0.0, 1.0) })
}

fn harmonic_mean<'a>(a: Scalar<'a>, b: Scalar<'a>) -> Scalar<'a> {
    divide(2.0 * a * b, a + b)
}
