//! A PNG that is compressed on all cores.
//!
//! A PNG's pixels are one zlib stream. As in pigz, the rows are cut into *segments* that are deflated independently.
//! Each ends on a whole byte, with an empty stored block, so the results can simply be joined. Their Adler-32
//! checksums are combined into the stream's. Each box here is one IDAT chunk:
//!
//! ```text
//! │ zlib header │ segment, empty block │ segment, empty block │ … │ empty final block, checksum │
//! ```

use super::{EMPTY_CHECKSUM, ImageInfo, RowSource, ZLIB_HEADER};
use crate::error::Result;
use crate::export::heightmaps::encoding::{BAND_STEP, Encoding};
use crate::export::output::{Output, write_error};
use png::{BitDepth, ColorType, chunk::IDAT};
use rayon::prelude::*;
use std::io::{self, Write};
use std::path::PathBuf;
use zlib_rs::adler32::adler32_combine;

/// The bytes of pixels that a segment aims for.
const SEGMENT_BYTES: usize = 1 << 18;
/// The byte before a row that says that it has Paeth's filter.
const PAETH_FILTER: u8 = 4;
/// The bit in a deflate block's first byte that says that no block follows.
const FINAL_BLOCK_BIT: u8 = 1;
/// A final deflate block that holds no data.
const EMPTY_FINAL_BLOCK: [u8; 2] = [0x03, 0x00];
/// A stored block that is not final starts with this many zero bits, and then zeros up to a whole byte.
const STORED_HEADER_BITS: u32 = 3;
/// The rest of an empty stored block: its length of 0, and the complement of that.
const EMPTY_STORED_LENGTH: [u8; 4] = [0x00, 0x00, 0xff, 0xff];

/// Writes one PNG for each of a tile's layers.
pub fn write(outputs: &mut [Output], info: &ImageInfo, source: RowSource) -> Result<()> {
    let paths: Vec<PathBuf> = outputs.iter().map(|output| output.path().to_owned()).collect();
    let mut pngs = Vec::new();
    for (output, path) in outputs.iter_mut().zip(&paths) {
        pngs.push(Png::new(&mut output.file, info.grid.size, info.encoding).map_err(write_error(path))?);
    }
    source(&mut |output_index, rows| pngs[output_index].add_rows(rows))?;
    for (png, path) in pngs.into_iter().zip(&paths) {
        png.finish().map_err(write_error(path))?;
    }
    Ok(())
}

/// A PNG that is being written.
struct Png<W: Write> {
    writer: png::Writer<W>,
    pixel_bytes: usize,
    /// The last row so far, which the filter needs for the next. It starts as zeros.
    previous_row: Vec<u8>,
    /// The Adler-32 checksum of the filtered rows so far.
    checksum: u32,
}

/// Some rows, filtered and compressed.
struct Segment {
    /// Deflate blocks that end on a whole byte, and that others can follow.
    blocks: Vec<u8>,
    /// The Adler-32 checksum of the filtered rows.
    checksum: u32,
    filtered_bytes: usize,
}

impl<W: Write> Png<W> {
    fn new(file: W, [width, height]: [usize; 2], encoding: Encoding) -> io::Result<Self> {
        let mut encoder = png::Encoder::new(file, width as u32, height as u32);
        encoder.set_depth(if encoding == Encoding::Code { BitDepth::Sixteen } else { BitDepth::Eight });
        let pixel_bytes = encoding.pixel_bytes();
        encoder.set_color(match pixel_bytes {
            1 | 2 => ColorType::Grayscale,
            3 => ColorType::Rgb,
            _ => ColorType::Rgba,
        });
        if encoding == Encoding::Color {
            encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        }
        let mut writer = encoder.write_header()?;
        writer.write_chunk(IDAT, &ZLIB_HEADER)?;
        Ok(Self { writer, pixel_bytes, previous_row: vec![0; width * pixel_bytes], checksum: EMPTY_CHECKSUM })
    }

    /// Appends whole rows. All but the last call must pass a multiple of [`BAND_STEP`] of them.
    fn add_rows(&mut self, rows: &[u8]) -> io::Result<()> {
        let row_bytes = self.previous_row.len();
        // A power of two divides `BAND_STEP`, so segments start at the same rows whatever the size of the bands.
        let rows_per_segment = (SEGMENT_BYTES / row_bytes).next_power_of_two().min(BAND_STEP);
        let segment_bytes = rows_per_segment * row_bytes;

        let segments = rows.par_chunks(segment_bytes).enumerate().map(|(index, segment_rows)| {
            let start = index * segment_bytes;
            let row_above = if index == 0 { &self.previous_row } else { &rows[start - row_bytes..start] };
            deflate(&filter_rows(segment_rows, row_above, self.pixel_bytes))
        });
        for segment in segments.collect::<Vec<_>>() {
            self.writer.write_chunk(IDAT, &segment.blocks)?;
            self.checksum = adler32_combine(self.checksum, segment.checksum, segment.filtered_bytes as u64);
        }
        self.previous_row.copy_from_slice(&rows[rows.len() - row_bytes..]);
        Ok(())
    }

