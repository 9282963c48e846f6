//! A world's log: the edits in its file, and then those that have yet to be flushed.

use super::file::WorldFile;
use super::recent::Recent;
use crate::edit::{Edit, Log, Metadata, Stroke};
use crate::error::Result;
use crate::grid::Aabb;
use crate::sync::lock;
use glam::IVec3;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

/// Up to this many edits are read one by one. The spatial index would visit all the older ones in the area too.
const FEW_EDITS: u64 = 64;

/// The two parts have a lock each, so that an edit does not wait while a stream reads the file.
pub struct Ledger {
    file: Option<Mutex<WorldFile>>,
    recent: Mutex<Recent>,
    revision: AtomicU64,
    /// Whether it is known to hold the file's lock for writers.
    is_writer: AtomicBool,
    voxel: f64,
}

impl Ledger {
    pub fn new(file: Option<WorldFile>, voxel: f64) -> Self {
        let stored = file.as_ref().map_or(0, |file| file.revision);
        Self {
            file: file.map(Mutex::new),
            recent: Mutex::new(Recent::after(stored)),
            revision: stored.into(),
            is_writer: false.into(),
            voxel,
        }
    }

    pub fn ask_file<T: Default>(&self, work: impl FnOnce(&mut WorldFile) -> Result<T>) -> Result<T> {
        self.file.as_ref().map_or(Ok(T::default()), |file| work(&mut lock(file)))
    }

    /// Keeps other writers out until the next flush, and first takes in what they have written.
    pub fn lock_file(&self) -> Result<()> {
        if self.is_writer.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.ask_file(|file| {
            if self.revision() > file.revision {
                return file.lock_unchanged();
            }
            file.revision = file.lock()?;
            *lock(&self.recent) = Recent::after(file.revision);
            self.revision.store(file.revision, Ordering::Release);
            Ok(())
        })
        .map(|()| self.is_writer.store(true, Ordering::Relaxed))
    }

    pub fn push(&self, edit: Edit, stroke: Option<Stroke>) {
        lock(&self.recent).push(edit, stroke);
        self.revision.fetch_add(1, Ordering::Release);
    }

    pub fn flush(&self) -> Result<()> {
        self.is_writer.store(false, Ordering::Relaxed);
        self.ask_file(|file| {
            if self.revision() > file.revision {
                file.append((file.revision..self.revision()).filter_map(|number| lock(&self.recent).edit(number)))?;
                *lock(&self.recent) = Recent::after(file.revision);
            }
            Ok(())
        })
    }

    pub fn edit(&self, number: u64) -> Result<Edit> {
        let recent = lock(&self.recent).edit(number);
        let edit = recent.map_or_else(|| self.ask_file(|file| file.edit(number).map(Some)), |edit| Ok(Some(edit)))?;
        Ok(edit.expect("without a file, every edit is recent"))
    }

    pub fn metadata(&self, at: IVec3) -> Result<Option<Metadata>> {
        let recent = lock(&self.recent).metadata(at);
        recent.map_or_else(|| self.ask_file(|file| file.metadata(at)), Ok)
    }

    /// The voxels with metadata whose unit cubes meet an area. Until a flush, some may come twice or have lost it.
    pub fn marked(&self, aabb: Aabb) -> Result<Vec<IVec3>> {
        let recent: Vec<IVec3> = lock(&self.recent).marked(aabb).collect();
        Ok([recent, self.ask_file(|file| file.marked(aabb))?].concat())
    }
}

// The recent edits are asked first, so that one which is flushed meanwhile is not missed.
impl Log for Ledger {
    fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    fn strokes(&self, aabb: Aabb, among: Range<u64>) -> Result<Vec<(u64, Stroke)>> {
        let (recent, are_few) = (lock(&self.recent), among.end.saturating_sub(among.start) <= FEW_EDITS);
        let numbers: Vec<u64> = match are_few {
            true => among.clone().collect(),
            false => recent.meeting(aabb).filter(|number| among.contains(number)).collect(),
        };
        let mut edits: Vec<_> = numbers.into_iter().filter_map(|number| Some((number, recent.edit(number)?))).collect();
        let stored = among.start..among.end.min(recent.first);
        drop(recent);
        if !stored.is_empty() {
            edits.extend(self.ask_file(|file| file.edits(stored, (!are_few).then_some(aabb)))?);
        }
        edits.sort_unstable_by_key(|&(number, _)| number);
        let meeting = |(number, edit): (u64, Edit)| {
            Ok(edit.stroke(self.voxel)?.filter(|stroke| stroke.aabb().intersects(aabb)).map(|stroke| (number, stroke)))
        };
        edits.into_iter().map(meeting).filter_map(Result::transpose).collect()
    }

    fn touches(&self, aabb: Aabb) -> Result<bool> {
        let is_recent = lock(&self.recent).meeting(aabb).next().is_some();
        Ok(is_recent || self.ask_file(|file| file.touches(aabb))?)
    }
}
