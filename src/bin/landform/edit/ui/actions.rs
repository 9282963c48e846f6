//! All that the menus and the shortcuts can ask for.

use super::inspector::formula_field;
use super::text;
use egui::{Button, Key, KeyboardShortcut, Modifiers, Ui};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    New,
    Open,
    Save,
    SaveAs,
    AddData,
    ReloadData,
    Export,
    Quit,
    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    Duplicate,
    Delete,
    Rename,
    SelectAll,
    AddNode,
    Arrange,
    ShowAll,
    Frame,
    Help,
}

/// Those with Shift come first, since a shortcut also matches with an extra Shift.
const SHORTCUTS: [(Action, Modifiers, Key); 17] = [
    (Action::SaveAs, Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::S),
    (Action::Redo, Modifiers::COMMAND.plus(Modifiers::SHIFT), Key::Z),
    (Action::Redo, Modifiers::COMMAND, Key::Y),
    (Action::Undo, Modifiers::COMMAND, Key::Z),
    (Action::New, Modifiers::COMMAND, Key::N),
    (Action::Open, Modifiers::COMMAND, Key::O),
    (Action::Save, Modifiers::COMMAND, Key::S),
    (Action::Export, Modifiers::COMMAND, Key::E),
    (Action::Quit, Modifiers::COMMAND, Key::Q),
    (Action::Duplicate, Modifiers::COMMAND, Key::D),
    (Action::SelectAll, Modifiers::COMMAND, Key::A),
    (Action::Delete, Modifiers::NONE, Key::Delete),
    (Action::Delete, Modifiers::NONE, Key::Backspace),
    (Action::Rename, Modifiers::NONE, Key::F2),
    (Action::AddNode, Modifiers::NONE, Key::Space),
    (Action::Frame, Modifiers::NONE, Key::F),
    (Action::Help, Modifiers::NONE, Key::F1),
];

impl Action {
    pub fn label(self) -> &'static str {
        match self {
            Self::New => "New from a template",
            Self::Open => "Open…",
            Self::Save => "Save",
            Self::SaveAs => "Save as…",
            Self::AddData => "Add data…",
            Self::ReloadData => "Reload data",
            Self::Export => "Export…",
            Self::Quit => "Quit",
            Self::Undo => "Undo",
            Self::Redo => "Redo",
            Self::Cut => "Cut",
            Self::Copy => "Copy",
            Self::Paste => "Paste",
            Self::Duplicate => "Duplicate",
            Self::Delete => "Delete",
            Self::Rename => "Rename",
            Self::SelectAll => "Select all",
            Self::AddNode => "Add node",
            Self::Arrange => "Arrange",
            Self::ShowAll => "Show all",
            Self::Frame => "Frame the selection",
            Self::Help => "Help",
        }
    }

    /// Its shortcut as the platform writes it, or nothing.
    pub fn shortcut_text(self, context: &egui::Context) -> String {
        // These reach egui as events of their own.
        let clipboard = [(Self::Cut, Key::X), (Self::Copy, Key::C), (Self::Paste, Key::V)];
        let mut all = SHORTCUTS.into_iter().chain(clipboard.map(|(action, key)| (action, Modifiers::COMMAND, key)));
        let found = all.find(|&(action, ..)| action == self);
        found.map_or(String::new(), |(_, modifiers, key)| {
            context.format_shortcut(&KeyboardShortcut::new(modifiers, key))
        })
    }

    /// Whether it changes the selected cards, which must then be in sight.
    pub fn needs_cards(self) -> bool {
        matches!(self, Self::Cut | Self::Paste | Self::Duplicate | Self::Delete)
    }

    /// Whether its keys still mean it while a field has the keyboard.
    fn interrupts_typing(self) -> bool {
        use Action::*;
        matches!(self, New | Open | Save | SaveAs | Export | Quit | Undo | Redo | Help)
    }

    /// Takes the shortcuts out of a frame's input.
    pub fn from_shortcuts(context: &egui::Context) -> Vec<Self> {
        let is_typing = context.text_edit_focused();
        let mut actions = Vec::new();
        context.input_mut(|input| {
            for (action, modifiers, key) in SHORTCUTS {
                if !is_typing || action.interrupts_typing() {
                    actions.extend(std::iter::repeat_n(action, input.count_and_consume_key(modifiers, key)));
                }
            }
            for event in input.events.iter().filter(|_| !is_typing) {
                match event {
                    egui::Event::Cut => actions.push(Self::Cut),
                    egui::Event::Copy => actions.push(Self::Copy),
                    egui::Event::Paste(_) => actions.push(Self::Paste),
                    _ => {}
                }
            }
        });
        // Some fields hold back what is typed until they lose the keyboard. The others keep it, or the next key would
        // act on the cards.
        if let Some(id) = context.memory(|memory| memory.focused()).filter(|_| !actions.is_empty()) {
            let is_formula = actions == [Self::Save] && formula_field::is_active(context, id);
            let is_whole_text = id == text::field_id()
                && actions.iter().all(|action| matches!(action, Self::Save | Self::Undo | Self::Redo));
            if !is_formula && !is_whole_text {
                context.memory_mut(|memory| memory.surrender_focus(id));
            }
        }
        actions
    }

    pub fn menu_item(self, ui: &mut Ui, is_enabled: bool, actions: &mut Vec<Self>) {
        let button = Button::new(self.label()).shortcut_text(self.shortcut_text(ui.ctx()));
        if ui.add_enabled(is_enabled, button).accessible_name(self.label()).clicked() {
            actions.push(self);
        }
    }
}
