//! The figures that only a GPU has: the path that a game uses, the host's own share of each job, and a roofline.
//!
//! The *host's own time* is a job's time less its waits for the device. No GPU can do the job faster. It is taken with
//! the host waiting after each submission, so that a software adapter's threads do not compete with it.

use super::report::{DeviceFigures, HostSeconds};
use super::{MeshingWork, best_of, best_seconds};
use crate::error::Result;
use crate::generator::{Backend, Generator, Options};
use crate::gpu::{DeviceChunk, Gpu};
use crate::graph::Graph;
use crate::grid::{ChunkKey, MapGrid, Region, Selection};
use crate::plan::Stage;
use crate::stats::Timing;
use crate::stream::{Budget, Stream};
use std::time::Instant;

/// The least memory traffic for one value of one sample: an f32 that is written once and read once.
const MIN_BYTES_PER_VALUE: u64 = 8;
/// The pool has this many times the meshes' bytes, since it is split between vertices and indices in a fixed ratio.
const POOL_BYTES_PER_MESH_BYTE: usize = 3;
/// Room for the draws of even the smallest meshes.
const POOL_BYTES_PER_CHUNK: usize = 4096;
/// A host's share of a job is short and easily disturbed, so it is measured at least this often.
const MIN_HOST_REPETITIONS: usize = 6;

/// The jobs, and what meshing the region into host memory took.
pub struct DeviceJobs<'a> {
    pub region: Region,
    pub work: &'a MeshingWork,
    pub map_graph: &'a Graph,
    pub grid: MapGrid,
}

impl DeviceJobs<'_> {
    /// Takes the figures of a generator's GPU. They are `None` on another back end.
    pub fn measure(&self, generator: &Generator) -> Result<Option<DeviceFigures>> {
        let Some(backend) = generator.active_gpu() else { return Ok(None) };
        let gpu = &*backend.gpu;
        let work = self.work;
        let peaks = gpu.peaks()?;

        // As a game does it: through a stream, on a device that it shares with the generator.
        let (device, queue) = gpu.device_and_queue();
        let options = Options::default().backend(Backend::Gpu).exact(generator.is_exact()).device(device, queue);
        let in_game = Generator::new(generator.graph(), options.clone())?;
        let mut stream = RegionStream::start(&in_game, self)?;
        let seconds = best_seconds(|| stream.mesh_all(gpu))?;
        let before = in_game.stats();
        stream.mesh_all(gpu)?;
        let after = in_game.stats();

        // Estimate the least work that those meshes could take.
        let density = generator.density_on_cpu(&generator.mesh_roots()?)?;
        let values = work.samples * density.root_count as u64;
        let bytes = (MIN_BYTES_PER_VALUE * values + work.mesh_bytes) as f64;
        let operations_per_sample = density.values.plan.schedule.cost(&[Stage::Sample]);
        let operations = work.samples as f64 * operations_per_sample as f64;

        Ok(Some(DeviceFigures {
            seconds,
            stream_copies: after.copies - before.copies,
            stream_idle_waits: after.idle_waits - before.idle_waits,
            block_bytes: after.block_bytes,
            host_seconds: self.host_seconds(generator.graph(), options)?,
            waits: work.waits,
            idle_waits: work.idle_waits,
            bytes_read: work.bytes_read,
            allocations: work.allocations,
            copy_bandwidth: peaks.copy_bandwidth,
            arithmetic_rate: peaks.arithmetic_rate,
            bandwidth_share: bytes / seconds / peaks.copy_bandwidth,
            arithmetic_share: operations / seconds / peaks.arithmetic_rate,
        }))
    }

    fn host_seconds(&self, chunk_graph: &Graph, options: Options) -> Result<HostSeconds> {
        let timing = Timing { isolates_host: true, ..Timing::default() };
        let mut generator = Generator::new(chunk_graph, Options { timing, ..options })?;
        let mut stream = RegionStream::start(&generator, self)?;
        let on_device = best_host_seconds(&generator, || stream.submit_all())?;
        let chunks =
            best_host_seconds(&generator, || generator.chunks(self.region).try_for_each(|chunk| chunk.map(drop)))?;

        generator.set_graph(self.map_graph);
        let mut heights = generator.heightmap(self.grid)?.values;
        let heightmap = best_host_seconds(&generator, || generator.heightmap_into(self.grid, &mut heights))?;
        Ok(HostSeconds { on_device, chunks, heightmap })
    }
}

/// A stream on the device, and the chunks to ask it for.
struct RegionStream {
    stream: Stream<DeviceChunk>,
    keys: Vec<ChunkKey>,
}

impl RegionStream {
    fn start(generator: &Generator, jobs: &DeviceJobs) -> Result<Self> {
        let selection = Selection::Range(jobs.region.chunks()?);
        let keys: Vec<ChunkKey> = selection.ordinals().map(|ordinal| selection.key_at(ordinal)).collect();
        let bytes = POOL_BYTES_PER_MESH_BYTE * jobs.work.mesh_bytes as usize + POOL_BYTES_PER_CHUNK * keys.len();
        let budget = Budget::default().bytes(bytes);
        Ok(Self { stream: generator.stream_on_device(jobs.region, budget)?, keys })
    }

    /// Gets every mesh. The device may still be putting the last ones in the pool.
    fn submit_all(&mut self) -> Result<Vec<DeviceChunk>> {
        self.stream.request(self.keys.iter().copied())?;
        let mut meshes = Vec::new();
        while self.stream.pending() > 0 {
            self.stream.wait_for_chunks();
            meshes.extend(self.stream.poll()?.into_iter().filter_map(|(_, mesh)| mesh));
        }
        Ok(meshes)
    }

    /// Gets every mesh, and waits until all are in the pool.
    fn mesh_all(&mut self, gpu: &Gpu) -> Result<Vec<DeviceChunk>> {
        let meshes = self.submit_all()?;
        gpu.finish()?;
        Ok(meshes)
    }
}

/// Repeats a job, and gives the least time that it spent outside the generator's waits.
fn best_host_seconds<T>(generator: &Generator, mut job: impl FnMut() -> Result<T>) -> Result<f64> {
    best_of(MIN_HOST_REPETITIONS, || {
        let waited_before = generator.stats().wait_time;
        let start = Instant::now();
        let _output = job()?;
        let elapsed = start.elapsed();
        Ok(elapsed.saturating_sub(generator.stats().wait_time - waited_before))
    })
}
