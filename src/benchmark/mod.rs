//! Times the back ends on this machine, on chunks, a heightmap, map nodes such as erosion, and scattering.
//!
//! A job is repeated and its best time counts, so the figures are those of a warm generator. For a GPU, the work is
//! also set against the device's measured peaks of bandwidth and arithmetic, as in a roofline model.

mod device;
mod report;
mod surface;
mod whole_maps;

pub use report::{BenchReport, Figures};

use crate::cpu::Optimizations;
use crate::error::{Error, Result};
use crate::export::MeshExport;
use crate::generator::{Backend, Generator, Options};
use crate::graph::Graph;
use crate::grid::{MapGrid, Region};
use device::DeviceJobs;
use std::time::{Duration, Instant};

const DEFAULT_CHUNK_GRAPH: &str = include_str!("../../benches/graphs/overhangs.toml");
const DEFAULT_MAP_GRAPH: &str = include_str!("../../benches/graphs/hills.toml");

/// A job is repeated for at least this long.
const MIN_DURATION: Duration = Duration::from_secs(1);
/// A job is done at least this often, since the first time may include compilation.
const MIN_REPETITIONS: usize = 2;
/// The most cells along a side of the built-in erosion.
const MAX_EROSION_CELLS: usize = 4096;

/// A job that times the back ends, warm, on a region of chunks, on a heightmap, and on erosion and water.
#[derive(Clone, Debug)]
#[must_use]
pub struct Benchmark {
    graph: Option<Graph>,
    region: Region,
    grid: MapGrid,
}

/// The work that it takes to mesh the region once, into host memory.
struct MeshingWork {
    mesh_bytes: u64,
    /// The number of samples at which the density was evaluated.
    samples: u64,
    /// How often the host waited for the device.
    waits: u64,
    /// How many of those waits left the device idle.
    idle_waits: u64,
    /// The bytes that were read back from the device.
    bytes_read: u64,
    /// The number of buffers that were allocated on the device.
    allocations: u64,
}

impl Default for Benchmark {
    /// The headline jobs: 2,048 chunks of hills with overhangs, a 4096² map of hills, and erosion at 2049².
    fn default() -> Self {
        Self {
            graph: None,
            region: Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0]),
            grid: MapGrid::new(4096, 4096),
        }
    }
}

impl Benchmark {
    /// Uses this graph for every job. Its own map nodes, if it has any, are timed in place of the built-in ones.
    pub fn graph(self, graph: &Graph) -> Self {
        Self { graph: Some(graph.clone()), ..self }
    }

    /// Sets the region whose chunks are meshed.
    pub fn region(self, region: Region) -> Self {
        Self { region, ..self }
    }

    /// Sets the grid of the heightmap. The built-in erosion has half as many cells a side, up to 4,096.
    pub fn grid(self, grid: MapGrid) -> Self {
        Self { grid, ..self }
    }

    /// Runs on the options' back end. The automatic one stands for the CPU and, if there is any adapter, the GPU.
    pub fn run(&self, options: Options) -> Result<BenchReport> {
        self.grid.check()?;
        let chunks = self.region.chunk_count()?;
        let pixels = self.grid.pixels() as u64;

        let is_auto = options.backend == Backend::Auto;
        let is_gpu_optional = is_auto && options.adapter.is_none();
        let backends = if is_auto { vec![Backend::Cpu, Backend::Gpu] } else { vec![options.backend] };
        let mut report = BenchReport { chunks, pixels, backends: Vec::new() };
        for backend in backends {
            match self.measure(options.clone().backend(backend)) {
                Ok(figures) => report.backends.push(figures),
                Err(Error::NoAdapter(_)) if is_gpu_optional => {}
                Err(error) => return Err(error),
            }
        }
        Ok(report)
    }

