//! Decodes PNG and JPEG images, with the `image` crate.

use super::Header;
use super::decoding::{ChannelModel, Decoding, Purpose, check_size, damaged, unsupported, zeroed};
use crate::assets::files::OpenFile;
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader};
use std::io::Read;

const JPEG_START_OF_SCAN: [u8; 2] = [0xff, 0xda];
const JPEG_END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

pub fn header(file: OpenFile, format: ImageFormat) -> Result<Header, String> {
    let decoder = start_decoder(file, format)?;
    let (width, height) = decoder.dimensions();
    let color = decoder.color_type();
    let bits = u32::from(color.bits_per_pixel()) / u32::from(color.channel_count());
    let size = [width as usize, height as usize];
    Ok(Header { unsigned_bits: Some(bits), is_colored: color.has_color(), ..Header::new(size) })
}

/// Reads all the pixels.
pub fn read(mut file: OpenFile, format: ImageFormat, header: &Header, decoding: &Decoding) -> Result<Vec<f32>, String> {
    if format == ImageFormat::Jpeg {
        require_jpeg_end(&mut file)?;
    }
    check_size(header.size)?;
    let decoder = start_decoder(file, format)?;
    let [width, height] = header.size;
    if decoder.dimensions() != (width as u32, height as u32) {
        return Err("it changed while it was read".into());
    }

    let color = decoder.color_type();
    let model = if color.has_color() { ChannelModel::Color } else { ChannelModel::Grey };
    let samples_per_pixel = usize::from(color.channel_count());
    let sample_index = decoding.sample_index(samples_per_pixel, model)?;
    let alpha_marks_holes = color.has_alpha() && decoding.purpose == Purpose::Elevation && !decoding.wants_alpha();
    let is_16_bit = color.bytes_per_pixel() > color.channel_count();

    // Decode into the table's own memory, so that the image is never held twice.
    let pixel_count = width * height;
    let decoded_bytes = decoder.total_bytes() as usize;
    let mut values = zeroed(pixel_count.max(decoded_bytes.div_ceil(size_of::<f32>())))?;
    decoder.read_image(&mut bytemuck::cast_slice_mut(&mut values)[..decoded_bytes]).map_err(describe)?;

    // Convert in place. Pixels that grow go from the back, so that none is overwritten before it is read.
    let mut convert = |pixel: usize| {
        let sample = |index_in_pixel: usize| {
            let index = pixel * samples_per_pixel + index_in_pixel;
            if is_16_bit {
                f64::from(bytemuck::cast_slice::<f32, u16>(&values)[index])
            } else {
                f64::from(bytemuck::cast_slice::<f32, u8>(&values)[index])
            }
        };
        let is_hole = alpha_marks_holes && sample(samples_per_pixel - 1) == 0.0;
        values[pixel] = if is_hole { f32::NAN } else { decoding.value(header, sample(sample_index)) };
    };
    if usize::from(color.bytes_per_pixel()) < size_of::<f32>() {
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
    Ok(values)
}

fn start_decoder(file: OpenFile, format: ImageFormat) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::with_format(file, format);
    reader.no_limits();
    reader.into_decoder().map_err(describe)
}

fn describe(error: ImageError) -> String {
    match error {
        ImageError::Unsupported(cause) => unsupported(cause),
        other => damaged(other),
    }
}

/// Fails if a JPEG is cut off, and otherwise rewinds it.
///
/// The decoder would paint the missing part grey without a word, and that would become flat ground.
fn require_jpeg_end(file: &mut OpenFile) -> Result<(), String> {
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
