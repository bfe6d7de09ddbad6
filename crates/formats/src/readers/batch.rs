//! Some thousands of rows in one buffer. Every reader returns this form, so that no cell is allocated and a column can
//! be summed in one tight loop.

use std::borrow::Cow;

use crate::error::{Limit, MAX_CELLS};

/// The usual size of a batch. With its index it stays in the processor's level-2 cache.
pub const BATCH_BYTES: usize = 64 << 10;
/// Unused bytes before the first cell, so that a vector can be loaded backwards from the end of any cell.
pub const PADDING_BYTES: usize = 32;
/// The byte after a cell that its format stores as a number. Its decimal separator is always a point.
pub const TYPED_NUMBER_TERMINATOR: u8 = 1;
/// DOS programs end a file with this byte.
const END_OF_FILE_MARKER: u8 = 0x1a;

#[derive(Clone)]
pub struct Batch {
    /// The padding, then the cells, each followed by one terminator byte.
    pub bytes: Vec<u8>,
    /// The index in `bytes` of each cell's terminator. The first entry is the last byte of the padding.
    pub cell_ends: Vec<u32>,
    pub rows: Vec<RowSpan>,
    /// Whether the cells are from delimited text, and so may still be quoted.
    pub is_delimited: bool,
    /// The index in `bytes` of the line ending that was added at the end of delimited text, or 0.
    pub synthetic_newline_offset: u32,
}

/// The position of a row in its batch.
#[derive(Clone, Copy)]
pub struct RowSpan {
    pub number: u64,
    /// The index of the entry in `cell_ends` that precedes the row's first cell.
    pub first_cell_index: u32,
    pub cell_count: u32,
}

/// One row of a batch.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub(crate) batch: &'a Batch,
    pub(crate) span: RowSpan,
}

impl Batch {
    pub fn new(is_delimited: bool) -> Self {
        Self {
            bytes: vec![0; PADDING_BYTES],
            cell_ends: vec![PADDING_BYTES as u32 - 1],
            rows: Vec::new(),
            is_delimited,
            synthetic_newline_offset: 0,
        }
    }

    pub fn rows(&self) -> impl DoubleEndedIterator<Item = Row<'_>> + ExactSizeIterator + Clone {
        self.rows.iter().map(|&span| Row { batch: self, span })
    }

    pub fn clear(&mut self) {
        self.bytes.truncate(PADDING_BYTES);
        self.cell_ends.truncate(1);
        self.rows.clear();
    }

    /// Starts a row. Each [`Batch::end_cell`] adds a cell to it.
    #[inline]
    pub fn start_row(&mut self, number: u64) {
        self.rows.push(RowSpan { number, first_cell_index: self.cell_ends.len() as u32 - 1, cell_count: 0 });
    }

    /// Ends a cell that consists of the bytes added since the previous one.
    #[inline]
    pub fn end_cell(&mut self, terminator: u8) {
        self.cell_ends.push(self.bytes.len() as u32);
        self.bytes.push(terminator);
        if let Some(row) = self.rows.last_mut() {
            row.cell_count += 1;
        }
    }
}

impl<'a> Row<'a> {
    /// Returns the 1-based row number. In delimited text and sheets it counts titles and empty rows, as a spreadsheet
    /// does. In a log it is the line number.
    pub fn number(self) -> u64 {
        self.span.number
    }

    /// Returns the number of cells, blank ones included.
    pub fn cell_count(self) -> usize {
        self.span.cell_count as usize
    }

