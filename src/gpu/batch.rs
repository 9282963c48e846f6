//! One submission of chunks: its buffers, its stages, and what it reports. `shaders/chunks/batch.wgsl` has the layouts.

use super::buffers::{Download, Growing, STORAGE, UNIFORM, laid_out};
use super::device::SUBMISSION_COST;
use super::shader::Module;
use super::{BoundShader, Gpu};
use crate::constants::{BLOCK, GROUP, GROUPS_IN_A_ROW, MOST_BATCH_CHUNKS, MOST_SHORT_VERTICES};
use crate::error::{Error, Result};
use crate::grid::{ChunkKey, Lattice, Selection};
use crate::mesh::Vertex;
use crate::mesher::{Blocks, Owned, owned};
use crate::plan::{Stage, SurfacePlans};
use crate::simd::wide;
use crate::wgsl::{Library, slots};
use bytemuck::{Pod, Zeroable};
use glam::{UVec3, UVec4};
use std::sync::Arc;
use std::time::Duration;
use wgpu::BufferUsages;

const BLOCK_BYTES: usize = 56;
const PAGE: usize = BLOCK.pow(3);
/// Blocks in a batch: a full one of the usual 32-cell chunks.
const MOST_BLOCKS: usize = MOST_BATCH_CHUNKS * 9 * 9 * 9;

#[derive(encase::ShaderType)]
struct Batch {
    value_starts: UVec4,
    bounds_starts: UVec4,
    rows: UVec3,

    chunks: u32,
    columns: u32,
    fields: u32,
    first_column: u32,
    first_coordinate: u32,
}

