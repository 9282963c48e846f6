//! Finds the chunk of an export that holds a point, so that each scattered object goes with its own chunk.

use crate::grid::{ChunkKey, Selection};
use glam::{DVec3, IVec3};
use rustc_hash::FxHashMap;

pub struct ChunkFinder<'a> {
    selection: &'a Selection,
    /// For a selection of keys, the ordinal at each level and index. A box of chunks needs none.
    ordinals: FxHashMap<(u8, IVec3), u64>,
    level_count: u8,
}

impl<'a> ChunkFinder<'a> {
    pub fn new(selection: &'a Selection) -> Self {
        let keys: &[ChunkKey] = match selection {
            Selection::Range(_) => &[],
            Selection::Keys(_, keys) => keys,
        };
        let ordinals = keys.iter().map(|key| (key.level, key.index)).zip(0..).collect();
        let level_count = keys.iter().map(|key| key.level + 1).max().unwrap_or(0);
        Self { selection, ordinals, level_count }
    }

    /// The ordinal of the chunk that holds a point of the selection's box. Chunks of several levels need not fill it.
    pub fn ordinal_at(&self, point: DVec3) -> Option<u64> {
        let index_at = |level| (point / self.selection.layout().at_level(level).chunk_metres()).floor().as_ivec3();
        match self.selection {
            Selection::Range(range) => {
                // Rounding may put a point on the box's face a chunk too far out.
                let index = index_at(0).clamp(range.chunk_at(0), range.chunk_at(range.count() - 1));
                Some(range.ordinal_of(index))
            }
            Selection::Keys(..) => {
                (0..self.level_count).find_map(|level| self.ordinals.get(&(level, index_at(level))).copied())
            }
        }
    }
}
