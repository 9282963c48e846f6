//! The backup of changes that are not saved yet. It outlives an editor that is killed, and the next one offers it back.

use super::disk::{Durability, read_graph, read_json, write_atomically};
use crate::edit::document::{Edit, Layout, State};
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
struct Backup {
    text: String,
    layout: Layout,
    /// The digest of the text that the changes were made to.
    base: String,
}

/// The changes to a graph that an editor left unsaved when it was killed.
pub struct Recovery {
    pub state: State,
    /// Whether the file has been changed since, in ways that the state lacks.
    pub is_file_newer: bool,
}

/// Keeps a state of a graph, which was reached by changing the text `base`.
pub fn write_backup(graph: &Path, state: &State, base: &str) -> Edit<()> {
    let backup = Backup { text: state.text.to_string(), layout: Layout::clone(&state.layout), base: digest(base) };
    write_atomically(&backup_path(graph), &serde_json::json!(backup).to_string(), Durability::Crash)
}

pub fn read_backup(graph: &Path) -> Option<Recovery> {
    let Backup { mut text, layout, base } = read_json(&backup_path(graph))?;
    let mut is_file_newer = false;
    if let Ok(on_disk) = read_graph(graph) {
        if digest(&text) == base {
            // Only the layout had changed.
            text = on_disk;
        } else {
            is_file_newer = digest(&on_disk) != base;
        }
    }
    Some(Recovery { state: State { text: text.into(), layout: Arc::new(layout) }, is_file_newer })
}

pub fn remove_backup(graph: &Path) {
    // If it cannot be removed, it is only offered once more.
    _ = fs::remove_file(backup_path(graph));
}

/// The graphs in a folder that have a backup. They need not exist themselves.
pub fn graphs_with_backups(folder: &Path) -> Vec<PathBuf> {
    let names =
        fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
    let graphs = names.filter_map(|name| Some(folder.join(name.strip_prefix('.')?.strip_suffix(".unsaved")?)));
    let mut graphs: Vec<PathBuf> = graphs.collect();
    graphs.sort();
    graphs
}

pub fn backup_path(graph: &Path) -> PathBuf {
    graph.with_file_name(format!(".{}.unsaved", graph.file_name().unwrap_or_default().display()))
}

fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_string()
}
