//! Turns the pointer and the keys into a world's edits, and outlines the brush where a click would put it.

use super::brush::{BrushSettings, Shape, Tool};
use crate::window::camera::{Camera, draw_line};
use crate::window::terrain::Terrain;
use egui::{Color32, Key, Modifiers};
use landform::glam::DVec3;
use landform::{Hit, World};
use std::f64::consts::TAU;

const CIRCLE_SEGMENTS: usize = 48;

/// A line through some points in the world.
type Polyline = Vec<DVec3>;

/// Where the pointer last met the ground. A long ray takes milliseconds, so it is cast only when it may have changed.
#[derive(Default)]
pub struct Cursor {
    aim: Option<Aim>,
    hit: Option<Hit>,
}

#[derive(Clone, Copy, PartialEq)]
struct Aim {
    eye: DVec3,
    direction: DVec3,
    revision: u64,
}

impl Cursor {
    /// Applies one frame's input to the terrain, if that is a world, and draws the brush.
    pub fn sculpt(&mut self, viewport: &egui::Response, camera: &Camera, terrain: &mut Terrain, brush: BrushSettings) {
        let Some(revision) = terrain.world().map(World::revision) else { return };
        undo_or_redo(&viewport.ctx, terrain);

        let is_looking_around = viewport.dragged();
        let Some(pointer) = viewport.hover_pos().or(viewport.interact_pointer_pos()).filter(|_| !is_looking_around)
        else {
            return;
        };
        let aim = Aim { eye: camera.eye, direction: camera.direction_through(pointer, viewport.rect), revision };
        if self.aim.replace(aim) != Some(aim) {
            // An error in the world's file also stops its meshes, and is shown for those.
            self.hit = terrain.raycast(aim.eye, aim.direction, terrain.view_distance()).ok().flatten();
        }
        let Some(hit) = self.hit else { return };

        let brush = if viewport.ctx.input(|input| input.modifiers.shift) { brush.shifted() } else { brush };
        if viewport.clicked() {
            terrain.change_world(|world| world.apply(brush.edit_at(&hit)));
        }
        let painter = viewport.ctx.layer_painter(viewport.layer_id).with_clip_rect(viewport.rect);
        for line in outline(&brush, &hit, camera.eye) {
            draw_line(&painter, camera, &line, color_of(brush.tool));
        }
    }
}

fn undo_or_redo(context: &egui::Context, terrain: &mut Terrain) {
    if context.egui_wants_keyboard_input() {
        return;
    }
    let was_pressed = |modifiers, key| context.input_mut(|input| input.consume_key(modifiers, key));
    // Redo is asked for first, since a shortcut also matches with an extra Shift.
    if was_pressed(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z) || was_pressed(Modifiers::COMMAND, Key::Y) {
        terrain.change_world(|world| world.redo().map(drop));
    } else if was_pressed(Modifiers::COMMAND, Key::Z) {
        terrain.change_world(|world| world.undo().map(drop));
    }
}

fn color_of(tool: Tool) -> Color32 {
    match tool {
        Tool::Dig => Color32::from_rgb(255, 150, 110),
        Tool::Build => Color32::from_rgb(150, 220, 255),
        Tool::Paint => Color32::from_rgb(240, 160, 255),
        Tool::Smooth => Color32::WHITE,
        Tool::Flatten => Color32::from_rgb(255, 230, 120),
    }
}

/// The lines that show a brush's shape at a hit.
fn outline(brush: &BrushSettings, hit: &Hit, eye: DVec3) -> Vec<Polyline> {
    let center = hit.position;
    let radius = brush.radius;
    let plane_normal = if brush.tool == Tool::Flatten { brush.flat_normal(hit) } else { hit.normal };
    let mut lines = vec![vec![center, center + plane_normal * radius / 2.0]];
    match brush.shape {
        Shape::Sphere => lines.extend([circle(center, plane_normal, radius), circle(center, center - eye, radius)]),
        Shape::Capsule => {
            let ends = [center - brush.half_axis(), center + brush.half_axis()];
            let sideways = brush.half_axis().cross(center - eye).normalize_or(DVec3::Y) * radius;
            lines.extend(ends.map(|end| circle(end, center - eye, radius)));
            lines.extend([sideways, -sideways].map(|side| ends.map(|end| end + side).to_vec()));
        }
        Shape::Box => {
            let axes = DVec3::AXES.map(|axis| brush.rotation() * axis * radius);
            for along in 0..3 {
                let [edge, u, v] = [0, 1, 2].map(|offset| axes[(along + offset) % 3]);
                let middles = [u + v, u - v, v - u, -u - v].map(|offset| center + offset);
                lines.extend(middles.map(|middle| vec![middle - edge, middle + edge]));
            }
        }
    }
    lines
}

fn circle(center: DVec3, normal: DVec3, radius: f64) -> Polyline {
    let (u, v) = normal.normalize_or(DVec3::Y).any_orthonormal_pair();
    let point_at = |segment: usize| {
        let (sine, cosine) = (TAU * segment as f64 / CIRCLE_SEGMENTS as f64).sin_cos();
        center + (u * cosine + v * sine) * radius
    };
    (0..=CIRCLE_SEGMENTS).map(point_at).collect()
}
