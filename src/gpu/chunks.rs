//! Meshes a sequence of chunks batch by batch, in a pipeline that overlaps the device's work with the host's.
//!
//! A batch's report says how many bytes its meshes fill, so only those are read back, by the next submission. That
//! submission also meshes the next batch. So three batches are under way at once, and there is one wait for each:
//!
//! ```text
//! device:  | mesh 0 |  | copy 0, mesh 1 |  | copy 1, mesh 2 |  | copy 2, mesh 3 |
//! host:                                    | unpack 0       |  | unpack 1       |
//! ```

use super::batch::{BatchBuffers, BatchOutput, Outcome, PendingBatch};
use super::buffers::Download;
use super::device::Gpu;
use super::edits::BatchEdits;
use super::job::ChunkJob;
use super::layout::Draw;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout};
use crate::mesh::{Chunk, Indices, Mesh};
use crate::mesher::merge_faces;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;
use wgpu::IndexFormat;

/// A callback that takes each finished batch in place of a download. It may record copies of the meshes, which run
/// before the next batch overwrites them.
pub type DeviceMeshSink<'a> = &'a mut (dyn FnMut(&BatchOutput, &mut wgpu::CommandEncoder) + Send);

type ChunkKeys = Box<dyn Iterator<Item = ChunkKey> + Send>;

/// A meshing job in progress.
pub struct BatchStream {
    gpu: Arc<Gpu>,
    job: ChunkJob,
    /// Another stream can reuse these once this one has reached its end.
    pub buffers: BatchBuffers,
    /// The chunks that have not been queued yet.
    remaining: ChunkKeys,
    /// The chunks that go into the next batches. Those of a batch that overflowed return to its front.
    queued: VecDeque<ChunkKey>,
    /// The submission that `meshing` and `downloading` wait for.
    submission: Option<wgpu::SubmissionIndex>,
    meshing: Option<PendingBatch>,
    downloading: Option<MeshDownload>,
}

/// A finished batch whose meshes are on their way to the host.
struct MeshDownload {
    output: BatchOutput,
    download: Download,
}

impl BatchStream {
    pub fn new(gpu: Arc<Gpu>, job: ChunkJob, buffers: BatchBuffers, keys: ChunkKeys) -> Self {
        Self {
            gpu,
            job,
            buffers,
            remaining: keys,
            queued: VecDeque::new(),
            submission: None,
            meshing: None,
            downloading: None,
        }
    }

    /// The next batch's chunks that have triangles, in order, or `None` at the end.
    ///
    /// With a sink nothing is downloaded, so one call hands every batch to the sink and returns `None`.
    pub fn next_batch(&mut self, sink: &mut Option<DeviceMeshSink>) -> Result<Option<Vec<Chunk>>> {
        let gpu = self.gpu.clone();
        gpu.guarded(|| {
            loop {
                // The keys may be costly to produce, so they are queued while the device is still busy.
                let vacancies = self.job.max_batch_chunks.saturating_sub(self.queued.len());
                self.queued.extend(self.remaining.by_ref().take(vacancies));

                if let Some(submission) = self.submission.take() {
                    gpu.wait(submission)?;
                } else if self.queued.is_empty() {
                    return Ok(None);
                }

                // Give the device its next work before unpacking what has arrived.
                let arrived = self.downloading.take();
                self.submit_next(&gpu, sink)?;
                if let Some(arrived) = arrived {
                    return Ok(Some(arrived.unpack(self.job.layout)?));
                }
            }
        })
    }

