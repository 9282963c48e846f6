//! Asks what to export and for which engine, and then shows the progress.
//!
//! The choices become the keys of an `[exports]` table. So the dialog, a saved export and the command line that it shows
//! all write the same file.

use super::dialogs::{Fate, buttons, title};
use crate::build::DEFAULT_FOLDER;
use crate::edit::document::{Edit, Site, Source, as_toml, free_name, key_path, number_text, quoted};
use crate::edit::session::Session;
use crate::edit::work::export::{Exporting, Order, Receipt};
use crate::edit::work::{PROGRESS_INTERVAL, Workshop};
use crate::window::theme;
use egui::{ComboBox, DragValue, Frame, Grid, Label, ProgressBar, RichText, TextEdit, Ui};
use landform::glam::DVec3;
use std::path::PathBuf;

const WIDTH: f32 = 540.0;
/// A new mesh has about this many voxels along its longer side.
const MESH_VOXELS: f64 = 512.0;

#[derive(Clone, Copy, PartialEq)]
enum Product {
    Heightmap,
    ColorMap,
    NormalMap,
    Mesh,
}

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Any,
    Unity,
    Unreal,
    Godot,
}

const PRODUCTS: [(Product, &str); 4] = [
    (Product::Heightmap, "Heightmap"),
    (Product::ColorMap, "Colour map"),
    (Product::NormalMap, "Normal map"),
    (Product::Mesh, "Mesh"),
];
const ENGINES: [(Engine, &str); 4] =
    [(Engine::Any, "Any"), (Engine::Unity, "Unity"), (Engine::Unreal, "Unreal"), (Engine::Godot, "Godot")];

impl Engine {
    /// The sizes of map that it takes as they are.
    fn sizes(self) -> [u32; 5] {
        match self {
            Self::Any | Self::Unity => [257, 513, 1025, 2049, 4097],
            Self::Unreal => [253, 505, 1009, 2017, 4033],
            Self::Godot => [256, 512, 1024, 2048, 4096],
        }
    }

    fn preset(self) -> Option<&'static str> {
        match self {
            Self::Any => None,
            Self::Unity => Some("unity"),
            Self::Unreal => Some("unreal"),
            Self::Godot => Some("godot"),
        }
    }
}

pub struct ExportDialog {
    product: Product,
    engine: Engine,
    /// An index into the engine's sizes.
    size: usize,
    /// The box to export, unless the graph has an extent.
    area: Option<Site>,
    voxel: f64,
    has_water: bool,
    has_objects: bool,
    /// Relative to the graph's folder.
    folder: String,
    file_name: String,
    exporting: Option<Exporting>,
    receipt: Option<Receipt>,
}

