//! Lays a world's edits over a box of voxels. They are applied as meshing applies them, so that both agree to the bit.
//!
//! A chunk's baked edits come in *pages*, each for a *block* of 4x4x4 voxels. The box is cut into horizontal *slabs*,
//! one block thick, which threads can edit side by side.

use super::{Generator, Volume};
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::edit::{Edits, Page, Replay};
use crate::error::Result;
use crate::grid::{ChunkKey, ChunkLayout, indices_between};
use glam::IVec3;
use rayon::prelude::*;

const SIDE: i32 = BLOCK_SIDE as i32;
/// Fewer voxels than this are edited on the caller's thread.
const MIN_PARALLEL_VOXELS: usize = 4096;

/// A chunk that has edits.
struct EditedChunk {
    /// Its lowest voxel, and one past its highest.
    corners: [IVec3; 2],
    replay: Replay,
}

/// Some layers of a volume.
struct Slab<'a> {
    /// Its lowest voxel, and one past its highest.
    corners: [IVec3; 2],
    densities: &'a mut [f32],
    materials: &'a mut [u8],
}

impl Generator {
    /// Applies edits to the graph's voxels.
    pub(crate) fn edit_volume(&self, edits: &Edits, volume: &mut Volume) -> Result<()> {
        if volume.values.is_empty() {
            return Ok(());
        }
        let layout = ChunkLayout { voxel: edits.voxel, ..ChunkLayout::default() };
        let cells = IVec3::splat(layout.cells as i32);
        let last = volume.first + volume.size.as_ivec3() - 1;
        let mut chunks = Vec::new();
        for index in indices_between([volume.first.div_euclid(cells), last.div_euclid(cells) + 1]) {
            if let Some(replay) = edits.replay(&ChunkKey::new(0, index), layout)? {
                chunks.push(EditedChunk { corners: [index * cells, (index + 1) * cells], replay });
            }
        }

        let is_small = chunks.is_empty() || volume.values.len() < MIN_PARALLEL_VOXELS;
        let slabs = Slab::all_of(volume);
        let edit_slab = |mut slab: Slab| {
            for chunk in &chunks {
                slab.edit(chunk);
            }
        };
        if is_small {
            slabs.into_iter().for_each(edit_slab);
        } else {
            self.in_thread_pool(|| slabs.into_par_iter().for_each(edit_slab));
        }
        Ok(())
    }
}

impl<'a> Slab<'a> {
    fn all_of(volume: &'a mut Volume) -> Vec<Self> {
        let end = volume.first + volume.size.as_ivec3();
        let layer_voxels = volume.size.x as usize * volume.size.z as usize;
        let mut densities = &mut volume.values[..];
        let mut materials = &mut volume.materials[..];
        let mut slabs = Vec::new();
        let mut bottom = volume.first.y;
        while bottom < end.y {
            let top = end.y.min(bottom + SIDE - (bottom + MARGIN as i32).rem_euclid(SIDE));
            let voxels = (top - bottom) as usize * layer_voxels;
            let (own_densities, own_materials);
            (own_densities, densities) = densities.split_at_mut(voxels);
            (own_materials, materials) = materials.split_at_mut(voxels);
            let corners = [volume.first.with_y(bottom), end.with_y(top)];
            slabs.push(Self { corners, densities: own_densities, materials: own_materials });
            bottom = top;
        }
        slabs
    }

    /// Edits the voxels that lie in one chunk.
    fn edit(&mut self, EditedChunk { corners, replay }: &EditedChunk) {
        let first = self.corners[0].max(corners[0]);
        let end = self.corners[1].min(corners[1]);
        if first.y >= end.y {
            return;
        }
        let first_stored = corners[0] - MARGIN as i32;
        let block_of = |voxel: IVec3| (voxel - first_stored) / SIDE;
        let blocks = [block_of(first), block_of(end - 1) + 1];
        indices_between(blocks).for_each(|block| {
            let corner = first_stored + block * SIDE;
            let apply = |page: &Page| self.apply_page(page, corner, [corner.max(first), end.min(corner + SIDE)]);
            replay.baked.with_page(&replay.strokes, block.as_usizevec3().into(), apply);
        });
    }

    /// Edits the voxels of a half-open box, which lies both in the slab and in the page whose lowest voxel is `corner`.
    fn apply_page(&mut self, page: &Page, corner: IVec3, [first, end]: [IVec3; 2]) {
        let size = (end - first).as_usizevec3();
        let in_page = (first - corner).as_usizevec3();
        let in_slab = (first - self.corners[0]).as_usizevec3();
        let slab_size = (self.corners[1] - self.corners[0]).as_usizevec3();
        let is_painted = page.is_painted();
        for y in 0..size.y {
            for z in 0..size.z {
                let first_bit = in_page.x + BLOCK_SIDE * (in_page.z + z + BLOCK_SIDE * (in_page.y + y));
                let start = in_slab.x + slab_size.x * (in_slab.z + z + slab_size.z * (in_slab.y + y));
                // A whole row has a constant length, and so is one vector.
                if size.x == BLOCK_SIDE {
                    page.clamp(first_bit, &mut self.densities[start..][..BLOCK_SIDE]);
                } else {
                    page.clamp(first_bit, &mut self.densities[start..][..size.x]);
                }
                if is_painted {
                    for (bit, material) in (first_bit..).zip(&mut self.materials[start..][..size.x]) {
                        *material = page.material(bit).unwrap_or(*material);
                    }
                }
            }
        }
    }
}
