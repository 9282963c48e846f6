//! Jobs with one invocation for each point or pixel: samples, maps and top surfaces. See `shaders/jobs/pixels.wgsl`.
//!
//! A job is cut into *pieces*. Each is one submission, short enough not to trip the operating system's GPU watchdog.
//! They are double-buffered: one piece runs while the host copies out the results of the one before.

use super::bindings::PixelBindings;
use super::buffers::{BufferPrefix, Download, GrowableBuffer, STORAGE, UNIFORM};
use super::device::{Gpu, MAX_SUBMISSION_COST, Submission};
use super::layout::{DESCENT_BYTES, PixelJob, WORD_BYTES, shader_bytes};
use super::search::SearchDispatches;
use super::shader::ShaderInstance;
use crate::cancel::CancelFlag;
use crate::constants::WORKGROUP_SIZE;
use crate::error::{Error, Result};
use crate::grid::MapGrid;
use crate::plan::{DensityPlans, Plan, Stage};
use crate::simd::to_double_float;
use glam::DVec3;
use rayon::prelude::*;
use std::ops::Range;

/// The most results of one piece, unless a single row of a map has more.
const MAX_PIECE_RESULTS: usize = 1 << 22;
/// The most points of one piece. It limits their coordinates, which outweigh their results if there are few roots.
const MAX_PIECE_POINTS: usize = MAX_PIECE_RESULTS / 4;
/// The most arithmetic operations in the search of one row. A piece is at least a row, so it may exceed the usual cost.
const MAX_ROW_SEARCH_COST: usize = 4 * MAX_SUBMISSION_COST;
/// The number of bytes that one thread copies out of a finished piece at a time. On AMD's Zen 3, glibc takes four
/// times as long over a misaligned copy that is smaller than a core's L2 cache.
const COPY_TASK_BYTES: usize = 1 << 20;

/// What the shader is told about one piece.
struct Piece {
    job: PixelJob,
    /// Double-floats, in the order that the shader's `coordinates` describes.
    coordinates: Vec<[f32; 2]>,
}

/// A piece that has been submitted.
struct PendingPiece<'a> {
    submission: Submission,
    download: Download,
    /// Where its results go, in their order.
    destinations: Vec<&'a mut [f32]>,
}

/// The reusable buffers of one job at a time.
#[derive(Default)]
pub struct PixelBuffers {
    /// Stops a job between its pieces.
    cancel_flag: CancelFlag,
    job: GrowableBuffer,
    coordinates: GrowableBuffer,
    results: GrowableBuffer,
    descents: GrowableBuffer,
    /// Pieces use these alternately.
    staging: [GrowableBuffer; 2],
}

impl PixelBuffers {
    pub fn new(cancel_flag: CancelFlag) -> Self {
        Self { cancel_flag, ..Self::default() }
    }

