//! Evaluates curves, textures, maps, lines, polygons, roads and tubes in f64.

use crate::assets::{Ball, BlendRows, Curve, Image, Polygons, ROOT, Segments, Tube, fraction_along};
use crate::constants::{BVH_PRUNE_FACTOR, MAX_ROAD_EXTRAPOLATION, MAX_TUBE_OFFSET};
use crate::program::{Filter, Sampler};
use arrayvec::ArrayVec;
use glam::{DVec2, DVec3};

/// The most nodes that a search of the segments' tree can have pending. It exceeds the depth of any tree.
const MAX_PENDING_NODES: usize = 32;

/// A curve's value. Outside its points, it is that of the nearest end.
pub fn curve(curve: &Curve, x: f64) -> f64 {
    let piece = curve.points.partition_point(|&[point_x, _]| point_x <= x).saturating_sub(1);
    let [start_x, start_y] = curve.points[piece];
    let t = match curve.points.get(piece + 1) {
        Some([end_x, _]) => ((x - start_x) / (end_x - start_x)).clamp(0.0, 1.0),
        None => 0.0,
    };
    let [linear, quadratic, cubic] = curve.rises[piece];
    start_y + t * (linear + t * (quadratic + t * cubic))
}

/// An image's filtered value at a column, a row and optionally a layer. Pixel centres lie at whole numbers.
pub fn texture(sampler: &Sampler, position: &[f64]) -> f64 {
    Texture { image: &sampler.image, filter: sampler.filter, repeats: sampler.repeats }.filter(position, 0)
}

/// A map node's output, filtered at a column and a row. A position beyond its samples is moved to the nearest edge.
pub fn map(image: &Image, filter: Filter, position: [f64; 2]) -> f64 {
    let clamped = [0, 1].map(|axis| position[axis].clamp(0.0, image.size[axis] as f64 - 1.0));
    Texture { image, filter, repeats: false }.filter(&clamped, 0)
}

struct Texture<'a> {
    image: &'a Image,
    filter: Filter,
    repeats: bool,
}

impl Texture<'_> {
    /// Filters along the last axis of `position`, and for each pixel there recursively along the axes before it.
    ///
    /// `outer_index` is the flat index of the pixels that later axes have chosen.
    fn filter(&self, position: &[f64], outer_index: usize) -> f64 {
        let Some((&coordinate, inner_axes)) = position.split_last() else {
            return self.image.pixels.values[outer_index].into();
        };
        let size = self.image.size[inner_axes.len()];
        let pixel = |index: f64| {
            let wrapped = if self.repeats { index.rem_euclid(size as f64) } else { index };
            // The cast clamps a negative index to 0.
            let clamped = (wrapped as usize).min(size - 1);
            self.filter(inner_axes, outer_index * size + clamped)
        };
        let before = coordinate.floor();
        let t = coordinate - before;
        let blend = |weight: f64| pixel(before) * (1.0 - weight) + pixel(before + 1.0) * weight;
        match self.filter {
            Filter::Nearest => pixel((coordinate + 0.5).floor()),
            Filter::Linear => blend(t),
            Filter::Eased => blend(t * t * (3.0 - 2.0 * t)),
            Filter::Cubic => {
                // Catmull-Rom, between b and c.
                let [a, b, c, d] = [-1.0, 0.0, 1.0, 2.0].map(|offset| pixel(before + offset));
                b + t * (c - a + t * (2.0 * a - 5.0 * b + 4.0 * c - d + t * (3.0 * (b - c) + d - a))) / 2.0
            }
        }
    }
}

/// The offset from a point to the nearest point on any segment, by branch and bound.
///
/// The segments' bounding volume hierarchy is a heap. Node 1 is the root, and node n has the children 2n and 2n + 1.
pub fn offset_to_nearest(segments: &Segments, point: DVec2) -> DVec2 {
    let distance_squared_to = |node: usize| segments.boxes()[node].squared_distance_to(point);

    let mut nearest = DVec2::INFINITY;
    let mut pending = ArrayVec::<usize, MAX_PENDING_NODES>::from_iter([ROOT]);
    while let Some(node) = pending.pop() {
        if distance_squared_to(node) >= nearest.length_squared() {
            continue;
        }
        let Some(leaf_rows) = segments.rows_of(node) else {
            // The nearer child goes on top of the stack, so that it is searched first.
            let left = 2 * node;
            let right = left + 1;
            let left_is_nearer = distance_squared_to(left) < distance_squared_to(right);
            pending.extend(if left_is_nearer { [right, left] } else { [left, right] });
            continue;
        };
        for &[start, end] in &segments.ends[leaf_rows] {
            let offset = offset_to_segment(point, start, end);
            if offset.length_squared() < nearest.length_squared() {
                nearest = offset;
            }
        }
    }
    nearest
}

