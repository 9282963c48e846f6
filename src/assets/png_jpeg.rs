//! Decodes PNG and JPEG images, with the `image` crate.

use super::Table;
use super::decoding::{ColourModel, Decoding, check_size, damaged, zeroed};
use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};
use std::io::{BufRead, Read, Seek};

const JPEG_START_OF_SCAN: [u8; 2] = [0xff, 0xda];
const JPEG_END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

pub fn decode(file: impl BufRead + Seek, format: ImageFormat, decoding: &Decoding) -> Result<Table, String> {
    let mut reader = ImageReader::with_format(file, format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width.into(), height.into())?;

    let colour = decoder.color_type();
    let model = if colour.has_color() { ColourModel::Colour } else { ColourModel::Grey };
    let samples_per_pixel = usize::from(colour.channel_count());
    let sample_index = decoding.sample_index(samples_per_pixel, model)?;
    let is_16_bit = matches!(colour, ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16);

    // Decode into the table's own memory, so that the image is never held twice.
    let pixel_count = width as usize * height as usize;
    let decoded_bytes = decoder.total_bytes() as usize;
    let mut values = zeroed(pixel_count.max(decoded_bytes.div_ceil(size_of::<f32>())))?;
    decoder.read_image(&mut bytemuck::cast_slice_mut(&mut values)[..decoded_bytes]).map_err(damaged)?;

    // Convert in place. Pixels that grow go from the back, so that none is overwritten before it is read.
    let mut convert = |pixel: usize| {
        let sample = pixel * samples_per_pixel + sample_index;
        values[pixel] = if is_16_bit {
            decoding.scale_unsigned(bytemuck::cast_slice::<f32, u16>(&values)[sample].into(), 16)
        } else {
            decoding.scale_unsigned(bytemuck::cast_slice::<f32, u8>(&values)[sample].into(), 8)
        };
    };
    if usize::from(colour.bytes_per_pixel()) < size_of::<f32>() {
        for pixel in (0..pixel_count).rev() {
            convert(pixel);
        }
    } else {
        for pixel in 0..pixel_count {
            convert(pixel);
        }
    }
    values.truncate(pixel_count);
    values.shrink_to_fit();
    Ok(Table { width: width as usize, values })
}

/// Fails if a JPEG is cut off, and otherwise rewinds it.
///
/// The decoder would paint the missing part grey without a word, and that would become flat ground.
pub fn require_jpeg_end(file: &mut (impl BufRead + Seek)) -> Result<(), String> {
    // An embedded thumbnail has an end marker too, so only one after the last scan counts.
    let mut has_ended = false;
    let mut previous = 0;
    for byte in Read::bytes(&mut *file) {
        let byte = byte.map_err(damaged)?;
        match [previous, byte] {
            JPEG_START_OF_SCAN => has_ended = false,
            JPEG_END_OF_IMAGE => has_ended = true,
            _ => {}
        }
        previous = byte;
    }
    if !has_ended {
        return Err(damaged("the JPEG has no end marker"));
    }
    file.rewind().map_err(damaged)
}
