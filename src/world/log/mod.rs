//! A world's whole log of edits: those in its file, and the recent ones in memory.
//!
//! ```text
//! number  0                   recent.first_number       durable revision           revision
//!         ├────────────────────── WorldFile ───────────────────┤
//!                                      ├──────────────────── RecentEdits ──────────────┤
//! ```
//!
//! A *flush* appends the edits past the durable revision to the file. A world without a file keeps them all in memory.
//!
//! The world's thread writes to the log while the threads of its streams read it, and another may flush it. Each part
//! has a mutex of its own, so that an edit does not wait for the file. Two rules keep that correct:
//!
//! - A query asks the memory first and the file second, so it cannot miss an edit that is forgotten in between.
//! - Whoever needs several mutexes at once takes them in the order of the fields.
//!
//! This file reads the log, and `writer.rs` changes it. Boxes and positions are in voxels.

mod patch_store;
mod recent;
mod writer;

use super::file::{CheckpointKey, NumberedEdit, Tail, WorldFile};
use super::history::History;
use crate::edit::{Checkpoint, Edit, Metadata, NumberedStroke, Patch, StrokeQuery, StrokeSource, Undone};
use crate::error::Result;
use crate::grid::Aabb;
use crate::sync::lock;
use glam::IVec3;
use patch_store::{Lookup, PatchStore};
use recent::RecentEdits;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use writer::WriterState;

/// A range of up to this many edits is searched by reading them all. That beats the spatial index, which would also
/// visit every older edit in the box.
const MAX_SCANNED_EDITS: u64 = 64;
/// A long range of edits is read in parts of this many.
const EDITS_PER_READ: usize = 256;
/// The flushed edits that stay in memory. They cover all that the checkpoints' tails do not list yet.
const KEPT_EDITS: u64 = 2048;

pub struct EditLog {
    /// Held throughout a flush, so that flushes take turns.
    flush_turn: Mutex<()>,
    file: Option<Mutex<WorldFile>>,
    writer: Mutex<WriterState>,
    recent: Mutex<RecentEdits>,
    patches: Mutex<PatchStore>,
    /// The number of edits in the file. It is atomic so that reading it never waits.
    durable_revision: AtomicU64,
    /// The world's voxel size, in metres.
    voxel: f64,
}

impl EditLog {
    pub fn new(file: Option<WorldFile>, voxel: f64) -> Result<Self> {
        let log = Self {
            flush_turn: Mutex::default(),
            file: file.map(Mutex::new),
            writer: Mutex::default(),
            recent: Mutex::default(),
            patches: Mutex::new(PatchStore::new(Default::default())),
            durable_revision: AtomicU64::new(0),
            voxel,
        };
        if let Some(file) = log.borrow_file() {
            log.load(&file)?;
        }
        Ok(log)
    }

    /// Replaces what is in memory by the end of the file.
    fn load(&self, file: &WorldFile) -> Result<()> {
        let patched_numbers = file.patched_numbers()?;
        // Damage is left for the query that needs the damaged edit to report.
        let numbers = file.revision.saturating_sub(KEPT_EDITS)..file.revision;
        let is_whole = |edits: &Vec<NumberedEdit>| {
            edits.iter().map(|edit| edit.number).eq(numbers.clone())
                && edits.iter().all(|numbered| numbered.edit.to_stroke(self.voxel).is_ok())
        };
        let newest = file.edits(numbers.clone()).ok().filter(is_whole).unwrap_or_default();
        let first_number = file.revision - newest.len() as u64;

        *lock(&self.patches) = PatchStore::new(patched_numbers);
        *lock(&self.recent) = RecentEdits::new(first_number, newest.into_iter().map(|edit| edit.edit), self.voxel);
        self.durable_revision.store(file.revision, Ordering::Release);
        Ok(())
    }

