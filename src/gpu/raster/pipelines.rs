//! The compiled shaders of the passes. Each is compiled when it is first used, and kept for as long as the device.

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

impl Pipelines {
    pub fn get(&self, gpu: &Gpu, entry_point: &'static str) -> wgpu::ComputePipeline {
        let compile = || {
            let layout = gpu.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                bind_group_layouts: &[Some(&self.layout)],
                ..Default::default()
            });
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry_point),
                layout: Some(&layout),
                module: &self.module,
                entry_point: Some(entry_point),
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        };
        lock(&self.by_entry_point).entry(entry_point).or_insert_with(|| gpu.meter.compiling(compile)).clone()
    }
}
