//! Sends an export's pieces to one file, or each to a file of its own.
//!
//! Only chunks that hold something arrive, in order of their ordinals. So a gap between ordinals shows empty chunks. If
//! an earlier export wrote a file for such a chunk, that file is *stale*, and is removed. So is one that an export
//! with another focus wrote for the same ground, at another level.

use super::encoder::Piece;
use super::files::{MeshFile, MeshFiles};
use crate::error::Result;
use crate::export::output::remove_if_exists;
use crate::grid::{ChunkKey, MAX_LEVELS, Selection};
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use std::ops::Range;

pub enum Sink<'a> {
    /// The export has no file, and only counts the chunks.
    Discard,
    OneFile(MeshFile),
    FilePerChunk(ChunkFiles<'a>),
}

impl<'a> Sink<'a> {
    /// A sink for the chunks of a selection that have these ordinals.
    pub fn open(files: Option<&'a MeshFiles>, selection: &'a Selection, ordinals: Range<u64>) -> Result<Self> {
        match files {
            None => Ok(Self::Discard),
            Some(files) if files.pattern.has_fields() => {
                Ok(Self::FilePerChunk(ChunkFiles::new(files, selection, ordinals)))
            }
            Some(files) => Ok(Self::OneFile(files.create(selection.key_at(0))?)),
        }
    }

    pub fn add(&mut self, pieces: &[Piece]) -> Result<()> {
        match self {
            Self::Discard => {}
            Self::OneFile(file) => {
                for piece in pieces {
                    file.add(piece)?;
                }
            }
            Self::FilePerChunk(files) => files.add(pieces)?,
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::Discard => Ok(()),
            Self::OneFile(file) => file.finish(),
            Self::FilePerChunk(files) => {
                files.remove_stale_before(files.maybe_stale.end)?;
                files.remove_those_of_other_levels()
            }
        }
    }
}

/// Writes a file for each chunk, and removes the stale ones.
pub struct ChunkFiles<'a> {
    files: &'a MeshFiles,
    selection: &'a Selection,
    /// The ordinals that are yet to be passed, and that may have a file from an earlier export.
    maybe_stale: Range<u64>,
}

impl<'a> ChunkFiles<'a> {
    fn new(files: &'a MeshFiles, selection: &'a Selection, ordinals: Range<u64>) -> Self {
        // A new or empty folder has nothing stale, which saves a system call for each empty chunk.
        let folder_has_entries =
            files.pattern.common_folder().read_dir().is_ok_and(|mut entries| entries.next().is_some());
        let maybe_stale = if folder_has_entries { ordinals } else { 0..0 };
        Self { files, selection, maybe_stale }
    }

    fn add(&mut self, pieces: &[Piece]) -> Result<()> {
        for key in pieces.iter().filter_map(Piece::key_unless_empty) {
            let ordinal = self.selection.ordinal_of(&key);
            self.remove_stale_before(ordinal)?;
            self.maybe_stale.start = ordinal + 1;
        }
        pieces.par_iter().try_for_each(|piece| {
            let Some(key) = piece.key_unless_empty() else { return Ok(()) };
            let mut file = self.files.create(key)?;
            file.add(piece)?;
            file.finish()
        })
    }

    /// Removes the files that cover the same ground as the selection, at levels that it does not use there.
    ///
    /// All shards have the same selection, so none removes another's file.
    fn remove_those_of_other_levels(&self) -> Result<()> {
        let Selection::Keys(_, keys) = self.selection else { return Ok(()) };
        if !self.files.pattern.has_field("level") {
            return Ok(());
        }
        let with_ancestors =
            |key: ChunkKey| (key.level..MAX_LEVELS).map(move |level| (level, key.index >> (level - key.level)));
        let selected: FxHashSet<_> = keys.iter().map(|key| (key.level, key.index)).collect();
        let mut split = FxHashSet::default();
        for &key in keys.iter() {
            for ancestor in with_ancestors(key).skip(1) {
                if !split.insert(ancestor) {
                    break;
                }
            }
        }

        for old in self.files.existing_chunks() {
            let is_too_coarse = split.contains(&(old.level, old.index));
            let is_too_fine = with_ancestors(old).skip(1).any(|ancestor| selected.contains(&ancestor));
            if is_too_coarse || is_too_fine {
                remove_if_exists(&self.files.path(old))?;
            }
        }
        Ok(())
    }

    /// Removes any files of the empty chunks between the last chunk that arrived and the ordinal `end`.
    fn remove_stale_before(&self, end: u64) -> Result<()> {
        for ordinal in self.maybe_stale.start..end.min(self.maybe_stale.end) {
            remove_if_exists(&self.files.path(self.selection.key_at(ordinal)))?;
        }
        Ok(())
    }
}
