//! Finds the crossed edges that a chunk owns, and the cells around them, 64 cells at a time.

use super::Mesher;
use crate::constants::{BLOCK, MARGIN};
use crate::simd::set_bits;

/// From a bit to its neighbour on x, y and z.
const BIT_STRIDES: [usize; 3] = [1, 16, 4];
/// The bits at the start of each axis.
const FIRST_FACES: [u64; 3] = [0x1111_1111_1111_1111, 0xffff, 0x000f_000f_000f_000f];
/// A cell's corners are counted as samples are. This is the step to the next on x, y and z.
pub const CORNER_STRIDES: [usize; 3] = [1, 4, 2];

/// What one block adds to the mesh.
pub struct Crossings {
    pub block: usize,
    /// The cells that get a vertex, by their lowest corner.
    pub cells: u64,
    /// The edges that get a quad, on x, y and z, by their lower end.
    pub edges: [u64; 3],
}

/// The bits from `start` up to `end` on an axis.
const fn slab(axis: usize, start: usize, end: usize) -> u64 {
    if start == end { 0 } else { FIRST_FACES[axis] << (start * BIT_STRIDES[axis]) | slab(axis, start + 1, end) }
}

/// Each sample's neighbour on an axis, from its own block or the next.
#[inline(always)]
fn shifted(own: u64, next: u64, axis: usize) -> u64 {
    let last_face = FIRST_FACES[axis] << ((BLOCK - 1) * BIT_STRIDES[axis]);
    (own >> BIT_STRIDES[axis]) & !last_face | (next << ((BLOCK - 1) * BIT_STRIDES[axis])) & last_face
}

/// For a block at the start, in the middle and at the end of each axis: the samples that the chunk holds, and those
/// whose neighbour it holds.
const HELD: [[[u64; 2]; 3]; 3] = {
    const fn on(axis: usize) -> [[u64; 2]; 3] {
        let start = [slab(axis, MARGIN, BLOCK), slab(axis, MARGIN - 1, BLOCK)];
        [start, [u64::MAX; 2], [!start[0], !start[1]]]
    }
    [on(0), on(1), on(2)]
};

impl Mesher {
    /// Adds to `fringe` each block that has no values yet, but holds a corner of a cell with a vertex.
    pub fn classify(&mut self, fringe: &mut Vec<usize>) {
        self.crossings.clear();
        let (side, tiles) = (self.blocks.side, self.blocks.tiles());
        // A block at the end stands in for the one after it. No owned edge reaches there.
        let step = |along: usize, stride: usize| if along + 1 < side { stride } else { 0 };
        // For each row of blocks, a bit for each that has some ground, and for each that has some air.
        let kinds = |row: &[u64]| {
            row.iter().rfold([0u64; 2], |[ground, air], &signs| {
                [2 * ground + u64::from(signs != 0), 2 * air + u64::from(signs != !0)]
            })
        };
        let rows: Vec<[u64; 2]> = self.signs.chunks_exact(side).map(kinds).collect();
        for y in 0..side {
            for z in 0..side {
                let (row, south, up) = (y * side + z, step(z, 1), step(y, side));
                let near = |kind: usize| {
                    let blocks =
                        rows[row][kind] | rows[row + south][kind] | rows[row + up][kind] | rows[row + up + south][kind];
                    blocks | blocks >> 1
                };
                for x in set_bits(near(0) & near(1)) {
                    self.classify_block([x, y, z], [step(x, 1), step(y, tiles), step(z, side)], fringe);
                }
            }
        }
    }

    #[inline(always)]
    fn classify_block(&mut self, place: [usize; 3], steps: [usize; 3], fringe: &mut Vec<usize>) {
        let is_far = |corner: usize, axis: usize| corner & CORNER_STRIDES[axis] != 0;
        let mut around = [place[0] + self.blocks.side * (place[2] + self.blocks.side * place[1]); 8];
        let mut corners = [0; 8];
        for corner in 0..8 {
            around[corner] += (0..3).map(|axis| usize::from(is_far(corner, axis)) * steps[axis]).sum::<usize>();
            corners[corner] = self.signs[around[corner]];
        }
        for (axis, stride) in CORNER_STRIDES.into_iter().enumerate() {
            for corner in 0..8 {
                if is_far(corner, axis) {
                    corners[corner] = shifted(corners[corner - stride], corners[corner], axis);
                }
            }
        }
        let held = |corner: usize, axis: usize| {
            HELD[axis][usize::from(place[axis] > 0) + usize::from(steps[axis] == 0)][usize::from(is_far(corner, axis))]
        };
        let (mut cells, mut edges) = (0, [0; 3]);
        for corner in (0..7).rev() {
            for axis in 0..3 {
                edges[axis] = (corners[corner] ^ corners[corner | CORNER_STRIDES[axis]])
                    & held(corner, 0)
                    & held(corner, 1)
                    & held(corner, 2);
                cells |= edges[axis];
            }
        }
        if cells == 0 {
            return;
        }
        // The last corner was the lowest, whose edges are the block's own.
        self.crossings.push(Crossings { block: around[0], cells, edges });
        for (corner, block) in around.into_iter().enumerate() {
            let reach = |axis: usize| if is_far(corner, axis) { !shifted(!0, 0, axis) } else { !0 };
            if !self.is_evaluated[block] & (cells & reach(0) & reach(1) & reach(2) != 0) {
                self.is_evaluated[block] = true;
                fringe.push(block);
            }
        }
    }
}
