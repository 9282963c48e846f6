//! The GPU back end: caches a graph's shaders and the buffers that jobs work in, and hands jobs to `gpu/`.
//!
//! It leans on the CPU back end, which compiles the plans, evaluates the values that are the same at every sample, and
//! culls whole chunks. A shader *instance* is a compiled shader with the bind group of its params and seed.

use super::backend::{BackendImpl, Batches, MeshRequest};
use super::cache::CompileCache;
use super::cpu_backend::CpuBackend;
use super::object_pool::ObjectPool;
use crate::cpu::DensityInstances;
use crate::error::Result;
use crate::gpu::{
    BatchBuffers, BatchStream, ChunkJob, DeviceMeshSink, Gpu, GraphShader, PixelBuffers, ShaderInstance, SurfaceShader,
};
use crate::graph::Graph;
use crate::grid::MapGrid;
use crate::plan::{DensityPlans, Plan};
use crate::program::StepId;
use crate::wgsl::{Library, Transpiled};
use glam::DVec3;
use rayon::prelude::*;
use std::sync::Arc;

type ShaderCache = CompileCache<GraphShader, ShaderInstance>;

pub struct GpuBackend {
    pub gpu: Arc<Gpu>,
    cpu: Arc<CpuBackend>,
    /// Shaders that evaluate points and maps.
    pixel_shaders: ShaderCache,
    /// Shaders that search for the top surface.
    search_shaders: ShaderCache,
    /// Shaders that evaluate chunks.
    density_shaders: ShaderCache,
    /// Shaders that evaluate the vertices of chunks.
    surface_shaders: ShaderCache,
    pixel_buffers: ObjectPool<PixelBuffers>,
    batch_buffers: ObjectPool<BatchBuffers>,
}

/// A shader that evaluates and bounds a density, and the host's side of it.
struct DensityShader {
    shader: ShaderInstance,
    plans: Arc<DensityPlans>,
    on_host: Arc<DensityInstances>,
}

impl GpuBackend {
    pub fn new(gpu: Gpu, cpu: Arc<CpuBackend>) -> Self {
        Self {
            gpu: Arc::new(gpu),
            cpu,
            pixel_shaders: ShaderCache::default(),
            search_shaders: ShaderCache::default(),
            density_shaders: ShaderCache::default(),
            surface_shaders: ShaderCache::default(),
            pixel_buffers: ObjectPool::default(),
            batch_buffers: ObjectPool::default(),
        }
    }

    /// The shader that evaluates some roots at a point, and the plan that it was transpiled from.
    fn value_shader(&self, graph: &Graph, roots: &[StepId]) -> Result<(ShaderInstance, Arc<Plan>)> {
        self.value_shader_in(graph, roots, Library::Pixels, &self.pixel_shaders)
    }

    /// The shader for a request's surface values, if it has any.
    fn surface_shader(&self, request: &MeshRequest) -> Result<Option<SurfaceShader>> {
        let Some(rules) = request.surface.clone() else { return Ok(None) };
        let roots = &request.graph.surface().vertex_roots;
        let (shader, plan) = self.value_shader_in(request.graph, roots, Library::Surface, &self.surface_shaders)?;
        SurfaceShader::new(&self.gpu, shader, &plan, rules).map(Some)
    }

    /// `cache` holds the shaders that were built with `library`.
    fn value_shader_in(
        &self,
        graph: &Graph,
        roots: &[StepId],
        library: Library,
        cache: &ShaderCache,
    ) -> Result<(ShaderInstance, Arc<Plan>)> {
        let on_host = self.cpu.value_instance(graph, roots)?;
        let compile = || GraphShader::new(&self.gpu, &Transpiled::values(&on_host.plan), library);
        let instantiate = |shader: &Arc<GraphShader>| ShaderInstance::new(&self.gpu, shader.clone(), &[&on_host]);
        let (_, shader) = cache.get(graph, roots, compile, instantiate)?;
        Ok((ShaderInstance::clone(&shader), on_host.plan.clone()))
    }

