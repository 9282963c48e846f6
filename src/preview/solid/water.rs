//! Finds where rays enter the water, which is not marched: it is a plane, a sphere, or a level over each ray's end.

use super::RenderScene;
use super::ray::Ray;
use crate::error::Result;
use crate::preview::palette::smoothstep;
use glam::{DVec3, I64Vec3};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The ripples on the water in one scene radius.
const RIPPLE_FREQUENCY: f64 = 260.0;
/// The steepest slope of a ripple along x or z.
const RIPPLE_SLOPE: f64 = 0.025;
/// A shift in the noise, in its cells, that makes the slopes along x and z unrelated.
const RIPPLE_Z_SHIFT: f64 = 57.0;

/// Where a ray enters the water.
pub struct WaterHit {
    pub distance: f64,
    /// The metres of water over the ray's end.
    pub depth: f64,
    /// The normal of the water's surface, without its ripples.
    pub up: DVec3,
}

impl RenderScene<'_> {
    /// For each marched ray, where it enters the water from outside, if it does.
    pub(super) fn water_hits(&self, rays: &[Ray]) -> Result<Vec<Option<WaterHit>>> {
        let context = self.context;
        let eye = self.camera.eye;
        let end_of = |ray: &Ray| ray.hit.unwrap_or_else(|| self.camera.clip(eye, ray.direction).end.max(0.0));

        if let Some(level) = context.sea_level() {
            return Ok(rays.iter().map(|ray| self.enter_level(ray, level)).collect());
        }
        if let Some(radius) = context.graph().sea_radius() {
            return Ok(rays.iter().map(|ray| self.enter_sphere(ray, radius)).collect());
        }
        let Some(water) = context.graph().surface().water else { return Ok(rays.iter().map(|_| None).collect()) };

        // A lake is flat, so the level over a ray's end is the one that the ray has come through.
        let ends: Vec<DVec3> = rays.iter().map(|ray| eye + ray.direction * end_of(ray)).collect();
        let depths = context.sample(water.depth, &ends)?;
        let enter =
            |((ray, end), depth): ((&Ray, DVec3), f64)| self.enter_level(ray, end.y + depth).filter(|_| depth > 0.0);
        Ok(rays.iter().zip(ends).zip(depths).map(enter).collect())
    }

    fn enter_level(&self, ray: &Ray, level: f64) -> Option<WaterHit> {
        let eye = self.camera.eye;
        let looks_down_on_water = eye.y > level && ray.direction.y < 0.0;
        if !looks_down_on_water {
            return None;
        }
        let distance = self.visible_entry(ray, (level - eye.y) / ray.direction.y)?;
        let depth = (ray.hit.unwrap_or(self.camera.far) - distance) * -ray.direction.y;
        Some(WaterHit { distance, depth, up: DVec3::Y })
    }

    fn enter_sphere(&self, ray: &Ray, radius: f64) -> Option<WaterHit> {
        let eye = self.camera.eye;
        let to_nearest = -eye.dot(ray.direction);
        let half_chord_squared = radius * radius - (eye + ray.direction * to_nearest).length_squared();
        if eye.length() < radius || to_nearest < 0.0 || half_chord_squared < 0.0 {
            return None;
        }
        let half_chord = half_chord_squared.sqrt();
        let distance =
            self.visible_entry(ray, to_nearest - half_chord).filter(|&entry| entry < to_nearest + half_chord)?;
        let depth = ray.hit.map_or(radius, |hit| radius - (eye + ray.direction * hit).length());
        Some(WaterHit { distance, depth: depth.max(0.0), up: (eye + ray.direction * distance).normalize_or(DVec3::Y) })
    }

    /// The distance at which a ray is first in water that starts at `entry`, if that is before the ray ends.
    fn visible_entry(&self, ray: &Ray, entry: f64) -> Option<f64> {
        // A ray may also enter the water through a side of a cutaway.
        let clipped = self.camera.clip(self.camera.eye, ray.direction);
        let distance = entry.max(clipped.start);
        (distance < ray.hit.unwrap_or(f64::MAX).min(clipped.end)).then_some(distance)
    }

    /// The water's normal with its ripples.
    pub(super) fn rippled_normal(&self, water: &WaterHit, direction: DVec3) -> DVec3 {
        let point = (self.camera.eye + direction * water.distance) / self.camera.scene_radius * RIPPLE_FREQUENCY;
        let ripple = DVec3::new(value_noise(point).into(), 0.0, value_noise(point + RIPPLE_Z_SHIFT).into());
        (water.up + RIPPLE_SLOPE * ripple).normalize()
    }
}

/// Value noise from -1 to 1, on a lattice of unit cells.
fn value_noise(point: DVec3) -> f32 {
    let cell = point.floor().as_i64vec3();
    let eased = point.fract_gl().as_vec3().map(|fraction| smoothstep(0.0, 1.0, fraction));
    let weighted_corner = |corner: i64| {
        let offset = I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let hash = FxBuildHasher.hash_one(cell.wrapping_add(offset).to_array());
        let value = f32::from(hash as u16) / 32_768.0 - 1.0;
        let weight = (1.0 - (offset.as_vec3() - eased).abs()).element_product();
        value * weight
    };
    (0..8).map(weighted_corner).sum()
}
