//! The user interface: a panel of controls at the top left, and a banner for errors at the bottom.
//!
//! egui is an immediate-mode library, so each frame lays all of it out again. Lengths are in egui's points.

use super::viewer::Viewer;
use crate::window::Style;
use crate::window::camera::Camera;
use crate::window::terrain::Terrain;
use egui::{Align2, Button, Color32, RichText, Slider, SliderClamping, Ui};
use landform::glam::DVec3;
use landform::{Graph, World};
use std::ops::RangeInclusive;

const PANEL_OFFSET: [f32; 2] = [8.0, 8.0];
/// The fraction of the window's height past which the list of params scrolls.
const MAX_PARAMS_HEIGHT: f32 = 0.6;
/// A param that was saved as a whole number in this range may be a count, such as of octaves, so it moves in ones.
const LIKELY_COUNTS: RangeInclusive<f64> = 2.0..=16.0;
/// How far a slider reaches each side of a param that was saved as 0, and so gives no hint of its scale.
const HALF_RANGE_AROUND_ZERO: f64 = 100.0;

const BANNER_OFFSET: [f32; 2] = [0.0, -12.0];
/// How much narrower than the window the banner's text is.
const BANNER_MARGINS: f32 = 48.0;
const BANNER_COLOR: Color32 = Color32::from_rgb(120, 16, 16);
const MAX_BANNER_LINES: usize = 12;
/// How far below an empty view the surface is looked for, as a multiple of the view distance.
const SURFACE_SEARCH_FACTOR: f64 = 16.0;

/// Lays out the panel and any banner, and applies what the user changes in them.
pub fn show(context: &egui::Context, viewer: &mut Viewer) {
    let panel = egui::Window::new("landform").anchor(Align2::LEFT_TOP, PANEL_OFFSET).resizable(false);
    panel.show(context, |ui| {
        drawing_controls(ui, &mut viewer.style);
        ui.separator();
        // Only a world can be edited, and only a graph's seed and params can change.
        if let Some(saved_graph) = viewer.watcher.as_ref().map(|watcher| watcher.saved.clone()) {
            let max_height = MAX_PARAMS_HEIGHT * context.content_rect().height();
            egui::ScrollArea::vertical().max_height(max_height).show(ui, |ui| graph_controls(ui, viewer, &saved_graph));
        } else {
            viewer.brush.show_controls(ui, viewer.terrain.voxel());
            undo_controls(ui, &mut viewer.terrain);
        }
        ui.separator();
        status(ui, &viewer.terrain, &viewer.camera);
    });

    let Viewer { terrain, camera, watcher, slider_error, .. } = viewer;
    let file_error = watcher.as_ref().and_then(|watcher| watcher.error());
    if let Some(error) = file_error.or(slider_error.as_deref()).or(terrain.error()) {
        banner(context, error);
    } else if terrain.meshes().is_empty() && !terrain.is_busy() {
        banner(context, &directions_to_surface(terrain, camera.eye));
    }
}

fn drawing_controls(ui: &mut Ui, style: &mut Style) {
    ui.horizontal(|ui| {
        ui.checkbox(&mut style.is_wireframe, "wireframe").on_hover_text("if the adapter can draw lines");
        ui.checkbox(&mut style.tints_levels, "tint by level");
    });
}

fn undo_controls(ui: &mut Ui, terrain: &mut Terrain) {
    let can_undo = terrain.world().is_some_and(World::can_undo);
    let can_redo = terrain.world().is_some_and(World::can_redo);
    ui.horizontal(|ui| {
        if ui.add_enabled(can_undo, Button::new("undo")).on_hover_text("Ctrl-Z").clicked() {
            terrain.change_world(|world| world.undo().map(drop));
        }
        if ui.add_enabled(can_redo, Button::new("redo")).on_hover_text("Ctrl-Shift-Z").clicked() {
            terrain.change_world(|world| world.redo().map(drop));
        }
    });
    ui.weak("Click to edit. Shift swaps dig and build. Ctrl-Z undoes.");
}

