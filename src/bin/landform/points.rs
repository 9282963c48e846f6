//! Reads a file of points, as people type them or a spreadsheet saves them.
//!
//! Each line holds one point, with semicolons, commas, tabs or spaces between its *fields*. A *heading* may name the
//! columns, which can then come in any order and among others. Lines of text above the heading are skipped.
//! A field in double quotes may hold anything, even a line break. Between semicolons, a comma is a decimal mark.
//!
//! ```text
//! Survey of the north slope
//! name, x, z, y
//! hut, 10, -4, 31    # a comment
//! ```

use crate::values;
use landform::glam::DVec3;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// The most bytes of text. All of it is held in memory, and a pipe may never end.
const MAX_TEXT_BYTES: u64 = 1 << 30;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Reads at least one point. The path `-` means standard input. An error is a complete message, with the file's name.
pub fn read(path: &Path) -> Result<Vec<DVec3>, String> {
    let (name, text) = match path.to_str() {
        Some("-") => ("standard input".into(), read_text(io::stdin())),
        _ => (path.display().to_string(), File::open(path).and_then(read_text)),
    };
    let text = text.map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = text.trim_start_matches(BYTE_ORDER_MARK).replace("\r\n", "\n").replace('\r', "\n");
    let text = without_quotes(&text);

    let lines = text.split('\n').enumerate();
    let mut rows = lines.map(|(index, line)| Row::new(index + 1, line)).filter(|row| !row.fields.is_empty());
    let columns = take_heading(&mut rows).unwrap_or(Columns::WITHOUT_HEADING);

    let mut points = Vec::new();
    for row in rows {
        let line_number = row.line_number;
        match columns.parse_point(&row) {
            Ok(point) => points.push(point),
            Err(reason) => return Err(format!("{name}:{line_number}: {reason}; write a point as `x y z` or `x,y,z`")),
        }
    }
    if points.is_empty() {
        return Err(format!("{name} holds no point"));
    }
    Ok(points)
}

fn read_text(source: impl Read) -> io::Result<String> {
    let mut limited = source.take(MAX_TEXT_BYTES + 1);
    let text = io::read_to_string(&mut limited);
    if limited.limit() == 0 {
        return Err(io::Error::other("it is past the limit of 1 GiB; sample it in parts"));
    }
    text
}

/// Takes the quotes off each quoted field, and turns all in it that could split it into `_`.
///
/// Only numbers and the names of columns are ever read, and those have none of these characters.
fn without_quotes(text: &str) -> String {
    let ends_field = |character: char| character.is_whitespace() || matches!(character, ',' | ';');
    let mut plain = String::with_capacity(text.len());
    // The line breaks within a row's fields are moved to its end, so that later rows keep their line numbers.
    let mut moved_line_breaks = 0;
    let mut rest = text;
    while let Some(character) = rest.chars().next() {
        let mut length = character.len_utf8();
        if rest.starts_with("# ") {
            length = rest.find('\n').unwrap_or(rest.len());
            plain += &rest[..length];
        } else if plain.chars().next_back().is_none_or(ends_field)
            && let Some(field) = quoted_field(rest)
            && rest[field.len()..].chars().next().is_none_or(ends_field)
        {
            length = field.len();
            moved_line_breaks += field.matches('\n').count();
            plain += &field.trim_matches('"').trim().replace(|inner| ends_field(inner) || inner == '#', "_");
        } else {
            plain.push(character);
            if character == '\n' {
                plain += &"\n".repeat(std::mem::take(&mut moved_line_breaks));
            }
        }
        rest = &rest[length..];
    }
    plain
}

/// The quoted field that a text starts with, with its quotes. Within it, a quote is written twice.
fn quoted_field(text: &str) -> Option<&str> {
    let mut end = 0;
    while text[end..].starts_with('"') {
        end += 1 + text[end + 1..].find('"')? + 1;
    }
    (end > 0).then(|| &text[..end])
}

/// One line of the file.
struct Row<'a> {
    /// The number of the line, counted from 1.
    line_number: usize,
    fields: Vec<&'a str>,
    has_decimal_commas: bool,
}

impl<'a> Row<'a> {
    /// Splits a line into fields, without any empty ones at its end.
    fn new(line_number: usize, line: &'a str) -> Self {
        let line = without_comment_and_brackets(line);
        // A spreadsheet does not quote a comma in a file of tabs.
        let has_tabs_alone = line.matches('\t').count() >= 2 && !line.contains(",\t") && !line.contains(";\t");
        let separators: &[char] = if has_tabs_alone { &['\t'] } else { &[';', ',', '\t'] };
        let separator = separators.iter().copied().find(|&separator| line.contains(separator));
        let fields = match separator {
            Some(separator) => line.split(separator).map(str::trim).collect(),
            None => line.split_whitespace().collect(),
        };
        // A spreadsheet saves semicolons in the countries where the comma is taken.
        Self { line_number, fields, has_decimal_commas: separator == Some(';') }
    }

    fn number(&self, column: usize) -> Result<f64, String> {
        let field = self.fields[column];
        if self.has_decimal_commas
            && let Ok(number) = values::number(&field.replace(',', "."))
        {
            return Ok(number);
        }
        values::number(field)
    }
}

fn without_comment_and_brackets(line: &str) -> &str {
    // A comment needs a space after its `#`, so that a spreadsheet's #N/A is an error and not a lost row.
    if line.trim() == "#" {
        return "";
    }
    let line = line.split_once("# ").map_or(line, |(before_comment, _)| before_comment);
    line.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')', ',', ';', ' '])
}

/// Looks for a heading above the first row that starts with a number. If there is one, it advances `rows` past it.
fn take_heading<'a>(rows: &mut (impl Iterator<Item = Row<'a>> + Clone)) -> Option<Columns> {
    for (index, row) in rows.clone().enumerate() {
        if row.number(0).is_ok() {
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
        let column_of = |axis| fields.iter().position(|field| field.eq_ignore_ascii_case(axis));
        Some(Self { of_axes: [column_of("x")?, column_of("y")?, column_of("z")?], count: fields.len() })
    }

    fn parse_point(&self, row: &Row) -> Result<DVec3, String> {
        let fields = &row.fields;
        // A row may be shorter than the heading, since the empty fields at its end have been dropped.
        let lacks_coordinate = self.of_axes.iter().any(|&column| column >= fields.len());
        if fields.len() > self.count || lacks_coordinate {
            return Err(format!("it has {} values, not {}", fields.len(), self.count));
        }
        let [x, y, z] = self.of_axes.map(|column| row.number(column));
        Ok(DVec3::new(x?, y?, z?))
    }
}