    /// `cache` holds the shaders that were built with `library`.
    fn density_shader(
        &self,
        graph: &Graph,
        roots: &[StepId],
        library: Library,
        cache: &ShaderCache,
    ) -> Result<DensityShader> {
        let (plans, on_host) = self.cpu.density_plans(graph, roots)?;
        let compile = || GraphShader::new(&self.gpu, &Transpiled::density(&plans), library);
        let instantiate = |shader: &Arc<GraphShader>| {
            ShaderInstance::new(&self.gpu, shader.clone(), &[&on_host.values, &on_host.block_bounds])
        };
        let (_, shader) = cache.get(graph, roots, compile, instantiate)?;
        Ok(DensityShader { shader: ShaderInstance::clone(&shader), plans, on_host })
    }

    fn with_pixel_buffers(&self, job: impl FnOnce(&mut PixelBuffers) -> Result<()>) -> Result<()> {
        let pooled = self.pixel_buffers.take(|_| true);
        let mut buffers = pooled.unwrap_or_else(|| PixelBuffers::new(self.cpu.cancel_flag.clone()));
        // After a failure a buffer may still be mapped, so the set is dropped.
        job(&mut buffers)?;
        self.pixel_buffers.give_back(buffers);
        Ok(())
    }

    /// Meshes chunks into host memory or, if there is a sink, hands each batch to it on the device.
    pub fn start_meshing<'a>(
        &'a self,
        request: MeshRequest,
        mut sink: Option<DeviceMeshSink<'a>>,
    ) -> Result<Batches<'a>> {
        let density = self.density_shader(request.graph, &request.roots, Library::Density, &self.density_shaders)?;
        let surface = self.surface_shader(&request)?;
        let buffers = self.batch_buffers.take(|_| true).unwrap_or_default();
        let candidates = self.cpu.cull(&density.on_host, &request);
        let job = ChunkJob::new(&self.gpu, density.shader, density.plans, surface, &request.selection, request.edits)?;
        let mut stream = Some(BatchStream::new(self.gpu.clone(), job, buffers, candidates));
        Ok(Box::new(std::iter::from_fn(move || {
            let batch = stream.as_mut()?.next_batch(&mut sink).transpose();
            if batch.is_none() {
                // Only a stream that reached its end is sure to have no buffer mapped.
                let finished = stream.take()?;
                self.batch_buffers.give_back(finished.buffers);
            }
            batch
        })))
    }
}

impl BackendImpl for GpuBackend {
    fn sample(&self, graph: &Graph, roots: &[StepId], points: &[DVec3]) -> Result<Vec<f64>> {
        let (shader, plan) = self.value_shader(graph, roots)?;
        let mut values = vec![0.0; points.len() * roots.len()];
        self.with_pixel_buffers(|buffers| buffers.sample(&self.gpu, &shader, &plan, points, &mut values))?;
        Ok(values.into_iter().map(f64::from).collect())
    }

    fn map(&self, graph: &Graph, roots: &[StepId], grid: &MapGrid, layers: &mut [&mut [f32]]) -> Result<()> {
        let (shader, plan) = self.value_shader(graph, roots)?;
        self.with_pixel_buffers(|buffers| buffers.map(&self.gpu, &shader, &plan, grid, layers))
    }

    fn top_surface(&self, graph: &Graph, density: StepId, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let search = self.density_shader(graph, &[density], Library::Search, &self.search_shaders)?;
        self.with_pixel_buffers(|buffers| buffers.top_surface(&self.gpu, &search.shader, &search.plans, grid, pixels))
    }

    fn chunks<'a>(&'a self, request: MeshRequest<'a>) -> Result<Batches<'a>> {
        if request.selection.layout().is_blocky()
            && let Some(pass) = self.cpu.surface_pass(&request)?
        {
            // Cubes only get their vertices on the host, so they get their surface values there too.
            let batches = self.start_meshing(MeshRequest { surface: None, ..request }, None)?;
            return Ok(Box::new(batches.map(move |batch| {
                let mut chunks = batch?;
                chunks.par_chunks_mut(1).for_each(|chunk| self.cpu.evaluate_surface(&pass, chunk));
                Ok(chunks)
            })));
        }
        self.start_meshing(request, None)
    }
}
