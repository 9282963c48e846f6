//! What the user chooses in the panel, other than the seed and the params.

use super::brush::BrushSettings;

pub struct Settings {
    pub is_wireframe: bool,
    /// Whether each level of detail is tinted with a hue of its own.
    pub tints_levels: bool,
    pub brush: BrushSettings,
}

impl Settings {
    /// The starting settings for a terrain whose finest voxels measure `voxel` metres.
    pub fn new(voxel: f64) -> Self {
        Self { is_wireframe: false, tints_levels: false, brush: BrushSettings::new(voxel) }
    }
}
