//! Turns a node into tokens, whichever form the file writes it in.
//!
//! A node is an expression in quotes, a number, a list or a table. These two give the same call:
//!
//! ```toml
//! a = "fbm(position = p.xz, noise = 'simplex')"
//! b = { type = "fbm", position = "p.xz", noise = "simplex" }
//! ```

use super::document::{Data, Entry, Item};
use super::names::FunctionNames;
use super::source::Problem;
use super::token::{ArgumentName, CallToken, Token, TokenKind};
use super::{catalog, expression};

/// The most characters of the graph's text that are searched for the next character of an expression.
const MAX_LOOKAHEAD: usize = 64;

pub struct NodeReader<'a> {
    /// The text of the whole graph.
    pub text: &'a str,
    pub function_names: &'a FunctionNames,
}

impl NodeReader<'_> {
    pub fn read(&self, item: &Item) -> Result<Vec<Token>, Problem> {
        let mut tokens = Vec::new();
        self.append(item, &mut tokens)?;
        Ok(tokens)
    }

    fn append(&self, item: &Item, tokens: &mut Vec<Token>) -> Result<(), Problem> {
        let offset = item.offset;
        match &item.data {
            Data::Text(expression) => {
                let mut offsets = OffsetMap::new(self.text, offset, expression);
                expression::parse(expression, &mut |position| offsets.offset_of(position), tokens)?;
            }
            Data::Number { .. } => tokens.push(Token { offset, kind: TokenKind::Number(item.number()?) }),
            Data::Flag(flag) => tokens.push(Token { offset, kind: TokenKind::Flag(*flag) }),
            Data::List(components) => {
                for component in components {
                    self.append(component, tokens)?;
                }
                tokens.push(Token { offset, kind: TokenKind::Vector { size: components.len() } });
            }
            Data::Table(entries) => self.append_call(item.required("type")?, entries, tokens)?,
            Data::Unsupported(_) => return Err(item.expected("a number, a vector, an expression or a table")),
        }
        Ok(())
    }

    /// Appends a table as a call of its `type`, with each other key as a named argument.
    fn append_call(&self, type_item: &Item, entries: &[Entry], tokens: &mut Vec<Token>) -> Result<(), Problem> {
        let callee = type_item.text()?;
        let is_user_function = self.function_names.find(callee).is_some();
        let node_type = if is_user_function { None } else { catalog::find(callee) };

        let mut argument_names = Vec::new();
        for Entry { key, key_offset, item } in entries.iter().filter(|entry| entry.key != "type") {
            // Text is an expression, except where a built-in node takes a word.
            if let Data::Text(word) = &item.data
                && node_type.is_some_and(|node_type| node_type.takes_word(key))
            {
                let word = word.trim_matches('\'');
                tokens.push(Token { offset: item.offset, kind: TokenKind::WordOrInput(word.into()) });
            } else {
                self.append(item, tokens)?;
            }
            argument_names.push(ArgumentName { name: key.clone(), offset: *key_offset });
        }

        let call = CallToken { callee: callee.into(), positional_count: 0, argument_names };
        tokens.push(Token { offset: type_item.offset, kind: TokenKind::Call(Box::new(call)) });
        Ok(())
    }
}

/// Maps byte positions in an expression to offsets in the graph's text.
///
/// There the expression is a string literal, whose quotes, escapes and line continuations the TOML or JSON parser has
/// removed. So the two are walked side by side, and each visible character of the expression is looked for in the
/// literal. An unusual escape can make an offset inexact, which only moves a diagnostic's caret.
struct OffsetMap<'a> {
    text: &'a str,
    expression: &'a str,
    /// How many bytes of the expression have been matched.
    position: usize,
    /// The offset in `text` just after the last match.
    offset: usize,
}

impl<'a> OffsetMap<'a> {
    fn new(text: &'a str, opening_quote: usize, expression: &'a str) -> Self {
        Self { text, expression, position: 0, offset: opening_quote + 1 }
    }

    /// The offset of the character at `position`, which must not decrease from call to call.
    fn offset_of(&mut self, position: usize) -> usize {
        let passed = self.expression.get(self.position..position).unwrap_or_default();
        for c in passed.chars().filter(|c| !c.is_whitespace()) {
            self.offset = self.find_next(c) + c.len_utf8();
        }
        self.position = self.position.max(position);
        match self.expression[self.position..].chars().next() {
            Some(c) => self.find_next(c),
            None => self.offset,
        }
    }

    /// The offset at which the literal next has `wanted`, or the current offset if that is not nearby.
    fn find_next(&self, wanted: char) -> usize {
        let ahead = self.text.get(self.offset..).unwrap_or_default();
        for (skipped, c) in ahead.char_indices().take(MAX_LOOKAHEAD) {
            if c == wanted {
                return self.offset + skipped;
            }
            // Only white space and punctuation may be skipped, and the letters of `\n`, `\r` and `\t`.
            if c.is_alphanumeric() && !matches!(c, 'n' | 'r' | 't') {
                break;
            }
        }
        self.offset
    }
}
