//! Records the passes that follow water along a drainage forest. `shaders/raster/rounds.wgsl` explains *rounds*.

use super::GpuPasses;
use super::field::GpuField;
use super::recorder::Bindings;
use crate::constants::JUMP_RADIX;
use crate::raster::Size;
use crate::wgsl::RasterShader;
use bytemuck::{Pod, Zeroable};

/// The `Settings` of `rounds.wgsl`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct RoundSettings {
    round: u32,
    unit: f32,
    has_optional_input: u32,
}

#[derive(Clone, Copy)]
pub enum Direction {
    Fill,
    Cut,
}

impl GpuPasses<'_> {
    /// Records one round. The status is bound after the outputs.
    fn round(
        &self,
        shader: RasterShader,
        entry_points: &[&'static str],
        settings: RoundSettings,
        inputs: &[&GpuField],
        outputs: &[&GpuField],
    ) {
        let settings = RoundSettings { round: self.recorder.next_round(), ..settings };
        let input_buffers: Vec<_> = inputs.iter().map(|field| &field.buffer).collect();
        let output_buffers: Vec<_> = outputs.iter().map(|field| &field.buffer).chain([&self.recorder.status]).collect();
        let bindings = Bindings {
            size: inputs[0].size,
            settings: bytemuck::bytes_of(&settings),
            inputs: &input_buffers,
            outputs: &output_buffers,
        };
        self.recorder.dispatch(shader, entry_points, &bindings);
    }

    fn scratch<const N: usize>(&self, size: Size) -> [GpuField; N] {
        std::array::from_fn(|_| self.pool.take(size))
    }
}

/// The rounds of pointer jumping that suffice for a river through every sample.
fn jump_rounds([columns, rows]: Size) -> u32 {
    (columns * rows).ilog(JUMP_RADIX as usize) + 1
}

pub fn connect_basins(passes: &GpuPasses, ground: &GpuField, receivers: &GpuField) {
    let [labels, parents, lowest_heights, lowest_hashes] = passes.scratch(ground.size);
    let outputs = [receivers, &labels, &parents, &lowest_heights, &lowest_hashes];
    let round = |entry_points: &[&'static str]| {
        passes.round(RasterShader::ConnectBasins, entry_points, RoundSettings::default(), &[ground], &outputs);
    };
    round(&["start", "relabel"]);
    // A round divides the basins by about four on natural ground. Ground that needs more rounds fails the check.
    let samples = ground.size[0] * ground.size[1];
    for _ in 0..samples.ilog(4) + 2 {
        round(&["find_lowest_heights", "break_ties", "join", "relabel"]);
    }
    round(&["check"]);
}

pub fn accumulate(passes: &GpuPasses, receivers: &GpuField, weights: Option<&GpuField>, unit: f32) -> GpuField {
    let [mut hops, mut next_hops, low_sums, high_sums, next_low_sums, next_high_sums] = passes.scratch(receivers.size);
    let settings = RoundSettings { round: 0, unit, has_optional_input: weights.is_some().into() };
    let round = |entry_points: &[&'static str], hops: &GpuField, next_hops: &GpuField| {
        let outputs = [next_hops, &low_sums, &high_sums, &next_low_sums, &next_high_sums];
        passes.round(RasterShader::Accumulate, entry_points, settings, &[weights.unwrap_or(receivers), hops], &outputs);
    };
    round(&["start"], receivers, &hops);
    for _ in 0..jump_rounds(receivers.size) {
        round(&["remember_sums", "jump"], &hops, &next_hops);
        std::mem::swap(&mut hops, &mut next_hops);
    }
    round(&["finish"], &hops, &next_hops);
    low_sums
}

pub fn fill_or_cut(
    passes: &GpuPasses,
    direction: Direction,
    receivers: &GpuField,
    heights: &GpuField,
    tilts: Option<&GpuField>,
) {
    let [mut hops, mut drops, mut next_hops, mut next_drops] = passes.scratch(receivers.size);
    let settings = RoundSettings { has_optional_input: tilts.is_some().into(), ..RoundSettings::default() };
    let round = |entry_point, inputs: [&GpuField; 2], [next_hops, next_drops]: [&GpuField; 2]| {
        passes.round(RasterShader::FillAndCut, &[entry_point], settings, &inputs, &[next_hops, next_drops, heights]);
    };
    let entry_point = match direction {
        Direction::Fill => "fill",
        Direction::Cut => "cut",
    };
    round("start", [receivers, tilts.unwrap_or(receivers)], [&hops, &drops]);
    for _ in 0..jump_rounds(receivers.size) {
        round(entry_point, [&hops, &drops], [&next_hops, &next_drops]);
        std::mem::swap(&mut hops, &mut next_hops);
        std::mem::swap(&mut drops, &mut next_drops);
    }
}
