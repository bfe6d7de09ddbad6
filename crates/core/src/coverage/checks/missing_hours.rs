//! Hours without rows in a file that covers one day.

use super::baseline::{clear_weekly_failures, is_common_holiday};
use super::check_each_group;
use crate::calendar::DatePrecision;
use crate::coverage::alignment::AlignmentKind;
use crate::coverage::cell_dates::{SECONDS_PER_DAY, SECONDS_PER_HOUR};
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::issue::IssueReason;
use crate::ratio::Ratio;

const HOURS_PER_DAY: usize = 24;
/// An hour is expected if this share of the neighbours has rows in it. A weekly short day is below this share.
const MIN_HOUR_FREQUENCY: Ratio = Ratio::new(19, 20);
const MIN_BASELINE_FILES: usize = 10;
/// A shorter gap can be chance, a clock change or an early closing.
const MIN_GAP_HOURS: usize = 4;

/// Whether each hour of a day has rows.
type HourPresence = [bool; HOURS_PER_DAY];

pub(super) fn find_missing_hours(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    if contents.alignment.as_ref().is_none_or(|alignment| alignment.kind != AlignmentKind::Direct) {
        return Vec::new();
    }
    let days: Vec<_> = contents.groups.iter().map(get_hour_presence).collect();
    let mut reasons = check_each_group(contents, |index| {
        let presence = days[index].filter(|presence| presence.contains(&false))?;
        let neighbours: Vec<_> = contents.list_neighbours(index).filter_map(|other| days[other]).collect();
        if neighbours.len() < MIN_BASELINE_FILES {
            return None;
        }
        let is_missing: HourPresence = std::array::from_fn(|hour| {
            let present_count = neighbours.iter().filter(|other| other[hour]).count();
            !presence[hour] && MIN_HOUR_FREQUENCY.is_reached_by(present_count, neighbours.len())
        });
        let hour_count = is_missing.split(|is_missing| !is_missing).map(<[_]>::len).max()?;
        (hour_count >= MIN_GAP_HOURS).then_some(IssueReason::MissingHours { hour_count })
    });
    clear_weekly_failures(contents, &mut reasons);
    reasons
}

/// Returns `None` unless `group` has rows in its own day, and that day is not a common holiday.
fn get_hour_presence(group: &FileGroup) -> Option<HourPresence> {
    let dates = group.dates.as_ref().filter(|dates| dates.inside_row_count > 0)?;
    let is_ordinary_day = group.seconds.count() == SECONDS_PER_DAY as u64
        && !is_common_holiday(group.seconds.first.div_euclid(SECONDS_PER_DAY));
    let first_hour = group.seconds.first.div_euclid(SECONDS_PER_HOUR);
    let has_hours = dates.precision < DatePrecision::Day;
    (is_ordinary_day && has_hours).then(|| std::array::from_fn(|hour| dates.slots.contains(first_hour + hour as i64)))
}
