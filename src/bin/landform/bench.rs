//! `landform bench`: times the back ends, on a graph or on the built-in jobs.

use crate::box_flags::{BoxFlags, Corners};
use crate::chatter::hushed;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Benchmark, MapGrid};
use std::path::PathBuf;

/// How far the default box reaches from the origin, in metres.
const DEFAULT_HALF_SIZE: DVec3 = DVec3::new(256.0, 128.0, 256.0);

/// Times this machine's back ends, stage by stage; the box is 512 by 256 by 512 m by default
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform bench\n  landform bench island.toml --backend cpu --threads 1")]
pub struct Command {
    /// A TOML or JSON graph [default: the built-in headline jobs]
    graph: Option<PathBuf>,
    #[command(flatten)]
    extent: BoxFlags,
    /// Pixels in the heightmap; the built-in erosion has half as many cells a side
    #[arg(long, value_name = "W[xH]", default_value = "4096", value_parser = values::size)]
    size: [u32; 2],
    /// Times the editor instead, without a window: its frames, and how soon the terrain follows a slider
    #[cfg(feature = "viewer")]
    #[arg(long, conflicts_with_all = ["graph", "min", "max", "voxel", "size", "seed", "set"])]
    pub editor: bool,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        #[cfg(feature = "viewer")]
        if self.editor {
            return crate::edit::benchmark::run(common);
        }
        let has_overrides = common.seed.is_some() || !common.set.is_empty();
        if has_overrides && self.graph.is_none() {
            return Err(Failure::BadInput("--seed and --set need a graph".into()));
        }
        let region = self.extent.region(|| Ok(Corners::around(DVec3::ZERO, DEFAULT_HALF_SIZE)))?;
        let [width, height] = self.size;
        let mut benchmark = Benchmark::default().region(region).grid(MapGrid::new(width, height));
        if let Some(path) = &self.graph {
            benchmark = benchmark.graph(&common.load_graph(path)?);
        }
        let timings = hushed(|| benchmark.run(common.options()))?;

        // Several back ends may have run. The report names the GPU if it was one of them.
        let adapter = timings.adapter().map(|adapter| adapter.name.clone());
        let backend = match common.backend {
            _ if adapter.is_some() => Backend::Gpu,
            Backend::Auto => Backend::Cpu,
            requested => requested,
        };
        let stats = JobStats { backend, adapter, ..JobStats::default() };
        report::print(common, stats, &timings, |_| timings.to_string())
    }
}
