//! TOML text, and changes to it that leave every other byte alone.
//!
//! `toml_edit` parses the text, and says where each value stands. Its own printing regroups dotted keys and changes
//! line endings, so it is not used. A change is instead a list of *splices*, each of which replaces a range of text.

use super::Edit;
use super::statements::{Statement, StatementKind, statements};
use std::ops::Range;
use std::sync::Arc;
use toml_edit::{Document, Item, Key, Value};

/// The keys that lead from the root to a value. An item of a list is named by its index, in decimal.
pub type KeyPath = Vec<String>;

pub fn key_path(keys: &[&str]) -> KeyPath {
    keys.iter().map(|&key| key.into()).collect()
}

pub fn child(path: &[String], key: impl ToString) -> KeyPath {
    [path, &[key.to_string()]].concat()
}

/// A number as both TOML and a formula take it.
pub fn number_text(number: f64) -> String {
    let is_plain = number == 0.0 || (1e-6..1e15).contains(&number.abs());
    // Adding 0 turns -0 into 0.
    if is_plain { (number + 0.0).to_string() } else { format!("{number:e}") }
}

pub fn list_text(numbers: &[f64]) -> String {
    format!("[{}]", numbers.iter().copied().map(number_text).collect::<Vec<_>>().join(", "))
}

