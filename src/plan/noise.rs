//! Writes the calls to the noise kernels, and bounds their results over a box.
//!
//! Noise is Lipschitz continuous: it has a steepest slope. So within a box it differs from its value at the centre by
//! at most that slope times the box's radius. Positions are in cells of the noise's lattice.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.

use super::double_float::{CellAndFraction, DoubleFloat};
use super::interval::{Interval, all_points};
use super::kernel::{Kernel, OctaveRange};
use super::number::{Number, SingleFloat};
use crate::noise::cellular::MAX_DISTANCE;
use crate::noise::{Fractal, Measure, Wave};

/// A margin that outweighs a kernel's rounding on any device.
const KERNEL_MARGIN: f64 = 1e-5;
/// What is added to every radius, in cells, to allow for the rounding of the centre.
const RADIUS_MARGIN: f64 = 1e-6;
/// Cells wrap at 2^31, where noise may jump. So no slope is trusted past this many cells from the origin.
const MAX_CONTINUOUS_CELLS: f64 = (1u64 << 30) as f64;
/// A radius, in cells, within which even the slowest octave can reach any value.
const MAX_RADIUS: f64 = (1u64 << 20) as f64;

pub fn fractal<'a>(
    fractal: Fractal,
    octaves: OctaveRange,
    position: &[Interval<DoubleFloat<'a>>],
) -> Interval<SingleFloat<'a>> {
    let kernel = Kernel::Fractal(fractal.basis, fractal.fold, octaves);
    let mut args = center_args(position);
    if all_points(position) {
        return Interval::point(SingleFloat::intrinsic(kernel, &args));
    }
    let radius = box_radius(position, fractal.basis.stretch());
    args.push(radius);
    let middle_value = SingleFloat::intrinsic(kernel, &args);
    let spread = SingleFloat::intrinsic(Kernel::Spread(octaves), &[radius]);
    Interval::point(middle_value).widened(spread + KERNEL_MARGIN)
}

pub fn cellular<'a>(
    measure: Measure,
    octave: OctaveRange,
    position: &[Interval<DoubleFloat<'a>>],
    jitter: Interval<SingleFloat<'a>>,
) -> Interval<SingleFloat<'a>> {
    let jitter_ball = jitter.to_ball();
    let mut args = center_args(position);
    // The kernel needs a jitter that is a multiple of 2^-23, and adding 1 rounds it to that.
    args.push(jitter_ball.center + 1.0 - 1.0);
    let at_center = |measure| SingleFloat::intrinsic(Kernel::Cellular(measure, octave), &args);
    let value = Interval::point(at_center(measure));
    if all_points(position) && jitter.is_point() {
        return value;
    }

    // The most that the distance to any feature point can change. Jitter moves one by less than its own change.
    let max_change = box_radius(position, [1.0; 3]) + jitter_ball.radius + KERNEL_MARGIN;
    let clamp_distance = |distance: SingleFloat<'a>| distance.clamp(0.0, MAX_DISTANCE);
    match measure {
        Measure::Nearest | Measure::Second => value.widened(max_change).map(clamp_distance),
        Measure::Gap => value.widened(max_change * 2.0).map(clamp_distance),
        Measure::Cell => {
            // The nearest feature point stays the nearest if the second cannot catch up with it.
            let is_in_one_cell = Interval::point(at_center(Measure::Gap).greater(max_change * 2.0));
            let any_value = Interval { min: value.constant(0.0), max: value.constant(1.0) };
            Interval::select(is_in_one_cell, value, any_value)
        }
    }
}

pub fn phasor<'a>(
    wave: Wave,
    octave: OctaveRange,
    position: &[Interval<DoubleFloat<'a>>],
    wave_vector: &[Interval<SingleFloat<'a>>],
) -> Interval<SingleFloat<'a>> {
    if !all_points(position) || !all_points(wave_vector) {
        // Stripes are too steep for a slope to bound them over a chunk. Blocks use the measured range of their columns.
        return Interval { min: wave_vector[0].constant(-1.0), max: wave_vector[0].constant(1.0) };
    }
    let mut args = center_args(position);
    args.extend(wave_vector.iter().map(|component| component.min));
    Interval::point(SingleFloat::intrinsic(Kernel::Phasor(wave, octave), &args))
}

/// A noise kernel's arguments for the centre of a box: a cell and a fraction for each axis.
fn center_args<'a>(position: &[Interval<DoubleFloat<'a>>]) -> Vec<SingleFloat<'a>> {
    let mut args = Vec::new();
    for coordinate in position {
        let CellAndFraction { cell, fraction } = coordinate.to_ball().center.cell_and_fraction();
        args.extend([cell, fraction]);
    }
    args
}

/// A little more than half of a box's diagonal, in cells as they were before `stretch` scaled each axis.
fn box_radius<'a>(position: &[Interval<DoubleFloat<'a>>], stretch: [f64; 3]) -> SingleFloat<'a> {
    let mut squared = position[0].constant(0.0).to_single();
    for (coordinate, stretch) in position.iter().zip(stretch) {
        let radius = coordinate.to_ball().radius;
        // Counting the excess as part of the radius makes the radius huge long before the cells wrap.
        let excess = (coordinate.magnitude() - MAX_CONTINUOUS_CELLS).max(0.0);
        let half_side = (radius + excess) * (1.0 / stretch);
        squared = squared + half_side * half_side;
    }
    (squared.sqrt() * (1.0 + KERNEL_MARGIN) + RADIUS_MARGIN).min(MAX_RADIUS)
}
