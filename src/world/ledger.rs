//! A world's log: the edits in its file, and then those that have yet to be flushed.

use super::file::WorldFile;
use super::recent::Recent;
use crate::edit::{BlockType, Edit, Log, Metadata, Stroke};
use crate::error::Result;
use crate::grid::Area;
use crate::stats::locked;
use glam::IVec3;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

/// Up to this many edits are read one by one. The spatial index would visit all the older ones in the area too.
const FEW_EDITS: u64 = 64;

pub struct Ledger {
    parts: Mutex<Parts>,
    revision: AtomicU64,
    voxel: f64,
}

struct Parts {
    file: Option<WorldFile>,
    recent: Recent,
}

impl Parts {
    fn stored(&self) -> u64 {
        self.file.as_ref().map_or(0, |file| file.revision)
    }

    fn ask_file<T: Default>(&self, read: impl FnOnce(&WorldFile) -> Result<T>) -> Result<T> {
        self.file.as_ref().filter(|file| file.revision > 0).map_or(Ok(T::default()), read)
    }
}

impl Ledger {
    pub fn new(file: Option<WorldFile>, voxel: f64) -> Self {
        let parts = Parts { file, recent: Recent::default() };
        Self { revision: parts.stored().into(), parts: Mutex::new(parts), voxel }
    }

    /// Keeps other writers out until the next flush, and first takes in what they have written.
    pub fn lock_file(&self) -> Result<()> {
        if let Parts { file: Some(file), recent } = &mut *locked(&self.parts)
            && recent.edits.is_empty()
        {
            file.revision = file.lock()?;
            self.revision.store(file.revision, Ordering::Release);
        }
        Ok(())
    }

    pub fn unlock_file(&self) {
        locked(&self.parts).file.iter().for_each(WorldFile::unlock);
    }

    pub fn push(&self, edit: Edit, stroke: Option<Stroke>) {
        locked(&self.parts).recent.push(edit, stroke);
        self.revision.fetch_add(1, Ordering::Release);
    }

    pub fn flush(&self) -> Result<()> {
        if let Parts { file: Some(file), recent } = &mut *locked(&self.parts)
            && !recent.edits.is_empty()
        {
            file.append(&recent.edits)?;
            *recent = Recent::default();
        }
        Ok(())
    }

    pub fn edit(&self, number: u64) -> Result<Edit> {
        let parts = locked(&self.parts);
        match &parts.file {
            Some(file) if number < file.revision => file.edit(number),
            _ => Ok(parts.recent.edits[(number - parts.stored()) as usize].clone()),
        }
    }

    pub fn stored_block_types(&self) -> Result<BTreeMap<u8, BlockType>> {
        locked(&self.parts).ask_file(WorldFile::block_types)
    }

    pub fn metadata(&self, at: IVec3) -> Result<Option<Metadata>> {
        let parts = locked(&self.parts);
        parts.recent.metadata(at).map_or_else(|| parts.ask_file(|file| file.metadata(at)), Ok)
    }

    /// The voxels in an area that have ever had metadata, some of them twice.
    pub fn marked(&self, area: Area) -> Result<Vec<IVec3>> {
        let parts = locked(&self.parts);
        Ok(parts.ask_file(|file| file.marked(area))?.into_iter().chain(parts.recent.marked(area)).collect())
    }
}

impl Log for Ledger {
    fn revision(&self) -> u64 {
        self.revision.load(Ordering::Acquire)
    }

    fn strokes(&self, area: Area, among: Range<u64>) -> Result<Vec<(u64, Stroke)>> {
        let (parts, are_few) = (locked(&self.parts), among.end.saturating_sub(among.start) <= FEW_EDITS);
        let (stored, recent) = (parts.stored(), &parts.recent);
        let mut edits = match among.start..among.end.min(stored) {
            numbers if numbers.is_empty() => Vec::new(),
            numbers => parts.ask_file(|file| file.edits(numbers, (!are_few).then_some(area)))?,
        };
        let numbers: Vec<u64> = match are_few {
            true => (among.start.max(stored)..among.end).collect(),
            false => recent
                .meeting(area)
                .map(|place| stored + place as u64)
                .filter(|number| among.contains(number))
                .collect(),
        };
        edits.extend(numbers.into_iter().map(|number| (number, recent.edits[(number - stored) as usize].clone())));
        drop(parts);
        edits.sort_unstable_by_key(|&(number, _)| number);
        let meeting = |(number, edit): (u64, Edit)| {
            Ok(edit.stroke(self.voxel)?.filter(|stroke| stroke.area().meets(area)).map(|stroke| (number, stroke)))
        };
        edits.into_iter().map(meeting).filter_map(Result::transpose).collect()
    }

    fn touches(&self, area: Area) -> Result<bool> {
        let parts = locked(&self.parts);
        Ok(parts.recent.meeting(area).next().is_some() || parts.ask_file(|file| file.touches(area))?)
    }
}
