//! Finds the cells and rows in a buffer of delimited text, 64 bytes at a time.
//!
//! It parses as the `csv` crate does, which a property test checks, with two differences: a quote may open after
//! spaces, and a quote that encloses other rows is an error. The libraries return one row at a time and cannot report
//! the second.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use crate::error::{Limit, MAX_COLUMNS, TableError};
use crate::readers::batch::PADDING_BYTES;
use crate::{Batch, Row, RowSpan};

const CHUNK_BYTES: usize = 64;

#[derive(Clone, Copy)]
pub struct Dialect {
    /// `\n` for a table of one column.
    pub delimiter: u8,
    /// If false, a quote is an ordinary character.
    pub has_quoting: bool,
}

/// How far a buffer was split.
pub struct Split {
    /// The offset of the first unfinished row.
    pub rest_offset: usize,
    /// The number of that row.
    pub next_row: u64,
    pub ends_in_quotes: bool,
    pub has_multiline_cell: bool,
    /// An error in that row that no further input can resolve.
    pub error: Option<TableError>,
}

/// Splits `batch.bytes[PADDING_BYTES..end]`, whose first row has the number `first_row`.
pub fn split_rows(batch: &mut Batch, end: usize, dialect: Dialect, first_row: u64) -> Split {
    let cells =
        dispatch!(Level::new(), simd => find_cell_ends(simd, &batch.bytes[..end], dialect, &mut batch.cell_ends));
    let mut split = Split {
        rest_offset: PADDING_BYTES,
        next_row: first_row,
        ends_in_quotes: cells.ends_in_quotes,
        has_multiline_cell: cells.has_multiline_cell,
        error: None,
    };
    let mut rows = std::mem::take(&mut batch.rows);
    rows.clear();
    let (bytes, cell_ends) = (&batch.bytes[..end], &batch.cell_ends[..cells.end_count]);
    let is_line_ending = |&offset: &u32| matches!(bytes[offset as usize], b'\n' | b'\r');
    let mut row_start = 0;
    while let Some(last_cell) = cell_ends[row_start + 1..].iter().position(is_line_ending) {
        if last_cell >= MAX_COLUMNS {
            break;
        }
        let span =
            RowSpan { number: split.next_row, first_cell_index: row_start as u32, cell_count: last_cell as u32 + 1 };
        let mut row_end = row_start + last_cell + 1;
        if bytes[cell_ends[row_end] as usize] == b'\r' {
            match bytes.get(cell_ends[row_end] as usize + 1) {
                Some(b'\n') => row_end += 1,
                Some(_) => {}
                // The next buffer may start with the other half of this line ending.
                None => break,
            }
        }
        let first_byte = bytes[split.rest_offset];
        let starts_with_value =
            first_byte > b'"' && first_byte != dialect.delimiter && !matches!(first_byte, b'-' | b'=');
        if starts_with_value || has_value(Row { batch, span }) {
            rows.push(span);
        }
        (row_start, split.rest_offset, split.next_row) = (row_end, cell_ends[row_end] as usize + 1, split.next_row + 1);
    }
    if cell_ends.len() - row_start > MAX_COLUMNS + 1 {
        split.error = Some(Limit::Columns.into());
    } else if cells.has_mismatched_quote {
        split.error = Some(TableError::UnclosedQuote { row: split.next_row });
    }
    batch.rows = rows;
    split
}

/// A horizontal rule, such as database clients print under a header, is an empty row.
fn has_value(row: Row) -> bool {
    let is_rule = |cell: &[u8]| {
        matches!(cell, [b'-', b'-', b'-', ..] | [b'=', b'=', b'=', ..]) && cell.iter().all(|byte| b"-=+".contains(byte))
    };
    row.cells().any(|cell| !cell.is_empty() && !is_rule(&cell))
}

struct CellEnds {
    /// The entries of `cell_ends` that are in use. The vector is never shortened, so that it is zeroed only once.
    end_count: usize,
    ends_in_quotes: bool,
    has_multiline_cell: bool,
    /// Whether the search stopped at a cell whose quote only another cell's opening quote closed.
    has_mismatched_quote: bool,
}

