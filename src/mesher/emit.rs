//! Writes a chunk's vertices and quads: block by block, and within one by axis and then by bit.

use super::Mesher;
use super::classify::CORNER_STRIDES;
use super::vertex::vertex;
use crate::constants::{BLOCK, MARGIN, MOST_SHORT_VERTICES};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::simd::*;

#[derive(Clone, Copy)]
pub struct Cell {
    sample: u32,
    /// x, y and z, a byte each, counted from the margin's start.
    place: u32,
}

#[inline(always)]
pub fn set_bits(mut mask: u64) -> impl ExactSizeIterator<Item = usize> {
    (0..mask.count_ones()).map(move |_| {
        let bit = mask.trailing_zeros();
        mask &= mask - 1;
        bit as usize % 64
    })
}

impl Mesher {
    /// The mesh of what was classified, if it has triangles. The fringe must have been stored.
    pub fn emit(&mut self) -> Option<Mesh> {
        self.crossings.first()?;
        Some(with_lanes!(self.target, l => self.emit_with(l)))
    }

    #[inline(always)]
    fn emit_with<L: Lanes>(&mut self, l: L) -> Mesh {
        let [_, y_stride, z_stride] = self.blocks.strides();
        let within: [Cell; 64] = std::array::from_fn(|bit| {
            let (x, y, z) = (bit % BLOCK, bit / PACKET, bit / BLOCK % BLOCK);
            Cell { sample: (x + y * y_stride + z * z_stride) as u32, place: (x | y << 8 | z << 16) as u32 }
        });
        self.cells.clear();
        for crossings in &self.crossings {
            let place @ [x, y, z] = self.place(crossings.block);
            let (sample, place) = (self.blocks.first_sample(place) as u32, (BLOCK * (x | y << 8 | z << 16)) as u32);
            let cell = |bit: usize| Cell { sample: sample + within[bit].sample, place: place + within[bit].place };
            self.cells.extend(set_bits(crossings.cells).map(cell));
        }
        for (vertex, cell) in self.cells.iter().enumerate() {
            self.vertex_of_cell[cell.sample as usize] = vertex as u32;
        }
        let indices = match self.cells.len() {
            ..=MOST_SHORT_VERTICES => Indices::U16(self.quads(&within, |index| index as u16)),
            _ => Indices::U32(self.quads(&within, |index| index)),
        };
        Mesh { vertices: self.vertices(l), indices }
    }

    #[inline(always)]
    fn quads<I: Copy>(&self, within: &[Cell; 64], narrow: impl Fn(u32) -> I) -> Vec<I> {
        let count =
            self.crossings.iter().flat_map(|crossings| crossings.edges).map(|edges| edges.count_ones() as usize);
        let (mut quads, strides) = (Vec::with_capacity(count.sum()), self.blocks.strides());
        for crossings in &self.crossings {
            let (first, signs) = (self.blocks.first_sample(self.place(crossings.block)), self.signs[crossings.block]);
            for (axis, edges) in crossings.edges.into_iter().enumerate() {
                let (u, v) = (strides[(axis + 1) % 3], strides[(axis + 2) % 3]);
                quads.extend(set_bits(edges).map(|bit| {
                    // The quad faces away from the end that is in the ground.
                    let turn = std::hint::select_unpredictable(signs >> bit & 1 == 1, u, v);
                    let sample = first + within[bit].sample as usize;
                    let [a, b, c, d] =
                        [0, turn, u + v, u + v - turn].map(|back| narrow(self.vertex_of_cell[sample - back]));
                    [a, b, c, a, c, d]
                }));
            }
        }
        quads.into_flattened()
    }

    #[inline(always)]
    fn vertices<L: Lanes>(&self, l: L) -> Vec<Vertex> {
        let strides = self.blocks.strides();
        let steps: [usize; 8] = std::array::from_fn(|corner| {
            (0..3).filter(|&axis| corner & CORNER_STRIDES[axis] != 0).map(|axis| strides[axis]).sum()
        });
        let mut vertices = Vec::with_capacity(self.cells.len());
        let (mut corners, mut places) = ([Packet::splat(1.0); 8], Packet::default());
        let [mut positions, mut normals] = [[Packet::default(); 3]; 2];
        for cells in self.cells.chunks(PACKET) {
            for (lane, cell) in (0..PACKET).zip(cells) {
                for pair in 0..4 {
                    let densities = &self.fields[0][cell.sample as usize + steps[2 * pair]..][..2];
                    (corners[2 * pair].0[lane], corners[2 * pair + 1].0[lane]) = (densities[0], densities[1]);
                }
                places.0[lane] = f32::from_bits(cell.place);
            }
            let mut densities = [l.splat(0.0); 8];
            for (density, corner) in densities.iter_mut().zip(&corners) {
                *density = l.load(corner);
            }
            let (offset, normal) = vertex(l, densities);
            for axis in 0..3 {
                let cell = l.float(l.load(&places).to_bits() >> (8 * axis as u32) & 0xff) - MARGIN as f32;
                (positions[axis], normals[axis]) = (l.packet(cell + offset[axis]), l.packet(normal[axis]));
            }
            vertices.extend((0..cells.len().min(PACKET)).map(|lane| {
                let [position, normal] = [&positions, &normals].map(|[x, y, z]| [x.0[lane], y.0[lane], z.0[lane]]);
                let material = self.fields.get(1).map_or(0, |materials| {
                    let deeper = |a: usize, b: usize| if corners[b].0[lane] < corners[a].0[lane] { b } else { a };
                    materials[cells[lane].sample as usize + steps[(1..8).fold(0, deeper)]] as u32
                });
                Vertex { position, normal, material }
            }));
        }
        vertices
    }
}
