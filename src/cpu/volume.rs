//! Evaluates a plan at every sample of some columns of a box. Each column's own steps run once, for all its heights.

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::{End, X, Y, Z};
use super::interpreter::Interpreter;
use crate::grid::SampleBox;
use crate::plan::Stage;
use crate::simd::PACKET_LANES;
use std::ops::Range;

/// Gives each of the first `output_count` outputs: at the lowest sample of each column, then at the next, and so on.
///
/// The columns are numbered with x varying fastest, and must fit one batch of an interpreter for scattered points.
pub fn columns_of_volume(
    values: &mut Interpreter,
    samples: &SampleBox,
    columns: Range<usize>,
    output_count: usize,
) -> Vec<Vec<f32>> {
    const NEXT_HEIGHT: PacketIndices = PacketIndices { x: 0, y: 1, z: 0, column: 0 };
    let packet_count = columns.len().div_ceil(PACKET_LANES);
    let height_count = samples.size.y as usize;

    for packet in 0..packet_count {
        // The last column fills any spare lanes.
        let column_in = |lane: usize| (columns.start + packet * PACKET_LANES + lane).min(columns.end - 1);
        let positions: [_; PACKET_LANES] = std::array::from_fn(|lane| samples.position(column_in(lane)));
        for axis in [X, Z] {
            values.set_metres(axis, End::POINT, packet, |lane| positions[lane][axis]);
        }
    }
    for stage in [Stage::X, Stage::Z, Stage::Column] {
        values.run_for_packets(stage, packet_count);
    }

    let mut outputs = vec![vec![0.0; columns.len() * height_count]; output_count];
    for lowest in (0..height_count).step_by(BATCH_SIZE) {
        let heights = BATCH_SIZE.min(height_count - lowest);
        for packet in 0..heights {
            let y = (f64::from(samples.first.y) + (lowest + packet) as f64) * samples.voxel;
            values.set_metres(Y, End::POINT, packet, |_| y);
        }
        values.run_for_packets(Stage::Y, heights);

        // A batch is the whole scanlines of as many packets of columns as fit.
        let packets_per_batch = BATCH_SIZE / heights;
        for first_packet in (0..packet_count).step_by(packets_per_batch) {
            values.batch.clear(Some(Stage::Y));
            for packet in first_packet..packet_count.min(first_packet + packets_per_batch) {
                values.batch.push_sequence(
                    PacketIndices { y: 0, ..PacketIndices::splat(packet) },
                    NEXT_HEIGHT,
                    heights,
                );
            }
            values.run(Stage::Sample);

            for (index, output) in outputs.iter_mut().enumerate() {
                for (entry, results) in values.output_packets(index).enumerate() {
                    let layer = &mut output[(lowest + entry % heights) * columns.len()..][..columns.len()];
                    let row = &mut layer[(first_packet + entry / heights) * PACKET_LANES..];
                    let count = row.len().min(PACKET_LANES);
                    row[..count].copy_from_slice(&results.0[..count]);
                }
            }
        }
    }
    outputs
}
