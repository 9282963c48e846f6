use crate::common::{Common, Work};
use crate::console::Outcome;
use landform::NodeType;
use serde_json::json;

/// Lists the kinds of node, or explains one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  landform nodes\n  landform nodes fbm")]
pub struct Command {
    /// The kind to explain
    name: Option<String>,
}

impl Command {
    pub fn run(self, common: &Common) -> Outcome {
        let nodes =
            self.name.as_deref().map(NodeType::named).transpose()?.map_or(NodeType::all(), std::slice::from_ref);
        let entry = |node: &NodeType| {
            let (name, family, signature) = (node.name(), node.family(), node.signature());
            json!({ "name": name, "family": family, "signature": signature, "summary": node.summary(), "example": node.example() })
        };
        common.report(Work::default(), json!({ "nodes": nodes.iter().map(entry).collect::<Vec<_>>() }), |_| {
            if let [only] = nodes {
                return only.to_string();
            }
            let family = |nodes: &[NodeType]| {
                nodes.iter().fold(nodes[0].family().to_owned(), |list, node| list + "\n  " + &node.signature()) + "\n\n"
            };
            nodes.chunk_by(|a, b| a.family() == b.family()).map(family).collect::<String>()
                + "`landform nodes NAME` explains one."
        })
    }
}
