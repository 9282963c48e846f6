//! Reads a graph's colours and water at points, for maps, pictures and the water's mesh. Vertices get theirs from the
//! back ends, by the same rules.

use super::Generator;
use super::backend::BackendImpl;
use crate::color::Rgb;
use crate::edit::GroundSample;
use crate::error::Result;
use crate::graph::{Water, WaterShape};
use glam::DVec3;

/// How far under a point of the surface an edit's material is looked for, in voxels.
const PAINT_DEPTH: f64 = 1.0 / 16.0;

/// The water's surface at, over or under one point.
#[derive(Clone, Copy)]
pub struct WaterSample {
    /// Its height, or its radius.
    pub level: f64,
    /// Whether it lies in the air there, and so can be seen.
    pub is_wet: bool,
}

impl Generator {
    /// The colour of the ground at points on its surface: `surface.color`, or else the material's.
    pub(crate) fn colors_at(&self, backend: &dyn BackendImpl, points: &[DVec3]) -> Result<Vec<Rgb>> {
        let graph = &self.graph;
        let mut colors: Vec<Rgb> = if let Some(roots) = graph.surface().color {
            let bytes = backend.sample(graph, &roots, points)?;
            bytes.as_chunks().0.iter().map(|color: &[f64; 3]| color.map(|byte| byte as u8)).collect()
        } else if let Some(material) = graph.surface().material.or(graph.material()) {
            let materials = backend.sample(graph, &[material], points)?;
            materials.into_iter().map(|material| graph.material_color(material as u8)).collect()
        } else {
            vec![graph.material_color(0); points.len()]
        };

        if let Some(edits) = &self.edits {
            // Rounding may put a point of an added surface just outside its brush.
            let below: Vec<DVec3> = points.iter().map(|point| point - DVec3::Y * PAINT_DEPTH * edits.voxel).collect();
            let painted = self.painted_materials(points)?.into_iter().zip(self.painted_materials(&below)?);
            for (color, (at_point, under_point)) in colors.iter_mut().zip(painted) {
                if let Some(material) = at_point.or(under_point)
                    && (graph.surface().color.is_none() || graph.palette().is_chosen(material))
                {
                    *color = graph.material_color(material);
                }
            }
        }
        Ok(colors)
    }

    /// Samples the water at points on its surface. It runs on the CPU, in exact mode if the generator is.
    pub(crate) fn water_at(&self, water: Water, points: &[DVec3]) -> Result<Vec<WaterSample>> {
        let values = self.sample_on_cpu(&[water.level, water.clearance], points)?;
        let (rows, _) = values.as_chunks();
        let mut ground: Vec<GroundSample> =
            rows.iter().map(|&[_, clearance]| GroundSample { density: clearance, material: 0 }).collect();
        // A sea fills what is dug below it. Off its shores a lake's level means nothing, so a hole stays dry.
        if water.shape != WaterShape::Varying {
            self.edit_samples(points, &mut ground)?;
        }
        let samples = rows.iter().zip(ground);
        Ok(samples.map(|(&[level, _], ground)| WaterSample { level, is_wet: ground.density > 0.0 }).collect())
    }
}
