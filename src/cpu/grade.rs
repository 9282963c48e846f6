//! Blends the heights of graded roads at each lane's point. `assets/roads/profile.rs` defines the terms.
//!
//! All lanes walk the tree together. A node or a piece that a lane would not have reached alone has a weight of exactly
//! 0 for it. So each lane adds the same terms in the same order as the twin, `shaders/graph/grade.wgsl`.

use super::nearest::{project, squared_distance_to_box};
use crate::assets::{BlendRows, BoundsRow, NodeRow, ROOT, Segment, Segments, node_after};
use crate::constants::{MAX_ROAD_EXTRAPOLATION, ROAD_SHARE_THRESHOLD, TINY};
use crate::simd::floats::divide;
use crate::simd::*;

/// `args` is the high and the low part of x, those of z, the squared distance to the nearest piece, and the falloff.
#[inline(always)]
pub fn road_blend<L: Lanes>(l: L, pieces: &Segments, rows: BlendRows, args: [Floats<L>; 6]) -> Floats<L> {
    let [x, x_low, z, z_low, squared_nearest, falloff] = args;
    let segments: &[Segment] = bytemuck::cast_slice(&pieces.rows.values);
    let boxes = pieces.boxes();

    let mut mean = WeightedMean::<L> { sum: l.splat(0.0), total_weight: l.splat(0.0) };
    let mut next = Some(ROOT);
    while let Some(node) = next {
        next = node_after(node);
        let squared_distance = squared_distance_to_box(l, &boxes[node], x, z);
        let nearness = nearness_at(l, squared_distance, squared_nearest, falloff);
        if !nearness.simd_gt(0.0).any_true() {
            continue;
        }

        // The root's parent is the unused node 0, whose share is always 0.
        let parent = node / 2;
        let parent_share = share_of::<L>(&rows.nodes[parent], squared_distance_to_box(l, &boxes[parent], x, z));
        let row = &rows.nodes[node];
        let share = share_of::<L>(row, squared_distance);
        let own_share = (share - parent_share).max(0.0);
        mean.add(l, l.splat(row.mean_height), nearness * own_share * row.weight);

        let is_opened = nearness.simd_gt(0.0) & share.simd_lt(1.0);
        if !is_opened.any_true() {
            continue;
        }
        let Some(leaf_rows) = pieces.rows_of(node) else {
            next = Some(2 * node);
            continue;
        };
        let pieces_share = is_opened.select(l.splat(1.0) - share, l.splat(0.0));
        for (segment, row) in segments[leaf_rows.clone()].iter().zip(&rows.pieces[leaf_rows]) {
            let projection = project(l, segment, [x, x_low, z, z_low]);
            let fraction = projection.fraction.max(-MAX_ROAD_EXTRAPOLATION).min(1.0 + MAX_ROAD_EXTRAPOLATION);
            let nearness = nearness_at(l, projection.squared_distance, squared_nearest, falloff);
            mean.add(l, l.sanitize(fraction * row.rise) + row.start_height, nearness * pieces_share * row.weight);
        }
    }
    divide(l, l.sanitize(mean.sum), mean.total_weight.max(TINY))
}

/// The greatest of one of the `extremes` among the roads that can have a weight in a box.
///
/// `args` is the x and z of the box's centre, the squared distance within which to look, and the box's squared radius.
#[inline(always)]
pub fn road_extreme<L: Lanes>(
    l: L,
    pieces: &Segments,
    rows: &[BoundsRow],
    side: usize,
    args: [Floats<L>; 4],
) -> Floats<L> {
    let [x, z, squared_reach, squared_radius] = args;
    let mut extreme = l.splat(f32::MIN);
    let mut next = Some(ROOT);
    while let Some(node) = next {
        let row = &rows[node];
        let squared_distance = squared_distance_to_box(l, &pieces.boxes()[node], x, z);
        let is_in_reach = squared_distance.simd_le(squared_reach);
        if node >= pieces.leaf_count() {
            extreme = is_in_reach.select(extreme.max(row.extremes[side]), extreme);
            next = node_after(node);
            continue;
        }

        // A node that may have a share somewhere in the box counts whole. Any other leaves it to its children.
        let may_have_share = ((squared_distance + squared_radius) * row.share_rate).simd_ge(ROAD_SHARE_THRESHOLD);
        extreme = (is_in_reach & may_have_share).select(extreme.max(row.extremes[side]), extreme);
        let is_opened = is_in_reach & !may_have_share;
        next = if is_opened.any_true() { Some(2 * node) } else { node_after(node) };
    }
    extreme
}

struct WeightedMean<L: Lanes> {
    sum: Floats<L>,
    total_weight: Floats<L>,
}

impl<L: Lanes> WeightedMean<L> {
    #[inline(always)]
    fn add(&mut self, l: L, height: Floats<L>, weight: Floats<L>) {
        self.sum += l.sanitize(weight * height);
        self.total_weight += weight;
    }
}

/// A weight that falls smoothly from 1 at the nearest piece's distance to 0 at the band's end.
#[inline(always)]
fn nearness_at<L: Lanes>(
    l: L,
    squared_distance: Floats<L>,
    squared_nearest: Floats<L>,
    falloff: Floats<L>,
) -> Floats<L> {
    let remaining = (l.splat(1.0) - (squared_distance - squared_nearest) * falloff).max(0.0).min(1.0);
    remaining * remaining
}

/// How far a node has taken over from its children, from 0 to 1.
#[inline(always)]
fn share_of<L: Lanes>(node: &NodeRow, squared_distance: Floats<L>) -> Floats<L> {
    (squared_distance * node.share_rate - 1.0).max(0.0).min(1.0)
}
