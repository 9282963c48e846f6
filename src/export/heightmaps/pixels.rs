//! Turns a band's values into a file's pixels.

use super::MapKind;
use super::band::Band;
use glam::DVec3;

/// Towards the sun: east, north and up.
const SUN: DVec3 = DVec3::new(-0.5, 0.5, std::f64::consts::FRAC_1_SQRT_2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Float,
    /// 16 bits across a range.
    Code,
    Shade,
    Normal,
    Terrarium,
    TerrainRgb,
    Weight,
    FourWeights,
}

impl Encoding {
    pub fn bytes(self) -> usize {
        match self {
            Self::Shade | Self::Weight => 1,
            Self::Code => 2,
            Self::Normal | Self::Terrarium | Self::TerrainRgb => 3,
            Self::Float | Self::FourWeights => 4,
        }
    }

    /// The values of the least and the greatest code, where the user has no say.
    pub fn own_range(self) -> Option<[f64; 2]> {
        match self {
            Self::Float | Self::Code | Self::Shade => None,
            Self::Normal => Some([-1.0, 1.0]),
            Self::Terrarium => Some([-32_768.0, 32_768.0 - 1.0 / 256.0]),
            Self::TerrainRgb => Some([-10_000.0, 1_667_721.5]),
            Self::Weight | Self::FourWeights => Some([0.0, 1.0]),
        }
    }
}

pub struct Painter {
    pub kind: MapKind,
    pub encoding: Encoding,
    pub range: [f64; 2],
    pub spacing: f64,
    pub is_big_endian: bool,
}

impl Painter {
    /// Fills one row of one layer, and gives the number of pixels that were clipped.
    pub fn paint(&self, band: &Band, row: usize, layer: usize, bytes: &mut [u8]) -> u64 {
        match (self.encoding, self.kind) {
            (Encoding::Weight, _) => weights(band, row, bytes.as_chunks_mut().0, |shares| [shares[layer]]),
            (Encoding::FourWeights, _) => {
                weights(band, row, bytes.as_chunks_mut().0, |shares| {
                    [0, 1, 2, 3].map(|nth| shares.get(nth).copied().unwrap_or(0))
                });
            }
            (_, MapKind::Normal) => {
                for (pixel, normal) in bytes.as_chunks_mut().0.iter_mut().zip(self.normals(band, row)) {
                    *pixel = normal.to_array().map(|along| (along * 127.5 + 128.0) as u8);
                }
            }
            (_, MapKind::Height) => return self.values(band.bordered_row(row), bytes),
            (_, kind) => {
                let value = |normal: DVec3| match kind {
                    MapKind::Slope => libm::atan2(normal.truncate().length(), normal.z).to_degrees() as f32,
                    _ => normal.dot(SUN).max(0.0) as f32,
                };
                return self.values(&self.normals(band, row).map(value).collect::<Vec<_>>(), bytes);
            }
        }
        0
    }

    /// East, north and up, from central differences.
    fn normals(&self, band: &Band, row: usize) -> impl Iterator<Item = DVec3> {
        let [north, middle, south] = [0, 1, 2].map(|step| band.bordered_row(row + step));
        let fall = |from: f32, to: f32| f64::from(from) - f64::from(to);
        (0..band.size[0]).map(move |x| {
            DVec3::new(fall(middle[x], middle[x + 2]), fall(south[x + 1], north[x + 1]), 2.0 * self.spacing).normalize()
        })
    }

    fn values(&self, values: &[f32], bytes: &mut [u8]) -> u64 {
        match self.encoding {
            Encoding::Float => {
                bytes.as_chunks_mut().0.iter_mut().zip(values).for_each(|(pixel, value)| *pixel = value.to_le_bytes());
                0
            }
            Encoding::Code if self.is_big_endian => self.codes(values, bytes, |code| (code as u16).to_be_bytes()),
            Encoding::Code => self.codes(values, bytes, |code| (code as u16).to_le_bytes()),
            Encoding::Shade => self.codes(values, bytes, |code| [code as u8]),
            _ => self.codes(values, bytes, |code| [(code >> 16) as u8, (code >> 8) as u8, code as u8]),
        }
    }

    fn codes<const N: usize>(&self, values: &[f32], bytes: &mut [u8], pixel_of: impl Fn(u32) -> [u8; N]) -> u64 {
        // Added to a number, this leaves its nearest whole one in the low bits. Unlike a cast, that vectorises.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let ([low, high], last) = (self.range, ((1u64 << (8 * N)) - 1) as f64);
        // A nudge, so that halves go up.
        let (scale, mut clipped) = (last / (high - low) * (1.0 + f64::EPSILON), 0);
        for (pixel, &value) in bytes.as_chunks_mut().0.iter_mut().zip(values) {
            let code = (f64::from(value) - low) * scale;
            clipped += u64::from((code < -0.5) | (code > last + 0.5));
            let code = if code > 0.0 { code } else { 0.0 };
            *pixel = pixel_of((if code < last { code } else { last } + ROUNDER).to_bits() as u32);
        }
        clipped
    }
}

fn weights<const N: usize>(band: &Band, row: usize, pixels: &mut [[u8; N]], pixel_of: impl Fn(&[u8]) -> [u8; N]) {
    let mut shares = vec![0; band.weights.len()];
    for (pixel, index) in pixels.iter_mut().zip(row * band.size[0]..) {
        let weights = band.weights.iter().map(|layer| f64::from(layer[index].max(0.0)));
        // Rounding the running sum makes the shares add up, and gives a weight of 0 nothing.
        let (total, mut sum, mut given) = (weights.clone().sum::<f64>(), 0.0, 0);
        for (share, weight) in shares.iter_mut().zip(weights) {
            sum += weight;
            let reached = if total > 0.0 { (sum / total * 255.0 + 0.5) as u8 } else { 255 };
            (*share, given) = (reached - given, reached);
        }
        *pixel = pixel_of(&shares);
    }
}
