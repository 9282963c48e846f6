//! Masks that have a bit for each of a block's 4x4x4 samples. A cell or an edge goes by the bit of its lowest sample.
//!
//! ```text
//!            y = 0            y = 1            y = 2            y = 3
//! z = 0    0  1  2  3      16 17 18 19      32 33 34 35      48 49 50 51
//! z = 1    4  5  6  7      20 21 22 23      36 37 38 39      52 53 54 55
//! z = 2    8  9 10 11      24 25 26 27      40 41 42 43      56 57 58 59
//! z = 3   12 13 14 15      28 29 30 31      44 45 46 47      60 61 62 63
//!          --> x
//! ```

use crate::constants::BLOCK_SIDE;

pub const NONE: u64 = 0;
pub const ALL: u64 = u64::MAX;

/// What a bit's number grows by for one step along x, y and z.
const BIT_STRIDES: [usize; 3] = [1, 16, 4];
/// The samples whose x, whose y and whose z is 0.
const FIRST_PLANES: [u64; 3] = [0x1111_1111_1111_1111, 0xffff, 0x000f_000f_000f_000f];

/// The 16 samples that lie at `offset`, from 0 to 3, along an axis.
#[inline(always)]
pub fn plane(axis: usize, offset: usize) -> u64 {
    FIRST_PLANES[axis] << (offset * BIT_STRIDES[axis])
}

/// Gives each sample the bit of its successor along an axis. The last plane's successors lie in the `next` block.
#[inline(always)]
pub fn successors(own: u64, next: u64, axis: usize) -> u64 {
    let last_plane = plane(axis, BLOCK_SIDE - 1);
    let from_own = own >> BIT_STRIDES[axis];
    let from_next = next << ((BLOCK_SIDE - 1) * BIT_STRIDES[axis]);
    (from_own & !last_plane) | (from_next & last_plane)
}

#[inline(always)]
pub fn is_set(mask: u64, bit: usize) -> bool {
    (mask >> bit) & 1 == 1
}
