//! The questions that must be answered before anything else is done, and what each answer leads to.

use super::actions::Action;
use super::export_dialog::ExportDialog;
use super::path_dialog::{PathDialog, Purpose};
use super::{Destination, Editor};
use crate::edit::document::{State, file};
use crate::window::theme;
use egui::{Align, Button, Frame, Grid, Id, Layout, Modal, RichText, Ui};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const QUESTION_WIDTH: f32 = 400.0;

pub enum Dialog {
    Message(String),
    Unsaved(Destination),
    /// Another program has saved this text, and the editor has changes of its own.
    Conflict(Arc<str>),
    Recover {
        path: PathBuf,
        backup: State,
    },
    JsonCopy {
        path: PathBuf,
        json: Arc<str>,
    },
    Path(PathDialog),
    Export(Box<ExportDialog>),
    Help,
}

/// Whether a dialog stays open after this frame.
#[derive(PartialEq)]
pub enum Fate {
    Stays,
    Closes,
}

impl Editor {
    pub(super) fn show_dialog(&mut self, context: &egui::Context) {
        let Some(mut dialog) = self.dialog.take() else { return };
        // Escape and a click outside must not decide what becomes of anyone's changes.
        let can_be_dismissed = match &dialog {
            Dialog::Conflict(_) | Dialog::Recover { .. } => false,
            Dialog::Export(export) => !export.is_running(),
            _ => true,
        };
        let frame = Frame::popup(&context.global_style()).inner_margin(18).corner_radius(8);
        let modal = Modal::new(Id::unique(std::mem::discriminant(&dialog))).frame(frame);
        let shown = modal.show(context, |ui| self.dialog_contents(ui, &mut dialog));
        if shown.inner == Fate::Closes || (can_be_dismissed && shown.should_close()) {
            context.request_repaint();
        } else {
            self.dialog = Some(dialog);
        }
    }

    fn dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> Fate {
        let answer = match dialog {
            Dialog::Message(message) => question(ui, "That did not work", message, &["Close"]),
            Dialog::Unsaved(destination) => self.ask_about_unsaved_changes(ui, destination),
            Dialog::Conflict(text) => self.ask_about_conflict(ui, text),
            Dialog::Recover { path, backup } => self.offer_backup(ui, path, backup),
            Dialog::JsonCopy { path, json } => self.offer_toml_copy(ui, path, json),
            Dialog::Help => help(ui),
            Dialog::Export(export) => {
                let workshop = self.workshop.clone();
                return self.session().map_or(Fate::Closes, |session| export.show(ui, session, &workshop));
            }
            Dialog::Path(dialog) => {
                let (fate, path) = dialog.show(ui);
                if let Some(path) = path {
                    self.use_path(&path, dialog.purpose.clone());
                }
                return fate;
            }
        };
        if answer.is_some() { Fate::Closes } else { Fate::Stays }
    }

    fn use_path(&mut self, path: &Path, purpose: Purpose) {
        match purpose {
            Purpose::Open => self.ask_to_leave(Destination::Graph(path.into())),
            Purpose::SaveAs { then } => self.save_as(path, then),
            Purpose::AddData => {
                if let Some(workspace) = self.workspace_mut() {
                    workspace.add_data(path);
                }
            }
        }
    }

    fn ask_about_unsaved_changes(&mut self, ui: &mut Ui, destination: &Destination) -> Option<&'static str> {
        let text = "This graph has changes that are not saved.";
        let answer = question(ui, "Save your changes?", text, &["Save changes", "Discard", "Cancel"])?;
        match answer {
            "Save changes" => self.save(Some(destination.clone())),
            "Discard" => self.leave(destination.clone()),
            _ => {}
        }
        Some(answer)
    }

    fn ask_about_conflict(&mut self, ui: &mut Ui, text: &Arc<str>) -> Option<&'static str> {
        let explanation = "Another program has saved this file. If you load that version, Undo brings yours back. If you keep \
                           yours, your next save replaces it.";
        let answer = question(ui, "The file changed on disk", explanation, &["Load from disk", "Keep mine"])?;
        let session = self.session()?;
        match answer {
            "Load from disk" => session.file.reload(text.clone(), &mut session.document),
            _ => session.file.overrule(text.clone()),
        }
        Some(answer)
    }

    fn offer_backup(&mut self, ui: &mut Ui, path: &Path, backup: &State) -> Option<&'static str> {
        let text = format!("An editor left changes to {} that were never saved.", path.display());
        let answer = question(ui, "Recover your changes?", &text, &["Recover", "Discard"])?;
        if answer == "Discard" {
            file::remove_backup(path);
            if self.workspace().is_none() {
                self.open(path);
            }
            return Some(answer);
        }
        if self.workspace().is_none() {
            self.create(path, "", true);
        }
        let workspace = self.workspace_mut()?;
        workspace.session.document.set_state(backup.clone());
        workspace.canvas = Default::default();
        Some(answer)
    }

    fn offer_toml_copy(&mut self, ui: &mut Ui, path: &Path, json: &str) -> Option<&'static str> {
        let text =
            format!("The editor works on TOML. {} stays as it is, and you save the copy beside it.", path.display());
        let answer = question(ui, "Edit a TOML copy?", &text, &["Edit a copy", "Cancel"])?;
        if answer == "Edit a copy" {
            let copy = file::free_path(file::folder_of(path), &path.file_stem().unwrap_or_default().to_string_lossy());
            match file::json_to_toml(json) {
                Ok(toml) => self.create(&copy, &toml, true),
                Err(reason) => self.dialog = Some(Dialog::Message(reason)),
            }
        }
        Some(answer)
    }
}

