//! A *body*: the named nodes of a graph or of one function, parsed and sorted into an order for lowering.

use super::document::Entry;
use super::order::{describe_cycle, topological_sort};
use super::reader::NodeReader;
use super::source::{Problem, Problems};
use super::token::{Token, TokenKind};
use rustc_hash::FxHashMap;

pub struct Node {
    pub name: String,
    /// Where its name stands in the graph's text.
    pub offset: usize,
    /// Its expression in postfix order. It is empty if the node could not be parsed.
    pub tokens: Vec<Token>,
}

pub struct Body {
    /// The nodes in the file's order.
    pub nodes: Vec<Node>,
    /// The indices of the nodes, each after those of the nodes that it reads.
    pub order: Vec<usize>,
    indices_by_name: FxHashMap<String, usize>,
}

impl Body {
    /// Reads a table of nodes. It reports each node that cannot be parsed, and the first cycle.
    pub fn read(entries: &[Entry], reader: &NodeReader, problems: &mut Problems) -> Self {
        let mut nodes = Vec::with_capacity(entries.len());
        for entry in entries {
            let tokens = reader.read(&entry.item).map_err(|problem| problem.within(&entry.key));
            let tokens = problems.ok_or_report(tokens).unwrap_or_default();
            nodes.push(Node { name: entry.key.clone(), offset: entry.key_offset, tokens });
        }
        let indices_by_name = nodes.iter().enumerate().map(|(index, node)| (node.name.clone(), index)).collect();
        let mut body = Self { nodes, order: Vec::new(), indices_by_name };

        let dependencies: Vec<Vec<usize>> =
            body.nodes.iter().map(|node| body.nodes_read_by(&node.tokens).collect()).collect();
        let sorted = topological_sort(&dependencies);
        if let Some(cycle) = sorted.cycle {
            let path = describe_cycle(&cycle, |index| &body.nodes[index].name);
            let first = &body.nodes[cycle[0]];
            let message = format!("these nodes form a cycle: {path}; break it");
            problems.report(Problem::new(first.offset, message).within(&first.name));
        }
        body.order = sorted.order;
        body
    }

    /// The index of the node with exactly this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.indices_by_name.get(name).copied()
    }

    /// For each node, whether it is one of `starts` or is read by one, directly or not.
    pub fn reachable_from(&self, starts: &[usize]) -> Vec<bool> {
        let mut is_reachable = vec![false; self.nodes.len()];
        for &start in starts {
            is_reachable[start] = true;
        }
        // In reverse order a node comes after all its readers, so one pass is enough.
        for &index in self.order.iter().rev() {
            if is_reachable[index] {
                for dependency in self.nodes_read_by(&self.nodes[index].tokens) {
                    is_reachable[dependency] = true;
                }
            }
        }
        is_reachable
    }

    /// The indices of this body's nodes that an expression names.
    pub fn nodes_read_by(&self, tokens: &[Token]) -> impl Iterator<Item = usize> {
        tokens.iter().filter_map(|token| match &token.kind {
            TokenKind::Name(name) => self.find(name),
            _ => None,
        })
    }
}
