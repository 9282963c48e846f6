//! How a chunk's samples are cut into blocks.

use crate::constants::{BLOCK_SIDE, MARGIN};
use glam::IVec3;

/// A cube of blocks around a chunk. They are counted as samples are: x, then z, then y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockGrid {
    pub side: usize,
    /// The last block on an axis that has cells.
    pub last: usize,
}

impl BlockGrid {
    /// A coarser neighbour's cell reaches one sample past the margin, which takes another block.
    pub fn new(cells: u32, needs_extra_block: bool) -> Self {
        let last = (cells as usize + MARGIN) / BLOCK_SIDE;
        Self { side: last + 1 + usize::from(needs_extra_block), last }
    }

    /// Blocks in a layer.
    pub fn tile_count(self) -> usize {
        self.side * self.side
    }

    pub fn count(self) -> usize {
        self.side.pow(3)
    }

    /// Along a side.
    pub fn samples_per_side(self) -> usize {
        self.side * BLOCK_SIDE
    }

    /// Each sample along a side, counted from the chunk's first.
    pub fn offsets(self) -> std::ops::Range<i32> {
        -(MARGIN as i32)..(self.samples_per_side() - MARGIN) as i32
    }

    pub fn position(self, block: usize) -> [usize; 3] {
        [block % self.side, block / self.tile_count(), block / self.side % self.side]
    }

    /// Nothing for a place that lies outside.
    #[inline]
    pub fn index(self, [x, y, z]: [usize; 3]) -> Option<usize> {
        (x.max(y).max(z) < self.side).then_some(x + self.side * (z + self.side * y))
    }

    /// From a block's first sample to one of its bits.
    #[inline]
    pub fn step_to(bit: usize) -> IVec3 {
        IVec3::new(
            (bit % BLOCK_SIDE) as i32,
            (bit / BLOCK_SIDE / BLOCK_SIDE) as i32,
            (bit / BLOCK_SIDE % BLOCK_SIDE) as i32,
        )
    }

    /// The block and the bit of a sample, which is counted from the chunk's first.
    pub fn locate(sample: IVec3) -> ([usize; 3], usize) {
        let [x, y, z] = (sample + MARGIN as i32).to_array().map(|along| along as usize);
        (
            [x / BLOCK_SIDE, y / BLOCK_SIDE, z / BLOCK_SIDE],
            x % BLOCK_SIDE + BLOCK_SIDE * (z % BLOCK_SIDE + BLOCK_SIDE * (y % BLOCK_SIDE)),
        )
    }

    /// A block's samples, in the order of its bits.
    #[inline]
    pub fn samples_of(self, position: [usize; 3]) -> impl Iterator<Item = usize> {
        let (first, [_, y_stride, z_stride]) = (self.first_sample(position), self.strides());
        (0..BLOCK_SIDE.pow(3)).map(move |bit| {
            first
                + bit % BLOCK_SIDE
                + bit / BLOCK_SIDE % BLOCK_SIDE * z_stride
                + bit / BLOCK_SIDE / BLOCK_SIDE * y_stride
        })
    }

    /// From a sample to the next on x, y and z.
    #[inline]
    pub fn strides(self) -> [usize; 3] {
        [1, self.samples_per_side() * self.samples_per_side(), self.samples_per_side()]
    }

    #[inline]
    pub fn first_sample(self, [x, y, z]: [usize; 3]) -> usize {
        BLOCK_SIDE * (x + self.samples_per_side() * (z + self.samples_per_side() * y))
    }
}
