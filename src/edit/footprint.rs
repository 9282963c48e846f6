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

use super::source::Checkpoint;
use crate::constants::{BLOCK_SIDE, EDIT_REACH, MARGIN};
use crate::grid::{Aabb, ChunkKey, ChunkLayout, indices_between};
use glam::{DVec3, IVec3, UVec3};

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
struct Extent {
    /// The lowest sample that the mesh depends on.
    first: f64,
    /// The highest sample that the mesh depends on.
    last: f64,
    /// How far from its shape a stroke can change a sample.
    reach: f64,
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

    /// The footprint for which a level's checkpoints are baked.
    ///
    /// It is that of a chunk with a coarser neighbour. That holds the footprint of a chunk without one, so a checkpoint
    /// serves its chunk whatever the neighbours are.
    pub fn of_checkpoint(level: u8, voxel: f64) -> Self {
        Self { level, cells: Checkpoint::CELLS, has_coarser_neighbour: true, voxel_bits: (voxel as f32).to_bits() }
    }

    /// The level, if chunks of this size have checkpoints.
    pub(super) fn checkpoint_level(self) -> Option<u8> {
        (self.cells == Checkpoint::CELLS).then_some(self.level)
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
    fn origin(self, index: IVec3) -> DVec3 {
        index.as_dvec3() * f64::from(self.cells)
    }

    /// The first sample that the chunk at an index stores, in samples of its level.
    pub(super) fn first_sample(self, index: IVec3) -> DVec3 {
        self.origin(index) - MARGIN as f64
    }

    fn extent(self) -> Extent {
        let cells = f64::from(self.cells);
        let reach = f64::from(EDIT_REACH);
        if self.has_coarser_neighbour {
            let margin = MARGIN as f64;
            Extent { first: -margin, last: cells + margin, reach: 2.0 * reach }
        } else {
            Extent { first: -1.0, last: cells, reach }
        }
    }

    /// The blocks of the chunk at an index that hold a sample within reach of a box: the lowest, and one past the
    /// highest. If the box misses the chunk, they are some at its edge.
    pub fn blocks_near(self, index: IVec3, aabb: Aabb) -> [UVec3; 2] {
        let Extent { last, reach, .. } = self.extent();
        let spacing = self.sample_spacing();
        let first_sample = self.first_sample(index);
        let block_holding = |sample: DVec3| {
            let within_chunk = (sample - first_sample).clamp(DVec3::ZERO, DVec3::splat(last + MARGIN as f64));
            within_chunk.as_uvec3() / BLOCK_SIDE as u32
        };
        [block_holding((aabb.min / spacing - reach).ceil()), block_holding((aabb.max / spacing + reach).floor()) + 1]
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
