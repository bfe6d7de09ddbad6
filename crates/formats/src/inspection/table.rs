//! Streams the data rows of a file's table into a [`TableSummary`].

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};

use assurance_core::calendar::hour_to_date;
use assurance_core::coverage::{Defect, Schema, TableSummary, TableSummaryBuilder};
use assurance_core::file_format::{FileType, Format};
use assurance_core::interval::Interval;

use crate::integrity::check_signature;
use crate::source::Reader;
use crate::structure::{Layout, RowVisitor, ScanError, ScanOptions, normalize_name, scan_table};
use crate::{Limit, ReadOptions, Row, TableError, open_table};

/// Sheets of a workbook, or lists of a JSON document, that are read.
const MAX_SHEETS: usize = 8;
/// A JSON document with more fields than this is a map from keys to values, not a record.
const MAX_JSON_COLUMNS: usize = 1_024;
/// An undated text file with fewer rows may be prose that contains commas.
const MIN_UNDATED_TEXT_ROWS: u64 = 3;

pub(super) struct TableRequest<'a> {
    pub reader: &'a Reader<'a>,
    pub file_name: &'a str,
    pub named_hours: Option<Interval>,
    pub schemas: &'a SchemaCache,
}

pub(super) enum TableResult {
    Table(InspectedTable),
    /// With the reason, for a file that must be a table.
    NotATable(TableError),
}

pub(super) struct InspectedTable {
    pub summary: TableSummary,
    /// The file may hold data outside these rows, so equal rows do not make two files copies.
    pub has_other_content: bool,
    /// A row has more or fewer cells than the header.
    is_irregular: bool,
}

/// The most recent schema. The mutex is never contended; a visitor factory must be `Sync`.
#[derive(Default)]
pub(super) struct SchemaCache(Mutex<Option<(SchemaKey, Arc<Schema>)>>);

struct SchemaKey {
    names: Vec<String>,
    has_header: bool,
    is_json: bool,
}

/// Why one sheet gave no table.
enum SheetError {
    NotATable(TableError),
    Ambiguous(Vec<String>),
    Defect(Defect),
}

struct SummaryVisitor(TableSummaryBuilder);

