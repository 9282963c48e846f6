//! A graph's text as cards and wires. It is read from the syntax alone, so a graph with errors has one too.

use super::cards;
use super::formula;
use super::slot::Slot;
use super::source::{KeyPath, Source, SyntaxError, key_path};
use super::spec::Spec;
use landform::{NodeType, ParameterKind};
use std::collections::HashMap;
use std::ops::Range;

/// The most cards that are shown. A larger graph can still be edited as text.
const MAX_CARDS: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CardId {
    Param(String),
    Asset(String),
    Node(String),
    Scatter(String),
    /// It has the seed, and a pin for each of the nodes that jobs read.
    Terrain,
    Surface,
    Extent,
}

impl CardId {
    /// Where it stands in the file. The terrain's card has no table, so nothing stands at its path.
    pub fn path(&self) -> KeyPath {
        match self {
            Self::Param(name) => key_path(&["params", name]),
            Self::Asset(name) => key_path(&["assets", name]),
            Self::Node(name) => key_path(&["nodes", name]),
            Self::Scatter(name) => key_path(&["scatter", name]),
            Self::Terrain => key_path(&["terrain"]),
            Self::Surface => key_path(&["surface"]),
            Self::Extent => key_path(&["extent"]),
        }
    }

    /// What the layout's file calls it.
    pub fn key(&self) -> String {
        self.path().join(".")
    }

    pub fn title(&self) -> &str {
        match self {
            Self::Param(name) | Self::Asset(name) | Self::Node(name) | Self::Scatter(name) => name,
            Self::Terrain => "Terrain",
            Self::Surface => "Surface",
            Self::Extent => "Extent",
        }
    }

    /// The name by which formulas read it, if they can.
    pub fn name(&self) -> Option<&str> {
        matches!(self, Self::Param(_) | Self::Asset(_) | Self::Node(_)).then(|| self.title())
    }

    /// What the library's diagnostics call it.
    pub fn diagnostic_name(&self) -> String {
        self.name().map_or_else(|| format!("[{}]", self.key()), String::from)
    }

    /// Whether the user names it. Only such a card can be renamed or copied.
    pub fn has_own_name(&self) -> bool {
        !matches!(self, Self::Terrain | Self::Surface | Self::Extent)
    }

    /// The id of a card of the same kind, if cards of this kind have names.
    pub fn with_name(&self, name: &str) -> Option<Self> {
        match self {
            Self::Param(_) => Some(Self::Param(name.into())),
            Self::Asset(_) => Some(Self::Asset(name.into())),
            Self::Node(_) => Some(Self::Node(name.into())),
            Self::Scatter(_) => Some(Self::Scatter(name.into())),
            Self::Terrain | Self::Surface | Self::Extent => None,
        }
    }
}

pub struct Card {
    pub id: CardId,
    /// `id.key()`, kept so that no frame has to build it.
    pub key: String,
    /// The name of what a node calls, or an asset's type. It is empty for a node that is not one call.
    pub type_name: String,
    /// The type of a node that is one call, or else of the call that says most about it.
    pub node_type: Option<&'static NodeType>,
    /// All of a node's formula.
    pub formula: Option<Field>,
    pub fields: Vec<Field>,
    pub pins: Vec<Pin>,
    /// Only a curve or a ramp has these.
    pub knots: Option<Knots>,
}

/// The points of a curve, or the stops of a ramp. They are read with the card, so that no frame has to.
pub struct Knots {
    /// Where their list stands.
    pub path: KeyPath,
    /// The first number of each.
    pub inputs: Vec<f64>,
    /// The whole asset, as an inline table.
    pub asset_toml: String,
}

impl Card {
    /// Whether it is a node that is anything but one known call.
    pub fn shows_formula(&self) -> bool {
        self.formula.is_some() && self.type_name.is_empty()
    }

    /// A node's whole formula.
    pub fn formula_text(&self) -> Option<&str> {
        self.formula.as_ref()?.value.as_deref()
    }

    /// Its fields, unless they can only hold plain values.
    pub fn wirable_fields(&self) -> &[Field] {
        if matches!(self.id, CardId::Param(_) | CardId::Asset(_)) { &[] } else { &self.fields }
    }

    /// The indices of the cards that it reads, with repeats.
    pub fn sources(&self) -> impl Iterator<Item = usize> {
        self.pins.iter().flat_map(|pin| pin.sources.iter().copied())
    }
}

#[derive(Clone)]
pub struct Field {
    pub slot: Slot,
    pub spec: Spec,
    /// Its formula, unless it is left to its default.
    pub value: Option<String>,
}