    /// Returns a cell without its quotes and surrounding whitespace, or an empty one if the row is shorter.
    ///
    /// The cell is copied only if it contains a doubled quote. A stored date is ISO 8601 text.
    #[inline]
    pub fn cell(self, index: usize) -> Cow<'a, [u8]> {
        match self.raw_cell(index) {
            unquoted @ ([b'#'..=0xff] | [b'#'..=0xff, .., b'!'..=0xff]) => unquoted.into(),
            raw_cell => self.trim_and_unquote(raw_cell),
        }
    }

    pub fn cells(self) -> impl DoubleEndedIterator<Item = Cow<'a, [u8]>> + ExactSizeIterator {
        (0..self.cell_count()).map(move |index| self.cell(index))
    }

    /// Whether the format stores the cell at `index` as a number, and not as text.
    #[inline]
    pub fn is_typed_number(self, index: usize) -> bool {
        index < self.cell_count() && self.get_terminator(index) == TYPED_NUMBER_TERMINATOR
    }

    /// Returns a batch that contains only this row.
    pub(crate) fn to_batch(self) -> Batch {
        let mut copy = Batch::new(self.batch.is_delimited);
        copy.start_row(self.number());
        for index in 0..self.cell_count() {
            copy.bytes.extend(self.raw_cell(index));
            copy.end_cell(self.get_terminator(index));
        }
        copy.synthetic_newline_offset = if self.is_unterminated() { copy.cell_ends[self.cell_count()] } else { 0 };
        copy
    }

    /// Whether the file ends in this row, with no line ending.
    pub(crate) fn is_unterminated(self) -> bool {
        self.batch.cell_ends[self.span.first_cell_index as usize + self.cell_count()]
            == self.batch.synthetic_newline_offset
    }

    #[inline]
    pub(crate) fn raw_cell(self, index: usize) -> &'a [u8] {
        if index >= self.cell_count() {
            return &[];
        }
        let end_index = self.span.first_cell_index as usize + index;
        &self.batch.bytes[self.batch.cell_ends[end_index] as usize + 1..self.batch.cell_ends[end_index + 1] as usize]
    }

    /// Returns the row as it is in the batch, without its line ending.
    pub(crate) fn get_raw_bytes(self) -> &'a [u8] {
        let cell_ends = &self.batch.cell_ends[self.span.first_cell_index as usize..];
        &self.batch.bytes[cell_ends[0] as usize + 1..cell_ends[self.cell_count()] as usize]
    }

    /// Returns the number of cells up to the last one that is not blank.
    pub(crate) fn trimmed_cell_count(self) -> usize {
        self.cells().rposition(|cell| !cell.is_empty()).map_or(0, |last_index| last_index + 1)
    }

    pub(crate) fn count_non_blank_cells(self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    #[inline]
    fn get_terminator(self, index: usize) -> u8 {
        self.batch.bytes[self.batch.cell_ends[self.span.first_cell_index as usize + index + 1] as usize]
    }

    fn trim_and_unquote(self, raw_cell: &'a [u8]) -> Cow<'a, [u8]> {
        match raw_cell.trim_ascii() {
            [b'"', content @ .., b'"'] if self.batch.is_delimited && !content.contains(&b'"') => {
                content.trim_ascii().into()
            }
            [b'"', rest @ ..] if self.batch.is_delimited => unquote(rest).trim_ascii().to_vec().into(),
            [END_OF_FILE_MARKER] => Cow::default(),
            unquoted => unquoted.into(),
        }
    }
}

/// Decodes the text after an opening quote. Any text after the closing quote is kept unchanged.
fn unquote(mut rest: &[u8]) -> Vec<u8> {
    let mut text = Vec::with_capacity(rest.len());
    while let Some(quote_index) = memchr::memchr(b'"', rest) {
        text.extend(&rest[..quote_index]);
        rest = &rest[quote_index + 1..];
        let Some(after_doubled_quote) = rest.strip_prefix(b"\"") else { break };
        text.push(b'"');
        rest = after_doubled_quote;
    }
    text.extend(rest);
    text
}

/// Bounds the blank cells of a sparse format, in which a few bytes can stand for a row of thousands of them.
pub(crate) struct BlankCellBudget {
    remaining_cells: u64,
}

impl Default for BlankCellBudget {
    fn default() -> Self {
        Self { remaining_cells: MAX_CELLS }
    }
}

impl BlankCellBudget {
    /// Accounts for `blank_count` blank cells beside `data_units` stored cells or bytes.
    #[inline]
    pub fn spend(&mut self, blank_count: u64, data_units: u64) -> Result<(), Limit> {
        /// An estimate of the sparsest real table.
        const MAX_BLANK_CELLS_PER_UNIT: u64 = 200;
        let available_cells = self.remaining_cells + data_units * MAX_BLANK_CELLS_PER_UNIT;
        self.remaining_cells = available_cells.checked_sub(blank_count).ok_or(Limit::Cells)?;
        Ok(())
    }
}
