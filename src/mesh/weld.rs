//! Joins meshes into one, in which vertices at the same position become a single vertex.

use super::{Chunk, Indices, Mesh, SurfaceValues, Vertex};
use crate::grid::ChunkKey;
use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;

/// What two vertices must have in common to become one, as bits.
#[derive(PartialEq, Eq, Hash)]
struct WeldKey {
    position: [u32; 3],
    /// The normal and the material, if those keep vertices apart.
    flat_shading: Option<([u32; 3], u32)>,
}

/// A mesh that grows chunk by chunk.
pub struct Welder {
    /// The origin of the joined mesh, in its voxels.
    origin_in_voxels: DVec3,
    voxel: f64,
    /// Whether vertices with different normals or materials stay apart, as the corners of cubes must.
    is_flat_shaded: bool,
    vertices: Vec<Vertex>,
    surface: Vec<SurfaceValues>,
    triangles: Vec<[u32; 3]>,
    index_of: FxHashMap<WeldKey, u32>,
}

impl Welder {
    /// An empty mesh whose positions are in voxels of this size, from the sample that is nearest to `origin`.
    pub fn new(origin: DVec3, voxel: f64, is_flat_shaded: bool) -> Self {
        Self {
            origin_in_voxels: (origin / voxel).round(),
            voxel,
            is_flat_shaded,
            vertices: Vec::new(),
            surface: Vec::new(),
            triangles: Vec::new(),
            index_of: FxHashMap::default(),
        }
    }

    pub fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    pub fn add(&mut self, chunk: &Chunk) {
        // The scale is a power of two, so all is exact up to the one rounding to f32, which is the same in each chunk.
        let scale = chunk.voxel / self.voxel;
        let offset = chunk.origin_in_voxels() * scale - self.origin_in_voxels;

        let mut new_indices = Vec::with_capacity(chunk.mesh.vertices.len());
        for (index, vertex) in chunk.mesh.vertices.iter().enumerate() {
            // Adding 0 turns -0 into 0.
            let position = ((offset + Vec3::from(vertex.position).as_dvec3() * scale).as_vec3() + 0.0).to_array();
            let flat_shading = self.is_flat_shaded.then(|| (vertex.normal.map(f32::to_bits), vertex.material));
            let key = WeldKey { position: position.map(f32::to_bits), flat_shading };
            new_indices.push(*self.index_of.entry(key).or_insert_with(|| {
                self.vertices.push(Vertex { position, ..*vertex });
                self.surface.extend(chunk.mesh.surface.get(index));
                self.vertices.len() as u32 - 1
            }));
        }
        self.triangles.extend(chunk.mesh.triangles().map(|triangle| triangle.map(|index| new_indices[index as usize])));
    }

    /// The joined mesh, or `None` if it has no triangles. Its key means nothing.
    pub fn finish(self) -> Option<Chunk> {
        if self.triangles.is_empty() {
            return None;
        }
        let indices = Indices::narrowest(self.triangles.as_flattened(), self.vertices.len());
        let mesh = Mesh { vertices: self.vertices, indices, surface: self.surface }.without_degenerate_triangles()?;
        let key = ChunkKey::new(0, IVec3::ZERO);
        Some(Chunk { key, origin: self.origin_in_voxels * self.voxel, voxel: self.voxel, mesh })
    }
}
