//! Records the dispatches of passes, submits them in batches, and reads results back.
//!
//! A job has thousands of dispatches, each with a few bytes of settings. Those of a batch lie side by side in one uniform
//! buffer, which is written just before the batch is submitted.

use super::field::GpuField;
use super::pipelines::{EntryPoint, compile_missing};
use crate::constants::RASTER_TILE;
use crate::error::{Error, Result};
use crate::gpu::buffers::{BufferPrefix, Download, STORAGE, UNIFORM};
use crate::gpu::device::{Gpu, MAX_SUBMISSION_COST};
use crate::gpu::layout::{GUARD, shader_bytes};
use crate::raster::{Raster, Size};
use crate::wgsl::RasterShader;
use bytemuck::{Pod, Zeroable};
use std::cell::{Cell, RefCell};
use std::num::NonZero;

/// The bytes from one value in the uniform buffer to the next. No device may ask for a coarser alignment.
const SLOT_BYTES: usize = 256;
/// A batch is submitted when it has filled this many slots, if not before.
const BATCH_SLOTS: usize = 512;
/// What one invocation counts for against [`MAX_SUBMISSION_COST`]. Most of its time goes to memory, not arithmetic.
const INVOCATION_COST: usize = 300;

/// What one or more dispatches work on.
pub struct Bindings<'a> {
    /// There is an invocation for each sample.
    pub size: Size,
    pub settings: &'a [u8],
    pub inputs: &'a [&'a wgpu::Buffer],
    pub outputs: &'a [&'a wgpu::Buffer],
}

/// The `Status` of `rounds.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Status {
    wanted_round: u32,
    has_failed: u32,
}

pub struct Recorder<'a> {
    gpu: &'a Gpu,
    guard: wgpu::Buffer,
    uniforms: wgpu::Buffer,
    pub status: wgpu::Buffer,
    rounds: Cell<u32>,
    batch: RefCell<Batch>,
    /// The first error in submitting a batch, which the next download reports.
    error: RefCell<Option<Error>>,
}

/// What has been recorded, and is not yet submitted.
#[derive(Default)]
struct Batch {
    uniform_bytes: Vec<u8>,
    dispatches: Vec<Dispatch>,
    invocations: usize,
}

impl Batch {
    fn is_full(&self) -> bool {
        self.uniform_bytes.len() == BATCH_SLOTS * SLOT_BYTES
            || self.invocations >= MAX_SUBMISSION_COST / INVOCATION_COST
    }
}

struct Dispatch {
    entry_point: EntryPoint,
    group: wgpu::BindGroup,
    size: Size,
}

impl<'a> Recorder<'a> {
    pub fn new(gpu: &'a Gpu) -> Self {
        let guard = gpu.buffer(SLOT_BYTES as u64, UNIFORM);
        gpu.write(&guard, 0, &shader_bytes(&GUARD));
        Self {
            gpu,
            guard,
            uniforms: gpu.buffer((BATCH_SLOTS * SLOT_BYTES) as u64, UNIFORM),
            status: gpu.buffer(size_of::<Status>() as u64, STORAGE),
            rounds: Cell::new(0),
            batch: RefCell::default(),
            error: RefCell::default(),
        }
    }

    /// The number of a round that follows all so far.
    pub fn next_round(&self) -> u32 {
        self.rounds.set(self.rounds.get() + 1);
        self.rounds.get()
    }

    /// Records a dispatch of each entry point, in order.
    pub fn dispatch(&self, shader: RasterShader, entry_points: &[&'static str], bindings: &Bindings) {
        let gpu = self.gpu;
        let is_full = self.batch.borrow().is_full();
        if is_full && let Err(error) = self.encode_batch().and_then(|encoder| gpu.submit(encoder)) {
            self.error.borrow_mut().get_or_insert(error);
        }
        let size = bindings.size.map(|samples| samples as u32);
        let uniforms =
            [self.guard.as_entire_binding(), self.slot(bytemuck::bytes_of(&size)), self.slot(bindings.settings)];
        let fields = bindings.inputs.iter().chain(bindings.outputs).map(|buffer| buffer.as_entire_binding());
        let resources = (0..).zip(uniforms.into_iter().chain(fields));
        let entries: Vec<_> = resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();

        let pipelines = gpu.raster_pipelines.get(gpu, shader, bindings.inputs.len(), bindings.outputs.len());
        let descriptor = wgpu::BindGroupDescriptor { label: None, layout: &pipelines.layout, entries: &entries };
        let group = gpu.device.create_bind_group(&descriptor);
        let mut batch = self.batch.borrow_mut();
        for name in entry_points {
            let entry_point = EntryPoint { shader: pipelines.clone(), name };
            batch.dispatches.push(Dispatch { entry_point, group: group.clone(), size: bindings.size });
            batch.invocations += bindings.size[0] * bindings.size[1];
        }
    }

    /// Puts some bytes into the next slot of the uniform buffer.
    fn slot(&self, bytes: &[u8]) -> wgpu::BindingResource<'_> {
        let uniform_bytes = &mut self.batch.borrow_mut().uniform_bytes;
        let offset = uniform_bytes.len();
        uniform_bytes.extend_from_slice(bytes);
        uniform_bytes.resize(offset + SLOT_BYTES, 0);
        let size = NonZero::new(SLOT_BYTES as u64);
        wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &self.uniforms, offset: offset as u64, size })
    }

    fn encode_batch(&self) -> Result<wgpu::CommandEncoder> {
        let Batch { uniform_bytes, dispatches, .. } = self.batch.take();
        compile_missing(self.gpu, dispatches.iter().map(|dispatch| &dispatch.entry_point))?;
        self.gpu.write(&self.uniforms, 0, &uniform_bytes);
        let mut encoder = self.gpu.encoder();
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        for Dispatch { entry_point, group, size } in dispatches {
            pass.set_pipeline(&entry_point.pipeline());
            pass.set_bind_group(0, &group, &[]);
            let [across, down] = [0, 1].map(|axis| (size[axis] as u32).div_ceil(RASTER_TILE[axis]));
            pass.dispatch_workgroups(across, down, 1);
        }
        drop(pass);
        Ok(encoder)
    }

    /// Waits for all passes so far, and reads some fields back.
    pub fn download<const N: usize>(&self, fields: &[GpuField; N]) -> Result<[Raster; N]> {
        if let Some(error) = self.error.take() {
            return Err(error);
        }
        let mut encoder = self.encode_batch()?;
        let mut start = |buffer: &wgpu::Buffer, bytes| {
            Download::start_alone(self.gpu, &mut encoder, &BufferPrefix { buffer: buffer.clone(), bytes })
        };
        let status = start(&self.status, size_of::<Status>());
        let downloads =
            fields.each_ref().map(|field| start(&field.buffer, field.size[0] * field.size[1] * size_of::<f32>()));
        self.gpu.wait(self.gpu.submit(encoder)?)?;

        if status.finish(bytemuck::pod_read_unaligned::<Status>)?.has_failed != 0 {
            return Err(Error::Unsupported("the map's hollows are too many or too winding for the shaders".into()));
        }
        let mut rasters = fields.each_ref().map(|field| Raster { size: field.size, values: Vec::new() });
        for (raster, download) in rasters.iter_mut().zip(downloads) {
            raster.values = download.finish(bytemuck::pod_collect_to_vec)?;
        }
        Ok(rasters)
    }
}
