//! Soft shadows and ambient occlusion: how much of the sun and of the sky each hit can see.
//!
//! A *hit* is where a camera ray meets the ground. Its `pixel_size` is the metres that one pixel covers there. The
//! camera's *clip box* is the part of the world that is drawn, and its *scene radius* is the size of what it frames.
//!
//! Both are the usual techniques for signed distance fields. A density is not a distance, so it is divided by its
//! slope at the hit to make a rough one.

use super::RenderScene;
use super::edits::RaySegment;
use super::hits::Hit;
use super::sparse::SparseHits;
use crate::error::Result;
use crate::grid::Aabb;
use crate::preview::palette::smoothstep;
use glam::DVec3;
use std::ops::Range;

/// The fraction of the distance travelled by which a shadow ray must miss the ground, for its hit to be in full sun.
const PENUMBRA: f64 = 0.07;
/// The clearance of a hit in full sun. A *clearance* is a shadow ray's nearest miss, in units of [`PENUMBRA`]. It is
/// negative if the ray enters the ground, and a ray that just grazes the ground gives half sun.
const FULL_SUN: f64 = 1.0;
/// The clearance of a hit in full shadow.
const FULL_SHADOW: f64 = -1.0;
/// The distance to a shadow ray's first sample, in pixels.
const FIRST_SHADOW_STEP_PIXELS: f64 = 3.0;
/// Ground within this many pixels casts small, sharp shadows, so every hit looks at it. The rest is looked at sparsely.
const NEAR_SHADOW_PIXELS: f64 = 5.5;
/// The most by which the far shadows at a tile's corners may differ, for the tile to be blended.
const SHADOW_TOLERANCE: f32 = 0.25;
/// A shadow ray steps this many times its distance from the ground. It climbs away from that, so it rarely misses any.
const SHADOW_STEP_FACTOR: f64 = 2.5;
/// The shortest step of a shadow ray, as a fraction of the distance that it has travelled.
const MIN_SHADOW_STEP: f64 = 0.3;
/// The longest step of a shadow ray, as a fraction of the distance that it has travelled.
const MAX_SHADOW_STEP: f64 = 1.25;

/// The distances along the normal at which ambient occlusion is sampled, in scene radii.
const PROBE_DISTANCES: [f64; 3] = [0.005, 0.02, 0.06];
/// The most by which the ambient light at a tile's corners may differ, for the tile to be blended.
const AMBIENT_TOLERANCE: f32 = 0.4;

/// A ray from a hit towards the sun. Its distances are in metres.
struct ShadowRay {
    hit_index: usize,
    /// The distance of the next sample.
    distance: f64,
    end: f64,
}

/// The start of a hit's shadow ray. It is a pixel off the surface, so that the surface does not shadow itself.
fn shadow_origin(hit: &Hit) -> DVec3 {
    hit.position + hit.normal * hit.pixel_size
}

