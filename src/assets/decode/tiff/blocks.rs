//! Decodes the samples of one band within a window.
//!
//! A TIFF stores its pixels in *blocks*: tiles, or strips as wide as the image. Only those that the window touches are
//! decoded, a row of them on each thread. A block that the file leaves out has no samples.

use super::describe;
use super::lenient::LenientDecoder;
use super::source::Tiff;
use crate::assets::decode::Window;
use crate::assets::decode::decoding::{damaged, unsupported};
use crate::sync::lock;
use bytemuck::{AnyBitPattern, pod_read_unaligned};
use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;
use tiff_reader::{ByteOrder, Ifd};

// The values of some tags.
const UNSIGNED: u16 = 1;
const SIGNED: u16 = 2;
const FLOAT: u16 = 3;
const SEPARATE_PLANES: u16 = 2;
const GROUP_4_FAX: u16 = 4;
const LERC: u16 = 34_887;

/// The most samples that are converted at a time, so that a huge strip is not held again as f64.
const MAX_PART_SAMPLES: usize = 1 << 20;
/// A tile may have this many pixels even if its image has fewer.
const ALWAYS_ALLOWED_TILE_PIXELS: usize = 1 << 24;

/// One band of one of a file's images.
pub struct Band<'a> {
    tiff: &'a Tiff,
    image: &'a Ifd,
    index: usize,
    /// Whether the file's colours are converted to RGB before the band is picked.
    is_converted: bool,
    sample_format: u16,
    bits: u16,
    block_size: [usize; 2],
    /// Where each of the band's blocks lies in the file, row by row.
    block_bytes: Vec<Range<u64>>,
    /// The index of the first of those among all the image's blocks.
    first_block: usize,
    /// It is started when a block first needs it.
    lenient: Mutex<Option<LenientDecoder>>,
}

impl<'a> Band<'a> {
    /// A band as the file stores it.
    pub fn stored(tiff: &'a Tiff, image: &'a Ifd, index: usize) -> Result<Self, String> {
        let size = [image.width(), image.height()].map(|pixels| pixels as usize);
        let (block_size, offsets, lengths) = match (image.tile_width(), image.tile_height()) {
            (Some(width), Some(height)) => ([width, height], image.tile_offsets(), image.tile_byte_counts()),
            _ => {
                let rows = image.rows_per_strip().min(image.height());
                ([image.width(), rows], image.strip_offsets(), image.strip_byte_counts())
            }
        };
        let block_size = block_size.map(|pixels| pixels.max(1) as usize);
        if block_size[0] * block_size[1] > ALWAYS_ALLOWED_TILE_PIXELS.max((size[0] * size[1]).saturating_mul(4)) {
            return Err(unsupported(format!("tiles of {block_size:?} pixels, in an image of {size:?}")));
        }

        let block_count = size[0].div_ceil(block_size[0]) * size[1].div_ceil(block_size[1]);
        let has_own_blocks = image.planar_configuration() == SEPARATE_PLANES;
        let first_block = if has_own_blocks { index.saturating_mul(block_count) } else { 0 };
        let all_blocks = offsets.unwrap_or_default().into_iter().zip(lengths.unwrap_or_default());
        let own_blocks = all_blocks.skip(first_block).take(block_count);
        let block_bytes = own_blocks.map(|(offset, length)| offset..offset.saturating_add(length)).collect();

        let first_value = |values: Vec<u16>| values.first().copied().unwrap_or_default();
        let sample_format = first_value(image.sample_format().map_err(describe)?);
        let bits = first_value(image.bits_per_sample().map_err(describe)?);
        if !matches!((sample_format, bits), (UNSIGNED, 1..=16 | 32 | 64) | (SIGNED, 8) | (SIGNED | FLOAT, 16 | 32 | 64))
        {
            let remedy = "`gdal_translate -ot Float32 IN OUT.tif` converts them";
            return Err(format!("its samples of {bits} bits in format {sample_format} are not supported; {remedy}"));
        }
        Ok(Self {
            tiff,
            image,
            index,
            is_converted: false,
            sample_format,
            bits,
            block_size,
            block_bytes,
            first_block,
            lenient: Mutex::default(),
        })
    }

