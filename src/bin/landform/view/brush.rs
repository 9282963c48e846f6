//! The brush with which a click edits a world: its settings, its controls, and the edit that it makes.

use egui::{Slider, Ui};
use landform::glam::{DQuat, DVec3};
use landform::{Brush, Edit, Hit};

const DEFAULT_RADIUS_IN_VOXELS: f64 = 4.0;
const MAX_RADIUS_IN_VOXELS: f64 = 40.0;
/// The distance from a capsule's centre to each end of its axis, in radii.
const CAPSULE_HALF_LENGTH: f64 = 2.0;

/// What a click does to a world.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Dig,
    Build,
    Paint,
    Smooth,
    Flatten,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Sphere,
    /// A cube, which reaches the radius along each of its axes.
    Box,
    /// It lies level.
    Capsule,
}

#[derive(Clone, Copy)]
pub struct BrushSettings {
    pub tool: Tool,
    pub shape: Shape,
    /// In metres.
    pub radius: f64,
    /// How far a box or a capsule is turned about the upright axis, in degrees.
    turn: f64,
    material: u8,
    strength: f64,
    /// Whether flattening keeps the slope of the ground under the pointer, in place of making it level.
    keeps_slope: bool,
}

impl BrushSettings {
    /// The starting settings for a world whose voxels measure `voxel` metres.
    pub fn new(voxel: f64) -> Self {
        Self {
            tool: Tool::Dig,
            shape: Shape::Sphere,
            radius: DEFAULT_RADIUS_IN_VOXELS * voxel,
            turn: 0.0,
            material: 0,
            strength: 1.0,
            keeps_slope: false,
        }
    }

    /// The brush while Shift is held, which swaps digging and building.
    pub fn shifted(self) -> Self {
        let tool = match self.tool {
            Tool::Dig => Tool::Build,
            Tool::Build => Tool::Dig,
            other => other,
        };
        Self { tool, ..self }
    }

    pub fn rotation(&self) -> DQuat {
        DQuat::from_rotation_y(self.turn.to_radians())
    }

    /// The offset from a capsule's centre to one end of its axis.
    pub fn half_axis(&self) -> DVec3 {
        self.rotation() * DVec3::X * CAPSULE_HALF_LENGTH * self.radius
    }

    /// The normal of the plane that flattening would leave at a hit.
    pub fn flat_normal(&self, hit: &Hit) -> DVec3 {
        if self.keeps_slope { hit.normal } else { DVec3::Y }
    }

    /// The edit that a click on the ground makes.
    pub fn edit_at(&self, hit: &Hit) -> Edit {
        let center = hit.position;
        let brush = match self.shape {
            Shape::Sphere => Brush::sphere(center, self.radius),
            Shape::Box if self.turn == 0.0 => Brush::cuboid(center, [self.radius; 3]),
            Shape::Box => Brush::rotated_cuboid(center, [self.radius; 3], self.rotation()),
            Shape::Capsule => Brush::capsule(center - self.half_axis(), center + self.half_axis(), self.radius),
        };
        match self.tool {
            Tool::Dig => brush.removing(),
            Tool::Build => brush.adding(self.material),
            Tool::Paint => brush.painting(self.material),
            Tool::Smooth => brush.smoothing(self.strength),
            Tool::Flatten => brush.flattening(self.flat_normal(hit)),
        }
    }

    /// Lays out the controls that the tool and the shape need.
    pub fn show_controls(&mut self, ui: &mut Ui, voxel: f64) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.tool, Tool::Dig, "dig");
            ui.selectable_value(&mut self.tool, Tool::Build, "build");
            ui.selectable_value(&mut self.tool, Tool::Paint, "paint");
            ui.selectable_value(&mut self.tool, Tool::Smooth, "smooth");
            ui.selectable_value(&mut self.tool, Tool::Flatten, "flatten");
        });
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.shape, Shape::Sphere, "sphere");
            ui.selectable_value(&mut self.shape, Shape::Box, "box");
            ui.selectable_value(&mut self.shape, Shape::Capsule, "capsule");
        });
        ui.add(Slider::new(&mut self.radius, voxel..=MAX_RADIUS_IN_VOXELS * voxel).logarithmic(true).text("radius"));
        if self.shape != Shape::Sphere {
            ui.add(Slider::new(&mut self.turn, 0.0..=180.0).suffix("°").text("turn"));
        }
        match self.tool {
            Tool::Dig | Tool::Build | Tool::Paint => {
                ui.add(Slider::new(&mut self.material, 0..=u8::MAX).logarithmic(true).text("material"))
            }
            Tool::Smooth => ui.add(Slider::new(&mut self.strength, 0.0..=1.0).text("strength")),
            Tool::Flatten => ui.checkbox(&mut self.keeps_slope, "keep the slope"),
        };
    }
}
