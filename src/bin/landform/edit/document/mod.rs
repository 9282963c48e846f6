//! A graph file that is being edited, with its history. There is no user interface in here.
//!
//! The text is the only truth. An edit splices new text into just the place that it changes, and all else is read again
//! from the result. So comments, order, spelling and line endings stay as the user had them.
//!
//! ```text
//! text ── parse ──▶ Source ── read ──▶ Outline ── an edit ──▶ Change: a new Source
//!                   TOML with spans    cards and wires
//! ```
//!
//! A *card* stands for a node, a param, an asset or an output table, and a *wire* for a use of a name. A card's
//! *fields* are the values that can be set, and its *pins* are where wires end. A *formula* is the text of an
//! expression.
//!
//! | module | its job |
//! |---|---|
//! | [`source`], [`statements`], [`strings`] | changing TOML in place |
//! | [`formula`], [`spec`], [`literals`] | reading formulas, even broken ones; what each value means |
//! | [`outline`], [`cards`], [`slot`] | the cards, and where in the text each field's value stands |
//! | [`wiring`], [`naming`], [`adding`], [`clipboard`] | the edits |
//! | [`layout`], [`arrange`] | where the cards lie |
//! | [`file`] | opening, saving and recovering |

mod adding;
mod arrange;
mod cards;
mod clipboard;
pub mod file;
pub mod formula;
mod layout;
pub mod literals;
mod naming;
mod outline;
mod slot;
mod source;
mod spec;
mod statements;
mod strings;
#[cfg(test)]
mod tests;
mod wiring;

pub use adding::{Feed, Recipe, TerrainBox};
pub use layout::{Layout, metrics};
pub use naming::free_name;
pub use outline::{Card, CardId, Field, Knots, Outline, Pin, PinTarget};
pub use slot::{Slot, as_toml};
pub use source::{KeyPath, Source, SyntaxError, child, hex_text, key_path, list_text, number_text};
pub use spec::Spec;
pub use strings::quoted;

use std::collections::VecDeque;
use std::sync::Arc;

/// The most bytes that the history keeps. Past that, its oldest steps are dropped.
const MAX_HISTORY_BYTES: usize = 256 << 20;

/// The result of an edit, or the reason why it was refused, as a sentence for the user.
pub type Edit<T = Change> = Result<T, String>;

/// What an edit gives.
pub struct Change {
    pub source: Source,
    pub added: Vec<CardId>,
    /// Pairs of an old id and a new one.
    pub renamed: Vec<(CardId, CardId)>,
}

impl From<Source> for Change {
    fn from(source: Source) -> Self {
        Self { source, added: Vec::new(), renamed: Vec::new() }
    }
}

/// All that can be saved or undone.
#[derive(Clone, PartialEq)]
pub struct State {
    pub text: Arc<str>,
    pub layout: Arc<Layout>,
}

pub struct Document {
    state: State,
    outline: Result<Arc<Outline>, SyntaxError>,
    undo_steps: VecDeque<State>,
    redo_steps: Vec<State>,
    /// While a step is open, further changes join it. It holds the redo steps that it has displaced.
    open_step: Option<Vec<State>>,
}

impl Document {
    pub fn new(state: State) -> Self {
        let outline = Outline::parse(&state.text).map(Arc::new);
        let mut document =
            Self { state, outline, undo_steps: VecDeque::new(), redo_steps: Vec::new(), open_step: None };
        document.place_new_cards();
        document
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn text(&self) -> &Arc<str> {
        &self.state.text
    }

    pub fn layout(&self) -> &Arc<Layout> {
        &self.state.layout
    }

    /// The cards, unless the text is not TOML.
    pub fn outline(&self) -> Result<&Arc<Outline>, &SyntaxError> {
        self.outline.as_ref()
    }

    /// Takes over an edit's result. Its new cards find a place beside those that they are wired to.
    pub fn apply(&mut self, change: &Change) {
        if change.source.text() == &*self.state.text {
            return;
        }
        self.begin_step();
        for (old, new) in &change.renamed {
            Arc::make_mut(&mut self.state.layout).rename(old, new);
        }
        // A new card may have the name of one that was deleted.
        for id in &change.added {
            Arc::make_mut(&mut self.state.layout).forget(id);
        }
        self.state.text = change.source.text().into();
        self.outline = Outline::read(change.source.clone()).map(Arc::new);
        self.place_new_cards();
    }

    /// Replaces the whole text, which need not be valid.
    pub fn set_text(&mut self, text: &str) {
        self.set_state(State { text: text.into(), layout: self.state.layout.clone() });
    }

    pub fn set_state(&mut self, state: State) {
        if state != self.state {
            self.begin_step();
            self.restore(state);
            self.place_new_cards();
        }
    }

    pub fn change_layout(&mut self, change: impl FnOnce(&mut Layout)) {
        self.begin_step();
        change(Arc::make_mut(&mut self.state.layout));
        self.place_new_cards();
    }

    /// Makes all changes since the last call into one step of the history.
    pub fn end_step(&mut self) {
        if self.undo_steps.back() == Some(&self.state) {
            self.abandon_step();
        }
        self.open_step = None;
    }

    /// Takes back the changes of the open step, as if they had never been made.
    pub fn abandon_step(&mut self) {
        if let Some(redo_steps) = self.open_step.take()
            && let Some(before) = self.undo_steps.pop_back()
        {
            self.redo_steps = redo_steps;
            self.restore(before);
        }
    }

    /// Rewrites the text, and every text of the history, without making that a step.
    pub fn rewrite_all(&mut self, rewrite: impl Fn(&str) -> Arc<str>) {
        self.end_step();
        for state in self.undo_steps.iter_mut().chain(&mut self.redo_steps) {
            state.text = rewrite(&state.text);
        }
        self.restore(State { text: rewrite(&self.state.text), ..self.state.clone() });
    }

    pub fn can_undo(&self) -> bool {
        !self.undo_steps.is_empty()
    }

    pub fn can_redo(&self) -> bool {
        !self.redo_steps.is_empty()
    }

    pub fn undo(&mut self) {
        self.end_step();
        if let Some(before) = self.undo_steps.pop_back() {
            self.redo_steps.push(self.state.clone());
            self.restore(before);
        }
    }

    pub fn redo(&mut self) {
        self.end_step();
        if let Some(after) = self.redo_steps.pop() {
            self.undo_steps.push_back(self.state.clone());
            self.restore(after);
        }
    }

    fn begin_step(&mut self) {
        if self.open_step.is_some() {
            return;
        }
        self.open_step = Some(std::mem::take(&mut self.redo_steps));
        let bytes_of = |state: &State| state.text.len() + state.layout.bytes();
        let mut bytes: usize = self.undo_steps.iter().map(bytes_of).sum();
        while bytes > MAX_HISTORY_BYTES
            && let Some(oldest) = self.undo_steps.pop_front()
        {
            bytes -= bytes_of(&oldest);
        }
        self.undo_steps.push_back(self.state.clone());
    }

    fn restore(&mut self, state: State) {
        if state.text != self.state.text {
            self.outline = Outline::parse(&state.text).map(Arc::new);
        }
        self.state = state;
    }

    fn place_new_cards(&mut self) {
        if let Ok(outline) = &self.outline
            && outline.cards.iter().any(|card| !self.state.layout.has(card))
        {
            arrange::place_new_cards(outline, Arc::make_mut(&mut self.state.layout));
        }
    }

    /// Lays all the cards out afresh.
    pub fn arrange(&mut self) {
        if let Ok(outline) = self.outline.clone() {
            self.change_layout(|layout| arrange::arrange(&outline, layout));
        }
    }
}
