//! Walks a tree of segments with all lanes together. `shaders/graph/tables.wgsl` walks in another order, to the same
//! end: no branch that could hold the nearest segment is passed over, and a tie goes to the first row.

use crate::assets::{BvhNode, Segment, Segments};
use crate::constants::{BVH_LEAF_SIZE, BVH_PRUNE_FACTOR};
use crate::simd::floats::fp_barrier;
use crate::simd::*;
use arrayvec::ArrayVec;

#[inline(always)]
fn dot<L: Lanes>(l: L, a: [Floats<L>; 2], b: [Floats<L>; 2]) -> Floats<L> {
    fp_barrier(l, fp_barrier(l, a[0] * b[0]) + fp_barrier(l, a[1] * b[1]))
}

#[inline(always)]
fn gap<L: Lanes>(l: L, branch: &BvhNode, x: Floats<L>, z: Floats<L>) -> Floats<L> {
    let way = [x - x.max(branch.low[0]).min(branch.high[0]), z - z.max(branch.low[1]).min(branch.high[1])];
    l.mad(way[0], way[0], way[1] * way[1]) * BVH_PRUNE_FACTOR
}

#[inline(always)]
fn squared_distance<L: Lanes>(l: L, segment: &Segment, [x, x_low, z, z_low]: [Floats<L>; 4]) -> Floats<L> {
    let Segment { start, along, inverse } = segment;
    let offset = [
        fp_barrier(l, fp_barrier(l, x - start[0][0]) + fp_barrier(l, x_low - start[0][1])),
        fp_barrier(l, fp_barrier(l, z - start[1][0]) + fp_barrier(l, z_low - start[1][1])),
    ];
    let t = dot(l, offset, [l.splat(inverse[0]), l.splat(inverse[1])]).max(0.0).min(1.0);
    let way = [
        fp_barrier(l, fp_barrier(l, t * along[0]) - offset[0]),
        fp_barrier(l, fp_barrier(l, t * along[1]) - offset[1]),
    ];
    dot(l, way, way)
}

#[inline(always)]
pub fn segment<L: Lanes>(l: L, segments: &Segments, from: [Floats<L>; 4]) -> Floats<L> {
    let rows: &[Segment] = bytemuck::cast_slice(&segments.rows.values);
    let branches: &[BvhNode] = bytemuck::cast_slice(&segments.branches.values);
    let (x, z) = (from[0], from[2]);
    let (mut best, mut best_row) = (l.splat(f32::MAX), l.splat(0.0));
    let mut pending = ArrayVec::<usize, 32>::from_iter([1]);
    while let Some(branch) = pending.pop() {
        let is_wanted = gap(l, &branches[branch], x, z).simd_le(best);
        if !is_wanted.any_true() {
            continue;
        }
        let Some(leaf) = branch.checked_sub(segments.leaves()) else {
            let second_is_nearer = gap(l, &branches[2 * branch + 1], x, z).simd_lt(gap(l, &branches[2 * branch], x, z));
            let votes = (second_is_nearer & is_wanted).to_bitmask().count_ones();
            let near = 2 * branch + usize::from(2 * votes > is_wanted.to_bitmask().count_ones());
            pending.extend([near ^ 1, near]);
            continue;
        };
        for (row, segment) in (leaf * BVH_LEAF_SIZE..).zip(&rows[leaf * BVH_LEAF_SIZE..][..BVH_LEAF_SIZE]) {
            let (squared, row) = (squared_distance(l, segment, from), l.splat(row as f32));
            let wins = squared.simd_lt(best) | (squared.simd_eq(best) & row.simd_lt(best_row));
            (best, best_row) = (wins.select(squared, best), wins.select(row, best_row));
        }
    }
    best_row
}
