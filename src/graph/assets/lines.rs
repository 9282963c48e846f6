//! Reads the assets that give lines: the type `lines`, from GeoJSON or from a list of points, and the type `lsystem`.

use super::{AssetReader, read_points};
use crate::assets::{self, LSystem, Line, LineReading, Lines, WidthRule};
use crate::graph::document::{Data, Entry, Item};
use crate::graph::files::AssetFile;
use crate::graph::source::Problem;
use std::io::{Read, Seek, SeekFrom};

const MAX_GEOJSON_BYTES: u64 = 1 << 30;

/// The keys that choose by a feature's properties, and so need a GeoJSON file.
const PROPERTY_KEYS: [&str; 3] = ["widths", "keep", "drop"];
const UNITS: [(&str, Units); 3] = [("degrees", Units::Degrees), ("metres", Units::Metres), ("meters", Units::Metres)];

#[derive(Clone, Copy, PartialEq)]
enum Units {
    /// Longitude and latitude, which `[geo]` projects to x and z.
    Degrees,
    Metres,
}

impl AssetReader<'_> {
    pub(super) fn read_lines(&mut self, table: &Item) -> Result<Lines, Problem> {
        table.allow_only_keys(&["type", "path", "points", "units", "width", "widths", "keep", "drop"])?;
        let units = table.optional("units", |item| item.word(&UNITS))?;
        let reading = LineReading {
            width: table.optional("width", read_width)?.unwrap_or(0.0),
            widths: table.optional("widths", read_widths)?.unwrap_or_default(),
            keep: table.optional("keep", read_property_filter)?.unwrap_or_default(),
            drop: table.optional("drop", read_property_filter)?.unwrap_or_default(),
        };

        let (mut lines, default_units) = match (table.get("path"), table.get("points")) {
            (Some(path), None) => (self.read_geojson(path, &reading)?, Units::Degrees),
            (None, Some(points)) => {
                refuse_property_keys(table)?;
                (read_inline_lines(points, reading.width)?, Units::Metres)
            }
            _ => return Err(table.problem("lines take either `path` or `points`; give one")),
        };
        if units.unwrap_or(default_units) == Units::Degrees {
            Line::project_all(&mut lines, self.geo).map_err(|message| table.problem(message))?;
            self.warn_if_far(table, lines.iter().flat_map(|line| line.points.iter().copied()));
        }
        Lines::new(lines).map_err(|message| table.problem(message))
    }

    fn read_geojson(&mut self, path: &Item, reading: &LineReading) -> Result<Vec<Line>, Problem> {
        let (lines, warnings) = self.decode_file(path, |file| {
            let text = read_geojson_text(file)?;
            let without_byte_order_mark = text.trim_start_matches('\u{feff}');
            assets::read_lines(without_byte_order_mark, reading)
        })?;
        self.warnings.extend(warnings.into_iter().map(|message| path.problem(message)));
        Ok(lines)
    }
}

fn read_geojson_text(mut file: Box<dyn AssetFile>) -> Result<String, String> {
    let length = file.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
    file.rewind().map_err(|error| error.to_string())?;
    if length > MAX_GEOJSON_BYTES {
        return Err("it is past the limit of 1 GiB for GeoJSON".into());
    }
    let mut text = String::new();
    file.read_to_string(&mut text).map_err(|error| format!("{error}; save it as UTF-8"))?;
    Ok(text)
}

fn refuse_property_keys(table: &Item) -> Result<(), Problem> {
    for key in PROPERTY_KEYS {
        if table.get(key).is_some() {
            return Err(table.problem(format!("`{key}` reads a GeoJSON file's properties, and `points` have none")));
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
            _ => return Err(line.problem("each line is a list of points, so that the whole is [[[x, z], …], …]")),
        }
    }
    if lines.is_empty() {
        return Err(list.problem("there is no line here; give at least one"));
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
        let items = match &property.item.data {
            Data::List(items) => items.as_slice(),
            _ => std::slice::from_ref(&property.item),
        };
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

/// Reads an L-system, and draws it.
pub fn read_lsystem(table: &Item) -> Result<Lines, Problem> {
    table.allow_only_keys(&["type", "axiom", "rules", "iterations", "angle", "step"])?;
    let rules = table.optional("rules", Item::entries)?.unwrap_or_default();
    let system = LSystem {
        axiom: table.required("axiom")?.text()?.into(),
        rules: rules.iter().map(read_rule).collect::<Result<_, _>>()?,
        iterations: table.optional("iterations", |item| item.count(0..=LSystem::MAX_ITERATIONS))?.unwrap_or(3),
        angle: table.optional("angle", Item::number)?.unwrap_or(25.0),
        step: table.optional("step", Item::number)?.unwrap_or(1.0),
    };
    let lines = system.draw().map_err(|message| table.problem(message))?;
    Lines::new(lines).map_err(|message| table.problem(message))
}

/// Reads a rule of an L-system, as a symbol and what replaces it.
fn read_rule(rule: &Entry) -> Result<(char, String), Problem> {
    let Ok(symbol) = rule.key.parse() else {
        return Err(Problem::new(rule.key_offset, "a rule rewrites a single symbol"));
    };
    Ok((symbol, rule.item.text()?.into()))
}
