//! TOML or JSON as one tree, in which every key and value knows its place in the text.

use super::source::Problem;
use crate::error::suggest;
use serde_json::value::RawValue;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

const DEEPEST_JSON: usize = 64;

pub struct Item {
    pub at: usize,
    pub value: Value,
}

pub enum Value {
    /// The number, and its exact value if it was written as an integer.
    Number(f64, Option<i64>),
    Flag(bool),
    Text(String),
    List(Vec<Item>),
    Table(Vec<Entry>),
    /// What no part of a graph takes, such as a date.
    Other(&'static str),
}

pub struct Entry {
    pub key: String,
    pub at: usize,
    pub item: Item,
}

/// No TOML file starts with a brace, or with the slash of a comment that JSON does not allow.
pub fn parse(text: &str) -> Result<Item, Problem> {
    if text.trim_start().starts_with(['{', '/']) {
        let root = serde_json::from_str(text).map_err(|error| json_problem(text, 0, &error))?;
        return from_json(text, root, 0);
    }
    let problem = |error: toml::de::Error| {
        Problem::new(error.span().map_or(0, |span| span.start), format!("this is not valid TOML: {}", error.message()))
    };
    Ok(Item { at: 0, value: from_toml_table(DeTable::parse(text).map_err(problem)?.into_inner()) })
}

fn from_toml_table(table: DeTable) -> Value {
    let entry = |(key, value): (Spanned<toml::de::DeString>, _)| Entry {
        at: key.span().start,
        key: key.into_inner().into_owned(),
        item: from_toml(value),
    };
    Value::Table(table.into_iter().map(entry).collect())
}

fn from_toml(value: Spanned<DeValue>) -> Item {
    let at = value.span().start;
    let value = match value.into_inner() {
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(digits) => match i64::from_str_radix(digits.as_str(), digits.radix()) {
            Ok(whole) => Value::Number(whole as f64, Some(whole)),
            Err(_) => Value::Other("an integer beyond 64 bits"),
        },
        DeValue::Float(digits) => Value::Number(digits.as_str().parse().unwrap_or(f64::NAN), None),
        DeValue::Boolean(flag) => Value::Flag(flag),
        DeValue::Datetime(_) => Value::Other("a date"),
        DeValue::Array(items) => Value::List(items.into_iter().map(from_toml).collect()),
        DeValue::Table(table) => from_toml_table(table),
    };
    Item { at, value }
}

/// Raw values are slices of `text`, which is how they tell their place.
fn from_json(text: &str, raw: &RawValue, depth: usize) -> Result<Item, Problem> {
    let (json, at) = (raw.get(), raw.get().as_ptr().addr() - text.as_ptr().addr());
    if depth > DEEPEST_JSON {
        return Err(Problem::new(at, format!("lists and tables are nested past the limit of {DEEPEST_JSON}")));
    }
    let problem = |error| json_problem(json, at, &error);
    let inner = |raw| from_json(text, raw, depth + 1);
    let value = match json.as_bytes()[0] {
        b'{' => {
            let (Members(members), mut seen) =
                (serde_json::from_str(json).map_err(problem)?, std::collections::HashSet::new());
            let entry = |(key, value)| match inner(key)? {
                Item { at, value: Value::Text(key) } if seen.insert(key.clone()) => {
                    Ok(Entry { key, at, item: inner(value)? })
                }
                Item { at, .. } => Err(Problem::new(at, "duplicate key; give each key once")),
            };
            Value::Table(members.into_iter().map(entry).collect::<Result<_, _>>()?)
        }
        b'[' => {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(problem)?;
            Value::List(items.into_iter().map(inner).collect::<Result<_, _>>()?)
        }
        b'"' => Value::Text(serde_json::from_str(json).map_err(problem)?),
        b't' | b'f' => Value::Flag(json == "true"),
        b'n' => Value::Other("null"),
        _ => Value::Number(json.parse().unwrap_or(f64::NAN), json.parse().ok()),
    };
    Ok(Item { at, value })
}

fn json_problem(json: &str, start: usize, error: &serde_json::Error) -> Problem {
    let line_start: usize = json.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Problem::new(start + line_start + error.column().saturating_sub(1), format!("this is not valid JSON: {cause}"))
}

/// An object's members in order, repeated keys included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> serde::Deserialize<'a> for Members<'a> {
    fn deserialize<D: serde::Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> serde::de::Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: serde::de::MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

/// Words ignore letter case, spaces, hyphens and underscores.
pub fn canonical(word: &str) -> String {
    word.chars().filter(|c| !matches!(c, ' ' | '-' | '_')).flat_map(char::to_lowercase).collect()
}

/// What a word stands for among some choices.
pub fn choose<T: Copy>(word: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let wanted = canonical(word);
    choices.iter().find(|(name, _)| canonical(name) == wanted).map(|&(_, meaning)| meaning).ok_or_else(|| {
        format!("`{}` is not known here{}", word.escape_debug(), suggest(word, choices.iter().map(|(name, _)| *name)))
    })
}

pub fn is_finite_f32(number: f64) -> bool {
    (number as f32).is_finite()
}

impl Item {
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.at, message)
    }

    pub fn expected(&self, wanted: &str) -> Problem {
        let found = match &self.value {
            Value::Number(number, _) => number.to_string(),
            Value::Flag(flag) => flag.to_string(),
            Value::Text(_) => "text in quotes".into(),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
            Value::Other(kind) => (*kind).into(),
        };
        self.problem(format!("expected {wanted}, but found {found}"))
    }

    pub fn number(&self) -> Result<f64, Problem> {
        match self.value {
            Value::Number(number, _) if is_finite_f32(number) => Ok(number.clamp(f32::MIN.into(), f32::MAX.into())),
            Value::Number(..) => Err(self.problem("this is not a finite f32; numbers stay within ±3.4e38")),
            _ => Err(self.expected("a number")),
        }
    }

    pub fn integer(&self) -> Result<i64, Problem> {
        match self.value {
            Value::Number(_, Some(whole)) => Ok(whole),
            Value::Number(number, None) if number.fract() == 0.0 && number.abs() < 9e15 => Ok(number as i64),
            _ => Err(self.expected("a whole number of at most 64 bits")),
        }
    }

    pub fn count(&self, range: std::ops::RangeInclusive<usize>) -> Result<usize, Problem> {
        let count = self.integer().ok().and_then(|whole| usize::try_from(whole).ok()).filter(|n| range.contains(n));
        count.ok_or_else(|| {
            self.expected(&format!("a whole number from {} to the limit of {}", range.start(), range.end()))
        })
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        if let Value::Flag(flag) = self.value { Ok(flag) } else { Err(self.expected("true or false")) }
    }

    pub fn text(&self) -> Result<&str, Problem> {
        if let Value::Text(text) = &self.value { Ok(text) } else { Err(self.expected("text in quotes")) }
    }

    pub fn word<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        choose(self.text()?, choices).map_err(|message| self.problem(message))
    }

    pub fn list(&self) -> Result<&[Item], Problem> {
        if let Value::List(items) = &self.value { Ok(items) } else { Err(self.expected("a list")) }
    }

    pub fn pair(&self) -> Result<[f64; 2], Problem> {
        match &self.value {
            Value::List(items) if items.len() == 2 => Ok([items[0].number()?, items[1].number()?]),
            _ => Err(self.expected("two numbers in brackets")),
        }
    }

    pub fn entries(&self) -> Result<&[Entry], Problem> {
        if let Value::Table(entries) = &self.value { Ok(entries) } else { Err(self.expected("a table")) }
    }

    /// The value of a key, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Item> {
        self.entries().ok()?.iter().find(|entry| entry.key == key).map(|entry| &entry.item)
    }

    /// Reads a key that may be absent.
    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Item) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(read).transpose()
    }

    pub fn required(&self, key: &str) -> Result<&Item, Problem> {
        self.entries()?;
        self.get(key).ok_or_else(|| self.problem(format!("`{key}` is missing; add it to this table")))
    }

    /// Fails unless this is a table with no keys but the given ones.
    pub fn only(&self, keys: &[&str]) -> Result<(), Problem> {
        match self.entries()?.iter().find(|entry| !keys.contains(&entry.key.as_str())) {
            None => Ok(()),
            Some(Entry { key, at, .. }) => {
                let hint = suggest(key, keys.iter().copied());
                Err(Problem::new(*at, format!("unknown key `{}`{hint}", key.escape_debug())))
            }
        }
    }
}
