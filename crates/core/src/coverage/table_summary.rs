//! Reduces the rows of one table to what the content checks compare, in one pass and constant memory.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::quality::FixedState;

use super::cell_dates::is_date_column_name;
use super::date_columns::{DateColumn, DateColumnTracker, SplitDateColumns};
use super::row_sample::{RepeatCounts, RowSample};
use crate::interval::Interval;
use crate::number::ParsedNumber;

/// Rows that are searched for a number.
const MAX_NUMBER_SEARCH_ROWS: u64 = 25;

/// The columns of a table. Files with equal headers can share one.
#[derive(Debug, PartialEq)]
pub struct Schema {
    pub(super) columns: Vec<Column>,
    sorted_column_ids: Vec<u64>,
    /// Equal for equal sets of columns, in any order.
    pub(super) id: u64,
    pub(super) has_header: bool,
    /// The format lets each record omit fields, as JSON does.
    pub(super) has_optional_columns: bool,
    pub(super) split_date: Option<SplitDateColumns>,
}

#[derive(Debug, PartialEq)]
pub(super) struct Column {
    pub name: String,
    /// Equal for the same column in other files.
    pub id: u64,
    pub may_hold_serial_dates: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TableSummary {
    pub schema: Arc<Schema>,
    pub row_count: u64,
    /// Equal for equal rows, in any order.
    pub row_digest: u64,
    pub repeats: RepeatCounts,
    /// One of its first rows holds a number.
    pub has_numbers: bool,
    pub date_columns: Vec<DateColumn>,
}

pub struct TableSummaryBuilder {
    schema: Arc<Schema>,
    row_count: u64,
    row_digest: u64,
    sample: RowSample,
    has_numbers: bool,
    dates: Option<DateColumnTracker>,
}

impl Schema {
    /// `names` must be normalized, so that equal columns have equal names.
    pub fn new(names: Vec<String>, has_header: bool, has_optional_columns: bool) -> Self {
        let split_date = SplitDateColumns::from_names(&names);
        let mut columns = Vec::with_capacity(names.len());
        for name in names {
            let id = FixedState::default().hash_one(&name);
            columns.push(Column { id, may_hold_serial_dates: is_date_column_name(&name), name });
        }
        let id = columns.iter().map(|column| column.id).fold(0, u64::wrapping_add);
        let mut sorted_column_ids: Vec<_> = columns.iter().map(|column| column.id).collect();
        sorted_column_ids.sort_unstable();
        Self { columns, sorted_column_ids, id, has_header, has_optional_columns, split_date }
    }

    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    pub(super) fn has_column(&self, column: &Column) -> bool {
        self.sorted_column_ids.binary_search(&column.id).is_ok()
    }

    /// Returns the columns of `self` that `other` lacks. Without both headers, columns are matched by index.
    pub(super) fn list_columns_missing_from(&self, other: &Self) -> Vec<&Column> {
        if !self.has_header || !other.has_header {
            return self.columns.iter().skip(other.columns.len()).collect();
        }
        self.columns.iter().filter(|column| !other.has_column(column)).collect()
    }
}

impl TableSummary {
    /// Combines the sheets of a workbook, or the lists of a JSON document. Returns `None` if there are none.
    pub fn combine(tables: Vec<Self>) -> Option<Self> {
        let largest = tables.iter().max_by_key(|table| table.row_count)?;
        let mut names: Vec<_> =
            tables.iter().flat_map(|table| &table.schema.columns).map(|column| column.name.clone()).collect();
        names.sort_unstable();
        names.dedup();
        Some(Self {
            // Sheets come and go, so their columns are optional.
            schema: Arc::new(Schema::new(names, true, true)),
            row_count: tables.iter().map(|table| table.row_count).sum(),
            row_digest: tables.iter().map(|table| table.row_digest).fold(0, u64::wrapping_add),
            repeats: largest.repeats,
            has_numbers: tables.iter().any(|table| table.has_numbers),
            date_columns: tables.into_iter().flat_map(|table| table.date_columns).collect(),
        })
    }

    /// Makes its date columns distinct from those of another sheet with the same header, such as last month's.
    pub fn qualify_date_columns(&mut self, sheet_id: impl Hash) {
        for column in &mut self.date_columns {
            column.key.column_id = FixedState::default().hash_one((column.key.column_id, &sheet_id));
        }
    }
}

impl TableSummaryBuilder {
    /// `named_hours` are the hours that the file's name claims. Without them, no dates are parsed.
    pub fn new(schema: Arc<Schema>, named_hours: Option<Interval>) -> Self {
        let dates = named_hours.map(DateColumnTracker::new);
        Self { schema, row_count: 0, row_digest: 0, sample: RowSample::new(), has_numbers: false, dates }
    }

    /// `row_bytes` must be equal for equal rows. `get_cell` returns an empty cell for an index past the row's end.
    #[inline]
    pub fn add_row<Cell: AsRef<[u8]>>(&mut self, row_bytes: &[u8], get_cell: impl Fn(usize) -> Cell) {
        let hash = FixedState::default().hash_one(row_bytes);
        self.row_digest = self.row_digest.wrapping_add(hash);
        self.sample.add_row(hash);
        if !self.has_numbers && self.row_count < MAX_NUMBER_SEARCH_ROWS {
            let mut cells = (0..self.schema.columns.len()).map(&get_cell);
            self.has_numbers = cells.any(|cell| ParsedNumber::parse(cell.as_ref()).is_ok());
        }
        if let Some(dates) = &mut self.dates {
            dates.add_row(&self.schema, self.row_count, &get_cell);
        }
        self.row_count += 1;
    }

    pub fn build(self) -> TableSummary {
        TableSummary {
            date_columns: self.dates.map_or(Vec::new(), |dates| dates.into_columns(self.row_count)),
            schema: self.schema,
            row_count: self.row_count,
            row_digest: self.row_digest,
            repeats: self.sample.count_repeats(),
            has_numbers: self.has_numbers,
        }
    }
}