impl RenderScene<'_> {
    /// The fraction of the sun that each hit sees. The nearer that its shadow ray comes to the ground, the less it is.
    pub(super) fn sun_visibilities(&self, hits: &[Hit], sparse_hits: &SparseHits) -> Result<Vec<f32>> {
        let far = |hits: &[&Hit]| self.cast_shadow_rays(hits, NEAR_SHADOW_PIXELS..f64::INFINITY);
        let mut visibilities = sparse_hits.evaluate(SHADOW_TOLERANCE, far)?;

        let is_lit = |&index: &usize| visibilities[index] > 0.0 && hits[index].normal.dot(self.light.to_sun) > 0.0;
        let lit: Vec<usize> = (0..hits.len()).filter(is_lit).collect();
        let lit_hits: Vec<&Hit> = lit.iter().map(|&index| &hits[index]).collect();
        let near_visibilities = self.cast_shadow_rays(&lit_hits, FIRST_SHADOW_STEP_PIXELS..NEAR_SHADOW_PIXELS)?;
        for (index, near) in lit.into_iter().zip(near_visibilities) {
            visibilities[index] = visibilities[index].min(near);
        }
        Ok(visibilities)
    }

    /// The fraction of the sun that each hit sees past the ground at a range of distances, in pixels.
    fn cast_shadow_rays(&self, hits: &[&Hit], pixels: Range<f64>) -> Result<Vec<f32>> {
        let to_sun = self.light.to_sun;
        // Nothing is expected to cast a shadow from far above the terrain in view. The sun is above the horizon.
        let ceiling = self.surface.aabb.max.y + self.surface.aabb.size().y / 2.0;

        let mut clearances = vec![FULL_SUN; hits.len()];
        let mut rays = Vec::with_capacity(hits.len());
        for (hit_index, hit) in hits.iter().enumerate() {
            let to_ceiling = (ceiling - hit.position.y) / to_sun.y;
            let to_clip_box_exit = self.camera.clip(shadow_origin(hit), to_sun).end;
            let end = to_clip_box_exit.min(to_ceiling).min(pixels.end * hit.pixel_size);
            rays.push(ShadowRay { hit_index, distance: pixels.start * hit.pixel_size, end });
        }

        // Added ground cannot be seen coming, so it casts a hard shadow.
        if self.context.generator.edits.is_some() {
            let segment_of = |ray: &ShadowRay| RaySegment {
                origin: shadow_origin(hits[ray.hit_index]),
                direction: to_sun,
                distances: ray.distance..ray.end,
            };
            let segments: Vec<RaySegment> = rays.iter().map(segment_of).collect();
            for (hit_index, _) in self.added_ground_along(&segments)? {
                clearances[hit_index] = FULL_SHADOW;
            }
        }

        // March all the rays together, until each is in full shadow or at its end.
        loop {
            rays.retain(|ray| clearances[ray.hit_index] > FULL_SHADOW && ray.distance < ray.end);
            if rays.is_empty() {
                break;
            }
            let next_point = |ray: &ShadowRay| shadow_origin(hits[ray.hit_index]) + to_sun * ray.distance;
            let points: Vec<DVec3> = rays.iter().map(next_point).collect();
            let densities = self.context.sample(self.density, &points)?;
            for (ray, density) in rays.iter_mut().zip(densities) {
                let to_ground = density / hits[ray.hit_index].density_slope;
                let clearance = &mut clearances[ray.hit_index];
                *clearance = clearance.min(to_ground / (PENUMBRA * ray.distance));
                // A ray marches on inside the ground, since its depth there decides how dark the shadow is.
                ray.distance += (SHADOW_STEP_FACTOR * to_ground.abs())
                    .clamp(MIN_SHADOW_STEP * ray.distance, MAX_SHADOW_STEP * ray.distance);
            }
        }

        let visibility = |clearance: f64| smoothstep(FULL_SHADOW as f32, FULL_SUN as f32, clearance as f32);
        Ok(clearances.into_iter().map(visibility).collect())
    }

    /// The fraction of the ambient light that reaches each hit.
    pub(super) fn sky_visibilities(&self, hits: &SparseHits) -> Result<Vec<f32>> {
        hits.evaluate(AMBIENT_TOLERANCE, |hits| self.probe_sky(hits))
    }

    /// Takes probes along the normal. Over open ground, the ground nearest to a probe is the hit itself. In a hollow
    /// other ground is nearer, and the ratio of the two distances is the probe's openness.
    fn probe_sky(&self, hits: &[&Hit]) -> Result<Vec<f32>> {
        let distances = PROBE_DISTANCES.map(|radii| radii * self.camera.scene_radius);
        let probes_of = |hit: &Hit| distances.map(|distance| hit.position + hit.normal * distance);
        let points: Vec<DVec3> = hits.iter().copied().flat_map(probes_of).collect();
        let densities = self.context.sample(self.density, &points)?;

        let mut visibilities = Vec::with_capacity(hits.len());
        for (hit, densities) in hits.iter().zip(densities.chunks(distances.len())) {
            let mut openness = 0.0;
            for ((probe, distance), density) in probes_of(hit).into_iter().zip(distances).zip(densities) {
                // Ground outside the clip box is not drawn, so it hides nothing.
                let is_drawn = self.camera.clip_box.intersects(Aabb::from_corners(probe, probe));
                openness += if is_drawn { (density / hit.density_slope / distance).clamp(0.0, 1.0) } else { 1.0 };
            }
            let mean_openness = openness / distances.len() as f64;
            // Even the deepest hollow gets some light. The numbers were chosen by eye.
            visibilities.push(0.15 + 0.85 * mean_openness.powf(1.5) as f32);
        }
        Ok(visibilities)
    }
}
