//! Finds an image file's format, and hands the file to that format's decoder.
//!
//! Every decoder reads one channel at its full depth, and applies no gamma.

use super::decoding::{Decoding, damaged};
use super::geotiff::GeoTags;
use super::raw::RawFormat;
use super::{Table, exr, png_jpeg, raw, tiff};
use image::{ImageFormat, ImageReader};
use std::io::{BufRead, Seek};

/// The file's pixels, with NaN where it marks no data, and its tags if it is a GeoTIFF.
///
/// `extension` is in lower case. It identifies RAW files, which have no header. Others are known by their first bytes.
pub fn decode(mut file: impl BufRead + Seek, extension: &str, decoding: &Decoding) -> Result<(Table, GeoTags), String> {
    if let Some(format) = RawFormat::from_extension(extension) {
        let pixels = raw::decode(file, format, decoding)?;
        return Ok((pixels, GeoTags::default()));
    }
    if decoding.width.is_some() {
        return Err("`width` is only for RAW files (.raw, .r16 and .r32); this one holds its own size".into());
    }

    let format = ImageReader::new(&mut file).with_guessed_format().map_err(damaged)?.format();
    let pixels = match format {
        Some(ImageFormat::Tiff) => return tiff::decode(file, decoding),
        // The guess does not know BigTIFF.
        None if matches!(extension, "tif" | "tiff") => return tiff::decode(file, decoding),
        Some(ImageFormat::OpenExr) => exr::decode(file, decoding)?,
        Some(ImageFormat::Png) => png_jpeg::decode(file, ImageFormat::Png, decoding)?,
        Some(ImageFormat::Jpeg) => {
            png_jpeg::require_jpeg_end(&mut file)?;
            png_jpeg::decode(file, ImageFormat::Jpeg, decoding)?
        }
        _ => return Err("it is not a PNG, JPEG, TIFF or EXR file, and is not named .raw, .r16 or .r32".into()),
    };
    Ok((pixels, GeoTags::default()))
}
