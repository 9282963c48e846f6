//! What covers the terrain in a map: the graph's colours, and its water.

use super::context::PanelContext;
use super::palette;
use super::pixel_plane::PixelPlane;
use super::value_image::ValueImage;
use crate::color::Rgb;
use crate::error::Result;
use crate::grid::MapGrid;
use glam::{DVec3, Vec3};

#[derive(Default)]
pub struct Cover {
    /// Each pixel's colour. There are none if the graph has none, or the heights were asked for by name.
    pub colors: Vec<Rgb>,
    /// The metres of water over each pixel. There are none if there is no water.
    depths: Vec<f64>,
    max_depth: f64,
    /// Whether the atlas's tints show the water already, as they do for a sea.
    is_water_in_tints: bool,
}

impl Cover {
    pub fn evaluate(context: &PanelContext, pixels: &PixelPlane, grid: &MapGrid, heights: &ValueImage) -> Result<Self> {
        let graph = context.graph();
        let mut cover = Self::default();
        if graph.has_colors() && context.node.is_none() {
            cover.colors = context.generator.colors_on_surface(context.backend, grid, &heights.values)?;
        }
        if let Some(sea_level) = context.sea_level() {
            cover.depths = heights.values.iter().map(|&height| sea_level - f64::from(height)).collect();
            cover.is_water_in_tints = cover.colors.is_empty();
        } else if let Some(water) = graph.surface().water {
            let on_surface = |(index, &height): (usize, &f32)| pixels.pixel_center(index).with_y(height.into());
            let points: Vec<DVec3> = heights.values.iter().enumerate().map(on_surface).collect();
            cover.depths = context.sample(water.depth, &points)?;
        }
        cover.max_depth = cover.depths.iter().copied().fold(0.0, f64::max);
        Ok(cover)
    }

    pub fn is_under_water(&self, pixel: usize) -> bool {
        self.depths.get(pixel).is_some_and(|&depth| depth > 0.0)
    }

    /// A pixel's colour, where `tint` is the one that it has if nothing covers it.
    pub fn color(&self, pixel: usize, tint: Vec3) -> Vec3 {
        let ground = self.colors.get(pixel).map_or(tint, |&color| palette::from_bytes(color));
        if self.is_under_water(pixel) && !self.is_water_in_tints {
            return palette::under_water(ground, self.depths[pixel] / self.max_depth);
        }
        ground
    }
}