impl Field {
    /// Whether its formula may name another card. The seed must be a plain number, and a word a plain word.
    pub fn takes_wire(&self) -> bool {
        let is_seed = self.slot == Slot::Value(key_path(&["seed"]));
        let is_word = self.spec.is_setting && (self.spec.is_quoted() || self.spec.kind == ParameterKind::Flag);
        !is_seed && !is_word
    }

    pub fn value_or_default(&self) -> Option<&str> {
        self.value.as_deref().or(self.spec.default)
    }

    /// Its formula or its default, or else an empty text.
    pub fn text(&self) -> &str {
        self.value_or_default().unwrap_or_default()
    }

    /// That text with one part replaced.
    pub fn text_with(&self, span: Range<usize>, replacement: &str) -> String {
        let mut text = self.text().to_owned();
        text.replace_range(span, replacement);
        text
    }
}

pub struct Pin {
    pub target: PinTarget,
    /// The indices of the cards whose wires end here.
    pub sources: Vec<usize>,
}

/// What a wire that ends at a pin stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum PinTarget {
    /// The names in one of the card's fields, by its index.
    Field(usize),
    /// All uses of one name in the card's formula.
    Name(String),
    /// Nothing yet. A wire that is dropped here is added to the card's formula.
    Sum,
}

pub struct Outline {
    pub source: Source,
    pub cards: Vec<Card>,
    indices_by_name: HashMap<String, usize>,
}

impl Outline {
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        Self::read(Source::parse(text.into())?)
    }

    pub fn read(source: Source) -> Result<Self, SyntaxError> {
        let ids = cards::ids(&source);
        if ids.len() > MAX_CARDS {
            return Err(SyntaxError {
                offset: 0,
                message: "this graph is past the editor's limit of 2,000 cards".into(),
            });
        }
        let named = ids.iter().enumerate().filter_map(|(index, id)| Some((id.name()?.into(), index)));
        let mut outline = Self { indices_by_name: named.collect(), cards: Vec::new(), source };
        for id in ids {
            let mut card = cards::read(&outline.source, id);
            card.pins = outline.pins_of(&card);
            outline.cards.push(card);
        }
        Ok(outline)
    }

    pub fn index_of(&self, id: &CardId) -> Option<usize> {
        self.cards.iter().position(|card| card.id == *id)
    }

    pub fn card(&self, id: &CardId) -> Option<&Card> {
        self.cards.iter().find(|card| card.id == *id)
    }

    /// The param, asset or node with a name.
    pub fn named(&self, name: &str) -> Option<&Card> {
        self.indices_by_name.get(name).map(|&index| &self.cards[index])
    }

    /// For each card, whether it is the one at `start` or is read by that, directly or not.
    pub fn upstream_of(&self, start: usize) -> Vec<bool> {
        reachable(self.cards.len(), vec![start], |index| self.cards[index].sources().collect())
    }

    /// For each card, whether it is one of `starts` or reads one, directly or not.
    pub fn downstream_of(&self, starts: Vec<usize>) -> Vec<bool> {
        let readers = self.readers();
        reachable(self.cards.len(), starts, |index| readers[index].clone())
    }

    /// For each card, the indices of those that read it, with repeats.
    pub fn readers(&self) -> Vec<Vec<usize>> {
        let mut readers = vec![Vec::new(); self.cards.len()];
        for (index, card) in self.cards.iter().enumerate() {
            for source in card.sources() {
                readers[source].push(index);
            }
        }
        readers
    }

    /// The cards that a formula names, each once.
    fn cards_read_by<'a>(&self, text: &'a str) -> Vec<(&'a str, usize)> {
        let mut found = Vec::new();
        for (name, _) in formula::names(text) {
            if let Some(&index) = self.indices_by_name.get(name).filter(|&&index| !found.contains(&(name, index))) {
                found.push((name, index));
            }
        }
        found
    }

    fn pins_of(&self, card: &Card) -> Vec<Pin> {
        let mut pins = Vec::new();
        if let Some(text) = card.formula_text().filter(|_| card.shows_formula()) {
            for (name, index) in self.cards_read_by(text) {
                pins.push(Pin { target: PinTarget::Name(name.into()), sources: vec![index] });
            }
            pins.push(Pin { target: PinTarget::Sum, sources: Vec::new() });
        }

        // A setting that is left to its default would only take up room.
        for (index, field) in card.wirable_fields().iter().enumerate() {
            if field.takes_wire() && (field.value.is_some() || !field.spec.is_setting) {
                let read = self.cards_read_by(field.value.as_deref().unwrap_or_default());
                let sources = read.into_iter().map(|(_, index)| index).collect();
                pins.push(Pin { target: PinTarget::Field(index), sources });
            }
        }
        pins
    }
}

fn reachable(count: usize, mut pending: Vec<usize>, neighbours: impl Fn(usize) -> Vec<usize>) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            pending.extend(neighbours(index));
        }
    }
    is_reached
}
