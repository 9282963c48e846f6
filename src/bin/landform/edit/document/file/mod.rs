//! A document's files: the graph, its layout, and a backup of changes that are not saved yet.
//!
//! For `hills.toml` those are `hills.layout.json` and `.hills.toml.unsaved`. Each is written under a temporary name and
//! then renamed, so a crash leaves either the old file or the new.

mod backup;
mod disk;
mod paths;

pub use backup::{Recovery, graphs_with_backups, read_backup, remove_backup};
pub use disk::read_graph;
pub use paths::{folder_of, free_path, path_as_written};

use super::{Document, Edit, Source, State};
use crate::window::stamps::Stamps;
use disk::{Durability, read_json, write_atomically};
use paths::with_assets_seen_from;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct GraphFile {
    path: PathBuf,
    /// The text that the file had when it was last read or written. A new graph has none.
    text_on_disk: Option<Arc<str>>,
    /// Whether that text has since been deleted or made unreadable, so that the editor has the only copy.
    is_lost: bool,
    /// The state that needs no saving.
    saved: State,
    /// The state that the backup holds, if this editor has written one.
    backed_up: Option<State>,
    stamps: Stamps,
}

/// What has become of a graph's file since the editor last read or wrote it.
pub enum OnDisk {
    Unchanged,
    Changed(Arc<str>),
    Missing,
    Unreadable(String),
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
        let saved = document.state().clone();
        let file = Self { path: path.into(), text_on_disk: None, is_lost: false, saved, backed_up: None, stamps };
        (file, document)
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
        *document.state() != self.saved || self.is_lost
    }

    pub fn has_unsaved_text(&self, document: &Document) -> bool {
        *document.text() != self.saved.text
    }

    /// Looks at the file, if its date or its length has changed since the last call.
    pub fn poll(&mut self) -> OnDisk {
        if self.stamps.have_changed() { self.look_at_disk() } else { OnDisk::Unchanged }
    }

    pub fn look_at_disk(&mut self) -> OnDisk {
        self.is_lost = self.text_on_disk.is_some();
        if !self.path.exists() {
            return OnDisk::Missing;
        }
        let text: Arc<str> = match read_graph(&self.path) {
            Ok(text) => text.into(),
            Err(reason) => return OnDisk::Unreadable(reason),
        };
        self.is_lost = false;
        if self.text_on_disk.as_ref() == Some(&text) { OnDisk::Unchanged } else { OnDisk::Changed(text) }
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
        self.note_text_on_disk(text);
    }

    /// Notes what the file holds now. The next save replaces that without asking.
    pub fn note_text_on_disk(&mut self, text: Arc<str>) {
        self.saved.text = text.clone();
        self.text_on_disk = Some(text);
        self.is_lost = false;
    }

    /// Writes what has changed, and only that.
    pub fn save(&mut self, document: &Document) -> Edit<()> {
        let State { text, layout } = document.state();
        if self.text_on_disk.as_ref() != Some(text) || !self.path.exists() {
            write_atomically(&self.path, text, Durability::PowerCut)?;
            self.note_text_on_disk(text.clone());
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
        // Text that is not TOML has no paths that could be found.
        let as_moved = |text: &str| -> Arc<str> {
            let source = Source::parse(text.into()).ok();
            let moved = source.and_then(|source| with_assets_seen_from(&source, self.folder(), folder_of(path)).ok());
            moved.as_ref().map_or(text, Source::text).into()
        };
        let state = State { text: as_moved(document.text()), layout: document.layout().clone() };
        let (mut moved, _) = Self::create(path, &state.text);
        moved.save(&Document::new(state))?;
        document.rewrite_all(as_moved);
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
            backup::write_backup(&self.path, document.state(), &self.saved.text)?;
        }
        Ok(())
    }

    pub fn discard_backup(&mut self) {
        if self.backed_up.take().is_some() {
            remove_backup(&self.path);
        }
    }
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

fn layout_path(graph: &Path) -> PathBuf {
    graph.with_extension("layout.json")
}
