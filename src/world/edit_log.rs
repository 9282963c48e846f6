//! A world's whole log of edits: those in its file, followed by those that are only in memory.
//!
//! ```text
//! number  0                      file.revision = unflushed.first_number            revision
//!         ├───────── WorldFile ─────────────────┼───────── UnflushedEdits ─────────────┤
//! ```
//!
//! A *flush* moves the edits from the second part to the first. A world without a file keeps them all unflushed.
//!
//! The world's thread writes to the log while its streams' threads read it. Each part has a mutex of its own, so that
//! an edit does not wait while a stream reads the file. Two rules keep that correct:
//!
//! - A query asks the unflushed edits first and the file second, so it cannot miss an edit that is flushed in between.
//! - Whoever needs both mutexes at once takes the file's first.
//!
//! Boxes and positions are in voxels.

use super::file::{NumberedEdit, WorldFile};
use super::unflushed::UnflushedEdits;
use crate::edit::{BlockType, Edit, Metadata, NumberedStroke, Stroke, StrokeSource};
use crate::error::Result;
use crate::grid::Aabb;
use crate::sync::lock;
use glam::IVec3;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard};

/// The longest range of edits that is read whole. The spatial index would also visit every older edit in the box.
const MAX_SCANNED_EDITS: u64 = 64;

pub struct EditLog {
    file: Option<Mutex<WorldFile>>,
    unflushed: Mutex<UnflushedEdits>,
    /// The number of edits in both parts. It is atomic so that reading it never waits.
    revision: AtomicU64,
    /// Whether the file's write lock is known to be held, so that the next edit need not wait for the file's mutex.
    is_writer: AtomicBool,
    /// The world's voxel size, in metres.
    voxel: f64,
}

impl EditLog {
    pub fn new(file: Option<WorldFile>, voxel: f64) -> Self {
        let revision = file.as_ref().map_or(0, |file| file.revision);
        Self {
            file: file.map(Mutex::new),
            unflushed: Mutex::new(UnflushedEdits::starting_at(revision)),
            revision: AtomicU64::new(revision),
            is_writer: AtomicBool::new(false),
            voxel,
        }
    }

    /// Takes the file's mutex, if there is a file. That is not the write lock, which is between connections.
    fn file(&self) -> Option<MutexGuard<'_, WorldFile>> {
        self.file.as_ref().map(lock)
    }

    /// Takes the file's write lock until the next flush, and catches up with the edits that other writers have flushed.
    pub fn become_writer(&self) -> Result<()> {
        if self.is_writer.load(Ordering::Relaxed) {
            return Ok(());
        }
        if let Some(mut file) = self.file() {
            if self.revision() > file.revision {
                // A flush has failed, and its edits still have their numbers.
                file.lock_if_unchanged()?;
            } else {
                file.revision = file.lock()?;
                *lock(&self.unflushed) = UnflushedEdits::starting_at(file.revision);
                self.revision.store(file.revision, Ordering::Release);
            }
        }
        self.is_writer.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Appends an edit, with its stroke if it has one. Call [`EditLog::become_writer`] first.
    pub fn push(&self, edit: Edit, stroke: Option<Stroke>) {
        lock(&self.unflushed).push(edit, stroke);
        self.revision.fetch_add(1, Ordering::Release);
    }

    /// Moves the unflushed edits into the file, which releases its write lock. After an error they stay unflushed.
    pub fn flush(&self) -> Result<()> {
        self.is_writer.store(false, Ordering::Relaxed);
        let Some(mut file) = self.file() else { return Ok(()) };
        if self.revision() > file.revision {
            // The mutex is taken for one edit at a time, so that it is not held while the disk works.
            let numbers = file.revision..self.revision();
            file.append(numbers.filter_map(|number| lock(&self.unflushed).edit(number)))?;
            *lock(&self.unflushed) = UnflushedEdits::starting_at(file.revision);
        }
        Ok(())
    }

    /// Releases the file's write lock without a flush.
    pub fn unlock_file(&self) {
        if let Some(file) = self.file() {
            file.unlock();
        }
    }

    pub fn verify_file(&self) -> Result<()> {
        self.file().map_or(Ok(()), |file| file.verify())
    }

    /// The block type of each material, as far as the file's edits have set one.
    pub fn flushed_block_types(&self) -> Result<BTreeMap<u8, BlockType>> {
        self.file().map_or(Ok(BTreeMap::new()), |file| file.block_types())
    }

    /// The edit with a number, which must be below the revision.
    pub fn edit(&self, number: u64) -> Result<Edit> {
        if let Some(edit) = lock(&self.unflushed).edit(number) {
            return Ok(edit);
        }
        self.file().expect("without a file, every edit is unflushed").edit(number)
    }

    /// A voxel's current metadata.
    pub fn metadata(&self, at: IVec3) -> Result<Option<Metadata>> {
        if let Some(edit) = lock(&self.unflushed).last_metadata_edit(at) {
            return Ok(edit.metadata());
        }
        self.file().map_or(Ok(None), |file| file.metadata(at))
    }

    /// The voxels that may have metadata, among those whose unit cubes meet a box.
    ///
    /// None is missed. But if an unflushed edit has changed a voxel's metadata, it may be listed twice or have none.
    pub fn voxels_with_metadata(&self, aabb: Aabb) -> Result<Vec<IVec3>> {
        let mut voxels: Vec<IVec3> = lock(&self.unflushed).voxels_with_metadata(aabb).collect();
        let flushed = self.file().map_or(Ok(Vec::new()), |file| file.voxels_with_metadata(aabb))?;
        voxels.extend(flushed);
        Ok(voxels)
    }

    /// Some of the edits with these numbers, in no set order. They include all whose strokes meet the box.
    fn candidate_edits(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedEdit>> {
        let should_scan = numbers.end.saturating_sub(numbers.start) <= MAX_SCANNED_EDITS;

        let unflushed = lock(&self.unflushed);
        let candidates: Vec<u64> = if should_scan {
            numbers.clone().collect()
        } else {
            unflushed.strokes_meeting(aabb).filter(|number| numbers.contains(number)).collect()
        };
        let mut edits = Vec::new();
        for number in candidates {
            if let Some(edit) = unflushed.edit(number) {
                edits.push(NumberedEdit { number, edit });
            }
        }
        let flushed_numbers = numbers.start..numbers.end.min(unflushed.first_number);
        drop(unflushed);

        if !flushed_numbers.is_empty() {
            let flushed = match self.file() {
                Some(file) if should_scan => file.edits(flushed_numbers)?,
                Some(file) => file.edits_near(aabb, flushed_numbers)?,
                None => Vec::new(),
            };
            edits.extend(flushed);
        }
        Ok(edits)
    }
}

impl StrokeSource for EditLog {
    fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    fn strokes(&self, aabb: Aabb, numbers: Range<u64>) -> Result<Vec<NumberedStroke>> {
        let mut edits = self.candidate_edits(aabb, numbers)?;
        edits.sort_unstable_by_key(|edit| edit.number);
        let mut strokes = Vec::new();
        for NumberedEdit { number, edit } in edits {
            if let Some(stroke) = edit.to_stroke(self.voxel)?
                && stroke.aabb().intersects(aabb)
            {
                strokes.push(NumberedStroke { number, stroke });
            }
        }
        Ok(strokes)
    }

    fn may_touch(&self, aabb: Aabb) -> Result<bool> {
        let has_unflushed_stroke = lock(&self.unflushed).strokes_meeting(aabb).next().is_some();
        if has_unflushed_stroke {
            return Ok(true);
        }
        self.file().map_or(Ok(false), |file| file.has_stroke_near(aabb))
    }
}
