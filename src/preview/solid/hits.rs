//! Works out the surface's normal where rays hit it.
//!
//! Gradients come from the tetrahedron technique: finite differences over four samples, at alternate corners of a cube
//! that is one pixel wide.

use super::RenderScene;
use super::ray::Ray;
use crate::error::Result;
use crate::grid::Aabb;
use glam::DVec3;

const TETRAHEDRON: [DVec3; 4] =
    [DVec3::ONE, DVec3::new(1.0, -1.0, -1.0), DVec3::new(-1.0, 1.0, -1.0), DVec3::new(-1.0, -1.0, 1.0)];
/// The density's own gradient is the normal if it puts the surface within this many pixels of the hit.
const MAX_PIXELS_TO_SURFACE: f64 = 0.25;
/// The least [`Hit::density_slope`], since densities are divided by it.
const MIN_DENSITY_SLOPE: f64 = 1e-30;

/// Where a ray meets the ground.
pub struct Hit {
    pub position: DVec3,
    /// The metres that a pixel spans there.
    pub pixel_size: f64,
    pub normal: DVec3,
    /// The length of the density's gradient, per metre. A nearby density over this is roughly a distance.
    pub density_slope: f64,
}

/// A linear approximation of one term around a hit.
#[derive(Clone, Copy)]
struct LinearFit {
    /// The change per metre.
    gradient: DVec3,
    /// The distance from the hit to where the term is 0.
    pixels_to_zero: f64,
}

impl LinearFit {
    /// Fits a term's values at the corners of the [`TETRAHEDRON`].
    fn new(values: [f64; 4], pixel_size: f64) -> Self {
        let weighted_corners = TETRAHEDRON.iter().zip(values).map(|(corner, value)| corner * value);
        let gradient = weighted_corners.sum::<DVec3>() / (2.0 * pixel_size);
        // The mean of the four values, over the change per pixel. The `min` also replaces the NaN of 0 / 0.
        let pixels_to_zero = values.iter().sum::<f64>().abs() / (4.0 * pixel_size * gradient.length());
        Self { gradient, pixels_to_zero: pixels_to_zero.min(f64::MAX) }
    }
}

impl RenderScene<'_> {
    /// The hits of those marched rays that have one, in order.
    pub(super) fn hits(&self, rays: &[Ray]) -> Result<Vec<Hit>> {
        let camera = &self.camera;
        let directions_and_distances = || rays.iter().filter_map(|ray| Some((ray.direction, ray.hit?)));

        let mut corners = Vec::new();
        for (direction, distance) in directions_and_distances() {
            let position = camera.eye + direction * distance;
            let pixel_size = camera.pixel_size(distance);
            corners.extend(TETRAHEDRON.map(|corner| position + corner * pixel_size / 2.0));
        }
        let values = self.terms.sample(self.context, &corners)?;

        let values_by_hit = values.chunks(TETRAHEDRON.len() * self.terms.count());
        let hits = directions_and_distances().zip(values_by_hit);
        Ok(hits.map(|((direction, distance), values)| self.hit(direction, distance, values)).collect())
    }

    /// `values` has all the terms at the tetrahedron's first corner, then all at the next.
    fn hit(&self, direction: DVec3, distance: f64, values: &[f64]) -> Hit {
        let camera = &self.camera;
        let position = camera.eye + direction * distance;
        let pixel_size = camera.pixel_size(distance);
        let term_count = self.terms.count();
        let fit_term =
            |term| LinearFit::new(std::array::from_fn(|corner| values[corner * term_count + term]), pixel_size);
        let density = fit_term(0);

        // On a side of a cutaway, a ray starts in the ground.
        let is_on_cut = distance == camera.clip(camera.eye, direction).start;
        let normal = if is_on_cut {
            normal_of_nearest_face(camera.clip_box, position)
        } else if density.pixels_to_zero < MAX_PIXELS_TO_SURFACE {
            density.gradient.normalize_or(-direction)
        } else {
            // Where the samples straddle a thin wall, the density says nothing of it, but one of its terms does.
            let fits = (0..term_count).map(fit_term);
            let nearest = fits.min_by(|a, b| a.pixels_to_zero.total_cmp(&b.pixels_to_zero)).unwrap_or(density);
            // Only the density's sign says which side is the air. Another term's gradient is turned to face the eye.
            let faces_away = nearest.gradient != density.gradient && nearest.gradient.dot(direction) > 0.0;
            let outward = if faces_away { -nearest.gradient } else { nearest.gradient };
            outward.normalize_or(-direction)
        };

        let density_slope = density.gradient.length().max(MIN_DENSITY_SLOPE);
        Hit { position, pixel_size, normal, density_slope }
    }
}

/// The outward normal of the face of a box that a point is nearest to, relative to the box's size.
fn normal_of_nearest_face(aabb: Aabb, point: DVec3) -> DVec3 {
    let from_center = (point - aabb.center()) / aabb.size();
    DVec3::AXES[from_center.abs().max_position()] * from_center.signum()
}
