//! Which chunk a mesh is of, and which edges it owns beside chunks of other levels.
//!
//! All 26 neighbours of a chunk are within one level of it. The finest chunk that touches a smallest edge owns it, and
//! joins the cells around it. Among chunks of one level, that is the one that holds the edge's lower end, if it can be.

use super::{ChunkRange, FARTHEST, Lattice};
use crate::error::{Result, require};
use glam::IVec3;
use std::ops::Range;
use std::sync::Arc;

/// Names one mesh: a chunk at a level of detail, and how its neighbours' levels compare.
///
/// That last part is hidden, so keep a planner's key whole: [`ChunkKey::new`] of its level and index may be another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ChunkKey {
    /// Its voxels are 2^level times the finest.
    pub level: u8,
    /// It starts at `index` times its own size.
    pub index: IVec3,
    pub(crate) seams: Seams,
}

impl ChunkKey {
    /// A chunk whose neighbours are all of its own level.
    pub fn new(level: u8, index: IVec3) -> Self {
        Self { level, index, seams: Seams::default() }
    }

    /// Chunks of one column are together in this order.
    pub(crate) fn rank(&self) -> (u8, [i32; 3], Seams) {
        (self.level, [self.index.z, self.index.x, self.index.y], self.seams)
    }

    pub(crate) fn check(&self, lattice: Lattice) -> Result<()> {
        let reach = (self.index.as_dvec3() + 0.5).abs().max_element() * f64::from(lattice.cells);
        let is_near = self.level < MOST_LEVELS && reach * f64::from(1u32 << self.level) <= 2.0 * FARTHEST;
        require!(
            is_near,
            "the chunk {} of level {} is past the limit of 2^30 voxels from the origin",
            self.index,
            self.level
        );
        require!(
            self.seams == Seams::default() || !lattice.is_blocky(),
            "the blocky mesher has only one level of detail"
        );
        Ok(())
    }
}

pub const MOST_LEVELS: u8 = 24;

/// A bit for each neighbour that is finer, and for each that is coarser.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seams {
    pub finer: u32,
    pub coarser: u32,
}

impl Seams {
    /// Takes the way to a neighbour, from -1 to 1 on each axis.
    pub fn bit(way: IVec3) -> u32 {
        1 << (way + 1).dot(IVec3::new(1, 9, 3))
    }

    pub fn ways() -> impl Iterator<Item = IVec3> {
        (0..27).map(|nth| IVec3::new(nth % 3, nth / 9, nth / 3 % 3) - 1)
    }

    /// The way to the chunk that holds a cell.
    pub fn way_to(cell: IVec3, cells: i32) -> IVec3 {
        IVec3::from(cell.cmpge(IVec3::splat(cells))) - IVec3::from(cell.cmplt(IVec3::ZERO))
    }

    pub fn is_coarser(self, cell: IVec3, cells: i32) -> bool {
        self.coarser & Self::bit(Self::way_to(cell, cells)) != 0
    }

    /// Whether a coarser neighbour lies past the chunk's far side on some axis. Its cells reach one sample farther.
    pub fn reaches_farther(self) -> bool {
        self.coarser != 0 && Self::ways().any(|way| way.max_element() == 1 && self.coarser & Self::bit(way) != 0)
    }

    /// Whether the chunk owns the edge that starts at a sample.
    pub fn owns(self, start: IVec3, axis: usize, cells: i32) -> bool {
        let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
        let around = [start, start - u, start - v, start - u - v].map(|cell| Self::bit(Self::way_to(cell, cells)));
        around.iter().all(|chunk| self.finer & chunk == 0)
            && around.into_iter().find(|chunk| self.coarser & chunk == 0) == Some(Self::bit(IVec3::ZERO))
    }

    /// Keeps only the neighbours that change the chunk's mesh, so that it is not remade for the others.
    pub fn essential(self) -> Self {
        // No edge lies between a chunk and one that it touches at a corner.
        const CORNERS: u32 = 0b101_000_101_000_000_000_101_000_101;
        let mut kept = Self { finer: 0, coarser: self.coarser & !CORNERS };
        if self.finer == 0 {
            return kept;
        }
        // Faces first, since a finer one takes the edges along its sides too.
        for way in [1, 2].into_iter().flat_map(|steps| Self::ways().filter(move |way| way.length_squared() == steps)) {
            let with_it = Self { finer: kept.finer | (self.finer & Self::bit(way)), ..kept };
            // In a chunk of two cells, a way plus 1 is a sample at the start, within, or at the end.
            let takes_edges =
                |start: IVec3| (0..3).any(|axis| kept.owns(start + 1, axis, 2) != with_it.owns(start + 1, axis, 2));
            if with_it != kept && Self::ways().filter(|start| start.dot(way) == way.length_squared()).any(takes_edges) {
                kept = with_it;
            }
        }
        kept
    }
}

/// A chunk and those straight above it, so many in all.
pub type Runs = Box<dyn Iterator<Item = (ChunkKey, u32)> + Send>;

/// The chunks of a job, in their order.
#[derive(Clone)]
pub enum Selection {
    Range(ChunkRange),
    /// Sorted by [`ChunkKey::rank`].
    Keys(Lattice, Arc<[ChunkKey]>),
}

impl Selection {
    pub fn of_keys(lattice: Lattice, mut keys: Vec<ChunkKey>) -> Result<Self> {
        keys.iter().try_for_each(|key| key.check(lattice))?;
        keys.sort_unstable_by_key(ChunkKey::rank);
        keys.dedup();
        Ok(Self::Keys(lattice, keys.into()))
    }

    /// Of the finest level.
    pub fn lattice(&self) -> Lattice {
        let (Self::Range(ChunkRange { lattice, .. }) | Self::Keys(lattice, _)) = self;
        *lattice
    }

    pub fn may_have_seams(&self) -> bool {
        matches!(self, Self::Keys(..))
    }

    pub fn places(&self) -> Range<u64> {
        match self {
            Self::Range(range) => 0..range.count(),
            Self::Keys(_, keys) => 0..keys.len() as u64,
        }
    }

    pub fn key(&self, place: u64) -> ChunkKey {
        match self {
            Self::Range(range) => ChunkKey::new(0, range.chunk(place)),
            Self::Keys(_, keys) => keys[place as usize],
        }
    }

    pub fn place(&self, key: &ChunkKey) -> u64 {
        match self {
            Self::Range(range) => range.place(key.index),
            Self::Keys(_, keys) => keys.partition_point(|other| other.rank() < key.rank()) as u64,
        }
    }

    pub fn runs(&self, mut places: Range<u64>) -> Runs {
        let (selection, height) = (self.clone(), if let Self::Range(range) = self { range.height() } else { 1 });
        Box::new(std::iter::from_fn(move || {
            let first = places.next()?;
            places.start = places.start.next_multiple_of(height).min(places.end);
            Some((selection.key(first), (places.start - first) as u32))
        }))
    }
}
