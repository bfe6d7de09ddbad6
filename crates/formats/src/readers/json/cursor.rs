//! A position in a stream of JSON text. It steps through containers of any size, and passes each value inside them to
//! the parser.

use std::io::{self, Read};

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType};

use super::check_depth;
use crate::error::{Limit, MAX_ROW_BYTES, TableError};

const READ_BYTES: usize = 128 << 10;
/// An error this near the end of the buffer may be an incomplete token, such as half of `\ud83d\ude00`.
const MAX_TOKEN_PREFIX_BYTES: usize = 12;

pub(super) const TRUNCATED_JSON: TableError = TableError::Truncated { format: "JSON" };

pub(super) struct Cursor<'a> {
    input: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The index in `buffer` of the first unread byte.
    position: usize,
    /// The offset in the text of `buffer[0]`.
    buffer_offset: u64,
    is_input_finished: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        Self { input: Box::new(input), buffer: Vec::new(), position: 0, buffer_offset: 0, is_input_finished: false }
    }

    /// Returns a cursor at `offset` in `input`.
    pub fn at_offset(mut input: impl Read + 'a, offset: u64) -> Result<Self, TableError> {
        io::copy(&mut input.by_ref().take(offset), &mut io::sink())?;
        Ok(Self { buffer_offset: offset, ..Self::new(input) })
    }

    pub fn get_offset(&self) -> u64 {
        self.buffer_offset + self.position as u64
    }

    /// Skips whitespace and returns the next byte, or `None` at the end of the text.
    pub fn peek(&mut self) -> Result<Option<u8>, TableError> {
        loop {
            match self.buffer.get(self.position) {
                Some(b' ' | b'\t' | b'\n' | b'\r') => self.position += 1,
                Some(&byte) => return Ok(Some(byte)),
                None if self.is_input_finished => return Ok(None),
                None => self.fill_buffer(READ_BYTES)?,
            }
        }
    }

    /// Consumes the `[` or `{` that [`Cursor::peek`] returned. Returns whether the container has an item.
    pub fn enter_container(&mut self, closing_byte: u8) -> Result<bool, TableError> {
        self.position += 1;
        Ok(!self.consume_if(closing_byte)?)
    }

    /// Consumes the separator after an item. Returns whether another item follows.
    pub fn advance_to_next_item(&mut self, closing_byte: u8) -> Result<bool, TableError> {
        if self.consume_if(closing_byte)? {
            return Ok(false);
        }
        self.expect(b',')?;
        Ok(true)
    }

    /// Reads a key and its colon, and appends the key's JSON text to `output`.
    pub fn read_key(&mut self, output: &mut Vec<u8>) -> Result<(), TableError> {
        if self.peek()?.ok_or(TRUNCATED_JSON)? != b'"' {
            return Err(self.create_syntax_error("a key"));
        }
        output.extend(self.read_value()?);
        self.expect(b':')
    }

    /// Reads one value of at most [`MAX_ROW_BYTES`] and returns its JSON text.
    pub fn read_value(&mut self) -> Result<&[u8], TableError> {
        self.peek()?;
        loop {
            if let Some(length) = self.measure_buffered_value()? {
                return Ok(self.take_bytes(length));
            }
            let unread_bytes = self.buffer.len() - self.position;
            if unread_bytes > MAX_ROW_BYTES {
                return Err(Limit::RowBytes.into());
            }
            self.fill_buffer((2 * unread_bytes).clamp(READ_BYTES, MAX_ROW_BYTES + 1))?;
        }
    }

    /// Validates and skips one value of any size. `depth` is the number of containers around it.
    pub fn skip_value(&mut self, depth: usize) -> Result<(), TableError> {
        check_depth(depth)?;
        let closing_byte = match self.peek()? {
            Some(b'[') => b']',
            Some(b'{') => b'}',
            _ => return self.read_value().map(drop),
        };
        if let Some(length) = self.measure_buffered_value()? {
            self.position += length;
            return Ok(());
        }
        let mut key = Vec::new();
        let mut has_item = self.enter_container(closing_byte)?;
        while has_item {
            if closing_byte == b'}' {
                key.clear();
                self.read_key(&mut key)?;
            }
            self.skip_value(depth + 1)?;
            has_item = self.advance_to_next_item(closing_byte)?;
        }
        Ok(())
    }

    /// Reads whole top-level values of at most `max_bytes` in total, without parsing them. Returns an empty slice if
    /// no line ends between two values within that length.
    pub fn read_lines(&mut self, max_bytes: usize) -> Result<&[u8], TableError> {
        if self.buffer.len() - self.position < max_bytes {
            self.fill_buffer(max_bytes.max(READ_BYTES))?;
        }
        let unread = &self.buffer[self.position..];
        if self.is_input_finished && unread.len() <= max_bytes {
            return Ok(self.take_bytes(unread.len()));
        }
        let length = find_last_value_boundary(&unread[..max_bytes]).unwrap_or_default();
        Ok(self.take_bytes(length))
    }

    pub fn create_syntax_error(&self, expected: &str) -> TableError {
        TableError::corrupt(format!("invalid JSON at byte {}: expected {expected}", self.get_offset()))
    }

    fn take_bytes(&mut self, length: usize) -> &[u8] {
        self.position += length;
        &self.buffer[self.position - length..self.position]
    }

    /// Returns the length of the next value, or `None` if it may continue past the buffer.
    fn measure_buffered_value(&self) -> Result<Option<usize>, TableError> {
        let unread = &self.buffer[self.position..];
        let mut parser = create_parser(unread);
        match parser.next_skip() {
            // A number at the end of the buffer may have more digits.
            Ok(()) if parser.current_index() < unread.len() || self.is_input_finished => {
                Ok(Some(parser.current_index()))
            }
            Err(error)
                if self.is_input_finished
                    || !is_end_of_input(&error) && error.index + MAX_TOKEN_PREFIX_BYTES < unread.len() =>
            {
                Err(convert_error(&error, self.get_offset()))
            }
            _ => Ok(None),
        }
    }

    fn consume_if(&mut self, expected_byte: u8) -> Result<bool, TableError> {
        let is_match = self.peek()?.ok_or(TRUNCATED_JSON)? == expected_byte;
        self.position += usize::from(is_match);
        Ok(is_match)
    }

    fn expect(&mut self, expected_byte: u8) -> Result<(), TableError> {
        if self.consume_if(expected_byte)? {
            return Ok(());
        }
        Err(self.create_syntax_error(&format!("`{}`", char::from(expected_byte))))
    }

    /// Drops the consumed bytes, and reads until `target_bytes` are unread or the input ends.
    fn fill_buffer(&mut self, target_bytes: usize) -> Result<(), TableError> {
        if self.is_input_finished {
            return Ok(());
        }
        self.buffer.drain(..self.position);
        self.buffer_offset += std::mem::take(&mut self.position) as u64;
        let requested_bytes = target_bytes - self.buffer.len();
        let byte_count = self.input.by_ref().take(requested_bytes as u64).read_to_end(&mut self.buffer)?;
        self.is_input_finished = byte_count < requested_bytes;
        Ok(())
    }
}

