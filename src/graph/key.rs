//! A key of a table such as `[extent]` or `[surface]`, whose value is an expression.
//!
//! It starts as tokens, and lowering turns those into a value. All along it knows its name and its place in the text,
//! so that a value of the wrong type gives a problem that points at it.

use super::document::Item;
use super::reader::NodeReader;
use super::source::Problem;
use super::token::Token;
use super::value::{Scalar, Value, Vector, type_name};
use crate::program::Axes;

/// A key as the file writes it.
pub type ParsedKey = Key<Vec<Token>>;

pub struct Key<T> {
    pub name: String,
    /// Where its value starts in the graph's text.
    pub offset: usize,
    pub content: T,
}

impl<T> Key<T> {
    /// The same key with other content.
    pub fn with<U>(&self, content: U) -> Key<U> {
        Key { name: self.name.clone(), offset: self.offset, content }
    }

    /// A problem with this key. `complaint` finishes a sentence that starts with its name.
    pub fn problem(&self, complaint: &str) -> Problem {
        Problem::new(self.offset, format!("`{}` {complaint}", self.name.escape_debug()))
    }
}

impl ParsedKey {
    pub fn read(name: &str, item: &Item, reader: &NodeReader) -> Result<Self, Problem> {
        Ok(Self { name: name.into(), offset: item.offset, content: reader.read(item)? })
    }

    /// Reads a key that the table must have.
    pub fn required(table: &Item, name: &str, reader: &NodeReader) -> Result<Self, Problem> {
        Self::read(name, table.required(name)?, reader)
    }

    /// Reads a key that the table may lack.
    pub fn optional(table: &Item, name: &str, reader: &NodeReader) -> Result<Option<Self>, Problem> {
        table.optional(name, |item| Self::read(name, item, reader))
    }
}

impl<'a> Key<Value<'a>> {
    /// The value as a vector of this size.
    pub fn vector(&self, size: usize) -> Result<Vector<'a>, Problem> {
        match &self.content {
            Value::Numbers(vector) if vector.len() == size => Ok(vector.clone()),
            other => Err(self.problem(&format!("must be a {}, but is {}", type_name(size), other.describe()))),
        }
    }

    pub fn float(&self) -> Result<Scalar<'a>, Problem> {
        Ok(self.vector(1)?[0])
    }

    /// The value as a vector of this size that is the same everywhere.
    pub fn uniform(&self, size: usize) -> Result<Vector<'a>, Problem> {
        match &self.content {
            Value::Numbers(vector) if vector.axes() != Axes::NONE => Err(self.problem("must not depend on position")),
            _ => self.vector(size),
        }
    }

    /// The value as a vec2 that is the same everywhere. A float stands for both components.
    pub fn uniform_pair(&self) -> Result<Vector<'a>, Problem> {
        match self.uniform(1) {
            Ok(float) => Ok([float[0]; 2].into_iter().collect()),
            Err(_) => self.uniform(2),
        }
    }
}
