//! Streams batches of chunks into host memory.
//!
//! Three are under way at once: one runs, the one before is copied out, and the one before that is with the caller.
//! So there is one wait for each batch, and only the bytes that its meshes fill are read.

use super::batch::{BatchOutput, Outcome, Running};
use super::buffers::Download;
use super::edits::BatchEdits;
use super::layout::Draw;
use super::{BatchBuffers, ChunkJob, Gpu};
use crate::error::Result;
use crate::grid::ChunkKey;
use crate::mesh::{Chunk, Indices, Mesh};
use crate::mesher::merge_faces;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;

/// Is shown each batch in place of reading it back, and may copy its meshes before the next overwrites them.
pub type DeviceMeshSink<'a> = &'a mut (dyn FnMut(&BatchOutput, &mut wgpu::CommandEncoder) + Send);
type Wanted = Box<dyn Iterator<Item = ChunkKey> + Send>;

pub struct BatchStream {
    gpu: Arc<Gpu>,
    job: ChunkJob,
    pub buffers: BatchBuffers,
    wanted: Wanted,
    queued: VecDeque<ChunkKey>,
    submission: Option<wgpu::SubmissionIndex>,
    running: Option<Running>,
    copying: Option<(BatchOutput, Download)>,
}

impl BatchStream {
    pub fn new(gpu: Arc<Gpu>, job: ChunkJob, buffers: BatchBuffers, wanted: Wanted) -> Self {
        Self { gpu, job, buffers, wanted, queued: VecDeque::new(), submission: None, running: None, copying: None }
    }

    /// The next chunks that have triangles, in order, or nothing at the end.
    pub fn next_batch(&mut self, keep: &mut Option<DeviceMeshSink>) -> Result<Option<Vec<Chunk>>> {
        let gpu = self.gpu.clone();
        gpu.guarded(|| {
            loop {
                self.queued.extend(self.wanted.by_ref().take(self.job.most_chunks.saturating_sub(self.queued.len())));
                match self.submission.take() {
                    Some(submission) => gpu.wait(submission)?,
                    None if self.queued.is_empty() => return Ok(None),
                    None => {}
                }
                let arrived = self.copying.take();
                self.submit_more(&gpu, keep)?;
                if let Some((made, download)) = arrived {
                    return download.finish(|bytes| Some(self.unpack(&made, bytes)));
                }
            }
        })
    }

    fn submit_more(&mut self, gpu: &Gpu, keep: &mut Option<DeviceMeshSink>) -> Result<()> {
        let (mut encoder, mut has_kept) = (gpu.encoder(), false);
        match self.running.take().map(|running| self.buffers.outcome(gpu, &self.job, running)).transpose()? {
            Some(Outcome::Finished(made)) if let Some(keep) = keep => {
                keep(&made, &mut encoder);
                has_kept = true;
            }
            Some(Outcome::Finished(made)) if made.bytes[1] > 0 => {
                self.buffers.staging.swap(0, 1);
                let sources = [0, 1].map(|nth| (&made.meshes[nth], made.bytes[nth]));
                let download = Download::start(gpu, &mut encoder, &mut self.buffers.staging[0], &sources)?;
                self.copying = Some((made, download));
            }
            Some(Outcome::Again { chunks, most }) => {
                chunks.into_iter().rev().for_each(|chunk| self.queued.push_front(chunk));
                self.job.most_chunks = most;
            }
            Some(Outcome::Finished(_)) | None => {}
        }
        if !self.queued.is_empty() {
            let next = &self.queued.make_contiguous()[..];
            let next = &next[..next.len().min(self.job.most_chunks)];
            let edits = self.job.edits.as_ref().map(|edits| BatchEdits::new(edits, &self.job, next)).transpose()?;
            let count = edits.as_ref().map_or(next.len(), |edits| edits.chunks);
            self.running =
                Some(self.buffers.record(gpu, &self.job, self.queued.drain(..count).collect(), edits, &mut encoder)?);
        }
        // Whoever draws the copies submits after them, so nothing need wait for those.
        let is_awaited = self.running.is_some() || self.copying.is_some();
        self.submission = (is_awaited || has_kept).then(|| gpu.submit(encoder)).transpose()?.filter(|_| is_awaited);
        Ok(())
    }

    fn unpack(&self, made: &BatchOutput, bytes: &[u8]) -> Vec<Chunk> {
        let (layout, (vertices, indices)) = (self.job.layout, bytes.split_at(made.bytes[0]));
        let chunk = |(&key, draw): (&ChunkKey, &Draw)| {
            if layout.is_blocky() {
                return Some(Chunk::new(
                    layout,
                    key,
                    merge_faces(&part(indices, draw.first_index, draw.indices), layout.cells)?,
                ));
            }
            let indices = match draw.has_short_indices() {
                true => Indices::U16(part(indices, draw.first_index, draw.indices)),
                false => Indices::U32(part(indices, draw.first_index, draw.indices)),
            };
            Some(Chunk::new(layout, key, Mesh { vertices: part(vertices, draw.first_vertex, draw.vertices), indices }))
        };
        made.chunks.par_iter().zip(&made.draws).filter(|(_, draw)| draw.indices > 0).filter_map(chunk).collect()
    }
}

fn part<T: bytemuck::Pod>(bytes: &[u8], first: u32, count: u32) -> Vec<T> {
    bytemuck::cast_slice(&bytes[first as usize * size_of::<T>()..][..count as usize * size_of::<T>()]).to_vec()
}
