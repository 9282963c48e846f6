//! One submission of chunks: its buffers, its recording, and what it reports.
//!
//! How much a batch will store is only known after it has run. So its buffers start at a guess, and the shaders count
//! what they needed. Those counts come back in a small *report*, with each chunk's draw. If a buffer was too small, it
//! grows and the batch runs again.

use super::bindings::BatchBindings;
use super::buffers::{BufferPrefix, Download, GrowableBuffer, STORAGE, UNIFORM};
use super::device::Gpu;
use super::dispatches::{DispatchResources, TIMESTAMPS_PER_DISPATCH, list_dispatches, record_dispatches};
use super::edits::BatchEdits;
use super::job::ChunkJob;
use super::layout::{BLOCK_BYTES, CROSSINGS_BYTES, Control, DispatchSizes, Draw, Needs, WORD_BYTES, shader_bytes};
use super::module::CachedJobGroup;
use super::records::BatchDescription;
use super::surface::SurfaceBuffers;
use crate::constants::MAX_BATCH_CHUNKS;
use crate::error::{Error, Result};
use crate::grid::ChunkKey;
use crate::mesh::{SurfaceValues, Vertex};
use crate::mesher::BLOCK_SAMPLES;
use std::time::Duration;
use wgpu::BufferUsages;

/// The most batches that have been submitted, and whose meshes have not yet been copied out.
pub const BATCHES_IN_FLIGHT: usize = 2;

const INDIRECT: BufferUsages = BufferUsages::INDIRECT.union(BufferUsages::STORAGE);
const TIMESTAMPS: BufferUsages = BufferUsages::QUERY_RESOLVE.union(BufferUsages::COPY_SRC);

/// The reusable buffers of one job at a time.
///
/// The device runs batches one after another, so those in flight share all but the buffers that hold their results.
#[derive(Default)]
pub struct BatchBuffers {
    // The bindings of the same names in `shaders/chunks/batch.wgsl`.
    batch: GrowableBuffer,
    records: GrowableBuffer,
    memory: GrowableBuffer,
    crossings: GrowableBuffer,
    dispatch_sizes: GrowableBuffer,
    blocks: GrowableBuffer,
    pool: GrowableBuffer,
    control: GrowableBuffer,
    /// [`BatchEdits::strokes`], which the edits' shaders get in place of `records`.
    strokes: GrowableBuffer,
    /// [`BatchEdits::words`], which the edits' shaders get in place of `memory`.
    baked: GrowableBuffer,
    timestamps: GrowableBuffer,
    results: [ResultBuffers; BATCHES_IN_FLIGHT],
    /// Downloads use these in turn: one for each batch in flight, and one for the host to read meanwhile.
    pub(super) mesh_staging: [GrowableBuffer; BATCHES_IN_FLIGHT + 1],
}

/// The buffers that a batch has to itself while it is in flight.
#[derive(Default)]
struct ResultBuffers {
    vertices: GrowableBuffer,
    indices: GrowableBuffer,
    surface: SurfaceBuffers,
    report_staging: GrowableBuffer,
    // The bind groups of the same names in `DispatchResources`.
    density_group: CachedJobGroup,
    mesher_group: CachedJobGroup,
    sizes_group: CachedJobGroup,
}

/// A batch that has been recorded, and whose report has not been read yet.
pub struct PendingBatch {
    chunks: Vec<ChunkKey>,
    /// The index of its [`ResultBuffers`].
    slot: usize,
    /// What its buffers can hold.
    capacity: OutputBytes,
    report: Download,
    /// The entry point of each dispatch that the report has timestamps for.
    timed_entry_points: Vec<&'static str>,
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    surface: Option<wgpu::Buffer>,
}

/// What became of a batch.
pub enum Outcome {
    Finished(BatchOutput),
    /// A buffer was too small, so these chunks must be meshed again.
    Overflowed {
        chunks: Vec<ChunkKey>,
        /// The most chunks in a batch from here on. It is lower than before if the buffer could not grow enough.
        max_batch_chunks: usize,
    },
}

/// A batch's meshes on the device, which a later batch will overwrite.
pub struct BatchOutput {
    pub(super) chunks: Vec<ChunkKey>,
    /// Where the mesh of each of those chunks lies in the buffers.
    pub(super) draws: Vec<Draw>,
    pub(super) vertices: BufferPrefix,
    pub(super) indices: BufferPrefix,
    /// The surface values of each vertex, if the job has them.
    pub(super) surface: Option<BufferPrefix>,
}

