//! A table of the edges that a chunk owns, as bit masks. The CPU and the GPU back end both read it.
//!
//! A chunk *owns* an edge if it is the one to make that edge's quad. [`Seams::owns`] decides that for one edge, and the
//! table holds its answers for 64 cells at a time. Two facts keep it small, whatever the chunk's size:
//!
//! - On each axis, the answer depends only on the *zone* of the edge's lower end: the chunk's start, its inside, or its
//!   end.
//! - So on each axis, all blocks but the first and the last are alike. That makes 27 *classes* of block.

use super::cell::is_far;
use super::masks::{NONE, plane};
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::grid::{MesherKind, Seams};
use glam::IVec3;
use std::array::from_fn;
use std::ops::Range;

/// One of a cell's twelve edges.
#[derive(Clone, Copy)]
pub struct CellEdge {
    pub axis: usize,
    /// The corner at the edge's lower end.
    pub corner: usize,
}

/// The edges of a cell. The first three lead from corner 0 along x, y and z. The shaders rely on this order.
pub const CELL_EDGES: [CellEdge; 12] = [
    CellEdge { axis: 0, corner: 0 },
    CellEdge { axis: 1, corner: 0 },
    CellEdge { axis: 2, corner: 0 },
    CellEdge { axis: 1, corner: 1 },
    CellEdge { axis: 2, corner: 1 },
    CellEdge { axis: 0, corner: 2 },
    CellEdge { axis: 1, corner: 2 },
    CellEdge { axis: 2, corner: 4 },
    CellEdge { axis: 0, corner: 4 },
    CellEdge { axis: 1, corner: 3 },
    CellEdge { axis: 2, corner: 5 },
    CellEdge { axis: 0, corner: 6 },
];

/// For each [`block_class`] and each of the [`CELL_EDGES`], a mask of the cells in which the chunk owns that edge.
pub type OwnedEdges = [[u64; 12]; 27];

/// The class of the blocks that touch no face of the chunk.
pub const INNER_CLASS: usize = 13;

/// The table is worked out for a model chunk of this many cells a side, which has exactly one block of each class.
const MODEL_CELLS: i32 = (3 * BLOCK_SIDE - 2 * MARGIN) as i32;

/// The class of the block at a position. `last` is the position on each axis of the last block that has cells.
#[inline(always)]
pub fn block_class([x, y, z]: [usize; 3], last: usize) -> usize {
    let in_model = |along: usize| usize::from(along > 0) + usize::from(along == last);
    in_model(x) + 3 * in_model(z) + 9 * in_model(y)
}

pub fn owned_edges(seams: Seams, kind: MesherKind) -> OwnedEdges {
    let is_blocky = kind == MesherKind::Blocky;
    // A cube at the chunk's start has a face on the edge that leads into it, which starts one sample earlier.
    let inside_start = if is_blocky { 0 } else { 1 };
    let zones = [inside_start - 1..inside_start, inside_start..MODEL_CELLS, MODEL_CELLS..MODEL_CELLS + 1];
    let masks: [[ZoneMasks; 3]; 3] = from_fn(|axis| from_fn(|zone| ZoneMasks::new(axis, &zones[zone])));

    let mut table = [[NONE; 12]; 27];
    for axis in 0..3 {
        // The 27 offsets stand for every choice of a zone on each axis.
        for offset in Seams::neighbour_offsets() {
            let zone = (offset + 1).as_usizevec3().to_array();
            let start = IVec3::from(zone.map(|zone| zones[zone].start));
            let leads_into_cube = is_blocky && offset == -IVec3::AXES[axis];
            if seams.owns(start, axis, MODEL_CELLS) || leads_into_cube {
                add_edges(&mut table, axis, from_fn(|axis| &masks[axis][zone[axis]]));
            }
        }
    }
    table
}

/// Marks as owned each edge along `axis` whose lower end lies in the given zone on x, on y and on z.
fn add_edges(table: &mut OwnedEdges, axis: usize, zones: [&ZoneMasks; 3]) {
    for (index, edge) in CELL_EDGES.iter().enumerate() {
        if edge.axis != axis {
            continue;
        }
        let [on_x, on_y, on_z] =
            from_fn(|axis| if is_far(edge.corner, axis) { &zones[axis].far_side } else { &zones[axis].near_side });
        for (class, masks) in table.iter_mut().enumerate() {
            masks[index] |= on_x[class % 3] & on_y[class / 9] & on_z[class / 3 % 3];
        }
    }
}

/// The cells that touch one zone of one axis, for each of the model chunk's three blocks along that axis.
struct ZoneMasks {
    /// The cells whose near side lies in the zone.
    near_side: [u64; 3],
    /// The cells whose far side lies in the zone.
    far_side: [u64; 3],
}

impl ZoneMasks {
    /// `zone` is a range of samples, relative to the chunk's origin.
    fn new(axis: usize, zone: &Range<i32>) -> Self {
        let cells_in_zone = |block: usize, side_offset: usize| {
            let mut cells = NONE;
            for offset in 0..BLOCK_SIDE {
                let sample = (block * BLOCK_SIDE + offset + side_offset) as i32 - MARGIN as i32;
                if zone.contains(&sample) {
                    cells |= plane(axis, offset);
                }
            }
            cells
        };
        Self { near_side: from_fn(|block| cells_in_zone(block, 0)), far_side: from_fn(|block| cells_in_zone(block, 1)) }
    }
}
