//! Finds where a ray first meets the ground, by interval subdivision.
//!
//! A density is not a distance, so sphere tracing could step through a wall. Instead the ray is cut into *segments*,
//! and interval arithmetic bounds the density over each segment's box. Segments that are proven to be air are dropped.
//! The rest are cut again, nearest first, until one is short enough to sample point by point.
//!
//! In an edited world a segment also carries the *strokes*, the shapes of the edits, that reach it.

use super::Generator;
use super::probe::Probe;
use crate::cpu::Interpreter;
use crate::edit::Stroke;
use crate::error::{Error, Result, require};
use crate::grid::{Aabb, Occupancy, is_in_range};
use crate::simd::PACKET_LANES;
use glam::DVec3;

/// The greatest spacing of the final samples, in metres. A thinner wall may be missed.
const MIN_WALL_THICKNESS: f64 = 1.0 / 1024.0;
/// How far to each side of a hit the density is sampled for the normal, in metres.
const NORMAL_STEP: f64 = 16.0 * MIN_WALL_THICKNESS;
/// The number of parts that a segment is cut into. They are bounded together, in two SIMD packets.
const PARTS: usize = 32;
/// A segment of at most this many voxels reads its strokes from the log. A longer one only asks whether there are any.
const MAX_VOXELS_TO_READ_STROKES: f64 = 64.0;

/// Where a ray first meets the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The distance along the ray, in metres.
    pub distance: f64,
    /// The point that was hit, which lies just inside the ground.
    pub position: DVec3,
    /// The density's unit gradient there. If it has none, the normal points back along the ray.
    pub normal: DVec3,
    /// The material there.
    pub material: u8,
}

struct Ray {
    origin: DVec3,
    /// Of unit length.
    direction: DVec3,
}

impl Ray {
    fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }
}

/// A part of the ray, between two distances in metres.
struct Segment {
    start: f64,
    end: f64,
    /// The strokes that reach it, or `None` if they have not been read yet.
    strokes: Option<Vec<Stroke>>,
}

impl Segment {
    /// The distances at which it is cut into [`PARTS`], both ends included.
    fn cuts(&self) -> Vec<f64> {
        (0..=PARTS).map(|cut| self.start + (self.end - self.start) * cut as f64 / PARTS as f64).collect()
    }
}

impl Generator {
    /// The first ground within `reach` metres along a ray. It is at distance 0 if the ray starts in the ground.
    ///
    /// The ray only passes over what is proven to be air, so it misses no wall thicker than a millimetre. It runs on
    /// the CPU, whatever the back end.
    pub fn raycast(&self, origin: impl Into<DVec3>, direction: impl Into<DVec3>, reach: f64) -> Result<Option<Hit>> {
        let Some(direction) = direction.into().try_normalize() else {
            return Err(Error::Input("a ray's direction must be finite, and not zero".into()));
        };
        let ray = Ray { origin: origin.into(), direction };
        require!(
            reach >= 0.0 && is_in_range(ray.at(0.0)) && is_in_range(ray.at(reach)),
            "a ray's reach must not be negative, and must end within the limit of 2^30 m from the origin"
        );
        let density = self.density_on_cpu(&self.mesh_roots()?)?;
        let probe = Probe::new(self)?;
        let packets = PARTS / PACKET_LANES;
        let mut bounds = Interpreter::new(&density.box_bounds, [packets; 3], packets);

        // A stack, with the nearest segment on top.
        let mut pending = vec![Segment { start: 0.0, end: reach, strokes: None }];
        while let Some(mut segment) = pending.pop() {
            let length = segment.end - segment.start;
            let is_final = length <= MIN_WALL_THICKNESS * PARTS as f64;
            if segment.strokes.is_none() && (is_final || length <= MAX_VOXELS_TO_READ_STROKES * probe.voxel) {
                segment.strokes = Some(probe.strokes_near(ray.at(segment.start), ray.at(segment.end))?);
            }
            if !is_final {
                push_parts_that_may_hold_ground(&ray, &segment, &probe, &mut bounds, &mut pending);
            } else if let Some(hit) = first_sample_in_ground(&ray, &segment, &probe)? {
                return Ok(Some(hit));
            }
        }
        Ok(None)
    }
}

fn first_sample_in_ground(ray: &Ray, segment: &Segment, probe: &Probe) -> Result<Option<Hit>> {
    let cuts = segment.cuts();
    let points: Vec<DVec3> = cuts.iter().map(|&cut| ray.at(cut)).collect();
    let samples = probe.sample(&points, segment.strokes.as_deref().unwrap_or_default())?;
    let Some(first) = samples.iter().position(|sample| sample.is_ground()) else { return Ok(None) };
    let normal = probe.gradient_direction(points[first], NORMAL_STEP)?.normalize_or(-ray.direction);
    Ok(Some(Hit { distance: cuts[first], position: points[first], normal, material: samples[first].material as u8 }))
}

/// Cuts a segment, and pushes the parts that are not proven to be air, farthest first.
fn push_parts_that_may_hold_ground(
    ray: &Ray,
    segment: &Segment,
    probe: &Probe,
    bounds: &mut Interpreter,
    pending: &mut Vec<Segment>,
) {
    let cuts = segment.cuts();
    let points: Vec<DVec3> = cuts.iter().map(|&cut| ray.at(cut)).collect();
    let boxes = points.windows(2).map(|ends| [ends[0].min(ends[1]), ends[0].max(ends[1])]);
    for (part, [min_density, _]) in bounds.eval_intervals(boxes).into_iter().enumerate().rev() {
        let from = points[part] / probe.voxel;
        let to = points[part + 1] / probe.voxel;
        let mut may_hold_ground = min_density < 0.0;
        let mut strokes = None;
        if let Some(all_strokes) = &segment.strokes {
            let ball = Ball::around(from, to);
            let near: Vec<Stroke> = all_strokes.iter().filter(|stroke| ball.touches(stroke)).copied().collect();
            may_hold_ground = ball.may_hold_ground_after(&near, may_hold_ground);
            strokes = Some(near);
        } else if let Some(edits) = probe.edits {
            may_hold_ground = may_hold_ground || edits.may_touch(Aabb::from_corners(from, to));
        }
        if may_hold_ground {
            pending.push(Segment { start: cuts[part], end: cuts[part + 1], strokes });
        }
    }
}

/// A bounding sphere of a segment, in voxels. A stroke's signed distance at the centre says how the two overlap.
struct Ball {
    center: DVec3,
    radius: f64,
}

impl Ball {
    fn around(from: DVec3, to: DVec3) -> Self {
        // A little over half the length, to allow for rounding.
        Self { center: from.midpoint(to), radius: 0.501 * from.distance(to) }
    }

    fn touches(&self, stroke: &Stroke) -> bool {
        stroke.distance(self.center) <= self.radius
    }

    /// Replays strokes that touch the ball. `may_hold_ground` is the answer before them.
    fn may_hold_ground_after(&self, strokes: &[Stroke], mut may_hold_ground: bool) -> bool {
        for stroke in strokes {
            match stroke.occupancy_inside() {
                Occupancy::Ground => may_hold_ground = true,
                // Digging only clears the ball if the whole ball lies inside the stroke.
                Occupancy::Air if stroke.distance(self.center) <= -self.radius => may_hold_ground = false,
                Occupancy::Air | Occupancy::Unknown => {}
            }
        }
        may_hold_ground
    }
}