/// Returns the index of the last line feed that lies between two top-level values.
///
/// A string cannot hold a raw line feed, and inside a container every pair of tokens has punctuation on one side. So a
/// line feed with no such punctuation beside it is at the top level, also in indented text.
fn find_last_value_boundary(text: &[u8]) -> Option<usize> {
    let mut end = text.trim_ascii_end().len();
    loop {
        let index = memchr::memrchr(b'\n', &text[..end])?;
        let before = text[..index].trim_ascii_end();
        let after = text[index..].trim_ascii_start();
        if !b",:[{".contains(before.last()?) && !b",:]}".contains(after.first()?) {
            return Some(index);
        }
        end = before.len();
    }
}

pub(super) fn create_parser(text: &[u8]) -> Jiter<'_> {
    Jiter::new(text).with_allow_inf_nan()
}

pub(super) fn is_end_of_input(error: &JiterError) -> bool {
    use JsonErrorType::{EofWhileParsingList, EofWhileParsingObject, EofWhileParsingString, EofWhileParsingValue};
    matches!(
        error.error_type,
        JiterErrorType::JsonError(
            EofWhileParsingList | EofWhileParsingObject | EofWhileParsingString | EofWhileParsingValue
        )
    )
}

/// Converts an error in text that starts at `offset` in the document.
pub(super) fn convert_error(error: &JiterError, offset: u64) -> TableError {
    match error.error_type {
        _ if is_end_of_input(error) => TRUNCATED_JSON,
        JiterErrorType::JsonError(JsonErrorType::RecursionLimitExceeded) => Limit::Nesting.into(),
        _ => TableError::corrupt(format!("invalid JSON at byte {}: {}", offset + error.index as u64, error.error_type)),
    }
}

/// Decodes the JSON text of a string. Bytes that are not UTF-8 become U+FFFD.
pub(super) fn decode_string(text: &[u8]) -> String {
    let text = String::from_utf8_lossy(text);
    create_parser(text.as_bytes()).next_str().map_or_else(|_| text.to_string(), str::to_owned)
}
