//! Closes the seam between a chunk and a coarser neighbour.
//!
//! A quad on the chunk's border joins cells that lie in the neighbour. If that is coarser, the quad must use the vertex
//! of the neighbour's large cell, or the meshes would not meet. The chunk has the same samples, so it computes that
//! vertex itself.
//!
//! The surface may cross a small cell though the eight corners of the large cell all have one sign. The large cell then
//! has no vertex, and the first of its *octants* that the surface crosses stands in for it.

use super::Mesher;
use super::cell::{COARSER_CELL_SIDE, Cell, OWN_CELL_SIDE, corner_index_offsets, corner_offset};
use crate::constants::{BLOCK_SIDE, MARGIN};
use glam::IVec3;

/// Vertices that must be replaced with the vertices of other cells, all of one size.
pub struct Replacements {
    /// The side of those cells, in this chunk's voxels.
    pub cell_side: usize,
    /// The indices of the vertices to replace.
    pub vertices: Vec<usize>,
    /// For each of them, the cell whose vertex it takes.
    pub cells: Vec<Cell>,
}

impl Replacements {
    fn new(cell_side: usize) -> Self {
        Self { cell_side, vertices: Vec::new(), cells: Vec::new() }
    }

    fn push(&mut self, vertex: usize, cell: Cell) {
        self.vertices.push(vertex);
        self.cells.push(cell);
    }
}

impl Mesher {
    /// For the listed cells that lie in a coarser neighbour, finds the octants and the large cells that replace them.
    pub(super) fn replacements_in_coarser_neighbours(&self) -> [Replacements; 2] {
        let chunk_cells = (self.blocks.last_with_cells * BLOCK_SIDE) as i32;
        let own_corners = corner_index_offsets(self.blocks, OWN_CELL_SIDE);
        let coarser_corners = corner_index_offsets(self.blocks, COARSER_CELL_SIDE);
        let cell_at = |position: IVec3| Cell::new(position.as_usizevec3().to_array(), self.blocks);

        let mut by_octant = Replacements::new(OWN_CELL_SIDE);
        let mut by_large_cell = Replacements::new(COARSER_CELL_SIDE);
        for (vertex, cell) in self.cells.iter().enumerate() {
            let position = cell.position();
            if !self.seams.is_coarser(position - MARGIN as i32, chunk_cells) {
                continue;
            }
            // The margin is even, so the large cells start at even positions.
            let large_position = position & !1;
            let large_cell = cell_at(large_position);
            if self.is_crossed(large_cell, &coarser_corners) {
                by_large_cell.push(vertex, large_cell);
                continue;
            }
            let mut octants = (0..8).map(|corner| cell_at(large_position + corner_offset(corner)));
            if let Some(octant) = octants.find(|&octant| self.is_crossed(octant, &own_corners)) {
                by_octant.push(vertex, octant);
            }
        }
        [by_octant, by_large_cell]
    }

    /// Whether some of a cell's corners, but not all, are in the ground. `corners` are its [`corner_index_offsets`].
    fn is_crossed(&self, cell: Cell, corners: &[usize; 8]) -> bool {
        let in_ground = corners.iter().filter(|&&offset| self.densities[cell.sample as usize + offset] < 0.0).count();
        0 < in_ground && in_ground < corners.len()
    }
}
