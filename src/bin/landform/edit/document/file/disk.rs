//! Reads files within limits, and replaces them in one step.

use super::folder_of;
use crate::edit::document::Edit;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

const MAX_GRAPH_BYTES: u64 = 16 << 20;

/// The limit for a layout or a backup, which holds a graph with its quotes escaped.
const MAX_JSON_BYTES: u64 = 8 * MAX_GRAPH_BYTES;

pub fn read_graph(path: &Path) -> Edit<String> {
    let shown = path.display();
    let bytes = read_up_to(path, MAX_GRAPH_BYTES + 1).map_err(|error| format!("cannot read {shown}: {error}"))?;
    if bytes.len() as u64 > MAX_GRAPH_BYTES {
        return Err(format!("{shown} is past the limit of 16 MiB for a graph file"));
    }
    String::from_utf8(bytes).map_err(|_| format!("{shown} is not UTF-8 text; save the file as UTF-8"))
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
    let text = String::from_utf8(read_up_to(path, MAX_JSON_BYTES).ok()?).ok()?;
    serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()
}

fn read_up_to(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    // Opening a pipe could wait for ever.
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// What a written file must survive.
#[derive(PartialEq)]
pub enum Durability {
    Crash,
    /// This waits for the disk, which takes too long for each small change.
    PowerCut,
}

pub fn write_atomically(path: &Path, text: &str, durability: Durability) -> Edit<()> {
    let write = || -> io::Result<()> {
        // A link stays a link, and the file keeps its permissions.
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let permissions = target.metadata().map(|metadata| metadata.permissions()).ok();
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut temporary = tempfile::Builder::new().make_in(folder_of(&target), |path| File::create_new(path))?;
        temporary.write_all(text.as_bytes())?;
        if let Some(permissions) = permissions {
            temporary.as_file().set_permissions(permissions)?;
        }
        if durability == Durability::PowerCut {
            temporary.as_file().sync_all()?;
        }
        temporary.persist(&target)?;
        Ok(())
    };
    write().map_err(|error| format!("Cannot write {}: {error}", path.display()))
}
