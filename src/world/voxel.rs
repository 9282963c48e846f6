//! Reads and sets single voxels of a world.

use super::World;
use crate::edit::{Change, Edit, require_in_range};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::grid::ChunkKey;
use crate::mesher::BlockGrid;
use glam::IVec3;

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
    /// It is computed on the CPU, whatever the back end.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `at` is more than 2^30 voxels from the origin along an axis.
    pub fn voxel(&self, at: IVec3) -> Result<Voxel> {
        require_in_range(at.as_dvec3())?;
        let layout = self.layout();
        let generated = self.unedited.ground_at(at.as_dvec3() * layout.voxel)?;

        // Apply the edits as meshing does, so that the voxel agrees with its chunk's mesh.
        let cells = IVec3::splat(layout.cells as i32);
        let chunk = ChunkKey::new(0, at.div_euclid(cells));
        let replay = self.edits().replay(&chunk, layout)?.unwrap_or_default();
        let (block, bit) = BlockGrid::locate(at.rem_euclid(cells));
        let page = replay.baked.page_with_strokes(&replay.strokes, block);

        let mut density = generated.density as f32;
        let mut material = f32::from(generated.material);
        page.clamp(bit, std::slice::from_mut(&mut density));
        page.paint(bit, std::slice::from_mut(&mut material));
        Ok(Voxel { density, material: material as u8 })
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
        self.apply(Edit(Change::Voxel { at, density, material }))
    }
}
