//! The cells of a row, and why a cell can be invalid.

use std::borrow::Cow;

use crate::calendar::DatePrecision;
use crate::filename::DateOrder;

/// A longer group or prefix is free text.
pub(super) const MAX_NAME_BYTES: usize = 1_024;

pub struct Cell<'a> {
    pub text: Cow<'a, [u8]>,
    /// The file stores it as a number, so its decimal separator is a point.
    pub is_typed_number: bool,
}

/// The cells of one data row. `None` means that the caller named no such column.
#[derive(Default)]
pub struct RowCells<'a> {
    pub row: u64,
    pub key: Option<Cow<'a, [u8]>>,
    pub group: Option<Cow<'a, [u8]>>,
    pub balance: Option<Cell<'a>>,
    /// The amount, or the credit.
    pub credit: Option<Cell<'a>>,
    pub debit: Option<Cell<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColumnRole {
    Key,
    Group,
    Balance,
    Credit,
    Debit,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum InvalidReason {
    #[error("is blank")]
    Blank,
    #[error("is not a date")]
    NotADate,
    #[error("is not a date in the order {}", .0.name())]
    OtherDateOrder(DateOrder),
    #[error("names a whole {}", .0.cadence().unit_name())]
    TooCoarse(DatePrecision),
    #[error("is not a sequence number")]
    NotANumber,
    #[error("is not an amount")]
    NotAnAmount,
    #[error("is not valid UTF-8")]
    NotUtf8,
    #[error("is longer than {MAX_NAME_BYTES} bytes")]
    TooLong,
}

/// The first invalid cell of a row.
#[derive(Debug)]
pub struct InvalidCell {
    pub file_index: usize,
    pub row: u64,
    pub role: ColumnRole,
    pub text: String,
    pub reason: InvalidReason,
}
