//! One submission of chunks: its buffers, its stages, and what it reports.

use super::buffers::{Download, GrowableBuffer, STORAGE, UNIFORM, laid_out};
use super::edits::BatchEdits;
use super::layout::{BLOCK_BYTES, Control, Draw, Groups, Needs, PAGE};
use super::stages::stages;
use super::{ChunkJob, Gpu};
use crate::constants::MAX_BATCH_CHUNKS;
use crate::error::{Error, Result};
use crate::grid::ChunkKey;
use crate::wgsl::Library;
use std::time::Duration;
use wgpu::BufferUsages;

/// The buffers for one batch at a time.
#[derive(Default)]
pub struct BatchBuffers {
    batch: GrowableBuffer,
    records: GrowableBuffer,
    memory: GrowableBuffer,
    blocks: GrowableBuffer,
    control: GrowableBuffer,
    groups: GrowableBuffer,
    /// The pool, the vertices and the indices. How much they must hold is only known afterwards.
    results: [GrowableBuffer; 3],
    strokes: GrowableBuffer,
    baked: GrowableBuffer,
    times: GrowableBuffer,
    report: GrowableBuffer,
    pub(super) staging: [GrowableBuffer; 2],
}

/// A batch that has been recorded.
pub struct Running {
    pub chunks: Vec<ChunkKey>,
    report: Download,
    timed_stages: Vec<&'static str>,
    /// The vertices and the indices.
    pub meshes: [wgpu::Buffer; 2],
}

