//! Sends chunks to one file, or each to its own.

use super::encoder::{Encoder, Start, TooLarge};
use crate::error::{Error, Result};
use crate::export::output::{Output, failed, folder_of, remove_if_there};
use crate::export::pattern::Pattern;
use crate::grid::{ChunkKey, Selection};
use crate::mesh::Chunk;
use rayon::prelude::*;
use std::ops::Range;
use std::path::{Path, PathBuf};

pub struct Files {
    pub pattern: Pattern,
    pub start: Start,
    pub has_materials: bool,
}

impl Files {
    pub fn name(&self, ChunkKey { level, index, .. }: ChunkKey) -> PathBuf {
        self.pattern.fill(&[&index.x, &index.y, &index.z, &level])
    }

    fn open(&self, path: &Path) -> Result<MeshFile> {
        Ok(MeshFile { output: Output::create(path)?, encoder: (self.start)(folder_of(path), self.has_materials) })
    }
}

pub struct MeshFile {
    output: Output,
    encoder: Box<dyn Encoder>,
}

impl MeshFile {
    fn add(&mut self, chunk: &Chunk) -> Result<()> {
        self.encoder.add(chunk, &mut self.output.file).map_err(|error| match error.downcast::<TooLarge>() {
            Ok(limit) => Error::Input(format!(
                "{} would pass the limit of {limit}; put {{x}}, {{y}} and {{z}} in its name, for a file for each chunk",
                self.output.path().display()
            )),
            Err(error) => failed(self.output.path())(error),
        })
    }

    fn finish(mut self) -> Result<()> {
        self.encoder.finish(&mut self.output.file).map_err(failed(self.output.path()))?;
        self.output.commit()
    }
}

pub enum Sink<'a> {
    One(MeshFile),
    /// `unswept` is the places at which an older run may have left a file.
    Each {
        files: &'a Files,
        selection: &'a Selection,
        unswept: Range<u64>,
    },
}

impl<'a> Sink<'a> {
    pub fn open(files: &'a Files, selection: &'a Selection, places: Range<u64>) -> Result<Self> {
        if !files.pattern.has_fields() {
            return files.open(&files.name(selection.key_at(0))).map(Self::One);
        }
        let is_fresh = files.pattern.root().read_dir().map_or(true, |mut entries| entries.next().is_none());
        Ok(Self::Each { files, selection, unswept: if is_fresh { 0..0 } else { places } })
    }

    pub fn may_meet_older_files(&self) -> bool {
        matches!(self, Self::Each { unswept, .. } if !unswept.is_empty())
    }

    pub fn add(&mut self, chunks: &[Chunk]) -> Result<()> {
        match self {
            Self::One(file) => chunks.iter().try_for_each(|chunk| file.add(chunk)),
            Self::Each { files, selection, unswept } => {
                for place in chunks.iter().map(|chunk| selection.ordinal_of(&chunk.key)) {
                    sweep(files, selection, unswept.start..place.min(unswept.end))?;
                    unswept.start = place + 1;
                }
                chunks.par_iter().try_for_each(|chunk| {
                    let mut file = files.open(&files.name(chunk.key))?;
                    file.add(chunk).and_then(|()| file.finish())
                })
            }
        }
    }

    pub fn finish(self) -> Result<()> {
        match self {
            Self::One(file) => file.finish(),
            Self::Each { files, selection, unswept } => sweep(files, selection, unswept),
        }
    }
}

fn sweep(files: &Files, selection: &Selection, mut empty: Range<u64>) -> Result<()> {
    empty.try_for_each(|place| remove_if_there(&files.name(selection.key_at(place))))
}
