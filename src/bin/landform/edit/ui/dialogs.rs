//! The questions that must be answered before anything else is done, and what each answer leads to.

use super::export_dialog::ExportDialog;
use super::path_dialog::{PathDialog, Purpose};
use super::{Destination, Editor};
use crate::edit::document::file::{self, Recovery};
use crate::window::theme;
use egui::{Align, Align2, Button, Frame, Id, Layout, Modal, RichText, Ui};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const QUESTION_WIDTH: f32 = 400.0;
const BUTTON_SIZE: egui::Vec2 = egui::vec2(76.0, 26.0);
/// How far down the window a dialog starts, as a share of its height. It grows downwards, so its buttons hold still.
const TOP_SHARE: f32 = 0.15;

pub enum Dialog {
    Message(String),
    Unsaved(Destination),
    /// Another program has saved this text, and the editor has changes of its own.
    Conflict(Arc<str>),
    Recover {
        path: PathBuf,
        recovery: Recovery,
    },
    JsonCopy {
        path: PathBuf,
        json: Arc<str>,
    },
    Path(PathDialog),
    Export(Box<ExportDialog>),
    Help,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Yes,
    No,
    Cancel,
}

/// Whether a dialog stays open after this frame.
#[derive(PartialEq)]
pub enum DialogState {
    Open,
    Closed,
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
        let id = Id::unique(std::mem::discriminant(&dialog));
        let area =
            Modal::default_area(id).anchor(Align2::CENTER_TOP, [0.0, TOP_SHARE * context.content_rect().height()]);
        let modal = Modal::new(id).area(area).frame(frame);
        let shown = modal.show(context, |ui| self.dialog_contents(ui, &mut dialog));
        if shown.inner == DialogState::Closed || (can_be_dismissed && shown.should_close()) {
            context.request_repaint();
        } else {
            self.dialog = Some(dialog);
        }
    }

    fn dialog_contents(&mut self, ui: &mut Ui, dialog: &mut Dialog) -> DialogState {
        let answered = match dialog {
            Dialog::Message(message) => question(ui, "That did not work", message, &[("Close", ())]),
            Dialog::Unsaved(destination) => self.ask_about_unsaved_changes(ui, destination),
            Dialog::Conflict(text) => self.ask_about_conflict(ui, text),
            Dialog::Recover { path, recovery } => self.offer_recovery(ui, path, recovery),
            Dialog::JsonCopy { path, json } => self.offer_toml_copy(ui, path, json),
            Dialog::Help => super::help::show(ui),
            Dialog::Export(export) => {
                let resources = self.resources.clone();
                return self.session().map_or(DialogState::Closed, |session| export.show(ui, session, &resources));
            }
            Dialog::Path(dialog) => {
                let (state, path) = dialog.show(ui);
                if let Some(path) = path {
                    self.use_path(&path, dialog.purpose.clone());
                }
                return state;
            }
        };
        if answered.is_some() { DialogState::Closed } else { DialogState::Open }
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

    fn ask_about_unsaved_changes(&mut self, ui: &mut Ui, destination: &Destination) -> Option<()> {
        let answers = [("Save changes", Answer::Yes), ("Discard", Answer::No), ("Cancel", Answer::Cancel)];
        match question(ui, "Save your changes?", "This graph has changes that are not saved.", &answers)? {
            Answer::Yes => self.save(Some(destination.clone())),
            Answer::No => self.leave(destination.clone()),
            Answer::Cancel => {}
        }
        Some(())
    }

    fn ask_about_conflict(&mut self, ui: &mut Ui, text: &Arc<str>) -> Option<()> {
        let explanation = "Another program has saved this file. If you load that version, Undo brings yours back. If \
                           you keep yours, your next save replaces it.";
        let answers = [("Load from disk", Answer::Yes), ("Keep mine", Answer::No)];
        let answer = question(ui, "The file changed on disk", explanation, &answers)?;
        let session = self.session()?;
        if answer == Answer::Yes {
            session.file.reload(text.clone(), &mut session.document);
        } else {
            session.file.note_text_on_disk(text.clone());
        }
        Some(())
    }

    fn offer_recovery(&mut self, ui: &mut Ui, path: &Path, recovery: &Recovery) -> Option<()> {
        let mut text = format!("An editor left changes to {} that were never saved.", path.display());
        if recovery.is_file_newer {
            text += "\n\nThe file has been changed since then, and the recovered graph lacks those changes. Undo goes \
                     back to the file's version.";
        }
        if question(ui, "Recover your changes?", &text, &[("Recover", Answer::Yes), ("Discard", Answer::No)])?
            == Answer::No
        {
            file::remove_backup(path);
            if self.workspace().is_none() {
                self.open(path);
            }
            return Some(());
        }
        if self.workspace().is_none() {
            self.create(path, "", true);
        }
        let workspace = self.workspace_mut()?;
        workspace.session.document.set_state(recovery.state.clone());
        workspace.canvas = Default::default();
        Some(())
    }

    fn offer_toml_copy(&mut self, ui: &mut Ui, path: &Path, json: &str) -> Option<()> {
        let text =
            format!("The editor works on TOML. {} stays as it is, and you save the copy beside it.", path.display());
        let answers = [("Edit a copy", Answer::Yes), ("Cancel", Answer::Cancel)];
        if question(ui, "Edit a TOML copy?", &text, &answers)? == Answer::Yes {
            let copy = file::free_path(file::folder_of(path), &path.file_stem().unwrap_or_default().to_string_lossy());
            match file::json_to_toml(json) {
                Ok(toml) => self.create(&copy, &toml, true),
                Err(reason) => self.dialog = Some(Dialog::Message(reason)),
            }
        }
        Some(())
    }
}

pub fn title(ui: &mut Ui, text: &str) {
    ui.label(RichText::new(text).size(17.0));
    ui.add_space(6.0);
}

/// A row of buttons, of which the first is the usual choice. It gives the meaning of the one that was clicked.
pub fn buttons<T: Copy>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    ui.add_space(12.0);
    let mut clicked = None;
    ui.allocate_ui_with_layout([ui.min_size().x, BUTTON_SIZE.y].into(), Layout::right_to_left(Align::Center), |ui| {
        for (index, &(label, meaning)) in choices.iter().enumerate() {
            let fill = if index == 0 { theme::ACCENT_FILL } else { theme::RAISED };
            if ui.add(Button::new(label).fill(fill).min_size(BUTTON_SIZE)).clicked() {
                clicked = Some(meaning);
            }
        }
    });
    clicked
}

fn question<T: Copy>(ui: &mut Ui, heading: &str, text: &str, answers: &[(&str, T)]) -> Option<T> {
    ui.set_width(QUESTION_WIDTH);
    title(ui, heading);
    ui.label(text);
    buttons(ui, answers)
}
