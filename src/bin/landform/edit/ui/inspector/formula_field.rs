//! A field for typing a formula, in colour, with its error underlined and with completion of names.

use crate::edit::document::literals::known_calls;
use crate::edit::document::{Outline, formula};
use crate::edit::ui::colors;
use crate::window::theme;
use egui::text::{CCursor, CCursorRange};
use egui::{
    Area, Button, FontId, Frame, Id, Key, KeyboardShortcut, Modifiers, Order, Rect, RichText, TextBuffer, TextEdit, Ui,
};
use landform::NodeType;
use std::ops::Range;

const MAX_COMPLETIONS: usize = 7;

/// What a field keeps from frame to frame, while it has the keyboard.
#[derive(Clone, Default)]
struct Typing {
    /// It is `None` until the field has first been shown.
    text: Option<String>,
    completions: Vec<Completion>,
    /// The start of a name, which a completion replaces.
    prefix: Range<usize>,
    /// The index of the completion that Tab takes.
    current: usize,
}

#[derive(Clone)]
struct Completion {
    text: String,
    note: &'static str,
    /// Where it was last shown.
    rect: Rect,
}

/// Whether a field is being typed in. It must then stay a field, even if its text is a number for the moment.
pub fn is_active(context: &egui::Context, id: Id) -> bool {
    context
        .data(|data| data.get_temp::<Typing>(id))
        .is_some_and(|typing| typing.text.is_none() || context.memory(|memory| memory.has_focus(id)))
}

/// Gives a field the keyboard in the next frame.
pub fn activate(context: &egui::Context, id: Id) {
    context.data_mut(|data| data.insert_temp(id, Typing::default()));
}

/// Gives the new text, if the user has changed it.
pub fn show(
    ui: &mut Ui,
    id: Id,
    name: &str,
    value: &str,
    outline: &Outline,
    error_offset: Option<usize>,
) -> Option<String> {
    let stored = ui.data_mut(|data| data.remove_temp::<Typing>(id));
    let is_activated = stored.as_ref().is_some_and(|typing| typing.text.is_none());
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let mut typing = stored.filter(|_| has_focus).unwrap_or_default();
    let mut text = typing.text.take().unwrap_or_else(|| value.into());

    let is_completed = typing.complete(ui, id, &mut text);
    if has_focus && ui.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift) {
        ui.memory_mut(|memory| memory.surrender_focus(id));
    }

    let mut layouter = |ui: &Ui, text: &dyn TextBuffer, width: f32| {
        let offset = error_offset.filter(|_| text.as_str().trim_end() == value.trim_end());
        let mut job = colors::highlighted(text.as_str(), &FontId::monospace(12.0), offset);
        job.wrap.max_width = width;
        ui.painter().layout_job(job)
    };
    let field = TextEdit::multiline(&mut text).id(id).desired_rows(1).desired_width(ui.available_width());
    let field = field
        .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter))
        .lock_focus(!typing.completions.is_empty() || is_completed);
    let output = field.layouter(&mut layouter).show(ui);
    let response = output.response.response.accessible_name(name);
    if is_activated || is_completed {
        response.request_focus();
    }

    let cursor = output
        .cursor_range
        .map(|range| text.char_indices().nth(range.primary.index.into()).map_or(text.len(), |(index, _)| index));
    if let Some(cursor) = cursor.filter(|_| response.changed()) {
        typing.prefix = text[..cursor].trim_end_matches(formula::is_name_part).len()..cursor;
        typing.completions = completions(outline, &text, typing.prefix.clone());
        typing.current = 0;
    } else if cursor != Some(typing.prefix.end) {
        typing.completions.clear();
    }
    if response.has_focus() {
        typing.show_completions(ui.ctx(), id, response.rect);
        typing.text = Some(text.clone());
        ui.data_mut(|data| data.insert_temp(id, typing));
    }
    (response.changed() || is_completed).then_some(text)
}

impl Typing {
    /// Handles the keys and clicks that are meant for the list of completions, and returns whether one was taken.
    fn complete(&mut self, ui: &Ui, id: Id, text: &mut String) -> bool {
        let count = self.completions.len();
        if count == 0 {
            return false;
        }
        let was_pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if was_pressed(Key::ArrowDown) {
            self.current = (self.current + 1) % count;
        }
        if was_pressed(Key::ArrowUp) {
            self.current = (self.current + count - 1) % count;
        }
        // A click is taken as the button goes down, since the field loses the keyboard when that comes up.
        let press = ui.input(|input| input.pointer.press_origin().filter(|_| input.pointer.primary_pressed()));
        let clicked =
            press.and_then(|press| self.completions.iter().position(|completion| completion.rect.contains(press)));
        let Some(index) = clicked.or((was_pressed(Key::Tab) || was_pressed(Key::Enter)).then_some(self.current)) else {
            return false;
        };

        let completion = std::mem::take(&mut self.completions).swap_remove(index).text;
        text.replace_range(self.prefix.clone(), &completion);
        let end = self.prefix.start + completion.trim_end_matches(')').len();
        if let Some(mut state) = TextEdit::load_state(ui.ctx(), id) {
            state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(text[..end].chars().count()))));
            state.store(ui.ctx(), id);
        }
        true
    }

    fn show_completions(&mut self, context: &egui::Context, id: Id, field: Rect) {
        if self.completions.is_empty() {
            return;
        }
        Area::new(id.with("completions")).order(Order::Foreground).fixed_pos(field.left_bottom()).show(context, |ui| {
            Frame::popup(ui.style()).show(ui, |ui| {
                for (index, completion) in self.completions.iter_mut().enumerate() {
                    let note = RichText::new(completion.note).small().color(theme::WEAK_TEXT);
                    let button = Button::selectable(index == self.current, RichText::new(&completion.text).monospace())
                        .right_text(note);
                    completion.rect =
                        ui.add(button.min_size([240.0, 0.0].into()).wrap_mode(egui::TextWrapMode::Extend)).rect;
                }
            });
        });
    }
}

/// What the start of a name may become: a parameter of the call around it, a card's name, or a call.
fn completions(outline: &Outline, text: &str, prefix: Range<usize>) -> Vec<Completion> {
    let typed = &text[prefix.clone()];
    let is_in_word = formula::tokens(text)
        .iter()
        .any(|token| token.kind == formula::TokenKind::Word && token.span.contains(&prefix.start));
    let is_swizzle = text[..prefix.start].ends_with('.');
    // A name that is whole already needs no list, so that Enter ends the typing.
    let is_whole = ["x", "y", "z", "p"].contains(&typed) || outline.named(typed).is_some();
    if !formula::is_identifier(typed) || is_swizzle || is_in_word || is_whole {
        return Vec::new();
    }

    let around = known_calls(&outline.source, text)
        .into_iter()
        .rfind(|known| (known.call.callee.end..=known.call.close).contains(&prefix.start));
    let starts_argument = text[..prefix.start].trim_end().ends_with([',', '(']);
    let parameters = around.into_iter().filter(|_| starts_argument).flat_map(|known| known.specs);
    let mut all = Vec::new();
    all.extend(outline.cards.iter().filter_map(|card| Some((card.id.name()?.to_owned(), "in this graph"))));
    all.extend(parameters.map(|spec| (format!("{} = ", spec.name), "setting")));
    all.extend(NodeType::all().iter().map(|node_type| (format!("{}()", node_type.name()), node_type.family())));

    let matching = all.into_iter().filter(|(text, _)| text.starts_with(typed)).take(MAX_COMPLETIONS);
    matching.map(|(text, note)| Completion { text, note, rect: Rect::NOTHING }).collect()
}
