//! Reads a graph's values directly, without a mesh: at points, throughout a box, and as gradients.

use super::Generator;
use super::cpu_backend::CpuBackend;
use super::gradient::{central_differences, gradient_stencil};
use super::options::Backend;
use crate::edit::GroundSample;
use crate::error::{Error, Result, require};
use crate::grid::{Region, SampleBox, is_in_range};
use glam::{DVec3, IVec3, UVec3};

/// The most samples of a volume that are evaluated in one call to the back end.
const MAX_BATCH_POINTS: usize = 1 << 18;

/// The density and the material at each sample of a box.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// The index of the first sample, which lies at this times the voxel size.
    pub first: IVec3,
    /// The number of samples along each axis.
    pub size: UVec3,
    /// The densities. x varies fastest, then z, then y.
    pub values: Vec<f32>,
    /// The materials, in the same order. A sample in the air has one too.
    pub materials: Vec<u8>,
}

impl Volume {
    fn zeroed(samples: &SampleBox) -> Result<Self> {
        let too_large = |()| Error::Input("the volume does not fit in memory; ask for it in parts".into());
        let values = bytemuck::try_zeroed_vec(samples.count()).map_err(too_large)?;
        let materials = bytemuck::try_zeroed_vec(samples.count()).map_err(too_large)?;
        Ok(Self { first: samples.first, size: samples.size, values, materials })
    }

    /// The position in `values` of the sample with an index, which must lie in the box.
    #[cfg(feature = "world")]
    #[inline]
    pub(crate) fn position_of(&self, sample: IVec3) -> usize {
        let offset = (sample - self.first).as_usizevec3();
        offset.x + self.size.x as usize * (offset.z + self.size.z as usize * offset.y)
    }
}

impl Generator {
    /// Evaluates nodes at points. For each point in turn, it gives the components of each node.
    ///
    /// Only the reference back end gives more precision than an f32 holds.
    pub fn sample(&self, nodes: &[&str], points: &[DVec3]) -> Result<Vec<f64>> {
        let mut roots = Vec::new();
        let mut effects = Vec::new();
        for &node in nodes {
            let effect = match node {
                "density" if self.edits.is_some() => EditEffect::Density,
                "material" if self.edits.is_some() => EditEffect::Material,
                _ => EditEffect::Unedited,
            };
            // A world has materials even if its graph has none. Any root can hold their place.
            let stands_in = effect == EditEffect::Material && self.graph.material().is_none();
            roots.extend(self.graph.node(if stands_in { "density" } else { node })?);
            effects.resize(roots.len(), effect);
        }
        for point in points {
            require!(is_in_range(*point), "the point {point} is past the limit of 2^30 m from the origin");
        }
        if roots.is_empty() {
            return Ok(Vec::new());
        }

        let mut values = self.with_fallback(|backend| backend.sample(&self.graph, &roots, points))?;
        for (index, &effect) in effects.iter().enumerate() {
            match effect {
                EditEffect::Density => self.edit_densities(points, &mut values, index)?,
                EditEffect::Material => {
                    let has_own = self.graph.material().is_some();
                    for (row, painted) in values.chunks_mut(roots.len()).zip(self.painted_materials(points)?) {
                        row[index] = painted.map_or(if has_own { row[index] } else { 0.0 }, f64::from);
                    }
                }
                EditEffect::Unedited => {}
            }
        }
        Ok(values)
    }

    /// The density and the material at the samples within a region.
    pub fn volume(&self, region: Region) -> Result<Volume> {
        #[cfg(feature = "world")]
        if let Some(edits) = &self.edits {
            self.check_voxel(region.layout()?)?;
            let mut volume = self.unedited_volume(region)?;
            self.edit_volume(edits, &mut volume)?;
            return Ok(volume);
        }
        self.unedited_volume(region)
    }

    fn unedited_volume(&self, region: Region) -> Result<Volume> {
        let samples = region.samples()?;
        if self.backend() == Backend::Cpu {
            return self.volume_on_cpu(&self.backends.cpu, &samples);
        }
        let roots = self.mesh_roots()?;
        let mut volume = Volume::zeroed(&samples)?;
        for (first, points) in samples.point_batches(MAX_BATCH_POINTS) {
            let outputs = self.with_fallback(|backend| backend.sample(&self.graph, &roots, &points))?;
            for (index, row) in (first..).zip(outputs.chunks(roots.len())) {
                volume.values[index] = row[0] as f32;
                volume.materials[index] = row.get(1).map_or(0, |&material| material as u8);
            }
        }
        Ok(volume)
    }

    /// The same on the CPU in exact mode, so that it has the same bits on every machine.
    #[cfg(feature = "world")]
    pub(crate) fn exact_volume(&self, samples: &SampleBox) -> Result<Volume> {
        self.volume_on_cpu(&self.backends.exact_cpu, samples)
    }

    fn volume_on_cpu(&self, cpu: &CpuBackend, samples: &SampleBox) -> Result<Volume> {
        let roots = self.mesh_roots()?;
        let mut volume = Volume::zeroed(samples)?;
        if samples.count() > 0 {
            self.in_thread_pool(|| cpu.fill_volume(&self.graph, &roots, samples, &mut volume))?;
        }
        Ok(volume)
    }

    /// A float node's gradient at each point, from central differences `step` metres to each side.
    pub fn gradients(&self, node: &str, points: &[DVec3], step: f64) -> Result<Vec<DVec3>> {
        require!(step > 0.0, "the step must be a positive number");
        self.graph.float_node(node)?;
        let stencils: Vec<DVec3> = points.iter().flat_map(|&point| gradient_stencil(point, step)).collect();
        let values = self.sample(&[node], &stencils)?;
        Ok(values.as_chunks().0.iter().map(|&stencil| central_differences(stencil) / (2.0 * step)).collect())
    }

    /// The density and the material at a point, before any edits. It runs on the CPU.
    pub(crate) fn unedited_ground_at(&self, point: DVec3) -> Result<GroundSample> {
        let values = self.sample_on_cpu(&self.mesh_roots()?, &[point])?;
        Ok(GroundSample { density: values[0], material: values.get(1).map_or(0, |&material| material as u16) })
    }
}

/// What a world's edits do to one of the values that are sampled at each point.
#[derive(Clone, Copy, PartialEq)]
enum EditEffect {
    Density,
    Material,
    Unedited,
}
