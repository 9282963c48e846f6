//! `landform compare`: checks that the back ends agree about a graph.

use crate::box_flags::BoxFlags;
use crate::common::Common;
use crate::console::{Failure, Outcome};
use crate::report::{self, JobStats};
use crate::values;
use landform::glam::DVec3;
use landform::{Backend, Comparison};
use std::path::PathBuf;

/// How far the default box reaches from the origin, in metres.
const DEFAULT_HALF_SIZE: DVec3 = DVec3::splat(32.0);

/// Runs a box on the GPU, the CPU and the reference, and exits 1 if they differ; the box is -32 to 32 by default
#[derive(clap::Args)]
#[command(after_help = "Examples:
  landform compare island.toml --image errors.png
  landform compare island.toml --exact --min 1e7,-32,0 --max 10000064,32,64")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    #[command(flatten)]
    extent: BoxFlags,
    /// The node to compare
    #[arg(long, value_name = "NAME", default_value = "density")]
    node: String,
    /// The largest error that passes, as a share of the values' spread
    #[arg(
        long,
        value_name = "SHARE",
        default_value = "1e-4",
        allow_hyphen_values = true,
        value_parser = values::number
    )]
    tolerance: f64,
    /// Writes a picture of where the errors lie
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let region = self.extent.region(DEFAULT_HALF_SIZE)?;
        let mut comparison = Comparison::new(region).node(self.node).tolerance(self.tolerance);
        if let Some(path) = &self.image {
            comparison = comparison.image(path);
        }
        let graph = common.load_graph(&self.graph)?;
        let findings = comparison.run(&graph, common.options())?;

        let stats = JobStats {
            backend: Backend::Gpu,
            adapter: Some(findings.adapter.clone()),
            compile_time: findings.compile_time,
            ..JobStats::default()
        };
        let printed = report::print(common, stats, &findings, |_| findings.to_string());
        // A difference decides the exit code even if the findings could not be printed.
        if findings.ok { printed } else { Err(Failure::BackendsDiffer) }
    }
}
