//! Lays a world's edits over the graph's samples.

use super::Mesher;
use crate::constants::BLOCK_SIDE;
use crate::edit::Overlay;

impl Mesher {
    /// An edit's signs do not depend on the graph's values, so this serves blocks that have none too.
    pub fn edit_signs(&mut self, overlay: &Overlay) {
        for (block, page) in overlay.pages().filter_map(|(place, page)| Some((self.blocks.index(place)?, page))) {
            self.signs[block] = page.signs(self.signs[block]);
        }
    }

    /// Once the fringe has been stored.
    pub fn edit_values(&mut self, overlay: &Overlay) {
        self.edit_signs(overlay);
        let (has_coarser, [densities, materials, for_coarser]) = (self.seams.coarser != 0, &mut self.fields);
        if self.fields_in_use == 1 {
            materials.clear();
            materials.resize(densities.len(), 0.0);
        }
        if has_coarser {
            for_coarser.clone_from(densities);
        }
        self.fields_in_use = 2 + usize::from(has_coarser);
        for (place, page) in overlay.pages() {
            if self.blocks.index(place).is_some_and(|block| self.is_evaluated[block]) {
                for (bit, row) in self.blocks.samples_of(place).enumerate().step_by(BLOCK_SIDE) {
                    page.clamp(bit, false, &mut densities[row..][..BLOCK_SIDE]);
                    page.paint(bit, &mut materials[row..][..BLOCK_SIDE]);
                    if has_coarser {
                        page.clamp(bit, true, &mut for_coarser[row..][..BLOCK_SIDE]);
                    }
                }
            }
        }
    }
}
