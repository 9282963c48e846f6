//! Reads the assets of the types `lines` and `polygons`, from a GIS file or from a list of points.

use super::{AssetReader, cannot_use, read_points};
use crate::assets::{
    Crs, LayerLines, Line, Lines, Polygons, Selection, Shape, WidthRule, orient_listed_rings, project_lines,
    read_features,
};
use crate::graph::document::{Data, Item};
use crate::graph::source::Problem;

/// The keys that choose among a file's features.
const FILE_KEYS: [&str; 4] = ["widths", "keep", "drop", "layer"];
const UNITS: [(&str, Units); 3] = [("degrees", Units::Degrees), ("metres", Units::Metres), ("meters", Units::Metres)];

#[derive(Clone, Copy, PartialEq)]
enum Units {
    /// Longitude and latitude, which `[geo]` projects to x and z.
    Degrees,
    Metres,
}

impl AssetReader<'_> {
    pub(super) fn read_lines(&mut self, table: &Item) -> Result<Lines, Problem> {
        table.allow_only_keys(&["type", "path", "points", "units", "width", "widths", "keep", "drop", "layer"])?;
        let lines = self.read_shapes(table, Shape::Line)?;
        Lines::new(lines).map_err(|message| table.problem(message))
    }

    pub(super) fn read_polygons(&mut self, table: &Item) -> Result<Polygons, Problem> {
        table.allow_only_keys(&["type", "path", "points", "units", "keep", "drop", "layer"])?;
        let rings = self.read_shapes(table, Shape::Polygon)?;
        Polygons::new(&rings).map_err(|message| table.problem(message))
    }

    /// An asset's lines or rings, in x and z.
    fn read_shapes(&mut self, table: &Item, shape: Shape) -> Result<Vec<Line>, Problem> {
        let units = table.optional("units", |item| item.word(&UNITS))?;
        let selection = Selection {
            shape,
            layer: table.optional("layer", Item::text)?.map(String::from),
            width: table.optional("width", read_width)?.unwrap_or(0.0),
            widths: table.optional("widths", read_widths)?.unwrap_or_default(),
            keep: table.optional("keep", read_property_filter)?.unwrap_or_default(),
            drop: table.optional("drop", read_property_filter)?.unwrap_or_default(),
        };

        let (layers, units) = match (table.get("path"), table.get("points")) {
            (Some(path), None) => {
                let mut warnings = Vec::new();
                let layers = read_features(&mut self.files, path.text()?, &selection, &mut warnings);
                self.warn(path, warnings);
                (layers.map_err(cannot_use(path))?, units.unwrap_or(Units::Degrees))
            }
            (None, Some(points)) => {
                refuse_file_keys(table)?;
                let mut lines = read_inline_lines(points, selection.width)?;
                if shape == Shape::Polygon {
                    orient_listed_rings(&mut lines);
                }
                (vec![LayerLines { crs: None, lines }], units.unwrap_or(Units::Metres))
            }
            _ => return Err(table.problem(format!("{}s take either `path` or `points`; give one", shape.name()))),
        };

        let mut all_lines = Vec::new();
        let mut is_geographic = false;
        for LayerLines { crs, mut lines } in layers {
            // Under [geo], a file's own CRS outranks `units`.
            let crs = match units {
                Units::Degrees => Some(crs.unwrap_or(Crs::DEGREES)),
                Units::Metres => crs.filter(|_| self.geo.is_some()),
            };
            if let Some(crs) = crs {
                project_lines(&mut lines, &crs, self.geo.as_ref()).map_err(|message| table.problem(message))?;
                is_geographic = true;
            }
            all_lines.append(&mut lines);
        }
        if is_geographic {
            self.warn_if_far(table, all_lines.iter().flat_map(|line| line.points.iter().copied()));
        }
        Ok(all_lines)
    }
}

fn refuse_file_keys(table: &Item) -> Result<(), Problem> {
    for key in FILE_KEYS {
        if table.get(key).is_some() {
            return Err(table.problem(format!("`{key}` reads a file's properties, and `points` have none")));
        }
    }
    Ok(())
}

/// Reads lines that the graph file lists point by point.
fn read_inline_lines(list: &Item, width: f64) -> Result<Vec<Line>, Problem> {
    let mut lines = Vec::new();
    for line in list.list()? {
        match read_points(line) {
            Ok(points) if !points.is_empty() => lines.push(Line { points, width }),
            _ => {
                return Err(
                    line.problem("each line or ring is a list of points, so that the whole is [[[x, z], …], …]")
                );
            }
        }
    }
    if lines.is_empty() {
        return Err(list.problem("there is no line or ring here; give at least one"));
    }
    Ok(lines)
}

fn read_width(item: &Item) -> Result<f64, Problem> {
    let width = item.number()?;
    if width < 0.0 {
        return Err(item.expected("a width of 0 or more"));
    }
    Ok(width)
}

/// Reads a table such as `{ highway = { primary = 12, track = 3 } }`.
fn read_widths(table: &Item) -> Result<Vec<WidthRule>, Problem> {
    let mut widths = Vec::new();
    for property in table.entries()? {
        for value in property.item.entries()? {
            let width = read_width(&value.item)?;
            widths.push(WidthRule { property: property.key.clone(), value: value.key.clone(), width });
        }
    }
    // A feature takes the first width that fits it. With the widest first, the order of the keys does not matter.
    widths.sort_by(|a, b| b.width.total_cmp(&a.width));
    Ok(widths)
}

/// Reads a table such as `{ highway = ["path", "track"], lanes = 2 }`, as each property with its values.
fn read_property_filter(table: &Item) -> Result<Vec<(String, Vec<String>)>, Problem> {
    let mut filter = Vec::new();
    for property in table.entries()? {
        let items = property.item.one_or_many();
        let values = items.iter().map(read_property_value).collect::<Result<_, _>>()?;
        filter.push((property.key.clone(), values));
    }
    Ok(filter)
}

/// Reads a property's value as text, which is how values are compared.
fn read_property_value(item: &Item) -> Result<String, Problem> {
    match &item.data {
        Data::Number { value, .. } => Ok(value.to_string()),
        Data::Flag(flag) => Ok(flag.to_string()),
        _ => Ok(item.text()?.into()),
    }
}
