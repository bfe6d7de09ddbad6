//! The sum of one column, kept under both decimal separators until every cell has been added.

use std::fmt;

use bigdecimal::BigDecimal;

use super::parse::{MAX_DIGITS, parse_float_literal};
use super::{Decimal, DecimalSeparator, DecimalSum, NumberValue, ParseNumberError, ParsedNumber, Unit, is_null_marker};
use crate::text::truncate_text_to;

/// Numbers without a unit and two different units are enough to show any mixture.
const MAX_TRACKED_UNITS: usize = 3;
const MAX_SAMPLE_BYTES: usize = 60;

/// Cells must be added in row order. Each array is indexed by [`DecimalSeparator`].
#[derive(Clone, Debug, Default)]
pub struct ColumnSum {
    unambiguous_sum: DecimalSum,
    /// Cells such as `1.234`, by the separator that they contain and parsed as if it were the decimal separator.
    ambiguous_sums: [DecimalSum; 2],
    first_ambiguous_cell: Option<CellSample>,
    /// The first cell that is a number only under each separator.
    separator_evidence: [Option<CellSample>; 2],
    /// The first cell with each unit. A number without a unit is `None`.
    units: Vec<(Option<Unit>, CellSample)>,
    error: Option<SumError>,
    has_numbers: bool,
    /// Whether a cell that is evidence of a separator cannot be a day, a time or a section number.
    has_certain_amount: bool,
    null_count: u64,
}

/// A cell to quote in a message.
#[derive(Clone, Debug, PartialEq)]
pub struct CellSample {
    pub row: u64,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SumError {
    #[error("{0}, which is not a number")]
    NotANumber(CellSample),
    #[error("row {row} has a cell that could not be decoded")]
    InvalidEncoding { row: u64 },
    #[error("{0}, which exceeds the limit of {MAX_DIGITS} digits before or after the decimal separator")]
    TooManyDigits(CellSample),
    #[error("{0} and {1}, which are not in one currency or unit")]
    MixedUnits(CellSample, CellSample),
    #[error("{0} and {1}, which do not have the same decimal separator")]
    MixedSeparators(CellSample, CellSample),
    #[error("{0}, which is not a number under the decimal separator that was given")]
    ConflictingSeparator(CellSample),
    #[error("{0}, and no cell shows whether that separator is for decimals or thousands")]
    AmbiguousSeparator(CellSample),
}

impl ColumnSum {
    /// Adds a text cell. Returns its value if it is a number that fits in a [`Decimal`].
    pub fn add_cell(&mut self, row: u64, cell: &[u8]) -> Option<NumberValue> {
        match ParsedNumber::parse(cell) {
            Ok(number) => {
                self.record_format(row, cell, &number);
                self.add_value(number.value);
                return Some(number.value);
            }
            Err(ParseNumberError::Blank) => self.null_count += u64::from(is_null_marker(cell)),
            Err(ParseNumberError::Text) => self.fail_on_text(row, cell),
            Err(ParseNumberError::TooManyDigits) => {
                if let Some(number) = self.add_big_number(row, cell) {
                    self.record_format(row, cell, &number);
                }
            }
        }
        None
    }

    /// Adds a cell that the file stores as a number. It has a decimal point, and is no evidence about text cells.
    pub fn add_typed_cell(&mut self, row: u64, cell: &[u8]) -> Option<NumberValue> {
        match ParsedNumber::parse(cell) {
            Ok(number) => {
                let value = number.value.resolve(DecimalSeparator::Point);
                self.add_typed_sum(value);
                Some(NumberValue::Plain(value))
            }
            Err(ParseNumberError::TooManyDigits) => {
                self.has_numbers |= self.add_big_number(row, cell).is_some();
                None
            }
            Err(_) => self.add_cell(row, cell),
        }
    }

    /// Adds the sum of cells that the file stores as numbers.
    #[inline]
    pub fn add_typed_sum(&mut self, sum: Decimal) {
        self.has_numbers = true;
        self.unambiguous_sum.add(sum);
    }

