//! Reads lines from GeoJSON. A feature's properties decide whether it is read, and how wide its lines are.

use super::Line;
use geojson::{Feature, GeoJson, Geometry, GeometryValue, JsonValue};
use std::collections::BTreeSet;

/// Pairs of a property's name and some values. A feature matches if one of the properties has one of its values.
pub type PropertyFilter = Vec<(String, Vec<String>)>;

/// The width in metres of the features whose `property` has a `value`.
pub struct WidthRule {
    pub property: String,
    pub value: String,
    pub width: f64,
}

/// Which of a file's features to read, and their widths in metres.
#[derive(Default)]
pub struct LineReading {
    /// The width of a feature that `widths` does not cover.
    pub width: f64,
    /// A feature takes the width of the first rule that it matches.
    pub widths: Vec<WidthRule>,
    /// Unless this is empty, only the features that match it are read.
    pub keep: PropertyFilter,
    /// The features that match this are left out, even if they match `keep`.
    pub drop: PropertyFilter,
}

impl LineReading {
    fn selects(&self, feature: &Feature) -> bool {
        let is_included = self.keep.is_empty() || matches_filter(feature, &self.keep);
        is_included && !matches_filter(feature, &self.drop)
    }

    fn width_of(&self, feature: &Feature) -> f64 {
        for WidthRule { property, value, width } in &self.widths {
            if has_value(feature, property, value) {
                return *width;
            }
        }
        self.width
    }

    /// The names of all the properties that it looks at.
    fn properties(&self) -> BTreeSet<&String> {
        let in_filters = self.keep.iter().chain(&self.drop).map(|(property, _)| property);
        let in_widths = self.widths.iter().map(|rule| &rule.property);
        in_filters.chain(in_widths).collect()
    }
}

/// The lines of a GeoJSON file, in the file's own units, and any warnings.
pub fn read_lines(text: &str, reading: &LineReading) -> Result<(Vec<Line>, Vec<String>), String> {
    let features = match text.parse().map_err(|error| format!("it is not valid GeoJSON ({error})"))? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };

    let mut lines = Vec::new();
    // The number of selected features that hold no line.
    let mut skipped = 0;
    for feature in features.iter().filter(|feature| reading.selects(feature)) {
        let lines_before = lines.len();
        if let Some(geometry) = &feature.geometry {
            collect_lines(geometry, reading.width_of(feature), &mut lines);
        }
        if lines.len() == lines_before {
            skipped += 1;
        }
    }
    if lines.is_empty() {
        let were_some_filtered_out = skipped < features.len();
        let hint = if were_some_filtered_out { "; check `keep` and `drop`" } else { "" };
        return Err(format!("none of its {} features is a line to use{hint}", features.len()));
    }

    let mut warnings = Vec::new();
    for property in reading.properties() {
        if !features.iter().any(|feature| feature.contains_property(property)) {
            warnings.push(format!("none of its features has the property `{}`", property.escape_debug()));
        }
    }
    if skipped > 0 {
        warnings.push(format!("skipped {skipped} of its features, which are not lines"));
    }
    Ok((lines, warnings))
}

fn matches_filter(feature: &Feature, filter: &PropertyFilter) -> bool {
    filter.iter().any(|(property, values)| values.iter().any(|value| has_value(feature, property, value)))
}

/// Whether a feature's property has a value. Exports write `"lanes": 2` and `"lanes": "2"` alike, so the value comes as
/// text, and is parsed as whichever type the property has.
fn has_value(feature: &Feature, property: &str, value: &str) -> bool {
    match feature.properties.as_ref().and_then(|properties| properties.get(property)) {
        Some(JsonValue::String(text)) => text == value,
        Some(JsonValue::Number(number)) => value.parse().ok() == number.as_f64(),
        Some(JsonValue::Bool(flag)) => value.parse() == Ok(*flag),
        _ => false,
    }
}

/// Adds every line string within a geometry to `lines`. Points and polygons give none.
fn collect_lines(geometry: &Geometry, width: f64, lines: &mut Vec<Line>) {
    let line_strings = match &geometry.value {
        GeometryValue::LineString { coordinates } => std::slice::from_ref(coordinates),
        GeometryValue::MultiLineString { coordinates } => coordinates,
        GeometryValue::GeometryCollection { geometries } => {
            for part in geometries {
                collect_lines(part, width, lines);
            }
            return;
        }
        _ => return,
    };
    for positions in line_strings {
        // A third coordinate is an altitude, and is dropped.
        let points: Vec<[f64; 2]> =
            positions.iter().filter_map(|position| position.as_slice().first_chunk().copied()).collect();
        if !points.is_empty() {
            lines.push(Line { points, width });
        }
    }
}
