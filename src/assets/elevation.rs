//! One file of elevation: its heights in metres, whatever it stores them as.

use super::Table;
use super::decode::{Decoding, Frame, ImageFile, PixelGrid, Window};
use super::files::FileReader;
use super::geo::Crs;
use super::placement::middle_pixel;
use glam::DVec2;

/// How heights are packed into a picture's colours: as `offset + scale * (65536 * red + 256 * green + blue)`.
#[derive(Clone, Copy)]
pub struct Packing {
    scale: f64,
    offset: f64,
}

impl Packing {
    pub const TERRAIN_RGB: Self = Self { scale: 0.1, offset: -10_000.0 };
    pub const TERRARIUM: Self = Self { scale: 1.0 / 256.0, offset: -32_768.0 };
}

/// What an `elevation` asset says about all its files.
pub struct ElevationReading<'a> {
    pub decoding: Decoding,
    /// Whether the user chose the decoding's channel.
    pub has_channel: bool,
    /// The CRS of a file that names none.
    pub crs: Option<&'a str>,
    pub packing: Option<Packing>,
}

pub struct ElevationFile {
    pub file: ImageFile,
    pub grid: PixelGrid,
    metres_per_value: f64,
}

impl ElevationFile {
    /// Reads a file's header and sidecars, and adds to `warnings` what may be read other than the user means.
    pub fn open(
        reader: &mut FileReader,
        path: &str,
        reading: &ElevationReading,
        warnings: &mut Vec<String>,
    ) -> Result<Self, String> {
        let mut file = ImageFile::open(reader, path, &reading.decoding, true)?;
        let header = &mut file.header;

        // Its place.
        let Some(grid) = header.grid else {
            let (cause, remedy) = header.why_it_has_no_place();
            return Err(format!("{cause}; {remedy}"));
        };
        grid.check()?;
        match (reading.crs, &header.frame) {
            (Some(crs), Frame::Unnamed) => header.set_crs(crs),
            // This is the way out for a definition that cannot be read.
            (Some(crs), Frame::Earth(own)) if !own.is_supported() => header.set_crs(crs),
            (Some(crs), Frame::Earth(own @ Crs::Epsg(_))) if *own != Crs::parse(crs) => {
                warnings.push(format!("`crs` is only for a file that names no grid, and this one is in {own}"));
            }
            _ => {}
        }

        // Its values.
        if let Some(Packing { scale, offset }) = reading.packing {
            if !header.is_8_bit_rgb() {
                return Err("`encoding` is for pictures with 8-bit red, green and blue, and this is none".into());
            }
            header.is_packed = true;
            header.scale = scale;
            header.offset = offset;
        }
        if header.is_8_bit_rgb() && !header.is_packed && !reading.has_channel {
            warnings
                .push("it is a coloured picture, and only its red is read; give its `encoding` or `channel`".into());
        }
        let metres_per_value = header.metres_per_value().unwrap_or_else(|unit| {
            warnings.push(format!("its unit `{}` is not known, so it is taken as metres", unit.escape_debug()));
            Some(1.0)
        });
        if let Frame::Earth(crs) = &header.frame
            && metres_per_value.is_none()
            && !header.is_packed
            && crs.is_in_feet()
        {
            warnings.push(
                "its grid is in feet, but its heights name no unit and are taken as metres; if they are in feet too, \
                 multiply the texture by 0.3048"
                    .into(),
            );
        }
        Ok(Self { file, grid, metres_per_value: metres_per_value.unwrap_or(1.0) })
    }

    pub fn frame(&self) -> &Frame {
        &self.file.header.frame
    }

    pub fn size(&self) -> [usize; 2] {
        self.file.header.size
    }

    /// The file's coordinates at its middle.
    pub fn middle(&self) -> DVec2 {
        self.grid.coordinates(middle_pixel(self.size()))
    }

    /// The heights of a window in metres, with NaN in the holes.
    pub fn read(&self, reader: &mut FileReader, decoding: &Decoding, window: Window) -> Result<Table, String> {
        let header = &self.file.header;
        let mut heights = if header.is_packed {
            self.read_packed(reader, decoding, window)?
        } else {
            self.file.read(reader, decoding, window)?
        };
        let scale = header.scale * self.metres_per_value;
        let offset = header.offset * self.metres_per_value;
        if scale != 1.0 || offset != 0.0 {
            for height in &mut heights.values {
                *height = (f64::from(*height) * scale + offset) as f32;
            }
        }
        Ok(heights)
    }

    /// Joins red, green and blue into one number. An f32 holds all its 24 bits.
    fn read_packed(&self, reader: &mut FileReader, decoding: &Decoding, window: Window) -> Result<Table, String> {
        let mut read_byte = |channel| self.file.read(reader, &Decoding { channel, ..*decoding }, window);
        let mut codes = read_byte(0)?;
        for channel in [1, 2] {
            for (code, byte) in codes.values.iter_mut().zip(read_byte(channel)?.values) {
                *code = *code * 256.0 + byte;
            }
        }
        // A hole has the no-data value in all three bytes.
        if let Some(byte) = self.file.header.no_data {
            let no_data = (byte * f64::from(0x01_01_01)) as f32;
            for hole in codes.values.iter_mut().filter(|code| **code == no_data) {
                *hole = f32::NAN;
            }
        }
        Ok(codes)
    }
}
