//! Turns a chunk's samples into a mesh on the CPU, by naive surface nets. `shaders/chunks/` does the same on the GPU,
//! and gives the vertices and the quads in the same order.
//!
//! # Surface nets
//!
//! The density is known at *samples* on a grid, and is negative in the ground. A *cell* is the cube between eight
//! samples. An edge between two neighbouring samples is *crossed* if just one of them is in the ground.
//!
//! Each cell that has a crossed edge gets one vertex, at the mean of the points where the surface crosses its edges.
//! Each crossed edge gets one quad, which joins the vertices of the four cells around that edge. In 2D an edge has two
//! cells around it, and its quad is a line. Here the two crossed upright edges give the lines from A to B and B to C:
//!
//! ```text
//! o-----------o-----------o-----------o      o        a sample in the air
//! |           |           |           |      #        a sample in the ground
//! |           x     B     x           |      x        where the surface crosses an edge
//! |        A  |           |  C        |      A, B, C  the vertices of the three cells
//! o-----x-----#-----------#-----x-----o
//! ```
//!
//! # The margin and the blocks
//!
//! An edge on a chunk's border has cells around it that lie outside, so a chunk has a *margin* of two samples before
//! its first, and one after its last. Of the chunks that touch such an edge, exactly one *owns* it and makes its quad.
//! The samples are cut into *blocks* of 4x4x4. Along one axis of a chunk of 16 cells:
//!
//! ```text
//! sample   -2 -1  0  1 | 2  3  4  5 | 6  7  8  9 | 10 11 12 13 | 14 15 16 17 | 18 19 20 21
//!                 [------------------ the chunk's cells ---------------]
//! block         0      |      1     |      2     |      3      |  4 (last)   |  5 (extra)
//! ```
//!
//! The extra block is only there for a coarser neighbour, whose cell reaches from sample 16 to sample 18.
//!
//! # Bit masks
//!
//! A block's 64 signs are one `u64`, with a bit set for each sample in the ground. Shifting that mask moves each
//! sample's neighbour into its bit, so one XOR finds the crossed edges among 64. No density is read for that.
//!
//! So a block that is proven to be all air or all ground needs only a sign, and is not evaluated. The exception is the
//! *fringe*: skipped blocks that hold a corner of a cell with a vertex, whose position depends on all eight densities.
//!
//! # Making a mesh
//!
//! 1. [`Mesher::start_chunk`].
//! 2. [`Mesher::fill`], [`Mesher::adopt`] or [`Mesher::store`] for each block, and then [`Mesher::edit_signs`] if the
//!    chunk is edited.
//! 3. [`Mesher::classify`] finds the crossed edges and their cells, and lists the fringe.
//! 4. [`Mesher::store`] for the fringe, and then [`Mesher::edit_values`] if the chunk is edited.
//! 5. [`Mesher::emit`] writes the mesh. For a mesh of cubes, [`Mesher::faces`] and [`merge_faces`] do.
//!
//! Samples, blocks, a mask's bits and a cell's corners are all numbered alike: x varies fastest, then z, then y.

mod blocks;
mod blocky;
mod cell;
mod classify;
mod coarser;
mod edits;
mod emit;
mod masks;
mod owned;
mod shared;
mod vertex;
mod vertices;
#[cfg(feature = "world")]
mod voxels;

pub use blocks::{BLOCK_SAMPLES, BlockGrid};
pub use blocky::{Face, merge_faces};
pub use owned::{OwnedEdges, owned_edges};
pub use shared::SharedBlock;
#[cfg(feature = "world")]
pub use voxels::{MaterialSet, Voxels};

use crate::constants::BLOCK_SIDE;
use crate::grid::{MesherKind, Seams};
use crate::simd::*;
use cell::Cell;
use classify::Crossings;
use masks::{ALL, NONE};
use std::ops::Range;

/// A value that the graph gives for each sample.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Density,
    Material,
}

impl Field {
    /// The fields in the order of a mesh's roots. A graph need not have a material.
    pub const ALL: [Self; 2] = [Self::Density, Self::Material];
}

/// The buffers for meshing one chunk at a time.
pub struct Mesher {
    blocks: BlockGrid,
    target: Target,
    /// Each block's x, y and z, to save dividing.
    block_positions: Vec<[u8; 3]>,
    graph_has_materials: bool,

    /// Which of the chunk's neighbours are of another level, and the edges that this leaves it.
    seams: Seams,
    owned_edges: OwnedEdges,

    /// For each block, a mask of the samples that are in the ground.
    signs: Vec<u64>,
    /// For each block, whether it has been stored, or has been listed in the fringe and so will be.
    is_evaluated: Vec<bool>,

