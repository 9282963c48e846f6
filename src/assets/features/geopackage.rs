//! Reads a GeoPackage: an SQLite database with a table for each layer, and a row for each feature.
//!
//! A feature's shapes are one blob: a header, and then *WKB*, the well-known binary form of a geometry.
//!
//! ```text
//! "GP"   version   flags   CRS's ID   a bounding box, whose size is in the flags   WKB
//! 2      1         1       4          0, 32, 48 or 64 bytes
//! ```

use super::{Feature, Layer, Selection, Shape};
use crate::assets::files::{FileReader, OpenFile, damaged};
use crate::assets::geo::Crs;
use crate::error::suggest;
use geo_traits::{
    CoordTrait, GeometryCollectionTrait, GeometryTrait, GeometryType, LineStringTrait, MultiLineStringTrait,
    MultiPolygonTrait, PolygonTrait,
};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, MAIN_DB};
use serde_json::Value;
use std::io::Read;

const SQLITE_SIGNATURE: &[u8] = b"SQLite format 3\0";
/// The two bytes of SQLite's header that are 2 if the file has a write-ahead log, and otherwise 1.
const JOURNAL_MODE_BYTES: std::ops::Range<usize> = 18..20;
const HEADER_BYTES: usize = 8;
/// The size of the bounding box, for each value of bits 1 to 3 of the flags.
const BOX_BYTES: [usize; 5] = [0, 32, 48, 48, 64];

/// It lists only tables, since a view is a query that might never end.
const LIST_LAYERS: &str = "
    SELECT columns.table_name, columns.column_name, systems.organization, systems.organization_coordsys_id,
        systems.definition, columns.srs_id
    FROM gpkg_geometry_columns AS columns
    JOIN sqlite_master ON sqlite_master.type = 'table' AND sqlite_master.name = columns.table_name COLLATE NOCASE
    LEFT JOIN gpkg_spatial_ref_sys AS systems ON systems.srs_id = columns.srs_id
    ORDER BY columns.table_name";
const COUNT_CATALOG_TABLES: &str = "
    SELECT count(*) FROM sqlite_master
    WHERE type = 'table' AND name IN ('gpkg_geometry_columns', 'gpkg_spatial_ref_sys')";

/// A row of [`LIST_LAYERS`].
struct LayerTable {
    name: String,
    geometry_column: String,
    crs: Option<Crs>,
}

pub fn read(
    file: OpenFile,
    reader: &mut FileReader,
    path: &str,
    selection: &Selection,
    warnings: &mut Vec<String>,
) -> Result<Vec<Layer>, String> {
    if let Some(mut log) = reader.open_sidecar(path, path, "-wal")?
        && log.size()? > 0
    {
        warnings.push("another program has it open, and its latest changes are not read until that closes it".into());
    }
    let database = open(file)?;
    let mut tables = list_layers(&database).map_err(damaged)?;
    if let Some(name) = &selection.layer {
        if !tables.iter().any(|table| table.name == *name) {
            let hint = suggest(name, tables.iter().map(|table| table.name.as_str()));
            return Err(format!("it has no layer `{}`{hint}", name.escape_debug()));
        }
        tables.retain(|table| table.name == *name);
    }
    tables.into_iter().map(|table| read_layer(&database, table, selection)).collect()
}

/// Opens a copy in memory, since the file may be in a world, and nothing may be written beside it.
fn open(mut file: OpenFile) -> Result<Connection, String> {
    let size = file.size()? as usize;
    let mut header = [0; JOURNAL_MODE_BYTES.end];
    if file.read_exact(&mut header).is_err() || !header.starts_with(SQLITE_SIGNATURE) {
        return Err("it is not a GeoPackage".into());
    }
    // A database in memory cannot have a write-ahead log.
    header[JOURNAL_MODE_BYTES].fill(1);
    let mut database = Connection::open_in_memory().map_err(|error| error.to_string())?;
    database.deserialize_read_exact(MAIN_DB, header.chain(file), size, true).map_err(damaged)?;
    Ok(database)
}

fn list_layers(database: &Connection) -> rusqlite::Result<Vec<LayerTable>> {
    // A GeoPackage that holds only images has no table of geometry columns.
    if database.query_row(COUNT_CATALOG_TABLES, (), |row| row.get::<_, i64>(0))? < 2 {
        return Ok(Vec::new());
    }
    let mut query = database.prepare(LIST_LAYERS)?;
    let tables = query.query_map((), |row| {
        let organization: Option<String> = row.get(2)?;
        let definition: Option<String> = row.get(4)?;
        // The IDs 0 and -1 stand for an undefined CRS. So does the `LOCAL_CS` that GDAL writes for one.
        let is_undefined =
            row.get::<_, i64>(5)? <= 0 || definition.as_ref().is_some_and(|text| text.starts_with("LOCAL_CS"));
        let crs = match organization {
            _ if is_undefined => None,
            Some(name) if name.eq_ignore_ascii_case("EPSG") => Some(Crs::Epsg(row.get(3)?)),
            _ => definition.map(|text| Crs::parse(&text)),
        };
        Ok(LayerTable { name: row.get(0)?, geometry_column: row.get(1)?, crs })
    })?;
    tables.collect()
}

