//! Measures how two back ends' meshes differ.
//!
//! Each vertex is matched with the nearest one in the other mesh of its chunk, through a spatial hash. The distances
//! are taken in both directions, as for a Hausdorff distance.

use crate::mesh::{Chunk, Mesh};
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

/// The greatest distance between two vertices that match, in voxels.
const MAX_MATCH_DISTANCE: f32 = 0.5;

/// How two back ends' meshes of a region differ. A sample whose sign differs changes a few triangles.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct MeshDifference {
    /// The number of triangles on the pair's first back end, and on its second.
    pub triangles: [u64; 2],
    /// The number of chunks whose meshes are not identical. The reference orders its vertices in its own way, so its
    /// chunks count even if their shapes agree.
    pub differing_chunks: u64,
    /// The number of vertices that have none of the other mesh's within half a voxel.
    pub unmatched_vertices: u64,
    /// The farthest that any other vertex is from its match, in voxels.
    pub max_vertex_distance: f64,
}

/// One chunk's mesh on each of two back ends. It is `None` on one that gave no such chunk.
#[derive(Default)]
struct MeshPair<'a> {
    a: Option<&'a Mesh>,
    b: Option<&'a Mesh>,
}

impl MeshDifference {
    pub(super) fn new(chunks_a: &[Chunk], chunks_b: &[Chunk]) -> Self {
        let mut pairs_by_index = FxHashMap::<IVec3, MeshPair>::default();
        for chunk in chunks_a {
            pairs_by_index.entry(chunk.key.index).or_default().a = Some(&chunk.mesh);
        }
        for chunk in chunks_b {
            pairs_by_index.entry(chunk.key.index).or_default().b = Some(&chunk.mesh);
        }

        let triangles = [triangle_count(chunks_a), triangle_count(chunks_b)];
        let mut difference = Self { triangles, differing_chunks: 0, unmatched_vertices: 0, max_vertex_distance: 0.0 };
        for MeshPair { a, b } in pairs_by_index.into_values() {
            if a != b {
                difference.differing_chunks += 1;
                difference.match_vertices(a, b);
                difference.match_vertices(b, a);
            }
        }
        difference
    }

    /// Looks for a match in `to` for each vertex of `from`.
    fn match_vertices(&mut self, from: Option<&Mesh>, to: Option<&Mesh>) {
        let candidates = SpatialHash::of_vertices(to);
        for position in vertex_positions(from) {
            match candidates.distance_to_match(position) {
                Some(distance) => self.max_vertex_distance = self.max_vertex_distance.max(distance.into()),
                None => self.unmatched_vertices += 1,
            }
        }
    }
}

fn triangle_count(chunks: &[Chunk]) -> u64 {
    chunks.iter().map(|chunk| chunk.mesh.triangle_count() as u64).sum()
}

/// The positions of a mesh's vertices, in voxels from its chunk's origin.
fn vertex_positions(mesh: Option<&Mesh>) -> impl Iterator<Item = Vec3> {
    mesh.into_iter().flat_map(|mesh| &mesh.vertices).map(|vertex| Vec3::from(vertex.position))
}

/// Positions, grouped by the cell that holds them.
struct SpatialHash {
    by_cell: FxHashMap<IVec3, Vec<Vec3>>,
}

impl SpatialHash {
    fn of_vertices(mesh: Option<&Mesh>) -> Self {
        let mut by_cell = FxHashMap::<IVec3, Vec<Vec3>>::default();
        for position in vertex_positions(mesh) {
            by_cell.entry(position.floor().as_ivec3()).or_default().push(position);
        }
        Self { by_cell }
    }

    /// The distance to the nearest position, if that is within [`MAX_MATCH_DISTANCE`].
    fn distance_to_match(&self, position: Vec3) -> Option<f32> {
        // All that is within half a voxel lies in two cells on each axis.
        let first_cell = (position - MAX_MATCH_DISTANCE).floor().as_ivec3();
        let mut nearest = f32::INFINITY;
        for corner in 0..8 {
            let cell = first_cell + IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            let Some(candidates) = self.by_cell.get(&cell) else { continue };
            for candidate in candidates {
                nearest = nearest.min(candidate.distance(position));
            }
        }
        (nearest <= MAX_MATCH_DISTANCE).then_some(nearest)
    }
}
