//! The rows by which a world file finds an edit.

use super::fault::Fault;
use crate::edit::{Change, Edit};
use glam::DVec3;
use rusqlite::{Connection, params_from_iter};

/// The statements that add a kind of row, and the query that finds one. All take the same numbers.
struct Table {
    add: &'static [&'static str],
    find: &'static str,
}

const STROKES: Table = Table {
    add: &["INSERT INTO strokes VALUES (?1, ?2, ?5, ?3, ?6, ?4, ?7)"],
    find: "SELECT 1 FROM strokes WHERE (number, min_x, min_y, min_z, max_x, max_y, max_z) = (?, ?, ?, ?, ?, ?, ?)",
};
const MARKED: Table = Table {
    add: &["INSERT INTO marked VALUES (?1, ?2, ?2 + 1, ?3, ?3 + 1, ?4, ?4 + 1, 0, 0x7fffffff)"],
    find: "SELECT 1 FROM marked
        WHERE (number, min_x, min_y, min_z, max_x, max_y, max_z) = (?1, ?2, ?3, ?4, ?2 + 1, ?3 + 1, ?4 + 1)
        AND until = (SELECT ifnull(min(number), 0x7fffffff) FROM metadata WHERE (x, y, z) = (?2, ?3, ?4) AND number > ?1)",
};
const METADATA: Table = Table {
    add: &[
        "UPDATE marked SET until = ?1 WHERE number = (SELECT max(number) FROM metadata WHERE (x, y, z) = (?2, ?3, ?4))",
        "INSERT INTO metadata VALUES (?2, ?3, ?4, ?1)",
    ],
    find: "SELECT 1 FROM metadata WHERE (number, x, y, z) = (?, ?, ?, ?)",
};
const BLOCK_TYPES: Table = Table {
    add: &["INSERT INTO block_types VALUES (?2, ?1)"],
    find: "SELECT 1 FROM block_types WHERE (number, material) = (?, ?)",
};

pub struct Row(Table, Vec<i64>);
pub fn rows(number: u64, edit: &Edit, voxel: f64) -> Result<Vec<Row>, Fault> {
    let row = |table, points: &[DVec3]| {
        let coordinates = points.iter().flat_map(|point| point.as_i64vec3().to_array());
        Row(table, [number as i64].into_iter().chain(coordinates).collect())
    };
    Ok(match (edit.stroke(voxel).map_err(Fault::damage)?, &edit.0) {
        (Some(stroke), _) => vec![row(STROKES, &[stroke.aabb().min.floor(), stroke.aabb().max.ceil()])],
        (_, Change::Metadata { at, value }) => {
            let tables = [METADATA].into_iter().chain(value.is_some().then_some(MARKED));
            tables.map(|table| row(table, &[at.as_dvec3()])).collect()
        }
        (_, &Change::BlockType { material, .. }) => vec![Row(BLOCK_TYPES, vec![number as i64, material.into()])],
        _ => Vec::new(),
    })
}

impl Row {
    pub fn insert(&self, database: &Connection) -> Result<(), Fault> {
        for statement in self.0.add {
            database.prepare_cached(statement)?.execute(params_from_iter(&self.1))?;
        }
        Ok(())
    }

    pub fn check(&self, database: &Connection) -> Result<(), Fault> {
        let is_there = database.prepare_cached(self.0.find)?.exists(params_from_iter(&self.1))?;
        if is_there { Ok(()) } else { Err(Fault::damage("an index is wrong")) }
    }
}
