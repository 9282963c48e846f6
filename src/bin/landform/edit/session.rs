//! One open graph: its document, its files, its terrain and previews, and what the user has selected.

use super::document::file::GraphFile;
use super::document::{Card, CardId, Change, Document, Edit, Field, Outline, Site};
use super::work::{Live, Paint, Request, Workshop};
use crate::window::terrain::Observer;
use landform::Diagnostic;
use std::sync::Arc;
use std::time::Instant;

pub struct Session {
    pub document: Document,
    pub file: GraphFile,
    pub live: Live,
    /// The selected cards, with the newest last.
    pub selection: Vec<CardId>,
    pub notice: Option<Notice>,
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
    pub fn new(workshop: &Workshop, (file, document): (GraphFile, Document)) -> Self {
        Self { document, file, live: Live::new(workshop), selection: Vec::new(), notice: None, trial: None }
    }

    /// The cards, unless the text is not TOML.
    pub fn outline(&self) -> Option<Arc<Outline>> {
        self.document.outline().ok().cloned()
    }

    /// The box around the terrain's surface, for sizing new cards.
    pub fn site(&self) -> Site {
        let surveyed = self.live.survey.as_ref().map(|survey| survey.surface_site());
        surveyed.or(self.live.site).unwrap_or_default()
    }

    /// Whether the terrain and the previews have caught up with the text.
    pub fn is_settled(&self) -> bool {
        let is_meshing = self.live.terrain.as_ref().is_some_and(|terrain| terrain.is_busy());
        self.live.checked_text.as_ref() == Some(self.document.text()) && self.live.progress().is_none() && !is_meshing
    }

    pub fn errors_of<'a>(&'a self, card: &Card) -> impl Iterator<Item = &'a Diagnostic> + use<'a> {
        let name = (!self.live.errors.is_empty()).then(|| card.id.diagnostic_name());
        self.live.errors.iter().filter(move |error| error.node == name)
    }

    /// Makes an edit, or else tells the user why not.
    pub fn edit(&mut self, edit: impl FnOnce(&Outline) -> Edit) -> Option<Change> {
        let change = edit(&*self.outline()?).map_err(|reason| self.refuse(reason)).ok()?;
        self.document.apply(&change);
        for (old, new) in &change.renamed {
            for id in self.selection.iter_mut().filter(|id| *id == old) {
                id.clone_from(new);
            }
        }
        Some(change)
    }

    /// Makes an edit of the wires. It is undone, with all of its step, if it turns out to add an error.
    pub fn rewire(&mut self, edit: impl FnOnce(&Outline) -> Edit) {
        if self.edit(edit).is_some() {
            self.trial = Some(Trial { text: self.document.text().clone(), errors_before: self.live.errors.clone() });
        }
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

    /// Ends the current step of the history, because the user has begun something else.
    pub fn end_step(&mut self) {
        self.trial = None;
        self.document.end_step();
    }

    /// Takes in the results of other threads. It comes before a frame's controls.
    pub fn begin_frame(&mut self) {
        self.live.receive();
        if let Some(trial) = self.trial.take_if(|trial| self.live.checked_text.as_ref() == Some(&trial.text)) {
            self.judge(&trial);
        }
        let outline = self.outline();
        self.selection.retain(|id| outline.as_ref().is_none_or(|outline| outline.card(id).is_some()));
    }

    fn judge(&mut self, trial: &Trial) {
        let errors = &self.live.errors;
        let is_new = |error: &&Diagnostic| trial.errors_before.iter().all(|old| old.message != error.message);
        if let Some(error) = errors.iter().find(is_new).filter(|_| errors.len() > trial.errors_before.len()) {
            let place = error.node.as_ref().map_or(String::new(), |node| format!("in `{node}`, "));
            self.refuse(format!("That wire does not fit: {place}{}.", error.message));
            self.document.abandon_step();
            self.live.errors.clone_from(&trial.errors_before);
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
        let text = self.document.text().clone();
        self.live
            .update(Request { text, path: self.file.path().into(), paint, is_dragging, asset_changes: 0 }, observer);
    }
}

/// What the user is in the middle of. One drag, or all the typing in one field, is one step of the history.
#[derive(Clone, Copy, PartialEq)]
pub enum Activity {
    Idle,
    Dragging,
    Typing,
}
