//! Decodes RAW images: rows of little-endian grey pixels, with no header.

use super::Table;
use super::decoding::{ColourModel, Decoding, check_size, damaged, zeroed};
use std::io::{BufRead, Seek, SeekFrom};

/// The type of a RAW file's pixels.
#[derive(Clone, Copy)]
pub enum RawFormat {
    U16,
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

    fn pixel_bytes(self) -> u64 {
        match self {
            Self::U16 => 2,
            Self::F32 => 4,
        }
    }
}

pub fn decode(mut file: impl BufRead + Seek, format: RawFormat, decoding: &Decoding) -> Result<Table, String> {
    // This fails if alpha is wanted.
    decoding.sample_index(1, ColourModel::Grey)?;

    let file_bytes = file.seek(SeekFrom::End(0)).map_err(damaged)?;
    file.rewind().map_err(damaged)?;
    let pixel_bytes = format.pixel_bytes();
    let pixel_count = file_bytes / pixel_bytes;
    let width = match decoding.width {
        Some(width) => check_whole_rows(file_bytes, pixel_bytes, width as u64)?,
        None => side_of_square(file_bytes, pixel_bytes)?,
    };
    check_size(width, pixel_count / width)?;

    let mut values = zeroed(pixel_count as usize)?;
    let mut row_bytes = vec![0; (width * pixel_bytes) as usize];
    for row in values.chunks_mut(width as usize) {
        file.read_exact(&mut row_bytes).map_err(damaged)?;
        for (value, bytes) in row.iter_mut().zip(row_bytes.chunks(pixel_bytes as usize)) {
            *value = match format {
                RawFormat::U16 => decoding.scale_unsigned(u16::from_le_bytes([bytes[0], bytes[1]]).into(), 16),
                RawFormat::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]),
            };
        }
    }
    Ok(Table { width: width as usize, values })
}

/// Returns `width`, if the file is a whole number of such rows.
fn check_whole_rows(file_bytes: u64, pixel_bytes: u64, width: u64) -> Result<u64, String> {
    if !file_bytes.is_multiple_of(pixel_bytes * width) {
        return Err(format!(
            "its {file_bytes} bytes are not whole rows of {width} {pixel_bytes}-byte pixels; check `width`"
        ));
    }
    Ok(width)
}

/// The width of a file that must be square. An empty file passes, and is refused later for having no pixels.
fn side_of_square(file_bytes: u64, pixel_bytes: u64) -> Result<u64, String> {
    let side = (file_bytes / pixel_bytes).isqrt().max(1);
    if file_bytes != 0 && file_bytes != side * side * pixel_bytes {
        return Err(format!("its {file_bytes} bytes are not a square of {pixel_bytes}-byte pixels; give its `width`"));
    }
    Ok(side)
}
