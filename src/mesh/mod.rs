//! Indexed triangle meshes in host memory, as plain arrays that can be uploaded to a GPU as they are.

use crate::constants::MAX_U16_VERTICES;
use crate::grid::{ChunkKey, ChunkLayout};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, IVec3, Vec3};

/// One vertex of a chunk's mesh. It is 28 bytes without padding, laid out as the GPU writes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Vertex {
    /// The position relative to [`Chunk::origin`], in units of [`Chunk::voxel`]. It may lie up to 2 voxels outside the
    /// chunk. [`Chunk::world_position`] converts it to metres.
    pub position: [f32; 3],
    /// The unit normal, which points out of the ground.
    pub normal: [f32; 3],
    /// The material, from 0 to 255.
    pub material: u32,
}

/// A triangle list: three indices into [`Mesh::vertices`] for each triangle.
///
/// Triangles wind counter-clockwise when they are seen from outside the ground.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Indices {
    /// 16-bit indices, for a mesh of up to 65,535 vertices.
    U16(Vec<u16>),
    /// 32-bit indices, for a larger mesh.
    U32(Vec<u32>),
}

impl Indices {
    /// Copies indices into the smallest type that serves a mesh with this many vertices.
    pub(crate) fn narrowest(indices: &[u32], vertex_count: usize) -> Self {
        if vertex_count <= MAX_U16_VERTICES {
            Self::U16(indices.iter().map(|&index| index as u16).collect())
        } else {
            Self::U32(indices.to_vec())
        }
    }

    /// The size of one index in bytes: 2 or 4.
    pub fn width(&self) -> usize {
        match self {
            Self::U16(_) => size_of::<u16>(),
            Self::U32(_) => size_of::<u32>(),
        }
    }

    /// The indices as bytes in native order, ready for an index buffer.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::U16(indices) => bytemuck::cast_slice(indices),
            Self::U32(indices) => bytemuck::cast_slice(indices),
        }
    }

    fn get(&self, position: usize) -> u32 {
        match self {
            Self::U16(indices) => indices[position].into(),
            Self::U32(indices) => indices[position],
        }
    }
}

/// An indexed triangle mesh.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mesh {
    /// The vertices. Each is used by at least one triangle.
    pub vertices: Vec<Vertex>,
    /// The triangles, as indices into `vertices`.
    pub indices: Indices,
}

impl Mesh {
    /// The size of the vertices and the indices together.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.vertices.as_slice()) + self.indices.as_bytes().len()
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        let index_count = self.indices.as_bytes().len() / self.indices.width();
        index_count / 3
    }

    /// The three vertex indices of each triangle, as `u32` whichever type they are stored in.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [u32; 3]> {
        (0..self.triangle_count()).map(|triangle| [0, 1, 2].map(|corner| self.indices.get(3 * triangle + corner)))
    }
}

/// The mesh of one chunk, and where it belongs in the world.
///
/// To draw it, scale its vertices by [`voxel`](Self::voxel) and translate them by [`origin`](Self::origin).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Chunk {
    /// The chunk's level of detail and index.
    pub key: ChunkKey,
    /// The chunk's lowest corner, in metres.
    pub origin: DVec3,
    /// The size of a voxel at the chunk's level of detail, in metres. It is the unit of [`Vertex::position`].
    pub voxel: f64,
    /// The surface of the ground within the chunk.
    pub mesh: Mesh,
}

impl Chunk {
    /// Positions a mesh in the world. `layout` is level 0's, whatever the level of `key`.
    pub(crate) fn new(layout: ChunkLayout, key: ChunkKey, mesh: Mesh) -> Self {
        let layout = layout.at_level(key.level);
        Self { key, origin: layout.position(key.index, IVec3::ZERO), voxel: layout.voxel, mesh }
    }

    /// The position of one of this chunk's vertices in the world, in metres.
    ///
    /// Chunks that share a vertex give exactly the same result for it, so their meshes can be welded by position.
    pub fn world_position(&self, vertex: &Vertex) -> DVec3 {
        // The sum in voxels is exact, which leaves one rounding that is the same for each chunk.
        let origin_in_voxels = (self.origin / self.voxel).round();
        (origin_in_voxels + Vec3::from(vertex.position).as_dvec3()) * self.voxel
    }
}