/// Sliders for the seed and for each component of each param. A value beyond a slider's range can be typed in.
fn graph_controls(ui: &mut Ui, viewer: &mut Viewer, saved_graph: &Graph) {
    let graph = viewer.terrain.generator().graph().clone();

    // A slider holds an f64, which would round a large seed. So the seed is set only when the user changes it.
    let mut seed = graph.seed() as f64;
    let seed_slider = Slider::new(&mut seed, 0.0..=100.0).clamping(SliderClamping::Never).integer().text("seed");
    if ui.add(seed_slider).changed() {
        viewer.change_graph(|graph| graph.set_seed(seed as i64));
    }

    for ((name, current), (_, saved)) in graph.params().zip(saved_graph.params()) {
        let mut components = current.to_vec();
        for (index, (component, &saved_component)) in components.iter_mut().zip(saved).enumerate() {
            let is_scalar = current.len() == 1;
            let label = if is_scalar { name.into() } else { format!("{name}.{}", ["x", "y", "z", "w"][index]) };
            ui.add(param_slider(component, saved_component).text(label));
        }
        if components != current {
            viewer.change_graph(|graph| graph.set_param(name, components.as_slice()));
        }
    }
}

/// A slider for one component of a param. Its range is centred on the value in the file, so it holds still in a drag.
fn param_slider(value: &mut f64, saved: f64) -> Slider<'_> {
    let half_range = if saved == 0.0 { HALF_RANGE_AROUND_ZERO } else { saved.abs() };
    let slider = Slider::new(value, saved - half_range..=saved + half_range).clamping(SliderClamping::Never);
    let may_be_count = saved.fract() == 0.0 && LIKELY_COUNTS.contains(&saved);
    if may_be_count { slider.step_by(1.0) } else { slider }
}

fn status(ui: &mut Ui, terrain: &Terrain, camera: &Camera) {
    let backend = terrain.generator().backend();
    let meshes = terrain.meshes().len();
    let triangles: u64 = terrain.meshes().iter().map(|mesh| u64::from(mesh.chunk.triangles)).sum();
    ui.label(format!("{:.0} chunks a second on the {backend}", terrain.chunks_per_second()));
    ui.label(format!("{meshes} meshes, {triangles} triangles, {} to come", terrain.pending_chunks()));
    ui.label(format!("at {:.0}, flying at {:.0} m/s", camera.eye, camera.speed));
    ui.weak("Drag to look. W A S D Q E to fly. Scroll for speed.");
}

fn banner(context: &egui::Context, message: &str) {
    let first_lines: Vec<&str> = message.lines().take(MAX_BANNER_LINES).collect();
    let text = RichText::new(first_lines.join("\n")).monospace().color(Color32::WHITE);
    let area = egui::Area::new(egui::Id::unique("error")).anchor(Align2::CENTER_BOTTOM, BANNER_OFFSET);
    area.show(context, |ui| {
        egui::Frame::popup(ui.style()).fill(BANNER_COLOR).show(ui, |ui| {
            ui.set_width(context.content_rect().width() - BANNER_MARGINS);
            ui.label(text);
        });
    });
}

/// Advice for an empty view. The surface most likely lies above an eye in the ground, and below one in the air.
fn directions_to_surface(terrain: &Terrain, eye: DVec3) -> String {
    match terrain.raycast(eye, DVec3::NEG_Y, SURFACE_SEARCH_FACTOR * terrain.view_distance()) {
        Ok(Some(hit)) if hit.distance == 0.0 => {
            "No surface is near: all is ground here. It lies above; E flies up.".into()
        }
        Ok(Some(hit)) => {
            format!("No surface is near: all is air here. It lies below, at y = {:.0}; Q flies down.", hit.position.y)
        }
        Ok(None) | Err(_) => "No surface is near, or straight below. `landform preview` looks farther for one.".into(),
    }
}
