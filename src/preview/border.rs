//! Marks where a map's box ends, since the panel seldom has the box's shape.
//!
//! The box is outlined, and what lies beyond it is dimmed. If the graph reads an image, then what lies beyond both that
//! and the box is left blank: it would only be the image's edge pixels, drawn out into streaks.

use super::canvas::BACKGROUND;
use super::context::{Frame, PanelContext};
use super::natural_box::{box_over_extent, image_extent};
use super::pixel_plane::PixelPlane;
use crate::grid::Aabb;
use crate::program::StepId;
use glam::Vec3;

/// The outline's width in pixels. It lies just outside the box, so that it hides none of it.
const OUTLINE_WIDTH: f64 = 2.0;
const OUTLINE_COLOR: Vec3 = Vec3::ONE;
/// The share of the background in what lies beyond the box.
const DIMMING: f32 = 0.45;

pub struct Border<'a> {
    pixels: &'a PixelPlane,
    /// The box that the user or the graph's extent chose.
    outlined: Option<Aabb>,
    /// The box of the images that are read.
    images: Option<Aabb>,
}

impl<'a> Border<'a> {
    pub fn of(context: &PanelContext, root: StepId, frame: &Frame, pixels: &'a PixelPlane) -> Self {
        let graph = context.graph();
        let is_chosen = context.preview.requested_box().is_some() || graph.extent().is_some();
        let images = image_extent(graph, root);
        Self { pixels, outlined: is_chosen.then_some(frame.aabb), images: images.as_ref().map(box_over_extent) }
    }

    /// The colour of the pixel at an index, which would otherwise have `colour`.
    pub fn draw_over(&self, color: Vec3, index: usize) -> Vec3 {
        let is_beyond_images = self.images.is_some_and(|aabb| self.pixels.pixels_outside(aabb, index) > 0.0);
        match self.outlined.map(|aabb| self.pixels.pixels_outside(aabb, index)) {
            Some(..=0.0) => color,
            Some(..=OUTLINE_WIDTH) => OUTLINE_COLOR,
            _ if is_beyond_images => BACKGROUND,
            Some(_) => color.lerp(BACKGROUND, DIMMING),
            None => color,
        }
    }
}
