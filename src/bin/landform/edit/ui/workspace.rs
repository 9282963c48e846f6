//! The panels of an open graph, and the actions that edit it.

use super::actions::Action;
use super::canvas::Canvas;
use super::inspector::Inspector;
use super::text::TextView;
use super::toolbar;
use super::viewport::Viewport;
use crate::edit::document::file::{self, GraphFile};
use crate::edit::document::{CardId, Document, Edit, Outline};
use crate::edit::session::{Activity, Session};
use crate::edit::work::Resources;
use crate::window::{Shot, theme};
use egui::{Align2, CentralPanel, Frame, Id, Panel, Rect, Ui, vec2};
use landform::Diagnostic;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

const INSPECTOR_WIDTH: f32 = 330.0;
/// The share of the window's height that the cards start with.
const CANVAS_SHARE: f32 = 0.48;
const MIN_PANEL_SIDE: f32 = 80.0;
const NOTICE_TIME: Duration = Duration::from_secs(7);
/// How much of a GeoJSON file is searched, to tell polygons from lines.
const GEOJSON_SAMPLE_BYTES: u64 = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Tab {
    Cards,
    Text,
}

pub struct Workspace {
    pub session: Session,
    pub tab: Tab,
    pub canvas: Canvas,
    pub viewport: Viewport,
    inspector: Inspector,
    text: TextView,
    /// The last text that was copied, for pasting from the menu. A shortcut brings the system's clipboard with it.
    copied: String,
    /// The widget that had the keyboard in the last frame.
    focused: Option<Id>,
}

impl Workspace {
    pub fn new(resources: &Resources, opened: (GraphFile, Document)) -> Self {
        Self {
            session: Session::new(resources, opened),
            tab: Tab::Cards,
            canvas: Canvas::default(),
            viewport: Viewport::new(resources.flags),
            inspector: Inspector::default(),
            text: TextView::default(),
            copied: String::new(),
            focused: None,
        }
    }

    /// The file's name, and whether it needs saving.
    pub fn title(&self) -> String {
        let Session { file, document, .. } = &self.session;
        let is_saved = file.is_on_disk() && !file.has_unsaved_changes(document);
        format!("{}{}", file.path().file_name().unwrap_or_default().display(), if is_saved { "" } else { " (unsaved)" })
    }

