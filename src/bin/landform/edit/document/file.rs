//! A document's files: the graph, its layout, and a backup of changes that are not saved yet.
//!
//! For `hills.toml` those are `hills.layout.json` and `.hills.toml.unsaved`. Each is written under a temporary name and
//! then renamed, so a crash leaves either the old file or the new.

use super::layout::Layout;
use super::source::{Source, Splice, child, key_path};
use super::{Document, Edit, State};
use crate::window::stamps::Stamps;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_GRAPH_BYTES: u64 = 16 << 20;
/// The limit for a layout or a backup, which holds a graph with its quotes escaped.
const MAX_JSON_BYTES: u64 = 8 * MAX_GRAPH_BYTES;

pub struct GraphFile {
    path: PathBuf,
    /// The text that the file had when it was last read or written. A new graph has none.
    text_on_disk: Option<Arc<str>>,
    /// The state that needs no saving.
    saved: State,
    /// The state that the backup holds, if this editor has written one.
    backed_up: Option<State>,
    stamps: Stamps,
}

#[derive(Serialize, Deserialize)]
struct Backup {
    text: String,
    layout: Layout,
}

impl GraphFile {
    /// Opens a graph's file. A layout that is missing or damaged is made afresh.
    pub fn open(path: &Path) -> Edit<(Self, Document)> {
        let text: Arc<str> = read_graph(path)?.into();
        let layout = read_json(&layout_path(path)).unwrap_or_default();
        let (mut file, document) = Self::start(path, State { text: text.clone(), layout: Arc::new(layout) });
        file.text_on_disk = Some(text);
        Ok((file, document))
    }

    /// Starts a graph that will have a path, and writes nothing yet.
    pub fn create(path: &Path, text: &str) -> (Self, Document) {
        Self::start(path, State { text: text.into(), layout: Arc::default() })
    }

