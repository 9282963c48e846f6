//! What a benchmark measured. It displays as a table, and its field names are the keys of the JSON report.

use crate::generator::Backend;
use crate::gpu::Adapter;
use std::fmt;

/// What a [`Benchmark`](super::Benchmark) measured. It displays as a table, and serialises as `bench --json` prints it.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct BenchReport {
    /// The number of chunks in the region.
    pub(super) chunks: u64,
    /// The number of pixels in the heightmap.
    pub(super) pixels: u64,
    /// The figures of each back end that ran.
    pub(super) backends: Vec<Figures>,
}

/// One back end's figures.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Figures {
    /// The back end that was measured.
    pub backend: Backend,
    /// The adapter, if the back end is the GPU.
    pub adapter: Option<Adapter>,
    /// The number of threads on the CPU.
    pub threads: usize,
    /// The time from creating the generator to its first chunk. A driver's own cache of shaders shortens it.
    pub cold_start_seconds: f64,
    /// The time to mesh the region into host memory.
    pub chunk_seconds: f64,
    /// The number of triangles in the region.
    pub triangles: u64,
    /// The size of the region's vertices and indices.
    pub mesh_bytes: u64,
    /// The number of samples evaluated, over the number of cells in the region. The reference does not count them.
    pub evaluated_share: f64,
    /// The label and the seconds of each stage: from timestamp queries on a GPU, and summed over threads on the CPU.
    pub stages: Vec<(String, f64)>,
    /// The time to mesh the region with culling and hoisting switched off, if the back end is the CPU.
    pub seconds_without_shortcuts: Option<f64>,
    /// The time to mesh the region with a colour and four layers, if the graph is the built-in one.
    pub with_surface: Option<SurfaceFigures>,
    /// The times of scattering objects over the region, if the back end is the CPU.
    pub scatter: Vec<ScatterFigures>,
    /// The time to make the heightmap in host memory.
    pub heightmap_seconds: f64,
    /// The same, into a buffer that has been used before.
    pub reused_heightmap_seconds: f64,
    /// The times of the nodes that see a whole map.
    pub whole_maps: Vec<MapFigures>,
    /// The device's own figures, if the back end is the GPU.
    pub device: Option<DeviceFigures>,
}

/// What surface values add to meshing.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct SurfaceFigures {
    pub seconds: f64,
    /// The time without them, measured in turns with that one.
    pub plain_seconds: f64,
}

/// What it takes to place one layer's objects, into host memory.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct ScatterFigures {
    pub label: String,
    pub objects: usize,
    pub seconds: f64,
}

/// What it takes to compute one or more map nodes, with their inputs, into host memory.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct MapFigures {
    pub label: String,
    /// The columns and rows of samples.
    pub size: [usize; 2],
    pub seconds: f64,
    /// How often the host waits for the device.
    pub waits: u64,
}

/// What it takes a warm GPU to mesh the region.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct DeviceFigures {
    /// The time from asking a stream on the device for every chunk, until all the meshes are in its pool.
    pub seconds: f64,
    /// The copies into buffers that this takes.
    pub stream_copies: u64,
    /// How often it leaves the device idle while the host waits.
    pub stream_idle_waits: u64,
    /// The device memory that it has for blocks.
    pub block_bytes: u64,
    /// The host's own time for each job.
    pub host_seconds: HostSeconds,
    /// How often the host waits for the device when the meshes are read back.
    pub waits: u64,
    /// How many of those waits leave the device idle.
    pub idle_waits: u64,
    /// The bytes that come from the device when the meshes are read back.
    pub bytes_read: u64,
    /// The number of buffers that are allocated on the device when the meshes are read back.
    pub allocations: u64,
    /// The bytes a second, read plus written, of a shader that only copies.
    pub copy_bandwidth: f64,
    /// The multiply-adds a second of a shader that does nothing else.
    pub arithmetic_rate: f64,
    /// The fraction of the copy bandwidth that meshing reaches, counting only the samples' values and the meshes.
    pub bandwidth_share: f64,
    /// The fraction of the arithmetic rate that meshing reaches, by an estimate of the operations in each sample.
    pub arithmetic_share: f64,
}

/// What is left of each job's time without its waits for the device.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct HostSeconds {
    /// For the region, through a stream on the device.
    pub on_device: f64,
    /// For the region, into host memory.
    pub chunks: f64,
    /// For the heightmap, into a buffer that has been used before.
    pub heightmap: f64,
}

impl BenchReport {
    /// The adapter, if the GPU was among the back ends that ran.
    pub fn adapter(&self) -> Option<&Adapter> {
        self.backends.iter().find_map(|figures| figures.adapter.as_ref())
    }
}

// Each line but the first starts with its line break, so that the report does not end in one.
impl fmt::Display for BenchReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { chunks, pixels, backends } = self;
        write!(f, "{chunks} chunks, and a heightmap of {pixels} pixels. Times are the best of several runs.")?;
        for figures in backends {
            figures.write_heading(f)?;
            figures.write_times(f, *chunks as f64, *pixels as f64)?;
            figures.write_efficiency(f, *chunks as f64)?;
        }
        Ok(())
    }
}

