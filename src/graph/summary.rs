//! What an editor shows of each node: its type, whether it varies with height, and what it costs.

use super::Graph;
use super::cost::{ESTIMATE_CORES, cost_of_passes};
use std::time::Duration;

/// What is known of a node without evaluating it. Its times come from a fixed table, and are good to a factor of two.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NodeSummary {
    /// The node's name.
    pub name: String,
    /// 1 for a float, and from 2 to 4 for a vector.
    pub components: usize,
    /// Whether its value changes with y.
    pub depends_on_y: bool,
    /// The nanoseconds that one core takes for a sample, without the nodes that it reads. Work that several nodes
    /// repeat is done once, and counts for the first.
    pub nanoseconds: f64,
    /// How long two cores take, once, for its calls of `erode` and the like. Those that take next to no time count as
    /// 0.
    pub map_time: Duration,
}

impl Graph {
    /// A summary of each node, in the file's order.
    pub fn node_summaries(&self) -> Vec<NodeSummary> {
        let program = self.program();
        let costs = program.cost_of_each_node(&self.lowered.nodes.concat());
        let mut summaries = Vec::new();
        for ((name, steps), nanoseconds) in self.nodes().zip(&self.lowered.nodes).zip(costs) {
            summaries.push(NodeSummary {
                name: name.into(),
                components: steps.len(),
                depends_on_y: steps.iter().any(|&step| self.depends_on_y(step)),
                nanoseconds,
                map_time: Duration::ZERO,
            });
        }

        let samples = self.extent().map_or(0, |extent| extent.grid().pixels()) as f64;
        for map in &program.maps {
            // A map node may also stand in a table such as `[surface]`.
            if let Some(summary) = summaries.get_mut(map.node as usize) {
                summary.map_time += Duration::from_nanos((samples * cost_of_passes(&map.kind) / ESTIMATE_CORES) as u64);
            }
        }
        summaries
    }
}
