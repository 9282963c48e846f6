//! Lays a world's edits over the graph's samples.

use super::Mesher;
use crate::constants::{BLOCK, MARGIN};
use crate::edit::Overlay;
use crate::simd::PACKET;
use glam::IVec3;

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
                for (bit, sample) in self.blocks.samples_of(place).enumerate() {
                    densities[sample] = page.density(bit, false, densities[sample]);
                    materials[sample] = page.material(bit, materials[sample]);
                    if has_coarser {
                        for_coarser[sample] = page.density(bit, true, for_coarser[sample]);
                    }
                }
            }
        }
    }

    /// Every block that holds ground must have been stored.
    pub fn voxels(&self) -> Voxels {
        let block = |(block, &ground): (usize, &u64)| {
            let mut materials = [0; BLOCK * PACKET];
            if let (Some(field), true) = (self.materials(), self.is_evaluated[block]) {
                materials
                    .iter_mut()
                    .zip(self.blocks.samples_of(self.place(block)))
                    .for_each(|(to, from)| *to = field[from] as u8);
            }
            (ground, materials)
        };
        Voxels { side: self.blocks.side, blocks: self.signs.iter().enumerate().map(block).collect() }
    }
}

/// Which of a chunk's voxels are solid, and of what.
pub struct Voxels {
    side: usize,
    blocks: Vec<(u64, [u8; BLOCK * PACKET])>,
}

impl Voxels {
    /// The block and the bit of a sample, which is counted from the chunk's first.
    #[inline]
    pub fn locate(sample: IVec3) -> ([usize; 3], usize) {
        let [x, y, z] = (sample + MARGIN as i32).to_array().map(|along| along as usize);
        ([x / BLOCK, y / BLOCK, z / BLOCK], x % BLOCK + BLOCK * (z % BLOCK) + PACKET * (y % BLOCK))
    }

    #[inline]
    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x + self.side * (z + self.side * y)
    }

    /// Its material, if it is solid.
    #[inline]
    pub fn solid(&self, sample: IVec3) -> Option<u8> {
        let (place, bit) = Self::locate(sample);
        let (ground, materials) = &self.blocks[self.index(place)];
        (ground >> bit & 1 == 1).then_some(materials[bit])
    }

    pub fn edit(&mut self, overlay: &Overlay) {
        for (place, page) in overlay.pages() {
            let index = self.index(place);
            let (ground, materials) = &mut self.blocks[index];
            *ground = page.signs(*ground);
            materials
                .iter_mut()
                .enumerate()
                .for_each(|(bit, material)| *material = page.material(bit, f32::from(*material)) as u8);
        }
    }
}
