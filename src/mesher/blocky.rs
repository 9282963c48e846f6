//! Cubes: the solid voxel at (i, j, k) fills the space from there to (i + 1, j + 1, k + 1).
//!
//! A face that touches air is a crossed edge, so it is found as a quad of surface nets is. A chunk has the faces of its
//! own voxels.

use super::{BlockGrid, Mesher};
use crate::constants::{BLOCK_SIDE, MARGIN};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::simd::set_bits;
use glam::{IVec3, Vec3};

/// A crossed edge. From the lowest bit: its lower end's x, y and z in seven bits each, counted from the margin's start;
/// its axis in two; whether that end is the solid one; and the solid end's material.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Face(u32);

/// Faces that may be merged.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sheet {
    axis: u8,
    faces_forward: bool,
    plane: u8,
    material: u8,
}

impl Face {
    /// `start` is counted from the chunk's first sample.
    pub fn new(start: IVec3, axis: usize, starts_in_ground: bool, material: u8) -> Self {
        let place = (start + MARGIN as i32).dot(IVec3::new(1, 1 << 7, 1 << 14)) as u32;
        Self(place | (axis as u32) << 21 | u32::from(starts_in_ground) << 23 | u32::from(material) << 24)
    }

    /// Its sheet, row and column, if its voxel lies in the chunk.
    fn in_chunk(self, cells: u32) -> Option<(Sheet, u8, u8)> {
        let start = ((IVec3::splat(self.0 as i32) >> IVec3::new(0, 7, 14)) & 0x7f) - MARGIN as i32;
        let (axis, faces_forward) = ((self.0 >> 21 & 3) as usize, self.0 >> 23 & 1 == 1);
        let plane = start[axis] + 1;
        let sheet = Sheet { axis: axis as u8, faces_forward, plane: plane as u8, material: (self.0 >> 24) as u8 };
        let is_own = (0..cells as i32).contains(&(plane - i32::from(faces_forward)));
        is_own.then_some((sheet, start[(axis + 2) % 3] as u8, start[(axis + 1) % 3] as u8))
    }
}

impl Mesher {
    /// The faces of what was classified. The fringe must have been stored.
    pub fn faces(&self) -> Vec<Face> {
        let (mut faces, strides) = (Vec::new(), IVec3::from(self.blocks.strides().map(|stride| stride as i32)));
        for crossings in &self.crossings {
            let first = IVec3::from(self.block_position(crossings.block).map(|along| (BLOCK_SIDE * along) as i32));
            for (axis, bit) in (0..3).flat_map(|axis| set_bits(crossings.edges[axis]).map(move |bit| (axis, bit))) {
                let start = first + BlockGrid::step_to(bit);
                let starts_in_ground = self.signs[crossings.block] >> bit & 1 == 1;
                let solid = start.dot(strides) + if starts_in_ground { 0 } else { strides[axis] };
                let material = self.materials().map_or(0, |materials| materials[solid as usize] as u8);
                faces.push(Face::new(start - MARGIN as i32, axis, starts_in_ground, material));
            }
        }
        faces
    }
}

/// Joins faces into rectangles, each as wide and then as long as it can be. It gives nothing if there are none.
pub fn merge_faces(faces: &[Face], cells: u32) -> Option<Mesh> {
    let mut faces: Vec<_> = faces.iter().filter_map(|face| face.in_chunk(cells)).collect();
    faces.sort_unstable_by_key(|&(sheet, ..)| sheet);
    let (mut vertices, mut rows) = (Vec::new(), [0u64; 64]);
    for faces in faces.chunk_by(|a, b| a.0 == b.0) {
        faces.iter().for_each(|&(_, row, column)| rows[usize::from(row)] |= 1 << column);
        for row in 0..cells as usize {
            while rows[row] != 0 {
                let column = rows[row].trailing_zeros();
                let width = (rows[row] >> column).trailing_ones();
                let run = u64::MAX >> (64 - width) << column;
                let length = rows[row..].iter().take_while(|&&bits| bits & run == run).count();
                rows[row..row + length].iter_mut().for_each(|bits| *bits &= !run);
                vertices.extend(faces[0].0.rectangle([column, column + width], [row as u32, (row + length) as u32]));
            }
        }
    }
    let indices: Vec<u32> =
        (0..vertices.len() as u32).step_by(4).flat_map(|first| [0, 1, 2, 0, 2, 3].map(|nth| first + nth)).collect();
    (!indices.is_empty()).then(|| Mesh { indices: Indices::narrowest(&indices, vertices.len()), vertices })
}

impl Sheet {
    fn rectangle(self, columns: [u32; 2], rows: [u32; 2]) -> [Vertex; 4] {
        let [out, across, along] = [0, 1, 2].map(|nth| Vec3::AXES[(usize::from(self.axis) + nth) % 3]);
        let (normal, corners) = match self.faces_forward {
            true => (out, [(0, 0), (1, 0), (1, 1), (0, 1)]),
            false => (0.0 - out, [(0, 0), (0, 1), (1, 1), (1, 0)]),
        };
        corners.map(|(column, row)| Vertex {
            position: (out * f32::from(self.plane) + across * columns[column] as f32 + along * rows[row] as f32).into(),
            normal: normal.into(),
            material: self.material.into(),
        })
    }
}
