//! Reads lines from GeoJSON, choosing them and their widths by property.

use super::geo::check_degrees;
use super::{Geo, Line};
use geojson::{GeoJson, Geometry, GeometryValue, JsonObject, JsonValue};

/// Properties, each with the values that are looked for.
pub type Choice = Vec<(String, Vec<String>)>;

#[derive(Default)]
pub struct LineReading {
    pub width: f64,
    /// A property, a value of it and a width. The first that fits a feature counts.
    pub widths: Vec<(String, String, f64)>,
    /// If there are any, only features that fit one are read.
    pub keep: Choice,
    pub drop: Choice,
}

/// The lines in a file's own units, and warnings.
pub fn read_lines(text: &str, how: &LineReading) -> Result<(Vec<Line>, Vec<String>), String> {
    let features = match text.parse().map_err(|error| format!("it is not valid GeoJSON ({error})"))? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };
    let (mut lines, mut skipped) = (Vec::new(), 0);
    for feature in &features {
        let has = |property: &str, value: &str| has(feature.properties.as_ref(), property, value);
        let fits = |choice: &Choice| choice.iter().any(|(property, values)| values.iter().any(|v| has(property, v)));
        if fits(&how.drop) || !(how.keep.is_empty() || fits(&how.keep)) {
            continue;
        }
        let width = how.widths.iter().find(|(property, value, _)| has(property, value)).map_or(how.width, |w| w.2);
        let before = lines.len();
        if let Some(geometry) = &feature.geometry {
            collect(geometry, width, &mut lines);
        }
        skipped += usize::from(lines.len() == before);
    }
    if lines.is_empty() {
        let hint = if skipped < features.len() { "; check `keep` and `drop`" } else { "" };
        return Err(format!("none of its {} features is a line to use{hint}", features.len()));
    }
    let named = how
        .keep
        .iter()
        .chain(&how.drop)
        .map(|(property, _)| property)
        .chain(how.widths.iter().map(|(property, ..)| property));
    let absent: std::collections::BTreeSet<_> =
        named.filter(|property| !features.iter().any(|feature| feature.contains_property(property))).collect();
    let absent = absent
        .into_iter()
        .map(|property| format!("none of its features has the property `{}`", property.escape_debug()));
    Ok((
        lines,
        absent
            .chain((skipped > 0).then(|| format!("skipped {skipped} of its features, which are not lines")))
            .collect(),
    ))
}

/// Exports write `"lanes": 2` and `"lanes": "2"` alike, so values are compared as text.
fn has(properties: Option<&JsonObject>, property: &str, wanted: &str) -> bool {
    match properties.and_then(|properties| properties.get(property)) {
        Some(JsonValue::String(text)) => text == wanted,
        Some(JsonValue::Number(number)) => wanted.parse().ok() == number.as_f64(),
        Some(JsonValue::Bool(flag)) => wanted.parse() == Ok(*flag),
        _ => false,
    }
}

fn collect(geometry: &Geometry, width: f64, lines: &mut Vec<Line>) {
    let strings = match &geometry.value {
        GeometryValue::LineString { coordinates } => std::slice::from_ref(coordinates),
        GeometryValue::MultiLineString { coordinates } => coordinates,
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().for_each(|part| collect(part, width, lines));
        }
        _ => &[],
    };
    for string in strings {
        let points: Vec<_> = string.iter().filter_map(|point| point.as_slice().first_chunk().copied()).collect();
        lines.extend((!points.is_empty()).then_some(Line { points, width }));
    }
}

impl Line {
    /// Turns longitudes and latitudes into metres.
    pub fn project_all(lines: &mut [Line], geo: Option<&Geo>) -> Result<(), String> {
        let points = || lines.iter().flat_map(|line| &line.points);
        let hint = |error| format!("{error}; for lines in metres, say `units = \"metres\"`");
        points().try_for_each(|&point| check_degrees(point)).map_err(hint)?;
        let Some(geo) = geo else {
            let middle = |axis: usize| {
                let along = || points().map(|point| point[axis]);
                (along().fold(f64::MAX, f64::min) + along().fold(f64::MIN, f64::max)) / 2.0
            };
            let (longitude, latitude) = (middle(0), middle(1));
            let paste = format!("[geo]\norigin = [{longitude:.5}, {latitude:.5}]");
            return Err(format!("lines in degrees need a place on the Earth; add this to the graph:\n\n{paste}\n"));
        };
        let project = geo.projector()?;
        for point in lines.iter_mut().flat_map(|line| &mut line.points) {
            *point = project(*point)?;
        }
        Ok(())
    }
}
