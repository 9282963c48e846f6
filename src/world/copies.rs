//! Copies whole worlds: from a file's bytes into memory, and from any world into a file. A game's saves need both.

use super::World;
use super::fault::Access;
use super::file::{CheckpointRows, NewEdit, WorldFile};
use super::recipe::Recipe;
use crate::edit::StrokeSource;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::export::Output;
use crate::generator::{Generator, Options};
use std::path::Path;

/// The edits that are held in memory at once, on their way from one log to the other.
const EDITS_PER_APPEND: u64 = 4096;

impl World {
    /// Opens a copy of a world file in memory. Its edits reach no file, unless it is [saved](Self::save_as).
    ///
    /// `name` stands for the file in errors.
    ///
    /// # Errors
    ///
    /// Those of [`World::open`].
    pub fn from_bytes(name: &str, bytes: &[u8], options: Options) -> Result<Self> {
        let (file, graph) = WorldFile::open_bytes(name.as_ref(), bytes)?;
        Self::from_parts(Generator::new(&graph, options)?, file.voxel, Some(file))
    }

    /// Writes the world, with its graph, its assets and all its edits, to a file. Later edits do not go to that file.
    ///
    /// An older world of that name is replaced, wholly or not at all, so no `World` may have it open. If it is this
    /// world's own file, this is just a [`flush`](Self::flush). It also ends any open [step](Self::begin_step).
    ///
    /// # Errors
    ///
    /// - [`Error::Input`] if a file of that name is not a world.
    /// - Those of [`World::create`] that concern assets and writing.
    pub fn save_as(&mut self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        self.end_step()?;
        if self.log.is_stored_at(path) {
            return self.flush();
        }
        WorldFile::check_replaceable(path)?;

        let recipe = Recipe::new(self.unedited.graph(), self.voxel_size())?;
        let output = Output::create(path)?;
        let file = WorldFile::start(output.temporary_path(), &recipe);
        let mut file = file.map_err(|fault| fault.into_error(path, Access::Write))?;
        self.copy_edits_to(&mut file)?;
        Self::from_parts(self.unedited.clone(), self.voxel_size(), Some(file))?.bake()?;
        output.commit_durably()
    }

    fn copy_edits_to(&self, file: &mut WorldFile) -> Result<()> {
        while file.revision < self.revision() {
            let numbers = file.revision..self.revision().min(file.revision + EDITS_PER_APPEND);
            let mut edits = Vec::new();
            for (number, edit) in numbers.clone().zip(self.log.edits(numbers)) {
                edits.push(NewEdit { edit: edit?, patch: self.log.patch(number)? });
            }
            file.append(edits.into_iter(), &CheckpointRows::default())?;
        }
        Ok(())
    }
}
