//! What the user chooses in the panel, other than the seed and the params: how to draw, and the brush for edits.

use landform::glam::DVec3;
use landform::{Brush, Edit};

const DEFAULT_BRUSH_RADIUS_IN_VOXELS: f64 = 4.0;

pub struct Settings {
    pub is_wireframe: bool,
    /// Whether each level of detail is tinted with a hue of its own.
    pub tints_levels: bool,
    /// The radius of the sphere that a click digs or builds, in metres.
    pub brush_radius: f64,
    pub brush_material: u8,
}

/// What a click does to a world.
#[derive(Clone, Copy)]
pub enum Tool {
    Dig,
    Build,
}

impl Settings {
    /// The starting settings for a terrain whose finest voxels measure `voxel` metres.
    pub fn new(voxel: f64) -> Self {
        let brush_radius = DEFAULT_BRUSH_RADIUS_IN_VOXELS * voxel;
        Self { is_wireframe: false, tints_levels: false, brush_radius, brush_material: 0 }
    }

    /// The edit that a tool makes with the brush at `center`.
    pub fn edit(&self, tool: Tool, center: DVec3) -> Edit {
        let brush = Brush::sphere(center, self.brush_radius);
        match tool {
            Tool::Dig => brush.removing(),
            Tool::Build => brush.adding(self.brush_material),
        }
    }
}
