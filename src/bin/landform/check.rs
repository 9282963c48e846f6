//! `landform check`: loads a graph only to report what is wrong with it.

use crate::build;
use crate::common::Common;
use crate::console::{self, Failure, Outcome};
use crate::report::{self, JobStats};
use landform::Graph;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// Reports every error in a graph and its exports, warns of what is unused or costly, and lists its costs and its files
#[derive(clap::Args)]
#[command(after_help = "Example:\n  landform check island.toml")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let loaded = self.load_and_check_exports(common);
        // Under `--json` the errors are the results, so they go to stdout as well as to stderr.
        if common.json
            && let Err(Failure::BadGraph(errors)) = &loaded
        {
            report::print_json(common, JobStats::default(), json!({ "ok": false, "errors": errors }))?;
        }
        let graph = loaded?;

        // Loading has printed the graph's other warnings.
        let advice = [graph.unused_param_warnings(), graph.unused_node_warnings(), graph.cost_warnings()].concat();
        console::warn_all(&advice);
        let warnings = [graph.warnings(), advice].concat();
        let costs = graph.output_costs();
        let files: Vec<String> = graph.asset_files().map(|path| path.display().to_string()).collect();
        let implied_geo = graph.implied_geo();

        let mut fields = json!({ "ok": true, "errors": [], "warnings": warnings, "files": files });
        let cost_field =
            |(output, time): &(String, Duration)| json!({ "output": output, "nanoseconds": time.as_nanos() });
        fields["costs"] = costs.iter().map(cost_field).collect();
        if let Some(table) = &implied_geo {
            fields["implied_geo"] = table.as_str().into();
        }
        report::print(common, JobStats::default(), fields, |_| {
            let file_lines: String = files.iter().map(|file| format!("\nreads {file}")).collect();
            let cost_lines: String = costs.iter().map(|(output, time)| cost_line(output, *time)).collect();
            let mut summary = format!("{} is valid{cost_lines}{file_lines}", self.graph.display());
            if let Some(table) = &implied_geo {
                summary +=
                    &format!("\nits origin is the middle of its elevation, as if it said:\n\n{}", table.trim_end());
            }
            summary
        })
    }

    fn load_and_check_exports(&self, common: &Common) -> Outcome<Graph> {
        let graph = common.load_graph(&self.graph)?;
        build::checked_jobs(&graph, &self.graph, Path::new(build::DEFAULT_FOLDER), common)?;
        Ok(graph)
    }
}

/// What an output costs, after a line break.
fn cost_line(output: &str, time: Duration) -> String {
    format!("\n{} costs about {} ns a sample", output.escape_debug(), time.as_nanos())
}
