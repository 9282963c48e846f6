//! Evaluates a chunk only where its surface may be, and meshes it.
//!
//! A packet of values is one level of a 4 by 4 tile of columns. A lane of bounds is a whole block.

use super::frame::BATCH;
use super::{ChunkStack, DensityInstances, Interpreter};
use crate::constants::BLOCK_SIDE;
use crate::edit::{Edits, Overlay, Replay};
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout, Occupancy};
use crate::mesh::Chunk;
use crate::mesher::{BlockGrid, MaterialSet, Mesher, Voxels, merge_faces};
use crate::plan::Stage;
use crate::simd::{PACKET_LANES, set_bits, to_double_float};
use crate::stats::{Meter, Stopwatch};

/// The two savings that can be switched off, to measure them. Neither changes a bit of the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimizations {
    /// Pass over what bounds prove to hold no surface.
    pub culling: bool,
    /// Share work between samples with the same x, y, z, or x and z.
    pub hoisting: bool,
}

/// One thread's room for making chunks.
pub struct ChunkBuilder {
    values: Interpreter,
    bounds: Interpreter,
    mesher: Mesher,
    layout: ChunkLayout,
    blocks: BlockGrid,
    optimizations: Optimizations,
    roots: usize,
    column_ranges: usize,
    /// The blocks to evaluate next.
    open: Vec<usize>,
    /// Samples evaluated, which the meter has yet to be told of.
    samples: usize,
}

impl ChunkBuilder {
    pub fn new(
        surface: &DensityInstances,
        layout: ChunkLayout,
        needs_extra_block: bool,
        optimizations: Optimizations,
    ) -> Self {
        let blocks = BlockGrid::new(layout.cells, needs_extra_block);
        // After the tiles' packets comes one for the whole column, and after the layers' those that hold them all.
        let tiles = blocks.tile_count().div_ceil(PACKET_LANES) + 1;
        let layers = blocks.side + blocks.side.div_ceil(PACKET_LANES);
        Self {
            values: Interpreter::new(
                &surface.values,
                [blocks.side, blocks.samples_per_side(), blocks.side],
                blocks.tile_count(),
            ),
            bounds: Interpreter::new(&surface.block_bounds, [tiles, layers, tiles], tiles),
            mesher: Mesher::new(blocks, surface.root_count, layout.mesher, surface.values.target),
            column_ranges: surface.values.plan.schedule.outputs.len() - surface.root_count,
            roots: surface.root_count,
            open: Vec::new(),
            samples: 0,
            layout,
            blocks,
            optimizations,
        }
    }

    /// The stack's chunks that have triangles.
    pub fn build(&mut self, stack: &ChunkStack, edits: Option<&Edits>, meter: &Meter) -> Result<Vec<Chunk>> {
        let mut watch = meter.stopwatch();
        self.evaluate_columns(&stack.keys[0]);
        watch.lap("columns");
        self.bound_columns(&stack.keys[0]);
        let mut chunks = Vec::new();
        for &key in &stack.keys {
            let replay = edits.map(|edits| edits.replay(&key, self.layout)).transpose()?.flatten();
            if replay.as_ref().is_some_and(|replay| replay.occupancy != Occupancy::Unknown) {
                continue;
            }
            let overlay = replay.map(Replay::bake);
            overlay.iter().for_each(|_| watch.lap("replay"));
            chunks.extend(self.make_chunk(key, overlay.as_ref(), &mut watch));
        }
        meter.stats().samples += std::mem::take(&mut self.samples) as u64;
        Ok(chunks)
    }

    /// As the graph gives them.
    pub fn voxels(&mut self, key: &ChunkKey, marked: MaterialSet) -> Voxels {
        let ys = self.coordinates(key, 1);
        self.evaluate_columns(key);
        self.mesher.clear(key.seams);
        self.open.extend(0..self.blocks.count());
        self.evaluate_levels(&ys);
        self.evaluate_blocks();
        self.samples = 0;
        self.mesher.voxels(marked)
    }

    fn make_chunk(&mut self, key: ChunkKey, overlay: Option<&Overlay>, watch: &mut Stopwatch) -> Option<Chunk> {
        let ys = self.coordinates(&key, 1);
        self.mesher.clear(key.seams);
        if !self.optimizations.culling {
            self.open.extend(0..self.blocks.count());
        } else if let Some(is_ground) = self.bound_blocks(&ys) {
            overlay?;
            self.mesher.fill(0..self.blocks.count(), is_ground);
        }
        watch.lap("bound");
        self.evaluate_levels(&ys);
        self.evaluate_blocks();
        watch.lap("evaluate");
        overlay.inspect(|overlay| self.mesher.edit_signs(overlay));
        self.mesher.classify(&mut self.open);
        watch.lap("classify");
        self.evaluate_blocks();
        overlay.inspect(|overlay| self.mesher.edit_values(overlay));
        watch.lap("evaluate");
        let mesh = if self.layout.is_blocky() {
            merge_faces(&self.mesher.faces(), self.layout.cells)
        } else {
            self.mesher.emit()
        };
        watch.lap("emit");
        Some(Chunk::new(self.layout, key, mesh?))
    }

