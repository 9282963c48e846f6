//! Finds where rays first meet the ground, by interval marching.
//!
//! A ray has a *sample* every 1/1024 m, and its hit is the first of those that lies in the ground. A density is not a
//! distance, so sphere tracing could step through a wall. Instead interval arithmetic bounds the density over the next
//! *stride* of samples. If that proves them all to be air, the ray skips them. The stride grows and shrinks with the
//! margin of each proof, and once even a short one fails, the samples are evaluated one by one.
//!
//! ```text
//! origin ├───── stride ─────┼──── stride ────┼── stride ──┼─────┼──┼┤······█ ground
//! ```
//!
//! All rays advance together, in *rounds*, so that each evaluation fills many SIMD lanes. Where rays are few, each
//! tries several strides in a round. None of this affects which sample is the first in the ground, so a ray's hit does
//! not depend on the other rays.
//!
//! In a world, a ray crosses one *leaf* of the edits' octree at a time, and carries the strokes that it meets there.

use super::raycast::Ray;
use crate::cancel::CancelFlag;
use crate::constants::EDIT_REACH;
use crate::cpu::RayEvaluator;
use crate::edit::{GroundSample, Stroke, StrokeFinder};
use crate::error::Result;
use crate::grid::Aabb;
use glam::DVec3;
use std::iter::successors;

/// The metres between a ray's samples. A thinner wall may be missed.
pub const SAMPLE_SPACING: f64 = 1.0 / 1024.0;
/// If a stride of this many samples cannot be proven to be air, they are evaluated.
const MIN_STRIDE: i64 = 8;
/// The first stride is the whole ray divided by this.
const FIRST_STRIDE_DIVISOR: i64 = 16;
/// A round has about this many strides, if there are fewer rays.
const STRIDES_PER_ROUND: usize = 256;
const MAX_STRIDES_PER_RAY: usize = 32;
/// The next stride is this fraction of the length at which the last proof would have had no margin.
const STRIDE_SAFETY: f64 = 0.7;
/// The least and the greatest factor by which a stride changes after a proof, and after a failed one.
const STRIDE_FACTORS_AFTER_PROOF: [f64; 2] = [0.3, 3.0];
const STRIDE_FACTORS_AFTER_FAILURE: [f64; 2] = [0.15, 0.6];

/// The first sample of a ray that lies in the ground.
#[derive(Clone, Copy)]
pub struct Contact {
    /// In metres along the ray.
    pub distance: f64,
    pub material: u8,
}

/// One ray's progress. Its samples are numbered from 0, at its origin.
struct March<'a> {
    /// Its position in the caller's list.
    index: usize,
    /// Its direction has unit length.
    ray: Ray,
    /// The first sample that is not known to be air.
    next: i64,
    /// One past the last sample.
    end: i64,
    stride: i64,
    /// Whether the next round evaluates samples, in place of bounding them.
    is_sampling: bool,
    /// The column values, if the ray is upright.
    column: Option<Vec<f32>>,
    /// One past the last sample in the current leaf.
    leaf_end: i64,
    /// The strokes that can change the samples from `next` to `leaf_end`, each with the box that it reaches.
    strokes: Vec<(Aabb, &'a Stroke)>,
}

impl<'a> March<'a> {
    fn new(index: usize, ray: Ray) -> Self {
        let end = (ray.reach / SAMPLE_SPACING).ceil() as i64 + 1;
        let stride = (end / FIRST_STRIDE_DIVISOR).max(MIN_STRIDE);
        Self { index, ray, next: 0, end, stride, is_sampling: false, column: None, leaf_end: 0, strokes: Vec::new() }
    }

    fn distance(&self, sample: i64) -> f64 {
        (sample as f64 * SAMPLE_SPACING).min(self.ray.reach)
    }

    fn position(&self, sample: i64) -> DVec3 {
        self.ray.at(self.distance(sample))
    }

