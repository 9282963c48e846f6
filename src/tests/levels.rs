//! Random fields under random arrangements of levels give closed meshes.

use super::on_cpu;
use crate::lod::Tree;
use crate::{Backend, Chunk, ChunkKey, Generator, Graph, Options, Region};
use glam::{DVec3, IVec3};

#[path = "../../tests/suite/closed.rs"]
mod closed;

fn mesh(options: Options, seeds: std::ops::Range<u64>) -> Vec<Vec<Chunk>> {
    // Its features go down to a voxel, so many a coarse cell hides a crossing that its neighbour sees.
    let text = "params.size = 9\n[nodes]\ndensity = 'max(fbm(p, size = size, octaves = 2) + 0.2, box(half_size = [61, 61, 61]))'\nmaterial = 'x % 7'";
    let mut generator = Generator::new(&Graph::parse(text).unwrap(), options).unwrap();
    let mut one = |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        generator.set_seed(seed as i64).and_then(|()| generator.set_param("size", 4.0 + 30.0 * random.f64())).unwrap();
        let splits = (0..1 + seed % 5).map(|_| (1, IVec3::from([0; 3].map(|_| random.i32(-2..2)))));
        let keys: Vec<ChunkKey> =
            Tree::balanced(2, splits).leaves([IVec3::NEG_ONE, IVec3::ONE], |_, _| true).into_iter().collect();
        generator.chunks_for(Region::new([0.0; 3], [1.0; 3]).chunk_cells(16), &keys).map(Result::unwrap).collect()
    };
    seeds.map(&mut one).collect()
}

#[test]
fn meshes_are_closed_across_levels() {
    for (backend, seeds) in [(Backend::Cpu, 0..30), (Backend::Gpu, 30..38), (Backend::Reference, 38..40)] {
        for chunks in mesh(Options::default().backend(backend), seeds) {
            assert!(chunks.iter().any(|chunk| chunk.key.level > 0) && chunks.iter().any(|chunk| chunk.key.level == 0));
            assert_eq!(closed::open_edges(&chunks), 0, "{backend}");
            assert!(closed::volume(&chunks) > 1e4);
        }
    }
}

#[test]
fn seams_have_the_same_bits_on_both_fast_back_ends() {
    assert!(mesh(on_cpu().exact(true), 0..5) == mesh(Options::default().backend(Backend::Gpu).exact(true), 0..5));
}
