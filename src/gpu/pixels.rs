//! Jobs with one invocation for each point or pixel. A piece runs while the last one is read.

use super::buffers::{Download, GrowableBuffer, STORAGE, UNIFORM, laid_out};
use super::device::SUBMISSION_COST;
use super::probes::SAFE_ITERATIONS;
use super::{Gpu, ShaderInstance};
use crate::constants::{BISECTIONS, MIN_SEARCH_STRIDE, WORKGROUP_SIZE};
use crate::error::{Error, Result};
use crate::grid::MapGrid;
use crate::plan::{DensityPlans, Plan, Stage};
use crate::simd::to_double_float;
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;

const MAX_RESULTS: usize = 1 << 22;
/// Floats that one thread copies out of a finished piece.
const COPY_SHARE: usize = 1 << 16;

/// `Job` in `shaders/jobs/pixels.wgsl`.
#[derive(Default, encase::ShaderType)]
struct Job {
    count: u32,
    width: u32,
    levels: u32,
    level_count: u32,
    turns: u32,
}

struct Piece {
    job: Job,
    coordinates: Vec<[f32; 2]>,
}

#[derive(Default)]
pub struct PixelBuffers {
    job: GrowableBuffer,
    coordinates: GrowableBuffer,
    results: GrowableBuffer,
    descents: GrowableBuffer,
    staging: [GrowableBuffer; 2],
}

impl PixelBuffers {
    pub fn sample(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        plan: &Plan,
        points: &[DVec3],
        values: &mut [f32],
    ) -> Result<()> {
        let outputs = plan.schedule.outputs.len();
        gpu.check_iterations(plan.schedule.max_loop_iterations(&Stage::VARYING) + outputs)?;
        let count = (MAX_RESULTS / outputs.max(4)).min(SUBMISSION_COST / plan.schedule.cost(&Stage::VARYING)).max(1);
        self.run(gpu, shader, &["points"], values, count * outputs, |range| {
            let points = &points[range.start / outputs..range.end / outputs];
            let coordinates = points.iter().flat_map(|point| point.to_array().map(to_double_float)).collect();
            Piece { job: Job { count: points.len() as u32, ..Job::default() }, coordinates }
        })
    }

    pub fn map(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        plan: &Plan,
        grid: &MapGrid,
        pixels: &mut [f32],
    ) -> Result<()> {
        gpu.check_iterations(plan.schedule.max_loop_iterations(&Stage::VARYING))?;
        let length = piece_length(grid, plan.schedule.cost(&Stage::VARYING));
        self.run(gpu, shader, &["map"], pixels, length, |range| map_piece(grid, range, &[], 0))
    }

    pub fn top_surface(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        plans: &DensityPlans,
        grid: &MapGrid,
        pixels: &mut [f32],
    ) -> Result<()> {
        let levels: Vec<[f32; 2]> = grid.search_heights().into_iter().map(to_double_float).collect();
        let (values, bounds, per_level) =
            (&plans.values.schedule, &plans.block_bounds.schedule, [Stage::Y, Stage::Sample]);
        let per_column = [Stage::X, Stage::Z, Stage::Column];
        let once = values.max_loop_iterations(&per_column)
            + bounds.max_loop_iterations(&per_column)
            + 2 * values.outputs.len();
        let (value, bound) = (values.max_loop_iterations(&per_level) + 2, bounds.max_loop_iterations(&per_level) + 2);
        let per_turn = bound + MIN_SEARCH_STRIDE * value;
        gpu.check_iterations(once + per_turn.max((BISECTIONS as usize + 2) * value))?;

        // A turn moves on by a stride or halves it, and only moving on doubles it.
        let most_turns = 2 * levels.len().div_ceil(MIN_SEARCH_STRIDE);
        let is_capped = gpu.check_iterations(once + most_turns * per_turn).is_err();
        let turns =
            if is_capped { (SAFE_ITERATIONS.saturating_sub(once) / per_turn).clamp(1, most_turns) } else { most_turns };
        let entries = [vec!["descend"; most_turns.div_ceil(turns)], vec!["refine"]].concat();
        // Where bounds prove nothing, each level is evaluated. A piece is at least a row.
        let cost = (values.cost(&per_column) + bounds.cost(&per_column)) * entries.len()
            + (values.cost(&per_level) + bounds.cost(&per_level) / MIN_SEARCH_STRIDE) * levels.len().max(16);
        if cost.saturating_mul(grid.size[0]) > 4 * SUBMISSION_COST {
            return Err(Error::Unsupported(
                "the search of one row could outlast a watchdog; use a larger y-step, or tiles".into(),
            ));
        }
        self.run(gpu, shader, &entries, pixels, piece_length(grid, cost), |range| {
            map_piece(grid, range, &levels, turns)
        })
    }

    fn run(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        entries: &[&'static str],
        results: &mut [f32],
        piece_length: usize,
        piece: impl Fn(Range<usize>) -> Piece,
    ) -> Result<()> {
        let collect = |(submission, download, results): (_, Download, &mut [f32])| {
            gpu.wait(submission)?;
            let shares = bytemuck::cast_slice_mut::<f32, u8>(results).par_chunks_mut(4 * COPY_SHARE);
            download.finish(|bytes| {
                shares.zip(bytes.par_chunks(4 * COPY_SHARE)).for_each(|(to, from)| to.copy_from_slice(from))
            })
        };
        gpu.guarded(|| {
            let mut running = None;
            for (nth, results) in results.chunks_mut(piece_length).enumerate() {
                let Piece { job, coordinates } = piece(nth * piece_length..nth * piece_length + results.len());
                let descent_bytes = if job.turns > 0 { 8 * results.len() } else { 0 };
                let buffers = [
                    self.job.filled(gpu, &laid_out(&job), UNIFORM)?,
                    self.coordinates.filled(gpu, bytemuck::cast_slice(&coordinates), STORAGE)?,
                    self.results.sized(gpu, size_of_val(results), STORAGE)?,
                    self.descents.sized(gpu, descent_bytes, STORAGE)?,
                ];
                let mut encoder = gpu.encoder();
                encoder.clear_buffer(buffers[3], 0, Some(descent_bytes as u64));
                shader.run(gpu, &mut encoder, &buffers, entries, (job.count as usize).div_ceil(WORKGROUP_SIZE));
                let download = Download::start(
                    gpu,
                    &mut encoder,
                    &mut self.staging[nth % 2],
                    &[(buffers[2], size_of_val(results))],
                )?;
                running.replace((gpu.submit(encoder)?, download, results)).map(collect).transpose()?;
            }
            running.map_or(Ok(()), collect)
        })
    }
}

/// Whole rows.
fn piece_length(grid: &MapGrid, cost: usize) -> usize {
    (MAX_RESULTS.min(SUBMISSION_COST / cost) / grid.size[0]).max(1) * grid.size[0]
}

fn map_piece(grid: &MapGrid, pixels: Range<usize>, levels: &[[f32; 2]], turns: usize) -> Piece {
    let width = grid.size[0];
    let xs = (0..width).map(|column| to_double_float(grid.coordinate(0, column)));
    let zs = (pixels.start / width..pixels.end / width).map(|row| to_double_float(grid.coordinate(1, row)));
    let coordinates: Vec<[f32; 2]> = xs.chain(zs).chain(levels.iter().copied()).collect();
    let [count, width, first_level, level_count, turns] =
        [pixels.len(), width, coordinates.len() - levels.len(), levels.len(), turns].map(|number| number as u32);
    Piece { job: Job { count, width, levels: first_level, level_count, turns }, coordinates }
}
