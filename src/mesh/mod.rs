//! Indexed triangle meshes in host memory, as plain arrays that can be uploaded to a GPU as they are.
//!
//! `surface` has the values that lie beside the vertices. `weld` and `simplify` rework finished meshes for export.

mod simplify;
mod surface;
mod weld;

pub use surface::{SurfaceRules, SurfaceValues};
pub use weld::Welder;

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

    /// The number of indices.
    pub(crate) fn count(&self) -> usize {
        match self {
            Self::U16(indices) => indices.len(),
            Self::U32(indices) => indices.len(),
        }
    }

    #[inline]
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
    /// The colour, layers and water of each vertex. It is empty unless
    /// [`Graph::has_surface_values`](crate::Graph::has_surface_values).
    pub surface: Vec<SurfaceValues>,
}

impl Mesh {
    /// A mesh that has no surface values yet.
    pub(crate) fn new(vertices: Vec<Vertex>, indices: Indices) -> Self {
        Self { vertices, indices, surface: Vec::new() }
    }

    /// A mesh with other triangles between this one's vertices, or `None` if there are none. Unused vertices go.
    pub(crate) fn with_triangles(&self, triangles: &[[u32; 3]]) -> Option<Self> {
        if triangles.is_empty() {
            return None;
        }
        let mut vertices = Vec::new();
        let mut surface = Vec::new();
        let mut new_indices: Vec<Option<u32>> = vec![None; self.vertices.len()];
        let mut indices = Vec::with_capacity(3 * triangles.len());
        for &old_index in triangles.as_flattened() {
            let old_index = old_index as usize;
            indices.push(*new_indices[old_index].get_or_insert_with(|| {
                vertices.push(self.vertices[old_index]);
                surface.extend(self.surface.get(old_index));
                vertices.len() as u32 - 1
            }));
        }
        Some(Self { indices: Indices::narrowest(&indices, vertices.len()), vertices, surface })
    }

    /// The mesh without its triangles that have two corners at one position, or `None` if that leaves none.
    ///
    /// Such a triangle has the same edge in both directions, so a closed surface stays closed without it.
    pub(crate) fn without_degenerate_triangles(self) -> Option<Self> {
        let is_proper = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].position);
            a != b && b != c && c != a
        };
        if self.triangles().all(|triangle| is_proper(&triangle)) {
            return Some(self);
        }
        self.with_triangles(&self.triangles().filter(is_proper).collect::<Vec<_>>())
    }

    /// The size of all its arrays together.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(self.vertices.as_slice()) + self.indices.as_bytes().len() + size_of_val(self.surface.as_slice())
    }

    /// The number of triangles.
    pub fn triangle_count(&self) -> usize {
        self.indices.count() / 3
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
        (self.origin_in_voxels() + Vec3::from(vertex.position).as_dvec3()) * self.voxel
    }

    /// The origin, in whole voxels of the chunk's level.
    pub(crate) fn origin_in_voxels(&self) -> DVec3 {
        (self.origin / self.voxel).round()
    }

    /// The chunk with its mesh reworked, or `None` if that leaves no mesh.
    pub(crate) fn map_mesh(self, rework: impl FnOnce(Mesh) -> Option<Mesh>) -> Option<Self> {
        Some(Self { mesh: rework(self.mesh)?, ..self })
    }
}