impl Figures {
    fn write_heading(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.adapter {
            Some(adapter) if adapter.is_software => {
                write!(f, "\n\ngpu: {}, a software adapter. These are not a GPU's times.", adapter.name)
            }
            Some(adapter) => write!(f, "\n\ngpu: {} ({})", adapter.name, adapter.api),
            None => write!(f, "\n\n{}: {} threads", self.backend, self.threads),
        }
    }

    fn write_times(&self, f: &mut fmt::Formatter<'_>, chunks: f64, pixels: f64) -> fmt::Result {
        let meshing_rates = |seconds: f64| {
            let chunk_rate = chunks / seconds;
            let triangle_rate = self.triangles as f64 / seconds;
            format!("{chunk_rate:.0} chunks/s, {:.1} million triangles/s", triangle_rate / 1e6)
        };
        let pixel_rate = |seconds: f64| format!("{:.0} million pixels/s", pixels / seconds / 1e6);

        write_time(f, "cold start", self.cold_start_seconds, "")?;
        write_time(f, "heightmap", self.heightmap_seconds, &pixel_rate(self.heightmap_seconds))?;
        let reused = self.reused_heightmap_seconds;
        write_time(f, "  into a used buffer", reused, &pixel_rate(reused))?;
        for MapFigures { label, size: [columns, rows], seconds, waits } in &self.whole_maps {
            let mut note = format!("{:.1} million samples/s", (columns * rows) as f64 / seconds / 1e6);
            if *waits > 0 {
                note += &format!(", waits: {waits}");
            }
            write_time(f, &format!("{label}, {columns} by {rows}"), *seconds, &note)?;
        }
        for ScatterFigures { label, objects, seconds } in &self.scatter {
            let rate = format!("{:.2} million objects/s", *objects as f64 / seconds / 1e6);
            write_time(f, &format!("scatter, {}", label.escape_debug()), *seconds, &rate)?;
        }
        write_time(f, "chunks", self.chunk_seconds, &meshing_rates(self.chunk_seconds))?;
        if let Some(SurfaceFigures { seconds, plain_seconds }) = self.with_surface {
            write_time(
                f,
                "  a colour, four layers",
                seconds,
                &format!("{:.2} times as long", seconds / plain_seconds),
            )?;
        }
        if let Some(seconds) = self.seconds_without_shortcuts {
            let slowdown = format!("{:.1} times as long", seconds / self.chunk_seconds);
            write_time(f, "  no skipping, hoisting", seconds, &slowdown)?;
        }
        if let Some(device) = &self.device {
            write_time(f, "  left on the device", device.seconds, &meshing_rates(device.seconds))?;
        }
        for (label, seconds) in &self.stages {
            write_time(f, &format!("  stage: {label}"), *seconds, "")?;
        }
        if let Some(DeviceFigures { host_seconds, .. }) = &self.device {
            write!(f, "\n  the host's own time, which no GPU can beat")?;
            write_time(f, "  into a used buffer", host_seconds.heightmap, "the heightmap")?;
            write_time(f, "  into host memory", host_seconds.chunks, "the chunks")?;
            write_time(f, "  left on the device", host_seconds.on_device, "the chunks")?;
        }
        Ok(())
    }

    fn write_efficiency(&self, f: &mut fmt::Formatter<'_>, chunks: f64) -> fmt::Result {
        if self.backend != Backend::Reference {
            write!(f, "\n  evaluated {:.1}% of the lattice", 100.0 * self.evaluated_share)?;
        }
        let Some(device) = &self.device else { return Ok(()) };

        let waits = device.waits as f64 * 1000.0 / chunks;
        let read_ratio = device.bytes_read as f64 / self.mesh_bytes.max(1) as f64;
        write!(f, "\n  into host memory: {waits:.1} waits for each 1,000 chunks, ")?;
        write!(f, "{} in all with the device idle, ", device.idle_waits)?;
        write!(f, "{read_ratio:.3} times the meshes' bytes read, {} buffers made", device.allocations)?;
        write!(f, "\n  left on the device: {} buffer copies, ", device.stream_copies)?;
        write!(f, "{} of the waits with the device idle, ", device.stream_idle_waits)?;
        write!(f, "{:.1} MB for blocks", device.block_bytes as f64 / 1e6)?;

        let bandwidth_percent = 100.0 * device.bandwidth_share;
        write!(f, "\n  {bandwidth_percent:.1}% of a copy bandwidth of {:.1} GB/s", device.copy_bandwidth / 1e9)?;

        let arithmetic_percent = 100.0 * device.arithmetic_share;
        let billions = device.arithmetic_rate / 1e9;
        write!(f, "\n  about {arithmetic_percent:.0}% of an arithmetic rate of {billions:.1} billion/s")
    }
}

/// Writes a row of the table. The note may be empty.
fn write_time(f: &mut fmt::Formatter<'_>, label: &str, seconds: f64, note: &str) -> fmt::Result {
    let row = format!("  {label:<24}{:>10.2} ms   {note}", 1e3 * seconds);
    write!(f, "\n{}", row.trim_end())
}
