//! Writes a chunk's vertices and quads: block by block, and within one by axis and then by bit.

use super::Mesher;
use super::classify::Crossings;
use super::owned::CORNER_STRIDES;
use super::vertex::vertex;
use crate::constants::{BLOCK_SIDE, MARGIN, MAX_U16_VERTICES};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::simd::*;
use glam::IVec3;

#[derive(Clone, Copy)]
pub struct Cell {
    sample: u32,
    /// x, y and z, a byte each, counted from the margin's start.
    place: u32,
}

impl Mesher {
    /// The mesh of what was classified, if it has triangles. The fringe must have been stored.
    pub fn emit(&mut self) -> Option<Mesh> {
        self.crossings.first()?;
        // For the sake of the bit-counting instructions that come with a vector instruction set.
        let indices = with_lanes!(self.target, _lanes => self.list_cells_and_quads());
        let make = |cells: &[Cell], side| with_lanes!(self.target, l => self.vertices(l, cells, side));
        let mut vertices = make(&self.cells, 1);
        for (side, (places, cells)) in [1, 2].into_iter().zip(self.in_coarser_neighbours()) {
            places.into_iter().zip(make(&cells, side)).for_each(|(place, vertex)| vertices[place] = vertex);
        }
        Some(Mesh { vertices, indices })
    }

    #[inline(always)]
    fn list_cells_and_quads(&mut self) -> Indices {
        let [_, y_stride, z_stride] = self.blocks.strides();
        let within: [Cell; 64] = std::array::from_fn(|bit| {
            let (x, y, z) = (bit % BLOCK_SIDE, bit / PACKET_LANES, bit / BLOCK_SIDE % BLOCK_SIDE);
            Cell { sample: (x + y * y_stride + z * z_stride) as u32, place: (x | y << 8 | z << 16) as u32 }
        });
        self.cells.clear();
        for crossings in &self.crossings {
            let place @ [x, y, z] = self.block_position(crossings.block);
            let (sample, place) =
                (self.blocks.first_sample(place) as u32, (BLOCK_SIDE * (x | y << 8 | z << 16)) as u32);
            for bit in set_bits(crossings.cells) {
                self.cells.push(Cell { sample: sample + within[bit].sample, place: place + within[bit].place });
            }
        }
        for (vertex, cell) in self.cells.iter().enumerate() {
            self.vertex_of_cell[cell.sample as usize] = vertex as u32;
        }
        match self.cells.len() {
            ..=MAX_U16_VERTICES => Indices::U16(self.quads(&within, |index| index as u16)),
            _ => Indices::U32(self.quads(&within, |index| index)),
        }
    }

    /// The steps from a cube's lowest sample to its corners.
    fn corner_steps(&self, side: usize) -> [usize; 8] {
        let strides = self.blocks.strides();
        std::array::from_fn(|corner| {
            (0..3).filter(|&axis| corner & CORNER_STRIDES[axis] != 0).map(|axis| side * strides[axis]).sum()
        })
    }

    /// A cell in a coarser neighbour takes that chunk's vertex. If the large cell has no crossing of its own, the first
    /// of its eighths that has one stands for it. This gives the vertices to replace and their cells: eighths, then whole.
    fn in_coarser_neighbours(&self) -> [(Vec<usize>, Vec<Cell>); 2] {
        let (mut borrowed, cells) = (<[(Vec<_>, Vec<_>); 2]>::default(), (self.blocks.last * BLOCK_SIDE) as i32);
        let (strides, steps) = (
            IVec3::from(self.blocks.strides().map(|stride| stride as i32)),
            [1, 2].map(|side| self.corner_steps(side)),
        );
        for (vertex, cell) in self.cells.iter().enumerate().take_while(|_| self.seams.coarser != 0) {
            let place = (IVec3::splat(cell.place as i32) >> IVec3::new(0, 8, 16)) & 0xff;
            if !self.seams.is_coarser(place - MARGIN as i32, cells) {
                continue;
            }
            let eighths = (0..8).map(|nth| ((place & !1) + ((IVec3::splat(nth) >> IVec3::new(0, 2, 1)) & 1), 0));
            let is_crossed = |&(first, size): &(IVec3, usize)| {
                let in_ground =
                    steps[size].iter().filter(|&&step| self.fields[0][first.dot(strides) as usize + step] < 0.0);
                (1..8).contains(&in_ground.count())
            };
            if let Some((first, size)) = [(place & !1, 1)].into_iter().chain(eighths).find(is_crossed) {
                borrowed[size].0.push(vertex);
                borrowed[size].1.push(Cell {
                    sample: first.dot(strides) as u32,
                    place: (first.x | first.y << 8 | first.z << 16) as u32,
                });
            }
        }
        borrowed
    }

