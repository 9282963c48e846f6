//! Where a cell's vertex lies, and which way it faces.
//!
//! The vertex lies at the mean of the points where the surface crosses the cell's edges, as in naive surface nets. Its
//! normal is the gradient there of the trilinear interpolation of the eight corners. `cell.rs` numbers the corners.
//!
//! `shaders/chunks/vertex.wgsl` is the twin, operation for operation. Exact mode depends on that.

use super::cell::CORNER_STRIDES;
use crate::constants::{MIN_CORNER_MAGNITUDE, MIN_GRADIENT_SQUARED, OFFSET_STEPS};
use crate::simd::floats::{exponent, power_of_two};
use crate::simd::*;

/// A cell's four edges along one axis. With u and v as the other two axes, they are in this order:
///
/// ```text
/// v   2---3
/// ^   |   |
/// |   0---1
/// +---> u
/// ```
struct ParallelEdges {
    lower_corners: [usize; 4],
    u_axis: usize,
    v_axis: usize,
}

/// The edges along x, y and z.
const EDGES: [ParallelEdges; 3] = [
    ParallelEdges { lower_corners: [0, 2, 4, 6], u_axis: 2, v_axis: 1 },
    ParallelEdges { lower_corners: [0, 1, 2, 3], u_axis: 0, v_axis: 2 },
    ParallelEdges { lower_corners: [0, 1, 4, 5], u_axis: 0, v_axis: 1 },
];

/// The largest exponent whose reciprocal power of two is still a normal f32.
const MAX_EXPONENT: f32 = 126.0;

/// The vertices of a packet of cells.
pub struct CellVertex<L: Lanes> {
    /// The offset from the cell's lowest corner, from 0 to 1 on each axis.
    pub offset: [Floats<L>; 3],
    /// The unit normal, which points into the air.
    pub normal: [Floats<L>; 3],
}

/// Computes each lane's vertex from the densities at its cell's corners. Some edge of the cell must be crossed.
#[inline(always)]
pub fn vertex_in_cell<L: Lanes>(l: L, densities: [Floats<L>; 8]) -> CellVertex<L> {
    let corners = rescale(l, densities);
    let offset = mean_crossing(l, corners);
    let gradient = trilinear_gradient(l, corners, offset);

    let [x, y, z] = gradient;
    let length_squared = l.mad(x, x, l.mad(y, y, z * z));
    let inverse_length = l.inverse_sqrt(length_squared.max(MIN_GRADIENT_SQUARED));
    let is_flat = length_squared.simd_lt(MIN_GRADIENT_SQUARED);
    let mut normal = gradient;
    for component in &mut normal {
        *component = l.sanitize(*component * inverse_length);
    }
    if is_flat.any_true() {
        point_along_first_crossed_edge(l, corners, is_flat, &mut normal);
    }
    CellVertex { offset, normal }
}

/// Scales the densities by a power of two so that the largest is near 1, and moves the tiny ones away from 0.
///
/// Each keeps its sign, with 0 as air. A product of two then neither overflows nor underflows.
#[inline(always)]
fn rescale<L: Lanes>(l: L, densities: [Floats<L>; 8]) -> [Floats<L>; 8] {
    let zero = l.splat(0.0);
    let mut largest = zero;
    for density in densities {
        largest = largest.max(density.abs());
    }
    let scale = power_of_two(l, zero - exponent(l, largest).min(MAX_EXPONENT));
    let mut corners = densities;
    for corner in &mut corners {
        let magnitude = (corner.abs() * scale).max(MIN_CORNER_MAGNITUDE);
        *corner = corner.simd_lt(0.0).select(-magnitude, magnitude);
    }
    corners
}

