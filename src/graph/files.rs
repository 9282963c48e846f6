//! Opens the files that a graph's assets name, on disk or in memory, and enforces the limits on which it may open.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// An open file, on disk or in memory.
pub trait AssetFile: BufRead + Seek {}

impl<T: BufRead + Seek> AssetFile for T {}

/// The path of a file that has been opened.
pub struct AssetPath {
    /// The asset's `path` in the graph.
    #[cfg_attr(not(feature = "world"), expect(dead_code, reason = "only a world stores the bytes of its assets"))]
    pub as_written: String,
    /// That path joined to the graph's folder, or `None` for a file in memory.
    pub on_disk: Option<PathBuf>,
}

/// Where assets are looked for.
#[derive(Clone, Default)]
pub struct AssetFiles {
    /// The folder that paths are relative to.
    pub folder: PathBuf,
    /// A folder outside which no file may be opened.
    pub root: Option<PathBuf>,
    /// Files' bytes, by their paths as written. They hide files on disk.
    pub in_memory: Arc<HashMap<String, Arc<[u8]>>>,
    /// Whether the disk is out of bounds. A world holds all its assets, so its graph must read no others.
    pub is_memory_only: bool,
}

impl AssetFiles {
    /// Opens the file at a path as a graph writes it.
    pub fn open(&self, written: &str) -> io::Result<(Box<dyn AssetFile>, AssetPath)> {
        if let Some(bytes) = self.in_memory.get(written) {
            let file = Cursor::new(bytes.clone());
            return Ok((Box::new(file), AssetPath { as_written: written.into(), on_disk: None }));
        }
        if self.is_memory_only {
            return Err(io::Error::other("the world does not hold it"));
        }

        let path = self.folder.join(written);
        let resolved = path.canonicalize()?;
        self.check_within_root(&resolved)?;
        // Opening a pipe or a device could wait for ever.
        if !resolved.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = BufReader::new(File::open(resolved)?);
        Ok((Box::new(file), AssetPath { as_written: written.into(), on_disk: Some(path) }))
    }

    /// Reads the whole file at a path as a graph writes it.
    #[cfg(feature = "world")]
    pub fn read(&self, written: &str) -> io::Result<Vec<u8>> {
        let (mut file, _) = self.open(written)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Refuses a path outside the root, if there is one. The path's links must be resolved already.
    fn check_within_root(&self, resolved: &Path) -> io::Result<()> {
        let Some(root) = &self.root else { return Ok(()) };
        let resolved_root = root
            .canonicalize()
            .map_err(|error| io::Error::other(format!("the asset root {} cannot be read: {error}", root.display())))?;
        if !resolved.starts_with(resolved_root) {
            return Err(io::Error::other(format!("it is outside the asset root {}", root.display())));
        }
        Ok(())
    }
}
