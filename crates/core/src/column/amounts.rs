//! Reads the amounts and balances of a statement, and collects the evidence for their format.

use super::{Cell, InvalidReason};
use crate::number::{Decimal, DecimalSeparator, NumberValue, ParseNumberError, ParsedNumber};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AmountFormat {
    /// If `None`, the separator in a cell such as `1.234` groups thousands.
    pub decimal_separator: Option<DecimalSeparator>,
    /// Whether the debit column beside a credit column holds negative numbers, which are added.
    pub has_negative_debits: bool,
}

#[derive(Clone, Default)]
pub(super) struct AmountEvidence {
    /// For each separator, the cells that are numbers only if it is the decimal separator.
    unambiguous_counts: [u64; 2],
    /// For each separator, a cell such as `1.234` that has it.
    ambiguous_cells: [Option<String>; 2],
    /// Negative debits minus positive debits.
    negative_debit_margin: i64,
}

pub(super) struct AmountReader {
    format: AmountFormat,
    pub evidence: AmountEvidence,
}

impl AmountReader {
    pub fn new(format: AmountFormat) -> Self {
        Self { format, evidence: AmountEvidence::default() }
    }

    /// Returns `None` for a blank cell.
    #[inline]
    pub fn read(&mut self, cell: &Cell) -> Result<Option<Decimal>, InvalidReason> {
        if cell.text.is_empty() {
            return Ok(None);
        }
        let (text, is_negated) = strip_credit_marker(&cell.text);
        let value = match ParsedNumber::parse(text) {
            Ok(number) if cell.is_typed_number => number.value.resolve(DecimalSeparator::Point),
            Ok(number) => self.resolve(number.value, text),
            Err(ParseNumberError::Blank) => return Ok(None),
            Err(_) => return Err(InvalidReason::NotAnAmount),
        };
        Ok(Some(if is_negated { Decimal::new(-value.mantissa.abs(), value.scale) } else { value }))
    }

    /// Returns what a cell of the debit column adds to the balance.
    pub fn read_debit(&mut self, cell: &Cell, has_credit_column: bool) -> Result<Option<Decimal>, InvalidReason> {
        let Some(debit) = self.read(cell)? else { return Ok(None) };
        if has_credit_column {
            self.evidence.negative_debit_margin -= debit.mantissa.signum() as i64;
        }
        Ok(Some(if self.format.has_negative_debits { debit } else { Decimal::new(-debit.mantissa, debit.scale) }))
    }

    #[inline]
    fn resolve(&mut self, value: NumberValue, text: &[u8]) -> Decimal {
        match value {
            NumberValue::Plain(decimal) => decimal,
            NumberValue::Unambiguous(separator, decimal) => {
                self.evidence.unambiguous_counts[separator as usize] += 1;
                decimal
            }
            NumberValue::Ambiguous(separator, _) => {
                let example = &mut self.evidence.ambiguous_cells[separator as usize];
                example.get_or_insert_with(|| String::from_utf8_lossy(text).into_owned());
                value.resolve(self.format.decimal_separator.unwrap_or(separator.get_opposite()))
            }
        }
    }
}

/// Removes the `CR` or `DR` after an amount. `DR` makes it negative.
#[inline]
fn strip_credit_marker(cell: &[u8]) -> (&[u8], bool) {
    match cell.strip_suffix(b".").unwrap_or(cell) {
        // `500 IDR` ends in a currency code.
        [.., letter, _, _] if letter.is_ascii_alphabetic() => (cell, false),
        [amount @ .., b'C' | b'c', b'R' | b'r'] if !amount.is_empty() => (amount.trim_ascii_end(), false),
        [amount @ .., b'D' | b'd', b'R' | b'r'] if !amount.is_empty() => (amount.trim_ascii_end(), true),
        _ => (cell, false),
    }
}

impl AmountEvidence {
    pub fn merge(&mut self, other: Self) {
        for (index, cell) in other.ambiguous_cells.into_iter().enumerate() {
            self.unambiguous_counts[index] += other.unambiguous_counts[index];
            self.ambiguous_cells[index] = self.ambiguous_cells[index].take().or(cell);
        }
        self.negative_debit_margin += other.negative_debit_margin;
    }

    /// Returns `format`, changed only where the evidence changes the value of a cell.
    pub fn revise_format(&self, format: AmountFormat) -> AmountFormat {
        let proven =
            self.get_proven_separator().filter(|&separator| self.ambiguous_cells[separator as usize].is_some());
        AmountFormat {
            decimal_separator: format.decimal_separator.or(proven),
            has_negative_debits: self.negative_debit_margin > 0,
        }
    }

    /// Returns a cell such as `1.234`, if no other cell shows the decimal separator.
    pub fn find_ambiguous_cell(&self) -> Option<&str> {
        let cell = self.ambiguous_cells.iter().flatten().next()?;
        self.get_proven_separator().is_none().then_some(cell)
    }

    fn get_proven_separator(&self) -> Option<DecimalSeparator> {
        let count = |separator: DecimalSeparator| self.unambiguous_counts[separator as usize];
        let mut separators = [DecimalSeparator::Point, DecimalSeparator::Comma].into_iter();
        separators.find(|&separator| count(separator) > count(separator.get_opposite()))
    }
}
