//! What the decoders of all image formats share: the user's settings, the limits on size, and the errors.
//!
//! Here a *sample* is one channel of one pixel, as in the formats' own specifications.

const MAX_PIXELS: u64 = 1 << 30;
/// The most pixels on a side, so that an f32 can hold a row's or a column's index.
const MAX_SIDE: u64 = 1 << 24;

/// The names that OpenEXR gives the channels, in the order of [`Decoding::channel`].
const CHANNEL_NAMES: [&str; 4] = ["R", "G", "B", "A"];
const ALPHA_CHANNEL: usize = 3;

/// How to turn an image file into one value for each pixel.
pub struct Decoding {
    /// The channel to read: 0 to 3, for red, green, blue and alpha.
    pub channel: usize,
    /// The values that the lowest and the highest unsigned sample stand for. Other samples are taken as stored.
    pub range: [f64; 2],
    /// The width of a RAW file, in pixels. By default the image is square.
    pub width: Option<usize>,
}

/// Whether a file's pixels start with one grey sample, or with a sample for each colour.
#[derive(Clone, Copy)]
pub(super) enum ColourModel {
    Grey,
    Colour,
}

impl Decoding {
    /// The value that an unsigned sample of a bit depth stands for.
    pub(super) fn scale_unsigned(&self, sample: f64, bit_depth: u32) -> f32 {
        let [low, high] = self.range;
        let max_sample = (u64::MAX >> (64 - bit_depth)) as f64;
        (low + (high - low) * sample / max_sample) as f32
    }

    /// Which of a pixel's samples holds the channel. Grey stands for red, green and blue.
    pub(super) fn sample_index(&self, samples_per_pixel: usize, model: ColourModel) -> Result<usize, String> {
        let index = match model {
            ColourModel::Grey if self.wants_alpha() => 1,
            ColourModel::Grey => 0,
            ColourModel::Colour => self.channel,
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

/// The error for a file that a decoder could not read.
pub(super) fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is cut off, damaged or of an unsupported kind ({cause})")
}

/// Fails if an image of this many pixels is empty or too large.
pub(super) fn check_size(width: u64, height: u64) -> Result<(), String> {
    let pixels = width.saturating_mul(height);
    if pixels == 0 {
        return Err("it has no pixels".into());
    }
    if pixels > MAX_PIXELS || width.max(height) > MAX_SIDE {
        return Err(format!("its {width} by {height} pixels are past the limit of 2^30 pixels and 2^24 a side"));
    }
    Ok(())
}

/// Allocates zeros to decode into.
///
/// Zeroed pages cost nothing until they are written, so a file whose header promises more than it holds fails before
/// it uses that memory.
pub(super) fn zeroed(count: usize) -> Result<Vec<f32>, String> {
    bytemuck::try_zeroed_vec(count).map_err(|()| "there is not enough memory for the size in its header".into())
}
