//! What the decoders of all image formats share: the user's settings, the limits on size, and the errors.
//!
//! Here a *sample* is one channel of one pixel, as in the formats' own specifications.

use super::Header;
pub(super) use crate::assets::files::damaged;

const MAX_PIXELS: usize = 1 << 30;
/// The most pixels on a side, so that an f32 can hold a row's or a column's index.
const MAX_SIDE: usize = 1 << 24;
/// A no-data value past this magnitude stands for the largest float, which writers round to any number of digits.
const MIN_HUGE_NO_DATA: f64 = 1e30;

/// The names that OpenEXR gives the channels, in the order of [`Decoding::channel`].
const CHANNEL_NAMES: [&str; 4] = ["R", "G", "B", "A"];
const ALPHA_CHANNEL: usize = 3;

/// How to turn an image file into one value for each pixel.
#[derive(Clone, Copy)]
pub struct Decoding {
    /// The channel to read: 0 to 3, for red, green, blue and alpha.
    pub channel: usize,
    pub purpose: Purpose,
    /// The width of a RAW file, in pixels. By default the image is square.
    pub width: Option<usize>,
    /// The order of the bytes in a RAW file's pixels. By default it is little-endian.
    pub byte_order: Option<ByteOrder>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The lowest and the highest unsigned sample stand for these two values. Other samples are taken as stored.
    Image { range: [f64; 2] },
    /// As an image from 0 to 1, but a palette's colours stand in for its indices.
    Color,
    /// All samples are taken as stored, and an alpha of 0 marks a hole.
    Elevation,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ByteOrder {
    Little,
    Big,
}

/// Whether a file's pixels start with one grey sample, or with a sample for each colour.
#[derive(Clone, Copy)]
pub(super) enum ChannelModel {
    Grey,
    Color,
}

impl Decoding {
    /// The value that a stored sample stands for, or NaN if it marks a hole.
    pub(super) fn value(&self, header: &Header, sample: f64) -> f32 {
        // Of a packed number's three bytes, any one may equal the no-data value.
        if !header.is_packed && header.no_data.is_some_and(|no_data| is_no_data(sample, no_data, header)) {
            return f32::NAN;
        }
        let ([low, high], bits) = match (self.purpose, header.unsigned_bits) {
            (Purpose::Image { range }, Some(bits)) => (range, bits),
            (Purpose::Color, Some(bits)) => ([0.0, 1.0], bits),
            (Purpose::Elevation, _) | (_, None) => return sample as f32,
        };
        let max_sample = (u64::MAX >> (64 - bits)) as f64;
        (low + (high - low) * sample / max_sample) as f32
    }

    /// Fails if there is a setting that only suits a RAW file.
    pub(super) fn refuse_raw_keys(&self) -> Result<(), String> {
        let key = match self {
            Self { width: Some(_), .. } => "width",
            Self { byte_order: Some(_), .. } => "byte_order",
            _ => return Ok(()),
        };
        Err(format!("`{key}` is only for RAW files (.raw, .r16 and .r32); this one holds its own"))
    }

    /// Fails if a file that only has grey is asked for its alpha.
    pub(super) fn require_grey(&self) -> Result<(), String> {
        self.sample_index(1, ChannelModel::Grey).map(|_| ())
    }

    /// Which of a pixel's samples holds the channel. Grey stands for red, green and blue.
    pub(super) fn sample_index(&self, samples_per_pixel: usize, model: ChannelModel) -> Result<usize, String> {
        let index = match model {
            ChannelModel::Grey if self.wants_alpha() => 1,
            ChannelModel::Grey => 0,
            ChannelModel::Color => self.channel,
        };
        if index < samples_per_pixel { Ok(index) } else { Err(self.missing_channel()) }
    }

    pub(super) fn wants_alpha(&self) -> bool {
        self.channel == ALPHA_CHANNEL
    }

    pub(super) fn channel_name(&self) -> &'static str {
        CHANNEL_NAMES[self.channel]
    }

    /// The error for a file that lacks the channel.
    pub(super) fn missing_channel(&self) -> String {
        format!("it has no channel {}; choose another `channel`", self.channel_name().to_lowercase())
    }
}

fn is_no_data(sample: f64, no_data: f64, header: &Header) -> bool {
    if no_data.abs() >= MIN_HUGE_NO_DATA {
        return sample * no_data.signum() >= MIN_HUGE_NO_DATA;
    }
    // The no-data value was written as text, with more or fewer digits than a float has.
    if header.unsigned_bits.is_some() { sample == no_data } else { sample as f32 == no_data as f32 }
}

/// The error for a file that uses a part of its format which no decoder here has.
pub(super) fn unsupported(cause: impl std::fmt::Display) -> String {
    format!("it is of a kind that is not supported ({cause}); `gdal_translate IN OUT.tif` rewrites it as a plain TIFF")
}

/// Fails if so many columns and rows are too many to hold.
pub fn check_size([width, height]: [usize; 2]) -> Result<(), String> {
    if width.saturating_mul(height) > MAX_PIXELS || width.max(height) > MAX_SIDE {
        return Err(format!(
            "its {width} by {height} pixels are past the limit of 2^30 pixels and 2^24 a side; an `elevation` asset's \
             `extent` reads a part of any file but a PNG, JPEG or EXR"
        ));
    }
    Ok(())
}

/// Allocates zeros to decode into.
///
/// Zeroed pages cost nothing until they are written, so a file whose header promises more than it holds fails before
/// it uses that memory.
pub fn zeroed(count: usize) -> Result<Vec<f32>, String> {
    bytemuck::try_zeroed_vec(count).map_err(|()| "there is not enough memory for the size in its header".into())
}
