//! Opens the files that a graph's assets name, on disk or in memory, and enforces the limits on which it may open.
//!
//! A *sidecar* is a file that belongs to another and is found by that one's name, as `dem.prj` is by `dem.asc`. Every
//! file is known by its path as a graph would write it. A world stores its files under those paths, so the same
//! sidecars and the same matches of a pattern are found in it.
//!
//! A file is either *in memory*, or *external*: on disk, or in the [`FileSource`] that takes the disk's place.

use super::root::resolve_within;
use glob::{MatchOptions, Pattern};
use rustc_hash::FxHashSet;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek, SeekFrom};
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The folder of the files in memory that stand for supplied images. Worlds store their paths, so it must not change.
pub const SUPPLIED_FOLDER: &str = "<supplied>/";
/// The most files that one pattern may match.
const MAX_MATCHES: usize = 1 << 16;
const MAX_SIDECAR_BYTES: u64 = 64 << 20;
const WILDCARDS: [char; 3] = ['*', '?', '['];
/// Downloads mix `.tif` and `.TIF`, and macOS leaves a hidden `._` file beside each.
const MATCHING: MatchOptions =
    MatchOptions { case_sensitive: false, require_literal_separator: true, require_literal_leading_dot: true };

/// An open file, on disk or in memory.
pub trait AssetFile: BufRead + Seek + Send {
    /// The file's size in bytes. It also rewinds the file.
    fn size(&mut self) -> Result<u64, String> {
        let size = self.seek(SeekFrom::End(0)).map_err(|error| error.to_string())?;
        self.rewind().map_err(|error| error.to_string())?;
        Ok(size)
    }
}

impl<T: BufRead + Seek + Send> AssetFile for T {}

pub type OpenFile = Box<dyn AssetFile>;

/// The path of a file that has been opened.
#[derive(Clone)]
pub struct AssetPath {
    /// The path as the graph writes it, or as it would for a sidecar or a pattern's match.
    pub as_written: String,
    /// That path joined to the graph's folder, or `None` for a file in memory or in a [`FileSource`].
    pub on_disk: Option<PathBuf>,
    /// Where that led, which stays true if the current folder changes.
    resolved: Option<PathBuf>,
}

/// A place other than the disk that holds a graph's assets, for [`Loader::file_source`](crate::Loader::file_source).
///
/// Paths are as the graph writes them. A graph keeps its source, and may read from it again later.
pub trait FileSource: Send + Sync + RefUnwindSafe {
    /// The bytes of a file.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Whether there is a file at a path.
    fn is_file(&self, path: &str) -> bool;

    /// The names of the files and folders in a folder, if it is one. Its path is empty, or ends in a slash.
    fn names_in(&self, folder: &str) -> Vec<String>;
}

/// Where assets are looked for.
#[derive(Clone, Default)]
pub struct AssetFiles {
    /// The folder that paths are relative to.
    pub folder: PathBuf,
    /// A folder outside which no file may be opened.
    pub root: Option<PathBuf>,
    /// Files' bytes, by their paths as written. They hide external files.
    pub in_memory: Arc<HashMap<String, Arc<[u8]>>>,
    /// Whether the disk is out of bounds. A world holds all its assets, so its graph must read no others.
    pub is_memory_only: bool,
    /// What takes the place of the disk, if anything does.
    pub source: Option<Arc<dyn FileSource>>,
}

impl AssetFiles {
    /// Opens the file at a path as a graph writes it.
    fn open(&self, written: &str) -> io::Result<(OpenFile, AssetPath)> {
        if let Some(bytes) = self.in_memory.get(written) {
            let file = Cursor::new(bytes.clone());
            return Ok((Box::new(file), AssetPath { as_written: written.into(), on_disk: None, resolved: None }));
        }
        if self.is_memory_only {
            return Err(io::Error::other("the world does not hold it"));
        }
        if let Some(source) = &self.source {
            let file = Cursor::new(source.read(written)?);
            return Ok((Box::new(file), AssetPath { as_written: written.into(), on_disk: None, resolved: None }));
        }

        let path = self.folder.join(written);
        let resolved = self.resolve(written)?;
        // Opening a pipe or a device could wait for ever.
        if !resolved.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let file = BufReader::new(File::open(&resolved)?);
        Ok((Box::new(file), AssetPath { as_written: written.into(), on_disk: Some(path), resolved: Some(resolved) }))
    }

