//! Finds the crossed edges that a chunk owns, and the cells around them, from the signs alone and 64 cells at a time.
//! `shaders/chunks/classify.wgsl` is the twin.
//!
//! A block's cells are those whose lowest corner is one of its samples. Their other corners reach into the seven blocks
//! after it. Those and the block itself are its *neighbourhood*, and are numbered as a cell's corners are.

use super::Mesher;
use super::cell::{CORNER_STRIDES, is_far};
use super::masks::{ALL, NONE, plane, successors};
use super::owned::{CELL_EDGES, CellEdge, INNER_CLASS, block_class};
use crate::constants::BLOCK_SIDE;
use crate::simd::{set_bits, with_lanes};

/// What one block adds to the mesh.
pub struct Crossings {
    pub block: usize,
    /// A mask of the cells that get a vertex.
    pub cells: u64,
    /// Masks of the edges along x, y and z that get a quad.
    pub edges: [u64; 3],
}

/// A summary of a row of blocks along x. Each mask has a bit for each block.
#[derive(Clone, Copy)]
struct RowSummary {
    has_ground: u64,
    has_air: u64,
}

impl RowSummary {
    #[inline(always)]
    fn of(signs: &[u64]) -> Self {
        let mut has_ground = 0;
        let mut has_air = 0;
        for (x, &signs) in signs.iter().enumerate() {
            has_ground |= u64::from(signs != NONE) << x;
            has_air |= u64::from(signs != ALL) << x;
        }
        Self { has_ground, has_air }
    }

    /// A bit for each block whose neighbourhood has both ground and air, given the four rows that hold those.
    #[inline]
    fn mixed_neighbourhoods([a, b, c, d]: [Self; 4]) -> u64 {
        let has_ground = a.has_ground | b.has_ground | c.has_ground | d.has_ground;
        let has_air = a.has_air | b.has_air | c.has_air | d.has_air;
        // The shifts bring in the next block along x.
        (has_ground | (has_ground >> 1)) & (has_air | (has_air >> 1))
    }
}

impl Mesher {
    /// Finds the chunk's crossings. It adds to `fringe` each block that has no values, but holds a corner of a cell
    /// that gets a vertex.
    pub fn classify(&mut self, fringe: &mut Vec<usize>) {
        // This uses no packets, but the compiler does better with the instructions that come with them.
        with_lanes!(self.target, _lanes => self.classify_blocks(fringe));
    }

    #[inline(always)]
    fn classify_blocks(&mut self, fringe: &mut Vec<usize>) {
        self.crossings.clear();
        let side = self.blocks.side;
        let tile_count = self.blocks.tile_count();
        // A block at the grid's end stands in for the one after it. No owned edge reaches there.
        let to_next = |along: usize, stride: usize| if along + 1 < side { stride } else { 0 };

        // Most blocks lie far from the surface, and the summaries rule them out a row at a time.
        let mut rows = Vec::with_capacity(self.signs.len() / side);
        for signs in self.signs.chunks_exact(side) {
            rows.push(RowSummary::of(signs));
        }
        for y in 0..=self.blocks.last_with_cells {
            for z in 0..=self.blocks.last_with_cells {
                let row = y * side + z;
                let next_z = to_next(z, 1);
                let next_y = to_next(y, side);
                let rows_around = [rows[row], rows[row + next_z], rows[row + next_y], rows[row + next_y + next_z]];
                for x in set_bits(RowSummary::mixed_neighbourhoods(rows_around) & self.blocks.with_cells_mask()) {
                    let block_strides = [to_next(x, 1), to_next(y, tile_count), to_next(z, side)];
                    self.classify_block([x, y, z], block_strides, fringe);
                }
            }
        }
    }

    /// `block_strides` lead from this block's number to that of the next block along x, y and z.
    #[inline(always)]
    fn classify_block(&mut self, position: [usize; 3], block_strides: [usize; 3], fringe: &mut Vec<usize>) {
        // Read the signs of the neighbourhood.
        let block = self.blocks.index_inside(position);
        let mut neighbourhood = [block; 8];
        let mut corner_signs = [NONE; 8];
        for corner in 0..8 {
            for (axis, stride) in block_strides.into_iter().enumerate() {
                neighbourhood[corner] += usize::from(is_far(corner, axis)) * stride;
            }
            corner_signs[corner] = self.signs[neighbourhood[corner]];
        }

        // Shift them into line, one axis at a time. After that, each mask has the sign at one corner of every cell.
        for (axis, stride) in CORNER_STRIDES.into_iter().enumerate() {
            for corner in 0..8 {
                if is_far(corner, axis) {
                    corner_signs[corner] = successors(corner_signs[corner - stride], corner_signs[corner], axis);
                }
            }
        }

        // An edge is crossed where its ends' signs differ. A cell gets a vertex if an owned edge of it is crossed.
        let class = block_class(position, self.blocks.last_with_cells);
        let mut edges = self.owned_edges[class];
        let mut cells = NONE;
        for (owned, CellEdge { axis, corner }) in edges.iter_mut().zip(CELL_EDGES) {
            *owned &= corner_signs[corner] ^ corner_signs[corner + CORNER_STRIDES[axis]];
            cells |= *owned;
        }
        if cells == NONE {
            return;
        }
        // Four cells share each edge. Its quad is made by the one that has the edge at corner 0.
        let [along_x, along_y, along_z, ..] = edges;
        self.crossings.push(Crossings { block, cells, edges: [along_x, along_y, along_z] });

        // List the blocks that those cells reach into.
        let may_have_coarser_cells = self.seams.coarser != 0 && class != INNER_CLASS;
        for (corner, neighbour) in neighbourhood.into_iter().enumerate() {
            let mut reaching = cells;
            for axis in 0..3 {
                if is_far(corner, axis) {
                    reaching &= cells_reaching_next_block(axis, may_have_coarser_cells);
                }
            }
            // One branch on both conditions is easier to predict than a branch on each.
            if !self.is_evaluated[neighbour] & (reaching != NONE) {
                self.is_evaluated[neighbour] = true;
                fringe.push(neighbour);
            }
        }
    }
}

/// A mask of the cells that need samples from the next block along an axis.
///
/// Those are the cells of the last plane. A coarser neighbour's cell is two samples deep, so it adds the plane before.
#[inline(always)]
fn cells_reaching_next_block(axis: usize, may_have_coarser_cells: bool) -> u64 {
    let last_plane = plane(axis, BLOCK_SIDE - 1);
    if may_have_coarser_cells { last_plane | plane(axis, BLOCK_SIDE - 2) } else { last_plane }
}
