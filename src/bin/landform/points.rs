//! Reads a file of points, as people type them or a spreadsheet saves them.
//!
//! Each line holds one point, with semicolons, commas, tabs or spaces between its *fields*. A *heading* may name the
//! columns, which can then come in any order and among others. Lines of text above the heading are skipped.
//!
//! ```text
//! Survey of the north slope
//! name, x, z, y
//! hut, 10, -4, 31    # a comment
//! ```

use crate::values;
use landform::glam::DVec3;
use std::path::Path;

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Reads at least one point. An error is a complete message, with the file's name.
pub fn read(path: &Path) -> Result<Vec<DVec3>, String> {
    let name = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n");

    let lines = text.split(['\n', '\r']).enumerate();
    let mut rows = lines
        .map(|(index, line)| Row { line_number: index + 1, fields: split_fields(line) })
        .filter(|row| !row.fields.is_empty());
    let columns = take_heading(&mut rows).unwrap_or(Columns::WITHOUT_HEADING);

    let mut points = Vec::new();
    for Row { line_number, fields } in rows {
        match columns.parse_point(&fields) {
            Ok(point) => points.push(point),
            Err(reason) => return Err(format!("{name}:{line_number}: {reason}; write a point as `x y z` or `x,y,z`")),
        }
    }
    if points.is_empty() {
        return Err(format!("{name} holds no point"));
    }
    Ok(points)
}

/// One line of the file.
struct Row<'a> {
    /// The number of the line, counted from 1.
    line_number: usize,
    fields: Vec<&'a str>,
}

/// Splits a line into fields, without its comment, any brackets around it, and any empty fields at its end.
fn split_fields(line: &str) -> Vec<&str> {
    // A comment needs a space after its `#`, so that a spreadsheet's #N/A is an error and not a lost row.
    if line.trim() == "#" {
        return Vec::new();
    }
    let line = line.split_once("# ").map_or(line, |(before_comment, _)| before_comment);
    let line = line.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')', ',', ';', ' ']);
    match [';', ',', '\t'].into_iter().find(|&separator| line.contains(separator)) {
        Some(separator) => line.split(separator).map(str::trim).collect(),
        None => line.split_whitespace().collect(),
    }
}

/// Looks for a heading above the first row that starts with a number. If there is one, it advances `rows` past it.
fn take_heading<'a>(rows: &mut (impl Iterator<Item = Row<'a>> + Clone)) -> Option<Columns> {
    for (index, row) in rows.clone().enumerate() {
        if values::number(row.fields[0]).is_ok() {
            break;
        }
        if let Some(columns) = Columns::from_heading(&row.fields) {
            rows.nth(index);
            return Some(columns);
        }
    }
    None
}

/// Which fields of a row hold the coordinates.
struct Columns {
    /// The indices of the fields for x, y and z.
    of_axes: [usize; 3],
    /// The number of columns, those that hold no coordinate included.
    count: usize,
}

impl Columns {
    const WITHOUT_HEADING: Self = Self { of_axes: [0, 1, 2], count: 3 };

    /// Reads a row as a heading, if it names all three axes.
    fn from_heading(fields: &[&str]) -> Option<Self> {
        let column_of = |axis| fields.iter().position(|field| field.trim_matches('"').eq_ignore_ascii_case(axis));
        Some(Self { of_axes: [column_of("x")?, column_of("y")?, column_of("z")?], count: fields.len() })
    }

    fn parse_point(&self, fields: &[&str]) -> Result<DVec3, String> {
        // A row may be shorter than the heading, since the empty fields at its end have been dropped.
        let lacks_coordinate = self.of_axes.iter().any(|&column| column >= fields.len());
        if fields.len() > self.count || lacks_coordinate {
            return Err(format!("it has {} values, not {}", fields.len(), self.count));
        }
        let [x, y, z] = self.of_axes.map(|column| values::number(fields[column]));
        Ok(DVec3::new(x?, y?, z?))
    }
}