impl BatchBuffers {
    pub(super) fn record(
        &mut self,
        gpu: &Gpu,
        job: &ChunkJob,
        chunks: Vec<ChunkKey>,
        edits: Option<BatchEdits>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Running> {
        let (batch, records, memory_words) = job.describe(&chunks);
        let blocks = chunks.len() * job.blocks.count();
        // A first guess: each chunk is crossed by about one sheet.
        let vertices = (chunks.len() * job.blocks.samples_per_side().pow(2)) as u32;
        let guess = job.bytes(Needs { pages: blocks as u32 / 4, vertices, index_words: 3 * vertices });
        let draws_end = |chunks: usize| size_of::<Control>() + chunks * size_of::<Draw>();
        let [pool, vertices, indices] = &mut self.results;
        let most = gpu.largest_working_buffer() as usize;
        let buffers = [
            self.batch.filled(gpu, &laid_out(&batch), UNIFORM)?,
            self.records.filled(gpu, bytemuck::cast_slice(&records), STORAGE)?,
            self.memory.sized(gpu, 4 * memory_words, STORAGE)?,
            self.blocks.sized(gpu, BLOCK_BYTES * blocks, STORAGE)?,
            pool.sized(gpu, guess[0].min(most), STORAGE)?,
            self.control.sized(gpu, draws_end(MAX_BATCH_CHUNKS) + 4 * blocks, STORAGE)?,
            vertices.sized(gpu, guess[1].min(most), STORAGE)?,
            indices.sized(gpu, guess[2].min(most), STORAGE)?,
        ];
        let (control, group) = (buffers[5], job.shader.module().bind(gpu, 1, &buffers));
        let edit_group = match edits {
            Some(BatchEdits { strokes, words, .. }) => {
                let mut buffers = buffers;
                buffers[1] = self.strokes.filled(gpu, bytemuck::cast_slice(&strokes), STORAGE)?;
                buffers[2] = self.baked.filled(gpu, bytemuck::cast_slice(&words), STORAGE)?;
                job.shader.module().bind(gpu, 1, &buffers)
            }
            None => group.clone(),
        };
        let groups = self.groups.sized(gpu, 0, BufferUsages::INDIRECT | BufferUsages::COPY_DST)?;
        encoder.clear_buffer(control, 0, Some(size_of::<Control>() as u64));

        let stages = stages(gpu, job, &batch);
        let is_timed = gpu.meter.times_stages && gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let timed_stages: Vec<_> = stages.iter().filter(|_| is_timed).map(|&(_, entry, _)| entry).collect();
        let count = 2 * timed_stages.len() as u32;
        let queries = is_timed.then(|| {
            gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            })
        });
        // A buffer cannot be bound for writing and give a dispatch its size, so sizes are copied out between passes.
        let sets_sizes = |entry: &str| matches!(entry, "open_pages" | "scan_chunks");
        for (pass_stages, nth) in stages.split_inclusive(|&(_, entry, _)| is_timed || sets_sizes(entry)).zip(0..) {
            let timestamps = queries.as_ref().map(|query_set| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(2 * nth),
                end_of_pass_write_index: Some(2 * nth + 1),
            });
            let mut pass = job.shader.pass(encoder, &group, timestamps);
            for &(module, entry, launch) in pass_stages {
                pass.set_pipeline(&module.pipeline(gpu, entry, Some(job.blocks)));
                pass.set_bind_group(1, if module.library == Library::Edits { &edit_group } else { &group }, &[]);
                launch.dispatch(&mut pass, groups);
            }
            drop(pass);
            encoder.copy_buffer_to_buffer(control, 0, groups, 0, size_of::<Groups>() as u64);
        }
        let times = self.times.sized(gpu, 8 * count as usize, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC)?;
        queries.iter().for_each(|queries| encoder.resolve_query_set(queries, 0..count, times, 0));
        let report = Download::start(
            gpu,
            encoder,
            &mut self.report,
            &[(control, draws_end(chunks.len())), (times, 8 * count as usize)],
        )?;
        Ok(Running { chunks, report, timed_stages, meshes: [buffers[6].clone(), buffers[7].clone()] })
    }

    /// Reads what a batch made, once it has been waited for.
    pub(super) fn outcome(&mut self, gpu: &Gpu, job: &ChunkJob, running: Running) -> Result<Outcome> {
        let Running { chunks, report, timed_stages, meshes } = running;
        let (needs, draws, ticks) = report.finish(|bytes| {
            let (control, rest) = bytes.split_at(size_of::<Control>());
            let (draws, ticks) = rest.split_at(chunks.len() * size_of::<Draw>());
            let ticks: Vec<[u64; 2]> = bytemuck::pod_collect_to_vec(ticks);
            (bytemuck::pod_read_unaligned::<Control>(control).needs, bytemuck::pod_collect_to_vec(draws), ticks)
        })?;
        for (stage, [start, end]) in timed_stages.into_iter().zip(ticks) {
            let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
            gpu.meter.add_stage(stage, Duration::from_nanos(nanoseconds as u64));
        }
        let bytes = job.bytes(needs);
        if self.results.iter().zip(bytes).all(|(buffer, bytes)| bytes <= buffer.bytes()) {
            gpu.meter.stats().samples += u64::from(needs.pages) * PAGE as u64;
            return Ok(Outcome::Finished(BatchOutput { chunks, draws, meshes, bytes: [bytes[1], bytes[2]] }));
        }
        match self
            .results
            .iter_mut()
            .zip(bytes)
            .try_for_each(|(buffer, bytes)| buffer.sized(gpu, bytes, STORAGE).map(drop))
        {
            Ok(()) => Ok(Outcome::Again { most: job.most_chunks, chunks }),
            Err(Error::Unsupported(_)) if chunks.len() > 1 => Ok(Outcome::Again { most: chunks.len() / 2, chunks }),
            Err(error) => Err(error),
        }
    }
}

pub enum Outcome {
    Finished(BatchOutput),
    /// There was too little room. Now there is more, or the batch must be smaller.
    Again {
        chunks: Vec<ChunkKey>,
        most: usize,
    },
}

/// Meshes on the device, which the next batch will overwrite.
pub struct BatchOutput {
    pub chunks: Vec<ChunkKey>,
    pub draws: Vec<Draw>,
    /// The vertices and the indices, and the bytes that they fill.
    pub meshes: [wgpu::Buffer; 2],
    pub bytes: [usize; 2],
}
