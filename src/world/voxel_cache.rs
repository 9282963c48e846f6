//! A least-recently-used cache of whole chunks of voxels, so that a random tick is a lookup and not an evaluation.
//!
//! The chunks have the world's edits applied. In each, the *marked* voxels are those that are solid and tickable.

use super::World;
use crate::edit::{ChunkFootprint, LocalStroke, Overlay, Stroke};
use crate::error::Result;
use crate::grid::{Aabb, ChunkKey, ChunkLayout};
use crate::mesher::Voxels;
use glam::IVec3;
use lru::LruCache;
use rustc_hash::FxBuildHasher;
use std::num::NonZero;

/// Enough chunks for a box of 512 voxels a side, however it is aligned. Each takes 40 KiB.
const MAX_CACHED_CHUNKS: NonZero<usize> = NonZero::new(17 * 17 * 17).unwrap();

pub struct VoxelCache {
    /// The key is the chunk's index at the finest level.
    chunks: LruCache<IVec3, Voxels, FxBuildHasher>,
}

impl Default for VoxelCache {
    fn default() -> Self {
        Self { chunks: LruCache::with_hasher(MAX_CACHED_CHUNKS, FxBuildHasher) }
    }
}

impl VoxelCache {
    /// Applies a new stroke without a patch to the cached chunks that it reaches, so that they can stay.
    pub fn apply(&mut self, stroke: &Stroke, layout: ChunkLayout) {
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, IVec3::ZERO), layout);
        for index in footprint.chunks_meeting(stroke.aabb()) {
            if let Some(voxels) = self.chunks.peek_mut(&index) {
                let local_stroke = LocalStroke::new(stroke, footprint, index);
                voxels.edit(&Overlay::default().with_strokes(&[local_stroke]));
            }
        }
    }

    /// Drops the chunks that strokes with these bounding boxes reach.
    pub fn forget(&mut self, changed: &[Aabb], layout: ChunkLayout) {
        let footprint = ChunkFootprint::of(&ChunkKey::new(0, IVec3::ZERO), layout);
        for index in changed.iter().flat_map(|&aabb| footprint.chunks_meeting(aabb)) {
            self.chunks.pop(&index);
        }
    }
}

impl World {
    /// The voxels of the chunk at an index. They are generated on the CPU unless they are cached.
    pub(super) fn cached_voxels(&mut self, index: IVec3) -> Result<&Voxels> {
        let key = ChunkKey::new(0, index);
        let layout = self.layout();
        self.voxel_cache.chunks.try_get_or_insert(index, || {
            let is_tickable = std::array::from_fn(|material| {
                self.rules.block_types.get(&(material as u8)).is_some_and(|block_type| block_type.random_tickable)
            });
            let mut voxels = self.edited.generated_voxels(&key, layout, is_tickable)?;
            if let Some(edits) = &self.edited.edits
                && let Some(replay) = edits.replay(&key, layout)?
            {
                voxels.edit(&replay.bake());
            }
            Ok(voxels)
        })
    }
}
