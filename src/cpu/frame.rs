//! One step's view of a batch: where its arguments lie, and where its results go.

use crate::plan::Stage;
use crate::program::StepId;
use crate::simd::*;
use std::ops::Range;

/// Packets in a batch. Several registers of this size still fit a core's first cache.
pub const BATCH: usize = 64;

/// A batch: for each of its packets, which of each stage's packets go with it.
pub struct Sites {
    indices: [[u32; BATCH]; 6],
    count: usize,
    /// An axis whose packets each hold one coordinate in all their lanes. Noise is fastest if sites that differ only
    /// on that axis come in runs.
    pub runs_along: Option<Stage>,
}

impl Default for Sites {
    fn default() -> Self {
        let mut indices = [[0; BATCH]; 6];
        indices[Stage::Sample] = std::array::from_fn(|site| site as u32);
        Self { indices, count: 0, runs_along: None }
    }
}

impl Sites {
    /// Starts a batch.
    pub fn clear(&mut self, runs_along: Option<Stage>) {
        (self.count, self.runs_along) = (0, runs_along);
    }

    #[inline]
    pub fn push(&mut self, [x, y, z]: [usize; 3], column: usize) {
        self.push_run([x, y, z, column], [0; 4], 1);
    }

    /// Adds several sites. From each to the next, the indices on x, y, z and of the column grow by `steps`.
    #[inline(always)]
    pub fn push_run(&mut self, first: [usize; 4], steps: [u32; 4], count: usize) {
        for (nth, stage) in [Stage::X, Stage::Y, Stage::Z, Stage::Column].into_iter().enumerate() {
            for (index, site) in self.indices[stage][self.count..][..count].iter_mut().zip(0..) {
                *index = first[nth] as u32 + site * steps[nth];
            }
        }
        self.count += count;
    }

    /// Replaces the batch with packets that have the same index in every stage.
    pub fn set_alike(&mut self, packets: Range<usize>) {
        self.clear(None);
        self.push_run([packets.start; 4], [1; 4], packets.len());
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count.min(BATCH)
    }

    #[inline(always)]
    pub fn operand(&self, Slot { start, stage }: Slot) -> Operand<'_> {
        Operand { start, stage, indices: &self.indices[stage] }
    }
}

/// Where a step's packets start in the arena, and which stage's index counts through them.
#[derive(Clone, Copy)]
pub struct Slot {
    pub start: usize,
    pub stage: Stage,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    start: usize,
    pub stage: Stage,
    indices: &'a [u32; BATCH],
}

impl Operand<'_> {
    #[inline(always)]
    pub fn at(self, site: usize) -> usize {
        self.start + self.index(site)
    }

    /// Among its slot's packets.
    #[inline(always)]
    pub fn index(self, site: usize) -> usize {
        self.indices[site % BATCH] as usize
    }

    /// A bit for each site from which the index does not grow by a step to the next.
    #[inline(always)]
    pub fn breaks<L: Lanes>(self, l: L, step: u32) -> u64 {
        let (mut next, mut breaks) = ([0; BATCH], 0);
        next[..BATCH - 1].copy_from_slice(&self.indices[1..]);
        for first in (0..BATCH).step_by(PACKET_LANES) {
            let own = Words::<L>::from_slice(l.simd(), &self.indices[first..][..PACKET_LANES]) + step;
            breaks |=
                (!own.simd_eq(Words::<L>::from_slice(l.simd(), &next[first..][..PACKET_LANES]))).to_bitmask() << first;
        }
        breaks
    }
}

pub struct Frame<'a> {
    pub arena: &'a mut [Packet],
    pub sites: &'a Sites,
    /// For each step of the plan.
    pub slots: &'a [Slot],
    pub step: StepId,
    pub args: &'a [StepId],
    pub to: Operand<'a>,
}

impl<'a> Frame<'a> {
    #[inline(always)]
    pub fn arg(&self, nth: usize) -> Operand<'a> {
        self.sites.operand(self.slots[self.args[nth].index()])
    }

    #[inline(always)]
    pub fn apply<L: Lanes, const N: usize>(self, l: L, kernel: impl Fn([Floats<L>; N]) -> Floats<L>) {
        let mut operands = [self.to; N];
        for (nth, operand) in operands.iter_mut().enumerate() {
            *operand = self.arg(nth);
        }
        for site in 0..self.sites.count() {
            let mut args = [l.splat(0.0); N];
            for (arg, operand) in args.iter_mut().zip(&operands) {
                *arg = l.load(&self.arena[operand.at(site)]);
            }
            self.arena[self.to.at(site)] = l.packet(kernel(args));
        }
    }
}

/// [`Frame::apply`] with a closure that is sure to be inlined, and so keeps the instruction set.
macro_rules! apply {
    ($frame:expr, $lanes:expr, |$args:pat_param| $result:expr) => {
        $frame.apply(
            $lanes,
            #[inline(always)]
            |$args| $result,
        )
    };
}
pub(super) use apply;
