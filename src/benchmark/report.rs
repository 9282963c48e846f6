//! What a benchmark measured. It displays as a table.

use crate::generator::Backend;
use crate::gpu::Adapter;
use std::fmt;

/// What a [`Benchmark`](super::Benchmark) measured. It displays as a table, and serialises as `bench --json` prints it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct BenchReport {
    /// In the region.
    pub(super) chunks: u64,
    /// In the heightmap.
    pub(super) pixels: u64,
    /// One for each that ran.
    pub(super) backends: Vec<Figures>,
}

/// One back end's figures.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Figures {
    /// Which.
    pub backend: Backend,
    /// If it is the GPU.
    pub adapter: Option<Adapter>,
    /// On the CPU.
    pub threads: usize,
    /// From nothing to the first chunk. A driver's own cache of shaders shortens it.
    pub cold_start_seconds: f64,
    /// For the region, into host memory.
    pub chunk_seconds: f64,
    /// In the region.
    pub triangles: u64,
    /// Of its vertices and indices.
    pub mesh_bytes: u64,
    /// Samples evaluated, over the region's lattice points. The reference does not count them.
    pub evaluated_share: f64,
    /// Seconds in each stage: from timestamp queries on a GPU, and added up over threads on the CPU.
    pub stages: Vec<(String, f64)>,
    /// On the CPU, the region with skipping and hoisting switched off.
    pub seconds_without_shortcuts: Option<f64>,
    /// For the heightmap, into host memory.
    pub heightmap_seconds: f64,
    /// If it is the GPU.
    pub device: Option<DeviceFigures>,
}

/// How a warm GPU spent the region.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct DeviceFigures {
    /// When the meshes stay on the device.
    pub seconds: f64,
    /// For the device, when they are read back.
    pub waits: u64,
    /// From the device.
    pub bytes_read: u64,
    /// Of buffers on the device.
    pub allocations: u64,
    /// Bytes a second, read plus written, of a shader that only copies.
    pub copy_bandwidth: f64,
    /// Multiply-adds a second, of a shader that does nothing else.
    pub arithmetic_rate: f64,
    /// Of the bandwidth, counting only the densities and the meshes.
    pub bandwidth_share: f64,
    /// Of the rate, by an estimate of the operations in each evaluated sample.
    pub arithmetic_share: f64,
}

impl BenchReport {
    /// The adapter, if the GPU was among the back ends that ran.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.backends.iter().find_map(|figures| figures.adapter.as_ref())
    }
}

impl fmt::Display for BenchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} chunks, and a heightmap of {} pixels. Times are the best of several runs.",
            self.chunks, self.pixels
        )?;
        self.backends.iter().try_for_each(|figures| figures.write(f, self.chunks as f64, self.pixels as f64))
    }
}

impl Figures {
    fn write(&self, f: &mut fmt::Formatter<'_>, chunks: f64, pixels: f64) -> fmt::Result {
        match &self.adapter {
            Some(adapter) if adapter.is_software => {
                write!(f, "\n\ngpu: {}, a software adapter. These are not a GPU's times.", adapter.name)?
            }
            Some(adapter) => write!(f, "\n\ngpu: {} ({})", adapter.name, adapter.api)?,
            None => write!(f, "\n\n{}: {} threads", self.backend, self.threads)?,
        }
        let mut time = |what: &str, seconds: f64, note: String| {
            write!(f, "\n{}", format!("  {what:<24}{:>10.2} ms   {note}", 1e3 * seconds).trim_end())
        };
        let rates = |seconds: f64| {
            format!(
                "{:.0} chunks/s, {:.1} million triangles/s",
                chunks / seconds,
                self.triangles as f64 / seconds / 1e6
            )
        };
        time("cold start", self.cold_start_seconds, String::new())?;
        time(
            "heightmap",
            self.heightmap_seconds,
            format!("{:.0} million pixels/s", pixels / self.heightmap_seconds / 1e6),
        )?;
        time("chunks", self.chunk_seconds, rates(self.chunk_seconds))?;
        if let Some(seconds) = self.seconds_without_shortcuts {
            time("  no skipping, hoisting", seconds, format!("{:.1} times as long", seconds / self.chunk_seconds))?;
        }
        self.device
            .iter()
            .try_for_each(|device| time("  left on the device", device.seconds, rates(device.seconds)))?;
        self.stages
            .iter()
            .try_for_each(|(stage, seconds)| time(&format!("  stage: {stage}"), *seconds, String::new()))?;
        if self.backend != Backend::Reference {
            write!(f, "\n  evaluated {:.1}% of the lattice", 100.0 * self.evaluated_share)?;
        }
        let Some(device) = &self.device else { return Ok(()) };
        let (waits, read) =
            (device.waits as f64 * 1000.0 / chunks, device.bytes_read as f64 / self.mesh_bytes.max(1) as f64);
        write!(
            f,
            "\n  {waits:.1} waits for each 1,000 chunks, {read:.3} times the meshes' bytes read, {} buffers made",
            device.allocations
        )?;
        write!(
            f,
            "\n  {:.1}% of a copy bandwidth of {:.1} GB/s",
            100.0 * device.bandwidth_share,
            device.copy_bandwidth / 1e9
        )?;
        write!(
            f,
            "\n  about {:.0}% of an arithmetic rate of {:.1} billion/s",
            100.0 * device.arithmetic_share,
            device.arithmetic_rate / 1e9
        )
    }
}
