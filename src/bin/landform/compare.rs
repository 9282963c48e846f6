use crate::common::{BoxFlags, Common, Work};
use crate::console::{Failure, Outcome};
use crate::values;
use landform::{Backend, Comparison, glam::DVec3};
use std::path::PathBuf;

/// Runs a box on the GPU, the CPU and the reference, and exits 1 if they differ; the box is -32 to 32 unless told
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
    #[arg(long, value_name = "SHARE", default_value = "1e-4", allow_hyphen_values = true, value_parser = values::number)]
    tolerance: f64,
    /// Writes a picture of where the errors lie
    #[arg(long, value_name = "FILE.png")]
    image: Option<PathBuf>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let comparison =
            Comparison::new(self.extent.region(DVec3::splat(32.0))?).node(self.node).tolerance(self.tolerance);
        let report =
            self.image.iter().fold(comparison, Comparison::image).run(&common.load(&self.graph)?, common.options())?;
        let work = Work {
            backend: Some(Backend::Gpu),
            adapter: Some(report.adapter.clone()),
            compile: report.compile_time,
            ..Work::default()
        };
        let printed = common.report(work, &report, |_| report.to_string());
        if report.ok { printed } else { Err(Failure::Difference) }
    }
}
