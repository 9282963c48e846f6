//! A PNG that is compressed on all cores, in segments that do not refer to each other.

use super::containers::BAND_STEP;
use super::pixels::Encoding;
use png::{BitDepth, ColorType, chunk::IDAT};
use rayon::prelude::*;
use std::io::{self, Write};
use zlib_rs::adler32::adler32_combine;

const PAETH: u8 = 4;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
/// Three zero bits, zeros up to a whole byte, and these make an empty block.
const NO_LENGTH: [u8; 4] = [0x00, 0x00, 0xff, 0xff];

pub struct Png<W: Write> {
    writer: png::Writer<W>,
    pixel_bytes: usize,
    last_row: Vec<u8>,
    checksum: u32,
}

impl<W: Write> Png<W> {
    pub fn new(file: W, [width, height]: [usize; 2], encoding: Encoding) -> io::Result<Self> {
        let mut encoder = png::Encoder::new(file, width as u32, height as u32);
        encoder.set_depth(if encoding == Encoding::Code { BitDepth::Sixteen } else { BitDepth::Eight });
        encoder.set_color(
            [ColorType::Grayscale, ColorType::Grayscale, ColorType::Rgb, ColorType::Rgba][encoding.bytes() - 1],
        );
        let mut writer = encoder.write_header()?;
        writer.write_chunk(IDAT, &ZLIB_HEADER)?;
        Ok(Self { writer, pixel_bytes: encoding.bytes(), last_row: vec![0; width * encoding.bytes()], checksum: 1 })
    }

    /// All but the last call must give a multiple of [`BAND_STEP`] rows.
    pub fn add(&mut self, rows: &[u8]) -> io::Result<()> {
        let (row_bytes, pixel_bytes, last_row) = (self.last_row.len(), self.pixel_bytes, &self.last_row);
        let segment_bytes = ((1 << 18) / row_bytes).next_power_of_two().min(BAND_STEP) * row_bytes;
        let segments = rows.par_chunks(segment_bytes).enumerate().map(|(nth, segment)| {
            let first_above = if nth == 0 { last_row } else { &rows[nth * segment_bytes - row_bytes..][..row_bytes] };
            let (mut filtered, aboves) = (Vec::new(), [first_above].into_iter().chain(segment.chunks(row_bytes)));
            segment
                .chunks(row_bytes)
                .zip(aboves)
                .for_each(|(row, above)| filter(row, above, pixel_bytes, &mut filtered));
            (deflate(&filtered), filtered.len())
        });
        for ((blocks, checksum), length) in segments.collect::<Vec<_>>() {
            self.writer.write_chunk(IDAT, &blocks)?;
            self.checksum = adler32_combine(self.checksum, checksum, length as u64);
        }
        self.last_row.copy_from_slice(&rows[rows.len() - row_bytes..]);
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.writer.write_chunk(IDAT, &[&LAST_BLOCK[..], &self.checksum.to_be_bytes()].concat())?;
        Ok(self.writer.finish()?)
    }
}

/// Paeth's filter, which suits smooth ground best.
fn filter(row: &[u8], above: &[u8], pixel_bytes: usize, filtered: &mut Vec<u8>) {
    filtered.push(PAETH);
    filtered.extend(row.iter().zip(&above[..pixel_bytes]).map(|(byte, above)| byte.wrapping_sub(*above)));
    let neighbours = row.iter().zip(&above[pixel_bytes..]).zip(above);
    filtered.extend(row[pixel_bytes..].iter().zip(neighbours).map(|(byte, ((&left, &up), &corner))| {
        let [across, down] = [up, left].map(|side| i16::from(side) - i16::from(corner));
        let [from_left, from_up, from_corner] = [across, down, across + down].map(i16::abs);
        let other = if from_up <= from_corner { up } else { corner };
        byte.wrapping_sub(if from_left <= from_up.min(from_corner) { left } else { other })
    }));
}

/// Blocks that others can follow, and the checksum of the bytes.
///
/// What the filter leaves of terrain is noise and flat runs, which fdeflate packs four times as fast as zlib. It
/// writes a whole stream of one block, whose last bit is a 1.
fn deflate(bytes: &[u8]) -> (Vec<u8>, u32) {
    let stream = fdeflate::compress_to_vec(bytes);
    let (block, checksum) = stream[ZLIB_HEADER.len()..].split_last_chunk().expect("a stream ends with its checksum");
    let spare_bits = block[block.len() - 1].leading_zeros();
    let mut blocks = [block, if spare_bits < 3 { &[0] } else { &[] }, &NO_LENGTH].concat();
    // This bit said that no block follows.
    blocks[0] &= !1;
    (blocks, u32::from_be_bytes(*checksum))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn segments_join_wherever_in_a_byte_they_end() {
        let mut random = fastrand::Rng::with_seed(1);
        for width in 1..40 {
            let (height, mut file) = (5 * BAND_STEP + width, Vec::new());
            let pixels: Vec<u8> = (0..width * height).map(|nth| random.u8(..) * u8::from(nth % 500 < 300)).collect();
            let mut png = Png::new(&mut file, [width, height], Encoding::Shade).unwrap();
            pixels.chunks(2 * BAND_STEP * width).for_each(|rows| png.add(rows).unwrap());
            png.finish().unwrap();

            let (mut decoder, mut decoded) = (png::Decoder::new(io::Cursor::new(file)), vec![0; pixels.len()]);
            decoder.ignore_checksums(false);
            let mut reader = decoder.read_info().unwrap();
            reader.next_frame(&mut decoded).and_then(|_| reader.finish()).unwrap();
            assert_eq!(decoded, pixels);
        }
    }
}
