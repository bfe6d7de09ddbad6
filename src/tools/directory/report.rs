//! The `series` and `coverage` fields of a result. Gaps in file names and gaps in a column share them.

use std::ops::Range;

use assurance_core::coverage::{CoverageReport, IssueKind, PeriodIssue, StripMark};
use assurance_core::interval::Interval;
use assurance_core::range::PeriodAxis;
use assurance_core::text::{format_count, format_sample, truncate_text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::tools::OutputMode;
use crate::tools::pagination::Page;

/// Marks in a strip. With its indentation, it fits a terminal of 80 columns.
pub const MAX_STRIP_WIDTH: u64 = 72;

/// One checked series.
#[derive(Clone, Copy)]
pub struct SeriesReport<'a> {
    /// Its pattern or group, which identifies it in a result with several series.
    pub name: &'a str,
    pub axis: &'a PeriodAxis,
    pub span: Interval,
    pub report: &'a CoverageReport,
}

/// The fields that every entry of `series` has.
#[derive(Serialize, JsonSchema)]
pub struct SeriesCounts {
    pub cadence: &'static str,
    pub first: String,
    pub last: String,
    pub required: u64,
    pub read: u64,
    pub missing_count: u64,
    pub gaps: Vec<Gap>,
    pub gaps_count: usize,
    /// Identifies the series' entries in [`Coverage`].
    #[serde(skip)]
    pub series_index: usize,
    /// Empty unless the output is text.
    #[serde(skip)]
    pub strip: Vec<StripMark>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gap {
    pub from: String,
    pub to: String,
    pub count: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct Coverage {
    pub complete: bool,
    pub read: u64,
    pub required: u64,
    pub missing: Vec<MissingPeriod>,
    pub missing_count: u64,
    pub unreadable: Vec<FaultyPeriod>,
    pub unreadable_count: usize,
    pub ambiguous: Vec<FaultyPeriod>,
    pub ambiguous_count: usize,
    pub suspect: Vec<FaultyPeriod>,
    pub suspect_count: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct MissingPeriod {
    pub key: String,
    pub label: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FaultyPeriod {
    pub key: String,
    pub files: Vec<String>,
    pub files_count: usize,
    pub reason: &'static str,
    pub why: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub series: Option<String>,
    #[serde(skip)]
    pub series_index: usize,
}

/// Returns this page of `series`, with this page of their gaps.
///
/// The first page has the first `limit` series, each with its first `limit` gaps. On later pages, `offset` counts
/// gaps, and a series without gaps counts as one, so that every gap is on some page.
pub fn select_series(page: &mut Page, series: &[SeriesReport], output_mode: OutputMode) -> Vec<SeriesCounts> {
    let build_counts = |index: usize, gaps: Vec<Gap>| SeriesCounts::new(index, &series[index], gaps, output_mode);
    if page.offset() == 0 {
        let indexes = page.select_from_offset(series.len() as u64, 0..series.len());
        let select_gaps = |index: usize| {
            let gaps = page.select_inner(series[index].gaps(), |gap| series[index].format_gap(*gap));
            build_counts(index, gaps)
        };
        return indexes.into_iter().map(select_gaps).collect();
    }
    let list_entries = |index: usize| series[index].list_page_entries().map(move |gap_index| (index, gap_index));
    let entry_count = series.iter().map(|series| series.list_page_entries().len() as u64).sum();
    let entries = (0..series.len()).flat_map(list_entries).skip(page.offset() as usize);
    let mut selected = Vec::new();
    for entries in page.select_from_offset(entry_count, entries).chunk_by(|a, b| a.0 == b.0) {
        let index = entries[0].0;
        let gaps = entries.iter().filter_map(|(_, gap_index)| series[index].gaps().get(*gap_index));
        selected.push(build_counts(index, gaps.map(|gap| series[index].format_gap(*gap)).collect()));
    }
    selected
}

/// Returns "22 of 24 months from 2024-01 to 2025-12", or "46 of 48 months across 2 series".
pub fn format_ratio(series: &[SeriesReport]) -> String {
    let read_count = sum_counts(series, CoverageReport::read_count);
    let required_count = sum_counts(series, |report| report.required().count());
    let sequence = series.first().map(|first| first.axis.sequence());
    let unit = match sequence {
        Some(sequence) if series.iter().all(|other| other.axis.sequence() == sequence) => sequence.unit_name(),
        _ => "period",
    };
    let ratio = format!("{read_count} of {}", format_count(required_count, unit));
    match series {
        [only] if only.span.count() == 0 => ratio,
        [SeriesReport { axis, span, .. }] => {
            let [first, last] = [span.first, span.last].map(|period| truncate_text(&axis.format_key(period)));
            format!("{ratio} from {first} to {last}")
        }
        _ => format!("{ratio} across {} series", series.len()),
    }
}

/// Returns one clause for each state other than read, such as "`missing_label`: March 2025, July 2025".
pub fn list_fault_clauses(series: &[SeriesReport], missing_label: &str) -> Vec<String> {
    let format_period = |index: usize, period: i64| match series {
        [only] => only.axis.format_label(period),
        _ => format!("{} of {}", series[index].axis.format_label(period), series[index].name),
    };
    let mut clauses = Vec::new();
    let missing_count = sum_counts(series, |report| report.missing().count());
    if missing_count > 0 {
        let labels = list_missing_periods(series, 0).map(|(index, period)| format_period(index, period));
        clauses.push(format!("{missing_label}: {}", format_sample(labels, missing_count)));
    }
    for kind in IssueKind::ALL {
        let issues = list_issues(series, kind);
        if !issues.is_empty() {
            let labels = issues.iter().map(|(index, issue)| format_period(*index, issue.period));
            clauses.push(format!("{}: {}", kind.name(), format_sample(labels, issues.len() as u64)));
        }
    }
    clauses
}

impl SeriesReport<'_> {
    fn gaps(&self) -> &[Interval] {
        self.report.missing().intervals()
    }

    fn list_page_entries(&self) -> Range<usize> {
        0..self.gaps().len().max(1)
    }

    fn format_gap(&self, gap: Interval) -> Gap {
        Gap { from: self.axis.format_key(gap.first), to: self.axis.format_key(gap.last), count: gap.count() }
    }
}

impl SeriesCounts {
    fn new(series_index: usize, series: &SeriesReport, gaps: Vec<Gap>, output_mode: OutputMode) -> Self {
        let SeriesReport { axis, span, report, .. } = *series;
        Self {
            cadence: axis.sequence().name(),
            first: axis.format_key(span.first),
            last: axis.format_key(span.last),
            required: report.required().count(),
            read: report.read_count(),
            missing_count: report.missing().count(),
            gaps,
            gaps_count: series.gaps().len(),
            series_index,
            strip: if output_mode == OutputMode::Text { report.draw_strip(span, MAX_STRIP_WIDTH) } else { Vec::new() },
        }
    }
}

impl Coverage {
    /// `get_path` returns the path of a file in a [`PeriodIssue`].
    pub fn new(page: &mut Page, series: &[SeriesReport], complete: bool, get_path: impl Fn(usize) -> String) -> Self {
        let get_series_name = |index: usize| (series.len() > 1).then(|| series[index].name.to_owned());
        let missing_count = sum_counts(series, |report| report.missing().count());
        let missing_periods = list_missing_periods(series, page.offset()).map(|(index, period)| MissingPeriod {
            key: series[index].axis.format_key(period),
            label: series[index].axis.format_label(period),
            series: get_series_name(index),
        });
        let missing = page.select_from_offset(missing_count, missing_periods);
        let [(unreadable, unreadable_count), (ambiguous, ambiguous_count), (suspect, suspect_count)] = IssueKind::ALL
            .map(|kind| {
                let issues = list_issues(series, kind);
                let entries = page.select_nested(&issues, |page, &(index, issue)| FaultyPeriod {
                    key: series[index].axis.format_key(issue.period),
                    files: page.select_inner(&issue.files, |&file| get_path(file)),
                    files_count: issue.files.len(),
                    reason: issue.reason.code(),
                    why: issue.reason.describe(),
                    series: get_series_name(index),
                    series_index: index,
                });
                (entries, issues.len())
            });
        Self {
            complete,
            read: sum_counts(series, CoverageReport::read_count),
            required: sum_counts(series, |report| report.required().count()),
            missing,
            missing_count,
            unreadable,
            unreadable_count,
            ambiguous,
            ambiguous_count,
            suspect,
            suspect_count,
        }
    }

    /// Returns this page of the periods that have files but are not read.
    pub fn list_faulty_periods(&self) -> impl Iterator<Item = (IssueKind, &FaultyPeriod)> {
        let lists = IssueKind::ALL.into_iter().zip([&self.unreadable, &self.ambiguous, &self.suspect]);
        lists.flat_map(|(kind, periods)| periods.iter().map(move |period| (kind, period)))
    }

    pub fn faulty_count(&self) -> usize {
        self.unreadable_count + self.ambiguous_count + self.suspect_count
    }
}

fn sum_counts(series: &[SeriesReport], get_count: impl Fn(&CoverageReport) -> u64) -> u64 {
    series.iter().map(|series| get_count(series.report)).fold(0, u64::saturating_add)
}

/// Returns each missing period from the `offset`-th on, with the index of its series.
fn list_missing_periods(series: &[SeriesReport], mut offset: u64) -> impl Iterator<Item = (usize, i64)> {
    series.iter().enumerate().flat_map(move |(index, series)| {
        let skipped_count = offset.min(series.report.missing().count());
        offset -= skipped_count;
        series.report.missing().iter_from_offset(skipped_count).map(move |period| (index, period))
    })
}

fn list_issues<'a>(series: &[SeriesReport<'a>], kind: IssueKind) -> Vec<(usize, &'a PeriodIssue)> {
    let mut issues = Vec::new();
    for (index, series) in series.iter().enumerate() {
        let matching = series.report.issues().iter().filter(|issue| issue.reason.kind() == kind);
        issues.extend(matching.map(|issue| (index, issue)));
    }
    issues
}
