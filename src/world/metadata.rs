//! Values kept on voxels.

use super::World;
use crate::edit::{Change, Edit, Metadata};
use crate::error::Result;
use crate::grid::Aabb;
use glam::IVec3;
use serde::{Serialize, de::DeserializeOwned};

impl World {
    /// Keeps any serde value on a voxel, in place of what it had. Other edits leave it there.
    pub fn set_metadata(&mut self, at: IVec3, value: &(impl Serialize + ?Sized)) -> Result<()> {
        self.apply(Edit(Change::Metadata { at, value: Some(Metadata::new(value)?) }))
    }

    /// Removes a voxel's metadata, and says whether it had any.
    pub fn remove_metadata(&mut self, at: IVec3) -> Result<bool> {
        let had_any = self.ledger.metadata(at)?.is_some();
        if had_any { self.apply(Edit(Change::Metadata { at, value: None })).map(|()| true) } else { Ok(false) }
    }

    /// A voxel's metadata, as the type that it was stored as.
    pub fn metadata<T: DeserializeOwned>(&self, at: IVec3) -> Result<Option<T>> {
        self.ledger.metadata(at)?.map(|value| value.get()).transpose()
    }

    /// Calls back for each voxel with metadata from `min` up to but not including `max`: by z, then x, then y. Its cost
    /// follows the entries found, not the box's volume.
    pub fn for_each_metadata(&self, min: IVec3, max: IVec3, mut visit: impl FnMut(IVec3, &Metadata)) -> Result<()> {
        if min.cmpge(max).any() {
            return Ok(());
        }
        let mut marked = self.ledger.marked(Aabb::from_corners(min.as_dvec3() + 0.5, max.as_dvec3() - 0.5))?;
        marked.sort_unstable_by_key(|at| [at.z, at.x, at.y]);
        marked.dedup();
        for at in marked {
            self.ledger.metadata(at)?.inspect(|value| visit(at, value));
        }
        Ok(())
    }
}
