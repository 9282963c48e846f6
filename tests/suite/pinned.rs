//! A graph and a seed give the same world in every release. If a value here changes, users' worlds have changed.

use crate::common::*;
use landform::{Backend, Generator, Options, Region, glam::DVec3};

#[test]
fn each_example_is_pinned() {
    let mut pinned = String::new();
    for name in EXAMPLES {
        let (graph, points) = (example(name), [[0.0; 3], [100.5, 20.0, -73.25], [-1e7, -9.0, 3e6]].map(DVec3::from));
        let exact = Generator::new(&graph, Options::default().backend(Backend::Cpu).exact(true)).unwrap();
        let (mesh, mut hasher) = (
            chunks(&exact, Region::new([-64.0, -128.0, -64.0], [64.0, 640.0, 64.0]).voxel(2.0)),
            blake3::Hasher::new(),
        );
        mesh.iter().for_each(|chunk| {
            _ = hasher.update(bytemuck::cast_slice(&chunk.mesh.vertices)).update(chunk.mesh.indices.as_bytes())
        });
        let [reference, exact] =
            [on(Backend::Reference, &graph), exact].map(|generator| generator.sample(&["density"], &points).unwrap());
        let exact: Vec<f32> = exact.into_iter().map(|value| value as f32).collect();
        pinned += &format!(
            "{name}\n  reference {reference:.6?}\n  exact {exact:?}\n  mesh {}\n",
            &hasher.finalize().to_hex()[..16]
        );
    }
    insta::assert_snapshot!(pinned);
}
