//! Works out the light that comes back along each ray: from the lit ground or the sky, through any water and the haze.

use super::RenderScene;
use super::albedo::value_noise;
use super::march::Ray;
use crate::error::Result;
use glam::{DVec3, Vec3};

/// The ripples on the water in one scene radius.
const RIPPLE_FREQUENCY: f64 = 260.0;
/// The steepest slope of a ripple along x or z.
const RIPPLE_SLOPE: f64 = 0.025;
/// A shift in the noise, in its cells, that makes the slopes along x and z unrelated.
const RIPPLE_Z_SHIFT: f64 = 57.0;

impl RenderScene<'_> {
    /// The linear light that reaches the eye along each of some marched rays.
    pub(super) fn shade(&self, rays: &[Ray]) -> Result<Vec<Vec3>> {
        let hits = self.hits(rays)?;
        let sun_visibilities = self.sun_visibilities(&hits)?;
        let sky_visibilities = self.sky_visibilities(&hits)?;
        let albedos = self.albedos(&hits)?;

        let mut radiances = Vec::with_capacity(rays.len());
        // Those four lists leave out the rays that missed.
        let mut index = 0;
        for ray in rays {
            if let Some(distance) = ray.hit {
                let normal = hits[index].normal;
                let ground =
                    self.light.ground(albedos[index], normal, sun_visibilities[index], sky_visibilities[index]);
                radiances.push(self.through_water_and_haze(ground, distance, ray.direction));
                index += 1;
            } else {
                // At the far distance, the haze is the sky.
                radiances.push(self.through_water_and_haze(Vec3::ZERO, self.camera.far, ray.direction));
            }
        }
        Ok(radiances)
    }

    /// What the eye sees of the light that sets out from a distance along a ray.
    fn through_water_and_haze(&self, radiance: Vec3, distance: f64, direction: DVec3) -> Vec3 {
        let Some(to_water) = self.distance_to_water(direction, distance) else {
            return self.light.through_haze(radiance, distance, direction);
        };
        let depth = (distance - to_water) * -direction.y / self.camera.scene_radius;
        let normal = self.water_normal(self.camera.eye + direction * to_water);
        let from_water = self.light.through_water(radiance, depth, direction, normal);
        self.light.through_haze(from_water, to_water, direction)
    }

    /// The distance at which a ray from above the sea enters it, if that is before `max_distance`.
    fn distance_to_water(&self, direction: DVec3, max_distance: f64) -> Option<f64> {
        let sea_level = self.sea_level?;
        let eye = self.camera.eye;
        let looks_down_on_sea = eye.y > sea_level && direction.y < 0.0;
        if !looks_down_on_sea {
            return None;
        }
        // A ray may also enter the water through a side of a cutaway.
        let clipped = self.camera.clip(eye, direction);
        let distance = ((sea_level - eye.y) / direction.y).max(clipped.start);
        (distance < max_distance.min(clipped.end)).then_some(distance)
    }

    fn water_normal(&self, position: DVec3) -> DVec3 {
        let point = position / self.camera.scene_radius * RIPPLE_FREQUENCY;
        let ripple = DVec3::new(value_noise(point).into(), 0.0, value_noise(point + RIPPLE_Z_SHIFT).into());
        (DVec3::Y + RIPPLE_SLOPE * ripple).normalize()
    }
}