/// A flag's name, and its value as it would be typed. A switch has the value `true`.
type Flag = (&'static str, String);

impl ExportDialog {
    pub fn new(session: &Session) -> Self {
        let graph = session.live.graph();
        let site = session.live.site.unwrap_or_default();
        let has_extent = graph.is_some_and(|graph| graph.extent().is_some());
        // The site was found on a coarse grid, which a peak can slip through.
        let margin = DVec3::Y * (site.max.y - site.min.y) / 4.0;
        let mut dialog = Self {
            product: Product::Heightmap,
            engine: Engine::Any,
            size: 2,
            area: (!has_extent).then_some(Site { min: (site.min - margin).floor(), max: (site.max + margin).ceil() }),
            voxel: (site.width() / MESH_VOXELS).log2().round().exp2(),
            has_water: graph.is_some_and(|graph| graph.sea_level().or(graph.sea_radius()).is_some()),
            has_objects: false,
            folder: DEFAULT_FOLDER.into(),
            file_name: String::new(),
            exporting: None,
            receipt: None,
        };
        dialog.suggest_file_name(session);
        dialog
    }

    pub fn is_running(&self) -> bool {
        self.exporting.is_some()
    }

    fn suggest_file_name(&mut self, session: &Session) {
        let ending = match (self.product, self.engine) {
            (Product::Mesh, _) => ".glb",
            (Product::ColorMap, _) => "_color.png",
            (Product::NormalMap, _) => "_normal.png",
            (Product::Heightmap, Engine::Unity) => "_height.raw",
            (Product::Heightmap, Engine::Godot) => "_height.exr",
            (Product::Heightmap, Engine::Any | Engine::Unreal) => "_height.png",
        };
        self.file_name = format!("{}{ending}", session.file.path().file_stem().unwrap_or_default().display());
    }

    fn command(&self) -> &'static str {
        if self.product == Product::Mesh { "chunks" } else { "heightmap" }
    }

    fn flags(&self) -> Vec<Flag> {
        let list = |numbers: &[f64]| numbers.iter().copied().map(number_text).collect::<Vec<_>>().join(",");
        let mut flags = Vec::new();
        if self.product == Product::Mesh {
            if let Some(Site { min, max }) = self.area {
                flags.extend([("min", list(&min.to_array())), ("max", list(&max.to_array()))]);
            }
            flags.extend([("voxel", number_text(self.voxel)), ("simplify", number_text(self.voxel / 8.0))]);
            flags.extend(self.has_water.then(|| ("water", "true".into())));
            flags.extend(self.has_objects.then(|| ("scatter", "true".into())));
            flags.extend((self.engine == Engine::Godot).then(|| ("preset", "godot".into())));
            return flags;
        }

        let size = self.engine.sizes()[self.size];
        flags.push(("size", size.to_string()));
        if let Some(area) = self.area {
            // Rounded up to a millimetre, so that the area is covered.
            let spacing = (area.width() / f64::from(size - 1) * 1000.0).ceil() / 1000.0;
            flags.extend([("origin", list(&[area.min.x, area.min.z])), ("spacing", number_text(spacing))]);
            flags.push(("y-range", list(&[area.min.y, area.max.y])));
        }
        match self.product {
            Product::ColorMap => flags.push(("map", "color".into())),
            Product::NormalMap => flags.push(("map", "normal".into())),
            Product::Heightmap | Product::Mesh => {}
        }
        flags.extend(self.engine.preset().map(|preset| ("preset", preset.into())));
        flags
    }

    fn output_folder(&self, session: &Session) -> PathBuf {
        let folder = session.file.folder().join(self.folder.trim());
        folder.strip_prefix(".").map_or(folder.clone(), PathBuf::from)
    }

    fn command_line(&self, session: &Session) -> String {
        let graph = session.file.path();
        let mut words = vec![
            "landform".into(),
            self.command().into(),
            graph.strip_prefix(".").unwrap_or(graph).display().to_string(),
        ];
        for (name, value) in self.flags() {
            words.push(format!("--{name}"));
            words.extend((value != "true").then_some(value));
        }
        words.extend(["-o".into(), self.output_folder(session).join(self.file_name.trim()).display().to_string()]);
        // A comma means nothing to a shell, though shlex would quote it.
        let quote = |word: &String| match shlex::try_quote(&word.replace(',', "")) {
            Ok(std::borrow::Cow::Borrowed(_)) => word.clone(),
            _ => shlex::try_quote(word).unwrap_or_default().into(),
        };
        words.iter().map(quote).collect::<Vec<_>>().join(" ")
    }

    /// The source with these choices as an export, and that export's name. One that has the same file is replaced.
    fn with_export(&self, source: &Source) -> Edit<(Source, String)> {
        let output = self.file_name.trim();
        let exports = source.keys(&key_path(&["exports"]));
        let same_file =
            exports.iter().find(|name| source.string(&key_path(&["exports", name, "output"])) == Some(output));
        let name = same_file.cloned().unwrap_or_else(|| {
            let stem = output.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
            free_name(&stem, |name| exports.iter().all(|taken| taken != name))
        });

        let mut entries = vec![("command".to_owned(), quoted(self.command()))];
        for (flag, value) in self.flags() {
            entries.push((
                flag.replace('-', "_"),
                as_toml(&if value.contains(',') { format!("[{value}]") } else { value }),
            ));
        }
        entries.push(("output".into(), quoted(output)));
        let mut source = source.without(&[key_path(&["exports", &name])])?;
        for (key, toml) in entries {
            source = source.with_value(&key_path(&["exports", &name, &key]), &toml)?;
        }
        Ok((source, name))
    }

    fn start(&mut self, session: &Session, workshop: &Workshop, text: &str, export: String) {
        let order =
            Order { text: text.into(), path: session.file.path().into(), export, folder: self.output_folder(session) };
        self.exporting = Some(Exporting::start(workshop, order));
        self.receipt = None;
    }

    pub fn show(&mut self, ui: &mut Ui, session: &mut Session, workshop: &Workshop) -> Fate {
        let Some(outline) = session.outline() else { return Fate::Closes };
        if let Some(receipt) = self.exporting.as_mut().and_then(Exporting::receipt) {
            self.receipt = Some(receipt);
            self.exporting = None;
        }
        ui.set_width(WIDTH);
        title(ui, "Export");
        ui.add_enabled_ui(!self.is_running(), |ui| {
            Grid::new("choices").num_columns(2).spacing([16.0, 8.0]).show(ui, |ui| {
                self.choices(ui, session);
                self.saved_exports(ui, session, workshop, &outline.source);
            });
        });
        ui.add_space(6.0);
        self.show_command_line(ui, session);

        if let Some(exporting) = &self.exporting {
            let (task, fraction) = exporting.progress.get().unwrap_or(("Working".into(), 0.0));
            ui.add(ProgressBar::new(fraction as f32).text(task));
            ui.ctx().request_repaint_after(PROGRESS_INTERVAL);
            if buttons(ui, &["Cancel"]).is_some() {
                exporting.cancel();
            }
            return Fate::Stays;
        }
        match &self.receipt {
            Some(Ok(report)) => _ = ui.add(Label::new(format!("Wrote {report}")).selectable(true)),
            Some(Err(reason)) => _ = ui.colored_label(theme::ERROR, format!("Nothing was written: {reason}")),
            None => {}
        }
        match buttons(ui, &["Export now", "Keep in the graph", "Close"]) {
            Some("Export now") => match self.with_export(&outline.source) {
                Ok((source, name)) => self.start(session, workshop, source.text(), name),
                Err(reason) => self.receipt = Some(Err(reason)),
            },
            Some("Keep in the graph") => _ = session.edit(|outline| Ok(self.with_export(&outline.source)?.0.into())),
            Some(_) => return Fate::Closes,
            None => {}
        }
        Fate::Stays
    }

    fn choices(&mut self, ui: &mut Ui, session: &Session) {
        let is_changed = row(ui, "What", |ui| one_of(ui, &mut self.product, &PRODUCTS))
            | row(ui, "For", |ui| one_of(ui, &mut self.engine, &ENGINES));
        if is_changed {
            self.suggest_file_name(session);
        }
        if self.product == Product::Mesh {
            row(ui, "Voxel", |ui| {
                ui.add(DragValue::new(&mut self.voxel).range(0.01..=1e4).speed(0.05).suffix(" m"))
                    .accessible_name("Voxel");
                ui.checkbox(&mut self.has_water, "water");
                ui.checkbox(&mut self.has_objects, "scattered objects");
            });
        } else {
            let sizes = self.engine.sizes();
            let label = |index: usize| format!("{0} × {0} pixels", sizes[index]);
            row(ui, "Size", |ui| {
                ComboBox::from_id_salt("size")
                    .show_index(ui, &mut self.size, sizes.len(), label)
                    .accessible_name("Size")
            });
        }
        match &mut self.area {
            None => _ = row(ui, "Area", |ui| ui.weak("the graph's extent")),
            Some(Site { min, max }) => {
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
        row(ui, "Folder", |ui| ui.add(TextEdit::singleline(&mut self.folder)).accessible_name("Folder"));
        let exists = self.output_folder(session).join(self.file_name.trim()).is_file();
        row(ui, "File", |ui| {
            ui.add(TextEdit::singleline(&mut self.file_name)).accessible_name("Output file");
            if exists && self.receipt.is_none() {
                ui.colored_label(theme::WARNING, "will be replaced");
            }
        });
    }

    fn saved_exports(&mut self, ui: &mut Ui, session: &Session, workshop: &Workshop, source: &Source) {
        let names = source.keys(&key_path(&["exports"]));
        if names.is_empty() {
            return;
        }
        ui.label("In the graph");
        ui.horizontal_wrapped(|ui| {
            for name in names {
                if ui.button(format!("Write {name}")).on_hover_text("landform build writes all of these").clicked() {
                    self.start(session, workshop, source.text(), name);
                }
            }
        });
        ui.end_row();
    }

    fn show_command_line(&self, ui: &mut Ui, session: &Session) {
        let command_line = self.command_line(session);
        ui.horizontal(|ui| {
            ui.weak("Once the graph is saved, this command does the same:");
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
