//! The lighting model: a sun, a gradient sky, water and haze. Its numbers are chosen by eye.
//!
//! Colours are in linear light until [`tone_map`]. A `direction` is that of a ray from the eye, and has unit length.

use crate::preview::palette::smoothstep;
use glam::{DVec3, Vec3};
use std::ops::Range;

/// The direct light on ground that faces the sun.
const SUNLIGHT: Vec3 = Vec3::new(2.9, 2.45, 1.9);
/// The ambient light on ground that faces up.
const SKYLIGHT: Vec3 = Vec3::new(0.34, 0.46, 0.68);
/// The ambient light on ground that faces down.
const BOUNCE_LIGHT: Vec3 = Vec3::new(0.30, 0.24, 0.17);

const HORIZON_COLOR: Vec3 = Vec3::new(0.88, 1.1, 1.45);
const ZENITH_COLOR: Vec3 = Vec3::new(0.1, 0.3, 1.0);
const SUN_GLOW_COLOR: Vec3 = Vec3::new(1.0, 0.75, 0.4);

const DEEP_WATER_COLOR: Vec3 = Vec3::new(0.008, 0.06, 0.13);
/// The absorption coefficients of water, per scene radius of depth. Red goes first.
const WATER_ABSORPTION: Vec3 = Vec3::new(700.0, 190.0, 150.0);
/// Water is drawn as at least this deep, in scene radii.
const MIN_WATER_DEPTH: f64 = 0.0012;
/// The optical depth of the haze at the limit of visibility. Blue scatters most, so hills turn blue before they fade.
const HAZE_OPTICAL_DEPTH: Vec3 = Vec3::new(1.0, 1.25, 1.7);

const EXPOSURE: f32 = 1.15;

pub struct Light {
    /// The unit vector towards the sun.
    pub to_sun: DVec3,
    /// The distances at which the haze starts, and at which it hides everything, in metres.
    pub haze: Range<f64>,
}

/// Decodes an sRGB colour, by the usual approximation of a plain gamma.
pub fn srgb_to_linear(color: Vec3) -> Vec3 {
    color.powf(2.2)
}

/// Rolls off highlights with an exponential curve, and encodes the result for display with a gamma of 2.
pub fn tone_map(radiance: Vec3) -> Vec3 {
    (1.0 - (-EXPOSURE * radiance).exp()).powf(1.0 / 2.0)
}

impl Light {
    /// The light that leaves the ground: Lambertian sunlight, plus ambient light from a sky and a ground hemisphere.
    ///
    /// `sun_visibility` and `sky_visibility` are the fractions of the two that reach it.
    pub fn ground(&self, albedo: Vec3, normal: DVec3, sun_visibility: f32, sky_visibility: f32) -> Vec3 {
        let cos_to_sun = normal.dot(self.to_sun).max(0.0) as f32;
        let direct = SUNLIGHT * cos_to_sun * sun_visibility;
        let upwardness = 0.5 + 0.5 * normal.y as f32;
        let ambient = BOUNCE_LIGHT.lerp(SKYLIGHT, upwardness) * sky_visibility;
        albedo * (direct + ambient)
    }

    /// The light that leaves water, over a bed that sends up `bed` from a depth in scene radii.
    pub fn through_water(&self, bed: Vec3, depth: f64, direction: DVec3, water_normal: DVec3) -> Vec3 {
        // The Beer-Lambert law. The least depth keeps a brook in a wide valley from being as clear as air.
        let transmittance = (-WATER_ABSORPTION * depth.max(MIN_WATER_DEPTH) as f32).exp();
        // A planet's sea has a night side. Level water is always in full daylight.
        let daylight = 0.3 + 0.7 * smoothstep(-0.2, 0.6, (water_normal.dot(self.to_sun) / self.to_sun.y) as f32);
        let from_below = bed * transmittance + DEEP_WATER_COLOR * daylight * (1.0 - transmittance);

        // A Fresnel term in the manner of Schlick's. A ripple never reflects what lies below the horizon.
        let cos_incidence = direction.dot(water_normal).abs() as f32;
        let reflectance = 0.02 + 0.6 * (1.0 - cos_incidence).powi(6);
        let reflected = direction.reflect(water_normal);
        from_below.lerp(self.sky(reflected.with_y(reflected.y.abs())), reflectance)
    }

    /// Fades light that comes from a distance in metres into the sky behind it. This is aerial perspective.
    pub fn through_haze(&self, radiance: Vec3, distance: f64, direction: DVec3) -> Vec3 {
        let fraction = ((distance - self.haze.start).max(0.0) / (self.haze.end - self.haze.start)) as f32;
        if fraction == 0.0 {
            return radiance;
        }
        // An exponential never reaches 0, so this hides the edge at which rays end.
        let fade_out = smoothstep(1.0, 0.55, fraction);
        let transmittance = (-HAZE_OPTICAL_DEPTH * fraction.powf(1.7)).exp() * fade_out;
        radiance * transmittance + self.sky(direction) * (1.0 - transmittance)
    }

    fn sky(&self, direction: DVec3) -> Vec3 {
        let up = direction.y as f32;
        let dome = if up > 0.0 {
            ZENITH_COLOR.lerp(HORIZON_COLOR, (-11.0 * up).exp())
        } else {
            HORIZON_COLOR * (1.0 - 0.55 * smoothstep(0.0, -0.9, up))
        };
        let cos_to_sun = direction.dot(self.to_sun).max(0.0) as f32;
        let halo = 0.5 * cos_to_sun.powi(6);
        // Farther from the sun, the power would pass through subnormal numbers, which are slow.
        let disc = if cos_to_sun > 0.98 { 6.0 * cos_to_sun.powi(1200) } else { 0.0 };
        dome + SUN_GLOW_COLOR * (halo + disc)
    }
}
