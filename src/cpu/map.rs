//! Evaluates a value that does not depend on y at each pixel of a map. `patches.rs` defines *patches* and *strips*.

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::End;
use super::instance::PlanInstance;
use super::interpreter::Interpreter;
use super::patches::{PatchInterpreter, STRIPS_PER_PATCH, Strip, for_each_patch};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::*;

/// The column packets from one strip's first to the next's. One packet of padding spreads a row over the cache's sets.
const STRIP_STRIDE: usize = BATCH_SIZE + 1;
/// The output of the plan that is mapped.
const MAPPED_OUTPUT: usize = 0;

/// Fills `pixels` with the plan's first output, row by row.
pub fn map(instance: &PlanInstance, grid: &MapGrid, pixels: &mut [f32]) {
    let interpreter = Interpreter::new(instance, [STRIPS_PER_PATCH, 1, BATCH_SIZE], STRIPS_PER_PATCH * STRIP_STRIDE);
    let values = PatchInterpreter { interpreter, ends: &[End::POINT] };
    for_each_patch([values], grid, pixels, |[values], rows| {
        with_lanes!(instance.target, l => fill_patch(l, values, rows));
    });
}

#[inline(always)]
fn fill_patch<L: Lanes>(l: L, values: &mut Interpreter, rows: &mut [&mut [f32]]) {
    // Evaluate strip by strip, since noise is fastest along z.
    for strip in Strip::all(rows) {
        strip.select(values, strip.index * STRIP_STRIDE);
        values.run(Stage::Column);
    }

    // Copy row by row, as the map lies in memory. These batches only say which outputs to read, and are never run.
    for (row, pixels) in rows.iter_mut().enumerate() {
        let first = PacketIndices { x: 0, y: 0, z: row, column: row };
        let stride = PacketIndices { x: 1, y: 0, z: 0, column: STRIP_STRIDE };
        values.batch.clear(None);
        values.batch.push_sequence(first, stride, STRIPS_PER_PATCH);

        let (full_packets, remainder) = pixels.as_chunks_mut();
        for (pixels, output) in full_packets.iter_mut().zip(values.output_packets(MAPPED_OUTPUT)) {
            *pixels = l.packet(l.load(output)).0;
        }
        if !remainder.is_empty() {
            let Packet(lanes) = values.output(MAPPED_OUTPUT, full_packets.len());
            remainder.copy_from_slice(&lanes[..remainder.len()]);
        }
    }
}
