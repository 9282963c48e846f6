//! Decodes RAW images: rows of grey pixels, with no header.

use super::decoding::{ByteOrder, Decoding, damaged, zeroed};
use super::{Header, Window};
use crate::assets::files::OpenFile;
use std::io::SeekFrom;

/// The type of a RAW file's pixels.
#[derive(Clone, Copy)]
pub enum RawFormat {
    U16,
    I16,
    F32,
}

impl RawFormat {
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension {
            "raw" | "r16" => Some(Self::U16),
            "r32" => Some(Self::F32),
            _ => None,
        }
    }

    fn pixel_bytes(self) -> usize {
        match self {
            Self::U16 | Self::I16 => 2,
            Self::F32 => 4,
        }
    }

    /// Works out the size from the file's length. Without a `width`, the image must be square.
    pub fn header(self, mut file: OpenFile, width: Option<usize>) -> Result<Header, String> {
        let file_bytes = file.size()? as usize;
        let pixel_bytes = self.pixel_bytes();
        let width = match width {
            Some(width) => check_whole_rows(file_bytes, pixel_bytes, width)?,
            None => side_of_square(file_bytes, pixel_bytes)?,
        };
        let unsigned_bits = matches!(self, Self::U16).then_some(u16::BITS);
        Ok(Header { unsigned_bits, ..Header::new([width, file_bytes / pixel_bytes / width]) })
    }

    pub fn read(
        self,
        mut file: OpenFile,
        header: &Header,
        decoding: &Decoding,
        window: Window,
    ) -> Result<Vec<f32>, String> {
        decoding.require_grey()?;
        let pixel_bytes = self.pixel_bytes();
        let [first_column, first_row] = window.first;
        let mut values = zeroed(window.pixel_count())?;
        let mut row_bytes = vec![0; window.size[0] * pixel_bytes];
        for (row, row_values) in (first_row..).zip(values.chunks_mut(window.size[0])) {
            let offset = (row * header.size[0] + first_column) * pixel_bytes;
            file.seek(SeekFrom::Start(offset as u64)).map_err(damaged)?;
            file.read_exact(&mut row_bytes).map_err(damaged)?;
            for (value, bytes) in row_values.iter_mut().zip(row_bytes.chunks_mut(pixel_bytes)) {
                if decoding.byte_order == Some(ByteOrder::Big) {
                    bytes.reverse();
                }
                *value = decoding.value(header, self.little_endian_sample(bytes));
            }
        }
        Ok(values)
    }

    fn little_endian_sample(self, bytes: &[u8]) -> f64 {
        match self {
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}

/// Returns `width`, if the file is a whole number of such rows.
fn check_whole_rows(file_bytes: usize, pixel_bytes: usize, width: usize) -> Result<usize, String> {
    if width == 0 || !file_bytes.is_multiple_of(width.saturating_mul(pixel_bytes)) {
        return Err(format!(
            "its {file_bytes} bytes are not whole rows of {width} {pixel_bytes}-byte pixels; check `width`"
        ));
    }
    Ok(width)
}

/// The width of a file that must be square. An empty file passes, and is refused later for having no pixels.
fn side_of_square(file_bytes: usize, pixel_bytes: usize) -> Result<usize, String> {
    let side = (file_bytes / pixel_bytes).isqrt().max(1);
    if file_bytes != 0 && file_bytes != side * side * pixel_bytes {
        return Err(format!("its {file_bytes} bytes are not a square of {pixel_bytes}-byte pixels; give its `width`"));
    }
    Ok(side)
}
