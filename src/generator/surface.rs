//! Reads a graph's colours and water at points, for maps, pictures and the water's mesh. Vertices get theirs from the
//! back ends, by the same rules.

use super::Generator;
use super::backend::BackendImpl;
use super::probe::Probe;
use crate::color::Rgb;
use crate::edit::GroundSample;
use crate::error::Result;
use crate::graph::{Water, WaterShape};
use glam::DVec3;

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
        if let Some(roots) = graph.surface().color {
            let bytes = backend.sample(graph, &roots, points)?;
            return Ok(bytes.as_chunks().0.iter().map(|color: &[f64; 3]| color.map(|byte| byte as u8)).collect());
        }
        let materials = match graph.surface().material.or(graph.material()) {
            Some(material) => backend.sample(graph, &[material], points)?,
            None => vec![0.0; points.len()],
        };
        Ok(materials.into_iter().map(|material| graph.material_color(material as u8)).collect())
    }

    /// Samples the water at points on its surface. It runs on the CPU, in exact mode if the generator is.
    pub(crate) fn water_at(&self, water: Water, points: &[DVec3]) -> Result<Vec<WaterSample>> {
        let values = self.sample_on_cpu(&[water.level, water.clearance], points)?;
        let probe = Probe::new(self)?;
        let mut samples = Vec::with_capacity(points.len());
        for (&[level, clearance], &point) in values.as_chunks().0.iter().zip(points) {
            // A sea fills what is dug below it. Off its shores a lake's level means nothing, so a hole stays dry.
            let strokes =
                if water.shape == WaterShape::Varying { Vec::new() } else { probe.strokes_near(point, point)? };
            let ground = probe.edit(GroundSample { density: clearance, material: 0 }, point, &strokes);
            samples.push(WaterSample { level, is_wet: ground.density > 0.0 });
        }
        Ok(samples)
    }
}
