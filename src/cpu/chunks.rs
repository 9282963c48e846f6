//! Evaluates a chunk only where its surface may be, and meshes it.
//!
//! A *block* is 4x4x4 samples, and a *column tile* is the 4x4 columns under one. A packet of values is one horizontal
//! *slice* of a block, so a block takes four entries of a batch. Making a chunk has these steps:
//!
//! 1. Evaluate whatever depends only on x and z. Chunks that stand on each other share this.
//! 2. Bound the density over each block. A block that is proven to be all air or all ground only gets a sign.
//! 3. Evaluate the other blocks. The lowest are also the highest of the chunk below, which may have done so already.
//! 4. Find the cells that the surface crosses. Evaluate the *fringe*: the skipped blocks that hold a corner of one.
//! 5. Write the mesh.

use super::cull_blocks::BlockCuller;
use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{ChunkCoordinates, End, X, Y, Z};
use super::instance::DensityInstances;
use super::interpreter::Interpreter;
use crate::constants::BLOCK_SIDE;
use crate::edit::{Edits, Overlay};
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout, Occupancy};
use crate::mesh::Chunk;
use crate::mesher::{BLOCK_SAMPLES, BlockGrid, Field, Mesher, SharedBlock, merge_faces};
#[cfg(feature = "world")]
use crate::mesher::{MaterialSet, Voxels};
use crate::plan::Stage;
use crate::simd::PACKET_LANES;
use crate::stats::{Meter, Stopwatch};
use std::ops::Range;

/// The two savings that can be switched off, to measure them. Neither changes a bit of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimizations {
    /// Whether to skip the chunks and blocks that bounds prove to hold no surface.
    pub culling: bool,
    /// Whether to share work between samples that have the same x, the same y, the same z, or the same column.
    pub hoisting: bool,
}

/// Chunks with the same level, x and z. They are built together, since they share the values of their columns.
#[derive(Clone, Debug)]
pub struct ChunkStack {
    /// There is at least one.
    pub keys: Vec<ChunkKey>,
}

impl ChunkStack {
    /// A taller column is cut into several stacks, so that threads can still share it.
    const MAX_CHUNKS: usize = 16;

    /// Adds a chunk to the last stack if it can go there, and otherwise starts a new stack.
    pub fn add(stacks: &mut Vec<Self>, key: ChunkKey) {
        match stacks.last_mut() {
            Some(last) if last.accepts(&key) => last.keys.push(key),
            _ => stacks.push(Self { keys: vec![key] }),
        }
    }

    fn accepts(&self, key: &ChunkKey) -> bool {
        let first = &self.keys[0];
        let is_same_column = first.level == key.level && first.index.with_y(0) == key.index.with_y(0);
        is_same_column && self.keys.len() < Self::MAX_CHUNKS
    }
}

/// The interpreters and buffers with which one thread makes chunks.
pub struct ChunkBuilder {
    /// It has a packet of x and of z for each block along that axis, one of y for each slice, and one for each tile.
    values: Interpreter,
    culler: BlockCuller,
    mesher: Mesher,
    /// The layout of level 0.
    layout: ChunkLayout,
    blocks: BlockGrid,
    optimizations: Optimizations,
    /// The fields that the first outputs of `values` hold.
    fields: &'static [Field],
    column_range_outputs: Range<usize>,
    /// The blocks that [`ChunkBuilder::evaluate_blocks`] takes next.
    to_evaluate: Vec<usize>,
    /// The number of samples that have been evaluated but not yet reported to a meter.
    unreported_samples: usize,
}

impl ChunkBuilder {
    /// The roots of `density` are the density, and the material if the graph has one.
    pub fn new(
        density: &DensityInstances,
        layout: ChunkLayout,
        needs_extra_block: bool,
        optimizations: Optimizations,
    ) -> Self {
        let blocks = BlockGrid::new(layout.cells, needs_extra_block);
        let axis_packets = [blocks.side, blocks.samples_per_side(), blocks.side];
        let fields = &Field::ALL[..density.root_count];
        Self {
            values: Interpreter::new(&density.values, axis_packets, blocks.tile_count()),
            culler: BlockCuller::new(density, blocks),
            mesher: Mesher::new(blocks, fields.contains(&Field::Material), layout.mesher, density.values.target),
            layout,
            blocks,
            optimizations,
            fields,
            column_range_outputs: density.column_range_outputs(),
            to_evaluate: Vec::new(),
            unreported_samples: 0,
        }
    }

