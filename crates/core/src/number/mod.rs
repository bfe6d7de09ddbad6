//! Number parsing for table cells, exact sums, and the verdict on recorded totals.

mod claim;
mod column;
mod decimal;
mod parse;
mod sum;
mod unit;

pub use bigdecimal::BigDecimal;
pub use claim::{Tolerance, Verdict};
pub use column::{CellSample, ColumnSum, SumError, is_decoded};
pub use decimal::Decimal;
pub use parse::{DecimalSeparator, NumberValue, ParseNumberError, ParsedNumber, is_null_marker, parse_plain_decimal};
pub use sum::DecimalSum;
pub use unit::Unit;
