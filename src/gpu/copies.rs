//! Copies many ranges between buffers with a dispatch or two, in place of a command and a barrier for each range.
//! `shaders/jobs/copies.wgsl` does the work.
//!
//! A destination may be larger than one binding. So it is cut into *windows*, and each that is written gets a dispatch.

use super::buffers::{GrowableBuffer, STORAGE};
use super::device::Gpu;
use super::layout::{RangeCopy, WORD_BYTES};
use super::shader::ShaderInstance;
use crate::constants::WORKGROUP_SIZE;
use crate::error::Result;
use crate::wgsl::Library;
use std::ops::Range;

/// A binding starts at a multiple of this many bytes. No device may ask for more.
const BINDING_ALIGNMENT: usize = 256;
/// The most words that one workgroup copies. A longer range is split, so that more of the device works on it.
const MAX_COPY_WORDS: u32 = 32 * WORKGROUP_SIZE as u32;

/// Where a [`Transfer`] reads.
pub enum Source<'a> {
    Buffer(&'a wgpu::Buffer),
    /// Bytes from the host, which are uploaded together with the lists of copies. There must be some.
    Host(&'a [u8]),
}

/// Copies from one source to one destination. Both must allow use as storage.
pub struct Transfer<'a> {
    pub source: Source<'a>,
    pub destination: &'a wgpu::Buffer,
    pub copies: Vec<RangeCopy>,
}

/// Records some transfers, which take a single write to the buffer `upload`.
pub fn record_transfers(
    gpu: &Gpu,
    transfers: &[Transfer],
    upload: &mut GrowableBuffer,
    encoder: &mut wgpu::CommandEncoder,
) -> Result<()> {
    let window_bytes = gpu.max_working_buffer_bytes() as usize / BINDING_ALIGNMENT * BINDING_ALIGNMENT;

    // Pack each window's list of copies, and any bytes from the host.
    let mut bytes: Vec<u8> = Vec::new();
    let mut append = |part: &[u8]| {
        let start = bytes.len().next_multiple_of(BINDING_ALIGNMENT);
        bytes.resize(start, 0);
        bytes.extend_from_slice(part);
        start as u64..bytes.len() as u64
    };
    let mut dispatches = Vec::new();
    for Transfer { source, destination, copies } in transfers {
        let (source_buffer, source_range) = match *source {
            Source::Buffer(buffer) => (Some(buffer), 0..buffer.size()),
            Source::Host(contents) => (None, append(contents)),
        };
        for (window, copies) in split_into_windows(copies, (window_bytes / WORD_BYTES) as u32).iter().enumerate() {
            if copies.is_empty() {
                continue;
            }
            let start = (window * window_bytes) as u64;
            let end = destination.size().min(start + window_bytes as u64);
            dispatches.push(WindowDispatch {
                copies: append(bytemuck::cast_slice(copies)),
                workgroups: copies.len() as u32,
                source_buffer,
                source_range: source_range.clone(),
                window: destination.slice(start..end),
            });
        }
    }
    let uploaded = upload.upload(gpu, &bytes, STORAGE)?;

    let shader = gpu.copier()?;
    let pipelines = shader.pipelines(gpu, &["copy_ranges"])?;
    let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
    pass.set_pipeline(&pipelines[0]);
    for WindowDispatch { copies, workgroups, source_buffer, source_range, window } in dispatches {
        let source = source_buffer.unwrap_or(uploaded).slice(source_range);
        shader.bind(&mut pass, &shader.module().bind_job_slices([uploaded.slice(copies), source, window]));
        pass.dispatch_workgroups(workgroups, 1, 1);
    }
    Ok(())
}

/// The copies into one window.
struct WindowDispatch<'a> {
    /// The bytes of the uploaded buffer that list them.
    copies: Range<u64>,
    workgroups: u32,
    /// `None` stands for the uploaded buffer.
    source_buffer: Option<&'a wgpu::Buffer>,
    source_range: Range<u64>,
    window: wgpu::BufferSlice<'a>,
}

/// The copies into each window of a destination, with their destinations counted from that window's start.
fn split_into_windows(copies: &[RangeCopy], window_words: u32) -> Vec<Vec<RangeCopy>> {
    let mut windows: Vec<Vec<RangeCopy>> = Vec::new();
    for copy in copies {
        let mut copied = 0;
        while copied < copy.length {
            let destination = copy.destination_start + copied;
            let window = (destination / window_words) as usize;
            let destination_start = destination % window_words;
            let length = (copy.length - copied).min(window_words - destination_start).min(MAX_COPY_WORDS);
            if windows.len() <= window {
                windows.resize(window + 1, Vec::new());
            }
            windows[window].push(RangeCopy { source_start: copy.source_start + copied, destination_start, length });
            copied += length;
        }
    }
    windows
}

impl Gpu {
    /// The shader that copies ranges. It holds no graph, so all jobs share it.
    fn copier(&self) -> Result<&ShaderInstance> {
        if let Some(shader) = self.copier.get() {
            return Ok(shader);
        }
        let shader = ShaderInstance::without_graph(self, Library::Copies)?;
        Ok(self.copier.get_or_init(|| shader))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_across_two_windows_is_cut_at_their_border() {
        let copy = |source_start, destination_start, length| RangeCopy { source_start, destination_start, length };
        let windows = split_into_windows(&[copy(7, 190, 30), copy(37, 5, 10)], 100);
        assert_eq!(windows, [vec![copy(37, 5, 10)], vec![copy(7, 90, 10)], vec![copy(17, 0, 20)]]);
    }
}