    fn evaluate_levels(&mut self, ys: &[[f32; 2]]) {
        ys.iter().enumerate().for_each(|(level, &y)| self.values.set_coordinates(1, 0, level, [y; PACKET_LANES]));
        self.values.run_along(Stage::Y, ys.len());
    }

    fn coordinates(&self, key: &ChunkKey, axis: usize) -> Vec<[f32; 2]> {
        self.blocks
            .offsets()
            .map(|offset| to_double_float(self.layout.at_level(key.level).coordinate(key.index[axis], offset)))
            .collect()
    }

    fn evaluate_columns(&mut self, key: &ChunkKey) {
        let (side, [xs, zs]) = (self.blocks.side, [0, 2].map(|axis| self.coordinates(key, axis)));
        for tile in 0..side {
            self.values.set_coordinates(
                0,
                0,
                tile,
                std::array::from_fn(|lane| xs[BLOCK_SIDE * tile + lane % BLOCK_SIDE]),
            );
            self.values.set_coordinates(
                2,
                0,
                tile,
                std::array::from_fn(|lane| zs[BLOCK_SIDE * tile + lane / BLOCK_SIDE]),
            );
        }
        self.values.run_along(Stage::X, side);
        self.values.run_along(Stage::Z, side);
        for first in (0..self.blocks.tile_count()).step_by(BATCH) {
            let tiles = first..self.blocks.tile_count().min(first + BATCH);
            self.values.sites.clear(None);
            tiles.clone().for_each(|tile| self.values.sites.push([tile % side, 0, tile / side], tile));
            self.values.run(Stage::Column);
            for (given, tile) in (0..self.column_ranges).flat_map(|given| tiles.clone().map(move |tile| (given, tile)))
            {
                for (end, value) in
                    extremes(&self.values.output(self.roots + given, tile - first).0).into_iter().enumerate()
                {
                    self.bounds.input(Stage::Column, 2 * given + end, tile / PACKET_LANES).0[tile % PACKET_LANES] =
                        value;
                }
            }
        }
    }

    fn bound_columns(&mut self, key: &ChunkKey) {
        let (side, tiles) = (self.blocks.side, self.blocks.tile_count());
        let whole = tiles.div_ceil(PACKET_LANES);
        for (axis, stride) in [(0, 1), (2, side)] {
            let along = self.coordinates(key, axis);
            for end in 0..2 {
                let tile_end = |tile: usize| along[tile / stride % side * BLOCK_SIDE + end * (BLOCK_SIDE - 1)];
                for packet in 0..whole {
                    self.bounds.set_coordinates(
                        axis,
                        end,
                        packet,
                        std::array::from_fn(|lane| tile_end(packet * PACKET_LANES + lane)),
                    );
                }
                self.bounds.set_coordinates(axis, end, whole, [along[end * (along.len() - 1)]; PACKET_LANES]);
            }
        }
        for slot in 0..2 * self.column_ranges {
            let ends = (0..tiles)
                .map(|tile| self.bounds.input(Stage::Column, slot, tile / PACKET_LANES).0[tile % PACKET_LANES]);
            let extreme = ends.reduce(if slot % 2 == 0 { f32::min } else { f32::max }).unwrap_or_default();
            self.bounds.input(Stage::Column, slot, whole).0 = [extreme; PACKET_LANES];
        }
        [Stage::X, Stage::Z, Stage::Column].into_iter().for_each(|stage| self.bounds.run_along(stage, whole + 1));
    }

