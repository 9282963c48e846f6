//! Which of a chunk's voxels are solid, and of what.

use super::{BlockGrid, Mesher};
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::edit::Overlay;
use crate::simd::{PACKET_LANES, set_bits};
use glam::IVec3;

const SIDE: usize = 32;
const COUNT: usize = SIDE.pow(3);

/// A flag for each material.
pub type MaterialSet = [bool; 256];

/// Of a chunk of 32 cells. They are counted by x, then z, then y.
pub struct Voxels {
    /// A bit for each that is solid and of a marked material. It is small, so that many chunks' fit a core's cache.
    marks: Box<[u64; COUNT / 64]>,
    solid: Box<[u64; COUNT / 64]>,
    materials: Box<[u8; COUNT]>,
    marked: Box<MaterialSet>,
}

impl Mesher {
    /// Every block must have been stored.
    pub fn voxels(&self, marked: MaterialSet) -> Voxels {
        let [marks, solid] = [(); 2].map(|()| bytemuck::zeroed_box());
        let mut voxels = Voxels { marks, solid, materials: bytemuck::zeroed_box(), marked: marked.into() };
        for (place, &ground) in (0..).map(|block| self.blocks.position(block)).zip(&self.signs) {
            let mut materials = [0.0; BLOCK_SIDE * PACKET_LANES];
            if let Some(field) = self.materials() {
                materials.iter_mut().zip(self.blocks.samples_of(place)).for_each(|(to, from)| *to = field[from]);
            }
            voxels.set_block(place, ground, &materials);
        }
        voxels
    }
}

/// The bits of a block that lie in the chunk, and their voxels.
fn voxels_of(place: [usize; 3]) -> impl Iterator<Item = (usize, usize)> {
    let first = IVec3::from(place.map(|along| (BLOCK_SIDE * along) as i32)) - MARGIN as i32;
    let within = move |bit| {
        Some(first + BlockGrid::step_to(bit)).filter(|at| at.min_element() >= 0 && at.max_element() < SIDE as i32)
    };
    set_bits(!0).filter_map(move |bit| Some((bit, Voxels::index(within(bit)?))))
}

impl Voxels {
    #[inline]
    pub fn index(at: IVec3) -> usize {
        at.x as usize + SIDE * (at.z as usize + SIDE * at.y as usize)
    }

    #[inline]
    pub fn position(index: usize) -> IVec3 {
        IVec3::new((index % SIDE) as i32, (index / SIDE / SIDE) as i32, (index / SIDE % SIDE) as i32)
    }

    /// 1 or 0.
    #[inline]
    pub fn mark(&self, index: usize) -> u64 {
        self.marks[index % COUNT / 64] >> (index % 64) & 1
    }

    #[inline]
    pub fn material(&self, index: usize) -> u8 {
        self.materials[index % COUNT]
    }

    fn set_block(&mut self, place: [usize; 3], ground: u64, materials: &[f32; BLOCK_SIDE * PACKET_LANES]) {
        for (bit, index) in voxels_of(place) {
            let (is_solid, material) = (ground >> bit & 1 == 1, materials[bit] as u8);
            self.materials[index] = material;
            for (bits, flag) in
                [(&mut self.solid, is_solid), (&mut self.marks, is_solid && self.marked[usize::from(material)])]
            {
                bits[index / 64] = bits[index / 64] & !(1 << (index % 64)) | u64::from(flag) << (index % 64);
            }
        }
    }

    pub fn edit(&mut self, overlay: &Overlay) {
        for (place, page) in overlay.pages() {
            let (mut ground, mut materials) = (0, [0.0; BLOCK_SIDE * PACKET_LANES]);
            for (bit, index) in voxels_of(place) {
                ground |= (self.solid[index / 64] >> (index % 64) & 1) << bit;
                materials[bit] = self.materials[index].into();
            }
            page.paint(0, &mut materials);
            self.set_block(place, page.signs(ground), &materials);
        }
    }
}
