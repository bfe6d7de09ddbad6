//! Gaps inside a table: missing periods or numbers in a column, and breaks in a running balance.
//!
//! 1. [`ScanPlan::new`] decides from the first cells whether the column holds dates or numbers.
//! 2. A [`PartAccumulator`] receives the rows of each part of each file, and a [`TableAccumulator`] merges the parts.
//! 3. [`TableAccumulator::revise_plan`] says whether the whole column contradicts the assumed date order or number
//!    format. If so, the caller scans again.
//! 4. [`build_series`] and [`TableAccumulator::reconcile_balances`] give the results.

mod amounts;
mod balance;
mod date_series;
mod dates;
mod day_order;
mod limits;
mod number_series;
mod numbers;
mod part;
mod plan;
mod presence;
mod reconcile;
mod row;
mod series;
mod table;

pub use amounts::AmountFormat;
pub use balance::MAX_LISTED_BREAKS;
pub use dates::DateFormat;
pub use limits::{LimitError, MAX_ENTRIES, MAX_GROUPS};
pub use part::PartAccumulator;
pub use plan::{ColumnSample, KeyFormat, SAMPLE_CELL_COUNT, ScanPlan};
pub use reconcile::{BalanceBreak, Reconciliation};
pub use row::{Cell, ColumnRole, InvalidCell, InvalidReason, RowCells};
pub use series::{ColumnSeries, Duplicate, SeriesError, SeriesOptions, SeriesSet, build_series};
pub use table::TableAccumulator;
