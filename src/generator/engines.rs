//! Starts the back end that was asked for, and falls back to the CPU where that is allowed.

use super::engine::Engine;
use super::on_cpu::OnCpu;
#[cfg(feature = "gpu")]
use super::on_gpu::OnGpu;
use super::on_reference::OnReference;
use super::{Backend, Options};
use crate::error::{Error, Result, require};
use crate::simd::Target;
use crate::stats::{Meter, locked};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

const MOST_THREADS: usize = 4096;

pub struct Engines {
    pub options: Options,
    pub meter: Meter,
    pub cpu: Arc<OnCpu>,
    #[cfg(feature = "gpu")]
    pub gpu: Option<OnGpu>,
    /// It is cleared for good when the GPU fails, so that neighbours keep coming from one back end.
    uses_gpu: AtomicBool,
    threads: Option<rayon::ThreadPool>,
    pub warnings: Mutex<Vec<String>>,
}

impl Engines {
    pub fn start(options: Options) -> Result<Self> {
        let (meter, target) = (Meter::new(options.times_stages), Target { level: options.level, exact: options.exact });
        let pool = |count| {
            require!((1..=MOST_THREADS).contains(&count), "the threads must be from 1 to {MOST_THREADS}");
            rayon::ThreadPoolBuilder::new().num_threads(count).build().map_err(|error| Error::Input(error.to_string()))
        };
        let mut engines = Self {
            cpu: Arc::new(OnCpu::new(target, options.shortcuts, meter.clone())),
            #[cfg(feature = "gpu")]
            gpu: None,
            uses_gpu: AtomicBool::new(false),
            threads: options.threads.map(pool).transpose()?,
            warnings: Mutex::default(),
            options,
            meter,
        };
        let is_optional = engines.options.backend == Backend::Auto;
        if is_optional || engines.options.backend == Backend::Gpu {
            match engines.start_gpu() {
                Ok(()) => engines.uses_gpu = AtomicBool::new(true),
                Err(Error::NoAdapter(_)) if is_optional && engines.options.adapter.is_none() => {}
                Err(error @ (Error::Unsupported(_) | Error::Device(_))) if is_optional => {
                    engines.warn_of_fallback(&error)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(engines)
    }

    #[cfg(feature = "gpu")]
    fn start_gpu(&mut self) -> Result<()> {
        use crate::gpu::{Choice, Gpu};
        let unnamed = if self.options.backend == Backend::Auto { Choice::Hardware } else { Choice::Any };
        let choice = self.options.adapter.as_deref().map_or(unnamed, Choice::Named);
        let gpu = match self.options.device.clone() {
            Some((device, queue)) => Gpu::adopt(device, queue, choice, self.options.exact, self.meter.clone())?,
            None => Gpu::open(choice, self.options.exact, self.meter.clone())?,
        };
        #[cfg(test)]
        let gpu = gpu.with_fault(self.options.fault);
        let gpu = OnGpu::new(gpu, self.cpu.clone());
        if self.options.exact {
            super::self_test::check(&gpu, &*self.cpu)?;
        }
        self.gpu = Some(gpu);
        Ok(())
    }

    #[cfg(not(feature = "gpu"))]
    fn start_gpu(&mut self) -> Result<()> {
        Err(Error::NoAdapter("there is no adapter: this build lacks the `gpu` feature".into()))
    }

    pub fn backend(&self) -> Backend {
        match self.options.backend {
            Backend::Reference => Backend::Reference,
            _ if self.uses_gpu.load(Ordering::Relaxed) => Backend::Gpu,
            _ => Backend::Cpu,
        }
    }

    pub fn current(&self) -> &dyn Engine {
        #[cfg(feature = "gpu")]
        if let (Backend::Gpu, Some(gpu)) = (self.backend(), &self.gpu) {
            return gpu;
        }
        if self.backend() == Backend::Reference { &OnReference } else { &*self.cpu }
    }

    fn warn_of_fallback(&self, error: &Error) {
        locked(&self.warnings).push(format!("{error}; using the CPU"));
    }

    /// Whether the job that gave this error would now run on the CPU.
    pub fn falls_back(&self, error: &Error) -> bool {
        let falls_back =
            self.options.backend == Backend::Auto && matches!(error, Error::Unsupported(_) | Error::Device(_));
        if falls_back && self.uses_gpu.swap(false, Ordering::Relaxed) {
            self.warn_of_fallback(error);
        }
        falls_back
    }

    /// Runs a job, and runs it again on the CPU if the GPU fails and that is allowed.
    pub fn attempt<'a, T: Send>(&'a self, mut job: impl FnMut(&'a dyn Engine) -> Result<T> + Send) -> Result<T> {
        self.on_threads(|| {
            job(self.current()).or_else(|error| if self.falls_back(&error) { job(self.current()) } else { Err(error) })
        })
    }

    pub fn on_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.threads {
            Some(threads) => threads.install(work),
            None => work(),
        }
    }
}