    /// The fast path for a cell such as `-1.25e-7`. It has the same effect as [`Self::add_cell`] or, if
    /// `is_typed`, as [`Self::add_typed_cell`]. Returns `false`, and adds nothing, if the cell needs one of those.
    #[inline]
    pub fn try_add_float_literal(&mut self, cell: &[u8], is_typed: bool) -> bool {
        let Some(value) = parse_float_literal(cell) else { return false };
        let may_be_ambiguous = matches!(cell, [.., b'.', _, _, _]);
        let is_format_known = self.has_certain_amount
            && self.separator_evidence[DecimalSeparator::Point as usize].is_some()
            && self.units.iter().any(|(unit, _)| unit.is_none());
        let is_added = is_typed || is_format_known && !may_be_ambiguous;
        if is_added {
            self.add_typed_sum(value);
        }
        is_added
    }

    /// Adds the sum of cells that have the same format as a cell that was already added.
    pub fn add_value(&mut self, value: NumberValue) {
        match value {
            NumberValue::Plain(value) | NumberValue::Unambiguous(_, value) => self.unambiguous_sum.add(value),
            NumberValue::Ambiguous(separator, value) => self.ambiguous_sums[separator as usize].add(value),
        }
    }

    /// Adds the rows of `later`, whose row numbers are `row_offset` too low.
    pub fn merge(&mut self, later: Self, row_offset: u64) {
        if self.has_failed() {
            return;
        }
        let offset_sample = |sample: CellSample| CellSample { row: sample.row + row_offset, ..sample };
        self.unambiguous_sum.merge(&later.unambiguous_sum);
        for (index, evidence) in later.separator_evidence.into_iter().enumerate() {
            self.ambiguous_sums[index].merge(&later.ambiguous_sums[index]);
            self.separator_evidence[index] = self.separator_evidence[index].take().or(evidence.map(offset_sample));
        }
        self.first_ambiguous_cell = self.first_ambiguous_cell.take().or(later.first_ambiguous_cell.map(offset_sample));
        for (unit, sample) in later.units {
            self.record_unit(unit, || offset_sample(sample));
        }
        self.has_numbers |= later.has_numbers;
        self.has_certain_amount |= later.has_certain_amount;
        self.null_count += later.null_count;
        self.error = later.error.map(|error| match error {
            SumError::NotANumber(sample) => SumError::NotANumber(offset_sample(sample)),
            SumError::TooManyDigits(sample) => SumError::TooManyDigits(offset_sample(sample)),
            SumError::InvalidEncoding { row } => SumError::InvalidEncoding { row: row + row_offset },
            other => other,
        });
    }

    /// Returns whether a cell was not a number. No further cell needs to be added then.
    pub fn has_failed(&self) -> bool {
        self.error.is_some()
    }

    /// Returns whether any number was added before a failure.
    pub fn has_numbers(&self) -> bool {
        self.has_numbers
    }

    pub fn has_only_numbers(&self) -> bool {
        self.has_numbers && !self.has_failed()
    }

    /// Returns the number of null markers, such as `NA`, before any failure.
    pub fn get_null_count(&self) -> u64 {
        self.null_count
    }

    /// Returns the decimal separator that the column's own cells prove.
    pub fn get_separator(&self) -> Option<DecimalSeparator> {
        match self.separator_evidence {
            [Some(_), None] => Some(DecimalSeparator::Point),
            [None, Some(_)] => Some(DecimalSeparator::Comma),
            _ => None,
        }
    }

    /// Returns the decimal separator that this column proves for the other columns of its file.
    pub fn get_separator_for_file(&self) -> Option<DecimalSeparator> {
        self.get_separator().filter(|_| self.has_certain_amount)
    }

    /// Returns the column's first currency or percent sign.
    pub fn get_unit(&self) -> Option<Unit> {
        self.units.iter().find_map(|(unit, _)| *unit)
    }

    /// Returns the exact sum, at the largest scale of any cell.
    ///
    /// The decimal separator is `declared`, else the one that the column's cells prove, else `inferred`.
    ///
    /// # Errors
    /// A cell is not a number, the cells differ in unit or separator, or the separator is ambiguous.
    pub fn get_total(
        &self,
        declared: Option<DecimalSeparator>,
        inferred: Option<DecimalSeparator>,
    ) -> Result<BigDecimal, SumError> {
        self.check_consistency(declared)?;
        let separator = match (declared.or(self.get_separator()).or(inferred), &self.first_ambiguous_cell) {
            (Some(separator), _) => separator,
            (None, None) => DecimalSeparator::Point,
            (None, Some(sample)) => return Err(SumError::AmbiguousSeparator(sample.clone())),
        };
        Ok(self.sum_with_separator(separator))
    }

