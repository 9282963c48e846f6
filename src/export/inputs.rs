//! Keeps a job from writing over the graph file or the assets that it reads.
//!
//! One file can have many paths, so they are compared with links and `..` resolved.

use super::output::{folder_of, has_extension};
use crate::error::{Result, require};
use crate::graph::Graph;
use std::path::{Component, Path, PathBuf};

/// The files that a job reads, which it must never replace.
pub struct InputFiles {
    /// Two paths for each file. They differ if it is a symbolic link, and then neither the link nor its target may go.
    paths: Vec<PathBuf>,
}

impl InputFiles {
    pub fn of(graph: &Graph) -> Self {
        let mut paths = Vec::new();
        for path in graph.files_read() {
            paths.push(with_resolved_folder(path));
            paths.push(path.canonicalize().unwrap_or_default());
        }
        Self { paths }
    }

    /// Fails unless `path` names a PNG that is not an input.
    #[cfg(any(feature = "gpu", feature = "preview"))]
    pub fn check_png(&self, path: &Path) -> Result<()> {
        require!(has_extension(path, "png"), "{} must end in .png", path.display());
        self.refuse_overwrite("png", &mut std::iter::once(path.to_owned()))
    }

    /// Fails if any of the outputs, which all end in `extension`, is an input.
    pub fn refuse_overwrite(&self, extension: &str, outputs: &mut dyn Iterator<Item = PathBuf>) -> Result<()> {
        // A job may have millions of outputs, and resolving each one takes system calls.
        if !self.paths.iter().any(|input| has_extension(input, extension)) {
            return Ok(());
        }
        for output in outputs {
            require!(
                !self.contains(&output),
                "the output {} is one of the inputs; choose another name",
                output.display()
            );
        }
        Ok(())
    }

    fn contains(&self, path: &Path) -> bool {
        let path = with_resolved_folder(path);
        self.paths.contains(&path) || path.canonicalize().is_ok_and(|target| self.paths.contains(&target))
    }
}

/// The absolute form of a file's path. If the file itself is a link, it stays one.
fn with_resolved_folder(path: &Path) -> PathBuf {
    resolve_folder(folder_of(path)).join(path.file_name().unwrap_or_default())
}

/// The absolute form of a folder's path, with its links and `..` resolved. The folder need not exist yet.
pub fn resolve_folder(folder: &Path) -> PathBuf {
    let mut resolved = Path::new(".").canonicalize().unwrap_or_default();
    for component in folder.components() {
        if component == Component::ParentDir {
            resolved.pop();
        } else {
            resolved.push(component);
            resolved = resolved.canonicalize().unwrap_or(resolved);
        }
    }
    resolved
}