fn offset_to_segment(point: DVec2, start: DVec2, end: DVec2) -> DVec2 {
    start - point + (end - start) * fraction_along([start, end], point).clamp(0.0, 1.0)
}

pub fn polygon_distance(polygons: &Polygons, point: DVec2) -> f64 {
    let distance = offset_to_nearest(&polygons.outlines, point).length().min(f32::MAX.into());
    if polygons.winding_number(point) == 0 { distance } else { -distance }
}

/// A weighted mean of the heights of some pieces of road. `assets/roads/profile.rs` explains it.
pub fn road_blend(pieces: &Segments, table: &Image, point: DVec2, squared_nearest: f64, falloff: f64) -> f64 {
    let rows = BlendRows::of(&table.pixels, pieces);
    let nearness =
        |squared_distance: f64| (1.0 - (squared_distance - squared_nearest) * falloff).clamp(0.0, 1.0).powi(2);

    let mut sum = 0.0;
    let mut total_weight = 0.0;
    let mut add = |height: f64, weight: f64| {
        sum += weight * height;
        total_weight += weight;
    };
    // Each pending node comes with its parent's share.
    let mut pending = ArrayVec::<(usize, f64), MAX_PENDING_NODES>::from_iter([(ROOT, 0.0)]);
    while let Some((node, parent_share)) = pending.pop() {
        let row = rows.nodes[node];
        let squared_distance = pieces.boxes()[node].squared_distance_to(point) * f64::from(BVH_PRUNE_FACTOR);
        let share = (squared_distance * f64::from(row.share_rate) - 1.0).clamp(0.0, 1.0);
        add(row.mean_height.into(), nearness(squared_distance) * (share - parent_share) * f64::from(row.weight));
        if nearness(squared_distance) == 0.0 || share == 1.0 {
            continue;
        }
        let Some(leaf_rows) = pieces.rows_of(node) else {
            pending.extend([(2 * node, share), (2 * node + 1, share)]);
            continue;
        };
        for (&[start, end], row) in pieces.ends[leaf_rows.clone()].iter().zip(&rows.pieces[leaf_rows]) {
            let reach = f64::from(MAX_ROAD_EXTRAPOLATION);
            let fraction = fraction_along([start, end], point).clamp(-reach, 1.0 + reach);
            let height = f64::from(row.start_height) + fraction * f64::from(row.rise);
            let squared_distance = offset_to_segment(point, start, end).length_squared();
            add(height, nearness(squared_distance) * (1.0 - share) * f64::from(row.weight));
        }
    }
    sum / total_weight.max(f64::MIN_POSITIVE)
}

/// The signed distance to a tube, which is the least of those to the round cones between its balls.
pub fn tube_distance(tube: &Tube, point: DVec3) -> f64 {
    let limit = DVec3::splat(MAX_TUBE_OFFSET.into());
    let point = point.clamp(-limit, limit);
    tube.balls.windows(2).map(|ends| round_cone_distance(ends[0], ends[1], point)).fold(f64::MAX, f64::min)
}

/// The signed distance to the convex hull of two balls.
fn round_cone_distance(first: Ball, second: Ball, point: DVec3) -> f64 {
    let length = first.center.distance(second.center);
    let growth = second.radius - first.radius;
    // The distance to the ball at a share of the way from the first to the second.
    let distance_at =
        |share: f64| point.distance(first.center.lerp(second.center, share)) - first.radius - growth * share;
    if growth.abs() >= length {
        // One ball holds the other.
        return distance_at(0.0).min(distance_at(1.0));
    }

    // The nearest ball is where the normal of the cone's side through the point meets the axis.
    let axis = (second.center - first.center) / length;
    let offset = point - first.center;
    let off_axis = offset.cross(axis).length();
    let along = offset.dot(axis) + off_axis * growth / ((length - growth) * (length + growth)).sqrt();
    distance_at((along / length).clamp(0.0, 1.0))
}
