//! Finds the crossed edges that a chunk owns, and the cells around them, 64 cells at a time.

use super::Mesher;
use crate::constants::{BLOCK, MARGIN};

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
        let is_plain =
            |signs: &[u64]| [0, u64::MAX].contains(&signs[0]) && signs.iter().all(|&other| other == signs[0]);
        for y in 0..side {
            // A block at the end stands in for the one after it. No owned edge reaches there.
            let step = |along: usize, stride: usize| if along + 1 < side { stride } else { 0 };
            if is_plain(&self.signs[y * tiles..(y + 1) * tiles + step(y, tiles)]) {
                continue;
            }
            for z in 0..side {
                for x in 0..side {
                    let block = x + side * z + tiles * y;
                    let (to_x, to_y, to_z) = (step(x, 1), step(y, tiles), step(z, side));
                    let around = [0, to_x, to_z, to_x + to_z, to_y, to_y + to_x, to_y + to_z, to_y + to_x + to_z];
                    let signs = around.map(|step| self.signs[block + step]);
                    if signs.iter().fold(0, |any, signs| any | signs) != 0
                        && signs.iter().fold(!0, |all, signs| all & signs) != !0
                    {
                        self.classify_block([x, y, z], around.map(|step| block + step), signs, fringe);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn classify_block(
        &mut self,
        place: [usize; 3],
        around: [usize; 8],
        mut corners: [u64; 8],
        fringe: &mut Vec<usize>,
    ) {
        for (axis, stride) in CORNER_STRIDES.into_iter().enumerate() {
            for corner in (0..8).filter(|corner| corner & stride != 0) {
                corners[corner] = shifted(corners[corner - stride], corners[corner], axis);
            }
        }
        let held = [0, 1, 2]
            .map(|axis| HELD[axis][usize::from(place[axis] > 0) + usize::from(place[axis] + 1 == self.blocks.side)]);
        let owned_edges = |corner: usize, axis: usize| {
            let [x, y, z] = [0, 1, 2].map(|axis| held[axis][usize::from(corner & CORNER_STRIDES[axis] != 0)]);
            (corners[corner] ^ corners[corner | CORNER_STRIDES[axis]]) & x & y & z
        };
        let cells = (0..7)
            .fold(0, |cells, corner| cells | owned_edges(corner, 0) | owned_edges(corner, 1) | owned_edges(corner, 2));
        if cells == 0 {
            return;
        }
        self.crossings.push(Crossings { block: around[0], cells, edges: [0, 1, 2].map(|axis| owned_edges(0, axis)) });
        for (corner, block) in around.into_iter().enumerate() {
            let reach = |axis: usize| if corner & CORNER_STRIDES[axis] != 0 { !shifted(!0, 0, axis) } else { !0 };
            if !self.is_evaluated[block] && cells & reach(0) & reach(1) & reach(2) != 0 {
                self.is_evaluated[block] = true;
                fringe.push(block);
            }
        }
    }
}
