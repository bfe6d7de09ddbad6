//! Splits delimited text into byte ranges that can be scanned in parallel.
//!
//! Each range starts after a line ending that appears to be outside quotes. That guess is not trusted: the preceding
//! range ends there, and its scan fails with an unclosed quote if the guess was wrong.

use std::io::Read;
use std::ops::Range;

use super::layout::Layout;
use crate::readers::csv::RowSplitter;
use crate::source::Reader;

/// Enough parts that one slow thread does not delay the result.
const MAX_PARTS: usize = 32;
/// Each part keeps about half a kilobyte for each column, so a wide table has fewer parts.
const MAX_COLUMNS_IN_ALL_PARTS: usize = 16_384;
/// The line starts that are tried for each boundary, and the rows that are checked after each.
const MAX_TRIED_LINES: usize = 20;
const CHECKED_ROWS: usize = 3;
const MIN_WINDOW_BYTES: usize = 4096;
const WINDOW_BYTES_PER_COLUMN: usize = 64;

pub type RowRange = Range<u64>;

/// Splits the file from `start`, where a row starts, to its end. Returns `None` if that gives only one range.
pub fn partition_rows(reader: &Reader, layout: &Layout, start: u64, min_part_bytes: u64) -> Option<Vec<RowRange>> {
    let size = reader.size().checked_sub(start)?;
    let max_part_count = (MAX_COLUMNS_IN_ALL_PARTS / layout.column_count.max(1)).clamp(2, MAX_PARTS);
    let part_count = (size / min_part_bytes).min(max_part_count as u64);
    let row_starts =
        (1..part_count).filter_map(|part| find_row_start(reader, layout, start + size / part_count * part));
    let mut boundaries: Vec<_> = [start].into_iter().chain(row_starts).chain([reader.size()]).collect();
    boundaries.sort_unstable();
    boundaries.dedup();
    (boundaries.len() > 2).then(|| boundaries.windows(2).map(|pair| pair[0]..pair[1]).collect())
}

/// Returns the start of a line after `offset`, preferably one from which the next rows are as wide as the table.
fn find_row_start(reader: &Reader, layout: &Layout, offset: u64) -> Option<u64> {
    let window_bytes = MIN_WINDOW_BYTES.max(layout.column_count * WINDOW_BYTES_PER_COLUMN) as u64;
    let mut window = Vec::new();
    reader.at(offset).take(window_bytes).read_to_end(&mut window).ok()?;
    let line_ends = memchr::memchr_iter(b'\n', &window).take(MAX_TRIED_LINES);
    let line_starts: Vec<_> = line_ends.map(|index| offset + index as u64 + 1).collect();
    let is_row_start = |&&start: &&u64| has_regular_rows(reader, layout, start..start + window_bytes);
    line_starts.iter().find(is_row_start).or(line_starts.first()).copied()
}

fn has_regular_rows(reader: &Reader, layout: &Layout, range: RowRange) -> bool {
    let Ok(mut splitter) = RowSplitter::resume(reader.at(range.start), range.end, layout) else { return false };
    let Ok(Some(batch)) = splitter.read_batch() else { return false };
    let cell_counts = layout.min_cell_count..=layout.padded_cell_count;
    !batch.rows.is_empty() && batch.rows().take(CHECKED_ROWS).all(|row| cell_counts.contains(&row.cell_count()))
}
