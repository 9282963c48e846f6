//! The controls, and the error that shows over the last good terrain.

use super::camera::Camera;
use super::terrain::Terrain;
use egui::{Align2, Color32, RichText, Slider, SliderClamping, Ui};
use landform::{Brush, Edit, glam::DVec3};

pub struct Settings {
    pub is_wireframe: bool,
    pub tints_levels: bool,
    radius: f64,
    material: u8,
}

impl Settings {
    pub fn new(voxel: f64) -> Self {
        Self { is_wireframe: false, tints_levels: false, radius: 4.0 * voxel, material: 0 }
    }

    pub fn edit(&self, center: DVec3, is_building: bool) -> Edit {
        let brush = Brush::sphere(center, self.radius);
        if is_building { brush.adding(self.material) } else { brush.removing() }
    }
}

pub fn show(
    context: &egui::Context,
    terrain: &mut Terrain,
    settings: &mut Settings,
    camera: &Camera,
    has_wireframe: bool,
) {
    egui::Window::new("landform").anchor(Align2::LEFT_TOP, [8.0, 8.0]).resizable(false).show(context, |ui| {
        ui.horizontal(|ui| {
            ui.add_enabled(has_wireframe, egui::Checkbox::new(&mut settings.is_wireframe, "wireframe"));
            ui.checkbox(&mut settings.tints_levels, "tint by level");
        });
        ui.separator();
        if terrain.world.is_some() {
            ui.add(
                Slider::new(&mut settings.radius, terrain.voxel..=64.0 * terrain.voxel)
                    .logarithmic(true)
                    .text("radius"),
            );
            ui.add(Slider::new(&mut settings.material, 0..=255).logarithmic(true).text("material"));
            ui.label("Click to dig, and Shift-click to build.");
        } else {
            egui::ScrollArea::vertical()
                .max_height(0.6 * context.content_rect().height())
                .show(ui, |ui| sliders(ui, terrain));
        }
        ui.separator();
        let triangles: u64 = terrain.shown.meshes().map(|chunk| u64::from(chunk.triangles)).sum();
        ui.label(format!("{:.0} chunks a second on the {}", terrain.rate, terrain.generator.backend()));
        ui.label(format!(
            "{} meshes, {triangles} triangles, {} to come",
            terrain.shown.meshes().len(),
            terrain.pending()
        ));
        ui.label(format!("at {:.0}, flying at {:.0} m/s", camera.eye, camera.speed));
        ui.weak("Drag to look. W A S D Q E to fly. Scroll for speed.");
    });
    let is_empty = terrain.shown.meshes().len() == 0 && !terrain.is_busy();
    if let Some(message) = terrain.error().cloned().or_else(|| is_empty.then(|| directions(terrain, camera.eye))) {
        egui::Area::new(egui::Id::unique("error")).anchor(Align2::CENTER_BOTTOM, [0.0, -12.0]).show(context, |ui| {
            egui::Frame::popup(ui.style()).fill(Color32::from_rgb(120, 16, 16)).show(ui, |ui| {
                let first_lines = message.lines().take(12).collect::<Vec<_>>().join("\n");
                ui.set_width(context.content_rect().width() - 48.0);
                ui.label(RichText::new(first_lines).monospace().color(Color32::WHITE));
            });
        });
    }
}

/// For an empty view. From the ground the surface most likely lies above, and from the air below.
fn directions(terrain: &Terrain, eye: DVec3) -> String {
    match terrain.raycast(eye, DVec3::NEG_Y, 16.0 * terrain.reach) {
        Ok(Some(hit)) if hit.distance == 0.0 => {
            "No surface is near: all is ground here. It lies above; E flies up.".into()
        }
        Ok(Some(hit)) => {
            format!("No surface is near: all is air here. It lies below, at y = {:.0}; Q flies down.", hit.position.y)
        }
        _ => "No surface is near, or straight below. `landform preview` looks farther for one.".into(),
    }
}

fn sliders(ui: &mut Ui, terrain: &mut Terrain) {
    let (graph, saved) = (terrain.generator.graph().clone(), terrain.saved.clone());
    // A slider holds an f64, which would round a large seed.
    let mut seed = graph.seed() as f64;
    if ui.add(Slider::new(&mut seed, 0.0..=100.0).clamping(SliderClamping::Never).integer().text("seed")).changed() {
        terrain.change(|generator| generator.set_seed(seed as i64));
    }
    for ((name, current), (_, saved)) in graph.params().zip(saved.params()) {
        let mut components = current.to_vec();
        for (nth, (component, &saved)) in components.iter_mut().zip(saved).enumerate() {
            let label = if current.len() == 1 { name.into() } else { format!("{name}.{}", &"xyzw"[nth..=nth]) };
            let reach = if saved == 0.0 { 100.0 } else { saved.abs() };
            let slider =
                Slider::new(component, saved - reach..=saved + reach).clamping(SliderClamping::Never).text(label);
            // A small whole number may be a count, such as of octaves.
            ui.add(if saved.fract() == 0.0 && (2.0..=16.0).contains(&saved) { slider.step_by(1.0) } else { slider });
        }
        if components != current {
            terrain.change(|generator| generator.set_param(name, &components[..]));
        }
    }
}
