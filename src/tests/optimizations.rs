//! The CPU's two optimizations save work, and change no bit of a mesh.
//!
//! *Culling* skips space that is proven to hold no surface. *Hoisting* computes a value once for all the samples that
//! share the coordinates it depends on.

use super::{chunks, example, on_cpu, random};
use crate::cpu::Optimizations;
use crate::{Graph, Options, Region};

/// Asserts that the meshes are the same with and without the optimizations, and counts their triangles.
fn compare_and_count_triangles(graph: &Graph, region: Region) -> usize {
    let unoptimized = Options { optimizations: Optimizations { culling: false, hoisting: false }, ..on_cpu() };
    let expected = chunks(graph, unoptimized, region);
    assert!(chunks(graph, on_cpu(), region) == expected, "{}", graph.source());
    expected.iter().map(|chunk| chunk.mesh.triangle_count()).sum()
}

#[test]
fn the_examples_are_the_same_without_them() {
    let region = Region::new([-64.0, -96.0, -64.0], [64.0, 640.0, 64.0]).voxel(2.0);
    for name in ["alpine", "canyons", "caves", "floating_rocks", "gullies", "island", "overhangs", "roads", "shapes"] {
        assert!(compare_and_count_triangles(&example(name), region) > 1000, "{name}");
    }
}

#[test]
fn random_graphs_are_the_same_without_them() {
    let mut rng = fastrand::Rng::with_seed(6);
    let region = Region::new([-16.0; 3], [16.0; 3]).chunk_cells(16);
    for _ in 0..150 {
        let graph = random::graph(&mut rng, 4);
        assert!(compare_and_count_triangles(&graph, region) > 0, "{}", graph.source());
    }
}
