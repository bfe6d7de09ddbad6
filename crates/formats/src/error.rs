//! Why a file could not be read. Each message follows the file's name: "sales.csv is empty".

use std::io;

use assurance_core::text::{format_sample, truncate_text};

use crate::integrity::ErrorResponse;

/// Columns in a table: as many as a spreadsheet has.
pub const MAX_COLUMNS: usize = 16_384;
/// Bytes in one row, record or log line, which is held in memory.
pub const MAX_ROW_BYTES: usize = 16 << 20;
/// Bytes that the reader of one file may hold in memory.
pub const MAX_MEMORY_BYTES: u64 = 512 << 20;
/// Cells in an ods workbook, and blank cells that any table may have besides those that its data allows.
pub const MAX_CELLS: u64 = 10_000_000;
/// Levels of nested JSON values or Parquet groups.
pub const MAX_NESTING_DEPTH: usize = 200;
/// Compressed data may always inflate to this many bytes.
const MIN_INFLATION_LIMIT_BYTES: u64 = 64 << 20;
/// Past that, it may inflate to this many times its size. Tables reach 5 to 50, and padding 1,000.
const MAX_INFLATION_RATIO: u64 = 200;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TableError {
    #[error("is empty")]
    Empty,
    #[error("{0}")]
    ErrorResponse(ErrorResponse),
    /// Binary data, or text in a format that has no rows.
    #[error("is not a table in a supported format (delimited text, xlsx, xls, ods, JSON, Parquet or log lines)")]
    NotATable,
    #[error("does not start with the {expected} signature that its extension declares")]
    FormatMismatch { expected: &'static str },
    #[error("is truncated: its {format} data has no valid end")]
    Truncated { format: &'static str },
    #[error("is corrupt or encrypted ({})", truncate_text(.0))]
    Corrupt(String),
    #[error("has a quote in row {row} that is never closed, which hides the rows after it")]
    UnclosedQuote { row: u64 },
    #[error("has no values in row {row}, which was given as the header row")]
    NoSuchHeaderRow { row: u64 },
    #[error("{0}")]
    Limit(Limit),
    /// Holds the names of the sheets, or the paths of the JSON lists, that could be meant.
    #[error("has several sheets ({})", format_names(.0))]
    AmbiguousSheet(Vec<String>),
    /// Holds the names of the sheets that exist: none, if the format has no sheets.
    #[error("has no sheet of that name ({})", describe_names(.0, "it is not a workbook"))]
    NoSuchSheet(Vec<String>),
    /// The operating system failed a read, or the task was cancelled.
    #[error("could not be read ({0})")]
    Io(io::ErrorKind),
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Limit {
    #[error("has more than {MAX_COLUMNS} columns, which is the limit: export fewer")]
    Columns,
    #[error("has a row of more than {} MiB, which is the limit: export it without its longest column", MAX_ROW_BYTES >> 20)]
    RowBytes,
    #[error(
        "inflates to more than {MAX_INFLATION_RATIO} times its size, which is the limit: decompress it, or save it as CSV"
    )]
    Inflation,
    #[error("needs more than {} MiB of memory, which is the limit for one file: split it, or save it as CSV", MAX_MEMORY_BYTES >> 20)]
    Memory,
    #[error("spans more than {MAX_CELLS} cells, which is the limit: delete cells outside the table, or save it as CSV")]
    Cells,
    #[error("is nested more than {MAX_NESTING_DEPTH} levels deep, which is the limit")]
    Nesting,
}

impl Limit {
    pub(crate) fn check_inflation(compressed_bytes: u64, inflated_bytes: u64) -> Result<(), Self> {
        if inflated_bytes > MIN_INFLATION_LIMIT_BYTES.max(compressed_bytes.saturating_mul(MAX_INFLATION_RATIO)) {
            return Err(Self::Inflation);
        }
        Ok(())
    }
}

impl TableError {
    pub(crate) fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string())
    }

    /// Recovers the `TableError` that a [`Read`](io::Read) adapter wrapped, or classifies any other error.
    pub(crate) fn from_io_error(error: &io::Error) -> Self {
        use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
        match error.get_ref().and_then(|cause| cause.downcast_ref::<Self>()) {
            Some(table_error) => table_error.clone(),
            None if matches!(error.kind(), InvalidData | InvalidInput | UnexpectedEof) => Self::corrupt(error),
            None => Self::Io(error.kind()),
        }
    }
}

impl From<Limit> for TableError {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

impl From<io::Error> for TableError {
    fn from(error: io::Error) -> Self {
        Self::from_io_error(&error)
    }
}

impl From<TableError> for io::Error {
    fn from(error: TableError) -> Self {
        Self::other(error)
    }
}

impl From<assurance_core::task::Cancelled> for TableError {
    fn from(_: assurance_core::task::Cancelled) -> Self {
        Self::Io(io::ErrorKind::Interrupted)
    }
}

fn format_names(names: &[String]) -> String {
    format_sample(names, names.len() as u64)
}

fn describe_names(names: &[String], text_if_empty: &str) -> String {
    if names.is_empty() { text_if_empty.into() } else { format!("it has {}", format_names(names)) }
}