    /// Meshes a stack's chunks, and returns those that have triangles.
    pub fn build(&mut self, stack: &ChunkStack, edits: Option<&Edits>, meter: &Meter) -> Result<Vec<Chunk>> {
        let mut stopwatch = meter.stopwatch();
        let lowest = self.coordinates(stack.keys[0]);
        self.evaluate_columns(&lowest);
        stopwatch.lap("columns");
        self.culler.bound_columns(&lowest);

        let mut chunks = Vec::new();
        // The y index of the chunk whose values the mesher holds, unless edits have changed them.
        let mut held_y = None;
        for &key in &stack.keys {
            let mut overlay = None;
            if let Some(edits) = edits
                && let Some(replay) = edits.replay(&key, self.layout)?
            {
                if replay.occupancy != Occupancy::Unknown {
                    // The edits leave no surface, whatever the graph gives.
                    continue;
                }
                overlay = Some(replay.bake());
                stopwatch.lap("replay");
            }
            let stands_on_held = held_y == Some(key.index.y - 1) && self.optimizations.hoisting;
            let shared_blocks = if stands_on_held { self.mesher.move_top_blocks_down() } else { Vec::new() };
            chunks.extend(self.build_chunk(key, &shared_blocks, overlay.as_ref(), &mut stopwatch));
            held_y = overlay.is_none().then_some(key.index.y);
        }
        meter.stats().samples += std::mem::take(&mut self.unreported_samples) as u64;
        Ok(chunks)
    }

    /// Evaluates every voxel of a chunk, without edits. The solid ones that are of a `marked` material get a mark.
    #[cfg(feature = "world")]
    pub fn voxels(&mut self, key: &ChunkKey, marked: MaterialSet) -> Voxels {
        let coordinates = self.coordinates(*key);
        self.evaluate_columns(&coordinates);
        self.mesher.start_chunk(key.seams);
        self.to_evaluate.extend(0..self.blocks.count());
        self.evaluate_y_stage(&coordinates);
        self.evaluate_blocks();
        // These samples belong to no job, so the next one must not report them.
        self.unreported_samples = 0;
        self.mesher.voxels(marked)
    }

    /// Meshes one chunk whose columns have been evaluated and bounded. It returns `None` if there are no triangles.
    fn build_chunk(
        &mut self,
        key: ChunkKey,
        shared_blocks: &[SharedBlock],
        overlay: Option<&Overlay>,
        stopwatch: &mut Stopwatch,
    ) -> Option<Chunk> {
        let coordinates = self.coordinates(key);
        self.mesher.start_chunk(key.seams);

        let all_blocks = 0..self.blocks.count();
        if self.optimizations.culling {
            match self.culler.cull(&coordinates, &mut self.mesher, &mut self.to_evaluate) {
                Occupancy::Unknown => {}
                // Only an edit could give this chunk a surface.
                Occupancy::Air | Occupancy::Ground if overlay.is_none() => return None,
                Occupancy::Air => self.mesher.fill(all_blocks, false),
                Occupancy::Ground => self.mesher.fill(all_blocks, true),
            }
        } else {
            self.to_evaluate.extend(all_blocks);
        }
        self.mesher.adopt(shared_blocks, &mut self.to_evaluate);
        stopwatch.lap("bound");

        self.evaluate_y_stage(&coordinates);
        self.evaluate_blocks();
        stopwatch.lap("evaluate");

        if let Some(overlay) = overlay {
            self.mesher.edit_signs(overlay);
        }
        self.mesher.classify(&mut self.to_evaluate);
        stopwatch.lap("classify");

        // Classifying has listed the fringe.
        self.evaluate_blocks();
        if let Some(overlay) = overlay {
            self.mesher.edit_values(overlay);
        }
        stopwatch.lap("evaluate");

        let mesh = if self.layout.is_blocky() {
            merge_faces(&self.mesher.faces(), self.layout.cells)
        } else {
            self.mesher.emit()
        };
        stopwatch.lap("emit");
        mesh.map(|mesh| Chunk::new(self.layout, key, mesh))
    }

