//! The world file: one SQLite database, whose tables are in `schema1.sql` and `schema2.sql`.
//!
//! A file starts in version 1 of the format, so that older releases can read it for as long as possible. The flush of
//! its first edit that needs version 2 also migrates it, in the same transaction.
//!
//! It uses a rollback journal, not a write-ahead log, so that it is a single file at rest.
//!
//! Edits are only ever appended. So a reader that ignores those past its *revision*, the count of edits that it found,
//! sees a consistent snapshot without holding a lock.
//!
//! This file creates, opens and verifies a world file. `read.rs` queries it, and `write.rs` changes it.
//!
//! Stored worlds must keep opening. So the schema, and what each statement in this folder reads or writes, must stay as
//! they are unless [`FORMAT_VERSION`] rises and a migration is added.

mod checkpoints;
mod index;
mod patches;
mod read;
mod write;

pub use checkpoints::{CheckpointKey, CheckpointRows, StoredCheckpoint, Tail};
pub use write::NewEdit;

use super::fault::{Access, FORMAT_VERSION, Fault, decode_cbor};
use super::recipe::Recipe;
use crate::edit::{Edit, EditKind};
use crate::error::{Error, Result, require};
use crate::export::{Output, already_exists};
use crate::graph::Graph;
use index::IndexRow;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, Row};
use rustc_hash::FxHashSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The `application_id` in SQLite's header that marks a database as a landform world.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"LNDF");
/// How long to wait for another connection's lock. The text of [`Error::Locked`] states it too.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);
/// A world with up to this many edits is verified whole when it opens. In a larger one, each is checked as it is read.
const MAX_EDITS_VERIFIED_ON_OPEN: u64 = 10_000;

/// An open connection to a world file.
pub struct WorldFile {
    database: Connection,
    path: PathBuf,
    /// The absolute path, with links resolved. A copy in memory has none.
    resolved_path: Option<PathBuf>,
    /// The number of edits that this connection takes the file to hold. Another writer may have appended more.
    pub revision: u64,
    /// The world's voxel size, in metres.
    pub voxel: f64,
    /// The version of the format, when the file was opened or last locked.
    version: i32,
    /// The id of the row that held the recipe when it was read.
    recipe_id: i64,
}

/// An edit, and its number in the log.
pub struct NumberedEdit {
    pub number: u64,
    pub edit: Edit,
}

impl WorldFile {
    /// Writes a world without edits. The file appears only once it is whole, and never replaces another.
    pub fn create(path: &Path, graph: &Graph, voxel: f64) -> Result<()> {
        if path.symlink_metadata().is_ok() {
            return Err(already_exists(path));
        }
        refuse_journal(path)?;

        let recipe = Recipe::new(graph, voxel)?;
        let output = Output::create(path)?;
        write_new_database(output.temporary_path(), &recipe).map_err(|fault| fault.into_error(path, Access::Write))?;
        output.commit_as_new()
    }

    /// Writes a world without edits into an empty temporary file, and opens it.
    pub fn start(path: &Path, recipe: &Recipe) -> Result<Self, Fault> {
        let database = write_new_database(path, recipe)?;
        let (file, _) = Self::read_database(database, path)?;
        Ok(file)
    }

    /// Fails unless a new world may take this name: it is free, or an older world has it.
    pub fn check_replaceable(path: &Path) -> Result<()> {
        refuse_journal(path)?;
        let is_free = path.symlink_metadata().is_err();
        let is_world = || path.is_file() && check_header_read_only(path).is_ok();
        require!(is_free || is_world(), "{} is not a world that this can replace; choose another name", path.display());
        Ok(())
    }

