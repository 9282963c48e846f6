//! One text of a graph together with its generator, and the variants of it that the editor shows.
//!
//! A variant is made by editing a copy of the text. So the library needs to know nothing of drafts or of painting.

use super::scale::Scale;
use crate::edit::document::{CardId, Outline, Source, as_toml, child, hex_text, key_path, number_text};
use landform::{Generator, Loader};
use std::path::PathBuf;

/// The cells along the longer side of a draft's extent.
const DRAFT_CELLS: f64 = 256.0;
/// The stops of the ramp that paints a node on the terrain.
const PAINT_STOPS: u32 = 16;

#[derive(Clone)]
pub struct Version {
    pub source: Source,
    /// It works on the CPU, so that no new text waits for a shader.
    pub generator: Generator,
    pub path: PathBuf,
    pub loader: Loader,
}

/// A node that colours the terrain, in place of its surface.
#[derive(Clone, PartialEq)]
pub struct Paint {
    pub node: String,
    pub scale: Scale,
}

impl Version {
    /// A version with another text. It shares this one's assets, and so its erosion wherever that is the same.
    fn with_source(&self, source: Source) -> Option<Self> {
        let loader = self.loader.clone().reuse_assets(self.generator.graph());
        let mut generator = self.generator.clone();
        generator.set_graph(&loader.parse_as_file(&self.path, source.text()).ok()?);
        Some(Self { source, generator, ..self.clone() })
    }

    /// The same with fewer samples in its extent, if it has many.
    pub fn coarse(&self) -> Option<Self> {
        let extent = self.generator.graph().extent()?;
        let cell = (extent.max - extent.min).max_element() / DRAFT_CELLS;
        if cell <= extent.cell {
            return None;
        }
        let source = self.source.with_value(&key_path(&["extent", "cell"]), &number_text(cell)).ok()?;
        self.with_source(source)
    }

    pub fn painted(&self, paint: &Paint) -> Option<Self> {
        let mut source = self.source.clone();
        let mut color = paint.node.clone();
        if let Some([low, high]) = paint.scale.ends() {
            let stop = |index: u32| {
                let value = low + (high - low) * f64::from(index) / f64::from(PAINT_STOPS);
                let [red, green, blue, _] = paint.scale.color(&[value]).to_array();
                format!("[{}, '{}']", number_text(value), hex_text([red, green, blue]))
            };
            let stops: Vec<String> = (0..=PAINT_STOPS).map(stop).collect();
            let ramp = source.free_name("legend");
            let table = format!("{{ type = 'ramp', stops = [{}] }}", stops.join(", "));
            source = source.with_value(&key_path(&["assets", &ramp]), &table).ok()?;
            color = format!("ramp({ramp}, {color})");
        }
        self.with_source(source.with_formula(&key_path(&["surface", "color"]), &color).ok()?)
    }

    /// All that the 3D view is made from, as text. It leaves out comments, and the nodes that the view does not read.
    pub fn visible_text(&self) -> String {
        let Ok(outline) = Outline::read(self.source.clone()) else { return self.source.text().into() };
        let mut paths = Vec::new();
        for table in self.source.keys(&[]) {
            if !["nodes", "scatter", "exports"].contains(&table.as_str()) {
                paths.push(vec![table]);
            }
        }

        let upstream_of = |id| outline.index_of(&id).map(|index| outline.upstream_of(index));
        let upstreams: Vec<_> = [CardId::Terrain, CardId::Surface].into_iter().filter_map(upstream_of).collect();
        for (index, card) in outline.cards.iter().enumerate() {
            let is_read = upstreams.iter().any(|is_upstream| is_upstream[index]);
            if is_read && matches!(card.id, CardId::Node(_)) {
                paths.push(card.id.path());
            }
        }

        let mut text = String::new();
        for path in paths {
            if let Some(item) = self.source.get(&path) {
                text += &format!("{path:?} = {}\n", self.source.inline_toml(item));
            }
        }
        text
    }

    /// The same with a node for the surface's colour and for each scatter layer's chance, so that they can be sampled.
    ///
    /// Each has the name that diagnostics give to its table. If the result does not load, it has none of them.
    pub fn with_nodes_for_tables(&self) -> Self {
        let layers = self.generator.graph().scatter_layers().map(|layer| (CardId::Scatter(layer.into()), "chance"));
        let mut nodes = Vec::new();
        for (id, key) in layers.chain([(CardId::Surface, "color")]) {
            let formula = match self.source.formula(&child(&id.path(), key)) {
                Some(hex) if hex.starts_with('#') => format!("color('{hex}')"),
                Some(formula) => formula,
                None => continue,
            };
            nodes.push((key_path(&["nodes", &id.diagnostic_name()]), as_toml(&formula)));
        }
        if nodes.is_empty() {
            return self.clone();
        }
        let source = self.source.with_new_values(&nodes).ok();
        source.and_then(|source| self.with_source(source)).unwrap_or_else(|| self.clone())
    }
}
