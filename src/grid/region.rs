//! The box that a user asks to mesh, and the chunks and samples that it covers.

use super::{Aabb, ChunkLayout, ChunkRange, MAX_COORDINATE, MAX_PIECES, MesherKind, SampleBox, is_in_range};
use crate::error::{Result, require};
use glam::{DVec3, IVec3};

/// A half-open box in metres, and how finely to mesh it. Every chunk that overlaps it is meshed whole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Region {
    min: DVec3,
    max: DVec3,
    layout: ChunkLayout,
}

impl Region {
    /// A box with voxels of 1 m, in chunks of 32 cells a side.
    pub fn new(min: impl Into<DVec3>, max: impl Into<DVec3>) -> Self {
        Self { min: min.into(), max: max.into(), layout: ChunkLayout::default() }
    }

    /// A box that in effect has no end, with voxels of this size. It suits a [`LodPlanner`](crate::LodPlanner).
    pub fn endless(voxel: f64) -> Self {
        const HALF_SIDE_IN_VOXELS: f64 = 1e9;

        let half_side = HALF_SIDE_IN_VOXELS * voxel;
        Self::new([-half_side; 3], [half_side; 3]).voxel(voxel)
    }

    /// Sets the metres between samples. Samples lie on whole multiples of it.
    pub fn voxel(mut self, metres: f64) -> Self {
        self.layout.voxel = metres;
        self
    }

    /// Sets the cells along a chunk's side: 16, 32 or 64.
    pub fn chunk_cells(mut self, cells: u32) -> Self {
        self.layout.cells = cells;
        self
    }

    /// Picks the mesher.
    pub fn mesher(mut self, kind: MesherKind) -> Self {
        self.layout.mesher = kind;
        self
    }

    /// The box's least corner and its greatest, in metres.
    pub fn corners(&self) -> [DVec3; 2] {
        [self.min, self.max]
    }

    /// The number of chunks that overlap the box, or why it cannot be meshed.
    pub fn chunk_count(&self) -> Result<u64> {
        Ok(self.chunks()?.count())
    }

    /// The layout of level 0, once the region has passed its checks. The builder methods cannot fail, so this does.
    pub(crate) fn layout(&self) -> Result<ChunkLayout> {
        let Self { min, max, layout } = *self;
        let ChunkLayout { voxel, cells, .. } = layout;
        require!((1e-9..=1e9).contains(&voxel), "the voxel size must be a positive number from 1e-9 to 1e9");
        require!(matches!(cells, 16 | 32 | 64), "a chunk must have 16, 32 or 64 cells a side, not {cells}");
        self.check_not_empty()?;
        let farthest = min.abs().max(max.abs()).max_element();
        require!(farthest / voxel <= MAX_COORDINATE, "the box is past the limit of 2^30 voxels from the origin");
        Ok(layout)
    }

    /// Checks the box alone, for a job that has no voxels.
    pub(crate) fn check_box(&self) -> Result<()> {
        self.check_not_empty()?;
        require!(is_in_range(self.min) && is_in_range(self.max), "the box is past the limit of 2^30 m from the origin");
        Ok(())
    }

    fn check_not_empty(&self) -> Result<()> {
        let Self { min, max, .. } = *self;
        require!(min.cmplt(max).all(), "the box is empty: its min {min} must be below its max {max} on each axis");
        Ok(())
    }

    /// The samples that lie within the box.
    pub(crate) fn samples(&self) -> Result<SampleBox> {
        let voxel = self.layout()?.voxel;
        let first = snap_to_integers(self.min / voxel).ceil().as_ivec3();
        let end = snap_to_integers(self.max / voxel).ceil().as_ivec3();
        let size = (end.as_i64vec3() - first.as_i64vec3()).as_uvec3();
        Ok(SampleBox { first, size, voxel })
    }

    /// The box, rounded out to whole voxels.
    pub(crate) fn rounded_out(&self) -> Aabb {
        let voxel = self.layout.voxel;
        let first = snap_to_integers(self.min / voxel).floor();
        let end = snap_to_integers(self.max / voxel).ceil();
        Aabb { min: first * voxel, max: end.max(first + 1.0) * voxel }
    }

    /// The chunks of a level that overlap the box: the lowest index, and one past the highest.
    pub(crate) fn chunk_corners(&self, level: u8) -> [IVec3; 2] {
        let chunk_metres = self.layout.at_level(level).chunk_metres();
        let first = snap_to_integers(self.min / chunk_metres).floor().as_ivec3();
        let end = snap_to_integers(self.max / chunk_metres).ceil().as_ivec3();
        // Snapping may have flattened a very thin box.
        [first, end.max(first + 1)]
    }

    /// The chunks of level 0 that overlap the box.
    pub(crate) fn chunks(&self) -> Result<ChunkRange> {
        let layout = self.layout()?;
        let [first, end] = self.chunk_corners(0);
        require!(
            (end - first).as_dvec3().element_product() <= MAX_PIECES as f64,
            "the box is past the limit of 2^30 chunks in one job; make it smaller, or the voxel larger"
        );
        Ok(ChunkRange { layout, first, end })
    }
}

/// Rounds each component that misses an integer only by rounding error.
///
/// A corner at 0.3 with voxels of 0.1 is meant to lie on a sample, though 0.3 / 0.1 is not 3 in binary.
fn snap_to_integers(quotient: DVec3) -> DVec3 {
    quotient.map(|value| {
        let nearest = value.round();
        if (value - nearest).abs() <= value.abs() * 1e-15 { nearest } else { value }
    })
}
