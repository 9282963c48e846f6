//! Describes a batch: which packets of the earlier stages each of its entries reads.
//!
//! An *entry* is one packet's worth of work in a batch. Each stage stores its results once, however many entries read
//! them, so an entry has an index into each stage's storage. Four entries that lie above each other might have:
//!
//! ```text
//! entry      0   1   2   3
//! uniform    0   0   0   0     always 0
//! x          2   2   2   2
//! y          8   9  10  11     the scanline axis
//! z          1   1   1   1
//! column     7   7   7   7
//! sample     0   1   2   3     always the entry itself
//! ```

use crate::plan::{PerStage, Stage};
use crate::simd::*;
use std::cell::Cell;
use std::ops::Range;

/// The entries in a full batch. Several registers of this many packets still fit a core's L1 cache, and a `u64` has a
/// bit for each entry.
pub const BATCH_SIZE: usize = 64;

/// One entry's index into the storage of each stage that the caller lays out.
#[derive(Clone, Copy)]
pub struct PacketIndices {
    pub x: usize,
    pub y: usize,
    pub z: usize,
    pub column: usize,
}

impl PacketIndices {
    #[inline(always)]
    pub fn splat(index: usize) -> Self {
        Self { x: index, y: index, z: index, column: index }
    }
}

/// For each entry of a batch, its index into each stage's storage.
pub struct GatherIndices {
    indices: PerStage<[u32; BATCH_SIZE]>,
    /// For each stage, the step from one entry's index to the next one's, if it is known to be constant.
    strides: PerStage<Option<u32>>,
    count: usize,
    /// An axis whose packets each hold one coordinate in all their lanes. Noise is fastest if entries that differ only
    /// on this axis follow each other.
    pub scanline_axis: Option<Stage>,
    /// Set if the entries form *files* of this many. Those of a file have one packet of x, and all files have the same
    /// packets of z.
    pub file_tiles: Option<usize>,
}

impl Default for GatherIndices {
    fn default() -> Self {
        let mut indices: PerStage<_> = [[0; BATCH_SIZE]; _];
        indices[Stage::Sample] = std::array::from_fn(|entry| entry as u32);
        let mut strides: PerStage<_> = [Some(0); _];
        strides[Stage::Sample] = Some(1);
        Self { indices, strides, count: 0, scanline_axis: None, file_tiles: None }
    }
}

impl GatherIndices {
    /// Starts an empty batch.
    pub fn clear(&mut self, scanline_axis: Option<Stage>) {
        self.count = 0;
        self.scanline_axis = scanline_axis;
        self.file_tiles = None;
    }

    #[inline]
    pub fn push(&mut self, entry: PacketIndices) {
        self.push_sequence(entry, PacketIndices::splat(0), 1);
    }

    /// Adds `count` entries. From each to the next, the indices grow by `stride`.
    #[inline(always)]
    pub fn push_sequence(&mut self, first: PacketIndices, stride: PacketIndices, count: usize) {
        self.write_sequence(Stage::X, first.x, stride.x, count);
        self.write_sequence(Stage::Y, first.y, stride.y, count);
        self.write_sequence(Stage::Z, first.z, stride.z, count);
        self.write_sequence(Stage::Column, first.column, stride.column, count);
        self.count += count;
    }

    #[inline(always)]
    fn write_sequence(&mut self, stage: Stage, first: usize, stride: usize, count: usize) {
        self.strides[stage] = (self.count == 0).then_some(stride as u32);
        for (index, offset) in self.indices[stage][self.count..][..count].iter_mut().zip(0..) {
            *index = first as u32 + offset * stride as u32;
        }
    }

    /// Replaces the batch with entries that share nothing: each has one of `packets` as its index into x, y, z and the
    /// columns alike.
    pub fn set_independent(&mut self, packets: Range<usize>) {
        self.clear(None);
        self.push_sequence(PacketIndices::splat(packets.start), PacketIndices::splat(1), packets.len());
    }

    /// The number of entries.
    #[inline(always)]
    pub fn count(&self) -> usize {
        // The count is never larger. Saying so lets the compiler drop bounds checks.
        self.count.min(BATCH_SIZE)
    }

    #[inline(always)]
    pub fn operand(&self, Storage { start, stage }: Storage) -> Operand<'_> {
        Operand { start, stage, stride: self.strides[stage], indices: &self.indices[stage] }
    }
}

/// The packets that hold one step's results: a slot or a register.
#[derive(Clone, Copy)]
pub struct Storage {
    /// The position of the first packet in the arena.
    pub start: usize,
    /// The stage whose gather index counts through the packets.
    pub stage: Stage,
}

/// One step's [`Storage`], as the entries of a batch see it.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    start: usize,
    pub stage: Stage,
    stride: Option<u32>,
    indices: &'a [u32; BATCH_SIZE],
}

/// An operand whose entries have packets that lie side by side, or all have the same. It needs no indices or checks.
#[derive(Clone, Copy)]
pub struct DenseOperand<'a> {
    /// They are cells, since a step's result is written while its arguments borrow the same arena.
    packets: &'a [Cell<Packet>; BATCH_SIZE],
    /// All ones, or 0 if every entry has the first packet.
    entry_mask: usize,
}

impl DenseOperand<'_> {
    #[inline(always)]
    pub fn packet(&self, entry: usize) -> &Cell<Packet> {
        &self.packets[(entry & self.entry_mask) % BATCH_SIZE]
    }
}

impl Operand<'_> {
    /// The operand's dense form, if it has one.
    #[inline(always)]
    pub fn dense(self, arena: &[Cell<Packet>]) -> Option<DenseOperand<'_>> {
        let entry_mask = match self.stride? {
            0 => 0,
            1 => usize::MAX,
            _ => return None,
        };
        Some(DenseOperand { packets: arena.get(self.at(0)..)?.first_chunk()?, entry_mask })
    }

    /// The position of an entry's packet in the arena.
    #[inline(always)]
    pub fn at(self, entry: usize) -> usize {
        self.start + self.index(entry)
    }

    /// The index of an entry's packet within the storage.
    #[inline(always)]
    pub fn index(self, entry: usize) -> usize {
        // The remainder stands in for a bounds check.
        self.indices[entry % BATCH_SIZE] as usize
    }

    /// A bit for each entry whose successor's index is not its own plus `stride`.
    ///
    /// The bits from the batch's last entry on have no meaning.
    #[inline(always)]
    pub fn stride_breaks<L: Lanes>(self, l: L, stride: u32) -> u64 {
        let mut successors = [0; BATCH_SIZE];
        successors[..BATCH_SIZE - 1].copy_from_slice(&self.indices[1..]);
        let mut breaks = 0;
        for first in (0..BATCH_SIZE).step_by(PACKET_LANES) {
            let expected = Words::<L>::from_slice(l.simd(), &self.indices[first..][..PACKET_LANES]) + stride;
            let actual = Words::<L>::from_slice(l.simd(), &successors[first..][..PACKET_LANES]);
            breaks |= (!expected.simd_eq(actual)).to_bitmask() << first;
        }
        breaks
    }
}
