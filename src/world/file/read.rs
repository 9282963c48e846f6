//! Queries on a world file. Boxes and positions are in voxels.
//!
//! Two idioms steer SQLite's query planner. `CROSS JOIN` makes it search the left table first, which is an index. A
//! unary `+` before a column keeps it from searching by that column, so that it uses the R-tree's box.

use super::{NumberedEdit, WorldFile, decode_edit, decode_numbered_edit};
use crate::edit::{BlockType, Change, Edit, Metadata};
use crate::error::Result;
use crate::grid::Aabb;
use crate::world::fault::{Access, Fault};
use glam::IVec3;
use rusqlite::{Connection, Row, params_from_iter};
use std::collections::BTreeMap;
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

    /// All the edits with these numbers, in no set order.
    pub fn edits(&self, numbers: Range<u64>) -> Result<Vec<NumberedEdit>> {
        let sql = "SELECT cbor, checksum, number FROM edits WHERE number >= ? AND number < ?";
        self.read(|database| {
            let mut query = database.prepare_cached(sql)?;
            query.query_and_then(range_params(numbers), decode_numbered_edit)?.collect()
        })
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

    /// Whether any stroke may meet a box, even one that another writer has appended.
    pub fn has_stroke_near(&self, aabb: Aabb) -> Result<bool> {
        let sql = format!("SELECT 1 FROM strokes WHERE {MEETS_BOX}");
        self.read(|database| {
            let mut query = database.prepare_cached(&sql)?;
            Ok(query.exists(box_params(aabb))?)
        })
    }

    /// The voxels that have metadata at the file's revision, and whose unit cubes meet a box.
    pub fn voxels_with_metadata(&self, aabb: Aabb) -> Result<Vec<IVec3>> {
        // The value must have been set before the revision, and not replaced or removed before it.
        let sql = format!("SELECT min_x, min_y, min_z FROM marked WHERE {MEETS_BOX} AND until >= ?7 AND +number < ?7");
        let params = box_params(aabb).into_iter().chain([self.revision as f64]);
        let decode_position = |row: &Row| Ok(IVec3::new(row.get(0)?, row.get(1)?, row.get(2)?));
        self.read(|database| {
            let mut query = database.prepare_cached(&sql)?;
            query.query_and_then(params_from_iter(params), decode_position)?.collect()
        })
    }

    /// A voxel's metadata at the file's revision.
    pub fn metadata(&self, at: IVec3) -> Result<Option<Metadata>> {
        let sql = "SELECT cbor, checksum FROM metadata CROSS JOIN edits USING (number)
            WHERE x = ? AND y = ? AND z = ? AND metadata.number < ? ORDER BY metadata.number DESC LIMIT 1";
        self.read(|database| {
            let mut query = database.prepare_cached(sql)?;
            let mut rows = query.query((at.x, at.y, at.z, self.revision))?;
            match rows.next()? {
                Some(last_edit) => Ok(decode_edit(last_edit)?.metadata()),
                None => Ok(None),
            }
        })
    }

    /// The block type of each material that has one at the file's revision.
    pub fn block_types(&self) -> Result<BTreeMap<u8, BlockType>> {
        let sql = "SELECT cbor, checksum FROM edits
            WHERE number IN (SELECT max(number) FROM block_types WHERE number < ? GROUP BY material)";
        let decode_block_type = |row: &Row| match decode_edit(row)? {
            Edit(Change::BlockType { material, block_type }) => Ok((material, block_type)),
            _ => Err(Fault::damaged("an index is wrong")),
        };
        self.read(|database| {
            let mut query = database.prepare(sql)?;
            query.query_and_then([self.revision], decode_block_type)?.collect()
        })
    }

    /// Runs a query, and attaches the file's path to any fault.
    fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        query(&self.database).map_err(|fault| fault.into_error(&self.path, Access::Read))
    }
}
