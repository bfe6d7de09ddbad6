//! What a scan found besides the data rows. Each error message follows a file name: "sales.csv is empty".

use std::fmt;

use assurance_core::text::{format_count, truncate_text};

use crate::TableError;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScanReport {
    /// The number of data rows, before the filter.
    pub row_count: u64,
    /// The number of data rows that the filter rejected.
    pub filtered_row_count: u64,
    /// The rows that are not data, in row order.
    pub skipped_rows: Vec<SkippedRow>,
    /// The number of repeated headers, and of rows that lie wholly beside a sheet's table.
    pub ignored_row_count: u64,
    pub warnings: Vec<StructureWarning>,
    /// Why the visited rows cannot be trusted.
    pub defect: Option<RowDefect>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkippedRow {
    pub row: u64,
    pub kind: SkippedRowKind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SkippedRowKind {
    Title,
    Units,
    SectionLabel,
    Subtotal,
    Total,
    Summary,
    Note,
}

/// A decision that was made on weak evidence.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum StructureWarning {
    /// `row` is 0 if the table may have no header.
    #[error("{}", describe_alternative_header(*row))]
    AmbiguousHeader { row: u64 },
    #[error("the table was read as one column, but every line contains {:?}", char::from(*.0))]
    PossibleDelimiter(u8),
    #[error("row {row} is labelled as a total but is not the sum of the rows that it covers, so it counts as data")]
    MismatchedTotal { row: u64 },
    #[error(
        "row {row} equals the sum of the rows above it and was skipped as their total: check that it is not a record"
    )]
    AssumedTotal { row: u64 },
    #[error("row {row} equals the sum of the rows above it but has no total label, so it counts as data")]
    PossibleTotal { row: u64 },
    #[error("row {row} may be a summary and not a record, and counts as data")]
    PossibleSummary { row: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum RowDefect {
    #[error("may be truncated: it ends in row {row}, which lacks cells and a line ending")]
    TruncatedRow { row: u64 },
    #[error("is truncated: a web page starts in row {row}")]
    WebPage { row: u64 },
    #[error("has {column_count} columns but {} in row {row}, so cells may have shifted", format_count(*cell_count as u64, "cell"))]
    ShiftedRow { row: u64, cell_count: usize, column_count: usize },
    #[error("has the header of a second table in row {row}")]
    SecondTable { row: u64 },
    #[error("has text in row {row} that could not be decoded, and that decides whether the row counts")]
    UndecodableLabel { row: u64 },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ScanError {
    #[error(transparent)]
    Table(#[from] TableError),
    #[error(transparent)]
    Defect(#[from] RowDefect),
    #[error("has no column {:?} (it has {})", truncate_text(name), format_column_names(columns))]
    NoSuchColumn { name: String, columns: Vec<String>, is_header_decoded: bool },
    #[error("has more than one column named {:?}", truncate_text(.0))]
    DuplicateColumn(String),
}

impl ScanReport {
    /// Confirms that the visited rows are the whole table, with each cell under its name.
    ///
    /// # Errors
    /// The scan found a [`RowDefect`].
    pub fn verify(&self) -> Result<(), ScanError> {
        self.defect.map_or(Ok(()), |defect| Err(defect.into()))
    }

    /// Keeps the first defect, except that truncation outranks the others.
    pub(super) fn add_defect(&mut self, defect: RowDefect) {
        if self.defect.is_none_or(|earlier| defect.is_truncation() && !earlier.is_truncation()) {
            self.defect = Some(defect);
        }
    }

    pub(super) fn skip_row(&mut self, row: u64, kind: SkippedRowKind) {
        self.skipped_rows.push(SkippedRow { row, kind });
    }

    /// Adds the report of a later part of the file, whose row numbers are `row_offset` too low.
    pub(super) fn merge(&mut self, later: Self, row_offset: u64) {
        self.row_count += later.row_count;
        self.filtered_row_count += later.filtered_row_count;
        self.ignored_row_count += later.ignored_row_count;
        for SkippedRow { row, kind } in later.skipped_rows {
            self.skip_row(row + row_offset, kind);
        }
        if let Some(mut defect) = later.defect {
            *defect.get_row_mut() += row_offset;
            self.add_defect(defect);
        }
    }
}

impl RowDefect {
    /// Returns whether the file is incomplete, as opposed to complete and ambiguous.
    pub fn is_truncation(self) -> bool {
        matches!(self, Self::TruncatedRow { .. } | Self::WebPage { .. })
    }

    fn get_row_mut(&mut self) -> &mut u64 {
        let (Self::TruncatedRow { row }
        | Self::WebPage { row }
        | Self::ShiftedRow { row, .. }
        | Self::SecondTable { row }
        | Self::UndecodableLabel { row }) = self;
        row
    }
}

fn describe_alternative_header(row: u64) -> String {
    if row == 0 { "the header may be a data row".into() } else { format!("row {row} may be the header") }
}

/// Lists as many names as fit in a message, because the caller needs one of them to correct its call.
fn format_column_names(names: &[String]) -> String {
    const MAX_LIST_BYTES: usize = 400;
    let mut listed = Vec::new();
    let mut byte_count = 0;
    for name in names.iter().map(|name| truncate_text(name)) {
        byte_count += name.len() + ", ".len();
        if byte_count > MAX_LIST_BYTES {
            return format!("{} and {} more", listed.join(", "), names.len() - listed.len());
        }
        listed.push(name);
    }
    listed.join(", ")
}

impl fmt::Display for SkippedRowKind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Title => "above the table",
            Self::Units => "units of the columns",
            Self::SectionLabel => "section label",
            Self::Subtotal => "subtotal of the rows above",
            Self::Total => "total of the rows above",
            Self::Summary => "summary under the table",
            Self::Note => "note under the table",
        })
    }
}
