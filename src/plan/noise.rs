//! Calls to the noise kernels. Noise has a greatest slope, so its value at a box's middle bounds the box.

use super::interval::Interval;
use super::number::{Narrow, Number, Wide};
use super::{Kernel, OctaveRange};
use crate::noise::{Fractal, Measure, cellular::MAX_DISTANCE};

/// Outweighs a kernel's rounding, on any device.
const MARGIN: f64 = 1e-5;
/// Cells wrap at 2^31, where noise may jump. From here on, no slope is trusted.
const FAR_CELLS: f64 = (1u64 << 30) as f64;
/// A radius at which even the slowest octave can reach any value.
const EVERYWHERE: f64 = (1u64 << 20) as f64;

pub fn fractal<'a>(fractal: Fractal, octaves: OctaveRange, position: &[Interval<Wide<'a>>]) -> Interval<Narrow<'a>> {
    let kernel = Kernel::Fractal(fractal.basis, fractal.fold, octaves);
    let mut args = middle(position);
    if position.iter().all(|along| along.is_point()) {
        return Interval::point(Narrow::intrinsic(kernel, &args));
    }
    let radius = radius(position, fractal.basis.stretch());
    args.push(radius);
    Interval::point(Narrow::intrinsic(kernel, &args))
        .widened(Narrow::intrinsic(Kernel::Spread(octaves), &[radius]) + MARGIN)
}

pub fn cellular<'a>(
    measure: Measure,
    octave: OctaveRange,
    position: &[Interval<Wide<'a>>],
    jitter: Interval<Narrow<'a>>,
) -> Interval<Narrow<'a>> {
    let (middle_jitter, jitter_radius) = jitter.ball();
    let mut args = middle(position);
    // Rounded as the kernel asks.
    args.push(middle_jitter + 1.0 - 1.0);
    let at_middle = |measure| Narrow::intrinsic(Kernel::Cellular(measure, octave), &args);
    let value = Interval::point(at_middle(measure));
    if position.iter().all(|along| along.is_point()) && jitter.is_point() {
        return value;
    }
    // Jitter moves a point by less than its own change.
    let reach = radius(position, [1.0; 3]) + jitter_radius + MARGIN;
    match measure {
        Measure::Nearest | Measure::Second => value.widened(reach).map(|end| end.clamp(0.0, MAX_DISTANCE)),
        Measure::Gap => value.widened(reach * 2.0).map(|end| end.clamp(0.0, MAX_DISTANCE)),
        Measure::Cell => {
            let is_one_cell = Interval::point(at_middle(Measure::Gap).greater(reach * 2.0));
            Interval::select(is_one_cell, value, Interval { min: value.constant(0.0), max: value.constant(1.0) })
        }
    }
}

fn middle<'a>(position: &[Interval<Wide<'a>>]) -> Vec<Narrow<'a>> {
    position.iter().flat_map(|along| along.ball().0.split()).collect()
}

/// Half the box's diagonal, in cells before they were stretched.
fn radius<'a>(position: &[Interval<Wide<'a>>], stretch: [f64; 3]) -> Narrow<'a> {
    let zero = position[0].constant(0.0).rounded();
    let squared = position.iter().zip(stretch).fold(zero, |sum, (along, stretch)| {
        let half = (along.ball().1 + (along.magnitude() - FAR_CELLS).max(0.0)) * (1.0 / stretch);
        sum + half * half
    });
    (squared.sqrt() * (1.0 + MARGIN) + 1e-6).min(EVERYWHERE)
}
