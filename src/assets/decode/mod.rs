//! Reads image files of every format, in two steps: first the [`Header`], and then the pixels of a [`Window`].
//!
//! So a file's size and place are known before anything is allocated, and a part of a huge file costs only that part.
//! Every decoder reads one channel at its full depth, and applies no gamma.

mod ascii_grid;
mod decoding;
mod exr;
mod header;
mod hgt;
mod png_jpeg;
mod raw;
mod sidecars;
mod text;
mod tiff;
mod xyz;

pub use decoding::{ByteOrder, Decoding, Purpose, check_size, zeroed};
pub use header::{Frame, Header, PixelGrid, Window};
pub use sidecars::is_sidecar;

use super::Table;
use super::files::{FileReader, OpenFile, refuse_archive, sidecar_error, split_extension};
use image::ImageFormat;
use raw::RawFormat;
use std::io::BufRead;

const MASK_ENDING: &str = ".msk";
const MASK_DECODING: Decoding =
    Decoding { channel: 0, purpose: Purpose::Image { range: [0.0, 1.0] }, width: None, byte_order: None };

#[derive(Clone, Copy)]
enum Format {
    Raw(RawFormat),
    Srtm,
    AsciiGrid,
    Xyz,
    Tiff,
    Exr,
    PngOrJpeg(ImageFormat),
}

/// An image file whose header and sidecars have been read. It is not kept open, since a mosaic may have thousands.
pub struct ImageFile {
    /// The path as the graph writes it.
    pub path: String,
    pub header: Header,
    format: Format,
    /// A TIFF beside it that is 0 in its holes, as GDAL writes.
    mask: Option<Box<ImageFile>>,
}

impl ImageFile {
    /// Reads a file's header. With `reads_sidecars`, those then add to it.
    pub fn open(
        reader: &mut FileReader,
        path: &str,
        decoding: &Decoding,
        reads_sidecars: bool,
    ) -> Result<Self, String> {
        let mut file = reader.open(path)?;
        let format = Format::of(path, &mut file)?;
        if !matches!(format, Format::Raw(_)) {
            decoding.refuse_raw_keys()?;
        }

        let wants_elevation = decoding.purpose == Purpose::Elevation;
        let export = if wants_elevation { sidecars::ExportedMap::find(reader, path)? } else { None };
        let mut header = match format {
            Format::Raw(raw) => raw.header(file, decoding.width.or(export.as_ref().map(|export| export.size[0])))?,
            Format::Srtm => hgt::header(file, path)?,
            Format::AsciiGrid => ascii_grid::header(file)?,
            Format::Xyz => xyz::header(file)?,
            Format::Tiff => tiff::header(file, decoding)?,
            Format::Exr => exr::header(file, decoding)?,
            Format::PngOrJpeg(format) => png_jpeg::header(file, format)?,
        };
        if header.size.contains(&0) {
            return Err("it has no pixels".into());
        }
        let own_grid = header.grid;
        let mut mask = None;
        if reads_sidecars {
            // An image only needs its sidecars for a place.
            let has_place = header.grid.is_some() && header.frame != Frame::Unnamed;
            if wants_elevation || !has_place {
                sidecars::add_to_header(&mut header, reader, path)?;
            }
            mask = Self::open_mask(reader, path, header.size).map_err(|cause| sidecar_error(MASK_ENDING, cause))?;
        }
        if let Some(export) = export {
            export.add_to_header(&mut header)?;
        }
        if matches!(format, Format::Xyz) {
            // Each point has its own coordinates, which only this grid turns into the right pixel.
            header.grid = own_grid;
        }
        Ok(Self { path: path.into(), header, format, mask })
    }

    fn open_mask(reader: &mut FileReader, image_path: &str, size: [usize; 2]) -> Result<Option<Box<Self>>, String> {
        let Some(path) = reader.find_sidecar(image_path, image_path, MASK_ENDING) else { return Ok(None) };
        let mask = Self::open(reader, &path, &MASK_DECODING, false)?;
        if mask.header.size != size {
            return Err(format!("it has {:?} pixels, not {size:?}", mask.header.size));
        }
        Ok(Some(Box::new(mask)))
    }

    /// The pixels of a window, with NaN where the file has no data.
    pub fn read(&self, reader: &mut FileReader, decoding: &Decoding, window: Window) -> Result<Table, String> {
        check_size(window.size)?;
        let file = reader.open(&self.path)?;
        let header = &self.header;
        let mut values = match self.format {
            Format::Raw(raw) => raw.read(file, header, decoding, window)?,
            Format::Srtm => hgt::read(file, header, decoding, window)?,
            Format::AsciiGrid => ascii_grid::read(file, header, decoding, window)?,
            Format::Xyz => xyz::read(file, header, decoding, window)?,
            Format::Tiff => tiff::read(file, header, decoding, window)?,
            Format::Exr => window.crop(exr::read(file, header, decoding)?, header.size),
            Format::PngOrJpeg(format) => window.crop(png_jpeg::read(file, format, header, decoding)?, header.size),
        };
        if let Some(mask) = &self.mask {
            let mask = mask.read(reader, &MASK_DECODING, window).map_err(|cause| sidecar_error(MASK_ENDING, cause))?;
            for (value, mask_value) in values.iter_mut().zip(mask.values) {
                if mask_value == 0.0 || mask_value.is_nan() {
                    *value = f32::NAN;
                }
            }
        }
        Ok(Table { width: window.size[0], values })
    }
}

impl Format {
    /// Formats that have no signature are known by their extensions, and the others by their first bytes.
    fn of(path: &str, file: &mut OpenFile) -> Result<Self, String> {
        let (_, extension) = split_extension(path);
        if let Some(raw) = RawFormat::from_extension(&extension) {
            return Ok(Self::Raw(raw));
        }
        let start = file.fill_buf().map_err(|error| error.to_string())?;
        match (image::guess_format(start).ok(), extension.as_str()) {
            (_, "hgt") => Ok(Self::Srtm),
            (Some(ImageFormat::Tiff), _) => Ok(Self::Tiff),
            (Some(ImageFormat::OpenExr), _) => Ok(Self::Exr),
            (Some(format @ (ImageFormat::Png | ImageFormat::Jpeg)), _) => Ok(Self::PngOrJpeg(format)),
            // The guess does not know BigTIFF.
            _ if start.starts_with(b"II+\0") || start.starts_with(b"MM\0+") => Ok(Self::Tiff),
            (None, "tif" | "tiff") => Ok(Self::Tiff),
            (_, "asc" | "txt" | "grd") if ascii_grid::starts_with_key(start) => Ok(Self::AsciiGrid),
            (_, "xyz" | "asc" | "txt" | "csv") => Ok(Self::Xyz),
            _ => {
                refuse_archive(&extension)?;
                Err("it is not a PNG, JPEG, TIFF or EXR file, and is not named .hgt, .asc, .xyz, .raw, .r16 or .r32; \
                      `gdal_translate IN OUT.tif` converts most other formats"
                    .into())
            }
        }
    }
}
