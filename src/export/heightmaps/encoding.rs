//! The kinds of pixel that a map file can hold.
//!
//! A *code* is an unsigned integer that stands for a value. The codes are spread evenly over a *range*: 0 stands for
//! its low end, and the highest code for its high end.

/// Every band but a tile's last has a multiple of this many rows.
///
/// TIFF strips and PNG segments divide it, so a file's bytes do not depend on the size of the bands, which varies with
/// the back end and the number of threads.
pub const BAND_STEP: usize = 64;

pub const RGBA_CHANNELS: usize = 4;

/// How a pixel is stored.
///
/// The variants' names go into fingerprints, through `Debug`, so they must not change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// The value itself, as an f32.
    Float,
    /// A 16-bit code.
    Code,
    /// An 8-bit code, for a hillshade.
    Shade,
    /// A unit normal's east, north and up, as 8-bit RGB.
    Normal,
    /// A 24-bit code in RGB, in steps of 1/256 m.
    Terrarium,
    /// A 24-bit code in RGB, in steps of 0.1 m.
    TerrainRgb,
    /// One layer's weight, in 8 bits.
    Weight,
    /// Up to four weights, as 8-bit RGBA.
    FourWeights,
    /// A colour, as 8-bit sRGB.
    Color,
}

impl Encoding {
    pub fn pixel_bytes(self) -> usize {
        match self {
            Self::Shade | Self::Weight => 1,
            Self::Code => 2,
            Self::Normal | Self::Terrarium | Self::TerrainRgb | Self::Color => 3,
            Self::Float | Self::FourWeights => 4,
        }
    }

    /// The range, if the encoding dictates it.
    pub fn fixed_range(self) -> Option<[f64; 2]> {
        match self {
            Self::Float | Self::Code | Self::Shade => None,
            Self::Normal => Some([-1.0, 1.0]),
            Self::Terrarium => Some([-32_768.0, 32_768.0 - 1.0 / 256.0]),
            Self::TerrainRgb => Some([-10_000.0, 1_667_721.5]),
            Self::Weight | Self::FourWeights | Self::Color => Some([0.0, 1.0]),
        }
    }
}
