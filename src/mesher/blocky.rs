//! Meshes of cubes, by greedy meshing. The solid voxel at (i, j, k) fills the space up to (i + 1, j + 1, k + 1).
//!
//! A cube shows a *face* where its neighbour is air. That is a crossed edge, so faces are found as the quads of surface
//! nets are. A chunk has the faces of its own voxels.
//!
//! A *sheet* is the faces that lie in one plane and have one normal and one material. Each sheet is drawn into a
//! bitmap, which is then cut into rectangles.

use super::Mesher;
use super::blocks::BlockGrid;
use super::masks::is_set;
use crate::constants::{FACE_POSITIONS_PER_SIDE, MARGIN};
use crate::mesh::{Indices, Mesh, Vertex};
use crate::simd::set_bits;
use glam::{IVec3, Vec3};
use std::ops::Range;

/// The most cells along a chunk's side. A row of a sheet's bitmap fits a `u64`.
const MAX_CELLS: usize = 64;
/// The two triangles of a rectangle, as indices of its four corners.
const RECTANGLE_INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

/// A crossed edge, packed into one word. `shaders/chunks/faces.wgsl` writes the same form.
///
/// ```text
/// bits   30..22     21                 20..19   18..0
///        material   starts in ground   axis     x + 68 (y + 68 z)
/// ```
///
/// x, y and z are those of the edge's lower end, counted from the margin's start. The material is the solid end's. Its
/// ninth bit is for `UNEDITED_MARK`.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Face(u32);

/// What faces must have in common to be merged. A mesh has its sheets in the order of these fields.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Sheet {
    /// The axis that is normal to the faces.
    axis: u8,
    /// Whether the faces look towards the positive end of that axis.
    faces_forward: bool,
    /// The faces' coordinate on that axis, in voxels from the chunk's origin.
    plane: u8,
    material: u16,
}

/// A face's position in its sheet. Columns count along the axis after the sheet's, and rows along the one after that.
struct SheetFace {
    sheet: Sheet,
    row: u8,
    column: u8,
}

impl Face {
    const SIDE: i32 = FACE_POSITIONS_PER_SIDE as i32;
    const POSITION_STRIDES: IVec3 = IVec3::new(1, Self::SIDE, Self::SIDE * Self::SIDE);
    const POSITION_MASK: u32 = (1 << Self::AXIS_SHIFT) - 1;
    const AXIS_SHIFT: u32 = 19;
    const AXIS_MASK: u32 = 0b11;
    const STARTS_IN_GROUND_SHIFT: u32 = 21;
    const MATERIAL_SHIFT: u32 = 22;

    /// The face on the edge that leads from `start` along `axis`. `start` is relative to the chunk's origin.
    pub fn new(start: IVec3, axis: usize, starts_in_ground: bool, material: u16) -> Self {
        let position = (start + MARGIN as i32).dot(Self::POSITION_STRIDES) as u32;
        let axis = (axis as u32) << Self::AXIS_SHIFT;
        let starts_in_ground = u32::from(starts_in_ground) << Self::STARTS_IN_GROUND_SHIFT;
        let material = u32::from(material) << Self::MATERIAL_SHIFT;
        Self(position | axis | starts_in_ground | material)
    }

    /// Unpacks the face, or returns `None` if its voxel lies outside a chunk of `cells` a side.
    fn in_chunk(self, cells: u32) -> Option<SheetFace> {
        let Self(word) = self;
        let position = (word & Self::POSITION_MASK) as i32;
        let start = IVec3::splat(position) / Self::POSITION_STRIDES % Self::SIDE - MARGIN as i32;
        let axis = ((word >> Self::AXIS_SHIFT) & Self::AXIS_MASK) as usize;
        let starts_in_ground = (word >> Self::STARTS_IN_GROUND_SHIFT) & 1 == 1;
        let material = (word >> Self::MATERIAL_SHIFT) as u16;

        // The cubes at the edge's two ends meet in this plane.
        let plane = start[axis] + 1;
        let solid_voxel = plane - i32::from(starts_in_ground);
        if !(0..cells as i32).contains(&solid_voxel) {
            return None;
        }
        let sheet = Sheet { axis: axis as u8, faces_forward: starts_in_ground, plane: plane as u8, material };
        Some(SheetFace { sheet, row: start[(axis + 2) % 3] as u8, column: start[(axis + 1) % 3] as u8 })
    }
}

