//! Measures this machine.

mod report;

pub use report::{BenchReport, DeviceFigures, Figures};

use crate::cpu::Optimizations;
use crate::error::{Error, Result};
use crate::export::MeshExport;
use crate::generator::{Backend, Generator, Options};
use crate::graph::Graph;
use crate::grid::{MapGrid, Region, Selection};
use crate::plan::Stage;
use std::time::{Duration, Instant};

/// A job is repeated for about this long, and its best time counts.
const PATIENCE: Duration = Duration::from_secs(1);

/// A job that times the back ends, warm, on a region of chunks and on a heightmap.
#[derive(Clone, Debug)]
#[must_use]
pub struct Benchmark {
    graph: Option<Graph>,
    region: Region,
    grid: MapGrid,
}

impl Default for Benchmark {
    /// The headline jobs: 2,048 chunks of hills with overhangs, and a 4096² map of hills.
    fn default() -> Self {
        Self {
            graph: None,
            region: Region::new([-256.0, -128.0, -256.0], [256.0, 128.0, 256.0]),
            grid: MapGrid::new(4096, 4096),
        }
    }
}

impl Benchmark {
    /// Uses this graph for both jobs.
    pub fn graph(self, graph: &Graph) -> Self {
        Self { graph: Some(graph.clone()), ..self }
    }

    /// Sets the chunks.
    pub fn region(self, region: Region) -> Self {
        Self { region, ..self }
    }

    /// Sets the heightmap.
    pub fn grid(self, grid: MapGrid) -> Self {
        Self { grid, ..self }
    }

    /// Runs on the options' back end. The automatic one stands for the CPU and, if there is any adapter, the GPU.
    pub fn run(&self, options: Options) -> Result<BenchReport> {
        self.grid.check()?;
        let is_auto = options.backend == Backend::Auto;
        let mut report =
            BenchReport { chunks: self.region.chunk_count()?, pixels: self.grid.pixels() as u64, backends: Vec::new() };
        for backend in if is_auto { vec![Backend::Cpu, Backend::Gpu] } else { vec![options.backend] } {
            match self.measure(options.clone().backend(backend)) {
                Err(Error::NoAdapter(_)) if is_auto && options.adapter.is_none() => {}
                figures => report.backends.push(figures?),
            }
        }
        Ok(report)
    }

    fn measure(&self, options: Options) -> Result<Figures> {
        let graph = |built_in| self.graph.clone().map_or_else(|| Graph::parse(built_in), Ok);
        let (world, hills) = (
            graph(include_str!("../../examples/graphs/overhangs.toml"))?,
            graph(include_str!("../../examples/graphs/hills.toml"))?,
        );
        let started = Instant::now();
        let mut generator = Generator::new(&world, options.clone())?;
        generator.chunks(self.region).next().transpose()?;
        let cold_start_seconds = started.elapsed().as_secs_f64();

        let export = MeshExport::new(self.region);
        let (triangles, chunk_seconds) = (export.run(&generator)?.triangles, best(|| export.run(&generator))?);
        let before = generator.stats();
        let mesh_bytes = generator
            .chunks(self.region)
            .try_fold(0, |bytes, chunk| chunk.map(|chunk| bytes + chunk.mesh.bytes() as u64))?;
        let after = generator.stats();
        let (range, samples) = (self.region.chunks()?, after.samples - before.samples);
        let counts =
            [after.waits - before.waits, after.bytes_read - before.bytes_read, after.allocations - before.allocations];
        let device = self.device_figures(&generator, counts, samples, mesh_bytes)?;

        let timed = Generator::new(&world, options.clone().time_stages(true))?;
        export.run(&timed)?;
        timed.meter().stats().stages.clear();
        export.run(&timed)?;
        let plain = Options { optimizations: Optimizations { culling: false, hoisting: false }, ..options };
        let plain = (generator.backend() == Backend::Cpu).then(|| Generator::new(&world, plain)).transpose()?;

        generator.set_graph(&hills);
        Ok(Figures {
            backend: generator.backend(),
            adapter: generator.adapter().cloned(),
            threads: generator.thread_count(),
            cold_start_seconds,
            chunk_seconds,
            triangles,
            mesh_bytes,
            evaluated_share: samples as f64 / range.count() as f64 / f64::from(range.layout.cells).powi(3),
            stages: timed.stats().stages.into_iter().map(|(name, time)| (name.into(), time.as_secs_f64())).collect(),
            seconds_without_shortcuts: plain.map(|plain| best(|| export.run(&plain))).transpose()?,
            heightmap_seconds: best(|| generator.heightmap(self.grid))?,
            device,
        })
    }

    fn device_figures(
        &self,
        generator: &Generator,
        counts: [u64; 3],
        samples: u64,
        mesh_bytes: u64,
    ) -> Result<Option<DeviceFigures>> {
        let Some(backend) = generator.active_gpu() else { return Ok(None) };
        let (range, peaks, [waits, bytes_read, allocations]) = (self.region.chunks()?, backend.gpu.peaks()?, counts);
        let seconds = best(|| generator.mesh_on_device(backend, &Selection::Range(range), |_, _| {}))?;
        let plans = generator.density_on_cpu(&generator.mesh_roots()?)?;
        // The least traffic: each value written and read once, and each mesh written.
        let bytes = (8 * samples * plans.root_count as u64 + mesh_bytes) as f64;
        let operations = samples as f64 * plans.values.plan.schedule.cost(&[Stage::Sample]) as f64;
        Ok(Some(DeviceFigures {
            seconds,
            waits,
            bytes_read,
            allocations,
            copy_bandwidth: peaks.copy_bandwidth,
            arithmetic_rate: peaks.arithmetic_rate,
            bandwidth_share: bytes / seconds / peaks.copy_bandwidth,
            arithmetic_share: operations / seconds / peaks.arithmetic_rate,
        }))
    }
}

/// In seconds, of at least two runs.
fn best<T>(mut job: impl FnMut() -> Result<T>) -> Result<f64> {
    let (first_started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 2 || first_started.elapsed() < PATIENCE {
        let (started, _made) = (Instant::now(), job()?);
        times.push(started.elapsed().as_secs_f64());
    }
    Ok(times.into_iter().fold(f64::MAX, f64::min))
}
