//! Reads typed values out of an [`Item`]. An item of the wrong type gives a problem that points at it.

use super::{Data, Entry, Item, is_finite_f32};
use crate::error::suggest;
use crate::graph::names::choose;
use crate::graph::source::Problem;
use std::ops::RangeInclusive;

/// The bound on the magnitude of a float that is read as an integer. Past 2^53, just above it, an f64 skips integers.
const MAX_FLOAT_AS_INTEGER: f64 = 9e15;

impl Item {
    /// A problem at this item.
    pub fn problem(&self, message: impl Into<String>) -> Problem {
        Problem::new(self.offset, message)
    }

    /// A problem which says that this item is not what was wanted.
    pub fn expected(&self, wanted: &str) -> Problem {
        let found = match &self.data {
            Data::Number { value, .. } => value.to_string(),
            Data::Flag(flag) => flag.to_string(),
            Data::Text(_) => "text in quotes".into(),
            Data::List(items) => format!("a list of {}", items.len()),
            Data::Table(_) => "a table".into(),
            Data::Unsupported(description) => (*description).into(),
        };
        self.problem(format!("expected {wanted}, but found {found}"))
    }

    /// A number within the range of an f32, at the precision of an f64.
    pub fn number(&self) -> Result<f64, Problem> {
        let Data::Number { value, .. } = self.data else { return Err(self.expected("a number")) };
        if !is_finite_f32(value) {
            return Err(self.problem("this is not a finite f32; numbers stay within ±3.4e38"));
        }
        // A number just past the largest f32 still rounds to it.
        Ok(value.clamp(f32::MIN.into(), f32::MAX.into()))
    }

    /// A whole number, which may be written as a float.
    pub fn integer(&self) -> Result<i64, Problem> {
        match self.data {
            Data::Number { integer: Some(integer), .. } => Ok(integer),
            Data::Number { value, .. } if value.fract() == 0.0 && value.abs() < MAX_FLOAT_AS_INTEGER => {
                Ok(value as i64)
            }
            _ => Err(self.expected("a whole number of at most 64 bits")),
        }
    }

    /// A whole number within a range.
    pub fn count(&self, range: RangeInclusive<usize>) -> Result<usize, Problem> {
        if let Ok(integer) = self.integer()
            && let Ok(count) = usize::try_from(integer)
            && range.contains(&count)
        {
            return Ok(count);
        }
        Err(self.expected(&format!("a whole number from {} to the limit of {}", range.start(), range.end())))
    }

    pub fn flag(&self) -> Result<bool, Problem> {
        match self.data {
            Data::Flag(flag) => Ok(flag),
            _ => Err(self.expected("true or false")),
        }
    }

    pub fn text(&self) -> Result<&str, Problem> {
        match &self.data {
            Data::Text(text) => Ok(text),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// The meaning of a word, from pairs of a word and its meaning.
    pub fn word<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, Problem> {
        choose(self.text()?, choices).map_err(|message| self.problem(message))
    }

    pub fn list(&self) -> Result<&[Item], Problem> {
        match &self.data {
            Data::List(items) => Ok(items),
            _ => Err(self.expected("a list")),
        }
    }

    /// The items of a list, or else this item alone.
    pub fn one_or_many(&self) -> &[Item] {
        self.list().unwrap_or(std::slice::from_ref(self))
    }

    /// A list of two numbers.
    pub fn pair(&self) -> Result<[f64; 2], Problem> {
        match &self.data {
            Data::List(items) if items.len() == 2 => Ok([items[0].number()?, items[1].number()?]),
            _ => Err(self.expected("two numbers in brackets")),
        }
    }

    /// The entries of a table.
    pub fn entries(&self) -> Result<&[Entry], Problem> {
        match &self.data {
            Data::Table(entries) => Ok(entries),
            _ => Err(self.expected("a table")),
        }
    }

    /// The value of a key, if this is a table that has it.
    pub fn get(&self, key: &str) -> Option<&Item> {
        let Data::Table(entries) = &self.data else { return None };
        entries.iter().find(|entry| entry.key == key).map(|entry| &entry.item)
    }

    /// Reads the value of a key that may be absent, as in `table.optional("flip_z", Item::flag)`.
    pub fn optional<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Item) -> Result<T, Problem>,
    ) -> Result<Option<T>, Problem> {
        self.get(key).map(read).transpose()
    }

    /// The value of a key that this table must have.
    pub fn required(&self, key: &str) -> Result<&Item, Problem> {
        match self.entries()?.iter().find(|entry| entry.key == key) {
            Some(entry) => Ok(&entry.item),
            None => Err(self.problem(format!("`{key}` is missing; add it to this table"))),
        }
    }

    /// Fails unless this is a table whose keys are all among `allowed`.
    pub fn allow_only_keys(&self, allowed: &[&str]) -> Result<(), Problem> {
        for Entry { key, key_offset, .. } in self.entries()? {
            if !allowed.contains(&key.as_str()) {
                let hint = suggest(key, allowed.iter().copied());
                return Err(Problem::new(*key_offset, format!("unknown key `{}`{hint}", key.escape_debug())));
            }
        }
        Ok(())
    }
}
