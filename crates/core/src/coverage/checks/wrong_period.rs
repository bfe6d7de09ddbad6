//! Rows that are dated in another period than the file's name implies.

use super::baseline::clear_weekly_failures;
use super::check_each_group;
use super::copies::Versions;
use crate::coverage::cell_dates::SECONDS_PER_DAY;
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::issue::IssueReason;

const MAX_HOLIDAY_DAYS: usize = 2;
/// On Easter Monday, the last business day began four days earlier.
const MAX_HOLIDAY_AGE_DAYS: i64 = 4;

pub(super) fn find_wrong_periods(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let Some(alignment) = &contents.alignment else { return Vec::new() };
    let mut reasons = check_each_group(contents, |index| {
        let dates = alignment.find_misdated_rows(&contents.groups[index])?;
        Some(IssueReason::WrongPeriod { extent: contents.quote(dates.extent) })
    });
    if clear_weekly_failures(contents, &mut reasons) {
        clear_holidays(contents, &mut reasons);
    }
    reasons
}

/// A feed whose weekend files hold Friday's date does the same on a public holiday. Such a file is new, not a copy,
/// and the feed resumes within two days.
fn clear_holidays(contents: &SeriesContents, reasons: &mut [Option<IssueReason>]) {
    let versions = Versions::from_groups(contents.groups.iter());
    let mut groups = contents.groups.iter();
    for run in reasons.chunk_by_mut(|a, b| a.is_some() && b.is_some()) {
        let is_short = run.len() <= MAX_HOLIDAY_DAYS;
        for (reason, group) in run.iter_mut().zip(&mut groups) {
            if is_short && !versions.is_repeated(group) && has_recent_rows(group) {
                *reason = None;
            }
        }
    }
}

fn has_recent_rows(group: &FileGroup) -> bool {
    let age = group.dates.as_ref().map(|dates| group.seconds.first - dates.extent.last);
    age.is_some_and(|age| (0..=MAX_HOLIDAY_AGE_DAYS * SECONDS_PER_DAY).contains(&age))
}
