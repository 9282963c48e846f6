//! Writes a chunk's vertices and quads. `shaders/chunks/emit.wgsl` is the twin, and must give the same order.
//!
//! Both go block by block. Within a block, vertices are in the order of their cells' bits. Quads are in the order of
//! their edges' axes, and then of their bits.

use super::Mesher;
use super::blocks::{BLOCK_SAMPLES, BlockGrid};
use super::cell::{COARSER_CELL_SIDE, Cell, OWN_CELL_SIDE, corner_index_offsets};
use super::classify::Crossings;
use super::masks::is_set;
use super::vertex::{CellVertex, vertex_in_cell};
use crate::constants::{BLOCK_SIDE, MARGIN, MAX_U16_VERTICES};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::simd::*;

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

    /// The vertex of each cell. `side` is the side of the cells, in this chunk's voxels.
    fn vertices(&self, cells: &[Cell], side: usize) -> Vec<Vertex> {
        with_lanes!(self.target, l => self.vertices_in_packets(l, cells, side))
    }

    /// The kernel of [`Mesher::vertices`], with one cell in each lane.
    #[inline(always)]
    fn vertices_in_packets<L: Lanes>(&self, l: L, cells: &[Cell], side: usize) -> Vec<Vertex> {
        let mut vertices = Vec::with_capacity(cells.len());
        let corner_offsets = corner_index_offsets(self.blocks, side);
        let [.., last_corner_offset] = corner_offsets;
        let is_coarser = side == COARSER_CELL_SIDE && self.has_coarser_densities;
        let densities = if is_coarser { &self.coarser_densities } else { &self.densities };

        // Each of the four edges along x has its two ends side by side, cell by cell. In a last packet that is not full,
        // the other lanes keep what they had, and their results are dropped.
        let mut edge_ends = [[Packet::splat(1.0); 2]; 4];
        let mut packed_positions = Packet::default();
        for cells in cells.chunks(PACKET_LANES) {
            // Gather each cell into its lane.
            for (lane, cell) in (0..PACKET_LANES).zip(cells) {
                let around = &densities[cell.sample as usize..][..=last_corner_offset];
                for (edge, ends) in edge_ends.iter_mut().enumerate() {
                    let pair = &mut bytemuck::cast_mut::<_, [[f32; 2]; PACKET_LANES]>(ends)[lane];
                    let start = corner_offsets[2 * edge];
                    if side == OWN_CELL_SIDE {
                        pair.copy_from_slice(&around[start..start + 2]);
                    } else {
                        *pair = [around[start], around[start + side]];
                    }
                }
                packed_positions.0[lane] = f32::from_bits(cell.packed_position);
            }
            let mut corners = [l.splat(0.0); 8];
            for (edge, [first_half, second_half]) in edge_ends.iter().enumerate() {
                (corners[2 * edge], corners[2 * edge + 1]) = l.load(first_half).deinterleave(l.load(second_half));
            }

            // Compute the vertices, in voxels from the chunk's origin.
            let CellVertex { offset, normal } = vertex_in_cell(l, corners);
            let mut position = offset;
            for (axis, along) in position.iter_mut().enumerate() {
                let shift = Cell::AXIS_BITS * axis as u32;
                let from_margin = (l.load(&packed_positions).to_bits() >> shift) & Cell::AXIS_MASK;
                let cell_start = l.to_float(from_margin) - MARGIN as f32;
                *along = cell_start + *along * side as f32;
            }

            // Scatter each lane into its vertex.
            let first_vertex = vertices.len();
            let starts = transpose(l, [position[0], position[1], position[2], normal[0]]);
            let ends = transpose(l, [normal[1], normal[2], l.splat(0.0), l.splat(0.0)]);
            vertices.extend(starts.iter().zip(&ends).take(cells.len()).map(|(start, end)| Vertex {
                position: [start[0], start[1], start[2]],
                normal: [start[3], end[0], end[1]],
                material: 0,
            }));
            if let Some(materials) = self.materials() {
                let deepest = deepest_corner_offset(l, corners, corner_offsets);
                for ((vertex, cell), offset) in vertices[first_vertex..].iter_mut().zip(cells).zip(deepest.as_slice()) {
                    vertex.material = materials[(cell.sample + offset) as usize] as u32;
                }
            }
        }
        vertices
    }
}

/// Each lane's value in four packets.
#[inline(always)]
fn transpose<L: Lanes>(l: L, [a, b, c, d]: [Floats<L>; 4]) -> [[f32; 4]; PACKET_LANES] {
    let (first_ac, second_ac) = a.interleave(c);
    let (first_bd, second_bd) = b.interleave(d);
    let (first, second) = first_ac.interleave(first_bd);
    let (third, fourth) = second_ac.interleave(second_bd);
    bytemuck::cast([l.packet(first), l.packet(second), l.packet(third), l.packet(fourth)])
}

/// The index offset of the corner with the lowest density, or of the first such. A vertex takes that corner's material.
#[inline(always)]
fn deepest_corner_offset<L: Lanes>(l: L, densities: [Floats<L>; 8], corner_offsets: [usize; 8]) -> Words<L> {
    let mut min_density = densities[0];
    let mut deepest = l.splat_word(0);
    for (density, offset) in densities.into_iter().zip(corner_offsets) {
        deepest = density.simd_lt(min_density).select(l.splat_word(offset as u32), deepest);
        min_density = min_density.min(density);
    }
    deepest
}
