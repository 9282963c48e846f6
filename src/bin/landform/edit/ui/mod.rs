//! The editor's controls. egui is an immediate-mode library, so each frame lays all of them out again.
//!
//! ```text
//! ┌──────────────── toolbar ────────────────┐
//! │           viewport          │           │
//! ├─────────────────────────────┤ inspector │
//! │     canvas, or the text     │           │
//! └─────────────── status bar ──────────────┘
//! ```
//!
//! | module | its job |
//! |---|---|
//! | [`start`] | the first screen, with the templates |
//! | [`workspace`] | the panels of an open graph, and the actions that edit it |
//! | [`actions`], [`toolbar`] | what can be asked for, by menu or by shortcut; the bars that offer it |
//! | [`canvas`], [`palette`] | the cards and wires; the search for a node to add |
//! | [`inspector`], [`text`] | the selected card's values; the whole file |
//! | [`viewport`] | the terrain, or a map or a slice of a node |
//! | [`dialogs`], [`path_dialog`], [`export_dialog`], [`help`] | questions that must be answered first |
//! | [`export_plan`] | the choices of an export, as flags |
//! | [`asset_preview`], [`colors`] | drawing curves and ramps; the colours of families and of syntax |
//!
//! This file owns the open graph, and handles the actions that open, save or leave one.

mod actions;
mod asset_preview;
pub mod canvas;
mod colors;
mod dialogs;
mod export_dialog;
mod export_plan;
mod help;
mod inspector;
mod palette;
mod path_dialog;
mod start;
mod text;
mod toolbar;
mod viewport;
mod workspace;

use super::document::Document;
use super::document::file::{self, GraphFile, OnDisk};
use super::session::Session;
use super::work::Resources;
use crate::window::disposal::Disposal;
use crate::window::{Content, Shot};
use actions::Action;
use dialogs::Dialog;
use egui::{Ui, ViewportCommand};
use export_dialog::ExportDialog;
use landform::Template;
use path_dialog::{PathDialog, Purpose};
use start::StartScreen;
use std::path::{Path, PathBuf};
use workspace::Workspace;

pub struct Editor {
    resources: Resources,
    /// Where new graphs go.
    folder: PathBuf,
    screen: Screen,
    dialog: Option<Dialog>,
    /// Whether the user has yet to choose the open graph's name.
    is_unnamed: bool,
    title: String,
    is_closing: bool,
    disposal: Disposal,
}

enum Screen {
    Start(StartScreen),
    Graph(Box<Workspace>),
}

/// Where the user goes from the open graph.
#[derive(Clone, PartialEq)]
pub enum Destination {
    Templates,
    Graph(PathBuf),
    Exit,
}

impl Editor {
    pub fn new(resources: Resources, folder: PathBuf, graph: Option<&Path>) -> Self {
        let screen = Screen::Start(StartScreen::new(&folder, None));
        let mut editor = Self {
            resources,
            folder,
            screen,
            dialog: None,
            is_unnamed: false,
            title: String::new(),
            is_closing: false,
            disposal: Disposal::default(),
        };
        if let Some(path) = graph {
            editor.open(path);
        }
        editor
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        if let Screen::Graph(workspace) = &self.screen { Some(workspace) } else { None }
    }

    pub fn workspace_mut(&mut self) -> Option<&mut Workspace> {
        if let Screen::Graph(workspace) = &mut self.screen { Some(workspace) } else { None }
    }

    fn set_screen(&mut self, screen: Screen) {
        self.disposal.dispose_of(std::mem::replace(&mut self.screen, screen));
    }

    fn session(&mut self) -> Option<&mut Session> {
        self.workspace_mut().map(|workspace| &mut workspace.session)
    }

