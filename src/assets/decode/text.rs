//! What the decoders of text formats share: lines and numbers.

use crate::assets::files::OpenFile;
use std::borrow::Cow;

/// Reads a number whose decimal mark is a point or a comma.
pub fn parse_number(word: &str) -> Option<f64> {
    word.parse().or_else(|_| word.replace(',', ".").parse()).ok()
}

/// Reads a text file a line at a time.
pub struct TextLines {
    file: OpenFile,
    line: Vec<u8>,
    line_number: usize,
}

impl TextLines {
    pub fn new(file: OpenFile) -> Self {
        Self { file, line: Vec::new(), line_number: 0 }
    }

    /// The next line that is not blank, trimmed, and its number.
    pub fn next_line(&mut self) -> Result<Option<(usize, Cow<'_, str>)>, String> {
        const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
        loop {
            self.line.clear();
            self.line_number += 1;
            if self.file.read_until(b'\n', &mut self.line).map_err(|error| error.to_string())? == 0 {
                return Ok(None);
            }
            if self.line.starts_with(BYTE_ORDER_MARK) {
                self.line.drain(..BYTE_ORDER_MARK.len());
            }
            if self.line_number == 1 && self.line.contains(&0) {
                return Err("it is not UTF-8 text; save it as UTF-8".into());
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((self.line_number, String::from_utf8_lossy(self.line.trim_ascii()))));
            }
        }
    }
}
