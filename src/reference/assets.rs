//! Curves, textures and lines, read plainly.

use crate::assets::{BvhNode, Curve, Segments};
use crate::constants::BVH_LEAF_SIZE;
use crate::program::{Filter, Sampler};
use arrayvec::ArrayVec;
use glam::{DVec2, Vec2};

pub fn curve(curve: &Curve, x: f64) -> f64 {
    let piece = curve.points.partition_point(|point| point[0] <= x).saturating_sub(1);
    let ([start, y], [a, b, c]) = (curve.points[piece], curve.rises[piece]);
    let t = curve.points.get(piece + 1).map_or(0.0, |end| ((x - start) / (end[0] - start)).clamp(0.0, 1.0));
    y + t * (a + t * (b + t * c))
}

pub fn texture(sampler: &Sampler, position: &[f64]) -> f64 {
    blend(sampler, position, 0)
}

/// Blends along the last axis of `position`. `outer` is the index that later axes have chosen.
fn blend(sampler: &Sampler, position: &[f64], outer: usize) -> f64 {
    let Some((&along, inner)) = position.split_last() else { return sampler.image.pixels.values[outer].into() };
    let size = sampler.image.size[inner.len()];
    let pixel = |at: f64| {
        let at = if sampler.repeats { at.rem_euclid(size as f64) } else { at };
        blend(sampler, inner, outer * size + (at as usize).min(size - 1))
    };
    let (first, t) = (along.floor(), along - along.floor());
    match sampler.filter {
        Filter::Nearest => pixel((along + 0.5).floor()),
        Filter::Linear => pixel(first) * (1.0 - t) + pixel(first + 1.0) * t,
        Filter::Cubic => {
            let [a, b, c, d] = [-1.0, 0.0, 1.0, 2.0].map(|step| pixel(first + step));
            b + t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a))) / 2.0
        }
    }
}

/// The way from a point to the nearest point on any segment.
pub fn to_nearest(segments: &Segments, from: DVec2) -> DVec2 {
    let branches: &[BvhNode] = bytemuck::cast_slice(&segments.branches.values);
    let gap = |branch: usize| {
        let [low, high] = [branches[branch].low, branches[branch].high].map(|corner| Vec2::from(corner).as_dvec2());
        from.distance_squared(from.clamp(low, high))
    };
    let (mut best, mut pending) = (DVec2::INFINITY, ArrayVec::<usize, 32>::from_iter([1]));
    while let Some(branch) = pending.pop() {
        if gap(branch) >= best.length_squared() {
            continue;
        }
        let Some(leaf) = branch.checked_sub(segments.leaves()) else {
            let far = 2 * branch + usize::from(gap(2 * branch) < gap(2 * branch + 1));
            pending.extend([far, far ^ 1]);
            continue;
        };
        for &[start, end] in &segments.ends[leaf * BVH_LEAF_SIZE..][..BVH_LEAF_SIZE] {
            let t = (from - start).dot(end - start) / start.distance_squared(end).max(1e-18);
            let way = start - from + (end - start) * t.clamp(0.0, 1.0);
            best = if way.length_squared() < best.length_squared() { way } else { best };
        }
    }
    best
}
