//! Computes the vertices of a list of cells, with one cell in each lane of a packet. `vertex.rs` has the geometry.

use super::Mesher;
use super::cell::{COARSER_CELL_SIDE, Cell, OWN_CELL_SIDE, corner_index_offsets};
use super::vertex::{CellVertex, vertex_in_cell};
use crate::constants::MARGIN;
use crate::mesh::Vertex;
use crate::simd::*;

/// Loading a packet waits until the stores to its lanes have finished. Gathering several first hides that wait.
const PACKETS_GATHERED_TOGETHER: usize = 8;

impl Mesher {
    /// The vertex of each cell. `side` is the side of the cells, in this chunk's voxels.
    pub(super) fn vertices(&self, cells: &[Cell], side: usize) -> Vec<Vertex> {
        with_lanes!(self.target, l => self.vertices_in_packets(l, cells, side))
    }

    /// The kernel of [`Mesher::vertices`].
    #[inline(always)]
    fn vertices_in_packets<L: Lanes>(&self, l: L, cells: &[Cell], side: usize) -> Vec<Vertex> {
        let mut vertices = Vec::with_capacity(cells.len());
        let corner_offsets = corner_index_offsets(self.blocks, side);
        let is_coarser = side == COARSER_CELL_SIDE && self.has_coarser_densities;
        let densities = if is_coarser { &self.coarser_densities } else { &self.densities };

        let mut gathered = [GatheredCells::new(); PACKETS_GATHERED_TOGETHER];
        for group in cells.chunks(PACKETS_GATHERED_TOGETHER * PACKET_LANES) {
            for (cells, gathered) in group.chunks(PACKET_LANES).zip(&mut gathered) {
                gathered.gather(cells, densities, corner_offsets, side);
            }
            for (cells, gathered) in group.chunks(PACKET_LANES).zip(&gathered) {
                let first_vertex = vertices.len();
                let corners = gathered.corners(l);
                push_vertices(l, corners, &gathered.packed_positions, side, cells.len(), &mut vertices);
                if let Some(materials) = self.materials() {
                    let deepest = deepest_corner_offset(l, corners, corner_offsets);
                    let new_vertices = &mut vertices[first_vertex..];
                    for ((vertex, cell), offset) in new_vertices.iter_mut().zip(cells).zip(deepest.as_slice()) {
                        vertex.material = materials[(cell.sample + offset) as usize] as u32;
                    }
                }
            }
        }
        vertices
    }
}

/// What the vertices of a packet of cells are computed from.
#[derive(Clone, Copy)]
struct GatheredCells {
    /// Each of the four edges along x has the densities at its two ends side by side, cell by cell.
    edge_ends: [[Packet; 2]; 4],
    packed_positions: Packet,
}

impl GatheredCells {
    #[inline(always)]
    fn new() -> Self {
        Self { edge_ends: [[Packet::splat(1.0); 2]; 4], packed_positions: Packet::default() }
    }

    /// Puts each cell into its lane. Any other lanes keep what they had, and their results are dropped.
    #[inline(always)]
    fn gather(&mut self, cells: &[Cell], densities: &[f32], corner_offsets: [usize; 8], side: usize) {
        let [.., last_corner_offset] = corner_offsets;
        for (lane, cell) in (0..PACKET_LANES).zip(cells) {
            let around = &densities[cell.sample as usize..][..=last_corner_offset];
            for (edge, ends) in self.edge_ends.iter_mut().enumerate() {
                let pair = &mut bytemuck::cast_mut::<_, [[f32; 2]; PACKET_LANES]>(ends)[lane];
                let start = corner_offsets[2 * edge];
                if side == OWN_CELL_SIDE {
                    pair.copy_from_slice(&around[start..start + 2]);
                } else {
                    *pair = [around[start], around[start + side]];
                }
            }
            self.packed_positions.0[lane] = f32::from_bits(cell.packed_position);
        }
    }

    /// The density at each corner of the cells.
    #[inline(always)]
    fn corners<L: Lanes>(&self, l: L) -> [Floats<L>; 8] {
        let mut corners = [l.splat(0.0); 8];
        for (edge, [first_half, second_half]) in self.edge_ends.iter().enumerate() {
            (corners[2 * edge], corners[2 * edge + 1]) = l.load(first_half).deinterleave(l.load(second_half));
        }
        corners
    }
}

/// Appends the vertices of the first `count` lanes, in voxels from the chunk's origin. They have no material yet.
#[inline(always)]
fn push_vertices<L: Lanes>(
    l: L,
    corners: [Floats<L>; 8],
    packed_positions: &Packet,
    side: usize,
    count: usize,
    vertices: &mut Vec<Vertex>,
) {
    let CellVertex { offset, normal } = vertex_in_cell(l, corners);
    let mut position = offset;
    for (axis, along) in position.iter_mut().enumerate() {
        let shift = Cell::AXIS_BITS * axis as u32;
        let from_margin = (l.load(packed_positions).to_bits() >> shift) & Cell::AXIS_MASK;
        let cell_start = l.to_float(from_margin) - MARGIN as f32;
        *along = cell_start + *along * side as f32;
    }

    // Scatter each lane into its vertex.
    let starts = transpose(l, [position[0], position[1], position[2], normal[0]]);
    let ends = transpose(l, [normal[1], normal[2], l.splat(0.0), l.splat(0.0)]);
    vertices.extend(starts.iter().zip(&ends).take(count).map(|(start, end)| Vertex {
        position: [start[0], start[1], start[2]],
        normal: [start[3], end[0], end[1]],
        material: 0,
    }));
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
