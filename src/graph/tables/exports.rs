//! The `[exports.NAME]` tables, each of which saves a command and its flags.
//!
//! Only their shape is checked here. What the flags mean is the command line's business.

use crate::error::Error;
use crate::graph::document::{Data, Entry, Item};
use crate::graph::source::{Problem, Problems, Source};
use std::sync::Arc;

const COMMANDS: [&str; 4] = ["heightmap", "chunks", "scatter", "preview"];
/// The most exports in a graph.
const MAX_EXPORTS: usize = 1024;

/// One of a graph's `[exports]`: a command of the command line, with its flags.
#[derive(Clone)]
pub struct SavedExport {
    name: String,
    /// Where its name stands in the graph's text.
    offset: usize,
    command: &'static str,
    flags: Vec<Flag>,
    source: Arc<Source>,
}

#[derive(Clone)]
struct Flag {
    key: String,
    offset: usize,
    values: Vec<String>,
}

pub fn read_exports(entries: &[Entry], source: &Arc<Source>, problems: &mut Problems) -> Vec<SavedExport> {
    if let Some(extra) = entries.get(MAX_EXPORTS) {
        problems.report(Problem::new(extra.key_offset, "this is past the limit of 1,024 exports"));
        return Vec::new();
    }
    let mut exports = Vec::new();
    for entry in entries {
        let export = SavedExport::read(entry, source).map_err(|problem| problem.within(&table_name(&entry.key)));
        exports.extend(problems.ok_or_report(export));
    }
    exports
}

impl SavedExport {
    fn read(entry: &Entry, source: &Arc<Source>) -> Result<Self, Problem> {
        let table = &entry.item;
        let command = table.required("command")?.word(&COMMANDS.map(|command| (command, command)))?;
        table.required("output")?.text()?;

        let mut flags = Vec::new();
        for Entry { key, key_offset, item } in table.entries()?.iter().filter(|entry| entry.key != "command") {
            let values = match &item.data {
                Data::List(items) => items.iter().map(as_typed).collect::<Result<_, _>>()?,
                Data::Table(entries) => entries.iter().map(as_assignment).collect::<Result<_, _>>()?,
                _ => vec![as_typed(item)?],
            };
            flags.push(Flag { key: key.clone(), offset: *key_offset, values });
        }
        Ok(Self { name: entry.key.clone(), offset: entry.key_offset, command, flags, source: source.clone() })
    }

    /// The `NAME` of `[exports.NAME]`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `heightmap`, `chunks`, `scatter` or `preview`.
    pub fn command(&self) -> &str {
        self.command
    }

    /// Each other key, with its value as it would be typed. A list gives its items, and a table gives `KEY=VALUE`s.
    pub fn flags(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.flags.iter().map(|flag| (flag.key.as_str(), flag.values.as_slice()))
    }

    /// An [`Error::Graph`] that points at one of the keys, or else at the export's name.
    pub fn error(&self, key: Option<&str>, message: &str) -> Error {
        let flag = self.flags.iter().find(|flag| Some(flag.key.as_str()) == key);
        let problem = Problem::new(flag.map_or(self.offset, |flag| flag.offset), message);
        self.source.error(vec![problem.within(&table_name(&self.name))])
    }
}

impl std::fmt::Debug for SavedExport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SavedExport").field("name", &self.name).field("command", &self.command).finish_non_exhaustive()
    }
}

/// A single value, as it would be typed after its flag.
fn as_typed(item: &Item) -> Result<String, Problem> {
    match &item.data {
        Data::Number { integer: Some(integer), .. } => Ok(integer.to_string()),
        Data::Number { value, .. } => Ok(value.to_string()),
        Data::Flag(flag) => Ok(flag.to_string()),
        Data::Text(text) => Ok(text.clone()),
        Data::List(_) | Data::Table(_) | Data::Unsupported(_) => Err(item.expected("a number, text, true or false")),
    }
}

/// An entry of a table such as `set = { wind = [1, 2] }`, as `wind=1,2`.
fn as_assignment(entry: &Entry) -> Result<String, Problem> {
    let items = entry.item.one_or_many();
    let values: Vec<String> = items.iter().map(as_typed).collect::<Result<_, _>>()?;
    Ok(format!("{}={}", entry.key, values.join(",")))
}

fn table_name(export: &str) -> String {
    format!("[exports.{export}]")
}
