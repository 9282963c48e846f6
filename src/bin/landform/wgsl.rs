//! `landform wgsl`: prints a graph's shader.

use crate::common::Common;
use crate::console::Outcome;
use crate::report::{self, JobStats};
use landform::{Backend, Generator};
use serde_json::json;
use std::path::PathBuf;
use std::time::Duration;

/// Prints the WGSL module that a graph is transpiled into
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform wgsl island.toml > island.wgsl")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let graph = common.load_graph(&self.graph)?;
        // The shader is only written out, so no adapter is needed.
        let generator = Generator::new(&graph, common.options().backend(Backend::Cpu))?;
        let source = generator.wgsl()?;

        let stats = JobStats::collect(&generator, Duration::ZERO);
        report::print(common, stats, json!({ "wgsl": source }), |_| source.trim_end().into())
    }
}
