//! Evaluates values that do not depend on y at each pixel of a map. `patches.rs` defines *patches* and *strips*.

use super::gather::{BATCH_SIZE, PacketIndices};
use super::inputs::End;
use super::instance::PlanInstance;
use super::interpreter::Interpreter;
use super::patches::{Patch, PatchInterpreter, STRIPS_PER_PATCH, for_each_patch};
use crate::grid::MapGrid;
use crate::plan::Stage;
use crate::simd::*;

/// The column packets from one strip's first to the next's. One packet of padding spreads a row over the cache's sets.
const STRIP_STRIDE: usize = BATCH_SIZE + 1;

/// Fills each layer with one of the plan's outputs, row by row.
pub fn map(instance: &PlanInstance, grid: &MapGrid, layers: &mut [&mut [f32]]) {
    let interpreter = Interpreter::new(instance, [STRIPS_PER_PATCH, 1, BATCH_SIZE], STRIPS_PER_PATCH * STRIP_STRIDE);
    let values = PatchInterpreter { interpreter, ends: &[End::POINT] };
    for_each_patch([values], grid, |[values], patch| {
        // Evaluate strip by strip, since noise is fastest along z.
        for strip in patch.strips() {
            strip.select(values, strip.index * STRIP_STRIDE);
            values.run(Stage::Column);
        }
        for (output, pixels) in layers.iter_mut().enumerate() {
            with_lanes!(instance.target, l => copy_output(l, values, output, patch, pixels));
        }
    });
}

/// Copies a patch of one output row by row, as the map lies in memory.
#[inline(always)]
fn copy_output<L: Lanes>(l: L, values: &mut Interpreter, output: usize, patch: &Patch, pixels: &mut [f32]) {
    for (row, pixels) in patch.rows(pixels).enumerate() {
        // These batches only say which packets to read, and are never run.
        let first = PacketIndices { x: 0, y: 0, z: row, column: row };
        let stride = PacketIndices { x: 1, y: 0, z: 0, column: STRIP_STRIDE };
        values.batch.clear(None);
        values.batch.push_sequence(first, stride, STRIPS_PER_PATCH);

        let (full_packets, remainder) = pixels.as_chunks_mut();
        for (pixels, packet) in full_packets.iter_mut().zip(values.output_packets(output)) {
            *pixels = l.packet(l.load(packet)).0;
        }
        if !remainder.is_empty() {
            let Packet(lanes) = values.output(output, full_packets.len());
            remainder.copy_from_slice(&lanes[..remainder.len()]);
        }
    }
}
