//! The columns of a table, and what was decided from its first rows.

use std::ops::RangeInclusive;

use assurance_core::number::{DecimalSeparator, ParsedNumber, is_decoded};
use assurance_core::text::strip_byte_order_mark;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::body;
use super::cell::CellType;
use super::header::{TableStart, find_table_start};
use super::report::{ScanError, SkippedRow, SkippedRowKind, StructureWarning};
use super::sample::{Sample, SampleRow, infer_column_types};
use crate::{Batch, ReadOptions, Row, TableError};

const MAX_HEAD_ROWS: usize = 2_000;
/// The head of a table with more than 100 columns has fewer rows, so that most of the file is read in parallel.
const MAX_HEAD_CELLS: usize = 200_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// `None` if the first row of the table is data.
    pub header: Option<Header>,
    /// `None` unless the table is delimited text with several columns.
    pub delimiter: Option<u8>,
    pub sheet: Option<String>,
    /// The number of columns, up to the last one that has a name or a value in the first rows.
    pub column_count: usize,
    /// A unique name for each column.
    names: Vec<String>,
    /// Whether the format declares its columns, as JSON and Parquet do. Every row is then data.
    pub(crate) has_schema: bool,
    /// The cell counts of a row that needs no check for shifted cells.
    pub(super) min_cell_count: usize,
    pub(super) max_cell_count: usize,
    /// More than `max_cell_count` if every row ends with a delimiter.
    pub(super) padded_cell_count: usize,
    pub(crate) column_types: Vec<CellType>,
    /// The smallest and largest number of each column in the first rows.
    pub(super) value_ranges: Vec<Option<RangeInclusive<f64>>>,
    /// The smallest difference between adjacent row numbers.
    pub(super) row_step: u64,
    /// Whether the first rows show that a lone text cell in a column of text is a section label.
    pub(super) has_section_labels: bool,
    /// Whether the first cell of every row is the same record type code.
    pub(super) has_record_type_column: bool,
    /// The titles and the units row.
    pub(super) skipped_rows: Vec<SkippedRow>,
    pub(crate) warnings: Vec<StructureWarning>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub row: u64,
    /// The cells as written, with U+FFFD in place of invalid bytes. See [`Layout::get_names`] for unique names.
    pub names: Vec<String>,
}

/// Returns a key that is equal for names that differ only in case, spacing, invisible characters or Unicode form.
pub fn normalize_name(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_graphic()) {
        return name.to_ascii_lowercase();
    }
    let name = name.replace(['\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}'], "");
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().nfc().collect()
}

impl Layout {
    /// Returns the layout of a format that declares its columns.
    pub fn from_column_names(names: Vec<String>) -> Self {
        let column_count = names.len();
        Self {
            names: make_unique_names(&names, column_count),
            header: Some(Header { row: 0, names }),
            column_count,
            has_schema: true,
            min_cell_count: column_count,
            ..Self::default()
        }
    }

    /// Infers the layout from the first batch of a table, and removes the rows above its data from that batch.
    ///
    /// # Errors
    /// The batch has no rows, or `options.header_row` is not one of them.
    pub fn detect(batch: &mut Batch, options: &ReadOptions) -> Result<Self, TableError> {
        let first_row = options.header_row.unwrap_or(0);
        let titles_above_sample = batch.rows().take_while(|row| row.number() < first_row).count();
        let sample = Sample::new(batch.rows().skip(titles_above_sample));
        let start = locate_table(&sample, options.header_row)?;
        let mut layout = Self::from_rows(&sample.rows[start.index..], start.has_header, sample.row_step);
        if let Some(row) = start.alternative_header_row {
            layout.warnings.push(StructureWarning::AmbiguousHeader { row });
        }
        let titles = batch.rows().take(titles_above_sample + start.index);
        layout
            .skipped_rows
            .splice(..0, titles.map(|row| SkippedRow { row: row.number(), kind: SkippedRowKind::Title }));
        batch.rows.drain(..layout.skipped_rows.len() + usize::from(start.has_header));
        Ok(layout)
    }