/// The mean of the points where the surface crosses the cell's edges.
#[inline(always)]
fn mean_crossing<L: Lanes>(l: L, corners: [Floats<L>; 8]) -> [Floats<L>; 3] {
    let zero = l.splat(0.0);
    let one = l.splat(1.0);

    // A crossing's coordinate along its edge is a fraction. Its other two are 1 on the cell's far side, or else 0.
    let mut fraction_sums = [zero; 3];
    let mut far_side_counts = [zero; 3];
    let mut crossing_count = zero;
    unrolled!(for axis in 0..3 => {
        let ParallelEdges { lower_corners, u_axis, v_axis } = EDGES[axis];
        // 1 for an edge that is crossed, and 0 for one that is not.
        let mut crossed = [zero; 4];
        let mut spans = [zero; 4];
        for (edge, corner) in lower_corners.into_iter().enumerate() {
            let lower = corners[corner];
            let upper = corners[corner + CORNER_STRIDES[axis]];
            crossed[edge] = (lower * upper).simd_lt(0.0).select(one, zero);
            spans[edge] = lower.abs() + upper.abs();
        }
        let inverse_spans = [reciprocals(l, spans[0], spans[1]), reciprocals(l, spans[2], spans[3])];
        for (edge, &inverse_span) in inverse_spans.as_flattened().iter().enumerate() {
            let lower = corners[lower_corners[edge]];
            fraction_sums[axis] = l.mad(crossed[edge] * lower.abs(), inverse_span, fraction_sums[axis]);
        }
        far_side_counts[u_axis] += crossed[1] + crossed[3];
        far_side_counts[v_axis] += crossed[2] + crossed[3];
        crossing_count += crossed[0] + crossed[1] + (crossed[2] + crossed[3]);
    });

    // Round the mean to a whole number of steps. Adding it to the cell's position is then exact, in any chunk.
    let steps_per_crossing = l.reciprocal(crossing_count.max(1.0)) * OFFSET_STEPS;
    let mut mean = fraction_sums;
    for (along, far_side_count) in mean.iter_mut().zip(far_side_counts) {
        *along = l.mad(*along + far_side_count, steps_per_crossing, 0.5).floor() * (1.0 / OFFSET_STEPS);
    }
    mean
}

/// The reciprocals of two values. Division is the slowest part of a vertex, so by default they share one.
#[inline(always)]
fn reciprocals<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>) -> [Floats<L>; 2] {
    if L::EXACT {
        return [l.reciprocal(a), l.reciprocal(b)];
    }
    let inverse_product = l.splat(1.0) / (a * b);
    [inverse_product * b, inverse_product * a]
}

/// The gradient at an offset in the cell. Each component is a bilinear blend of the rises of the edges along its axis.
#[inline(always)]
fn trilinear_gradient<L: Lanes>(l: L, corners: [Floats<L>; 8], offset: [Floats<L>; 3]) -> [Floats<L>; 3] {
    let mut gradient = [l.splat(0.0); 3];
    unrolled!(for axis in 0..3 => {
        let ParallelEdges { lower_corners, u_axis, v_axis } = EDGES[axis];
        let mut rises = [l.splat(0.0); 4];
        for (rise, corner) in rises.iter_mut().zip(lower_corners) {
            *rise = corners[corner + CORNER_STRIDES[axis]] - corners[corner];
        }
        let near = blend(l, rises[0], rises[1], offset[u_axis]);
        let far = blend(l, rises[2], rises[3], offset[u_axis]);
        gradient[axis] = blend(l, near, far, offset[v_axis]);
    });
    gradient
}

/// Linear interpolation that is exact at both ends, even where one is far the larger.
#[inline(always)]
fn blend<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>, t: Floats<L>) -> Floats<L> {
    l.mad(a, l.splat(1.0) - t, b * t)
}

/// In the given lanes, replaces the normal with the direction from ground to air of the first edge that is crossed.
#[inline(always)]
fn point_along_first_crossed_edge<L: Lanes>(
    l: L,
    corners: [Floats<L>; 8],
    lanes: Mask<L>,
    normal: &mut [Floats<L>; 3],
) {
    // The edges go in reverse, so that the first one is written last.
    for axis in (0..3).rev() {
        for corner in EDGES[axis].lower_corners.into_iter().rev() {
            let lower = corners[corner];
            let upper = corners[corner + CORNER_STRIDES[axis]];
            let is_chosen = lanes & (lower * upper).simd_lt(0.0);
            let towards_air = l.flip_sign(l.splat(1.0), upper.to_bits());
            for (component_axis, component) in normal.iter_mut().enumerate() {
                let replacement = if component_axis == axis { towards_air } else { l.splat(0.0) };
                *component = is_chosen.select(replacement, *component);
            }
        }
    }
}
