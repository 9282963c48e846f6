//! The `[extent]` table: reads it, lowers it to steps, and checks its values.
//!
//! Its keys are expressions that may use params. So they become uniform steps of the program, as a node's settings do,
//! and so does the number of samples. A param that moves or refines the extent then leaves the program as it is.

use super::document::Item;
use super::key::{Key, ParsedKey};
use super::reader::NodeReader;
use super::source::Problem;
use super::token::Token;
use super::value::{Recorder, Scalar, Value, Vector};
use crate::grid::MAX_COORDINATE;
use crate::program::ExtentSteps;
use std::ops::RangeInclusive;

/// What diagnostics call the table. The brackets tell it from a node that is named `extent`.
pub const TABLE_NAME: &str = "[extent]";

/// The cells along the longer side, by default.
const DEFAULT_CELLS: f64 = 1024.0;
const MAX_SAMPLES_PER_SIDE: f64 = 16_385.0;
/// The range of `cell`, in metres.
const CELL_RANGE: RangeInclusive<f64> = 1e-3..=1e6;
/// How far short of `max` the last sample may stop, in cells. A side of 2.1 is not quite 7 cells of 0.3 in binary.
const COVER_TOLERANCE: f64 = 1e-6;

/// The table's keys, each as a `T`.
pub struct ExtentKeys<T> {
    pub min: Key<T>,
    pub max: Key<T>,
    pub cell: Option<Key<T>>,
}

impl ExtentKeys<Vec<Token>> {
    pub fn read(table: &Item, reader: &NodeReader) -> Result<Self, Problem> {
        table.allow_only_keys(&["min", "max", "cell"])?;
        Ok(Self {
            min: ParsedKey::required(table, "min", reader)?,
            max: ParsedKey::required(table, "max", reader)?,
            cell: ParsedKey::optional(table, "cell", reader)?,
        })
    }
}

impl<T> ExtentKeys<T> {
    pub fn try_map<U, E>(&self, mut convert: impl FnMut(&T) -> Result<U, E>) -> Result<ExtentKeys<U>, E> {
        let mut convert_key = |key: &Key<T>| Ok(key.with(convert(&key.content)?));
        Ok(ExtentKeys {
            min: convert_key(&self.min)?,
            max: convert_key(&self.max)?,
            cell: self.cell.as_ref().map(convert_key).transpose()?,
        })
    }
}

impl<'a> ExtentKeys<Value<'a>> {
    /// Checks the values with the current params, and appends the steps that count the samples.
    pub fn check(&self, recorder: &'a Recorder) -> Result<ExtentSteps, Problem> {
        // The corners.
        let min = corner(&self.min, recorder)?;
        let max = corner(&self.max, recorder)?;
        let sides = max.minus(&min);
        if sides.iter().any(|&side| recorder.evaluate(side) <= 0.0) {
            let [min, max] = [&min, &max].map(|corner| [0, 1].map(|axis| recorder.evaluate(corner[axis])));
            return Err(self
                .max
                .problem(&format!("must be above `min` on both axes, but {max:?} is not above {min:?}")));
        }

        // The cell. A default one is wrong only because of the corners.
        let cell = match &self.cell {
            Some(key) => key.uniform(1)?[0],
            None => sides[0].max(sides[1]) / DEFAULT_CELLS,
        };
        let cell_offset = self.cell.as_ref().map_or(self.max.offset, |key| key.offset);
        let metres = recorder.evaluate(cell);
        if !CELL_RANGE.contains(&metres) {
            let verb = if self.cell.is_some() { "is" } else { "defaults to" };
            return Err(Problem::new(cell_offset, format!("`cell` must be from 0.001 to 1e6 m, but {verb} {metres}")));
        }

        // The samples.
        let size = sides.map(|side| samples_to_cover(side, cell));
        let [columns, rows] = [0, 1].map(|axis| recorder.evaluate(size[axis]));
        if columns.max(rows) > MAX_SAMPLES_PER_SIDE {
            let message = format!(
                "the extent has {columns} by {rows} samples, which is past the limit of 16,385 a side; make `cell` larger"
            );
            return Err(Problem::new(cell_offset, message));
        }

        let ids = |pair: &Vector| [pair[0].id, pair[1].id];
        Ok(ExtentSteps { min: ids(&min), max: ids(&max), cell: cell.id, size: ids(&size) })
    }
}

/// Stands in for an extent that is not known, or is invalid, so that the map nodes can still be checked.
pub fn placeholder(recorder: &Recorder) -> ExtentSteps {
    let one = recorder.number(1.0).id;
    ExtentSteps { min: [one; 2], max: [one; 2], cell: one, size: [one; 2] }
}

/// The fewest samples that cover a side, and never fewer than two.
fn samples_to_cover<'a>(side: Scalar<'a>, cell: Scalar<'a>) -> Scalar<'a> {
    let cells_rounded_up = -(COVER_TOLERANCE - side / cell).floor();
    cells_rounded_up.max(1.0) + 1.0
}

/// A key's value as an x and a z.
fn corner<'a>(key: &Key<Value<'a>>, recorder: &'a Recorder) -> Result<Vector<'a>, Problem> {
    let corner = key.uniform_pair()?;
    if corner.iter().any(|&coordinate| recorder.evaluate(coordinate).abs() > MAX_COORDINATE) {
        return Err(key.problem("is past the limit of 2^30 m from the origin"));
    }
    Ok(corner)
}