    fn finish(mut self) -> io::Result<()> {
        let stream_end = [&EMPTY_FINAL_BLOCK[..], &self.checksum.to_be_bytes()].concat();
        self.writer.write_chunk(IDAT, &stream_end)?;
        Ok(self.writer.finish()?)
    }
}

/// Applies Paeth's filter, which suits smooth ground best. `row_above` is the row before the first.
fn filter_rows<'a>(rows: &'a [u8], mut row_above: &'a [u8], pixel_bytes: usize) -> Vec<u8> {
    let mut filtered = Vec::new();
    for row in rows.chunks(row_above.len()) {
        filter_row(row, row_above, pixel_bytes, &mut filtered);
        row_above = row;
    }
    filtered
}

/// Appends a row as each byte's difference from its prediction.
fn filter_row(row: &[u8], row_above: &[u8], pixel_bytes: usize, filtered: &mut Vec<u8>) {
    filtered.push(PAETH_FILTER);
    // The first pixel has nothing to its left, so it is predicted by the one above.
    filtered.extend(row.iter().zip(&row_above[..pixel_bytes]).map(|(byte, &up)| byte.wrapping_sub(up)));

    let neighbours = row.iter().zip(&row_above[pixel_bytes..]).zip(row_above);
    let predictions = neighbours.map(|((&left, &up), &up_left)| paeth_predictor(left, up, up_left));
    filtered.extend(row[pixel_bytes..].iter().zip(predictions).map(|(byte, prediction)| byte.wrapping_sub(prediction)));
}

/// Whichever neighbour is nearest to the estimate `left + up - up_left`. A tie goes to the earlier one.
#[inline(always)]
fn paeth_predictor(left: u8, up: u8, up_left: u8) -> u8 {
    let step_across = i16::from(up) - i16::from(up_left);
    let step_down = i16::from(left) - i16::from(up_left);
    let left_distance = step_across.abs();
    let up_distance = step_down.abs();
    let up_left_distance = (step_across + step_down).abs();
    let nearer_above = if up_distance <= up_left_distance { up } else { up_left };
    if left_distance <= up_distance.min(up_left_distance) { left } else { nearer_above }
}

/// Compresses filtered rows into a segment.
///
/// What the filter leaves of terrain is noise and repeated zeros, which fdeflate packs four times as fast as zlib. It
/// writes a whole stream of one block, whose last bit is a 1. That block is cut out, and made one that is not final.
fn deflate(filtered: &[u8]) -> Segment {
    let stream = fdeflate::compress_to_vec(filtered);
    let (block, checksum) = stream[ZLIB_HEADER.len()..].split_last_chunk().expect("a stream ends with its checksum");

    // Deflate fills a byte from its lowest bit, so the zeros above the last 1 are padding. If there are enough of them,
    // they serve as the header of the empty stored block.
    let padding_bits = block[block.len() - 1].leading_zeros();
    let rest_of_header: &[u8] = if padding_bits < STORED_HEADER_BITS { &[0] } else { &[] };
    let mut blocks = [block, rest_of_header, &EMPTY_STORED_LENGTH].concat();
    blocks[0] &= !FINAL_BLOCK_BIT;
    Segment { blocks, checksum: u32::from_be_bytes(*checksum), filtered_bytes: filtered.len() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_join_wherever_in_a_byte_they_end() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in 1..40 {
            // Stretches of noise and of zeros give segments of many lengths.
            let height = 5 * BAND_STEP + width;
            let pixels: Vec<u8> =
                (0..width * height).map(|index| random.u8(..) * u8::from(index % 500 < 300)).collect();

            let mut file = Vec::new();
            let mut png = Png::new(&mut file, [width, height], Encoding::Shade).unwrap();
            for band in pixels.chunks(2 * BAND_STEP * width) {
                png.add_rows(band).unwrap();
            }
            png.finish().unwrap();

            let mut decoder = png::Decoder::new(io::Cursor::new(file));
            decoder.ignore_checksums(false);
            let mut reader = decoder.read_info().unwrap();
            let mut decoded = vec![0; pixels.len()];
            reader.next_frame(&mut decoded).unwrap();
            reader.finish().unwrap();
            assert_eq!(decoded, pixels, "width {width}");
        }
    }
}