    pub fn shot(&self) -> Option<Shot<'_>> {
        self.viewport.shot(&self.session)
    }

    pub fn show(&mut self, ui: &mut Ui, is_behind_dialog: bool, actions: &mut Vec<Action>) {
        self.session.begin_frame();
        let focused = ui.memory(|memory| memory.focused());
        let has_left_field = self.focused.is_some() && self.focused != focused;
        self.focused = focused;
        let is_button_down = ui.input(|input| input.pointer.any_down());
        let is_new_press = ui.input(|input| input.pointer.any_pressed());
        if is_new_press || (has_left_field && !is_button_down) {
            self.session.document.end_step();
        }

        let bar = Frame::new().fill(theme::PANEL).inner_margin(vec2(8.0, 5.0));
        Panel::top("toolbar").frame(bar).show(ui, |ui| toolbar::toolbar(ui, self, actions));
        Panel::bottom("status").frame(bar).show(ui, |ui| toolbar::status_bar(ui, self));
        let inspector =
            Panel::right("inspector").default_size(INSPECTOR_WIDTH).min_size(INSPECTOR_WIDTH).resizable(true);
        inspector.show(ui, |ui| self.inspector.show(ui, &mut self.session));

        // Text that is not TOML has no cards.
        if self.session.outline().is_none() {
            self.tab = Tab::Text;
        }
        let height = ui.available_height();
        let heights = MIN_PANEL_SIDE..=(height - MIN_PANEL_SIDE).max(MIN_PANEL_SIDE);
        let lower = Panel::bottom("graph").default_size(CANVAS_SHARE * height).size_range(heights).resizable(true);
        let lower = lower.frame(Frame::new().fill(theme::BACKDROP)).show(ui, |ui| match self.tab {
            Tab::Cards => self.canvas.show(ui, &mut self.session, actions),
            Tab::Text => self.text.show(ui, &mut self.session),
        });
        CentralPanel::no_frame().show(ui, |ui| self.viewport.show(ui, &mut self.session));
        if !is_behind_dialog {
            self.show_notice(ui.ctx(), lower.response.rect);
        }
    }

    pub fn end_frame(&mut self, context: &egui::Context) {
        let activity = if context.input(|input| input.pointer.any_down()) {
            Activity::Dragging
        } else if context.text_edit_focused() {
            Activity::Typing
        } else {
            Activity::Idle
        };
        let paint = self.viewport.paint(&self.session);
        self.session.end_frame(activity, paint, self.viewport.observer().as_ref());
    }

    fn show_notice(&mut self, context: &egui::Context, area: Rect) {
        self.session.notice.take_if(|notice| notice.time.elapsed() >= NOTICE_TIME);
        let Some(notice) = &self.session.notice else { return };
        context.request_repaint_after(NOTICE_TIME.saturating_sub(notice.time.elapsed()));
        let popup = egui::Area::new(Id::unique("notice")).pivot(Align2::CENTER_BOTTOM).interactable(false);
        popup.fixed_pos(area.center_bottom() - vec2(0.0, 12.0)).show(context, |ui| {
            let color = if notice.is_refusal { theme::WARNING } else { theme::TEXT };
            let text =
                ui.painter().layout(notice.text.clone(), egui::FontId::proportional(13.0), color, 0.8 * area.width());
            Frame::popup(ui.style()).inner_margin(vec2(12.0, 8.0)).show(ui, |ui| ui.label(text));
        });
    }

    /// Shows the card that has an error, or else its place in the text.
    pub fn reveal(&mut self, error: &Diagnostic) {
        let outline = self.session.outline();
        let mut cards = outline.iter().flat_map(|outline| &outline.cards);
        match cards.find(|card| error.node == Some(card.id.diagnostic_name())) {
            Some(card) if self.tab == Tab::Cards => {
                self.session.selection = vec![card.id.clone()];
                self.canvas.frame_selection();
            }
            _ => {
                self.tab = Tab::Text;
                self.text.scroll_to_error();
            }
        }
    }

    pub fn perform(&mut self, action: Action, context: &egui::Context) {
        let session = &mut self.session;
        session.document.end_step();
        let selection = session.selection.clone();
        match action {
            _ if action.needs_cards() && self.tab != Tab::Cards => {}
            Action::Undo => session.document.undo(),
            Action::Redo => session.document.redo(),
            Action::ReloadData => session.previews.reload_assets(),
            Action::Copy | Action::Cut if !selection.is_empty() => {
                self.copied = session.outline().map_or(String::new(), |outline| outline.copy(&selection));
                context.copy_text(self.copied.clone());
                if action == Action::Cut {
                    let copied: Vec<CardId> = selection.into_iter().filter(CardId::has_own_name).collect();
                    session.edit(|outline| outline.delete(&copied));
                }
            }
            Action::Paste => {
                let text = pasted_text(context).unwrap_or_else(|| self.copied.clone());
                self.add_cards(|outline| outline.paste(&text));
            }
            Action::Duplicate if !selection.is_empty() => {
                self.add_cards(|outline| outline.paste(&outline.copy(&selection)))
            }
            Action::Delete => _ = session.edit(|outline| outline.delete(&selection)),
            Action::Rename => self.inspector.start_renaming(),
            Action::SelectAll => {
                session.selection =
                    session.outline().iter().flat_map(|outline| &outline.cards).map(|card| card.id.clone()).collect();
            }
            Action::AddNode => {
                self.tab = Tab::Cards;
                self.canvas.open_palette(context);
            }
            Action::Arrange => {
                session.document.arrange();
                self.canvas.frame_all();
            }
            Action::ShowAll => self.canvas.frame_all(),
            Action::Frame if self.viewport.is_hovered() => self.viewport.frame(session),
            Action::Frame => self.canvas.frame_selection(),
            _ => {}
        }
    }

    /// Adds a file as an asset, with a node that reads it.
    pub fn add_data(&mut self, path: &Path) {
        let written = file::path_as_written(path, self.session.file.folder());
        self.session.document.end_step();
        self.add_cards(|outline| outline.add_data(&written, asset_type_of(path)?));
    }

    fn add_cards(&mut self, edit: impl FnOnce(&Outline) -> Edit) {
        if let Some(change) = self.session.edit(edit) {
            self.tab = Tab::Cards;
            // The inspector shows the last of the selection, which should be a node.
            let is_node = |id: &CardId| matches!(id, CardId::Node(_));
            self.session.selection = change.added;
            self.session.selection.sort_by_key(is_node);
        }
    }
}

fn pasted_text(context: &egui::Context) -> Option<String> {
    let text_of = |event: &egui::Event| if let egui::Event::Paste(text) = event { Some(text.clone()) } else { None };
    context.input(|input| input.events.iter().find_map(text_of))
}

/// The extensions of the files that can be added, for each type of asset.
pub const DATA_EXTENSIONS: [(&str, &[&str]); 3] = [
    ("image", &["png", "jpg", "jpeg", "exr", "raw", "r16", "r32"]),
    ("elevation", &["tif", "tiff", "hgt", "asc", "xyz"]),
    ("lines", &["geojson", "json", "shp", "gpkg"]),
];

fn asset_type_of(path: &Path) -> Edit<&'static str> {
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(&(asset_type, _)) =
        DATA_EXTENSIONS.iter().find(|(_, extensions)| extensions.contains(&extension.as_str()))
    else {
        let known: Vec<&str> = DATA_EXTENSIONS.iter().flat_map(|(_, extensions)| extensions.iter().copied()).collect();
        return Err(format!("The editor adds only these kinds of file: {}.", known.join(", ")));
    };
    if !extension.ends_with("json") || !path.is_file() {
        return Ok(asset_type);
    }
    let mut start = Vec::new();
    // The library reports a file that cannot be read, on the new card.
    _ = std::fs::File::open(path).and_then(|file| file.take(GEOJSON_SAMPLE_BYTES).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    Ok(if start.contains("Polygon\"") && !start.contains("LineString\"") { "polygons" } else { "lines" })
}
