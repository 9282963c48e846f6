//! The colour scales for values. All are in sRGB, from 0 to 1.

use super::value_range::ValueRange;
use crate::color::Rgb;
use glam::Vec3;

/// Blues, from deep water to the shore.
const SEA_STOPS: [u32; 3] = [0x2b5a8c, 0x4a86b5, 0x9fd0e0];
/// Green through brown to white, from lowland to peaks.
const LAND_STOPS: [u32; 7] = [0x6f9f68, 0xa3bd7e, 0xd9d299, 0xcfab78, 0xa98468, 0xb9aea6, 0xffffff];
/// Oranges, from the surface into the ground.
const INSIDE_STOPS: [u32; 3] = [0xf7c583, 0xd9692c, 0x4f1a14];
/// Blues, from the surface into the air.
const OUTSIDE_STOPS: [u32; 3] = [0xb4dcee, 0x4a8cc4, 0x14254f];

/// The colour that is written as `0xRRGGBB`.
pub const fn rgb(hex: u32) -> Vec3 {
    from_bytes(crate::color::rgb(hex))
}

pub const fn from_bytes([red, green, blue]: Rgb) -> Vec3 {
    Vec3::new(red as f32 / 255.0, green as f32 / 255.0, blue as f32 / 255.0)
}

/// The cubic that eases from 0 at `from` to 1 at `to`. The two edges may be in either order.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// The viridis scale, for the values of any node.
pub fn viridis(value: f64, range: ValueRange) -> Vec3 {
    from_bytes(colorous::VIRIDIS.eval_continuous(range.fraction_of(value)).into_array())
}

/// The hypsometric tints of an atlas, for heights in metres.
pub fn hypsometric(height: f64, range: ValueRange, sea_level: Option<f64>) -> Vec3 {
    if let Some(sea_level) = sea_level
        && height < sea_level
    {
        let sea = ValueRange { min: range.min, max: sea_level };
        return ramp(&SEA_STOPS, sea.fraction_of(height));
    }
    let land = ValueRange { min: sea_level.unwrap_or(range.min).max(range.min), max: range.max };
    ramp(&LAND_STOPS, land.fraction_of(height))
}

/// The colour of water over a bed of this colour, where `depth` is a fraction of the deepest that is shown.
pub fn under_water(bed: Vec3, depth: f64) -> Vec3 {
    let opacity = 0.55 + 0.45 * depth.clamp(0.0, 1.0).sqrt();
    bed.lerp(ramp(&SEA_STOPS, 0.75 * (1.0 - depth.sqrt())), opacity as f32)
}

/// A diverging scale for densities: warm below 0, cool above, and darker away from 0.
pub fn diverging(value: f64, range: ValueRange) -> Vec3 {
    let max_magnitude = (-range.min).max(range.max).max(f64::MIN_POSITIVE);
    let stops = if value < 0.0 { &INSIDE_STOPS } else { &OUTSIDE_STOPS };
    // The root gives more of the scale to values near the surface.
    ramp(stops, (value.abs() / max_magnitude).sqrt())
}

/// Interpolates between evenly spaced colours, from the first at 0 to the last at 1.
fn ramp(stops: &[u32], fraction: f64) -> Vec3 {
    let position = fraction.clamp(0.0, 1.0) as f32 * (stops.len() - 1) as f32;
    let below = (position as usize).min(stops.len() - 2);
    rgb(stops[below]).lerp(rgb(stops[below + 1]), position - below as f32)
}
