//! Inspects one file as deeply as its format allows: its rows, else its integrity, else only its first bytes.

mod table;

use assurance_core::coverage::{Content, ContentSummary, Defect, Digest, Inspection};
use assurance_core::file_format::{FileType, Format};
use assurance_core::interval::Interval;

use crate::TableError;
use crate::digest::compute_sample_digest;
use crate::integrity::{self, Validation};
use crate::source::Reader;
use table::{SchemaCache, TableRequest, TableResult};

/// Inspects files one after another. Consecutive files with equal headers share one schema.
#[derive(Default)]
pub struct Inspector {
    schemas: SchemaCache,
}

/// How a file is read, which its name decides.
#[derive(Clone, Copy, PartialEq)]
enum InspectionMode {
    /// It must be a table.
    Table,
    /// It may be a table, and is an error if it is a damaged one: JSON, a zip, or an `.xls` that is a web page.
    OptionalTable,
    /// It may be a table or a log. Prose can fail to parse, so only its neighbours can show that a parse error is damage.
    Text,
    Integrity,
}

/// Whether [`Inspector::inspect_file`] may read all of a file, and not only its first and last bytes.
pub fn is_read_whole(file_name: &str, is_dated: bool) -> bool {
    InspectionMode::from_file_name(file_name, is_dated) != InspectionMode::Integrity
        || integrity::is_read_whole(file_name)
}

impl InspectionMode {
    fn from_file_name(file_name: &str, is_dated: bool) -> Self {
        match FileType::from_file_name(file_name).format {
            Format::Delimited | Format::Xlsx | Format::Ods | Format::Parquet => Self::Table,
            Format::Json | Format::JsonLines | Format::Zip | Format::Xls => Self::OptionalTable,
            Format::Text | Format::Log if is_dated => Self::Text,
            // `2024-03-05.gz` does not name the format inside.
            Format::Unknown if is_dated && integrity::is_read_whole(file_name) => Self::Text,
            _ => Self::Integrity,
        }
    }
}

impl Inspector {
    /// `named_hours` are the hours that the file's name claims, or `None` in a numbered series.
    pub fn inspect_file(&mut self, reader: &Reader, file_name: &str, named_hours: Option<Interval>) -> Inspection {
        match self.summarize_file(reader, file_name, named_hours) {
            Ok(summary) => Inspection::Valid(summary),
            Err(defect) => Inspection::Invalid(defect),
        }
    }

    fn summarize_file(
        &mut self,
        reader: &Reader,
        file_name: &str,
        named_hours: Option<Interval>,
    ) -> Result<ContentSummary, Defect> {
        let mode = InspectionMode::from_file_name(file_name, named_hours.is_some());
        if mode == InspectionMode::Integrity {
            return summarize_without_rows(reader, file_name, mode);
        }
        let request = TableRequest { reader, file_name, named_hours, schemas: &self.schemas };
        let table = match (request.summarize_table(), mode) {
            (Ok(TableResult::Table(table)), InspectionMode::Text) if !table.is_credible() => None,
            (Ok(TableResult::Table(table)), _) => Some(table),
            (Ok(TableResult::NotATable(error)), InspectionMode::Table) => return Err(error.into()),
            (Ok(TableResult::NotATable(_)), _) | (Err(_), InspectionMode::Text) => None,
            (Err(defect), _) => return Err(defect),
        };
        let Some(table) = table else { return summarize_without_rows(reader, file_name, mode) };
        let digest = match table.has_other_content {
            true => Digest::Sample(compute_sample_digest(reader)?),
            false => Digest::Rows(table.summary.row_digest),
        };
        Ok(ContentSummary { byte_count: reader.size(), digest, content: Content::Table(table.summary) })
    }
}

fn summarize_without_rows(reader: &Reader, file_name: &str, mode: InspectionMode) -> Result<ContentSummary, Defect> {
    let is_verified = integrity::validate_file(reader.clone(), file_name)? == Validation::Verified;
    let content = match mode {
        InspectionMode::Text => Content::Text { is_verified },
        _ if is_verified => Content::Verified,
        _ => Content::Unknown,
    };
    Ok(ContentSummary { byte_count: reader.size(), digest: Digest::Sample(compute_sample_digest(reader)?), content })
}

impl From<TableError> for Defect {
    fn from(error: TableError) -> Self {
        match error {
            TableError::Empty => Self::Empty,
            TableError::ErrorResponse(_) => Self::ErrorResponse(error.to_string()),
            TableError::Limit(_) | TableError::Io(_) => Self::Inaccessible(error.to_string()),
            _ => Self::Corrupt(error.to_string()),
        }
    }
}
