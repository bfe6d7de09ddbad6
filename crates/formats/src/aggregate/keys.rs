//! One column of a table, as keys.

use std::ops::ControlFlow;

use assurance_core::number::is_decoded;
use assurance_core::text::truncate_text;

use crate::source::Reader;
use crate::structure::{RowVisitor, ScanError, ScanOptions, ScanReport, scan_rows};
use crate::{ReadOptions, Row};

/// The limit for the text of the keys of one file, which is held in memory: about ten million long paths.
pub const MAX_KEY_BYTES: usize = 512 << 20;
/// The limit for the keys of one file. Each takes about 40 bytes besides its text.
pub const MAX_KEY_COUNT: usize = 20_000_000;

/// Keys in one buffer. A `String` for each key would double the time.
#[derive(Debug, Default)]
pub struct KeyBuffer {
    text: String,
    ends: Vec<u32>,
}

#[derive(Debug)]
pub struct KeyColumn {
    pub keys: KeyBuffer,
    /// Data rows whose cell is blank.
    pub blank_count: u64,
    pub report: ScanReport,
}

/// Each message follows the file's name.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum KeyColumnError {
    #[error(transparent)]
    Scan(#[from] ScanError),
    #[error("has a key that is not valid UTF-8, {0:?}")]
    NotUtf8(String),
    #[error("has no string or integer key in record {0}")]
    NoKey(u64),
    #[error("exceeds the limit of {MAX_KEY_COUNT} keys or {} MiB of keys: split it", MAX_KEY_BYTES >> 20)]
    TooManyKeys,
}

impl KeyBuffer {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let mut start = 0;
        self.ends.iter().map(move |&end| &self.text[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    fn push(&mut self, key: &str) -> Result<(), KeyColumnError> {
        if self.text.len() + key.len() > MAX_KEY_BYTES || self.ends.len() == MAX_KEY_COUNT {
            return Err(KeyColumnError::TooManyKeys);
        }
        self.text += key;
        self.ends.push(self.text.len() as u32);
        Ok(())
    }
}

/// Reads the cells of `column` in the data rows that satisfy `options.filter`. If `requires_key`, as for JSON records,
/// a blank cell or a fraction is an error.
///
/// # Errors
/// Fails unless every row can be read and every key decoded.
pub fn read_key_column(
    reader: Reader,
    file_name: &str,
    options: &ScanOptions,
    column: &str,
    requires_key: bool,
) -> Result<KeyColumn, KeyColumnError> {
    let columns = [column];
    let options = ScanOptions { read: ReadOptions { columns: Some(&columns), ..options.read }, ..*options };
    let scan = scan_rows(reader, file_name, &options, |layout| {
        let column_index = layout.find_column(column)?;
        Ok(KeyCollector { column_index, requires_key, keys: KeyBuffer::default(), blank_count: 0, error: None })
    })?;
    let mut column = KeyColumn { keys: KeyBuffer::default(), blank_count: 0, report: scan.report };
    for collector in scan.parts.into_iter().map(|part| part.visitor) {
        if let Some(error) = collector.error {
            return Err(error);
        }
        column.blank_count += collector.blank_count;
        if column.keys.ends.is_empty() {
            column.keys = collector.keys;
        } else {
            collector.keys.iter().try_for_each(|key| column.keys.push(key))?;
        }
    }
    column.report.verify()?;
    Ok(column)
}

struct KeyCollector {
    column_index: usize,
    requires_key: bool,
    keys: KeyBuffer,
    blank_count: u64,
    error: Option<KeyColumnError>,
}

impl KeyCollector {
    #[inline]
    fn add_row(&mut self, row: Row) -> Result<(), KeyColumnError> {
        let cell = row.cell(self.column_index);
        let is_number = row.is_typed_number(self.column_index);
        let key = match &*cell {
            // How exports keep a spreadsheet from dropping the zeros of `007`.
            [b'=', b'"', key @ .., b'"'] => key,
            // A data frame stores an integer column that has a null as floats.
            [integer @ .., b'.', b'0'] if is_number => integer,
            key => key,
        };
        if self.requires_key && (key.is_empty() || is_number && key.iter().any(|byte| b".eE".contains(byte))) {
            return Err(KeyColumnError::NoKey(row.number()));
        }
        match str::from_utf8(key) {
            Ok("") => self.blank_count += 1,
            Ok(text) if text.is_ascii() || is_decoded(key) => self.keys.push(text)?,
            _ => return Err(KeyColumnError::NotUtf8(truncate_text(&String::from_utf8_lossy(key)))),
        }
        Ok(())
    }
}

impl RowVisitor for KeyCollector {
    #[inline]
    fn visit_row(&mut self, row: Row<'_>) -> ControlFlow<()> {
        match self.add_row(row) {
            Ok(()) => ControlFlow::Continue(()),
            Err(error) => {
                self.error = Some(error);
                ControlFlow::Break(())
            }
        }
    }
}
