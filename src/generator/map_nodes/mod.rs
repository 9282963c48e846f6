//! Computes a graph's *map nodes*, such as erosion, when they are first read, and keeps their outputs.
//!
//! Before a back end evaluates some roots, it asks the [`MapStore`] for inputs that hold the maps which they read.
//!
//! | file | its job |
//! |---|---|
//! | `recipe` | finds what each map is made from, and names it by a digest of that |
//! | `cache` | keeps outputs under those digests |
//! | `pins` | samples a map's pins on the extent, or along roads |
//! | `progress` | tells the application how far the work is, and lets it cancel |
//!
//! # Threads
//!
//! One map is computed at a time, and any other thread that wants one waits for a lock. But a rayon thread that waits
//! for parallel work runs other queued jobs meanwhile. If it held the lock, and such a job wanted the same map, it would
//! wait for itself. So the holder of the lock hands the work to a separate pool, through a plain thread, and sleeps.

mod cache;
mod pins;
mod progress;
mod recipe;

pub use progress::{MapProgress, ProgressCallback};

use super::Generator;
use super::options::Options;
use super::raster_jobs::RasterRunner;
use crate::assets::{Image, Placement, Shared, Table};
use crate::cancel::CancelFlag;
use crate::error::{Error, Result, require};
use crate::graph::Graph;
use crate::grid::Extent;
use crate::program::{Inputs, MapPins, StepId};
use crate::raster::{Job, Operation, Progress, Raster};
use crate::simd::Target;
use crate::stats::Meter;
use crate::sync::lock;
use cache::{MapCache, Outputs};
use pins::PinSampler;
use progress::{IsWanted, Reporter};
use rayon::{ThreadPool, ThreadPoolBuilder};
use recipe::{Recipes, Work};
use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, TryLockError};
use std::time::{Duration, Instant};

/// The share of a map's progress that sampling its pins counts for, unless that is all of its work.
const SAMPLING_SHARE: f64 = 0.25;

/// How often a job that waits for another's map asks whether it is still wanted.
const WAIT_INTERVAL: Duration = Duration::from_millis(2);

impl Generator {
    /// Computes all the graph's map nodes, such as `erode`, for the current params and seed.
    ///
    /// Any job computes the maps that it reads by itself. Call this to choose when, and on which thread, the wait
    /// happens. A generator shares its maps with its clones.
    pub fn compute_maps(&self) -> Result<()> {
        self.compute_maps_while(|| true)
    }

    /// Does the same, but stops with [`Error::Cancelled`] once `is_wanted` says no. The jobs of clones go on.
    #[doc(hidden)]
    pub fn compute_maps_while(&self, is_wanted: impl Fn() -> bool + Sync) -> Result<()> {
        let all_maps: Vec<usize> = (0..self.graph.program().maps.len()).collect();
        self.backends.maps.inputs_with(&self.graph, &all_maps, &is_wanted)?;
        Ok(())
    }

    /// Whether [`compute_maps`](Self::compute_maps) has nothing left to do.
    #[doc(hidden)]
    pub fn has_computed_maps(&self) -> bool {
        let recipes = Recipes::of(&self.graph);
        let mut cache = lock(&self.backends.maps.cache);
        recipes.all.iter().all(|recipe| cache.get(&recipe.digest).is_some())
    }

    /// Computes the maps that some roots read. It stops with [`Error::Cancelled`] once they are no longer wanted.
    pub(crate) fn compute_maps_read_by(&self, roots: &[StepId], is_wanted: IsWanted) -> Result<()> {
        self.backends.maps.inputs_with(&self.graph, &self.graph.program().maps_read_by(roots), is_wanted)?;
        Ok(())
    }

    /// Empties the cache of maps, so that a benchmark can compute them again.
    #[cfg(feature = "gpu")]
    pub(crate) fn forget_maps(&self) {
        *lock(&self.backends.maps.cache) = MapCache::default();
    }

