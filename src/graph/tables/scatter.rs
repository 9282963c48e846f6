//! The `[scatter.NAME]` tables, each of which describes a *layer* of objects such as trees.

use crate::assets::{Model, Shared};
use crate::error::suggest;
use crate::graph::assets::AssetReader;
use crate::graph::document::{Entry, Item};
use crate::graph::key::ParsedKey;
use crate::graph::order::{describe_cycle, topological_sort};
use crate::graph::reader::NodeReader;
use crate::graph::source::{Problem, Problems};

/// The most layers in a graph.
const MAX_SCATTER_LAYERS: usize = 64;

pub struct ScatterKeys {
    pub name: String,
    pub spacing: ParsedKey,
    pub chance: Option<ParsedKey>,
    pub steepest: Option<ParsedKey>,
    pub scale: Option<ParsedKey>,
    pub align: Option<ParsedKey>,
    /// The index of each layer to avoid, and the distance to keep.
    pub avoid: Vec<(usize, ParsedKey)>,
    pub model: Shared<Model>,
}

/// Reads every layer. If any has a problem there are none, since they refer to each other by index.
pub fn read_scatter_layers(
    entries: &[Entry],
    reader: &NodeReader,
    assets: &mut AssetReader,
    problems: &mut Problems,
) -> Vec<ScatterKeys> {
    if let Some(extra) = entries.get(MAX_SCATTER_LAYERS) {
        let message = format!("this is past the limit of {MAX_SCATTER_LAYERS} scatter layers");
        problems.report(Problem::new(extra.key_offset, message));
        return Vec::new();
    }
    let mut layers = Vec::new();
    for entry in entries {
        let layer = ScatterKeys::read(entry, entries, reader, assets);
        layers.extend(problems.ok_or_report(layer.map_err(|problem| problem.within(&table_name(&entry.key)))));
    }
    if layers.len() < entries.len() {
        return Vec::new();
    }

    let avoided_by = |layer: &ScatterKeys| layer.avoid.iter().map(|&(other, _)| other).collect();
    if let Some(cycle) = topological_sort(&layers.iter().map(avoided_by).collect::<Vec<_>>()).cycle {
        let path = describe_cycle(&cycle, |index| &layers[index].name);
        let message = format!("these layers `avoid` each other in a cycle: {path}; it is enough that one gives way");
        problems.report(Problem::new(entries[cycle[0]].key_offset, message).within(&layers[cycle[0]].table_name()));
    }
    layers
}

impl ScatterKeys {
    fn read(entry: &Entry, all: &[Entry], reader: &NodeReader, assets: &mut AssetReader) -> Result<Self, Problem> {
        let table = &entry.item;
        if table.entries().is_err() {
            return Err(table.expected("a table for a layer, as [scatter.trees]"));
        }
        table.allow_only_keys(&["spacing", "chance", "steepest", "scale", "align", "avoid", "model"])?;

        let mut avoid = Vec::new();
        for Entry { key, key_offset, item } in table.optional("avoid", Item::entries)?.unwrap_or_default() {
            let Some(other) = all.iter().position(|layer| layer.key == *key) else {
                let hint = suggest(key, all.iter().map(|layer| layer.key.as_str()));
                let message = format!("there is no scatter layer `{}` to `avoid`{hint}", key.escape_debug());
                return Err(Problem::new(*key_offset, message));
            };
            avoid.push((other, ParsedKey::read("avoid", item, reader)?));
        }
        let model = table.optional("model", |item| assets.read_model(item))?;

        Ok(Self {
            name: entry.key.clone(),
            spacing: ParsedKey::required(table, "spacing", reader)?,
            chance: ParsedKey::optional(table, "chance", reader)?,
            steepest: ParsedKey::optional(table, "steepest", reader)?,
            scale: ParsedKey::optional(table, "scale", reader)?,
            align: ParsedKey::optional(table, "align", reader)?,
            avoid,
            model: Shared::new(model.unwrap_or_else(Model::marker)),
        })
    }

    /// What diagnostics call the layer's table.
    pub fn table_name(&self) -> String {
        table_name(&self.name)
    }

    /// All the keys that hold expressions.
    pub fn all(&self) -> impl Iterator<Item = &ParsedKey> {
        let optional = [&self.chance, &self.steepest, &self.scale, &self.align].into_iter().flatten();
        optional.chain([&self.spacing]).chain(self.avoid.iter().map(|(_, distance)| distance))
    }
}

fn table_name(layer: &str) -> String {
    format!("[scatter.{layer}]")
}
