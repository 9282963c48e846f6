//! A box of chunks, and the order in which a job meshes them.

use super::ChunkLayout;
use glam::IVec3;

/// The chunks of level 0 from `first` up to but not including `end`.
///
/// A chunk's *ordinal* is its number when y varies fastest, then x, then z. Chunks above each other are consecutive,
/// so they can share the work that depends only on x and z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkRange {
    pub layout: ChunkLayout,
    pub first: IVec3,
    pub end: IVec3,
}

impl ChunkRange {
    pub fn count(&self) -> u64 {
        (self.end - self.first).as_u64vec3().element_product()
    }

    /// The number of chunks along y.
    pub fn height(&self) -> u64 {
        (self.end.y - self.first.y) as u64
    }

    /// The index of the chunk that has an ordinal.
    pub fn chunk_at(&self, ordinal: u64) -> IVec3 {
        let width = (self.end.x - self.first.x) as u64;
        let column = ordinal / self.height();
        let y = ordinal % self.height();
        let x = column % width;
        let z = column / width;
        self.first + IVec3::new(x as i32, y as i32, z as i32)
    }

    /// The inverse of [`ChunkRange::chunk_at`].
    pub fn ordinal_of(&self, chunk: IVec3) -> u64 {
        let offset = (chunk - self.first).as_u64vec3();
        let size = (self.end - self.first).as_u64vec3();
        (offset.z * size.x + offset.x) * size.y + offset.y
    }
}
