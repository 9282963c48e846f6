//! The world file: one SQLite database, with a rollback journal so that it is one file at rest.
//!
//! Edits are only ever added. So a reader that stops at the revision that it found sees one snapshot, without a lock.

use super::fault::{Fault, checked, checksum};
use super::index;
use super::recipe::Recipe;
use crate::edit::{BlockType, Change, Edit, Metadata};
use crate::error::{Error, Result};
use crate::export::{Output, already_exists};
use crate::graph::Graph;
use crate::grid::Aabb;
use glam::IVec3;
use rusqlite::{Connection, ErrorCode, OpenFlags, OptionalExtension, Row, params_from_iter};
use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LNDF");
pub const VERSION: i32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);
/// A world with up to this many edits is checked whole when it opens. In a larger one, each is checked as it is read.
const MAX_CHECKED_EDITS: u64 = 10_000;
const MEETS: &str = "max_x >= ?1 AND max_y >= ?2 AND max_z >= ?3 AND min_x <= ?4 AND min_y <= ?5 AND min_z <= ?6";

pub struct WorldFile {
    database: Connection,
    path: PathBuf,
    /// The edits in it that this reader sees.
    pub revision: u64,
    pub voxel: f64,
}

fn edit(row: &Row) -> Result<Edit, Fault> {
    ciborium::from_reader(checked(row)?).map_err(Fault::damage)
}

fn connect(path: &Path, access: OpenFlags) -> Result<Connection, Fault> {
    // SQLite gives names such as `:memory:` and `file:x` meanings of their own.
    let path = Path::new(".").join(path);
    let database = Connection::open_with_flags(path, access | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(PATIENCE)?;
    Ok(database)
}

fn check_kind(database: &Connection) -> Result<(), Fault> {
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION_ID, VERSION) => Ok(()),
        (APPLICATION_ID, version) if version > VERSION => Err(Fault::Newer(version)),
        _ => Err(Fault::Foreign),
    }
}

fn count_edits(database: &Connection) -> rusqlite::Result<u64> {
    let mut query = database.prepare_cached("SELECT ifnull(max(number) + 1, 0) FROM edits")?;
    query.query_row((), |row| row.get(0))
}

fn corners(aabb: Aabb) -> impl Iterator<Item = f64> {
    [aabb.min, aabb.max].into_iter().flat_map(<[f64; 3]>::from)
}

impl WorldFile {
    pub fn create(path: &Path, graph: &Graph, voxel: f64) -> Result<()> {
        // SQLite would play a journal that an earlier world of this name left into the new one.
        let mut journal = path.to_path_buf();
        journal.as_mut_os_string().push("-journal");
        if let Some(taken) = [path, &journal].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(already_exists(taken));
        }
        let (recipe, output) = (Recipe::of(graph, voxel)?, Output::create(path)?);
        let write = || {
            let database = connect(output.temporary_path(), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            let settings = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {VERSION};");
            database.execute_batch(&format!(
                "PRAGMA journal_mode = MEMORY; BEGIN; {settings}\n{}",
                include_str!("schema.sql")
            ))?;
            recipe.write(&database)?;
            Ok(database.execute_batch("COMMIT")?)
        };
        write().map_err(|fault: Fault| fault.in_file(path, Error::Write))?;
        output.commit_as_new()
    }

