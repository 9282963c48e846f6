//! Decodes the blocks that `tiff-reader` will not, with the crate `tiff`.
//!
//! Those are half floats, faxes, and blocks whose size breaks the standard in ways that libtiff forgives, such as a
//! last strip that is padded to full height. This decoder cannot be the only one, since it misreads other valid files.

use super::source::{MAX_BLOCK_BYTES, Source, Tiff};
use crate::assets::decode::Window;
use crate::assets::decode::decoding::{damaged, unsupported};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::{ColorType, TiffError};
use tiff_reader::Ifd;
use tiff_reader::source::TiffSource;

/// The value of `PhotometricInterpretation` for a file whose 0 is white.
const MIN_IS_WHITE: u16 = 0;

pub struct LenientDecoder {
    decoder: Decoder<BufReader<Cursor>>,
    bits: u8,
    /// Whether `tiff` flips the bits of each sample, to make 0 black.
    is_flipped: bool,
}

impl LenientDecoder {
    pub fn new(tiff: &Tiff, image: &Ifd) -> Result<Self, String> {
        let mut limits = Limits::default();
        limits.decoding_buffer_size = MAX_BLOCK_BYTES;
        limits.intermediate_buffer_size = MAX_BLOCK_BYTES;
        let file = BufReader::new(Cursor { source: tiff.source.clone(), position: 0 });
        let mut decoder = Decoder::new(file).map_err(describe)?.with_limits(limits);
        decoder.seek_to_image(image.index.unwrap_or(0)).map_err(describe)?;

        // It drops the extra bands of an RGB image, and does so before it undoes a predictor.
        let color: ColorType = decoder.colortype().map_err(describe)?;
        let is_flipped = image.photometric_interpretation() == Some(MIN_IS_WHITE);
        let is_fax = color.bit_depth() == 1;
        if color.num_samples() != image.samples_per_pixel() || (is_flipped && !is_fax) {
            return Err(unsupported("half floats with extra bands, or whose 0 is white"));
        }
        Ok(Self { decoder, bits: color.bit_depth(), is_flipped })
    }

    /// The samples in a part of a block. Each pixel has `stride` samples there, and the one at `offset` is taken.
    pub fn read(&mut self, block: u32, part: Window, stride: usize, offset: usize) -> Result<Vec<f64>, String> {
        let decoded = self.decoder.read_chunk(block).map_err(describe)?;
        let width = self.decoder.chunk_data_dimensions(block).0 as usize;
        let mut samples = Vec::with_capacity(part.pixel_count());
        for row in part.first[1]..part.end()[1] {
            for column in part.first[0]..part.end()[0] {
                let sample = match &decoded {
                    DecodingResult::U8(bytes) if self.bits == 1 && stride == 1 => {
                        bytes.get(row * width.div_ceil(8) + column / 8).map(|&byte| self.bit_of(byte, column % 8))
                    }
                    _ if !matches!(self.bits, 8 | 16 | 32 | 64) => None,
                    whole_bytes => sample_at(whole_bytes, (row * width + column) * stride + offset),
                };
                samples.push(sample.ok_or_else(|| damaged("a strip is too short"))?);
            }
        }
        Ok(samples)
    }

    /// A byte's pixels start at its top bit.
    fn bit_of(&self, byte: u8, index: usize) -> f64 {
        let is_set = (byte >> (7 - index)) & 1 == 1;
        f64::from(is_set != self.is_flipped)
    }
}

fn sample_at(samples: &DecodingResult, index: usize) -> Option<f64> {
    Some(match samples {
        DecodingResult::U8(samples) => (*samples.get(index)?).into(),
        DecodingResult::U16(samples) => (*samples.get(index)?).into(),
        DecodingResult::U32(samples) => (*samples.get(index)?).into(),
        DecodingResult::U64(samples) => *samples.get(index)? as f64,
        DecodingResult::I8(samples) => (*samples.get(index)?).into(),
        DecodingResult::I16(samples) => (*samples.get(index)?).into(),
        DecodingResult::I32(samples) => (*samples.get(index)?).into(),
        DecodingResult::I64(samples) => *samples.get(index)? as f64,
        DecodingResult::F16(samples) => samples.get(index)?.to_f64(),
        DecodingResult::F32(samples) => (*samples.get(index)?).into(),
        DecodingResult::F64(samples) => *samples.get(index)?,
    })
}

fn describe(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(cause) => unsupported(cause),
        other => damaged(other),
    }
}

/// A position of its own in a file that other threads read too.
struct Cursor {
    source: Arc<Source>,
    position: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.source.len().saturating_sub(self.position).min(buffer.len() as u64) as usize;
        if length > 0 {
            let bytes = self.source.read_exact_at(self.position, length).map_err(io::Error::other)?;
            buffer[..length].copy_from_slice(&bytes);
            self.position += length as u64;
        }
        Ok(length)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = match to {
            SeekFrom::Start(position) => position,
            SeekFrom::Current(offset) => self.position.saturating_add_signed(offset),
            SeekFrom::End(offset) => self.source.len().saturating_add_signed(offset),
        };
        Ok(self.position)
    }
}
