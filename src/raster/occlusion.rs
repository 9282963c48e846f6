//! The share of the sky that each sample sees, by searching for the horizon in a fixed set of directions.
//!
//! Above a horizon at an elevation of e, the open share of the hemisphere is `1 - sin(e)`. The result is the mean of
//! that over all directions: the *sky-view factor* of Zakšek, Oštir and Kokalj (2011).

use super::Progress;
use super::grid::Raster;
use crate::error::Result;
use rayon::prelude::*;

const DIRECTIONS: usize = 16;
/// Each probe in a direction is this much farther away than the one before, or at least one cell.
const PROBE_GROWTH: f64 = 1.3;
/// The rows between two reports of progress.
const BATCH_ROWS: usize = 128;
/// Steeper horizons count as this steep, so that the square is finite.
const MAX_TANGENT: f32 = 1e9;

/// A sample that may be the horizon.
struct Probe {
    /// The columns and rows from the sample that looks at it.
    step: [isize; 2],
    /// One over the distance in metres.
    inverse_distance: f32,
}

/// Ground beyond the raster's edges hides nothing.
pub fn occlusion(height: &Raster, cell: f64, radius: f64, progress: Progress) -> Result<Raster> {
    let [columns, rows] = height.size;
    let reach = (radius / cell).clamp(1.0, (columns + rows) as f64);
    let directions: Vec<Vec<Probe>> = (0..DIRECTIONS).map(|direction| probes(direction, reach, cell)).collect();

    let mut open = Raster::filled(height.size, 1.0);
    for (batch, values) in open.values.chunks_mut(BATCH_ROWS * columns).enumerate() {
        progress((batch * BATCH_ROWS) as f64 / rows as f64)?;
        values.par_chunks_mut(columns).enumerate().for_each(|(row_in_batch, open)| {
            let mut tangents = vec![0.0; columns];
            for probes in &directions {
                find_horizons(height, batch * BATCH_ROWS + row_in_batch, probes, &mut tangents);
                for (open, tangent) in open.iter_mut().zip(&tangents) {
                    let tangent = tangent.min(MAX_TANGENT);
                    let sine = tangent / (1.0 + tangent * tangent).sqrt();
                    *open -= sine / DIRECTIONS as f32;
                }
            }
        });
    }
    Ok(open)
}

/// The probes in one direction, out to `reach` cells.
fn probes(direction: usize, reach: f64, cell: f64) -> Vec<Probe> {
    let (sine, cosine) = libm::sincos(std::f64::consts::TAU * direction as f64 / DIRECTIONS as f64);
    let mut probes = Vec::new();
    let mut distance = 1.0;
    loop {
        let [x, z] = [cosine, sine].map(|component| (component * distance).round());
        let inverse_distance = (1.0 / (cell * (x * x + z * z).sqrt())) as f32;
        probes.push(Probe { step: [x as isize, z as isize], inverse_distance });
        if distance == reach {
            return probes;
        }
        distance = (distance * PROBE_GROWTH).max(distance + 1.0).min(reach);
    }
}

/// For each sample of a row, the tangent of the horizon's elevation in one direction. It is never negative.
fn find_horizons(height: &Raster, row: usize, probes: &[Probe], tangents: &mut [f32]) {
    let [columns, rows] = height.size;
    let row_values = |row: usize| &height.values[row * columns..][..columns];
    tangents.fill(0.0);
    for &Probe { step: [column_step, row_step], inverse_distance } in probes {
        let probed_row = row.wrapping_add_signed(row_step);
        if probed_row >= rows || column_step.unsigned_abs() >= columns {
            continue;
        }
        // Line the two rows up, and leave out the samples whose probe lies beyond an edge.
        let first = (-column_step).max(0) as usize;
        let probed = &row_values(probed_row)[column_step.max(0) as usize..];
        for ((tangent, own), probed) in tangents[first..].iter_mut().zip(&row_values(row)[first..]).zip(probed) {
            let slope = (probed - own) * inverse_distance;
            *tangent = if slope > *tangent { slope } else { *tangent };
        }
    }
}