fn read_layer(database: &Connection, table: LayerTable, selection: &Selection) -> Result<Layer, String> {
    let quoted_name = table.name.replace('"', "\"\"");
    let mut query = database.prepare(&format!("SELECT * FROM \"{quoted_name}\"")).map_err(damaged)?;
    let geometry_column = query.column_index(&table.geometry_column).map_err(damaged)?;
    let wanted = selection.properties().into_iter();
    let columns: Vec<(&str, usize)> = wanted.filter_map(|name| Some((name, query.column_index(name).ok()?))).collect();

    let mut features = Vec::new();
    let mut rows = query.query(()).map_err(damaged)?;
    while let Some(row) = rows.next().map_err(damaged)? {
        let mut feature = Feature { has_numbers_for_flags: true, ..Feature::default() };
        if let ValueRef::Blob(blob) = row.get_ref(geometry_column).map_err(damaged)? {
            add_blob(&mut feature, blob, selection.shape)?;
        }
        for &(name, column) in &columns {
            let value = match row.get_ref(column).map_err(damaged)? {
                ValueRef::Integer(number) => number.into(),
                ValueRef::Real(number) => number.into(),
                ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
                ValueRef::Null | ValueRef::Blob(_) => Value::Null,
            };
            feature.properties.insert(name.into(), value);
        }
        features.push(feature);
    }
    Ok(Layer { name: Some(table.name), crs: table.crs, features })
}

fn add_blob(feature: &mut Feature, blob: &[u8], wanted: Shape) -> Result<(), String> {
    let wkb = match blob {
        [b'G', b'P', _, flags, ..] => {
            BOX_BYTES.get(usize::from(flags >> 1 & 7)).and_then(|box_bytes| blob.get(HEADER_BYTES + box_bytes..))
        }
        _ => None,
    };
    let wkb = wkb.ok_or_else(|| damaged("a geometry has no header"))?;
    match curved_shape(wkb) {
        None => add_shapes(feature, &wkb::reader::read_wkb(wkb).map_err(damaged)?),
        Some(shape) if shape == wanted => {
            let remedy = "`ogr2ogr -nlt CONVERT_TO_LINEAR OUT.gpkg IN` converts them";
            return Err(format!("its geometries are of types that may hold arcs, which are not supported; {remedy}"));
        }
        Some(_) => {}
    }
    Ok(())
}

/// The shape of a geometry, if it is of a type that may hold arcs.
fn curved_shape(wkb: &[u8]) -> Option<Shape> {
    // WKB starts with 1 if it is little-endian, and then has its type. The thousands stand for altitudes and measures.
    let &[is_little_endian, type_bytes @ ..] = wkb.first_chunk::<5>()?;
    let code = if is_little_endian == 1 { u32::from_le_bytes(type_bytes) } else { u32::from_be_bytes(type_bytes) };
    match code % 1000 {
        // A circular string, a compound curve and a multi-curve.
        8 | 9 | 11 => Some(Shape::Line),
        // A curve polygon and a multi-surface.
        10 | 12 => Some(Shape::Polygon),
        _ => None,
    }
}

fn add_shapes(feature: &mut Feature, geometry: &wkb::reader::Wkb) {
    match geometry.as_type() {
        GeometryType::LineString(line) => feature.add_line(points(line)),
        GeometryType::MultiLineString(lines) => {
            for line in lines.line_strings() {
                feature.add_line(points(&line));
            }
        }
        GeometryType::Polygon(polygon) => add_polygon(feature, polygon),
        GeometryType::MultiPolygon(polygons) => {
            for polygon in polygons.polygons() {
                add_polygon(feature, &polygon);
            }
        }
        GeometryType::GeometryCollection(parts) => {
            for part in parts.geometries() {
                add_shapes(feature, part);
            }
        }
        _ => {}
    }
}

fn add_polygon(feature: &mut Feature, polygon: &impl PolygonTrait<T = f64>) {
    if let Some(outline) = polygon.exterior() {
        feature.add_ring(points(&outline), false);
    }
    for hole in polygon.interiors() {
        feature.add_ring(points(&hole), true);
    }
}

fn points(line: &impl LineStringTrait<T = f64>) -> Vec<[f64; 2]> {
    line.coords().map(|point| [point.x(), point.y()]).collect()
}
