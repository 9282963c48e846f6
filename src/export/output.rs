//! A file that is written under another name, and takes its own only when it is whole.

use crate::error::{Error, Result};
use crate::sync::lock;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use tempfile::TempPath;

const SUFFIX: &str = ".partial";
const RANDOM_LETTERS: usize = 6;

/// This process's unfinished files, or nothing once they have been abandoned.
static UNFINISHED: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

/// Removes every unfinished file, and makes all later exports fail. Call it when the process is about to exit, as on
/// Ctrl-C.
pub fn abandon_outputs() {
    lock(&UNFINISHED).take().into_iter().flatten().for_each(|path| _ = fs::remove_file(path));
}

pub struct Output {
    pub file: BufWriter<File>,
    path: PathBuf,
    temporary: TempPath,
    _entry: Entry,
}

/// A temporary file's place in [`UNFINISHED`].
struct Entry(PathBuf);

impl Drop for Entry {
    fn drop(&mut self) {
        lock(&UNFINISHED).as_mut().map(|paths| paths.remove(&self.0));
    }
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Says which file an error belongs to.
pub fn failed(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::Write(path.into(), error)
}

pub fn already_exists(path: &Path) -> Error {
    Error::Input(format!("{} already exists; choose another name, or remove it", path.display()))
}

/// Of the temporary files for a path. It is short, so that any valid name can be written.
fn prefix(path: &Path) -> String {
    format!(".{}.", &blake3::hash(path.file_name().unwrap_or_default().as_encoded_bytes()).to_hex()[..16])
}

impl Output {
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            fs::create_dir_all(folder_of(path))?;
            let mut unfinished = lock(&UNFINISHED);
            let unfinished = unfinished.as_mut().ok_or_else(|| io::Error::other("the process is stopping"))?;
            let (prefix, mut names) = (prefix(path), tempfile::Builder::new());
            let named = names.prefix(&prefix).rand_bytes(RANDOM_LETTERS).suffix(SUFFIX);
            let (file, temporary) = named.make_in(folder_of(path), |path| File::create_new(path))?.into_parts();
            unfinished.insert(temporary.to_path_buf());
            Ok(Self {
                file: BufWriter::new(file),
                path: path.into(),
                _entry: Entry(temporary.to_path_buf()),
                temporary,
            })
        };
        create().map_err(failed(path))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// For a library that writes the file itself.
    pub fn temporary_path(&self) -> &Path {
        &self.temporary
    }

    /// Writes a small picture whole.
    pub fn png(path: &Path, picture: &image::RgbImage) -> Result<()> {
        let mut output = Self::create(path)?;
        picture.write_to(&mut output.file, image::ImageFormat::Png).map_err(io::Error::other).map_err(failed(path))?;
        output.commit()
    }

    /// Never over another file. The name is on the disk when this returns.
    pub fn commit_as_new(self) -> Result<()> {
        let file = self.file.into_inner().map_err(io::IntoInnerError::into_error);
        file.and_then(|file| file.sync_all()).map_err(failed(&self.path))?;
        self.temporary.persist_noclobber(&self.path).map_err(|error| match error.error.kind() {
            io::ErrorKind::AlreadyExists => already_exists(&self.path),
            _ => failed(&self.path)(error.error),
        })?;
        #[cfg(unix)]
        File::open(folder_of(&self.path)).and_then(|folder| folder.sync_all()).map_err(failed(&self.path))?;
        Ok(())
    }

    pub fn commit(self) -> Result<()> {
        self.file.into_inner().map_err(|error| failed(&self.path)(error.into_error()))?;
        self.temporary.persist(&self.path).map_err(|error| failed(&self.path)(error.error))
    }
}

pub fn remove_if_there(path: &Path) -> Result<()> {
    fs::remove_file(path)
        .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(failed(path)(error)) })
}

/// Removes what a killed process left of these files, and of no others: other shards may be at work.
pub fn remove_leftovers(paths: impl Iterator<Item = PathBuf>) -> Result<()> {
    let mut by_folder = rustc_hash::FxHashMap::<PathBuf, Vec<String>>::default();
    for path in paths {
        let list = |folder: &PathBuf| {
            let names = fs::read_dir(folder)
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(|entry| entry.file_name().into_string().ok());
            names.filter(|name| name.ends_with(SUFFIX)).collect()
        };
        let (leftovers, prefix) = (by_folder.entry(folder_of(&path).into()).or_insert_with_key(list), prefix(&path));
        leftovers
            .iter()
            .filter(|name| name.starts_with(&prefix))
            .try_for_each(|name| remove_if_there(&path.with_file_name(name)))?;
    }
    Ok(())
}
