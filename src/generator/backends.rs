//! Starts the back end that was asked for, and falls back from the GPU to the CPU where that is allowed.
//!
//! Only [`Backend::Auto`] may fall back. Once it has, it stays on the CPU: the two differ in the last bit outside exact
//! mode, so neighbouring chunks should come from one of them.

use super::backend::BackendImpl;
use super::cpu_backend::CpuBackend;
#[cfg(feature = "gpu")]
use super::gpu_backend::GpuBackend;
use super::map_nodes::MapStore;
use super::options::{Backend, Options};
use super::reference_backend::ReferenceBackend;
use crate::error::{Error, Result, require};
use crate::stats::Meter;
use crate::sync::lock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

const MAX_THREADS: usize = 4096;

/// The state that a generator shares with its clones.
pub struct Backends {
    pub options: Options,
    pub meter: Meter,
    pub maps: Arc<MapStore>,
    /// It is always there, since the GPU back end and a world's queries use it too.
    pub cpu: Arc<CpuBackend>,
    /// The CPU in exact mode, for results that must not depend on the options or the machine.
    pub exact_cpu: Arc<CpuBackend>,
    #[cfg(feature = "gpu")]
    gpu: Option<GpuBackend>,
    reference: ReferenceBackend,
    /// Set while jobs go to the GPU. A fallback clears it for good.
    uses_gpu: AtomicBool,
    /// The generator's own threads. Without them it uses rayon's current pool.
    thread_pool: Option<Arc<rayon::ThreadPool>>,
    /// The reasons for a fallback that the user has not yet taken.
    warnings: Mutex<Vec<String>>,
}

impl Backends {
    pub fn start(options: Options) -> Result<Self> {
        let meter = Meter::new(options.timing);
        let maps = Arc::new(MapStore::new(&options, meter.clone()));
        let start_cpu = |exact| Arc::new(CpuBackend::new(&options, exact, maps.clone(), meter.clone()));
        let exact_cpu = start_cpu(true);
        let mut backends = Self {
            cpu: if options.exact { exact_cpu.clone() } else { start_cpu(false) },
            exact_cpu,
            #[cfg(feature = "gpu")]
            gpu: None,
            reference: ReferenceBackend { maps: maps.clone(), cancel_flag: options.cancel_flag.clone() },
            maps,
            uses_gpu: AtomicBool::new(false),
            thread_pool: options.threads.map(start_thread_pool).transpose()?.map(Arc::new),
            warnings: Mutex::default(),
            options,
            meter,
        };

        let may_fall_back = backends.options.backend == Backend::Auto;
        if may_fall_back || backends.options.backend == Backend::Gpu {
            match backends.start_gpu() {
                Ok(()) => backends.uses_gpu = AtomicBool::new(true),
                // Having no GPU is normal, unless the user named one.
                Err(Error::NoAdapter(_)) if may_fall_back && backends.options.adapter.is_none() => {}
                Err(error) if may_fall_back && error.is_gpu_failure() => backends.warn_of_fallback(&error),
                Err(error) => return Err(error),
            }
        }
        Ok(backends)
    }

    /// A set that has no GPU, and shares all else with this one.
    pub fn without_gpu(&self) -> Self {
        Self {
            options: self.options.clone().backend(Backend::Cpu),
            meter: self.meter.clone(),
            maps: self.maps.clone(),
            cpu: self.cpu.clone(),
            exact_cpu: self.exact_cpu.clone(),
            #[cfg(feature = "gpu")]
            gpu: None,
            reference: self.reference.clone(),
            uses_gpu: AtomicBool::new(false),
            thread_pool: self.thread_pool.clone(),
            warnings: Mutex::default(),
        }
    }

    #[cfg(feature = "gpu")]
    fn start_gpu(&mut self) -> Result<()> {
        use crate::gpu::{AdapterChoice, Gpu};

        let choice = match &self.options.adapter {
            Some(name) => AdapterChoice::Named(name),
            // A software adapter is slower than the CPU back end.
            None if self.options.backend == Backend::Auto => AdapterChoice::Hardware,
            None => AdapterChoice::Any,
        };
        let gpu = match self.options.device.clone() {
            Some((device, queue)) => Gpu::adopt(device, queue, choice, self.options.exact, self.meter.clone())?,
            None => Gpu::open(choice, self.options.exact, self.meter.clone())?,
        };
        #[cfg(test)]
        let gpu = gpu.with_fault(self.options.fault);
        let backend = GpuBackend::new(gpu, self.cpu.clone());
        if self.options.exact {
            super::self_test::check(&backend, &*self.cpu)?;
        }
        self.maps.runner.offer(&backend.gpu);
        self.gpu = Some(backend);
        Ok(())
    }

    #[cfg(not(feature = "gpu"))]
    fn start_gpu(&mut self) -> Result<()> {
        Err(Error::NoAdapter("there is no adapter: this build lacks the `gpu` feature".into()))
    }

    /// The back end that the next job will use.
    pub fn backend(&self) -> Backend {
        if self.options.backend == Backend::Reference {
            Backend::Reference
        } else if self.uses_gpu.load(Ordering::Relaxed) {
            Backend::Gpu
        } else {
            Backend::Cpu
        }
    }

    /// The GPU back end, while it is the one in use.
    #[cfg(feature = "gpu")]
    pub fn active_gpu(&self) -> Option<&GpuBackend> {
        self.gpu.as_ref().filter(|_| self.backend() == Backend::Gpu)
    }

    fn active(&self) -> &dyn BackendImpl {
        #[cfg(feature = "gpu")]
        if let Some(gpu) = self.active_gpu() {
            return gpu;
        }
        if self.backend() == Backend::Reference { &self.reference } else { &*self.cpu }
    }

    /// Switches to the CPU if this error allows it. It returns whether the failed job is worth trying again.
    pub fn fall_back_after(&self, error: &Error) -> bool {
        if self.options.backend != Backend::Auto || !error.is_gpu_failure() {
            return false;
        }
        let was_on_gpu = self.uses_gpu.swap(false, Ordering::Relaxed);
        if was_on_gpu {
            self.warn_of_fallback(error);
        }
        true
    }

    fn warn_of_fallback(&self, error: &Error) {
        lock(&self.warnings).push(format!("{error}; using the CPU"));
    }

    pub fn take_warnings(&self) -> Vec<String> {
        #[cfg(feature = "gpu")]
        lock(&self.warnings).extend(self.maps.runner.take_warnings());
        std::mem::take(&mut lock(&self.warnings))
    }

    /// Does a job on the active back end, and once more on the CPU if it causes a fallback.
    pub fn with_fallback<'a, T: Send>(
        &'a self,
        mut job: impl FnMut(&'a dyn BackendImpl) -> Result<T> + Send,
    ) -> Result<T> {
        self.in_thread_pool(|| match job(self.active()) {
            Err(error) if self.fall_back_after(&error) => job(self.active()),
            result => result,
        })
    }

    pub fn in_thread_pool<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.thread_pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

fn start_thread_pool(threads: usize) -> Result<rayon::ThreadPool> {
    require!((1..=MAX_THREADS).contains(&threads), "the threads must be from 1 to {MAX_THREADS}");
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(|error| Error::Input(error.to_string()))
}
