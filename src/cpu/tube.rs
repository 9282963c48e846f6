//! The signed distance to a tube: the least of the distances to its round cones. `assets/tube.rs` defines the terms.
//!
//! A first pass over the sections finds an upper bound on the distance. A second pass then measures only the sections
//! that could beat it, which are most often two or three.
//!
//! The twin is `shaders/graph/tube.wgsl`. It does the same float operations in the same order.

use crate::assets::{Cone, Section};
use crate::constants::{MAX_TUBE_OFFSET, MIN_SQUARED_LENGTH};
use crate::simd::floats::fp_barrier;
use crate::simd::*;

type Vector<L> = [Floats<L>; 3];

/// `point` is the high and the low part of x, then those of y, and then those of z.
#[inline(always)]
pub fn tube_distance<L: Lanes>(l: L, sections: &[Section], point: [Floats<L>; 6]) -> Floats<L> {
    let mut nearest = l.splat(f32::MAX);
    for section in sections {
        let upper_bound = magnitude(l, from_anchor(l, section, point)) + section.slack;
        nearest = nearest.min(upper_bound);
    }

    for section in sections {
        let offset = from_anchor(l, section, point);
        let lower_bound = magnitude(l, offset) - section.reach;
        let may_be_nearer = lower_bound.simd_lt(nearest);
        if !may_be_nearer.any_true() {
            continue;
        }
        let mut with_section = nearest;
        for cone in &section.cones {
            with_section = with_section.min(cone_distance(l, cone, offset));
        }
        // Bounds are rounded too. So a lane that would skip the section must ignore it, whatever its neighbours need.
        nearest = may_be_nearer.select(with_section, nearest);
    }
    l.sanitize(nearest)
}

/// The offset from a section's anchor to a point. The high parts cancel first, which keeps a far point precise.
#[inline(always)]
fn from_anchor<L: Lanes>(l: L, section: &Section, point: [Floats<L>; 6]) -> Vector<L> {
    let mut offset = [l.splat(0.0); 3];
    for (axis, component) in offset.iter_mut().enumerate() {
        let high = fp_barrier(l, point[2 * axis] - section.anchor[axis]);
        *component = (high + point[2 * axis + 1]).max(-MAX_TUBE_OFFSET).min(MAX_TUBE_OFFSET);
    }
    offset
}

/// The signed distance to the nearest of all the balls that a cone sweeps. `point` is relative to the anchor.
#[inline(always)]
fn cone_distance<L: Lanes>(l: L, cone: &Cone, point: Vector<L>) -> Floats<L> {
    let offset = [point[0] - cone.start[0], point[1] - cone.start[1], point[2] - cone.start[2]];
    let projection = l.mad(offset[0], cone.axis[0], l.mad(offset[1], cone.axis[1], offset[2] * cone.axis[2]));
    let off_axis = distance_from_axis_at(l, cone, offset, projection);
    let along = l.mad(off_axis, cone.lean, projection).max(0.0).min(cone.length);
    distance_from_axis_at(l, cone, offset, along) - l.mad(along, cone.taper, cone.radius)
}

/// The distance to the point that lies so many metres along a cone's axis. `offset` is relative to the cone's start.
#[inline(always)]
fn distance_from_axis_at<L: Lanes>(l: L, cone: &Cone, offset: Vector<L>, along: Floats<L>) -> Floats<L> {
    let [x, y, z] = cone.axis;
    magnitude(l, [offset[0] - along * x, offset[1] - along * y, offset[2] - along * z])
}

/// A vector's length. In exact mode this costs less than a full square root.
#[inline(always)]
fn magnitude<L: Lanes>(l: L, [x, y, z]: Vector<L>) -> Floats<L> {
    let squared = l.mad(x, x, l.mad(y, y, z * z)).max(MIN_SQUARED_LENGTH);
    squared * l.inverse_sqrt(squared)
}