    /// The params, the seed, and the maps that some roots read.
    #[cfg(feature = "gpu")]
    pub(crate) fn inputs_for(&self, roots: &[StepId]) -> Result<Cow<'_, Inputs>> {
        self.backends.maps.inputs_for(&self.graph, roots)
    }
}

/// The maps of a generator and its clones.
pub struct MapStore {
    pub runner: RasterRunner,
    cache: Mutex<MapCache>,
    /// The threads that compute maps, once there has been one. This lock is held for as long as they work.
    workers: Mutex<Option<ThreadPool>>,
    /// The number of those threads. Without one, there are as many as in the caller's pool.
    thread_count: Option<usize>,
    /// Pins are sampled in exact mode whatever the options say, since one changed bit can move a valley.
    exact: Target,
    progress: Option<ProgressCallback>,
    cancel_flag: CancelFlag,
    meter: Meter,
}

impl MapStore {
    pub fn new(options: &Options, meter: Meter) -> Self {
        Self {
            runner: RasterRunner::new(options),
            cache: Mutex::default(),
            workers: Mutex::default(),
            thread_count: options.threads,
            exact: Target { instruction_set: options.instruction_set, exact: true },
            progress: options.map_progress.clone(),
            cancel_flag: options.cancel_flag.clone(),
            meter,
        }
    }

