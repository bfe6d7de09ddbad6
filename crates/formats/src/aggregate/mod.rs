//! Totals and keys from the rows of a table.

mod census;
pub mod keys;
mod profile;
mod shapes;
mod sums;

pub use census::ColumnContent;
pub use profile::{ColumnTotal, TableProfile, profile_table};
pub(crate) use sums::TableSums;
