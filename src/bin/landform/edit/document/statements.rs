//! Lists where a TOML text writes each header and each key with its value.
//!
//! One table can be spread over many of those, as `strata.type = …` and `strata.stops = …` are. `toml_edit`'s tree only
//! knows where a key first stands, so the keys of each statement are found by reading backwards from its last.

use super::source::{KeyPath, child};
use std::ops::Range;
use toml_edit::{Document, Item, Key, TableLike};

pub struct Statement {
    /// The whole path of the table or the value.
    pub path: KeyPath,
    /// Where the last keys of that path are written. The others come from a header or from an inline table around it.
    pub keys: Vec<Range<usize>>,
    pub span: Range<usize>,
    pub kind: StatementKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum StatementKind {
    Header,
    /// A key and its value, which start a line.
    Line,
    /// The same within an inline table.
    Inline,
}

impl Statement {
    /// The keys of its path that it does not write itself.
    pub fn base(&self) -> &[String] {
        &self.path[..self.path.len() - self.keys.len()]
    }

    /// The table that a key written just after it would belong to.
    pub fn scope_after(&self) -> &[String] {
        if self.kind == StatementKind::Header { &self.path } else { self.base() }
    }
}

/// All the statements, in the order of the text.
pub fn statements(tree: &Document<String>) -> Vec<Statement> {
    let mut all = Vec::new();
    collect(tree.raw(), tree.as_table(), &[], StatementKind::Line, &mut all);
    all.sort_by_key(|statement| statement.span.start);
    all
}

fn collect(text: &str, table: &dyn TableLike, table_path: &[String], kind: StatementKind, all: &mut Vec<Statement>) {
    for (key, item) in table.iter() {
        let path = child(table_path, key);
        let inner_table = item.as_table_like();
        let is_implied =
            inner_table.is_some_and(TableLike::is_dotted) || item.as_table().is_some_and(|table| table.is_implicit());

        if let Some(span) = item.span().filter(|_| !is_implied) {
            match item {
                Item::Table(_) => {
                    let keys = keys_before(text, span.end - "]".len());
                    all.push(Statement { path: path.clone(), keys, span, kind: StatementKind::Header });
                }
                Item::Value(_) => {
                    // In an inline table, comments may stand between a key and its value.
                    let Some(last_key) = table.key(key).and_then(Key::span) else { continue };
                    let keys = keys_before(text, last_key.end);
                    all.push(Statement { path: path.clone(), span: keys[0].start..span.end, keys, kind });
                }
                // No valid graph has a list of tables, but one must be able to remove it. All share a path.
                Item::ArrayOfTables(tables) => {
                    for (table, span) in tables.iter().filter_map(|table| Some((table, table.span()?))) {
                        let keys = keys_before(text, span.end - "]]".len());
                        all.push(Statement { path: path.clone(), keys, span, kind: StatementKind::Header });
                        collect(text, table, &path, kind, all);
                    }
                }
                Item::None => {}
            }
        }
        if let Some(inner_table) = inner_table {
            let inner_kind = if item.is_value() { StatementKind::Inline } else { kind };
            collect(text, inner_table, &path, inner_kind, all);
        }
    }
}

/// The parts of the dotted key that ends at an offset, or just before it.
fn keys_before(text: &str, end: usize) -> Vec<Range<usize>> {
    const BLANKS: [char; 2] = [' ', '\t'];
    let mut keys = Vec::new();
    let mut rest = Some(&text[..end]);
    while let Some(before) = rest {
        let before = before.trim_end_matches(BLANKS);
        let start = if let Some(inside) = before.strip_suffix('\'') {
            inside.rfind('\'').unwrap_or(0)
        } else if let Some(inside) = before.strip_suffix('"') {
            let mut quotes = inside.rmatch_indices('"').map(|(index, _)| index);
            quotes.find(|&index| !inside[..index].ends_with('\\')).unwrap_or(0)
        } else {
            before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-').len()
        };
        keys.insert(0, start..before.len());
        rest = before[..start].trim_end_matches(BLANKS).strip_suffix('.');
    }
    keys
}
