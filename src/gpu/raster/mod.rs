//! The GPU's passes over whole maps. [`Passes`] defines what each does, and the shaders are in `shaders/raster/`.
//!
//! A field is a buffer, and a pass only records dispatches. So the host waits for the device just when it is asked to.

mod field;
mod pipelines;
mod recorder;
mod routing;

pub(super) use pipelines::PipelineCache;

use super::device::Gpu;
use crate::error::{Error, Result};
use crate::raster::{Axis, Job, Passes, Progress, Raster, Stencil, Taps};
use crate::wgsl::RasterShader;
use bytemuck::{Pod, Zeroable};
use field::{GpuField, Pool};
use recorder::Recorder;
use routing::Direction;

pub struct GpuPasses<'a> {
    pool: Pool<'a>,
    recorder: Recorder<'a>,
}

/// The `Settings` of `filter.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct FilterSettings {
    axis: u32,
    tap_count: u32,
    input_columns: u32,
}

impl Gpu {
    /// Does a job with this device's passes, which are always in exact mode.
    pub fn run_raster_job(&self, job: &Job, progress: Progress) -> Result<Vec<Raster>> {
        let bytes = size_of_val(&job.input.values[..]) as u64;
        let limit = self.adapter.largest_binding;
        if bytes > limit {
            return Err(Error::Unsupported(format!("a map needs a buffer of {bytes} bytes, and the limit is {limit}")));
        }
        self.with_passes(|passes| job.clone().run(passes, progress))
    }

    pub fn with_passes<T>(&self, work: impl FnOnce(&GpuPasses) -> Result<T>) -> Result<T> {
        self.guarded(|| work(&GpuPasses { pool: Pool::new(self), recorder: Recorder::new(self) }))
    }
}

impl<'a> Passes for GpuPasses<'a> {
    type Field = GpuField;
    /// The receivers.
    type Routes = GpuField;

    fn upload(&self, raster: Raster) -> GpuField {
        self.pool.upload(&raster)
    }

    fn download<const N: usize>(&self, fields: [GpuField; N]) -> Result<[Raster; N]> {
        self.pool.clear();
        self.recorder.download(&fields)
    }

    fn wait(&self) -> Result<()> {
        self.recorder.download(&[]).map(|[]| ())
    }

    fn free_spare_memory(&self) {
        self.pool.clear();
    }

    fn stencil<S: Stencil<INPUTS, OUTPUTS>, const INPUTS: usize, const OUTPUTS: usize>(
        &self,
        stencil: S,
        inputs: [&GpuField; INPUTS],
    ) -> [GpuField; OUTPUTS] {
        let size = inputs[0].size;
        let outputs: [GpuField; OUTPUTS] = std::array::from_fn(|_| self.pool.take(size));
        let bindings = recorder::Bindings {
            size,
            settings: bytemuck::bytes_of(&stencil),
            inputs: &inputs.map(|field| &field.buffer),
            outputs: &outputs.each_ref().map(|field| &field.buffer),
        };
        self.recorder.dispatch(RasterShader::Stencil(S::NAME), &["stencil"], &bindings);
        outputs
    }

    fn filter(&self, field: &GpuField, axis: Axis, taps: &Taps) -> GpuField {
        let filtered = self.pool.take(taps.output_size(field.size, axis));
        let settings =
            FilterSettings { axis: axis as u32, tap_count: taps.count as u32, input_columns: field.size[0] as u32 };
        let bindings = recorder::Bindings {
            size: filtered.size,
            settings: bytemuck::bytes_of(&settings),
            inputs: &[&field.buffer, &self.pool.buffer_of(&taps.firsts), &self.pool.buffer_of(&taps.weights)],
            outputs: &[&filtered.buffer],
        };
        self.recorder.dispatch(RasterShader::Filter, &["apply_taps"], &bindings);
        filtered
    }

    fn connect_basins(&self, ground: &GpuField, receivers: GpuField) -> GpuField {
        routing::connect_basins(self, ground, &receivers);
        receivers
    }

    fn receivers(routes: &GpuField) -> &GpuField {
        routes
    }

    fn into_receivers(routes: GpuField) -> GpuField {
        routes
    }

    fn accumulate(&self, receivers: &GpuField, weights: Option<&GpuField>, unit: f32) -> GpuField {
        routing::accumulate(self, receivers, weights, unit)
    }

    fn fill(&self, receivers: &GpuField, heights: GpuField, tilts: Option<&GpuField>) -> GpuField {
        routing::fill_or_cut(self, Direction::Fill, receivers, &heights, tilts);
        heights
    }

    fn cut(&self, receivers: &GpuField, heights: GpuField, tilts: &GpuField) -> GpuField {
        routing::fill_or_cut(self, Direction::Cut, receivers, &heights, Some(tilts));
        heights
    }
}
