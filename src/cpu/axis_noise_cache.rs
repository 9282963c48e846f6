//! Caches the part of Perlin and simplex noise that depends on one axis.
//!
//! The interpreter evaluates *scanlines*: lines of samples along y in a chunk, or along z in a map. The lattice hashes
//! and interpolation weights for that axis are the same in every scanline, so each noise step computes them once. They
//! are recomputed after that axis's stage runs again.
//!
//! Each packet of the scanline axis holds one coordinate in all its lanes, so one scalar stands for a packet here.
//! [`crate::noise::strand`] explains *strands* and their *layers*.

use super::gather::{BATCH_SIZE, Storage};
use super::noise::position;
use crate::noise::fractal::base_period;
use crate::noise::strand::Along;
use crate::noise::{Basis, Octave};
use crate::plan::{PerStage, Stage};
use crate::program::StepId;
use crate::simd::*;
use rustc_hash::FxHashMap;

/// The scanline axis is the second of a noise's own axes: z in 2D, and y in 3D.
pub const STRAND_AXIS: usize = 1;

/// A table for each noise step that has run along scanlines.
pub struct AxisNoiseCache {
    packets_per_slot: PerStage<usize>,
    pub by_stage: PerStage<AxisTables>,
    /// The kernel's scratch memory, which is kept so that it need not be cleared for each batch.
    radii: Box<Radii>,
}

/// The tables that were computed from one axis's stage.
#[derive(Default)]
pub struct AxisTables {
    /// How often the stage has run. A table from an earlier generation is stale.
    generation: u64,
    by_step: FxHashMap<StepId, AxisTable>,
}

/// For each entry of a batch, the radius of the ball in which the noise is bounded.
pub type Radii = [Packet; BATCH_SIZE];

/// One noise step's hashes and weights. The strand varies fastest, then the packet of the axis, then the octave.
#[derive(Default)]
pub struct AxisTable {
    packet_count: usize,
    /// The generation of the axis's stage that the table was computed from.
    generation: Option<u64>,
    hashes: Vec<LayerHashes>,
    weights: Vec<Weights>,
    packets_left: Vec<u32>,
}

/// One octave's part of an [`AxisTable`]. Each slice has an element for each packet of the axis.
pub struct OctaveTable<'a, const STRANDS: usize> {
    pub hashes: &'a [[LayerHashes; STRANDS]],
    pub weights: &'a [[Weights; STRANDS]],
    /// How many packets in a row lie between the same layers in every strand, from this one on.
    pub packets_left: &'a [u32],
}

/// One lane of [`Along::hashes`]: the near layer's hash, and the far one's.
pub type LayerHashes = [u32; 2];

/// One lane of [`Along::weights`]: two weights for the near layer, and two for the far one.
pub type Weights = [[f32; 2]; 2];

impl AxisNoiseCache {
    pub fn new(packets_per_slot: PerStage<usize>) -> Self {
        Self { packets_per_slot, by_stage: PerStage::default(), radii: bytemuck::zeroed_box() }
    }

    /// Makes every table that was computed from a stage stale.
    #[inline]
    pub fn invalidate(&mut self, stage: Stage) {
        self.by_stage[stage].generation += 1;
    }

    /// A step's table for the axis of `stage`, and the radii. `fill` is called only if the table is missing or stale.
    pub fn table(&mut self, step: StepId, stage: Stage, fill: impl FnOnce(&mut AxisTable)) -> (&AxisTable, &mut Radii) {
        let tables = &mut self.by_stage[stage];
        let table = tables.by_step.entry(step).or_default();
        let generation = Some(tables.generation);
        if table.generation != generation {
            table.generation = generation;
            table.packet_count = self.packets_per_slot[stage];
            fill(table);
        }
        (table, &mut self.radii)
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
        let strand_count = basis.strands();
        let length = octaves.len() * self.packet_count * strand_count;
        self.hashes.resize(length, LayerHashes::default());
        self.weights.resize(length, Weights::default());
        for (octave_index, octave) in octaves.iter().enumerate() {
            for (group, (cell, fraction)) in cells.iter().zip(&fractions).enumerate() {
                let at = position::<L>(l.load(cell), l.load(fraction), base_period(octaves));
                let at = at.in_octave(l, octave, STRAND_AXIS);
                let first_packet = group * PACKET_LANES;
                for strand in 0..strand_count {
                    let Along { hashes, weights } = Along::new(l, basis, strand, at, octave);
                    for lane in 0..PACKET_LANES.min(self.packet_count - first_packet) {
                        let packet = first_packet + lane;
                        let index = (octave_index * self.packet_count + packet) * strand_count + strand;
                        self.hashes[index] = hashes.map(|hash| hash[lane]);
                        self.weights[index] = weights.map(|layer| layer.map(|weight| weight[lane]));
                    }
                }
            }
        }
        self.count_packets_left(strand_count);
    }

    fn count_packets_left(&mut self, strand_count: usize) {
        self.packets_left.clear();
        for octave in self.hashes.chunks(self.packet_count * strand_count) {
            let packets: Vec<&[LayerHashes]> = octave.chunks(strand_count).collect();
            for same_layers in packets.chunk_by(|a, b| a == b) {
                self.packets_left.extend((1..=same_layers.len() as u32).rev());
            }
        }
    }

    /// One octave's part of the table. `STRANDS` is the number of strands in the basis that it was filled for.
    #[inline(always)]
    pub fn octave<const STRANDS: usize>(&self, index: usize) -> OctaveTable<'_, STRANDS> {
        let first = index * self.packet_count;
        OctaveTable {
            hashes: &self.hashes.as_chunks().0[first..][..self.packet_count],
            weights: &self.weights.as_chunks().0[first..][..self.packet_count],
            packets_left: &self.packets_left[first..][..self.packet_count],
        }
    }
}

/// Gathers one lane of each packet, 16 to a new packet. The last is padded by repeating its lanes.
#[inline(always)]
fn packets_to_lanes(packets: &[Packet]) -> Vec<Packet> {
    let gather = |group: &[Packet]| Packet(std::array::from_fn(|lane| group[lane % group.len()].0[0]));
    packets.chunks(PACKET_LANES).map(gather).collect()
}
