//! Where a cell's vertex lies, and which way it faces. `shaders/chunks/vertex.wgsl` is the twin, operation for operation.

use super::owned::CORNER_STRIDES;
use crate::constants::{MIN_CORNER_MAGNITUDE, MIN_GRADIENT_SQUARED, OFFSET_STEPS};
use crate::simd::floats::{exponent, power_of_two};
use crate::simd::*;

/// The lower corners of the edges on x, y and z.
const EDGES: [[usize; 4]; 3] = [[0, 2, 4, 6], [0, 1, 2, 3], [0, 1, 4, 5]];
/// For those four edges, the axis that varies fastest, and the other.
const ACROSS: [[usize; 2]; 3] = [[2, 1], [0, 2], [0, 1]];

/// The offset in the cell, and the normal. Some edge must be crossed.
#[inline(always)]
pub fn vertex<L: Lanes>(l: L, densities: [Floats<L>; 8]) -> ([Floats<L>; 3], [Floats<L>; 3]) {
    let (zero, one) = (l.splat(0.0), l.splat(1.0));
    let mut largest = zero;
    for density in densities {
        largest = largest.max(density.abs());
    }
    let scale = power_of_two(l, zero - exponent(l, largest).min(126.0));
    let mut corners = densities;
    for corner in &mut corners {
        let size = (corner.abs() * scale).max(MIN_CORNER_MAGNITUDE);
        *corner = corner.simd_lt(0.0).select(-size, size);
    }

    // Along an edge the crossings' shares add up. Across it, each crossed edge on the far side adds 1.
    let (mut sums, mut far_sides, mut count) = ([zero; 3], [zero; 3], zero);
    for axis in 0..3 {
        let mut crossed = [zero; 4];
        for (edge, corner) in EDGES[axis].into_iter().enumerate() {
            let (from, to) = (corners[corner], corners[corner + CORNER_STRIDES[axis]]);
            crossed[edge] = (from * to).simd_lt(0.0).select(one, zero);
            sums[axis] = l.mad(crossed[edge] * from.abs(), l.reciprocal(from.abs() + to.abs()), sums[axis]);
        }
        far_sides[ACROSS[axis][0]] += crossed[1] + crossed[3];
        far_sides[ACROSS[axis][1]] += crossed[2] + crossed[3];
        count += crossed[0] + crossed[1] + (crossed[2] + crossed[3]);
    }
    let steps = l.reciprocal(count.max(1.0)) * OFFSET_STEPS;
    let mut offset = sums;
    for (along, far_sides) in offset.iter_mut().zip(far_sides) {
        *along = l.mad(*along + far_sides, steps, 0.5).floor() * (1.0 / OFFSET_STEPS);
    }

    let mut normal = [zero; 3];
    for axis in 0..3 {
        let mut rises = [zero; 4];
        for (rise, corner) in rises.iter_mut().zip(EDGES[axis]) {
            *rise = corners[corner + CORNER_STRIDES[axis]] - corners[corner];
        }
        let (u, v) = (offset[ACROSS[axis][0]], offset[ACROSS[axis][1]]);
        normal[axis] = blend(l, blend(l, rises[0], rises[1], u), blend(l, rises[2], rises[3], u), v);
    }
    let squared = l.mad(normal[0], normal[0], l.mad(normal[1], normal[1], normal[2] * normal[2]));
    let (inverse, is_flat) = (l.inverse_sqrt(squared.max(MIN_GRADIENT_SQUARED)), squared.simd_lt(MIN_GRADIENT_SQUARED));
    for along in &mut normal {
        *along = l.sanitize(*along * inverse);
    }
    if is_flat.any_true() {
        along_first_crossed_edge(l, corners, is_flat, &mut normal);
    }
    (offset, normal)
}

/// Exact at both ends, even where one is far the larger.
#[inline(always)]
fn blend<L: Lanes>(l: L, a: Floats<L>, b: Floats<L>, t: Floats<L>) -> Floats<L> {
    l.mad(a, l.splat(1.0) - t, b * t)
}

#[inline(always)]
fn along_first_crossed_edge<L: Lanes>(l: L, corners: [Floats<L>; 8], lanes: Mask<L>, normal: &mut [Floats<L>; 3]) {
    for axis in (0..3).rev() {
        for corner in EDGES[axis].into_iter().rev() {
            let to = corners[corner + CORNER_STRIDES[axis]];
            let is_chosen = lanes & (corners[corner] * to).simd_lt(0.0);
            for (other, along) in normal.iter_mut().enumerate() {
                *along = is_chosen
                    .select(if other == axis { l.flip(l.splat(1.0), to.to_bits()) } else { l.splat(0.0) }, *along);
            }
        }
    }
}
