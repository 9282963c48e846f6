//! The dispatches that take a batch of chunks from coordinates to triangles.
//!
//! Only the device knows how many blocks lie near the surface, and how many vertices they have. So the later
//! dispatches are *indirect*: an earlier one writes their sizes, and the host never waits in the middle of a batch.

use super::device::Gpu;
use super::job::ChunkJob;
use super::layout::{Batch, DispatchSizes};
use super::module::{Module, PipelineKey, compile_missing};
use crate::constants::{MAX_WORKGROUPS_PER_ROW, WORKGROUP_SIZE};
use crate::error::Result;
use crate::plan::Stage;
use crate::wgsl::Library;
use std::mem::offset_of;

/// The number of timestamps for a timed dispatch: one before it, and one after.
pub const TIMESTAMPS_PER_DISPATCH: u32 = 2;

/// One dispatch of an entry point in `shaders/chunks/`.
pub struct Dispatch<'a> {
    module: &'a Module,
    /// Its entry point's name is also the label under which `Stats::stages` reports its time.
    pub pipeline: PipelineKey,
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
const PER_PAGE_OR_CROSSINGS: Size = Size::Indirect { offset: offset_of!(DispatchSizes, per_page_or_crossings) };
const PER_STORED_SAMPLE: Size = Size::Indirect { offset: offset_of!(DispatchSizes, per_stored_sample) };

/// A batch's dispatches, in order. Their pipelines are compiled, if they were not yet.
pub fn list_dispatches<'a>(gpu: &'a Gpu, job: &'a ChunkJob, batch: &Batch) -> Result<Vec<Dispatch<'a>>> {
    let density = job.shader.module();
    let mesher = gpu.mesher();
    let replayer = if job.edits.is_some() { Some(gpu.replayer()) } else { None };

    let chunks = batch.chunk_count as usize;
    let chunk_columns = batch.chunk_column_count as usize;
    let side = job.blocks.samples_per_side();
    let max_axis_coordinates = batch.row_counts.max_element() as usize * side;
    let per_block = Size::Invocations(chunks * job.blocks.count());

    let mut dispatches = Vec::new();
    let mut add = |module: &'a Module, entry_point, size| {
        // The surface's shader reads no blocks, so one pipeline serves every grid.
        let blocks = (module.library != Library::Surface).then_some(job.blocks);
        dispatches.push(Dispatch { module, pipeline: PipelineKey { entry_point, blocks }, size });
    };

    // Evaluate what samples share, and bound each block.
    add(density, "rows", Size::Workgroups { x: max_axis_coordinates.div_ceil(WORKGROUP_SIZE), y: 3 });
    if job.plans.values.schedule.slot_counts[Stage::Column] > 0 {
        add(density, "columns", Size::Invocations(chunk_columns * side.pow(2)));
    }
    if job.plans.block_bounds.schedule.slot_counts[Stage::Column] > 0 {
        add(density, "tiles", Size::Invocations(chunk_columns * job.blocks.tile_count()));
    }
    add(density, "bound", per_block);

    // Evaluate the blocks that may hold the surface, which gives every sample a sign.
    add(mesher, "open_pages", ONE_WORKGROUP);
    add(density, "evaluate", PER_SAMPLE_OR_VERTEX);
    add(mesher, "signs", PER_PAGE_OR_CROSSINGS);
    if let Some(replayer) = replayer {
        add(replayer, "edit_signs", per_block);
    }

    // Find the surface cells, and evaluate the fringe: the skipped blocks that hold one of their corners.
    add(mesher, "classify", per_block);
    add(mesher, "open_pages", ONE_WORKGROUP);
    add(density, "evaluate", PER_SAMPLE_OR_VERTEX);
    if let Some(replayer) = replayer {
        add(replayer, "edit_values", PER_STORED_SAMPLE);
    }

    // Decide where each vertex and quad goes, and write them.
    add(mesher, "scan_blocks", Size::Workgroups { x: chunks, y: 1 });
    add(mesher, "scan_chunks", ONE_WORKGROUP);
    if job.layout.is_blocky() {
        add(mesher, "list_faces", PER_PAGE_OR_CROSSINGS);
    } else {
        add(mesher, "list_cells", PER_PAGE_OR_CROSSINGS);
        add(mesher, "emit", PER_SAMPLE_OR_VERTEX);
    }
    if let Some(surface) = &job.surface {
        add(surface.shader.module(), "evaluate_surface", PER_SAMPLE_OR_VERTEX);
    }

    compile_missing(gpu, dispatches.iter().map(|dispatch| (dispatch.module, dispatch.pipeline)))?;
    Ok(dispatches)
}

