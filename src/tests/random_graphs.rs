//! What must hold for any graph at all: valid shaders, finite values, and back ends that agree.

use super::exact_shaders::parse_and_validate;
use super::{on_cpu, on_gpu, random};
use crate::{Comparison, Generator, Region};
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
    for round in 0..8 {
        let graph = random::graph(&mut rng, 3);
        let report = Comparison::new(region).tolerance(1e-3).run(&graph, on_gpu().exact(round % 2 == 0)).unwrap();
        assert!(report.ok, "{}\n{report}", graph.source());
    }
}
