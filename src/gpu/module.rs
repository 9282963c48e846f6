//! A compiled shader module, with its bind group layouts and a cache of its pipelines.

use super::bindings::{GraphBindings, job_binding_kinds};
use super::device::Gpu;
use crate::error::Result;
use crate::mesher::BlockGrid;
use crate::stats::Meter;
use crate::sync::lock;
use crate::wgsl::Library;
use rustc_hash::FxHashMap;
use std::num::NonZero;
use std::sync::Mutex;

pub struct Module {
    pub library: Library,
    device: wgpu::Device,
    shaders: wgpu::ShaderModule,
    graph_layout: wgpu::BindGroupLayout,
    job_layout: wgpu::BindGroupLayout,
    pipeline_layout: wgpu::PipelineLayout,
    pipelines: Mutex<FxHashMap<PipelineKey, wgpu::ComputePipeline>>,
}

/// One of a module's pipelines.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PipelineKey {
    pub entry_point: &'static str,
    /// The shaders for chunks need this. It sets their override constants, so each grid has its own pipelines.
    pub blocks: Option<BlockGrid>,
}

/// A bind group 1 that is kept for as long as its buffers stay the same, since making one is slow.
#[derive(Default)]
pub struct CachedJobGroup {
    latest: Option<(Vec<wgpu::Buffer>, wgpu::BindGroup)>,
}

impl CachedJobGroup {
    /// The group for buffers that are in binding order. Each call's module must have the same layout of group 1.
    pub fn bind(&mut self, module: &Module, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.latest.take_if(|(bound, _)| !bound.iter().eq(buffers.iter().copied()));
        let bind = || (buffers.iter().copied().cloned().collect(), module.bind_job(buffers));
        let (_, group) = self.latest.get_or_insert_with(bind);
        group.clone()
    }
}

/// Compiles those of a job's pipelines that their modules still lack, side by side.
pub fn compile_missing<'a>(gpu: &Gpu, pipelines: impl Iterator<Item = (&'a Module, PipelineKey)>) -> Result<()> {
    let mut missing: Vec<(&Module, PipelineKey)> = Vec::new();
    for (module, key) in pipelines {
        let is_listed = missing.iter().any(|&(_, listed)| listed == key);
        if !is_listed && !lock(&module.pipelines).contains_key(&key) {
            missing.push((module, key));
        }
    }
    gpu.compile_each(&missing, |&(module, key)| {
        // The cache is not locked meanwhile, so that other threads can compile too.
        let pipeline = module.compile_pipeline(key);
        lock(&module.pipelines).entry(key).or_insert(pipeline);
    })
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
            shaders,
            graph_layout,
            job_layout,
            pipeline_layout,
            pipelines: Mutex::default(),
        }
    }

    /// A pipeline that [`compile_missing`] has compiled.
    pub fn pipeline(&self, key: PipelineKey) -> wgpu::ComputePipeline {
        lock(&self.pipelines)[&key].clone()
    }

    fn compile_pipeline(&self, PipelineKey { entry_point, blocks }: PipelineKey) -> wgpu::ComputePipeline {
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
        self.bind(&self.graph_layout, bindings.in_binding_order().map(|buffer| buffer.slice(..)))
    }

    /// Makes bind group 1, from buffers that are in binding order.
    pub fn bind_job(&self, buffers: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        self.bind(&self.job_layout, buffers.iter().map(|buffer| buffer.slice(..)))
    }

    /// Makes bind group 1, from parts of buffers that are in binding order.
    pub fn bind_job_slices<const N: usize>(&self, slices: [wgpu::BufferSlice; N]) -> wgpu::BindGroup {
        self.bind(&self.job_layout, slices)
    }

    fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        slices: impl IntoIterator<Item = wgpu::BufferSlice<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, slice): (u32, wgpu::BufferSlice<'a>)| {
            let part = wgpu::BufferBinding {
                buffer: slice.buffer(),
                offset: slice.offset(),
                size: NonZero::new(slice.size()),
            };
            wgpu::BindGroupEntry { binding, resource: wgpu::BindingResource::Buffer(part) }
        };
        let entries: Vec<_> = (0..).zip(slices).map(entry).collect();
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
