//! Where a graph's text and its assets come from.

use super::Graph;
use super::source::{Problem, Source};
use crate::error::{Error, Result, require};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const LARGEST_GRAPH: u64 = 16 << 20;

pub(crate) trait AssetFile: BufRead + Seek {}

impl<T: BufRead + Seek> AssetFile for T {}

/// Loads graphs, with control over the files that they read.
///
/// ```
/// let heights: Vec<u8> = [0.0f32, 1.0, 2.0, 3.0].iter().flat_map(|h| h.to_le_bytes()).collect();
/// let text = "assets.dem = { type = 'image', path = 'dem.r32' }\nnodes.height = 'texture(dem)'";
/// let graph = landform::Loader::new().file("dem.r32", heights).parse("example", text)?;
/// # Ok::<(), landform::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Loader {
    folder: PathBuf,
    root: Option<PathBuf>,
    memory: HashMap<String, Arc<[u8]>>,
    /// It reads no file.
    is_sealed: bool,
}

impl std::fmt::Debug for Loader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Loader").field("root", &self.root).field("files", &self.memory.keys()).finish_non_exhaustive()
    }
}

impl Loader {
    /// A loader that reads assets from wherever a graph names them.
    pub fn new() -> Self {
        Self::default()
    }

    /// Refuses assets outside this folder, with links resolved. Use it for graphs from strangers.
    pub fn asset_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.root = Some(folder.into());
        self
    }

    /// Gives the bytes of the asset whose `path` is exactly this, in place of a file.
    pub fn file(mut self, path: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        self.memory.insert(path.into(), bytes.into());
        self
    }

    /// Reads a TOML or JSON graph. Its assets' paths are relative to it.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Graph> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        File::open(path)
            .and_then(|file| file.take(LARGEST_GRAPH + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::Read(path.into(), error))?;
        let name = path.display().to_string();
        check_length(&name, bytes.len())?;
        let text = String::from_utf8(bytes).map_err(|error| {
            let source = Source { name: name.clone(), text: String::from_utf8_lossy(error.as_bytes()).into() };
            source.error(vec![Problem::new(
                error.utf8_error().valid_up_to(),
                "this is not UTF-8 text; save the file as UTF-8",
            )])
        })?;
        let graph = Self { folder: path.parent().unwrap_or(path).into(), ..self.clone() }.parse(&name, &text)?;
        Ok(Graph { path: Some(path.into()), ..graph })
    }

    /// Reads a graph from text. `name` stands for its file in errors, and paths are relative to the current folder.
    pub fn parse(&self, name: &str, text: &str) -> Result<Graph> {
        check_length(name, text.len())?;
        Graph::new(Source { name: name.into(), text: text.trim_start_matches('\u{feff}').into() }, self)
    }

    pub(crate) fn sealed() -> Self {
        Self { is_sealed: true, ..Self::default() }
    }

    /// Opens an asset. The path comes back too, unless the asset is in memory.
    pub(crate) fn open(&self, written: &str) -> io::Result<(Box<dyn AssetFile>, Option<PathBuf>)> {
        if let Some(bytes) = self.memory.get(written) {
            return Ok((Box::new(Cursor::new(bytes.clone())), None));
        }
        if self.is_sealed {
            return Err(io::Error::other("the world does not hold it"));
        }
        let path = self.folder.join(written);
        let real = path.canonicalize()?;
        if let Some(root) = &self.root {
            let no_root =
                |error| io::Error::other(format!("the asset root {} cannot be read: {error}", root.display()));
            if !real.starts_with(root.canonicalize().map_err(no_root)?) {
                return Err(io::Error::other(format!("it is outside the asset root {}", root.display())));
            }
        }
        // Opening a pipe or a device could wait for ever.
        if !real.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        Ok((Box::new(BufReader::new(File::open(real)?)), Some(path)))
    }
}

fn check_length(name: &str, length: usize) -> Result<()> {
    require!(length as u64 <= LARGEST_GRAPH, "{name} is past the limit of 16 MiB for a graph file");
    Ok(())
}
