//! Metadata: a game's own values on single voxels, such as the contents of a chest.

use super::World;
use crate::edit::{Change, Edit, Metadata};
#[cfg(doc)]
use crate::error::Error;
use crate::error::Result;
use crate::grid::Aabb;
use glam::IVec3;
use serde::{Serialize, de::DeserializeOwned};

impl World {
    /// Stores any serde value on a voxel, in place of what it had. `at` is in voxels. This counts as an edit.
    ///
    /// Changes to the ground leave metadata where it is, even if they dig the voxel away.
    ///
    /// # Errors
    ///
    /// - [`Error::Input`] if the value cannot be serialised, takes over 16 MiB, or is nested more than 256 deep.
    /// - [`Error::Input`] if `at` is more than 2^30 voxels from the origin along an axis.
    /// - Any error of [`World::apply`].
    pub fn set_metadata(&mut self, at: IVec3, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.apply(Edit(Change::Metadata { at, value: Some(Metadata::new(value)?) }))
    }

    /// Removes a voxel's metadata, and returns whether it had any. Only then does this count as an edit.
    ///
    /// # Errors
    ///
    /// Any error of [`World::apply`].
    pub fn remove_metadata(&mut self, at: IVec3) -> Result<bool> {
        let had_metadata = self.log.metadata(at, self.history.undone())?.is_some();
        if had_metadata {
            self.apply(Edit(Change::Metadata { at, value: None }))?;
        }
        Ok(had_metadata)
    }

    /// Reads a voxel's metadata, or returns `None` if it has none. `at` is in voxels.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the stored value cannot be read as a `T`.
    pub fn metadata<T: DeserializeOwned>(&self, at: IVec3) -> Result<Option<T>> {
        self.log.metadata(at, self.history.undone())?.map(|value| value.get()).transpose()
    }

    /// Calls `visit` for each voxel that has metadata, from `min` up to but not including `max`.
    ///
    /// The voxels come sorted by z, then x, then y. The time that it takes depends on how many there are, not on the
    /// volume of the box.
    pub fn for_each_metadata(&self, min: IVec3, max: IVec3, mut visit: impl FnMut(IVec3, &Metadata)) -> Result<()> {
        if min.cmpge(max).any() {
            return Ok(());
        }
        // The indexes hold unit cubes. A box between the cubes' centres does not touch those of its neighbours.
        let between_centers = Aabb::from_corners(min.as_dvec3() + 0.5, max.as_dvec3() - 0.5);
        let mut voxels = self.log.voxels_with_metadata(between_centers, self.history.undone())?;
        voxels.sort_unstable_by_key(|at| [at.z, at.x, at.y]);
        voxels.dedup();
        for at in voxels {
            if let Some(value) = self.log.metadata(at, self.history.undone())? {
                visit(at, &value);
            }
        }
        Ok(())
    }
}