    /// Opens a copy of a file's bytes in memory, and loads the graph that it holds. Errors call it `name`.
    pub fn open_bytes(name: &Path, bytes: &[u8]) -> Result<(Self, Graph)> {
        let read = || {
            if bytes.is_empty() {
                return Err(Fault::NotAWorld);
            }
            let mut database = Connection::open_in_memory()?;
            database.deserialize_read_exact(MAIN_DB, bytes, bytes.len(), false)?;
            Self::read_database(database, name)
        };
        let (file, recipe) = read().map_err(|fault| fault.into_error(name, Access::Read))?;
        Ok((file, recipe.load_graph(name)?))
    }

    /// Opens a world file, and loads the graph that it holds.
    pub fn open(path: &Path) -> Result<(Self, Graph)> {
        let metadata = path.metadata().map_err(|error| Error::Read(path.into(), error))?;
        if !metadata.is_file() {
            return Err(Fault::NotAWorld.into_error(path, Access::Read));
        }
        let (mut file, recipe) = Self::open_database(path).map_err(|fault| fault.into_error(path, Access::Read))?;
        file.resolved_path = path.canonicalize().ok();
        Ok((file, recipe.load_graph(path)?))
    }

    fn open_database(path: &Path) -> Result<(Self, Recipe), Fault> {
        // Look read-only first. A connection that can write would tidy up another program's database as it closed.
        match check_header_read_only(path) {
            Ok(()) => {}
            // A flush was cut short, and only a connection that can write can roll it back.
            Err(Fault::Sqlite(error)) if error.sqlite_error_code() == Some(ErrorCode::ReadOnly) => {}
            Err(fault) => return Err(fault),
        }

        // The first two settings make a flush survive a power cut. Without cache spilling, a long flush shuts readers
        // out only while it commits.
        let database = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        database.execute_batch("PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; PRAGMA cache_spill = OFF")?;
        Self::read_database(database, path)
    }