    #[inline(always)]
    fn quads<I: Copy>(&self, within: &[Cell; 64], narrow: impl Fn(u32) -> I) -> Vec<I> {
        let mut count = 0;
        for Crossings { edges: [x, y, z], .. } in &self.crossings {
            count += (x.count_ones() + y.count_ones() + z.count_ones()) as usize;
        }
        let (mut quads, strides, vertex_of_cell) =
            (Vec::with_capacity(count), self.blocks.strides(), &self.vertex_of_cell[..]);
        for crossings in &self.crossings {
            let (first, signs) =
                (self.blocks.first_sample(self.block_position(crossings.block)), self.signs[crossings.block]);
            for (axis, edges) in crossings.edges.into_iter().enumerate() {
                let (u, v) = (strides[(axis + 1) % 3], strides[(axis + 2) % 3]);
                for bit in set_bits(edges) {
                    // The quad faces away from the end that is in the ground.
                    let turn = std::hint::select_unpredictable(signs >> bit & 1 == 1, u, v);
                    let sample = first + within[bit].sample as usize;
                    let vertex = |back: usize| narrow(vertex_of_cell[sample - back]);
                    let (own, opposite) = (vertex(0), vertex(u + v));
                    quads.push([own, vertex(turn), opposite, own, opposite, vertex(u + v - turn)]);
                }
            }
        }
        quads.into_flattened()
    }

    #[inline(always)]
    fn vertices<L: Lanes>(&self, l: L, cells: &[Cell], side: usize) -> Vec<Vertex> {
        let (mut vertices, steps) = (Vec::with_capacity(cells.len()), self.corner_steps(side));
        let field = &self.fields[if side == 2 && self.fields_in_use > 2 { 2 } else { 0 }];
        let (mut corners, mut places) = ([Packet::splat(1.0); 8], Packet::default());
        let [mut positions, mut normals] = [[Packet::default(); 3]; 2];
        for cells in cells.chunks(PACKET_LANES) {
            for (lane, cell) in (0..PACKET_LANES).zip(cells) {
                let around = &field[cell.sample as usize..][..=steps[7]];
                for (corner, step) in corners.iter_mut().zip(steps) {
                    corner.0[lane] = around[step];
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
                (positions[axis], normals[axis]) =
                    (l.packet(cell + offset[axis] * side as f32), l.packet(normal[axis]));
            }
            let mut made = [Vertex::default(); PACKET_LANES];
            for (lane, vertex) in made.iter_mut().enumerate() {
                for axis in 0..3 {
                    (vertex.position[axis], vertex.normal[axis]) = (positions[axis].0[lane], normals[axis].0[lane]);
                }
            }
            if let Some(materials) = self.materials() {
                let (mut least, mut deepest) = (densities[0], l.word(0));
                for (density, step) in densities.into_iter().zip(steps) {
                    (least, deepest) =
                        (least.min(density), density.simd_lt(least).select(l.word(step as u32), deepest));
                }
                for ((vertex, cell), step) in made.iter_mut().zip(cells).zip(deepest.as_slice()) {
                    vertex.material = materials[(cell.sample + step) as usize] as u32;
                }
            }
            vertices.extend_from_slice(&made[..cells.len()]);
        }
        vertices
    }
}
