//! Finds the top surface of a density, for a heightmap. `shaders/jobs/search.wgsl` is the twin.
//!
//! A search visits a list of *heights*, from the top down. It has two phases:
//!
//! 1. [`descend`] finds each pixel's first height that lies in the ground. It gallops: the *stride* doubles while
//!    interval arithmetic proves the heights ahead to be air, and halves when it cannot.
//! 2. [`refine`] finds the surface between that height and the one above, by bisection and a last linear interpolation.
//!
//! The work goes by *strips*, which `patches.rs` defines. A *row* is one packet of a strip, whose 16 pixels descend
//! together.

use super::gather::BATCH_SIZE;
use super::inputs::{DoubleFloat, End, HIGH, LOW, Y, column_range_slot, coordinate_slot};
use super::instance::DensityInstances;
use super::interpreter::Interpreter;
use super::patches::{PatchInterpreter, Strip, for_each_patch};
use crate::constants::{BISECTIONS, MIN_SEARCH_STRIDE, TINY};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::floats::{divide, two_sum_error};
use crate::simd::*;

/// The number of heights that a descent first tries to skip.
const FIRST_STRIDE: usize = 16 * MIN_SEARCH_STRIDE;

/// Fills `pixels` with the y of the top surface, row by row. `heights` are the grid's search heights.
pub fn top_surface(density: &DensityInstances, grid: &MapGrid, heights: &[DoubleFloat], pixels: &mut [f32]) {
    let values = PatchInterpreter { interpreter: Interpreter::for_scattered(&density.values), ends: &[End::POINT] };
    let bounds = PatchInterpreter { interpreter: Interpreter::for_scattered(&density.block_bounds), ends: &End::BOTH };
    for_each_patch([values, bounds], grid, |[values, bounds], patch| {
        for strip in patch.strips() {
            run_column_stages(density, values, bounds, &strip);
            let descents = descend(values, bounds, &strip, heights);
            let surfaces = refine(values, &strip, heights, &descents);
            for (row, Packet(surface)) in patch.rows(pixels).zip(surfaces) {
                for (pixel, y) in row[strip.index * PACKET_LANES..].iter_mut().zip(surface) {
                    *pixel = y;
                }
            }
        }
    });
}

fn run_column_stages(density: &DensityInstances, values: &mut Interpreter, bounds: &mut Interpreter, strip: &Strip) {
    strip.select(values, 0);
    values.run(Stage::Column);
    // A pixel is one column, so both ends of a column range are the value there.
    for (range, output) in density.column_range_outputs().enumerate() {
        for end in End::BOTH {
            for row in 0..strip.row_count {
                *bounds.input(Stage::Column, column_range_slot(range, end), row) = *values.output(output, row);
            }
        }
    }
    strip.select(bounds, 0);
    bounds.run(Stage::Column);
}

/// The progress of one row, in indices into the heights.
#[derive(Clone)]
struct Descent {
    /// The first height that has been neither evaluated nor proven to be air.
    next: usize,
    /// The number of heights to bound next.
    stride: usize,
    /// Each lane's first height in the ground. Until one is found, it is the number of heights.
    first_in_ground: [usize; PACKET_LANES],
}

impl Descent {
    /// Whether there are heights left, and a lane that has not met the ground.
    fn is_searching(&self, height_count: usize) -> bool {
        self.next < height_count && self.first_in_ground.contains(&height_count)
    }
}

