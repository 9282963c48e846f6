//! The edits that connect, disconnect and delete cards.
//!
//! Only cycles are refused here. Whether the types match is for the library to say, once it has loaded the result.

use super::naming::is_output;
use super::outline::{Card, CardId, Field, Outline, PinTarget};
use super::slot::Slot;
use super::source::{KeyPath, Splice, key_path, spliced};
use super::strings::quoted;
use super::{Change, Edit, formula};
use landform::ParameterKind;

/// Noise is from -1 to 1, and would look flat as a height. So a wire between the two multiplies it by this.
const METRES_PER_NOISE: u32 = 100;

impl Card {
    /// The pin that a wire from `source` most likely means.
    pub fn main_pin(&self, source: &Card) -> Option<PinTarget> {
        if self.shows_formula() {
            return Some(PinTarget::Sum);
        }
        let position = |suits: &dyn Fn(&Field) -> bool| self.fields.iter().position(suits).map(PinTarget::Field);
        if matches!(source.id, CardId::Asset(_)) {
            return position(&|field| matches!(field.spec.kind, ParameterKind::Asset(_)));
        }
        position(&|field| field.spec.name == "value").or(position(&|field| !field.spec.is_setting))
    }
}

impl Outline {
    /// Wires one card into a pin of another, in place of what was there.
    pub fn connect(&self, from: &CardId, to: &CardId, pin: &PinTarget) -> Edit {
        let name = self.usable_name(from)?;
        let is_height = self.field_at(to, pin).is_some_and(|field| field.spec.name == "height");
        let is_noise =
            |card: &Card| !card.shows_formula() && card.node_type.is_some_and(|node| node.family() == "Noise");
        let adds_to_height = *pin == PinTarget::Sum && to.name() == Some("height");
        if (is_height || adds_to_height) && self.card(from).is_some_and(is_noise) {
            return self.feed(from, &format!("{METRES_PER_NOISE} * {name}"), to, pin);
        }
        self.feed(from, name, to, pin)
    }

    pub fn connect_to_main_pin(&self, from: &CardId, to: &CardId) -> Edit {
        self.connect(from, to, &self.main_pin(from, to)?)
    }

    fn main_pin(&self, from: &CardId, to: &CardId) -> Edit<PinTarget> {
        let pin = self.existing(to)?.main_pin(self.existing(from)?);
        pin.ok_or_else(|| format!("`{}` has no pin for that wire.", to.title()))
    }

    /// Puts a card between the two ends of a wire.
    pub fn insert(&self, inserted: &CardId, from: &CardId, to: &CardId, pin: &PinTarget) -> Edit {
        let input = self.main_pin(from, inserted)?;
        // A field's whole formula moves, so that `100 * noise` is still scaled first.
        let whole_value =
            self.field_at(to, pin).filter(|field| field.slot != Slot::Layers).and_then(|field| field.value.as_deref());
        let fed = self.feed(from, whole_value.unwrap_or(self.usable_name(from)?), inserted, &input)?;

        let fed = Self::read(fed.source).map_err(|error| error.message)?;
        let replaced = match self.field_at(to, pin) {
            Some(Field { slot: Slot::Layers, .. }) => &PinTarget::Name(from.title().into()),
            _ => pin,
        };
        fed.feed(inserted, self.usable_name(inserted)?, to, replaced)
    }

    /// Removes the wire from one card to a pin of another.
    pub fn disconnect(&self, from: &CardId, to: &CardId, pin: &PinTarget) -> Edit {
        let name = from.title();
        let stand_in = self.stand_in(self.existing(from)?);
        let Some(field) = self.field_at(to, pin) else {
            return self.substitute_in(to, name, &stand_in);
        };
        let text = field.value.as_deref().unwrap_or_default();
        let value = match &field.slot {
            Slot::Output(output) => return self.remove_output(output),
            Slot::Layers => {
                Some(self.source.layers().into_iter().filter(|layer| *layer != name).collect::<Vec<_>>().join(","))
            }
            _ if text.trim() == name && !matches!(from, CardId::Param(_)) => {
                field.spec.is_required.then(|| field.spec.start())
            }
            _ => {
                let uses = formula::names(text).filter(|(used, _)| *used == name);
                Some(spliced(text, uses.map(|(_, span)| Splice::new(span, &stand_in)).collect()))
            }
        };
        Ok(self.source.with_slot(&field.slot, value.as_deref())?.into())
    }

