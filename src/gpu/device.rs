//! An open device, and the one place where its failures become errors.

use super::adapter::{Adapter, AdapterChoice, describe};
use super::shader::Module;
use crate::error::{Error, Result};
use crate::stats::Meter;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Working buffers stay within WebGPU's default limit, even where the adapter allows more.
const LARGEST_WORKING_BUFFER: u64 = 128 << 20;
/// Longer than any compile that is allowed. A device that takes this long counts as lost.
pub const PATIENCE: Duration = Duration::from_secs(300);
const NAP: Duration = Duration::from_micros(200);
/// The arithmetic operations in one submission. A modest GPU does them well within a watchdog's 100 ms.
pub const SUBMISSION_COST: usize = 30_000_000_000;

pub struct Gpu {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub adapter: Adapter,
    /// With the application.
    is_shared: bool,
    pub(super) exact: bool,
    pub(super) meter: Meter,
    pub(super) mesher: OnceLock<Module>,
    pub(super) editor: OnceLock<Module>,
    pub(super) caps_loops: OnceLock<bool>,
    /// Text to replace in every shader, and what with.
    #[cfg(test)]
    pub fault: Option<[&'static str; 2]>,
}

impl Gpu {
    pub fn open(choice: AdapterChoice, exact: bool, meter: Meter) -> Result<Self> {
        let (adapter, description) = choice.find()?;
        let wanted = if meter.times_stages { wgpu::Features::TIMESTAMP_QUERY } else { wgpu::Features::empty() };
        let request = adapter.request_device(&wgpu::DeviceDescriptor {
            label: Some("landform"),
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        });
        let (device, queue) = pollster::block_on(request).map_err(|error| Error::Device(error.to_string()))?;
        Self::new(device, queue, description, exact, meter)
    }

    /// Takes the application's device.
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
        Ok(Self { is_shared: true, ..Self::new(device, queue, adapter, exact, meter)? })
    }

    fn new(device: wgpu::Device, queue: wgpu::Queue, adapter: Adapter, exact: bool, meter: Meter) -> Result<Self> {
        match &adapter.shortfall {
            Some(shortfall) => Err(Error::Unsupported(shortfall.clone())),
            None => Ok(Self {
                device,
                queue,
                adapter,
                is_shared: false,
                exact,
                meter,
                mesher: OnceLock::new(),
                editor: OnceLock::new(),
                caps_loops: OnceLock::new(),
                #[cfg(test)]
                fault: None,
            }),
        }
    }

    #[cfg(test)]
    pub fn with_fault(self, fault: Option<[&'static str; 2]>) -> Self {
        Self { fault, ..self }
    }

    pub(super) fn largest_working_buffer(&self) -> u64 {
        self.adapter.largest_binding.min(LARGEST_WORKING_BUFFER)
    }

    pub(super) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        guarded(&self.device, work)
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(super) fn submit(&self, encoder: wgpu::CommandEncoder) -> Result<wgpu::SubmissionIndex> {
        self.queue.submit([encoder.finish()]).ok_or_else(|| Error::Device("the device was lost".into()))
    }

    pub(super) fn wait(&self, submission: wgpu::SubmissionIndex) -> Result<()> {
        self.meter.stats().waits += 1;
        // A wait holds a lock that presenting a frame needs, so on the application's device it only looks, and naps.
        let (started, timeout) = (Instant::now(), Some(if self.is_shared { Duration::ZERO } else { PATIENCE }));
        let poll = || self.device.poll(wgpu::PollType::Wait { submission_index: Some(submission.clone()), timeout });
        loop {
            // wgpu panics if the device is lost during a wait, and no error scope catches that.
            match catch_unwind(AssertUnwindSafe(poll)).map_err(|_| Error::Device("the device was lost".into()))? {
                Err(wgpu::PollError::Timeout) if started.elapsed() < PATIENCE => std::thread::sleep(NAP),
                status => return status.map(drop).map_err(|error| Error::Device(error.to_string())),
            }
        }
    }
}

/// Runs work on a device. Outside this, wgpu would panic at an error.
pub fn guarded<T>(device: &wgpu::Device, work: impl FnOnce() -> Result<T>) -> Result<T> {
    use wgpu::ErrorFilter::*;
    let scopes = [Validation, Internal, OutOfMemory].map(|filter| device.push_error_scope(filter));
    let result = work();
    let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
    errors.first().map_or(result, |error| Err(Error::Device(error.to_string().trim().into())))
}
