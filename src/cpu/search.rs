//! The top surface of a density. `shaders/jobs/search.wgsl` is the twin.
//!
//! Each pixel goes down the grid's levels, in strides over what bounds prove to be air, until one is in the ground.

use super::frame::BATCH;
use super::map::{Strip, for_each_patch};
use super::{DensityInstances, Interpreter};
use crate::constants::{BISECTIONS, MIN_SEARCH_STRIDE, TINY};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::floats::{divide, two_sum_error};
use crate::simd::*;

/// Fills `pixels` with heights. `levels` holds the grid's search levels as high and low parts.
pub fn top_surface(surface: &DensityInstances, grid: &MapGrid, levels: &[[f32; 2]], pixels: &mut [f32]) {
    let [mut values, mut bounds] = [&surface.values, &surface.block_bounds].map(Interpreter::for_scattered);
    let column_ranges = surface.values.plan.schedule.outputs.len() - surface.root_count;
    for_each_patch(&mut [(&mut values, 1), (&mut bounds, 2)], grid, pixels, |machines, rows| {
        let [(values, _), (bounds, _)] = machines else { unreachable!("there are two") };
        for strip in Strip::all(rows) {
            strip.select(values, 0);
            values.run(Stage::Column);
            for (slot, row) in (0..2 * column_ranges).flat_map(|slot| (0..strip.rows).map(move |row| (slot, row))) {
                *bounds.input(Stage::Column, slot, row) = *values.output(surface.root_count + slot / 2, row);
            }
            strip.select(bounds, 0);
            bounds.run(Stage::Column);
            let descents = descend(values, bounds, &strip, levels);
            for (row, heights) in rows.iter_mut().zip(refine(values, &strip, levels, &descents)) {
                row[strip.packet * PACKET_LANES..]
                    .iter_mut()
                    .zip(heights.0)
                    .for_each(|(pixel, height)| *pixel = height);
            }
        }
    });
}

/// One row's way down.
#[derive(Clone)]
struct Descent {
    level: usize,
    stride: usize,
    /// Each lane's first level in the ground, or the number of levels.
    ground: [usize; PACKET_LANES],
}

fn descend(values: &mut Interpreter, bounds: &mut Interpreter, strip: &Strip, levels: &[[f32; 2]]) -> Vec<Descent> {
    let end = levels.len();
    let mut descents =
        vec![Descent { level: 0, stride: 16 * MIN_SEARCH_STRIDE, ground: [end; PACKET_LANES] }; strip.rows];
    let mut open: Vec<usize> = (0..strip.rows).collect();
    let run = |interpreter: &mut Interpreter, rows: &[usize]| {
        strip.select_rows(interpreter, rows.iter().copied());
        interpreter.run(Stage::Y);
        interpreter.run(Stage::Sample);
    };
    while !open.is_empty() {
        for &row in &open {
            let Descent { level, stride, .. } = descents[row];
            bounds.set_coordinates(1, 0, row, [levels[end.min(level + stride) - 1]; PACKET_LANES]);
            bounds.set_coordinates(1, 1, row, [levels[level]; PACKET_LANES]);
        }
        run(bounds, &open);
        let mut near = Vec::with_capacity(BATCH);
        for (site, &row) in open.iter().enumerate() {
            let descent = &mut descents[row];
            if bounds.output(0, site).0.iter().zip(descent.ground).all(|(&least, ground)| least >= 0.0 || ground < end)
            {
                (descent.level, descent.stride) = (descent.level + descent.stride, 2 * descent.stride);
            } else if descent.stride > MIN_SEARCH_STRIDE {
                descent.stride /= 2;
            } else {
                near.push(row);
            }
        }
        for _ in 0..MIN_SEARCH_STRIDE {
            near.retain(|&row| descents[row].level < end && descents[row].ground.contains(&end));
            near.iter().for_each(|&row| values.set_coordinates(1, 0, row, [levels[descents[row].level]; PACKET_LANES]));
            run(values, &near);
            for (site, &row) in near.iter().enumerate() {
                let Descent { level, ground, .. } = &mut descents[row];
                for (ground, density) in ground.iter_mut().zip(values.output(0, site).0) {
                    *ground = if density < 0.0 { (*level).min(*ground) } else { *ground };
                }
                *level += 1;
            }
        }
        open.retain(|&row| descents[row].level < end && descents[row].ground.contains(&end));
    }
    descents
}

/// The levels on both sides of a row's crossings, and what is known between them.
#[derive(Clone, Copy, Default)]
struct Bracket {
    /// High and low parts. They are the same level where there is no crossing.
    below: [Packet; 2],
    above: [Packet; 2],
    /// The share of the way up that is known to be ground.
    share: Packet,
    /// The density there, and one interval higher.
    densities: [Packet; 2],
}

impl Bracket {
    /// The high and low part of the height at a share of the way up.
    #[inline(always)]
    fn height<L: Lanes>(&self, l: L, share: Floats<L>) -> [Floats<L>; 2] {
        let (high, low) = (l.load(&self.below[0]), l.load(&self.below[1]));
        let gap = l.sanitize(l.sanitize(l.load(&self.above[0]) - high) + l.sanitize(l.load(&self.above[1]) - low));
        let rise = l.sanitize(low + l.sanitize(share * gap));
        [l.sanitize(high + rise), two_sum_error(l, high, rise)]
    }
}

fn refine(values: &mut Interpreter, strip: &Strip, levels: &[[f32; 2]], descents: &[Descent]) -> Vec<Packet> {
    let bracket = |descent: &Descent| {
        let side = |up: usize| {
            let level = |ground: usize| levels[ground.saturating_sub(up).min(levels.len() - 1)];
            [0, 1].map(|part| Packet(descent.ground.map(|ground| level(ground)[part])))
        };
        Bracket { below: side(0), above: side(1), ..Bracket::default() }
    };
    let mut brackets: Vec<Bracket> = descents.iter().map(bracket).collect();
    strip.select(values, 0);
    with_lanes!(values.target(), l => bisect(l, values, &mut brackets))
}

#[inline(always)]
fn bisect<L: Lanes>(l: L, values: &mut Interpreter, brackets: &mut [Bracket]) -> Vec<Packet> {
    // The two ends come first, and then each middle.
    let mut reach = 0.0;
    for probe in 0..BISECTIONS + 2 {
        reach = if probe < 2 { probe as f32 } else { reach * 0.5 };
        for (row, bracket) in brackets.iter().enumerate() {
            let [high, low] = bracket.height(l, l.load(&bracket.share) + reach);
            *values.input(Stage::Y, 0, row) = l.packet(high);
            *values.input(Stage::Y, 1, row) = l.packet(low);
        }
        values.run(Stage::Y);
        values.run(Stage::Sample);
        for (row, bracket) in brackets.iter_mut().enumerate() {
            for (lane, density) in values.output(0, row).0.into_iter().enumerate() {
                let is_ground = probe == 0 || (probe > 1 && density < 0.0);
                bracket.densities[usize::from(!is_ground)].0[lane] = density;
                bracket.share.0[lane] += if is_ground { reach } else { 0.0 };
            }
        }
    }
    let mut heights = vec![Packet::default(); brackets.len()];
    for (bracket, heights) in brackets.iter().zip(&mut heights) {
        let (depth, clearance) = (l.load(&bracket.densities[0]).abs(), l.load(&bracket.densities[1]).abs());
        let crossing = divide(l, depth, l.sanitize(depth + clearance).max(TINY)).min(1.0);
        *heights = l.packet(bracket.height(l, l.sanitize(l.load(&bracket.share) + l.sanitize(crossing * reach)))[0]);
    }
    heights
}
