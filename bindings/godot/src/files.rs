//! Reads files through Godot, which also finds those that are packed into an exported game.

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, ProjectSettings, ResourceUid};
use godot::prelude::*;
use godot::tools::GFile;
use landform::{FileSource, Graph, Loader};
use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

/// A graph's folder, in which its assets are found.
struct Folder {
    path: String,
    /// A save reads the assets again. It must get these same bytes, even if the files have changed.
    read_so_far: Mutex<HashMap<String, Vec<u8>>>,
}

impl FileSource for Folder {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let mut read_so_far = self.read_so_far.lock().unwrap_or_else(PoisonError::into_inner);
        if !read_so_far.contains_key(path) {
            read_so_far.insert(path.into(), read_bytes(&join(&self.path, path))?);
        }
        Ok(read_so_far[path].clone())
    }

    fn is_file(&self, path: &str) -> bool {
        FileAccess::file_exists(&join(&self.path, path))
    }

    fn names_in(&self, folder: &str) -> Vec<String> {
        let Some(folder) = DirAccess::open(&join(&self.path, folder)) else { return Vec::new() };
        let names = [folder.get_files(), folder.get_directories()];
        names.iter().flat_map(PackedStringArray::as_slice).map(GString::to_string).collect()
    }
}

/// The path of something that a graph in `folder` names.
pub fn join(folder: &str, written: &str) -> String {
    let written = GString::from(written);
    let path = if written.is_absolute_path() { written } else { GString::from(folder).path_join(&written) };
    path.simplify_path().to_string()
}

pub fn folder_of(path: &str) -> String {
    GString::from(path).get_base_dir().to_string()
}

/// The inspector stores some files as `uid://…`. This gives the path of one, and any other path as it is.
pub fn resolve_uid(path: &GString) -> String {
    let uids = ResourceUid::singleton();
    let id = uids.text_to_id(path);
    if uids.has_id(id) { uids.get_id_path(id).to_string() } else { path.to_string() }
}

/// Whether a path has a graph's extension. A file with any other is taken for a world.
pub fn is_graph(path: &str) -> bool {
    matches!(extension(path).as_str(), "toml" | "json")
}

/// A path's extension, in lower case and without the dot.
pub fn extension(path: &str) -> String {
    GString::from(path).get_extension().to_lower().to_string()
}

/// The system's own name for a path such as `user://save.world`.
pub fn on_disk(path: &str) -> PathBuf {
    ProjectSettings::singleton().globalize_path(&join("res://", path)).to_string().into()
}

/// When a file on the disk was last saved. Godot's own figure has only whole seconds.
pub fn modified_time(path: &str) -> Option<SystemTime> {
    on_disk(path).metadata().and_then(|metadata| metadata.modified()).ok()
}

pub fn read(path: &str) -> landform::Result<Vec<u8>> {
    read_bytes(path).map_err(|error| landform::Error::Read(path.into(), error))
}

pub fn load_graph(path: &str) -> landform::Result<Graph> {
    let folder = Folder { path: folder_of(path), read_so_far: Mutex::default() };
    Loader::new().file_source(folder).parse_bytes(path, &read(path)?)
}

fn read_bytes(path: &str) -> io::Result<Vec<u8>> {
    if !FileAccess::file_exists(path) {
        return Err(io::Error::new(io::ErrorKind::NotFound, "there is no such file"));
    }
    let mut bytes = Vec::new();
    GFile::open(path, ModeFlags::READ)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}