    /// The red, green or blue of an image that stores its colours in another way.
    pub fn as_rgb(tiff: &'a Tiff, image: &'a Ifd, index: usize) -> Result<Self, String> {
        let bits = image.decoded_raster_layout().map_err(describe)?.bits_per_sample;
        Ok(Self { index, is_converted: true, bits, ..Self::stored(tiff, image, 0)? })
    }

    pub fn unsigned_bits(&self) -> Option<u32> {
        (self.sample_format == UNSIGNED).then_some(self.bits.into())
    }

    /// Calls `update` with each of a window's values, and with its pixel's sample if the file has one.
    pub fn for_each_pixel(
        &self,
        window: Window,
        values: &mut [f32],
        update: impl Fn(&mut f32, Option<f64>) + Sync,
    ) -> Result<(), String> {
        let width = window.size[0];
        let mut block_rows = Vec::new();
        let mut rest = values;
        for rows in self.split_at_blocks(window, 1) {
            let (row_values, later_values) = rest.split_at_mut(rows.len() * width);
            block_rows.push((rows, row_values));
            rest = later_values;
        }

        let update_block_row = |(rows, values): (Range<usize>, &mut [f32])| {
            for columns in self.split_at_blocks(window, 0) {
                let in_window = columns.start - window.first[0]..columns.end - window.first[0];
                let mut pixels = values.chunks_mut(width).flat_map(|row| &mut row[in_window.clone()]);
                self.read_block(columns, rows.clone(), &mut |samples| {
                    let Some(samples) = samples else {
                        for value in &mut pixels {
                            update(value, None);
                        }
                        return;
                    };
                    for (&sample, value) in samples.iter().zip(&mut pixels) {
                        update(value, Some(sample));
                    }
                })?;
            }
            Ok(())
        };
        // All outcomes are kept, so that the first error is reported whichever thread was faster.
        let outcomes: Vec<Result<(), String>> = block_rows.into_par_iter().map(update_block_row).collect();
        outcomes.into_iter().collect()
    }

    /// A window's columns or rows, in runs that each lie within one block.
    fn split_at_blocks(&self, window: Window, axis: usize) -> impl Iterator<Item = Range<usize>> {
        let side = self.block_size[axis];
        let [start, end] = [window.first[axis], window.end()[axis]];
        (start / side..end.div_ceil(side)).map(move |block| start.max(block * side)..end.min((block + 1) * side))
    }

