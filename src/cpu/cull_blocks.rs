//! Finds the blocks of a chunk that may hold a surface, by interval arithmetic.
//!
//! A *block* is 4x4x4 samples, and a *layer* is all of a chunk's blocks at one height. A *column tile* is the 4x4
//! columns that a stack of blocks stands on. A *column range* is the measured min and max, over a tile, of a step that
//! reads only x and z. It is far tighter than that step's interval would be.
//!
//! Whole layers are bounded first, and then the blocks of the layers that are left. One lane is one box, and the
//! interpreter's packets serve both passes:
//!
//! ```text
//!                  to bound blocks                           to bound layers
//! x, z, columns  | tiles 0-15 | tiles 16-31 | ...          | the whole chunk, in all lanes |
//! y              | layer 0, in all lanes | layer 1 | ...   | layers 0-15 | ...             |
//! ```

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{ChunkCoordinates, DoubleFloat, End, X, Y, Z, column_range_slot};
use super::instance::DensityInstances;
use super::interpreter::Interpreter;
use crate::constants::BLOCK_SIDE;
use crate::grid::Occupancy;
use crate::mesher::{BlockGrid, Mesher};
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, Packet, set_bits};

/// Bounds the density over the blocks of chunks that stand on each other.
///
/// Set the column ranges and call [`BlockCuller::bound_columns`] once, and then [`BlockCuller::cull`] for each chunk.
pub struct BlockCuller {
    bounds: Interpreter,
    blocks: BlockGrid,
    column_range_count: usize,
    /// The number of packets that have a lane for each tile. It is also the index of the whole chunk's packet.
    tile_packets: usize,
    /// The number of packets that have a lane for each layer.
    layer_packets: usize,
}

impl BlockCuller {
    pub fn new(density: &DensityInstances, blocks: BlockGrid) -> Self {
        let tile_packets = blocks.tile_count().div_ceil(PACKET_LANES);
        let layer_packets = blocks.side.div_ceil(PACKET_LANES);
        let column_packets = tile_packets + 1;
        let axis_packets = [column_packets, blocks.side + layer_packets, column_packets];
        Self {
            bounds: Interpreter::new(&density.block_bounds, axis_packets, column_packets),
            blocks,
            column_range_count: density.column_range_outputs().len(),
            tile_packets,
            layer_packets,
        }
    }

    /// Measures one of a tile's column ranges, from the step's value in each of its 16 columns.
    #[inline]
    pub fn set_column_range(&mut self, range: usize, tile: usize, values: &Packet) {
        let [min, max] = lane_range(values);
        *self.bounds.input_lane(Stage::Column, column_range_slot(range, End::Min), tile) = min;
        *self.bounds.input_lane(Stage::Column, column_range_slot(range, End::Max), tile) = max;
    }

    /// Runs the stages that do not depend on y.
    pub fn bound_columns(&mut self, chunk: &ChunkCoordinates) {
        for (axis, tile_stride) in [(X, 1), (Z, self.blocks.side)] {
            if !self.bounds.recall(axis, &chunk.key) {
                self.set_tile_coordinates(axis, &chunk.along(axis), tile_stride);
                self.bounds.run_for_packets(Stage::AXES[axis], self.tile_packets + 1);
            }
        }
        self.merge_column_ranges();
        self.bounds.run_for_packets(Stage::Column, self.tile_packets + 1);
    }

    /// Sets the extent on x or z of each tile, and of the whole chunk. Neighbours on it are `tile_stride` tiles apart.
    fn set_tile_coordinates(&mut self, axis: usize, coordinates: &[DoubleFloat], tile_stride: usize) {
        for end in End::BOTH {
            for packet in 0..self.tile_packets {
                let lanes = std::array::from_fn(|lane| {
                    let tile = packet * PACKET_LANES + lane;
                    block_end(coordinates, tile / tile_stride % self.blocks.side, end)
                });
                self.bounds.set_coordinates(axis, end, packet, lanes);
            }
            let chunk_end = coordinates[end.pick(0, coordinates.len() - 1)];
            self.bounds.set_coordinates(axis, end, self.tile_packets, [chunk_end; PACKET_LANES]);
        }
    }

    /// Sets the column ranges of the whole chunk from those of its tiles.
    fn merge_column_ranges(&mut self) {
        for range in 0..self.column_range_count {
            for end in End::BOTH {
                let slot = column_range_slot(range, end);
                let of_tiles =
                    (0..self.blocks.tile_count()).map(|tile| *self.bounds.input_lane(Stage::Column, slot, tile));
                let of_chunk = match end {
                    End::Min => of_tiles.reduce(f32::min),
                    End::Max => of_tiles.reduce(f32::max),
                };
                *self.bounds.input(Stage::Column, slot, self.tile_packets) =
                    Packet::splat(of_chunk.unwrap_or_default());
            }
        }
    }

    /// Bounds a chunk, and returns what that proves about all of it.
    ///
    /// Only if that is [`Occupancy::Unknown`], it also gives every block a sign in `mesher`, and adds the blocks that
    /// may hold a surface to `to_evaluate`.
    pub fn cull(&mut self, chunk: &ChunkCoordinates, mesher: &mut Mesher, to_evaluate: &mut Vec<usize>) -> Occupancy {
        if !self.bounds.recall(Y, &chunk.key) {
            self.run_y_stage(&chunk.along(Y));
        }
        let layers = self.bound_layers();
        if layers[0] != Occupancy::Unknown && layers.iter().all(|&layer| layer == layers[0]) {
            return layers[0];
        }

        let tile_count = self.blocks.tile_count();
        let mut unknown_layers = Vec::new();
        for (layer, occupancy) in layers.into_iter().enumerate() {
            let blocks = layer * tile_count..(layer + 1) * tile_count;
            match occupancy {
                Occupancy::Air => mesher.fill(blocks, false),
                Occupancy::Ground => mesher.fill(blocks, true),
                Occupancy::Unknown => unknown_layers.push(layer),
            }
        }
        self.bound_blocks(&unknown_layers, mesher, to_evaluate);
        Occupancy::Unknown
    }

