//! Finds the ground that a world's edits have added, where the marcher may have passed it by.
//!
//! The marcher skips what the graph's bounds prove to be air, and relies on seeing the ground coming from afar. But an
//! edit changes the density only within two voxels of itself. So the part of each ray that passes near a stroke which
//! can add ground is cast again, as one of the generator's exact rays.

use super::RenderScene;
use super::ray::Ray;
use crate::error::Result;
use crate::generator::Ray as ExactRay;
use glam::DVec3;
use std::ops::Range;

/// The part of a ray between two distances from its origin, in metres.
pub struct RaySegment {
    pub origin: DVec3,
    /// It has unit length.
    pub direction: DVec3,
    pub distances: Range<f64>,
}

impl RenderScene<'_> {
    /// Moves each marched ray's hit forward to any added ground before it.
    pub(super) fn end_rays_at_edits(&self, rays: &mut [Ray]) -> Result<()> {
        if self.context.generator.edits.is_none() {
            return Ok(());
        }
        let mut segments = Vec::with_capacity(rays.len());
        for ray in rays.iter() {
            let clipped = self.camera.clip(self.camera.eye, ray.direction);
            let distances = clipped.start..ray.hit.unwrap_or(clipped.end);
            segments.push(RaySegment { origin: self.camera.eye, direction: ray.direction, distances });
        }
        for (index, distance) in self.added_ground_along(&segments)? {
            rays[index].hit = Some(distance);
        }
        Ok(())
    }

    /// For each segment that meets ground near a stroke which can add some, its index and the distance to that ground.
    pub(super) fn added_ground_along(&self, segments: &[RaySegment]) -> Result<Vec<(usize, f64)>> {
        let generator = self.context.generator;
        let Some(edits) = generator.edits.as_ref().filter(|_| generator.edits_density(self.density)) else {
            return Ok(Vec::new());
        };
        let finder = edits.finder();

        let mut starts = Vec::new();
        let mut exact_rays = Vec::new();
        for (index, RaySegment { origin, direction, distances }) in segments.iter().enumerate() {
            if let Some(near) = finder.span_near_additions(*origin, *direction, distances.clone())? {
                starts.push((index, near.start));
                exact_rays.push(ExactRay::new(origin + direction * near.start, *direction, near.end - near.start));
            }
        }
        let contacts = starts.into_iter().zip(generator.contacts(&exact_rays)?);
        Ok(contacts.filter_map(|((index, start), contact)| Some((index, start + contact?.distance))).collect())
    }
}
