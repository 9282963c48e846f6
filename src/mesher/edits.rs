//! Lays a world's edits over the graph's samples.
//!
//! An *overlay* holds what all the edits come to at each sample: a clamp on the density, and perhaps a material. It has
//! a *page* for each block that an edit has touched.

use super::Mesher;
use crate::constants::BLOCK_SIDE;
use crate::edit::Overlay;

impl Mesher {
    /// Applies the edits to the signs. That needs only the graph's signs, so it also serves blocks without values.
    pub fn edit_signs(&mut self, overlay: &Overlay) {
        for (position, page) in overlay.pages() {
            if let Some(block) = self.blocks.index(position) {
                self.signs[block] = page.signs(self.signs[block]);
            }
        }
    }

    /// Applies the edits to the densities and the materials. The fringe must have been stored.
    pub fn edit_values(&mut self, overlay: &Overlay) {
        // Storing the fringe has put the graph's own signs back in those blocks.
        self.edit_signs(overlay);

        // An edit may paint, even if the graph has no materials.
        if !self.has_materials {
            self.materials.clear();
            self.materials.resize(self.densities.len(), 0.0);
            self.has_materials = true;
        }
        // An edit reaches two voxels of the level being meshed, so a coarser neighbour sees other densities.
        let has_coarser_neighbour = self.seams.coarser != 0;
        if has_coarser_neighbour {
            self.coarser_densities.clone_from(&self.densities);
        }
        self.has_coarser_densities = has_coarser_neighbour;

        for (position, page) in overlay.pages() {
            let has_values = self.blocks.index(position).is_some_and(|block| self.is_evaluated[block]);
            if !has_values {
                continue;
            }
            // Each row of four samples along x is contiguous, both in the page and here.
            for (bit, row_start) in self.blocks.samples_of(position).enumerate().step_by(BLOCK_SIDE) {
                page.clamp(bit, &mut self.densities[row_start..][..BLOCK_SIDE]);
                page.paint(bit, &mut self.materials[row_start..][..BLOCK_SIDE]);
                if has_coarser_neighbour {
                    page.clamp_for_coarser(bit, &mut self.coarser_densities[row_start..][..BLOCK_SIDE]);
                }
            }
        }
    }
}
