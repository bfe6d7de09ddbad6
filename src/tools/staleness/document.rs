//! A `document` that is a table: its row count and its totals are the claims.

use assurance_core::number::SumError;
use assurance_core::text::truncate_text;
use assurance_formats::aggregate::{ColumnContent, TableProfile, profile_table};
use assurance_formats::source::Reader;
use assurance_formats::structure::{ScanError, ScanOptions};
use assurance_formats::{ReadOptions, TableError};

use super::claims::{Claims, TotalClaim};
use super::comparison::{Measure, Unchecked};
use super::table::{Column, FileProfile, Table};
use crate::fs::OpenFile;
use crate::tools::Context;
use crate::tools::table_source::{describe_scan_error, read_open_file};

/// A total with more decimals than this may end in floating-point error, so it is not compared exactly.
const MAX_EXACT_SCALE: i64 = 12;

pub enum Document {
    Table(Table),
    /// A table that could not be read, and why.
    Unreadable(String),
    /// A document that claims nothing, and why.
    WithoutClaims(String),
}

impl Document {
    pub fn read(file: &OpenFile, path: &str, options: &ScanOptions, context: &Context) -> Self {
        let name = truncate_text(path);
        match read_open_file(file, context, |reader| profile_document(&reader, path, options)) {
            Ok(Ok(profile)) => {
                Self::Table(Table::from_files(vec![FileProfile { path: path.into(), profile }], context))
            }
            Ok(Err(ScanError::Table(TableError::NotATable | TableError::ErrorResponse(_)))) => {
                Self::WithoutClaims(format!("{name} is not a table, so it claims no figures"))
            }
            Ok(Err(error)) => Self::Unreadable(describe_scan_error(path, &error, context)),
            Err(error) => Self::WithoutClaims(format!("{name} {error}")),
        }
    }

    pub fn is_workbook(&self) -> bool {
        matches!(self, Self::Table(table) if table.files[0].profile.layout.sheet.is_some())
    }

    pub fn has_totals(&self) -> bool {
        matches!(self, Self::Table(table) if table.iter_amount_columns().any(|column| column.total.is_ok()))
    }

    /// Which columns of the document should have a total depends on `source` too.
    pub fn into_claims(self, source: Option<&Table>) -> Claims {
        let document = match self {
            Self::Table(document) => document,
            Self::WithoutClaims(reason) => return Claims::from_absence(reason),
            Self::Unreadable(why) => {
                return Claims { unchecked: vec![Unchecked { measure: Measure::Rows, why }], ..Claims::default() };
            }
        };
        if source.is_some_and(|source| {
            document.iter_amount_columns().next().is_none() && !document.shares_column_with(source)
        }) {
            return Claims::from_absence("the document has no figures, and none of the source's columns".into());
        }
        let mut claims = Claims { row_count: Some(document.count_rows()), ..Claims::default() };
        for column in document.columns {
            let source_column = source.and_then(|source| source.find_column(&column.name));
            if [Some(&column), source_column].iter().flatten().any(|column| column.content == ColumnContent::Amounts) {
                add_total_claim(&mut claims, column, source_column);
            }
        }
        claims
    }
}

fn add_total_claim(claims: &mut Claims, column: Column, source_column: Option<&Column>) {
    let total = match column.total {
        Ok(total) => total,
        Err(why) => return claims.unchecked.push(Unchecked { measure: Measure::Total(column.name), why }),
    };
    // A document with as many decimals as its source has not been rounded.
    let scale = total.fractional_digit_count();
    let source_scale = source_column.and_then(|column| Some(column.total.as_ref().ok()?.fractional_digit_count()));
    let is_exact = source_scale == Some(scale) && scale <= MAX_EXACT_SCALE;
    claims.totals.push(TotalClaim {
        name: column.name,
        total,
        unit: column.unit.map(|unit| unit.to_string()),
        is_exact,
    });
}

/// The read options describe the source, and the document may be written differently. So they are applied to the
/// document only if it is ambiguous without them.
fn profile_document(reader: &Reader, path: &str, options: &ScanOptions) -> Result<TableProfile, ScanError> {
    let inferred = ReadOptions { decimal: None, encoding: None, delimiter: None, header_row: None, ..options.read };
    let profile = profile_leniently(reader, path, ScanOptions { read: inferred, ..*options });
    let ReadOptions { decimal, encoding, delimiter, header_row, .. } = options.read;
    let has_overrides = decimal.is_some() || encoding.is_some() || delimiter.is_some() || header_row.is_some();
    if has_overrides && !profile.as_ref().is_ok_and(is_unambiguous) {
        return profile_leniently(reader, path, *options);
    }
    profile
}

/// Omits `sheet` if the document has no sheets, and the filter if the document lacks one of its columns.
fn profile_leniently(reader: &Reader, path: &str, options: ScanOptions) -> Result<TableProfile, ScanError> {
    match profile_table(reader.clone(), path, &options) {
        Err(ScanError::Table(TableError::NoSuchSheet(sheets))) if sheets.is_empty() && options.read.sheet.is_some() => {
            profile_leniently(
                reader,
                path,
                ScanOptions { read: ReadOptions { sheet: None, ..options.read }, ..options },
            )
        }
        Err(ScanError::NoSuchColumn { is_header_decoded: true, .. }) if !options.filter.is_empty() => {
            profile_leniently(reader, path, ScanOptions { filter: &[], ..options })
        }
        result => result,
    }
}

fn is_unambiguous(profile: &TableProfile) -> bool {
    let needs_option =
        |error: &SumError| matches!(error, SumError::AmbiguousSeparator(_) | SumError::InvalidEncoding { .. });
    let mut amount_columns =
        profile.columns.iter().filter(|column| column.content == ColumnContent::Amounts).peekable();
    profile.report.warnings.is_empty()
        && profile.shifted_row.is_none()
        && profile.layout.is_header_decoded()
        && amount_columns.peek().is_some()
        && !amount_columns.any(|column| column.total.as_ref().is_err_and(needs_option))
}
