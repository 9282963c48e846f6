//! An endless octree of chunks, in which no chunk touches one that is two levels finer.

use crate::grid::{ChunkKey, Seams};
use glam::IVec3;
use rustc_hash::FxHashSet;

/// For each level, the chunks that are split into eight of the level below.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree(Vec<FxHashSet<IVec3>>);

/// From the first corner up to but not including the second.
pub fn indices([first, end]: [IVec3; 2]) -> impl Iterator<Item = IVec3> {
    (first.y..end.y)
        .flat_map(move |y| (first.z..end.z).flat_map(move |z| (first.x..end.x).map(move |x| IVec3::new(x, y, z))))
}

impl Tree {
    pub fn whole(top: u8) -> Self {
        Self(vec![FxHashSet::default(); usize::from(top) + 1])
    }

    /// Splits these chunks, and whichever others the balance needs.
    pub fn balanced(top: u8, splits: impl Iterator<Item = (u8, IVec3)>) -> Self {
        let Self(mut levels) = Self::whole(top);
        splits.for_each(|(level, index)| _ = levels[usize::from(level)].insert(index));
        for level in 1..usize::from(top) {
            let parents: Vec<IVec3> =
                levels[level].iter().flat_map(|&index| indices([(index - 1) >> 1, ((index + 1) >> 1) + 1])).collect();
            levels[level + 1].extend(parents);
        }
        Self(levels)
    }

    pub fn top(&self) -> u8 {
        self.0.len() as u8 - 1
    }

    pub fn is_split(&self, level: u8, index: IVec3) -> bool {
        self.0[usize::from(level)].contains(&index)
    }

    /// Those under a box of coarsest chunks, leaving out any chunk that is not wanted and all below it.
    pub fn leaves(&self, roots: [IVec3; 2], is_wanted: impl Fn(u8, IVec3) -> bool) -> FxHashSet<ChunkKey> {
        let mut pending: Vec<(u8, IVec3)> = indices(roots).map(|index| (self.top(), index)).collect();
        let mut leaves = FxHashSet::default();
        while let Some((level, index)) = pending.pop() {
            if self.is_split(level, index) {
                pending.extend(
                    indices([2 * index, 2 * index + 2])
                        .filter(|&child| is_wanted(level - 1, child))
                        .map(|child| (level - 1, child)),
                );
            } else {
                leaves.insert(ChunkKey { level, index, seams: self.seams(level, index) });
            }
        }
        leaves
    }

    fn seams(&self, level: u8, index: IVec3) -> Seams {
        Seams::ways().fold(Seams::default(), |Seams { finer, coarser }, way| {
            let is_coarser = level < self.top() && !self.is_split(level + 1, (index + way) >> 1);
            let [finer_bit, coarser_bit] =
                [self.is_split(level, index + way), is_coarser].map(|is| u32::from(is) * Seams::bit(way));
            Seams { finer: finer | finer_bit, coarser: coarser | coarser_bit }
        })
    }
}
