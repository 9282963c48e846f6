//! Meshes, as plain arrays.

use crate::constants::MAX_U16_VERTICES;
use crate::grid::{ChunkKey, ChunkLayout};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3};

/// One vertex, laid out as the GPU writes it: 28 bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// In voxels from the chunk's origin, and at most 2 outside the chunk.
    pub position: [f32; 3],
    /// Of unit length, pointing out of the ground.
    pub normal: [f32; 3],
    /// From 0 to 255.
    pub material: u32,
}

/// Three indices for each triangle, counter-clockwise seen from outside.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indices {
    /// For up to 65,535 vertices.
    U16(Vec<u16>),
    /// For more.
    U32(Vec<u32>),
}

impl Indices {
    pub(crate) fn narrowest(indices: &[u32], vertices: usize) -> Self {
        if vertices <= MAX_U16_VERTICES {
            Self::U16(indices.iter().map(|&index| index as u16).collect())
        } else {
            Self::U32(indices.to_vec())
        }
    }

    /// The bytes of one index: 2 or 4.
    pub fn width(&self) -> usize {
        if matches!(self, Self::U16(_)) { 2 } else { 4 }
    }

    /// The indices as an index buffer takes them.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }

    fn get(&self, place: usize) -> u32 {
        match self {
            Self::U16(indices) => indices[place].into(),
            Self::U32(indices) => indices[place],
        }
    }
}

/// Indexed triangles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// Each is used by at least one triangle.
    pub vertices: Vec<Vertex>,
    /// The triangles.
    pub indices: Indices,
}

impl Mesh {
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.vertices[..]) + self.indices.as_bytes().len()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.indices.as_bytes().len() / self.indices.width() / 3
    }

    /// Each triangle's three indices.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        (0..self.triangle_count()).map(|triangle| [0, 1, 2].map(|corner| self.indices.get(3 * triangle + corner)))
    }
}

/// A chunk's mesh, and where it belongs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chunk {
    /// Which chunk it is.
    pub key: ChunkKey,
    /// Where it starts, in metres.
    pub origin: DVec3,
    /// The metres in one unit of a vertex's position.
    pub voxel: f64,
    /// The surface within the chunk.
    pub mesh: Mesh,
}

impl Chunk {
    /// The lattice is the finest.
    pub(crate) fn new(layout: ChunkLayout, key: ChunkKey, mesh: Mesh) -> Self {
        let layout = layout.at_level(key.level);
        Self { key, origin: layout.position(key.index, IVec3::ZERO), voxel: layout.voxel, mesh }
    }

    /// A vertex's position in metres. It is the same number from each chunk that shares the vertex.
    pub fn world_position(&self, vertex: &Vertex) -> DVec3 {
        ((self.origin / self.voxel).round() + glam::Vec3::from(vertex.position).as_dvec3()) * self.voxel
    }
}
