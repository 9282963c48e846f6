//! Finds a layer's *candidates*: points on the surface, about one for each `spacing` squared.
//!
//! Each square of a grid has one upright line, at a random place within it, and each point where that line meets the
//! ground is a candidate. Such jittered lines leave no rows, and fewer gaps than lines that are wholly random.
//!
//! Upright lines seldom meet a wall. So a layer that allows walls also has level lines along x and along z.

use super::random::{Draw, Hash};
use super::{Workspace, evaluate};
use crate::cpu::{Crossing, Interpreter, LineGrid, TooManySamples};
use crate::graph::ScatterLayer;
use crate::grid::Aabb;
use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};

/// Positions are whole multiples of a tenth of a millimetre, so that files can give them exactly in few digits.
const POSITIONS_PER_METRE: f64 = 1e4;
/// For the lines along y, x and z, the swap of axes that makes them upright. Each is its own inverse.
const SWAPS: [fn(DVec3) -> DVec3; 3] = [|point| point, Vec3Swizzles::yxz, Vec3Swizzles::xzy];

#[derive(Clone, Copy)]
pub struct Candidate {
    pub id: Hash,
    pub position: DVec3,
}

/// The metres between the samples of a layer's lines. Ground or air that is thinner than this may be missed.
pub fn line_step(layer: &ScatterLayer) -> f64 {
    layer.spacing.min(1.0).max(layer.spacing / 16.0)
}

/// All of a layer's candidates in a box.
pub fn find(
    workspace: &mut Workspace,
    layer: &ScatterLayer,
    layer_hash: Hash,
    aabb: Aabb,
) -> Result<Vec<Candidate>, TooManySamples> {
    let direction_count = if layer.sideways_densities.is_some() { SWAPS.len() } else { 1 };
    // Rounding moves a position by less than this.
    let searched = aabb.expanded(2.0 / POSITIONS_PER_METRE);

    let mut candidates = Vec::new();
    for (direction, swap) in SWAPS.into_iter().enumerate().take(direction_count) {
        let direction_hash = layer_hash.with(direction as i64);
        let line_hash = |cell: I64Vec2| direction_hash.with(cell.x).with(cell.y);
        let line_in = |cell: I64Vec2| {
            let hash = line_hash(cell);
            let jitter = DVec2::new(hash.draw(Draw::JitterX), hash.draw(Draw::JitterZ));
            ((cell.as_dvec2() + jitter) * layer.spacing).map(quantize)
        };
        let is_upright = direction == 0;
        let finds_ceilings = !is_upright || layer.steepest >= 90.0;
        let swapped = Aabb { min: swap(searched.min), max: swap(searched.max) };
        let first_cell = (swapped.min.xz() / layer.spacing).floor().as_i64vec2();
        let grid = LineGrid {
            cell_size: layer.spacing,
            first_cell,
            step: line_step(layer),
            line_in: &line_in,
            finds_ceilings,
        };

        let crossings = match &mut workspace.height {
            Some(height) if is_upright => crossings_of_height(height, &grid, swapped),
            _ => workspace.searches[direction].crossings(&grid, swapped)?,
        };
        for Crossing { cell, step, position } in crossings {
            let position = swap(position.with_y(quantize(position.y)));
            if searched.holds(position) {
                candidates.push(Candidate { id: line_hash(cell).with(step), position });
            }
        }
    }
    Ok(candidates)
}

/// Where each line that stands over a box meets a heightfield. There is one crossing, so its step is always 0.
fn crossings_of_height(height: &mut Interpreter, grid: &LineGrid, aabb: Aabb) -> Vec<Crossing> {
    let first = grid.first_cell;
    let last = (aabb.max.xz() / grid.cell_size).floor().as_i64vec2();
    let mut crossings = Vec::new();
    for z in first.y..=last.y {
        for x in first.x..=last.x {
            let cell = I64Vec2::new(x, z);
            let line = (grid.line_in)(cell);
            crossings.push(Crossing { cell, step: 0, position: DVec3::new(line.x, 0.0, line.y) });
        }
    }
    let heights = evaluate(height, crossings.iter().map(|crossing| crossing.position));
    for (crossing, height) in crossings.iter_mut().zip(heights) {
        crossing.position.y = height.into();
    }
    crossings
}

#[inline]
fn quantize(metres: f64) -> f64 {
    // A cast is much faster than `round` on a baseline x86-64, and truncates.
    (metres * POSITIONS_PER_METRE + 0.5f64.copysign(metres)) as i64 as f64 / POSITIONS_PER_METRE
}