    /// Takes all the figures of one back end.
    fn measure(&self, options: Options) -> Result<Figures> {
        let chunk_graph = self.graph_or(DEFAULT_CHUNK_GRAPH)?;
        let map_graph = self.graph_or(DEFAULT_MAP_GRAPH)?;

        // The cold start: from nothing to the first chunk.
        let start = Instant::now();
        let mut generator = Generator::new(&chunk_graph, options.clone())?;
        if let Some(first_chunk) = generator.chunks(self.region).next() {
            first_chunk?;
        }
        let cold_start_seconds = start.elapsed().as_secs_f64();

        // The region. An export with no file meshes every chunk, and writes nothing.
        let export = MeshExport::new(self.region);
        let triangles = export.run(&generator)?.triangles;
        let chunk_seconds = best_seconds(|| export.run(&generator))?;
        let work = self.count_work(&generator)?;
        let chunks = self.region.chunks()?;
        let evaluated_share = work.samples as f64 / chunks.count() as f64 / f64::from(chunks.layout.cells).powi(3);
        let device = DeviceJobs { region: self.region, work: &work, map_graph: &map_graph, grid: self.grid }
            .measure(&generator)?;
        let stages = stage_seconds(&export, &chunk_graph, options.clone())?;

        // The region again, to show what the CPU's optimisations are worth.
        let mut seconds_without_shortcuts = None;
        if generator.backend() == Backend::Cpu {
            let optimizations = Optimizations { culling: false, hoisting: false };
            let unoptimised = Generator::new(&chunk_graph, Options { optimizations, ..options })?;
            seconds_without_shortcuts = Some(best_seconds(|| export.run(&unoptimised))?);
        }

        // What lies on the ground.
        let mut with_surface = None;
        let mut scatter = Vec::new();
        if self.graph.is_none() {
            with_surface = Some(surface::time_colored_chunks(&generator, &export)?);
        }
        if generator.backend() == Backend::Cpu {
            scatter = match &self.graph {
                Some(graph) => surface::time_own_layers(&generator, graph, self.region)?,
                None => surface::time_built_in_layers(&generator, self.region)?,
            };
        }

        // The heightmap.
        generator.set_graph(&map_graph);
        let heightmap_seconds = best_seconds(|| generator.heightmap(self.grid))?;
        let mut heights = generator.heightmap(self.grid)?.values;
        let reused_heightmap_seconds = best_seconds(|| generator.heightmap_into(self.grid, &mut heights))?;
        drop(heights);

        let whole_maps = match self.graph {
            Some(_) => Vec::from_iter(whole_maps::time_maps(&generator, "map nodes")?),
            None => {
                let [columns, rows] = self.grid.size;
                let cells = (columns.min(rows) / 2).clamp(1, MAX_EROSION_CELLS);
                whole_maps::time_built_in_jobs(&mut generator, cells as u32)?
            }
        };

        Ok(Figures {
            backend: generator.backend(),
            adapter: generator.adapter().cloned(),
            threads: generator.thread_count(),
            cold_start_seconds,
            chunk_seconds,
            triangles,
            mesh_bytes: work.mesh_bytes,
            evaluated_share,
            stages,
            seconds_without_shortcuts,
            with_surface,
            scatter,
            heightmap_seconds,
            reused_heightmap_seconds,
            whole_maps,
            device,
        })
    }

    /// The user's graph, or else a built-in one.
    fn graph_or(&self, default_source: &str) -> Result<Graph> {
        match &self.graph {
            Some(graph) => Ok(graph.clone()),
            None => Graph::parse(default_source),
        }
    }

    /// Meshes the region once, and reads the generator's counters before and after.
    fn count_work(&self, generator: &Generator) -> Result<MeshingWork> {
        let before = generator.stats();
        let mut mesh_bytes = 0;
        for chunk in generator.chunks(self.region) {
            mesh_bytes += chunk?.mesh.bytes() as u64;
        }
        let after = generator.stats();
        Ok(MeshingWork {
            mesh_bytes,
            samples: after.samples - before.samples,
            waits: after.waits - before.waits,
            idle_waits: after.idle_waits - before.idle_waits,
            bytes_read: after.bytes_read - before.bytes_read,
            allocations: after.allocations - before.allocations,
        })
    }
}

/// The label and the seconds of each stage of an export. It has its own generator, since timing stages slows them.
fn stage_seconds(export: &MeshExport, graph: &Graph, options: Options) -> Result<Vec<(String, f64)>> {
    let generator = Generator::new(graph, options.time_stages(true))?;
    // The first pass only warms up.
    export.run(&generator)?;
    generator.meter().stats().stages.clear();
    export.run(&generator)?;
    Ok(generator.stats().stages.into_iter().map(|(label, time)| (label.into(), time.as_secs_f64())).collect())
}

/// Repeats a job, and gives its shortest time.
fn best_seconds<T>(mut job: impl FnMut() -> Result<T>) -> Result<f64> {
    best_of(MIN_REPETITIONS, || {
        let start = Instant::now();
        // Freeing the output is not part of the job.
        let _output = job()?;
        Ok(start.elapsed())
    })
}

/// Repeats a measurement, and gives its least result in seconds.
fn best_of(min_repetitions: usize, mut measure: impl FnMut() -> Result<Duration>) -> Result<f64> {
    let start = Instant::now();
    let mut repetitions = 0;
    let mut best = Duration::MAX;
    while repetitions < min_repetitions || start.elapsed() < MIN_DURATION {
        best = best.min(measure()?);
        repetitions += 1;
    }
    Ok(best.as_secs_f64())
}