    /// Opens a graph, or offers the templates if there is none at the path. Any unsaved changes to it are offered too.
    fn open(&mut self, path: &Path) {
        self.set_screen(Screen::Start(StartScreen::new(&self.folder, (!path.exists()).then_some(path))));
        if path.exists() {
            match GraphFile::open(path) {
                Ok((_, document)) if file::is_json(document.text()) => {
                    self.dialog = Some(Dialog::JsonCopy { path: path.into(), json: document.text().clone() });
                    return;
                }
                Ok(opened) => self.enter(opened, false),
                Err(reason) => {
                    self.dialog = Some(Dialog::Message(reason));
                    return;
                }
            }
        }
        let on_disk = self.workspace().map(|workspace| workspace.session.document.state());
        let recovery = file::read_backup(path).filter(|recovery| Some(&recovery.state) != on_disk);
        self.dialog = recovery.map(|recovery| Dialog::Recover { path: path.into(), recovery });
    }

    /// Starts a graph that is not on disk yet.
    pub fn create(&mut self, path: &Path, text: &str, is_unnamed: bool) {
        self.enter(GraphFile::create(path, text), is_unnamed);
    }

    fn enter(&mut self, opened: (GraphFile, Document), is_unnamed: bool) {
        self.set_screen(Screen::Graph(Box::new(Workspace::new(&self.resources, opened))));
        self.is_unnamed = is_unnamed;
    }

    fn start_from(&mut self, template: &Template, path: Option<PathBuf>) {
        let is_unnamed = path.is_none();
        let path = path.unwrap_or_else(|| file::free_path(&self.folder, template.name()));
        // The template's comments show commands, which should name the new file.
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "");
        self.create(&path, &template.text().replace(&format!("{}.toml", template.name()), &file_name), is_unnamed);
    }

    /// Goes somewhere else, once any unsaved changes have been dealt with.
    fn ask_to_leave(&mut self, destination: Destination) {
        match self.session() {
            Some(session) if session.file.has_unsaved_changes(&session.document) => {
                self.dialog = Some(Dialog::Unsaved(destination));
            }
            _ => self.leave(destination),
        }
    }

    fn leave(&mut self, destination: Destination) {
        if let Some(session) = self.session() {
            session.file.discard_backup();
        }
        self.set_screen(Screen::Start(StartScreen::new(&self.folder, None)));
        match destination {
            Destination::Templates => {}
            Destination::Graph(path) => self.open(&path),
            Destination::Exit => self.is_closing = true,
        }
    }

    /// Saves, or first asks for what that needs. Then it may go on to somewhere else.
    fn save(&mut self, then: Option<Destination>) {
        if self.is_unnamed {
            return self.ask_for_path(Purpose::SaveAs { then });
        }
        let Some(session) = self.session() else { return };
        let saved = match session.file.look_at_disk() {
            OnDisk::Unchanged | OnDisk::Missing => session.file.save(&session.document),
            OnDisk::Unreadable(reason) => {
                Err(format!("Another program has changed the file, and now {reason}. Use Save as."))
            }
            OnDisk::Changed(text) => {
                self.dialog = Some(Dialog::Conflict(text));
                return;
            }
        };
        self.finish_saving(saved, then);
    }

    fn save_as(&mut self, path: &Path, then: Option<Destination>) {
        let Some(session) = self.session() else { return };
        session.document.end_step();
        let saved = session.file.save_as(path, &mut session.document);
        if saved.is_ok() {
            self.is_unnamed = false;
        }
        self.finish_saving(saved, then);
    }

    fn finish_saving(&mut self, saved: Result<(), String>, then: Option<Destination>) {
        let Some(session) = self.session() else { return };
        match (saved, then) {
            (Ok(()), Some(destination)) => self.leave(destination),
            (Ok(()), None) => session.inform(format!("Saved {}", session.file.path().display())),
            (Err(reason), _) => self.dialog = Some(Dialog::Message(reason)),
        }
    }

    fn ask_for_path(&mut self, purpose: Purpose) {
        let current = self.workspace().map(|workspace| workspace.session.file.path());
        self.dialog = Some(Dialog::Path(PathDialog::new(purpose, current, &self.folder)));
    }

    fn perform(&mut self, action: Action, context: &egui::Context) {
        match action {
            Action::New => self.ask_to_leave(Destination::Templates),
            Action::Quit => self.ask_to_leave(Destination::Exit),
            Action::Open => self.ask_for_path(Purpose::Open),
            Action::Help => self.dialog = Some(Dialog::Help),
            _ if self.workspace().is_none() => {}
            Action::Save => self.save(None),
            Action::SaveAs => self.ask_for_path(Purpose::SaveAs { then: None }),
            Action::AddData => self.ask_for_path(Purpose::AddData),
            Action::Export => {
                self.dialog = self.session().map(|session| Dialog::Export(Box::new(ExportDialog::new(session))))
            }
            _ => {
                if let Some(workspace) = self.workspace_mut() {
                    workspace.perform(action, context);
                }
            }
        }
    }

    /// A dropped graph is opened, and any other file is added as data.
    fn take_dropped_files(&mut self, context: &egui::Context) {
        for dropped in context.input(|input| input.raw.dropped_files.clone()) {
            let path = dropped.path();
            if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml")) {
                self.ask_to_leave(Destination::Graph(path.into()));
            } else if let Some(workspace) = self.workspace_mut() {
                workspace.add_data(path);
            } else {
                self.dialog =
                    Some(Dialog::Message("Start from a template first, and then drop the file again.".into()));
            }
        }
    }

    fn update_window(&mut self, context: &egui::Context) {
        let title = self.workspace().map_or("landform".into(), |workspace| format!("{} - landform", workspace.title()));
        if title != self.title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.title = title;
        }
        if self.is_closing {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}

