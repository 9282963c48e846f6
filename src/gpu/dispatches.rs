//! The dispatches that take a batch of chunks from coordinates to triangles.
//!
//! Only the device knows how many blocks lie near the surface, and how many vertices they have. So the later
//! dispatches are *indirect*: an earlier one writes their sizes, and the host never waits in the middle of a batch.

use super::bindings::JOB_GROUP;
use super::device::Gpu;
use super::job::ChunkJob;
use super::layout::{Batch, Control, DispatchSizes};
use super::module::Module;
use crate::constants::{MAX_WORKGROUPS_PER_ROW, WORKGROUP_SIZE};
use crate::error::Result;
use crate::mesher::BlockGrid;
use crate::wgsl::Library;
use rayon::prelude::*;
use std::mem::offset_of;

/// The number of timestamps for a timed dispatch: one before it, and one after.
pub const TIMESTAMPS_PER_DISPATCH: u32 = 2;

/// One dispatch of an entry point in `shaders/chunks/`.
pub struct Dispatch<'a> {
    module: &'a Module,
    /// Its name is also the label under which `Stats::stages` reports its time.
    pub entry_point: &'static str,
    size: Size,
}

#[derive(Clone, Copy)]
enum Size {
    Workgroups {
        x: usize,
        y: usize,
    },
    /// At least this many invocations. They wrap onto y, as the shaders' `index_of` expects.
    Invocations(usize),
    /// The size that the device has written at a byte offset in [`DispatchSizes`].
    Indirect {
        offset: usize,
    },
}

const ONE_WORKGROUP: Size = Size::Workgroups { x: 1, y: 1 };
const PER_SAMPLE_OR_VERTEX: Size = Size::Indirect { offset: offset_of!(DispatchSizes, per_sample_or_vertex) };
const PER_PAGE_OR_BLOCK: Size = Size::Indirect { offset: offset_of!(DispatchSizes, per_page_or_block) };
const PER_STORED_SAMPLE: Size = Size::Indirect { offset: offset_of!(DispatchSizes, per_stored_sample) };

/// A batch's dispatches, in order.
pub fn list_dispatches<'a>(gpu: &'a Gpu, job: &'a ChunkJob, batch: &Batch) -> Vec<Dispatch<'a>> {
    let density = job.shader.module();
    let mesher = gpu.mesher();
    let editor = if job.edits.is_some() { Some(gpu.editor()) } else { None };

    let chunks = batch.chunk_count as usize;
    let chunk_columns = batch.chunk_column_count as usize;
    let side = job.blocks.samples_per_side();
    let max_axis_coordinates = batch.row_counts.max_element() as usize * side;
    let per_block = Size::Invocations(chunks * job.blocks.count());

    let mut dispatches = Vec::new();
    let mut add = |module, entry_point, size| dispatches.push(Dispatch { module, entry_point, size });

    // Evaluate what samples share, and bound each block.
    add(density, "rows", Size::Workgroups { x: max_axis_coordinates.div_ceil(WORKGROUP_SIZE), y: 3 });
    add(density, "columns", Size::Invocations(chunk_columns * side.pow(2)));
    add(density, "tiles", Size::Invocations(chunk_columns * job.blocks.tile_count()));
    add(density, "bound", per_block);

    // Evaluate the blocks that may hold the surface, which gives every sample a sign.
    add(mesher, "open_pages", ONE_WORKGROUP);
    add(density, "evaluate", PER_SAMPLE_OR_VERTEX);
    add(mesher, "signs", PER_PAGE_OR_BLOCK);
    if let Some(editor) = editor {
        add(editor, "edit_signs", per_block);
    }

    // Find the surface cells, and evaluate the fringe: the skipped blocks that hold one of their corners.
    add(mesher, "classify", per_block);
    add(mesher, "open_pages", ONE_WORKGROUP);
    add(density, "evaluate", PER_SAMPLE_OR_VERTEX);
    if let Some(editor) = editor {
        add(editor, "edit_values", PER_STORED_SAMPLE);
    }

    // Decide where each vertex and quad goes, and write them.
    add(mesher, "scan_blocks", Size::Workgroups { x: chunks, y: 1 });
    add(mesher, "scan_chunks", ONE_WORKGROUP);
    if job.layout.is_blocky() {
        add(mesher, "list_faces", PER_PAGE_OR_BLOCK);
    } else {
        add(mesher, "list_cells", PER_PAGE_OR_BLOCK);
        add(mesher, "emit", PER_SAMPLE_OR_VERTEX);
    }
    if let Some(surface) = &job.surface {
        add(surface.shader.module(), "evaluate_surface", PER_SAMPLE_OR_VERTEX);
    }
    dispatches
}