    /// Each sample's density. Like the next two, it holds stale values in blocks that are not evaluated.
    densities: Vec<f32>,
    /// Each sample's material, if `has_materials`.
    materials: Vec<f32>,
    /// Each sample's density as a coarser neighbour sees it, if `has_coarser_densities`. Edits reach farther there.
    coarser_densities: Vec<f32>,
    /// Whether the graph or an edit gives this chunk materials.
    has_materials: bool,
    /// Whether this chunk is edited and has a coarser neighbour.
    has_coarser_densities: bool,

    /// The blocks that add to the mesh, in order.
    crossings: Vec<Crossings>,
    /// The cell of each vertex.
    cells: Vec<Cell>,
    /// The vertex of each cell that has one, indexed by the sample at the cell's lowest corner.
    vertex_of_cell: Vec<u32>,
}

impl Mesher {
    pub fn new(blocks: BlockGrid, graph_has_materials: bool, kind: MesherKind, target: Target) -> Self {
        let sample_count = blocks.samples_per_side().pow(3);
        let position_in_bytes = |block| blocks.position(block).map(|along| along as u8);
        Self {
            blocks,
            target,
            block_positions: (0..blocks.count()).map(position_in_bytes).collect(),
            graph_has_materials,
            seams: Seams::default(),
            owned_edges: owned_edges(Seams::default(), kind),
            signs: vec![NONE; blocks.count()],
            is_evaluated: vec![false; blocks.count()],
            densities: vec![0.0; sample_count],
            materials: if graph_has_materials { vec![0.0; sample_count] } else { Vec::new() },
            coarser_densities: Vec::new(),
            has_materials: graph_has_materials,
            has_coarser_densities: false,
            crossings: Vec::new(),
            cells: Vec::new(),
            vertex_of_cell: vec![0; sample_count],
        }
    }

    /// Forgets the previous chunk. Each block must then be filled or stored.
    pub fn start_chunk(&mut self, seams: Seams) {
        if self.seams != seams {
            self.seams = seams;
            // A blocky chunk never has seams, so only surface nets get here.
            self.owned_edges = owned_edges(seams, MesherKind::Nets);
        }
        self.is_evaluated.fill(false);
        self.has_materials = self.graph_has_materials;
        self.has_coarser_densities = false;
    }

    #[inline]
    fn materials(&self) -> Option<&[f32]> {
        self.has_materials.then_some(&self.materials)
    }

    /// [`BlockGrid::position`], from a table.
    #[inline]
    pub fn block_position(&self, block: usize) -> [usize; 3] {
        let [x, y, z] = self.block_positions[block];
        [x.into(), y.into(), z.into()]
    }

    /// Marks blocks as all ground or all air.
    #[inline]
    pub fn fill(&mut self, blocks: Range<usize>, is_ground: bool) {
        self.signs[blocks].fill(if is_ground { ALL } else { NONE });
    }

    /// Marks each block from `first` on as all ground or all air, for as long as `are_ground` lasts.
    #[inline]
    pub fn fill_each(&mut self, first: usize, are_ground: impl Iterator<Item = bool>) {
        for (signs, is_ground) in self.signs[first..].iter_mut().zip(are_ground) {
            *signs = if is_ground { ALL } else { NONE };
        }
    }

    /// Stores one field of some blocks. `slices` has each block's four horizontal slices, from the bottom up.
    pub fn store<'a>(&mut self, field: Field, blocks: &[usize], mut slices: impl Iterator<Item = &'a Packet>) {
        with_lanes!(self.target, l => {
            for &block in blocks {
                self.store_block(l, field, block, &mut slices);
            }
        });
    }

    #[inline(always)]
    fn store_block<'a, L: Lanes>(
        &mut self,
        l: L,
        field: Field,
        block: usize,
        slices: impl Iterator<Item = &'a Packet>,
    ) {
        let first_sample = self.blocks.first_sample(self.block_position(block));
        let [_, y_stride, z_stride] = self.blocks.strides();
        let values = match field {
            Field::Density => &mut self.densities[..],
            Field::Material => &mut self.materials[..],
        };
        let mut signs = NONE;
        for (y, slice) in (0..BLOCK_SIDE).zip(slices) {
            let rows = &mut values[first_sample + y * y_stride..][..(BLOCK_SIDE - 1) * z_stride + BLOCK_SIDE];
            for z in 0..BLOCK_SIDE {
                let row = &slice.0[z * BLOCK_SIDE..][..BLOCK_SIDE];
                rows[z * z_stride..z * z_stride + BLOCK_SIDE].copy_from_slice(row);
            }
            signs |= l.load(slice).simd_lt(0.0).to_bitmask() << (y * PACKET_LANES);
        }
        if field == Field::Density {
            self.signs[block] = signs;
            self.is_evaluated[block] = true;
        }
    }
}