    /// Reads the whole of a file that has been opened before.
    pub fn read_again(&self, path: &AssetPath) -> io::Result<Vec<u8>> {
        if let Some(resolved) = &path.resolved {
            return std::fs::read(resolved);
        }
        let (mut file, _) = self.open(&path.as_written)?;
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// Whether there is an external file at a path as a graph writes it.
    ///
    /// Any path that leads outside the root counts, so that opening it is refused whatever is there.
    fn may_exist_externally(&self, written: &str) -> bool {
        match &self.source {
            Some(source) => source.is_file(written),
            None if self.is_memory_only => false,
            None => match self.resolve(written) {
                Ok(path) => path.is_file(),
                Err(error) => self.root.is_some() && error.kind() == io::ErrorKind::PermissionDenied,
            },
        }
    }

    /// The external files that match a pattern, folder by folder.
    fn external_matches(&self, pattern: &str) -> io::Result<Vec<String>> {
        // Each path ends in a slash, until the last part has been added.
        let mut paths = vec![String::new()];
        for part in pattern.split_inclusive('/') {
            if !part.contains(WILDCARDS) {
                for path in &mut paths {
                    *path += part;
                }
                continue;
            }
            let name_pattern = Pattern::new(part.trim_end_matches('/')).map_err(io::Error::other)?;
            let slash = if part.ends_with('/') { "/" } else { "" };
            for folder in std::mem::take(&mut paths) {
                for name in self.names_in(&folder)? {
                    if name_pattern.matches_with(&name, MATCHING) {
                        paths.push(format!("{folder}{name}{slash}"));
                    }
                }
                if paths.len() > MAX_MATCHES {
                    return Err(io::Error::other("it is past the limit of 65,536 files for a pattern"));
                }
            }
        }
        paths.retain(|path| self.may_exist_externally(path));
        Ok(paths)
    }

    /// The names in a folder, or none if it is no folder.
    fn names_in(&self, written: &str) -> io::Result<Vec<String>> {
        if let Some(source) = &self.source {
            return Ok(source.names_in(written));
        }
        let folder = match self.resolve(written) {
            Ok(folder) if folder.is_dir() => folder,
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
            _ => return Ok(Vec::new()),
        };
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    /// Where a path as a graph writes it leads, with links resolved. It must be within the root, if there is one.
    fn resolve(&self, written: &str) -> io::Result<PathBuf> {
        let folder = Path::new(".").join(&self.folder);
        match &self.root {
            Some(root) => resolve_within(root, &folder, written),
            None => folder.join(written).canonicalize(),
        }
    }
}

/// Opens files, and keeps a list of them.
pub struct FileReader<'a> {
    pub files: &'a AssetFiles,
    /// Each file that has been opened, once.
    pub opened: Vec<AssetPath>,
    opened_paths: FxHashSet<String>,
}

impl<'a> FileReader<'a> {
    pub fn new(files: &'a AssetFiles) -> Self {
        Self { files, opened: Vec::new(), opened_paths: FxHashSet::default() }
    }

