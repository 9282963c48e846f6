//! What all batches of a meshing job share, and how many chunks go in each.
//!
//! `shaders/chunks/batch.wgsl` defines the terms *block*, *page*, *field*, *row* and *chunk column*.

use super::device::{Gpu, MAX_SUBMISSION_COST};
use super::layout::{BLOCK_BYTES, WORD_BYTES};
use super::shader::ShaderInstance;
use super::surface::SurfaceShader;
use crate::constants::{BLOCK_SIDE, MAX_BATCH_CHUNKS};
use crate::edit::Edits;
use crate::error::Result;
use crate::grid::{ChunkLayout, Selection};
use crate::mesher::{BLOCK_SAMPLES, BlockGrid};
use crate::plan::{DensityPlans, Plan, Stage};
use crate::wgsl::slot_counts;
use glam::UVec4;
use std::sync::Arc;

/// The most blocks in a batch: those of a full batch of the usual 32-cell chunks, which have up to ten blocks a side.
const MAX_BATCH_BLOCKS: usize = MAX_BATCH_CHUNKS * 10 * 10 * 10;
/// The vertices that a chunk's column of samples is taken to have, for the cost of their surface values.
const MAX_LIKELY_VERTICES_PER_COLUMN: usize = 8;

/// A graph that is ready to be meshed in chunks of one layout.
#[derive(Clone)]
pub struct ChunkJob {
    pub(super) shader: ShaderInstance,
    pub(super) plans: Arc<DensityPlans>,
    /// What gives the vertices their surface values, if they have any.
    pub(super) surface: Option<SurfaceShader>,
    pub(super) layout: ChunkLayout,
    pub(super) blocks: BlockGrid,
    pub(super) edits: Option<Edits>,
    /// The number of fields in a page.
    pub(super) field_count: usize,
    /// The most chunks in one batch. It is lowered if a batch's output outgrows the largest buffer.
    pub(super) max_batch_chunks: usize,
}

impl ChunkJob {
    /// `shader` must have been transpiled from `plans`. It fails if the driver might cut the graph's loops short.
    pub fn new(
        gpu: &Gpu,
        shader: ShaderInstance,
        plans: Arc<DensityPlans>,
        surface: Option<SurfaceShader>,
        selection: &Selection,
        edits: Option<Edits>,
    ) -> Result<Self> {
        gpu.check_iterations(max_loop_iterations(&plans))?;
        let layout = selection.layout();
        // All chunks that can meet have the same grid and so the same pipelines, which makes them agree to the bit.
        let blocks = BlockGrid::new(layout.cells, selection.may_have_seams());
        let field_count = match edits {
            // The density and the material and, beside other levels, the density as a coarser neighbour sees it.
            Some(_) => 2 + usize::from(selection.may_have_seams()),
            None => plans.root_count,
        };
        let max_batch_chunks = max_batch_chunks(gpu, &plans, surface.as_ref(), blocks);
        Ok(Self { shader, plans, surface, layout, blocks, edits, field_count, max_batch_chunks })
    }

    /// The size of a page in the shaders' `pool`.
    pub(super) fn page_bytes(&self) -> usize {
        WORD_BYTES * BLOCK_SAMPLES * self.field_count
    }

    /// Lays out the slots of a batch with these numbers of rows on each axis, and of chunk columns.
    pub(super) fn slot_layout(&self, row_counts: [usize; 3], chunk_columns: usize) -> SlotLayout {
        SlotLayout::new(&self.plans, self.blocks, row_counts, chunk_columns)
    }
}

/// An upper bound on the loop iterations of one invocation of any entry point of `shaders/chunks/density.wgsl`.
fn max_loop_iterations(plans: &DensityPlans) -> usize {
    let values = &plans.values.schedule;
    let bounds = &plans.block_bounds.schedule;
    // `tiles` loops over a tile's columns, and within that over the column ranges, which are among the outputs.
    let tile_iterations = BLOCK_SIDE * BLOCK_SIDE * (values.outputs.len() + 2);
    values.max_loop_iterations(&Stage::VARYING) + bounds.max_loop_iterations(&Stage::VARYING) + tile_iterations
}

/// How many chunks fit in a batch, even if they share no rows and every sample is evaluated. It is at least 1.
fn max_batch_chunks(gpu: &Gpu, plans: &DensityPlans, surface: Option<&SurfaceShader>, blocks: BlockGrid) -> usize {
    let values = &plans.values.schedule;
    let side = blocks.samples_per_side();
    let surface_cost = surface.map_or(0, |surface| MAX_LIKELY_VERTICES_PER_COLUMN * surface.cost);
    let column_cost = values.cost(&[Stage::Column]) + side * values.cost(&[Stage::Sample]) + surface_cost;
    let chunk_cost = side.pow(2) * column_cost;

    let slot_bytes = WORD_BYTES * SlotLayout::new(plans, blocks, [1; 3], 1).words;
    let block_bytes = BLOCK_BYTES * blocks.count();

    let limit_by_blocks = MAX_BATCH_BLOCKS / blocks.count();
    let limit_by_cost = MAX_SUBMISSION_COST / chunk_cost;
    let limit_by_bytes = gpu.max_working_buffer_bytes() as usize / slot_bytes.max(block_bytes);
    limit_by_blocks.min(limit_by_cost).min(limit_by_bytes).clamp(1, MAX_BATCH_CHUNKS)
}

/// Where a batch's *slots* lie in the shaders' `memory`. A slot holds a value that a later stage of a plan reads.
///
/// ```text
/// | values: x | y | z | column | bounds: x | y | z | column |
/// ```
pub struct SlotLayout {
    /// The words at which the value plan's x, y, z and column slots start.
    pub value_starts: UVec4,
    /// The words at which the bounds plan's x, y, z and column slots start.
    pub bounds_starts: UVec4,
    /// The number of words in all.
    pub words: usize,
}

impl SlotLayout {
    fn new(plans: &DensityPlans, blocks: BlockGrid, row_counts: [usize; 3], chunk_columns: usize) -> Self {
        let [x_rows, y_rows, z_rows] = row_counts;
        let mut words = 0;
        // `side` is the number of positions along a chunk at which the plan runs.
        let mut append = |plan: &Plan, side: usize| {
            let positions = [x_rows * side, y_rows * side, z_rows * side, chunk_columns * side * side];
            let mut starts = UVec4::ZERO;
            for (stage, slot_count) in slot_counts(plan).into_iter().enumerate() {
                starts[stage] = words as u32;
                words += positions[stage] * slot_count;
            }
            starts
        };
        let value_starts = append(&plans.values, blocks.samples_per_side());
        let bounds_starts = append(&plans.block_bounds, blocks.side);
        Self { value_starts, bounds_starts, words }
    }
}
