//! Asks for a file, by browsing or by typing. It is drawn in the window, so it needs no desktop portal or toolkit.

use super::Destination;
use super::dialogs::{Answer, DialogState, buttons, title};
use super::workspace::DATA_EXTENSIONS;
use crate::edit::document::file::folder_of;
use crate::window::theme;
use egui::{Button, Frame, Key, Label, RichText, ScrollArea, TextEdit, Ui};
use std::path::{Path, PathBuf};

const WIDTH: f32 = 480.0;
const LIST_HEIGHT: f32 = 220.0;

#[derive(Clone, PartialEq)]
pub enum Purpose {
    Open,
    SaveAs { then: Option<Destination> },
    AddData,
}

pub struct PathDialog {
    pub purpose: Purpose,
    folder: PathBuf,
    /// The folder's subfolders, each with a slash after it, and then its files that suit the purpose.
    entries: Vec<String>,
    /// It may also be a whole path.
    name: String,
}

impl PathDialog {
    pub fn new(purpose: Purpose, graph: Option<&Path>, default_folder: &Path) -> Self {
        let own_name = graph.and_then(Path::file_name).filter(|_| matches!(purpose, Purpose::SaveAs { .. }));
        let name = own_name.unwrap_or_default().to_string_lossy().into();
        let mut dialog = Self { purpose, folder: PathBuf::new(), entries: Vec::new(), name };
        dialog.enter(graph.map_or(default_folder, folder_of));
        dialog
    }

    fn enter(&mut self, folder: &Path) {
        self.folder = folder.canonicalize().unwrap_or_else(|_| folder.into());
        let mut folders = Vec::from_iter(self.folder.parent().map(|_| "../".to_owned()));
        let mut files = Vec::new();
        for entry in self.folder.read_dir().into_iter().flatten().flatten() {
            match entry.file_name().into_string() {
                Ok(name) if name.starts_with('.') => {}
                Ok(name) if entry.path().is_dir() => folders.push(name + "/"),
                Ok(name) if self.suits(&name.to_lowercase()) => files.push(name),
                _ => {}
            }
        }
        folders.sort();
        files.sort();
        self.entries = [folders, files].concat();
    }

    fn suits(&self, name: &str) -> bool {
        let extension = name.rsplit('.').next().unwrap_or_default();
        match self.purpose {
            _ if name.ends_with(".layout.json") => false,
            Purpose::Open => ["toml", "json"].contains(&extension),
            Purpose::SaveAs { .. } => extension == "toml",
            Purpose::AddData => DATA_EXTENSIONS.iter().any(|(_, extensions)| extensions.contains(&extension)),
        }
    }

    /// The file that is named now. One to save always ends in `.toml`.
    fn path(&self) -> PathBuf {
        let path = self.folder.join(self.name.trim());
        let is_saving = matches!(self.purpose, Purpose::SaveAs { .. });
        if is_saving && !path.is_dir() && !self.suits(&self.name.trim().to_lowercase()) {
            path.with_added_extension("toml")
        } else {
            path
        }
    }

    /// It gives the file, once one is chosen.
    pub fn show(&mut self, ui: &mut Ui) -> (DialogState, Option<PathBuf>) {
        ui.set_width(WIDTH);
        let (heading, verb) = match self.purpose {
            Purpose::Open => ("Open a graph", "Open"),
            Purpose::AddData => ("Add an image, elevation, lines or polygons", "Add"),
            Purpose::SaveAs { .. } if self.path().is_file() => ("Save the graph", "Replace"),
            Purpose::SaveAs { .. } => ("Save the graph", "Save here"),
        };
        title(ui, heading);
        ui.add(Label::new(RichText::new(self.folder.display().to_string()).weak()).truncate());
        let is_double_clicked = self.list(ui);
        let field =
            ui.add(TextEdit::singleline(&mut self.name).hint_text("A name, or a whole path").desired_width(WIDTH));
        // Typing goes straight into the field, unless something else has the keyboard.
        let is_unfocused = ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus();
        if is_unfocused {
            field.request_focus();
        }
        let is_entered =
            field.accessible_name("File name").lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));

        let path = self.path();
        let is_saving = matches!(self.purpose, Purpose::SaveAs { .. });
        let remark = match (is_saving, path.exists()) {
            (true, true) if path.is_file() => "That file exists, and would be replaced.",
            (false, false) => "There is no such file.",
            _ => "",
        };
        ui.colored_label(theme::WARNING, remark);

        let answer = buttons(ui, &[(verb, Answer::Yes), ("Cancel", Answer::Cancel)]);
        let is_confirmed = answer == Some(Answer::Yes) || is_entered || (is_double_clicked && !is_saving);
        if answer == Some(Answer::Cancel) {
            return (DialogState::Closed, None);
        } else if is_confirmed && path.is_dir() {
            self.name.clear();
            self.enter(&path);
        } else if is_confirmed && (is_saving || path.exists()) {
            return (DialogState::Closed, Some(path));
        }
        (DialogState::Open, None)
    }

    /// Lays out the folder's entries, and returns whether a file was double-clicked.
    fn list(&mut self, ui: &mut Ui) -> bool {
        let mut clicked = None;
        Frame::new().fill(theme::BACKDROP).inner_margin(4).corner_radius(4).show(ui, |ui| {
            let list =
                ScrollArea::vertical().min_scrolled_height(LIST_HEIGHT).max_height(LIST_HEIGHT).auto_shrink(false);
            list.show_rows(ui, ui.spacing().interact_size.y, self.entries.len(), |ui, rows| {
                for entry in &self.entries[rows] {
                    let color = if entry.ends_with('/') { theme::ACCENT } else { theme::TEXT };
                    let response =
                        ui.add(Button::selectable(*entry == self.name, RichText::new(entry).color(color)).truncate());
                    if response.clicked() {
                        clicked = Some((entry.clone(), response.double_clicked()));
                    }
                }
            });
        });
        let Some((entry, is_double)) = clicked else { return false };
        if entry.ends_with('/') {
            // The second click of a double one would land on some entry of the new folder.
            if !is_double {
                self.enter(&self.folder.join(entry));
            }
            return false;
        }
        let was_chosen = self.name == entry;
        self.name = entry;
        is_double && was_chosen
    }
}