    /// Deletes cards. What read one now reads that card's own input, or its value if it was a param.
    pub fn delete(&self, ids: &[CardId]) -> Edit {
        let is_deleted = |card: &Card| ids.contains(&card.id);
        let substitute = |name: &str| {
            let card = self.named(name).filter(|card| is_deleted(card) && !matches!(card.id, CardId::Asset(_)))?;
            let survives =
                |input: &&str| formula::names(input).all(|(name, _)| !self.named(name).is_some_and(is_deleted));
            Some(match self.main_input(card).filter(survives) {
                Some(input) if formula::is_identifier(input) => input.into(),
                Some(input) => format!("({input})"),
                None => self.stand_in(card),
            })
        };
        let mut source = self.source.with_splices(self.source.substitutions(&substitute))?;

        let mut layers = self.source.layers();
        if layers.extract_if(.., |layer| self.named(layer).is_some_and(is_deleted)).count() > 0 {
            source = source.with_slot(&Slot::Layers, Some(&layers.join(",")))?;
        }
        let mut paths: Vec<KeyPath> = ids.iter().map(CardId::path).collect();
        for layer in source.keys(&key_path(&["scatter"])) {
            let avoided = ids.iter().filter(|id| matches!(id, CardId::Scatter(_)));
            paths.extend(avoided.map(|id| key_path(&["scatter", &layer, "avoid", id.title()])));
        }
        Ok(source.without(&paths)?.into())
    }

    /// Gives a pin a formula that reads the card `from`.
    fn feed(&self, from: &CardId, value: &str, to: &CardId, pin: &PinTarget) -> Edit {
        let upstream = self.upstream_of(self.index_of(from).ok_or("That card is gone.")?);
        if self.index_of(to).is_some_and(|index| upstream[index]) {
            let reason = if from == to {
                "a node cannot read itself".into()
            } else {
                format!("`{}` already reads `{}`", from.title(), to.title())
            };
            return Err(format!("That would make a cycle: {reason}."));
        }
        let card = self.existing(to)?;
        let source = match pin {
            PinTarget::Name(old) => return self.substitute_in(to, old, value),
            PinTarget::Sum => {
                let old = card.formula_text().unwrap_or_default().trim();
                self.source.with_formula(&to.path(), &sum(old, value))?
            }
            PinTarget::Field(index) => match &card.fields.get(*index).ok_or("That pin is gone.")?.slot {
                Slot::Output(output) => return self.feed_output(from, value, output, &upstream),
                Slot::Layers => {
                    let layers = [self.source.layers(), vec![value]].concat();
                    self.source.with_slot(&Slot::Layers, Some(&layers.join(",")))?
                }
                slot => self.source.with_slot(slot, Some(value))?,
            },
        };
        Ok(source.into())
    }

    /// Makes `value` the formula of an output. A formula that stood there is kept, under another name.
    fn feed_output(&self, from: &CardId, value: &str, output: &str, upstream: &[bool]) -> Edit {
        let id = CardId::Node(output.into());
        if *from == id {
            return Ok(self.source.clone().into());
        }
        let is_expendable = |index: usize| !upstream[index] && is_mere_link(&self.cards[index]);
        let mut change = match self.index_of(&id) {
            Some(index) if !is_expendable(index) => self.free_output(output, upstream)?,
            _ => self.source.clone().into(),
        };
        if change.source.get(&id.path()).is_none() {
            change.added.push(id.clone());
        }
        change.source = change.source.with_value(&id.path(), &quoted(value))?;
        Ok(change)
    }

