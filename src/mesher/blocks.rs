//! How a chunk's samples are cut into blocks.

use crate::constants::{BLOCK, MARGIN};
use glam::IVec3;

/// A cube of blocks around a chunk. They are counted as samples are: x, then z, then y.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blocks {
    pub side: usize,
    /// The last block on an axis that has cells.
    pub last: usize,
}

impl Blocks {
    /// A coarser neighbour's cell reaches one sample past the margin, which takes another block.
    pub fn new(cells: u32, reaches_farther: bool) -> Self {
        let last = (cells as usize + MARGIN) / BLOCK;
        Self { side: last + 1 + usize::from(reaches_farther), last }
    }

    /// Blocks in a layer.
    pub fn tiles(self) -> usize {
        self.side * self.side
    }

    pub fn count(self) -> usize {
        self.side.pow(3)
    }

    /// Along a side.
    pub fn samples(self) -> usize {
        self.side * BLOCK
    }

    /// Each sample along a side, counted from the chunk's first.
    pub fn offsets(self) -> std::ops::Range<i32> {
        -(MARGIN as i32)..(self.samples() - MARGIN) as i32
    }

    pub fn place(self, block: usize) -> [usize; 3] {
        [block % self.side, block / self.tiles(), block / self.side % self.side]
    }

    /// Nothing for a place that lies outside.
    #[inline]
    pub fn index(self, [x, y, z]: [usize; 3]) -> Option<usize> {
        (x.max(y).max(z) < self.side).then_some(x + self.side * (z + self.side * y))
    }

    /// From a block's first sample to one of its bits.
    #[inline]
    pub fn step_to(bit: usize) -> IVec3 {
        IVec3::new((bit % BLOCK) as i32, (bit / BLOCK / BLOCK) as i32, (bit / BLOCK % BLOCK) as i32)
    }

    /// The block and the bit of a sample, which is counted from the chunk's first.
    pub fn locate(sample: IVec3) -> ([usize; 3], usize) {
        let [x, y, z] = (sample + MARGIN as i32).to_array().map(|along| along as usize);
        ([x / BLOCK, y / BLOCK, z / BLOCK], x % BLOCK + BLOCK * (z % BLOCK + BLOCK * (y % BLOCK)))
    }

    /// A block's samples, in the order of its bits.
    #[inline]
    pub fn samples_of(self, place: [usize; 3]) -> impl Iterator<Item = usize> {
        let (first, [_, y_stride, z_stride]) = (self.first_sample(place), self.strides());
        (0..BLOCK.pow(3))
            .map(move |bit| first + bit % BLOCK + bit / BLOCK % BLOCK * z_stride + bit / BLOCK / BLOCK * y_stride)
    }

    /// From a sample to the next on x, y and z.
    #[inline]
    pub fn strides(self) -> [usize; 3] {
        [1, self.samples() * self.samples(), self.samples()]
    }

    #[inline]
    pub fn first_sample(self, [x, y, z]: [usize; 3]) -> usize {
        BLOCK * (x + self.samples() * (z + self.samples() * y))
    }
}
