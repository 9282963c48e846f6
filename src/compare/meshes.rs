//! How two back ends' meshes differ.

use crate::mesh::{Chunk, Mesh};
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// How two back ends' meshes of a region differ. A sample whose sign differs changes a few triangles.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MeshDifference {
    /// Of each back end.
    pub triangles: [u64; 2],
    /// Chunks whose meshes are not the same bytes. The reference has its own order, so all of its chunks are.
    pub differing_chunks: u64,
    /// Vertices with none of the other mesh's within half a voxel.
    pub unmatched_vertices: u64,
    /// The farthest that any other vertex is from its match, in voxels.
    pub max_vertex_distance: f64,
}

impl MeshDifference {
    pub(super) fn new(a: &[Chunk], b: &[Chunk]) -> Self {
        let mut by_index = FxHashMap::<IVec3, [Option<&Mesh>; 2]>::default();
        for (side, chunks) in [a, b].into_iter().enumerate() {
            chunks.iter().for_each(|chunk| by_index.entry(chunk.key.index).or_default()[side] = Some(&chunk.mesh));
        }
        let triangles = [a, b].map(|chunks| chunks.iter().map(|chunk| chunk.mesh.triangle_count() as u64).sum());
        let mut difference = Self { triangles, differing_chunks: 0, unmatched_vertices: 0, max_vertex_distance: 0.0 };
        for [a, b] in by_index.into_values().filter(|[a, b]| a != b) {
            difference.differing_chunks += 1;
            difference.add_distances(a, b);
            difference.add_distances(b, a);
        }
        difference
    }

    fn add_distances(&mut self, from: Option<&Mesh>, to: Option<&Mesh>) {
        let positions = |mesh: Option<&Mesh>| {
            mesh.iter().flat_map(|mesh| &mesh.vertices).map(|vertex| Vec3::from(vertex.position)).collect::<Vec<_>>()
        };
        let mut by_cell = FxHashMap::<IVec3, Vec<Vec3>>::default();
        positions(to)
            .into_iter()
            .for_each(|position| by_cell.entry(position.floor().as_ivec3()).or_default().push(position));
        for position in positions(from) {
            let cells = (0..8)
                .map(|corner| (position - 0.5).floor().as_ivec3() + (IVec3::splat(corner) >> IVec3::new(0, 1, 2) & 1));
            match cells
                .filter_map(|cell| by_cell.get(&cell))
                .flatten()
                .map(|other| other.distance(position))
                .fold(1.0, f32::min)
            {
                distance @ ..=0.5 => self.max_vertex_distance = self.max_vertex_distance.max(distance.into()),
                _ => self.unmatched_vertices += 1,
            }
        }
    }
}
