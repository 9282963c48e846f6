//! A chunk's *footprint*: the box within which a stroke can affect its mesh.
//!
//! The mesh depends on samples a little outside the chunk, and a stroke changes samples up to its *reach* outside its
//! own shape. Along one axis:
//!
//! ```text
//!            first   0                 cells   last
//!    ├─────────┼─────┼───────────────────┼───────┼─────────┤
//!       reach        └──── the chunk ────┘          reach
//!    └─────────────────── the footprint ───────────────────┘
//! ```
//!
//! Boxes are in the world's finest voxels.

use crate::constants::{EDIT_REACH, MARGIN};
use crate::grid::{Aabb, ChunkKey, ChunkLayout, indices_between};
use glam::{DVec3, IVec3};

/// The size of a footprint, without its position. Many chunks share one, and the methods take a chunk's index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkFootprint {
    level: u8,
    cells: u32,
    /// Such a chunk also computes some of that neighbour's vertices, and for those a stroke reaches twice as far.
    has_coarser_neighbour: bool,
    /// The finest voxel's size in metres, as the bits of an f32 so that it can be hashed.
    voxel_bits: u32,
}

/// A footprint along any one axis, in samples of the chunk's level, counted from its origin.
pub(super) struct Extent {
    /// The lowest sample that the mesh depends on.
    pub first: f64,
    /// The highest sample that the mesh depends on.
    pub last: f64,
    /// How far from its shape a stroke can change a sample.
    pub reach: f64,
}

impl ChunkFootprint {
    /// The footprint of a chunk. `layout` is level 0's.
    pub fn of(key: &ChunkKey, layout: ChunkLayout) -> Self {
        Self {
            level: key.level,
            cells: layout.cells,
            has_coarser_neighbour: key.seams.coarser != 0,
            voxel_bits: (layout.voxel as f32).to_bits(),
        }
    }

    /// The distance between the chunk's samples, in the finest voxels.
    pub(super) fn sample_spacing(self) -> f64 {
        f64::from(1u32 << self.level)
    }

    /// The finest voxel's size in metres.
    pub(super) fn voxel(self) -> f32 {
        f32::from_bits(self.voxel_bits)
    }

    /// The origin of the chunk at an index, in samples of its level.
    pub(super) fn origin(self, index: IVec3) -> DVec3 {
        index.as_dvec3() * f64::from(self.cells)
    }

    pub(super) fn extent(self) -> Extent {
        let cells = f64::from(self.cells);
        let reach = f64::from(EDIT_REACH);
        if self.has_coarser_neighbour {
            let margin = MARGIN as f64;
            Extent { first: -margin, last: cells + margin, reach: 2.0 * reach }
        } else {
            Extent { first: -1.0, last: cells, reach }
        }
    }

    /// The footprint of the chunk at an index. A stroke whose bounding box misses it cannot affect the chunk.
    pub fn aabb(self, index: IVec3) -> Aabb {
        let Extent { first, last, reach } = self.extent();
        let origin = self.origin(index);
        let spacing = self.sample_spacing();
        Aabb { min: (origin + first - reach) * spacing, max: (origin + last + reach) * spacing }
    }

    /// The indices of the chunks whose [`ChunkFootprint::aabb`] meets a box.
    pub fn chunks_meeting(self, aabb: Aabb) -> impl Iterator<Item = IVec3> {
        let Extent { first, last, reach } = self.extent();
        let cells = f64::from(self.cells);
        let spacing = self.sample_spacing();
        let lowest = ((aabb.min / spacing - last - reach) / cells).ceil();
        let highest = ((aabb.max / spacing - first + reach) / cells).floor();
        indices_between([lowest.as_ivec3(), highest.as_ivec3() + 1])
    }
}