    fn coordinates(&self, key: ChunkKey) -> ChunkCoordinates {
        ChunkCoordinates { key, layout: self.layout, blocks: self.blocks }
    }

    /// Runs the x, z and column stages for every tile, and hands the culler its column ranges.
    fn evaluate_columns(&mut self, chunk: &ChunkCoordinates) {
        let side = self.blocks.side;
        // Within a tile, x varies fastest.
        for (axis, lane_stride) in [(X, 1), (Z, BLOCK_SIDE)] {
            if self.values.recall(axis, &chunk.key) {
                continue;
            }
            for (packet, coordinates) in chunk.along(axis).chunks(BLOCK_SIDE).enumerate() {
                let lanes = std::array::from_fn(|lane| coordinates[lane / lane_stride % BLOCK_SIDE]);
                self.values.set_coordinates(axis, End::POINT, packet, lanes);
            }
            self.values.run_for_packets(Stage::AXES[axis], side);
        }

        // A batch is whole files of tiles along z, in which noise can share its work.
        let next_tile = PacketIndices { x: 0, y: 0, z: 1, column: side };
        let files_per_batch = BATCH_SIZE / side;
        for first in (0..side).step_by(files_per_batch) {
            let files = first..side.min(first + files_per_batch);
            self.values.batch.clear(None);
            self.values.batch.file_tiles = self.optimizations.hoisting.then_some(side);
            for x in files.clone() {
                self.values.batch.push_sequence(PacketIndices { x, y: 0, z: 0, column: x }, next_tile, side);
            }
            self.values.run(Stage::Column);
            for (range, output) in self.column_range_outputs.clone().enumerate() {
                let tiles = files.clone().flat_map(|x| (0..side).map(move |z| x + z * side));
                for (tile, values) in tiles.zip(self.values.output_packets(output)) {
                    self.culler.set_column_range(range, tile, values);
                }
            }
        }
    }

    fn evaluate_y_stage(&mut self, chunk: &ChunkCoordinates) {
        if self.values.recall(Y, &chunk.key) {
            return;
        }
        let ys = chunk.along(Y);
        for (slice, &y) in ys.iter().enumerate() {
            self.values.set_coordinates(Y, End::POINT, slice, [y; PACKET_LANES]);
        }
        self.values.run_for_packets(Stage::Y, ys.len());
    }

    /// Evaluates the blocks in `to_evaluate`, stores their values in the mesher, and empties the list.
    fn evaluate_blocks(&mut self) {
        const NEXT_SLICE: PacketIndices = PacketIndices { x: 0, y: 1, z: 0, column: 0 };
        let hoisting = self.optimizations.hoisting;
        let scanline_axis = if hoisting { Some(Stage::Y) } else { None };
        // Without hoisting, every batch runs the earlier stages again.
        let stages: &[Stage] = if hoisting { &[Stage::Sample] } else { &Stage::VARYING };

        for blocks in self.to_evaluate.chunks(BATCH_SIZE / BLOCK_SIDE) {
            self.values.batch.clear(scanline_axis);
            for &block in blocks {
                let [x, y, z] = self.mesher.block_position(block);
                let lowest_slice = PacketIndices { x, y: BLOCK_SIDE * y, z, column: x + z * self.blocks.side };
                self.values.batch.push_sequence(lowest_slice, NEXT_SLICE, BLOCK_SIDE);
            }
            for &stage in stages {
                self.values.run(stage);
            }
            for (output, &field) in self.fields.iter().enumerate() {
                self.mesher.store(field, blocks, self.values.output_packets(output));
            }
        }
        self.unreported_samples += self.to_evaluate.len() * BLOCK_SAMPLES;
        self.to_evaluate.clear();
    }
}
