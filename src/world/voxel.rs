//! Reads and sets single voxels of a world.

use super::World;
use crate::edit::{Edit, require_in_range};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::generator::Volume;
use glam::{IVec3, UVec3};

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
        self.unedited.edit_volume(self.edits(), &mut volume)?;
        Ok(Voxel { density: volume.values[0], material: volume.materials[0] })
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
}