pub fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(17.0));
    ui.add_space(6.0);
}

/// A row of buttons, of which the first is the usual choice. It gives the one that was clicked.
pub fn buttons(ui: &mut Ui, labels: &[&'static str]) -> Option<&'static str> {
    ui.add_space(12.0);
    let mut clicked = None;
    ui.allocate_ui_with_layout([ui.min_size().x, 26.0].into(), Layout::right_to_left(Align::Center), |ui| {
        for (index, &label) in labels.iter().enumerate() {
            let fill = if index == 0 { theme::ACCENT_FILL } else { theme::RAISED };
            if ui.add(Button::new(label).fill(fill).min_size([76.0, 26.0].into())).clicked() {
                clicked = Some(label);
            }
        }
    });
    clicked
}

fn question(ui: &mut Ui, heading: &str, text: &str, answers: &[&'static str]) -> Option<&'static str> {
    ui.set_width(QUESTION_WIDTH);
    title(ui, heading);
    ui.label(text);
    buttons(ui, answers)
}

fn help(ui: &mut Ui) -> Option<&'static str> {
    const TERRAIN: [(&str, &str); 7] = [
        ("Drag", "orbit"),
        ("Shift-drag, middle-drag", "pan"),
        ("Wheel", "zoom"),
        ("Double-click", "orbit around that place"),
        ("Right-drag, W A S D Q E", "look around, and fly"),
        ("Drag a handle", "move it; Shift lifts it"),
        ("F", "frame the selection, or all"),
    ];
    const CARDS: [(&str, &str); 8] = [
        ("Drag, wheel", "pan, zoom"),
        ("Shift-drag, Shift-click", "select several"),
        ("Right-click", "add a node, or open a menu"),
        ("Drag from a dot", "draw a wire"),
        ("Drop a wire on nothing", "add a node there"),
        ("Pull a wire off its pin", "disconnect"),
        ("Drop a card on a wire", "insert it"),
        ("Tab, in a formula", "complete a name"),
    ];
    use Action::*;
    let actions = [
        AddNode, Frame, Undo, Redo, Cut, Copy, Paste, Duplicate, Delete, Rename, SelectAll, Save, SaveAs, Open, Export,
    ];
    let shortcuts =
        actions.map(|action| (action.shortcut_text(ui.ctx()), action.label().trim_end_matches('…').to_lowercase()));

    let table = |ui: &mut Ui, heading: &str, rows: &mut dyn Iterator<Item = (&str, &str)>| {
        ui.colored_label(theme::ACCENT, heading);
        Grid::new(heading).spacing([18.0, 4.0]).min_row_height(0.0).show(ui, |ui| {
            for (input, effect) in rows {
                ui.label(input);
                ui.weak(effect);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    };
    title(ui, "Mouse and keys");
    ui.horizontal_top(|ui| {
        ui.vertical(|ui| {
            table(ui, "Over the terrain", &mut TERRAIN.into_iter());
            table(ui, "Over the cards", &mut CARDS.into_iter());
        });
        ui.add_space(24.0);
        ui.vertical(|ui| {
            table(ui, "Anywhere", &mut shortcuts.iter().map(|(keys, label)| (keys.as_str(), label.as_str())))
        });
    });
    buttons(ui, &["Close"])
}
