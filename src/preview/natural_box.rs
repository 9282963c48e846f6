//! Guesses from a node's steps how much of the world a picture needs, to show the node's character.
//!
//! A node's *natural box* covers the graph's extent, or else the images that it reads, leaving aside those that
//! repeat. Without either, it covers a few lattice cells of the node's largest noise, around the origin.

use crate::graph::Graph;
use crate::grid::{Aabb, Extent, MAX_COORDINATE};
use crate::program::{Function, NOISE_SETTINGS, Op, Sampler, StepId, reachable};
use crate::reference::Evaluator;
use glam::{DVec2, DVec3};

/// Half the side of the box for a node that has neither an image nor noise, in metres.
const DEFAULT_HALF_SIDE: f64 = 256.0;
/// Half the side of the box for noise, in its lattice cells, before rounding.
const HALF_SIDE_IN_CELLS: f64 = 1.3;
/// A noise's scale is measured by how far its arguments move over this many metres.
const PROBE_DISTANCE: f64 = 4096.0;
/// Noise that moves by no more than this many cells over [`PROBE_DISTANCE`] counts as constant.
const MIN_CELLS_CROSSED: f64 = 1e-5;
/// An image counts as turned if its rows drift across z by this share of what its columns advance, or the reverse.
const MAX_IMAGE_SKEW: f64 = 0.1;
/// The cells along the longer side of the extent that stands for a graph's images.
const IMAGE_EXTENT_CELLS: f64 = 1024.0;

/// Some roots' steps at the origin, and [`PROBE_DISTANCE`] from it along x and along z.
struct Probes<'a> {
    at_origin: Evaluator<'a>,
    at_probes: [Evaluator<'a>; 2],
}

impl<'a> Probes<'a> {
    fn new(graph: &'a Graph, roots: &[StepId]) -> Self {
        let evaluate_at = |point| {
            let mut evaluator = Evaluator::new(graph.program(), graph.inputs(), roots);
            evaluator.evaluate(point);
            evaluator
        };
        let at_probes = [DVec3::X, DVec3::Z].map(|direction| evaluate_at(direction * PROBE_DISTANCE));
        Self { at_origin: evaluate_at(DVec3::ZERO), at_probes }
    }
}

pub fn natural_box(graph: &Graph, root: StepId) -> Aabb {
    if let Some(extent) = graph.extent().or_else(|| image_extent(graph, root)) {
        return box_over_extent(&extent);
    }

    let program = graph.program();
    // After its settings, noise takes a position in cells. No map has been computed yet, so none may be read.
    let mut positions = Vec::new();
    for id in reachable(&program.steps, &[root], |_| true) {
        let step = program.step(id);
        if let Op::Intrinsic(Function::Fractal(_) | Function::Cellular(_)) = &step.op
            && program.maps_read_by(&step.args).is_empty()
        {
            positions.push(&step.args[NOISE_SETTINGS..]);
        }
    }
    let Probes { at_origin, at_probes } = Probes::new(graph, &positions.concat());
    let mut cell_sizes = Vec::new();
    for position in positions {
        let mut cells_crossed: f64 = 0.0;
        for &arg in position {
            for at_probe in &at_probes {
                cells_crossed = cells_crossed.max((at_probe.value(arg) - at_origin.value(arg)).abs());
            }
        }
        if cells_crossed > MIN_CELLS_CROSSED {
            cell_sizes.push(PROBE_DISTANCE / cells_crossed);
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

/// The rectangle around the pixel centres of all the images that a root lays on the ground.
///
/// Beyond it, each image only repeats its edge pixels. Images that tile, or that are turned, have no such rectangle.
pub fn image_extent(graph: &Graph, root: StepId) -> Option<Extent> {
    let program = graph.program();
    let extent_of = |id: StepId| {
        let step = program.step(id);
        let Op::Intrinsic(Function::Texture(Sampler { image, repeats: false, .. })) = &step.op else { return None };

        // A texture takes a column and a row. They are measured, since its position may have been moved or scaled.
        if !program.maps_read_by(&step.args).is_empty() {
            return None;
        }
        let Probes { at_origin, at_probes } = Probes::new(graph, &step.args);
        let pixel_at = |evaluator: &Evaluator| DVec2::from([0, 1].map(|axis| evaluator.value(step.args[axis])));
        let [along_x, along_z] =
            at_probes.each_ref().map(|probe| (pixel_at(probe) - pixel_at(&at_origin)) / PROBE_DISTANCE);
        let pixels_per_metre = DVec2::new(along_x.x, along_z.y);
        let is_straight =
            (DVec2::new(along_x.y, along_z.x) / pixels_per_metre).abs().cmplt(DVec2::splat(MAX_IMAGE_SKEW)).all();

        let last_pixel = DVec2::from([0, 1].map(|axis| (image.size[axis] - 1).max(1) as f64));
        let [a, b] = [DVec2::ZERO, last_pixel].map(|pixel| (pixel - pixel_at(&at_origin)) / pixels_per_metre);
        let is_in_world = a.abs().max(b.abs()).max_element() < MAX_COORDINATE;
        (is_straight && is_in_world).then(|| [a.min(b), a.max(b)])
    };

    let rectangles = reachable(&program.steps, &[root], |_| true).into_iter().filter_map(extent_of);
    let [min, max] =
        rectangles.reduce(|[min, max], [other_min, other_max]| [min.min(other_min), max.max(other_max)])?;
    let cell = (max - min).max_element() / IMAGE_EXTENT_CELLS;
    Some(Extent { min, max, cell, size: (((max - min) / cell).ceil().as_uvec2() + 1).into() })
}

/// Rounds a length, so that the frame does not wander from seed to seed when a warp changes the measured scale.
fn round_to_power_of_sqrt_2(length: f64) -> f64 {
    (length.log2() * 2.0).round().exp2().sqrt()
}