    /// Runs the y stage for both passes. `ys` are the heights of the samples.
    fn run_y_stage(&mut self, ys: &[DoubleFloat]) {
        let layer_count = self.blocks.side;
        for end in End::BOTH {
            // The lanes past the last layer repeat it.
            let layer_end = |layer: usize| block_end(ys, layer.min(layer_count - 1), end);
            for layer in 0..layer_count {
                self.bounds.set_coordinates(Y, end, layer, [layer_end(layer); PACKET_LANES]);
            }
            for packet in 0..self.layer_packets {
                let lanes = std::array::from_fn(|lane| layer_end(packet * PACKET_LANES + lane));
                self.bounds.set_coordinates(Y, end, layer_count + packet, lanes);
            }
        }
        self.bounds.run_for_packets(Stage::Y, layer_count + self.layer_packets);
    }

    /// The occupancy of each layer.
    fn bound_layers(&mut self) -> Vec<Occupancy> {
        let layer_count = self.blocks.side;
        let whole_chunk = PacketIndices::splat(self.tile_packets);
        self.bounds.batch.clear(None);
        for packet in 0..self.layer_packets {
            self.bounds.batch.push(PacketIndices { y: layer_count + packet, ..whole_chunk });
        }
        self.bounds.run(Stage::Sample);
        (0..layer_count).map(|layer| self.bounds.occupancy(layer)).collect()
    }

    /// Bounds each block of some layers.
    ///
    /// It goes tile by tile and from the bottom up, so that these batches, and later those of values, form scanlines.
    fn bound_blocks(&mut self, layers: &[usize], mesher: &mut Mesher, to_evaluate: &mut Vec<usize>) {
        let packets_per_batch = BATCH_SIZE / layers.len().max(1);
        for first in (0..self.tile_packets).step_by(packets_per_batch) {
            let packets = first..self.tile_packets.min(first + packets_per_batch);
            self.bounds.batch.clear(Some(Stage::Y));
            for packet in packets.clone() {
                for &layer in layers {
                    self.bounds.batch.push(PacketIndices { x: packet, y: layer, z: packet, column: packet });
                }
            }
            self.bounds.run(Stage::Sample);
            for packet in packets {
                let first_entry = (packet - first) * layers.len();
                self.read_block_bounds(packet, first_entry, layers, mesher, to_evaluate);
            }
        }
    }

    /// Reads the bounds of the blocks over one packet of tiles. The batch has its `layers` from `first_entry` on.
    fn read_block_bounds(
        &self,
        packet: usize,
        first_entry: usize,
        layers: &[usize],
        mesher: &mut Mesher,
        to_evaluate: &mut Vec<usize>,
    ) {
        let tile_count = self.blocks.tile_count();
        let first_tile = packet * PACKET_LANES;
        let lane_count = PACKET_LANES.min(tile_count - first_tile);

        // For each tile, a bit for each layer whose block may hold a surface. The loop has no branch, so it vectorises.
        let mut unknown_layers = [0u32; PACKET_LANES];
        for (entry, &layer) in (first_entry..).zip(layers) {
            let min = self.bounds.bound(End::Min, entry);
            let max = self.bounds.bound(End::Max, entry);
            for lane in 0..PACKET_LANES {
                unknown_layers[lane] |= u32::from((min[lane] < 0.0) & (max[lane] >= 0.0)) << layer;
            }
            // A block that may hold a surface counts as air until it is evaluated.
            let are_ground = max[..lane_count].iter().map(|&max| max < 0.0);
            mesher.fill_each(layer * tile_count + first_tile, are_ground);
        }

        // The extra block on each axis has no cells. It only holds corners, and is evaluated if the fringe needs it.
        for (tile, &unknown_layers) in (first_tile..).zip(&unknown_layers[..lane_count]) {
            let has_cells = mesher.block_position(tile).iter().all(|&along| along <= self.blocks.last_with_cells);
            if has_cells {
                let layers = set_bits(u64::from(unknown_layers) & self.blocks.with_cells_mask());
                to_evaluate.extend(layers.map(|layer| layer * tile_count + tile));
            }
        }
    }
}

/// The coordinate of a block's first or last sample, given those of all samples along an axis.
#[inline]
fn block_end(coordinates: &[DoubleFloat], block: usize, end: End) -> DoubleFloat {
    coordinates[block * BLOCK_SIDE + end.pick(0, BLOCK_SIDE - 1)]
}

/// Combines a packet's lanes as a tree, whose first steps work on four lanes at once.
#[inline]
fn reduce_lanes(Packet(lanes): &Packet, combine: impl Fn(f32, f32) -> f32) -> f32 {
    let quarter: [f32; 4] =
        std::array::from_fn(|i| combine(combine(lanes[i], lanes[i + 4]), combine(lanes[i + 8], lanes[i + 12])));
    combine(combine(quarter[0], quarter[1]), combine(quarter[2], quarter[3]))
}

/// The min and the max of a packet's lanes.
#[inline]
pub fn lane_range(values: &Packet) -> [f32; 2] {
    // No value is NaN, and unlike `f32::min` and `f32::max`, plain comparisons vectorise.
    let min = reduce_lanes(values, |a, b| if a < b { a } else { b });
    let max = reduce_lanes(values, |a, b| if a > b { a } else { b });
    [min, max]
}
