//! The rows by which a world file finds an edit.

use super::fault::Fault;
use crate::edit::{Change, Edit};
use glam::DVec3;
use rusqlite::{Connection, params_from_iter};

/// The statement that adds a kind of row, and the query that finds one. Both take the same numbers.
type Table = [&'static str; 2];

const STROKES: Table = [
    "INSERT INTO strokes VALUES (?1, ?2, ?5, ?3, ?6, ?4, ?7)",
    "SELECT 1 FROM strokes WHERE (number, min_x, min_y, min_z, max_x, max_y, max_z) = (?, ?, ?, ?, ?, ?, ?)",
];
const MARKED: Table = [
    "INSERT INTO marked SELECT ?1, ?2, ?2, ?3, ?3, ?4, ?4 WHERE NOT EXISTS (SELECT 1 FROM metadata WHERE (x, y, z) = (?2, ?3, ?4))",
    "SELECT 1 FROM marked WHERE +number <= ?1 AND (min_x, min_y, min_z, max_x, max_y, max_z) = (?2, ?3, ?4, ?2, ?3, ?4)",
];
const METADATA: Table =
    ["INSERT INTO metadata VALUES (?2, ?3, ?4, ?1)", "SELECT 1 FROM metadata WHERE (number, x, y, z) = (?, ?, ?, ?)"];
const BLOCK_TYPES: Table =
    ["INSERT INTO block_types VALUES (?2, ?1)", "SELECT 1 FROM block_types WHERE (number, material) = (?, ?)"];

pub struct Row(Table, Vec<i64>);

/// In the order in which they must be added.
pub fn rows(number: u64, edit: &Edit, voxel: f64) -> Result<Vec<Row>, Fault> {
    let row = |table, points: &[DVec3]| {
        let coordinates = points.iter().flat_map(|point| point.as_i64vec3().to_array());
        Row(table, [number as i64].into_iter().chain(coordinates).collect())
    };
    Ok(match (edit.stroke(voxel).map_err(Fault::damage)?, &edit.0) {
        (Some(stroke), _) => vec![row(STROKES, &[stroke.area().min.floor(), stroke.area().max.ceil()])],
        (_, Change::Metadata { at, .. }) => [MARKED, METADATA].map(|table| row(table, &[at.as_dvec3()])).into(),
        (_, &Change::BlockType { material, .. }) => vec![Row(BLOCK_TYPES, vec![number as i64, material.into()])],
        _ => Vec::new(),
    })
}

impl Row {
    pub fn insert(&self, database: &Connection) -> Result<(), Fault> {
        Ok(database.prepare_cached(self.0[0])?.execute(params_from_iter(&self.1)).map(drop)?)
    }

    pub fn check(&self, database: &Connection) -> Result<(), Fault> {
        let is_there = database.prepare_cached(self.0[1])?.exists(params_from_iter(&self.1))?;
        if is_there { Ok(()) } else { Err(Fault::damage("an index is wrong")) }
    }
}
