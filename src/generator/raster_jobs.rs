//! Chooses the back end that runs the passes of a map node.
//!
//! All give the same bits, so the choice only affects the time. That is why a map may fall back to the CPU even when the
//! user asked for the GPU. A warning then says so.

use super::options::Options;
use crate::error::Result;
use crate::raster::{CpuPasses, Job, Progress, Raster};
#[cfg(feature = "gpu")]
use {
    super::options::Backend,
    crate::error::Error,
    crate::gpu::Gpu,
    crate::raster::MIN_SAMPLES_FOR_GPU,
    crate::sync::lock,
    std::sync::{Arc, Mutex, OnceLock},
};

pub struct RasterRunner {
    options: Options,
    #[cfg(feature = "gpu")]
    gpu: OnceLock<Arc<Gpu>>,
    /// Whether the GPU passed exact mode's self-test, once a map has needed it.
    #[cfg(feature = "gpu")]
    is_gpu_exact: OnceLock<bool>,
    #[cfg(feature = "gpu")]
    warnings: Mutex<Vec<String>>,
}

impl RasterRunner {
    pub fn new(options: &Options) -> Self {
        Self {
            options: options.clone(),
            #[cfg(feature = "gpu")]
            gpu: OnceLock::new(),
            #[cfg(feature = "gpu")]
            is_gpu_exact: OnceLock::new(),
            #[cfg(feature = "gpu")]
            warnings: Mutex::default(),
        }
    }

    /// A job's outputs. It is called for one job at a time, within a thread pool that does nothing else.
    pub fn run(&self, job: Job, progress: Progress) -> Result<Vec<Raster>> {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = self.gpu_for(&job) {
            match gpu.run_raster_job(&job, progress) {
                Err(error) if error.is_gpu_failure() => self.warn(&error),
                result => return result,
            }
        }
        job.run(&CpuPasses::new(self.options.instruction_set), progress)
    }
}

#[cfg(feature = "gpu")]
impl RasterRunner {
    /// Lets jobs use the generator's device.
    pub fn offer(&self, gpu: &Arc<Gpu>) {
        self.gpu.get_or_init(|| gpu.clone());
    }

    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.warnings))
    }

    fn gpu_for(&self, job: &Job) -> Option<&Gpu> {
        let gpu = self.gpu.get()?;
        let is_asked_for = self.options.backend == Backend::Gpu || self.options.adapter.is_some();
        let is_worthwhile = is_asked_for || job.input.values.len() >= MIN_SAMPLES_FOR_GPU;
        if !job.operation.has_passes() || !is_worthwhile {
            return None;
        }
        // In exact mode, the device was tested when it was opened.
        let is_exact = *self.is_gpu_exact.get_or_init(|| self.options.exact || self.passes_self_test(gpu));
        is_exact.then_some(gpu)
    }

    /// Tests a device, and warns if it fails.
    fn passes_self_test(&self, gpu: &Gpu) -> bool {
        let result = super::self_test::check_device(gpu);
        if let Err(error) = &result {
            self.warn(error);
        }
        result.is_ok()
    }

    fn warn(&self, error: &Error) {
        lock(&self.warnings).push(format!("{error}; computing maps on the CPU, with the same result"));
    }
}
