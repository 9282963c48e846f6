//! Reads a shapefile, which is several files with one name.
//!
//! | file | holds | is read |
//! |---|---|---|
//! | `.shp` | the shapes | always |
//! | `.shx` | where each shape starts, which matters after a shape has been edited | if it is there |
//! | `.prj` | the CRS | if it is there |
//! | `.dbf` | a record for each shape: its properties, and whether it has been deleted | if it is there |
//! | `.cpg` | the encoding of the properties' text | if properties are needed |

use super::{Feature, Layer, Selection};
use crate::assets::files::{FileReader, OpenFile, damaged, sidecar_error, split_extension};
use crate::assets::geo::Crs;
use serde_json::Value;
use shapefile::dbase::encoding::DynEncoding;
use shapefile::dbase::{self, FieldIndex, FieldValue};
use shapefile::record::traits::HasXY;
use shapefile::{PolygonRing, Shape, ShapeReader};

/// The byte of a `.dbf` file that names its text's encoding.
const CODE_PAGE_BYTE: usize = 29;
/// Its value for the writer's own encoding, which GDAL writes by default and takes as Western European.
const ANSI_CODE_PAGE: u8 = 0x57;

pub fn read(file: OpenFile, reader: &mut FileReader, path: &str, selection: &Selection) -> Result<Layer, String> {
    let (stem, _) = split_extension(path);
    let mut shapes = match reader.open_sidecar(path, stem, ".shx")? {
        Some(index) => ShapeReader::with_shx(file, index).map_err(damaged)?,
        None => ShapeReader::new(file).map_err(damaged)?,
    };
    let mut features = Vec::new();
    for shape in shapes.iter_shapes() {
        features.push(convert(&shape.map_err(damaged)?));
    }

    let needs_properties = !selection.properties().is_empty();
    match reader.open_sidecar(path, stem, ".dbf")? {
        Some(table) => {
            let encoding = if needs_properties { reader.read_sidecar(path, stem, ".cpg")? } else { None };
            features =
                join_records(features, table, encoding, selection).map_err(|cause| sidecar_error(".dbf", cause))?;
        }
        None if needs_properties => return Err("its properties are in a .dbf file, which is missing".into()),
        None => {}
    }
    let crs = reader.read_sidecar(path, stem, ".prj")?.map(|text| Crs::parse(&text));
    Ok(Layer { name: None, crs, features })
}

fn convert(shape: &Shape) -> Feature {
    let mut feature = Feature { has_numbers_for_flags: true, ..Feature::default() };
    match shape {
        Shape::Polyline(line) => add_lines(&mut feature, line.parts()),
        Shape::PolylineM(line) => add_lines(&mut feature, line.parts()),
        Shape::PolylineZ(line) => add_lines(&mut feature, line.parts()),
        Shape::Polygon(polygon) => add_rings(&mut feature, polygon.rings()),
        Shape::PolygonM(polygon) => add_rings(&mut feature, polygon.rings()),
        Shape::PolygonZ(polygon) => add_rings(&mut feature, polygon.rings()),
        _ => {}
    }
    feature
}

fn add_lines(feature: &mut Feature, parts: &[Vec<impl HasXY>]) {
    for part in parts {
        feature.add_line(pairs(part));
    }
}

fn add_rings(feature: &mut Feature, rings: &[PolygonRing<impl HasXY>]) {
    // Some writers wind a lone ring the wrong way, which would make it a hole in nothing.
    let has_outer_ring = rings.iter().any(|ring| matches!(ring, PolygonRing::Outer(_)));
    for ring in rings {
        feature.add_ring(pairs(ring.points()), has_outer_ring && matches!(ring, PolygonRing::Inner(_)));
    }
}

fn pairs(points: &[impl HasXY]) -> Vec<[f64; 2]> {
    points.iter().map(|point| [point.x(), point.y()]).collect()
}

/// Gives each feature its record's properties, and leaves out those whose record is deleted.
fn join_records(
    features: Vec<Feature>,
    mut table: OpenFile,
    encoding_name: Option<String>,
    selection: &Selection,
) -> Result<Vec<Feature>, String> {
    let describe = |error: dbase::Error| error.to_string();
    let wanted = selection.properties();
    let is_ansi = table.fill_buf().is_ok_and(|header| header.get(CODE_PAGE_BYTE) == Some(&ANSI_CODE_PAGE));
    let encoding_name = encoding_name.or(is_ansi.then(|| "1252".into()));
    let table = match encoding_name.and_then(|name| DynEncoding::from_name(&name)) {
        Some(encoding) => dbase::File::open_with_encoding(table, encoding),
        None if wanted.is_empty() => dbase::File::open_with_encoding(table, dbase::UnicodeLossy),
        None => dbase::File::open(table),
    };
    let mut table = table.map_err(describe)?;
    if table.num_records() != features.len() {
        return Err(format!("it has {} records for {} shapes", table.num_records(), features.len()));
    }
    let fields: Vec<(&str, FieldIndex)> =
        wanted.into_iter().filter_map(|name| Some((name, table.field_index(name)?))).collect();

    let mut kept = Vec::new();
    for (index, mut feature) in features.into_iter().enumerate() {
        let mut record = table.record(index).expect("the table has a record for each feature");
        if record.is_deleted().map_err(describe)? {
            continue;
        }
        for &(name, field) in &fields {
            feature.properties.insert(name.into(), to_json(record.read_field(field).map_err(describe)?));
        }
        kept.push(feature);
    }
    Ok(kept)
}

fn to_json(value: FieldValue) -> Value {
    match value {
        FieldValue::Character(text) => text.into(),
        FieldValue::Memo(text) => text.into(),
        FieldValue::Logical(flag) => flag.into(),
        FieldValue::Numeric(number) => number.into(),
        // The file has it as text. Widening an f32 directly would turn 0.1 into 0.10000000149.
        FieldValue::Float(number) => number.and_then(|number| number.to_string().parse::<f64>().ok()).into(),
        FieldValue::Integer(number) => number.into(),
        FieldValue::Currency(number) | FieldValue::Double(number) => number.into(),
        FieldValue::Date(_) | FieldValue::DateTime(_) => Value::Null,
    }
}
