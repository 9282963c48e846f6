//! Changes a world file. Each change is one transaction, so after a crash the file has all of it or none.
//!
//! The *write lock* is an open `BEGIN IMMEDIATE` transaction. It keeps other writers out, and still lets readers in. A
//! world takes it before it numbers its first unflushed edit, so that no other writer can use the same numbers.

use super::checkpoints::CheckpointRows;
use super::index::IndexRow;
use super::{WorldFile, check_header, count_edits, recipe_id};
use crate::edit::{Edit, Patch};
use crate::error::{Error, Result};
use crate::world::fault::{Access, Fault, checksum, to_cbor};
use crate::world::recipe::Recipe;
use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

/// An edit that is to be appended.
pub struct NewEdit {
    pub edit: Edit,
    pub patch: Option<Arc<Patch>>,
}

impl WorldFile {
    /// Takes the write lock, unless it is already held, and returns the number of edits that the file then has.
    ///
    /// It waits for any other writer.
    pub fn lock(&mut self) -> Result<u64> {
        self.begin().map_err(|fault| {
            self.unlock();
            fault.into_error(&self.path, Access::Write)
        })
    }

    fn begin(&mut self) -> Result<u64, Fault> {
        let is_in_transaction = !self.database.is_autocommit();
        if !is_in_transaction {
            self.database.execute_batch("BEGIN IMMEDIATE")?;
        }
        self.version = check_header(&self.database)?;
        self.check_recipe()?;
        Ok(count_edits(&self.database)?)
    }

    /// Takes the write lock for edits that already have their numbers.
    ///
    /// It fails if another writer has used those numbers, as one can while a flush has let the lock go.
    pub fn lock_if_unchanged(&mut self) -> Result<()> {
        if self.lock()? == self.revision {
            return Ok(());
        }
        self.unlock();
        let why = "another writer has changed it since the last flush; open it afresh, and apply `edits_since` to that";
        Err(Error::Write(self.path.clone(), io::Error::other(why)))
    }

    /// Releases the write lock, if it is held, and discards whatever was not committed.
    pub fn unlock(&self) {
        _ = self.database.execute_batch("ROLLBACK");
    }

    /// Appends edits, and stores checkpoints.
    pub fn append(&mut self, edits: impl Iterator<Item = NewEdit>, checkpoints: &CheckpointRows) -> Result<()> {
        (self.revision, self.version) = self.transact(|file| {
            let mut number = file.revision;
            let mut version = file.version;
            for NewEdit { edit, patch } in edits {
                if version == 1 && !edit.is_in_format_1() {
                    file.database.execute_batch(include_str!("schema2.sql"))?;
                    version = 2;
                }
                file.insert(number, &edit)?;
                if let Some(patch) = patch {
                    file.insert_patch(number, &patch)?;
                }
                number += 1;
            }
            file.insert_checkpoints(checkpoints)?;
            Ok((number, version))
        })?;
        Ok(())
    }

    /// Replaces the recipe, and all that follows from it.
    pub fn replace_recipe(&mut self, recipe: &Recipe, patches: &BTreeMap<u64, Arc<Patch>>) -> Result<()> {
        self.recipe_id = self.transact(|file| {
            recipe.write(&file.database)?;
            file.drop_checkpoints()?;
            if file.version >= 2 {
                file.database.execute_batch("DELETE FROM patches")?;
            }
            for (&number, patch) in patches {
                file.insert_patch(number, patch)?;
            }
            Ok(recipe_id(&file.database)?)
        })?;
        Ok(())
    }

    /// Replaces all the checkpoints.
    pub fn replace_checkpoints(&mut self, checkpoints: &CheckpointRows) -> Result<()> {
        self.transact(|file| {
            file.drop_checkpoints()?;
            file.insert_checkpoints(checkpoints)
        })
    }

    /// Makes some changes and commits them, which releases the write lock. After an error none of them is stored.
    fn transact<T>(&mut self, change: impl FnOnce(&Self) -> Result<T, Fault>) -> Result<T> {
        self.lock_if_unchanged()?;
        let commit = |result| {
            self.database.execute_batch("COMMIT")?;
            Ok(result)
        };
        change(self).and_then(commit).map_err(|fault| {
            self.unlock();
            fault.into_error(&self.path, Access::Write)
        })
    }

    fn insert(&self, number: u64, edit: &Edit) -> Result<(), Fault> {
        let cbor = to_cbor(edit);
        let columns = (number, &cbor, checksum(&cbor));
        self.database.prepare_cached("INSERT INTO edits VALUES (?, ?, ?)")?.execute(columns)?;
        for index_row in IndexRow::all_for(number, edit, self.voxel)? {
            index_row.insert(&self.database)?;
        }
        Ok(())
    }
}
