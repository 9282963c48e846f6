//! Shader modules, their pipelines, and a graph's data for them.

use super::Gpu;
use super::buffers::{STORAGE, UNIFORM, laid_out};
use crate::cpu::PlanInstance;
use crate::error::{Error, Result};
use crate::mesher::BlockGrid;
use crate::noise::Octave;
use crate::sync::lock;
use crate::wgsl::{Library, Transpiled};
use encase::ShaderSize;
use rustc_hash::FxHashMap;
use std::sync::{Arc, Mutex};
use wgpu::BufferBindingType::{self, Storage, Uniform};

/// Past these, some drivers compile for minutes.
const MAX_STEPS: usize = 20_000;
const MAX_CALL_SITES: usize = 64;

const READ: BufferBindingType = Storage { read_only: true };
const WRITE: BufferBindingType = Storage { read_only: false };
/// Group 0: the guard, uniforms, octaves and tables.
const GRAPH_GROUP: &[BufferBindingType] = &[Uniform, Uniform, Uniform, READ];

/// Group 1.
fn job_group(library: Library) -> &'static [BufferBindingType] {
    match library {
        Library::Pixels | Library::Search => &[Uniform, READ, WRITE, WRITE],
        Library::Density | Library::Mesher | Library::Edits => {
            &[Uniform, READ, WRITE, WRITE, WRITE, WRITE, WRITE, WRITE]
        }
        Library::Probes => &[WRITE, READ],
    }
}

pub struct Module {
    pub library: Library,
    shaders: wgpu::ShaderModule,
    groups: [wgpu::BindGroupLayout; 2],
    layout: wgpu::PipelineLayout,
    pipelines: Mutex<FxHashMap<(&'static str, Option<BlockGrid>), wgpu::ComputePipeline>>,
}

impl Module {
    pub fn new(gpu: &Gpu, graph: &str, library: Library) -> Self {
        let groups = [GRAPH_GROUP, job_group(library)].map(|kinds| {
            let entry = |(&ty, binding)| wgpu::BindGroupLayoutEntry {
                binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
                count: None,
            };
            let entries: Vec<_> = kinds.iter().zip(0..).map(entry).collect();
            gpu.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
        });
        let bind_group_layouts = &groups.each_ref().map(Some);
        let layout = gpu
            .device
            .create_pipeline_layout(&wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() });
        let text = [graph, &library.text(gpu.exact)].concat();
        #[cfg(test)]
        let text = gpu.fault.map_or(text.clone(), |[right, wrong]| text.replace(right, wrong));
        let source = wgpu::ShaderSource::Wgsl(text.into());
        let shaders = gpu
            .meter
            .compiling(|| gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }));
        Self { library, shaders, groups, layout, pipelines: Mutex::default() }
    }

    /// The shaders for chunks take their shape.
    pub fn pipeline(&self, gpu: &Gpu, entry: &'static str, blocks: Option<BlockGrid>) -> wgpu::ComputePipeline {
        let constants = blocks.map(|blocks| [("SIDE", blocks.side as f64), ("LAST", blocks.last as f64)]);
        let settings = wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: Some(&self.layout),
            module: &self.shaders,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: constants.as_slice().as_flattened(),
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        };
        let compile = || gpu.meter.compiling(|| gpu.device.create_compute_pipeline(&settings));
        lock(&self.pipelines).entry((entry, blocks)).or_insert_with(compile).clone()
    }

    pub fn bind(&self, gpu: &Gpu, group: usize, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let entries = buffers
            .iter()
            .zip(0..)
            .map(|(buffer, binding)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() });
        let entries = &entries.collect::<Vec<_>>();
        gpu.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &self.groups[group], entries })
    }
}

/// A compiled graph with its assets. It serves any params and seed.
pub struct GraphShader {
    module: Module,
    tables: wgpu::Buffer,
}

