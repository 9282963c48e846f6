//! An open device, and the one place where its failures become errors.
//!
//! wgpu panics at any error that no *error scope* catches. So all work on the device runs inside [`guarded`].

use super::adapter::{Adapter, AdapterChoice, describe};
use super::module::Module;
use super::raster::PipelineCache;
use super::shader::ShaderInstance;
use crate::error::{Error, Result};
use crate::stats::Meter;
use crate::wgsl::Library;
use rayon::prelude::*;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};
use wgpu::ErrorFilter;

/// The size of the largest buffer that a job works in. It is WebGPU's default limit, even if the adapter allows more.
const MAX_WORKING_BUFFER_BYTES: u64 = 128 << 20;
/// The wait after which a device counts as lost. It is longer than any compile that is allowed.
pub const DEVICE_TIMEOUT: Duration = Duration::from_secs(300);
/// For this long, a wait for a device that is shared with the application polls it without pause. Most end within it.
const EAGER_POLLING: Duration = Duration::from_millis(1);
/// The pause between two polls after that.
const POLL_INTERVAL: Duration = Duration::from_micros(200);
/// The most arithmetic operations in one submission. A modest GPU does them well within a watchdog's 100 ms.
pub const MAX_SUBMISSION_COST: usize = 30_000_000_000;

/// A device and its queue, with what all jobs on them share.
pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub adapter: Adapter,
    /// Whether the device belongs to the application, which may be drawing with it.
    is_shared: bool,
    /// Whether shaders are compiled in exact mode.
    exact: bool,
    pub(super) meter: Meter,
    mesher: OnceLock<Module>,
    replayer: OnceLock<Module>,
    pub(super) copier: OnceLock<ShaderInstance>,
    submission_count: AtomicU64,
    pub(super) raster_pipelines: PipelineCache,
    /// Whether the driver ends long loops early, once a probe has found out.
    pub(super) caps_loops: OnceLock<bool>,
    /// A text to find in every shader, and the text to replace it with. Tests imitate a faulty driver this way.
    #[cfg(test)]
    fault: Option<[&'static str; 2]>,
}

/// Work that has been handed to the device.
pub struct Submission {
    index: wgpu::SubmissionIndex,
    /// How many submissions there have been, with this one.
    number: u64,
}

impl Gpu {
    /// Opens a device of landform's own.
    pub fn open(choice: AdapterChoice, exact: bool, meter: Meter) -> Result<Self> {
        let (adapter, description) = choice.find()?;
        let wanted_features =
            if meter.timing.times_stages { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("landform"),
            required_features: adapter.features() & wanted_features,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| Error::Device(error.to_string()))?;
        Self::new(device, queue, description, exact, meter)
    }

    /// Shares the application's device.
    pub fn adopt(
        device: wgpu::Device,
        queue: wgpu::Queue,
        choice: AdapterChoice,
        exact: bool,
        meter: Meter,
    ) -> Result<Self> {
        let adapter = describe(0, device.adapter_info(), &device.limits());
        if adapter.is_software && matches!(choice, AdapterChoice::Hardware) {
            return Err(Error::NoAdapter("the device is a software adapter".into()));
        }
        let gpu = Self::new(device, queue, adapter, exact, meter)?;
        Ok(Self { is_shared: true, ..gpu })
    }

    fn new(device: wgpu::Device, queue: wgpu::Queue, adapter: Adapter, exact: bool, meter: Meter) -> Result<Self> {
        if let Some(shortfall) = &adapter.shortfall {
            return Err(Error::Unsupported(shortfall.clone()));
        }
        Ok(Self {
            device,
            queue,
            adapter,
            is_shared: false,
            exact,
            meter,
            mesher: OnceLock::new(),
            replayer: OnceLock::new(),
            copier: OnceLock::new(),
            submission_count: AtomicU64::new(0),
            raster_pipelines: PipelineCache::default(),
            caps_loops: OnceLock::new(),
            #[cfg(test)]
            fault: None,
        })
    }

    /// The same device, with shaders of its own that are compiled in exact mode.
    pub fn in_exact_mode(&self) -> Self {
        Self {
            device: self.device.clone(),
            queue: self.queue.clone(),
            adapter: self.adapter.clone(),
            exact: true,
            meter: self.meter.clone(),
            mesher: OnceLock::new(),
            replayer: OnceLock::new(),
            copier: OnceLock::new(),
            submission_count: AtomicU64::new(0),
            raster_pipelines: PipelineCache::default(),
            caps_loops: self.caps_loops.clone(),
            ..*self
        }
    }

