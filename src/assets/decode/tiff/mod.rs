//! Decodes one channel of a TIFF image, and finds its holes.
//!
//! A TIFF is a list of *directories*, each an image with its tags. The first is the picture, and a later one may be
//! its mask. A *band* is one sample of every pixel. `tags` reads what the tags say, and `blocks` decodes the samples,
//! with the help of `lenient`.

mod blocks;
mod lenient;
mod repair;
mod source;
mod tags;

use super::decoding::{ChannelModel, Decoding, Purpose, damaged, unsupported, zeroed};
use super::{Header, Window};
use crate::assets::files::OpenFile;
use blocks::Band;
use tiff_reader::constants::TAG_NEW_SUBFILE_TYPE;
use tiff_reader::{ColorModel, ExtraSample, Ifd, TiffError, TiffFile};

/// The value of `NewSubfileType` for a mask at full resolution.
const FULL_SIZE_MASK: u32 = 4;

pub fn header(file: OpenFile, decoding: &Decoding) -> Result<Header, String> {
    let tiff = source::open(file)?;
    let picture = tiff.file.ifd(0).map_err(describe)?;
    let layout = Layout::of(picture)?;
    let mut header = Header::new([picture.width() as usize, picture.height() as usize]);
    header.band = layout.band_of(decoding)?;
    header.is_colored = layout.samples_per_pixel >= 3;
    header.unsigned_bits = Band::stored(&tiff, picture, header.band)?.unsigned_bits();
    tags::add_to_header(&mut header, picture);
    Ok(header)
}

pub fn read(file: OpenFile, header: &Header, decoding: &Decoding, window: Window) -> Result<Vec<f32>, String> {
    let tiff = source::open(file)?;
    let picture = tiff.file.ifd(0).map_err(describe)?;
    if [picture.width() as usize, picture.height() as usize] != header.size {
        return Err("it changed while it was read".into());
    }
    let layout = Layout::of(picture)?;
    let band_index = layout.band_of(decoding)?;
    let reads_palette_colors = layout.kind == Kind::Palette && decoding.purpose == Purpose::Color;
    let band = if reads_palette_colors {
        Band::as_rgb(&tiff, picture, decoding.channel)?
    } else if layout.kind == Kind::YCbCr {
        Band::as_rgb(&tiff, picture, band_index)?
    } else {
        Band::stored(&tiff, picture, band_index)?
    };
    let mut header = Header { unsigned_bits: band.unsigned_bits(), ..header.clone() };
    if reads_palette_colors {
        // The no-data value is an index, and no colour.
        header.no_data = None;
    }

    let mut values = zeroed(window.pixel_count())?;
    band.for_each_pixel(window, &mut values, |value, sample| {
        *value = sample.map_or(f32::NAN, |sample| decoding.value(&header, sample));
    })?;

    if !decoding.wants_alpha() {
        let mut masks = Vec::new();
        if let Some(alpha) = layout.alpha_band
            && alpha != band_index
            && (layout.is_grey() || decoding.purpose == Purpose::Elevation)
        {
            masks.push(Band::stored(&tiff, picture, alpha)?);
        }
        if let Some(mask) = find_mask(&tiff.file, picture) {
            masks.push(Band::stored(&tiff, mask, 0)?);
        }
        for mask in masks {
            mask.for_each_pixel(window, &mut values, |value, sample| {
                if sample.is_none_or(|sample| sample == 0.0) {
                    *value = f32::NAN;
                }
            })?;
        }
    }
    Ok(values)
}

fn find_mask<'a>(file: &'a TiffFile, picture: &Ifd) -> Option<&'a Ifd> {
    file.ifds().iter().skip(1).find(|directory| {
        let subfile_type = directory.tag(TAG_NEW_SUBFILE_TYPE).and_then(|tag| tag.value.as_u32());
        let has_same_size = directory.width() == picture.width() && directory.height() == picture.height();
        subfile_type == Some(FULL_SIZE_MASK) && has_same_size
    })
}

/// What a pixel's samples stand for.
struct Layout {
    kind: Kind,
    samples_per_pixel: usize,
    alpha_band: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// One or more plain numbers. It makes no difference whether the file would draw 0 as black or as white.
    Bands,
    Palette,
    Rgb,
    /// Luma and chroma, as JPEG stores colours.
    YCbCr,
}

impl Layout {
    fn of(picture: &Ifd) -> Result<Self, String> {
        let (kind, extra_samples) = match picture.color_model().map_err(describe)? {
            ColorModel::Grayscale { extra_samples, .. } => (Kind::Bands, extra_samples),
            ColorModel::Palette { extra_samples, .. } => (Kind::Palette, extra_samples),
            ColorModel::Rgb { extra_samples } => (Kind::Rgb, extra_samples),
            ColorModel::YCbCr { extra_samples, .. } => (Kind::YCbCr, extra_samples),
            _ => return Err(unsupported("its colours are neither grey nor RGB; save it as one of those")),
        };
        let samples_per_pixel = usize::from(picture.samples_per_pixel());
        let is_alpha =
            |extra: &ExtraSample| matches!(extra, ExtraSample::AssociatedAlpha | ExtraSample::UnassociatedAlpha);
        let first_extra = samples_per_pixel.saturating_sub(extra_samples.len());
        let alpha_band = extra_samples.iter().position(is_alpha).map(|extra| first_extra + extra);
        Ok(Self { kind, samples_per_pixel, alpha_band })
    }

    /// Whether there is one band, and at most an alpha beside it.
    fn is_grey(&self) -> bool {
        self.samples_per_pixel - usize::from(self.alpha_band.is_some()) == 1
    }

    fn band_of(&self, decoding: &Decoding) -> Result<usize, String> {
        // Grey stands for red, green and blue. But where a second band follows it, `channel = "g"` picks that one.
        let has_second_band = self.kind == Kind::Bands && self.samples_per_pixel == 2;
        let reads_second_band = has_second_band && decoding.channel == 1 && decoding.purpose != Purpose::Color;
        let model = if self.is_grey() && !reads_second_band { ChannelModel::Grey } else { ChannelModel::Color };
        decoding.sample_index(self.samples_per_pixel, model)
    }
}

fn describe(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedCompression(_)
        | TiffError::UnsupportedPredictor(_)
        | TiffError::UnsupportedBitsPerSample(_)
        | TiffError::UnsupportedSampleFormat(_)
        | TiffError::DecodeOutputTooLarge { .. } => unsupported(error),
        TiffError::DecodeOutputAllocationFailed { .. } => "there is not enough memory to decode it".into(),
        other => damaged(other),
    }
}
