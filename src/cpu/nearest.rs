//! Finds the nearest line segment to each lane's point, by packet traversal of a bounding volume hierarchy.
//!
//! All lanes walk the tree together, and enter a node if any of them needs to. `shaders/graph/tables.wgsl` walks in
//! another order and finds the same segment: neither skips a node that could hold it, and a tie goes to the first row.
//!
//! The tree is a binary heap. Node 1 is the root, node n has the children 2n and 2n + 1, and the leaves come last.
//! Vectors here lie in the horizontal plane, as x and z.

use crate::assets::{BvhNode, ROOT, Segment, Segments};
use crate::constants::BVH_PRUNE_FACTOR;
use crate::simd::floats::fp_barrier;
use crate::simd::*;
use arrayvec::ArrayVec;

/// The stack holds at most one node for each depth of the tree, and one more.
const MAX_PENDING_NODES: usize = 32;

/// The row of the nearest segment. `point` is the high and the low part of x, and then those of z.
#[inline(always)]
pub fn nearest_segment<L: Lanes>(l: L, segments: &Segments, point: [Floats<L>; 4]) -> Floats<L> {
    let rows: &[Segment] = bytemuck::cast_slice(&segments.rows.values);
    let nodes = segments.boxes();
    let [x, _, z, _] = point;

    let mut best_squared = l.splat(f32::MAX);
    let mut best_row = l.splat(0.0);
    let mut pending = ArrayVec::<usize, MAX_PENDING_NODES>::from_iter([ROOT]);
    while let Some(node) = pending.pop() {
        let is_active = squared_distance_to_box(l, &nodes[node], x, z).simd_le(best_squared);
        if !is_active.any_true() {
            continue;
        }

        let Some(leaf_rows) = segments.rows_of(node) else {
            // The active lanes vote on which child is nearer. Visiting that one first prunes more of the other.
            let to_second = squared_distance_to_box(l, &nodes[2 * node + 1], x, z);
            let to_first = squared_distance_to_box(l, &nodes[2 * node], x, z);
            let votes_for_second = (to_second.simd_lt(to_first) & is_active).to_bitmask().count_ones();
            let voters = is_active.to_bitmask().count_ones();
            let near_child = 2 * node + usize::from(2 * votes_for_second > voters);
            let far_child = near_child ^ 1;
            pending.extend([far_child, near_child]);
            continue;
        };

        for (row, segment) in leaf_rows.clone().zip(&rows[leaf_rows]) {
            let squared = project(l, segment, point).squared_distance;
            let row = l.splat(row as f32);
            let wins = squared.simd_lt(best_squared) | (squared.simd_eq(best_squared) & row.simd_lt(best_row));
            best_squared = wins.select(squared, best_squared);
            best_row = wins.select(row, best_row);
        }
    }
    best_row
}

/// The squared distance to a node's box, a little too small, so that rounding never prunes the nearest segment.
#[inline(always)]
pub fn squared_distance_to_box<L: Lanes>(l: L, node: &BvhNode, x: Floats<L>, z: Floats<L>) -> Floats<L> {
    let [min_x, min_z] = node.min;
    let [max_x, max_z] = node.max;
    let dx = x - x.max(min_x).min(max_x);
    let dz = z - z.max(min_z).min(max_z);
    l.mad(dx, dx, dz * dz) * BVH_PRUNE_FACTOR
}

/// A point, as seen from a segment.
pub struct Projection<L: Lanes> {
    /// The fraction of the segment's length at which the point lies. Beyond the ends, it is under 0 or over 1.
    pub fraction: Floats<L>,
    pub squared_distance: Floats<L>,
}

#[inline(always)]
pub fn project<L: Lanes>(l: L, segment: &Segment, point: [Floats<L>; 4]) -> Projection<L> {
    let [x_high, x_low, z_high, z_low] = point;
    let Segment { start: [start_x, start_z], along, inverse } = segment;
    let offset = [difference(l, x_high, x_low, start_x), difference(l, z_high, z_low, start_z)];
    let fraction = dot(l, offset, [l.splat(inverse[0]), l.splat(inverse[1])]);
    let t = fraction.max(0.0).min(1.0);
    let to_nearest = [
        fp_barrier(l, fp_barrier(l, t * along[0]) - offset[0]),
        fp_barrier(l, fp_barrier(l, t * along[1]) - offset[1]),
    ];
    Projection { fraction, squared_distance: dot(l, to_nearest, to_nearest) }
}

/// One double-float less another, as a single float. The high parts cancel first, which keeps a far point precise.
#[inline(always)]
pub fn difference<L: Lanes>(l: L, high: Floats<L>, low: Floats<L>, &[other_high, other_low]: &[f32; 2]) -> Floats<L> {
    fp_barrier(l, fp_barrier(l, high - other_high) + fp_barrier(l, low - other_low))
}

#[inline(always)]
fn dot<L: Lanes>(l: L, a: [Floats<L>; 2], b: [Floats<L>; 2]) -> Floats<L> {
    fp_barrier(l, fp_barrier(l, a[0] * b[0]) + fp_barrier(l, a[1] * b[1]))
}
