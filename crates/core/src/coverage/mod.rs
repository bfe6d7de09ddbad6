//! Classifies each required period of a series as read, missing, unreadable, ambiguous or suspect.
//!
//! The caller inspects each file into an [`Inspection`]. [`check_series`] then resolves each period's files
//! (`period_files`), relates the dates in their rows to their names (`alignment`), and runs the list in `checks`.

mod alignment;
pub mod cell_dates;
mod checks;
mod date_columns;
mod group;
mod inspection;
mod issue;
mod parts;
mod period_files;
mod report;
mod row_sample;
mod table_summary;

pub use date_columns::{DateColumn, DateColumnKey, RowDates};
pub use group::get_claimed_hours;
pub use inspection::{
    Content, ContentSummary, Defect, Digest, InspectedFiles, Inspection, InspectionDepth, SkipReason,
};
pub use issue::{IssueKind, IssueReason, PeriodIssue};
pub use report::{CoverageReport, StripMark};
pub use table_summary::{Schema, TableSummary, TableSummaryBuilder};

use crate::interval::{Interval, IntervalSet};
use crate::series::{Member, Series};
use group::SeriesContents;

/// Periods on each side of a period that form its baseline. Callers inspect this many beyond a declared range.
pub const NEIGHBOUR_COUNT: usize = 12;

/// The result of [`check_series`].
#[derive(Debug)]
pub struct SeriesCheck {
    pub report: CoverageReport,
    /// The rows of each file fill only the period in its name, which is shorter than the series' cadence.
    pub has_finer_rows: bool,
}

/// Checks the `required` periods of `series`.
///
/// `members` holds the members of those periods and of their neighbours, in order of period.
pub fn check_series(
    series: &Series,
    required: IntervalSet,
    members: &[Member],
    files: &dyn InspectedFiles,
) -> SeriesCheck {
    let present: IntervalSet = members.iter().map(|member| Interval::from_point(member.period)).collect();
    let mut issues = Vec::new();
    let readable_members = period_files::select_readable_members(series, members, files, &mut issues);
    let mut contents = SeriesContents::new(series, &readable_members, files);
    issues.extend(checks::run_checks(&mut contents));
    SeriesCheck { report: CoverageReport::new(required, &present, issues), has_finer_rows: contents.has_finer_rows() }
}
