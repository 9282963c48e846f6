//! Sun, sky, haze and water, in linear light.

use crate::preview::palette::smooth_step;
use glam::{DVec3, Vec3};

const SUNLIGHT: Vec3 = Vec3::new(2.9, 2.45, 1.9);
const SKYLIGHT: Vec3 = Vec3::new(0.34, 0.46, 0.68);
const BOUNCE: Vec3 = Vec3::new(0.30, 0.24, 0.17);
const HORIZON: Vec3 = Vec3::new(0.88, 1.1, 1.45);
const ZENITH: Vec3 = Vec3::new(0.1, 0.3, 1.0);
const DEEP_WATER: Vec3 = Vec3::new(0.008, 0.06, 0.13);

pub struct Light {
    /// Toward it.
    pub sun: DVec3,
    /// All is haze from here on.
    pub far: f64,
}

pub fn linear(colour: Vec3) -> Vec3 {
    colour.powf(2.2)
}

/// Rolls highlights off, and gives sRGB.
pub fn developed(light: Vec3) -> Vec3 {
    (1.0 - (-1.15 * light).exp()).powf(1.0 / 2.0)
}

impl Light {
    pub fn sky(&self, way: DVec3) -> Vec3 {
        let (up, glare) = (way.y as f32, way.dot(self.sun).max(0.0) as f32);
        let dome = if up > 0.0 {
            ZENITH.lerp(HORIZON, (-11.0 * up).exp())
        } else {
            HORIZON * (1.0 - 0.55 * smooth_step(0.0, -0.9, up))
        };
        dome + Vec3::new(1.0, 0.75, 0.4) * (0.5 * glare.powi(6) + 6.0 * glare.powi(1200))
    }

    /// `sunlit` and `open` are the shares of the sun and of the sky that reach the ground.
    pub fn ground(&self, albedo: Vec3, normal: DVec3, sunlit: f32, open: f32) -> Vec3 {
        let (facing, up) = (normal.dot(self.sun).max(0.0) as f32, 0.5 + 0.5 * normal.y as f32);
        albedo * (SUNLIGHT * facing * sunlit + BOUNCE.lerp(SKYLIGHT, up) * open)
    }

    /// What lies under water that is so deep, as a share of the scene's size, seen along a ray.
    pub fn through_water(&self, bed: Vec3, depth: f64, way: DVec3, ripple: DVec3) -> Vec3 {
        let clear = (-Vec3::new(700.0, 190.0, 150.0) * depth as f32).exp();
        let (normal, body) = ((DVec3::Y + ripple).normalize(), bed * clear + DEEP_WATER * (1.0 - clear));
        let mirrored = 0.02 + 0.6 * (1.0 - way.dot(normal).abs() as f32).powi(6);
        body.lerp(self.sky(way.reflect(normal).with_y(way.reflect(normal).y.abs())), mirrored)
    }

    /// Blue is scattered first, so far hills turn blue before they fade.
    pub fn through_haze(&self, light: Vec3, distance: f64, way: DVec3) -> Vec3 {
        let share = (distance / self.far) as f32;
        let clear = (-Vec3::new(1.0, 1.25, 1.7) * share.powf(1.7)).exp() * smooth_step(1.0, 0.55, share);
        light * clear + self.sky(way) * (1.0 - clear)
    }
}
