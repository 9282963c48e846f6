//! Reads GeoJSON: one object, or a sequence of them, as in a file with one feature to a line.

use super::{Feature, Layer, Selection};
use crate::assets::geo::Crs;
use geojson::{GeoJson, Geometry, GeometryValue, JsonObject, Position};
use std::collections::BTreeSet;

/// RFC 8142 puts this character before each object of a sequence.
const RECORD_SEPARATOR: char = '\u{1e}';

pub fn read(text: &str, selection: &Selection) -> Result<Vec<Layer>, String> {
    let properties = selection.properties();
    let mut layers: Vec<Layer> = Vec::new();
    for record in text.trim_start_matches('\u{feff}').split(RECORD_SEPARATOR) {
        for object in serde_json::Deserializer::from_str(record).into_iter() {
            let (crs, features) = match object.map_err(|error| format!("it is not valid GeoJSON ({error})"))? {
                GeoJson::FeatureCollection(collection) => (crs_in(&collection.foreign_members), collection.features),
                GeoJson::Feature(feature) => (crs_in(&feature.foreign_members), vec![feature]),
                GeoJson::Geometry(geometry) => (crs_in(&geometry.foreign_members), vec![geometry.into()]),
            };
            let features = features.into_iter().map(|feature| convert(feature, &properties));
            match layers.last_mut() {
                Some(layer) if layer.crs == crs => layer.features.extend(features),
                _ => layers.push(Layer { name: None, crs, features: features.collect() }),
            }
        }
    }
    if layers.is_empty() {
        return Err("it is empty".into());
    }
    Ok(layers)
}

/// Reads the `crs` member of GeoJSON's first version, which GIS programs still write.
fn crs_in(members: &Option<JsonObject>) -> Option<Crs> {
    let crs = members.as_ref()?.get("crs").filter(|crs| !crs.is_null())?;
    let properties = &crs["properties"];
    let name = [crs, &properties["name"], &properties["urn"], &properties["code"], &properties["href"]]
        .into_iter()
        .find_map(|field| field.as_str().map(String::from).or(field.as_u64().map(|code| code.to_string())));
    let name = name.unwrap_or_else(|| crs.to_string());
    (!name.trim().is_empty()).then(|| Crs::parse(&name))
}

fn convert(source: geojson::Feature, wanted_properties: &BTreeSet<&str>) -> Feature {
    let mut feature = Feature { properties: source.properties.unwrap_or_default(), ..Feature::default() };
    feature.properties.retain(|name, _| wanted_properties.contains(name.as_str()));
    if let Some(geometry) = &source.geometry {
        add_shapes(&mut feature, geometry);
    }
    feature
}

fn add_shapes(feature: &mut Feature, geometry: &Geometry) {
    let (lines, polygons): (&[_], &[_]) = match &geometry.value {
        GeometryValue::LineString { coordinates } => (std::slice::from_ref(coordinates), &[]),
        GeometryValue::MultiLineString { coordinates } => (coordinates, &[]),
        GeometryValue::Polygon { coordinates } => (&[], std::slice::from_ref(coordinates)),
        GeometryValue::MultiPolygon { coordinates } => (&[], coordinates),
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => return,
        GeometryValue::GeometryCollection { geometries } => {
            for part in geometries {
                add_shapes(feature, part);
            }
            return;
        }
    };
    for line in lines {
        feature.add_line(points(line));
    }
    for (index, ring) in polygons.iter().flat_map(|rings| rings.iter().enumerate()) {
        feature.add_ring(points(ring), index > 0);
    }
}

/// A third coordinate is an altitude, and is dropped.
fn points(positions: &[Position]) -> Vec<[f64; 2]> {
    positions.iter().filter_map(|position| position.as_slice().first_chunk().copied()).collect()
}