    fn read_database(database: Connection, path: &Path) -> Result<(Self, Recipe), Fault> {
        // The transaction lets everything below read one state of the file.
        database.execute_batch("BEGIN")?;
        let version = check_header(&database)?;
        forbid_stored_sql(&database)?;
        let recipe_id = recipe_id(&database)?;
        let recipe = Recipe::read(&database)?;
        let revision = count_edits(&database)?;
        let file = Self {
            database,
            path: path.into(),
            resolved_path: None,
            revision,
            voxel: recipe.voxel(),
            version,
            recipe_id,
        };
        if revision <= MAX_EDITS_VERIFIED_ON_OPEN {
            file.check_integrity()?;
        }
        file.database.execute_batch("COMMIT")?;
        Ok((file, recipe))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether a path leads to this file. None leads to a copy in memory.
    pub fn is_at(&self, path: &Path) -> bool {
        let Ok(resolved) = path.canonicalize() else { return false };
        self.resolved_path.as_ref() == Some(&resolved)
    }

    /// Fails if the patches and checkpoints that were just read may be those of another graph.
    fn check_recipe(&self) -> Result<(), Fault> {
        if recipe_id(&self.database)? != self.recipe_id {
            return Err(Fault::Regraphed);
        }
        Ok(())
    }

    /// Checks the whole file for damage.
    pub fn verify(&self) -> Result<()> {
        self.check_integrity().map_err(|fault| fault.into_error(&self.path, Access::Read))
    }

    fn check_integrity(&self) -> Result<(), Fault> {
        // SQLite checks its own structures, up to the first error.
        let verdict: String = self.database.query_row("PRAGMA quick_check(1)", (), |row| row.get(0))?;
        if verdict != "ok" {
            return Err(Fault::damaged(verdict.lines().last().unwrap_or_default()));
        }

        let patched: FxHashSet<u64> = self.query_patched_numbers()?;
        for &number in &patched {
            self.query_patch(number)?;
        }

        // Every edit must be there, match its checksum, and have its rows in the indexes.
        let mut query = self.database.prepare("SELECT cbor, checksum, number FROM edits WHERE number < ?")?;
        let mut count = 0;
        for numbered_edit in query.query_and_then([self.revision], decode_numbered_edit)? {
            let NumberedEdit { number, edit } = numbered_edit?;
            for index_row in IndexRow::all_for(number, &edit, self.voxel)? {
                index_row.check_exists(&self.database)?;
            }
            if edit.kind() == EditKind::Smooth && !patched.contains(&number) {
                return Err(Fault::damaged("a patch is missing"));
            }
            count += 1;
        }
        if count != self.revision {
            return Err(Fault::damaged("some edits are missing"));
        }
        Ok(())
    }
}

/// If an earlier world of this name left a journal, SQLite would play it back into a new one.
fn refuse_journal(path: &Path) -> Result<()> {
    let mut journal = path.to_path_buf();
    journal.as_mut_os_string().push("-journal");
    if journal.symlink_metadata().is_ok() { Err(already_exists(&journal)) } else { Ok(()) }
}

fn connect(path: &Path, flags: OpenFlags) -> Result<Connection, Fault> {
    // SQLite gives names such as `:memory:` and `file:x` meanings of their own. With `./` they are plain files.
    let path = Path::new(".").join(path);
    let database = Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    database.busy_timeout(LOCK_TIMEOUT)?;
    Ok(database)
}

/// Fills an empty temporary file with the header, the schema and the recipe.
fn write_new_database(path: &Path, recipe: &Recipe) -> Result<Connection, Fault> {
    let database = connect(path, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    let header = format!("PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1;");
    let schema = include_str!("schema1.sql");
    // A failed file is thrown away, so it needs no journal on the disk.
    database.execute_batch(&format!("PRAGMA journal_mode = MEMORY; BEGIN; {header}\n{schema}"))?;
    recipe.write(&database)?;
    database.execute_batch("COMMIT")?;
    Ok(database)
}

fn check_header_read_only(path: &Path) -> Result<(), Fault> {
    let database = connect(path, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
    check_header(&database)?;
    Ok(())
}

/// Refuses a database that is not a world, or is in a newer version of the format. It returns the version.
fn check_header(database: &Connection) -> Result<i32, Fault> {
    let pragma = |name| database.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    let application_id = pragma("application_id")?;
    let version = pragma("user_version")?;
    if application_id != APPLICATION_ID || version < 1 {
        return Err(Fault::NotAWorld);
    }
    if version > FORMAT_VERSION {
        return Err(Fault::NewerVersion(version));
    }
    Ok(version)
}

/// Keeps a file's own views, triggers and generated columns from running. A world has none, and with them a tiny file
/// could yield rows and blobs without end.
fn forbid_stored_sql(database: &Connection) -> Result<(), Fault> {
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;

    // Generated columns have no such switch. Their `hidden` is 2 or 3. Views and virtual tables have no root page.
    let sql = "SELECT 1 FROM sqlite_schema AS listed CROSS JOIN pragma_table_xinfo(listed.name)
        WHERE rootpage > 0 AND hidden > 1";
    if database.prepare(sql)?.exists(())? {
        return Err(Fault::damaged("a table has a generated column"));
    }
    Ok(())
}

fn recipe_id(database: &Connection) -> rusqlite::Result<i64> {
    database.prepare_cached("SELECT rowid FROM recipe")?.query_row((), |row| row.get(0))
}

/// The number of edits in the file, those of other writers included.
fn count_edits(database: &Connection) -> rusqlite::Result<u64> {
    let mut query = database.prepare_cached("SELECT ifnull(max(number) + 1, 0) FROM edits")?;
    query.query_row((), |row| row.get(0))
}

/// Decodes a row whose columns are `cbor, checksum, number`.
fn decode_numbered_edit(row: &Row) -> Result<NumberedEdit, Fault> {
    let number = row.get(2)?;
    let edit: Edit = decode_cbor(row)?;
    if !edit.can_have_number(number) {
        return Err(Fault::damaged("an undo, a redo or a group names the wrong edits"));
    }
    Ok(NumberedEdit { number, edit })
}
