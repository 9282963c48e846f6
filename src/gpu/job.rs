//! How many chunks go in a batch, and how the shaders are told of them.

use super::device::SUBMISSION_COST;
use super::layout::{BLOCK_BYTES, Batch, Needs, PAGE};
use super::{Gpu, ShaderInstance};
use crate::constants::{BLOCK_SIDE, MAX_BATCH_CHUNKS};
use crate::edit::Edits;
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout, Selection};
use crate::mesh::Vertex;
use crate::mesher::{BlockGrid, OwnedEdges, owned_edges};
use crate::plan::{DensityPlans, Stage};
use crate::simd::to_double_float;
use crate::wgsl::slots;
use glam::{UVec3, UVec4};
use std::sync::Arc;

/// Blocks in a batch: a full one of the usual 32-cell chunks.
const MAX_BLOCKS: usize = MAX_BATCH_CHUNKS * 9 * 9 * 9;

/// A graph that is ready to be meshed on one lattice.
#[derive(Clone)]
pub struct ChunkJob {
    pub(super) shader: ShaderInstance,
    plans: Arc<DensityPlans>,
    pub layout: ChunkLayout,
    pub(super) blocks: BlockGrid,
    pub(super) edits: Option<Edits>,
    /// `Batch::fields` in the shaders.
    fields: usize,
    /// In one batch.
    pub most_chunks: usize,
}

impl ChunkJob {
    pub fn new(
        gpu: &Gpu,
        shader: ShaderInstance,
        plans: Arc<DensityPlans>,
        selection: &Selection,
        edits: Option<Edits>,
    ) -> Result<Self> {
        let (values, layout) = (&plans.values.schedule, selection.layout());
        // All chunks that can meet go through one pipeline, so that they agree to the bit.
        let blocks = BlockGrid::new(layout.cells, selection.may_have_seams());
        let tile_loops = BLOCK_SIDE * BLOCK_SIDE * (values.outputs.len() + 2);
        gpu.check_iterations(
            values.max_loop_iterations(&Stage::VARYING)
                + plans.block_bounds.schedule.max_loop_iterations(&Stage::VARYING)
                + tile_loops,
        )?;
        let cost = blocks.samples_per_side().pow(2)
            * (values.cost(&[Stage::Column]) + blocks.samples_per_side() * values.cost(&[Stage::Sample]));
        let fields = if edits.is_some() { 2 + usize::from(selection.may_have_seams()) } else { plans.root_count };
        let job = Self { shader, plans, layout, blocks, edits, fields, most_chunks: 1 };
        let bytes = (4 * job.starts([1; 4]).1).max(BLOCK_BYTES * blocks.count());
        let limits =
            [MAX_BLOCKS / blocks.count(), SUBMISSION_COST / cost, gpu.largest_working_buffer() as usize / bytes];
        Ok(Self { most_chunks: limits.into_iter().fold(MAX_BATCH_CHUNKS, usize::min).max(1), ..job })
    }

    /// Where the values' and the bounds' stages start in `memory`, and its length, for so many rows and columns.
    fn starts(&self, counts: [usize; 4]) -> ([UVec4; 2], usize) {
        let mut words = 0;
        let starts =
            [(&self.plans.values, self.blocks.samples_per_side()), (&self.plans.block_bounds, self.blocks.side)].map(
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
    pub(super) fn describe(&self, chunks: &[ChunkKey]) -> (Batch, Vec<[u32; 2]>, usize) {
        let row_key = |chunk: &ChunkKey, axis: usize| (chunk.level, chunk.index[axis]);
        let rows = [0, 1, 2].map(|axis| Distinct::of(chunks.iter().map(|chunk| row_key(chunk, axis))));
        let row = |chunk: &ChunkKey, axis: usize| rows[axis].place(row_key(chunk, axis));
        let columns = Distinct::of(chunks.iter().map(|chunk| [row(chunk, 0), row(chunk, 2)]));
        let seams = Distinct::of(chunks.iter().map(|chunk| chunk.seams));

        let table = |chunk: &ChunkKey| {
            (2 * chunks.len() + size_of::<OwnedEdges>() / 8 * seams.place(chunk.seams) as usize) as u32
        };
        let record = |chunk| {
            [[row(chunk, 1), columns.place([row(chunk, 0), row(chunk, 2)])], [table(chunk), chunk.seams.coarser]]
        };
        let mut records: Vec<[u32; 2]> = chunks.iter().flat_map(record).collect();
        seams.0.iter().for_each(|&seams| {
            records.extend_from_slice(bytemuck::cast_slice(&owned_edges(seams, self.layout.mesher)))
        });
        let [first_column, first_coordinate] =
            [records.len(), records.len() + columns.0.len()].map(|place| place as u32);
        records.extend(&columns.0);
        for &(level, chunk) in rows.iter().flat_map(|rows| &rows.0) {
            let coordinate =
                |offset| to_double_float(self.layout.at_level(level).coordinate(chunk, offset)).map(f32::to_bits);
            records.extend(self.blocks.offsets().map(coordinate));
        }

        let [x, y, z] = rows.each_ref().map(|rows| rows.0.len());
        let ([value_starts, bounds_starts], words) = self.starts([x, y, z, columns.0.len()]);
        let [x, y, z, chunks, columns, fields] =
            [x, y, z, chunks.len(), columns.0.len(), self.fields].map(|n| n as u32);
        let (rows, is_blocky) = (UVec3::new(x, y, z), self.layout.is_blocky().into());
        (
            Batch {
                value_starts,
                bounds_starts,
                rows,
                chunks,
                columns,
                fields,
                is_blocky,
                first_column,
                first_coordinate,
            },
            records,
            words,
        )
    }

    /// The bytes of the pool, the vertices and the indices.
    pub(super) fn bytes(&self, needs: Needs) -> [usize; 3] {
        [
            4 * PAGE * self.fields * needs.pages as usize,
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
