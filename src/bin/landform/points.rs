//! Reads a file of points, as people type them or a spreadsheet saves them.

use crate::values;
use landform::glam::DVec3;
use std::path::Path;

pub fn read(path: &Path) -> Result<Vec<DVec3>, String> {
    let name = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut rows = text.split(['\n', '\r']).map(cells).zip(1..).filter(|(cells, _)| !cells.is_empty());
    let columns_named = |cells: &[&str]| {
        let [x, y, z] =
            ["x", "y", "z"].map(|axis| cells.iter().position(|cell| cell.trim_matches('"').eq_ignore_ascii_case(axis)));
        Some(([x?, y?, z?], cells.len()))
    };
    // A spreadsheet may put a title above its heading.
    let is_words = |cells: &[&str]| cells.first().is_some_and(|cell| values::number(cell).is_err());
    let titles =
        rows.clone().take_while(|(cells, _)| is_words(cells)).position(|(cells, _)| columns_named(&cells).is_some());
    let heading = titles.and_then(|titles| columns_named(&rows.nth(titles)?.0));
    let (columns, width) = heading.unwrap_or(([0, 1, 2], 3));
    let point = |cells: &[&str]| {
        // Empty cells at the end of a row have been dropped.
        if cells.len() > width || columns.iter().any(|&column| column >= cells.len()) {
            return Err(format!("it has {} values, not {width}", cells.len()));
        }
        let [x, y, z] = columns.map(|column| values::number(cells[column]));
        Ok(DVec3::new(x?, y?, z?))
    };
    let points = rows.map(|(cells, line)| {
        point(&cells).map_err(|why| format!("{name}:{line}: {why}; write a point as `x y z` or `x,y,z`"))
    });
    let points: Vec<DVec3> = points.collect::<Result<_, _>>()?;
    if points.is_empty() { Err(format!("{name} holds no point")) } else { Ok(points) }
}

fn cells(line: &str) -> Vec<&str> {
    // A comment needs its space, so that a spreadsheet's #N/A is an error and not a lost row.
    let line = if line.trim() == "#" { "" } else { line.split("# ").next().unwrap_or_default() };
    let line = line.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')', ',', ';', ' ']);
    match [';', ',', '\t'].into_iter().find(|&separator| line.contains(separator)) {
        Some(separator) => line.split(separator).map(str::trim).collect(),
        None => line.split_whitespace().collect(),
    }
}