    pub fn open(path: &Path) -> Result<(Self, Graph)> {
        let is_file = path.metadata().map_err(|error| Error::Read(path.into(), error))?.is_file();
        let open = || -> Result<_, Fault> {
            // A connection that can write would tidy up another program's file as it closed.
            let first_look =
                if is_file { connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY) } else { Err(Fault::Foreign) };
            match first_look.and_then(|database| check_kind(&database)) {
                // After a kill, only a connection that can write can undo the unfinished flush.
                Err(Fault::Sqlite(error)) if error.sqlite_error_code() == Some(ErrorCode::ReadOnly) => {}
                verdict => verdict?,
            }
            let database = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            // Without spilling, a long flush shuts readers out only while it commits.
            database
                .execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF; BEGIN")?;
            check_kind(&database)?;
            let recipe = Recipe::read(&database)?;
            let file = Self { revision: count_edits(&database)?, voxel: recipe.voxel(), path: path.into(), database };
            if file.revision <= MAX_CHECKED_EDITS {
                file.check_whole()?;
            }
            file.database.execute_batch("COMMIT")?;
            Ok((file, recipe))
        };
        let (file, recipe) = open().map_err(|fault| fault.in_file(path, Error::Read))?;
        Ok((file, recipe.graph(path)?))
    }

    fn check_whole(&self) -> Result<(), Fault> {
        let verdict: String = self.database.query_row("PRAGMA quick_check(1)", (), |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Fault::damage(verdict.lines().last().unwrap_or_default()));
        }
        let mut query = self.database.prepare("SELECT cbor, checksum, number FROM edits WHERE number < ?")?;
        let check = |row: &Row| {
            index::rows(row.get(2)?, &edit(row)?, self.voxel)?.iter().try_for_each(|row| row.check(&self.database))
        };
        let count =
            query.query_and_then([self.revision], check)?.try_fold(0, |count, checked| checked.map(|()| count + 1))?;
        if count == self.revision { Ok(()) } else { Err(Fault::damage("some edits are missing")) }
    }

    pub fn verify(&self) -> Result<()> {
        self.reading(|_| self.check_whole())
    }

    fn reading<T>(&self, read: impl FnOnce(&Connection) -> Result<T, Fault>) -> Result<T> {
        read(&self.database).map_err(|fault| fault.in_file(&self.path, Error::Read))
    }

    pub fn edit(&self, number: u64) -> Result<Edit> {
        let missing = || Fault::damage("an edit is missing").in_file(&self.path, Error::Read);
        self.edits(number..number + 1, None)?.pop().map(|(_, edit)| edit).ok_or_else(missing)
    }

    /// With an area, only strokes near it. They come in no order.
    pub fn edits(&self, among: Range<u64>, aabb: Option<Aabb>) -> Result<Vec<(u64, Edit)>> {
        let sql = match aabb {
            None => "SELECT cbor, checksum, number FROM edits WHERE number >= ? AND number < ?".into(),
            Some(_) => format!(
                "SELECT cbor, checksum, number FROM strokes CROSS JOIN edits USING (number)
                WHERE {MEETS} AND +strokes.number >= ?7 AND +strokes.number < ?8"
            ),
        };
        let values = aabb.into_iter().flat_map(corners).chain([among.start as f64, among.end as f64]);
        self.reading(|database| {
            let mut query = database.prepare_cached(&sql)?;
            query.query_and_then(params_from_iter(values), |row| Ok((row.get(2)?, edit(row)?)))?.collect()
        })
    }

    pub fn touches(&self, aabb: Aabb) -> Result<bool> {
        let sql = format!("SELECT 1 FROM strokes WHERE {MEETS}");
        self.reading(|database| Ok(database.prepare_cached(&sql)?.exists(params_from_iter(corners(aabb)))?))
    }

    pub fn marked(&self, aabb: Aabb) -> Result<Vec<IVec3>> {
        let sql = format!("SELECT min_x, min_y, min_z FROM marked WHERE {MEETS} AND until >= ?7 AND +number < ?7");
        let values = corners(aabb).chain([self.revision as f64]);
        self.reading(|database| {
            let voxel = |row: &Row| Ok(IVec3::new(row.get(0)?, row.get(1)?, row.get(2)?));
            database.prepare_cached(&sql)?.query_and_then(params_from_iter(values), voxel)?.collect()
        })
    }

    pub fn metadata(&self, at: IVec3) -> Result<Option<Metadata>> {
        let sql = "SELECT cbor, checksum FROM metadata CROSS JOIN edits USING (number)
            WHERE x = ? AND y = ? AND z = ? AND metadata.number < ? ORDER BY metadata.number DESC LIMIT 1";
        self.reading(|database| {
            let last = database.prepare_cached(sql)?.query_row((at.x, at.y, at.z, self.revision), |row| Ok(edit(row)));
            Ok(last.optional()?.transpose()?.and_then(|edit| edit.metadata()))
        })
    }

    pub fn block_types(&self) -> Result<BTreeMap<u8, BlockType>> {
        let sql = "SELECT cbor, checksum FROM edits
            WHERE number IN (SELECT max(number) FROM block_types WHERE number < ? GROUP BY material)";
        let block_type = |row: &Row| match edit(row)?.0 {
            Change::BlockType { material, block_type } => Ok((material, block_type)),
            _ => Err(Fault::damage("an index is wrong")),
        };
        self.reading(|database| database.prepare(sql)?.query_and_then([self.revision], block_type)?.collect())
    }

    /// Waits for any other writer, and gives the revision that the file is then at.
    pub fn lock(&self) -> Result<u64> {
        let begun = if self.database.is_autocommit() { self.database.execute_batch("BEGIN IMMEDIATE") } else { Ok(()) };
        begun
            .and_then(|()| count_edits(&self.database))
            .map_err(|error| Fault::from(error).in_file(&self.path, Error::Write))
    }

    /// It drops whatever was not committed.
    pub fn unlock(&self) {
        _ = self.database.execute_batch("ROLLBACK");
    }

    /// For edits that were numbered before the lock was last let go.
    pub fn lock_unchanged(&self) -> Result<()> {
        if self.lock()? == self.revision {
            return Ok(());
        }
        self.unlock();
        let why = "another writer has changed it since a flush failed; open it afresh, and apply `edits_since` to that";
        Err(Error::Write(self.path.clone(), io::Error::other(why)))
    }

    pub fn append(&mut self, mut edits: impl Iterator<Item = Edit>) -> Result<()> {
        self.lock_unchanged()?;
        let inserted = edits.try_fold(self.revision, |number, edit| self.insert(number, &edit).map(|()| number + 1));
        self.revision =
            inserted.and_then(|end| Ok(self.database.execute_batch("COMMIT").map(|()| end)?)).map_err(|fault| {
                // The edits still wait for their turn, so the lock is taken again at once.
                self.unlock();
                _ = self.lock();
                fault.in_file(&self.path, Error::Write)
            })?;
        Ok(())
    }

    fn insert(&self, number: u64, edit: &Edit) -> Result<(), Fault> {
        let mut cbor = Vec::new();
        ciborium::into_writer(edit, &mut cbor).map_err(Fault::damage)?;
        self.database.prepare_cached("INSERT INTO edits VALUES (?, ?, ?)")?.execute((
            number,
            &cbor,
            checksum(&cbor),
        ))?;
        index::rows(number, edit, self.voxel)?.iter().try_for_each(|row| row.insert(&self.database))
    }
}
