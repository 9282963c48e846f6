//! How space is cut into chunks: the size of a voxel, the size of a chunk, and the mesher.

use glam::{DVec3, IVec3};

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

/// What all chunks of one level of detail have in common.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChunkLayout {
    /// The metres between neighbouring samples.
    pub voxel: f64,
    /// The cells along a chunk's side.
    pub cells: u32,
    pub mesher: MesherKind,
}

impl Default for ChunkLayout {
    fn default() -> Self {
        Self { voxel: 1.0, cells: 32, mesher: MesherKind::Nets }
    }
}

impl ChunkLayout {
    pub fn is_blocky(self) -> bool {
        self.mesher == MesherKind::Blocky
    }

    /// The layout of a level, if this is level 0's.
    ///
    /// Scaling by a power of two is exact, so a coarse sample has the very coordinates of a fine one.
    pub fn at_level(self, level: u8) -> Self {
        Self { voxel: self.voxel * f64::from(1u32 << level), ..self }
    }

    /// The length of a chunk's side.
    pub fn chunk_metres(self) -> f64 {
        f64::from(self.cells) * self.voxel
    }

    /// On one axis, the coordinate in metres that lies `offset` samples from a chunk's origin.
    pub fn coordinate(self, chunk: i32, offset: i32) -> f64 {
        let sample = i64::from(chunk) * i64::from(self.cells) + i64::from(offset);
        sample as f64 * self.voxel
    }

    /// The position in metres that lies `offset` samples from a chunk's origin.
    #[inline]
    pub fn position(self, chunk: IVec3, offset: IVec3) -> DVec3 {
        // An f64 holds the sample's index exactly, so each axis has the bits that `coordinate` gives.
        let sample = chunk.as_dvec3() * f64::from(self.cells) + offset.as_dvec3();
        sample * self.voxel
    }
}