    /// Fills `values` with every output of a plan at each point, point by point.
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
        let limit_by_size = (MAX_PIECE_RESULTS / outputs.max(1)).min(MAX_PIECE_POINTS);
        let limit_by_cost = MAX_SUBMISSION_COST / plan.schedule.cost(&Stage::VARYING);
        let piece_points = limit_by_size.min(limit_by_cost).max(1);
        let piece = |results: Range<usize>| Piece::of_points(&points[results.start / outputs..results.end / outputs]);
        self.run(gpu, shader, &["points"], &mut [values], piece_points * outputs, &piece)
    }

    /// Fills each layer with one output of a plan that does not read y.
    pub fn map(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        plan: &Plan,
        grid: &MapGrid,
        layers: &mut [&mut [f32]],
    ) -> Result<()> {
        gpu.check_iterations(plan.schedule.max_loop_iterations(&Stage::VARYING) + layers.len())?;
        let piece_pixels = pixels_per_piece(grid, layers.len(), plan.schedule.cost(&Stage::VARYING));
        let piece = |pixels| Piece::of_rows(grid, pixels, &[], 0);
        self.run(gpu, shader, &["map"], layers, piece_pixels, &piece)
    }

    /// Fills `pixels` with the height of a density's highest ground.
    pub fn top_surface(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        plans: &DensityPlans,
        grid: &MapGrid,
        pixels: &mut [f32],
    ) -> Result<()> {
        let heights: Vec<[f32; 2]> = grid.search_heights().into_iter().map(to_double_float).collect();
        let search = SearchDispatches::new(gpu, plans, heights.len())?;
        let [width, _] = grid.size;
        if search.cost_per_pixel.saturating_mul(width) > MAX_ROW_SEARCH_COST {
            return Err(Error::Unsupported(
                "the search of one row could outlast a watchdog; use a larger y-step, or tiles".into(),
            ));
        }
        let piece_pixels = pixels_per_piece(grid, 1, search.cost_per_pixel);
        let piece = |pixels| Piece::of_rows(grid, pixels, &heights, search.max_moves);
        self.run(gpu, shader, &search.entry_points, &mut [pixels], piece_pixels, &piece)
    }

    /// Fills layers of equal length, `piece_length` at a time. `describe_piece` gives the piece for a range of them.
    fn run(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        entry_points: &[&'static str],
        layers: &mut [&mut [f32]],
        piece_length: usize,
        describe_piece: &dyn Fn(Range<usize>) -> Piece,
    ) -> Result<()> {
        gpu.guarded(|| {
            let pipelines = shader.pipelines(gpu, entry_points)?;
            let length = layers[0].len();
            let mut layers: Vec<_> = layers.iter_mut().map(|layer| layer.chunks_mut(piece_length)).collect();
            let mut pending: Option<PendingPiece> = None;
            for (index, start) in (0..length).step_by(piece_length).enumerate() {
                self.cancel_flag.check()?;
                let range = start..length.min(start + piece_length);
                let destinations: Vec<&mut [f32]> = layers.iter_mut().filter_map(Iterator::next).collect();
                let result_count = range.len() * destinations.len();
                let piece = describe_piece(range);
                let mut encoder = gpu.encoder();
                let output = self.record(gpu, shader, &pipelines, &piece, result_count, &mut encoder)?;
                let download = Download::start(gpu, &mut encoder, &mut self.staging[index % 2], &[&output])?;
                let submission = gpu.submit(encoder)?;

                // The device has work again, so the host can turn to the piece before.
                if let Some(previous) = pending.take() {
                    previous.finish(gpu)?;
                }
                pending = Some(PendingPiece { submission, download, destinations });
            }
            if let Some(last) = pending {
                last.finish(gpu)?;
            }
            Ok(())
        })
    }

    /// Records a piece's dispatches, and returns where its results will be.
    fn record(
        &mut self,
        gpu: &Gpu,
        shader: &ShaderInstance,
        pipelines: &[wgpu::ComputePipeline],
        piece: &Piece,
        result_count: usize,
        encoder: &mut wgpu::CommandEncoder,
    ) -> Result<BufferPrefix> {
        let result_bytes = WORD_BYTES * result_count;
        let is_search = piece.job.max_moves > 0;
        let descent_bytes = if is_search { DESCENT_BYTES * result_count } else { 0 };
        let bindings = PixelBindings {
            job: self.job.upload(gpu, &shader_bytes(&piece.job), UNIFORM)?,
            coordinates: self.coordinates.upload(gpu, bytemuck::cast_slice(&piece.coordinates), STORAGE)?,
            results: self.results.reserve(gpu, result_bytes, STORAGE)?,
            descents: self.descents.reserve(gpu, descent_bytes, STORAGE)?,
        };
        encoder.clear_buffer(bindings.descents, 0, Some(descent_bytes as u64));
        let workgroups = (piece.job.count as usize).div_ceil(WORKGROUP_SIZE);
        shader.dispatch_each(encoder, &bindings.in_binding_order(), pipelines, workgroups);
        Ok(BufferPrefix { buffer: bindings.results.clone(), bytes: result_bytes })
    }
}

/// The number of pixels in a piece of a map: as many whole rows as the limits allow, and at least one.
fn pixels_per_piece(grid: &MapGrid, layers: usize, cost_per_pixel: usize) -> usize {
    let [width, _] = grid.size;
    let max_pixels = (MAX_PIECE_RESULTS / layers).min(MAX_SUBMISSION_COST / cost_per_pixel);
    (max_pixels / width).max(1) * width
}

impl Piece {
    fn of_points(points: &[DVec3]) -> Self {
        let coordinates = points.iter().flat_map(|point| point.to_array().map(to_double_float)).collect();
        Self { job: PixelJob { count: points.len() as u32, ..PixelJob::default() }, coordinates }
    }

    /// A range of a map's pixels, which must be whole rows. Only a search has heights and moves.
    fn of_rows(grid: &MapGrid, pixels: Range<usize>, heights: &[[f32; 2]], max_moves: usize) -> Self {
        let [width, _] = grid.size;
        let rows = pixels.start / width..pixels.end / width;
        let first_height = width + rows.len();
        let xs = (0..width).map(|column| to_double_float(grid.coordinate(0, column)));
        let zs = rows.map(|row| to_double_float(grid.coordinate(1, row)));
        let coordinates = xs.chain(zs).chain(heights.iter().copied()).collect();
        let job = PixelJob {
            count: pixels.len() as u32,
            width: width as u32,
            first_height: first_height as u32,
            height_count: heights.len() as u32,
            max_moves: max_moves as u32,
        };
        Self { job, coordinates }
    }
}

impl PendingPiece<'_> {
    /// Waits for the piece, and copies its results to their destinations.
    fn finish(self, gpu: &Gpu) -> Result<()> {
        gpu.wait(self.submission)?;
        self.download.finish(|bytes| {
            let layers = bytes.chunks(bytes.len() / self.destinations.len());
            for (destination, layer) in self.destinations.into_iter().zip(layers) {
                let destination: &mut [u8] = bytemuck::cast_slice_mut(destination);
                let tasks = destination.par_chunks_mut(COPY_TASK_BYTES).zip(layer.par_chunks(COPY_TASK_BYTES));
                tasks.for_each(|(to, from)| to.copy_from_slice(from));
            }
        })
    }
}