/// Takes each row of a strip down, until all its pixels have met the ground or the heights run out.
fn descend(values: &mut Interpreter, bounds: &mut Interpreter, strip: &Strip, heights: &[DoubleFloat]) -> Vec<Descent> {
    let height_count = heights.len();
    let start = Descent { next: 0, stride: FIRST_STRIDE, first_in_ground: [height_count; PACKET_LANES] };
    let mut descents = vec![start; strip.row_count];
    let mut searching_rows: Vec<usize> = (0..strip.row_count).collect();
    while !searching_rows.is_empty() {
        // Bound each row's next stride.
        for &row in &searching_rows {
            let Descent { next, stride, .. } = descents[row];
            let last = height_count.min(next + stride) - 1;
            bounds.set_coordinates(Y, End::Min, row, [heights[last]; PACKET_LANES]);
            bounds.set_coordinates(Y, End::Max, row, [heights[next]; PACKET_LANES]);
        }
        run_rows(bounds, strip, &searching_rows);

        // Skip the strides that are air, and shorten the others.
        let mut rows_near_ground = Vec::with_capacity(BATCH_SIZE);
        for (entry, &row) in searching_rows.iter().enumerate() {
            let descent = &mut descents[row];
            let mut lanes = bounds.bound(End::Min, entry).iter().zip(descent.first_in_ground);
            let can_skip = lanes.all(|(&min_density, first)| min_density >= 0.0 || first < height_count);
            if can_skip {
                descent.next += descent.stride;
                descent.stride *= 2;
            } else if descent.stride > MIN_SEARCH_STRIDE {
                descent.stride /= 2;
            } else {
                rows_near_ground.push(row);
            }
        }

        // Where even the shortest stride may hold ground, evaluate its heights one by one.
        for _ in 0..MIN_SEARCH_STRIDE {
            rows_near_ground.retain(|&row| descents[row].is_searching(height_count));
            for &row in &rows_near_ground {
                values.set_coordinates(Y, End::POINT, row, [heights[descents[row].next]; PACKET_LANES]);
            }
            run_rows(values, strip, &rows_near_ground);
            for (entry, &row) in rows_near_ground.iter().enumerate() {
                let Descent { next, first_in_ground, .. } = &mut descents[row];
                let Packet(densities) = *values.output(DensityInstances::DENSITY_OUTPUT, entry);
                for (first, density) in first_in_ground.iter_mut().zip(densities) {
                    *first = if density < 0.0 { (*next).min(*first) } else { *first };
                }
                *next += 1;
            }
        }
        searching_rows.retain(|&row| descents[row].is_searching(height_count));
    }
    descents
}

/// Runs the stages that depend on y, for some rows of a strip.
fn run_rows(interpreter: &mut Interpreter, strip: &Strip, rows: &[usize]) {
    strip.select_rows(interpreter, rows);
    interpreter.run(Stage::Y);
    interpreter.run(Stage::Sample);
}

/// For each pixel of a row, the search heights on both sides of the surface, and how far bisection has come.
///
/// A pixel that starts in the ground, or that never meets it, has the same height on both sides.
#[derive(Clone, Copy, Default)]
struct Bracket {
    /// The height in the ground, as its [`HIGH`] and its [`LOW`] part.
    below: [Packet; 2],
    /// The height in the air, as its [`HIGH`] and its [`LOW`] part.
    above: [Packet; 2],
    /// The highest point that is known to be ground, from 0 at `below` to 1 at `above`.
    ground_fraction: Packet,
    /// The density at that point.
    ground_density: Packet,
    /// The density at the lowest point above it that is known to be air.
    air_density: Packet,
}

impl Bracket {
    fn new(descent: &Descent, heights: &[DoubleFloat]) -> Self {
        let heights_at = |indices: [usize; PACKET_LANES]| {
            [HIGH, LOW].map(|part| Packet(indices.map(|index| heights[index.min(heights.len() - 1)][part])))
        };
        let below = heights_at(descent.first_in_ground);
        let above = heights_at(descent.first_in_ground.map(|index| index.saturating_sub(1)));
        Self { below, above, ..Self::default() }
    }

