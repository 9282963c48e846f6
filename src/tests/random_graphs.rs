//! What must hold for any graph at all: valid shaders, finite values, and back ends that agree.

use super::exact_shaders::parse_and_validate;
use super::{chunks, on_cpu, on_gpu, random};
use crate::{Comparison, Generator, Graph, MeshExport, Object, Options, Region};
use fastrand::Rng;
use glam::DVec3;

#[test]
fn random_graphs_give_valid_wgsl_and_finite_values() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let graph = random::graph(&mut rng, 6);
        let generator = Generator::new(&graph, on_cpu().exact(round % 2 == 0)).unwrap();
        parse_and_validate(&generator.wgsl().unwrap());

        let mut points: Vec<DVec3> = (-60..30).map(|power| random::point(&mut rng, 2f64.powi(power))).collect();
        points.push(DVec3::ZERO);
        let nodes: Vec<&str> = graph.nodes().collect();
        let values = generator.sample(&nodes, &points).unwrap();
        assert!(values.iter().all(|value| value.is_finite()), "{}", graph.source());
    }
}

#[test]
fn back_ends_agree_on_random_graphs() {
    let mut rng = Rng::with_seed(2);
    let region = Region::new([0.0, -8.0, 0.0], [8.0; 3]).voxel(0.7).chunk_cells(16);
    for round in random::rounds(8) {
        let graph = random::graph(&mut rng, 3);
        let report = Comparison::new(region).tolerance(1e-3).run(&graph, on_gpu().exact(round % 2 == 0)).unwrap();
        assert!(report.ok, "{}\n{report}", graph.source());
    }
}

#[test]
fn back_ends_give_the_same_meshes_for_extreme_values() {
    let mut rng = Rng::with_seed(6);
    let region = Region::new([-8.0; 3], [8.0; 3]).chunk_cells(16);
    for round in random::rounds(4) {
        let graph = random::extreme_graph(&mut rng, 1 + round % 2);
        let [cpu, gpu] = [on_cpu(), on_gpu()].map(|options| chunks(&graph, options.exact(true), region));
        assert!(cpu == gpu, "round {round}\n{}", graph.source());
    }
}

/// A region's ground, surface values, water and objects, as a GLB that is made in exact mode.
fn exact_glb(graph: &Graph, options: Options, region: Region) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("terrain.glb");
    let generator = Generator::new(graph, options.exact(true)).unwrap();
    MeshExport::new(region).water(true).scatter(true).file(&path).run(&generator).unwrap();
    std::fs::read(path).unwrap()
}

#[test]
fn back_ends_give_the_same_surfaces_water_and_objects() {
    let mut rng = Rng::with_seed(7);
    let region = Region::new([-8.0; 3], [8.0; 3]).voxel(0.7).chunk_cells(16);
    for round in random::rounds(3) {
        let graph = random::graph_with_surface(&mut rng, 2);
        let [cpu, gpu] = [on_cpu(), on_gpu()].map(|options| exact_glb(&graph, options, region));
        assert!(cpu == gpu, "round {round}\n{}", graph.source());
    }
}

fn objects(generator: &Generator, layer: &str, min: DVec3, max: DVec3) -> Vec<Object> {
    let patches = generator.scatter(Region::new(min, max), &[layer]);
    let mut objects: Vec<Object> = patches.flat_map(|patch| patch.unwrap().objects).collect();
    objects.sort_by_key(|object| object.id);
    objects
}

#[test]
fn objects_on_random_ground_keep_their_distances_in_any_box() {
    let mut rng = Rng::with_seed(8);
    let corner = DVec3::splat(10.0);
    let mut object_count = 0;
    for round in random::rounds(40) {
        let graph = random::graph_with_surface(&mut rng, 3);
        let case = format!("round {round}\n{}", graph.source());
        let generator = Generator::new(&graph, on_cpu()).unwrap();
        let rocks = objects(&generator, "rocks", -corner, corner);
        let mut trees = objects(&generator, "trees", -corner, corner);
        object_count += rocks.len() + trees.len();

        for (these, those, min_distance) in [(&rocks, &rocks, 2.0), (&trees, &trees, 1.0), (&trees, &rocks, 0.8)] {
            for this in these {
                assert!(this.normal.is_normalized() && this.rotation.is_normalized(), "{this:?} in {case}");
                let mut others = those.iter().filter(|that| that.id != this.id);
                assert!(others.all(|that| that.position.distance(this.position) >= min_distance), "{case}");
            }
        }

        let inner_min = random::point(&mut rng, 5.0);
        trees.retain(|tree| tree.position.cmpge(inner_min).all());
        assert_eq!(objects(&generator, "trees", inner_min, corner), trees, "{case}");
    }
    assert!(object_count > 1000, "{object_count}");
}
