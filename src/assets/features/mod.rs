//! Reads lines and polygons from GIS files.
//!
//! A file holds one or more *layers*, each a list of *features* in one CRS. A feature has some shapes, and *properties*
//! that decide whether it is read and how wide its lines are. A polygon is an outer *ring*, and a ring for each hole.

mod geojson;
#[cfg(feature = "gis")]
mod geopackage;
mod selection;
#[cfg(feature = "gis")]
mod shapefile;

pub use selection::{Selection, Shape, WidthRule};

use super::Line;
use super::files::{FileReader, OpenFile, refuse_archive, split_extension};
use super::geo::{Crs, Geo, Reprojection, check_degrees, too_far};
use super::placement::middle_of;
use super::polygons::orient_ring;
use glam::DVec2;
use serde_json::{Map, Value};

const MAX_FILE_BYTES: u64 = 1 << 30;

/// The selected lines or rings of one layer, in the file's own coordinates.
pub struct LayerLines {
    pub crs: Option<Crs>,
    pub lines: Vec<Line>,
}

struct Layer {
    /// Its name, in a file that may have several.
    name: Option<String>,
    crs: Option<Crs>,
    features: Vec<Feature>,
}

#[derive(Default)]
struct Feature {
    /// Those of its properties that the selection looks at.
    properties: Map<String, Value>,
    /// Whether its format stores true and false as 1 and 0.
    has_numbers_for_flags: bool,
    lines: Vec<Vec<[f64; 2]>>,
    rings: Vec<Vec<[f64; 2]>>,
}

impl Feature {
    fn add_line(&mut self, points: Vec<[f64; 2]>) {
        if !points.is_empty() {
            self.lines.push(points);
        }
    }

    fn add_ring(&mut self, mut points: Vec<[f64; 2]>, is_hole: bool) {
        if !points.is_empty() {
            orient_ring(&mut points, is_hole);
            self.rings.push(points);
        }
    }
}

/// Reads the shapes that a selection picks from a file, and adds to `warnings` what it left out.
pub fn read_features(
    reader: &mut FileReader,
    path: &str,
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<Vec<LayerLines>, String> {
    let mut file = reader.open(path)?;
    if file.size()? > MAX_FILE_BYTES {
        return Err("it is past the limit of 1 GiB for a file of lines or polygons".into());
    }
    let (_, extension) = split_extension(path);
    if selection.layer.is_some() && extension != "gpkg" {
        return Err("`layer` is only for a GeoPackage".into());
    }
    let layers = match extension.as_str() {
        #[cfg(feature = "gis")]
        "shp" => vec![shapefile::read(file, reader, path, selection)?],
        #[cfg(feature = "gis")]
        "gpkg" => geopackage::read(file, reader, path, selection, warnings)?,
        #[cfg(not(feature = "gis"))]
        "shp" | "gpkg" => return Err("landform was built without its `gis` feature, so it reads only GeoJSON".into()),
        _ => geojson::read(&read_text(file, &extension)?, selection)?,
    };
    selection.apply(layers, warnings)
}

/// The text of what should be GeoJSON. If it starts with no brace, the error names the format of its extension.
fn read_text(mut file: OpenFile, extension: &str) -> Result<String, String> {
    let start = file.fill_buf().map_err(|error| error.to_string())?;
    if !start.iter().take(16).any(|&byte| byte == b'{') {
        refuse_archive(extension)?;
        match extension {
            "shx" | "dbf" | "prj" | "cpg" => return Err("it is a part of a shapefile; name the .shp file".into()),
            "kml" | "kmz" | "gpx" | "gml" | "osm" | "pbf" | "fgb" | "parquet" => {
                return Err("this format is not supported; `ogr2ogr OUT.gpkg IN` converts it".into());
            }
            _ => {}
        }
    }
    let mut text = String::new();
    file.read_to_string(&mut text).map_err(|error| format!("{error}; save it as UTF-8"))?;
    Ok(text)
}

/// Turns some lines' coordinates into x and z.
pub fn project_lines(lines: &mut [Line], crs: &Crs, geo: Option<&Geo>) -> Result<(), String> {
    let points = || lines.iter().flat_map(|line| &line.points).map(|&point| DVec2::from(point));
    if *crs == Crs::DEGREES {
        let hint = "if they are on a map grid, name it with a .prj file or with \
                    `ogr2ogr -a_srs EPSG:… OUT.gpkg IN`; if they are the world's own x and z, say \
                    `units = \"metres\"`";
        points().try_for_each(check_degrees).map_err(|error| format!("{error}; {hint}"))?;
    }
    let Some(geo) = geo else {
        let middle = middle_of(points());
        let table = Geo::centred_on(crs, middle)?.to_toml();
        return Err(format!("these coordinates need a place on the Earth; add this to the graph:\n\n{table}"));
    };

    let remedy = "reproject the file with `ogr2ogr -t_srs EPSG:4326 OUT.gpkg IN`";
    let reprojection = Reprojection::new(crs, geo).map_err(|cause| format!("{cause}; {remedy}"))?;
    for point in lines.iter_mut().flat_map(|line| &mut line.points) {
        let in_file = DVec2::from(*point);
        *point = reprojection.to_world(in_file).ok_or_else(|| too_far(in_file))?.into();
    }
    Ok(())
}
