//! The CPU back end: caches a graph's plans, and shares their evaluation between rayon's threads.
//!
//! A *plan* is a graph compiled to f32 operations, and an *instance* is a plan with its params and seed. The SIMD
//! interpreter that evaluates an instance is in `cpu/`.

use super::backend::{BackendImpl, Batches, MeshRequest};
use super::bands::fill_in_bands;
use super::cache::CompileCache;
use super::map_nodes::MapStore;
use super::object_pool::ObjectPool;
use super::options::Options;
use super::queries::Volume;
use crate::cancel::CancelFlag;
use crate::cpu::{
    self, ChunkBuilder, ChunkCuller, ChunkStack, DensityInstances, Interpreter, Optimizations, PlanInstance,
    RayEvaluator,
};
use crate::error::Result;
use crate::graph::Graph;
use crate::grid::{ChunkKey, ChunkLayout, MapGrid, SampleBox};
use crate::mesh::{Chunk, SurfaceRules};
use crate::plan::{DensityPlans, Plan};
use crate::program::StepId;
use crate::simd::{Target, to_double_float};
use crate::stats::Meter;
use crate::sync::lock;
use glam::DVec3;
use rayon::prelude::*;
use std::sync::{Arc, Mutex};

/// Enough to keep the threads busy to the end of a batch, and few enough that its meshes stay in their caches.
const BATCH_CHUNKS_PER_THREAD: usize = 32;
/// Few enough that even a brush's volume is shared between threads.
const VOLUME_COLUMNS_PER_TASK: usize = 128;

pub struct CpuBackend {
    target: Target,
    optimizations: Optimizations,
    maps: Arc<MapStore>,
    meter: Meter,
    pub cancel_flag: CancelFlag,
    value_plans: CompileCache<Plan, PlanInstance>,
    density_plans: CompileCache<DensityPlans, DensityInstances>,
    interpreters: InstancePool<PlanInstance, Interpreter>,
    /// Interpreters for the values at vertices. They have their own pool, since samples are taken between batches.
    surface_interpreters: InstancePool<PlanInstance, Interpreter>,
    /// Interpreters that cull chunks. A job's keys may outlive the call that made them, so they share the pool.
    cull_interpreters: Arc<InstancePool<DensityInstances, Interpreter>>,
    ray_evaluators: InstancePool<DensityInstances, RayEvaluator>,
    builders: ObjectPool<PooledBuilder>,
    /// Builders for chunks beside a coarser one, which have one more block on each axis.
    extended_builders: ObjectPool<PooledBuilder>,
}

/// A pool of evaluators, each with the instance that it was made for.
type InstancePool<Instance, Evaluator> = ObjectPool<(Arc<Instance>, Evaluator)>;

impl<Instance, Evaluator> InstancePool<Instance, Evaluator> {
    /// An evaluator of an instance, if the pool has one.
    fn take_for(&self, instance: &Arc<Instance>) -> Option<Evaluator> {
        let (_, evaluator) = self.take(|(pooled, _)| Arc::ptr_eq(pooled, instance))?;
        Some(evaluator)
    }

    /// Lends `work` an evaluator of an instance. `make` is called if the pool has none.
    fn lend<T>(
        &self,
        instance: &Arc<Instance>,
        make: fn(&Instance) -> Evaluator,
        work: impl FnOnce(&mut Evaluator) -> T,
    ) -> T {
        let mut evaluator = self.take_for(instance).unwrap_or_else(|| make(instance));
        let result = work(&mut evaluator);
        self.give_back((instance.clone(), evaluator));
        result
    }
}

/// What gives finished chunks their surface values.
pub struct SurfacePass {
    instance: Arc<PlanInstance>,
    rules: SurfaceRules,
}

/// A chunk builder, with what it was made for.
struct PooledBuilder {
    density: Arc<DensityInstances>,
    layout: ChunkLayout,
    builder: ChunkBuilder,
}

impl CpuBackend {
    pub fn new(options: &Options, exact: bool, maps: Arc<MapStore>, meter: Meter) -> Self {
        Self {
            target: Target { instruction_set: options.instruction_set, exact },
            optimizations: options.optimizations,
            maps,
            meter,
            cancel_flag: options.cancel_flag.clone(),
            value_plans: CompileCache::default(),
            density_plans: CompileCache::default(),
            interpreters: ObjectPool::default(),
            surface_interpreters: ObjectPool::default(),
            cull_interpreters: Arc::default(),
            ray_evaluators: ObjectPool::default(),
            builders: ObjectPool::default(),
            extended_builders: ObjectPool::default(),
        }
    }