    /// `rows` starts with the header or, if there is none, with the first data row.
    fn from_rows(rows: &[SampleRow], has_header: bool, row_step: u64) -> Self {
        let (first, mut data) = (&rows[0], &rows[usize::from(has_header)..]);
        let header = has_header.then(|| Header {
            row: first.row.number(),
            names: first.row.cells().map(|name| String::from_utf8_lossy(&name).into_owned()).collect(),
        });
        let mut skipped_rows = Vec::new();
        if has_header && body::starts_with_units_row(data) {
            skipped_rows.push(SkippedRow { row: data[0].row.number(), kind: SkippedRowKind::Units });
            data = &data[1..];
        }
        let max_value_width = data.iter().map(|row| row.types.len()).max().unwrap_or_default();
        let (min_cell_count, column_count, max_cell_count) = match (first.row.batch.is_delimited, has_header) {
            (true, true) => {
                let (named_count, cell_count) = (first.types.len(), first.row.cell_count());
                (named_count, max_value_width.clamp(named_count, cell_count), cell_count)
            }
            (true, false) => (first.row.cell_count(), first.row.cell_count(), first.row.cell_count()),
            (false, true) => (1, first.types.len(), first.types.len()),
            (false, false) => (1, max_value_width, max_value_width),
        };
        // One row that ends with an extra delimiter may have shifted. If all do, it is the file's format.
        let cell_counts = data.iter().map(|row| row.row.cell_count());
        let padded_cell_count = cell_counts.filter(|&count| count >= min_cell_count).min().unwrap_or(0);
        let column_types = infer_column_types(data);
        Self {
            names: make_unique_names(header.as_ref().map_or(&[], |header| &header.names), column_count),
            header,
            column_count,
            min_cell_count,
            max_cell_count,
            padded_cell_count: padded_cell_count.max(max_cell_count),
            value_ranges: find_value_ranges(data, column_count),
            row_step,
            has_section_labels: body::has_section_labels(data, &column_types),
            has_record_type_column: has_record_type_column(data),
            column_types,
            skipped_rows,
            ..Self::default()
        }
    }

    /// Returns a unique name for each column: `column 4` if it has none, and `X (1)`, `X (2)` if it is repeated.
    pub fn get_names(&self) -> &[String] {
        &self.names
    }

    /// Returns the name of the column at `index`, which may be past [`Layout::column_count`].
    pub fn get_name(&self, index: usize) -> String {
        self.names.get(index).cloned().unwrap_or_else(|| format_default_name(index))
    }

    pub fn is_header_decoded(&self) -> bool {
        (0..self.column_count).all(|index| self.is_name_decoded(index))
    }

    /// Returns whether the header cell at `index`, if there is one, was decoded without loss.
    pub fn is_name_decoded(&self, index: usize) -> bool {
        self.get_header_cells().get(index).is_none_or(|name| is_decoded(name.as_bytes()))
    }

    /// Returns the index of the column whose name equals `name` under [`normalize_name`].
    ///
    /// # Errors
    /// No column has that name, or several do.
    pub fn find_column(&self, name: &str) -> Result<usize, ScanError> {
        let key = normalize_name(name);
        if let Some(index) = self.names.iter().position(|name| normalize_name(name) == key) {
            return Ok(index);
        }
        Err(self.describe_missing_column(name))
    }

    /// Returns the error for a `name` that is not one of [`Layout::get_names`].
    pub fn describe_missing_column(&self, name: &str) -> ScanError {
        let key = normalize_name(name);
        if self.names.iter().any(|name| name.ends_with(" (1)") && normalize_name(&name[..name.len() - 4]) == key) {
            return ScanError::DuplicateColumn(name.into());
        }
        ScanError::NoSuchColumn {
            name: name.into(),
            columns: self.names.clone(),
            is_header_decoded: self.is_header_decoded(),
        }
    }

    /// Returns the number of data rows in the head of the table, which is read on one thread and in more detail.
    pub(crate) fn count_head_rows(&self) -> usize {
        (MAX_HEAD_CELLS / self.column_count.max(1)).min(MAX_HEAD_ROWS)
    }

    pub(crate) fn get_column_type(&self, index: usize) -> CellType {
        self.column_types.get(index).copied().unwrap_or_default()
    }

    fn get_header_cells(&self) -> &[String] {
        self.header.as_ref().map_or(&[], |header| &header.names)
    }

    /// Returns the first cell of a repeated header. In a table of one column, that text may be a value.
    pub(super) fn get_first_header_cell(&self) -> Option<&[u8]> {
        self.get_header_cells().first().filter(|_| self.column_count > 1).map(String::as_bytes)
    }

