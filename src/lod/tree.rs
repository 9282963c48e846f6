//! A 2:1 balanced octree of chunks, also called a restricted octree: chunks that touch differ by at most one level.
//!
//! The mesher can only stitch such chunks together. The tree has no single root. All of space is tiled by *roots*, the
//! chunks of the coarsest level, and the tree stores only which chunks are *split* into eight of the level below. The
//! children of the chunk at index i have the indices 2i and 2i + 1 on each axis.

use crate::grid::{ChunkKey, Seams, indices_between};
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// One entry for each level, from level 0, where nothing is split, up to the roots' level.
    levels: Vec<SplitChunks>,
}

/// The chunks of one level that are split.
#[derive(Clone, Debug, PartialEq)]
struct SplitChunks {
    indices: FxHashSet<IVec3>,
    /// The inclusive bounding box of `indices`. Without any, `min` is above `max`.
    min: IVec3,
    max: IVec3,
}

impl SplitChunks {
    fn new(indices: FxHashSet<IVec3>) -> Self {
        let min = indices.iter().copied().fold(IVec3::MAX, IVec3::min);
        let max = indices.iter().copied().fold(IVec3::MIN, IVec3::max);
        Self { indices, min, max }
    }

    /// Whether any may touch the chunk at an index. This spares most leaves 27 lookups.
    fn may_touch(&self, index: IVec3) -> bool {
        (index + 1).cmpge(self.min).all() && (index - 1).cmple(self.max).all()
    }
}

impl Tree {
    /// A tree whose roots are all leaves.
    pub fn unsplit(root_level: u8) -> Self {
        Self::balanced(root_level, std::iter::empty())
    }

    /// A tree that splits the chunks with these levels and indices, and whichever others the balance needs.
    pub fn balanced(root_level: u8, splits: impl Iterator<Item = (u8, IVec3)>) -> Self {
        let root_level = usize::from(root_level);
        let mut levels = vec![FxHashSet::default(); root_level + 1];
        for (level, index) in splits {
            levels[usize::from(level)].insert(index);
        }
        // A split chunk and all of its neighbours must exist at its own level, so their parents must be split too.
        for level in 1..root_level {
            let parents: Vec<IVec3> = levels[level].iter().flat_map(|&index| parents_around(index)).collect();
            levels[level + 1].extend(parents);
        }
        Self { levels: levels.into_iter().map(SplitChunks::new).collect() }
    }

    pub fn root_level(&self) -> u8 {
        self.levels.len() as u8 - 1
    }

    pub fn is_split(&self, level: u8, index: IVec3) -> bool {
        self.levels[usize::from(level)].indices.contains(&index)
    }

    /// The keys of the leaves under a half-open box of roots.
    ///
    /// `is_wanted` takes the level and the index of a chunk below the roots. A chunk that it refuses is left out, with
    /// all of its descendants.
    pub fn leaves(&self, roots: [IVec3; 2], is_wanted: impl Fn(u8, IVec3) -> bool) -> FxHashSet<ChunkKey> {
        let mut leaves = FxHashSet::default();
        // `Seams::essential` is costly, and the leaves have few distinct seams.
        let mut essential_seams = FxHashMap::default();
        let mut stack: Vec<(u8, IVec3)> = indices_between(roots).map(|index| (self.root_level(), index)).collect();
        while let Some((level, index)) = stack.pop() {
            if self.is_split(level, index) {
                for child in indices_between([2 * index, 2 * index + 2]) {
                    if is_wanted(level - 1, child) {
                        stack.push((level - 1, child));
                    }
                }
            } else {
                let all_seams = self.seams(level, index);
                let seams = *essential_seams.entry(all_seams).or_insert_with(|| all_seams.essential());
                leaves.insert(ChunkKey { level, index, seams });
            }
        }
        leaves
    }

    /// Which neighbours of a leaf are finer or coarser than it.
    fn seams(&self, level: u8, index: IVec3) -> Seams {
        let mut seams = Seams::default();

        // A neighbour is finer if it is split.
        if self.levels[usize::from(level)].may_touch(index) {
            for offset in Seams::neighbour_offsets() {
                if self.is_split(level, index + offset) {
                    seams.finer |= Seams::bit(offset);
                }
            }
        }

        // A neighbour is coarser if its parent is not split. Going by parents takes 8 lookups, not 27.
        if level < self.root_level() {
            for parent in parents_around(index) {
                if self.is_split(level + 1, parent) {
                    continue;
                }
                // The offsets of those of the parent's children that touch the leaf.
                let first_child = 2 * parent - index;
                let first = first_child.max(IVec3::NEG_ONE);
                let end = (first_child + 2).min(IVec3::splat(2));
                for offset in indices_between([first, end]) {
                    seams.coarser |= Seams::bit(offset);
                }
            }
        }
        seams
    }
}

/// The eight parents that a chunk and its 26 neighbours have between them.
fn parents_around(index: IVec3) -> impl Iterator<Item = IVec3> {
    let lowest = (index - 1) >> 1;
    let highest = (index + 1) >> 1;
    indices_between([lowest, highest + 1])
}
