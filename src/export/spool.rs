//! Holds back a file's body, when the header before it is not known until the end.

use std::io::{self, BufReader, Seek, Write};
use std::path::Path;
use tempfile::SpooledTempFile;

/// A spool of more bytes than this moves from memory to a temporary file.
const MAX_SPOOL_MEMORY: usize = 8 << 20;
const COPY_BUFFER_BYTES: usize = 1 << 18;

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
