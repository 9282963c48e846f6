//! Which of a chunk's voxels are solid, and of what.

use super::{Blocks, Mesher};
use crate::constants::{BLOCK, MARGIN};
use crate::edit::Overlay;
use crate::simd::{PACKET, set_bits};
use glam::IVec3;

/// A flag for each material.
pub type Materials = [bool; 256];

pub struct Voxels {
    blocks: Blocks,
    /// Each block's solid samples, and their materials.
    contents: Vec<(u64, [u8; BLOCK * PACKET])>,
    /// The solid samples whose material is a marked one. They are kept apart, so that many chunks' fit a core's cache.
    marks: Vec<u64>,
    marked: Materials,
}

impl Mesher {
    /// Every block must have been stored.
    pub fn voxels(&self, marked: Materials) -> Voxels {
        let block = |(block, &ground): (usize, &u64)| {
            let mut materials = [0; BLOCK * PACKET];
            if let Some(field) = self.materials() {
                materials
                    .iter_mut()
                    .zip(self.blocks.samples_of(self.place(block)))
                    .for_each(|(to, from)| *to = field[from] as u8);
            }
            (ground, materials)
        };
        let contents: Vec<_> = self.signs.iter().enumerate().map(block).collect();
        Voxels {
            blocks: self.blocks,
            marks: contents.iter().map(|block| marks(block, &marked)).collect(),
            contents,
            marked,
        }
    }
}

fn marks((ground, materials): &(u64, [u8; BLOCK * PACKET]), marked: &Materials) -> u64 {
    set_bits(*ground).fold(0, |marks, bit| marks | u64::from(marked[usize::from(materials[bit])]) << bit)
}

impl Voxels {
    /// The block and the bit of a sample, which is counted from the chunk's first.
    #[inline]
    pub fn locate(sample: IVec3) -> ([usize; 3], usize) {
        let [x, y, z] = (sample + MARGIN as i32).to_array().map(|along| along as usize);
        ([x / BLOCK, y / BLOCK, z / BLOCK], x % BLOCK + BLOCK * (z % BLOCK) + PACKET * (y % BLOCK))
    }

    /// A sample's material, if it is solid and that is a marked one.
    #[inline]
    pub fn marked(&self, sample: IVec3) -> Option<u8> {
        let (place, bit) = Self::locate(sample);
        let block = self.blocks.index(place)?;
        (self.marks[block] >> bit & 1 == 1).then(|| self.contents[block].1[bit])
    }

    pub fn edit(&mut self, overlay: &Overlay) {
        for (block, page) in overlay.pages().filter_map(|(place, page)| Some((self.blocks.index(place)?, page))) {
            let (ground, mut materials) = (self.contents[block].0, self.contents[block].1.map(f32::from));
            page.paint(0, &mut materials);
            self.contents[block] = (page.signs(ground), materials.map(|material| material as u8));
            self.marks[block] = marks(&self.contents[block], &self.marked);
        }
    }
}
