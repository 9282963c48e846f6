//! The colour of the ground before it is lit. It is the colour that a mesh has there, and nothing here changes it.
//!
//! A *hit* is where a camera ray meets the ground. If the user asked to see a node's value on the terrain, that node is
//! the *paint*, and is shown in false colour instead.

use super::RenderScene;
use super::hits::Hit;
use super::light::srgb_to_linear;
use crate::color::to_linear;
use crate::error::Result;
use crate::preview::palette;
use glam::{DVec3, Vec3};
use std::sync::LazyLock;

static LINEAR_OF_BYTE: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| to_linear(byte as u8)));

impl RenderScene<'_> {
    /// The albedo of each hit, in linear light.
    pub(super) fn albedos(&self, hits: &[Hit]) -> Result<Vec<Vec3>> {
        let context = self.context;
        let surface = context.graph().surface();
        // `[surface]` is made to be read on the surface. A node may give another value in the air, as `material` often
        // does, so it is read just under it.
        let reads_surface = self.paint.is_none() && (surface.color.is_some() || surface.material.is_some());
        let depth_in_pixels = if reads_surface { 0.0 } else { 0.25 };
        let points: Vec<DVec3> =
            hits.iter().map(|hit| hit.position - hit.normal * hit.pixel_size * depth_in_pixels).collect();

        if let Some(paint) = self.paint {
            let values = context.sample(paint.node, &points)?;
            return Ok(values.into_iter().map(|value| srgb_to_linear(palette::viridis(value, paint.range))).collect());
        }
        let colors = context.generator.colors_at(context.backend, &points)?;
        Ok(colors.into_iter().map(|color| color.map(|byte| LINEAR_OF_BYTE[usize::from(byte)]).into()).collect())
    }
}
