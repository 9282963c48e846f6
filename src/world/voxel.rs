//! Reads and sets the voxels of a world.

use super::World;
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::edit::{Edit, Edits, Page, require_in_range};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::generator::Volume;
use crate::grid::{ChunkKey, Region, indices_between};
use crate::sync::lock;
use glam::{IVec3, UVec3};
use rayon::prelude::*;
use std::sync::Mutex;

/// The density and the material of a world at one sample of its grid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Voxel {
    /// Negative in the ground, and zero or more in the air. Edits write it as a distance in metres.
    pub density: f32,
    /// The material. A voxel in the air has one too.
    pub material: u8,
}

impl Voxel {
    /// Whether the voxel is in the ground, which is to say that its density is negative.
    pub fn is_solid(&self) -> bool {
        self.density < 0.0
    }
}

impl World {
    /// Reads one voxel, with all edits applied. `at` is in voxels, not metres.
    ///
    /// It is computed on the CPU, whatever the back end. For many voxels, [`World::volume`] is far faster.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `at` is more than 2^30 voxels from the origin along an axis.
    pub fn voxel(&self, at: IVec3) -> Result<Voxel> {
        require_in_range(at.as_dvec3())?;
        let generated = self.unedited.unedited_ground_at(at.as_dvec3() * self.voxel_size())?;
        let mut volume = Volume {
            first: at,
            size: UVec3::ONE,
            values: vec![generated.density as f32],
            materials: vec![generated.material as u8],
        };
        self.edit_volume(self.edits(), &mut volume)?;
        Ok(Voxel { density: volume.values[0], material: volume.materials[0] })
    }

    /// The density and the material of each voxel within a region.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the region lacks the world's voxel size, and any error of [`Generator::volume`](crate::Generator::volume).
    pub fn volume(&self, region: Region) -> Result<Volume> {
        self.edited.check_voxel(region.layout()?)?;
        let mut volume = self.unedited.volume(region)?;
        self.edit_volume(self.edits(), &mut volume)?;
        Ok(volume)
    }

    /// Sets the density and the material of one voxel. `at` is in voxels, not metres. This counts as an edit.
    ///
    /// A density of minus half the voxel size gives a clean cube of ground, and plus half gives one of air.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the density is not finite, or `at` is more than 2^30 voxels from the origin along an axis.
    /// Also any error of [`World::apply`].
    pub fn set_voxel(&mut self, at: IVec3, density: f32, material: u8) -> Result<()> {
        self.apply(Edit::voxel(at, density, material))
    }

    /// Applies edits to the graph's voxels. It does so as meshing does, so that they agree with the meshes.
    pub(super) fn edit_volume(&self, edits: &Edits, volume: &mut Volume) -> Result<()> {
        if volume.values.is_empty() {
            return Ok(());
        }
        let layout = self.layout();
        let cells = IVec3::splat(layout.cells as i32);
        let side = BLOCK_SIDE as i32;
        let volume_first = volume.first;
        let volume_end = volume.first + volume.size.as_ivec3();
        let volume = Mutex::new(volume);

        let edit_chunk = |&index: &IVec3| {
            let Some(replay) = edits.replay(&ChunkKey::new(0, index), layout)? else { return Ok(()) };
            let first = volume_first.max(index * cells);
            let end = volume_end.min((index + 1) * cells);
            let first_stored = index * cells - MARGIN as i32;
            let block_of = |sample: IVec3| (sample - first_stored) / side;

            let mut pages = Vec::new();
            for block in indices_between([block_of(first), block_of(end - 1) + 1]) {
                let page = replay.baked.page_with_strokes(&replay.strokes, block.as_usizevec3().into());
                pages.extend(page.map(|page| (first_stored + block * side, page)));
            }
            let volume = &mut lock(&volume);
            for (corner, page) in pages {
                apply_page(&page, corner, [corner.max(first), end.min(corner + side)], volume);
            }
            Ok(())
        };
        let chunks = [volume_first.div_euclid(cells), (volume_end - 1).div_euclid(cells) + 1];
        match &indices_between(chunks).collect::<Vec<IVec3>>()[..] {
            [only_chunk] => edit_chunk(only_chunk),
            chunks => self.unedited.in_thread_pool(|| chunks.par_iter().try_for_each(edit_chunk)),
        }
    }
}

/// Edits the voxels of a half-open box, which lies both in a volume and in the page whose lowest voxel is `corner`.
fn apply_page(page: &Page, corner: IVec3, [first, end]: [IVec3; 2], volume: &mut Volume) {
    let row_length = (end.x - first.x) as usize;
    let in_page = (first - corner).as_usizevec3();
    let size = (end - first).as_usizevec3();
    let z_stride = volume.size.x as usize;
    let y_stride = z_stride * volume.size.z as usize;
    let first_start = volume.position_of(first);
    let is_painted = page.is_painted();
    for y in 0..size.y {
        for z in 0..size.z {
            let first_bit = in_page.x + BLOCK_SIDE * (in_page.z + z + BLOCK_SIDE * (in_page.y + y));
            let start = first_start + y * y_stride + z * z_stride;
            // A whole row has a constant length, and so is one vector.
            if row_length == BLOCK_SIDE {
                page.clamp(first_bit, &mut volume.values[start..][..BLOCK_SIDE]);
            } else {
                page.clamp(first_bit, &mut volume.values[start..][..row_length]);
            }
            if is_painted {
                for (bit, material) in (first_bit..).zip(&mut volume.materials[start..][..row_length]) {
                    *material = page.material(bit).unwrap_or(*material);
                }
            }
        }
    }
}
