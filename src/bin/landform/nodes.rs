//! `landform nodes`: prints the node catalog, or one entry of it.

use crate::common::Common;
use crate::console::Outcome;
use crate::report::{self, JobStats};
use landform::NodeType;
use serde_json::{Value, json};

/// Lists the kinds of node, or explains one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform nodes\n  landform nodes fbm")]
pub struct Command {
    /// The kind to explain
    name: Option<String>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let nodes = match &self.name {
            Some(name) => std::slice::from_ref(NodeType::named(name)?),
            None => NodeType::all(),
        };
        let entries: Vec<Value> = nodes.iter().map(json_entry).collect();
        report::print(common, JobStats::default(), json!({ "nodes": entries }), |_| match nodes {
            [node] => node.to_string(),
            _ => list_by_family(nodes),
        })
    }
}

fn json_entry(node: &NodeType) -> Value {
    json!({
        "name": node.name(),
        "family": node.family(),
        "signature": node.signature(),
        "summary": node.summary(),
        "example": node.example(),
    })
}

/// The nodes' signatures, under a heading for each family. The catalog keeps a family's nodes together.
fn list_by_family(nodes: &[NodeType]) -> String {
    let mut text = String::new();
    for family in nodes.chunk_by(|a, b| a.family() == b.family()) {
        text += family[0].family();
        for node in family {
            text += &format!("\n  {}", node.signature());
        }
        text += "\n\n";
    }
    text + "`landform nodes NAME` explains one."
}
