//! What noise needs of the axis that runs go along. It is worked out once for each of that axis's packets, and kept
//! until they change.

use super::frame::Slot;
use super::noise::split;
use crate::noise::fractal::base_period;
use crate::noise::strand::Along;
use crate::noise::{Basis, Octave};
use crate::plan::Stage;
use crate::program::StepId;
use crate::simd::*;
use rustc_hash::FxHashMap;

/// For each step that has asked.
pub struct Alongs {
    /// In each slot of a stage.
    packets: [usize; 6],
    /// How often each stage has run.
    runs: [u64; 6],
    tables: FxHashMap<StepId, Table>,
}

/// By octave, then strand, then packet.
#[derive(Default)]
pub struct Table {
    packets: usize,
    /// The run of its stage that it is for.
    run: Option<u64>,
    gaps: Vec<Gap>,
    weights: Vec<Weights>,
}

/// The two layers that a packet lies between.
#[derive(Clone, Copy)]
pub struct Gap {
    pub hashes: [u32; 2],
    /// How many packets lie between them, from this one on.
    pub packets: u32,
}

/// As in [`Along`].
pub type Weights = [[f32; 2]; 2];

impl Alongs {
    pub fn new(packets: [usize; 6]) -> Self {
        Self { packets, runs: [0; 6], tables: FxHashMap::default() }
    }

    #[inline]
    pub fn outdate(&mut self, stage: Stage) {
        self.runs[stage] += 1;
    }

    /// A step's table, which `fill` makes anew if its stage has run since.
    pub fn table(&mut self, step: StepId, stage: Stage, fill: impl FnOnce(&mut Table)) -> &Table {
        let table = self.tables.entry(step).or_default();
        if table.run.replace(self.runs[stage]) != Some(self.runs[stage]) {
            table.packets = self.packets[stage];
            fill(table);
        }
        table
    }
}

impl Table {
    /// The slots hold the cells and the fractions.
    #[inline(always)]
    pub fn fill<L: Lanes>(&mut self, l: L, basis: Basis, octaves: &[Octave], arena: &[Packet], slots: [Slot; 2]) {
        let [cells, fractions] = slots.map(|slot| {
            let gather = |packets: &[Packet]| Packet(std::array::from_fn(|lane| packets[lane % packets.len()].0[0]));
            arena[slot.start..][..self.packets].chunks(PACKET_LANES).map(gather).collect::<Vec<_>>()
        });
        self.gaps.clear();
        self.weights.clear();
        for octave in octaves {
            for strand in 0..basis.strands() {
                for (nth, (cell, fraction)) in cells.iter().zip(&fractions).enumerate() {
                    let at = split::<L>(l.load(cell), l.load(fraction), base_period(octaves)).in_octave(l, octave, 1);
                    self.push(
                        Along::new(l, basis, strand, at, octave),
                        PACKET_LANES.min(self.packets - nth * PACKET_LANES),
                    );
                }
            }
        }
        for gaps in self.gaps.chunks_mut(self.packets) {
            for same in gaps.chunk_by_mut(|a, b| a.hashes == b.hashes) {
                same.iter_mut().rev().zip(1..).for_each(|(gap, packets)| gap.packets = packets);
            }
        }
    }

    #[inline(always)]
    fn push<L: Lanes>(&mut self, Along { hashes, weights }: Along<L>, lanes: usize) {
        self.gaps.extend((0..lanes).map(|lane| Gap { hashes: hashes.map(|side| side[lane]), packets: 1 }));
        self.weights.extend((0..lanes).map(|lane| weights.map(|side| side.map(|weight| weight[lane]))));
    }

    /// Strands are counted through all octaves.
    #[inline(always)]
    pub fn strand(&self, nth: usize) -> (&[Gap], &[Weights]) {
        (&self.gaps[nth * self.packets..][..self.packets], &self.weights[nth * self.packets..][..self.packets])
    }
}
