//! Chunks of different levels of detail join without cracks.
//!
//! Each case meshes a random closed shape under a random octree of levels, and counts the edges that only one triangle
//! uses. A crack would leave some.

use super::{on_cpu, on_gpu};
use crate::lod::Tree;
use crate::{Backend, Chunk, ChunkKey, Generator, Graph, Options, Region};
use glam::{DVec3, IVec3};
use std::ops::Range;

#[path = "../../tests/suite/closed.rs"]
mod closed;

/// Noise inside a box. Its features go down to a voxel, so a coarse cell often misses a crossing that a fine one sees.
const GRAPH: &str = "
params.size = 9
nodes.density = 'max(fbm(p, size = size, octaves = 2) + 0.2, box(half_size = [61, 61, 61]))'
nodes.material = 'x % 7'
";

/// The chunks of one random case for each seed.
fn mesh_random_cases(options: Options, seeds: Range<u64>) -> Vec<Vec<Chunk>> {
    let mut generator = Generator::new(&Graph::parse(GRAPH).unwrap(), options).unwrap();
    let region = Region::new([0.0; 3], [1.0; 3]).chunk_cells(16);
    let mut cases = Vec::new();
    for seed in seeds {
        let mut rng = fastrand::Rng::with_seed(seed);
        generator.set_seed(seed as i64).unwrap();
        generator.set_param("size", 4.0 + 30.0 * rng.f64()).unwrap();

        // Eight chunks of level 2 surround the origin. From one to five of their children are split into level 0.
        let splits = (0..1 + seed % 5).map(|_| (1, IVec3::from([0; 3].map(|_| rng.i32(-2..2)))));
        let tree = Tree::balanced(2, splits);
        let keys: Vec<ChunkKey> = tree.leaves([IVec3::NEG_ONE, IVec3::ONE], |_, _| true).into_iter().collect();
        cases.push(generator.chunks_for(region, &keys).map(Result::unwrap).collect());
    }
    cases
}

#[test]
fn meshes_are_closed_across_levels() {
    for (backend, seeds) in [(Backend::Cpu, 0..30), (Backend::Gpu, 30..38), (Backend::Reference, 38..40)] {
        let cases = mesh_random_cases(Options::default().backend(backend), seeds.clone());
        for (seed, chunks) in seeds.zip(cases) {
            assert!(chunks.iter().any(|chunk| chunk.key.level == 0), "seed {seed} has no fine chunk");
            assert!(chunks.iter().any(|chunk| chunk.key.level > 0), "seed {seed} has no coarse chunk");
            assert_eq!(closed::open_edges(&chunks), 0, "seed {seed} on the {backend}");
            assert!(closed::volume(&chunks) > 1e4, "seed {seed} on the {backend}");
        }
    }
}

#[test]
fn seams_have_the_same_bits_on_both_fast_back_ends() {
    let from_cpu = mesh_random_cases(on_cpu().exact(true), 0..5);
    let from_gpu = mesh_random_cases(on_gpu().exact(true), 0..5);
    assert!(from_cpu == from_gpu);
}
