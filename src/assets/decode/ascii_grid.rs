//! Decodes Esri's ASCII grids: a few lines of keys and values, and then the rows of pixels from north to south.
//!
//! ```text
//! ncols 3
//! nrows 2
//! xllcorner 372500      or xllcenter, for the centre of the lower left pixel
//! yllcorner 4843000
//! cellsize 10           or dx and dy
//! NODATA_value -9999    optional
//! 12.5 13 14.25
//! 11 -9999 13
//! ```

use super::decoding::{Decoding, damaged, zeroed};
use super::text::{TextLines, parse_number};
use super::{Header, PixelGrid, Window};
use crate::assets::files::OpenFile;
use glam::DVec2;
use std::collections::HashMap;

/// The no-data value that the format prescribes for a file which names none.
const DEFAULT_NO_DATA: f64 = -9999.0;
const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "byteorder",
];

/// Whether a file's first bytes start with a key of the header, which marks it as an ASCII grid.
pub fn starts_with_key(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]);
    start.trim_start_matches('\u{feff}').split_whitespace().next().and_then(key_named).is_some()
}

fn key_named(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word))
}

pub fn header(mut file: OpenFile) -> Result<Header, String> {
    let file_bytes = file.size()?;
    let mut values = HashMap::new();
    let mut lines = TextLines::new(file);
    while let Some((line_number, line)) = lines.next_line()? {
        let mut words = line.split_whitespace();
        let Some(key) = words.next().and_then(key_named) else { break };
        if key == "byteorder" {
            continue;
        }
        let value = words.next().and_then(parse_pixel);
        values.insert(key, value.ok_or_else(|| format!("line {line_number}: `{key}` needs a number"))?);
    }

    let required = |key: &str| values.get(key).copied().ok_or_else(|| format!("its header lacks `{key}`"));
    let [columns, rows] = [required("ncols")?, required("nrows")?];
    if [columns, rows].iter().any(|count| *count < 0.0 || count.fract() != 0.0) {
        return Err(format!("`ncols` and `nrows` must be whole numbers, but are {columns} and {rows}"));
    }
    if columns * rows > file_bytes as f64 {
        return Err(damaged(format!("its {file_bytes} bytes cannot hold {columns} by {rows} pixels")));
    }
    let side = |key| required(key).or_else(|_| required("cellsize"));
    let pixel_size = DVec2::new(side("dx")?, side("dy")?);
    let centre = |centre_key, corner_key, side: f64| -> Result<f64, String> {
        required(centre_key).or_else(|_| Ok(required(corner_key)? + side / 2.0))
    };
    let west = centre("xllcenter", "xllcorner", pixel_size.x)?;
    let south = centre("yllcenter", "yllcorner", pixel_size.y)?;
    let north = south + (rows - 1.0) * pixel_size.y;
    Ok(Header {
        no_data: Some(required("nodata_value").unwrap_or(DEFAULT_NO_DATA)),
        grid: Some(PixelGrid::north_up(DVec2::new(west, north), pixel_size)),
        ..Header::new([columns as usize, rows as usize])
    })
}

pub fn read(file: OpenFile, header: &Header, decoding: &Decoding, window: Window) -> Result<Vec<f32>, String> {
    decoding.require_grey()?;
    let [columns, rows] = header.size;
    let mut values = zeroed(window.pixel_count())?;
    let mut count = 0;
    let mut lines = TextLines::new(file);
    while let Some((line_number, line)) = lines.next_line()? {
        let mut words = line.split_ascii_whitespace().peekable();
        if count == 0 && words.peek().and_then(|word| key_named(word)).is_some() {
            continue;
        }
        // A row may be spread over several lines, so only the count says where a pixel belongs.
        for word in words {
            if let Some(index) = window.index_of(count % columns, count / columns) {
                let not_a_number = || format!("line {line_number}: `{}` is not a number", word.escape_debug());
                values[index] = decoding.value(header, parse_pixel(word).ok_or_else(not_a_number)?);
            }
            count += 1;
        }
    }
    if count != columns * rows {
        return Err(damaged(format!("it holds {count} values, and its header says {columns} by {rows}")));
    }
    Ok(values)
}

/// GRASS writes a hole as `null` or `*`.
fn parse_pixel(word: &str) -> Option<f64> {
    parse_number(word).or(matches!(word, "null" | "*").then_some(f64::NAN))
}
