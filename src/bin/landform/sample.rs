//! `landform sample`: evaluates nodes at points.

use crate::common::{Common, Source};
use crate::console::{Failure, Outcome};
use crate::report::{self, JobStats};
use crate::{points, values};
use landform::glam::DVec3;
use landform::{Backend, Graph, World};
use serde::Serialize;
use std::path::PathBuf;
use std::time::Duration;

/// Prints nodes' values at points, a line for each point
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "Examples:
  landform sample island.toml --at 0,10,0 --at -5,10,0
  landform sample island.toml --points points.csv --node height --node snow")]
pub struct Command {
    /// A TOML or JSON graph, or a world
    #[arg(value_name = "GRAPH|WORLD")]
    source: PathBuf,
    /// A point
    #[arg(long, group = "where", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    at: Vec<DVec3>,
    /// A file with `x y z` or `x,y,z` on each line, or - for standard input
    #[arg(long, group = "where", value_name = "FILE")]
    points: Option<PathBuf>,
    /// A node to print [default: those of the type visualize, or else density]
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
}

/// The results, as `--json` prints them.
#[derive(Serialize)]
struct Samples<'a> {
    nodes: Vec<&'a str>,
    /// A row for each point, which holds the components of each node in order.
    values: Vec<&'a [f64]>,
    backend_reason: String,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let points = match &self.points {
            Some(path) => points::read(path).map_err(Failure::BadInput)?,
            None => self.at,
        };
        let estimate = |graph: &Graph, _: Option<&World>| {
            Ok(graph.estimate_sampling(&nodes_to_print(&self.node, graph), points.len())?)
        };
        let Source { generator, world, choice } = common.open_graph_or_world(&self.source, estimate)?;
        let nodes = nodes_to_print(&self.node, generator.graph());
        let values = match &world {
            Some(world) => world.sample(&nodes, &points)?,
            None => generator.sample(&nodes, &points)?,
        };
        let row_length = values.len() / points.len();
        let samples =
            Samples { nodes, values: values.chunks(row_length).collect(), backend_reason: choice.reason(&generator) };

        let stats = JobStats::collect(&generator, Duration::ZERO);
        let backend = stats.backend;
        report::print(common, stats, &samples, |_| {
            let lines: Vec<String> = samples.values.iter().map(|row| format_row(row, backend)).collect();
            lines.join("\n")
        })
    }
}

fn nodes_to_print<'a>(requested: &'a [String], graph: &'a Graph) -> Vec<&'a str> {
    if !requested.is_empty() {
        return requested.iter().map(String::as_str).collect();
    }
    let visualized: Vec<&str> = graph.visualized().collect();
    if visualized.is_empty() { vec!["density"] } else { visualized }
}

/// One point's values, with the digits that the back end computed: those of f64 for the reference, and else of f32.
fn format_row(row: &[f64], backend: Backend) -> String {
    let format_value = |&value: &f64| match backend {
        Backend::Reference => format!("{value:?}"),
        _ => format!("{:?}", value as f32),
    };
    let words: Vec<String> = row.iter().map(format_value).collect();
    words.join(" ")
}
