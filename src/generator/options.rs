//! The settings of a generator: its back end, its threads and its arithmetic.

use super::map_nodes::{MapProgress, ProgressCallback};
use crate::cancel::CancelFlag;
use crate::cpu::Optimizations;
use crate::stats::Timing;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

/// What evaluates a graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Backend {
    /// A hardware GPU if there is one that can run the job, and else the CPU
    #[default]
    Auto,
    /// Any wgpu adapter, software too, and never a quiet switch
    Gpu,
    /// SIMD on all cores
    Cpu,
    /// Plain f64, which defines the world
    Reference,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Settings for a [`Generator`](super::Generator).
///
/// ```
/// let options = landform::Options::default().backend(landform::Backend::Cpu).exact(true);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Options {
    pub(crate) backend: Backend,
    /// An adapter's index, or a part of its name.
    pub(crate) adapter: Option<String>,
    #[cfg(feature = "gpu")]
    pub(crate) device: Option<(crate::gpu::Device, crate::gpu::Queue)>,
    pub(crate) threads: Option<usize>,
    pub(crate) exact: bool,
    pub(crate) timing: Timing,
    pub(crate) map_progress: Option<ProgressCallback>,
    pub(crate) cancel_flag: CancelFlag,
    /// All are on, except in the benchmark and the tests that measure or check them.
    pub(crate) optimizations: Optimizations,
    /// The best that this CPU has, except in tests.
    pub(crate) instruction_set: fearless_simd::Level,
    /// Text to replace in every shader, and its replacement. Tests use it to imitate a faulty driver.
    #[cfg(all(test, feature = "gpu"))]
    pub(crate) fault: Option<[&'static str; 2]>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            backend: Backend::Auto,
            adapter: None,
            #[cfg(feature = "gpu")]
            device: None,
            threads: None,
            exact: false,
            timing: Timing::default(),
            map_progress: None,
            cancel_flag: CancelFlag::default(),
            optimizations: Optimizations { culling: true, hoisting: true },
            instruction_set: fearless_simd::Level::new(),
            #[cfg(all(test, feature = "gpu"))]
            fault: None,
        }
    }
}

impl Options {
    /// Picks the back end.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Picks an adapter by its index or part of its name. The automatic back end then takes it even if it is software.
    pub fn adapter(self, text: impl Into<String>) -> Self {
        Self { adapter: Some(text.into()), ..self }
    }

    /// Works on the application's own device. The automatic back end still takes the CPU if the device is software, or
    /// if its limits are too low.
    #[cfg(feature = "gpu")]
    pub fn device(self, device: &crate::gpu::Device, queue: &crate::gpu::Queue) -> Self {
        Self { device: Some((device.clone(), queue.clone())), ..self }
    }

    /// Gives the generator threads of its own. Without this it uses rayon's current pool.
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Asks for the same bits on every GPU and CPU. An adapter is then tested before it is used.
    pub fn exact(self, exact: bool) -> Self {
        Self { exact, ..self }
    }

    /// Sets a function that is called, again and again, while a map node such as `erode` is computed.
    ///
    /// If it returns `Break`, the job that needed the map fails with [`Error::Cancelled`](crate::Error::Cancelled). It
    /// runs on one of the generator's threads, and must not start another job there.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let options = landform::Options::default().map_progress(|progress| {
    ///     println!("{}: {:.0}%", progress.node, 100.0 * progress.fraction);
    ///     ControlFlow::Continue(())
    /// });
    /// ```
    pub fn map_progress(self, callback: impl Fn(MapProgress) -> ControlFlow<()> + Send + Sync + 'static) -> Self {
        Self { map_progress: Some(ProgressCallback(Arc::new(callback))), ..self }
    }

    /// Lets another thread stop the generator's work. While the flag is set, its jobs fail with
    /// [`Error::Cancelled`](crate::Error::Cancelled) at their next batch, and leave no half-written file.
    pub fn cancel_flag(self, flag: Arc<AtomicBool>) -> Self {
        Self { cancel_flag: CancelFlag(Some(flag)), ..self }
    }

    /// Fills [`Stats::stages`](crate::Stats::stages), at a small cost.
    pub fn time_stages(mut self, times_stages: bool) -> Self {
        self.timing.times_stages = times_stages;
        self
    }
}
