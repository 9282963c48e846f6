//! What the mesh formats share.

use crate::mesh::Chunk;
use std::io::{self, Seek, Write};
use std::path::Path;

/// One mesh file on its way.
pub trait Encoder: Send {
    fn add(&mut self, chunk: &Chunk, file: &mut dyn Write) -> io::Result<()>;
    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()>;
}

pub fn name(Chunk { key: crate::grid::ChunkKey { level, index, .. }, .. }: &Chunk) -> String {
    format!(
        "chunk_{}_{}_{}{}",
        index.x,
        index.y,
        index.z,
        if *level > 0 { format!("_level{level}") } else { String::new() }
    )
}

/// Takes the file's folder, and whether to write materials.
pub type Start = fn(&Path, bool) -> Box<dyn Encoder>;

/// Holds what must follow a header that is not known until the end.
pub struct Spool(pub tempfile::SpooledTempFile);

impl Spool {
    pub fn new(folder: &Path) -> Self {
        Self(tempfile::spooled_tempfile_in(8 << 20, folder))
    }

    pub fn copy_to(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.0.rewind()?;
        io::copy(&mut io::BufReader::with_capacity(1 << 18, &mut self.0), file).map(drop)
    }
}

/// A format's limit, as an error.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TooLarge(pub &'static str);