    /// Takes the file's mutex, if there is a file. That is not the write lock, which is between connections.
    fn borrow_file(&self) -> Option<MutexGuard<'_, WorldFile>> {
        self.file.as_ref().map(lock)
    }

    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn path(&self) -> Option<PathBuf> {
        self.borrow_file().map(|file| file.path().into())
    }

    /// Whether a path leads to the log's own file.
    pub fn is_stored_at(&self, path: &Path) -> bool {
        self.borrow_file().is_some_and(|file| file.is_at(path))
    }

    /// The number of edits, flushed or not.
    pub fn revision(&self) -> u64 {
        lock(&self.recent).numbers().end
    }

    pub fn durable_revision(&self) -> u64 {
        self.durable_revision.load(Ordering::Acquire)
    }

    pub fn verify_file(&self) -> Result<()> {
        self.borrow_file().map_or(Ok(()), |file| file.verify())
    }

    /// The history of the file's edits.
    pub fn flushed_history(&self) -> Result<History> {
        self.borrow_file().map_or(Ok(History::default()), |file| file.history())
    }

    /// The edit with a number, which must be below the revision.
    pub fn edit(&self, number: u64) -> Result<Edit> {
        if let Some(edit) = lock(&self.recent).edit(number) {
            return Ok(edit.clone());
        }
        self.borrow_file().expect("without a file, every edit is in memory").edit(number)
    }

    /// The edits with some numbers, which must be below the revision. The oldest comes first.
    pub fn edits(&self, numbers: Range<u64>) -> impl Iterator<Item = Result<Edit>> {
        let end = numbers.end;
        numbers.step_by(EDITS_PER_READ).flat_map(move |first| {
            let part = first..end.min(first + EDITS_PER_READ as u64);
            let is_recent = first >= lock(&self.recent).first_number;
            let stored =
                if is_recent { None } else { self.borrow_file().and_then(|file| file.edits(part.clone()).ok()) };
            // Any that the file did not give are asked for one by one, so that only a damaged edit is an error.
            let mut stored = stored.unwrap_or_default().into_iter().peekable();
            part.map(move |number| match stored.next_if(|stored| stored.number == number) {
                Some(stored) => Ok(stored.edit),
                None => self.edit(number),
            })
        })
    }

    /// The bounding boxes of the strokes of the edits with some numbers.
    pub fn stroke_boxes(&self, numbers: Range<u64>) -> impl Iterator<Item = Result<Aabb>> {
        let box_of = |edit: Result<Edit>| Ok(edit?.to_stroke(self.voxel)?.map(|stroke| stroke.aabb()));
        self.edits(numbers).map(box_of).filter_map(Result::transpose)
    }

    pub fn has_patches(&self) -> bool {
        !lock(&self.patches).is_empty()
    }

    /// A voxel's current metadata.
    pub fn metadata(&self, at: IVec3, undone: &Undone) -> Result<Option<Metadata>> {
        if let Some(edit) = lock(&self.recent).last_metadata_edit(at, undone) {
            return Ok(edit.metadata());
        }
        self.borrow_file().map_or(Ok(None), |file| file.metadata(at, undone))
    }

    /// The voxels that may have metadata, among those whose unit cubes meet a box.
    ///
    /// None is missed. But a voxel may be listed twice, or have none.
    pub fn voxels_with_metadata(&self, aabb: Aabb, undone: &Undone) -> Result<Vec<IVec3>> {
        let mut voxels: Vec<IVec3> = lock(&self.recent).voxels_with_metadata(aabb).collect();
        let flushed = self.borrow_file().map_or(Ok(Vec::new()), |file| file.voxels_with_metadata(aabb, undone))?;
        voxels.extend(flushed);
        Ok(voxels)
    }

    /// Whether [`StrokeSource::checkpoint`] would find one.
    pub fn has_checkpoint(&self, key: CheckpointKey, revision: u64, undone: &Undone) -> bool {
        self.borrow_file().is_some_and(|file| file.has_checkpoint(key, revision, undone))
    }

    pub fn checkpoint_tails(&self) -> Vec<Tail> {
        self.borrow_file().map_or(Vec::new(), |file| file.tails())
    }

    /// The stroke of an edit, without its patch.
    fn numbered_stroke(&self, NumberedEdit { number, edit }: NumberedEdit) -> Result<Option<NumberedStroke>> {
        Ok(edit.to_stroke(self.voxel)?.map(|stroke| NumberedStroke { number, stroke }))
    }

    /// Some of the edits with these numbers, in no set order. They include all whose strokes meet the box.
    fn candidate_edits(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedEdit>> {
        let is_short = |numbers: &Range<u64>| numbers.end.saturating_sub(numbers.start) <= MAX_SCANNED_EDITS;

        let recent = lock(&self.recent);
        let candidates: Vec<u64> = if is_short(&numbers) {
            numbers.clone().collect()
        } else {
            recent.strokes_meeting(aabb).filter(|number| numbers.contains(number)).collect()
        };
        let mut edits = Vec::new();
        for number in candidates {
            if let Some(edit) = recent.edit(number) {
                edits.push(NumberedEdit { number, edit: edit.clone() });
            }
        }
        let older = numbers.start..numbers.end.min(recent.first_number);
        drop(recent);

        if !older.is_empty()
            && let Some(file) = self.borrow_file()
        {
            edits.extend(if is_short(&older) { file.edits(older)? } else { file.edits_near(aabb, older)? });
        }
        Ok(edits)
    }
}

