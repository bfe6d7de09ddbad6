//! Converts a chunk of records to a batch of rows.

use std::ops::Range;

use jiter::{Jiter, JiterResult, Peek};

use super::cursor::{convert_error, create_parser};
use super::records::Chunk;
use super::schema::{Field, MAX_FLATTENED_DEPTH, ROOT_FIELD, Schema};
use crate::error::TableError;
use crate::readers::batch::{Batch, TYPED_NUMBER_TERMINATOR};

/// Replaces the rows of `batch` with the records in `chunk`. The caller numbers the rows.
pub(super) fn parse_chunk(chunk: &Chunk, schema: &Schema, batch: &mut Batch) -> Result<(), TableError> {
    batch.clear();
    let values = vec![0..0; schema.get_column_count()];
    let mut record = RecordParser { parser: create_parser(&chunk.text), schema, values };
    while record.parser.finish().is_err() {
        record.parse_record().map_err(|error| convert_error(&error, chunk.offset))?;
        batch.start_row(0);
        for value in &mut record.values {
            append_cell(&chunk.text[std::mem::take(value)], batch);
        }
    }
    Ok(())
}

struct RecordParser<'a> {
    parser: Jiter<'a>,
    schema: &'a Schema,
    /// The position of each column's JSON text in the chunk. Of repeated keys, the last one counts.
    values: Vec<Range<usize>>,
}

impl RecordParser<'_> {
    fn parse_record(&mut self) -> JiterResult<()> {
        let schema = self.schema;
        if let Some(key_field) = schema.get_key_field() {
            let peek = self.parser.peek()?;
            self.parse_value(peek, schema.get_field(key_field), 0)?;
        }
        let peek = self.parser.peek()?;
        if peek != Peek::Array {
            return self.parse_value(peek, schema.get_field(ROOT_FIELD), 0);
        }
        let mut element_index = 0;
        let mut element = self.parser.known_array()?;
        while let Some(peek) = element {
            match schema.get_element_field(element_index) {
                Some(field_index) => self.parse_value(peek, schema.get_field(field_index), 1)?,
                None => self.parser.known_skip(peek)?,
            }
            element_index += 1;
            element = self.parser.array_step()?;
        }
        Ok(())
    }

    #[inline]
    fn parse_value(&mut self, peek: Peek, field: &Field, depth: usize) -> JiterResult<()> {
        let is_flattened = peek == Peek::Object && depth < MAX_FLATTENED_DEPTH;
        if is_flattened && field.has_projected_member {
            return self.parse_members(field, depth);
        }
        let start = self.parser.current_index();
        self.parser.known_skip(peek)?;
        if let Some(column_index) = field.column_index.filter(|_| !is_flattened) {
            self.values[column_index] = start..self.parser.current_index();
        }
        Ok(())
    }

    fn parse_members(&mut self, parent: &Field, depth: usize) -> JiterResult<()> {
        let mut expected_position = 0;
        let mut next_key = self.parser.next_object_bytes()?;
        while let Some(key) = next_key {
            let member = parent.find_member(key, expected_position);
            let peek = self.parser.peek()?;
            match member {
                Some((position, field_index)) => {
                    expected_position = position + 1;
                    self.parse_value(peek, self.schema.get_field(field_index), depth + 1)?;
                }
                // A field that first appears after every column of the projection has been seen.
                None => self.parser.known_skip(peek)?,
            }
            next_key = self.parser.next_key_bytes()?;
        }
        Ok(())
    }
}

/// Appends the cell for the JSON text of one value.
#[inline]
fn append_cell(value: &[u8], batch: &mut Batch) {
    let mut terminator = 0;
    match value {
        [] | b"null" | b"NaN" => {}
        [b'"', content @ .., b'"'] if !content.contains(&b'\\') => batch.bytes.extend(content),
        [b'"', content @ .., b'"'] => match create_parser(value).next_str() {
            Ok(text) => batch.bytes.extend(text.as_bytes()),
            // Bytes that are not UTF-8 pass through, as in delimited text.
            Err(_) => batch.bytes.extend(content),
        },
        [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => {
            batch.bytes.extend(value);
            terminator = TYPED_NUMBER_TERMINATOR;
        }
        _ => batch.bytes.extend(value),
    }
    batch.end_cell(terminator);
}
