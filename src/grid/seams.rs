//! Decides which chunk meshes each edge, where chunks of different levels of detail meet.
//!
//! Surface nets make one quad for each edge between two samples that the surface crosses. An edge on a chunk's border
//! touches two or four chunks, and exactly one of them must make its quad: that chunk *owns* the edge.
//!
//! All 26 neighbours of a chunk are within one level of it. The finest chunk that touches an edge owns it. Among
//! chunks of one level, the owner is the one that holds the edge's lower end, unless that end lies in a coarser chunk.
//!
//! A neighbour is named by its *offset*, which is -1, 0 or 1 on each axis.

use glam::IVec3;

/// The eight neighbours that touch a chunk only at a corner.
const CORNER_NEIGHBOURS: u32 = 0b101_000_101_000_000_000_101_000_101;

/// Which of a chunk's neighbours are of another level. Each mask has the [`Seams::bit`] of those neighbours set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Seams {
    pub finer: u32,
    pub coarser: u32,
}

impl Seams {
    /// The bit for the neighbour at an offset. The offset of zero is the chunk itself.
    pub fn bit(offset: IVec3) -> u32 {
        1 << (offset + 1).dot(IVec3::new(1, 9, 3))
    }

    /// All 27 offsets, zero included, in the order of their bits.
    pub fn neighbour_offsets() -> impl Iterator<Item = IVec3> {
        (0..27).map(|bit| IVec3::new(bit % 3, bit / 9, bit / 3 % 3) - 1)
    }

    /// The offset of the chunk that holds a cell. `cell` is relative to this chunk, which has `cells` a side.
    pub fn neighbour_holding(cell: IVec3, cells: i32) -> IVec3 {
        let is_after = cell.cmpge(IVec3::splat(cells));
        let is_before = cell.cmplt(IVec3::ZERO);
        IVec3::from(is_after) - IVec3::from(is_before)
    }

    /// Whether a cell lies in a coarser neighbour.
    pub fn is_coarser(self, cell: IVec3, cells: i32) -> bool {
        self.coarser & Self::bit(Self::neighbour_holding(cell, cells)) != 0
    }

    /// Whether a coarser neighbour lies on the positive side of some axis.
    ///
    /// Its cells are twice as large, so the chunk needs one more sample there, and so one more block of samples.
    pub fn needs_extra_block(self) -> bool {
        let is_coarser_and_after = |offset: IVec3| offset.max_element() == 1 && self.coarser & Self::bit(offset) != 0;
        self.coarser != 0 && Self::neighbour_offsets().any(is_coarser_and_after)
    }

    /// Whether the chunk owns the edge that leads from the sample `start` along `axis`.
    pub fn owns(self, start: IVec3, axis: usize, cells: i32) -> bool {
        let u = IVec3::AXES[(axis + 1) % 3];
        let v = IVec3::AXES[(axis + 2) % 3];
        // The four cells around the edge, in order of their claim to it.
        let cells_around = [start, start - u, start - v, start - u - v];
        let chunks_around = cells_around.map(|cell| Self::bit(Self::neighbour_holding(cell, cells)));
        if chunks_around.iter().any(|chunk| self.finer & chunk != 0) {
            return false;
        }
        let first_of_this_level = chunks_around.into_iter().find(|chunk| self.coarser & chunk == 0);
        first_of_this_level == Some(Self::bit(IVec3::ZERO))
    }

    /// Drops the neighbours that make no difference to the chunk's mesh, so that it is not remade when they change.
    pub fn essential(self) -> Self {
        // No edge lies between a chunk and one that it touches at a corner.
        let mut essential = Self { finer: 0, coarser: self.coarser & !CORNER_NEIGHBOURS };
        if self.finer == 0 {
            return essential;
        }
        // Face neighbours go first, since a finer one also takes the edges along the face's four sides.
        let across_faces = Self::neighbour_offsets().filter(|offset| offset.length_squared() == 1);
        let across_edges = Self::neighbour_offsets().filter(|offset| offset.length_squared() == 2);
        for offset in across_faces.chain(across_edges) {
            let with_neighbour = Self { finer: essential.finer | (self.finer & Self::bit(offset)), ..essential };
            if with_neighbour != essential && with_neighbour.owns_other_edges_than(essential, offset) {
                essential = with_neighbour;
            }
        }
        essential
    }

    /// Whether the two disagree about any edge on the border with the neighbour at an offset.
    fn owns_other_edges_than(self, other: Self, neighbour: IVec3) -> bool {
        // A chunk of two cells has every case: on each axis, a sample at its start, one within, and one at its end.
        const CELLS: i32 = 2;
        let on_border = Self::neighbour_offsets().filter(|offset| offset.dot(neighbour) == neighbour.length_squared());
        for sample in on_border.map(|offset| offset + 1) {
            if (0..3).any(|axis| self.owns(sample, axis, CELLS) != other.owns(sample, axis, CELLS)) {
                return true;
            }
        }
        false
    }
}
