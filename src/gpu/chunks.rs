//! Meshes a sequence of chunks batch by batch, in a pipeline that overlaps the device's work with the host's.
//!
//! A batch's report says how many bytes its meshes fill, so only those are read back, by a later submission. That
//! submission also meshes another batch. There are always two on the device, so it has work while the host reacts to
//! the end of the first:
//!
//! ```text
//! device:  | mesh 0 | mesh 1   | copy 0, mesh 2 | copy 1, mesh 3 | copy 2   | copy 3   |
//! host:             | report 0 | report 1       | unpack 0       | unpack 1 | unpack 2 | unpack 3 |
//! ```

use super::batch::{BATCHES_IN_FLIGHT, BatchBuffers, BatchOutput, Outcome, PendingBatch};
use super::buffers::Download;
use super::device::{Gpu, Submission};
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
/// before a later batch overwrites them.
pub type DeviceMeshSink<'a> = &'a mut (dyn FnMut(&BatchOutput, &mut wgpu::CommandEncoder) -> Result<()> + Send);

type ChunkKeys = Box<dyn Iterator<Item = Result<ChunkKey>> + Send>;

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
    /// The oldest is at the front.
    in_flight: VecDeque<InFlight>,
    /// The numbers of batches and of downloads so far. Each takes its buffers in turn.
    batch_count: usize,
    download_count: usize,
}

/// A submission that has not been waited for.
struct InFlight {
    submission: Submission,
    downloading: Option<MeshDownload>,
    meshing: Option<PendingBatch>,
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
            in_flight: VecDeque::new(),
            batch_count: 0,
            download_count: 0,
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
                for key in self.remaining.by_ref().take(vacancies) {
                    self.queued.push_back(key?);
                }
                if self.in_flight.len() < BATCHES_IN_FLIGHT && !self.queued.is_empty() {
                    self.submit_next(&gpu, None, sink)?;
                    continue;
                }

                let Some(InFlight { submission, downloading, meshing }) = self.in_flight.pop_front() else {
                    return Ok(None);
                };
                gpu.wait(submission)?;

                // Give the device its next work before unpacking what has arrived.
                let finished = match meshing {
                    Some(pending) => self.finish_meshing(&gpu, pending)?,
                    None => None,
                };
                self.submit_next(&gpu, finished, sink)?;
                if let Some(arrived) = downloading {
                    return Ok(Some(arrived.unpack(self.job.layout)?));
                }
            }
        })
    }

    /// Submits the copy of a batch that has just finished, and the meshing of the next, as far as there are any.
    fn submit_next(
        &mut self,
        gpu: &Gpu,
        finished: Option<BatchOutput>,
        sink: &mut Option<DeviceMeshSink>,
    ) -> Result<()> {
        let finished = finished.filter(|output| output.indices.bytes > 0);
        if finished.is_none() && self.queued.is_empty() {
            return Ok(());
        }
        let mut encoder = gpu.encoder();
        let mut downloading = None;
        match (finished, sink) {
            (Some(output), Some(sink)) => sink(&output, &mut encoder)?,
            (Some(output), None) => {
                let staging = &mut self.buffers.mesh_staging;
                let download = output.download(gpu, &mut staging[self.download_count % staging.len()], &mut encoder)?;
                self.download_count += 1;
                downloading = Some(MeshDownload { output, download });
            }
            (None, _) => {}
        }
        let meshing = if self.queued.is_empty() { None } else { Some(self.record_batch(gpu, &mut encoder)?) };

        let submission = gpu.submit(encoder)?;
        // Whoever draws a sink's copies submits after them, so the host need not wait for those.
        if downloading.is_some() || meshing.is_some() {
            self.in_flight.push_back(InFlight { submission, downloading, meshing });
        }
        Ok(())
    }

    /// The output of a batch that has been waited for. If it overflowed there is none, and its chunks are queued again.
    fn finish_meshing(&mut self, gpu: &Gpu, pending: PendingBatch) -> Result<Option<BatchOutput>> {
        match self.buffers.finish(gpu, &self.job, pending)? {
            Outcome::Finished(output) => Ok(Some(output)),
            Outcome::Overflowed { mut chunks, max_batch_chunks } => {
                // Chunks must come out in order, so the batches after it start again too.
                for later in self.in_flight.iter_mut().filter_map(|in_flight| in_flight.meshing.take()) {
                    chunks.extend(self.buffers.abandon(later));
                }
                chunks.extend(self.queued.drain(..));
                self.queued = chunks.into();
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
        let slot = self.batch_count % BATCHES_IN_FLIGHT;
        self.batch_count += 1;
        self.buffers.record(gpu, &self.job, slot, chunks, batch_edits, encoder)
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
