//! Buffers delimited text and splits it into batches of rows.

use std::io::{Read, Seek};

use super::delimiter::{DELIMITERS, DelimiterFit, measure_fit, parse_declaration};
use super::quoting::{find_enclosed_rows, may_omit_quoting};
use super::split::{Dialect, Split, split_rows};
use crate::content::TextInput;
use crate::error::{Limit, MAX_ROW_BYTES, TableError};
use crate::readers::batch::{BATCH_BYTES, PADDING_BYTES};
use crate::source::Reader;
use crate::structure::{HEADER_SAMPLE_ROWS, Layout};
use crate::{Batch, ReadOptions};

/// The delimiter of a table that has one column.
const NO_DELIMITER: u8 = b'\n';
/// A batch grows to this size for long rows. It is exceeded only by a single row.
const MAX_BATCH_BYTES: usize = 16 * BATCH_BYTES;
/// Columns are summed one batch at a time, which is only fast if a batch has about this many rows.
const MIN_BATCH_ROWS: usize = 64;
/// Most compressed files are small. The buffer grows for those that are not.
const INITIAL_STREAM_BYTES: usize = BATCH_BYTES / 16;
const GROWTH_FACTOR: usize = 4;

pub(crate) struct RowSplitter<'a> {
    input: TextInput<'a>,
    /// The offset at which to stop reading a [`TextInput::File`].
    end_offset: u64,
    batch: Batch,
    /// The length of the part of `batch.bytes` that is in use.
    length: usize,
    /// Whether the input has ended. The buffer then ends with a line ending that was not in the input.
    is_at_end: bool,
    /// Whether `batch` has been split and not yet returned.
    is_batch_pending: bool,
    dialect: Dialect,
    /// Whether this splitter reads from the start of the table, and so may conclude that it uses no quoting.
    may_disable_quoting: bool,
    /// The cell count of the last row of an earlier batch.
    last_cell_count: Option<usize>,
    /// The number of the row that the buffer starts with.
    first_row: u64,
    split: Split,
}

impl<'a> RowSplitter<'a> {
    /// Reads enough rows to infer the layout, and splits them at the declared or inferred delimiter.
    pub(super) fn open(input: TextInput<'a>, options: &ReadOptions) -> Result<Self, TableError> {
        let mut splitter = Self::new(input, u64::MAX)?;
        splitter.may_disable_quoting = true;
        let declaration = parse_declaration(splitter.get_unsplit_bytes());
        if let Some((_, length)) = declaration {
            // A spreadsheet does not show this line, so it has no row number.
            splitter.discard(length);
            splitter.first_row = 0;
        }
        splitter.read_sample(options.delimiter.or(declaration.map(|(delimiter, _)| delimiter)), options.header_row)?;
        if splitter.batch.rows.is_empty() {
            splitter.advance()?;
        }
        Ok(splitter)
    }

    /// Reads the rows of a table from the reader's position to `end_offset`, numbered from 1.
    pub fn resume(reader: Reader<'a>, end_offset: u64, layout: &Layout) -> Result<Self, TableError> {
        let mut splitter = Self::new(TextInput::File(reader), end_offset)?;
        splitter.split_with(layout.delimiter.unwrap_or(NO_DELIMITER));
        Ok(splitter)
    }

    fn new(mut input: TextInput<'a>, end_offset: u64) -> Result<Self, TableError> {
        let capacity = match &mut input {
            TextInput::File(reader) => {
                let size = end_offset.min(reader.size()).saturating_sub(reader.stream_position()?);
                size.min(BATCH_BYTES as u64) as usize
            }
            TextInput::Stream(_) => INITIAL_STREAM_BYTES,
        };
        let mut splitter = Self {
            input,
            end_offset,
            batch: Batch::new(true),
            length: PADDING_BYTES,
            is_at_end: false,
            is_batch_pending: true,
            dialect: Dialect { delimiter: NO_DELIMITER, has_quoting: true },
            may_disable_quoting: false,
            last_cell_count: None,
            first_row: 1,
            split: Split {
                rest_offset: PADDING_BYTES,
                next_row: 1,
                ends_in_quotes: false,
                has_multiline_cell: false,
                error: None,
            },
        };
        splitter.fill(capacity + 1)?;
        Ok(splitter)
    }

    pub(super) fn get_delimiter(&self) -> Option<u8> {
        Some(self.dialect.delimiter).filter(|&delimiter| delimiter != NO_DELIMITER)
    }

