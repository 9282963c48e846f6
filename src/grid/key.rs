//! The name of one chunk's mesh.

use super::{Aabb, ChunkLayout, MAX_COORDINATE, Seams};
use crate::error::{Result, require};
use glam::{DVec3, IVec3};

/// The most levels of detail. Level 0 is the finest.
pub const MAX_LEVELS: u8 = 24;

/// Names one mesh: a chunk at a level of detail, and which of its neighbours are finer or coarser.
///
/// The neighbours' levels are private, so keep the keys that a planner gives you. [`ChunkKey::new`] with the same
/// level and index may name a different mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ChunkKey {
    /// The level of detail. The chunk's voxels are 2^level times the finest.
    pub level: u8,
    /// The chunk's position. Its lowest corner lies at `index` times its own size.
    pub index: IVec3,
    pub(crate) seams: Seams,
}

impl ChunkKey {
    /// A chunk whose neighbours are all of its own level.
    pub fn new(level: u8, index: IVec3) -> Self {
        Self { level, index, seams: Seams::default() }
    }

    /// Orders chunks by level, then z, x and y. That keeps each vertical column of chunks together.
    #[inline]
    pub(crate) fn sort_key(&self) -> (u128, Seams) {
        // One number compares faster than four. Flipping its sign bit makes an i32 sort as a u32.
        let [x, y, z] = self.index.to_array().map(|along| u128::from((along ^ i32::MIN) as u32));
        ((u128::from(self.level) << 96) | (z << 64) | (x << 32) | y, self.seams)
    }

    /// The chunk's box in metres. `layout` is level 0's.
    pub(crate) fn aabb(&self, layout: ChunkLayout) -> Aabb {
        let layout = layout.at_level(self.level);
        Aabb { min: layout.position(self.index, IVec3::ZERO), max: layout.position(self.index + 1, IVec3::ZERO) }
    }

    /// The distance in metres from the chunk's box to a point, or 0 if the point is inside. `layout` is level 0's.
    #[inline]
    pub(crate) fn distance_to(&self, point: DVec3, layout: ChunkLayout) -> f64 {
        let size = layout.at_level(self.level).chunk_metres();
        let center = (self.index.as_dvec3() + 0.5) * size;
        let outside = (center - point).abs() - size / 2.0;
        outside.max(DVec3::ZERO).length()
    }

    /// Refuses a chunk that is too far away, or that the layout's mesher cannot stitch to its neighbours.
    pub(crate) fn check(&self, layout: ChunkLayout) -> Result<()> {
        let cells_from_origin = (self.index.as_dvec3() + 0.5).abs().max_element() * f64::from(layout.cells);
        let is_in_range =
            self.level < MAX_LEVELS && cells_from_origin * f64::from(1u32 << self.level) <= 2.0 * MAX_COORDINATE;
        require!(
            is_in_range,
            "the chunk {} of level {} is past the limit of 2^30 voxels from the origin",
            self.index,
            self.level
        );
        require!(
            self.seams == Seams::default() || !layout.is_blocky(),
            "the blocky mesher has only one level of detail"
        );
        Ok(())
    }
}

/// The samples along one axis of all the chunks that have this level, and this index on that axis.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Row {
    pub level: u8,
    pub chunk_index: i32,
}

impl Row {
    #[inline]
    pub fn of(chunk: &ChunkKey, axis: usize) -> Self {
        Self { level: chunk.level, chunk_index: chunk.index[axis] }
    }
}