impl Mesher {
    /// The faces of the classified chunk. The fringe must have been stored.
    pub fn faces(&self) -> Vec<Face> {
        let strides = self.blocks.stride_vector();
        let mut faces = Vec::new();
        for crossings in &self.crossings {
            let block_start = BlockGrid::first_offset(self.block_position(crossings.block));
            let signs = self.signs[crossings.block];
            for (axis, edges) in crossings.edges.into_iter().enumerate() {
                for bit in set_bits(edges) {
                    let start = block_start + BlockGrid::offset_of_bit(bit);
                    let starts_in_ground = is_set(signs, bit);
                    let solid_sample = start.dot(strides) + if starts_in_ground { 0 } else { strides[axis] };
                    let material = self.materials().map_or(0, |materials| materials[solid_sample as usize] as u16);
                    faces.push(Face::new(start - MARGIN as i32, axis, starts_in_ground, material));
                }
            }
        }
        faces
    }
}

/// Merges the faces of a chunk of `cells` a side into rectangles. It returns `None` if the chunk has no faces.
pub fn merge_faces(faces: &[Face], cells: u32) -> Option<Mesh> {
    let mut faces: Vec<SheetFace> = faces.iter().filter_map(|face| face.in_chunk(cells)).collect();
    faces.sort_unstable_by_key(|face| face.sheet);

    let mut vertices = Vec::new();
    let mut bitmap = [0u64; MAX_CELLS];
    for faces in faces.chunk_by(|a, b| a.sheet == b.sheet) {
        for face in faces {
            bitmap[usize::from(face.row)] |= 1 << face.column;
        }
        take_rectangles(faces[0].sheet, &mut bitmap, cells, &mut vertices);
    }
    if vertices.is_empty() {
        return None;
    }

    let first_corners = (0..vertices.len() as u32).step_by(4);
    let indices: Vec<u32> = first_corners.flat_map(|first| RECTANGLE_INDICES.map(|corner| first + corner)).collect();
    let indices = Indices::narrowest(&indices, vertices.len());
    Some(Mesh::new(vertices, indices))
}

/// Cuts a sheet's bitmap into rectangles, each as wide and then as long as it can be. That leaves the bitmap empty.
fn take_rectangles(sheet: Sheet, bitmap: &mut [u64; MAX_CELLS], cells: u32, vertices: &mut Vec<Vertex>) {
    for row in 0..cells as usize {
        while bitmap[row] != 0 {
            let column = bitmap[row].trailing_zeros();
            let width = (bitmap[row] >> column).trailing_ones();
            let columns_mask = (u64::MAX >> (u64::BITS - width)) << column;
            let length = bitmap[row..].iter().take_while(|&&bits| bits & columns_mask == columns_mask).count();
            for bits in &mut bitmap[row..row + length] {
                *bits &= !columns_mask;
            }
            vertices.extend(sheet.rectangle(column..column + width, row as u32..(row + length) as u32));
        }
    }
}

impl Sheet {
    /// The corners of a rectangle of faces, anticlockwise as seen from the air.
    fn rectangle(self, columns: Range<u32>, rows: Range<u32>) -> [Vertex; 4] {
        let axis = usize::from(self.axis);
        let forward = Vec3::AXES[axis];
        let column_direction = Vec3::AXES[(axis + 1) % 3];
        let row_direction = Vec3::AXES[(axis + 2) % 3];
        // Unlike a negation, a subtraction does not turn 0 into -0.
        let normal = if self.faces_forward { forward } else { 0.0 - forward };

        let corner = |column: u32, row: u32| {
            let position =
                forward * f32::from(self.plane) + column_direction * column as f32 + row_direction * row as f32;
            Vertex { position: position.into(), normal: normal.into(), material: self.material.into() }
        };
        let first = corner(columns.start, rows.start);
        let along_columns = corner(columns.end, rows.start);
        let opposite = corner(columns.end, rows.end);
        let along_rows = corner(columns.start, rows.end);
        if self.faces_forward {
            [first, along_columns, opposite, along_rows]
        } else {
            [first, along_rows, opposite, along_columns]
        }
    }
}
