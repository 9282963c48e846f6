//! The paths of graphs, and those by which a graph finds its assets.

use super::backup::backup_path;
use crate::edit::document::source::Splice;
use crate::edit::document::{Edit, Source, child, free_name, key_path};
use std::path::{Path, PathBuf};

/// A path such as `hills.toml` or `hills_2.toml` that no graph has, saved or not.
pub fn free_path(folder: &Path, stem: &str) -> PathBuf {
    let path_of = |name: &str| folder.join(format!("{name}.toml"));
    let is_free = |name: &str| !path_of(name).exists() && !backup_path(&path_of(name)).exists();
    path_of(&free_name(stem, is_free))
}

/// A file's path as a graph in some folder should write it: relative if the file lies under that, and with slashes.
pub fn path_as_written(file: &Path, folder: &Path) -> String {
    let resolved =
        |path: &Path| path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into());
    let file = resolved(folder_of(file)).join(file.file_name().unwrap_or_default());
    let shortest = file.strip_prefix(resolved(folder)).unwrap_or(&file);
    shortest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub fn with_assets_seen_from(source: &Source, old_folder: &Path, new_folder: &Path) -> Edit<Source> {
    if old_folder.canonicalize().ok() == new_folder.canonicalize().ok() {
        return Ok(source.clone());
    }
    let mut paths = Vec::new();
    for (table, key) in [("assets", "path"), ("scatter", "model")] {
        for name in source.keys(&key_path(&[table])) {
            let path = key_path(&[table, &name, key]);
            paths.extend(source.keys(&path).into_iter().map(|index| child(&path, index)));
            paths.push(path);
        }
    }
    let mut splices = Vec::new();
    for path in paths {
        // A built-in model has no extension.
        if let Some(written) = source.string(&path).filter(|written| path[0] == "assets" || written.contains('.')) {
            let moved = path_as_written(&old_folder.join(written), new_folder);
            splices.extend(source.string_splices(&path, vec![Splice::new(0..written.len(), moved)]));
        }
    }
    source.with_splices(splices)
}