/// Compiles the pipelines that the dispatches still lack, side by side. That shortens the wait for the first chunk.
pub fn precompile_pipelines(gpu: &Gpu, job: &ChunkJob, dispatches: &[Dispatch]) -> Result<()> {
    // GL has one context, and wgpu panics if a thread waits long for it. There, recording compiles each in turn.
    if gpu.adapter.api == "gl" {
        return Ok(());
    }
    let mut missing: Vec<&Dispatch> = Vec::new();
    for dispatch in dispatches {
        let is_listed = missing.iter().any(|listed| listed.entry_point == dispatch.entry_point);
        if !is_listed && !dispatch.module.has_pipeline(dispatch.entry_point, dispatch.blocks(job)) {
            missing.push(dispatch);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    // Error scopes belong to a thread, so each task needs its own.
    let precompile = |dispatch: &&Dispatch| {
        gpu.guarded(|| {
            dispatch.module.precompile(dispatch.entry_point, dispatch.blocks(job));
            Ok(())
        })
    };
    gpu.meter.compiling(|| missing.par_iter().with_max_len(1).try_for_each(precompile))
}

/// What a batch's dispatches are recorded with.
pub struct DispatchResources<'a> {
    /// Bind group 1 of the density's shaders and the mesher's.
    pub job_group: &'a wgpu::BindGroup,
    /// Bind group 1 of the shaders that replay edits.
    pub edit_group: &'a wgpu::BindGroup,
    /// Bind group 1 of the shader for surface values, if the job has one.
    pub surface_group: Option<&'a wgpu::BindGroup>,
    /// The buffer in which the shaders write the [`DispatchSizes`].
    pub control: &'a wgpu::Buffer,
    /// The buffer from which indirect dispatches read them.
    pub indirect_sizes: &'a wgpu::Buffer,
    /// The timestamps to write, if the dispatches are timed.
    pub queries: Option<&'a wgpu::QuerySet>,
}

/// Records dispatches in as few compute passes as they allow.
///
/// A buffer cannot give a dispatch its size while it is bound for writing. So a pass ends after each dispatch that
/// writes sizes, and they are copied to a buffer of their own. Timestamps belong to a pass, so each timed dispatch also
/// ends one.
pub fn record_dispatches(
    job: &ChunkJob,
    dispatches: &[Dispatch],
    resources: &DispatchResources,
    encoder: &mut wgpu::CommandEncoder,
) {
    let is_timed = resources.queries.is_some();
    let passes = dispatches.split_inclusive(|dispatch| is_timed || dispatch.writes_sizes());
    for (index, pass_dispatches) in (0..).zip(passes) {
        let timestamps = resources.queries.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(TIMESTAMPS_PER_DISPATCH * index),
            end_of_pass_write_index: Some(TIMESTAMPS_PER_DISPATCH * index + 1),
        });
        let mut pass = job.shader.begin_pass(encoder, resources.job_group, timestamps);
        for dispatch in pass_dispatches {
            dispatch.record(job, resources, &mut pass);
        }
        drop(pass);

        let offset = offset_of!(Control, dispatch_sizes) as u64;
        let bytes = size_of::<DispatchSizes>() as u64;
        encoder.copy_buffer_to_buffer(resources.control, offset, resources.indirect_sizes, 0, bytes);
    }
}

impl Dispatch<'_> {
    fn writes_sizes(&self) -> bool {
        matches!(self.entry_point, "open_pages" | "scan_chunks")
    }

    /// The grid that its pipeline is made for. The surface's shader reads no blocks, so it needs none.
    fn blocks(&self, job: &ChunkJob) -> Option<BlockGrid> {
        (self.module.library != Library::Surface).then_some(job.blocks)
    }

    fn record(&self, job: &ChunkJob, resources: &DispatchResources, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.module.pipeline(self.entry_point, self.blocks(job)));
        match (self.module.library, &job.surface, resources.surface_group) {
            // It has a graph group of its own. It comes last, so the density's need not be bound again.
            (Library::Surface, Some(surface), Some(group)) => surface.shader.bind(pass, group),
            (Library::Edits, ..) => pass.set_bind_group(JOB_GROUP, resources.edit_group, &[]),
            _ => pass.set_bind_group(JOB_GROUP, resources.job_group, &[]),
        }
        match self.size {
            Size::Workgroups { x, y } => pass.dispatch_workgroups(x as u32, y as u32, 1),
            Size::Invocations(count) => {
                let workgroups = count.div_ceil(WORKGROUP_SIZE);
                let x = workgroups.min(MAX_WORKGROUPS_PER_ROW);
                let y = workgroups.div_ceil(MAX_WORKGROUPS_PER_ROW);
                pass.dispatch_workgroups(x as u32, y as u32, 1);
            }
            Size::Indirect { offset } => pass.dispatch_workgroups_indirect(resources.indirect_sizes, offset as u64),
        }
    }
}
