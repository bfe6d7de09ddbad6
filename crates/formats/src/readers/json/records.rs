//! Cuts a list of records into chunks of JSON text that can be parsed independently.

use super::cursor::{Cursor, decode_string};
use super::outline::{RecordList, Shape};
use crate::content::Content;
use crate::error::{Limit, MAX_MEMORY_BYTES, TableError};

/// The text of a column-oriented table, which is held in memory to be transposed.
const MAX_TRANSPOSED_BYTES: u64 = MAX_MEMORY_BYTES / 2;
/// Ends each value of a column in memory. JSON text cannot contain it.
const VALUE_TERMINATOR: u8 = 0;

/// Whole records, separated by whitespace. In a list of keyed records, each record follows its key.
#[derive(Default)]
pub(super) struct Chunk {
    pub text: Vec<u8>,
    /// The offset of the first record in the document, for error messages.
    pub offset: u64,
}

pub(super) struct RecordSource<'a> {
    cursor: Cursor<'a>,
    shape: Shape,
    is_top_level: bool,
    has_record: bool,
    /// The values of a column-oriented table, with the index of the first unread byte of each column.
    columns: Vec<(Vec<u8>, usize)>,
}

impl<'a> RecordSource<'a> {
    pub fn open(content: &mut Content<'a>, list: &RecordList) -> Result<Self, TableError> {
        let mut cursor = Cursor::at_offset(content.open_text()?, list.offset)?;
        let mut has_record = cursor.peek()?.is_some();
        let mut columns = Vec::new();
        match list.shape {
            Shape::Sequence => {}
            Shape::Array => has_record = cursor.enter_container(b']')?,
            Shape::KeyedRecords => has_record = cursor.enter_container(b'}')?,
            Shape::ColumnArrays | Shape::ColumnObjects => columns = read_columns(&mut cursor, list)?,
        }
        let mut source = Self { cursor, shape: list.shape, is_top_level: list.path.is_empty(), has_record, columns };
        if list.has_header_row {
            source.read_array_element(&mut Vec::new())?;
        } else if list.shape == Shape::Array && !has_record {
            source.has_record = source.enter_next_page()?;
        }
        Ok(source)
    }

    /// Fills `chunk` with records of about `target_bytes` in total. Returns whether there were any.
    pub fn read_chunk(&mut self, chunk: &mut Chunk, target_bytes: usize) -> Result<bool, TableError> {
        chunk.text.clear();
        chunk.offset = self.cursor.get_offset();
        if self.has_record && self.shape == Shape::Sequence {
            chunk.text.extend(self.cursor.read_lines(target_bytes)?);
            self.has_record = self.cursor.peek()?.is_some();
            if !chunk.text.is_empty() {
                return Ok(true);
            }
        }
        while self.has_record && chunk.text.len() < target_bytes {
            match self.shape {
                Shape::Sequence => self.read_top_level_value(&mut chunk.text)?,
                Shape::Array => self.read_array_element(&mut chunk.text)?,
                Shape::KeyedRecords => self.read_keyed_record(&mut chunk.text)?,
                Shape::ColumnArrays | Shape::ColumnObjects => self.read_transposed_record(&mut chunk.text),
            }
            chunk.text.push(b'\n');
        }
        Ok(!chunk.text.is_empty())
    }

    fn read_top_level_value(&mut self, output: &mut Vec<u8>) -> Result<(), TableError> {
        output.extend(self.cursor.read_value()?);
        self.has_record = self.cursor.peek()?.is_some();
        Ok(())
    }

    fn read_array_element(&mut self, output: &mut Vec<u8>) -> Result<(), TableError> {
        output.extend(self.cursor.read_value()?);
        self.has_record = self.cursor.advance_to_next_item(b']')? || self.enter_next_page()?;
        Ok(())
    }

    /// Enters the next top-level array that has an element. Clients that paginate write one array for each page.
    fn enter_next_page(&mut self) -> Result<bool, TableError> {
        // The rest of a document around a nested list was validated when the list was found.
        if !self.is_top_level {
            return Ok(false);
        }
        loop {
            match self.cursor.peek()? {
                None => return Ok(false),
                Some(b'[') if self.cursor.enter_container(b']')? => return Ok(true),
                Some(b'[') => {}
                Some(_) => return Err(self.cursor.create_syntax_error("the end of the document")),
            }
        }
    }

    fn read_keyed_record(&mut self, output: &mut Vec<u8>) -> Result<(), TableError> {
        self.cursor.read_key(output)?;
        output.extend(self.cursor.read_value()?);
        self.has_record = self.cursor.advance_to_next_item(b'}')?;
        Ok(())
    }

    /// Writes the next value of each column as an array. For column objects the first column is the keys, and its value
    /// precedes the array as in a keyed record.
    fn read_transposed_record(&mut self, output: &mut Vec<u8>) {
        let key_column_count = usize::from(self.shape == Shape::ColumnObjects);
        for (column_index, (values, position)) in self.columns.iter_mut().enumerate() {
            if column_index >= key_column_count {
                output.push(if column_index == key_column_count { b'[' } else { b',' });
            }
            let value = values[*position..].split(|&byte| byte == VALUE_TERMINATOR).next().unwrap_or_default();
            output.extend(value);
            *position = (*position + value.len() + 1).min(values.len());
        }
        output.push(b']');
        self.has_record = self.columns.iter().any(|(values, position)| *position < values.len());
    }
}

/// Reads the members of a column-oriented object that `list` names.
fn read_columns(cursor: &mut Cursor, list: &RecordList) -> Result<Vec<(Vec<u8>, usize)>, TableError> {
    let closing_byte = if list.shape == Shape::ColumnObjects { b'}' } else { b']' };
    let mut names = list.column_names.iter().peekable();
    let mut columns = Vec::new();
    let mut row_keys = Vec::new();
    let mut key = Vec::new();
    let mut has_member = cursor.enter_container(b'}')?;
    while has_member {
        key.clear();
        cursor.read_key(&mut key)?;
        let is_container = matches!(cursor.peek()?, Some(b'[' | b'{'));
        if is_container && names.next_if_eq(&&decode_string(&key)).is_some() {
            row_keys.clear();
            columns.push((read_column(cursor, closing_byte, &mut row_keys, list.offset)?, 0));
        } else {
            cursor.skip_value(0)?;
        }
        has_member = cursor.advance_to_next_item(b'}')?;
    }
    if list.shape == Shape::ColumnObjects {
        columns.insert(0, (row_keys, 0));
    }
    Ok(columns)
}

/// Reads the values of an array or object, and appends the keys of an object to `row_keys`.
fn read_column(
    cursor: &mut Cursor,
    closing_byte: u8,
    row_keys: &mut Vec<u8>,
    table_offset: u64,
) -> Result<Vec<u8>, TableError> {
    let mut values = Vec::new();
    let mut has_value = cursor.enter_container(closing_byte)?;
    while has_value {
        if closing_byte == b'}' {
            cursor.read_key(row_keys)?;
            row_keys.push(VALUE_TERMINATOR);
        }
        values.extend(cursor.read_value()?);
        values.push(VALUE_TERMINATOR);
        if cursor.get_offset() - table_offset > MAX_TRANSPOSED_BYTES {
            return Err(Limit::Memory.into());
        }
        has_value = cursor.advance_to_next_item(closing_byte)?;
    }
    Ok(values)
}
