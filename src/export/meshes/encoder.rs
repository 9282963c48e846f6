//! The interface of a mesh format, and the helpers that the formats share.

use crate::grid::ChunkKey;
use crate::mesh::Chunk;
use std::io::{self, BufReader, Seek, Write};
use std::path::Path;
use tempfile::SpooledTempFile;

/// A spool of more bytes than this moves from memory to a temporary file.
const MAX_SPOOL_MEMORY: usize = 8 << 20;
const COPY_BUFFER_BYTES: usize = 1 << 18;

/// Writes one mesh file, a chunk at a time. Every call is passed the same `file`.
pub trait Encoder: Send {
    /// Writes a chunk, or holds it back for [`Encoder::finish`].
    fn add(&mut self, chunk: &Chunk, file: &mut dyn Write) -> io::Result<()>;

    /// Writes whatever remains after the last chunk.
    fn finish(&mut self, file: &mut dyn Write) -> io::Result<()>;
}

/// The error, inside an [`io::Error`], for a file that would pass its format's limit.
#[derive(Debug, thiserror::Error)]
#[error("{limit}")]
pub struct TooLarge {
    /// The limit in words, such as "4 GiB for a GLB".
    pub limit: &'static str,
}

/// The name of a chunk's node or group within a file.
pub fn chunk_name(key: &ChunkKey) -> String {
    let [x, y, z] = key.index.to_array();
    match key.level {
        0 => format!("chunk_{x}_{y}_{z}"),
        level => format!("chunk_{x}_{y}_{z}_level{level}"),
    }
}

/// Holds back a file's body, when the header before it is not known until the last chunk.
pub struct Spool {
    bytes: SpooledTempFile,
}

impl Spool {
    /// An empty spool that overflows into `folder`.
    pub fn new(folder: &Path) -> Self {
        Self { bytes: tempfile::spooled_tempfile_in(MAX_SPOOL_MEMORY, folder) }
    }

    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.bytes.write_all(bytes)
    }

    pub fn copy_to(&mut self, file: &mut dyn Write) -> io::Result<()> {
        self.bytes.rewind()?;
        io::copy(&mut BufReader::with_capacity(COPY_BUFFER_BYTES, &mut self.bytes), file)?;
        Ok(())
    }
}
