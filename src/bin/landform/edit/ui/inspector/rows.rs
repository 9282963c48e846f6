//! Lays out a field as rows: its label, a control and a menu. Each number within a formula gets a row too.

use super::controls::{self, Control};
use super::formula_field;
use crate::edit::document::literals::{self, KnownCall, Literal};
use crate::edit::document::{Card, CardId, Field, Outline, Slot, Spec, formula};
use crate::edit::session::Session;
use crate::window::theme;
use egui::containers::menu::{MenuButton, MenuConfig};
use egui::{Align, Button, DragValue, Id, Label, Layout, PopupCloseBehavior, RichText, Ui, vec2};
use std::ops::Range;

const LABEL_WIDTH: f32 = 92.0;
const MENU_WIDTH: f32 = 28.0;
const ROW_HEIGHT: f32 = 20.0;

pub struct Rows<'a> {
    pub session: &'a mut Session,
    pub outline: &'a Outline,
    pub card: &'a Card,
}

/// A part of a field's formula that has a control.
struct Part<'a> {
    field: &'a Field,
    span: Range<usize>,
    spec: &'a Spec,
    /// It tells the part from all others of its card, and stays the same while its value changes.
    key: String,
}

impl Rows<'_> {
    /// A node's formula as text. Unless it is one call, whose fields follow, its literals do.
    pub fn whole_formula(&mut self, ui: &mut Ui, field: &Field) {
        // A node that is written as a table would lose that form.
        let is_table = self.outline.source.get(&self.card.id.path()).is_some_and(|item| item.is_table_like());
        if is_table && !self.card.shows_formula() {
            return;
        }
        self.formula(ui, field);
        ui.add_space(4.0);
        if self.card.shows_formula() {
            self.literals(ui, field);
            self.missing_arguments(ui, field);
        }
    }

    pub fn field(&mut self, ui: &mut Ui, field: &Field) {
        let spec = &self.spec_of(field);
        let text = field.text();
        let is_typing = formula_field::is_active(ui.ctx(), self.formula_id(field));
        let part = Part { field, span: 0..text.len(), spec, key: spec.name.clone() };
        let has_control = controls::exists_for(spec, text) && !is_typing;
        let color = if field.value.is_some() { theme::TEXT } else { theme::WEAK_TEXT };

        row(ui, RichText::new(&spec.name).color(color), |ui, width| {
            sized(ui, width, |ui| match &field.slot {
                Slot::Output(_) | Slot::Layers => {
                    _ = ui
                        .add(Label::new(RichText::new(field.value.as_deref().unwrap_or("not wired")).weak()).truncate())
                }
                _ if has_control => self.control(ui, &part),
                _ if field.value_or_default().is_none() && !is_typing => {
                    if ui.button(format!("Set {}", spec.name)).clicked() {
                        self.session.set_field(field, Some(&spec.start()));
                    }
                }
                _ => self.formula(ui, field),
            });
            if !matches!(field.slot, Slot::Output(_)) {
                self.menu(ui, &part, true);
            }
        });
        if !has_control && !is_typing && field.value.is_some() {
            self.literals(ui, field);
        }
    }

    /// A param has no range or unit of its own, so it borrows those of a parameter that it is passed for.
    fn spec_of(&self, field: &Field) -> Spec {
        let CardId::Param(name) = &self.card.id else { return field.spec.clone() };
        let index = self.outline.index_of(&self.card.id);
        for reader in self.outline.cards.iter().filter(|card| card.sources().any(|source| Some(source) == index)) {
            let text = reader.formula_text().unwrap_or_default();
            let arguments = literals::arguments(&self.outline.source, text).into_iter();
            let as_argument =
                arguments.filter(|argument| text[argument.span.clone()] == *name).map(|argument| argument.spec);
            let as_field =
                reader.fields.iter().filter(|field| field.value.as_ref() == Some(name)).map(|field| field.spec.clone());
            if let Some(Spec { kind, range, unit, .. }) = as_field.chain(as_argument).find(|spec| spec.range.is_some())
            {
                return Spec { kind, range, unit, ..field.spec.clone() };
            }
        }
        field.spec.clone()
    }

    fn control_id(&self, key: &str) -> Id {
        Id::unique((&self.card.key, key))
    }

    fn formula_id(&self, field: &Field) -> Id {
        Id::unique((&self.card.key, &field.spec.name, "formula"))
    }

    fn formula(&mut self, ui: &mut Ui, field: &Field) {
        let text = field.text();
        let error_offset = self.error_offset(field);
        let Some(typed) =
            formula_field::show(ui, self.formula_id(field), &field.spec.name, text, self.outline, error_offset)
        else {
            return;
        };
        // Half an argument would change the meaning of the call around it, so it waits in the field until it is whole.
        if !matches!(field.slot, Slot::Argument(..)) || formula::is_one_argument(&typed) {
            self.session.set_field(field, Some(typed.trim()));
        }
    }

    /// Where in a field's formula the card's first error lies, if the errors are those of this very text.
    fn error_offset(&self, field: &Field) -> Option<usize> {
        let (Slot::Value(path) | Slot::Word(path)) = &field.slot else { return None };
        let file = self.outline.source.text();
        let error = self
            .session
            .errors_of(self.card)
            .next()
            .filter(|_| self.session.previews.checked_text.as_deref() == Some(file))?;
        let line_start: usize = file.split_inclusive('\n').take(error.line - 1).map(str::len).sum();
        let (column, _) = file[line_start..].char_indices().filter(|&(_, c)| c != '\u{feff}').nth(error.column - 1)?;
        self.outline.source.offset_in_string(path, line_start + column)
    }

    fn literals(&mut self, ui: &mut Ui, field: &Field) {
        let text = field.text();
        let mut last_callee = None;
        for (index, Literal { span, spec, callee }) in
            literals::literals(&self.outline.source, text).into_iter().enumerate()
        {
            if !controls::exists_for(&spec, &text[span.clone()]) {
                continue;
            }
            if callee != last_callee && self.card.shows_formula() {
                ui.label(RichText::new(callee.as_deref().unwrap_or_default()).small().color(theme::ACCENT));
                last_callee = callee;
            }
            let indent = if self.card.shows_formula() { "" } else { "    " };
            let part = Part { field, span, spec: &spec, key: format!("{} {}", field.spec.name, index + 1) };
            row(ui, RichText::new(format!("{indent}{}", spec.name)), |ui, width| {
                sized(ui, width, |ui| self.control(ui, &part));
                self.menu(ui, &part, false);
            });
        }
    }

    /// Offers the settings that the calls within a formula leave to their defaults.
    fn missing_arguments(&mut self, ui: &mut Ui, field: &Field) {
        let text = field.text();
        let calls = literals::known_calls(&self.outline.source, text);
        let is_missing = |known: &KnownCall, index: usize| known.call.argument(text, &known.specs, index).is_none();
        if !calls.iter().any(|known| (0..known.specs.len()).any(|index| is_missing(known, index))) {
            return;
        }
        ui.menu_button("More settings", |ui| {
            for known @ KnownCall { call, specs } in &calls {
                for (index, spec) in specs.iter().enumerate().filter(|&(index, _)| is_missing(known, index)) {
                    if ui.button(format!("{}: {}", &text[call.callee.clone()], spec.name)).clicked() {
                        self.session.set_field(
                            field,
                            Some(&call.with_argument(text, specs, index, Some(&spec.default_or_start()))),
                        );
                    }
                }
            }
        });
    }

    fn control(&mut self, ui: &mut Ui, part: &Part) {
        let control = Control {
            id: self.control_id(&part.key),
            spec: part.spec,
            chosen_range: self.session.document.layout().range(&self.card.id, &part.key),
            outline: self.outline,
        };
        if let Some(value) = control.show(ui, &part.field.text()[part.span.clone()]) {
            self.session.set_field(part.field, Some(&part.field.text_with(part.span.clone(), &value)));
        }
    }

    fn menu(&mut self, ui: &mut Ui, part: &Part, is_whole_field: bool) {
        let Part { field, span, spec, key } = part;
        let value = &field.text()[span.clone()];
        let is_number = formula::number(value).is_some();
        let takes_formulas =
            self.card.shows_formula() || (!self.card.wirable_fields().is_empty() && field.takes_wire());

        let config = MenuConfig::new().close_behavior(PopupCloseBehavior::CloseOnClickOutside);
        let (button, _) =
            MenuButton::from_button(Button::new("…").frame_when_inactive(false)).config(config).ui(ui, |ui| {
                let is_chosen = |ui: &mut Ui, label, is_enabled| {
                    let is_clicked = ui.add_enabled(is_enabled, Button::new(label)).clicked();
                    if is_clicked {
                        ui.close();
                    }
                    is_clicked
                };
                if is_whole_field && is_chosen(ui, "Type an expression", takes_formulas && field.slot != Slot::Layers) {
                    formula_field::activate(ui.ctx(), self.formula_id(field));
                }
                if is_chosen(ui, "Make it a param", takes_formulas && (is_number || formula::vector(value).is_some())) {
                    self.session.edit(|outline| outline.make_param(&self.card.id, field, span.clone(), spec));
                }
                if is_whole_field && is_chosen(ui, "Reset to the default", field.value.is_some() && !spec.is_required) {
                    self.session.set_field(field, None);
                }
                if is_number {
                    ui.separator();
                    self.range_fields(ui, key);
                }
            });
        button.accessible_name(format!("More for {}", spec.name));
    }

    fn range_fields(&mut self, ui: &mut Ui, key: &str) {
        let Some(shown) = controls::shown_range(ui.ctx(), self.control_id(key)) else { return };
        let [mut low, mut high] = shown;
        let speed = (high - low) / 200.0;
        ui.horizontal(|ui| {
            ui.label("Slider from");
            ui.add(DragValue::new(&mut low).speed(speed).update_while_editing(false)).accessible_name("Slider from");
            ui.label("to");
            ui.add(DragValue::new(&mut high).speed(speed).update_while_editing(false)).accessible_name("Slider to");
        });
        if [low, high] != shown && low < high && (high - low).is_finite() {
            self.session.document.change_layout(|layout| layout.set_range(&self.card.id, key, [low, high]));
        }
    }
}

/// Lays out a label, and then some contents, which are told how wide their control may be.
fn row(ui: &mut Ui, label: RichText, contents: impl FnOnce(&mut Ui, f32)) {
    ui.horizontal_top(|ui| {
        sized(ui, LABEL_WIDTH, |ui| _ = ui.add(Label::new(label).truncate()));
        let width = ui.available_width() - MENU_WIDTH - ui.spacing().item_spacing.x;
        contents(ui, width);
    });
}

fn sized(ui: &mut Ui, width: f32, contents: impl FnOnce(&mut Ui)) {
    ui.allocate_ui_with_layout(vec2(width, ROW_HEIGHT), Layout::left_to_right(Align::Center), |ui| {
        ui.set_width(width);
        contents(ui);
    });
}