impl BatchBuffers {
    /// Records a batch, and the download of its report. No other batch in flight may have the same `slot`.
    pub(super) fn record(
        &mut self,
        gpu: &Gpu,
        job: &ChunkJob,
        slot: usize,
        chunks: Vec<ChunkKey>,
        edits: Option<BatchEdits>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<PendingBatch> {
        // Size the buffers. A block has at most one page.
        let results = &mut self.results[slot];
        let block_count = chunks.len() * job.blocks.count();
        let guess = OutputBytes::guess(gpu, job, chunks.len());
        let pool = self.pool.reserve(gpu, guess.pool, STORAGE)?;
        let page_capacity = block_count.min(pool.size() as usize / job.page_bytes());
        let description = BatchDescription::new(job, &chunks, page_capacity as u32);
        // `Control` ends with `block_of_page`.
        let control_bytes = Control::bytes_with_draws(MAX_BATCH_CHUNKS) + WORD_BYTES * page_capacity;
        let bindings = BatchBindings {
            batch: self.batch.upload(gpu, &shader_bytes(&description.batch), UNIFORM)?,
            records: self.records.upload(gpu, bytemuck::cast_slice(&description.records), STORAGE)?,
            memory: self.memory.reserve(gpu, WORD_BYTES * description.memory_words, STORAGE)?,
            blocks: self.blocks.reserve_exact(gpu, BLOCK_BYTES * block_count, STORAGE)?,
            pool,
            control: self.control.reserve(gpu, control_bytes, STORAGE)?,
            vertices: results.vertices.reserve(gpu, guess.vertices, STORAGE)?,
            indices: results.indices.reserve(gpu, guess.indices, STORAGE)?,
        };
        let crossings = self.crossings.reserve_exact(gpu, CROSSINGS_BYTES * page_capacity, STORAGE)?;
        let dispatch_sizes = self.dispatch_sizes.reserve(gpu, size_of::<DispatchSizes>(), INDIRECT)?;
        gpu.meter.count_block_bytes(bindings.blocks.size() + crossings.size());

        // Bind them.
        let module = job.shader.module();
        let mut edit_group = None;
        if let Some(edits) = edits {
            let edit_bindings = BatchBindings {
                records: self.strokes.upload(gpu, bytemuck::cast_slice(&edits.strokes), STORAGE)?,
                memory: self.baked.upload(gpu, bytemuck::cast_slice(&edits.words), STORAGE)?,
                ..bindings
            };
            edit_group = Some(module.bind_job(&edit_bindings.in_binding_order()));
        }
        let surface = match &job.surface {
            Some(shader) => Some(results.surface.bind(gpu, shader, job.layout, &chunks, &bindings)?),
            None => None,
        };

        // Record the dispatches.
        let dispatches = list_dispatches(gpu, job, &description.batch)?;
        let mut timed_entry_points = Vec::new();
        let mut queries = None;
        if gpu.meter.timing.times_stages && gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            timed_entry_points.extend(dispatches.iter().map(|dispatch| dispatch.pipeline.entry_point));
            queries = Some(gpu.device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count: TIMESTAMPS_PER_DISPATCH * dispatches.len() as u32,
            }));
        }
        let bind =
            |group: &mut CachedJobGroup, bindings: BatchBindings| group.bind(module, &bindings.in_binding_order());
        let resources = DispatchResources {
            density_group: bind(&mut results.density_group, bindings),
            mesher_group: bind(&mut results.mesher_group, BatchBindings { memory: crossings, ..bindings }),
            sizes_group: bind(&mut results.sizes_group, BatchBindings { memory: dispatch_sizes, ..bindings }),
            edit_group,
            surface_group: surface.as_ref().map(|surface| surface.group.clone()),
            dispatch_sizes,
            queries: queries.as_ref(),
        };
        encoder.clear_buffer(bindings.control, 0, Some(size_of::<Control>() as u64));
        record_dispatches(job, &dispatches, &resources, encoder);

        // Ask for the report.
        let timestamp_count = TIMESTAMPS_PER_DISPATCH * timed_entry_points.len() as u32;
        let timestamp_bytes = (wgpu::QUERY_SIZE * timestamp_count) as usize;
        let timestamps = self.timestamps.reserve(gpu, timestamp_bytes, TIMESTAMPS)?;
        if let Some(queries) = &queries {
            encoder.resolve_query_set(queries, 0..timestamp_count, timestamps, 0);
        }
        let control = BufferPrefix { buffer: bindings.control.clone(), bytes: Control::bytes_with_draws(chunks.len()) };
        let timestamps = BufferPrefix { buffer: timestamps.clone(), bytes: timestamp_bytes };
        let report = Download::start(gpu, encoder, &mut results.report_staging, &[&control, &timestamps])?;

        let vertices = bindings.vertices.clone();
        let indices = bindings.indices.clone();
        let surface = surface.map(|surface| surface.output);
        let capacity = OutputBytes {
            pool: page_capacity * job.page_bytes(),
            vertices: vertices.size() as usize,
            indices: indices.size() as usize,
        };
        Ok(PendingBatch { chunks, slot, capacity, report, timed_entry_points, vertices, indices, surface })
    }

    /// Reads the report of a batch that has been waited for, and grows the buffers if they were too small.
    pub(super) fn finish(&mut self, gpu: &Gpu, job: &ChunkJob, pending: PendingBatch) -> Result<Outcome> {
        let PendingBatch { chunks, capacity, report, timed_entry_points, vertices, indices, surface, .. } = pending;
        let report = report.finish(|bytes| Report::parse(bytes, chunks.len()))?;
        for (entry_point, [start, end]) in timed_entry_points.into_iter().zip(report.timestamps) {
            let nanoseconds = end.saturating_sub(start) as f64 * f64::from(gpu.queue.get_timestamp_period());
            gpu.meter.add_stage(entry_point, Duration::from_nanos(nanoseconds as u64));
        }

        let needed = OutputBytes::new(job, report.needs);
        if needed.fits_in(&capacity) {
            gpu.meter.stats().samples += u64::from(report.needs.pages) * BLOCK_SAMPLES as u64;
            let surface_bytes = size_of::<SurfaceValues>() * report.needs.vertices as usize;
            return Ok(Outcome::Finished(BatchOutput {
                chunks,
                draws: report.draws,
                vertices: BufferPrefix { buffer: vertices, bytes: needed.vertices },
                indices: BufferPrefix { buffer: indices, bytes: needed.indices },
                surface: surface.map(|buffer| BufferPrefix { buffer, bytes: surface_bytes }),
            }));
        }
        let max_batch_chunks = match self.grow_to(gpu, &needed) {
            Ok(()) => job.max_batch_chunks,
            // No buffer may be so large, but half as many chunks may fit.
            Err(Error::Unsupported(_)) if chunks.len() > 1 => chunks.len() / 2,
            Err(error) => return Err(error),
        };
        Ok(Outcome::Overflowed { chunks, max_batch_chunks })
    }

    /// Gives up a batch that has not been waited for, and returns its chunks.
    pub(super) fn abandon(&mut self, pending: PendingBatch) -> Vec<ChunkKey> {
        // The report is still on its way, and will leave its buffer mapped.
        self.results[pending.slot].report_staging = GrowableBuffer::default();
        pending.chunks
    }

    fn grow_to(&mut self, gpu: &Gpu, needed: &OutputBytes) -> Result<()> {
        self.pool.reserve(gpu, needed.pool, STORAGE)?;
        for results in self.results.iter_mut().filter(|results| results.vertices.capacity() > 0) {
            results.vertices.reserve(gpu, needed.vertices, STORAGE)?;
            results.indices.reserve(gpu, needed.indices, STORAGE)?;
        }
        Ok(())
    }
}

