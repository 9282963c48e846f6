//! Parses TOML into an [`Item`]. The `toml` crate's own tree has the offsets already, so it only needs converting.

use super::{Data, Entry, Item};
use crate::graph::source::Problem;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub fn parse(text: &str) -> Result<Item, Problem> {
    match DeTable::parse(text) {
        Ok(root) => Ok(Item { offset: 0, data: convert_table(root.into_inner()) }),
        Err(error) => {
            let offset = error.span().map_or(0, |span| span.start);
            Err(Problem::new(offset, format!("this is not valid TOML: {}", error.message())))
        }
    }
}

fn convert_table(table: DeTable) -> Data {
    let mut entries = Vec::with_capacity(table.len());
    for (key, value) in table {
        let key_offset = key.span().start;
        entries.push(Entry { key: key.into_inner().into_owned(), key_offset, item: convert(value) });
    }
    Data::Table(entries)
}

fn convert(value: Spanned<DeValue>) -> Item {
    let offset = value.span().start;
    let data = match value.into_inner() {
        DeValue::String(text) => Data::Text(text.into_owned()),
        DeValue::Integer(digits) => match i64::from_str_radix(digits.as_str(), digits.radix()) {
            Ok(integer) => Data::Number { value: integer as f64, integer: Some(integer) },
            Err(_) => Data::Unsupported("an integer beyond 64 bits"),
        },
        DeValue::Float(digits) => Data::Number { value: digits.as_str().parse().unwrap_or(f64::NAN), integer: None },
        DeValue::Boolean(flag) => Data::Flag(flag),
        DeValue::Datetime(_) => Data::Unsupported("a date"),
        DeValue::Array(values) => Data::List(values.into_iter().map(convert).collect()),
        DeValue::Table(table) => convert_table(table),
    };
    Item { offset, data }
}
