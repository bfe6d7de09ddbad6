//! Sequence numbers in cells: `42`, `INV-0042`, `42/2024`.

use std::ops::Range;

use crate::number::{Decimal, DecimalSeparator, NumberValue, ParsedNumber};

/// Any number of this length fits an `i64`.
const MAX_DIGITS: usize = 18;

/// The text around the numbers of one series, as it was first written.
#[derive(Clone)]
pub(super) struct Template {
    pub prefix: String,
    pub suffix: String,
    /// The fewest digits that a number is written with.
    pub width: usize,
}

pub(super) struct SequenceNumber<'a> {
    pub prefix: &'a [u8],
    pub value: i64,
    pub suffix: &'a [u8],
    /// The digits as written, with leading zeros.
    pub width: usize,
}

/// Parses a cell whose counter is followed by `trailing_run_count` more runs of digits: 1 in `42/2024`.
pub(super) fn parse_sequence_number(cell: &[u8], trailing_run_count: usize) -> Option<SequenceNumber<'_>> {
    let ([b'\'', cell @ ..] | [b'=', b'"', cell @ .., b'"'] | cell) = cell;
    if let Some(number) = parse_formatted_number(cell) {
        let is_counter = number.scale == 0 && (0..10_i128.pow(MAX_DIGITS as u32)).contains(&number.mantissa);
        return is_counter.then_some(SequenceNumber {
            prefix: b"",
            value: number.mantissa as i64,
            suffix: b"",
            width: 1,
        });
    }
    let run = iterate_digit_runs_backwards(cell).take(trailing_run_count + 1).last()?;
    let (prefix, digits, suffix) = (&cell[..run.start], &cell[run.clone()], &cell[run.end..]);
    let significant_digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    if significant_digits.len() > MAX_DIGITS {
        return None;
    }
    let value = significant_digits.iter().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
    Some(SequenceNumber { prefix, value, suffix, width: digits.len() })
}

pub(super) fn iterate_digit_runs_backwards(cell: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let mut limit = cell.len();
    std::iter::from_fn(move || {
        let end = cell[..limit].iter().rposition(u8::is_ascii_digit)? + 1;
        limit = cell[..end].iter().rposition(|byte| !byte.is_ascii_digit()).map_or(0, |index| index + 1);
        Some(limit..end)
    })
}

/// Parses a number that a spreadsheet or a data frame has formatted as an amount: `1,042`, `1042.0`, `１０４２`.
fn parse_formatted_number(cell: &[u8]) -> Option<Decimal> {
    if cell.iter().all(u8::is_ascii_digit) || cell.iter().any(u8::is_ascii_alphabetic) {
        return None;
    }
    let number = ParsedNumber::parse(cell).ok().filter(|number| number.unit.is_none())?;
    let separator = match number.value {
        NumberValue::Ambiguous(separator, _) => separator.get_opposite(),
        _ => DecimalSeparator::Point,
    };
    let decimal = number.value.resolve(separator).normalize();
    // `2024.017` is a year and a counter.
    let is_year_prefix = matches!(cell, [b'2', b'0', _, _, b'.', ..]) && decimal.scale > 0;
    (!is_year_prefix).then_some(decimal)
}
