//! A PNG that is compressed on all cores, in segments that do not refer to each other.

use super::containers::BAND_STEP;
use super::pixels::Encoding;
use png::{BitDepth, ColorType, chunk::IDAT};
use rayon::prelude::*;
use std::io::{self, Write};
use zlib_rs::adler32::{adler32, adler32_combine};
use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Strategy};

const PAETH: u8 = 4;
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];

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
            Ok((deflate(&filtered)?, adler32(1, &filtered), filtered.len()))
        });
        for (deflated, checksum, length) in segments.collect::<io::Result<Vec<_>>>()? {
            self.writer.write_chunk(IDAT, &deflated)?;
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

/// What the filter leaves of terrain is noise and flat runs, so a search for longer matches would find little.
fn deflate(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let settings =
        DeflateConfig { window_bits: -15, mem_level: 9, strategy: Strategy::Rle, ..DeflateConfig::default() };
    let (mut stream, mut deflated) =
        (Deflate::new_with_config(settings), vec![0; zlib_rs::compress_bound(bytes.len()) + 16]);
    stream.compress(bytes, &mut deflated, DeflateFlush::SyncFlush).map_err(|error| io::Error::other(error.as_str()))?;
    deflated.truncate(stream.total_out() as usize);
    Ok(deflated)
}