    fn start(path: &Path, state: State) -> (Self, Document) {
        let document = Document::new(state);
        let mut stamps = Stamps::default();
        stamps.watch([path]);
        (
            Self { path: path.into(), text_on_disk: None, saved: document.state().clone(), backed_up: None, stamps },
            document,
        )
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    pub fn is_on_disk(&self) -> bool {
        self.text_on_disk.is_some()
    }

    pub fn has_unsaved_changes(&self, document: &Document) -> bool {
        *document.state() != self.saved
    }

    pub fn has_unsaved_text(&self, document: &Document) -> bool {
        *document.text() != self.saved.text
    }

    /// The file's text, if another program has changed that since the last call.
    pub fn poll(&mut self) -> Option<Arc<str>> {
        if self.stamps.have_changed() { self.text_from_elsewhere() } else { None }
    }

    /// The file's text, if it is not what this editor last saw there.
    pub fn text_from_elsewhere(&self) -> Option<Arc<str>> {
        let text: Arc<str> = read_graph(&self.path).ok()?.into();
        (self.text_on_disk.as_ref() != Some(&text)).then_some(text)
    }

    /// Takes over another program's text, as a step that can be undone.
    pub fn reload(&mut self, text: Arc<str>, document: &mut Document) {
        let is_layout_saved = *document.layout() == self.saved.layout;
        document.end_step();
        document.set_text(&text);
        document.end_step();
        if is_layout_saved {
            self.saved.layout = document.layout().clone();
        }
        self.overrule(text);
    }

    /// Notes another program's text, which the next save will replace.
    pub fn overrule(&mut self, text: Arc<str>) {
        self.saved.text = text.clone();
        self.text_on_disk = Some(text);
    }

    /// Writes what has changed, and only that.
    pub fn save(&mut self, document: &Document) -> Edit<()> {
        let State { text, layout } = document.state();
        if self.text_on_disk.as_ref() != Some(text) || !self.path.exists() {
            write_atomically(&self.path, text, Durability::PowerCut)?;
            self.overrule(text.clone());
        }
        if *layout != self.saved.layout {
            let json = layout.to_json(document.outline().ok().map(Arc::as_ref));
            write_atomically(&layout_path(&self.path), &json, Durability::PowerCut)?;
            self.saved.layout = layout.clone();
        }
        self.discard_backup();
        Ok(())
    }

    /// Saves under another path, which then is the document's own. Its assets are still found from there.
    pub fn save_as(&mut self, path: &Path, document: &mut Document) -> Edit<()> {
        let mut state = document.state().clone();
        if let Ok(outline) = document.outline() {
            state.text = with_assets_seen_from(&outline.source, self.folder(), folder_of(path))?.text().into();
        }
        let (mut moved, _) = Self::create(path, &state.text);
        moved.save(&Document::new(state.clone()))?;
        document.set_state(state);
        self.discard_backup();
        *self = moved;
        Ok(())
    }

    /// Brings the backup up to date. There is none while nothing is unsaved.
    pub fn back_up(&mut self, document: &Document) -> Edit<()> {
        if !self.has_unsaved_changes(document) {
            self.discard_backup();
        } else if self.backed_up.as_ref() != Some(document.state()) {
            // A failure is reported once for each state.
            self.backed_up = Some(document.state().clone());
            let backup = Backup { text: document.text().to_string(), layout: Layout::clone(document.layout()) };
            write_atomically(&backup_path(&self.path), &serde_json::json!(backup).to_string(), Durability::Crash)?;
        }
        Ok(())
    }

    pub fn discard_backup(&mut self) {
        if self.backed_up.take().is_some() {
            remove_backup(&self.path);
        }
    }
}

/// The changes to a graph that an editor left unsaved when it was killed.
pub fn read_backup(graph: &Path) -> Option<State> {
    let Backup { text, layout } = read_json(&backup_path(graph))?;
    Some(State { text: text.into(), layout: Arc::new(layout) })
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

/// A path such as `hills.toml` or `hills_2.toml` that no graph has, saved or not.
pub fn free_path(folder: &Path, stem: &str) -> PathBuf {
    let path_of = |name: &str| folder.join(format!("{name}.toml"));
    let is_free = |name: &str| !path_of(name).exists() && !backup_path(&path_of(name)).exists();
    path_of(&super::naming::free_name(stem, is_free))
}

pub fn is_json(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with('{')
}

/// A JSON graph as TOML, in the same order.
pub fn json_to_toml(json: &str) -> Edit<String> {
    let cannot_convert = |cause: &dyn std::error::Error| format!("This JSON cannot be written as TOML: {cause}");
    let table: toml::Table =
        serde_json::from_str(json.trim_start_matches('\u{feff}')).map_err(|error| cannot_convert(&error))?;
    toml::to_string(&table).map_err(|error| cannot_convert(&error))
}

pub fn read_graph(path: &Path) -> Edit<String> {
    let shown = path.display();
    let bytes = read_up_to(path, MAX_GRAPH_BYTES + 1).map_err(|error| format!("cannot read {shown}: {error}"))?;
    if bytes.len() as u64 > MAX_GRAPH_BYTES {
        return Err(format!("{shown} is past the limit of 16 MiB for a graph file"));
    }
    String::from_utf8(bytes).map_err(|_| format!("{shown} is not UTF-8 text; save the file as UTF-8"))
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

fn with_assets_seen_from(source: &Source, old_folder: &Path, new_folder: &Path) -> Edit<Source> {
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

fn layout_path(graph: &Path) -> PathBuf {
    graph.with_extension("layout.json")
}

fn backup_path(graph: &Path) -> PathBuf {
    graph.with_file_name(format!(".{}.unsaved", graph.file_name().unwrap_or_default().display()))
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Option<T> {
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
enum Durability {
    Crash,
    /// This waits for the disk, which takes too long for each small change.
    PowerCut,
}

fn write_atomically(path: &Path, text: &str, durability: Durability) -> Edit<()> {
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