    /// Moves on to the leaf that holds the next sample.
    fn enter_leaf(&mut self, finder: Option<&'a StrokeFinder>) -> Result<()> {
        let Some(finder) = finder else {
            self.leaf_end = self.end;
            return Ok(());
        };
        let voxel = finder.edits.voxel;
        let entry = self.position(self.next) / voxel;
        let leaf = finder.leaf_at(entry)?;
        let [_, voxels_to_exit] = leaf.aabb.clip(entry, self.ray.direction);
        let samples_to_exit = (voxels_to_exit * voxel / SAMPLE_SPACING) as i64;
        self.leaf_end = self.end.min(self.next.saturating_add(samples_to_exit).saturating_add(1));

        self.strokes.clear();
        for stroke in leaf.strokes {
            let reached = stroke.aabb().expanded(EDIT_REACH.into());
            let [near, far] = reached.clip(entry, self.ray.direction);
            if near <= far && near <= voxels_to_exit && far >= 0.0 {
                self.strokes.push((reached, stroke));
            }
        }
        Ok(())
    }

    /// The least and the greatest corner of each stride ahead. The last in the leaf may be cut short.
    fn stride_boxes(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let firsts = successors(Some(self.next), |first| Some(first + self.stride));
        firsts.take_while(|&first| first < self.leaf_end).map(|first| {
            let start = self.position(first);
            let end = self.position(self.leaf_end.min(first + self.stride) - 1);
            [start.min(end), start.max(end)]
        })
    }

    /// Takes the graph's bounds over the strides ahead, skips those that are air, and chooses the next stride.
    fn skip_air(&mut self, boxes: &[[DVec3; 2]], intervals: &[[f32; 2]], voxel: f64) {
        // The density in the middle of the last stride, in units of the uncertainty about it. A proof needs 1.
        let mut clearance = 0.0;
        let mut is_air = true;
        for (&[min, max], interval) in boxes.iter().zip(intervals) {
            let mut bounds = interval.map(f64::from);
            if !self.strokes.is_empty() {
                let aabb = Aabb { min: min / voxel, max: max / voxel };
                for (_, stroke) in self.strokes.iter().filter(|(reached, _)| reached.intersects(aabb)) {
                    bounds = stroke.bound(bounds, aabb, voxel);
                }
            }
            let [low, high] = bounds;
            clearance = (high + low) / (high - low);
            is_air = low >= 0.0;
            if !is_air {
                break;
            }
            self.next = self.leaf_end.min(self.next + self.stride);
        }

        self.is_sampling = !is_air && self.stride == MIN_STRIDE;
        let [least, greatest] = if is_air { STRIDE_FACTORS_AFTER_PROOF } else { STRIDE_FACTORS_AFTER_FAILURE };
        // Bounds of no width give NaN, which `min` turns into the greatest factor.
        let factor = (STRIDE_SAFETY * clearance).min(greatest).max(least);
        self.stride = ((self.stride as f64 * factor) as i64 + 1).min(self.end).max(MIN_STRIDE);
    }

    /// Takes the graph's ground at the samples ahead, and passes over them until one is in the ground.
    fn step_through(&mut self, points: &[DVec3], samples: &[GroundSample], voxel: f64) -> Option<Contact> {
        self.is_sampling = false;
        for (&point, mut sample) in points.iter().zip(samples.iter().copied()) {
            for (_, stroke) in &self.strokes {
                stroke.apply(&mut sample, point / voxel, EDIT_REACH.into(), voxel);
            }
            if sample.is_ground() {
                self.end = self.next;
                return Some(Contact { distance: self.distance(self.next), material: sample.material as u8 });
            }
            self.next += 1;
        }
        None
    }
}

/// All that it takes to march rays.
pub struct Marcher<'a> {
    pub evaluator: &'a mut RayEvaluator,
    /// A world's edits.
    pub finder: Option<&'a StrokeFinder<'a>>,
    pub cancel_flag: &'a CancelFlag,
}

