//! Boxes of chunks.

use super::{ChunkKey, FARTHEST, MOST_PIECES};
use crate::error::{Result, require};
use glam::{DVec3, IVec2, IVec3, UVec3};

/// A half-open box in metres, and how finely to mesh it. Every chunk that overlaps it is meshed whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Region {
    min: DVec3,
    max: DVec3,
    lattice: Lattice,
}

/// How samples become triangles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum MesherKind {
    /// Surface nets: a smooth surface
    #[default]
    Nets,
    /// A cube for each solid voxel, at one level of detail
    Blocky,
}

impl Region {
    /// A box with voxels of 1 m, in chunks of 32 cells a side.
    pub fn new(min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { min: min.into(), max: max.into(), lattice: Lattice::default() }
    }

    /// Sets the metres between samples. They lie on whole multiples of it.
    pub fn voxel(mut self, metres: f64) -> Self {
        self.lattice.voxel = metres;
        self
    }

    /// Sets the cells along a chunk's side: 16, 32 or 64.
    pub fn chunk_cells(mut self, cells: u32) -> Self {
        self.lattice.cells = cells;
        self
    }

    /// Picks the mesher.
    pub fn mesher(mut self, kind: MesherKind) -> Self {
        self.lattice.mesher = kind;
        self
    }

    /// The number of chunks that overlap the box, or why it cannot be meshed.
    pub fn chunk_count(&self) -> Result<u64> {
        Ok(self.chunks()?.count())
    }

    pub(crate) fn samples(&self) -> Result<Samples> {
        let voxel = self.lattice()?.voxel;
        let [first, end] = [self.min, self.max].map(|corner| snapped(corner / voxel).ceil().as_ivec3());
        Ok(Samples { first, size: (end.as_i64vec3() - first.as_i64vec3()).as_uvec3(), voxel })
    }

    /// The first chunk of a level that overlaps the box, and the first one past it.
    pub(crate) fn chunk_corners(&self, level: u8) -> [IVec3; 2] {
        let [min, max] =
            [self.min, self.max].map(|corner| snapped(corner / self.lattice.at_level(level).chunk_metres()));
        [min.floor().as_ivec3(), max.ceil().as_ivec3().max(min.floor().as_ivec3() + 1)]
    }

    pub(crate) fn chunks(&self) -> Result<ChunkRange> {
        let (lattice, [first, end]) = (self.lattice()?, self.chunk_corners(0));
        let range = ChunkRange { lattice, first, end };
        require!(
            (range.end - first).as_dvec3().element_product() <= MOST_PIECES as f64,
            "the box is past the limit of 2^30 chunks in one job; make it smaller, or the voxel larger"
        );
        Ok(range)
    }

    /// Checks the region.
    pub(crate) fn lattice(&self) -> Result<Lattice> {
        let Self { min, max, lattice: Lattice { voxel, cells, .. } } = *self;
        require!((1e-9..=1e9).contains(&voxel), "the voxel size must be a positive number from 1e-9 to 1e9");
        require!(matches!(cells, 16 | 32 | 64), "a chunk must have 16, 32 or 64 cells a side, not {cells}");
        require!(min.cmplt(max).all(), "the box is empty: its min {min} must be below its max {max} on each axis");
        require!(
            min.abs().max(max.abs()).max_element() / voxel <= FARTHEST,
            "the box is past the limit of 2^30 voxels from the origin"
        );
        Ok(self.lattice)
    }
}

/// A corner that was typed as a whole multiple counts as one, though 0.3 / 0.1 is not 3 in binary.
fn snapped(quotient: DVec3) -> DVec3 {
    quotient.map(|q| if (q - q.round()).abs() <= q.abs() * 1e-15 { q.round() } else { q })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    pub voxel: f64,
    /// Along a chunk's side.
    pub cells: u32,
    pub mesher: MesherKind,
}

impl Default for Lattice {
    fn default() -> Self {
        Self { voxel: 1.0, cells: 32, mesher: MesherKind::Nets }
    }
}

impl Lattice {
    pub fn is_blocky(self) -> bool {
        self.mesher == MesherKind::Blocky
    }
    /// Its samples are some of the finer levels', at the very same coordinates.
    pub fn at_level(self, level: u8) -> Self {
        Self { voxel: self.voxel * f64::from(1u32 << level), ..self }
    }

    /// From a point to a chunk's box.
    pub fn distance(self, key: &ChunkKey, point: DVec3) -> f64 {
        let size = self.at_level(key.level).chunk_metres();
        (((key.index.as_dvec3() + 0.5) * size - point).abs() - size / 2.0).max(DVec3::ZERO).length()
    }

    pub fn chunk_metres(self) -> f64 {
        f64::from(self.cells) * self.voxel
    }

    /// The coordinate that lies `offset` samples from a chunk's start.
    pub fn coordinate(self, chunk: i32, offset: i32) -> f64 {
        (i64::from(chunk) * i64::from(self.cells) + i64::from(offset)) as f64 * self.voxel
    }

    pub fn position(self, chunk: IVec3, offset: IVec3) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.coordinate(chunk[axis], offset[axis])))
    }
}

/// The lattice points in a box: x varies fastest, then z, then y.
pub struct Samples {
    pub first: IVec3,
    pub size: UVec3,
    voxel: f64,
}

impl Samples {
    pub fn count(&self) -> usize {
        self.size.as_dvec3().element_product() as usize
    }

    pub fn place(&self, index: usize) -> IVec3 {
        let size = self.size.as_usizevec3();
        IVec3::from([index % size.x, index / size.x / size.z, index / size.x % size.z].map(|along| along as i32))
    }

    /// Some points at a time, each share with the index of its first.
    pub fn in_shares(&self, length: usize) -> impl Iterator<Item = (usize, Vec<DVec3>)> {
        let point = |index| (self.first + self.place(index)).as_dvec3() * self.voxel;
        (0..self.count())
            .step_by(length)
            .map(move |first| (first, (first..self.count().min(first + length)).map(point).collect()))
    }
}

/// The chunks from `first` up to but not including `end`. Their order is by z, then x, then y.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkRange {
    pub lattice: Lattice,
    pub first: IVec3,
    pub end: IVec3,
}

impl ChunkRange {
    pub fn count(&self) -> u64 {
        (self.end - self.first).as_u64vec3().element_product()
    }

    pub fn height(&self) -> u64 {
        (self.end.y - self.first.y) as u64
    }

    /// The x and z of the column at a place in the order.
    fn column(&self, place: u64) -> IVec2 {
        let width = (self.end.x - self.first.x) as u64;
        IVec2::new(self.first.x + (place % width) as i32, self.first.z + (place / width) as i32)
    }

    /// The chunk at a place in the order.
    pub fn chunk(&self, place: u64) -> IVec3 {
        let column = self.column(place / self.height());
        IVec3::new(column.x, self.first.y + (place % self.height()) as i32, column.y)
    }

    /// How many chunks come before this one.
    pub fn place(&self, chunk: IVec3) -> u64 {
        let (from_first, size) = ((chunk - self.first).as_u64vec3(), (self.end - self.first).as_u64vec3());
        (from_first.z * size.x + from_first.x) * size.y + from_first.y
    }
}
