//! `list_dated_files_tool`: the files of a directory, by the period in their names.

use std::borrow::Cow;

use assurance_core::calendar::{Cadence, PeriodCalendar, Sequence};
use assurance_core::filename::ParsedFilename;
use assurance_core::range::{PeriodAxis, PeriodRange};
use assurance_core::text::{format_count, truncate_text};
use rayon::iter::Either;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::periods::{PeriodArguments, RangeArguments, missing_fiscal_year_start};
use super::scan::{DirectoryScan, SelectionArguments};
use crate::tools::pagination::{Page, PageInput, Paginated, paginate};
use crate::tools::{Context, DirectoryInput, Tool, ToolError};

pub struct ListTool;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    pub directory: DirectoryInput,
    /// Only these files. ! excludes.
    #[schemars(example = ["checking_*.csv"])]
    pub glob: Option<Vec<String>>,
    #[serde(flatten)]
    pub range: RangeArguments,
    #[serde(flatten)]
    pub page: PageInput,
}

#[derive(Serialize, JsonSchema)]
pub struct Output {
    pub summary: String,
    pub folder: String,
    pub count: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undetermined: Option<String>,
    pub periods: Vec<PeriodEntry>,
    pub periods_count: usize,
    pub unmatched: Vec<String>,
    pub unmatched_count: usize,
    pub skipped: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct PeriodEntry {
    pub key: String,
    pub label: String,
    pub files: Vec<String>,
    pub files_count: usize,
}

/// One file in one period.
struct ListedFile {
    file: usize,
    position: Position,
    period: i64,
    axis: Axis,
}

/// The sort key of a period. Dates come first, then each numbered series.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Position {
    Date { first_hour: i64, cadence: Cadence },
    Number { series_index: usize, number: i64 },
}

#[derive(Clone, Copy)]
enum Axis {
    Calendar(PeriodCalendar),
    /// The axis of the series with this index.
    Series(usize),
}

impl Tool for ListTool {
    const NAME: &'static str = "list_dated_files_tool";
    const COMMAND: &'static str = "list";
    const TITLE: &'static str = "List a folder's files by period";
    const DESCRIPTION: &'static str = "Lists the files under a folder by the date or number in their names, to find which \
        to read for a range. Opens nothing. For what is missing, call check_coverage_tool.";

    type Input = Input;
    type Output = Output;

    fn run_check(input: Input, context: &Context) -> Result<Output, ToolError> {
        let selection = SelectionArguments { glob: input.glob, ..SelectionArguments::default() };
        let periods = PeriodArguments { range: input.range, ..PeriodArguments::default() };
        let scan = DirectoryScan::from_arguments(&input.directory, &selection, &periods, false, context)?;
        let (mut listed, unmatched) = list_files(&scan);
        let dated_count = count_files(&listed);
        if let Some(range) = &scan.periods.range {
            retain_in_range(&mut listed, range, &scan)?;
        }
        listed.par_sort_unstable_by_key(|listed| (listed.position, scan.get_path(listed.file)));
        let by_period: Vec<_> = listed.chunk_by(|left, right| left.position == right.position).collect();

        let undetermined =
            Some(scan.describe_uncertainties(context.output_mode).join(" ")).filter(|text| !text.is_empty());
        let listed_count = count_files(&listed);
        let outside = if scan.periods.range.is_some() {
            format!("{} outside the range ", dated_count - listed_count)
        } else {
            String::new()
        };
        let summary = format!(
            "{} for {} in {}, {outside}and {} with no period. {}",
            format_count(listed_count as u64, "file"),
            format_count(by_period.len() as u64, "period"),
            truncate_text(&scan.directory.name()),
            unmatched.len(),
            undetermined.as_deref().unwrap_or_default(),
        );
        paginate(input.page, context.output_mode, |page| Output {
            summary: summary.trim_end().to_owned(),
            folder: scan.directory.path().to_string_lossy().into_owned(),
            count: by_period.len(),
            undetermined: undetermined.clone(),
            periods: page.select_nested(&by_period, |page, files| build_entry(files, &scan, page)),
            periods_count: by_period.len(),
            unmatched: page.select(&unmatched, |&file| scan.get_path(file).to_owned()),
            unmatched_count: unmatched.len(),
            skipped: scan.listing.skipped_count,
            more: None,
        })
    }
}

