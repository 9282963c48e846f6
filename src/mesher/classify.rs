//! Finds the crossed edges that a chunk owns, and the cells around them, 64 cells at a time.

use super::Mesher;
use super::owned::{BIT_STRIDES, CELL_EDGES, CORNER_STRIDES, FIRST_FACES};
use crate::constants::BLOCK_SIDE;
use crate::simd::set_bits;

/// The kind of block that touches no face of the chunk.
const INNER: usize = 13;

/// What one block adds to the mesh.
pub struct Crossings {
    pub block: usize,
    /// The cells that get a vertex, by their lowest corner.
    pub cells: u64,
    /// The edges that get a quad, on x, y and z, by their lower end.
    pub edges: [u64; 3],
}

/// Each sample's neighbour on an axis, from its own block or the next.
#[inline(always)]
fn shifted(own: u64, next: u64, axis: usize) -> u64 {
    let last_face = FIRST_FACES[axis] << ((BLOCK_SIDE - 1) * BIT_STRIDES[axis]);
    (own >> BIT_STRIDES[axis]) & !last_face | (next << ((BLOCK_SIDE - 1) * BIT_STRIDES[axis])) & last_face
}

impl Mesher {
    /// Adds to `fringe` each block that has no values yet, but holds a corner of a cell with a vertex.
    pub fn classify(&mut self, fringe: &mut Vec<usize>) {
        self.crossings.clear();
        let (side, tiles) = (self.blocks.side, self.blocks.tile_count());
        // A block at the end stands in for the one after it. No owned edge reaches there.
        let step = |along: usize, stride: usize| if along + 1 < side { stride } else { 0 };
        // For each row of blocks, a bit for each that has some ground, and for each that has some air.
        let kinds = |row: &[u64]| {
            row.iter().rfold([0u64; 2], |[ground, air], &signs| {
                [2 * ground + u64::from(signs != 0), 2 * air + u64::from(signs != !0)]
            })
        };
        let rows: Vec<[u64; 2]> = self.signs.chunks_exact(side).map(kinds).collect();
        for y in 0..=self.blocks.last {
            for z in 0..=self.blocks.last {
                let (row, south, up) = (y * side + z, step(z, 1), step(y, side));
                let near = |kind: usize| {
                    let blocks =
                        rows[row][kind] | rows[row + south][kind] | rows[row + up][kind] | rows[row + up + south][kind];
                    blocks | blocks >> 1
                };
                for x in set_bits(near(0) & near(1) & ((2 << self.blocks.last) - 1)) {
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
        let kind = |axis: usize| usize::from(place[axis] > 0) + usize::from(place[axis] == self.blocks.last);
        let kind = kind(0) + 3 * kind(2) + 9 * kind(1);
        let (mut cells, mut edges) = (0, self.owned[kind]);
        for (edges, (axis, corner)) in edges.iter_mut().zip(CELL_EDGES) {
            *edges &= corners[corner] ^ corners[corner + CORNER_STRIDES[axis]];
            cells |= *edges;
        }
        if cells == 0 {
            return;
        }
        self.crossings.push(Crossings { block: around[0], cells, edges: [edges[0], edges[1], edges[2]] });
        // A coarser neighbour's cell is two samples deep.
        let is_deep = self.seams.coarser != 0 && kind != INNER;
        let within = |axis: usize| shifted(if is_deep { shifted(!0, 0, axis) } else { !0 }, 0, axis);
        for (corner, block) in around.into_iter().enumerate() {
            let reach = |axis: usize| if is_far(corner, axis) { !within(axis) } else { !0 };
            if !self.is_evaluated[block] & (cells & reach(0) & reach(1) & reach(2) != 0) {
                self.is_evaluated[block] = true;
                fringe.push(block);
            }
        }
    }
}
