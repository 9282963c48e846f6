//! A graph on the device: its compiled shaders, its assets, and the values of its params and seed.
//!
//! Params and the seed are data in uniform buffers. So a new value only needs a new *instance*, not a new compilation.

use super::bindings::{GRAPH_GROUP, GraphBindings, JOB_GROUP};
use super::buffers::{STORAGE, UNIFORM};
use super::device::Gpu;
use super::layout::{Guard, WORD_BYTES, shader_bytes};
use super::module::Module;
use crate::cpu::PlanInstance;
use crate::error::{Error, Result};
use crate::noise::Octave;
use crate::wgsl::{Library, Transpiled};
use encase::ShaderSize;
use std::sync::Arc;

/// The most steps in a graph's WGSL. With more, some drivers compile for minutes.
const MAX_STEPS: u64 = 20_000;
/// The most calls of large functions, such as noises, in a graph's WGSL. Drivers inline each, at the same risk.
const MAX_CALL_SITES: u64 = 64;
/// The shaders read a uniform buffer in whole vec4s, of this many bytes.
const UNIFORM_ALIGNMENT: usize = 16;

/// A compiled graph with its assets. It serves any params and seed.
pub struct GraphShader {
    module: Module,
    /// The tables of the graph's assets, one after another.
    tables: wgpu::Buffer,
}

impl GraphShader {
    /// Compiles a graph together with the library that will run it.
    pub fn new(gpu: &Gpu, graph: &Transpiled, library: Library) -> Result<Self> {
        let table_bytes: u64 = graph.tables.iter().map(|table| size_of_val(&table.values[..]) as u64).sum();
        let uniform_bytes = (WORD_BYTES * graph.uniforms) as u64;
        let octave_bytes = Octave::SHADER_SIZE.get() * graph.octaves as u64;
        let max_table_bytes = gpu.adapter.largest_binding.min(u32::MAX.into());
        let max_uniform_bytes = gpu.device.limits().max_uniform_buffer_binding_size;
        check_limit("operations", graph.steps as u64, MAX_STEPS)?;
        check_limit("noises that follow one from another", graph.call_sites as u64, MAX_CALL_SITES)?;
        check_limit("bytes of assets", table_bytes, max_table_bytes)?;
        check_limit("bytes of params and octaves", uniform_bytes.max(octave_bytes), max_uniform_bytes)?;

        gpu.guarded(|| {
            let tables = gpu.buffer(table_bytes, STORAGE);
            let mut offset = 0;
            for table in &graph.tables {
                let bytes: &[u8] = bytemuck::cast_slice(&table.values);
                gpu.queue.write_buffer(&tables, offset, bytes);
                offset += bytes.len() as u64;
            }
            Ok(Self { module: gpu.compile(&graph.text, library), tables })
        })
    }

    /// Compiles a library that needs no graph.
    pub(super) fn without_graph(gpu: &Gpu, library: Library) -> Self {
        Self { module: gpu.compile("", library), tables: gpu.buffer(0, STORAGE) }
    }
}

fn check_limit(what: &str, needed: u64, limit: u64) -> Result<()> {
    if needed > limit {
        return Err(Error::Unsupported(format!("the graph has {needed} {what}, and the limit here is {limit}")));
    }
    Ok(())
}

/// A compiled graph with its params and seed.
#[derive(Clone)]
pub struct ShaderInstance {
    shader: Arc<GraphShader>,
    graph_group: wgpu::BindGroup,
}

impl ShaderInstance {
    /// `plans` are instances of the plans that were transpiled, in the same order.
    pub fn new(gpu: &Gpu, shader: Arc<GraphShader>, plans: &[&PlanInstance]) -> Result<Self> {
        let uniforms: Vec<f32> = plans.iter().flat_map(|plan| plan.uniforms.iter().copied()).collect();
        let octaves: Vec<Octave> = plans.iter().flat_map(|plan| plan.octaves.iter().copied()).collect();
        let guard = Guard { zero: 0, largest: f32::MAX };
        gpu.guarded(|| {
            let graph_group = shader.module.bind_graph(&GraphBindings {
                guard: &uniform_buffer(gpu, &shader_bytes(&guard)),
                uniforms: &uniform_buffer(gpu, bytemuck::cast_slice(&uniforms)),
                octaves: &uniform_buffer(gpu, &shader_bytes(&octaves)),
                tables: &shader.tables,
            });
            Ok(Self { shader, graph_group })
        })
    }

    pub(super) fn module(&self) -> &Module {
        &self.shader.module
    }

    /// Starts a compute pass in which the graph's group and a job's group are bound.
    pub(super) fn begin_pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        job_group: &wgpu::BindGroup,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> wgpu::ComputePass<'a> {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_bind_group(GRAPH_GROUP, &self.graph_group, &[]);
        pass.set_bind_group(JOB_GROUP, job_group, &[]);
        pass
    }

    /// Records a pass that dispatches each entry point in order. `job_buffers` are in binding order.
    pub(super) fn dispatch_each(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        job_buffers: &[&wgpu::Buffer],
        entry_points: &[&'static str],
        workgroups: usize,
    ) {
        let job_group = self.module().bind_job(job_buffers);
        let mut pass = self.begin_pass(encoder, &job_group, None);
        for entry_point in entry_points {
            pass.set_pipeline(&self.module().pipeline(entry_point, None));
            pass.dispatch_workgroups(workgroups as u32, 1, 1);
        }
    }
}

fn uniform_buffer(gpu: &Gpu, contents: &[u8]) -> wgpu::Buffer {
    let buffer = gpu.buffer(contents.len().next_multiple_of(UNIFORM_ALIGNMENT) as u64, UNIFORM);
    gpu.queue.write_buffer(&buffer, 0, contents);
    buffer
}