    /// Submits the copy of the batch that has just finished, and the meshing of the next, as far as there are any.
    fn submit_next(&mut self, gpu: &Gpu, sink: &mut Option<DeviceMeshSink>) -> Result<()> {
        let mut encoder = gpu.encoder();
        let mut was_sink_called = false;
        if let Some(output) = self.finish_meshing(gpu)? {
            if let Some(sink) = sink {
                sink(&output, &mut encoder);
                was_sink_called = true;
            } else if output.indices.bytes > 0 {
                let download = self.buffers.download_meshes(gpu, &output, &mut encoder)?;
                self.downloading = Some(MeshDownload { output, download });
            }
        }
        if !self.queued.is_empty() {
            self.meshing = Some(self.record_batch(gpu, &mut encoder)?);
        }

        if self.meshing.is_some() || self.downloading.is_some() {
            self.submission = Some(gpu.submit(encoder)?);
        } else if was_sink_called {
            // Whoever draws the sink's copies submits after them, so the host need not wait.
            gpu.submit(encoder)?;
        }
        Ok(())
    }

    /// The output of the batch that was being meshed. If it overflowed there is none, and its chunks are queued again.
    fn finish_meshing(&mut self, gpu: &Gpu) -> Result<Option<BatchOutput>> {
        let Some(pending) = self.meshing.take() else { return Ok(None) };
        match self.buffers.finish(gpu, &self.job, pending)? {
            Outcome::Finished(output) => Ok(Some(output)),
            Outcome::Overflowed { chunks, max_batch_chunks } => {
                for chunk in chunks.into_iter().rev() {
                    self.queued.push_front(chunk);
                }
                self.job.max_batch_chunks = max_batch_chunks;
                Ok(None)
            }
        }
    }

    /// Records a batch of as many queued chunks as fit.
    fn record_batch(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder) -> Result<PendingBatch> {
        let mut chunk_count = self.queued.len().min(self.job.max_batch_chunks);
        let mut batch_edits = None;
        if let Some(edits) = &self.job.edits {
            let packed = BatchEdits::new(edits, &self.job, &self.queued.make_contiguous()[..chunk_count])?;
            chunk_count = packed.chunk_count;
            batch_edits = Some(packed);
        }
        let chunks = self.queued.drain(..chunk_count).collect();
        self.buffers.record(gpu, &self.job, chunks, batch_edits, encoder)
    }
}

impl MeshDownload {
    /// The batch's chunks that have triangles. The download must have been waited for.
    fn unpack(self, layout: ChunkLayout) -> Result<Vec<Chunk>> {
        let Self { output, download } = self;
        download.finish(|bytes| {
            let (vertices, rest) = bytes.split_at(output.vertices.bytes);
            let (indices, surface) = rest.split_at(output.indices.bytes);
            let unpack_chunk = |(&key, draw): (&ChunkKey, &Draw)| {
                let mut mesh = unpack_mesh(layout, draw, vertices, indices)?;
                if output.surface.is_some() {
                    mesh.surface = copy_elements(surface, draw.first_vertex, draw.vertex_count);
                }
                Some(Chunk::new(layout, key, mesh))
            };
            output.chunks.par_iter().zip(&output.draws).filter_map(unpack_chunk).collect()
        })
    }
}

/// Copies one chunk's mesh out of the bytes of a batch's vertices and indices, if it has any triangles.
fn unpack_mesh(layout: ChunkLayout, draw: &Draw, vertices: &[u8], indices: &[u8]) -> Option<Mesh> {
    if draw.index_count == 0 {
        return None;
    }
    if layout.is_blocky() {
        let faces = copy_elements(indices, draw.first_index, draw.index_count);
        return merge_faces(&faces, layout.cells);
    }
    let indices = match draw.index_format() {
        IndexFormat::Uint16 => Indices::U16(copy_elements(indices, draw.first_index, draw.index_count)),
        IndexFormat::Uint32 => Indices::U32(copy_elements(indices, draw.first_index, draw.index_count)),
    };
    Some(Mesh::new(copy_elements(vertices, draw.first_vertex, draw.vertex_count), indices))
}

/// Reads bytes as an array of `T`, and copies `count` elements from the index `first` on.
fn copy_elements<T: bytemuck::Pod>(bytes: &[u8], first: u32, count: u32) -> Vec<T> {
    let start = first as usize * size_of::<T>();
    let length = count as usize * size_of::<T>();
    bytemuck::cast_slice(&bytes[start..][..length]).to_vec()
}