    /// Returns whether `row` repeats the header, as where exports were concatenated.
    pub(super) fn is_repeated_header(&self, row: Row) -> bool {
        if self.get_first_header_cell().is_none() {
            return false;
        }
        let first_cell = row.raw_cell(0);
        let first_cell = strip_byte_order_mark(first_cell);
        let ([b'"', first_cell @ .., b'"'] | first_cell) = first_cell;
        let names = self.get_header_cells();
        let first_cell = first_cell.trim_ascii();
        (first_cell == names[0].as_bytes() || !first_cell.is_ascii() && String::from_utf8_lossy(first_cell) == names[0])
            && (1..names.len()).all(|index| String::from_utf8_lossy(&row.cell(index)) == names[index])
    }
}

/// A fast test that rejects nearly every row that does not repeat the header, by the length of its first cell.
/// The cell may have quotes and a byte-order mark.
#[inline(always)]
pub(super) fn may_repeat_header(row: Row, first_header_cell: &[u8]) -> bool {
    let cell = row.raw_cell(0);
    matches!(cell.len().wrapping_sub(first_header_cell.len()), 0 | 2 | 3 | 5)
        && (cell.first() == first_header_cell.first() || matches!(cell, [b'"' | 0xef, ..]))
}

/// Applies `header_row`, where 0 means that there is no header, or else infers the start of the table.
pub(crate) fn locate_table(sample: &Sample, header_row: Option<u64>) -> Result<TableStart, TableError> {
    let first_row = sample.rows.first().map(|row| row.row.number());
    match (header_row, first_row) {
        (None | Some(0), None) => Err(TableError::Empty),
        (None, Some(_)) => Ok(find_table_start(&sample.rows)),
        (Some(row), _) if row > 0 && first_row != Some(row) => Err(TableError::NoSuchHeaderRow { row }),
        (Some(row), _) => Ok(TableStart { index: 0, has_header: row > 0, alternative_header_row: None }),
    }
}

fn format_default_name(index: usize) -> String {
    format!("column {}", index + 1)
}

fn make_unique_names(header_cells: &[String], column_count: usize) -> Vec<String> {
    let get_name = |index: usize| match header_cells.get(index) {
        Some(name) if !normalize_name(name).is_empty() && is_decoded(name.as_bytes()) => name.clone(),
        _ => format_default_name(index),
    };
    let mut names: Vec<_> = (0..column_count).map(get_name).collect();
    // A suffix can collide with another name, as in `X,X,X (1)`, so repeat until none does.
    while number_repeated_names(&mut names) {}
    names
}

/// Appends ` (1)`, ` (2)` and so on to each name that is repeated. Returns whether there was one.
fn number_repeated_names(names: &mut [String]) -> bool {
    let mut indexes_by_key: HashMap<String, Vec<usize>> = HashMap::default();
    for (index, name) in names.iter().enumerate() {
        indexes_by_key.entry(normalize_name(name)).or_default().push(index);
    }
    for indexes in indexes_by_key.values().filter(|indexes| indexes.len() > 1) {
        for (&index, occurrence) in indexes.iter().zip(1..) {
            names[index] += &format!(" ({occurrence})");
        }
    }
    indexes_by_key.len() < names.len()
}

/// Returns a cell's number, rounded. It is only compared with others of its column.
pub(super) fn parse_approximate_number(cell: &[u8]) -> Option<f64> {
    if cell.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-'))
        && let Some(value) = str::from_utf8(cell).ok().and_then(|text| text.parse().ok())
    {
        return Some(value);
    }
    let value = ParsedNumber::parse(cell).ok()?.value.resolve(DecimalSeparator::Point);
    Some(value.mantissa as f64 / 10f64.powi(value.scale as i32))
}

fn find_value_ranges(data: &[SampleRow], column_count: usize) -> Vec<Option<RangeInclusive<f64>>> {
    let mut ranges: Vec<Option<RangeInclusive<f64>>> = vec![None; column_count];
    for row in data.iter().filter(|row| !row.has_summary_label) {
        for (index, range) in
            ranges.iter_mut().enumerate().filter(|(index, _)| row.get_type(*index) == CellType::Number)
        {
            let Some(value) = parse_approximate_number(&row.row.cell(index)) else { continue };
            let (min, max) = range.take().map_or((value, value), RangeInclusive::into_inner);
            *range = Some(min.min(value)..=max.max(value));
        }
    }
    ranges
}

fn has_record_type_column(data: &[SampleRow]) -> bool {
    const MAX_RECORD_TYPE_BYTES: usize = 3;
    let Some((_, records @ [first, _, ..])) = data.split_last() else { return false };
    let code = first.row.cell(0);
    code.len() <= MAX_RECORD_TYPE_BYTES
        && code.iter().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        && records.iter().all(|row| row.row.cell(0) == code)
}
