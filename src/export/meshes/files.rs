//! Names a mesh export's files, and opens each with the encoder for its format.

use super::encoder::{Encoder, TooLarge};
use super::glb::Glb;
use super::obj::Obj;
use super::ply::Ply;
use crate::error::{Error, Result};
use crate::export::output::{Output, folder_of, write_error};
use crate::export::pattern::Pattern;
use crate::grid::ChunkKey;
use crate::mesh::Chunk;
use std::path::{Path, PathBuf};

/// The fields that a mesh file's name may have: a chunk's index and level.
const FIELD_NAMES: &[&str] = &["x", "y", "z", "level"];

enum Format {
    Glb,
    Obj,
    Ply,
}

/// The names and the format of an export's files.
pub struct MeshFiles {
    pub pattern: Pattern,
    format: Format,
    has_materials: bool,
}

impl MeshFiles {
    pub fn new(path: &Path, has_materials: bool) -> Result<Self> {
        let pattern = Pattern::new(path, FIELD_NAMES)?;
        let format = match pattern.extension().as_str() {
            "glb" => Format::Glb,
            "obj" => Format::Obj,
            "ply" => Format::Ply,
            _ => return Err(Error::Input(format!("{} must end in .glb, .obj or .ply", path.display()))),
        };
        Ok(Self { pattern, format, has_materials })
    }

    /// The path of the file that holds a chunk. If the pattern has no fields, it is the same for every chunk.
    pub fn path(&self, key: ChunkKey) -> PathBuf {
        self.pattern.fill(&[&key.index.x, &key.index.y, &key.index.z, &key.level])
    }

    /// Starts the file that holds a chunk.
    pub fn create(&self, key: ChunkKey) -> Result<MeshFile> {
        let path = self.path(key);
        let output = Output::create(&path)?;
        let folder = folder_of(&path);
        let encoder: Box<dyn Encoder> = match self.format {
            Format::Glb => Box::new(Glb::new(folder, self.has_materials)),
            Format::Obj => Box::new(Obj::default()),
            Format::Ply => Box::new(Ply::new(folder, self.has_materials)),
        };
        Ok(MeshFile { output, encoder })
    }
}

/// A mesh file that is being written.
pub struct MeshFile {
    output: Output,
    encoder: Box<dyn Encoder>,
}

impl MeshFile {
    pub fn add(&mut self, chunk: &Chunk) -> Result<()> {
        let Err(error) = self.encoder.add(chunk, &mut self.output.file) else { return Ok(()) };
        let path = self.output.path();
        match error.downcast::<TooLarge>() {
            Ok(limit) => Err(Error::Input(format!(
                "{} would pass the limit of {limit}; put {{x}}, {{y}} and {{z}} in its name, for a file for each chunk",
                path.display()
            ))),
            Err(error) => Err(write_error(path)(error)),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        self.encoder.finish(&mut self.output.file).map_err(write_error(self.output.path()))?;
        self.output.commit()
    }
}
