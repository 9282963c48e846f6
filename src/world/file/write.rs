//! Appends edits to a world file.
//!
//! The *write lock* is an open `BEGIN IMMEDIATE` transaction. It keeps other writers out, and still lets readers in. A
//! world takes it before it numbers its first unflushed edit, so that no other writer can use the same numbers.

use super::index::IndexRow;
use super::{WorldFile, count_edits};
use crate::edit::Edit;
use crate::error::{Error, Result};
use crate::world::fault::{Access, Fault, checksum};
use std::io;

impl WorldFile {
    /// Takes the write lock, unless it is already held, and returns the number of edits that the file then has.
    ///
    /// It waits for any other writer.
    pub fn lock(&self) -> Result<u64> {
        let write_error = |error| Fault::Sqlite(error).into_error(&self.path, Access::Write);
        let is_in_transaction = !self.database.is_autocommit();
        if !is_in_transaction {
            self.database.execute_batch("BEGIN IMMEDIATE").map_err(write_error)?;
        }
        count_edits(&self.database).map_err(write_error)
    }

    /// Takes the write lock for edits that already have their numbers.
    ///
    /// It fails if another writer has used those numbers, as one can while a failed flush has let the lock go.
    pub fn lock_if_unchanged(&self) -> Result<()> {
        if self.lock()? == self.revision {
            return Ok(());
        }
        self.unlock();
        let why = "another writer has changed it since a flush failed; open it afresh, and apply `edits_since` to that";
        Err(Error::Write(self.path.clone(), io::Error::other(why)))
    }

    /// Releases the write lock, if it is held, and discards whatever was not committed.
    pub fn unlock(&self) {
        _ = self.database.execute_batch("ROLLBACK");
    }

    /// Appends edits in one transaction, whose commit releases the write lock. After an error none of them is stored.
    pub fn append(&mut self, edits: impl Iterator<Item = Edit>) -> Result<()> {
        self.lock_if_unchanged()?;
        match self.insert_and_commit(edits) {
            Ok(revision) => {
                self.revision = revision;
                Ok(())
            }
            Err(fault) => {
                self.unlock();
                // The edits keep their numbers for the next attempt, so other writers must stay out.
                _ = self.lock();
                Err(fault.into_error(&self.path, Access::Write))
            }
        }
    }

    /// Returns the file's new revision.
    fn insert_and_commit(&self, edits: impl Iterator<Item = Edit>) -> Result<u64, Fault> {
        let mut number = self.revision;
        for edit in edits {
            self.insert(number, &edit)?;
            number += 1;
        }
        self.database.execute_batch("COMMIT")?;
        Ok(number)
    }

    fn insert(&self, number: u64, edit: &Edit) -> Result<(), Fault> {
        let mut cbor = Vec::new();
        ciborium::into_writer(edit, &mut cbor).map_err(Fault::damaged)?;
        let columns = (number, &cbor, checksum(&cbor));
        self.database.prepare_cached("INSERT INTO edits VALUES (?, ?, ?)")?.execute(columns)?;
        for index_row in IndexRow::all_for(number, edit, self.voxel)? {
            index_row.insert(&self.database)?;
        }
        Ok(())
    }
}
