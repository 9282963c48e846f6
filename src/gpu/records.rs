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
use crate::grid::{ChunkKey, Row};
use crate::mesher::{OwnedEdges, owned_edges};
use crate::simd::to_double_float;
use glam::UVec3;
use rustc_hash::FxHashMap;
use std::hash::Hash;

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
    pub fn new(job: &ChunkJob, chunks: &[ChunkKey], page_capacity: u32) -> Self {
        // List what the chunks share, and write the four tables.
        let mut rows: [Interner<Row>; 3] = Default::default();
        let mut chunk_columns = Interner::default();
        let mut all_seams = Interner::default();
        let first_owned_edges = RECORDS_PER_CHUNK * chunks.len();
        let mut records: Vec<Record> = Vec::with_capacity(first_owned_edges);
        for chunk in chunks {
            let [x_row, y_row, z_row] = [0, 1, 2].map(|axis| rows[axis].intern(Row::of(chunk, axis)) as u32);
            let record = ChunkRecord {
                y_row,
                chunk_column: chunk_columns.intern(ChunkColumnRecord { x_row, z_row }) as u32,
                owned_edges: (first_owned_edges + RECORDS_PER_OWNED_EDGES * all_seams.intern(chunk.seams)) as u32,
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
            let layout = job.layout.at_level(row.level);
            let coordinates = job.blocks.offsets().map(|offset| layout.coordinate(row.chunk_index, offset));
            records.extend(coordinates.map(|coordinate| to_double_float(coordinate).map(f32::to_bits)));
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
            page_capacity,
            is_blocky: job.layout.is_blocky().into(),
            first_chunk_column: first_chunk_column as u32,
            first_coordinate: first_coordinate as u32,
        };
        Self { batch, records, memory_words: slots.words }
    }
}

/// Distinct items, each with the index at which it was first seen.
struct Interner<T> {
    items: Vec<T>,
    indices: FxHashMap<T, usize>,
    /// The index that was last asked for. Chunks come in order, so it is often the next answer too.
    latest: usize,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), indices: FxHashMap::default(), latest: 0 }
    }
}

impl<T: Copy + Eq + Hash> Interner<T> {
    fn intern(&mut self, item: T) -> usize {
        if self.items.get(self.latest) != Some(&item) {
            self.latest = *self.indices.entry(item).or_insert(self.items.len());
            if self.latest == self.items.len() {
                self.items.push(item);
            }
        }
        self.latest
    }
}
