//! Streams batches of chunks into host memory.
//!
//! Three are under way at once: one runs, the one before is copied out, and the one before that is with the caller.
//! So there is one wait for each batch, and only the bytes that its meshes fill are read.

use super::batch::{Draw, Made, Outcome, Running};
use super::buffers::Download;
use super::{BatchRoom, ChunkJob, Gpu};
use crate::error::Result;
use crate::mesh::{Chunk, Indices, Mesh, Vertex};
use glam::IVec3;
use rayon::prelude::*;
use std::collections::VecDeque;
use std::sync::Arc;

pub struct Meshing<I> {
    gpu: Arc<Gpu>,
    job: ChunkJob,
    pub room: BatchRoom,
    /// Otherwise meshes are left on the device and none is given, which times the device alone.
    reads_back: bool,
    wanted: I,
    queued: VecDeque<IVec3>,
    submission: Option<wgpu::SubmissionIndex>,
    running: Option<Running>,
    copying: Option<(Made, Download)>,
}

impl<I: Iterator<Item = IVec3>> Meshing<I> {
    pub fn new(gpu: Arc<Gpu>, job: ChunkJob, room: BatchRoom, wanted: I, reads_back: bool) -> Self {
        Self {
            gpu,
            job,
            room,
            reads_back,
            wanted,
            queued: VecDeque::new(),
            submission: None,
            running: None,
            copying: None,
        }
    }

    /// The next chunks that have triangles, in order, or nothing at the end.
    pub fn next_batch(&mut self) -> Result<Option<Vec<Chunk>>> {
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
                self.submit_more(&gpu)?;
                if let Some((made, download)) = arrived {
                    return download.finish(|bytes| Some(self.unpack(&made, bytes)));
                }
            }
        })
    }

    fn submit_more(&mut self, gpu: &Gpu) -> Result<()> {
        let mut encoder = gpu.encoder();
        match self.running.take().map(|running| self.room.outcome(gpu, &self.job, running)).transpose()? {
            Some(Outcome::Made(made)) if self.reads_back && made.bytes[0] > 0 => {
                self.room.staging.swap(0, 1);
                let sources = [0, 1].map(|nth| (&made.meshes[nth], made.bytes[nth]));
                let download = Download::start(gpu, &mut encoder, &mut self.room.staging[0], &sources)?;
                self.copying = Some((made, download));
            }
            Some(Outcome::Again { chunks, most }) => {
                chunks.into_iter().rev().for_each(|chunk| self.queued.push_front(chunk));
                self.job.most_chunks = most;
            }
            Some(Outcome::Made(_)) | None => {}
        }
        if !self.queued.is_empty() {
            let chunks = self.queued.drain(..self.queued.len().min(self.job.most_chunks)).collect();
            self.running = Some(self.room.record(gpu, &self.job, chunks, &mut encoder)?);
        }
        self.submission =
            (self.running.is_some() || self.copying.is_some()).then(|| gpu.submit(encoder)).transpose()?;
        Ok(())
    }

    fn unpack(&self, made: &Made, bytes: &[u8]) -> Vec<Chunk> {
        let (lattice, (vertices, indices)) = (self.job.lattice, bytes.split_at(made.bytes[0]));
        let chunk = |(&index, draw): (&IVec3, &Draw)| {
            let indices = match draw.has_short_indices() {
                true => Indices::U16(part(indices, draw.first_index, draw.indices)),
                false => Indices::U32(part(indices, draw.first_index, draw.indices)),
            };
            Chunk::new(
                lattice,
                index,
                Mesh { vertices: part::<Vertex>(vertices, draw.first_vertex, draw.vertices), indices },
            )
        };
        made.chunks.par_iter().zip(&made.draws).filter(|(_, draw)| draw.indices > 0).map(chunk).collect()
    }
}

fn part<T: bytemuck::Pod>(bytes: &[u8], first: u32, count: u32) -> Vec<T> {
    bytemuck::cast_slice(&bytes[first as usize * size_of::<T>()..][..count as usize * size_of::<T>()]).to_vec()
}