    /// The instance that evaluates some roots at a point.
    pub fn value_instance(&self, graph: &Graph, roots: &[StepId]) -> Result<Arc<PlanInstance>> {
        if let Some((_, instance)) = self.value_plans.find(graph, roots) {
            return Ok(instance);
        }
        // Maps may take long, so they are computed before the cache is locked.
        let inputs = self.maps.inputs_for(graph, roots)?;
        let compile = || Ok(self.meter.compiling(|| Plan::values(graph.program(), roots)));
        let instantiate = |plan: &Arc<Plan>| Ok(PlanInstance::new(plan, &inputs, self.target));
        let (_, instance) = self.value_plans.get(graph, roots, compile, instantiate)?;
        Ok(instance)
    }

    /// The plans that evaluate some roots and bound the first of them, and their instances.
    pub fn density_plans(&self, graph: &Graph, roots: &[StepId]) -> Result<(Arc<DensityPlans>, Arc<DensityInstances>)> {
        if let Some(found) = self.density_plans.find(graph, roots) {
            return Ok(found);
        }
        let inputs = self.maps.inputs_for(graph, roots)?;
        let compile = || Ok(self.meter.compiling(|| DensityPlans::new(graph.program(), roots)));
        let instantiate = |plans: &Arc<DensityPlans>| Ok(DensityInstances::new(plans, &inputs, self.target));
        self.density_plans.get(graph, roots, compile, instantiate)
    }

    /// The requested chunks that may hold a surface. Interval arithmetic rules out the others.
    pub fn cull(
        &self,
        density: &Arc<DensityInstances>,
        request: &MeshRequest,
    ) -> Box<dyn Iterator<Item = Result<ChunkKey>> + Send> {
        if !self.optimizations.culling {
            return Box::new(request.every_chunk().map(Ok));
        }
        let pool = self.cull_interpreters.clone();
        let density = density.clone();
        let bounds = pool.take_for(&density).unwrap_or_else(|| Interpreter::for_scattered(&density.box_bounds));
        let layout = request.selection.layout();
        let edits = request.edits.clone();
        let mut culler = Some(ChunkCuller::new(bounds, layout, request.columns(), edits, self.cancel_flag.clone()));
        Box::new(std::iter::from_fn(move || {
            let key = culler.as_mut()?.next();
            if key.is_none() {
                pool.give_back((density.clone(), culler.take()?.into_bounds()));
            }
            key
        }))
    }

    /// Lends `work` a chunk builder, from the pool if one fits.
    pub fn with_builder<T>(
        &self,
        density: &Arc<DensityInstances>,
        layout: ChunkLayout,
        needs_extra_block: bool,
        work: impl FnOnce(&mut ChunkBuilder) -> T,
    ) -> T {
        let pool = if needs_extra_block { &self.extended_builders } else { &self.builders };
        let mut builder = match pool.take(|pooled| Arc::ptr_eq(&pooled.density, density) && pooled.layout == layout) {
            Some(pooled) => pooled.builder,
            None => ChunkBuilder::new(density, layout, needs_extra_block, self.optimizations),
        };
        let result = work(&mut builder);
        pool.give_back(PooledBuilder { density: density.clone(), layout, builder });
        result
    }

    /// Lends `work` an evaluator for rays, from the pool if one fits.
    pub fn with_ray_evaluator<T>(
        &self,
        density: &Arc<DensityInstances>,
        work: impl FnOnce(&mut RayEvaluator) -> T,
    ) -> T {
        self.ray_evaluators.lend(density, RayEvaluator::new, work)
    }

    /// Fills in the densities and the materials of a box. The roots are the density, and then any material.
    pub fn fill_volume(&self, graph: &Graph, roots: &[StepId], samples: &SampleBox, volume: &mut Volume) -> Result<()> {
        let instance = self.value_instance(graph, roots)?;
        let column_count = samples.size.x as usize * samples.size.z as usize;
        let volume = Mutex::new(volume);
        (0..column_count).into_par_iter().step_by(VOLUME_COLUMNS_PER_TASK).try_for_each(|first| {
            self.cancel_flag.check()?;
            let columns = first..column_count.min(first + VOLUME_COLUMNS_PER_TASK);
            let evaluate =
                |values: &mut Interpreter| cpu::columns_of_volume(values, samples, columns.clone(), roots.len());
            let outputs = self.interpreters.lend(&instance, Interpreter::for_scattered, evaluate);

            let Volume { values, materials, .. } = &mut **lock(&volume);
            for (layer, densities) in values.chunks_mut(column_count).zip(outputs[0].chunks(columns.len())) {
                layer[columns.clone()].copy_from_slice(densities);
            }
            let material_layers = outputs.get(1).into_iter().flat_map(|output| output.chunks(columns.len()));
            for (layer, evaluated) in materials.chunks_mut(column_count).zip(material_layers) {
                for (material, &value) in layer[columns.clone()].iter_mut().zip(evaluated) {
                    *material = value as u8;
                }
            }
            Ok(())
        })
    }

    /// What a request's chunks need once they are meshed, if anything.
    pub fn surface_pass(&self, request: &MeshRequest) -> Result<Option<SurfacePass>> {
        let Some(rules) = request.surface.clone() else { return Ok(None) };
        let instance = self.value_instance(request.graph, &request.graph.surface().vertex_roots)?;
        Ok(Some(SurfacePass { instance, rules }))
    }

