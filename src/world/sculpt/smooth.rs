//! The smoothing brush: it blurs a truncated signed distance field, and blends the result in.
//!
//! Blurring the density itself would not do. Its slope varies from place to place, and two voxels behind the wall of a
//! tunnel it jumps back to what the graph gave. Either would drag the surface to one side. So:
//!
//! 1. Each density is divided by its own slope, to estimate the distance to the surface, and cut off at two voxels.
//! 2. Those distances are blurred by a tent filter, as two box filters along each axis. They are fixed-point numbers,
//!    so a sample with no surface in the filter's reach keeps exactly the cut-off value, and is left alone.
//! 3. Each of the rest is read as the distance from flat ground that would have given it. So flat ground stays just
//!    where it is, and a gentle slope does not turn into steps.
//! 4. Those are scaled back to densities, and blended in with a weight that falls to 0 at the brush's rim.

use crate::constants::EDIT_REACH;
use crate::edit::{Patch, SampleState, Stroke};
use crate::generator::Volume;
use crate::grid::indices_between;
use crate::simd::sanitized;
use glam::DVec3;

/// Distances are cut off at this many voxels. Up to here, an earlier brush has left true ones.
const TRUNCATION: f64 = EDIT_REACH as f64;
/// The fixed-point number that stands for a distance of [`TRUNCATION`].
const ONE: i32 = 1 << 20;
/// A brush is this many times as deep as the radius of its box filter.
const DEPTH_IN_FILTER_RADII: f64 = 8.0;

/// How far outside the brush the ground is read, in voxels: for two box filters, and for a slope.
pub fn margin(stroke: &Stroke) -> f64 {
    (2 * filter_radius(stroke) + 1) as f64
}

/// The distance from the brush's rim to its deepest point, in voxels.
fn depth(stroke: &Stroke) -> f64 {
    let uncut = stroke.half_size.min_element() + stroke.radius;
    if stroke.cut_normal.is_some() { uncut / 2.0 } else { uncut }
}

fn filter_radius(stroke: &Stroke) -> usize {
    (depth(stroke) / DEPTH_IN_FILTER_RADII).round().max(1.0) as usize
}

/// Puts the smoothed densities into a patch. `ground` must reach the [`margin`] beyond the brush.
pub fn fill(patch: &mut Patch, stroke: &Stroke, strength: f64, ground: &Volume, voxel: f64) {
    let size = ground.size.as_usizevec3();
    let field = DistanceField::of(ground);
    let mut distances = field.distances.clone();
    let radius = filter_radius(stroke);
    for (length, stride) in [(size.x, 1), (size.z, size.x), (size.y, size.x * size.z)] {
        for _ in 0..2 {
            distances = box_filtered(&distances, length, stride, radius);
        }
    }

    let response = FlatResponse::of(radius);
    let slope = field.mean_slope.unwrap_or(voxel);
    // No sample that changes is farther from the surface than this, so a greater density lies beyond a jump.
    let max_density = 2.0 * margin(stroke) * slope;

    let depth = depth(stroke);
    for sample in indices_between(patch.corners()) {
        let index = ground.position_of(sample);
        if distances[index].abs() == ONE {
            continue;
        }
        let inward = (-stroke.distance(sample.as_dvec3()) / depth).clamp(0.0, 1.0);
        let weight = strength * inward * inward * (3.0 - 2.0 * inward);
        if weight > 0.0 {
            let mut old = f64::from(ground.values[index]);
            if field.distances[index].abs() == ONE {
                old = old.clamp(-max_density, max_density);
            }
            let blurred = response.distance_for(distances[index]) * slope;
            patch.set(sample, SampleState::Changed, sanitized(old * (1.0 - weight) + blurred * weight));
        }
    }
}

/// What the filter gives at each whole number of voxels above flat ground, from 0 until that is [`ONE`].
struct FlatResponse(Vec<f64>);

