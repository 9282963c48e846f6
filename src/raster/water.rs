//! Where water goes on fixed ground: how much drains through each sample, and where it stands in lakes.
//!
//! `passes` defines the terms of routing.

use super::Pin;
use super::grid::{Raster, from_sort_key};
use super::passes::Passes;
use super::stencil::NEIGHBOURS;
use super::stencils::{SortKeys, SteepestReceivers};
use crate::constants::MAX_WEIGHT;
use crate::error::Result;
use crate::simd::sanitized;
use rayon::prelude::*;

/// The level of a sample or a square that has no lake.
const DRY: f32 = f32::MIN;

/// Sends each sample's water to its steepest neighbour, and across hollows to where they spill.
pub fn route<P: Passes>(passes: &P, ground: &P::Field) -> P::Routes {
    let [receivers] = passes.stencil(SteepestReceivers::default(), [ground]);
    passes.connect_basins(ground, receivers)
}

/// Rain in the form that [`Passes::accumulate`] takes.
pub struct Rain {
    /// There are none if the rain is the same everywhere.
    pub weights: Option<Raster>,
    /// The rain that a weight of 1 stands for.
    pub unit: f64,
}

impl Rain {
    pub fn new(rain: Pin) -> Self {
        match rain {
            Pin::Uniform(rain) => Self { weights: None, unit: f64::from(rain).max(0.0) },
            Pin::Varying(mut rain) => {
                let [_, heaviest] = rain.range();
                if heaviest <= 0.0 {
                    return Self { weights: None, unit: 0.0 };
                }
                let unit = f64::from(heaviest) / f64::from(MAX_WEIGHT);
                rain.update(|rain| (f64::from(rain) / unit + 0.5) as u32 as f32);
                Self { weights: Some(rain), unit }
            }
        }
    }

    pub fn heaviest(&self) -> f64 {
        if self.weights.is_some() { self.unit * f64::from(MAX_WEIGHT) } else { self.unit }
    }
}

/// The area in m² that drains through each sample, times its rain.
pub fn flow(passes: &impl Passes, height: Raster, cell: f64, rain: Pin) -> Result<Raster> {
    let Rain { weights, unit } = Rain::new(rain);
    let routes = route(passes, &passes.upload(height));
    let weights = weights.map(|weights| passes.upload(weights));
    let [mut flow] = passes.download([passes.accumulate(&routes, weights.as_ref(), 1.0)])?;
    flow.update(|sum| sanitized(f64::from(sum) * (unit * cell * cell)));
    Ok(flow)
}

/// The outputs of [`Operation::Lakes`](super::Operation::Lakes).
pub fn lakes(passes: &impl Passes, height: Raster, min_depth: f64) -> Result<[Raster; 2]> {
    let ground = passes.upload(height);
    let routes = route(passes, &ground);
    let [keys] = passes.stencil(SortKeys::default(), [&ground]);
    let filled = passes.fill(&routes, keys, None);
    drop(routes);
    let [height, mut levels] = passes.download([ground, filled])?;
    let [least_height, _] = height.range();

    let columns = height.size[0];
    levels.values.par_chunks_mut(columns).zip(height.values.par_chunks(columns)).for_each(|(levels, heights)| {
        for (level, &height) in levels.iter_mut().zip(heights) {
            let filled = from_sort_key(level.to_bits());
            *level = if filled > height { filled } else { DRY };
        }
    });
    if min_depth > 0.0 {
        drain_shallow_lakes(&mut levels, &height, min_depth);
    }

    // The heights are no longer needed, so the squares take their memory.
    let mut squares = height;
    squares.values.par_chunks_mut(columns).enumerate().for_each(|(row, squares)| {
        // Wet neighbours have one level, and a dry neighbour is at least that high.
        let highest_in = |column| levels.at(column, row).max(levels.at(column, row + 1));
        let mut before = highest_in(0);
        for (column, square) in squares.iter_mut().enumerate() {
            let after = highest_in(column + 1);
            *square = before.max(after);
            before = after;
        }
    });
    Ok([squares, Raster::from_row([least_height])])
}

/// Dries each lake that is nowhere deeper than `min_depth`, by a flood fill from every deeper sample.
fn drain_shallow_lakes(levels: &mut Raster, height: &Raster, min_depth: f64) {
    let columns = levels.size[0] as isize;
    let mut is_kept = vec![false; levels.values.len()];
    let mut pending = Vec::new();
    for (start, (&level, &height)) in levels.values.iter().zip(&height.values).enumerate() {
        if is_kept[start] || f64::from(level) - f64::from(height) <= min_depth {
            continue;
        }
        is_kept[start] = true;
        pending.push(start as u32);
        while let Some(sample) = pending.pop() {
            // Edges are outlets and so are dry. A wet sample therefore has all its neighbours.
            for [column_step, row_step] in NEIGHBOURS {
                let neighbour = (sample as isize + row_step * columns + column_step) as usize;
                if !is_kept[neighbour] && levels.values[neighbour] != DRY {
                    is_kept[neighbour] = true;
                    pending.push(neighbour as u32);
                }
            }
        }
    }
    for (level, is_kept) in levels.values.iter_mut().zip(is_kept) {
        if !is_kept {
            *level = DRY;
        }
    }
}
