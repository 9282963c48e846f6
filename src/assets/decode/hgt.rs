//! Decodes SRTM's `.hgt` tiles: one square degree of big-endian i16, with no header.
//!
//! The name gives the south-west corner, as in `N43E007.hgt`. The outer pixels lie on the tile's edges, so neighbouring
//! tiles share a row or a column.

use super::decoding::{ByteOrder, Decoding, damaged};
use super::raw::RawFormat;
use super::{Frame, Header, PixelGrid, Window};
use crate::assets::files::OpenFile;
use crate::assets::geo::Crs;
use glam::DVec2;

const NO_DATA: f64 = -32_768.0;
/// The columns and rows of a tile. Beyond 50° of latitude, some have half as many columns.
const SIZES: [[usize; 2]; 4] = [[1201, 1201], [3601, 3601], [1801, 3601], [7201, 7201]];

pub fn header(mut file: OpenFile, path: &str) -> Result<Header, String> {
    let file_bytes = file.size()? as usize;
    let Some(size) = SIZES.into_iter().find(|[columns, rows]| columns * rows * size_of::<i16>() == file_bytes) else {
        return Err(damaged(format!(
            "an SRTM tile has 1201² or 3601² pixels of 2 bytes, and this has {file_bytes} bytes"
        )));
    };
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let south_west = corner_in_name(name).ok_or("an SRTM tile's name gives its place, as in N43E007.hgt; rename it")?;
    let pixel_size = DVec2::from(size.map(|pixels| 1.0 / (pixels - 1) as f64));
    Ok(Header {
        no_data: Some(NO_DATA),
        grid: Some(PixelGrid::north_up(south_west + DVec2::Y, pixel_size)),
        frame: Frame::Earth(Crs::DEGREES),
        ..Header::new(size)
    })
}

pub fn read(file: OpenFile, header: &Header, decoding: &Decoding, window: Window) -> Result<Vec<f32>, String> {
    RawFormat::I16.read(file, header, &Decoding { byte_order: Some(ByteOrder::Big), ..*decoding }, window)
}

/// The longitude and latitude that a name starts with.
fn corner_in_name(name: &str) -> Option<DVec2> {
    let degrees = |field: &str, positive: char, negative: char| {
        let field = field.to_ascii_uppercase();
        let sign = if field.starts_with(positive) { 1.0 } else { -1.0 };
        let whole: u8 = field.strip_prefix([positive, negative])?.parse().ok()?;
        Some(sign * f64::from(whole))
    };
    let corner = DVec2::new(degrees(name.get(3..7)?, 'E', 'W')?, degrees(name.get(..3)?, 'N', 'S')?);
    (corner.x.abs() <= 180.0 && (-90.0..90.0).contains(&corner.y)).then_some(corner)
}
