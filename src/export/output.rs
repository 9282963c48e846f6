//! Writes files atomically: each is written under a temporary name in its folder, and renamed when it is whole.
//!
//! ```text
//! .0123456789abcdef.Xy12Zw.partial
//!  └─ hash of the ┘ └ random
//!     final name
//! ```
//!
//! A temporary file is removed when its [`Output`] is dropped, or by [`abandon_outputs`]. One that a killed process
//! left behind is a *leftover*, and the hash tells [`remove_leftovers`] which file it was meant to become.

use crate::error::{Error, Result};
use crate::sync::lock;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::{PathPersistError, TempPath};

const NAME_HASH_DIGITS: usize = 16;
const RANDOM_LETTERS: usize = 6;
const TEMPORARY_SUFFIX: &str = ".partial";

/// The paths of this process's temporary files, or `None` once they have been abandoned.
static UNFINISHED: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

/// Removes every unfinished file, and makes all later exports fail. Call it when the process is about to exit, as on
/// Ctrl-C.
pub fn abandon_outputs() {
    let mut unfinished = lock(&UNFINISHED);
    for path in unfinished.take().unwrap_or_default() {
        _ = fs::remove_file(path);
    }
}

/// A file that is being written. It takes its final name only when it is committed.
pub struct Output {
    pub file: BufWriter<File>,
    path: PathBuf,
    temporary: TempPath,
    /// Declared last, so that the temporary file is listed for as long as it exists.
    _registration: Registration,
}

/// Takes a temporary file's path out of [`UNFINISHED`] when dropped.
struct Registration {
    path: PathBuf,
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some(unfinished) = lock(&UNFINISHED).as_mut() {
            unfinished.remove(&self.path);
        }
    }
}

impl Output {
    /// Starts the file that will become `path`, and makes its folders.
    pub fn create(path: &Path) -> Result<Self> {
        Self::create_temporary(path).map_err(write_error(path))
    }

    fn create_temporary(path: &Path) -> io::Result<Self> {
        let folder = folder_of(path);
        fs::create_dir_all(folder)?;

        // The lock is held until the file is listed, so that `abandon_outputs` cannot miss it.
        let mut unfinished = lock(&UNFINISHED);
        let Some(unfinished) = unfinished.as_mut() else {
            return Err(io::Error::other("the process is stopping"));
        };
        let (file, temporary) = tempfile::Builder::new()
            .prefix(&temporary_prefix(path))
            .rand_bytes(RANDOM_LETTERS)
            .suffix(TEMPORARY_SUFFIX)
            .make_in(folder, |path| File::create_new(path))?
            .into_parts();
        unfinished.insert(temporary.to_path_buf());

        let registration = Registration { path: temporary.to_path_buf() };
        Ok(Self { file: BufWriter::new(file), path: path.into(), temporary, _registration: registration })
    }

    /// Writes and commits a picture that is already in memory.
    #[cfg(any(feature = "gpu", feature = "preview"))]
    pub fn write_png(path: &Path, picture: &image::RgbImage) -> Result<()> {
        let mut output = Self::create(path)?;
        let written = picture.write_to(&mut output.file, image::ImageFormat::Png);
        written.map_err(io::Error::other).map_err(write_error(path))?;
        output.commit()
    }

    /// The name that the file will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The name that the file has until it is committed, for a library that opens the file itself.
    #[cfg(feature = "world")]
    pub fn temporary_path(&self) -> &Path {
        &self.temporary
    }

    /// Gives the file its final name, replacing any file of that name.
    ///
    /// Its contents reach the disk first, so that after a power cut the name has the whole of one file or the other.
    pub fn commit(self) -> Result<()> {
        self.sync_and_rename(|temporary, path| temporary.persist(path))
    }

    /// Does what [`commit`](Self::commit) does, and on Unix also waits for the name to reach the disk.
    #[cfg(feature = "world")]
    pub fn commit_durably(self) -> Result<()> {
        let path = self.path.clone();
        self.commit()?;
        sync_name(&path).map_err(write_error(&path))
    }

    /// Gives the file its final name, or fails if that name is taken.
    ///
    /// The contents are synced to the disk before this returns. On Unix, so is the name.
    pub fn commit_as_new(self) -> Result<()> {
        let path = self.path.clone();
        self.sync_and_rename(|temporary, path| temporary.persist_noclobber(path))?;
        sync_name(&path).map_err(write_error(&path))
    }

    fn sync_and_rename(self, rename: fn(TempPath, &Path) -> Result<(), PathPersistError>) -> Result<()> {
        let to_error = write_error(&self.path);
        let file = self.file.into_inner().map_err(|failure| to_error(failure.into_error()))?;
        file.sync_data().map_err(&to_error)?;
        drop(file);

        rename(self.temporary, &self.path).map_err(|failure| match failure.error.kind() {
            io::ErrorKind::AlreadyExists => already_exists(&self.path),
            _ => to_error(failure.error),
        })
    }
}

/// Waits for a file's name to reach the disk, by syncing its folder. Only Unix can do that.
fn sync_name(path: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder_of(path))?.sync_all()?;
    }
    Ok(())
}

/// The start of the name of every temporary file for `path`. A hash stays short, however long the final name is.
fn temporary_prefix(path: &Path) -> String {
    let hash = blake3::hash(path.file_name().unwrap_or_default().as_encoded_bytes());
    format!(".{}.", &hash.to_hex()[..NAME_HASH_DIGITS])
}

/// Removes the leftovers of these files. Other temporary files stay, since other shards may be writing them.
pub fn remove_leftovers(paths: &mut dyn Iterator<Item = PathBuf>) -> Result<()> {
    // Each folder is listed only once.
    let mut names_by_folder = FxHashMap::<PathBuf, Vec<String>>::default();
    for path in paths {
        let folder = folder_of(&path);
        let names = names_by_folder.entry(folder.into()).or_insert_with(|| temporary_names_in(folder));
        let prefix = temporary_prefix(&path);
        for name in names {
            if name.starts_with(&prefix) {
                remove_if_exists(&path.with_file_name(name))?;
            }
        }
    }
    Ok(())
}

/// The names of the temporary files in a folder. A folder that cannot be read has none.
fn temporary_names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(folder) else { return Vec::new() };
    let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(TEMPORARY_SUFFIX)).collect()
}

pub fn remove_if_exists(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        result => result.map_err(write_error(path)),
    }
}

/// The folder that holds a file, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(folder) if !folder.as_os_str().is_empty() => folder,
        _ => Path::new("."),
    }
}

/// A path's extension in lower case, or an empty string.
pub fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Whether a path has this extension, in any letter case.
pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// A function for `map_err` that says which file could not be written.
pub fn write_error(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Write(path.into(), error)
}

/// The error, inside an [`io::Error`], for a file that would pass its format's limit.
#[derive(Debug, thiserror::Error)]
#[error("{limit}")]
pub struct TooLarge {
    /// The limit in words, such as "4 GiB for a GLB".
    pub limit: &'static str,
}

/// Like [`write_error`], but a [`TooLarge`] is the user's to mend, in the way that `remedy` says.
pub fn encoding_error(path: &Path, remedy: &str) -> impl Fn(io::Error) -> Error {
    move |error| match error.downcast::<TooLarge>() {
        Ok(limit) => Error::Input(format!("{} would pass the limit of {limit}; {remedy}", path.display())),
        Err(error) => write_error(path)(error),
    }
}

/// The error for a new file whose name is taken.
pub fn already_exists(path: &Path) -> Error {
    Error::Input(format!("{} already exists; choose another name, or remove it", path.display()))
}
