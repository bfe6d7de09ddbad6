//! Recognizes text that uses no quoting, in which a quote that starts a cell would enclose the rows after it.

use crate::structure::cell::is_number;
use crate::{Batch, Row};

/// Tab- and pipe-separated files often use no quoting. In other files, a quote that encloses rows is an error.
pub fn may_omit_quoting(delimiter: u8) -> bool {
    matches!(delimiter, b'\t' | b'|')
}

/// Returns the index of the first row of `batch` in which a quoted cell encloses lines that are rows themselves.
pub fn find_enclosed_rows(batch: &Batch, delimiter: u8) -> Option<usize> {
    batch.rows().position(|row| encloses_rows(row, delimiter))
}

/// Returns whether `row` spans several lines, each with as many cells as the row and a number wherever it has one.
fn encloses_rows(row: Row, delimiter: u8) -> bool {
    let text = row.get_raw_bytes();
    if row.cell_count() < 2 || memchr::memchr(b'\n', text).is_none() {
        return false;
    }
    let lines = || text.split(|&byte| byte == b'\n');
    if !lines().all(|line| memchr::memchr_iter(delimiter, line).count() + 1 == row.cell_count()) {
        return false;
    }
    let is_number_column: Vec<_> = row.cells().map(|cell| is_number(&cell)).collect();
    let has_numbers_in_place = |line: &[u8]| {
        let mut cells = line.split(|&byte| byte == delimiter).zip(&is_number_column);
        cells.all(|(cell, &is_number_column)| !is_number_column || is_number(cell.trim_ascii()))
    };
    (may_omit_quoting(delimiter) || is_number_column.contains(&true)) && lines().all(has_numbers_in_place)
}
