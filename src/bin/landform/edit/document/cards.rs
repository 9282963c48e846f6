//! Reads each kind of card from the text: what it is, and which fields it has.

use super::formula;
use super::outline::{Card, CardId, Field, Knots};
use super::slot::Slot;
use super::source::{Source, child, key_path};
use super::spec::{self, Callee, Spec};
use landform::NodeType;

/// The families whose nodes are only the arithmetic around what a formula is about.
const PLAIN_FAMILIES: [&str; 3] = ["Maths", "Shaping and choice", "Vectors"];
/// The keys of an asset that have editors of their own, or none.
const KEYS_WITHOUT_FIELD: [&str; 3] = ["type", "points", "stops"];

/// The cards of a graph. Those of the terrain and the surface are always there, so that wires can end at them.
pub fn ids(source: &Source) -> Vec<CardId> {
    let names_in = |key: &str| {
        let table = source.get(&key_path(&[key])).and_then(|item| item.as_table_like());
        table.into_iter().flat_map(|table| table.iter()).map(|(name, _)| name.to_owned())
    };
    let mut ids: Vec<CardId> = names_in("params").map(CardId::Param).collect();
    ids.extend(names_in("assets").map(CardId::Asset));
    ids.extend(names_in("nodes").map(CardId::Node));
    ids.extend([CardId::Terrain, CardId::Surface]);
    ids.extend(names_in("scatter").map(CardId::Scatter));
    ids.extend(source.get(&CardId::Extent.path()).map(|_| CardId::Extent));
    ids
}

/// A card without its pins.
pub fn read(source: &Source, id: CardId) -> Card {
    let path = id.path();
    let mut card = Card {
        id: id.clone(),
        key: id.key(),
        type_name: String::new(),
        node_type: None,
        formula: None,
        fields: Vec::new(),
        pins: Vec::new(),
        knots: None,
    };
    match &id {
        CardId::Param(name) => card.fields = table_fields(source, &path[..1], vec![Spec::setting(name).required()]),
        CardId::Asset(_) => {
            card.type_name = source.string(&child(&path, "type")).unwrap_or_default().to_lowercase();
            card.fields = table_fields(source, &path, asset_specs(source, &path, &card.type_name));
            card.knots = read_knots(source, &path, &card.type_name);
        }
        CardId::Node(_) => read_node(source, &mut card),
        CardId::Scatter(_) => {
            card.type_name = "scatter".into();
            card.fields = table_fields(source, &path, spec::scatter_keys());
        }
        CardId::Terrain => {
            for spec in spec::outputs() {
                let value = source.get(&key_path(&["nodes", &spec.name])).map(|_| spec.name.clone());
                card.fields.push(Field { slot: Slot::Output(spec.name.clone()), spec, value });
            }
            card.fields.extend(table_fields(source, &[], vec![spec::seed()]));
        }
        CardId::Surface => {
            card.fields = table_fields(source, &path, spec::surface_keys());
            let value = Some(source.layers().join(", ")).filter(|names| !names.is_empty());
            card.fields.push(Field { slot: Slot::Layers, spec: Spec::pin("layers"), value });
        }
        CardId::Extent => card.fields = table_fields(source, &path, spec::extent_keys()),
    }
    card
}

fn table_fields(source: &Source, table: &[String], specs: Vec<Spec>) -> Vec<Field> {
    let field = |spec: Spec| Field { slot: Slot::of_key(table, &spec), value: source.key_formula(table, &spec), spec };
    specs.into_iter().map(field).collect()
}

/// The usual keys of an asset's type, and any others that hold text or numbers.
fn asset_specs(source: &Source, table: &[String], asset_type: &str) -> Vec<Spec> {
    let mut specs = spec::asset_keys(asset_type);
    for key in source.keys(table) {
        let path = child(table, &key);
        let is_known = KEYS_WITHOUT_FIELD.contains(&key.as_str()) || specs.iter().any(|spec| spec.name == key);
        let is_plain = source.get(&path).is_some_and(|item| !item.is_table_like() && !item.is_array());
        if is_known {
            continue;
        } else if source.string(&path).is_some() {
            specs.push(Spec::text(&key));
        } else if is_plain || source.numbers(&path).is_some() {
            specs.push(Spec::setting(&key));
        }
    }
    specs
}

fn read_knots(source: &Source, table: &[String], asset_type: &str) -> Option<Knots> {
    let path = match asset_type {
        "curve" => child(table, "points"),
        "ramp" => child(table, "stops"),
        _ => return None,
    };
    let inputs = source.keys(&path).iter().filter_map(|index| source.number(&child(&child(&path, index), 0))).collect();
    Some(Knots { path, inputs, asset_toml: source.inline_toml(source.get(table)?) })
}

fn read_node(source: &Source, card: &mut Card) {
    let path = card.id.path();
    let text = source.formula(&path).unwrap_or_default();

    if let Some(name) = source.string(&child(&path, "type"))
        && let Some(callee) = Callee::find(source, name)
    {
        card.type_name = name.into();
        card.node_type = callee.node_type;
        card.fields = table_fields(source, &path, callee.specs);
    } else if let Some(call) = formula::single_call(&text)
        && let Some(Callee { node_type, specs }) = Callee::find(source, &text[call.callee.clone()])
    {
        card.type_name = text[call.callee.clone()].into();
        card.node_type = node_type;
        for (index, spec) in specs.iter().enumerate() {
            let value = call.argument(&text, &specs, index).map(|argument| text[argument.value.clone()].into());
            card.fields.push(Field { slot: Slot::Argument(path.clone(), index), spec: spec.clone(), value });
        }
    }

    if card.type_name.is_empty() {
        let callees = formula::tokens(&text).into_iter().filter(|token| token.kind == formula::TokenKind::Callee);
        let mut node_types = callees.filter_map(|token| NodeType::named(&text[token.span]).ok());
        card.node_type = node_types.find(|node_type| !PLAIN_FAMILIES.contains(&node_type.family()));
    }
    card.formula = Some(Field { slot: Slot::Value(path), spec: Spec::pin("formula").required(), value: Some(text) });
}
