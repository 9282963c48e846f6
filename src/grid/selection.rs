//! The chunks that one job meshes: either a box of them, or a list of keys.
//!
//! A selection has a fixed order. A chunk's *ordinal* is its number in that order, from 0. A job that is split into
//! shards or files works on ranges of ordinals.

use super::{Aabb, ChunkKey, ChunkLayout, ChunkRange, MesherKind};
use crate::error::Result;
use glam::IVec3;
use std::ops::Range;
use std::sync::Arc;

/// Chunks that stand on top of each other. Culling bounds the density of a whole column at once.
#[derive(Clone, Copy)]
pub struct ChunkColumn {
    pub lowest: ChunkKey,
    /// The number of chunks.
    pub height: u32,
}

/// The columns of a selection, in its order.
pub type ChunkColumns = Box<dyn Iterator<Item = ChunkColumn> + Send>;

impl ChunkColumn {
    /// The chunk that lies `count` chunks above the lowest.
    pub fn key_above(self, count: u32) -> ChunkKey {
        ChunkKey { index: self.lowest.index + IVec3::Y * count as i32, ..self.lowest }
    }

    /// Its chunks, from the bottom up.
    pub fn keys(self) -> impl Iterator<Item = ChunkKey> {
        (0..self.height).map(move |count| self.key_above(count))
    }
}

/// The chunks of a job, in their order.
#[derive(Clone)]
pub enum Selection {
    /// A box of chunks, all of level 0.
    Range(ChunkRange),
    /// Level 0's layout, and chunks of any level, sorted by [`ChunkKey::sort_key`].
    Keys(ChunkLayout, Arc<[ChunkKey]>),
}

impl Selection {
    /// Checks the keys, sorts them and drops duplicates.
    pub fn of_keys(layout: ChunkLayout, mut keys: Vec<ChunkKey>) -> Result<Self> {
        for key in &keys {
            key.check(layout)?;
        }
        keys.sort_unstable_by_key(ChunkKey::sort_key);
        keys.dedup();
        Ok(Self::Keys(layout, keys.into()))
    }

    /// The layout of level 0.
    pub fn layout(&self) -> ChunkLayout {
        match self {
            Self::Range(range) => range.layout,
            Self::Keys(layout, _) => *layout,
        }
    }

    /// The same chunks, for another mesher.
    pub fn with_mesher(&self, mesher: MesherKind) -> Self {
        let layout = ChunkLayout { mesher, ..self.layout() };
        match self {
            Self::Range(range) => Self::Range(ChunkRange { layout, ..*range }),
            Self::Keys(_, keys) => Self::Keys(layout, keys.clone()),
        }
    }

    /// Whether some chunk may have a neighbour of another level.
    #[cfg(feature = "gpu")]
    pub fn may_have_seams(&self) -> bool {
        matches!(self, Self::Keys(..))
    }

    /// The box around all its chunks, in metres. It must have at least one.
    pub fn aabb(&self) -> Aabb {
        let aabb_at = |ordinal| self.key_at(ordinal).aabb(self.layout());
        match self {
            Self::Range(range) => aabb_at(0).union(aabb_at(range.count() - 1)),
            Self::Keys(..) => self.ordinals().map(aabb_at).fold(aabb_at(0), Aabb::union),
        }
    }

    /// The ordinals of all its chunks.
    pub fn ordinals(&self) -> Range<u64> {
        match self {
            Self::Range(range) => 0..range.count(),
            Self::Keys(_, keys) => 0..keys.len() as u64,
        }
    }

    pub fn key_at(&self, ordinal: u64) -> ChunkKey {
        match self {
            Self::Range(range) => ChunkKey::new(0, range.chunk_at(ordinal)),
            Self::Keys(_, keys) => keys[ordinal as usize],
        }
    }

    /// The inverse of [`Selection::key_at`].
    pub fn ordinal_of(&self, key: &ChunkKey) -> u64 {
        match self {
            Self::Range(range) => range.ordinal_of(key.index),
            Self::Keys(_, keys) => keys.partition_point(|other| other.sort_key() < key.sort_key()) as u64,
        }
    }

    /// Groups some of the chunks into columns. In a list of keys, each chunk is a column of its own.
    pub fn columns(&self, mut ordinals: Range<u64>) -> ChunkColumns {
        let selection = self.clone();
        let full_height = match self {
            Self::Range(range) => range.height(),
            Self::Keys(..) => 1,
        };
        Box::new(std::iter::from_fn(move || {
            // The first and the last column are cut short if the ordinals start or end within them.
            let first = ordinals.next()?;
            let end = ordinals.start.next_multiple_of(full_height).min(ordinals.end);
            ordinals.start = end;
            Some(ChunkColumn { lowest: selection.key_at(first), height: (end - first) as u32 })
        }))
    }
}
