//! Reads a node in any of its forms.

use super::catalog;
use super::document::{Entry, Item, Value};
use super::expression::{self, Action, Call, Token};
use super::source::Problem;

/// Turns each form of a node (table, expression, number or vector) into the same tokens.
pub struct NodeReader<'a> {
    pub source: &'a str,
    pub is_function: &'a dyn Fn(&str) -> bool,
}

impl NodeReader<'_> {
    pub fn read(&self, item: &Item) -> Result<Vec<Token>, Problem> {
        let mut code = Vec::new();
        self.append(item, &mut code).map(|()| code)
    }

    fn append(&self, item: &Item, code: &mut Vec<Token>) -> Result<(), Problem> {
        let mut at = item.at;
        let action = match &item.value {
            Value::Text(text) => return expression::parse(text, places(self.source, item.at, text), code),
            Value::Number(..) => Action::Number(item.number()?),
            Value::Flag(flag) => Action::Flag(*flag),
            Value::List(items) => {
                items.iter().try_for_each(|item| self.append(item, code))?;
                Action::Vector(items.len())
            }
            Value::Table(entries) => {
                let kind = item.required("type")?;
                at = kind.at;
                self.table(kind.text()?, entries, code)?
            }
            Value::Other(_) => return Err(item.expected("a number, a vector, an expression or a table")),
        };
        code.push(Token { at, action });
        Ok(())
    }

    fn table(&self, kind: &str, entries: &[Entry], code: &mut Vec<Token>) -> Result<Action, Problem> {
        let node = catalog::find(kind).filter(|_| !(self.is_function)(kind));
        let mut named = Vec::new();
        for Entry { key, at, item } in entries.iter().filter(|entry| entry.key != "type") {
            match &item.value {
                Value::Text(word) if node.is_some_and(|node| node.takes_word(key)) => {
                    code.push(Token { at: item.at, action: Action::WordOrInput(word.trim_matches('\'').into()) });
                }
                _ => self.append(item, code)?,
            }
            named.push((key.clone(), *at));
        }
        Ok(Action::Call(Box::new(Call { name: kind.into(), positional: 0, named })))
    }
}

/// Maps rising offsets in a string's value to the file, where the string is quoted and may hold escapes.
fn places<'a>(source: &'a str, start: usize, value: &'a str) -> impl FnMut(usize) -> usize + 'a {
    let (mut matched, mut at) = (0, start + 1);
    let skip_to = move |at: usize, c: char| {
        let near = source.get(at..).unwrap_or_default().char_indices().take(64);
        near.take_while(|&(_, found)| found == c || !found.is_alphanumeric() || "nrt".contains(found))
            .find(|&(_, found)| found == c)
            .map_or(at, |(skipped, _)| at + skipped)
    };
    move |offset| {
        for c in value.get(matched..offset).unwrap_or_default().chars().filter(|c| !c.is_whitespace()) {
            at = skip_to(at, c) + c.len_utf8();
        }
        matched = matched.max(offset);
        value[matched..].chars().next().map_or(at, |next| skip_to(at, next))
    }
}
