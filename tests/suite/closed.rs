//! Measures of a mesh that lies across many chunks.

use super::{Chunk, DVec3};
use std::collections::HashMap;

/// In world coordinates.
pub fn triangles(chunks: &[Chunk]) -> impl Iterator<Item = [DVec3; 3]> {
    chunks.iter().flat_map(|chunk| {
        chunk
            .mesh
            .triangles()
            .map(|corners| corners.map(|index| chunk.world_position(&chunk.mesh.vertices[index as usize])))
    })
}

/// Directed edges that lack their reverse, with positions compared to the bit.
pub fn open_edges(chunks: &[Chunk]) -> usize {
    let mut balance = HashMap::<[[u64; 3]; 2], i32>::new();
    for corners in triangles(chunks).map(|corners| corners.map(|corner| (corner + 0.0).to_array().map(f64::to_bits))) {
        for (from, to) in (0..3).map(|side| (corners[side], corners[(side + 1) % 3])) {
            *balance.entry([from.min(to), from.max(to)]).or_default() += from.cmp(&to) as i32;
        }
    }
    balance.values().filter(|&&count| count != 0).count()
}

/// It is positive if the triangles face outward.
pub fn volume(chunks: &[Chunk]) -> f64 {
    triangles(chunks).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}