impl Marcher<'_> {
    /// The contact of each ray that has one. The directions must have unit length.
    pub fn march(&mut self, rays: &[Ray]) -> Result<Vec<Option<Contact>>> {
        let mut marches: Vec<March> = rays.iter().enumerate().map(|(index, &ray)| March::new(index, ray)).collect();
        self.measure_columns(&mut marches);

        let mut contacts = vec![None; rays.len()];
        while !marches.is_empty() {
            // Where bounds are loose, one long ray can take hours.
            self.cancel_flag.check()?;
            let strides_per_ray = (STRIDES_PER_ROUND / marches.len()).clamp(1, MAX_STRIDES_PER_RAY);
            let mut sampling = Vec::new();
            let mut upright = Vec::new();
            let mut slanted = Vec::new();
            for march in &mut marches {
                if march.next == march.leaf_end {
                    march.enter_leaf(self.finder)?;
                }
                match march {
                    March { is_sampling: true, .. } => sampling.push(march),
                    March { column: Some(_), .. } => upright.push(march),
                    March { column: None, .. } => slanted.push(march),
                }
            }
            self.bound_strides(&mut upright, strides_per_ray);
            self.bound_strides(&mut slanted, strides_per_ray);
            self.evaluate_samples(&mut sampling, strides_per_ray, &mut contacts);
            marches.retain(|march| march.next < march.end);
        }
        Ok(contacts)
    }

    fn voxel(&self) -> f64 {
        self.finder.map_or(1.0, |finder| finder.edits.voxel)
    }

    fn measure_columns(&mut self, marches: &mut [March]) {
        let is_upright = |march: &&mut March| march.ray.direction.x == 0.0 && march.ray.direction.z == 0.0;
        let upright: Vec<&mut March> = marches.iter_mut().filter(is_upright).collect();
        let origins: Vec<DVec3> = upright.iter().map(|march| march.ray.origin).collect();
        for (march, column) in upright.into_iter().zip(self.evaluator.column_values(&origins)) {
            march.column = Some(column);
        }
    }

    /// Does a round of proofs for rays that are all upright, or all slanted.
    fn bound_strides(&mut self, marches: &mut [&mut March], strides_per_ray: usize) {
        let mut boxes = Vec::with_capacity(marches.len() * strides_per_ray);
        let mut columns = Vec::new();
        let mut ends = Vec::with_capacity(marches.len());
        for march in marches.iter() {
            for stride_box in march.stride_boxes().take(strides_per_ray) {
                boxes.push(stride_box);
                columns.extend(march.column.as_deref());
            }
            ends.push(boxes.len());
        }
        let intervals = if columns.is_empty() {
            self.evaluator.bound_boxes(&boxes)
        } else {
            self.evaluator.bound_in_columns(&boxes, &columns)
        };

        let mut start = 0;
        for (march, end) in marches.iter_mut().zip(ends) {
            march.skip_air(&boxes[start..end], &intervals[start..end], self.voxel());
            start = end;
        }
    }

    /// Evaluates each ray's next few samples, and notes the contacts.
    fn evaluate_samples(
        &mut self,
        marches: &mut [&mut March],
        strides_per_ray: usize,
        contacts: &mut [Option<Contact>],
    ) {
        let mut points = Vec::new();
        let mut ends = Vec::with_capacity(marches.len());
        for march in marches.iter() {
            let end = march.leaf_end.min(march.next + MIN_STRIDE * strides_per_ray as i64);
            points.extend((march.next..end).map(|sample| march.position(sample)));
            ends.push(points.len());
        }
        let samples = self.evaluator.samples(&points);

        let mut start = 0;
        for (march, end) in marches.iter_mut().zip(ends) {
            contacts[march.index] = march.step_through(&points[start..end], &samples[start..end], self.voxel());
            start = end;
        }
    }
}
