//! A cell, which is the cube between eight samples, and the numbering of its corners.
//!
//! ```text
//!     6-------7
//!    /|      /|        y
//!   4-------5 |        |  z
//!   | 2-----|-3        | /
//!   |/      |/         |/
//!   0-------1          +---- x
//! ```

use super::blocks::BlockGrid;
use glam::IVec3;

/// What a corner's number grows by for one step along x, y and z.
pub const CORNER_STRIDES: [usize; 3] = [1, 4, 2];

/// The side of one of the chunk's own cells, in its voxels.
pub const OWN_CELL_SIDE: usize = 1;
/// The side of a coarser neighbour's cell, in this chunk's voxels.
pub const COARSER_CELL_SIDE: usize = 2;

/// Whether a corner lies on the cell's far side along an axis.
#[inline(always)]
pub fn is_far(corner: usize, axis: usize) -> bool {
    corner & CORNER_STRIDES[axis] != 0
}

/// The offset of a corner from corner 0, in a cell whose side is 1.
pub fn corner_offset(corner: usize) -> IVec3 {
    IVec3::from([0, 1, 2].map(|axis| i32::from(is_far(corner, axis))))
}

/// For each corner of a cell with this `side`, what to add to the index of the sample at corner 0.
pub fn corner_index_offsets(blocks: BlockGrid, side: usize) -> [usize; 8] {
    let strides = blocks.strides();
    std::array::from_fn(|corner| (0..3).filter(|&axis| is_far(corner, axis)).map(|axis| side * strides[axis]).sum())
}

/// A cell, named by the sample at its lowest corner. Both forms of that sample are needed, so both are stored.
#[derive(Clone, Copy)]
pub struct Cell {
    /// The sample's index.
    pub sample: u32,
    /// The sample's x, y and z from the margin's start, in a byte each. x is the lowest.
    pub packed_position: u32,
}

impl Cell {
    /// The width and the mask of one axis in `packed_position`.
    pub const AXIS_BITS: u32 = 8;
    pub const AXIS_MASK: u32 = (1 << Self::AXIS_BITS) - 1;

    /// The cell whose lowest corner lies at x, y and z from the margin's start.
    #[inline(always)]
    pub fn new([x, y, z]: [usize; 3], blocks: BlockGrid) -> Self {
        let [_, y_stride, z_stride] = blocks.strides();
        let sample = x + y * y_stride + z * z_stride;
        let packed_position = x | (y << Self::AXIS_BITS) | (z << (2 * Self::AXIS_BITS));
        Self { sample: sample as u32, packed_position: packed_position as u32 }
    }

    /// The cell at the sum of two positions. No axis may reach 256.
    #[inline(always)]
    pub fn offset_by(self, offset: Self) -> Self {
        Self { sample: self.sample + offset.sample, packed_position: self.packed_position + offset.packed_position }
    }

    /// The offset of the lowest corner from the margin's start.
    #[inline]
    pub fn position(self) -> IVec3 {
        IVec3::from([0, 1, 2].map(|axis| ((self.packed_position >> (axis * Self::AXIS_BITS)) & Self::AXIS_MASK) as i32))
    }
}
