//! The colour of the ground before it is lit.
//!
//! A *hit* is where a camera ray meets the ground. If the user asked to see a node's value on the terrain, that node is
//! the *paint*, and is shown in false colour. Otherwise the graph's materials are shown. Without either, land gets
//! grass, snow and rock by its height and slope.
//!
//! Value noise varies the brightness of all but paint, so that no area looks uniform. The numbers were chosen by eye.

use super::RenderScene;
use super::hits::Hit;
use super::light::srgb_to_linear;
use crate::error::Result;
use crate::preview::palette::{self, GRASS, GRASS_MATERIAL, ROCK, SNOW, SNOW_MATERIAL, smoothstep};
use glam::{DVec3, I64Vec3, Vec3};
use rustc_hash::FxBuildHasher;
use std::hash::BuildHasher;

/// The colour that grass turns on high ground.
const DRY_GRASS: Vec3 = palette::rgb(0x8f9450);
/// The colour of a closed shape that has no materials.
const CLAY: Vec3 = palette::rgb(0xb9ab98);

impl RenderScene<'_> {
    /// The albedo of each hit, in linear light.
    pub(super) fn albedos(&self, hits: &[Hit]) -> Result<Vec<Vec3>> {
        let context = self.context;
        // Nodes are read just under the surface, since `material` may give another value in the air above it.
        let points: Vec<DVec3> = hits.iter().map(|hit| hit.position - hit.normal * hit.pixel_size / 4.0).collect();

        if let Some(paint) = self.paint {
            let values = context.sample(paint.node, &points)?;
            Ok(values.into_iter().map(|value| srgb_to_linear(palette::viridis(value, paint.range))).collect())
        } else if let Some(material_node) = context.graph().material() {
            let materials = context.sample(material_node, &points)?;
            Ok(hits
                .iter()
                .zip(materials)
                .map(|(hit, material)| self.ground_albedo(hit, Some(material as u8)))
                .collect())
        } else {
            Ok(hits.iter().map(|hit| self.ground_albedo(hit, None)).collect())
        }
    }

    fn ground_albedo(&self, hit: &Hit, material: Option<u8>) -> Vec3 {
        let scene_radius = self.camera.scene_radius;
        let aabb = self.surface.aabb;

        // Broad blotches, and a fine grain that is squashed along y to look like strata.
        let scaled = hit.position / scene_radius;
        let blotches = value_noise(scaled * 14.0) + 0.5 * value_noise(scaled * 47.0);
        let grain = value_noise(scaled * DVec3::new(130.0, 420.0, 130.0));

        // The altitude goes from 0 to 1 over the terrain in view. Land that is nearly flat stays near 0.
        let relief = aabb.size().y.max(0.1 * scene_radius);
        let altitude = ((hit.position.y - aabb.min.y) / relief) as f32 + 0.06 * blotches;
        let dryness = smoothstep(-0.6, 1.6, altitude + 0.55 * blotches);
        let grass = (GRASS * 0.82).lerp(DRY_GRASS, dryness);
        let snow_cover = smoothstep(0.86, 0.92, altitude);
        // Grass and snow give way to rock between slopes of 41° and 52°. The edges are those angles' cosines.
        let bare_rock = smoothstep(0.76, 0.62, hit.normal.y as f32 + 0.05 * grain);

        // A surface that ends within the view is an object, not land. With a box from the user, that is not known.
        let is_closed_shape = !self.surface.is_endless && self.context.preview.extent.is_none();
        let colour = match material {
            // The hit is on a side of the box, where the ground is cut open. Materials, if any, show there too.
            None if hit.is_on_cut => ROCK,
            None if is_closed_shape => CLAY,
            None => grass.lerp(SNOW, snow_cover).lerp(ROCK, bare_rock),
            Some(GRASS_MATERIAL) => grass.lerp(ROCK, bare_rock),
            Some(SNOW_MATERIAL) => SNOW.lerp(ROCK, bare_rock),
            Some(material) => palette::material(material),
        };
        let mottling = (1.0 + 0.12 * grain + 0.08 * blotches).min(1.1);
        srgb_to_linear(colour) * mottling
    }
}

/// Value noise from -1 to 1, on a lattice of unit cells.
pub fn value_noise(point: DVec3) -> f32 {
    let cell = point.floor().as_i64vec3();
    let eased = point.fract_gl().as_vec3().map(|fraction| smoothstep(0.0, 1.0, fraction));
    let weighted_corner = |corner: i64| {
        let offset = I64Vec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
        let hash = FxBuildHasher.hash_one(cell.wrapping_add(offset).to_array());
        let value = f32::from(hash as u16) / 32_768.0 - 1.0;
        let weight = (1.0 - (offset.as_vec3() - eased).abs()).element_product();
        value * weight
    };
    (0..8).map(weighted_corner).sum()
}
