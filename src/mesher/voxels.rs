//! Which of a chunk's voxels are solid, and of what material. A world's random ticks look voxels up here.
//!
//! The caller *marks* the materials that it cares about. A voxel has a mark if it is solid and of such a material.

use super::Mesher;
use super::blocks::{BLOCK_SAMPLES, BlockGrid};
use super::masks::{NONE, is_set};
use crate::constants::MARGIN;
use crate::edit::Overlay;
use glam::IVec3;

/// The voxels along a chunk's side.
const SIDE: usize = 32;
const VOXEL_COUNT: usize = SIDE.pow(3);
const WORD_BITS: usize = u64::BITS as usize;

/// A flag for each material.
pub type MaterialSet = [bool; 256];

/// A bit for each voxel.
type VoxelBits = [u64; VOXEL_COUNT / WORD_BITS];

/// The voxels of a chunk of 32 cells a side. In their indices x varies fastest, then z, then y.
pub struct Voxels {
    /// The voxels that have a mark. This is small, so that the marks of many chunks fit a core's cache.
    marks: Box<VoxelBits>,
    solid: Box<VoxelBits>,
    materials: Box<[u8; VOXEL_COUNT]>,
    marked_materials: Box<MaterialSet>,
}

impl Mesher {
    /// The chunk's voxels. Every block must have been stored.
    pub fn voxels(&self, marked: MaterialSet) -> Voxels {
        let mut voxels = Voxels {
            marks: bytemuck::zeroed_box(),
            solid: bytemuck::zeroed_box(),
            materials: bytemuck::zeroed_box(),
            marked_materials: marked.into(),
        };
        for (block, &signs) in self.signs.iter().enumerate() {
            let position = self.block_position(block);
            let mut block_materials = [0.0; BLOCK_SAMPLES];
            if let Some(materials) = self.materials() {
                for (material, sample) in block_materials.iter_mut().zip(self.blocks.samples_of(position)) {
                    *material = materials[sample];
                }
            }
            voxels.set_block(position, signs, &block_materials);
        }
        voxels
    }
}

impl Voxels {
    /// The index of the voxel at a position relative to the chunk's origin.
    #[inline]
    pub fn index(position: IVec3) -> usize {
        position.x as usize + SIDE * (position.z as usize + SIDE * position.y as usize)
    }

    /// The inverse of [`Voxels::index`].
    #[inline]
    pub fn position(index: usize) -> IVec3 {
        let x = index % SIDE;
        let y = index / SIDE / SIDE;
        let z = index / SIDE % SIDE;
        IVec3::new(x as i32, y as i32, z as i32)
    }

    /// 1 if a voxel has a mark, and otherwise 0. It is a number so that the caller can build a mask without branching.
    #[inline]
    pub fn mark(&self, index: usize) -> u64 {
        // The remainder stands in for a bounds check.
        get_bit(&self.marks, index % VOXEL_COUNT)
    }

    #[inline]
    pub fn material(&self, index: usize) -> u8 {
        self.materials[index % VOXEL_COUNT]
    }

    /// Applies edits, and updates the marks.
    pub fn edit(&mut self, overlay: &Overlay) {
        for (position, page) in overlay.pages() {
            let mut signs = NONE;
            let mut materials = [0.0; BLOCK_SAMPLES];
            for (bit, index) in voxels_in_block(position) {
                signs |= get_bit(&self.solid, index) << bit;
                materials[bit] = self.materials[index].into();
            }
            page.paint(0, &mut materials);
            self.set_block(position, page.signs(signs), &materials);
        }
    }

    /// Sets the voxels of one block. `signs` has a bit for each that is solid.
    fn set_block(&mut self, position: [usize; 3], signs: u64, materials: &[f32; BLOCK_SAMPLES]) {
        for (bit, index) in voxels_in_block(position) {
            let is_solid = is_set(signs, bit);
            let material = materials[bit] as u8;
            self.materials[index] = material;
            set_bit(&mut self.solid, index, is_solid);
            set_bit(&mut self.marks, index, is_solid && self.marked_materials[usize::from(material)]);
        }
    }
}

/// The bit and the voxel's index for each of a block's samples that lies in the chunk, and not in its margin.
fn voxels_in_block(position: [usize; 3]) -> impl Iterator<Item = (usize, usize)> {
    let first = BlockGrid::first_offset(position) - MARGIN as i32;
    (0..BLOCK_SAMPLES).filter_map(move |bit| {
        let voxel = first + BlockGrid::offset_of_bit(bit);
        let is_in_chunk = voxel.min_element() >= 0 && voxel.max_element() < SIDE as i32;
        is_in_chunk.then(|| (bit, Voxels::index(voxel)))
    })
}

#[inline]
fn get_bit(bits: &VoxelBits, index: usize) -> u64 {
    (bits[index / WORD_BITS] >> (index % WORD_BITS)) & 1
}

#[inline]
fn set_bit(bits: &mut VoxelBits, index: usize, value: bool) {
    let word = &mut bits[index / WORD_BITS];
    let shift = index % WORD_BITS;
    *word = (*word & !(1 << shift)) | (u64::from(value) << shift);
}
