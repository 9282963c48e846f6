//! Meshes are closed, face outward, and meet their neighbours to the bit. The GPU does no needless work for them.

use crate::closed::{open_edges, triangles, volume};
use crate::common::{
    ALL_BACKENDS, FAST_BACKENDS, assert_near, benchmark_graph, collect_chunks, density_graph, generator_on,
};
use landform::glam::{DVec3, Vec3};
use landform::{Backend, Generator, Graph, Indices, Options, Region};
use std::collections::HashMap;
use std::f64::consts::PI;

/// A rough ball, with one material above y = 0 and another below.
fn blob() -> Graph {
    Graph::builder()
        .param("roughness", 9.0)
        .node("density", "length(p - [1.3, -2.1, 0.7]) - 19 + roughness * fbm(p, 'simplex', size = 11, octaves = 2)")
        .node("material", "if(y > 0, 200, 3)")
        .build()
        .unwrap()
}

/// A region that holds the whole of each solid in this file.
fn around_origin() -> Region {
    Region::new([-32.0; 3], [32.0; 3])
}

#[test]
fn random_solids_are_closed_and_face_outward_at_any_chunk_size() {
    for backend in FAST_BACKENDS {
        let mut generator = generator_on(backend, &blob());
        for seed in 0..6 {
            generator.set_seed(seed).unwrap();
            let voxel_size = if seed % 2 == 0 { 1.0 } else { 0.7 };
            let mut triangle_counts = Vec::new();
            for cells in [16, 32, 64] {
                let case = format!("{backend}, seed {seed}, {cells} cells");
                let chunks = collect_chunks(&generator, around_origin().voxel(voxel_size).chunk_cells(cells));
                assert_eq!(open_edges(&chunks), 0, "{case}");
                assert!((20_000.0..40_000.0).contains(&volume(&chunks)), "{case}");
                triangle_counts.push(triangles(&chunks).count());
            }
            assert_eq!(triangle_counts, [triangle_counts[0]; 3], "{backend}, seed {seed}");
        }
    }
}

#[test]
fn a_shared_vertex_is_the_same_in_each_chunk() {
    for backend in ALL_BACKENDS {
        let chunks = collect_chunks(&generator_on(backend, &blob()), around_origin().voxel(0.9).chunk_cells(16));

        let mut vertices_by_position = HashMap::new();
        let mut shared_vertices = 0;
        for chunk in &chunks {
            for vertex in &chunk.mesh.vertices {
                let position = chunk.world_position(vertex);
                if let Some(twin) = vertices_by_position.insert(position.to_array().map(f64::to_bits), vertex) {
                    assert_eq!(twin.normal, vertex.normal, "{backend} at {position}");
                    assert_eq!(twin.material, vertex.material, "{backend} at {position}");
                    shared_vertices += 1;
                }
            }
        }
        assert!(shared_vertices > 1000, "{backend} shares only {shared_vertices}");
    }
}

#[test]
fn a_sphere_has_its_volume_normals_and_materials() {
    let center = DVec3::new(1.3, -2.1, 0.7);
    let radius: f64 = 19.0;
    for backend in ALL_BACKENDS {
        let mut generator = generator_on(backend, &blob());
        generator.set_param("roughness", 0.0).unwrap();
        let chunks = collect_chunks(&generator, around_origin());

        assert_near(volume(&chunks), 4.0 / 3.0 * PI * radius.powi(3), 0.005, backend);
        for chunk in &chunks {
            for vertex in &chunk.mesh.vertices {
                let position = chunk.world_position(vertex);
                let outward = (position - center).normalize().as_vec3();
                assert_near(Vec3::from(vertex.normal).dot(outward).into(), 1.0, 1e-3, (backend, position));
                // Within a voxel of the boundary, a vertex may have either material.
                if position.y.abs() >= 1.0 {
                    let material = if position.y > 0.0 { 200 } else { 3 };
                    assert_eq!(vertex.material, material, "{backend} at {position}");
                }
            }
        }
    }
}

