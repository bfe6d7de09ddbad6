//! Infers the delimiter: the one under which the first rows are most like a table.

use crate::structure::cell::is_number;
use crate::structure::locate_table;
use crate::structure::sample::{Sample, SampleRow};
use crate::{Batch, Row};

/// In ascending order of priority between two that fit equally well.
pub const DELIMITERS: [u8; 4] = *b",|;\t";
/// Delimiters that are only suggested, because values often contain them.
const UNUSUAL_DELIMITERS: [u8; 7] = [b'~', b'^', b'#', b'*', b'!', 0x01, 0x1f];
/// The rows whose numbers and dates break a tie between delimiters.
const TYPED_SAMPLE_ROWS: usize = 4;

/// How well the first rows fit one delimiter. A greater value is a better fit.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub struct DelimiterFit {
    regularity: isize,
    typed_cell_count: usize,
}

/// Returns `None` unless the first rows of `batch` are a table of several columns.
pub fn measure_fit(batch: &Batch, header_row: Option<u64>) -> Option<DelimiterFit> {
    let sample = Sample::new(batch.rows().skip_while(|row| row.number() < header_row.unwrap_or(0)));
    let start = locate_table(&sample, header_row).ok()?;
    let rows = &sample.rows[start.index..];
    let first = &rows[0];
    let has_titles = start.index > 0;
    // `amount` above `1,234.50` is one column.
    let is_number_column = has_titles && !start.has_header && rows.iter().all(|row| is_number(row.row.get_raw_bytes()));
    if first.row.cell_count() < 2 || is_number_column {
        return None;
    }
    let regularity = rows.iter().map(|row| score_row(row, first, rows.get(1))).sum();
    let cell_types = rows.iter().take(TYPED_SAMPLE_ROWS).flat_map(|row| &row.types);
    let typed_cell_count = cell_types.filter(|cell_type| cell_type.is_number_or_date()).count();
    let is_table = !has_titles || regularity > 0 || start.has_header && typed_cell_count > 0;
    is_table.then_some(DelimiterFit { regularity, typed_cell_count })
}

fn score_row(row: &SampleRow, first: &SampleRow, second: Option<&SampleRow>) -> isize {
    let cell_count = row.row.cell_count();
    if cell_count == 1 {
        // A note or a section label, unless another delimiter would split it.
        return if row.row.raw_cell(0).iter().any(|byte| DELIMITERS[1..].contains(byte)) { -1 } else { 0 };
    }
    // Some exports omit the same empty cells at the end of every row.
    let is_regularly_short =
        cell_count < first.row.cell_count() && second.is_some_and(|second| second.row.cell_count() == cell_count);
    let is_padded = cell_count >= first.row.cell_count() && row.types.len() <= first.row.cell_count();
    let is_regular = is_padded || row.types.len() == first.types.len() || is_regularly_short;
    if is_regular { 1 } else { -2 }
}

/// For a table that was read as one column, returns a character that occurs equally often in each of its first lines.
pub fn suggest_delimiter(batch: &Batch) -> Option<u8> {
    let rows: Vec<_> = batch.rows().take(TYPED_SAMPLE_ROWS).collect();
    let count = |row: &Row, delimiter: u8| memchr::memchr_iter(delimiter, row.raw_cell(0)).count();
    let [first, rest @ ..] = &rows[..] else { return None };
    UNUSUAL_DELIMITERS.into_iter().find(|&delimiter| {
        !rest.is_empty()
            && count(first, delimiter) > 0
            && rest.iter().all(|row| count(row, delimiter) == count(first, delimiter))
    })
}

/// Parses Excel's `sep=;` line at the start of `text`. Returns the delimiter and the length of the declaration.
pub fn parse_declaration(text: &[u8]) -> Option<(u8, usize)> {
    let (keyword, delimiter, length) = match *text {
        [b'"', s, e, p, b'=', delimiter, b'"', b'\r' | b'\n', ..] => ([s, e, p], delimiter, 7),
        [s, e, p, b'=', delimiter, b'\r' | b'\n', ..] => ([s, e, p], delimiter, 5),
        _ => return None,
    };
    let is_valid = delimiter == b'\t' || delimiter.is_ascii_punctuation() && delimiter != b'"';
    (keyword.eq_ignore_ascii_case(b"sep") && is_valid).then_some((delimiter, length))
}
