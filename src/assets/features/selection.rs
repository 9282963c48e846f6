//! Picks features by their properties, and gives their lines widths.

use super::{Feature, Layer, LayerLines};
use crate::assets::Line;
use serde_json::Value;
use std::collections::BTreeSet;

/// Pairs of a property's name and some values. A feature matches if one of the properties has one of its values.
pub type PropertyFilter = Vec<(String, Vec<String>)>;

/// The width in metres of the features whose `property` has a `value`.
pub struct WidthRule {
    pub property: String,
    pub value: String,
    pub width: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Line,
    Polygon,
}

impl Shape {
    pub fn name(self) -> &'static str {
        match self {
            Self::Line => "line",
            Self::Polygon => "polygon",
        }
    }

    fn other(self) -> Self {
        match self {
            Self::Line => Self::Polygon,
            Self::Polygon => Self::Line,
        }
    }
}

/// Which of a file's features to read, and their widths in metres.
pub struct Selection {
    pub shape: Shape,
    /// The name of the one layer to read. By default, all are.
    pub layer: Option<String>,
    /// The width of a feature that `widths` does not cover.
    pub width: f64,
    /// A feature takes the width of the first rule that it matches.
    pub widths: Vec<WidthRule>,
    /// Unless this is empty, only the features that match it are read.
    pub keep: PropertyFilter,
    /// The features that match this are left out, even if they match `keep`.
    pub drop: PropertyFilter,
}

impl Selection {
    /// The names of all the properties that it looks at.
    pub(super) fn properties(&self) -> BTreeSet<&str> {
        let in_filters = self.keep.iter().chain(&self.drop).map(|(property, _)| property.as_str());
        let in_widths = self.widths.iter().map(|rule| rule.property.as_str());
        in_filters.chain(in_widths).collect()
    }

    /// The selected lines of each layer that has any.
    pub(super) fn apply(&self, layers: Vec<Layer>, warnings: &mut Vec<String>) -> Result<Vec<LayerLines>, String> {
        let all_features = || layers.iter().flat_map(|layer| &layer.features);
        let feature_count = all_features().count();
        for property in self.properties() {
            if !all_features().any(|feature| feature.properties.contains_key(property)) {
                warnings.push(format!("none of its features has the property `{}`", property.escape_debug()));
            }
        }

        let mut selected = Vec::new();
        let mut layer_names = Vec::new();
        // The number of selected features that lack the shape, and whether any of those has the other shape.
        let mut skipped = 0;
        let mut has_other_shape = false;
        for layer in layers {
            let mut lines = Vec::new();
            for feature in layer.features.into_iter().filter(|feature| self.selects(feature)) {
                let width = self.width_of(&feature);
                let (wanted, other) = match self.shape {
                    Shape::Line => (feature.lines, feature.rings),
                    Shape::Polygon => (feature.rings, feature.lines),
                };
                if wanted.is_empty() {
                    skipped += 1;
                    has_other_shape |= !other.is_empty();
                }
                lines.extend(wanted.into_iter().map(|points| Line { points, width }));
            }
            if !lines.is_empty() {
                selected.push(LayerLines { crs: layer.crs, lines });
                layer_names.extend(layer.name.map(|name| format!("`{}`", name.escape_debug())));
            }
        }

        let shape = self.shape.name();
        let other = self.shape.other().name();
        let other_hint =
            if has_other_shape { format!("; a `{other}s` asset reads its {other}s") } else { String::new() };
        if selected.is_empty() {
            let filter_hint = if skipped < feature_count { "; check `keep` and `drop`" } else { "" };
            return Err(format!("none of its {feature_count} features is a {shape} to use{filter_hint}{other_hint}"));
        }
        if skipped > 0 {
            warnings.push(format!("skipped {skipped} of its features, which are not {shape}s{other_hint}"));
        }
        if layer_names.len() > 1 {
            warnings.push(format!("its layers {} are all read; `layer` picks one", layer_names.join(", ")));
        }
        Ok(selected)
    }

    fn selects(&self, feature: &Feature) -> bool {
        let is_included = self.keep.is_empty() || matches_filter(feature, &self.keep);
        is_included && !matches_filter(feature, &self.drop)
    }

    fn width_of(&self, feature: &Feature) -> f64 {
        let rule = self.widths.iter().find(|rule| has_value(feature, &rule.property, &rule.value));
        rule.map_or(self.width, |rule| rule.width)
    }
}

fn matches_filter(feature: &Feature, filter: &PropertyFilter) -> bool {
    filter.iter().any(|(property, values)| values.iter().any(|value| has_value(feature, property, value)))
}

/// Whether a feature's property has a value. Exports write `"lanes": 2` and `"lanes": "2"` alike, so the value comes as
/// text, and is parsed as whichever type the property has.
fn has_value(feature: &Feature, property: &str, value: &str) -> bool {
    match feature.properties.get(property) {
        Some(Value::String(text)) => text == value,
        Some(Value::Number(number)) => match value.parse::<bool>() {
            Ok(flag) => feature.has_numbers_for_flags && number.as_f64() == Some(flag.into()),
            Err(_) => value.parse().ok() == number.as_f64(),
        },
        Some(Value::Bool(flag)) => value.parse() == Ok(*flag),
        _ => false,
    }
}
