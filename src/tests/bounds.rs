//! Bounds are proofs: every value that is computed within a box lies within the box's interval.

use super::{on_cpu, random};
use crate::cpu::Interpreter;
use crate::{Generator, Graph};
use fastrand::Rng;
use glam::DVec3;

const BOXES: usize = 64;
const POINTS: usize = 48;

fn check(graph: &Graph, exact: bool, random: &mut Rng) {
    let generator = Generator::new(graph, on_cpu().exact(exact)).unwrap();
    let mut interpreter =
        Interpreter::for_scattered(&generator.density_on_cpu(&[graph.density().unwrap()]).unwrap().box_bounds);
    let mut random_box = |nth: usize| {
        let start = random::point(random, [12.0, 12.0, 300.0, 1.6e7][nth % 4]);
        let size = random::point(random, [0.01, 1.0, 4.0, 40.0][nth / 4 % 4]).abs();
        // Whole numbers put the ends on steps.
        if nth.is_multiple_of(3) { [start.floor(), (start + size).floor()] } else { [start, start + size] }
    };
    let boxes: Vec<[DVec3; 2]> = (0..BOXES).map(&mut random_box).collect();
    for (lane, ends) in boxes.iter().enumerate() {
        interpreter.set_box(lane, *ends);
    }
    interpreter.eval_scattered(BOXES);
    for (lane, &[min, max]) in boxes.iter().enumerate() {
        // Half of the coordinates lie on the box's faces.
        let mut inside = |_| (min + (max - min) * (random::point(random, 1.0) + 0.5)).clamp(min, max);
        let points: Vec<DVec3> = (0..POINTS).map(&mut inside).collect();
        let interval = f64::from(interpreter.output_lane(0, lane))..=f64::from(interpreter.output_lane(1, lane));
        for (value, point) in generator.sample(&["density"], &points).unwrap().into_iter().zip(points) {
            assert!(
                interval.contains(&value),
                "{value} at {point} is outside {interval:?}, for {min} to {max}\n{}",
                graph.source()
            );
        }
    }
}

#[test]
fn each_node_stays_within_its_bounds() {
    let random = &mut Rng::with_seed(3);
    random::single_nodes().for_each(|graph| [false, true].into_iter().for_each(|exact| check(&graph, exact, random)));
}

#[test]
fn random_graphs_stay_within_their_bounds() {
    let random = &mut Rng::with_seed(4);
    (0..400).for_each(|round| check(&random::graph(random, 4), round % 2 == 0, random));
}