    /// Returns the sum of the numbers so far under `separator`, without checking that they are consistent.
    pub fn sum_with_separator(&self, separator: DecimalSeparator) -> BigDecimal {
        let mut sum = self.unambiguous_sum.clone();
        if self.first_ambiguous_cell.is_some() {
            sum.merge(&self.ambiguous_sums[separator as usize]);
            let thousands = self.ambiguous_sums[separator.get_opposite() as usize].get_total();
            sum.add_big(&(thousands * BigDecimal::from(1000)).with_scale(0));
        }
        sum.get_total()
    }

    fn check_consistency(&self, declared: Option<DecimalSeparator>) -> Result<(), SumError> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        // Ledgers show the currency on the first row only, but 5% and 0.05 could be the same rate.
        let has_percent = self.units.iter().any(|(unit, _)| *unit == Some(Unit::PERCENT));
        let mut units = self.units.iter().filter(|(unit, _)| has_percent || unit.is_some());
        if let (Some((_, first)), Some((_, second))) = (units.next(), units.next()) {
            return Err(SumError::MixedUnits(first.clone(), second.clone()));
        }
        if let [Some(point), Some(comma)] = &self.separator_evidence {
            return Err(SumError::MixedSeparators(point.clone(), comma.clone()));
        }
        match declared.and_then(|separator| self.separator_evidence[separator.get_opposite() as usize].as_ref()) {
            Some(sample) => Err(SumError::ConflictingSeparator(sample.clone())),
            None => Ok(()),
        }
    }

    #[cold]
    fn add_big_number(&mut self, row: u64, cell: &[u8]) -> Option<ParsedNumber<BigDecimal>> {
        let Ok(number) = ParsedNumber::parse_big(cell) else {
            self.error.get_or_insert_with(|| SumError::TooManyDigits(CellSample::new(row, cell)));
            return None;
        };
        // A number this long is never ambiguous, so the separator has no effect.
        self.unambiguous_sum.add_big(&number.value.clone().resolve(DecimalSeparator::Point));
        Some(number)
    }

    fn record_format<Value>(&mut self, row: u64, cell: &[u8], number: &ParsedNumber<Value>) {
        let create_sample = || CellSample::new(row, cell);
        self.record_unit(number.unit, create_sample);
        match number.value {
            NumberValue::Plain(_) => {}
            NumberValue::Unambiguous(separator, _) => {
                self.separator_evidence[separator as usize].get_or_insert_with(create_sample);
                self.has_certain_amount |= !may_be_label(cell);
            }
            NumberValue::Ambiguous(..) => _ = self.first_ambiguous_cell.get_or_insert_with(create_sample),
        }
    }

    fn record_unit(&mut self, unit: Option<Unit>, create_sample: impl FnOnce() -> CellSample) {
        self.has_numbers = true;
        if self.units.len() < MAX_TRACKED_UNITS && !self.units.iter().any(|(known, _)| *known == unit) {
            self.units.push((unit, create_sample()));
        }
    }

    fn fail_on_text(&mut self, row: u64, cell: &[u8]) {
        self.error.get_or_insert_with(|| match is_decoded(cell) {
            true => SumError::NotANumber(CellSample::new(row, cell)),
            false => SumError::InvalidEncoding { row },
        });
    }
}

/// Returns whether a cell such as `01.03`, `9.30` or `2.1` may be a day, a time or a section number. It depends
/// only on the positions of the digits, because the vectorized sum parses only the first cell of each format.
fn may_be_label(cell: &[u8]) -> bool {
    let is_short = |part: &[u8]| part.len() <= 2 && part.iter().all(u8::is_ascii_digit);
    !cell.starts_with(b"0.") && cell.split(|&byte| byte == b'.').all(is_short)
}

impl CellSample {
    fn new(row: u64, cell: &[u8]) -> Self {
        Self { row, text: truncate_text_to(&String::from_utf8_lossy(cell), MAX_SAMPLE_BYTES) }
    }
}

impl fmt::Display for CellSample {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "row {} holds \"{}\"", self.row, self.text)
    }
}

/// Returns whether `cell` is valid UTF-8 and has no U+FFFD, which a decoder writes in place of invalid bytes.
pub fn is_decoded(cell: &[u8]) -> bool {
    cell.is_ascii() || str::from_utf8(cell).is_ok_and(|text| !text.contains(char::REPLACEMENT_CHARACTER))
}
