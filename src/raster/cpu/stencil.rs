//! Runs a stencil over a field, a packet at a time.

use super::field::CpuField;
use crate::raster::grid::Size;
use crate::raster::stencil::{Site, Stencil};
use crate::simd::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

/// The least samples in a band. A stencil does much work on each, so even a draft's levels are worth sharing.
const BAND_SAMPLES: usize = 1 << 12;

pub fn run<S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
    instruction_set: Level,
    stencil: &S,
    inputs: [&CpuField; INPUTS],
    outputs: &mut [CpuField; OUTPUTS],
) {
    let size = inputs[0].size;
    let [columns, rows] = size;
    // Inputs whose length is known to be the same share their bounds checks.
    let inputs = inputs.map(|field| &field.values[..columns * rows]);
    for_each_band(outputs, &|first_row, outputs| {
        dispatch!(instruction_set, simd => {
            run_band(Arithmetic::<_, true>(simd), *stencil, size, first_row, inputs, outputs);
        });
    });
}

/// Calls `fill` in parallel with each band's first row, and with its part of each field.
///
/// `fill` is dynamic so that rayon's code is not compiled again for each stencil.
fn for_each_band<const OUTPUTS: usize>(
    outputs: &mut [CpuField; OUTPUTS],
    fill: &(dyn Fn(usize, [&mut [f32]; OUTPUTS]) + Sync),
) {
    let [columns, rows] = outputs[0].size;
    let band_rows = BAND_SAMPLES.div_ceil(columns);
    let mut bands_of_outputs = outputs.each_mut().map(|field| field.values.chunks_mut(band_rows * columns));
    let next_band = |_| bands_of_outputs.each_mut().map(|bands| bands.next().unwrap_or_default());
    let bands: Vec<[&mut [f32]; OUTPUTS]> = (0..rows.div_ceil(band_rows)).map(next_band).collect();
    bands.into_par_iter().enumerate().for_each(|(band, outputs)| fill(band * band_rows, outputs));
}

#[inline(always)]
fn run_band<L: Lanes, S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
    l: L,
    stencil: S,
    size: Size,
    first_row: usize,
    mut inputs: [&[f32]; INPUTS],
    mut outputs: [&mut [f32]; OUTPUTS],
) {
    let [columns, rows] = size;
    for input in &mut inputs {
        *input = &input[..columns * rows];
    }
    let reach = Site::<L>::REACH;
    for row_in_band in 0..outputs[0].len() / columns {
        let row = first_row + row_in_band;
        let is_interior_row = reach <= row && row + reach < rows;
        for column in (0..columns).step_by(PACKET_LANES) {
            let start = row_in_band * columns + column;
            // The kernel is compiled twice, so that most packets need not look out for edges.
            if is_interior_row && reach <= column && column + PACKET_LANES + reach <= columns {
                let results = stencil.apply(l, Site { l, size, column, row, is_interior: true }, inputs);
                for (output, result) in outputs.iter_mut().zip(results) {
                    result.store_slice(&mut output[start..start + PACKET_LANES]);
                }
            } else {
                let results = stencil.apply(l, Site { l, size, column, row, is_interior: false }, inputs);
                let lanes = PACKET_LANES.min(columns - column);
                for (output, result) in outputs.iter_mut().zip(results) {
                    output[start..start + lanes].copy_from_slice(&l.packet(result).0[..lanes]);
                }
            }
        }
    }
}
