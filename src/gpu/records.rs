//! Describes a batch's chunks to the shaders, as the `batch` and `records` buffers of `shaders/chunks/batch.wgsl`.
//!
//! Chunks have much in common, and each shared thing is listed, and so evaluated, only once:
//!
//! - a *row* is the coordinates of a chunk's samples along one axis;
//! - a *chunk column* is a pair of rows on x and z, which chunks above one another share;
//! - a table of *owned edges* says which edges a chunk meshes, and depends only on its seams.
//!
//! ```text
//! | ChunkRecords | tables of owned edges | ChunkColumnRecords | x rows | y rows | z rows |
//! ```

use super::job::ChunkJob;
use super::layout::{Batch, ChunkColumnRecord, ChunkRecord};
use crate::grid::ChunkKey;
use crate::mesher::{OwnedEdges, owned_edges};
use crate::simd::to_double_float;
use glam::UVec3;

/// An element of the `records` buffer. The shaders' indices count in these.
type Record = [u32; 2];

const RECORDS_PER_CHUNK: usize = size_of::<ChunkRecord>() / size_of::<Record>();
const RECORDS_PER_OWNED_EDGES: usize = size_of::<OwnedEdges>() / size_of::<Record>();

/// What the host sends for one batch, edits aside.
pub struct BatchDescription {
    pub batch: Batch,
    pub records: Vec<Record>,
    /// The number of words that the batch needs in `memory`.
    pub memory_words: usize,
}

impl BatchDescription {
    pub fn new(job: &ChunkJob, chunks: &[ChunkKey]) -> Self {
        // Find what the chunks share.
        let rows = [0, 1, 2].map(|axis| SortedSet::new(chunks.iter().map(|chunk| Row::of(chunk, axis))));
        let row_index = |chunk: &ChunkKey, axis: usize| rows[axis].index_of(&Row::of(chunk, axis)) as u32;
        let column_of = |chunk: &ChunkKey| ChunkColumnRecord { x_row: row_index(chunk, 0), z_row: row_index(chunk, 2) };
        let chunk_columns = SortedSet::new(chunks.iter().map(column_of));
        let all_seams = SortedSet::new(chunks.iter().map(|chunk| chunk.seams));

        // Write the four tables.
        let mut records: Vec<Record> = Vec::new();
        let first_owned_edges = RECORDS_PER_CHUNK * chunks.len();
        for chunk in chunks {
            let record = ChunkRecord {
                y_row: row_index(chunk, 1),
                chunk_column: chunk_columns.index_of(&column_of(chunk)) as u32,
                owned_edges: (first_owned_edges + RECORDS_PER_OWNED_EDGES * all_seams.index_of(&chunk.seams)) as u32,
                coarser_neighbours: chunk.seams.coarser,
            };
            records.extend_from_slice(bytemuck::cast_slice(&[record]));
        }
        for &seams in &all_seams.items {
            records.extend_from_slice(bytemuck::cast_slice(&owned_edges(seams, job.layout.mesher)));
        }
        let first_chunk_column = records.len();
        records.extend_from_slice(bytemuck::cast_slice(&chunk_columns.items));
        let first_coordinate = records.len();
        for row in rows.iter().flat_map(|on_axis| &on_axis.items) {
            row.append_coordinates(job, &mut records);
        }

        let row_counts = rows.each_ref().map(|on_axis| on_axis.items.len());
        let slots = job.slot_layout(row_counts, chunk_columns.items.len());
        let batch = Batch {
            value_starts: slots.value_starts,
            bounds_starts: slots.bounds_starts,
            row_counts: UVec3::from(row_counts.map(|count| count as u32)),
            chunk_count: chunks.len() as u32,
            chunk_column_count: chunk_columns.items.len() as u32,
            field_count: job.field_count as u32,
            is_blocky: job.layout.is_blocky().into(),
            first_chunk_column: first_chunk_column as u32,
            first_coordinate: first_coordinate as u32,
        };
        Self { batch, records, memory_words: slots.words }
    }
}

/// The samples along one axis of all chunks with this level, and this index on that axis.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Row {
    level: u8,
    chunk_index: i32,
}

impl Row {
    fn of(chunk: &ChunkKey, axis: usize) -> Self {
        Self { level: chunk.level, chunk_index: chunk.index[axis] }
    }

    /// Appends the coordinate of each sample, as the bits of a double-float.
    fn append_coordinates(&self, job: &ChunkJob, records: &mut Vec<Record>) {
        let layout = job.layout.at_level(self.level);
        let coordinates = job.blocks.offsets().map(|offset| layout.coordinate(self.chunk_index, offset));
        records.extend(coordinates.map(|coordinate| to_double_float(coordinate).map(f32::to_bits)));
    }
}

/// Distinct items in ascending order, which gives each an index.
struct SortedSet<T> {
    items: Vec<T>,
}

impl<T: Ord> SortedSet<T> {
    fn new(items: impl Iterator<Item = T>) -> Self {
        let mut items: Vec<T> = items.collect();
        items.sort_unstable();
        items.dedup();
        Self { items }
    }

    /// The index of an item that is in the set.
    fn index_of(&self, item: &T) -> usize {
        self.items.partition_point(|other| other < item)
    }
}
