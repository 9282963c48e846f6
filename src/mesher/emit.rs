//! Writes a chunk's vertices and quads. `shaders/chunks/emit.wgsl` is the twin, and must give the same order.
//!
//! Both go block by block. Within a block, vertices are in the order of their cells' bits. Quads are in the order of
//! their edges' axes, and then of their bits.

use super::Mesher;
use super::blocks::{BLOCK_SAMPLES, BlockGrid};
use super::cell::{Cell, OWN_CELL_SIDE};
use super::classify::Crossings;
use super::masks::is_set;
use crate::constants::{BLOCK_SIDE, MAX_U16_VERTICES};
use crate::mesh::{Indices, Mesh};
use crate::simd::{set_bits, with_lanes};

/// For each bit of a block, the offset of its cell from the block's first.
type CellOffsets = [Cell; BLOCK_SAMPLES];

impl Mesher {
    /// The mesh of the classified chunk, or `None` if it has no triangles. The fringe must have been stored.
    pub fn emit(&mut self) -> Option<Mesh> {
        if self.crossings.is_empty() {
            return None;
        }
        // This uses no vectors. It wants the bit-counting instructions that come with a vector instruction set.
        let indices = with_lanes!(self.target, _lanes => self.list_cells_and_quads());
        let mut vertices = self.vertices(&self.cells, OWN_CELL_SIDE);

        if self.seams.coarser != 0 {
            for replacements in self.replacements_in_coarser_neighbours() {
                let new_vertices = self.vertices(&replacements.cells, replacements.cell_side);
                for (index, vertex) in replacements.vertices.into_iter().zip(new_vertices) {
                    vertices[index] = vertex;
                }
            }
        }
        Some(Mesh::new(vertices, indices))
    }

    /// Numbers the cells that get a vertex, and returns the triangles that join them.
    #[inline(always)]
    fn list_cells_and_quads(&mut self) -> Indices {
        let blocks = self.blocks;
        let cell_offsets: CellOffsets =
            std::array::from_fn(|bit| Cell::new(BlockGrid::offset_of_bit(bit).as_usizevec3().to_array(), blocks));

        self.cells.clear();
        for crossings in &self.crossings {
            let [x, y, z] = self.block_position(crossings.block);
            let first_cell = Cell::new([BLOCK_SIDE * x, BLOCK_SIDE * y, BLOCK_SIDE * z], blocks);
            for bit in set_bits(crossings.cells) {
                self.cells.push(first_cell.offset_by(cell_offsets[bit]));
            }
        }
        for (vertex, cell) in self.cells.iter().enumerate() {
            self.vertex_of_cell[cell.sample as usize] = vertex as u32;
        }

        if self.cells.len() <= MAX_U16_VERTICES {
            Indices::U16(self.quads(&cell_offsets, |vertex| vertex as u16))
        } else {
            Indices::U32(self.quads(&cell_offsets, |vertex| vertex))
        }
    }

    /// The indices of two triangles for each crossed edge.
    ///
    /// With u and v as the other two axes, these are the four cells around an edge. The edge points at the reader, and
    /// `own` is the cell whose lowest corner is the edge's lower end.
    ///
    /// ```text
    /// v
    /// ^   own - u       |  own
    /// |   --------------o----------
    /// |   own - u - v   |  own - v
    /// +---> u
    /// ```
    #[inline(always)]
    fn quads<I: Copy>(&self, cell_offsets: &CellOffsets, to_index: impl Fn(u32) -> I) -> Vec<I> {
        let mut quad_count = 0;
        for Crossings { edges: [x, y, z], .. } in &self.crossings {
            quad_count += (x.count_ones() + y.count_ones() + z.count_ones()) as usize;
        }
        let mut quads = Vec::with_capacity(quad_count);
        let strides = self.blocks.strides();
        let vertex_of_cell = &self.vertex_of_cell[..];

        for crossings in &self.crossings {
            let first_sample = self.blocks.first_sample(self.block_position(crossings.block));
            let signs = self.signs[crossings.block];
            for (axis, edges) in crossings.edges.into_iter().enumerate() {
                let u = strides[(axis + 1) % 3];
                let v = strides[(axis + 2) % 3];
                for bit in set_bits(edges) {
                    // The quad faces away from the end that is in the ground, which decides its winding.
                    let to_second = std::hint::select_unpredictable(is_set(signs, bit), u, v);
                    let to_fourth = u + v - to_second;
                    let sample = first_sample + cell_offsets[bit].sample as usize;
                    let own = to_index(vertex_of_cell[sample]);
                    let opposite = to_index(vertex_of_cell[sample - (u + v)]);
                    let second = to_index(vertex_of_cell[sample - to_second]);
                    let fourth = to_index(vertex_of_cell[sample - to_fourth]);
                    quads.push([own, second, opposite, own, opposite, fourth]);
                }
            }
        }
        quads.into_flattened()
    }
}
