//! Asks what to export and for which engine, and then shows the progress.

use super::dialogs::{DialogState, buttons, title};
use super::export_plan::{Engine, ExportPlan, Product};
use crate::edit::document::{Source, TerrainBox, key_path};
use crate::edit::session::Session;
use crate::edit::work::export::{Exporting, Order, Receipt};
use crate::edit::work::{PROGRESS_INTERVAL, Resources};
use crate::window::theme;
use egui::{ComboBox, DragValue, Frame, Grid, Label, ProgressBar, RichText, TextEdit, Ui};

const WIDTH: f32 = 540.0;

#[derive(Clone, Copy)]
enum Choice {
    Export,
    Keep,
    Close,
}

const PRODUCTS: [(Product, &str); 4] = [
    (Product::Heightmap, "Heightmap"),
    (Product::ColorMap, "Colour map"),
    (Product::NormalMap, "Normal map"),
    (Product::Mesh, "Mesh"),
];
const ENGINES: [(Engine, &str); 4] =
    [(Engine::Any, "Any"), (Engine::Unity, "Unity"), (Engine::Unreal, "Unreal"), (Engine::Godot, "Godot")];

pub struct ExportDialog {
    plan: ExportPlan,
    exporting: Option<Exporting>,
    receipt: Option<Receipt>,
}

impl ExportDialog {
    pub fn new(session: &Session) -> Self {
        Self { plan: ExportPlan::new(session), exporting: None, receipt: None }
    }

    pub fn is_running(&self) -> bool {
        self.exporting.is_some()
    }

    fn start(&mut self, session: &Session, resources: &Resources, text: &str, export: String) {
        let order = Order {
            text: text.into(),
            path: session.file.path().into(),
            export,
            folder: self.plan.output_folder(session),
        };
        self.exporting = Some(Exporting::start(resources, order));
        self.receipt = None;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, resources: &Resources) -> DialogState {
        let Some(outline) = session.outline() else { return DialogState::Closed };
        if let Some(receipt) = self.exporting.as_mut().and_then(Exporting::receipt) {
            self.receipt = Some(receipt);
            self.exporting = None;
        }
        ui.set_width(WIDTH);
        title(ui, "Export");
        ui.add_enabled_ui(!self.is_running(), |ui| {
            Grid::new("choices").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| {
                self.choices(ui, session);
                self.saved_exports(ui, session, resources, &outline.source);
            });
        });
        ui.add_space(6.0);
        self.show_command_line(ui, session);

        if let Some(exporting) = &self.exporting {
            if buttons(ui, &[("Cancel", ())]).is_some() {
                exporting.cancel();
            }
            let (task, fraction) = exporting.progress.get().unwrap_or(("Working".into(), 0.0));
            ui.add(ProgressBar::new(fraction as f32).text(task));
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
            return DialogState::Open;
        }

