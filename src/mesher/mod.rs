//! Surface nets on the CPU, from bit masks of signs. Each stage is named as its shader is, and gives the same order.
//!
//! A chunk's samples are cut into [`BlockGrid`]. Only blocks near the surface need values: for the rest a sign is enough.
//! A chunk has a quad for each crossed edge that it owns, and a vertex for each cell around one.

mod blocks;
mod blocky;
mod classify;
mod edits;
mod emit;
mod owned;
mod vertex;
mod voxels;

pub use blocks::BlockGrid;
pub use blocky::{Face, merge_faces};
pub use owned::{OwnedEdges, owned_edges};
pub use voxels::{MaterialSet, Voxels};

use crate::constants::BLOCK_SIDE;
use crate::grid::{MesherKind, Seams};
use crate::simd::*;
use classify::Crossings;
use std::ops::Range;

pub struct Mesher {
    blocks: BlockGrid,
    target: Target,
    seams: Seams,
    owned: OwnedEdges,
    /// Each block's x, y and z, to save dividing.
    places: Vec<[u8; 3]>,
    /// For each block, the samples that are in the ground.
    signs: Vec<u64>,
    is_evaluated: Vec<bool>,
    /// Each sample's density, its material, and the density that edits leave there at the next coarser level. x varies
    /// fastest, then z, then y.
    fields: [Vec<f32>; 3],
    fields_in_use: usize,
    /// Those that the graph gives.
    roots: usize,
    crossings: Vec<Crossings>,
    /// The cell of each vertex, and the vertex of each cell, by the sample at the cell's lowest corner.
    cells: Vec<emit::Cell>,
    vertex_of_cell: Vec<u32>,
}

impl Mesher {
    pub fn new(blocks: BlockGrid, roots: usize, kind: MesherKind, target: Target) -> Self {
        let samples = blocks.samples_per_side().pow(3);
        Self {
            places: (0..blocks.count()).map(|block| blocks.position(block).map(|along| along as u8)).collect(),
            signs: vec![0; blocks.count()],
            is_evaluated: vec![false; blocks.count()],
            fields: [0, 1, 2].map(|field| vec![0.0; if field < roots { samples } else { 0 }]),
            fields_in_use: roots,
            roots,
            seams: Seams::default(),
            owned: owned_edges(Seams::default(), kind),
            crossings: Vec::new(),
            cells: Vec::new(),
            vertex_of_cell: vec![0; samples],
            blocks,
            target,
        }
    }

    /// Starts a chunk. Each block must then be filled or stored.
    pub fn clear(&mut self, seams: Seams) {
        if std::mem::replace(&mut self.seams, seams) != seams {
            self.owned = owned_edges(seams, MesherKind::Nets);
        }
        self.is_evaluated.fill(false);
        self.fields_in_use = self.roots;
    }

    #[inline]
    fn materials(&self) -> Option<&[f32]> {
        (self.fields_in_use > 1).then_some(&self.fields[1])
    }

    #[inline]
    pub fn block_position(&self, block: usize) -> [usize; 3] {
        let [x, y, z] = self.places[block];
        [x.into(), y.into(), z.into()]
    }

    /// Marks blocks as all ground or all air.
    #[inline]
    pub fn fill(&mut self, blocks: Range<usize>, is_ground: bool) {
        self.signs[blocks].fill(if is_ground { u64::MAX } else { 0 });
    }

    /// The same for each block in turn, from `first`.
    #[inline]
    pub fn fill_each(&mut self, first: usize, are_ground: impl Iterator<Item = bool>) {
        self.signs[first..]
            .iter_mut()
            .zip(are_ground)
            .for_each(|(signs, is_ground)| *signs = if is_ground { u64::MAX } else { 0 });
    }

    /// Takes densities (field 0) or materials (field 1): each block's four levels in turn.
    pub fn store<'a>(&mut self, field: usize, blocks: &[usize], mut levels: impl Iterator<Item = &'a Packet>) {
        with_lanes!(self.target, l => {
            for &block in blocks {
                self.store_block(l, field, block, &mut levels);
            }
        });
    }

    #[inline(always)]
    fn store_block<'a, L: Lanes>(
        &mut self,
        l: L,
        field: usize,
        block: usize,
        levels: impl Iterator<Item = &'a Packet>,
    ) {
        let (first, [_, y_stride, z_stride]) =
            (self.blocks.first_sample(self.block_position(block)), self.blocks.strides());
        let (values, mut signs) = (&mut self.fields[field][..], 0);
        for (y, level) in (0..BLOCK_SIDE).zip(levels) {
            let rows = &mut values[first + y * y_stride..][..(BLOCK_SIDE - 1) * z_stride + BLOCK_SIDE];
            for z in 0..BLOCK_SIDE {
                rows[z * z_stride..z * z_stride + BLOCK_SIDE].copy_from_slice(&level.0[z * BLOCK_SIDE..][..BLOCK_SIDE]);
            }
            signs |= l.load(level).simd_lt(0.0).to_bitmask() << (y * PACKET_LANES);
        }
        if field == 0 {
            (self.signs[block], self.is_evaluated[block]) = (signs, true);
        }
    }
}