    /// Gives chunks their surface values, on the caller's thread.
    pub fn evaluate_surface(&self, pass: &SurfacePass, chunks: &mut [Chunk]) {
        let mut stopwatch = self.meter.stopwatch();
        self.surface_interpreters.lend(&pass.instance, Interpreter::for_scattered, |interpreter| {
            for chunk in chunks {
                cpu::evaluate_surface(interpreter, &pass.rules, chunk);
            }
        });
        stopwatch.lap("surface");
    }

    /// Takes the next batch's chunks, and groups those that stand on each other. A stack is one thread's task.
    fn next_stacks(&self, candidates: &mut dyn Iterator<Item = Result<ChunkKey>>) -> Result<Vec<ChunkStack>> {
        let mut stopwatch = self.meter.stopwatch();
        let mut stacks = Vec::new();
        for key in candidates.take(BATCH_CHUNKS_PER_THREAD * rayon::current_num_threads()) {
            ChunkStack::add(&mut stacks, key?);
        }
        stopwatch.lap("cull");
        Ok(stacks)
    }

    fn mesh_stacks(
        &self,
        stacks: &[ChunkStack],
        density: &Arc<DensityInstances>,
        request: &MeshRequest,
        surface: Option<&SurfacePass>,
    ) -> Result<Vec<Chunk>> {
        let layout = request.selection.layout();
        let mesh_stack = |stack: &ChunkStack| {
            request.abandon_flag.check()?;
            let needs_extra_block = stack.keys.iter().any(|key| key.seams.needs_extra_block());
            let build = |builder: &mut ChunkBuilder| builder.build(stack, request.edits.as_ref(), &self.meter);
            let mut chunks = self.with_builder(density, layout, needs_extra_block, build)?;
            if let Some(surface) = surface {
                self.evaluate_surface(surface, &mut chunks);
            }
            Ok(chunks)
        };
        // Stacks differ widely in cost, so each can be stolen on its own.
        let by_stack: Vec<Vec<Chunk>> = stacks.par_iter().with_max_len(1).map(mesh_stack).collect::<Result<_>>()?;
        Ok(by_stack.into_iter().flatten().collect())
    }
}

impl BackendImpl for CpuBackend {
    fn sample(&self, graph: &Graph, roots: &[StepId], points: &[DVec3]) -> Result<Vec<f64>> {
        let instance = self.value_instance(graph, roots)?;
        let mut values = vec![0.0; points.len() * roots.len()];
        let point_batches = points.par_chunks(Interpreter::BATCH_LANES);
        let value_batches = values.par_chunks_mut(Interpreter::BATCH_LANES * roots.len());
        point_batches.zip(value_batches).try_for_each(|(points, values)| {
            let evaluate = |interpreter: &mut Interpreter| interpreter.eval_points(points, values);
            self.interpreters.lend(&instance, Interpreter::for_scattered, evaluate);
            self.cancel_flag.check()
        })?;
        Ok(values.into_iter().map(f64::from).collect())
    }

    fn map(&self, graph: &Graph, roots: &[StepId], grid: &MapGrid, layers: &mut [&mut [f32]]) -> Result<()> {
        let instance = self.value_instance(graph, roots)?;
        fill_in_bands(grid, layers, |band, layers| {
            cpu::map(&instance, band, layers);
            self.cancel_flag.check()
        })
    }

    fn top_surface(&self, graph: &Graph, density: StepId, grid: &MapGrid, pixels: &mut [f32]) -> Result<()> {
        let (_, instances) = self.density_plans(graph, &[density])?;
        let heights: Vec<[f32; 2]> = grid.search_heights().into_iter().map(to_double_float).collect();
        fill_in_bands(grid, &mut [pixels], |band, layers| {
            cpu::top_surface(&instances, band, &heights, layers[0]);
            self.cancel_flag.check()
        })
    }

    fn chunks<'a>(&'a self, request: MeshRequest<'a>) -> Result<Batches<'a>> {
        let (_, density) = self.density_plans(request.graph, &request.roots)?;
        let surface = self.surface_pass(&request)?;
        let mut candidates = self.cull(&density, &request);
        let mut culled_ahead = None;
        Ok(Box::new(std::iter::from_fn(move || {
            let stacks = match culled_ahead.take().unwrap_or_else(|| self.next_stacks(&mut candidates)) {
                Ok(stacks) if stacks.is_empty() => return None,
                Ok(stacks) => stacks,
                Err(error) => return Some(Err(error)),
            };
            // Culling takes one thread, so the others mesh this batch meanwhile.
            let (next_stacks, chunks) = rayon::join(
                || self.next_stacks(&mut candidates),
                || self.mesh_stacks(&stacks, &density, &request, surface.as_ref()),
            );
            culled_ahead = Some(next_stacks);
            Some(chunks)
        })))
    }
}
