//! Reads a graph's values directly, without a mesh: at points, throughout a box, and as gradients.

use super::Generator;
use super::probe::{Probe, central_differences, gradient_stencil};
use crate::edit::GroundSample;
use crate::error::{Error, Result, require};
use crate::grid::{Region, is_in_range};
use glam::{DVec3, IVec3, UVec3};

/// The most samples of a volume that are evaluated in one call to the back end.
const MAX_BATCH_POINTS: usize = 1 << 18;

/// The density at each sample of a box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The index of the first sample, which lies at this times the voxel size.
    pub first: IVec3,
    /// The number of samples along each axis.
    pub size: UVec3,
    /// The densities. x varies fastest, then z, then y.
    pub values: Vec<f32>,
}

impl Generator {
    /// Evaluates nodes at points. For each point in turn, it gives the components of each node.
    ///
    /// Only the reference back end gives more precision than an f32 holds.
    pub fn sample(&self, nodes: &[&str], points: &[DVec3]) -> Result<Vec<f64>> {
        let mut roots = Vec::new();
        for node in nodes {
            roots.extend(self.graph.node(node)?);
        }
        for point in points {
            require!(is_in_range(*point), "the point {point} is past the limit of 2^30 m from the origin");
        }
        if roots.is_empty() {
            return Ok(Vec::new());
        }
        self.with_fallback(|backend| backend.sample(&self.graph, &roots, points))
    }

    /// The density at the samples within a region.
    pub fn volume(&self, region: Region) -> Result<Volume> {
        let samples = region.samples()?;
        let mut values = Vec::new();
        if values.try_reserve_exact(samples.count()).is_err() {
            return Err(Error::Input("the volume does not fit in memory; ask for it in parts".into()));
        }
        for (_, points) in samples.point_batches(MAX_BATCH_POINTS) {
            let densities = self.sample(&["density"], &points)?;
            values.extend(densities.into_iter().map(|density| density as f32));
        }
        Ok(Volume { first: samples.first, size: samples.size, values })
    }

    /// A float node's gradient at each point, from central differences `step` metres to each side.
    pub fn gradients(&self, node: &str, points: &[DVec3], step: f64) -> Result<Vec<DVec3>> {
        require!(step > 0.0, "the step must be a positive number");
        self.graph.float_node(node)?;
        let stencils: Vec<DVec3> = points.iter().flat_map(|&point| gradient_stencil(point, step)).collect();
        let values = self.sample(&[node], &stencils)?;
        Ok(values.chunks(6).map(|stencil| central_differences(stencil) / (2.0 * step)).collect())
    }

    /// The density and the material at a point, with any edits. It runs on the CPU.
    pub(crate) fn ground_at(&self, point: DVec3) -> Result<GroundSample> {
        let probe = Probe::new(self)?;
        let strokes = probe.strokes_near(point, point)?;
        Ok(probe.sample(&[point], &strokes)?[0])
    }
}