pub fn hex_text([red, green, blue]: [u8; 3]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

/// Applies splices in any order. Where removals overlap, all that any of them covers is removed.
pub fn spliced(text: &str, mut splices: Vec<Splice>) -> String {
    splices.sort_by_key(|splice| splice.range.start);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for splice in splices {
        result += &text[copied..splice.range.start.max(copied)];
        result += &splice.text;
        copied = copied.max(splice.range.end);
    }
    result + &text[copied..]
}

/// Why a text has no cards.
#[derive(Clone, Debug)]
pub struct SyntaxError {
    pub offset: usize,
    pub message: String,
}

#[derive(Clone)]
pub struct Source {
    tree: Arc<Document<String>>,
}

impl Source {
    pub fn parse(text: String) -> Result<Self, SyntaxError> {
        match Document::parse(text) {
            Ok(tree) => Ok(Self { tree: Arc::new(tree) }),
            Err(error) => Err(SyntaxError {
                offset: error.span().map_or(0, |span| span.start),
                message: format!("this is not valid TOML: {}", error.message()),
            }),
        }
    }

    pub fn text(&self) -> &str {
        self.tree.raw()
    }

    pub fn get(&self, path: &[String]) -> Option<&Item> {
        path.iter().try_fold(self.tree.as_item(), |item, key| match item {
            Item::Value(Value::Array(_)) | Item::ArrayOfTables(_) => item.get(key.parse::<usize>().ok()?),
            _ => item.get(key),
        })
    }

    /// The keys of a table, or the indices of a list. Anything else has none.
    pub fn keys(&self, path: &[String]) -> Vec<String> {
        let Some(item) = self.get(path) else { return Vec::new() };
        match item.as_table_like() {
            Some(table) => table.iter().map(|(key, _)| key.into()).collect(),
            None => (0..item.as_array().map_or(0, |list| list.len())).map(|index| index.to_string()).collect(),
        }
    }

    pub fn string(&self, path: &[String]) -> Option<&str> {
        self.get(path)?.as_str()
    }

    pub fn number(&self, path: &[String]) -> Option<f64> {
        to_number(self.get(path)?.as_value()?)
    }

    /// A list of numbers, such as a point.
    pub fn numbers(&self, path: &[String]) -> Option<Vec<f64>> {
        self.get(path)?.as_array()?.iter().map(to_number).collect()
    }

    /// An item as it could stand after `=`. A value keeps its spelling, and a table becomes an inline one.
    pub fn inline_toml(&self, item: &Item) -> String {
        let Some(table) = item.as_table_like() else {
            return item.span().map_or("", |span| &self.text()[span]).into();
        };
        let entry = |(key, item)| format!("{} = {}", Key::new(key), self.inline_toml(item));
        format!("{{ {} }}", table.iter().map(entry).collect::<Vec<_>>().join(", "))
    }

    pub fn with_splices(&self, splices: Vec<Splice>) -> Edit<Self> {
        if splices.is_empty() {
            return Ok(self.clone());
        }
        Self::parse(spliced(self.text(), splices))
            .map_err(|error| format!("That would break the file: {}", error.message))
    }

    /// Sets a value, which is given as TOML. A new key goes after the last of its table.
    pub fn with_value(&self, path: &[String], toml: &str) -> Edit<Self> {
        let Some(item) = self.get(path) else { return self.with_new_values(&[(path.into(), toml.into())]) };
        let is_dotted = item.as_inline_table().is_some_and(|table| table.is_dotted());
        match item.span() {
            Some(span) if item.is_value() && !is_dotted => self.with_splices(vec![Splice::new(span, toml)]),
            _ => self.without(&[path.into()])?.with_new_values(&[(path.into(), toml.into())]),
        }
    }

    /// Adds keys that the file lacks. It parses the text twice for each run of keys in one table, however many they
    /// are.
    pub fn with_new_values(&self, entries: &[(KeyPath, String)]) -> Edit<Self> {
        let parent = |path: &KeyPath| path[..path.len() - 1].to_vec();
        let mut source = self.clone();
        for siblings in entries.chunk_by(|(a, _), (b, _)| parent(a) == parent(b)) {
            // The first may have to start the table, which the others then follow.
            let (first, others) = siblings.split_at(1);
            for batch in [first, others] {
                let all = statements(&source.tree);
                source = source
                    .with_splices(batch.iter().map(|(path, toml)| source.insertion(&all, path, toml)).collect())?;
            }
        }
        Ok(source)
    }

    /// Removes keys and all that lies under them. A comment at the end of a removed line goes too.
    pub fn without(&self, paths: &[KeyPath]) -> Edit<Self> {
        let mut splices = Vec::new();
        for statement in statements(&self.tree) {
            if paths.iter().any(|path| statement.path.starts_with(path)) {
                let range = match statement.kind {
                    StatementKind::Header | StatementKind::Line => self.whole_lines(statement.span),
                    StatementKind::Inline => with_comma(self.text(), statement.span),
                };
                splices.push(Splice::new(range, ""));
            }
        }
        self.with_splices(splices)
    }

    /// Splices that give the last key of each path a new name, wherever it is written.
    pub fn key_renamings(&self, renamings: &[(KeyPath, &str)]) -> Vec<Splice> {
        let mut splices = Vec::new();
        for statement in statements(&self.tree) {
            for (path, name) in renamings.iter().filter(|(path, _)| statement.path.starts_with(path)) {
                let written = (path.len() - 1).checked_sub(statement.base().len());
                splices.extend(
                    written.map(|index| Splice::new(statement.keys[index].clone(), Key::new(*name).to_string())),
                );
            }
        }
        splices
    }

    /// Adds an item to a list, after the one at `previous`.
    pub fn with_item_after(&self, previous: &[String], toml: &str) -> Edit<Self> {
        let end = self.span_of(previous)?.end;
        self.with_splices(vec![Splice::new(end..end, format!(", {toml}"))])
    }

    pub fn without_item(&self, path: &[String]) -> Edit<Self> {
        self.with_splices(vec![Splice::new(with_comma(self.text(), self.span_of(path)?), "")])
    }

    pub fn span_of(&self, path: &[String]) -> Edit<Range<usize>> {
        self.get(path).and_then(Item::span).ok_or_else(|| format!("The file has no `{}`.", path.join(".")))
    }

    /// The line ending that the file uses.
    pub fn newline(&self) -> &'static str {
        if self.text().contains("\r\n") { "\r\n" } else { "\n" }
    }

    /// Where and how to write a key that the file lacks.
    fn insertion(&self, all: &[Statement], path: &[String], toml: &str) -> Splice {
        let parent = &path[..path.len() - 1];
        let entry_within = |base: &[String]| format!("{} = {toml}", dotted(&path[base.len()..]));
        let newline = self.newline();

        // An inline table is closed, so what lies under it must be written inside it.
        let is_inline = |item: &Item| item.as_inline_table().is_some_and(|table| !table.is_dotted());
        for depth in (1..path.len()).rev() {
            let ancestor = &path[..depth];
            if let Some(span) = self.get(ancestor).filter(|item| is_inline(item)).and_then(Item::span) {
                let entry = entry_within(ancestor);
                return match all.iter().rfind(|statement| statement.base() == ancestor) {
                    Some(last) => Splice::new(last.span.end..last.span.end, format!(", {entry}")),
                    None => Splice::new(span, format!("{{ {entry} }}")),
                };
            }
        }

        // Otherwise follow the table's last line, be that a header or a dotted key.
        let is_in_parent = |statement: &&Statement| {
            statement.kind != StatementKind::Inline
                && statement.path.starts_with(parent)
                && parent.starts_with(statement.scope_after())
        };
        if let Some(last) = all.iter().rfind(is_in_parent) {
            let lines = self.whole_lines(last.span.clone());
            let indent = &self.text()[lines.start..last.span.start];
            let line = format!("{indent}{}{newline}", entry_within(last.scope_after()));
            return self.new_lines_at(lines.end, &line);
        }
        if parent.is_empty() {
            // A key of the root must come before any header.
            let start = all.first().map_or(self.text().len(), |first| self.whole_lines(first.span.clone()).start);
            return self.new_lines_at(start, &format!("{}{newline}", entry_within(&[])));
        }
        let gap = if all.is_empty() || self.text().ends_with(&newline.repeat(2)) { "" } else { newline };
        let table = format!("{gap}[{}]{newline}{}{newline}", dotted(parent), entry_within(parent));
        self.new_lines_at(self.text().len(), &table)
    }

    /// Inserts lines, and first ends the one before them if the file did not.
    fn new_lines_at(&self, offset: usize, lines: &str) -> Splice {
        let is_line_start = self.line_start(offset) == offset;
        let ending = if is_line_start { "" } else { self.newline() };
        Splice::new(offset..offset, format!("{ending}{lines}"))
    }

    fn line_start(&self, offset: usize) -> usize {
        let before = &self.text()[..offset];
        let byte_order_mark = before.len() - before.trim_start_matches('\u{feff}').len();
        before.rfind('\n').map_or(byte_order_mark, |index| index + 1)
    }

    fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        let text = self.text();
        let end = text[span.end..].find('\n').map_or(text.len(), |index| span.end + index + 1);
        self.line_start(span.start)..end
    }
}

fn to_number(value: &Value) -> Option<f64> {
    value.as_float().or(value.as_integer().map(|integer| integer as f64)).filter(|number| number.is_finite())
}

fn dotted(keys: &[String]) -> String {
    keys.iter().map(|key| Key::new(key).to_string()).collect::<Vec<_>>().join(".")
}

/// Widens an item of a list to take in the comma after it or, for the last item, the one before it.
pub fn with_comma(text: &str, item: Range<usize>) -> Range<usize> {
    if let Some(rest) = text[item.end..].trim_start().strip_prefix(',') {
        return item.start..text.len() - rest.trim_start_matches(' ').len();
    }
    // A comma on an earlier line may be part of a comment, and can stay.
    let before = text[..item.start].trim_end_matches(' ');
    before.strip_suffix(',').map_or(item.start, str::len)..item.end
}