    /// A graph's params and seed, together with the maps that some roots read. Missing maps are computed first.
    pub fn inputs_for<'a>(&self, graph: &'a Graph, roots: &[StepId]) -> Result<Cow<'a, Inputs>> {
        self.inputs_with(graph, &graph.program().maps_read_by(roots), &|| true)
    }

    fn inputs_with<'a>(&self, graph: &'a Graph, maps: &[usize], is_wanted: IsWanted) -> Result<Cow<'a, Inputs>> {
        if maps.is_empty() {
            return Ok(Cow::Borrowed(graph.inputs()));
        }
        Ok(Cow::Owned(self.gather(&Recipes::of(graph), maps, is_wanted)?))
    }

    fn gather(&self, recipes: &Recipes, maps: &[usize], is_wanted: IsWanted) -> Result<Inputs> {
        let mut inputs = recipes.graph.inputs().clone();
        inputs.maps = vec![Outputs::new(); recipes.all.len()];
        for &map in maps {
            inputs.maps[map] = self.outputs(recipes, map, is_wanted)?;
        }
        Ok(inputs)
    }

    /// One map's outputs, from the cache if they are there.
    fn outputs(&self, recipes: &Recipes, map: usize, is_wanted: IsWanted) -> Result<Outputs> {
        let digest = recipes.all[map].digest;
        let cached = || lock(&self.cache).get(&digest);
        if let Some(outputs) = cached() {
            return Ok(outputs);
        }
        let program = recipes.graph.program();
        let inputs = self.gather(recipes, &program.maps_read_by(&program.maps[map].pins.all()), is_wanted)?;

        let mut workers = self.wait_for_workers(is_wanted)?;
        // Another thread may have computed it while this one waited.
        if let Some(outputs) = cached() {
            return Ok(outputs);
        }
        let started = Instant::now();
        let outputs = self.on_workers(&mut workers, || self.compute(recipes, map, &inputs, is_wanted))?;
        lock(&self.cache).insert(digest, outputs.clone(), recipes);

        let mut stats = self.meter.stats();
        stats.maps_computed += 1;
        stats.map_time += started.elapsed();
        Ok(outputs)
    }

    /// Waits until no other job is computing a map. That may take long, so this one can be cancelled meanwhile.
    fn wait_for_workers(&self, is_wanted: IsWanted) -> Result<MutexGuard<'_, Option<ThreadPool>>> {
        loop {
            match self.workers.try_lock() {
                Ok(workers) => return Ok(workers),
                Err(TryLockError::Poisoned(poisoned)) => return Ok(poisoned.into_inner()),
                Err(TryLockError::WouldBlock) if is_wanted() => std::thread::sleep(WAIT_INTERVAL),
                Err(TryLockError::WouldBlock) => return Err(Error::Cancelled),
            }
        }
    }

    /// Does some work on the store's own threads, while the calling thread sleeps.
    fn on_workers<T: Send>(
        &self,
        workers: &mut Option<ThreadPool>,
        work: impl FnOnce() -> Result<T> + Send,
    ) -> Result<T> {
        let cannot_start = |error: &dyn std::error::Error| Error::Input(format!("cannot start the threads: {error}"));
        let count = self.thread_count.unwrap_or_else(rayon::current_num_threads);
        let pool = match workers.take().filter(|pool| pool.current_num_threads() == count) {
            Some(pool) => pool,
            None => ThreadPoolBuilder::new().num_threads(count).build().map_err(|error| cannot_start(&error))?,
        };
        let pool = &*workers.insert(pool);

        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().spawn_scoped(scope, || pool.install(work));
            let joined = thread.map_err(|error| cannot_start(&error))?.join();
            joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }

    /// Samples a map's pins, and runs its operation. `inputs` hold the maps that the pins read.
    fn compute(&self, recipes: &Recipes, map: usize, inputs: &Inputs, is_wanted: IsWanted) -> Result<Outputs> {
        let program = recipes.graph.program();
        let node = &program.maps[map];
        let is_still_wanted = || is_wanted() && !self.cancel_flag.is_set();
        let reporter = Reporter::new(&program.names[node.node as usize], self.progress.as_ref(), &is_still_wanted);
        let report = |fraction| reporter.report(fraction);
        let sampler = PinSampler { program, inputs, target: self.exact };

        report(0.0)?;
        let (tables, placement) = match &recipes.all[map].work {
            Work::Raster(operation, extent) => {
                let tables = self.run_on_extent(*operation, extent, node.pins, &sampler, &report)?;
                (tables, Placement::straight(extent.min.into(), [extent.cell; 2]))
            }
            Work::Grade { roads, smoothing } => {
                let ground = sampler.at_points(node.pins.input, &roads.stations);
                let tables = roads.grade(&ground, *smoothing, &report)?;
                // They are plain tables, and lie nowhere.
                (tables.into(), Placement::straight([0.0; 2], [1.0; 2]))
            }
        };
        reporter.finish()?;

        let to_image = |table: Table| {
            let size = [table.width, table.rows(), 1];
            Shared::new(Image::without_holes(table, size, placement.clone()))
        };
        Ok(tables.into_iter().map(to_image).collect())
    }

    fn run_on_extent(
        &self,
        operation: Operation,
        extent: &Extent,
        pins: MapPins,
        sampler: &PinSampler,
        report: Progress,
    ) -> Result<Vec<Table>> {
        let grid = extent.grid();
        check_memory(operation.min_bytes_per_sample().saturating_mul(grid.pixels()))?;

        // The input comes last, since it is the one that progress is counted by.
        let share = if operation == Operation::Bake { 1.0 } else { SAMPLING_SHARE };
        let hardness = sampler.pin(pins.hardness, &grid, &|_| report(0.0))?;
        let rain = sampler.pin(pins.rain, &grid, &|_| report(0.0))?;
        let input = sampler.raster(pins.input, &grid, &|done| report(share * done))?;

        let job = Job { operation, cell: extent.cell, input, hardness, rain };
        let rasters = self.runner.run(job, &|done| report(share + (1.0 - share) * done))?;
        Ok(rasters.into_iter().map(|Raster { size: [width, _], values }| Table { width, values }).collect())
    }
}

/// Asks for a map's memory and gives it back untouched, since an allocation that failed midway would end the process.
fn check_memory(bytes: usize) -> Result<()> {
    let mut probe: Vec<u8> = Vec::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    // The compiler may take an allocation that is never used to succeed.
    std::hint::black_box(probe);
    require!(is_granted, "the extent's {} MB do not fit in memory; make its `cell` larger", bytes / 1_000_000);
    Ok(())
}
