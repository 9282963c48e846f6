//! Where the solid view looks from, and how far.

use crate::error::{Result, require};
use crate::grid::{Aabb, MAX_COORDINATE};
use crate::preview::Sitting;
use crate::preview::survey::{Surface, Surveyor};
use glam::DVec3;
use std::ops::Range;

pub struct Camera {
    pub eye: DVec3,
    /// To the top left corner of the picture, and from one pixel to the next.
    corner: DVec3,
    across: DVec3,
    down: DVec3,
    /// The size of what it looks at, in metres.
    pub scale: f64,
    /// Haze hides all beyond this.
    pub far: f64,
    /// Rays see nothing outside it.
    pub stage: Aabb,
}

/// The unit vector at a compass bearing and an angle above the horizon, in degrees.
pub fn toward(bearing: f64, elevation: f64) -> DVec3 {
    let ((east, north), (up, level)) = (bearing.to_radians().sin_cos(), elevation.to_radians().sin_cos());
    DVec3::new(east * level, up, -north * level)
}

impl Camera {
    /// Land is seen from low down, out to its horizon. A closed shape or a cut-out box is seen whole.
    pub fn framing(sitting: &Sitting, surveyor: &Surveyor, surface: Surface, size: [usize; 2]) -> Result<Self> {
        let (preview, Surface { area, is_endless, .. }) = (sitting.preview, surface);
        let (half_height, aspect) =
            ((preview.field_of_view.unwrap_or(40.0) / 2.0).to_radians().tan(), size[0] as f64 / size[1] as f64);
        let (scale, target) = (area.size().length() / 2.0, preview.target.unwrap_or(area.center()));
        let mut eye = match is_endless {
            true => target + toward(155.0, 15.0) * 1.15 * scale,
            false => target + toward(145.0, 27.0) * scale * (1.02 / (half_height * aspect.min(1.0)).atan().sin()),
        };
        for _ in (0..40).take_while(|_| is_endless) {
            if surveyor.densities(&[eye - DVec3::Y * 0.05 * scale, eye])?.iter().any(|&density| density < 0.0) {
                eye.y += 0.03 * scale;
            }
        }
        eye.y = sitting.sea_level().map_or(eye.y, |sea| eye.y.max(sea + 0.05 * scale));
        let eye = preview.eye.unwrap_or(eye);
        require!(eye.distance(target) > 0.0, "the eye and the target must differ");
        let forward = (target - eye).normalize_or(DVec3::NEG_Z);
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let [across, down] = [right, forward.cross(right)].map(|way| way * 2.0 * half_height / size[1] as f64);
        let everywhere = [DVec3::splat(-MAX_COORDINATE), DVec3::splat(MAX_COORDINATE)];
        let [min, max] = preview.extent.unwrap_or(everywhere);
        Ok(Self {
            eye,
            corner: forward - (across * size[0] as f64 + down * size[1] as f64) / 2.0,
            across,
            down,
            scale,
            far: eye.distance(area.center()).max(eye.distance(target)) + if is_endless { 5.0 } else { 12.0 } * scale,
            stage: Aabb::from_corners(min, max),
        })
    }

    pub fn ray(&self, x: usize, y: usize) -> DVec3 {
        (self.corner + self.across * (x as f64 + 0.5) + self.down * (y as f64 + 0.5)).normalize()
    }

    /// The metres that a pixel spans at a distance. It stops shrinking near the eye, so that steps do.
    pub fn pixel(&self, distance: f64) -> f64 {
        self.across.length() * distance.max(self.far / 256.0)
    }

    /// The distances at which a ray is on the stage.
    pub fn span(&self, from: DVec3, way: DVec3) -> Range<f64> {
        let [a, b] = [self.stage.min, self.stage.max].map(|corner| (corner - from) / way);
        a.min(b).max_element().max(0.0)..a.max(b).min_element().min(self.far)
    }
}
