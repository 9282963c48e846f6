use crate::common::{BoxFlags, Common, Work};
use crate::console::{Failure, Outcome};
use crate::values;
use landform::{Backend, Benchmark, MapGrid, glam::DVec3};
use std::path::PathBuf;

/// Times this machine's back ends, stage by stage; the box is 512 by 256 by 512 m unless told
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform bench\n  landform bench island.toml --backend cpu --threads 1")]
pub struct Command {
    /// A TOML or JSON graph [default: the built-in headline jobs]
    graph: Option<PathBuf>,
    #[command(flatten)]
    extent: BoxFlags,
    /// Pixels in the heightmap
    #[arg(long, value_name = "W[xH]", default_value = "4096", value_parser = values::size)]
    size: [u32; 2],
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        if self.graph.is_none() && (common.seed.is_some() || !common.set.is_empty()) {
            return Err(Failure::BadInput("--seed and --set need a graph".into()));
        }
        let region = self.extent.region(DVec3::new(256.0, 128.0, 256.0))?;
        let benchmark = Benchmark::default().region(region).grid(MapGrid::new(self.size[0], self.size[1]));
        let graph = self.graph.map(|path| common.load(&path)).transpose()?;
        let report = graph.iter().fold(benchmark, Benchmark::graph).run(common.options())?;
        let adapter = report.adapter().map(|adapter| adapter.name.clone());
        let backend = if adapter.is_some() {
            Some(Backend::Gpu)
        } else {
            Some(common.backend).filter(|&asked| asked != Backend::Auto)
        };
        common.report(Work { backend, adapter, ..Work::default() }, &report, |_| report.to_string())
    }
}
