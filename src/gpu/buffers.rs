//! Buffers that are reused from job to job, and the reading back of their contents.

use super::device::{DEVICE_TIMEOUT, Gpu, device_lost};
use crate::error::{Error, Result};
use std::sync::mpsc;
use wgpu::BufferUsages;

pub const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
pub const UNIFORM: BufferUsages = BufferUsages::UNIFORM.union(BufferUsages::COPY_DST);
const STAGING: BufferUsages = BufferUsages::MAP_READ.union(BufferUsages::COPY_DST);

/// The size of the smallest buffer. No binding may be empty, or smaller than one element of its array.
const MIN_BUFFER_BYTES: u64 = 256;

impl Gpu {
    /// Allocates a zeroed buffer of at least this size.
    pub(super) fn buffer(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.meter.stats().allocations += 1;
        let size = bytes.max(MIN_BUFFER_BYTES).next_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }

    /// Writes bytes into a buffer, ahead of the next submission.
    pub(super) fn write(&self, buffer: &wgpu::Buffer, offset: u64, contents: &[u8]) {
        self.meter.stats().copies += 1;
        self.queue.write_buffer(buffer, offset, contents);
    }
}

/// A buffer that is allocated on first use, and again whenever it is too small.
#[derive(Default)]
pub struct GrowableBuffer {
    buffer: Option<wgpu::Buffer>,
}

impl GrowableBuffer {
    /// The buffer, with at least this many bytes. Its contents are lost if it has to grow.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Result<&wgpu::Buffer> {
        // The extra quarter saves growing again for a slightly larger job.
        self.reserve_with_spare(gpu, bytes as u64, bytes as u64 / 4, usage)
    }

    /// Like [`GrowableBuffer::reserve`], but a new buffer is no larger than it must be.
    pub fn reserve_exact(&mut self, gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Result<&wgpu::Buffer> {
        self.reserve_with_spare(gpu, bytes as u64, 0, usage)
    }

    fn reserve_with_spare(&mut self, gpu: &Gpu, bytes: u64, spare: u64, usage: BufferUsages) -> Result<&wgpu::Buffer> {
        let mut limit = gpu.max_working_buffer_bytes();
        if usage.contains(BufferUsages::MAP_READ) {
            // A staging buffer receives a batch's vertices, indices and surface values together.
            limit = (3 * limit).min(gpu.device.limits().max_buffer_size);
        }
        if bytes > limit {
            return Err(Error::Unsupported(format!("it needs a buffer of {bytes} bytes, and the limit is {limit}")));
        }
        if self.capacity() < bytes as usize {
            self.buffer = None;
        }
        let capacity = (bytes + spare).min(limit);
        Ok(self.buffer.get_or_insert_with(|| gpu.buffer(capacity, usage)))
    }

    /// The buffer, which will start with `contents` from the next submission on.
    pub fn upload(&mut self, gpu: &Gpu, contents: &[u8], usage: BufferUsages) -> Result<&wgpu::Buffer> {
        let buffer = self.reserve(gpu, contents.len(), usage)?;
        gpu.write(buffer, 0, contents);
        Ok(buffer)
    }

    /// The buffer's size in bytes.
    pub fn capacity(&self) -> usize {
        self.buffer.as_ref().map_or(0, |buffer| buffer.size() as usize)
    }
}

/// The first bytes of a buffer.
pub struct BufferPrefix {
    pub buffer: wgpu::Buffer,
    pub bytes: usize,
}

/// Bytes on their way to the host, through a staging buffer.
pub struct Download {
    staging: wgpu::Buffer,
    bytes: u64,
    /// Receives the result of mapping `staging`.
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Download {
    /// Records the copy of the sources into `staging`, one after the other. It is mapped once the encoder has run.
    pub fn start(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        staging: &mut GrowableBuffer,
        sources: &[&BufferPrefix],
    ) -> Result<Self> {
        let total_bytes = sources.iter().map(|source| source.bytes).sum();
        let staging = staging.reserve(gpu, total_bytes, STAGING)?.clone();
        Ok(Self::start_in(gpu, encoder, staging, sources))
    }

    /// Like [`Download::start`], with a staging buffer that is used only once.
    pub fn start_alone(gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, source: &BufferPrefix) -> Self {
        Self::start_in(gpu, encoder, gpu.buffer(source.bytes as u64, STAGING), &[source])
    }

    fn start_in(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        staging: wgpu::Buffer,
        sources: &[&BufferPrefix],
    ) -> Self {
        let mut bytes = 0;
        for source in sources.iter().filter(|source| source.bytes > 0) {
            gpu.meter.stats().copies += 1;
            encoder.copy_buffer_to_buffer(&source.buffer, 0, &staging, bytes, source.bytes as u64);
            bytes += source.bytes as u64;
        }
        gpu.meter.stats().bytes_read += bytes;

        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, ..bytes, move |result| {
            // Nobody listens if the download was dropped unfinished.
            _ = sender.send(result);
        });
        Self { staging, bytes, mapped }
    }

    /// Shows the bytes to `read`, and frees the staging buffer for reuse. The submission must have been waited for.
    pub fn finish<T>(self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let Ok(Ok(())) = self.mapped.recv_timeout(DEVICE_TIMEOUT) else { return Err(device_lost()) };
        let view = self.staging.get_mapped_range(..self.bytes).map_err(|_| device_lost())?;
        let result = read(&view);
        drop(view);
        self.staging.unmap();
        Ok(result)
    }
}
