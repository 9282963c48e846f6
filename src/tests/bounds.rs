//! Bounds are proofs: every value that is computed within a box lies within that box's interval.
//!
//! Culling relies on this. A bound that is too tight leaves a hole in the terrain.

use super::{on_cpu, random};
use crate::cpu::Interpreter;
use crate::{Generator, Graph};
use fastrand::Rng;
use glam::DVec3;

const BOXES_PER_GRAPH: usize = 64;
const POINTS_PER_BOX: usize = 48;

/// The least and the greatest corner of a box. The index cycles through distances from the origin, and through sizes.
fn random_box(rng: &mut Rng, index: usize) -> [DVec3; 2] {
    let start = random::point(rng, [12.0, 12.0, 300.0, 1.6e7][index % 4]);
    let size = random::point(rng, [0.01, 1.0, 4.0, 40.0][index / 4 % 4]).abs();
    // Whole numbers put the corners where `floor` and its kind jump.
    if index.is_multiple_of(3) { [start.floor(), (start + size).floor()] } else { [start, start + size] }
}

/// Half of the coordinates that it gives lie on the box's faces.
fn random_point_in(rng: &mut Rng, [min, max]: [DVec3; 2]) -> DVec3 {
    let fraction = random::point(rng, 1.0) + 0.5;
    (min + (max - min) * fraction).clamp(min, max)
}

fn assert_values_lie_within_bounds(graph: &Graph, exact: bool, rng: &mut Rng) {
    let generator = Generator::new(graph, on_cpu().exact(exact)).unwrap();
    let density = generator.density_on_cpu(&[graph.density().unwrap()]).unwrap();
    let boxes: Vec<[DVec3; 2]> = (0..BOXES_PER_GRAPH).map(|index| random_box(rng, index)).collect();
    let intervals = Interpreter::for_scattered(&density.box_bounds).eval_intervals(boxes.iter().copied());
    assert_eq!(intervals.len(), boxes.len());

    for (corners, [low, high]) in boxes.into_iter().zip(intervals) {
        let interval = f64::from(low)..=f64::from(high);
        let points: Vec<DVec3> = (0..POINTS_PER_BOX).map(|_| random_point_in(rng, corners)).collect();
        let values = generator.sample(&["density"], &points).unwrap();
        for (value, point) in values.into_iter().zip(points) {
            assert!(
                interval.contains(&value),
                "{value} at {point} is outside {interval:?}, for the box {corners:?}\n{}",
                graph.source()
            );
        }
    }
}

#[test]
fn each_node_stays_within_its_bounds() {
    let mut rng = Rng::with_seed(3);
    for graph in random::single_nodes() {
        for exact in [false, true] {
            assert_values_lie_within_bounds(&graph, exact, &mut rng);
        }
    }
}

#[test]
fn random_graphs_stay_within_their_bounds() {
    let mut rng = Rng::with_seed(4);
    for round in random::rounds(400) {
        let graph = random::graph(&mut rng, 4);
        assert_values_lie_within_bounds(&graph, round % 2 == 0, &mut rng);
    }
}

#[test]
fn graphs_with_extreme_values_stay_within_their_bounds() {
    let mut rng = Rng::with_seed(5);
    for round in random::rounds(3000) {
        let graph = random::extreme_graph(&mut rng, 1 + round % 3);
        assert_values_lie_within_bounds(&graph, round % 2 == 0, &mut rng);
    }
}