    pub fn open(&mut self, written: &str) -> Result<OpenFile, String> {
        let (file, path) = self.files.open(written).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => "there is no such file; paths are relative to the graph file, with /".into(),
            _ => error.to_string(),
        })?;
        self.note_opened(path);
        Ok(file)
    }

    /// Adds a file to the list, unless it is there.
    pub fn note_opened(&mut self, path: AssetPath) {
        if self.opened_paths.insert(path.as_written.clone()) {
            self.opened.push(path);
        }
    }

    /// The path of the sidecar of `main` that is `start` followed by `ending`, if there is one.
    ///
    /// The ending may be in lower or in upper case. A file in memory has its sidecars in memory.
    pub fn find_sidecar(&self, main: &str, start: &str, ending: &str) -> Option<String> {
        let in_memory = &self.files.in_memory;
        let is_main_external = !in_memory.contains_key(main);
        let exists =
            |path: &String| in_memory.contains_key(path) || (is_main_external && self.files.may_exist_externally(path));
        let paths = [format!("{start}{ending}"), format!("{start}{}", ending.to_uppercase())];
        paths.into_iter().find(exists)
    }

    pub fn open_sidecar(&mut self, main: &str, start: &str, ending: &str) -> Result<Option<OpenFile>, String> {
        let Some(path) = self.find_sidecar(main, start, ending) else { return Ok(None) };
        self.open(&path).map(Some).map_err(|cause| sidecar_error(ending, cause))
    }

    /// The text of a sidecar, if there is one. Only names in it may be other than ASCII, so any encoding will do.
    pub fn read_sidecar(&mut self, main: &str, start: &str, ending: &str) -> Result<Option<String>, String> {
        let Some(mut file) = self.open_sidecar(main, start, ending)? else { return Ok(None) };
        if file.size()? > MAX_SIDECAR_BYTES {
            return Err(sidecar_error(ending, "it is past the limit of 64 MiB"));
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).map_err(|error| sidecar_error(ending, error))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}').trim();
        Ok((!text.is_empty()).then(|| text.into()))
    }

    /// The paths that a pattern matches, sorted by name. A path that is a file's own name is no pattern.
    pub fn expand(&self, pattern: &str) -> Result<Vec<String>, String> {
        let files = self.files;
        if !pattern.contains(WILDCARDS) || files.in_memory.contains_key(pattern) || files.may_exist_externally(pattern)
        {
            return Ok(vec![pattern.into()]);
        }
        if pattern.contains("**") {
            return Err("`**` is not supported; write one `*` for each level of folders".into());
        }
        match self.matches(pattern) {
            Ok(paths) if !paths.is_empty() => Ok(paths),
            // Brackets may just be a part of a name.
            _ if pattern.contains('[') => self.matches(&pattern.replace('[', "[[]")),
            other => other,
        }
    }

    fn matches(&self, pattern: &str) -> Result<Vec<String>, String> {
        let whole_pattern = Pattern::new(pattern).map_err(|error| format!("it is not a valid pattern ({error})"))?;
        // A supplied image belongs to its own asset, though a pattern such as `*/*.tif` fits its path.
        let is_match =
            |path: &&String| !path.starts_with(SUPPLIED_FOLDER) && whole_pattern.matches_with(path, MATCHING);
        let mut paths: Vec<String> = self.files.in_memory.keys().filter(is_match).cloned().collect();
        if paths.is_empty() && !self.files.is_memory_only {
            paths = self.files.external_matches(pattern).map_err(|error| error.to_string())?;
        }
        paths.sort_unstable();
        Ok(paths)
    }
}

/// The error for a file that breaks the rules of its format.
pub fn damaged(cause: impl std::fmt::Display) -> String {
    format!("it is cut off or damaged ({cause})")
}

/// Fails if a file's extension is that of an archive, which is how most data is downloaded.
pub fn refuse_archive(extension: &str) -> Result<(), String> {
    match extension {
        "zip" | "gz" | "7z" | "tar" => Err("it is an archive; unpack it, and name the file inside".into()),
        _ => Ok(()),
    }
}

/// The error for a sidecar that cannot be used.
pub fn sidecar_error(ending: &str, cause: impl std::fmt::Display) -> String {
    format!("its {ending} file cannot be used: {cause}")
}

/// Splits a path into all before its extension's dot, and the extension in lower case.
pub fn split_extension(path: &str) -> (&str, String) {
    match path.rsplit_once('.') {
        Some((start, extension)) if !extension.contains(['/', '\\']) => (start, extension.to_lowercase()),
        _ => (path, String::new()),
    }
}
