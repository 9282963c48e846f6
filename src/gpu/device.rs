//! An open device, and the one place where its failures become errors.
//!
//! wgpu panics at any error that no *error scope* catches. So all work on the device runs inside [`guarded`].

use super::adapter::{Adapter, AdapterChoice, describe};
use super::module::Module;
use super::raster::PipelineCache;
use crate::error::{Error, Result};
use crate::stats::Meter;
use crate::wgsl::Library;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};
use wgpu::ErrorFilter;

/// The size of the largest buffer that a job works in. It is WebGPU's default limit, even if the adapter allows more.
const MAX_WORKING_BUFFER_BYTES: u64 = 128 << 20;
/// The wait after which a device counts as lost. It is longer than any compile that is allowed.
pub const DEVICE_TIMEOUT: Duration = Duration::from_secs(300);
/// The pause between two polls of a device that is shared with the application.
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
    editor: OnceLock<Module>,
    pub(super) raster_pipelines: PipelineCache,
    /// Whether the driver ends long loops early, once a probe has found out.
    pub(super) caps_loops: OnceLock<bool>,
    /// A text to find in every shader, and the text to replace it with. Tests imitate a faulty driver this way.
    #[cfg(test)]
    fault: Option<[&'static str; 2]>,
}

impl Gpu {
    /// Opens a device of landform's own.
    pub fn open(choice: AdapterChoice, exact: bool, meter: Meter) -> Result<Self> {
        let (adapter, description) = choice.find()?;
        let wanted_features =
            if meter.times_stages { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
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
            editor: OnceLock::new(),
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
            editor: OnceLock::new(),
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
    pub(super) fn editor(&self) -> &Module {
        self.editor.get_or_init(|| self.compile("", Library::Edits))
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

    pub(super) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        self.queue.submit([encoder.finish()]).ok_or_else(device_lost)
    }

    /// Blocks until a submission has finished, and its buffers have been mapped.
    pub(super) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.meter.stats().waits += 1;
        let started = Instant::now();
        // A blocking poll holds a lock that presenting a frame needs. On a shared device, polls return at once.
        let timeout = if self.is_shared { Duration::ZERO } else { DEVICE_TIMEOUT };
        loop {
            let request = wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout: Some(timeout) };
            // wgpu panics if the device is lost during a wait, and no error scope catches that.
            let status = catch_unwind(AssertUnwindSafe(|| self.device.poll(request))).map_err(|_| device_lost())?;
            match status {
                Ok(_) => return Ok(()),
                Err(wgpu::PollError::Timeout) if started.elapsed() < DEVICE_TIMEOUT => {
                    std::thread::sleep(POLL_INTERVAL);
                }
                Err(error) => return Err(Error::Device(error.to_string())),
            }
        }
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
