use crate::common::{Common, Work};
use crate::console::Outcome;
use landform::{Backend, Generator};
use serde_json::json;
use std::path::PathBuf;

/// Prints the WGSL module that a graph is transpiled into
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform wgsl island.toml > island.wgsl")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let generator = Generator::new(&common.load(&self.graph)?, common.options().backend(Backend::Cpu))?;
        let source = generator.wgsl()?;
        common.report(Work::of(&generator, Default::default()), json!({ "wgsl": source }), |_| source.trim_end().into())
    }
}