impl StrokeSource for EditLog {
    fn strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>> {
        let mut edits = self.candidate_edits(aabb, numbers)?;
        edits.sort_unstable_by_key(|edit| edit.number);
        let mut strokes = Vec::with_capacity(edits.len());
        for edit in edits {
            strokes.extend(self.numbered_stroke(edit)?.filter(|numbered| numbered.stroke.aabb().intersects(aabb)));
        }
        Ok(strokes)
    }

    fn patch(&self, number: u64) -> Result<Option<Arc<Patch>>> {
        let lookup = lock(&self.patches).look_up(number);
        match lookup {
            Lookup::Unpatched => Ok(None),
            Lookup::InMemory(patch) => Ok(Some(patch)),
            Lookup::InFile => {
                let file = self.borrow_file().expect("without a file, every patch is in memory");
                let patch = Arc::new(file.patch(number)?);
                lock(&self.patches).cache(number, patch.clone());
                Ok(Some(patch))
            }
        }
    }

    fn count_strokes(&self, query: &StrokeQuery) -> Result<usize> {
        let recent = lock(&self.recent);
        let mut count = recent.count_strokes(query);
        let older = query.numbers.start..query.numbers.end.min(recent.first_number);
        drop(recent);

        if count < query.limit
            && !older.is_empty()
            && let Some(file) = self.borrow_file()
        {
            count += file.count_strokes(&StrokeQuery { numbers: older, limit: query.limit - count, ..*query })?;
        }
        Ok(count)
    }

    fn checkpoint(&self, level: u8, index: IVec3, revision: u64, undone: &Undone) -> Option<Checkpoint> {
        // A log that is all in memory is too short to need one, and must not wait for a flush.
        if lock(&self.recent).first_number == 0 {
            return None;
        }
        let key = CheckpointKey { level, index };
        let stored = self.borrow_file()?.checkpoint(key, revision, undone)?;
        let mut checkpoint = stored.decode()?;

        let tail = self.borrow_file()?.tail(key);
        if let Some(tail) = tail.filter(|tail| tail.revisions.start == checkpoint.revision) {
            let mut edits = self
                .borrow_file()?
                .listed_edits(&tail.numbers)
                .ok()
                .filter(|edits| edits.len() == tail.numbers.len())?;
            edits.sort_unstable_by_key(|edit| edit.number);
            for edit in edits.into_iter().take_while(|edit| edit.number < revision) {
                let mut numbered = self.numbered_stroke(edit).ok()??;
                numbered.stroke.patch = self.patch(numbered.number).ok()?;
                checkpoint.tail.push(numbered);
            }
            checkpoint.tail_end = tail.revisions.end;
        }
        Some(checkpoint)
    }
}