    /// Renames the node of an output. The nodes in `follows` go on reading it, and all else reads its successor.
    fn free_output(&self, output: &str, follows: &[bool]) -> Edit {
        let old = CardId::Node(output.into());
        let name = self.source.free_name(&format!("base_{output}"));
        let substitute = |used: &str| (used == output).then(|| name.clone());
        let mut splices = self.source.key_renamings(&[(old.path(), &name)]);
        for (card, &follows) in self.cards.iter().zip(follows) {
            if follows && matches!(card.id, CardId::Node(_)) {
                splices.extend(self.source.substitutions_within(&card.id.path(), &substitute));
            }
        }
        Ok(Change { renamed: vec![(old, CardId::Node(name))], ..self.source.with_splices(splices)?.into() })
    }

    /// Renames the node of an output, so that the graph no longer has that output.
    fn remove_output(&self, output: &str) -> Edit {
        let old = CardId::Node(output.into());
        let name = self.source.free_name(&format!("base_{output}"));
        let source = self.source.with_names(&[(old.clone(), name.clone())])?;
        Ok(Change { renamed: vec![(old, CardId::Node(name))], ..source.into() })
    }

    fn substitute_in(&self, id: &CardId, old: &str, new: &str) -> Edit {
        let substitute = |name: &str| (name == old).then(|| new.into());
        let path = if *id == CardId::Surface { key_path(&["surface", "layers"]) } else { id.path() };
        let source = self.source.with_splices(self.source.substitutions_within(&path, &substitute))?;
        Ok(source.into())
    }

    /// What takes the place of a card's name once its wire is gone.
    fn stand_in(&self, card: &Card) -> String {
        let is_position = card.type_name == "warp" || card.type_name == "rotate" || card.type_name == "repeat";
        let is_color = card.node_type.is_some_and(|node_type| node_type.family() == "Colour");
        match (&card.id, card.fields.first().and_then(Field::value_or_default)) {
            (CardId::Param(_), Some(value)) => value.into(),
            (_, Some(position @ ("p" | "p.xz"))) if is_position => position.into(),
            _ if is_color => "color('#808080')".into(),
            _ => "0".into(),
        }
    }

    /// The formula that a call transforms, if a wire leads to that.
    fn main_input<'a>(&self, card: &'a Card) -> Option<&'a str> {
        let Some(PinTarget::Field(index)) = card.main_pin(card) else { return None };
        let field = &card.fields[index];
        let changes_type =
            field.spec.name == "position" || card.node_type.is_some_and(|node| node.family() == "Colour");
        let is_wired = |text: &&str| formula::names(text).any(|(name, _)| self.named(name).is_some());
        field.value.as_deref().filter(is_wired).filter(|_| !changes_type)
    }

    fn existing(&self, id: &CardId) -> Edit<&Card> {
        self.card(id).ok_or_else(|| format!("`{}` is gone.", id.title()))
    }

    fn field_at(&self, id: &CardId, pin: &PinTarget) -> Option<&Field> {
        let PinTarget::Field(index) = pin else { return None };
        self.card(id)?.fields.get(*index)
    }

    fn usable_name<'a>(&self, id: &'a CardId) -> Edit<&'a str> {
        let name = id.name().filter(|name| formula::is_identifier(name));
        name.ok_or_else(|| format!("A formula cannot name `{}`. Rename it first.", id.title()))
    }
}

/// Whether a card is an output that only passes on another's value, as wiring writes it.
fn is_mere_link(card: &Card) -> bool {
    let text = card.formula_text().unwrap_or_default();
    let name = text.strip_prefix(&format!("{METRES_PER_NOISE} * ")).unwrap_or(text);
    is_output(card.id.title()) && formula::is_identifier(name) && card.sources().count() == 1
}

fn sum(old: &str, addend: &str) -> String {
    // Only a comparison binds more loosely than a sum.
    let mut depth = 0;
    let mut is_comparison = false;
    for token in formula::tokens(old) {
        match token.kind {
            formula::TokenKind::Open => depth += 1,
            formula::TokenKind::Close => depth -= 1,
            formula::TokenKind::Symbol => is_comparison |= depth == 0 && old[token.span].contains(['<', '>', '=']),
            _ => {}
        }
    }
    match old {
        "0" | "" => addend.into(),
        _ if is_comparison => format!("({old}) + {addend}"),
        _ => format!("{old} + {addend}"),
    }
}
