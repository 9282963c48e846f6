use crate::common::{Common, Work};
use crate::console::{Failure, Outcome};
use crate::values;
use landform::{Backend, glam::DVec3};
use serde_json::json;
use std::path::{Path, PathBuf};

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
        let points = self.points.as_deref().map_or(Ok(self.at), read_points).map_err(Failure::BadInput)?;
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

/// Passes over blank lines, `#` comments, and a spreadsheet's `x,y,z` heading.
fn read_points(path: &Path) -> Result<Vec<DVec3>, String> {
    let name = path.display();
    let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {name}: {error}"))?;
    let lines = text.trim_start_matches('\u{feff}').lines().map(|line| line.split('#').next().unwrap_or_default());
    let mut lines = lines.zip(1..).filter(|(line, _)| !line.trim_matches([' ', '\t', ',']).is_empty()).peekable();
    lines.next_if(|(line, _)| line.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).eq("xyz".chars()));
    let point = |(line, number)| {
        values::point(line).map_err(|why| format!("{name}:{number}: {why}; write a point as `x y z` or `x,y,z`"))
    };
    let points: Vec<DVec3> = lines.map(point).collect::<Result<_, _>>()?;
    if points.is_empty() { Err(format!("{name} holds no point")) } else { Ok(points) }
}