impl GraphShader {
    pub fn new(gpu: &Gpu, graph: &Transpiled, library: Library) -> Result<Self> {
        let table_bytes: u64 = graph.tables.iter().map(|table| size_of_val(&table.values[..]) as u64).sum();
        let uniform_bytes = (4 * graph.uniforms as u64).max(Octave::SHADER_SIZE.get() * graph.octaves as u64);
        let limits = [
            ("operations", graph.steps as u64, MAX_STEPS as u64),
            ("noises that follow one from another", graph.call_sites as u64, MAX_CALL_SITES as u64),
            ("bytes of assets", table_bytes, gpu.adapter.largest_binding.min(u32::MAX.into())),
            ("bytes of params and octaves", uniform_bytes, gpu.device.limits().max_uniform_buffer_binding_size),
        ];
        if let Some((what, needed, most)) = limits.into_iter().find(|(_, needed, most)| needed > most) {
            return Err(Error::Unsupported(format!("the graph has {needed} {what}, and the limit here is {most}")));
        }
        gpu.guarded(|| {
            let (tables, mut offset) = (gpu.buffer(table_bytes, STORAGE), 0);
            for table in &graph.tables {
                gpu.queue.write_buffer(&tables, offset, bytemuck::cast_slice(&table.values));
                offset += size_of_val(&table.values[..]) as u64;
            }
            Ok(Self { module: Module::new(gpu, &graph.text, library), tables })
        })
    }

    pub(super) fn without_graph(gpu: &Gpu, library: Library) -> Self {
        Self { module: Module::new(gpu, "", library), tables: gpu.buffer(0, STORAGE) }
    }
}

#[derive(encase::ShaderType)]
struct Guard {
    zero: u32,
    largest: f32,
}

/// A compiled graph with its params and seed.
#[derive(Clone)]
pub struct ShaderInstance {
    shader: Arc<GraphShader>,
    group: wgpu::BindGroup,
}

impl ShaderInstance {
    /// `plans` are those that were transpiled, in their order.
    pub fn new(gpu: &Gpu, shader: Arc<GraphShader>, plans: &[&PlanInstance]) -> Result<Self> {
        let uniforms: Vec<f32> = plans.iter().flat_map(|plan| plan.uniforms.iter().copied()).collect();
        let octaves: Vec<Octave> = plans.iter().flat_map(|plan| plan.octaves.iter().copied()).collect();
        let contents = [
            laid_out(&Guard { zero: 0, largest: f32::MAX }),
            bytemuck::cast_slice(&uniforms).to_vec(),
            laid_out(&octaves),
        ];
        gpu.guarded(|| {
            let [guard, uniforms, octaves] = contents.map(|bytes| {
                let buffer = gpu.buffer(bytes.len().next_multiple_of(16) as u64, UNIFORM);
                gpu.queue.write_buffer(&buffer, 0, &bytes);
                buffer
            });
            Ok(Self { group: shader.module.bind(gpu, 0, &[&guard, &uniforms, &octaves, &shader.tables]), shader })
        })
    }

    pub(super) fn module(&self) -> &Module {
        &self.shader.module
    }

    /// Starts a pass with the graph's group and the job's.
    pub(super) fn pass<'a>(
        &self,
        encoder: &'a mut wgpu::CommandEncoder,
        job: &wgpu::BindGroup,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> wgpu::ComputePass<'a> {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_bind_group(0, &self.group, &[]);
        pass.set_bind_group(1, job, &[]);
        pass
    }

    /// Runs entry points one after the other, each in so many workgroups.
    pub(super) fn run(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        job: &[&wgpu::Buffer],
        entries: &[&'static str],
        groups: usize,
    ) {
        let mut pass = self.pass(encoder, &self.module().bind(gpu, 1, job), None);
        for entry in entries {
            pass.set_pipeline(&self.module().pipeline(gpu, entry, None));
            pass.dispatch_workgroups(groups as u32, 1, 1);
        }
    }
}
