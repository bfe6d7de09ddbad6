//! Statistics that several checks take from a period's neighbours.

use std::hash::Hash;

use foldhash::HashMap;

use crate::calendar::{Cadence, hour_to_date};
use crate::coverage::group::SeriesContents;
use crate::coverage::issue::IssueReason;
use crate::ratio::Ratio;

/// Seasonal peers are low if their upper quartile is under this share of the usual value.
const MAX_LOW_SEASON_SHARE: Ratio = Ratio::new(9, 10);
/// A value belongs to a low season if it reaches this share of that quartile.
const MIN_SEASONAL_LEVEL: Ratio = Ratio::new(1, 2);
/// A failure is a weekly pattern if this share of the same weekday's other files fail too.
const MIN_WEEKLY_FAILURE_SHARE: Ratio = Ratio::new(3, 4);
/// A weekly pattern covers at most three days of seven, so this share of all files must pass.
const MIN_PASSING_SHARE: Ratio = Ratio::new(1, 2);

/// Days of the year, as month and day, on which even daily operations close.
const COMMON_HOLIDAYS: [(i8, i8); 5] = [(12, 24), (12, 25), (12, 26), (12, 31), (1, 1)];

/// `day` counts from 1970.
pub(super) fn is_common_holiday(day: i64) -> bool {
    let date = hour_to_date(day * 24);
    COMMON_HOLIDAYS.contains(&(date.month(), date.day()))
}

/// Returns the upper median.
pub(super) fn find_median(values: &[u64]) -> Option<u64> {
    find_quantile(values, 1, 2)
}

pub(super) fn find_quantile(values: &[u64], numerator: usize, denominator: usize) -> Option<u64> {
    if values.is_empty() {
        return None;
    }
    Some(*values.to_vec().select_nth_unstable(values.len() * numerator / denominator).1)
}

/// Returns the most frequent value, or the greatest of several, with its number of occurrences.
pub(super) fn find_mode<T: Copy + Ord + Hash>(values: impl Iterator<Item = T>) -> Option<(T, usize)> {
    let mut counts = HashMap::<T, usize>::default();
    for value in values {
        *counts.entry(value).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(value, count)| (count, value))
}

/// Whether `value` is at least `ratio` of `reference`.
pub(super) fn reaches(value: u64, ratio: Ratio, reference: u64) -> bool {
    ratio.is_reached_by(value as usize, reference)
}

/// Whether group `index` has a value that is usual for its hour, weekday or month, such as a short Saturday.
pub(super) fn is_seasonal_low(
    contents: &SeriesContents,
    values: &[Option<u64>],
    index: usize,
    usual_value: u64,
) -> bool {
    let peer_values: Vec<_> = contents.list_seasonal_peers(index).into_iter().filter_map(|peer| values[peer]).collect();
    match (values[index], find_quantile(&peer_values, 3, 4)) {
        (Some(value), Some(peer_level)) => {
            !reaches(peer_level, MAX_LOW_SEASON_SHARE, usual_value) && reaches(value, MIN_SEASONAL_LEVEL, peer_level)
        }
        _ => false,
    }
}

/// Clears the failures that recur on the same weekday, such as weekend files that repeat Friday's.
/// Returns whether there were any.
pub(super) fn clear_weekly_failures(contents: &SeriesContents, reasons: &mut [Option<IssueReason>]) -> bool {
    let has_failed: Vec<_> = reasons.iter().map(Option::is_some).collect();
    let passing_count = has_failed.iter().filter(|has_failed| !**has_failed).count();
    if contents.cadence() != Some(Cadence::Daily) || !MIN_PASSING_SHARE.is_reached_by(passing_count, reasons.len()) {
        return false;
    }
    let mut has_weekly_pattern = false;
    for index in (0..reasons.len()).filter(|&index| has_failed[index]) {
        let peers = contents.list_seasonal_peers(index);
        let failed_count = peers.iter().filter(|&&peer| has_failed[peer]).count();
        if failed_count > 0 && MIN_WEEKLY_FAILURE_SHARE.is_reached_by(failed_count, peers.len()) {
            reasons[index] = None;
            has_weekly_pattern = true;
        }
    }
    has_weekly_pattern
}
