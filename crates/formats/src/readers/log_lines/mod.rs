//! Log files, as a table with the columns `timestamp` and `message`.
//!
//! A line without a timestamp, such as a banner or a frame of a stack trace, is not a row.

mod timestamp;

use std::io::{BufRead, BufReader};

use assurance_core::file_format::Format;
use jiff::civil::Date;

use super::batch::{BATCH_BYTES, Batch};
use super::csv::DELIMITERS;
use super::{ReadOptions, TableReader};
use crate::Layout;
use crate::content::TextInput;
use crate::error::{Limit, MAX_ROW_BYTES, TableError};
use timestamp::find_timestamp;

/// Lines that are sampled to tell a log from other text.
const SAMPLE_LINES: usize = 20;
/// Unless the file is named as a log, the text after a timestamp must have this many words.
const MIN_MESSAGE_WORDS: usize = 2;

struct LogReader<'a> {
    input: BufReader<TextInput<'a>>,
    layout: Layout,
    batch: Batch,
    /// Whether the batch that was read on opening is still to be returned.
    has_pending_batch: bool,
    line: Vec<u8>,
    line_number: u64,
    reference_date: Option<Date>,
}

pub(super) fn open<'a>(input: TextInput<'a>, options: &ReadOptions) -> Result<Box<dyn TableReader + 'a>, TableError> {
    let mut reader = LogReader {
        input: BufReader::with_capacity(BATCH_BYTES, input),
        layout: Layout::from_column_names(vec!["timestamp".into(), "message".into()]),
        batch: Batch::new(false),
        has_pending_batch: true,
        line: Vec::new(),
        line_number: 0,
        reference_date: options.reference_date,
    };
    if !reader.fill_batch()? {
        return Err(TableError::NotATable);
    }
    Ok(Box::new(reader))
}

impl LogReader<'_> {
    /// Reads the next rows. Returns whether there were any.
    fn fill_batch(&mut self) -> Result<bool, TableError> {
        self.batch.clear();
        while self.batch.bytes.len() < BATCH_BYTES && self.read_line()? {
            let Some(timestamp) = find_timestamp(&self.line) else { continue };
            self.batch.start_row(self.line_number);
            timestamp.format_into(self.reference_date, &mut self.batch.bytes)?;
            self.batch.end_cell(0);
            self.batch.bytes.extend(self.line[..timestamp.span.start].trim_ascii_start());
            self.batch.bytes.extend(self.line[timestamp.span.end..].trim_ascii_end());
            self.batch.end_cell(0);
        }
        Ok(!self.batch.rows.is_empty())
    }

    /// Reads the next line without its LF, CRLF or CR. Returns whether there was one.
    fn read_line(&mut self) -> Result<bool, TableError> {
        self.line.clear();
        self.line_number += 1;
        while self.line.len() <= MAX_ROW_BYTES {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                // A download that was allocated in full and then interrupted ends in zeros.
                if self.line.ends_with(&[0]) {
                    return Err(TableError::Truncated { format: Format::Log.get_name() });
                }
                return Ok(!self.line.is_empty());
            }
            let length = memchr::memchr2(b'\n', b'\r', buffer).unwrap_or(buffer.len());
            let terminator = buffer.get(length).copied();
            self.line.extend(&buffer[..length]);
            self.input.consume(length + usize::from(terminator.is_some()));
            if terminator == Some(b'\r') && self.input.fill_buf()?.starts_with(b"\n") {
                self.input.consume(1);
            }
            if terminator.is_some() {
                return Ok(true);
            }
        }
        Err(Limit::RowBytes.into())
    }
}

impl TableReader for LogReader<'_> {
    fn get_layout(&self) -> &Layout {
        &self.layout
    }

    fn get_format(&self) -> Format {
        Format::Log
    }

    fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        let has_batch = std::mem::take(&mut self.has_pending_batch) || self.fill_batch()?;
        Ok(has_batch.then_some(&self.batch))
    }
}

/// Whether text that is not named as a log is one: most of its first lines have a timestamp and a message, and they
/// are not the rows of a delimited table.
pub(crate) fn is_log_text(head: &[u8]) -> bool {
    let entry_count = sample_lines(head).filter(|line| is_log_entry(line)).count();
    entry_count * 2 > sample_lines(head).count() && !is_delimited_text(head)
}

/// Whether the first lines are a delimited table: each has the same number of one delimiter, and the first is a header
/// or has its timestamp as a whole field.
pub(crate) fn is_delimited_text(head: &[u8]) -> bool {
    let Some(first_line) = sample_lines(head).next() else { return false };
    let byte_after_timestamp = find_timestamp(first_line).map(|timestamp| first_line.get(timestamp.span.end).copied());
    DELIMITERS.into_iter().any(|delimiter| {
        let count_delimiters = |line: &[u8]| memchr::memchr_iter(delimiter, line).count();
        let expected_count = count_delimiters(first_line);
        expected_count > 0
            && byte_after_timestamp.is_none_or(|byte| byte.is_none_or(|byte| byte == delimiter || byte == b'"'))
            && sample_lines(head).nth(1).is_some()
            && sample_lines(head).all(|line| count_delimiters(line) == expected_count)
    })
}

fn is_log_entry(line: &[u8]) -> bool {
    let Some(timestamp) = find_timestamp(line) else { return false };
    let (before, after) = (&line[..timestamp.span.start], &line[timestamp.span.end..]);
    let is_field =
        before.last().into_iter().chain(after.first()).any(|byte| DELIMITERS.contains(byte) || *byte == b'"');
    let words = after.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    !is_field && words.count() >= MIN_MESSAGE_WORDS && after.iter().any(u8::is_ascii_alphabetic)
}

/// Returns the first lines that are not blank. A last line without a line ending may be incomplete and is dropped, unless
/// it is the only one.
fn sample_lines(head: &[u8]) -> impl Iterator<Item = &[u8]> {
    let whole_lines = &head[..memchr::memrchr2(b'\n', b'\r', head).unwrap_or(head.len())];
    whole_lines
        .split(|byte| b"\n\r".contains(byte))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
        .take(SAMPLE_LINES)
}
