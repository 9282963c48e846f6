//! Measures a mesh that lies across many chunks, to tell whether it is closed (watertight) and faces outward.

use super::{Chunk, DVec3};
use std::cmp::Ordering;
use std::collections::HashMap;

/// The bits of a position's coordinates, so that positions can be hashed and compared exactly.
type PositionBits = [u64; 3];

/// The corners of every triangle, in world coordinates.
pub fn triangles(chunks: &[Chunk]) -> impl Iterator<Item = [DVec3; 3]> {
    chunks.iter().flat_map(|chunk| {
        let position = move |index: u32| chunk.world_position(&chunk.mesh.vertices[index as usize]);
        chunk.mesh.triangles().map(move |indices| indices.map(position))
    })
}

/// The number of edges that triangles use more often in one direction than in the other. A closed mesh has none.
pub fn open_edges(chunks: &[Chunk]) -> usize {
    open_edges_of(triangles(chunks))
}

pub fn open_edges_of(triangles: impl Iterator<Item = [DVec3; 3]>) -> usize {
    // For each edge, with its lesser end first: its uses in that direction, less its uses in the other.
    let mut balances = HashMap::<[PositionBits; 2], i32>::new();
    for triangle in triangles {
        let [a, b, c] = triangle.map(position_bits);
        for (from, to) in [(a, b), (b, c), (c, a)] {
            match from.cmp(&to) {
                Ordering::Less => *balances.entry([from, to]).or_default() += 1,
                Ordering::Greater => *balances.entry([to, from]).or_default() -= 1,
                Ordering::Equal => {}
            }
        }
    }
    balances.values().filter(|&&balance| balance != 0).count()
}

fn position_bits(position: DVec3) -> PositionBits {
    // Adding zero turns -0 into 0.
    (position + 0.0).to_array().map(f64::to_bits)
}

/// The signed volume that a closed mesh holds, in cubic metres. It is positive if the triangles face outward.
pub fn volume(chunks: &[Chunk]) -> f64 {
    enclosed_volume(triangles(chunks))
}

pub fn enclosed_volume(triangles: impl Iterator<Item = [DVec3; 3]>) -> f64 {
    // Each triangle makes a tetrahedron with the origin.
    triangles.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}
