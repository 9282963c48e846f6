//! How a chunk's samples are cut into blocks of 4x4x4, and how both are numbered. The parent module has a sketch.
//!
//! A block's *position* is its x, y and z among the blocks. A sample's *bit* is its number within its block, and its
//! *index* is its number among all the samples, margin included. In every numbering x varies fastest, then z, then y.

use crate::constants::{BLOCK_SIDE, MARGIN};
use glam::IVec3;

/// The samples in a block: one for each bit of a `u64`.
pub const BLOCK_SAMPLES: usize = BLOCK_SIDE.pow(3);

/// The cube of blocks that covers a chunk and its margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockGrid {
    /// The number of blocks along each axis.
    pub side: usize,
    /// On each axis, the position of the last block that has cells. Only the extra block can lie beyond it.
    pub last_with_cells: usize,
}

impl BlockGrid {
    /// The blocks for a chunk of `cells` a side.
    ///
    /// A coarser neighbour's cell reaches one sample past the margin, which takes an extra block on each axis.
    pub fn new(cells: u32, needs_extra_block: bool) -> Self {
        let last_with_cells = (cells as usize + MARGIN) / BLOCK_SIDE;
        Self { side: last_with_cells + 1 + usize::from(needs_extra_block), last_with_cells }
    }

    /// The number of column tiles, which is the number of blocks in one horizontal layer.
    pub fn tile_count(self) -> usize {
        self.side * self.side
    }

    /// The number of blocks.
    pub fn count(self) -> usize {
        self.side.pow(3)
    }

    pub fn samples_per_side(self) -> usize {
        self.side * BLOCK_SIDE
    }

    /// A bit for each position along an axis at which blocks have cells.
    #[inline]
    pub fn with_cells_mask(self) -> u64 {
        (2 << self.last_with_cells) - 1
    }

    /// The offset from the chunk's origin of each sample along an axis, in voxels. The first lie in the margin.
    pub fn offsets(self) -> std::ops::Range<i32> {
        -(MARGIN as i32)..(self.samples_per_side() - MARGIN) as i32
    }

    pub fn position(self, block: usize) -> [usize; 3] {
        let x = block % self.side;
        let y = block / self.tile_count();
        let z = block / self.side % self.side;
        [x, y, z]
    }

    /// The number of the block at a position, or `None` if that lies outside the grid.
    #[inline]
    pub fn index(self, [x, y, z]: [usize; 3]) -> Option<usize> {
        (x.max(y).max(z) < self.side).then_some(self.index_inside([x, y, z]))
    }

    /// The number of the block at a position that is known to lie in the grid.
    #[inline(always)]
    pub fn index_inside(self, [x, y, z]: [usize; 3]) -> usize {
        x + self.side * (z + self.side * y)
    }

    /// The offset of a block's first sample from the margin's start.
    #[inline]
    pub fn first_offset(position: [usize; 3]) -> IVec3 {
        IVec3::from(position.map(|along| (BLOCK_SIDE * along) as i32))
    }

    /// The offset of a bit's sample from the first sample of its block.
    #[inline]
    pub fn offset_of_bit(bit: usize) -> IVec3 {
        let x = bit % BLOCK_SIDE;
        let y = bit / BLOCK_SIDE / BLOCK_SIDE;
        let z = bit / BLOCK_SIDE % BLOCK_SIDE;
        IVec3::new(x as i32, y as i32, z as i32)
    }

    /// The indices of a block's samples, in the order of its bits.
    #[inline]
    pub fn samples_of(self, position: [usize; 3]) -> impl Iterator<Item = usize> {
        let first = self.first_sample(position);
        let [_, y_stride, z_stride] = self.strides();
        (0..BLOCK_SAMPLES).map(move |bit| {
            let offset = Self::offset_of_bit(bit).as_usizevec3();
            first + offset.x + offset.z * z_stride + offset.y * y_stride
        })
    }

    /// What a sample's index grows by for one step along x, y and z.
    #[inline]
    pub fn strides(self) -> [usize; 3] {
        [1, self.samples_per_side() * self.samples_per_side(), self.samples_per_side()]
    }

    /// [`BlockGrid::strides`] as a vector. Its dot product with an offset from the margin's start is a sample's index.
    #[inline]
    pub fn stride_vector(self) -> IVec3 {
        IVec3::from(self.strides().map(|stride| stride as i32))
    }

    /// The index of a block's first sample.
    #[inline]
    pub fn first_sample(self, [x, y, z]: [usize; 3]) -> usize {
        BLOCK_SIDE * (x + self.samples_per_side() * (z + self.samples_per_side() * y))
    }
}
