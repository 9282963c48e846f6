//! Changes the log: appends edits, flushes them, and replaces the graph under them.
//!
//! The file's *write lock* is held from before an edit gets its number until that edit is flushed, so that no other
//! writer can use the number. A commit releases the lock, so it is taken again at once if it is still needed.
//!
//! | the world | the write lock |
//! |---|---|
//! | has nothing to flush, and is not making an edit | is free |
//! | is between `begin_writing` and `end_writing` | is held |
//! | has edits past the durable revision | is held, unless another writer got in after a commit or a failed flush |

use super::patch_store::PatchStore;
use super::{EditLog, KEPT_EDITS};
use crate::edit::{Edit, Patch, Stroke};
use crate::error::Result;
use crate::sync::lock;
use crate::world::file::{CheckpointRows, NewEdit, WorldFile};
use crate::world::recipe::Recipe;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::sync::{Arc, MutexGuard};

#[derive(Default)]
pub struct WriterState {
    /// Whether the write lock is known to be held, so that the next edit need not wait for the file's mutex.
    is_locked: bool,
    /// Whether the world is between [`EditLog::begin_writing`] and [`EditLog::end_writing`].
    is_writing: bool,
}

impl EditLog {
    /// Takes the write lock, and catches up with the edits that other writers have flushed.
    ///
    /// Call [`EditLog::end_writing`] afterwards, even if this fails.
    pub fn begin_writing(&self) -> Result<()> {
        let mut writer = lock(&self.writer);
        writer.is_writing = true;
        if writer.is_locked {
            return Ok(());
        }
        drop(writer);

        let Some(mut file) = self.borrow_file() else { return Ok(()) };
        if self.revision() > self.durable_revision() {
            // A flush has let the lock go, and the edits after it still have their numbers.
            file.lock_if_unchanged()?;
        } else {
            file.revision = file.lock()?;
            if file.revision != self.durable_revision() {
                self.load(&file)?;
            }
        }
        lock(&self.writer).is_locked = true;
        Ok(())
    }

    /// Releases the write lock, unless there are edits to flush.
    pub fn end_writing(&self) {
        lock(&self.writer).is_writing = false;
        if self.revision() == self.durable_revision() {
            self.unlock_file();
        }
    }

    /// Releases the write lock without a flush.
    pub fn unlock_file(&self) {
        if let Some(file) = self.borrow_file() {
            file.unlock();
            lock(&self.writer).is_locked = false;
        }
    }

    /// Appends an edit, with its stroke if it has one. Call [`EditLog::begin_writing`] first.
    pub fn push(&self, edit: Edit, stroke: Option<&Stroke>) {
        let mut recent = lock(&self.recent);
        if let Some(patch) = stroke.and_then(|stroke| stroke.patch.clone()) {
            lock(&self.patches).push(recent.numbers().end, patch);
        }
        recent.push(edit, stroke.map(Stroke::aabb));
    }

    /// Waits until no other flush is under way, and keeps others waiting while the result lives.
    pub fn take_flush_turn(&self) -> MutexGuard<'_, ()> {
        lock(&self.flush_turn)
    }

    /// Appends the edits up to a revision to the file, with some checkpoints. After an error they stay unflushed.
    pub fn flush(&self, revision: u64, checkpoints: &CheckpointRows) -> Result<()> {
        let Some(mut file) = self.borrow_file() else { return Ok(()) };
        // The other mutexes are taken for one edit at a time, so that they are not held while the disk works.
        let new_edit = |number| {
            let edit = lock(&self.recent).edit(number)?.clone();
            Some(NewEdit { edit, patch: lock(&self.patches).unflushed.get(&number).cloned() })
        };
        let numbers = file.revision..revision;
        self.change_file(&mut file, |file| file.append(numbers.filter_map(new_edit), checkpoints))?;

        lock(&self.patches).mark_flushed(revision);
        let mut recent = lock(&self.recent);
        if revision - recent.first_number > 2 * KEPT_EDITS {
            let kept = recent.since(revision - KEPT_EDITS, self.voxel);
            // The old edits may be many, so they are dropped after the mutex.
            let _forgotten = std::mem::replace(&mut *recent, kept);
            drop(recent);
        }
        Ok(())
    }

    /// Replaces all the file's checkpoints. Every edit must be flushed.
    pub fn replace_checkpoints(&self, checkpoints: &CheckpointRows) -> Result<()> {
        let Some(mut file) = self.borrow_file() else { return Ok(()) };
        self.change_file(&mut file, |file| file.replace_checkpoints(checkpoints))
    }

    /// The patches of a log that has no file.
    pub fn unflushed_patches(&self) -> BTreeMap<u64, Arc<Patch>> {
        lock(&self.patches).unflushed.clone()
    }

    /// Replaces all the patches, and the file's recipe. A log with a file needs a recipe, and must be flushed.
    pub fn replace_recipe(&self, recipe: Option<&Recipe>, patches: BTreeMap<u64, Arc<Patch>>) -> Result<()> {
        let mut file = self.borrow_file();
        if let (Some(file), Some(recipe)) = (&mut file, recipe) {
            self.change_file(file, |file| file.replace_recipe(recipe, &patches))?;
        }
        let mut store = PatchStore::new(Default::default());
        for (number, patch) in patches {
            store.push(number, patch);
        }
        store.mark_flushed(self.durable_revision());
        *lock(&self.patches) = store;
        Ok(())
    }

    /// Makes a change that ends with the write lock released, and takes the lock again if more edits need it.
    fn change_file(&self, file: &mut WorldFile, change: impl FnOnce(&mut WorldFile) -> Result<()>) -> Result<()> {
        let result = change(file);
        self.durable_revision.store(file.revision, Ordering::Release);
        let mut writer = lock(&self.writer);
        let needs_lock = writer.is_writing || self.revision() > file.revision;
        // If this fails, the next edit or flush tries again, and reports why.
        writer.is_locked = needs_lock && file.lock_if_unchanged().is_ok();
        result
    }
}
