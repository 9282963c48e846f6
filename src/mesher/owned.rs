//! Which edges a chunk owns, as masks. Both fast back ends read this table.

use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::grid::{MesherKind, Seams};
use glam::IVec3;

/// The twelve edges of a cell: each one's axis, and its lower corner. The first three start at the lowest corner.
pub const CELL_EDGES: [(usize, usize); 12] =
    [(0, 0), (1, 0), (2, 0), (1, 1), (2, 1), (0, 2), (1, 2), (2, 4), (0, 4), (1, 3), (2, 5), (0, 6)];
/// A cell's corners are counted as samples are. This is the step to the next on x, y and z.
pub const CORNER_STRIDES: [usize; 3] = [1, 4, 2];
/// From a block's bit to its neighbour on x, y and z.
pub const BIT_STRIDES: [usize; 3] = [1, 16, 4];
/// The bits at the start of each axis.
pub const FIRST_FACES: [u64; 3] = [0x1111_1111_1111_1111, 0xffff, 0x000f_000f_000f_000f];

/// For a block that is first, inner or last on each axis, and for each of [`CELL_EDGES`]: the cells whose edge it is
/// the chunk's to mesh. Blocks are counted by x, then z, then y.
pub type OwnedEdges = [[u64; 12]; 27];

pub fn owned_edges(seams: Seams, kind: MesherKind) -> OwnedEdges {
    // A chunk of three blocks a side has every kind. In it, a sample is at the start, within, or at the end.
    const CELLS: i32 = (3 * BLOCK_SIDE - 2 * MARGIN) as i32;
    let is_blocky = kind == MesherKind::Blocky;
    // A cube at the chunk's start has a face on the edge that comes into it.
    let zones = if is_blocky { [-1..0, 0..CELLS, CELLS..CELLS + 1] } else { [0..1, 1..CELLS, CELLS..CELLS + 1] };
    let in_zone = |axis: usize, block: usize, step: usize, zone: usize| {
        let holds =
            |&layer: &usize| zones[zone].contains(&((block * BLOCK_SIDE + layer + step) as i32 - MARGIN as i32));
        (0..BLOCK_SIDE).filter(holds).fold(0, |mask, layer| mask | FIRST_FACES[axis] << (layer * BIT_STRIDES[axis]))
    };
    let masks: [[[[u64; 3]; 2]; 3]; 3] = [0, 1, 2]
        .map(|axis| [0, 1, 2].map(|block| [0, 1].map(|step| [0, 1, 2].map(|zone| in_zone(axis, block, step, zone)))));
    let mut table = [[0; 12]; 27];
    for (axis, way) in (0..3).flat_map(|axis| Seams::neighbour_offsets().map(move |way| (axis, way))) {
        let zone = (way + 1).as_usizevec3();
        let start = IVec3::from(zone.to_array().map(|zone| zones[zone].start));
        if !(seams.owns(start, axis, CELLS) || is_blocky && way == -IVec3::AXES[axis]) {
            continue;
        }
        for (edge, &(_, corner)) in CELL_EDGES.iter().enumerate().filter(|(_, edge)| edge.0 == axis) {
            let on = |axis: usize, block: usize| {
                masks[axis][block][usize::from(corner & CORNER_STRIDES[axis] != 0)][zone[axis]]
            };
            table
                .iter_mut()
                .enumerate()
                .for_each(|(kind, row)| row[edge] |= on(0, kind % 3) & on(1, kind / 9) & on(2, kind / 3 % 3));
        }
    }
    table
}
