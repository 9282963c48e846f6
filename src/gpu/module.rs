//! A compiled shader module, with its bind group layouts and a cache of its pipelines.

use super::bindings::{GraphBindings, job_binding_kinds};
use crate::mesher::BlockGrid;
use crate::stats::Meter;
use crate::sync::lock;
use crate::wgsl::Library;
use rustc_hash::FxHashMap;
use std::sync::Mutex;

pub struct Module {
    pub library: Library,
    device: wgpu::Device,
    /// Counts the time that compiling takes.
    meter: Meter,
    shaders: wgpu::ShaderModule,
    graph_layout: wgpu::BindGroupLayout,
    job_layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
    pipelines: Mutex<FxHashMap<PipelineKey, wgpu::ComputePipeline>>,
}

#[derive(PartialEq, Eq, Hash)]
struct PipelineKey {
    entry_point: &'static str,
    blocks: Option<BlockGrid>,
}

impl Module {
    /// Compiles `source`, which is the whole text of a module of `library`.
    pub fn new(device: &wgpu::Device, meter: &Meter, library: Library, source: String) -> Self {
        // A layout that wgpu derived would drop the bindings that an entry point does not use. With these, one bind
        // group serves every entry point, and every module of the same job.
        let graph_layout = bind_group_layout(device, GraphBindings::KINDS);
        let job_layout = bind_group_layout(device, job_binding_kinds(library));
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&graph_layout), Some(&job_layout)],
            ..Default::default()
        });
        let descriptor = wgpu::ShaderModuleDescriptor { label: None, source: wgpu::ShaderSource::Wgsl(source.into()) };
        let shaders = meter.compiling(|| device.create_shader_module(descriptor));
        Self {
            library,
            device: device.clone(),
            meter: meter.clone(),
            shaders,
            graph_layout,
            job_layout,
            pipeline_layout,
            pipelines: Mutex::default(),
        }
    }

    /// The pipeline of an entry point, which is compiled on first use.
    ///
    /// The shaders for chunks need `blocks`. It sets their override constants, so each grid has its own pipelines.
    pub fn pipeline(&self, entry_point: &'static str, blocks: Option<BlockGrid>) -> wgpu::ComputePipeline {
        let mut pipelines = lock(&self.pipelines);
        let cached = pipelines.entry(PipelineKey { entry_point, blocks });
        cached.or_insert_with(|| self.meter.compiling(|| self.compile_pipeline(entry_point, blocks))).clone()
    }

    pub fn has_pipeline(&self, entry_point: &'static str, blocks: Option<BlockGrid>) -> bool {
        lock(&self.pipelines).contains_key(&PipelineKey { entry_point, blocks })
    }

    /// Compiles a pipeline ahead of its first use. The cache is not locked meanwhile, so other threads can do the same.
    pub fn precompile(&self, entry_point: &'static str, blocks: Option<BlockGrid>) {
        let pipeline = self.compile_pipeline(entry_point, blocks);
        lock(&self.pipelines).entry(PipelineKey { entry_point, blocks }).or_insert(pipeline);
    }

    fn compile_pipeline(&self, entry_point: &'static str, blocks: Option<BlockGrid>) -> wgpu::ComputePipeline {
        let constants: &[(&str, f64)] = match blocks {
            Some(blocks) => &[("BLOCKS_PER_SIDE", blocks.side as f64), ("LAST_BLOCK", blocks.last_with_cells as f64)],
            None => &[],
        };
        let descriptor = wgpu::ComputePipelineDescriptor {
            label: Some(entry_point),
            layout: Some(&self.pipeline_layout),
            module: &self.shaders,
            entry_point: Some(entry_point),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                // The shaders write workgroup memory before they read it.
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        };
        self.device.create_compute_pipeline(&descriptor)
    }

    /// Makes bind group 0.
    pub fn bind_graph(&self, bindings: &GraphBindings) -> wgpu::BindGroup {
        self.bind(&self.graph_layout, &bindings.in_binding_order())
    }

    /// Makes bind group 1, from buffers that are in binding order.
    pub fn bind_job(&self, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind(&self.job_layout, buffers)
    }

    fn bind(&self, layout: &wgpu::BindGroupLayout, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let entries: Vec<_> = (0..)
            .zip(buffers)
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
    }
}

pub fn bind_group_layout(device: &wgpu::Device, kinds: &[wgpu::BufferBindingType]) -> wgpu::BindGroupLayout {
    let mut entries = Vec::new();
    for (binding, &kind) in (0..).zip(kinds) {
        entries.push(wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty: kind, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        });
    }
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
