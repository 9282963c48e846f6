use crate::common::{Common, Work};
use crate::console::{Failure, Outcome};
use crate::values;
use landform::{Backend, glam::DVec3};
use serde_json::json;
use std::path::PathBuf;

/// Prints nodes' values at points, a line for each point
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("where").required(true), after_help = "Examples:
  landform sample island.toml --at 0,10,0 --at -5,10,0
  landform sample island.toml --points points.csv --node height --node snow")]
pub struct Command {
    /// A TOML or JSON graph
    graph: PathBuf,
    /// A point
    #[arg(long, group = "where", value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = values::point)]
    at: Vec<DVec3>,
    /// A file with `x y z` or `x,y,z` on each line
    #[arg(long, group = "where", value_name = "FILE")]
    points: Option<PathBuf>,
    /// A node to print [default: those of the type visualize, or else density]
    #[arg(long, value_name = "NAME")]
    node: Vec<String>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let points = self.points.as_deref().map_or(Ok(self.at), crate::points::read).map_err(Failure::BadInput)?;
        let generator = common.generator(&self.graph)?;
        let choices =
            [self.node.iter().map(String::as_str).collect(), generator.graph().visualized().collect(), vec!["density"]];
        let nodes: Vec<&str> = choices.into_iter().find(|nodes| !nodes.is_empty()).unwrap_or_default();
        let values = generator.sample(&nodes, &points)?;
        let rows: Vec<&[f64]> = values.chunks(values.len() / points.len()).collect();
        let digits = |value: &f64| {
            if generator.backend() == Backend::Reference {
                format!("{value:?}")
            } else {
                format!("{:?}", *value as f32)
            }
        };
        let fields = common.json.then(|| json!({ "nodes": nodes, "values": rows }));
        common.report(Work::of(&generator, Default::default()), fields, |_| {
            rows.iter().map(|row| row.iter().map(digits).collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("\n")
        })
    }
}
