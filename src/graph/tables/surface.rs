//! The `[surface]` table: the ground's colour, layers and material, and the water.

use crate::constants::MAX_LAYERS;
use crate::error::suggest;
use crate::graph::body::Body;
use crate::graph::document::{Data, Item};
use crate::graph::key::ParsedKey;
use crate::graph::reader::NodeReader;
use crate::graph::source::Problem;
use crate::graph::token::{Token, TokenKind};

#[derive(Default)]
pub struct SurfaceKeys {
    pub color: Option<ParsedKey>,
    /// A key for each layer, which is named after its node and reads only that.
    pub layers: Vec<ParsedKey>,
    pub material: Option<ParsedKey>,
    pub water: Option<ParsedKey>,
    pub water_radius: Option<ParsedKey>,
}

impl SurfaceKeys {
    /// What diagnostics call the table. The brackets tell it from a node of that name.
    pub const TABLE_NAME: &str = "[surface]";

    pub fn read(table: &Item, reader: &NodeReader, body: &Body) -> Result<Self, Problem> {
        table.allow_only_keys(&["color", "layers", "material", "water", "water_radius"])?;
        if let Some(radius) = table.get("water_radius")
            && table.get("water").is_some()
        {
            return Err(radius.problem("`water_radius` takes the place of `water`; remove one of them"));
        }
        Ok(Self {
            color: table.optional("color", |item| read_color_key(item, reader))?,
            layers: table.optional("layers", |list| read_layers(list, body))?.unwrap_or_default(),
            material: ParsedKey::optional(table, "material", reader)?,
            water: ParsedKey::optional(table, "water", reader)?,
            water_radius: ParsedKey::optional(table, "water_radius", reader)?,
        })
    }

    /// All the keys that the table has.
    pub fn all(&self) -> impl Iterator<Item = &ParsedKey> {
        [&self.color, &self.material, &self.water, &self.water_radius].into_iter().flatten().chain(&self.layers)
    }
}

/// Reads an expression, or a bare `#rrggbb` as ramps and materials take it.
fn read_color_key(item: &Item, reader: &NodeReader) -> Result<ParsedKey, Problem> {
    if !matches!(&item.data, Data::Text(text) if text.trim_start().starts_with('#')) {
        return ParsedKey::read("color", item, reader);
    }
    let components = super::read_color(item)?.map(TokenKind::Number);
    let kinds = components.into_iter().chain([TokenKind::Vector { size: 3 }]);
    let content = kinds.map(|kind| Token { offset: item.offset, kind }).collect();
    Ok(ParsedKey { name: "color".into(), offset: item.offset, content })
}

fn read_layers(list: &Item, body: &Body) -> Result<Vec<ParsedKey>, Problem> {
    let items = list.list()?;
    if !(1..=MAX_LAYERS).contains(&items.len()) {
        return Err(list.expected(&format!("`layers` to name from 1 node to the limit of {MAX_LAYERS}")));
    }
    let mut layers: Vec<ParsedKey> = Vec::new();
    for item in items {
        let name = item.text()?;
        let shown = name.escape_debug();
        if body.find(name).is_none() {
            let hint = suggest(name, body.nodes.iter().map(|node| node.name.as_str()));
            return Err(item.problem(format!("`layers` takes the names of nodes, and there is no `{shown}`{hint}")));
        }
        if layers.iter().any(|earlier| earlier.name == name) {
            return Err(item.problem(format!("`layers` names `{shown}` twice; remove one")));
        }
        let token = Token { offset: item.offset, kind: TokenKind::Name(name.into()) };
        layers.push(ParsedKey { name: name.into(), offset: item.offset, content: vec![token] });
    }
    Ok(layers)
}