        let keep_label = match self.plan.export_with_same_file(&outline.source) {
            Some(name) => format!("Replace {name} in the graph"),
            None => "Add to the graph's exports".into(),
        };
        match buttons(ui, &[("Export now", Choice::Export), (&keep_label, Choice::Keep), ("Close", Choice::Close)]) {
            Some(Choice::Export) => match self.plan.with_export(&outline.source) {
                Ok((source, name)) => self.start(session, resources, source.text(), name),
                Err(reason) => self.receipt = Some(Err(reason)),
            },
            Some(Choice::Keep) => _ = session.edit(|outline| Ok(self.plan.with_export(&outline.source)?.0.into())),
            Some(Choice::Close) => return DialogState::Closed,
            None => {}
        }
        match &self.receipt {
            Some(Ok(report)) => _ = ui.add(Label::new(format!("Wrote {report}")).selectable(true)),
            Some(Err(reason)) => _ = ui.colored_label(theme::ERROR, format!("Nothing was written: {reason}")),
            None => {}
        }
        DialogState::Open
    }

    fn choices(&mut self, ui: &mut Ui, session: &Session) {
        let is_changed = row(ui, "What", |ui| one_of(ui, &mut self.plan.product, &PRODUCTS))
            | row(ui, "For", |ui| one_of(ui, &mut self.plan.engine, &ENGINES));
        if is_changed {
            self.plan.suggest_file_name(session);
        }
        if self.plan.product == Product::Mesh {
            row(ui, "Voxel", |ui| {
                ui.add(DragValue::new(&mut self.plan.voxel).range(0.01..=1e4).speed(0.05).suffix(" m"))
                    .accessible_name("Voxel");
                ui.checkbox(&mut self.plan.has_water, "water");
                ui.checkbox(&mut self.plan.has_objects, "scattered objects");
            });
        } else {
            let sizes = self.plan.engine.sizes();
            let label = |index: usize| format!("{0} × {0} pixels", sizes[index]);
            row(ui, "Size", |ui| {
                ComboBox::from_id_salt("size")
                    .show_index(ui, &mut self.plan.size, sizes.len(), label)
                    .accessible_name("Size")
            });
        }
        match &mut self.plan.area {
            None => _ = row(ui, "Area", |ui| ui.weak("the graph's extent")),
            Some(TerrainBox { min, max }) => {
                for (label, corner) in [("From", min), ("To", max)] {
                    row(ui, label, |ui| {
                        for (axis, coordinate) in ["x ", "y ", "z "].into_iter().zip(corner.as_mut()) {
                            ui.add(DragValue::new(coordinate).prefix(axis).suffix(" m").max_decimals(1))
                                .accessible_name(format!("{label} {axis}"));
                        }
                    });
                }
            }
        }
        row(ui, "Folder", |ui| ui.add(TextEdit::singleline(&mut self.plan.folder)).accessible_name("Folder"));
        let exists = self.plan.output_folder(session).join(self.plan.file_name.trim()).is_file();
        row(ui, "File", |ui| {
            ui.add(TextEdit::singleline(&mut self.plan.file_name)).accessible_name("Output file");
            if exists && self.receipt.is_none() {
                ui.colored_label(theme::WARNING, "will be replaced");
            }
        });
    }

    fn saved_exports(&mut self, ui: &mut Ui, session: &Session, resources: &Resources, source: &Source) {
        let names = source.keys(&key_path(&["exports"]));
        if names.is_empty() {
            return;
        }
        ui.label("In the graph");
        ui.horizontal_wrapped(|ui| {
            for name in names {
                if ui.button(format!("Write {name}")).on_hover_text("landform build writes all of these").clicked() {
                    self.start(session, resources, source.text(), name);
                }
            }
        });
        ui.end_row();
    }

    fn show_command_line(&self, ui: &mut Ui, session: &Session) {
        let command_line = self.plan.command_line(session);
        ui.horizontal(|ui| {
            let is_saved = session.file.is_on_disk() && !session.file.has_unsaved_text(&session.document);
            ui.weak(if is_saved {
                "This command does the same:"
            } else {
                "Once the graph is saved, this command does the same:"
            });
            if ui.small_button("Copy").clicked() {
                ui.ctx().copy_text(command_line.clone());
            }
        });
        Frame::new().fill(theme::BACKDROP).inner_margin(8).corner_radius(4).show(ui, |ui| {
            ui.take_available_width();
            ui.add(Label::new(RichText::new(command_line).monospace()).selectable(true));
        });
    }
}

fn row<T>(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let result = ui.horizontal(contents).inner;
    ui.end_row();
    result
}

/// A row of choices. It returns whether another was chosen.
fn one_of<T: Copy + PartialEq>(ui: &mut Ui, current: &mut T, choices: &[(T, &str)]) -> bool {
    let before = *current;
    for &(choice, label) in choices {
        ui.selectable_value(current, choice, label);
    }
    *current != before
}
