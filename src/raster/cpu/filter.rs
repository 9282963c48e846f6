//! Applies a filter's taps along one axis. The twin is `shaders/raster/filter.wgsl`.
//!
//! The lanes of a packet lie across the filter's axis, so that they share their weights.

use super::field::CpuField;
use crate::raster::stencil::flush;
use crate::raster::taps::Taps;
use crate::simd::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

pub fn along_z(instruction_set: Level, input: &CpuField, taps: &Taps, output: &mut CpuField) {
    let columns = input.size[0];
    output.values.par_chunks_mut(columns).enumerate().for_each(|(row, sums)| {
        let weights = &taps.weights[row * taps.count..][..taps.count];
        let tap_rows = input.values[taps.firsts[row] as usize * columns..].chunks(columns);
        // The compiler turns these plain loops into vectors.
        dispatch!(instruction_set, _ => {
            sums.fill(0.0);
            for (tap_row, weight) in tap_rows.zip(weights) {
                for (sum, value) in sums.iter_mut().zip(tap_row) {
                    *sum += value * weight;
                }
            }
            for sum in sums {
                *sum = if sum.abs() < crate::constants::NEGLIGIBLE { 0.0 } else { *sum };
            }
        });
    });
}

pub fn along_x(instruction_set: Level, input: &CpuField, taps: &Taps, output: &mut CpuField) {
    let input_bands = input.values.par_chunks(PACKET_LANES * input.size[0]);
    let output_bands = output.values.par_chunks_mut(PACKET_LANES * taps.outputs());
    let new_scratch = || [input.size[0], taps.outputs()].map(|columns| vec![Packet::default(); columns]);
    input_bands.zip(output_bands).for_each_init(new_scratch, |[columns, sums], (input_band, output_band)| {
        // Transpose the band, so that each of its columns is a packet.
        for (lane, row) in input_band.chunks(columns.len()).enumerate() {
            for (column, &value) in columns.iter_mut().zip(row) {
                column.0[lane] = value;
            }
        }
        dispatch!(instruction_set, simd => filter_packets(Arithmetic::<_, true>(simd), columns, taps, sums));
        for (lane, row) in output_band.chunks_mut(sums.len()).enumerate() {
            for (value, sum) in row.iter_mut().zip(sums.iter()) {
                *value = sum.0[lane];
            }
        }
    });
}

#[inline(always)]
fn filter_packets<L: Lanes>(l: L, inputs: &[Packet], taps: &Taps, outputs: &mut [Packet]) {
    for ((output, &first), weights) in outputs.iter_mut().zip(&taps.firsts).zip(taps.weights.chunks(taps.count)) {
        let mut sum = l.splat(0.0);
        for (input, &weight) in inputs[first as usize..].iter().zip(weights) {
            sum += l.load(input) * weight;
        }
        *output = l.packet(flush(l, sum));
    }
}
