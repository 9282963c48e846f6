//! A graph on the device: its compiled shaders, its assets, and the values of its params and seed.
//!
//! Params and the seed are data in uniform buffers. So a new value only needs a new *instance*, not a new compilation.

mod tables;

use super::bindings::{GRAPH_GROUP, GraphBindings, JOB_GROUP};
use super::buffers::UNIFORM;
use super::device::Gpu;
use super::layout::{GUARD, WORD_BYTES, shader_bytes};
use super::module::{Module, PipelineKey, compile_missing};
use crate::assets::{Shared, Table};
use crate::cpu::PlanInstance;
use crate::error::{Error, Result};
use crate::noise::Octave;
use crate::plan::MapTable;
use crate::sync::lock;
use crate::wgsl::{Library, Transpiled};
use encase::ShaderSize;
use std::sync::{Arc, Mutex};
use tables::TableBuffer;

/// The most steps in a graph's WGSL. With more, some drivers compile for minutes.
const MAX_STEPS: u64 = 20_000;
/// The most calls of large functions, such as noises, in a graph's WGSL. Drivers inline each, at the same risk.
const MAX_CALL_SITES: u64 = 64;
/// The shaders read a uniform buffer in whole vec4s, of this many bytes.
const UNIFORM_ALIGNMENT: usize = 16;

/// A compiled graph with its assets. It serves any params and seed.
pub struct GraphShader {
    module: Module,
    asset_tables: Vec<Shared<Table>>,
    map_tables: Vec<MapTable>,
    /// The buffer of the latest instance, which the next one shares unless a map has changed.
    latest_tables: Mutex<Option<TableBuffer>>,
}

impl GraphShader {
    /// Compiles a graph together with the library that will run it.
    pub fn new(gpu: &Gpu, graph: &Transpiled, library: Library) -> Result<Self> {
        let uniform_bytes = (WORD_BYTES * graph.uniforms) as u64;
        let octave_bytes = Octave::SHADER_SIZE.get() * graph.octaves as u64;
        let max_uniform_bytes = gpu.device.limits().max_uniform_buffer_binding_size;
        check_limit("operations", graph.steps as u64, MAX_STEPS)?;
        check_limit("noises that follow one from another", graph.call_sites as u64, MAX_CALL_SITES)?;
        check_limit("bytes of params and octaves", uniform_bytes.max(octave_bytes), max_uniform_bytes)?;

        gpu.meter.stats().shaders += 1;
        Ok(Self {
            module: gpu.guarded(|| Ok(gpu.compile(&graph.text, library)))?,
            asset_tables: graph.tables.clone(),
            map_tables: graph.map_tables.clone(),
            latest_tables: Mutex::default(),
        })
    }

    /// The buffer `tables` for some instances of the shader's plans, and the uniforms that locate the maps in it.
    fn bind_tables(&self, gpu: &Gpu, plans: &[&PlanInstance]) -> Result<(wgpu::Buffer, Vec<u32>)> {
        let mut tables = self.asset_tables.clone();
        let mut start: usize = tables.iter().map(|table| table.values.len()).sum();
        let mut layouts = Vec::new();
        for &name in &self.map_tables {
            let table = plans.iter().find_map(|plan| plan.tables.find(name)).expect("some plan reads each table");
            layouts.extend([start as u32, table.width as u32]);
            start += table.values.len();
            tables.push(table.clone());
        }

        let mut latest = lock(&self.latest_tables);
        let current = match latest.take() {
            Some(previous) if previous.tables == tables => previous,
            previous => TableBuffer::new(gpu, tables, previous.as_ref())?,
        };
        Ok((latest.insert(current).buffer.clone(), layouts))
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
        let (tables, mut uniforms) = shader.bind_tables(gpu, plans)?;
        uniforms.extend(plans.iter().flat_map(|plan| plan.uniforms.iter().map(|value| value.to_bits())));
        let octaves: Vec<Octave> = plans.iter().flat_map(|plan| plan.octaves.iter().copied()).collect();
        gpu.guarded(|| {
            let graph_group = shader.module.bind_graph(&GraphBindings {
                guard: &uniform_buffer(gpu, &shader_bytes(&GUARD)),
                uniforms: &uniform_buffer(gpu, bytemuck::cast_slice(&uniforms)),
                octaves: &uniform_buffer(gpu, &shader_bytes(&octaves)),
                tables: &tables,
            });
            Ok(Self { shader, graph_group })
        })
    }

    /// Compiles a library that needs no graph.
    pub(super) fn without_graph(gpu: &Gpu, library: Library) -> Result<Self> {
        let module = gpu.compile("", library);
        let shader =
            GraphShader { module, asset_tables: Vec::new(), map_tables: Vec::new(), latest_tables: Mutex::default() };
        Self::new(gpu, Arc::new(shader), &[])
    }

    pub(super) fn module(&self) -> &Module {
        &self.shader.module
    }

    /// Binds the graph's group and a job's group.
    pub(super) fn bind(&self, pass: &mut wgpu::ComputePass, job_group: &wgpu::BindGroup) {
        pass.set_bind_group(GRAPH_GROUP, &self.graph_group, &[]);
        pass.set_bind_group(JOB_GROUP, job_group, &[]);
    }

    /// The pipelines of some entry points that need no grid of blocks, in order.
    pub(super) fn pipelines(&self, gpu: &Gpu, entry_points: &[&'static str]) -> Result<Vec<wgpu::ComputePipeline>> {
        let keys = || entry_points.iter().map(|&entry_point| PipelineKey { entry_point, blocks: None });
        compile_missing(gpu, keys().map(|key| (self.module(), key)))?;
        Ok(keys().map(|key| self.module().pipeline(key)).collect())
    }

    /// Records a pass that dispatches each pipeline in order. `job_buffers` are in binding order.
    pub(super) fn dispatch_each(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        job_buffers: &[&wgpu::Buffer],
        pipelines: &[wgpu::ComputePipeline],
        workgroups: usize,
    ) {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default());
        self.bind(&mut pass, &self.module().bind_job(job_buffers));
        for pipeline in pipelines {
            pass.set_pipeline(pipeline);
            pass.dispatch_workgroups(workgroups as u32, 1, 1);
        }
    }
}

fn uniform_buffer(gpu: &Gpu, contents: &[u8]) -> wgpu::Buffer {
    let buffer = gpu.buffer(contents.len().next_multiple_of(UNIFORM_ALIGNMENT) as u64, UNIFORM);
    gpu.write(&buffer, 0, contents);
    buffer
}
