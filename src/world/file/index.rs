//! The rows by which a world file finds an edit from a position or a material. The schemas describe their tables.
//!
//! An edit's rows are derived from the edit alone. So the same description serves to insert them on a flush, and to
//! check them when the file is verified.
//!
//! Stored worlds must keep opening, so the rows that these statements write and expect must stay as they are.

use crate::edit::{Change, Edit, EditKind};
use crate::world::fault::Fault;
use rusqlite::{Connection, params_from_iter};

/// The SQL for one table. All of its statements take the same parameters, and `?1` is always the edit's number.
struct IndexTable {
    /// The statements that add a row, in order.
    insert: &'static [&'static str],
    /// A query that yields a result only if the row is there.
    find: &'static str,
}

/// The bounding boxes of strokes. `?2` to `?4` are a box's min, and `?5` to `?7` its max.
const STROKES: IndexTable = IndexTable {
    insert: &["INSERT INTO strokes VALUES (?1, ?2, ?5, ?3, ?6, ?4, ?7)"],
    find: "SELECT 1 FROM strokes WHERE (number, min_x, min_y, min_z, max_x, max_y, max_z) = (?, ?, ?, ?, ?, ?, ?)",
};

/// The edits that set or remove metadata. `?2` to `?4` are the voxel.
///
/// Adding one first ends the life of the voxel's previous value in `marked`.
const METADATA: IndexTable = IndexTable {
    insert: &[
        "UPDATE marked SET until = ?1 WHERE number = (SELECT max(number) FROM metadata WHERE (x, y, z) = (?2, ?3, ?4))",
        "INSERT INTO metadata VALUES (?2, ?3, ?4, ?1)",
    ],
    find: "SELECT 1 FROM metadata WHERE (number, x, y, z) = (?, ?, ?, ?)",
};

/// The values of metadata, by position and by lifetime. `?2` to `?4` are the voxel.
///
/// `until` is the number of the edit that replaces or removes the value, or 0x7fffffff while there is none.
const MARKED: IndexTable = IndexTable {
    insert: &["INSERT INTO marked VALUES (?1, ?2, ?2 + 1, ?3, ?3 + 1, ?4, ?4 + 1, 0, 0x7fffffff)"],
    find: "SELECT 1 FROM marked
        WHERE (number, min_x, min_y, min_z, max_x, max_y, max_z) = (?1, ?2, ?3, ?4, ?2 + 1, ?3 + 1, ?4 + 1)
        AND until = (
            SELECT ifnull(min(number), 0x7fffffff) FROM metadata WHERE (x, y, z) = (?2, ?3, ?4) AND number > ?1
        )",
};

/// The edits that set block types. `?2` is the material.
const BLOCK_TYPES: IndexTable = IndexTable {
    insert: &["INSERT INTO block_types VALUES (?2, ?1)"],
    find: "SELECT 1 FROM block_types WHERE (number, material) = (?, ?)",
};

/// The edits from which a world's `History` is rebuilt, other than block types.
const HISTORY: IndexTable =
    IndexTable { insert: &["INSERT INTO history VALUES (?1)"], find: "SELECT 1 FROM history WHERE number = ?" };

/// One row of an index, as the parameters for its table's statements.
pub struct IndexRow {
    table: IndexTable,
    params: Vec<i64>,
}

impl IndexRow {
    /// The rows that index an edit, in the order in which they are inserted. `voxel` is the voxel size in metres.
    pub fn all_for(number: u64, edit: &Edit, voxel: f64) -> Result<Vec<Self>, Fault> {
        let number = number as i64;
        let mut rows = Vec::new();
        if let Some(stroke) = edit.to_stroke(voxel).map_err(Fault::damaged)? {
            let aabb = stroke.aabb();
            let min = aabb.min.floor().as_i64vec3();
            let max = aabb.max.ceil().as_i64vec3();
            rows.push(Self { table: STROKES, params: vec![number, min.x, min.y, min.z, max.x, max.y, max.z] });
        } else if let Change::Metadata { at, value } = edit.change() {
            let params = [number, at.x.into(), at.y.into(), at.z.into()];
            rows.push(Self { table: METADATA, params: params.into() });
            if value.is_some() {
                rows.push(Self { table: MARKED, params: params.into() });
            }
        } else if let Change::BlockType { material, .. } = *edit.change() {
            rows.push(Self { table: BLOCK_TYPES, params: vec![number, material.into()] });
        } else if edit.kind() != EditKind::Group {
            rows.push(Self { table: HISTORY, params: vec![number] });
        }
        Ok(rows)
    }

    pub fn insert(&self, database: &Connection) -> Result<(), Fault> {
        for statement in self.table.insert {
            database.prepare_cached(statement)?.execute(params_from_iter(&self.params))?;
        }
        Ok(())
    }

    pub fn check_exists(&self, database: &Connection) -> Result<(), Fault> {
        let exists = database.prepare_cached(self.table.find)?.exists(params_from_iter(&self.params))?;
        if !exists {
            return Err(Fault::damaged("an index is wrong"));
        }
        Ok(())
    }
}
