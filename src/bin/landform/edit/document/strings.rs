//! Changes part of a TOML string, and keeps its quotes, escapes and line breaks.
//!
//! A string's *content* is what it means, and its *literal* is how the file writes it.

use super::source::{Source, Splice, spliced};
use toml_edit::Value;

/// Some content as a literal.
pub fn quoted(content: &str) -> String {
    Value::from(content).to_string()
}

/// The one splice that turns a text into another, without what the two start and end with.
pub fn difference(old: &str, new: &str) -> Splice {
    let common_bytes = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let prefix = common_bytes(&mut old.chars().zip(new.chars()));
    let suffix = common_bytes(&mut old[prefix..].chars().rev().zip(new[prefix..].chars().rev()));
    Splice::new(prefix..old.len() - suffix, &new[prefix..new.len() - suffix])
}

impl Source {
    /// Turns splices of a string's content into splices of the file. If its quotes cannot hold the new content, the
    /// whole string is written again.
    pub fn string_splices(&self, path: &[String], changes: Vec<Splice>) -> Vec<Splice> {
        let Some(item) = self.get(path).filter(|_| !changes.is_empty()) else { return Vec::new() };
        let (Some(content), Some(span)) = (item.as_str(), item.span()) else { return Vec::new() };
        let literal = &self.text()[span.clone()];

        let offsets = literal_offsets(literal, content);
        let in_literal = |change: &Splice| {
            let start = offsets[change.range.start].start;
            let end = if change.range.is_empty() { start } else { offsets[change.range.end - 1].end };
            Splice::new(start..end, &change.text)
        };
        let in_place = spliced(literal, changes.iter().map(in_literal).collect());

        let wanted = spliced(content, changes);
        let is_right = in_place.parse::<Value>().is_ok_and(|value| value.as_str() == Some(&wanted));
        let new_literal = if is_right { in_place } else { quoted(&wanted).replace('\n', self.newline()) };
        vec![Splice::new(span, new_literal)]
    }

    /// The offset in a string's content of an offset in the file, if that lies within the string.
    pub fn offset_in_string(&self, path: &[String], offset: usize) -> Option<usize> {
        let item = self.get(path)?;
        let span = item.span().filter(|span| span.contains(&offset))?;
        let offsets = literal_offsets(&self.text()[span.clone()], item.as_str()?);
        offsets.iter().position(|written| span.start + written.start >= offset)
    }
}

/// For each byte of the content, and then for its end, the range of the literal that writes it.
fn literal_offsets(literal: &str, content: &str) -> Vec<std::ops::Range<usize>> {
    let has_escapes = literal.starts_with('"');
    let mut rest = match literal.strip_prefix("\"\"\"").or(literal.strip_prefix("'''")) {
        // A line break just after the opening quotes is no part of the content.
        Some(inside) => inside.strip_prefix("\r\n").or(inside.strip_prefix('\n')).unwrap_or(inside),
        None => &literal[1..],
    };

    let mut offsets = Vec::with_capacity(content.len() + 1);
    for character in content.chars() {
        // Nor is a backslash that ends a line, or the white space after it.
        while let Some(after) =
            rest.strip_prefix('\\').filter(|after| has_escapes && after.starts_with(char::is_whitespace))
        {
            rest = after.trim_start_matches([' ', '\t', '\r', '\n']);
        }
        let length = match rest.as_bytes() {
            [b'\\', b'U', ..] if has_escapes => r"\U00000000".len(),
            [b'\\', b'u', ..] if has_escapes => r"\u0000".len(),
            [b'\\', b'x', ..] if has_escapes => r"\x00".len(),
            [b'\\', ..] if has_escapes => r"\n".len(),
            [b'\r', b'\n', ..] if character == '\n' => "\r\n".len(),
            _ => character.len_utf8(),
        };
        let start = literal.len() - rest.len();
        rest = &rest[length..];
        offsets.extend(std::iter::repeat_n(start..start + length, character.len_utf8()));
    }
    let end = literal.len() - rest.len();
    offsets.push(end..end);
    offsets
}
