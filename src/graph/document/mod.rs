//! One tree for both TOML and JSON, in which every key and value knows its offset in the text.
//!
//! Deserialising with serde would lose those offsets, which diagnostics need. `toml` and `json` build the tree, and
//! `access` reads typed values out of it.

mod access;
mod json;
mod toml;

use super::source::Problem;

/// A value in the file.
pub struct Item {
    /// Where it starts in the text, in bytes.
    pub offset: usize,
    pub data: Data,
}

pub enum Data {
    Number {
        value: f64,
        /// The exact value, if the number was written as an integer. A seed needs all 64 bits.
        integer: Option<i64>,
    },
    Flag(bool),
    Text(String),
    List(Vec<Item>),
    /// Entries with distinct keys, in the file's order.
    Table(Vec<Entry>),
    /// Something that no part of a graph accepts, with a description for messages, such as "a date".
    Unsupported(&'static str),
}

/// A key of a table, and its value.
pub struct Entry {
    pub key: String,
    pub key_offset: usize,
    pub item: Item,
}

/// Parses TOML or JSON, whichever the text is.
pub fn parse(text: &str) -> Result<Item, Problem> {
    // No TOML starts with a brace or a slash. A slash most likely starts a comment, for the JSON parser to refuse.
    let is_json = text.trim_start().starts_with(['{', '/']);
    if is_json { json::parse(text) } else { toml::parse(text) }
}

/// Whether a number stays finite when it is rounded to an f32, as all numbers in a graph must.
pub fn is_finite_f32(number: f64) -> bool {
    (number as f32).is_finite()
}
