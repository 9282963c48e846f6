//! Finds the nodes, params and supplied images that make no difference, which is most often the sign of a slip.

use super::definition::Definition;
use super::document::Entry;
use super::key::ParsedKey;
use super::source::Problem;
use super::tables::{SavedExport, ScatterKeys};
use super::token::TokenKind;
use crate::error::most_similar;
use rustc_hash::FxHashSet;

const OUTPUTS: [&str; 3] = ["density", "height", "material"];

impl Definition {
    /// A warning for each node that nothing reads: no output, `visualize` node, surface, scatter layer or export.
    pub fn unused_node_warnings(&self) -> Vec<Problem> {
        let outputs = OUTPUTS.iter().filter_map(|name| self.body.find(name));
        let mut shown: Vec<usize> = outputs.chain(self.visualized_nodes()).collect();
        for key in self.keys_on_the_ground() {
            shown.extend(self.body.nodes_read_by(&key.content));
        }
        for (flag, values) in self.exports.iter().flat_map(SavedExport::flags) {
            if matches!(flag, "node" | "weights") {
                let names = values.iter().flat_map(|value| value.split(','));
                shown.extend(names.filter_map(|name| self.body.find(name.trim())));
            }
        }

        let mut warnings = Vec::new();
        for (node, is_used) in self.body.nodes.iter().zip(self.body.reachable_from(&shown)) {
            if !is_used {
                let message = "this node is unused: no output reads it, so only `--node` can show it";
                let hint = self.hint_for_unused(&node.name);
                warnings.push(Problem::new(node.offset, format!("{message}{hint}")).within(&node.name));
            }
        }
        warnings
    }

    /// The end of the warning for an unused node, if it may have been meant as an output.
    fn hint_for_unused(&self, name: &str) -> String {
        let is_missing = |output: &&str| self.body.find(output).is_none();
        let missing: Vec<&str> = OUTPUTS.into_iter().filter(is_missing).collect();
        match most_similar(name, &missing) {
            Some(output) => format!("; did you mean `{output}`?"),
            None if ["density", "height"].iter().all(is_missing) => {
                "; to make terrain, name a node `height` or `density`".into()
            }
            None => String::new(),
        }
    }

    /// A warning for each param that no formula names.
    pub fn unused_param_warnings(&self) -> Vec<Problem> {
        let mut named = self.names_in_formulas();
        // A param of this name is the graph's water, if it has no other.
        named.insert("sea_level");
        let unused = self.params.iter().filter(|param| !named.contains(param.name.as_str()));
        let message = "this param is unused: no formula names it, so setting it changes nothing";
        unused.map(|param| Problem::new(param.offset, message).within(&param.name)).collect()
    }

    /// A warning for each supplied image that no formula names. `supplied` are their entries in `[assets]`.
    pub fn unused_image_warnings(&self, supplied: &[&Entry]) -> Vec<Problem> {
        if supplied.is_empty() {
            return Vec::new();
        }
        let named = self.names_in_formulas();
        let unused = supplied.iter().filter(|entry| !named.contains(entry.key.as_str()));
        let message = "this image was supplied, but no formula names it; check the name that it was given";
        unused.map(|entry| Problem::new(entry.key_offset, message).within(&entry.key)).collect()
    }

    /// Every name that stands in a node, a function or a table's key.
    fn names_in_formulas(&self) -> FxHashSet<&str> {
        let bodies = self.functions.iter().map(|function| &function.body).chain([&self.body]);
        let nodes = bodies.flat_map(|body| &body.nodes).map(|node| &node.tokens);
        let function_outputs = self.functions.iter().map(|function| &function.output);
        let extent_keys = self.extent.iter().flat_map(|keys| [&keys.min, &keys.max].into_iter().chain(&keys.cell));
        let keys = extent_keys.chain(self.keys_on_the_ground()).map(|key| &key.content);

        let mut named = FxHashSet::default();
        for token in nodes.chain(function_outputs).chain(keys).flatten() {
            if let TokenKind::Name(name) = &token.kind {
                named.insert(name.as_ref());
            }
        }
        named
    }

    /// The keys of the surface and of the scatter layers.
    fn keys_on_the_ground(&self) -> impl Iterator<Item = &ParsedKey> {
        self.surface.all().chain(self.scatter.iter().flat_map(ScatterKeys::all))
    }
}