    pub(super) fn get_first_batch(&mut self) -> &mut Batch {
        &mut self.batch
    }

    pub fn read_batch(&mut self) -> Result<Option<&Batch>, TableError> {
        let has_batch = std::mem::take(&mut self.is_batch_pending) || self.advance()?;
        Ok(has_batch.then_some(&self.batch))
    }

    /// See [`crate::TableReader::get_unread_range`].
    pub(super) fn get_unread_range(&self) -> Option<(u64, u64)> {
        let TextInput::File(reader) = &self.input else { return None };
        if self.is_at_end || self.split.error.is_some() || !self.dialect.has_quoting {
            return None;
        }
        let position = reader.clone().stream_position().ok()?;
        Some((position - self.get_unsplit_bytes().len() as u64, self.split.next_row))
    }

    /// Returns the number of rows, empty ones included, in an input that was read to its final line ending.
    pub fn count_finished_rows(&self) -> u64 {
        // Rows are numbered from 1, and the line ending that is appended to the input adds an empty row.
        self.split.next_row - 2
    }

    fn get_unsplit_bytes(&self) -> &[u8] {
        &self.batch.bytes[self.split.rest_offset..self.length]
    }

    /// Grows the buffer until it has [`HEADER_SAMPLE_ROWS`] rows from `header_row` on, or cannot have.
    fn read_sample(&mut self, delimiter: Option<u8>, header_row: Option<u64>) -> Result<(), TableError> {
        loop {
            match delimiter {
                Some(delimiter) => self.split_with(delimiter),
                None => self.split_with_best_delimiter(header_row),
            }
            let row_count = self.batch.rows().filter(|row| row.number() >= header_row.unwrap_or(0)).count();
            let has_sample = row_count >= HEADER_SAMPLE_ROWS || self.length > MAX_BATCH_BYTES && row_count > 0;
            if has_sample || self.is_at_end || self.split.error.is_some() {
                return Ok(());
            }
            let buffered_bytes = self.length - PADDING_BYTES;
            if row_count == 0 && self.split.rest_offset > PADDING_BYTES {
                // The rows so far are empty or above `header_row`, and there may be any number of them.
                self.discard(self.split.rest_offset - PADDING_BYTES);
                self.first_row = self.split.next_row;
                self.fill(self.length - PADDING_BYTES + BATCH_BYTES)?;
            } else {
                self.check_row_length()?;
                self.fill(GROWTH_FACTOR * buffered_bytes)?;
            }
        }
    }

    fn split_with_best_delimiter(&mut self, header_row: Option<u64>) {
        let mut best: Option<(DelimiterFit, u8)> = None;
        let mut last_tried = None;
        let text = &self.batch.bytes[PADDING_BYTES..self.length];
        let candidates: Vec<_> = DELIMITERS.into_iter().filter(|&byte| memchr::memchr(byte, text).is_some()).collect();
        for &delimiter in &candidates {
            self.split_with(delimiter);
            // The only candidate needs no score if it splits the first row.
            if candidates.len() == 1 && self.batch.rows.first().is_some_and(|row| row.cell_count > 1) {
                return;
            }
            last_tried = Some(delimiter);
            let fit = match self.split.error {
                // So many cells are no coincidence, and the row would otherwise be read as one cell.
                Some(TableError::Limit(_)) if self.batch.rows.len() < 2 => Some(DelimiterFit::default()),
                // There are only delimiters, as when a spreadsheet saves a sheet that was cleared.
                None if self.batch.rows.is_empty() && self.split.rest_offset > PADDING_BYTES => {
                    Some(DelimiterFit::default())
                }
                _ => measure_fit(&self.batch, header_row),
            };
            if let Some(fit) = fit
                && best.is_none_or(|(best_fit, _)| fit >= best_fit)
            {
                best = Some((fit, delimiter));
            }
        }
        let delimiter = best.map_or(NO_DELIMITER, |(_, delimiter)| delimiter);
        if last_tried != Some(delimiter) {
            self.split_with(delimiter);
        }
    }

    /// Reads and splits the next batch. Returns `false` at the end of the input.
    fn advance(&mut self) -> Result<bool, TableError> {
        if let Some(error) = self.split.error.take() {
            return Err(error);
        }
        if self.is_at_end {
            return Ok(false);
        }
        self.check_row_length()?;
        self.last_cell_count = self.batch.rows().next_back().map(|row| row.cell_count()).or(self.last_cell_count);
        let mean_row_bytes = self.split.rest_offset / self.batch.rows.len().max(1);
        self.discard(self.split.rest_offset - PADDING_BYTES);
        self.first_row = self.split.next_row;
        let capacity = (mean_row_bytes * MIN_BATCH_ROWS).clamp(BATCH_BYTES, MAX_BATCH_BYTES);
        self.fill(capacity.max(GROWTH_FACTOR * (self.length - PADDING_BYTES)))?;
        self.split_buffer();
        Ok(true)
    }

