//! Chooses the back end that runs the passes of a map node. All give the same bits.

use super::options::Options;
use crate::error::Result;
use crate::raster::{CpuPasses, Job, Progress, Raster};

pub struct RasterRunner {
    instruction_set: fearless_simd::Level,
}

impl RasterRunner {
    pub fn new(options: &Options) -> Self {
        Self { instruction_set: options.instruction_set }
    }

    /// A job's outputs. It is called for one job at a time, within a thread pool that does nothing else.
    pub fn run(&self, job: Job, progress: Progress) -> Result<Vec<Raster>> {
        job.run(&CpuPasses::new(self.instruction_set), progress)
    }
}
