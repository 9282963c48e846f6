//! Queries on a world file. Boxes and positions are in voxels.
//!
//! Two idioms steer SQLite's query planner. `CROSS JOIN` makes it search the left table first, which is an index. A
//! unary `+` before a column keeps it from searching by that column, so that it uses the R-tree's box.

use super::{NumberedEdit, WorldFile, decode_numbered_edit};
use crate::edit::{Edit, Metadata, StrokeQuery, Undone};
use crate::error::Result;
use crate::grid::Aabb;
use crate::world::fault::{Access, Fault, decode_cbor};
use crate::world::history::History;
use glam::IVec3;
use rusqlite::{Connection, Row, params_from_iter};
use std::ops::Range;

/// The condition that a row of an R-tree meets a box, whose [`box_params`] are the parameters 1 to 6.
const MEETS_BOX: &str = "max_x >= ?1 AND max_y >= ?2 AND max_z >= ?3 AND min_x <= ?4 AND min_y <= ?5 AND min_z <= ?6";

fn box_params(Aabb { min, max }: Aabb) -> [f64; 6] {
    [min.x, min.y, min.z, max.x, max.y, max.z]
}

/// The ends of a range of edits' numbers. They are floats, exactly, so that they can follow a box's in one list.
fn range_params(numbers: Range<u64>) -> [f64; 2] {
    [numbers.start as f64, numbers.end as f64]
}

impl WorldFile {
    /// The edit with a number, which must be below the file's revision.
    pub fn edit(&self, number: u64) -> Result<Edit> {
        match self.edits(number..number + 1)?.pop() {
            Some(found) => Ok(found.edit),
            None => Err(Fault::damaged("an edit is missing").into_error(&self.path, Access::Read)),
        }
    }

    /// All the edits with these numbers, oldest first.
    pub fn edits(&self, numbers: Range<u64>) -> Result<Vec<NumberedEdit>> {
        let sql = "SELECT cbor, checksum, number FROM edits WHERE number >= ? AND number < ? ORDER BY number";
        self.read(|database| {
            let mut query = database.prepare_cached(sql)?;
            query.query_and_then(range_params(numbers), decode_numbered_edit)?.collect()
        })
    }

    /// The edits with the listed numbers, in no set order. One query is far faster than one for each.
    pub fn listed_edits(&self, numbers: &[u64]) -> Result<Vec<NumberedEdit>> {
        let list: Vec<String> = numbers.iter().map(u64::to_string).collect();
        let sql = format!("SELECT cbor, checksum, number FROM edits WHERE number IN ({})", list.join(","));
        self.read(|database| database.prepare(&sql)?.query_and_then((), decode_numbered_edit)?.collect())
    }

    /// Among the edits with these numbers, those whose strokes may meet a box. They come in no set order.
    pub fn edits_near(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedEdit>> {
        let sql = format!(
            "SELECT cbor, checksum, number FROM strokes CROSS JOIN edits USING (number)
            WHERE {MEETS_BOX} AND +strokes.number >= ?7 AND +strokes.number < ?8"
        );
        let params = box_params(aabb).into_iter().chain(range_params(numbers));
        self.read(|database| {
            let mut query = database.prepare_cached(&sql)?;
            query.query_and_then(params_from_iter(params), decode_numbered_edit)?.collect()
        })
    }

    /// Counts strokes by their boxes in the index, which are rounded outwards.
    pub fn count_strokes(&self, query: &StrokeQuery) -> Result<usize> {
        let sql = format!(
            "SELECT count(*) FROM (SELECT 1 FROM strokes WHERE {MEETS_BOX} AND +number >= ?7 AND +number < ?8
            AND max(max_x - min_x, max_y - min_y, max_z - min_z) <= ?9 LIMIT ?10)"
        );
        let limits = [query.max_side, query.limit as f64];
        let params = box_params(query.aabb).into_iter().chain(range_params(query.numbers.clone())).chain(limits);
        self.read(|database| {
            Ok(database.prepare_cached(&sql)?.query_row(params_from_iter(params), |row| row.get(0))?)
        })
    }

    /// The voxels that may have metadata at the file's revision, and whose unit cubes meet a box.
    pub fn voxels_with_metadata(&self, aabb: Aabb, undone: &Undone) -> Result<Vec<IVec3>> {
        // The value must have been set before the revision, and not replaced or removed by an edit that surely counts.
        let first_undone = undone.steps().first().map_or(u64::MAX, |step| step.start);
        let sql = format!("SELECT min_x, min_y, min_z FROM marked WHERE {MEETS_BOX} AND until >= ?7 AND +number < ?8");
        let params = box_params(aabb).into_iter().chain(range_params(first_undone.min(self.revision)..self.revision));
        let decode_position = |row: &Row| Ok(IVec3::new(row.get(0)?, row.get(1)?, row.get(2)?));
        self.read(|database| {
            let mut query = database.prepare_cached(&sql)?;
            query.query_and_then(params_from_iter(params), decode_position)?.collect()
        })
    }

    /// A voxel's metadata at the file's revision.
    pub fn metadata(&self, at: IVec3, undone: &Undone) -> Result<Option<Metadata>> {
        let sql = "SELECT cbor, checksum, number FROM metadata CROSS JOIN edits USING (number)
            WHERE x = ? AND y = ? AND z = ? AND metadata.number < ? ORDER BY metadata.number DESC";
        self.read(|database| {
            let mut query = database.prepare_cached(sql)?;
            let mut rows = query.query((at.x, at.y, at.z, self.revision))?;
            while let Some(row) = rows.next()? {
                if !undone.contains(row.get(2)?) {
                    return Ok(decode_cbor::<Edit>(row)?.metadata());
                }
            }
            Ok(None)
        })
    }

    /// The undos, redos and rules up to the file's revision.
    pub fn history(&self) -> Result<History> {
        self.read(|database| {
            let mut history = History::default();
            let mut query = database.prepare("SELECT number, material FROM block_types WHERE number < ? ORDER BY 1")?;
            let mut rows = query.query([self.revision])?;
            while let Some(row) = rows.next()? {
                history.push_block_type(row.get(0)?, row.get(1)?);
            }
            if self.version >= 2 {
                let sql = "SELECT cbor, checksum, number FROM history CROSS JOIN edits USING (number)
                    WHERE history.number < ? ORDER BY history.number";
                for numbered_edit in database.prepare(sql)?.query_and_then([self.revision], decode_numbered_edit)? {
                    let NumberedEdit { number, edit } = numbered_edit?;
                    history.push(number, &edit);
                }
            }
            Ok(history)
        })
    }

    /// Runs a query, and attaches the file's path to any fault.
    pub(super) fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        query(&self.database).map_err(|fault| fault.into_error(&self.path, Access::Read))
    }
}