    /// Fails if the unfinished row is already too long.
    fn check_row_length(&self) -> Result<(), TableError> {
        let row = self.get_unsplit_bytes();
        if row.len() <= MAX_ROW_BYTES {
            Ok(())
        } else if self.split.ends_in_quotes && row.contains(&b'\n') {
            Err(TableError::UnclosedQuote { row: self.split.next_row })
        } else {
            Err(Limit::RowBytes.into())
        }
    }

    fn discard(&mut self, byte_count: usize) {
        self.batch.bytes.copy_within(PADDING_BYTES + byte_count..self.length, PADDING_BYTES);
        self.length -= byte_count;
    }

    /// Reads until the buffer has `capacity` bytes, and at least one more than it had, or the input ends.
    fn fill(&mut self, capacity: usize) -> Result<(), TableError> {
        let target_length = (PADDING_BYTES + capacity.min(MAX_BATCH_BYTES + MAX_ROW_BYTES + 2)).max(self.length + 1);
        if self.batch.bytes.len() < target_length {
            self.batch.bytes.resize(target_length, 0);
        }
        while self.length < target_length && !self.is_at_end {
            let free = &mut self.batch.bytes[self.length..target_length];
            let byte_count = match &mut self.input {
                TextInput::Stream(stream) => stream.read(free)?,
                TextInput::File(reader) => {
                    let remaining_bytes = self.end_offset.saturating_sub(reader.stream_position()?);
                    reader.take(remaining_bytes).read(free)?
                }
            };
            if byte_count == 0 {
                free[0] = b'\n';
                self.is_at_end = true;
            }
            self.length += byte_count.max(1);
        }
        Ok(())
    }

    fn split_with(&mut self, delimiter: u8) {
        self.dialect = Dialect { delimiter, has_quoting: true };
        self.split_buffer();
    }

    fn split_buffer(&mut self) {
        self.split_strictly();
        let has_quote_error = matches!(self.split.error, Some(TableError::UnclosedQuote { .. }));
        let is_quote_stray =
            has_quote_error || self.split.ends_in_quotes && self.get_unsplit_bytes().len() > MAX_ROW_BYTES;
        if is_quote_stray && self.may_disable_quoting && may_omit_quoting(self.dialect.delimiter) {
            self.try_without_quoting();
        }
    }

    /// Splits the buffer. A quote that is never closed, or that encloses rows, ends the batch with an error.
    fn split_strictly(&mut self) {
        self.batch.synthetic_newline_offset = if self.is_at_end { self.length as u32 - 1 } else { 0 };
        self.split = split_rows(&mut self.batch, self.length, self.dialect, self.first_row);
        if self.is_at_end && self.split.ends_in_quotes {
            self.split.error.get_or_insert(TableError::UnclosedQuote { row: self.split.next_row });
        }
        if self.split.has_multiline_cell
            && let Some(index) = find_enclosed_rows(&self.batch, self.dialect.delimiter)
        {
            self.split.error = Some(TableError::UnclosedQuote { row: self.batch.rows[index].number });
            self.batch.rows.truncate(index);
        }
    }

    /// Disables quoting if the rows before the stray quote then keep their cells, and all later rows have as many.
    fn try_without_quoting(&mut self) {
        let cell_counts: Vec<_> = self.batch.rows().map(|row| row.cell_count()).collect();
        let Some(usual_count) = cell_counts.last().copied().or(self.last_cell_count) else { return };
        self.dialect.has_quoting = false;
        self.split_strictly();
        let expected_counts = cell_counts.iter().copied().chain(std::iter::repeat(usual_count));
        let is_regular = self.batch.rows().zip(expected_counts).all(|(row, expected)| row.cell_count() == expected);
        // A file that ends in the quote's own row, without a line ending, is more likely truncated.
        let is_quote_row_complete = self.batch.rows().nth(cell_counts.len()).is_some_and(|row| !row.is_unterminated());
        if !(is_regular && is_quote_row_complete) {
            self.dialect.has_quoting = true;
            self.split_strictly();
        }
    }
}
