//! Turns a band's values into a file's pixels, a row at a time.
//!
//! Directions here are east, north and up, as in a normal map, and not the world's x, y and z.

use super::band::Band;
use super::encoding::{Encoding, RGBA_CHANNELS};
use super::settings::MapKind;
use glam::DVec3;

/// The unit vector towards a hillshade's sun, which stands in the north-west at 45°.
const SUN: DVec3 = DVec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);

pub struct PixelEncoder {
    pub kind: MapKind,
    pub encoding: Encoding,
    /// The values of the lowest and the highest code.
    pub range: [f64; 2],
    /// The metres between pixels.
    pub spacing: f64,
    /// Whether a 16-bit code starts with its high byte, as in a PNG.
    pub is_big_endian: bool,
    /// Whether a normal's green points down the image, to the south.
    pub is_green_down: bool,
}

impl PixelEncoder {
    /// Fills `bytes` with one row of one layer, and returns the number of pixels that were clipped to the range.
    pub fn encode_row(&self, band: &Band, row: usize, layer: usize, bytes: &mut [u8]) -> u64 {
        match (self.encoding, self.kind) {
            (Encoding::Weight, _) => {
                encode_weights(band, row, bytes, |weights| [weights[layer]]);
                0
            }
            (Encoding::FourWeights, _) => {
                encode_weights(band, row, bytes, |weights| -> [u8; RGBA_CHANNELS] {
                    std::array::from_fn(|channel| weights.get(channel).copied().unwrap_or(0))
                });
                0
            }
            (_, MapKind::Normal) => {
                let (pixels, _) = bytes.as_chunks_mut();
                for (pixel, normal) in pixels.iter_mut().zip(self.normals(band, row)) {
                    let normal = if self.is_green_down { normal.with_y(-normal.y) } else { normal };
                    // This maps -1 to 0 and 1 to 255, rounding to the nearest.
                    *pixel = normal.to_array().map(|component| (component * 127.5 + 128.0) as u8);
                }
                0
            }
            (_, MapKind::Color) => {
                bytes.copy_from_slice(band.colors[row * band.width..][..band.width].as_flattened());
                0
            }
            // The job has turned layers into weights.
            (_, MapKind::Height | MapKind::Layers) => self.encode_values(band.bordered_row(row), bytes),
            (_, MapKind::Slope) => {
                let slopes: Vec<f32> = self.normals(band, row).map(slope_in_degrees).collect();
                self.encode_values(&slopes, bytes)
            }
            (_, MapKind::Hillshade) => {
                let shades: Vec<f32> = self.normals(band, row).map(hillshade).collect();
                self.encode_values(&shades, bytes)
            }
        }
    }

    /// The unit normals of a row, from central differences. The band must have a border.
    fn normals(&self, band: &Band, row: usize) -> impl Iterator<Item = DVec3> {
        let [north, middle, south] = [0, 1, 2].map(|offset| band.bordered_row(row + offset));
        // With the border, the pixel in column `x` is at `x + 1`.
        (0..band.width).map(move |x| {
            let fall_to_east = f64::from(middle[x]) - f64::from(middle[x + 2]);
            let fall_to_north = f64::from(south[x + 1]) - f64::from(north[x + 1]);
            DVec3::new(fall_to_east, fall_to_north, 2.0 * self.spacing).normalize()
        })
    }

    /// Stores one value in each pixel, and returns the number that were clipped.
    fn encode_values(&self, values: &[f32], bytes: &mut [u8]) -> u64 {
        match self.encoding {
            Encoding::Float => {
                let (pixels, _) = bytes.as_chunks_mut();
                for (pixel, value) in pixels.iter_mut().zip(values) {
                    *pixel = value.to_le_bytes();
                }
                0
            }
            Encoding::Code if self.is_big_endian => self.quantise(values, bytes, |code| (code as u16).to_be_bytes()),
            Encoding::Code => self.quantise(values, bytes, |code| (code as u16).to_le_bytes()),
            Encoding::Shade => self.quantise(values, bytes, |code| [code as u8]),
            // Terrarium and Terrain-RGB differ only in their range. Normals and weights do not come here.
            _ => self.quantise(values, bytes, |code| [(code >> 16) as u8, (code >> 8) as u8, code as u8]),
        }
    }

    /// Stores each value as the nearest code of `BYTES` bytes, and returns the number that were clipped.
    fn quantise<const BYTES: usize>(
        &self,
        values: &[f32],
        bytes: &mut [u8],
        pixel_of: impl Fn(u32) -> [u8; BYTES],
    ) -> u64 {
        /// Adding 2^52 rounds a number to an integer, which lands in the low bits. Unlike a cast, that vectorises.
        const ROUNDER: f64 = (1u64 << 52) as f64;

        let [low, high] = self.range;
        let max_code = ((1u64 << (8 * BYTES)) - 1) as f64;
        // The scale is nudged so that halves round up, and not to even.
        let scale = max_code / (high - low) * (1.0 + f64::EPSILON);
        let mut clipped = 0;
        let (pixels, _) = bytes.as_chunks_mut();
        for (pixel, &value) in pixels.iter_mut().zip(values) {
            let code = (f64::from(value) - low) * scale;
            clipped += u64::from((code < -0.5) | (code > max_code + 0.5));
            // Unlike `clamp`, these comparisons turn NaN into 0.
            let code = if code > 0.0 { code } else { 0.0 };
            let code = if code < max_code { code } else { max_code };
            *pixel = pixel_of((code + ROUNDER).to_bits() as u32);
        }
        clipped
    }
}

#[inline]
fn slope_in_degrees(normal: DVec3) -> f32 {
    libm::atan2(normal.truncate().length(), normal.z).to_degrees() as f32
}

/// Lambertian shading, from 0 to 1.
#[inline]
fn hillshade(normal: DVec3) -> f32 {
    normal.dot(SUN).max(0.0) as f32
}

/// Scales each pixel's weights to bytes that add up to 255. `pixel_of` picks those that go in this file.
///
/// A negative weight counts as 0. Where all are 0, the first takes all.
fn encode_weights<const BYTES: usize>(
    band: &Band,
    row: usize,
    bytes: &mut [u8],
    pixel_of: impl Fn(&[u8]) -> [u8; BYTES],
) {
    let mut weight_bytes = vec![0; band.weights.len()];
    let (pixels, _) = bytes.as_chunks_mut();
    for (pixel, index) in pixels.iter_mut().zip(row * band.width..) {
        let weights = band.weights.iter().map(|layer| f64::from(layer[index].max(0.0)));
        let total: f64 = weights.clone().sum();
        // Rounding the running sum, and not each weight, makes the bytes add up, and leaves a weight of 0 at 0.
        let mut sum = 0.0;
        let mut previous_rounded_sum = 0;
        for (byte, weight) in weight_bytes.iter_mut().zip(weights) {
            sum += weight;
            let rounded_sum = if total > 0.0 { (sum / total * 255.0 + 0.5) as u8 } else { 255 };
            *byte = rounded_sum - previous_rounded_sum;
            previous_rounded_sum = rounded_sum;
        }
        *pixel = pixel_of(&weight_bytes);
    }
}
