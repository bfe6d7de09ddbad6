//! The content checks. Each compares a period's files with their name and with the neighbouring periods.

mod baseline;
pub(super) mod copies;
mod error_response;
mod missing_columns;
mod missing_days;
mod missing_hours;
mod missing_parts;
mod partial_period;
mod repeated_rows;
mod row_count;
mod wrong_period;

use super::group::SeriesContents;
use super::issue::{IssueReason, PeriodIssue};

/// Returns, for each of the series' groups, why it fails the check.
type Check = fn(&SeriesContents) -> Vec<Option<IssueReason>>;

/// A period gets the reason of the first check that it fails, so the more specific checks come first.
const CHECKS: [Check; 11] = [
    missing_parts::find_missing_parts,
    row_count::find_empty_record_lists,
    error_response::find_error_responses,
    wrong_period::find_wrong_periods,
    copies::find_copies,
    missing_columns::find_missing_columns,
    repeated_rows::find_repeated_rows,
    partial_period::find_partial_periods,
    missing_days::find_missing_days,
    row_count::find_collapsed_row_counts,
    missing_hours::find_missing_hours,
];

/// Runs every check, and removes the groups that fail from `contents`.
pub(super) fn run_checks(contents: &mut SeriesContents) -> Vec<PeriodIssue> {
    let mut issues = Vec::new();
    for check in CHECKS {
        let mut reasons = check(contents).into_iter();
        contents.groups.retain(|group| {
            let Some(reason) = reasons.next().flatten() else { return true };
            for period in group.periods.first..=group.periods.last {
                let files = group.members.iter().map(|member| member.file).collect();
                issues.push(PeriodIssue { period, files, reason: reason.clone() });
            }
            false
        });
    }
    issues
}

/// Applies `check_group` to the index of each group.
fn check_each_group(
    contents: &SeriesContents,
    check_group: impl FnMut(usize) -> Option<IssueReason>,
) -> Vec<Option<IssueReason>> {
    (0..contents.groups.len()).map(check_group).collect()
}
