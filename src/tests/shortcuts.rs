//! Skipping and hoisting save work, and change no bit.

use super::{chunks, example, on_cpu, random};
use crate::cpu::Optimizations;
use crate::{Graph, Options, Region};

fn triangles_with_or_without(graph: &Graph, region: Region) -> usize {
    let plain =
        chunks(graph, Options { optimizations: Optimizations { culling: false, hoisting: false }, ..on_cpu() }, region);
    assert!(chunks(graph, on_cpu(), region) == plain, "{}", graph.source());
    plain.iter().map(|chunk| chunk.mesh.triangle_count()).sum()
}

#[test]
fn the_examples_are_the_same_without_them() {
    for name in ["alpine", "canyons", "caves", "floating_rocks", "island", "overhangs", "roads", "shapes"] {
        assert!(
            triangles_with_or_without(
                &example(name),
                Region::new([-64.0, -96.0, -64.0], [64.0, 640.0, 64.0]).voxel(2.0)
            ) > 1000,
            "{name}"
        );
    }
}

#[test]
fn random_graphs_are_the_same_without_them() {
    let (random, region) = (&mut fastrand::Rng::with_seed(6), Region::new([-16.0; 3], [16.0; 3]).chunk_cells(16));
    (0..150).for_each(|_| assert!(triangles_with_or_without(&random::graph(random, 4), region) > 0));
}