#[test]
fn the_fast_meshers_make_the_reference_s_triangles() {
    let graph = density_graph("max(abs(x - 2.5) + abs(y) - 13.25, abs(z + 0.5) - 20.25)");
    // The offset keeps round coordinates away from where the truncation changes.
    let to_centimetres = |corner: DVec3| (corner * 100.0 + 0.3).as_ivec3().to_array();
    let sorted_triangles = |backend: Backend| {
        let chunks = collect_chunks(&generator_on(backend, &graph), around_origin().chunk_cells(16));
        let mut sorted: Vec<_> = triangles(&chunks).map(|corners| corners.map(to_centimetres)).collect();
        sorted.sort_unstable();
        sorted
    };

    let expected = sorted_triangles(Backend::Reference);
    assert!(expected.len() > 5000);
    for backend in FAST_BACKENDS {
        assert!(sorted_triangles(backend) == expected, "{backend} differs");
    }
}

#[test]
fn a_dense_mesh_overflows_the_first_buffers_and_takes_long_indices() {
    // Signs alternate along each axis, so every edge is crossed and every gradient is zero.
    let graph = density_graph("(x + y + z) % 2 - 0.5");
    let two_chunks = Region::new([0.0; 3], [64.0, 64.0, 128.0]).chunk_cells(64);
    for backend in FAST_BACKENDS {
        let chunks = collect_chunks(&generator_on(backend, &graph), two_chunks);

        let triangle_counts: Vec<usize> = chunks.iter().map(|chunk| chunk.mesh.triangle_count()).collect();
        assert_eq!(triangle_counts, [6 * 64 * 64 * 64; 2], "{backend}");
        let mesh = &chunks[1].mesh;
        assert!(matches!(mesh.indices, Indices::U32(_)), "{backend}");
        for vertex in &mesh.vertices {
            assert_eq!(vertex.normal.map(f32::abs), [1.0, 0.0, 0.0], "{backend}");
        }
    }
}

#[test]
fn chunks_keep_their_order_when_a_batch_overflows_with_another_behind_it() {
    // The 2,048 chunks make four batches. The sheets get denser along z, so that later batches overflow too.
    let graph = density_graph("sin(y * (0.1 + z / 200) + x / 40)");
    let region = Region::new([0.0; 3], [256.0, 128.0, 256.0]).chunk_cells(16);
    let [on_cpu, on_gpu] = FAST_BACKENDS.map(|backend| {
        let generator = Generator::new(&graph, Options::default().backend(backend).exact(true)).unwrap();
        collect_chunks(&generator, region)
    });
    assert!(on_cpu.len() > 1900);
    assert!(on_cpu == on_gpu);
}

#[test]
fn the_gpu_keeps_to_its_counts_on_the_headline_world() {
    let generator = generator_on(Backend::Gpu, &benchmark_graph("overhangs"));
    let region = Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0]);
    let voxels = 512.0 * 256.0 * 512.0;

    // The first job allocates the buffers, and the second is measured.
    collect_chunks(&generator, region);
    let before = generator.stats();
    let chunks = collect_chunks(&generator, region);
    let after = generator.stats();

    let mut mesh_bytes = 0;
    for chunk in &chunks {
        mesh_bytes += size_of_val(chunk.mesh.vertices.as_slice()) + chunk.mesh.indices.as_bytes().len();
    }
    let samples = after.samples - before.samples;
    let waits = after.waits - before.waits;
    let bytes_read = after.bytes_read - before.bytes_read;
    assert!((samples as f64) < 0.15 * voxels, "{samples} samples");
    assert!(waits <= 8, "{waits} waits");
    assert_eq!(after.idle_waits - before.idle_waits, 1);
    assert!(bytes_read as f64 <= 1.1 * mesh_bytes as f64, "{bytes_read} bytes were read for {mesh_bytes} of meshes");
    assert_eq!(after.allocations, before.allocations);
}

#[test]
fn params_and_seeds_need_no_new_shader() {
    let mut generator = generator_on(Backend::Gpu, &blob());
    let region = Region::new([0.0; 3], [32.0; 3]);
    let original = collect_chunks(&generator, region);
    let compile_time = generator.stats().compile;

    generator.set_param("roughness", 4.0).unwrap();
    generator.set_seed(9).unwrap();
    assert_ne!(collect_chunks(&generator, region), original);
    assert_eq!(generator.stats().compile, compile_time);
}
