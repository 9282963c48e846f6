//! Reads TIFF pixels.

use super::Table;
use super::decode::{Decoding, check_size, damaged, zeroed};
use super::geotiff::GeoTags;
use std::io::{Read, Seek};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

pub fn decode(file: impl Read + Seek, how: &Decoding) -> Result<(Table, GeoTags), String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (1 << 32 | 1 << 20, 1 << 32 | 1 << 20);
    let mut tiff = Decoder::new(file).map_err(damaged)?.with_limits(limits);
    let (width, height) = tiff.dimensions().map_err(damaged)?;
    check_size(width.into(), height.into())?;
    let (samples, bits, is_grey) = match tiff.colortype().map_err(damaged)? {
        ColorType::Gray(bits) => (1, bits, true),
        ColorType::GrayA(bits) => (2, bits, true),
        ColorType::RGB(bits) => (3, bits, false),
        ColorType::RGBA(bits) => (4, bits, false),
        ColorType::Multiband { bit_depth, num_samples } => (num_samples.into(), bit_depth, false),
        other => return Err(format!("its colours are {other:?}; save it as grey or RGB")),
    };
    let wanted = how.sample_index(samples, is_grey)?;
    let is_planar = tiff.find_tag_unsigned::<u16>(Tag::PlanarConfiguration).map_err(damaged)? == Some(2);
    let no_data = tiff.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse::<f64>().ok());

    // A strip or tile at a time, so that only the wanted channel is ever held whole.
    let (width, height, (piece_width, piece_height)) = (width as usize, height as usize, tiff.chunk_dimensions());
    let (across, down) = (width.div_ceil(piece_width.max(1) as usize), height.div_ceil(piece_height.max(1) as usize));
    let (first_piece, stride, offset) = if is_planar { (wanted * across * down, 1, 0) } else { (0, samples, wanted) };
    let mut values = zeroed(width * height)?;
    for piece in 0..across * down {
        let (left, top) = (piece % across * piece_width as usize, piece / across * piece_height as usize);
        let (columns, rows) = ((width - left).min(piece_width as usize), (height - top).min(piece_height as usize));
        let data = tiff.read_chunk((first_piece + piece) as u32).map_err(damaged)?;
        for row in 0..rows {
            for (column, pixel) in values[(top + row) * width + left..][..columns].iter_mut().enumerate() {
                let (stored, is_unsigned) = sample(&data, bits, row, columns * stride, column * stride + offset)
                    .ok_or_else(|| damaged("a strip is too short"))?;
                let is_hole =
                    no_data.is_some_and(|hole| hole == stored || (!is_unsigned && hole as f32 == stored as f32));
                *pixel = match (is_hole, is_unsigned) {
                    (true, _) => f32::NAN,
                    (_, true) => how.unsigned(stored, bits.into()),
                    (_, false) => stored as f32,
                };
            }
        }
    }
    Ok((Table { width, values }, GeoTags::read(&mut tiff)))
}

/// One stored number, and whether its type is unsigned.
fn sample(data: &DecodingResult, bits: u8, row: usize, row_length: usize, place: usize) -> Option<(f64, bool)> {
    let index = row * row_length + place;
    Some(match data {
        DecodingResult::U8(data) if matches!(bits, 1 | 2 | 4) => {
            let (bits, bit) = (usize::from(bits), place * usize::from(bits));
            let byte = data.get(row * (row_length * bits).div_ceil(8) + bit / 8)?;
            (((byte << (bit % 8)) >> (8 - bits)).into(), true)
        }
        _ if !matches!(bits, 8 | 16 | 32 | 64) => return None,
        DecodingResult::U8(data) => ((*data.get(index)?).into(), true),
        DecodingResult::U16(data) => ((*data.get(index)?).into(), true),
        DecodingResult::U32(data) => ((*data.get(index)?).into(), true),
        DecodingResult::U64(data) => (*data.get(index)? as f64, true),
        DecodingResult::I8(data) => ((*data.get(index)?).into(), false),
        DecodingResult::I16(data) => ((*data.get(index)?).into(), false),
        DecodingResult::I32(data) => ((*data.get(index)?).into(), false),
        DecodingResult::I64(data) => (*data.get(index)? as f64, false),
        DecodingResult::F16(data) => (data.get(index)?.to_f64(), false),
        DecodingResult::F32(data) => ((*data.get(index)?).into(), false),
        DecodingResult::F64(data) => (*data.get(index)?, false),
    })
}