impl Content for Editor {
    fn show(&mut self, ui: &mut Ui) {
        let context = ui.ctx().clone();
        let mut actions = if self.dialog.is_none() { Action::from_shortcuts(&context) } else { Vec::new() };
        match &mut self.screen {
            Screen::Graph(workspace) => workspace.show(ui, self.dialog.is_some(), &mut actions),
            Screen::Start(_) if self.is_closing => {}
            Screen::Start(start) => match start.show(ui, &self.resources) {
                Some(start::Choice::Template(template, path)) => self.start_from(template, path),
                Some(start::Choice::Recover(path)) => self.open(&path),
                Some(start::Choice::Open) => actions.push(Action::Open),
                None => {}
            },
        }
        for action in actions {
            self.perform(action, &context);
            context.request_repaint();
        }
        if self.dialog.is_none() {
            self.take_dropped_files(&context);
        }
        self.show_dialog(&context);
        if let Some(workspace) = self.workspace_mut() {
            workspace.end_frame(&context);
        }
        self.update_window(&context);
    }

    fn shot(&self) -> Option<Shot<'_>> {
        self.workspace()?.shot()
    }

    fn poll_files(&mut self) -> bool {
        let is_asking = self.dialog.as_ref().is_some_and(|dialog| !matches!(dialog, Dialog::Conflict(_)));
        let Some(session) = self.session().filter(|_| !is_asking) else { return false };
        let have_assets_changed = session.previews.poll_assets();
        match session.file.poll() {
            OnDisk::Unchanged => return have_assets_changed,
            OnDisk::Missing => session.refuse("The file is gone from the disk. Save writes it again."),
            OnDisk::Unreadable(reason) => session.refuse(format!("The file has changed, and now {reason}.")),
            OnDisk::Changed(text)
                if session.file.has_unsaved_text(&session.document) && text != *session.document.text() =>
            {
                self.dialog = Some(Dialog::Conflict(text));
            }
            OnDisk::Changed(text) => {
                session.file.reload(text, &mut session.document);
                session.inform("The file changed on disk, and was loaded again.");
            }
        }
        true
    }

    fn may_close(&mut self) -> bool {
        // An export has its own button to cancel it.
        if !matches!(&self.dialog, Some(Dialog::Export(export)) if export.is_running()) {
            self.ask_to_leave(Destination::Exit);
        }
        self.is_closing
    }
}
