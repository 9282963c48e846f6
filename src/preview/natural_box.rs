//! Guesses from a node's steps how much of the world a picture needs, to show the node's character.
//!
//! A node's *natural box* covers the graph's extent, or else the first image that it reads, leaving aside those that
//! repeat. Without either, it covers a few lattice cells of the node's largest noise, around the origin.

use crate::assets::Image;
use crate::graph::Graph;
use crate::grid::{Aabb, Extent, MAX_COORDINATE};
use crate::program::{Function, NOISE_SETTINGS, Op, StepId, reachable};
use crate::reference::Evaluator;
use glam::DVec3;

/// Half the side of the box for a node that has neither an image nor noise, in metres.
const DEFAULT_HALF_SIDE: f64 = 256.0;
/// Half the side of the box for noise, in its lattice cells, before rounding.
const HALF_SIDE_IN_CELLS: f64 = 1.3;
/// A noise's scale is measured by how far its arguments move over this many metres.
const PROBE_DISTANCE: f64 = 4096.0;
/// Noise that moves by no more than this many cells over [`PROBE_DISTANCE`] counts as constant.
const MIN_CELLS_CROSSED: f64 = 1e-5;

pub fn natural_box(graph: &Graph, root: StepId) -> Aabb {
    if let Some(extent) = graph.extent() {
        return box_over_extent(&extent);
    }

    let program = graph.program();
    let evaluate_at = |point| {
        let mut evaluator = Evaluator::new(program, graph.inputs(), &[root]);
        evaluator.evaluate(point);
        evaluator
    };
    let at_origin = evaluate_at(DVec3::ZERO);
    let at_probes = [DVec3::X, DVec3::Z].map(|direction| evaluate_at(direction * PROBE_DISTANCE));

    let mut cell_sizes = Vec::new();
    for id in reachable(&program.steps, &[root], |_| true) {
        let step = program.step(id);
        match &step.op {
            Op::Intrinsic(Function::Texture(sampler)) if !sampler.repeats => return box_around_image(&sampler.image),
            Op::Intrinsic(Function::Fractal(_) | Function::Cellular(_)) => {
                // After its settings, noise takes a position in cells.
                let mut cells_crossed: f64 = 0.0;
                for &arg in &step.args[NOISE_SETTINGS..] {
                    for at_probe in &at_probes {
                        cells_crossed = cells_crossed.max((at_probe.value(arg) - at_origin.value(arg)).abs());
                    }
                }
                if cells_crossed > MIN_CELLS_CROSSED {
                    cell_sizes.push(PROBE_DISTANCE / cells_crossed);
                }
            }
            _ => {}
        }
    }

    let half_side = match cell_sizes.into_iter().reduce(f64::max) {
        Some(cell_size) => round_to_power_of_sqrt_2((HALF_SIDE_IN_CELLS * cell_size).max(1.0)),
        None => DEFAULT_HALF_SIDE,
    };
    box_within_world(DVec3::ZERO, DVec3::splat(half_side))
}

/// The box around a centre, clipped to the limit on coordinates.
pub fn box_within_world(center: DVec3, half_size: DVec3) -> Aabb {
    let limit = DVec3::splat(MAX_COORDINATE);
    let min = (center - half_size).clamp(-limit, limit);
    let max = (center + half_size).clamp(-limit, limit);
    Aabb::from_corners(min, max)
}

/// The box over an extent. It is as tall as its longer side.
pub fn box_over_extent(extent: &Extent) -> Aabb {
    let center = extent.min.midpoint(extent.max);
    let half = (extent.max - extent.min) / 2.0;
    box_within_world(DVec3::new(center.x, 0.0, center.y), DVec3::new(half.x, half.max_element(), half.y))
}

/// The box over an image's pixel centres. It is as tall as its longer side.
fn box_around_image(image: &Image) -> Aabb {
    let placement = image.placement;
    let [half_x, half_z] = [0, 1].map(|axis| (image.size[axis] - 1).max(1) as f64 * placement.pixel_size[axis] / 2.0);
    let center = DVec3::new(placement.origin[0] + half_x, 0.0, placement.origin[1] + half_z);
    box_within_world(center, DVec3::new(half_x, half_x.max(half_z), half_z))
}

/// Rounds a length, so that the frame does not wander from seed to seed when a warp changes the measured scale.
fn round_to_power_of_sqrt_2(length: f64) -> f64 {
    (length.log2() * 2.0).round().exp2().sqrt()
}
