//! Reads one channel of a picture file at full depth, with no gamma.

use super::Table;
use super::geotiff::GeoTags;
use image::{ColorType, ImageDecoder, ImageFormat, ImageReader};
use std::io::{BufRead, Seek, SeekFrom};

const MAX_PIXELS: u64 = 1 << 30;
const LONGEST_SIDE: u64 = 1 << 24;
const CHANNELS: [&str; 4] = ["R", "G", "B", "A"];

pub struct Decoding {
    /// 0 to 3, for red, green, blue and alpha.
    pub channel: usize,
    /// What unsigned pixels span.
    pub range: [f64; 2],
    /// Of a RAW file. Without it the picture is square.
    pub width: Option<usize>,
}

impl Decoding {
    pub(super) fn unsigned(&self, code: f64, bits: u32) -> f32 {
        let largest = (u64::MAX >> (64 - bits)) as f64;
        (self.range[0] + (self.range[1] - self.range[0]) * code / largest) as f32
    }

    /// Which of a pixel's samples is wanted. Grey stands for red, green and blue.
    pub(super) fn sample_index(&self, samples: usize, is_grey: bool) -> Result<usize, String> {
        let index = if is_grey { usize::from(self.channel == 3) } else { self.channel };
        if index < samples { Ok(index) } else { Err(self.no_channel()) }
    }

    fn no_channel(&self) -> String {
        format!("it has no channel {}; choose another `channel`", CHANNELS[self.channel].to_lowercase())
    }
}

/// Gives the pixels, with NaN where a file marks no data, and what a GeoTIFF says of its place.
pub fn decode(mut file: impl BufRead + Seek, extension: &str, how: &Decoding) -> Result<(Table, GeoTags), String> {
    let raw_bytes = match extension {
        "raw" | "r16" => Some(2),
        "r32" => Some(4),
        _ => None,
    };
    if let Some(bytes) = raw_bytes {
        return Ok((raw(file, bytes, how)?, GeoTags::default()));
    }
    if how.width.is_some() {
        return Err("`width` is only for RAW files (.raw, .r16 and .r32); this one holds its own size".into());
    }
    let reader = ImageReader::new(&mut file).with_guessed_format().map_err(damaged)?;
    let pixels = match reader.format() {
        Some(ImageFormat::Tiff) => return super::tiff::decode(file, how),
        None if matches!(extension, "tif" | "tiff") => return super::tiff::decode(file, how),
        Some(ImageFormat::OpenExr) => exr(file, how)?,
        Some(ImageFormat::Png) => picture(file, ImageFormat::Png, how)?,
        Some(ImageFormat::Jpeg) => {
            require_jpeg_end(&mut file)?;
            picture(file, ImageFormat::Jpeg, how)?
        }
        _ => return Err("it is not a PNG, JPEG, TIFF or EXR file, and is not named .raw, .r16 or .r32".into()),
    };
    Ok((pixels, GeoTags::default()))
}

pub(super) fn damaged(error: impl std::fmt::Display) -> String {
    format!("it is cut off, damaged or of an unsupported kind ({error})")
}

pub(super) fn check_size(width: u64, height: u64) -> Result<(), String> {
    match (width.saturating_mul(height), width.max(height)) {
        (0, _) => Err("it has no pixels".into()),
        (..=MAX_PIXELS, ..=LONGEST_SIDE) => Ok(()),
        _ => Err(format!("its {width} by {height} pixels are past the limit of 2^30 pixels and 2^24 a side")),
    }
}

/// Untouched pages cost nothing, so a header that promises more than its file holds fails before memory is used.
pub(super) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>, String> {
    bytemuck::try_zeroed_vec(count).map_err(|()| "there is not enough memory for the size in its header".into())
}

