//! Meshes are closed, face outward, and meet to the bit.

use crate::closed::*;
use crate::common::*;
use landform::glam::{DVec3, Vec3};
use landform::{Backend, Graph, Indices, Region};
use std::collections::HashMap;

fn blob() -> Graph {
    Graph::builder()
        .param("roughness", 9.0)
        .node("density", "length(p - [1.3, -2.1, 0.7]) - 19 + roughness * fbm(p, 'simplex', size = 11, octaves = 2)")
        .node("material", "if(y > 0, 200, 3)")
        .build()
        .unwrap()
}

#[test]
fn random_solids_are_closed_and_face_outward_at_any_chunk_size() {
    for backend in FAST {
        let mut generator = on(backend, &blob());
        for seed in 0..6 {
            generator.set_seed(seed).unwrap();
            let region = Region::new([-32.0; 3], [32.0; 3]).voxel([1.0, 0.7][seed as usize % 2]);
            let meshes = [16, 32, 64].map(|cells| chunks(&generator, region.chunk_cells(cells)));
            for mesh in &meshes {
                assert_eq!(open_edges(mesh), 0);
                assert_eq!(triangles(mesh).count(), triangles(&meshes[0]).count());
                assert!((20_000.0..40_000.0).contains(&volume(mesh)));
            }
        }
    }
}

#[test]
fn a_shared_vertex_is_the_same_in_each_chunk() {
    for backend in ALL {
        let (mut seen, mut shared) = (HashMap::new(), 0);
        for chunk in chunks(&on(backend, &blob()), Region::new([-32.0; 3], [32.0; 3]).voxel(0.9).chunk_cells(16)) {
            for vertex in &chunk.mesh.vertices {
                let (key, own) =
                    (chunk.world_position(vertex).to_array().map(f64::to_bits), (vertex.normal, vertex.material));
                shared += seen.insert(key, own).inspect(|other| assert_eq!(*other, own)).iter().count();
            }
        }
        assert!(shared > 1000);
    }
}

#[test]
fn a_sphere_has_its_volume_normals_and_materials() {
    for backend in ALL {
        let mut generator = on(backend, &blob());
        generator.set_param("roughness", 0.0).unwrap();
        let mesh = chunks(&generator, Region::new([-32.0; 3], [32.0; 3]));
        assert_near(volume(&mesh), 4.0 / 3.0 * std::f64::consts::PI * 19f64.powi(3), 0.005, backend);
        for (position, vertex) in
            mesh.iter().flat_map(|chunk| chunk.mesh.vertices.iter().map(|v| (chunk.world_position(v), v)))
        {
            let outward = (position - DVec3::new(1.3, -2.1, 0.7)).normalize().as_vec3();
            assert_near(Vec3::from(vertex.normal).dot(outward).into(), 1.0, 1e-3, position);
            assert!(position.y.abs() < 1.0 || vertex.material == if position.y > 0.0 { 200 } else { 3 });
        }
    }
}

#[test]
fn the_fast_meshers_make_the_reference_s_triangles() {
    let centres = |backend| {
        let graph = density("max(abs(x - 2.5) + abs(y) - 13.25, abs(z + 0.5) - 20.25)");
        let mesh = chunks(&on(backend, &graph), Region::new([-32.0; 3], [32.0; 3]).chunk_cells(16));
        let mut corners: Vec<_> =
            triangles(&mesh).map(|corners| corners.map(|at| (at * 100.0 + 0.3).as_ivec3().to_array())).collect();
        corners.sort_unstable();
        corners
    };
    let wanted = centres(Backend::Reference);
    assert!(wanted.len() > 5000 && FAST.into_iter().all(|backend| centres(backend) == wanted));
}

#[test]
fn a_dense_mesh_overflows_the_first_buffers_and_takes_long_indices() {
    // Signs alternate along each axis, so every edge is crossed and every gradient is zero.
    let graph = density("(x + y + z) % 2 - 0.5");
    for backend in FAST {
        let mesh = chunks(&on(backend, &graph), Region::new([0.0; 3], [64.0, 64.0, 128.0]).chunk_cells(64));
        assert_eq!(mesh.iter().map(|chunk| chunk.mesh.triangle_count()).collect::<Vec<_>>(), [6 * 64 * 64 * 64; 2]);
        assert!(matches!(mesh[1].mesh.indices, Indices::U32(_)));
        assert!(mesh[1].mesh.vertices.iter().all(|vertex| vertex.normal.map(f32::abs) == [1.0, 0.0, 0.0]));
    }
}

#[test]
fn the_gpu_keeps_to_its_counts_on_the_headline_world() {
    let (generator, region) =
        (on(Backend::Gpu, &example("overhangs")), Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0]));
    let (_, before) = (chunks(&generator, region), generator.stats());
    let (mesh, after) = (chunks(&generator, region), generator.stats());
    let bytes: usize =
        mesh.iter().map(|chunk| size_of_val(&chunk.mesh.vertices[..]) + chunk.mesh.indices.as_bytes().len()).sum();
    assert!(((after.samples - before.samples) as f64) < 0.15 * 512.0 * 256.0 * 512.0);
    assert!(after.waits - before.waits <= 8);
    assert!((after.bytes_read - before.bytes_read) as f64 <= 1.1 * bytes as f64);
    assert_eq!(after.allocations, before.allocations);
}

#[test]
fn params_and_seeds_need_no_new_shader() {
    let (mut generator, region) = (on(Backend::Gpu, &blob()), Region::new([0.0; 3], [32.0; 3]));
    let (first, compiled) = (chunks(&generator, region), generator.stats().compile);
    generator.set_param("roughness", 4.0).unwrap();
    generator.set_seed(9).unwrap();
    assert_ne!(chunks(&generator, region), first);
    assert_eq!(generator.stats().compile, compiled);
}
