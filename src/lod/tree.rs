//! An endless octree of chunks, in which no chunk touches one that is two levels finer.

use crate::grid::{ChunkKey, Seams, indices_between};
use glam::IVec3;
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// For each level, the chunks that are split into eight of the level below, and the corners of their box.
    splits: Vec<FxHashSet<IVec3>>,
    extents: Vec<[IVec3; 2]>,
}

impl Tree {
    pub fn whole(top: u8) -> Self {
        Self::balanced(top, std::iter::empty())
    }

    /// Splits these chunks, and whichever others the balance needs.
    pub fn balanced(top: u8, splits: impl Iterator<Item = (u8, IVec3)>) -> Self {
        let mut levels = vec![FxHashSet::default(); usize::from(top) + 1];
        splits.for_each(|(level, index)| _ = levels[usize::from(level)].insert(index));
        for level in 1..usize::from(top) {
            let parents: Vec<IVec3> = levels[level]
                .iter()
                .flat_map(|&index| indices_between([(index - 1) >> 1, ((index + 1) >> 1) + 1]))
                .collect();
            levels[level + 1].extend(parents);
        }
        let extent = |level: &FxHashSet<IVec3>| {
            level.iter().fold([IVec3::MAX, IVec3::MIN], |[min, max], &index| [min.min(index), max.max(index)])
        };
        Self { extents: levels.iter().map(extent).collect(), splits: levels }
    }

    pub fn top(&self) -> u8 {
        self.splits.len() as u8 - 1
    }

    pub fn is_split(&self, level: u8, index: IVec3) -> bool {
        self.splits[usize::from(level)].contains(&index)
    }

    /// Those under a box of coarsest chunks, leaving out any chunk that is not wanted and all below it.
    pub fn leaves(&self, roots: [IVec3; 2], is_wanted: impl Fn(u8, IVec3) -> bool) -> FxHashSet<ChunkKey> {
        let mut pending: Vec<(u8, IVec3)> = indices_between(roots).map(|index| (self.top(), index)).collect();
        let (mut leaves, mut essential) = (FxHashSet::default(), FxHashMap::default());
        while let Some((level, index)) = pending.pop() {
            if self.is_split(level, index) {
                pending.extend(
                    indices_between([2 * index, 2 * index + 2])
                        .filter(|&child| is_wanted(level - 1, child))
                        .map(|child| (level - 1, child)),
                );
            } else {
                leaves.insert(ChunkKey {
                    level,
                    index,
                    seams: *essential
                        .entry(self.seams(level, index))
                        .or_insert_with_key(|seams: &Seams| seams.essential()),
                });
            }
        }
        leaves
    }

    fn seams(&self, level: u8, index: IVec3) -> Seams {
        let mut seams = Seams::default();
        if self.may_split_near(level, index) {
            seams.finer =
                Seams::neighbour_offsets().filter(|&way| self.is_split(level, index + way)).map(Seams::bit).sum();
        }
        // The neighbours have eight parents between them.
        for parent in indices_between([(index - 1) >> 1, ((index + 1) >> 1) + 1])
            .filter(|&parent| level < self.top() && !self.is_split(level + 1, parent))
        {
            let first = 2 * parent - index;
            seams.coarser |= indices_between([first.max(IVec3::NEG_ONE), (first + 2).min(IVec3::splat(2))])
                .map(Seams::bit)
                .sum::<u32>();
        }
        seams
    }

    fn may_split_near(&self, level: u8, index: IVec3) -> bool {
        let [min, max] = self.extents[usize::from(level)];
        (index + 1).cmpge(min).all() && (index - 1).cmple(max).all()
    }
}
