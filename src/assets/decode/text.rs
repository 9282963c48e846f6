//! What the decoders of text formats share: lines and numbers.

use crate::assets::files::OpenFile;
use std::borrow::Cow;
use std::io;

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
        /// DOS programs end a file with this.
        const CONTROL_Z: u8 = 0x1a;
        loop {
            self.line_number += 1;
            if !self.read_line().map_err(|error| error.to_string())? {
                return Ok(None);
            }
            if self.line.starts_with(BYTE_ORDER_MARK) {
                self.line.drain(..BYTE_ORDER_MARK.len());
            }
            self.line.pop_if(|byte| *byte == CONTROL_Z);
            if self.line_number == 1 && self.line.contains(&0) {
                return Err("it is not UTF-8 text; save it as UTF-8".into());
            }
            if !self.line.trim_ascii().is_empty() {
                return Ok(Some((self.line_number, String::from_utf8_lossy(self.line.trim_ascii()))));
            }
        }
    }

    /// Reads up to the next LF, CR or CR LF. At the file's end, the result is false.
    fn read_line(&mut self) -> io::Result<bool> {
        self.line.clear();
        loop {
            let buffer = self.file.fill_buf()?;
            if buffer.is_empty() {
                return Ok(!self.line.is_empty());
            }
            let length = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r')).unwrap_or(buffer.len());
            let ending = buffer.get(length).copied();
            self.line.extend(&buffer[..length]);
            self.file.consume(length + usize::from(ending.is_some()));
            if ending == Some(b'\r') && self.file.fill_buf()?.starts_with(b"\n") {
                self.file.consume(1);
            }
            if ending.is_some() {
                return Ok(true);
            }
        }
    }
}