    /// Gives `take` the samples of a part of one block, row by row in one or more calls, or `None` if it was left out.
    fn read_block(
        &self,
        columns: Range<usize>,
        rows: Range<usize>,
        take: &mut dyn FnMut(Option<&[f64]>),
    ) -> Result<(), String> {
        let blocks_across = (self.image.width() as usize).div_ceil(self.block_size[0]);
        let block = rows.start / self.block_size[1] * blocks_across + columns.start / self.block_size[0];
        let bytes = self.block_bytes.get(block).ok_or_else(|| damaged("its list of strips or tiles is too short"))?;
        let whole = Window { first: [columns.start, rows.start], size: [columns.len(), rows.len()] };
        if bytes.start == 0 {
            take(None);
            return Ok(());
        }
        if bytes.is_empty() {
            // Either it was left out too, or its writer did not count its bytes.
            take(self.read_leniently(block, whole).ok().as_deref());
            return Ok(());
        }
        let is_half_float = self.sample_format == FLOAT && self.bits == 16;
        if is_half_float || self.image.compression() == GROUP_4_FAX {
            take(Some(&self.read_leniently(block, whole)?));
            return Ok(());
        }

        let rows_per_part = (MAX_PART_SAMPLES / columns.len()).max(1);
        for first_row in rows.clone().step_by(rows_per_part) {
            let row_count = rows_per_part.min(rows.end - first_row);
            let part = Window { first: [columns.start, first_row], size: [columns.len(), row_count] };
            let samples = if self.is_converted { self.read_converted(part) } else { self.read_stored(part) };
            match samples {
                Ok(samples) => take(Some(&samples)),
                // A block is decoded when its first part is read, so that is when an irregular one fails.
                Err(error) if first_row == rows.start => {
                    take(Some(&self.read_leniently(block, whole).map_err(|_| error)?));
                    break;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    fn read_stored(&self, part: Window) -> Result<Vec<f64>, String> {
        let Window { first: [column, row], size: [columns, rows] } = part;
        let file = &self.tiff.file;
        let is_lerc = self.image.compression() == LERC;
        let bytes = file.read_band_window_bytes_from_ifd(self.image, self.index, row, column, rows, columns);
        let mut bytes = bytes.map_err(|error| {
            // libtiff keeps an 8-bit alpha in LERC's own mask, where `tiff-reader` does not look for it.
            let has_extra_samples = self.image.extra_samples().is_ok_and(|extra| !extra.is_empty());
            let has_lerc_alpha = is_lerc && has_extra_samples && self.bits == 8;
            if has_lerc_alpha { unsupported("LERC with an alpha band") } else { describe(error) }
        })?;
        // libtiff swaps a big-endian file's bytes before LERC encodes them as numbers, and so must a reader.
        if is_lerc && file.byte_order() == ByteOrder::BigEndian {
            for sample in bytes.chunks_mut(usize::from(self.bits).div_ceil(8)) {
                sample.reverse();
            }
        }
        Ok(self.to_samples(&bytes))
    }

    fn read_converted(&self, part: Window) -> Result<Vec<f64>, String> {
        let Window { first: [column, row], size: [columns, rows] } = part;
        let bytes = self.tiff.file.read_decoded_window_bytes_from_ifd(self.image, row, column, rows, columns);
        let all_bands = self.to_samples(&bytes.map_err(describe)?);
        let band_count = all_bands.len() / part.pixel_count();
        Ok(all_bands.into_iter().skip(self.index).step_by(band_count).collect())
    }

    /// Converts samples that have been unpacked to whole bytes, in this machine's byte order.
    fn to_samples(&self, bytes: &[u8]) -> Vec<f64> {
        fn convert<T: AnyBitPattern>(bytes: &[u8], to_float: impl Fn(T) -> f64) -> Vec<f64> {
            bytes.chunks_exact(size_of::<T>()).map(|sample| to_float(pod_read_unaligned(sample))).collect()
        }
        match (self.sample_format, self.bits) {
            (FLOAT, 32) => convert::<f32>(bytes, f64::from),
            (FLOAT, _) => convert::<f64>(bytes, f64::from),
            (SIGNED, 8) => convert::<i8>(bytes, f64::from),
            (SIGNED, 16) => convert::<i16>(bytes, f64::from),
            (SIGNED, 32) => convert::<i32>(bytes, f64::from),
            (SIGNED, _) => convert::<i64>(bytes, |sample| sample as f64),
            (_, ..=8) => convert::<u8>(bytes, f64::from),
            (_, ..=16) => convert::<u16>(bytes, f64::from),
            (_, ..=32) => convert::<u32>(bytes, f64::from),
            (_, _) => convert::<u64>(bytes, |sample| sample as f64),
        }
    }

    fn read_leniently(&self, block: usize, part: Window) -> Result<Vec<f64>, String> {
        if self.is_converted {
            return Err(unsupported("these colours in this compression"));
        }
        let mut lenient = lock(&self.lenient);
        let decoder = match lenient.take() {
            Some(decoder) => decoder,
            None => LenientDecoder::new(self.tiff, self.image)?,
        };
        let in_block = Window { first: [0, 1].map(|axis| part.first[axis] % self.block_size[axis]), ..part };
        let is_interleaved = self.image.planar_configuration() != SEPARATE_PLANES;
        let stride = if is_interleaved { self.image.samples_per_pixel().into() } else { 1 };
        let offset = if is_interleaved { self.index } else { 0 };
        lenient.insert(decoder).read((self.first_block + block) as u32, in_block, stride, offset)
    }
}