fn raw(mut file: impl BufRead + Seek, bytes: u64, how: &Decoding) -> Result<Table, String> {
    how.sample_index(1, true)?;
    let length = file.seek(SeekFrom::End(0)).and_then(|length| file.rewind().map(|()| length)).map_err(damaged)?;
    let count = length / bytes;
    let width = how.width.map_or(count.isqrt().max(1), |width| width as u64);
    if !length.is_multiple_of(bytes * width) || (how.width.is_none() && count != 0 && count != width * width) {
        return Err(match how.width {
            Some(_) => format!("its {length} bytes are not whole rows of {width} {bytes}-byte pixels; check `width`"),
            None => format!("its {length} bytes are not a square of {bytes}-byte pixels; give its `width`"),
        });
    }
    check_size(width, count / width)?;
    let (mut values, mut row) = (zeroed(count as usize)?, vec![0; (width * bytes) as usize]);
    for pixels in values.chunks_mut(width as usize) {
        file.read_exact(&mut row).map_err(damaged)?;
        for (pixel, bytes) in pixels.iter_mut().zip(row.chunks(bytes as usize)) {
            *pixel = match *bytes {
                [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
                _ => how.unsigned(u16::from_le_bytes([bytes[0], bytes[1]]).into(), 16),
            };
        }
    }
    Ok(Table { width: width as usize, values })
}

/// The decoder paints what is missing grey, which would become flat ground.
fn require_jpeg_end(file: &mut (impl BufRead + Seek)) -> Result<(), String> {
    let (mut previous, mut ended) = (0, false);
    for byte in std::io::Read::bytes(&mut *file) {
        let byte = byte.map_err(damaged)?;
        match [previous, byte] {
            [0xff, 0xda] => ended = false,
            [0xff, 0xd9] => ended = true,
            _ => {}
        }
        previous = byte;
    }
    if ended { file.rewind().map_err(damaged) } else { Err(damaged("the JPEG has no end marker")) }
}

fn picture(file: impl BufRead + Seek, format: ImageFormat, how: &Decoding) -> Result<Table, String> {
    let mut reader = ImageReader::with_format(file, format);
    reader.no_limits();
    let decoder = reader.into_decoder().map_err(damaged)?;
    let ((width, height), colour) = (decoder.dimensions(), decoder.color_type());
    check_size(width.into(), height.into())?;
    let samples = usize::from(colour.channel_count());
    let index = how.sample_index(samples, !colour.has_color())?;
    let is_deep = matches!(colour, ColorType::L16 | ColorType::La16 | ColorType::Rgb16 | ColorType::Rgba16);

    // The file is decoded into the table's own memory, and then spread out or packed in place.
    let (count, length) = (width as usize * height as usize, decoder.total_bytes() as usize);
    let mut values: Vec<f32> = zeroed(count.max(length.div_ceil(4)))?;
    decoder.read_image(&mut bytemuck::cast_slice_mut(&mut values)[..length]).map_err(damaged)?;
    let convert = |pixel: usize| {
        values[pixel] = match is_deep {
            true => how.unsigned(bytemuck::cast_slice::<_, u16>(&values)[pixel * samples + index].into(), 16),
            false => how.unsigned(bytemuck::cast_slice::<_, u8>(&values)[pixel * samples + index].into(), 8),
        };
    };
    if colour.bytes_per_pixel() < 4 {
        (0..count).rev().for_each(convert)
    } else {
        (0..count).for_each(convert)
    }
    values.truncate(count);
    values.shrink_to_fit();
    Ok(Table { width: width as usize, values })
}

fn exr(mut file: impl BufRead + Seek, how: &Decoding) -> Result<Table, String> {
    use exr::prelude::*;
    let meta = MetaData::read_from_buffered(&mut file, false).map_err(damaged)?;
    let header = meta.headers.first().ok_or_else(|| damaged("no layer"))?;
    let Vec2(width, height) = header.layer_size;
    check_size(width as u64, height as u64)?;
    let channels = &header.channels.list;
    let named = |name: &str| channels.iter().find(|channel| channel.name.eq(name));
    let grey = named("Y").or(channels.first().filter(|_| channels.len() == 1)).filter(|_| how.channel < 3);
    let channel = named(CHANNELS[how.channel]).or(grey).ok_or_else(|| how.no_channel())?;
    let is_unsigned = channel.sample_type == SampleType::U32;

    file.rewind().map_err(damaged)?;
    let room = std::cell::Cell::new(zeroed::<f32>(width * height)?);
    let store = move |values: &mut Vec<f32>, at: Vec2<usize>, (sample,): (Sample,)| {
        if let Some(pixel) = values.get_mut(at.y() * width + at.x()) {
            *pixel = sample.to_f32();
        }
    };
    let layer = read().no_deep_data().largest_resolution_level().specific_channels().required(channel.name.clone());
    let reader = layer.collect_pixels(move |_, _| room.take(), store).first_valid_layer().all_attributes();
    let mut values = reader.pedantic().from_buffered(file).map_err(damaged)?.layer_data.channel_data.pixels;
    if is_unsigned {
        values.iter_mut().for_each(|value| *value = how.unsigned((*value as u32).into(), 32));
    }
    Ok(Table { width, values })
}
