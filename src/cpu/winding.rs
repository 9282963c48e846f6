//! The winding number of some polygons at each lane's point, by casting a ray towards +x. See `assets/polygons.rs`.
//!
//! All lanes walk the tree of edges together, and enter a node if any of their rays meets it. The twin is
//! `shaders/graph/winding.wgsl`.

use super::nearest::difference;
use crate::assets::{Edge, Polygons, ROOT, node_after};
use crate::simd::floats::fp_barrier;
use crate::simd::*;

/// `point` is the high and the low part of x, and then those of z.
#[inline(always)]
pub fn winding_number<L: Lanes>(l: L, polygons: &Polygons, point: [Floats<L>; 4]) -> Floats<L> {
    let tree = &polygons.outlines;
    let edges: &[Edge] = bytemuck::cast_slice(&polygons.edges.values);
    let [x, _, z, _] = point;

    let mut winding = l.splat(0.0);
    let mut next = Some(ROOT);
    while let Some(node) = next {
        let bounds = &tree.boxes()[node];
        let meets_ray = x.simd_le(bounds.max[0]) & z.simd_ge(bounds.min[1]) & z.simd_le(bounds.max[1]);
        next = node_after(node);
        if !meets_ray.any_true() {
            continue;
        }
        match tree.rows_of(node) {
            Some(rows) => {
                for edge in &edges[rows] {
                    winding += meets_ray.select(crossing(l, edge, point), l.splat(0.0));
                }
            }
            None => next = Some(2 * node),
        }
    }
    winding
}

/// 1 if an edge crosses the ray towards +z, -1 if it does towards -z, and otherwise 0.
#[inline(always)]
fn crossing<L: Lanes>(l: L, edge: &Edge, [x_high, x_low, z_high, z_low]: [Floats<L>; 4]) -> Floats<L> {
    // These go from the edge's ends to the point.
    let start_x = difference(l, x_high, x_low, &edge.start[0]);
    let start_z = difference(l, z_high, z_low, &edge.start[1]);
    let end_x = difference(l, x_high, x_low, &edge.end[0]);
    let end_z = difference(l, z_high, z_low, &edge.end[1]);
    let side = fp_barrier(l, start_x * end_z) - fp_barrier(l, start_z * end_x);

    let rises = start_z.simd_ge(0.0) & end_z.simd_lt(0.0) & side.simd_gt(0.0);
    let falls = start_z.simd_lt(0.0) & end_z.simd_ge(0.0) & side.simd_lt(0.0);
    rises.select(l.splat(1.0), falls.select(l.splat(-1.0), l.splat(0.0)))
}
