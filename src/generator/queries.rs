//! The field itself, without a mesh.

use super::Generator;
use super::raycast::Probe;
use crate::error::{Error, Result, require};
use crate::grid::Region;
use glam::{DVec3, IVec3, UVec3};

const VOLUME_POINTS_AT_A_TIME: usize = 1 << 18;

/// The density at each sample of a box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The lattice index of the first sample, which lies at this times the voxel size.
    pub first: IVec3,
    /// Samples along each axis.
    pub size: UVec3,
    /// x varies fastest, then z, then y.
    pub values: Vec<f32>,
}

impl Generator {
    /// The density at the samples within a region.
    pub fn volume(&self, region: Region) -> Result<Volume> {
        let (samples, mut values) = (region.samples()?, Vec::new());
        let too_large = |_| Error::Input("the volume does not fit in memory; ask for it in parts".into());
        values.try_reserve_exact(samples.count()).map_err(too_large)?;
        for (_, points) in samples.in_shares(VOLUME_POINTS_AT_A_TIME) {
            values.extend(self.sample(&["density"], &points)?.into_iter().map(|value| value as f32));
        }
        Ok(Volume { first: samples.first, size: samples.size, values })
    }

    /// A float node's gradient at each point, from central differences `step` metres to each side.
    pub fn gradients(&self, node: &str, points: &[DVec3], step: f64) -> Result<Vec<DVec3>> {
        require!(step > 0.0, "the step must be a positive number");
        self.graph.float_node(node)?;
        let around: Vec<DVec3> = points.iter().flat_map(|&point| sides(point, step)).collect();
        Ok(self.sample(&[node], &around)?.chunks(6).map(|values| differences(values) / (2.0 * step)).collect())
    }

    /// The density and the material at a point, with any edits. It runs on the CPU.
    pub(crate) fn ground_at(&self, point: DVec3) -> Result<(f64, u8)> {
        let probe = Probe::new(self)?;
        let strokes = probe.strokes_near(point, point)?;
        Ok(probe.sample(&[point], &strokes)?[0])
    }
}

/// A step back and a step on, along each axis in turn.
pub fn sides(point: DVec3, step: f64) -> [DVec3; 6] {
    std::array::from_fn(|nth| point + DVec3::AXES[nth / 2] * [-step, step][nth % 2])
}

pub fn differences(values: &[f64]) -> DVec3 {
    DVec3::from([0, 2, 4].map(|back| values[back + 1] - values[back]))
}
