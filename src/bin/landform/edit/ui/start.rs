//! The first screen: the templates as pictures, and the ways back to earlier work.

use crate::edit::document::file;
use crate::edit::work::Resources;
use crate::edit::work::gallery::Gallery;
use crate::window::{WHOLE_TEXTURE, theme};
use egui::{
    Align, Align2, CentralPanel, Color32, FontId, Frame, Layout, Rect, RichText, Role, ScrollArea, Sense, Stroke,
    StrokeKind, Ui, WidgetInfo, vec2,
};
use landform::Template;
use std::path::{Path, PathBuf};

const MIN_TILE_WIDTH: f32 = 215.0;
const TILE_GAP: f32 = 14.0;
const PICTURE_ASPECT_RATIO: f32 = 1.6;
const CAPTION_HEIGHT: f32 = 28.0;

pub struct StartScreen {
    /// The file that the user has named, which does not exist yet.
    path: Option<PathBuf>,
    /// The graphs in the folder that have unsaved changes.
    recoverable: Vec<PathBuf>,
    /// It starts when the screen is first shown.
    gallery: Option<Gallery>,
}

pub enum Choice {
    Template(&'static Template, Option<PathBuf>),
    Recover(PathBuf),
    Open,
}

impl StartScreen {
    pub fn new(folder: &Path, path: Option<&Path>) -> Self {
        Self { path: path.map(PathBuf::from), recoverable: file::graphs_with_backups(folder), gallery: None }
    }

    pub fn show(&mut self, ui: &mut Ui, resources: &Resources) -> Option<Choice> {
        let mut choice = None;
        CentralPanel::default().frame(Frame::new().fill(theme::BACKDROP).inner_margin(vec2(40.0, 22.0))).show(
            ui,
            |ui| {
                choice = self.heading(ui);
                ui.add_space(10.0);
                let gallery = self.gallery.get_or_insert_with(|| Gallery::start(resources));
                ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
                    let columns = ((ui.available_width() + TILE_GAP) / (MIN_TILE_WIDTH + TILE_GAP)).floor().max(1.0);
                    let width = ((ui.available_width() + TILE_GAP) / columns - TILE_GAP).floor();
                    ui.spacing_mut().item_spacing = egui::Vec2::splat(TILE_GAP);
                    for row in Template::all().chunks(columns as usize) {
                        ui.horizontal(|ui| {
                            for template in row {
                                if tile(ui, template, gallery, width) {
                                    choice = Some(Choice::Template(template, self.path.clone()));
                                }
                            }
                        });
                    }
                });
            },
        );
        choice
    }

    fn heading(&self, ui: &mut Ui) -> Option<Choice> {
        let mut choice = None;
        ui.horizontal(|ui| {
            ui.label(RichText::new("Choose a terrain to start from").size(24.0));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                if ui.button("Open a graph…").clicked() {
                    choice = Some(Choice::Open);
                }
                for path in &self.recoverable {
                    let label = format!("Recover {}", path.file_name().unwrap_or_default().display());
                    if ui.button(RichText::new(label).color(theme::WARNING)).clicked() {
                        choice = Some(Choice::Recover(path.clone()));
                    }
                }
            });
        });
        let saving =
            self.path.as_ref().map_or(String::new(), |path| format!(" It will be saved as {}.", path.display()));
        ui.weak(format!("Each is a small graph that you can tune and rewire. Hills is the simplest.{saving}"));
        choice
    }
}

/// Lays out one template, and returns whether it was clicked.
fn tile(ui: &mut Ui, template: &Template, gallery: &mut Gallery, width: f32) -> bool {
    let picture_size = vec2(width, (width / PICTURE_ASPECT_RATIO).round());
    let (rect, response) = ui.allocate_exact_size(picture_size + vec2(0.0, CAPTION_HEIGHT), Sense::click());
    let name = template.name().replace('_', " ");
    let title = name[..1].to_uppercase() + &name[1..];
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &title));

    let painter = ui.painter();
    painter.rect_filled(rect, 6, if response.hovered() { theme::HOVERED } else { theme::PANEL });
    let picture = Rect::from_min_size(rect.min, picture_size);
    if let Some(texture) = gallery.picture(template) {
        let shape =
            egui::epaint::RectShape::filled(picture, egui::CornerRadius { nw: 6, ne: 6, sw: 0, se: 0 }, Color32::WHITE);
        painter.add(shape.with_texture(texture.id(), WHOLE_TEXTURE));
    }
    let caption = rect.with_min_y(picture.bottom()).left_center() + vec2(10.0, 0.0);
    painter.text(caption, Align2::LEFT_CENTER, title, FontId::proportional(14.0), theme::TEXT);
    if response.hovered() || response.has_focus() {
        painter.rect_stroke(rect, 6, Stroke::new(2.0, theme::ACCENT), StrokeKind::Inside);
    }
    // A template's first line says what it is.
    let description = template.text().lines().next().unwrap_or_default().trim_start_matches("# ");
    response.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_text(description).clicked()
}
