//! What the rest of the crate may ask of a generator's back ends. Exports, streams, worlds and previews build on these.

use super::Generator;
use super::backend::BackendImpl;
use crate::cancel::CancelFlag;
use crate::cpu::DensityInstances;
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::program::StepId;
use crate::stats::Meter;
use glam::DVec3;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

impl Generator {
    /// Does a job on the back end in use. If the GPU fails and the back end is automatic, it is redone on the CPU.
    pub(crate) fn with_fallback<'a, T: Send>(
        &'a self,
        job: impl FnMut(&'a dyn BackendImpl) -> Result<T> + Send,
    ) -> Result<T> {
        self.backends.with_fallback(job)
    }

    /// Fails if the application has set the flag that cancels jobs. A long job asks before each batch.
    pub(crate) fn check_cancelled(&self) -> Result<()> {
        self.backends.options.cancel_flag.check()
    }

    /// A clone whose meshing fails with [`Error::Cancelled`] once a flag is set, on the CPU even in mid-batch.
    pub(crate) fn with_abandon_flag(&self, is_abandoned: Arc<AtomicBool>) -> Self {
        Self { abandon_flag: CancelFlag(Some(is_abandoned)), ..self.clone() }
    }

    /// Does some work so that its calls to rayon use the generator's threads.
    pub(crate) fn in_thread_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.backends.in_thread_pool(work)
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.in_thread_pool(rayon::current_num_threads)
    }

    pub(crate) fn meter(&self) -> &Meter {
        &self.backends.meter
    }

    /// Whether exact mode is on.
    pub(crate) fn is_exact(&self) -> bool {
        self.backends.options.exact
    }

    /// The CPU's plans for evaluating some roots and bounding the first, whatever the back end.
    pub(crate) fn density_on_cpu(&self, roots: &[StepId]) -> Result<Arc<DensityInstances>> {
        let (_, instances) = self.backends.cpu.density_plans(&self.graph, roots)?;
        Ok(instances)
    }

    /// Evaluates roots at points on the CPU, whatever the back end. Edits are not applied.
    pub(crate) fn sample_on_cpu(&self, roots: &[StepId], points: &[DVec3]) -> Result<Vec<f64>> {
        self.backends.cpu.sample(&self.graph, roots, points)
    }

    /// Which voxels of a chunk are solid, and of what, before any edits. It runs on the CPU.
    #[cfg(feature = "world")]
    pub(crate) fn generated_voxels(
        &self,
        key: &crate::grid::ChunkKey,
        layout: crate::grid::ChunkLayout,
        marked: crate::mesher::MaterialSet,
    ) -> Result<crate::mesher::Voxels> {
        let density = self.density_on_cpu(&self.mesh_roots()?)?;
        Ok(self.backends.cpu.with_builder(&density, layout, false, |builder| builder.voxels(key, marked)))
    }

    /// The GPU back end, while it is the one in use.
    #[cfg(feature = "gpu")]
    pub(crate) fn active_gpu(&self) -> Option<&super::gpu_backend::GpuBackend> {
        self.backends.active_gpu()
    }

    /// The device and the queue that the application gave in the options, if it did.
    #[cfg(feature = "gpu")]
    pub(crate) fn application_device(&self) -> Option<(crate::gpu::Device, crate::gpu::Queue)> {
        self.backends.options.device.clone()
    }
}
