//! Parses JSON into an [`Item`].
//!
//! `serde_json` reports no offsets, but its [`RawValue`] is a slice of the text that it has checked and left unparsed.
//! So each object or array is split into raw values, and the address of each slice gives its offset.

use super::{Data, Entry, Item};
use crate::graph::source::Problem;
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use std::collections::HashSet;
use std::fmt;

/// The deepest nesting of objects and arrays. It bounds the recursion, and how often any byte is scanned.
const MAX_DEPTH: usize = 64;

pub fn parse(text: &str) -> Result<Item, Problem> {
    let root = deserialize(text, 0)?;
    convert(text, root, 0)
}

/// Converts a raw value, which must be a slice of `text`.
fn convert(text: &str, raw: &RawValue, depth: usize) -> Result<Item, Problem> {
    let json = raw.get();
    let offset = json.as_ptr().addr() - text.as_ptr().addr();
    if depth > MAX_DEPTH {
        return Err(Problem::new(offset, format!("lists and tables are nested past the limit of {MAX_DEPTH}")));
    }
    let data = match json.as_bytes()[0] {
        b'{' => Data::Table(convert_members(text, deserialize(json, offset)?, depth + 1)?),
        b'[' => {
            let elements: Vec<&RawValue> = deserialize(json, offset)?;
            let items = elements.into_iter().map(|element| convert(text, element, depth + 1));
            Data::List(items.collect::<Result<_, _>>()?)
        }
        b'"' => Data::Text(deserialize(json, offset)?),
        b't' => Data::Flag(true),
        b'f' => Data::Flag(false),
        b'n' => Data::Unsupported("null"),
        _ => Data::Number { value: json.parse().unwrap_or(f64::NAN), integer: json.parse().ok() },
    };
    Ok(Item { offset, data })
}

fn convert_members(text: &str, Members(members): Members, depth: usize) -> Result<Vec<Entry>, Problem> {
    let mut entries = Vec::with_capacity(members.len());
    let mut seen_keys = HashSet::new();
    for (raw_key, raw_value) in members {
        let key_item = convert(text, raw_key, depth)?;
        let key = key_item.text()?;
        if !seen_keys.insert(key.to_owned()) {
            return Err(key_item.problem("duplicate key; give each key once"));
        }
        entries.push(Entry { key: key.into(), key_offset: key_item.offset, item: convert(text, raw_value, depth)? });
    }
    Ok(entries)
}

/// Deserialises a piece of JSON that starts at `offset` in the graph's text.
fn deserialize<'a, T: Deserialize<'a>>(json: &'a str, offset: usize) -> Result<T, Problem> {
    serde_json::from_str(json).map_err(|error| syntax_problem(json, offset, &error))
}

/// Turns an error's line and column within `json` into an offset, and drops them from its message.
fn syntax_problem(json: &str, offset: usize, error: &serde_json::Error) -> Problem {
    let lines_before = json.split_inclusive('\n').take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Problem::new(offset + line_start + error.column().saturating_sub(1), format!("this is not valid JSON: {cause}"))
}

/// An object's keys and values in order. Unlike a map, it holds on to repeated keys, so that they can be refused.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor)
    }
}

struct MembersVisitor;

impl<'a> Visitor<'a> for MembersVisitor {
    type Value = Members<'a>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Members<'a>, A::Error> {
        let mut members = Vec::new();
        while let Some(member) = map.next_entry()? {
            members.push(member);
        }
        Ok(Members(members))
    }
}
