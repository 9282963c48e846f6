//! Writes the call to the kernel that measures the signed distance to a tube, and bounds it over a box.
//!
//! A distance changes no faster than the position does, so over a box it stays within the box's radius of the distance
//! from the centre.
//!
//! This file computes no values. Arithmetic on a [`SingleFloat`] appends steps to a plan, which a back end runs later.

use crate::assets::{Shared, Tube};
use crate::plan::double_float::DoubleFloat;
use crate::plan::interval::{Interval, all_points};
use crate::plan::kernel::Kernel;
use crate::plan::number::{SINGLE_FLOAT_ERROR, SingleFloat};

/// A generous bound on the kernel's error, as a fraction of the lengths that it works with.
const KERNEL_ERROR: f64 = 8.0 * SINGLE_FLOAT_ERROR;

pub fn tube_distance<'a>(tube: &Shared<Tube>, position: &[Interval<DoubleFloat<'a>>]) -> Interval<SingleFloat<'a>> {
    let balls = [0, 1, 2].map(|axis| position[axis].to_ball());
    let center = balls.map(|ball| [ball.center.high, ball.center.low]);
    let distance = SingleFloat::intrinsic(Kernel::TubeDistance(tube.clone()), center.as_flattened());
    if all_points(position) {
        return Interval::point(distance);
    }

    let [x, y, z] = balls.map(|ball| ball.radius);
    let radius = (x * x + z * z + y * y).sqrt();
    let longest_reach = tube.sections().iter().map(|section| section.reach).fold(0.0, f32::max);
    let margin = (distance.abs() + radius + f64::from(longest_reach)) * KERNEL_ERROR;
    Interval::point(distance).widened(radius + margin)
}
