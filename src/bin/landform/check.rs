use crate::common::{Common, Work};
use crate::console::{self, Outcome};
use landform::Error;
use serde_json::json;
use std::path::PathBuf;

/// Reports every error in a graph, warns of unused nodes, and lists the files that it reads
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform check island.toml")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let loaded = common.load(&self.graph);
        if let (Err(Error::Graph(errors)), true) = (&loaded, common.json) {
            common.report(Work::default(), json!({ "ok": false, "errors": errors }), String::from)?;
        }
        let graph = loaded?;
        let (unused, files): (_, Vec<String>) =
            (graph.unused_node_warnings(), graph.asset_files().map(|path| path.display().to_string()).collect());
        console::warn(&unused);
        let fields =
            json!({ "ok": true, "errors": [], "warnings": ([graph.warnings(), unused].concat()), "files": files });
        common.report(Work::default(), fields, |_| {
            let reads: String = files.iter().map(|file| format!("\nreads {file}")).collect();
            format!("{} is valid{reads}", self.graph.display())
        })
    }
}