impl Paginated for Output {
    fn set_more(&mut self, more: String) {
        self.more = Some(more);
    }
}

impl ListedFile {
    fn from_date(file: usize, calendar: PeriodCalendar, period: i64) -> Self {
        let position = Position::Date { first_hour: calendar.get_hours(period).first, cadence: calendar.cadence };
        Self { file, position, period, axis: Axis::Calendar(calendar) }
    }
}

impl Axis {
    fn resolve(self, scan: &DirectoryScan) -> Cow<'_, PeriodAxis> {
        match self {
            Self::Calendar(calendar) => Cow::Owned(PeriodAxis::Calendar(calendar)),
            Self::Series(index) => Cow::Borrowed(&scan.detection.series[index].axis),
        }
    }
}

/// Returns the files that have a period, and those that have none.
fn list_files(scan: &DirectoryScan) -> (Vec<ListedFile>, Vec<usize>) {
    let classify = |name: &mut ParsedFilename, &file: &usize| {
        list_single_file(file, name, scan).map_or(Either::Right(file), Either::Left)
    };
    let (mut listed, unmatched): (Vec<_>, Vec<_>) =
        scan.detection.unmatched.par_iter().map_init(ParsedFilename::default, classify).partition_map(|either| either);
    for (series_index, series) in scan.detection.series.iter().enumerate() {
        listed.extend(series.members.iter().map(|member| match series.axis.calendar() {
            Some(calendar) => ListedFile::from_date(member.file, calendar, member.period),
            None => ListedFile {
                file: member.file,
                position: Position::Number { series_index, number: member.period },
                period: member.period,
                axis: Axis::Series(series_index),
            },
        }));
    }
    (listed, unmatched)
}

/// Lists a file that is in no series, if its name has an unambiguous date.
fn list_single_file(file: usize, name: &mut ParsedFilename, scan: &DirectoryScan) -> Option<ListedFile> {
    name.parse(scan.get_path(file), &scan.date_options);
    let date = name.find_unambiguous_date()?;
    let declared =
        scan.periods.sequence.and_then(Sequence::cadence).filter(|&cadence| date.precision.cadence() <= cadence);
    let fiscal_year_start = date.is_fiscal.then(|| scan.date_options.fiscal_year_start.unwrap_or(1));
    let calendar = PeriodCalendar {
        fiscal_year_start,
        ..PeriodCalendar::new(declared.unwrap_or(date.precision.without_time().cadence()))
    };
    Some(ListedFile::from_date(file, calendar, calendar.get_index(date.start)))
}

fn retain_in_range(listed: &mut Vec<ListedFile>, range: &PeriodRange, scan: &DirectoryScan) -> Result<(), ToolError> {
    let has_calendar_date =
        |listed: &ListedFile| matches!(listed.axis, Axis::Calendar(PeriodCalendar { fiscal_year_start: None, .. }));
    if range.is_fiscal() && scan.date_options.fiscal_year_start.is_none() && listed.iter().any(has_calendar_date) {
        return Err(missing_fiscal_year_start());
    }
    listed.retain(|listed| listed.axis.resolve(scan).is_in_range(listed.period, range));
    Ok(())
}

/// A file that covers several periods counts once.
fn count_files(listed: &[ListedFile]) -> usize {
    listed.iter().map(|listed| listed.file).collect::<foldhash::HashSet<_>>().len()
}

fn build_entry(files: &[ListedFile], scan: &DirectoryScan, page: &mut Page) -> PeriodEntry {
    let (axis, period) = (files[0].axis.resolve(scan), files[0].period);
    PeriodEntry {
        key: axis.format_key(period),
        label: axis.format_label(period),
        files: page.select_inner(files, |listed| scan.get_path(listed.file).to_owned()),
        files_count: files.len(),
    }
}
