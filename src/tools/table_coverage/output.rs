//! The result of the table check.

use schemars::JsonSchema;
use serde::Serialize;

use super::findings::Findings;
use super::summary::{Summary, describe_invalid_cell, get_unexplained_amount};
use crate::tools::OutputMode;
use crate::tools::directory::report::{Coverage, SeriesCounts, select_series};
use crate::tools::pagination::{Page, Paginated};
use crate::tools::table_source::JsonDecimal;

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub complete: bool,
    pub summary: String,
    pub derivation: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undetermined: Option<String>,
    pub series: Vec<GroupSeries>,
    pub series_count: usize,
    pub coverage: Coverage,
    pub duplicates: Vec<DuplicateEntry>,
    pub duplicates_count: usize,
    pub balance_breaks: Vec<BalanceBreakEntry>,
    pub balance_breaks_count: u64,
    pub invalid_rows: Vec<InvalidRow>,
    pub invalid_rows_count: u64,
    pub unreadable_files: Vec<UnreadableFile>,
    pub unreadable_files_count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
    /// The first clause of `summary`.
    #[serde(skip)]
    pub headline: String,
    /// The sentences that end `summary`.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct GroupSeries {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    #[serde(flatten)]
    pub counts: SeriesCounts,
    #[serde(skip)]
    pub name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct DuplicateEntry {
    pub key: String,
    pub count: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct BalanceBreakEntry {
    pub file: String,
    pub row: u64,
    #[schemars(skip)]
    pub expected: JsonDecimal,
    #[schemars(skip)]
    pub actual: JsonDecimal,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// The two balances and their difference, in words.
    #[serde(skip)]
    pub description: String,
}

#[derive(Serialize, JsonSchema)]
pub struct InvalidRow {
    pub file: String,
    pub row: u64,
    pub why: String,
}

#[derive(Serialize, JsonSchema)]
pub struct UnreadableFile {
    pub file: String,
    pub why: String,
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl Output {
    pub(super) fn new(findings: &Findings, summary: &Summary, page: &mut Page, output_mode: OutputMode) -> Self {
        let (complete, reports) = (findings.is_complete(), findings.list_series_reports());
        let (series_set, scan) = (&findings.series_set, findings.scan);
        let to_group_series = |counts: SeriesCounts| GroupSeries {
            group: series_set.series[counts.series_index].group.map(str::to_owned),
            name: reports[counts.series_index].name.to_owned(),
            counts,
        };
        let breaks = findings.balance.as_ref().map_or(&[][..], |balance| &balance.breaks);
        Self {
            complete,
            summary: summary.text.clone(),
            derivation: summary.derivation.clone(),
            undetermined: summary.undetermined.clone(),
            series: select_series(page, &reports, output_mode).into_iter().map(to_group_series).collect(),
            series_count: reports.len(),
            coverage: Coverage::new(page, &reports, complete, |file_index| findings.get_path(file_index).to_owned()),
            duplicates: page.select(&series_set.duplicates, |duplicate| DuplicateEntry {
                key: duplicate.key.clone(),
                count: duplicate.count,
                group: duplicate.group.map(str::to_owned),
            }),
            duplicates_count: series_set.duplicates.len(),
            balance_breaks: page.select(breaks, |entry| BalanceBreakEntry {
                file: findings.get_path(entry.file_index).to_owned(),
                row: entry.row,
                expected: entry.expected.into(),
                actual: entry.actual.into(),
                group: entry.group.map(str::to_owned),
                description: format!(
                    "expected {}, found {}, {} unexplained",
                    entry.expected,
                    entry.actual,
                    get_unexplained_amount(entry)
                ),
            }),
            balance_breaks_count: findings.balance.as_ref().map_or(0, |balance| balance.break_count),
            invalid_rows: page.select(&scan.table.invalid_cells, |cell| InvalidRow {
                file: findings.get_path(cell.file_index).to_owned(),
                row: cell.row,
                why: describe_invalid_cell(cell, findings),
            }),
            invalid_rows_count: scan.table.invalid_row_count,
            unreadable_files: page.select(&scan.unreadable_files, |(file_index, why)| UnreadableFile {
                file: findings.get_path(*file_index).to_owned(),
                why: why.clone(),
            }),
            unreadable_files_count: scan.unreadable_files.len(),
            more: None,
            headline: summary.headline.clone(),
            notes: summary.notes.clone(),
        }
    }
}
