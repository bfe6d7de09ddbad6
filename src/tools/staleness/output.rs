//! The result of `check_staleness_tool`.

use std::fmt;

use assurance_core::number::Verdict;
use assurance_core::text::truncate_text;
use assurance_formats::aggregate::{ColumnContent, TableProfile};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::comparison::{Comparison, Divergence};
use super::facts::Facts;
use super::table::Table;
use crate::tools::JsonObject;
use crate::tools::pagination::{Page, Paginated};
use crate::tools::table_source::JsonDecimal;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    #[serde(serialize_with = "serialize_verdict")]
    #[schemars(with = "String", extend("enum" = ["current", "contradicted", "uncheckable", "source_gone"]))]
    pub verdict: Verdict,
    pub sentence: String,
    pub divergences: Vec<DivergenceEntry>,
    pub divergences_count: usize,
    pub matched: Vec<String>,
    pub matched_count: usize,
    pub unchecked: Vec<UncheckedEntry>,
    pub unchecked_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<JsonObject>")]
    pub read_as: Option<ReadAs>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<JsonObject>")]
    pub facts: Option<Facts>,
}

#[derive(Serialize, JsonSchema)]
pub struct DivergenceEntry {
    pub measure: String,
    #[schemars(skip)]
    pub claimed: MeasuredValue,
    #[schemars(skip)]
    pub current: MeasuredValue,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub delta: Option<JsonDecimal>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum MeasuredValue {
    Number(JsonDecimal),
    Digest(String),
}

#[derive(Serialize, JsonSchema)]
pub struct UncheckedEntry {
    pub measure: String,
    pub why: String,
}

/// How the source was read. For several files, an option is present only if all of them have the same.
#[derive(Serialize)]
pub struct ReadAs {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub files_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub separator: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_row: Option<u64>,
    #[serde(skip_serializing_if = "is_zero")]
    pub repeated_or_stray_rows: u64,
    /// Rows that the filter rejected.
    #[serde(skip_serializing_if = "is_zero")]
    pub filtered_rows: u64,
    /// Null markers in the columns that were totalled.
    #[serde(skip_serializing_if = "is_zero")]
    pub null_cells: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_sheets: Vec<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub other_sheets_count: u64,
    pub left_out: Vec<SkippedRowEntry>,
    pub left_out_count: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_totalled: Vec<NotTotalledEntry>,
    #[serde(skip_serializing_if = "is_zero")]
    pub not_totalled_count: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "is_zero")]
    pub warnings_count: u64,
}

#[derive(Serialize)]
pub struct SkippedRowEntry {
    /// Only if there are several files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    pub row: u64,
    pub why: String,
}

#[derive(Serialize)]
pub struct NotTotalledEntry {
    pub name: String,
    pub why: String,
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl Output {
    /// Returns one page of the comparison, without `read_as` and `facts`.
    pub(super) fn new(verdict: Verdict, sentence: &str, comparison: &Comparison, page: &mut Page) -> Self {
        Self {
            verdict,
            sentence: sentence.into(),
            divergences: page.select(&comparison.divergences, DivergenceEntry::new),
            divergences_count: comparison.divergences.len(),
            matched: page.select(&comparison.matched, ToString::to_string),
            matched_count: comparison.matched.len(),
            unchecked: page.select(&comparison.unchecked, |unchecked| UncheckedEntry {
                measure: unchecked.measure.to_string(),
                why: unchecked.why.clone(),
            }),
            unchecked_count: comparison.unchecked.len(),
            read_as: None,
            more: None,
            facts: None,
        }
    }

    pub fn has_claims(&self) -> bool {
        self.divergences_count + self.matched_count + self.unchecked_count > 0
    }
}

impl DivergenceEntry {
    fn new(divergence: &Divergence) -> Self {
        let measure = divergence.get_measure().to_string();
        match divergence {
            Divergence::Number { claimed, current, .. } => Self {
                measure,
                claimed: MeasuredValue::Number(JsonDecimal(claimed.clone())),
                current: MeasuredValue::Number(JsonDecimal(current.clone())),
                delta: Some(JsonDecimal(current - claimed)),
            },
            Divergence::Digest { claimed, current } => Self {
                measure,
                claimed: MeasuredValue::Digest(claimed.clone()),
                current: MeasuredValue::Digest(current.clone()),
                delta: None,
            },
        }
    }
}

impl fmt::Display for MeasuredValue {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Digest(digest) => digest.fmt(formatter),
        }
    }
}

impl ReadAs {
    pub(super) fn new(table: &Table, warnings: &[String], page: &mut Page) -> Self {
        let has_several_files = table.files.len() > 1;
        let profiles = || table.files.iter().map(|file| &file.profile);
        let other_sheets = table.find_unread_sheets().map(|(_, sheets)| sheets).unwrap_or_default();
        let skipped_rows =
            table.files.iter().flat_map(|file| file.profile.report.skipped_rows.iter().map(move |row| (file, row)));
        let skipped_count = profiles().map(|profile| profile.report.skipped_rows.len() as u64).sum();
        let skipped_entries = skipped_rows.skip(page.offset() as usize).map(|(file, skipped)| SkippedRowEntry {
            file: has_several_files.then(|| truncate_text(&file.path)),
            row: skipped.row,
            why: skipped.kind.to_string(),
        });
        let numeric_columns = || table.columns.iter().filter(|column| column.content != ColumnContent::NoNumbers);
        let failures: Vec<_> =
            numeric_columns().filter_map(|column| Some((&column.name, column.total.as_ref().err()?))).collect();
        Self {
            files: has_several_files.then(|| page.select(&table.files, |file| truncate_text(&file.path))),
            files_count: has_several_files.then_some(table.files.len()),
            sheet: find_common_value(table, |profile| profile.layout.sheet.as_deref().map(truncate_text)),
            separator: find_common_value(table, |profile| profile.layout.delimiter.map(char::from)),
            decimal: find_common_value(table, |profile| Some(profile.decimal_separator?.to_byte().into())),
            header_row: find_common_value(table, |profile| {
                Some(profile.layout.header.as_ref()?.row).filter(|&row| row > 0)
            }),
            repeated_or_stray_rows: profiles().map(|profile| profile.report.ignored_row_count).sum(),
            filtered_rows: profiles().map(|profile| profile.report.filtered_row_count).sum(),
            null_cells: numeric_columns().filter(|column| column.total.is_ok()).map(|column| column.null_count).sum(),
            other_sheets: page.select(other_sheets, |sheet| truncate_text(sheet)),
            other_sheets_count: other_sheets.len() as u64,
            left_out: page.select_from_offset(skipped_count, skipped_entries),
            left_out_count: skipped_count,
            not_totalled: page
                .select(&failures, |&(name, why)| NotTotalledEntry { name: truncate_text(name), why: why.clone() }),
            not_totalled_count: failures.len() as u64,
            warnings: page.select(warnings, String::clone),
            warnings_count: warnings.len() as u64,
        }
    }
}

fn find_common_value<T: PartialEq>(table: &Table, get_value: impl Fn(&TableProfile) -> Option<T>) -> Option<T> {
    let mut values = table.files.iter().map(|file| get_value(&file.profile));
    let first = values.next()?;
    values.all(|value| value == first).then_some(first)?
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

fn serialize_verdict<S: Serializer>(verdict: &Verdict, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(verdict.as_str())
}