    #[cfg(test)]
    pub fn with_fault(self, fault: Option<[&'static str; 2]>) -> Self {
        Self { fault, ..self }
    }

    /// Compiles a library of shaders together with a transpiled graph, which is empty if the library needs none.
    pub(super) fn compile(&self, graph: &str, library: Library) -> Module {
        let source = [graph, &library.text(self.exact)].concat();
        Module::new(&self.device, &self.meter, library, self.with_any_fault(source))
    }

    /// A shader's text as it is, unless a test has asked for a fault in it.
    pub(super) fn with_any_fault(&self, source: String) -> String {
        #[cfg(test)]
        if let Some([right, wrong]) = self.fault {
            return source.replace(right, wrong);
        }
        source
    }

    /// The shaders that turn densities into meshes. They hold no graph, so all jobs share them.
    pub(super) fn mesher(&self) -> &Module {
        self.mesher.get_or_init(|| self.compile("", Library::Mesher))
    }

    /// The shaders that replay edits. They hold no graph, so all jobs share them.
    pub(super) fn replayer(&self) -> &Module {
        self.replayer.get_or_init(|| self.compile("", Library::Edits))
    }

    pub(super) fn max_working_buffer_bytes(&self) -> u64 {
        self.adapter.largest_binding.min(MAX_WORKING_BUFFER_BYTES)
    }

    /// Runs work inside [`guarded`].
    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        guarded(&self.device, work)
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    /// The device and its queue, as an application would hand them to a generator.
    pub fn device_and_queue(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.device, &self.queue)
    }

    /// Compiles some pipelines side by side, and counts the time once.
    pub(super) fn compile_each<T: Sync>(&self, pipelines: &[T], compile: impl Fn(&T) + Sync) -> Result<()> {
        if pipelines.is_empty() {
            return Ok(());
        }
        // GL has one context, and wgpu panics if a thread waits long for it.
        let max_task_length = if self.adapter.api == "gl" { pipelines.len() } else { 1 };
        // Error scopes belong to a thread, so each task needs its own.
        let compile_task = |task: &[T]| {
            self.guarded(|| {
                task.iter().for_each(&compile);
                Ok(())
            })
        };
        self.meter.compiling(|| pipelines.par_chunks(max_task_length).with_max_len(1).try_for_each(compile_task))
    }

    pub(super) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<Submission> {
        let commands = encoder.finish();
        let index = self.queue.submit([commands]).ok_or_else(device_lost)?;
        if self.meter.timing.isolates_host {
            self.block_on(&index)?;
        }
        Ok(Submission { index, number: self.submission_count.fetch_add(1, Ordering::Relaxed) + 1 })
    }

    /// Blocks until a submission has finished, and its buffers have been mapped.
    pub(super) fn wait(&self, submission: Submission) -> Result<()> {
        let is_latest = submission.number == self.submission_count.load(Ordering::Relaxed);
        let mut stats = self.meter.stats();
        stats.waits += 1;
        stats.idle_waits += u64::from(is_latest);
        drop(stats);
        self.block_on(&submission.index)
    }

    /// Blocks until the device has done all that was submitted. Only a benchmark needs to know when that is.
    pub fn finish(&self) -> Result<()> {
        self.guarded(|| self.block_on(&self.queue.submit([]).ok_or_else(device_lost)?))
    }

    fn block_on(&self, submission: &wgpu::SubmissionIndex) -> Result<()> {
        let started = Instant::now();
        // A blocking poll holds a lock that presenting a frame needs. On a shared device, polls return at once.
        let timeout = if self.is_shared { Duration::ZERO } else { DEVICE_TIMEOUT };
        loop {
            let request = wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(timeout) };
            // wgpu panics if the device is lost during a wait, and no error scope catches that.
            let status = catch_unwind(AssertUnwindSafe(|| self.device.poll(request))).map_err(|_| device_lost())?;
            match status {
                Ok(_) => break,
                Err(wgpu::PollError::Timeout) if started.elapsed() < EAGER_POLLING => std::thread::yield_now(),
                Err(wgpu::PollError::Timeout) if started.elapsed() < DEVICE_TIMEOUT => {
                    std::thread::sleep(POLL_INTERVAL);
                }
                Err(error) => return Err(Error::Device(error.to_string())),
            }
        }
        self.meter.stats().wait_time += started.elapsed();
        Ok(())
    }
}

pub fn device_lost() -> Error {
    Error::Device("the device was lost".into())
}

/// Runs work inside error scopes. An error of the device replaces the work's own result.
///
/// Scopes belong to a thread, so they do not cover calls that the work hands to another one.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
    let scopes = filters.map(|filter| device.push_error_scope(filter));
    let result = work();

    // Every scope must be popped, innermost first. So a lack of memory is reported before the errors that it caused.
    let mut first_error = None;
    for scope in scopes.into_iter().rev() {
        let error = pollster::block_on(scope.pop());
        first_error = first_error.or(error);
    }
    match first_error {
        Some(error) => Err(Error::Device(error.to_string().trim().into())),
        None => result,
    }
}