    /// The high and the low part of the height at a fraction of the distance from `below` to `above`.
    #[inline(always)]
    fn height_between<L: Lanes>(&self, l: L, fraction: Floats<L>) -> [Floats<L>; 2] {
        let below_high = l.load(&self.below[HIGH]);
        let below_low = l.load(&self.below[LOW]);
        let gap_high = l.sanitize(l.load(&self.above[HIGH]) - below_high);
        let gap_low = l.sanitize(l.load(&self.above[LOW]) - below_low);
        let gap = l.sanitize(gap_high + gap_low);
        let rise = l.sanitize(below_low + l.sanitize(fraction * gap));
        [l.sanitize(below_high + rise), two_sum_error(l, below_high, rise)]
    }

    /// Takes the density at `offset` above the known ground. Where that is ground too, the bracket's lower end moves up
    /// there. Elsewhere its upper end moves down.
    #[inline(always)]
    fn narrow<L: Lanes>(&mut self, l: L, density: Floats<L>, offset: f32) {
        let is_ground = density.simd_lt(0.0);
        let fraction = l.load(&self.ground_fraction);
        self.ground_fraction = l.packet(is_ground.select(fraction + offset, fraction));
        self.ground_density = l.packet(is_ground.select(density, l.load(&self.ground_density)));
        self.air_density = l.packet(is_ground.select(l.load(&self.air_density), density));
    }

    /// The height at which the density is 0, if it is linear over what is left of the bracket, which is `width` wide.
    #[inline(always)]
    fn crossing<L: Lanes>(&self, l: L, width: f32) -> Packet {
        let depth = l.load(&self.ground_density).abs();
        let clearance = l.load(&self.air_density).abs();
        let crossing = divide(l, depth, l.sanitize(depth + clearance).max(TINY)).min(1.0);
        let fraction = l.sanitize(l.load(&self.ground_fraction) + l.sanitize(crossing * width));
        l.packet(self.height_between(l, fraction)[HIGH])
    }
}

/// The y of the surface for each row of a strip, found by bisection.
fn refine(values: &mut Interpreter, strip: &Strip, heights: &[DoubleFloat], descents: &[Descent]) -> Vec<Packet> {
    const DENSITY: usize = DensityInstances::DENSITY_OUTPUT;
    let target = values.target();
    let mut brackets: Vec<Bracket> = descents.iter().map(|descent| Bracket::new(descent, heights)).collect();
    strip.select(values, 0);

    // Measure the density at both ends of each bracket.
    evaluate_above_ground(values, &brackets, 0.0);
    for (row, bracket) in brackets.iter_mut().enumerate() {
        bracket.ground_density = *values.output(DENSITY, row);
    }
    evaluate_above_ground(values, &brackets, 1.0);
    for (row, bracket) in brackets.iter_mut().enumerate() {
        bracket.air_density = *values.output(DENSITY, row);
    }

    let mut width = 1.0;
    for _ in 0..BISECTIONS {
        width *= 0.5;
        evaluate_above_ground(values, &brackets, width);
        with_lanes!(target, l => {
            for (row, bracket) in brackets.iter_mut().enumerate() {
                bracket.narrow(l, l.load(values.output(DENSITY, row)), width);
            }
        });
    }

    let mut surfaces = vec![Packet::default(); brackets.len()];
    with_lanes!(target, l => {
        for (bracket, surface) in brackets.iter().zip(&mut surfaces) {
            *surface = bracket.crossing(l, width);
        }
    });
    surfaces
}

/// Evaluates the density in each bracket, at `offset` above its [`Bracket::ground_fraction`].
fn evaluate_above_ground(values: &mut Interpreter, brackets: &[Bracket], offset: f32) {
    with_lanes!(values.target(), l => {
        for (row, bracket) in brackets.iter().enumerate() {
            let [high, low] = bracket.height_between(l, l.load(&bracket.ground_fraction) + offset);
            *values.input(Stage::Y, coordinate_slot(End::POINT, HIGH), row) = l.packet(high);
            *values.input(Stage::Y, coordinate_slot(End::POINT, LOW), row) = l.packet(low);
        }
    });
    values.run(Stage::Y);
    values.run(Stage::Sample);
}
