//! A graph and a seed give the same world in every release. If a value here changes, users' worlds have changed.

use crate::common::{EXAMPLES, collect_chunks, cpu_options, example, generator_on};
use landform::glam::DVec3;
use landform::{Backend, Chunk, Generator, Region};

/// A short hash of all the vertices and indices, in hexadecimal.
fn mesh_hash(chunks: &[Chunk]) -> String {
    let mut hasher = blake3::Hasher::new();
    for chunk in chunks {
        hasher.update(bytemuck::cast_slice(&chunk.mesh.vertices));
        hasher.update(chunk.mesh.indices.as_bytes());
    }
    hasher.finalize().to_hex()[..16].to_owned()
}

#[test]
fn each_example_is_pinned() {
    let points = [[0.0; 3], [100.5, 20.0, -73.25], [-1e7, -9.0, 3e6]].map(DVec3::from);
    let region = Region::new([-64.0, -128.0, -64.0], [64.0, 640.0, 64.0]).voxel(2.0);

    let mut pinned = String::new();
    for name in EXAMPLES {
        let graph = example(name);
        let reference = generator_on(Backend::Reference, &graph).sample(&["density"], &points).unwrap();

        let generator = Generator::new(&graph, cpu_options().exact(true)).unwrap();
        let hash = mesh_hash(&collect_chunks(&generator, region));
        let densities = generator.sample(&["density"], &points).unwrap();
        let exact: Vec<f32> = densities.into_iter().map(|density| density as f32).collect();

        pinned += &format!("{name}\n  reference {reference:.6?}\n  exact {exact:?}\n  mesh {hash}\n");
    }
    insta::assert_snapshot!(pinned);
}
