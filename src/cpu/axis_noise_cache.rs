//! Caches the part of Perlin and simplex noise that depends on one axis.
//!
//! The interpreter evaluates *scanlines*: lines of samples along y in a chunk, or along z in a map. The lattice hashes
//! and interpolation weights for that axis are the same in every scanline, so each noise step computes them once. They
//! are recomputed after that axis's stage runs again.
//!
//! Each packet of the scanline axis holds one coordinate in all its lanes, so one scalar stands for a packet here.
//! [`crate::noise::strand`] explains *strands* and their *layers*.

use super::gather::{BATCH_SIZE, PerStage, Storage};
use super::noise::position;
use crate::noise::fractal::base_period;
use crate::noise::strand::Along;
use crate::noise::{Basis, Octave};
use crate::plan::Stage;
use crate::program::StepId;
use crate::simd::*;
use rustc_hash::FxHashMap;

/// The scanline axis is the second of a noise's own axes: z in 2D, and y in 3D.
pub const STRAND_AXIS: usize = 1;

/// A table for each noise step that has run along scanlines.
pub struct AxisNoiseCache {
    packets_per_slot: PerStage<usize>,
    pub by_stage: PerStage<AxisTables>,
    /// Scratch memory for the kernels, which is kept so that it need not be cleared for each batch.
    pub scratch: Box<Scratch>,
}

/// The tables that were computed from one axis's stage.
#[derive(Default)]
pub struct AxisTables {
    /// How often the stage has run. A table from an earlier generation is stale.
    generation: u64,
    by_step: FxHashMap<StepId, AxisTable>,
}

/// Two packets for each entry of a batch.
pub type Scratch = [[Packet; BATCH_SIZE]; 2];

/// One noise step's hashes and weights. The packet of the axis varies fastest, then the strand, then the octave.
#[derive(Default)]
pub struct AxisTable {
    packet_count: usize,
    /// The generation of the axis's stage that the table was computed from.
    generation: Option<u64>,
    layer_pairs: Vec<LayerPair>,
    weights: Vec<Weights>,
}

/// The two layers that a packet lies between.
#[derive(Clone, Copy)]
pub struct LayerPair {
    /// The near layer's hash, and the far one's.
    pub hashes: [u32; 2],
    /// How many packets in a row lie between the same two layers, from this one on.
    pub packets_left: u32,
}

/// One lane of [`Along::weights`]: two weights for the near layer, and two for the far one.
pub type Weights = [[f32; 2]; 2];

impl AxisNoiseCache {
    pub fn new(packets_per_slot: PerStage<usize>) -> Self {
        Self { packets_per_slot, by_stage: PerStage::default(), scratch: bytemuck::zeroed_box() }
    }

    /// Makes every table that was computed from a stage stale.
    #[inline]
    pub fn invalidate(&mut self, stage: Stage) {
        self.by_stage[stage].generation += 1;
    }

    /// A step's table for the axis of `stage`, and the scratch. `fill` is called only if the table is missing or stale.
    pub fn table(
        &mut self,
        step: StepId,
        stage: Stage,
        fill: impl FnOnce(&mut AxisTable),
    ) -> (&AxisTable, &mut Scratch) {
        let tables = &mut self.by_stage[stage];
        let table = tables.by_step.entry(step).or_default();
        let generation = Some(tables.generation);
        if table.generation != generation {
            table.generation = generation;
            table.packet_count = self.packets_per_slot[stage];
            fill(table);
        }
        (table, &mut self.scratch)
    }
}

impl AxisTable {
    /// Computes the table from the lattice cells and fractions that the axis's stage has left in the arena.
    #[inline(always)]
    pub fn fill<L: Lanes>(
        &mut self,
        l: L,
        basis: Basis,
        octaves: &[Octave],
        arena: &[Packet],
        cells: Storage,
        fractions: Storage,
    ) {
        let cells = packets_to_lanes(&arena[cells.start..][..self.packet_count]);
        let fractions = packets_to_lanes(&arena[fractions.start..][..self.packet_count]);
        self.layer_pairs.clear();
        self.weights.clear();
        for octave in octaves {
            for strand in 0..basis.strands() {
                for (group, (cell, fraction)) in cells.iter().zip(&fractions).enumerate() {
                    let at = position::<L>(l.load(cell), l.load(fraction), base_period(octaves));
                    let along = Along::new(l, basis, strand, at.in_octave(l, octave, STRAND_AXIS), octave);
                    let lane_count = PACKET_LANES.min(self.packet_count - group * PACKET_LANES);
                    self.push_lanes(along, lane_count);
                }
            }
        }
        self.count_packets_left();
    }

    #[inline(always)]
    fn push_lanes<L: Lanes>(&mut self, Along { hashes, weights }: Along<L>, lane_count: usize) {
        let pairs = (0..lane_count).map(|lane| LayerPair { hashes: hashes.map(|hash| hash[lane]), packets_left: 1 });
        self.layer_pairs.extend(pairs);
        self.weights.extend((0..lane_count).map(|lane| weights.map(|layer| layer.map(|weight| weight[lane]))));
    }

    #[inline(always)]
    fn count_packets_left(&mut self) {
        for strand in self.layer_pairs.chunks_mut(self.packet_count) {
            for same_layers in strand.chunk_by_mut(|a, b| a.hashes == b.hashes) {
                for (pair, packets_left) in same_layers.iter_mut().rev().zip(1..) {
                    pair.packets_left = packets_left;
                }
            }
        }
    }

    /// The layers and the weights of one strand, for each packet of the axis. Strands are counted through all octaves.
    #[inline(always)]
    pub fn strand(&self, index: usize) -> (&[LayerPair], &[Weights]) {
        let first = index * self.packet_count;
        (&self.layer_pairs[first..][..self.packet_count], &self.weights[first..][..self.packet_count])
    }
}

/// Gathers one lane of each packet, 16 to a new packet. The last is padded by repeating its lanes.
#[inline(always)]
fn packets_to_lanes(packets: &[Packet]) -> Vec<Packet> {
    let gather = |group: &[Packet]| Packet(std::array::from_fn(|lane| group[lane % group.len()].0[0]));
    packets.chunks(PACKET_LANES).map(gather).collect()
}