/// The start of `Control`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Control {
    groups: [[u32; 4]; 2],
    needs: Needs,
    padding: u32,
    open: [u32; 2],
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Needs {
    pub pages: u32,
    pub vertices: u32,
    pub index_words: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Draw {
    pub indices: u32,
    instances: u32,
    pub first_index: u32,
    pub first_vertex: u32,
    first_instance: u32,
    pub vertices: u32,
}

impl Draw {
    pub fn has_short_indices(&self) -> bool {
        self.vertices as usize <= MOST_SHORT_VERTICES
    }
}

/// A graph that is ready to be meshed on one lattice.
#[derive(Clone)]
pub struct ChunkJob {
    shader: BoundShader,
    plans: Arc<SurfacePlans>,
    pub lattice: Lattice,
    blocks: Blocks,
    /// In one batch.
    pub most_chunks: usize,
}

impl ChunkJob {
    pub fn new(gpu: &Gpu, shader: BoundShader, plans: Arc<SurfacePlans>, selection: &Selection) -> Result<Self> {
        let (values, lattice) = (&plans.values.schedule, selection.lattice());
        // All chunks that can meet go through one pipeline, so that they agree to the bit.
        let blocks = Blocks::new(lattice.cells, selection.may_have_seams());
        let tile_loops = BLOCK * BLOCK * (values.outputs.len() + 2);
        gpu.check_iterations(
            values.iterations(&Stage::VARYING) + plans.blocks.schedule.iterations(&Stage::VARYING) + tile_loops,
        )?;
        let cost = blocks.samples().pow(2)
            * (values.cost(&[Stage::Column]) + blocks.samples() * values.cost(&[Stage::Sample]));
        let job = Self { shader, plans, lattice, blocks, most_chunks: 1 };
        let bytes = (4 * job.starts([1; 4]).1).max(BLOCK_BYTES * blocks.count());
        let limits =
            [MOST_BLOCKS / blocks.count(), SUBMISSION_COST / cost, gpu.largest_working_buffer() as usize / bytes];
        Ok(Self { most_chunks: limits.into_iter().fold(MOST_BATCH_CHUNKS, usize::min).max(1), ..job })
    }

    /// Where the values' and the bounds' stages start in `memory`, and its length, for so many rows and columns.
    fn starts(&self, counts: [usize; 4]) -> ([UVec4; 2], usize) {
        let mut words = 0;
        let starts = [(&self.plans.values, self.blocks.samples()), (&self.plans.blocks, self.blocks.side)].map(
            |(plan, side)| {
                UVec4::from(std::array::from_fn(|stage| {
                    let start = words as u32;
                    words += counts[stage] * [side, side, side, side * side][stage] * slots(plan)[stage];
                    start
                }))
            },
        );
        (starts, words)
    }

    /// The batch's sizes, its records, and the words of `memory` that it takes.
    fn describe(&self, chunks: &[ChunkKey]) -> (Batch, Vec<[u32; 2]>, usize) {
        let row_key = |chunk: &ChunkKey, axis: usize| (chunk.level, chunk.index[axis]);
        let rows = [0, 1, 2].map(|axis| Distinct::of(chunks.iter().map(|chunk| row_key(chunk, axis))));
        let row = |chunk: &ChunkKey, axis: usize| rows[axis].place(row_key(chunk, axis));
        let columns = Distinct::of(chunks.iter().map(|chunk| [row(chunk, 0), row(chunk, 2)]));
        let seams = Distinct::of(chunks.iter().map(|chunk| chunk.seams));

        let table =
            |chunk: &ChunkKey| (2 * chunks.len() + size_of::<Owned>() / 8 * seams.place(chunk.seams) as usize) as u32;
        let record = |chunk| {
            [[row(chunk, 1), columns.place([row(chunk, 0), row(chunk, 2)])], [table(chunk), chunk.seams.coarser]]
        };
        let mut records: Vec<[u32; 2]> = chunks.iter().flat_map(record).collect();
        seams.0.iter().for_each(|&seams| records.extend_from_slice(bytemuck::cast_slice(&owned(seams))));
        let [first_column, first_coordinate] =
            [records.len(), records.len() + columns.0.len()].map(|place| place as u32);
        records.extend(&columns.0);
        for &(level, chunk) in rows.iter().flat_map(|rows| &rows.0) {
            let coordinate = |offset| wide(self.lattice.at_level(level).coordinate(chunk, offset)).map(f32::to_bits);
            records.extend(self.blocks.offsets().map(coordinate));
        }

        let [x, y, z] = rows.each_ref().map(|rows| rows.0.len());
        let ([value_starts, bounds_starts], words) = self.starts([x, y, z, columns.0.len()]);
        let [x, y, z, chunks, columns, fields] =
            [x, y, z, chunks.len(), columns.0.len(), self.plans.roots].map(|n| n as u32);
        let rows = UVec3::new(x, y, z);
        (
            Batch { value_starts, bounds_starts, rows, chunks, columns, fields, first_column, first_coordinate },
            records,
            words,
        )
    }

    /// The bytes of the pool, the vertices and the indices.
    fn bytes(&self, needs: Needs) -> [usize; 3] {
        [
            4 * PAGE * self.plans.roots * needs.pages as usize,
            size_of::<Vertex>() * needs.vertices as usize,
            4 * needs.index_words as usize,
        ]
    }
}

/// Sorted, with each item once.
struct Distinct<T>(Vec<T>);

impl<T: Ord> Distinct<T> {
    fn of(items: impl Iterator<Item = T>) -> Self {
        Self(items.collect::<std::collections::BTreeSet<_>>().into_iter().collect())
    }

    fn place(&self, item: T) -> u32 {
        self.0.partition_point(|other| *other < item) as u32
    }
}

#[derive(Clone, Copy)]
enum Launch {
    Groups([usize; 2]),
    Invocations(usize),
    /// By one of `Control::groups`.
    Indirect(u64),
}

/// The buffers for one batch at a time.
#[derive(Default)]
pub struct BatchRoom {
    batch: Growing,
    records: Growing,
    memory: Growing,
    blocks: Growing,
    control: Growing,
    groups: Growing,
    /// The pool, the vertices and the indices. How much they must hold is only known afterwards.
    results: [Growing; 3],
    times: Growing,
    report: Growing,
    pub(super) staging: [Growing; 2],
}

/// A batch that has been recorded.
pub struct Running {
    pub chunks: Vec<ChunkKey>,
    report: Download,
    timed_stages: Vec<&'static str>,
    /// The vertices and the indices.
    pub meshes: [wgpu::Buffer; 2],
}

impl BatchRoom {
    pub(super) fn record(
        &mut self,
        gpu: &Gpu,
        job: &ChunkJob,
        chunks: Vec<ChunkKey>,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<Running> {
        let (batch, records, memory_words) = job.describe(&chunks);
        let blocks = chunks.len() * job.blocks.count();
        // A first guess: each chunk is crossed by about one sheet.
        let vertices = (chunks.len() * job.blocks.samples().pow(2)) as u32;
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
            self.control.sized(gpu, draws_end(MOST_BATCH_CHUNKS) + 4 * blocks, STORAGE)?,
            vertices.sized(gpu, guess[1].min(most), STORAGE)?,
            indices.sized(gpu, guess[2].min(most), STORAGE)?,
        ];
        let (control, group) = (buffers[5], job.shader.module().bind(gpu, 1, &buffers));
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
                launch.dispatch(&mut pass, groups);
            }
            drop(pass);
            encoder.copy_buffer_to_buffer(control, 0, groups, 0, size_of::<[[u32; 4]; 2]>() as u64);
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
            return Ok(Outcome::Made(Made { chunks, draws, meshes, bytes: [bytes[1], bytes[2]] }));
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
    Made(Made),
    /// There was too little room. Now there is more, or the batch must be smaller.
    Again {
        chunks: Vec<ChunkKey>,
        most: usize,
    },
}

/// Meshes on the device, which the next batch will overwrite.
pub struct Made {
    pub chunks: Vec<ChunkKey>,
    pub draws: Vec<Draw>,
    /// The vertices and the indices, and the bytes that they fill.
    pub meshes: [wgpu::Buffer; 2],
    pub bytes: [usize; 2],
}

fn stages<'a>(gpu: &'a Gpu, job: &'a ChunkJob, batch: &Batch) -> [(&'a Module, &'static str, Launch); 14] {
    use Launch::*;
    let (density, mesher) = (job.shader.module(), gpu.mesher.get_or_init(|| Module::new(gpu, "", Library::Mesher)));
    let [rows, columns, chunks] = [batch.rows.max_element(), batch.columns, batch.chunks].map(|count| count as usize);
    [
        (density, "rows", Groups([(rows * job.blocks.samples()).div_ceil(GROUP), 3])),
        (density, "columns", Invocations(columns * job.blocks.samples().pow(2))),
        (density, "tiles", Invocations(columns * job.blocks.tiles())),
        (density, "bound", Invocations(chunks * job.blocks.count())),
        (mesher, "open_pages", Invocations(1)),
        (density, "evaluate", Indirect(0)),
        (mesher, "signs", Indirect(1)),
        (mesher, "classify", Invocations(chunks * job.blocks.count())),
        (mesher, "open_pages", Invocations(1)),
        (density, "evaluate", Indirect(0)),
        (mesher, "scan_blocks", Groups([chunks, 1])),
        (mesher, "scan_chunks", Invocations(1)),
        (mesher, "list_cells", Indirect(1)),
        (mesher, "emit", Indirect(0)),
    ]
}

impl Launch {
    fn dispatch(self, pass: &mut wgpu::ComputePass, sizes: &wgpu::Buffer) {
        match self {
            Self::Groups([x, y]) => pass.dispatch_workgroups(x as u32, y as u32, 1),
            Self::Invocations(count) => {
                let groups = count.div_ceil(GROUP);
                Self::Groups([groups.min(GROUPS_IN_A_ROW), groups.div_ceil(GROUPS_IN_A_ROW)]).dispatch(pass, sizes);
            }
            Self::Indirect(nth) => pass.dispatch_workgroups_indirect(sizes, nth * size_of::<[u32; 4]>() as u64),
        }
    }
}