impl FlatResponse {
    fn of(radius: usize) -> Self {
        let width = 2 * radius as i32 + 1;
        let response_at = |height: i32| {
            let truncated = |offset: i32| (f64::from(height + offset) / TRUNCATION).clamp(-1.0, 1.0);
            let tent: f64 = (-width..=width).map(|offset| f64::from(width - offset.abs()) * truncated(offset)).sum();
            tent / f64::from(width * width) * f64::from(ONE)
        };
        Self((0..width + TRUNCATION as i32).map(response_at).collect())
    }

    /// The height above flat ground, in voxels, at which the filter gives a value. That must be less than [`ONE`].
    fn distance_for(&self, filtered: i32) -> f64 {
        let Self(responses) = self;
        let magnitude = f64::from(filtered.abs());
        let above = responses.partition_point(|&response| response <= magnitude);
        let fraction = (magnitude - responses[above - 1]) / (responses[above] - responses[above - 1]);
        ((above - 1) as f64 + fraction).copysign(filtered.into())
    }
}

struct DistanceField {
    /// The truncated distance of each sample from the surface, from `-ONE` in the ground to `ONE` in the air.
    distances: Vec<i32>,
    /// How much the density changes over a voxel near the surface, if that can be told.
    mean_slope: Option<f64>,
}

impl DistanceField {
    fn of(ground: &Volume) -> Self {
        let size = ground.size.as_usizevec3();
        let strides = [1, size.x * size.z, size.x];
        let density_at = |index: usize| f64::from(ground.values[index]);
        // The outermost samples lack neighbours, and the filter does not carry them into the brush.
        let mut distances = vec![0; ground.values.len()];
        let mut slope_sum = 0.0;
        let mut slope_count = 0u32;
        for sample in indices_between([ground.first + 1, ground.first + ground.size.as_ivec3() - 1]) {
            let index = ground.position_of(sample);
            let density = density_at(index);
            let slope_along = |stride: usize| slope_at(density, [index - stride, index + stride].map(density_at));
            let slope = DVec3::from(strides.map(slope_along)).length();

            distances[index] = if density.abs() < TRUNCATION * slope {
                slope_sum += slope;
                slope_count += 1;
                (density / (TRUNCATION * slope) * f64::from(ONE)) as i32
            } else if density < 0.0 {
                -ONE
            } else {
                ONE
            };
        }
        Self { distances, mean_slope: (slope_count > 0).then(|| slope_sum / f64::from(slope_count)) }
    }
}

/// How much a sample's density changes over a voxel, from its two neighbours on an axis.
fn slope_at(density: f64, neighbours: [f64; 2]) -> f64 {
    let differences = neighbours.map(|neighbour| (neighbour - density).abs());
    match neighbours.map(|neighbour| (neighbour < 0.0) != (density < 0.0)) {
        // The edge that the surface crosses says where that is.
        [true, false] => differences[0],
        [false, true] => differences[1],
        // Otherwise the smaller difference is taken, since the other may span a jump.
        _ => differences[0].min(differences[1]),
    }
}

/// The running mean along an axis of `length` samples that lie `stride` apart. It is 0 within `radius` of the ends.
fn box_filtered(values: &[i32], length: usize, stride: usize, radius: usize) -> Vec<i32> {
    let width = 2 * radius + 1;
    let mut means = vec![0; values.len()];
    let mut sums = vec![0; stride];
    // All the lines of a slab advance together, so that memory is read in order.
    for (slab, means) in values.chunks(length * stride).zip(means.chunks_mut(length * stride)) {
        sums.fill(0);
        for entering in 0..length {
            for (line, sum) in sums.iter_mut().enumerate() {
                *sum += slab[entering * stride + line];
                if entering + 1 >= width {
                    means[(entering - radius) * stride + line] = *sum / width as i32;
                    *sum -= slab[(entering + 1 - width) * stride + line];
                }
            }
        }
    }
    means
}
