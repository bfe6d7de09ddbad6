//! `check_coverage_tool`: which periods of a directory's series are present and intact.

use assurance_core::coverage::{NEIGHBOUR_COUNT, check_series};
use assurance_core::range::Requirement;
use assurance_core::series::{Member, Series};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::findings::{CheckedSeries, Findings};
use super::inspect::{InspectedCounts, SeriesFiles, check_total_size};
use super::periods::PeriodArguments;
use super::report::{Coverage, SeriesCounts, select_series};
use super::scan::{DirectoryScan, SelectionArguments};
use super::summary::Summary;
use super::unused;
use crate::fs::Directory;
use crate::tools::pagination::{Page, PageInput, Paginated, paginate};
use crate::tools::{Context, DirectoryInput, Tool, ToolError};

pub struct CoverageTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub directory: DirectoryInput,
    #[serde(flatten)]
    pub periods: PeriodArguments,
    #[serde(flatten)]
    pub selection: SelectionArguments,
    /// Default true. False checks only names and sizes.
    #[schemars(example = false)]
    pub open_files: Option<bool>,
    #[serde(flatten)]
    pub page: PageInput,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub complete: bool,
    pub summary: String,
    pub derivation: String,
    pub folder: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undetermined: Option<String>,
    pub series: Vec<SeriesEntry>,
    pub series_count: usize,
    pub coverage: Coverage,
    pub inspected: InspectedCounts,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outliers: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outliers_count: Option<usize>,
    pub unmatched: Vec<String>,
    pub unmatched_count: usize,
    pub skipped: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
    /// The first clause of `summary`.
    #[serde(skip)]
    pub headline: String,
    /// The sentences of the last clause of `summary`.
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct SeriesEntry {
    pub pattern: String,
    pub example: String,
    #[serde(flatten)]
    pub counts: SeriesCounts,
}

impl Tool for CoverageTool {
    const NAME: &'static str = "check_coverage_tool";
    const COMMAND: &'static str = "check";
    const TITLE: &'static str = "Check that a folder has every period";
    const DESCRIPTION: &'static str = "Finds the dated or numbered file series in a folder and reports periods that are \
        missing, unreadable, ambiguous or suspect (stale, partial, copied). Call it before you total or summarise such \
        files. Give period_range if the question has one, or absent first and last periods go unseen. If complete is \
        false, tell the user the summary; undetermined names the argument to add.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let has_listing_file = input.selection.listing_file.is_some();
        if has_listing_file && input.open_files == Some(true) {
            return Err(ToolError::conflicting_arguments("open_files", "listing_file"));
        }
        let are_files_opened = input.open_files.unwrap_or(!has_listing_file);
        let scan = DirectoryScan::from_arguments(
            &input.directory,
            &input.selection,
            &input.periods,
            !are_files_opened,
            context,
        )?;
        unused::reject_unused_arguments(&scan)?;
        let checked = check_all_series(&scan, are_files_opened.then_some(&scan.directory), context)?;
        let findings = Findings { scan: &scan, checked, are_files_opened };
        let summary = Summary::from_findings(&findings, context.output_mode);
        paginate(input.page, context.output_mode, |page| build_output(&findings, &summary, page, context))
    }
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

/// Opens files from `directory`, or none if it is `None`.
fn check_all_series<'a>(
    scan: &'a DirectoryScan,
    directory: Option<&Directory>,
    context: &Context,
) -> Result<Vec<CheckedSeries<'a>>, ToolError> {
    let all_series = &scan.detection.series;
    let requirements: Vec<_> = all_series
        .par_iter()
        .map(|series| series.get_requirement(scan.periods.range.as_ref(), &scan.periods.skips))
        .collect();
    let selections: Vec<_> = all_series
        .iter()
        .zip(&requirements)
        .map(|(series, requirement)| (series, series.get_members_around(requirement.span, NEIGHBOUR_COUNT)))
        .collect();
    if let Some(directory) = directory {
        check_total_size(scan, directory, &selections, context.task)?;
    }
    let mut checked: Vec<_> = selections
        .into_par_iter()
        .zip(requirements)
        .map(|((series, members), requirement)| {
            let files = SeriesFiles::inspect(scan, directory, series, members, context.task);
            check_one_series(series, members, requirement, &files)
        })
        .collect();
    context.task.check_cancelled()?;
    checked.sort_by_key(|checked| (checked.report.missing().count() == 0, checked.report.is_complete()));
    Ok(checked)
}

fn check_one_series<'a>(
    series: &'a Series,
    members: &[Member],
    requirement: Requirement,
    files: &SeriesFiles,
) -> CheckedSeries<'a> {
    let Requirement { span, is_declared, periods, unconfirmed } = requirement;
    let inspected = files.count_by_depth(members.iter().filter(|member| periods.contains(member.period)));
    let check = check_series(series, periods, members, files);
    CheckedSeries {
        series,
        span,
        is_declared,
        unconfirmed,
        report: check.report,
        has_finer_rows: check.has_finer_rows,
        inspected,
    }
}

fn build_output(findings: &Findings, summary: &Summary, page: &mut Page, context: &Context) -> Output {
    let scan = findings.scan;
    let get_path = |file: usize| scan.get_path(file).to_owned();
    let reports = findings.list_reports();
    let complete = summary.undetermined.is_none() && reports.iter().all(|series| series.report.is_complete());
    let build_entry = |counts: SeriesCounts| {
        let series = findings.checked[counts.series_index].series;
        let example = series.get_members_around(series.span, 0).first().map(|member| get_path(member.file));
        SeriesEntry { pattern: series.pattern.clone(), example: example.unwrap_or_default(), counts }
    };
    let outliers = Some(findings.list_outliers()).filter(|outliers| !outliers.is_empty());
    Output {
        complete,
        summary: summary.text.clone(),
        derivation: summary.derivation.clone(),
        folder: scan.directory.path().to_string_lossy().into_owned(),
        undetermined: summary.undetermined.clone(),
        series: select_series(page, &reports, context.output_mode).into_iter().map(build_entry).collect(),
        series_count: reports.len(),
        coverage: Coverage::new(page, &reports, complete, get_path),
        inspected: findings.count_inspected(),
        outliers: outliers.as_ref().map(|files| page.select(files, |&file| get_path(file))),
        outliers_count: outliers.as_ref().map(Vec::len),
        unmatched: page.select(&scan.detection.unmatched, |&file| get_path(file)),
        unmatched_count: scan.detection.unmatched.len(),
        skipped: scan.listing.skipped_count,
        more: None,
        headline: summary.headline.clone(),
        notes: summary.notes.clone(),
    }
}
