//! Loads a graph from a file or from text, and lets the caller choose where its assets may come from.

use super::Graph;
use super::assets::{DecodedAssets, supplied_image_file};
use super::source::{Problem, Source};
use crate::assets::{AssetFiles, FileSource};
use crate::error::{Error, Result, require};
use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_GRAPH_BYTES: u64 = 16 << 20;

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
    files: AssetFiles,
    earlier_assets: Arc<DecodedAssets>,
}

impl fmt::Debug for Loader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Loader")
            .field("root", &self.files.root)
            .field("files", &self.files.in_memory.keys())
            .finish_non_exhaustive()
    }
}

impl Loader {
    /// A loader that reads assets from wherever a graph names them.
    pub fn new() -> Self {
        Self::default()
    }

    /// A loader that has these files, by their paths, and reads none from disk.
    pub(crate) fn holding_only(files: &BTreeMap<String, Vec<u8>>) -> Self {
        let mut loader = Self::new();
        loader.files.is_memory_only = true;
        for (path, bytes) in files {
            loader = loader.file(path, bytes.as_slice());
        }
        loader
    }

    /// Refuses assets outside this folder, with links resolved. Use it for graphs from strangers.
    pub fn asset_root(mut self, folder: impl Into<PathBuf>) -> Self {
        self.files.root = Some(folder.into());
        self
    }

    /// Supplies the bytes of the asset whose `path` is exactly this, in place of a file.
    ///
    /// Supply its sidecars in the same way. A pattern matches these paths, and looks on disk only if none does.
    pub fn file(mut self, path: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Arc::make_mut(&mut self.files.in_memory).insert(path.into(), bytes.into());
        self
    }

    /// Supplies the pixels of the image asset with this name, in rows of `width`, in place of its `path`.
    ///
    /// The graph need not declare the asset. It then starts at the origin, with pixels of 1 m. If no formula
    /// names it, that is one of the graph's [`warnings`](Graph::warnings).
    pub fn image(self, name: &str, pixels: &[f32], width: u32) -> Result<Self> {
        let (path, bytes) = supplied_image_file(name, pixels, width)?;
        Ok(self.file(path, bytes))
    }

    /// Reads assets from a source such as a game's archive, and none from the disk.
    pub fn file_source(mut self, source: impl FileSource + 'static) -> Self {
        self.files.source = Some(Arc::new(source));
        self
    }

    /// Takes each asset whose table has not changed from an earlier version of the graph, and does not read its files.
    ///
    /// That makes a small change to the text quick, and a generator keeps the erosion that rests on those assets. Leave
    /// it out once a file has changed.
    pub fn reuse_assets(mut self, earlier: &Graph) -> Self {
        self.earlier_assets = earlier.definition.decoded_assets.clone();
        self
    }

    /// Reads a TOML or JSON graph. Its assets' paths are relative to it.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Graph> {
        let path = path.as_ref();
        let bytes = read_up_to_limit(path).map_err(|error| Error::Read(path.into(), error))?;
        self.parse_as_file(path, decode(&path.display().to_string(), &bytes)?)
    }

    /// Does what [`parse`](Self::parse) does, for the bytes of a graph file.
    pub fn parse_bytes(&self, name: &str, bytes: &[u8]) -> Result<Graph> {
        self.parse(name, decode(name, bytes)?)
    }

    /// Reads a graph from text, as if a file held that. The file itself is not opened, and need not exist.
    #[doc(hidden)]
    pub fn parse_as_file(&self, path: impl AsRef<Path>, text: &str) -> Result<Graph> {
        let path = path.as_ref();
        let mut loader = self.clone();
        loader.files.folder = path.parent().unwrap_or(path).into();
        let mut graph = loader.parse(&path.display().to_string(), text)?;
        graph.path = Some(path.into());
        Ok(graph)
    }

    /// Reads a graph from text. `name` stands for its file in errors, and paths are relative to the current folder.
    pub fn parse(&self, name: &str, text: &str) -> Result<Graph> {
        check_length(name, text.len())?;
        let without_byte_order_mark = text.trim_start_matches('\u{feff}');
        Graph::compile(
            Source { name: name.into(), text: without_byte_order_mark.into() },
            &self.files,
            &self.earlier_assets,
        )
    }
}

/// Reads a graph file, but at most one byte past the limit: enough to tell that it is too long.
fn read_up_to_limit(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_GRAPH_BYTES + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn check_length(name: &str, length: usize) -> Result<()> {
    require!(length as u64 <= MAX_GRAPH_BYTES, "{name} is past the limit of 16 MiB for a graph file");
    Ok(())
}

/// The text of a graph file, or an error that points at the first byte which is not UTF-8.
fn decode<'a>(name: &str, bytes: &'a [u8]) -> Result<&'a str> {
    check_length(name, bytes.len())?;
    str::from_utf8(bytes).map_err(|error| {
        let source = Source { name: name.into(), text: String::from_utf8_lossy(bytes).into() };
        source.error(vec![Problem::new(error.valid_up_to(), "this is not UTF-8 text; save the file as UTF-8")])
    })
}