impl TableRequest<'_> {
    pub fn summarize_table(&self) -> Result<TableResult, Defect> {
        // Plain delimited text has no signature, and opening it detects an error response.
        if FileType::from_file_name(self.file_name) != (FileType { format: Format::Delimited, compression: None }) {
            check_signature(self.reader, self.file_name)?;
        }
        match self.summarize_sheet(None, 0) {
            Ok(table) => Ok(TableResult::Table(table)),
            Err(SheetError::NotATable(error)) => Ok(TableResult::NotATable(error)),
            Err(SheetError::Ambiguous(sheets)) => self.summarize_sheets(&sheets),
            Err(SheetError::Defect(defect)) => Err(defect),
        }
    }

    /// A sheet without rows is no defect as long as another has rows.
    fn summarize_sheets(&self, sheets: &[String]) -> Result<TableResult, Defect> {
        let mut summaries = Vec::new();
        let mut has_other_content = sheets.len() > MAX_SHEETS;
        for (index, sheet) in sheets.iter().take(MAX_SHEETS).enumerate() {
            match self.summarize_sheet(Some(sheet), index) {
                Ok(table) => {
                    has_other_content |= table.has_other_content;
                    summaries.push(table.summary);
                }
                Err(SheetError::Defect(Defect::Empty | Defect::NoRecords)) => {}
                Err(SheetError::Defect(defect)) => return Err(defect),
                Err(SheetError::NotATable(_) | SheetError::Ambiguous(_)) => has_other_content = true,
            }
        }
        match TableSummary::combine(summaries) {
            Some(summary) => Ok(TableResult::Table(InspectedTable { summary, has_other_content, is_irregular: false })),
            None if has_other_content => Ok(TableResult::NotATable(TableError::NotATable)),
            None => Err(Defect::NoRecords),
        }
    }

    fn summarize_sheet(&self, sheet: Option<&str>, sheet_index: usize) -> Result<InspectedTable, SheetError> {
        let reference_date = self.named_hours.map(|hours| hour_to_date(hours.first));
        let read = ReadOptions { sheet, skip_cover_sheets: true, reference_date, ..ReadOptions::default() };
        let table = open_table(self.reader.clone(), self.file_name, &read)?;
        let format = table.get_format();
        let is_json = matches!(format, Format::Json | Format::JsonLines);
        if is_json && table.get_layout().column_count > MAX_JSON_COLUMNS {
            return Err(SheetError::NotATable(TableError::NotATable));
        }
        let create_visitor = |layout: &Layout| {
            Ok(SummaryVisitor(TableSummaryBuilder::new(self.schemas.get_schema(layout, is_json), self.named_hours)))
        };
        let options = ScanOptions { read, ..ScanOptions::default() };
        let mut scan = scan_table(table, self.reader.clone(), self.file_name, &options, create_visitor)?;
        let is_irregular = match scan.report.defect.take() {
            Some(defect) if defect.is_truncation() => {
                return Err(SheetError::Defect(Defect::Corrupt(defect.to_string())));
            }
            defect => defect.is_some(),
        };
        if scan.report.row_count == 0 && !is_json {
            return Err(SheetError::Defect(Defect::NoRecords));
        }
        let list_path = scan.layout.sheet.take().filter(|_| is_json);
        let mut summary = scan.into_visitor().0.build();
        // The path of a JSON list is stable from file to file. A sheet's name often contains its period.
        match &list_path {
            Some(path) => summary.qualify_date_columns(path),
            None if sheet_index > 0 => summary.qualify_date_columns(sheet_index),
            None => {}
        }
        Ok(InspectedTable { summary, has_other_content: list_path.is_some(), is_irregular })
    }
}

impl InspectedTable {
    /// Whether a text file that parses as this table is one.
    pub fn is_credible(&self) -> bool {
        let summary = &self.summary;
        !summary.date_columns.is_empty()
            || (summary.has_numbers
                && summary.schema.column_count() > 1
                && summary.row_count >= MIN_UNDATED_TEXT_ROWS
                && !self.is_irregular)
    }
}

impl SchemaCache {
    fn get_schema(&self, layout: &Layout, is_json: bool) -> Arc<Schema> {
        let (names, has_header) = (layout.get_names(), layout.header.is_some());
        let mut cached = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((key, schema)) = &*cached
            && (key.has_header, key.is_json) == (has_header, is_json)
            && key.names == names
        {
            return Arc::clone(schema);
        }
        let normalized_names = names.iter().map(|name| normalize_name(name)).collect();
        let schema = Arc::new(Schema::new(normalized_names, has_header, is_json));
        *cached = Some((SchemaKey { names: names.to_vec(), has_header, is_json }, Arc::clone(&schema)));
        schema
    }
}

impl RowVisitor for SummaryVisitor {
    #[inline]
    fn visit_row(&mut self, row: Row<'_>) -> ControlFlow<()> {
        self.0.add_row(row.get_raw_bytes().trim_ascii_end(), |index| row.cell(index));
        ControlFlow::Continue(())
    }
}

impl From<TableError> for SheetError {
    fn from(error: TableError) -> Self {
        match error {
            // A document that is too wide for a table can still be validated.
            TableError::NotATable | TableError::Limit(Limit::Columns | Limit::RowBytes) => Self::NotATable(error),
            TableError::AmbiguousSheet(sheets) => Self::Ambiguous(sheets),
            error => Self::Defect(error.into()),
        }
    }
}

impl From<ScanError> for SheetError {
    fn from(error: ScanError) -> Self {
        match error {
            ScanError::Table(error) => error.into(),
            error => Self::Defect(Defect::Corrupt(error.to_string())),
        }
    }
}