    /// Bounds whole layers, and then the blocks of those that are left. If all is one thing, it says whether that is ground.
    fn bound_blocks(&mut self, ys: &[[f32; 2]]) -> Option<bool> {
        let (side, tiles) = (self.blocks.side, self.blocks.tile_count());
        let (whole, layer_packets) = (tiles.div_ceil(PACKET_LANES), side.div_ceil(PACKET_LANES));
        for end in 0..2 {
            let layer_end = |layer: usize| ys[layer.min(side - 1) * BLOCK_SIDE + end * (BLOCK_SIDE - 1)];
            (0..side).for_each(|layer| self.bounds.set_coordinates(1, end, layer, [layer_end(layer); PACKET_LANES]));
            for packet in 0..layer_packets {
                self.bounds.set_coordinates(
                    1,
                    end,
                    side + packet,
                    std::array::from_fn(|lane| layer_end(packet * PACKET_LANES + lane)),
                );
            }
        }
        self.bounds.run_along(Stage::Y, side + layer_packets);
        self.bounds.sites.clear(None);
        (0..layer_packets).for_each(|packet| self.bounds.sites.push([whole, side + packet, whole], whole));
        self.bounds.run(Stage::Sample);
        let layers: Vec<Option<bool>> = (0..side).map(|layer| self.proven_ground(layer)).collect();
        if layers[0].is_some() && layers.iter().all(|&layer| layer == layers[0]) {
            return layers[0];
        }
        let mut open_layers = Vec::new();
        for (layer, proven) in layers.into_iter().enumerate() {
            match proven {
                Some(is_ground) => self.mesher.fill(layer * tiles..(layer + 1) * tiles, is_ground),
                None => open_layers.push(layer),
            }
        }
        // Tile by tile and from the bottom up, here and in `open`, so that noise comes in runs.
        let at_once = BATCH / open_layers.len().max(1);
        for first in (0..whole).step_by(at_once) {
            let packets = first..whole.min(first + at_once);
            self.bounds.sites.clear(Some(Stage::Y));
            for packet in packets.clone() {
                open_layers.iter().for_each(|&layer| self.bounds.sites.push([packet, layer, packet], packet));
            }
            self.bounds.run(Stage::Sample);
            packets.for_each(|packet| self.sort_blocks(packet, (packet - first) * open_layers.len(), &open_layers));
        }
        None
    }

    /// Reads the bounds of one packet of tiles, whose layers start at a site.
    fn sort_blocks(&mut self, packet: usize, first_site: usize, layers: &[usize]) {
        let (tiles, mut open) = (self.blocks.tile_count(), [0u32; PACKET_LANES]);
        let lanes = PACKET_LANES.min(tiles - packet * PACKET_LANES);
        for (site, &layer) in (first_site..).zip(layers) {
            let (least, greatest) = (&self.bounds.output(0, site).0, &self.bounds.output(1, site).0);
            for lane in 0..PACKET_LANES {
                open[lane] |= u32::from((least[lane] < 0.0) & (greatest[lane] >= 0.0)) << layer;
            }
            self.mesher
                .fill_each(layer * tiles + packet * PACKET_LANES, greatest[..lanes].iter().map(|&most| most < 0.0));
        }
        // Blocks past the last that has cells only ever hold corners, which the fringe asks for.
        let last = self.blocks.last;
        for (tile, &open) in (packet * PACKET_LANES..).zip(&open[..lanes]) {
            if self.mesher.block_position(tile).iter().all(|&along| along <= last) {
                self.open.extend(set_bits(u64::from(open) & ((2 << last) - 1)).map(|layer| layer * tiles + tile));
            }
        }
    }

    /// Whether a lane of the last bounds is all ground, if it is all one thing.
    fn proven_ground(&self, lane: usize) -> Option<bool> {
        let [least, greatest] = [0, 1].map(|end| self.bounds.output_lane(end, lane));
        (least >= 0.0 || greatest < 0.0).then_some(greatest < 0.0)
    }

    fn evaluate_blocks(&mut self) {
        for blocks in self.open.chunks(BATCH / BLOCK_SIDE) {
            self.values.sites.clear(self.optimizations.hoisting.then_some(Stage::Y));
            for &block in blocks {
                let [x, y, z] = self.mesher.block_position(block);
                self.values.sites.push_run([x, BLOCK_SIDE * y, z, x + z * self.blocks.side], [0, 1, 0, 0], BLOCK_SIDE);
            }
            let first = if self.optimizations.hoisting { Stage::VARYING.len() - 1 } else { 0 };
            Stage::VARYING[first..].iter().for_each(|&stage| self.values.run(stage));
            for root in 0..self.roots {
                self.mesher.store(root, blocks, self.values.outputs(root));
            }
        }
        self.samples += self.open.len() * BLOCK_SIDE.pow(3);
        self.open.clear();
    }
}

fn extremes(lanes: &[f32; PACKET_LANES]) -> [f32; 2] {
    // No value is NaN, and plain comparisons vectorise.
    let fold = |pick: fn(f32, f32) -> f32| {
        let quarter: [f32; 4] =
            std::array::from_fn(|i| pick(pick(lanes[i], lanes[i + 4]), pick(lanes[i + 8], lanes[i + 12])));
        pick(pick(quarter[0], quarter[1]), pick(quarter[2], quarter[3]))
    };
    [fold(|a, b| if a < b { a } else { b }), fold(|a, b| if a > b { a } else { b })]
}
