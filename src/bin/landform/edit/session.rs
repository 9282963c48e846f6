//! One open graph: its document, its files, its terrain and previews, and what the user has selected.

use super::document::file::GraphFile;
use super::document::{Card, CardId, Change, Document, Edit, Field, Outline, TerrainBox};
use super::work::{Paint, Previews, Request, Resources};
use crate::window::terrain::Observer;
use landform::Diagnostic;
use std::sync::Arc;
use std::time::Instant;

pub struct Session {
    pub document: Document,
    pub file: GraphFile,
    pub previews: Previews,
    /// The selected cards, with the newest last.
    pub selection: Vec<CardId>,
    pub notice: Option<Notice>,
    /// The cards that the last edit added, until the canvas has brought them into view.
    pub added: Vec<CardId>,
    trial: Option<Trial>,
}

/// A passing message for the user.
pub struct Notice {
    pub text: String,
    pub is_refusal: bool,
    pub time: Instant,
}

/// A change of wiring that is taken back if the library finds that it breaks the graph.
struct Trial {
    text: Arc<str>,
    errors_before: Vec<Diagnostic>,
}

impl Session {
    pub fn new(resources: &Resources, (file, document): (GraphFile, Document)) -> Self {
        Self {
            document,
            file,
            previews: Previews::new(resources),
            selection: Vec::new(),
            notice: None,
            added: Vec::new(),
            trial: None,
        }
    }

    /// The cards, unless the text is not TOML.
    pub fn outline(&self) -> Option<Arc<Outline>> {
        self.document.outline().ok().cloned()
    }

    /// The box around the terrain's surface, for sizing new cards.
    pub fn terrain_box(&self) -> TerrainBox {
        let surveyed = self.previews.survey.as_ref().map(|survey| survey.surface_box());
        surveyed.or(self.previews.terrain_box).unwrap_or_default()
    }

    /// Whether the terrain and the previews have caught up with the text.
    pub fn is_settled(&self) -> bool {
        let is_meshing = self.previews.terrain.as_ref().is_some_and(|terrain| terrain.is_busy());
        self.previews.checked_text.as_ref() == Some(self.document.text())
            && self.previews.progress().is_none()
            && !is_meshing
    }

    pub fn errors_of<'a>(&'a self, card: &Card) -> impl Iterator<Item = &'a Diagnostic> + use<'a> {
        let name = (!self.previews.errors.is_empty()).then(|| card.id.diagnostic_name());
        self.previews.errors.iter().filter(move |error| error.node == name)
    }

    /// Makes an edit, or else tells the user why not.
    pub fn edit(&mut self, edit: impl FnOnce(&Outline) -> Edit) -> Option<Change> {
        let change = match edit(&*self.outline()?) {
            Ok(change) => change,
            Err(reason) => {
                self.refuse(reason);
                return None;
            }
        };
        self.document.apply(&change);
        self.added.extend(change.added.iter().cloned());
        for (old, new) in &change.renamed {
            for id in self.selection.iter_mut().filter(|id| *id == old) {
                id.clone_from(new);
            }
        }
        Some(change)
    }

    /// Makes an edit of the wires, and returns whether it could. It is undone later if it turns out to add an error.
    pub fn rewire(&mut self, edit: impl FnOnce(&Outline) -> Edit) -> bool {
        let Some(change) = self.edit(edit) else { return false };
        if let [(old, new)] = &change.renamed[..] {
            self.inform(format!("The card that was `{}` is now `{}`.", old.title(), new.title()));
        }
        self.trial = Some(Trial { text: self.document.text().clone(), errors_before: self.previews.errors.clone() });
        true
    }

    /// Sets a field to a formula, or else leaves it to its default.
    pub fn set_field(&mut self, field: &Field, value: Option<&str>) {
        self.edit(|outline| Ok(outline.source.with_slot(&field.slot, value)?.into()));
    }

    pub fn inform(&mut self, text: impl Into<String>) {
        self.notice = Some(Notice { text: text.into(), is_refusal: false, time: Instant::now() });
    }

    pub fn refuse(&mut self, reason: impl Into<String>) {
        self.notice = Some(Notice { text: reason.into(), is_refusal: true, time: Instant::now() });
    }

    /// Takes in the results of other threads. It comes before a frame's controls.
    pub fn begin_frame(&mut self) {
        self.previews.receive();
        self.trial.take_if(|trial| trial.text != *self.document.text());
        if let Some(trial) = self.trial.take_if(|trial| self.previews.checked_text.as_ref() == Some(&trial.text)) {
            self.judge(&trial);
        }
        let outline = self.outline();
        self.selection.retain(|id| outline.as_ref().is_none_or(|outline| outline.card(id).is_some()));
    }

    fn judge(&mut self, trial: &Trial) {
        let errors = &self.previews.errors;
        let is_new = |error: &&Diagnostic| trial.errors_before.iter().all(|old| old.message != error.message);
        if let Some(error) = errors.iter().find(is_new).filter(|_| errors.len() > trial.errors_before.len()) {
            let place = error.node.as_ref().map_or(String::new(), |node| format!("in `{node}`, "));
            self.refuse(format!("That wire does not fit: {place}{}.", error.message));
            self.document.abandon_step();
            // The user may have gone on already, and so ended the step.
            while *self.document.text() == trial.text && self.document.can_undo() {
                self.document.undo();
            }
            self.previews.errors.clone_from(&trial.errors_before);
        }
    }

    /// Starts the work that a frame's edits call for.
    pub fn end_frame(&mut self, activity: Activity, paint: Option<Paint>, observer: Option<&Observer>) {
        if activity == Activity::Idle && self.trial.is_none() {
            self.document.end_step();
        }
        let is_dragging = activity == Activity::Dragging;
        if !is_dragging && let Err(reason) = self.file.back_up(&self.document) {
            self.refuse(format!("{reason}. Your changes have no backup until you save them."));
        }
        let request = Request {
            text: self.document.text().clone(),
            path: self.file.path().into(),
            paint,
            is_dragging,
            asset_changes: self.previews.asset_changes,
        };
        self.previews.update(request, observer);
    }
}

/// What the user is in the middle of. One drag, or all the typing in one field, is one step of the history.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Idle,
    Dragging,
    Typing,
}
