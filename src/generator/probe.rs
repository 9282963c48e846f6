//! Reads the ground at a few points, with a world's edits applied. Rays and single voxels use it.
//!
//! It always runs on the CPU, where a handful of points costs far less than a round trip to a GPU. A *stroke* is the
//! shape and the effect of one edit. Strokes are measured in voxels, and points here in metres.

use super::Generator;
use crate::constants::EDIT_REACH;
use crate::edit::{Edits, GroundSample, Stroke};
use crate::error::Result;
use crate::grid::Aabb;
use crate::program::StepId;
use glam::DVec3;

pub struct Probe<'a> {
    generator: &'a Generator,
    /// The density, and then the material if the graph has one.
    roots: Vec<StepId>,
    pub edits: Option<&'a Edits>,
    /// The world's voxel size in metres, or 1 if there is no world.
    pub voxel: f64,
}

impl<'a> Probe<'a> {
    pub fn new(generator: &'a Generator) -> Result<Self> {
        let roots = generator.mesh_roots()?;
        let edits = generator.edits.as_ref();
        let voxel = edits.map_or(1.0, |edits| edits.voxel);
        Ok(Self { generator, roots, edits, voxel })
    }

    /// The strokes that may change the ground within the box between two points, oldest first.
    pub fn strokes_near(&self, a: DVec3, b: DVec3) -> Result<Vec<Stroke>> {
        let Some(edits) = self.edits else { return Ok(Vec::new()) };
        edits.strokes(Aabb::from_corners(a / self.voxel, b / self.voxel).expanded(EDIT_REACH.into()))
    }

    /// Evaluates the graph at each point, and applies the strokes to the result.
    pub fn sample(&self, points: &[DVec3], strokes: &[Stroke]) -> Result<Vec<GroundSample>> {
        let values = self.generator.sample_on_cpu(&self.roots, points)?;
        let mut samples = Vec::with_capacity(points.len());
        for (values, point) in values.chunks(self.roots.len()).zip(points) {
            let material = values.get(1).map_or(0, |&material| material as u16);
            samples.push(self.edit(GroundSample { density: values[0], material }, *point, strokes));
        }
        Ok(samples)
    }

    /// Applies strokes to the sample that the graph gives at a point.
    pub fn edit(&self, mut sample: GroundSample, point: DVec3, strokes: &[Stroke]) -> GroundSample {
        for stroke in strokes {
            stroke.apply(&mut sample, point / self.voxel, EDIT_REACH.into(), self.voxel);
        }
        sample
    }

    /// A vector along the density's gradient, from samples `step` metres to each side. It is not normalized.
    pub fn gradient_direction(&self, point: DVec3, step: f64) -> Result<DVec3> {
        let strokes = self.strokes_near(point, point)?;
        let samples = self.sample(&gradient_stencil(point, step), &strokes)?;
        let densities: Vec<f64> = samples.iter().map(|sample| sample.density).collect();
        Ok(central_differences(&densities))
    }
}

/// The six points around `point` that [`central_differences`] needs: -x, +x, -y, +y, -z and +z.
pub fn gradient_stencil(point: DVec3, step: f64) -> [DVec3; 6] {
    std::array::from_fn(|index| {
        let axis = DVec3::AXES[index / 2];
        let signed_step = if index % 2 == 0 { -step } else { step };
        point + axis * signed_step
    })
}

/// How much the value rises along each axis, from the values at the points of a [`gradient_stencil`].
pub fn central_differences(values: &[f64]) -> DVec3 {
    DVec3::new(values[1] - values[0], values[3] - values[2], values[5] - values[4])
}
