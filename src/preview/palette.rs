//! What colour a value is, in sRGB.

use glam::Vec3;

pub const fn rgb(hex: u32) -> Vec3 {
    Vec3::new((hex >> 16) as f32 / 255.0, (hex >> 8 & 255) as f32 / 255.0, (hex & 255) as f32 / 255.0)
}

/// 0 at one edge and 1 at the other.
pub fn smooth_step(from: f32, to: f32, value: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn ramp(stops: &[u32], share: f64) -> Vec3 {
    let place = share.clamp(0.0, 1.0) as f32 * (stops.len() - 1) as f32;
    let below = (place as usize).min(stops.len() - 2);
    rgb(stops[below]).lerp(rgb(stops[below + 1]), place - below as f32)
}

fn share(value: f64, low: f64, high: f64) -> f64 {
    if high > low { (value - low) / (high - low) } else { 0.5 }
}

pub fn heat(value: f64, [low, high]: [f64; 2]) -> Vec3 {
    glam::U8Vec3::from(colorous::VIRIDIS.eval_continuous(share(value, low, high)).into_array()).as_vec3() / 255.0
}

/// As in an atlas.
pub fn height(y: f64, [low, high]: [f64; 2], sea_level: Option<f64>) -> Vec3 {
    match sea_level {
        Some(sea) if y < sea => ramp(&[0x2b5a8c, 0x4a86b5, 0x9fd0e0], share(y, low, sea)),
        _ => ramp(
            &[0x6f9f68, 0xa3bd7e, 0xd9d299, 0xcfab78, 0xa98468, 0xb9aea6, 0xffffff],
            share(y, sea_level.unwrap_or(low).max(low), high),
        ),
    }
}

/// Warm inside and cool outside, and darker away from 0.
pub fn signed(value: f64, [low, high]: [f64; 2]) -> Vec3 {
    let depth = (value.abs() / (-low).max(high).max(f64::MIN_POSITIVE)).sqrt();
    ramp(if value < 0.0 { &[0xf7c583, 0xd9692c, 0x4f1a14] } else { &[0xb4dcee, 0x4a8cc4, 0x14254f] }, depth)
}

pub const ROCK: Vec3 = rgb(0x857b72);
pub const GRASS: Vec3 = rgb(0x5f7f3a);
pub const SNOW: Vec3 = rgb(0xf2f4f8);

/// The first seven are those of the example graphs.
pub fn material(index: u8) -> Vec3 {
    let named = [ROCK, GRASS, rgb(0xcdb98c), SNOW, rgb(0xb0623c), rgb(0xd6a676), rgb(0x47474b)];
    let hue = colorous::SINEBOW.eval_continuous((f64::from(index) * 0.618).fract()).into_array();
    named.get(usize::from(index)).copied().unwrap_or(0.25 + glam::U8Vec3::from(hue).as_vec3() / 450.0)
}
