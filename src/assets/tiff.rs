//! Decodes one channel of a TIFF image.
//!
//! A TIFF stores its pixels in strips or in tiles. A strip is just a tile as wide as the image, so here both are
//! *tiles*. They are decoded one at a time, so that only the wanted channel is ever held whole.

use super::Table;
use super::decoding::{ColourModel, Decoding, check_size, damaged, zeroed};
use super::geotiff::GeoTags;
use std::io::{Read, Seek};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

/// The most bytes in a tile: enough for the largest image of f32 as one strip, and a little more.
const MAX_TILE_BYTES: usize = (1 << 32) + (1 << 20);
/// The value of `PlanarConfiguration` with which each channel has tiles of its own. Otherwise they are interleaved.
const SEPARATE_PLANES: u16 = 2;

/// The file's pixels, with NaN where they have GDAL's no-data value, and its GeoTIFF tags.
pub fn decode(file: impl Read + Seek, decoding: &Decoding) -> Result<(Table, GeoTags), String> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_TILE_BYTES;
    limits.intermediate_buffer_size = MAX_TILE_BYTES;
    let mut decoder = Decoder::new(file).map_err(damaged)?.with_limits(limits);

    // Read the header.
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_size(width.into(), height.into())?;
    let [width, height] = [width as usize, height as usize];
    let format = PixelFormat::new(decoder.colortype().map_err(damaged)?)?;
    let sample_index = decoding.sample_index(format.samples_per_pixel, format.model)?;
    let planar_configuration = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration).map_err(damaged)?;
    let no_data_text = decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
    let no_data = no_data_text.and_then(|text| text.trim().parse::<f64>().ok());

    // Work out where the channel is stored.
    let (tile_width, tile_height) = decoder.chunk_dimensions();
    let [tile_width, tile_height] = [tile_width as usize, tile_height as usize];
    let tiles_across = width.div_ceil(tile_width.max(1));
    let tile_count = tiles_across * height.div_ceil(tile_height.max(1));
    let channel = if planar_configuration == Some(SEPARATE_PLANES) {
        ChannelLayout { first_tile: sample_index * tile_count, stride: 1, offset: 0 }
    } else {
        ChannelLayout { first_tile: 0, stride: format.samples_per_pixel, offset: sample_index }
    };

    let mut values = zeroed(width * height)?;
    for tile_index in 0..tile_count {
        let left = tile_index % tiles_across * tile_width;
        let top = tile_index / tiles_across * tile_height;
        let columns = tile_width.min(width - left);
        let rows = tile_height.min(height - top);
        let tile = Tile {
            samples: decoder.read_chunk((channel.first_tile + tile_index) as u32).map_err(damaged)?,
            bit_depth: format.bit_depth,
            samples_per_row: columns * channel.stride,
        };
        for row in 0..rows {
            let row_values = &mut values[(top + row) * width + left..][..columns];
            for (column, value) in row_values.iter_mut().enumerate() {
                let sample = tile.sample(row, column * channel.stride + channel.offset);
                let sample = sample.ok_or_else(|| damaged("a strip is too short"))?;
                *value = match sample {
                    _ if no_data.is_some_and(|no_data| sample.equals(no_data)) => f32::NAN,
                    Sample::Unsigned(stored) => decoding.scale_unsigned(stored, format.bit_depth.into()),
                    Sample::SignedOrFloat(stored) => stored as f32,
                };
            }
        }
    }
    Ok((Table { width, values }, GeoTags::read(&mut decoder)))
}

struct PixelFormat {
    model: ColourModel,
    samples_per_pixel: usize,
    /// The bits in each sample.
    bit_depth: u8,
}

impl PixelFormat {
    fn new(colour: ColorType) -> Result<Self, String> {
        use ColourModel::{Colour, Grey};
        Ok(match colour {
            ColorType::Gray(bit_depth) => Self { model: Grey, samples_per_pixel: 1, bit_depth },
            ColorType::GrayA(bit_depth) => Self { model: Grey, samples_per_pixel: 2, bit_depth },
            ColorType::RGB(bit_depth) => Self { model: Colour, samples_per_pixel: 3, bit_depth },
            ColorType::RGBA(bit_depth) => Self { model: Colour, samples_per_pixel: 4, bit_depth },
            ColorType::Multiband { bit_depth, num_samples } => {
                Self { model: Colour, samples_per_pixel: num_samples.into(), bit_depth }
            }
            other => return Err(format!("its colours are {other:?}; save it as grey or RGB")),
        })
    }
}

/// Where one channel's samples lie in the file.
struct ChannelLayout {
    /// The index of the first tile that holds them.
    first_tile: usize,
    /// The number of samples from one pixel to the next in a tile.
    stride: usize,
    /// The index of the channel's sample within such a pixel.
    offset: usize,
}

/// One stored number. Only unsigned ones are scaled to the user's range.
#[derive(Clone, Copy)]
enum Sample {
    Unsigned(f64),
    SignedOrFloat(f64),
}

impl Sample {
    /// Whether this is the number that a tag gives as text. The text may have more or fewer digits than a float.
    fn equals(self, number: f64) -> bool {
        match self {
            Self::Unsigned(stored) => stored == number,
            Self::SignedOrFloat(stored) => stored as f32 == number as f32,
        }
    }
}

/// A decoded tile.
struct Tile {
    samples: DecodingResult,
    bit_depth: u8,
    samples_per_row: usize,
}

impl Tile {
    /// One sample, or `None` if the tile is too short or its bit depth is not supported.
    fn sample(&self, row: usize, index_in_row: usize) -> Option<Sample> {
        use Sample::{SignedOrFloat, Unsigned};
        let index = row * self.samples_per_row + index_in_row;
        Some(match &self.samples {
            DecodingResult::U8(bytes) if matches!(self.bit_depth, 1 | 2 | 4) => {
                Unsigned(self.packed_sample(bytes, row, index_in_row)?.into())
            }
            _ if !matches!(self.bit_depth, 8 | 16 | 32 | 64) => return None,
            DecodingResult::U8(samples) => Unsigned(f64::from(*samples.get(index)?)),
            DecodingResult::U16(samples) => Unsigned(f64::from(*samples.get(index)?)),
            DecodingResult::U32(samples) => Unsigned(f64::from(*samples.get(index)?)),
            DecodingResult::U64(samples) => Unsigned(*samples.get(index)? as f64),
            DecodingResult::I8(samples) => SignedOrFloat(f64::from(*samples.get(index)?)),
            DecodingResult::I16(samples) => SignedOrFloat(f64::from(*samples.get(index)?)),
            DecodingResult::I32(samples) => SignedOrFloat(f64::from(*samples.get(index)?)),
            DecodingResult::I64(samples) => SignedOrFloat(*samples.get(index)? as f64),
            DecodingResult::F16(samples) => SignedOrFloat(samples.get(index)?.to_f64()),
            DecodingResult::F32(samples) => SignedOrFloat(f64::from(*samples.get(index)?)),
            DecodingResult::F64(samples) => SignedOrFloat(*samples.get(index)?),
        })
    }

    /// A sample of under 8 bits. These fill each byte from its top bit, and every row starts on a new byte.
    fn packed_sample(&self, bytes: &[u8], row: usize, index_in_row: usize) -> Option<u8> {
        let bit_depth = usize::from(self.bit_depth);
        let bytes_per_row = (self.samples_per_row * bit_depth).div_ceil(8);
        let first_bit = index_in_row * bit_depth;
        let byte = bytes.get(row * bytes_per_row + first_bit / 8)?;
        Some((byte << (first_bit % 8)) >> (8 - bit_depth))
    }
}
