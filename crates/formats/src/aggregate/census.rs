//! Decides whether a column that cannot be summed holds amounts, so that it is reported and does not disappear.

use assurance_core::number::{ColumnSum, NumberValue, ParseNumberError, ParsedNumber};

use crate::structure::Layout;
use crate::structure::cell::{CellType, has_digit, is_number_with_unknown_unit};
use crate::structure::vocabulary::is_amount_column_name;
use crate::{Batch, Row, RowSpan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnContent {
    NoNumbers,
    /// Text with an occasional integer, such as a reference.
    SomeNumbers,
    Amounts,
}

/// Counts the numbers in the first rows of the columns that are not known to be numbers or dates.
pub struct Census {
    remaining_row_count: usize,
    columns: Vec<ColumnCensus>,
}

#[derive(Clone, Copy, Default)]
struct ColumnCensus {
    value_count: usize,
    /// Numbers, including those with an unknown unit.
    number_count: usize,
    has_digit: bool,
    /// Whether a number has a fraction or a unit.
    has_amount: bool,
}

impl Census {
    /// It examines half of the head of the table, which is never divided among threads.
    pub fn new(layout: &Layout) -> Self {
        Self { remaining_row_count: layout.count_head_rows() / 2, columns: Vec::new() }
    }

    /// Returns a census that examines no rows, for a part of a file that is not its first.
    pub fn completed() -> Self {
        Self { remaining_row_count: 0, columns: Vec::new() }
    }

    pub fn is_complete(&self) -> bool {
        self.remaining_row_count == 0
    }

    pub fn add_rows(&mut self, layout: &Layout, batch: &Batch, spans: &[RowSpan]) {
        for &span in spans.iter().take(self.remaining_row_count) {
            let row = Row { batch, span };
            self.remaining_row_count -= 1;
            self.columns.resize(layout.column_count, ColumnCensus::default());
            for (index, column) in self.columns.iter_mut().enumerate().take(row.cell_count()) {
                if !layout.get_column_type(index).is_number_or_date() {
                    column.add_cell(&row.cell(index));
                }
            }
        }
    }

    pub fn classify(&self, layout: &Layout, index: usize, sum: &ColumnSum) -> ColumnContent {
        if !sum.has_failed() {
            return if sum.has_numbers() { ColumnContent::Amounts } else { ColumnContent::NoNumbers };
        }
        let column = self.columns.get(index).copied().unwrap_or_default();
        // With no value in the first rows, the numbers before the first text are all the evidence there is.
        let is_mostly_numbers = match column.value_count {
            0 => sum.has_numbers() && layout.get_column_type(index) != CellType::Date,
            _ => column.number_count * 2 >= column.value_count,
        };
        let is_named_amount = is_amount_column_name(&layout.get_name(index))
            && layout.get_column_type(index) != CellType::Date
            && (column.has_digit || column.value_count == 0 || self.is_complete());
        if is_mostly_numbers
            || column.has_amount
            || is_named_amount
            || layout.get_column_type(index) == CellType::Number
        {
            ColumnContent::Amounts
        } else if column.number_count > 0 || sum.has_numbers() {
            ColumnContent::SomeNumbers
        } else {
            ColumnContent::NoNumbers
        }
    }
}

impl ColumnCensus {
    fn add_cell(&mut self, cell: &[u8]) {
        match ParsedNumber::parse(cell) {
            Err(ParseNumberError::Blank) => return,
            Err(ParseNumberError::TooManyDigits) => self.number_count += 1,
            Err(ParseNumberError::Text) => self.number_count += usize::from(is_number_with_unknown_unit(cell)),
            Ok(number) => {
                self.number_count += 1;
                let is_code = cell.first().is_some_and(u8::is_ascii_alphabetic);
                self.has_amount |= !matches!(number.value, NumberValue::Plain(_)) || number.unit.is_some() && !is_code;
            }
        }
        self.value_count += 1;
        self.has_digit |= has_digit(cell);
    }
}
