//! Reads the tags that GeoTIFF and GDAL add to a TIFF: where its pixels lie, and what their values mean.

use crate::assets::decode::text::parse_number;
use crate::assets::decode::{Frame, Header, PixelGrid};
use crate::assets::geo::KeyDirectory;
use glam::{DMat2, DVec2};
use tiff_reader::Ifd;

const PIXEL_SCALE: u16 = 33_550;
const TIE_POINTS: u16 = 33_922;
const TRANSFORMATION: u16 = 34_264;
const KEY_DIRECTORY: u16 = 34_735;
const KEY_DOUBLES: u16 = 34_736;
const KEY_TEXTS: u16 = 34_737;
const GDAL_METADATA: u16 = 42_112;
const GDAL_NO_DATA: u16 = 42_113;

/// A tag that is missing or unreadable counts as empty.
pub fn add_to_header(header: &mut Header, image: &Ifd) {
    let text = |code| image.tag(code).and_then(|tag| tag.value.as_str()).unwrap_or_default();
    let first_text = |code| text(code).split('\0').next().unwrap_or_default().trim();
    let directory = image.tag(KEY_DIRECTORY).and_then(|tag| tag.value.as_u16_slice()).unwrap_or_default();
    let keys = KeyDirectory {
        directory: directory.into(),
        doubles: doubles(image, KEY_DOUBLES),
        texts: text(KEY_TEXTS).into(),
    };

    header.grid = read_grid(image, &keys);
    header.has_control_points = header.grid.is_none() && image.tag(TIE_POINTS).is_some();
    header.frame = keys.crs().map_or(Frame::Unnamed, Frame::Earth);
    header.metres_per_height_unit = keys.metres_per_height_unit();
    header.no_data = parse_number(first_text(GDAL_NO_DATA));
    add_band_metadata(header, first_text(GDAL_METADATA));
}

fn doubles(image: &Ifd, code: u16) -> Vec<f64> {
    image.tag(code).and_then(|tag| tag.value.as_f64_vec()).unwrap_or_default()
}

/// A file gives either a pixel scale and a tie point, or a 4 by 4 matrix. With neither, the result is `None`.
fn read_grid(image: &Ifd, keys: &KeyDirectory) -> Option<PixelGrid> {
    let (origin, steps) = if let [step_east, step_south, ..] = doubles(image, PIXEL_SCALE)[..]
        && let [column, row, _, east, north, ..] = doubles(image, TIE_POINTS)[..]
    {
        // Some writers give the step south a minus sign. GDAL ignores it, and writes a south-up file with a matrix.
        let steps = DMat2::from_diagonal(DVec2::new(step_east, -step_south.abs()));
        (DVec2::new(east, north) - steps * DVec2::new(column, row), steps)
    } else if let [east_per_column, east_per_row, _, east, north_per_column, north_per_row, _, north, ..] =
        doubles(image, TRANSFORMATION)[..]
    {
        let steps = DMat2::from_cols_array(&[east_per_column, north_per_column, east_per_row, north_per_row]);
        (DVec2::new(east, north), steps)
    } else {
        return None;
    };

    let scale = keys.coordinate_scale();
    let origin = origin * scale;
    let steps = steps * scale;
    // The tags give the position of column 0 and row 0, which is the first pixel's centre or its corner.
    Some(if keys.pixel_is_point() {
        PixelGrid { first_centre: origin, steps }
    } else {
        PixelGrid::from_corner(origin, steps)
    })
}

/// Reads items such as `<Item name="SCALE" sample="0" role="scale">0.1</Item>`.
fn add_band_metadata(header: &mut Header, xml: &str) {
    let Ok(document) = roxmltree::Document::parse(xml) else { return };
    let band = header.band.to_string();
    for item in document.descendants().filter(|item| item.attribute("sample") == Some(&band)) {
        let text = item.text().unwrap_or_default().trim();
        match item.attribute("role") {
            Some("scale") => header.scale = parse_number(text).unwrap_or(1.0),
            Some("offset") => header.offset = parse_number(text).unwrap_or(0.0),
            Some("unittype") if !text.is_empty() => header.height_unit = Some(text.into()),
            _ => {}
        }
    }
}
