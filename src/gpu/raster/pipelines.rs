//! The compiled shaders of the passes. Each is compiled when a job first needs it, and kept for as long as the device.

use crate::error::Result;
use crate::gpu::bindings::{READ_ONLY, READ_WRITE, UNIFORM};
use crate::gpu::device::Gpu;
use crate::gpu::module::bind_group_layout;
use crate::sync::lock;
use crate::wgsl::RasterShader;
use rustc_hash::FxHashMap;
use std::iter::repeat_n;
use std::sync::{Arc, Mutex};

/// The bindings that every pass starts with: the guard, the size and the settings.
const UNIFORM_BINDINGS: usize = 3;

#[derive(Default)]
pub struct PipelineCache(Mutex<FxHashMap<RasterShader, Arc<Pipelines>>>);

/// One shader's pipelines.
pub struct Pipelines {
    pub layout: wgpu::BindGroupLayout,
    module: wgpu::ShaderModule,
    by_entry_point: Mutex<FxHashMap<&'static str, wgpu::ComputePipeline>>,
}

impl PipelineCache {
    /// A shader always has the same numbers of inputs and outputs.
    pub fn get(&self, gpu: &Gpu, shader: RasterShader, inputs: usize, outputs: usize) -> Arc<Pipelines> {
        let compile = || {
            let uniforms = repeat_n(UNIFORM, UNIFORM_BINDINGS);
            let kinds: Vec<_> =
                uniforms.chain(repeat_n(READ_ONLY, inputs)).chain(repeat_n(READ_WRITE, outputs)).collect();
            let source = wgpu::ShaderSource::Wgsl(gpu.with_any_fault(shader.text()).into());
            let module = gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let layout = bind_group_layout(&gpu.device, &kinds);
            Arc::new(Pipelines { layout, module, by_entry_point: Mutex::default() })
        };
        lock(&self.0).entry(shader).or_insert_with(|| gpu.meter.compiling(compile)).clone()
    }
}

/// One entry point of a shader.
pub struct EntryPoint {
    pub shader: Arc<Pipelines>,
    pub name: &'static str,
}

impl EntryPoint {
    /// Its pipeline, which [`compile_missing`] must have compiled.
    pub fn pipeline(&self) -> wgpu::ComputePipeline {
        lock(&self.shader.by_entry_point)[self.name].clone()
    }

    fn compile(&self, device: &wgpu::Device) {
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            bind_group_layouts: &[Some(&self.shader.layout)],
            ..Default::default()
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(self.name),
            layout: Some(&layout),
            module: &self.shader.module,
            entry_point: Some(self.name),
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        lock(&self.shader.by_entry_point).entry(self.name).or_insert(pipeline);
    }
}

/// Compiles the pipelines that some entry points still lack, side by side.
pub fn compile_missing<'a>(gpu: &Gpu, entry_points: impl Iterator<Item = &'a EntryPoint>) -> Result<()> {
    let mut missing: Vec<&EntryPoint> =
        entry_points.filter(|entry| !lock(&entry.shader.by_entry_point).contains_key(entry.name)).collect();
    let identity = |entry: &EntryPoint| (Arc::as_ptr(&entry.shader), entry.name);
    missing.sort_unstable_by_key(|entry| identity(entry));
    missing.dedup_by_key(|entry| identity(entry));
    gpu.compile_each(&missing, |entry| entry.compile(&gpu.device))
}
