//! Works out the light that comes back along each ray: from the lit ground or the sky, through any water and the haze.

use super::RenderScene;
use super::rasterize::Fragment;
use super::ray::Ray;
use super::sparse::SparseHits;
use super::water::WaterHit;
use crate::error::Result;
use glam::{DVec3, Vec3};

impl RenderScene<'_> {
    /// The linear light that reaches the eye along each of some marched rays. A ray that ends on an object has that
    /// object's fragment.
    pub(super) fn shade(&self, rays: &[Ray], fragments: &[Option<Fragment>]) -> Result<Vec<Vec3>> {
        // These lists leave out the rays that missed.
        let mut hits = self.hits(rays)?;
        let mut albedos = self.albedos(&hits)?;
        let fragments_of_hits = rays.iter().zip(fragments).filter(|(ray, _)| ray.hit.is_some());
        for (index, (_, fragment)) in fragments_of_hits.enumerate() {
            if let Some(fragment) = fragment {
                hits[index].normal = fragment.normal.as_dvec3();
                albedos[index] = fragment.albedo;
            }
        }
        let sparse_hits = SparseHits::new(rays, &hits);
        let sun_visibilities = self.sun_visibilities(&hits, &sparse_hits)?;
        let sky_visibilities = self.sky_visibilities(&sparse_hits)?;

        let mut radiances = Vec::with_capacity(rays.len());
        let mut index = 0;
        for (ray, water) in rays.iter().zip(self.water_hits(rays)?) {
            // At the far distance, the haze is the sky.
            let mut radiance = Vec3::ZERO;
            if ray.hit.is_some() {
                let hit = &hits[index];
                let sun_visibility = sun_visibilities[index] * self.objects.sun_visibility(hit.position);
                radiance = self.light.ground(albedos[index], hit.normal, sun_visibility, sky_visibilities[index]);
                index += 1;
            }
            let distance = ray.hit.unwrap_or(self.camera.far);
            radiances.push(self.through_water_and_haze(radiance, distance, water, ray.direction));
        }
        Ok(radiances)
    }

    /// What the eye sees of the light that sets out from a distance along a ray.
    fn through_water_and_haze(&self, radiance: Vec3, distance: f64, water: Option<WaterHit>, direction: DVec3) -> Vec3 {
        let Some(water) = water else { return self.light.through_haze(radiance, distance, direction) };
        let normal = self.rippled_normal(&water, direction);
        let from_water = self.light.through_water(radiance, water.depth / self.camera.scene_radius, direction, normal);
        self.light.through_haze(from_water, water.distance, direction)
    }
}
