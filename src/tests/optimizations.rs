//! The CPU's two optimizations save work, and change no bit of a mesh.
//!
//! *Culling* skips space that is proven to hold no surface. *Hoisting* computes a value once for all the samples that
//! share the coordinates it depends on.

use super::{chunks, example, on_cpu, random};
use crate::cpu::Optimizations;
use crate::{Graph, Options, Region};
use glam::Vec3;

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

#[test]
fn graphs_with_extreme_values_are_the_same_without_them_and_have_unit_normals() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut triangle_count = 0;
    for round in 0..1500 {
        let graph = random::extreme_graph(&mut rng, 1 + round % 3);
        let corner = random::point(&mut rng, [20.0, 1.6e7][round % 2]);
        let region = Region::new(corner, corner + 8.0).chunk_cells(16);
        triangle_count += compare_and_count_triangles(&graph, region);

        for chunk in chunks(&graph, on_cpu().exact(round % 4 < 2), region) {
            for vertex in &chunk.mesh.vertices {
                let length = Vec3::from(vertex.normal).length();
                assert!((length - 1.0).abs() < 1e-3, "a normal's length is {length}\n{}", graph.source());
            }
        }
    }
    assert!(triangle_count > 100_000);
}
