//! Reads the files that lie beside an image and add to its header. The order of precedence is GDAL's.
//!
//! | beside `dem.png` | gives | counts |
//! |---|---|---|
//! | `dem.png.aux.xml`, GDAL's own | the grid, the CRS, no-data, scale, offset and unit | over the image's header |
//! | `dem.pgw`, `dem.pngw` or `dem.wld`, a *world file* | the grid | if there is no other |
//! | `dem.prj` | the CRS | if there is no other |
//! | `dem.png.json`, landform's own | the grid in the world, and the range of heights | unless there is a CRS |

use super::text::parse_number;
use super::{Frame, Header, PixelGrid};
use crate::assets::files::{FileReader, sidecar_error, split_extension};
use glam::{DMat2, DVec2};
use roxmltree::Node;

const AUXILIARY: &str = ".aux.xml";
/// The extensions of files that come with images, and are none themselves.
const SIDECAR_EXTENSIONS: [&str; 14] =
    ["prj", "wld", "tfw", "tifw", "tiffw", "pgw", "pngw", "jgw", "jpgw", "xml", "json", "ovr", "msk", "import"];
/// The greatest number in three bytes.
const MAX_PACKED: f64 = 16_777_215.0;

/// Whether a pattern for images should pass over this file.
pub fn is_sidecar(path: &str) -> bool {
    SIDECAR_EXTENSIONS.contains(&split_extension(path).1.as_str())
}

pub fn add_to_header(header: &mut Header, reader: &mut FileReader, path: &str) -> Result<(), String> {
    if let Some(xml) = reader.read_sidecar(path, path, AUXILIARY)? {
        add_auxiliary(header, &xml).map_err(|cause| sidecar_error(AUXILIARY, cause))?;
    }

    let (stem, extension) = split_extension(path);
    let first_and_last: String = extension.chars().take(1).chain(extension.chars().last()).collect();
    for ending in [format!(".{first_and_last}w"), format!(".{extension}w"), ".wld".into()] {
        if header.grid.is_none()
            && let Some(text) = reader.read_sidecar(path, stem, &ending)?
        {
            let grid = parse_world_file(&text).ok_or_else(|| sidecar_error(&ending, "it must hold six numbers"))?;
            header.grid = Some(grid);
        }
    }

    if header.grid.is_some()
        && header.frame == Frame::Unnamed
        && let Some(text) = reader.read_sidecar(path, stem, ".prj")?
    {
        header.set_crs(&text);
    }
    Ok(())
}

/// A world file has the step to the next column, the step to the next row, and the first pixel's centre.
fn parse_world_file(text: &str) -> Option<PixelGrid> {
    let numbers: Vec<f64> = text.split_whitespace().take(6).map(parse_number).collect::<Option<_>>()?;
    let (steps, first_centre) = numbers.split_first_chunk()?;
    Some(PixelGrid { first_centre: DVec2::from(*first_centre.first_chunk()?), steps: DMat2::from_cols_array(steps) })
}

fn add_auxiliary(header: &mut Header, xml: &str) -> Result<(), String> {
    let document = roxmltree::Document::parse(xml).map_err(|error| error.to_string())?;
    let dataset = document.root_element();
    if let Some(text) = text_of_child(dataset, "SRS") {
        header.set_crs(text);
    }
    if let Some(text) = text_of_child(dataset, "GeoTransform") {
        let numbers: Option<Vec<f64>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
        let Some(&[east, east_per_column, east_per_row, north, north_per_column, north_per_row]) = numbers.as_deref()
        else {
            return Err("its GeoTransform must hold six numbers".into());
        };
        let steps = DMat2::from_cols_array(&[east_per_column, north_per_column, east_per_row, north_per_row]);
        header.grid = Some(PixelGrid::from_corner(DVec2::new(east, north), steps));
    }
    header.has_control_points |= dataset.children().any(|child| child.has_tag_name("GCPList"));

    let band_number = (header.band + 1).to_string();
    let is_band = |node: &Node| node.has_tag_name("PAMRasterBand") && node.attribute("band") == Some(&band_number);
    if let Some(band) = dataset.children().find(is_band) {
        let number = |name| text_of_child(band, name).and_then(parse_number);
        header.no_data = number("NoDataValue").or(header.no_data);
        header.scale = number("Scale").unwrap_or(header.scale);
        header.offset = number("Offset").unwrap_or(header.offset);
        header.height_unit = text_of_child(band, "UnitType").map(String::from).or(header.height_unit.take());
    }
    Ok(())
}

fn text_of_child<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let text = parent.children().find(|child| child.has_tag_name(name))?.text()?.trim();
    (!text.is_empty()).then_some(text)
}

/// What the sidecar of a map that landform exported says. `export/heightmaps/sidecar.rs` writes it.
#[derive(serde::Deserialize)]
pub struct ExportedMap {
    pub size: [usize; 2],
    /// The x and z of the north-west pixel.
    origin: [f64; 2],
    spacing: f64,
    first_row: String,
    /// The values that the lowest and the highest unsigned pixel stand for.
    range: [f64; 2],
    /// What the map shows.
    map: String,
}

impl ExportedMap {
    /// A key that every sidecar of landform's has. It is found as text, so that a broken one is an error.
    const OWN_KEY: &str = "\"first_row\"";

    /// The sidecar of a file, unless it has none or that is another program's JSON.
    pub fn find(reader: &mut FileReader, path: &str) -> Result<Option<Self>, String> {
        let text = reader.read_sidecar(path, path, ".json")?;
        let Some(text) = text.filter(|text| text.contains(Self::OWN_KEY)) else { return Ok(None) };
        serde_json::from_str(&text).map(Some).map_err(|error| sidecar_error(".json", error))
    }

    pub fn add_to_header(&self, header: &mut Header) -> Result<(), String> {
        if self.map != "height" {
            return Err(format!("it is a map of `{}`, and not of heights", self.map.escape_debug()));
        }
        if self.size != header.size {
            return Err(sidecar_error(".json", format!("it is for {:?} pixels, not {:?}", self.size, header.size)));
        }

        if let Some(bits) = header.unsigned_bits {
            let [low, high] = self.range;
            header.is_packed = header.is_8_bit_rgb();
            let max_code = if header.is_packed { MAX_PACKED } else { f64::from(bits).exp2() - 1.0 };
            header.scale = (high - low) / max_code;
            header.offset = low;
        }

        if header.frame == Frame::Unnamed {
            let [x, z] = self.origin;
            let mut grid = PixelGrid::north_up(DVec2::new(x, -z), DVec2::splat(self.spacing));
            if self.first_row == "south" {
                grid.first_centre = grid.coordinates(DVec2::new(0.0, (self.size[1] - 1) as f64));
                grid.steps.y_axis = -grid.steps.y_axis;
            }
            header.grid = Some(grid);
            header.frame = Frame::World;
        }
        Ok(())
    }
}