#[inline(always)]
fn find_cell_ends(simd: impl Simd, bytes: &[u8], dialect: Dialect, cell_ends: &mut Vec<u32>) -> CellEnds {
    let (chunks, tail) = bytes[PADDING_BYTES..].as_chunks::<CHUNK_BYTES>();
    let mut last_chunk = [0; CHUNK_BYTES];
    last_chunk[..tail.len()].copy_from_slice(tail);
    let quote_mask = if dialect.has_quoting { u64::MAX } else { 0 };
    let (mut end_count, mut quoted_newlines) = (1, 0);
    // Each bit of a mask stands for a byte. These three carry the state of a chunk's last byte to the next chunk.
    let (mut inside_carry, mut boundary_carry, mut closing_carry) = (0u64, 1u64, 0u64);
    for (index, chunk) in chunks.iter().chain([&last_chunk]).enumerate() {
        let chunk_offset = PADDING_BYTES + index * CHUNK_BYTES;
        let text = u8x64::load_array_ref(simd, chunk);
        let is_newline = text.simd_eq(b'\n');
        let mut terminators = (text.simd_eq(dialect.delimiter) | is_newline | text.simd_eq(b'\r')).to_bitmask();
        let mut quotes = text.simd_eq(b'"').to_bitmask() & quote_mask;
        let mut after_closing_quote = 0;
        if quotes | inside_carry | closing_carry != 0 {
            let mut inside = compute_prefix_xor(quotes) ^ inside_carry;
            let mut mid_cell_quotes = quotes & inside & !((terminators | quotes) << 1 | boundary_carry);
            // A quote in the middle of a cell, as in `5" nail`, is an ordinary character.
            while mid_cell_quotes != 0 {
                let bit = mid_cell_quotes.trailing_zeros();
                if !is_at_cell_start(&bytes[PADDING_BYTES..chunk_offset + bit as usize], dialect.delimiter) {
                    quotes ^= 1 << bit;
                    inside = compute_prefix_xor(quotes) ^ inside_carry;
                }
                mid_cell_quotes = quotes & inside & !((terminators | quotes) << 1 | boundary_carry) & (!1 << bit);
            }
            let closing_quotes = quotes & !inside;
            after_closing_quote = (closing_quotes << 1 | closing_carry) & !(terminators | quotes);
            quoted_newlines |= is_newline.to_bitmask() & inside;
            terminators &= !inside;
            (inside_carry, closing_carry) = ((inside as i64 >> 63) as u64, closing_quotes >> 63);
        }
        boundary_carry = (terminators | quotes) >> 63;
        end_count = append_offsets(cell_ends, end_count, chunk_offset as u32, terminators);
        if after_closing_quote != 0
            && let Some(end_count) =
                find_mismatched_quote(bytes, &cell_ends[..end_count], chunk_offset, after_closing_quote)
        {
            return CellEnds { end_count, ends_in_quotes: true, has_multiline_cell: true, has_mismatched_quote: true };
        }
    }
    CellEnds {
        end_count,
        ends_in_quotes: inside_carry != 0,
        has_multiline_cell: quoted_newlines != 0,
        has_mismatched_quote: false,
    }
}

/// Sets each bit that has an odd number of set bits at or below it.
#[inline(always)]
fn compute_prefix_xor(bits: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].iter().fold(bits, |bits, shift| bits ^ bits << shift)
}

/// Writes the offset of each set bit after the first `count` entries, and returns the new count. It writes a fixed
/// number at a time, because a loop that stops at the last set bit is mispredicted in nearly every chunk.
#[inline(always)]
fn append_offsets(offsets: &mut Vec<u32>, count: usize, chunk_offset: u32, mut bits: u64) -> usize {
    const UNROLL_COUNT: usize = 12;
    const MAX_WRITTEN: usize = CHUNK_BYTES.next_multiple_of(UNROLL_COUNT);
    if offsets.len() < count + MAX_WRITTEN {
        offsets.resize(count * 2 + 2 * MAX_WRITTEN, 0);
    }
    let new_count = count + bits.count_ones() as usize;
    for group in offsets[count..count + MAX_WRITTEN].as_chunks_mut::<UNROLL_COUNT>().0 {
        for offset in group {
            *offset = chunk_offset + bits.trailing_zeros();
            bits &= bits.wrapping_sub(1);
        }
        if bits == 0 {
            break;
        }
    }
    new_count
}

/// Returns whether only spaces follow the last delimiter or line ending of `preceding`.
#[cold]
fn is_at_cell_start(preceding: &[u8], delimiter: u8) -> bool {
    preceding.iter().rfind(|&&byte| byte != b' ').is_none_or(|byte| [delimiter, b'\n', b'\r'].contains(byte))
}

/// Text after a closing quote is harmless in `"Big" Joe`. In a cell of several lines, it means that the quote was
/// another cell's opening quote. Returns how many `cell_ends` precede that cell.
#[cold]
fn find_mismatched_quote(bytes: &[u8], cell_ends: &[u32], chunk_offset: usize, mut bits: u64) -> Option<usize> {
    while bits != 0 {
        let offset = chunk_offset + bits.trailing_zeros() as usize;
        bits &= bits - 1;
        let end_count = cell_ends.partition_point(|&end| (end as usize) < offset);
        let cell = &bytes[cell_ends[end_count - 1] as usize + 1..offset];
        if offset < bytes.len() && memchr::memchr2(b'\n', b'\r', cell).is_some() {
            return Some(end_count);
        }
    }
    None
}
