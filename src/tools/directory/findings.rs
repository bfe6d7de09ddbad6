//! The checked series of one directory.

use assurance_core::coverage::{CoverageReport, IssueKind, PeriodIssue};
use assurance_core::interval::Interval;
use assurance_core::range::PeriodRange;
use assurance_core::series::{Member, Series};

use super::inspect::InspectedCounts;
use super::report::SeriesReport;
use super::scan::DirectoryScan;

pub struct CheckedSeries<'a> {
    pub series: &'a Series,
    pub span: Interval,
    /// `period_range` set `span`.
    pub is_declared: bool,
    /// Values for `skip` that were assumed because those weekdays or hours never occur.
    pub unconfirmed: Vec<String>,
    pub report: CoverageReport,
    /// The rows of each file fill only the period in its name, which is shorter than the cadence.
    pub has_finer_rows: bool,
    pub inspected: InspectedCounts,
}

pub struct Findings<'a> {
    pub scan: &'a DirectoryScan,
    /// Series with gaps come first, then those with other faults.
    pub checked: Vec<CheckedSeries<'a>>,
    pub are_files_opened: bool,
}

impl Findings<'_> {
    pub fn list_reports(&self) -> Vec<SeriesReport<'_>> {
        self.checked.iter().map(CheckedSeries::to_report).collect()
    }

    pub fn find_first_issue(&self, kind: IssueKind) -> Option<&PeriodIssue> {
        self.checked.iter().flat_map(|checked| checked.report.issues()).find(|issue| issue.reason.kind() == kind)
    }

    pub fn count_inspected(&self) -> InspectedCounts {
        self.checked.iter().map(|checked| checked.inspected).sum()
    }

    pub fn list_outliers(&self) -> Vec<usize> {
        let range = self.scan.periods.range.as_ref();
        self.checked.iter().flat_map(|checked| checked.list_outliers(range)).map(|member| member.file).collect()
    }
}

impl CheckedSeries<'_> {
    /// Returns the members that lie beyond an end of `span` that was inferred from the names.
    pub fn list_outliers(&self, range: Option<&PeriodRange>) -> impl Iterator<Item = &Member> {
        let (is_start_inferred, is_end_inferred) =
            range.filter(|_| self.is_declared).map_or((true, true), PeriodRange::get_open_ends);
        self.series.members.iter().filter(move |member| {
            (is_start_inferred && member.period < self.span.first)
                || (is_end_inferred && member.period > self.span.last)
        })
    }

    fn to_report(&self) -> SeriesReport<'_> {
        SeriesReport { name: &self.series.pattern, axis: &self.series.axis, span: self.span, report: &self.report }
    }
}
