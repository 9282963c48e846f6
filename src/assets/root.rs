//! Keeps a stranger's graph within the *asset root*, and tells it nothing about what lies outside.
//!
//! So a path is followed one part at a time. Every way of failing outside the root gives the same error, and so does
//! passing through a folder there, which would show that the folder exists.

use std::io;
use std::path::{Path, PathBuf};

/// Where a path from a graph in `folder` leads, with links resolved.
pub fn resolve_within(root: &Path, folder: &Path, written: &str) -> io::Result<PathBuf> {
    let refuse = |why: String| io::Error::new(io::ErrorKind::PermissionDenied, why);
    let outside = || refuse(format!("it is outside the asset root {}", root.display()));
    let resolved_root = root
        .canonicalize()
        .map_err(|error| refuse(format!("the asset root {} cannot be read: {error}", root.display())))?;
    let resolved_folder = folder.canonicalize()?;

    let mut path = resolved_folder.clone();
    for part in Path::new(written).components() {
        let next = path.join(part);
        path = match next.canonicalize() {
            Ok(resolved) => resolved,
            // A broken link may point anywhere.
            Err(error) if path.starts_with(&resolved_root) && !next.is_symlink() => return Err(error),
            Err(_) => return Err(outside()),
        };
        let is_on_the_way = resolved_root.starts_with(&path) || resolved_folder.starts_with(&path);
        if !is_on_the_way && !path.starts_with(&resolved_root) {
            return Err(outside());
        }
    }
    if path.starts_with(resolved_root) { Ok(path) } else { Err(outside()) }
}