impl BatchOutput {
    /// Records the download of the vertices, then the indices, and then any surface values.
    pub(super) fn download(
        &self,
        gpu: &Gpu,
        staging: &mut GrowableBuffer,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Download> {
        let sources: Vec<&BufferPrefix> = [&self.vertices, &self.indices].into_iter().chain(&self.surface).collect();
        Download::start(gpu, encoder, staging, &sources)
    }
}

/// The sizes of the three buffers whose use depends on the terrain.
struct OutputBytes {
    pool: usize,
    vertices: usize,
    indices: usize,
}

impl OutputBytes {
    fn new(job: &ChunkJob, needs: Needs) -> Self {
        Self {
            pool: job.page_bytes() * needs.pages as usize,
            vertices: size_of::<Vertex>() * needs.vertices as usize,
            indices: WORD_BYTES * needs.index_words as usize,
        }
    }

    fn fits_in(&self, capacity: &Self) -> bool {
        self.pool <= capacity.pool && self.vertices <= capacity.vertices && self.indices <= capacity.indices
    }

    /// Enough for chunks that are each crossed by about one sheet of surface, as far as the device allows.
    fn guess(gpu: &Gpu, job: &ChunkJob, chunk_count: usize) -> Self {
        let pages = (chunk_count * job.blocks.count()) as u32 / 4;
        let vertices = (chunk_count * job.blocks.samples_per_side().pow(2)) as u32;
        // A vertex comes with about one quad, which is six 16-bit indices.
        let index_words = 3 * vertices;
        let bytes = Self::new(job, Needs { pages, vertices, index_words });
        let limit = gpu.max_working_buffer_bytes() as usize;
        Self { pool: bytes.pool.min(limit), vertices: bytes.vertices.min(limit), indices: bytes.indices.min(limit) }
    }
}

/// What a batch tells the host.
struct Report {
    needs: Needs,
    draws: Vec<Draw>,
    /// The device's ticks at the start and at the end of each timed dispatch.
    timestamps: Vec<[u64; 2]>,
}

impl Report {
    fn parse(bytes: &[u8], chunk_count: usize) -> Self {
        let (control, rest) = bytes.split_at(size_of::<Control>());
        let (draws, timestamps) = rest.split_at(chunk_count * size_of::<Draw>());
        Self {
            needs: bytemuck::pod_read_unaligned::<Control>(control).needs,
            draws: bytemuck::pod_collect_to_vec(draws),
            timestamps: bytemuck::pod_collect_to_vec(timestamps),
        }
    }
}
