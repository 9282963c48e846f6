//! Buffers that are kept from job to job, and grow when one needs more.

use super::Gpu;
use super::device::PATIENCE;
use crate::error::{Error, Result};
use encase::{ShaderType, internal::WriteInto};
use std::sync::mpsc;
use wgpu::BufferUsages;

pub const STORAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC).union(BufferUsages::COPY_DST);
pub const UNIFORM: BufferUsages = BufferUsages::UNIFORM.union(BufferUsages::COPY_DST);
/// No binding may be empty, or smaller than one element of its array.
const SMALLEST: u64 = 256;

impl Gpu {
    pub(super) fn buffer(&self, bytes: u64, usage: BufferUsages) -> wgpu::Buffer {
        self.meter.stats().allocations += 1;
        let size = bytes.max(SMALLEST).next_multiple_of(4);
        self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    }
}

/// A value as a shader lays it out.
pub fn laid_out(value: &(impl ShaderType + WriteInto)) -> Vec<u8> {
    let mut bytes = encase::StorageBuffer::new(Vec::new());
    bytes.write(value).expect("a vector has room");
    bytes.into_inner()
}

#[derive(Default)]
pub struct GrowableBuffer(Option<wgpu::Buffer>);

impl GrowableBuffer {
    /// The buffer, with room for so many bytes. What it held is lost if it has to grow.
    pub fn sized(&mut self, gpu: &Gpu, bytes: usize, usage: BufferUsages) -> Result<&wgpu::Buffer> {
        let (bytes, most) = (bytes as u64, gpu.largest_working_buffer());
        let most = if usage.contains(BufferUsages::MAP_READ) { 2 * most } else { most };
        if bytes > most {
            return Err(Error::Unsupported(format!("it needs a buffer of {bytes} bytes, and the limit is {most}")));
        }
        self.0.take_if(|buffer| buffer.size() < bytes);
        Ok(self.0.get_or_insert_with(|| gpu.buffer((bytes + bytes / 4).min(most), usage)))
    }

    pub fn filled(&mut self, gpu: &Gpu, bytes: &[u8], usage: BufferUsages) -> Result<&wgpu::Buffer> {
        let buffer = self.sized(gpu, bytes.len(), usage)?;
        gpu.queue.write_buffer(buffer, 0, bytes);
        Ok(buffer)
    }

    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, |buffer| buffer.size() as usize)
    }
}

/// Bytes on their way to the host.
pub struct Download {
    staging: wgpu::Buffer,
    length: u64,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Download {
    /// Copies the first bytes of each source, one after the other, once the encoder is submitted.
    pub fn start(
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        staging: &mut GrowableBuffer,
        sources: &[(&wgpu::Buffer, usize)],
    ) -> Result<Self> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        let staging = staging.sized(gpu, sources.iter().map(|(_, bytes)| bytes).sum(), usage)?.clone();
        let mut length = 0;
        for &(source, bytes) in sources {
            encoder.copy_buffer_to_buffer(source, 0, &staging, length, bytes as u64);
            length += bytes as u64;
        }
        gpu.meter.stats().bytes_read += length;
        let (report, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, ..length, move |result| _ = report.send(result));
        Ok(Self { staging, length, mapped })
    }

    /// Reads the bytes. Their submission must have been waited for.
    pub fn finish<T>(self, read: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let lost = || Error::Device("the device was lost".into());
        self.mapped.recv_timeout(PATIENCE).map_err(|_| lost())?.map_err(|_| lost())?;
        let result = read(&self.staging.get_mapped_range(..self.length).map_err(|_| lost())?);
        self.staging.unmap();
        Ok(result)
    }
}