/// What a batch's dispatches are recorded with. Each `_group` is a bind group 1.
pub struct DispatchResources<'a> {
    /// For the density's shaders.
    pub density_group: wgpu::BindGroup,
    /// For the mesher's shaders, but for those that write sizes.
    pub mesher_group: wgpu::BindGroup,
    /// For the shaders that write the [`DispatchSizes`].
    pub sizes_group: wgpu::BindGroup,
    /// For the shaders that replay edits, if the job has any.
    pub edit_group: Option<wgpu::BindGroup>,
    /// For the shader of surface values, if the job has one.
    pub surface_group: Option<wgpu::BindGroup>,
    /// The buffer that holds the [`DispatchSizes`].
    pub dispatch_sizes: &'a wgpu::Buffer,
    /// The timestamps to write, if the dispatches are timed.
    pub queries: Option<&'a wgpu::QuerySet>,
}

/// Records dispatches in one compute pass. Timestamps belong to a pass, so timed dispatches get one each.
pub fn record_dispatches(
    job: &ChunkJob,
    dispatches: &[Dispatch],
    resources: &DispatchResources,
    encoder: &mut wgpu::CommandEncoder,
) {
    let dispatches_per_pass = if resources.queries.is_some() { 1 } else { dispatches.len() };
    for (index, pass_dispatches) in (0..).zip(dispatches.chunks(dispatches_per_pass)) {
        let timestamp_writes = resources.queries.map(|query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(TIMESTAMPS_PER_DISPATCH * index),
            end_of_pass_write_index: Some(TIMESTAMPS_PER_DISPATCH * index + 1),
        });
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        for dispatch in pass_dispatches {
            dispatch.record(job, resources, &mut pass);
        }
    }
}

impl Dispatch<'_> {
    fn writes_sizes(&self) -> bool {
        matches!(self.pipeline.entry_point, "open_pages" | "scan_chunks")
    }

    fn record(&self, job: &ChunkJob, resources: &DispatchResources, pass: &mut wgpu::ComputePass) {
        let DispatchResources { edit_group, surface_group, .. } = resources;
        match (self.module.library, edit_group, job.surface.as_ref().zip(surface_group.as_ref())) {
            (Library::Surface, _, Some((surface, group))) => surface.shader.bind(pass, group),
            (Library::Edits, Some(group), _) => job.shader.bind(pass, group),
            (Library::Mesher, ..) if self.writes_sizes() => job.shader.bind(pass, &resources.sizes_group),
            (Library::Mesher, ..) => job.shader.bind(pass, &resources.mesher_group),
            _ => job.shader.bind(pass, &resources.density_group),
        }
        pass.set_pipeline(&self.module.pipeline(self.pipeline));
        match self.size {
            Size::Workgroups { x, y } => pass.dispatch_workgroups(x as u32, y as u32, 1),
            Size::Invocations(count) => {
                let workgroups = count.div_ceil(WORKGROUP_SIZE);
                let x = workgroups.min(MAX_WORKGROUPS_PER_ROW);
                let y = workgroups.div_ceil(MAX_WORKGROUPS_PER_ROW);
                pass.dispatch_workgroups(x as u32, y as u32, 1);
            }
            Size::Indirect { offset } => pass.dispatch_workgroups_indirect(resources.dispatch_sizes, offset as u64),
        }
    }
}
