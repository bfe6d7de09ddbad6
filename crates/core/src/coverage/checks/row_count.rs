//! Tables with no rows, or with far fewer than their neighbours.

use super::baseline::{find_median, find_quantile, is_common_holiday, is_seasonal_low, reaches};
use super::check_each_group;
use crate::calendar::Cadence;
use crate::coverage::cell_dates::SECONDS_PER_DAY;
use crate::coverage::group::SeriesContents;
use crate::coverage::issue::IssueReason;
use crate::ratio::Ratio;

/// Smaller row counts vary too much by chance to be a baseline.
const MIN_BASELINE_ROWS: u64 = 6;
const MIN_BASELINE_FILES: usize = 3;
/// An empty list of records is a fault if this share of the neighbours has records.
const MIN_NON_EMPTY_SHARE: Ratio = Ratio::new(19, 20);
/// Row counts are steady if this share of the neighbours is near their median.
const MIN_STEADY_SHARE: Ratio = Ratio::new(4, 5);

/// A count of random events has a standard deviation of its square root, and rarely falls this many below its mean.
const MIN_STANDARD_DEVIATIONS: u64 = 3;
/// Rows are scheduled, not random events, if this share of the files that have not collapsed has one count, within one.
const MIN_SCHEDULED_SHARE: Ratio = Ratio::new(4, 5);

/// If at least `min_file_count` neighbours are within `tolerance` of their median, a count below `min_accepted`
/// of that median has collapsed. A few counts can be within a wide tolerance by chance.
struct CollapseRule {
    tolerance: Ratio,
    min_file_count: usize,
    min_accepted: Ratio,
}

/// For counts that the design of a feed fixes, such as one row for each product.
const CONSTANT_COUNTS: CollapseRule =
    CollapseRule { tolerance: Ratio::new(9, 10), min_file_count: MIN_BASELINE_FILES, min_accepted: Ratio::new(2, 3) };
/// For counts that never vary, such as twelve months in each year's file.
const EQUAL_COUNTS: CollapseRule =
    CollapseRule { tolerance: Ratio::new(1, 1), min_file_count: 5, min_accepted: Ratio::new(4, 5) };
/// For counts that follow activity, which a day off can reduce.
const VARYING_COUNTS: [CollapseRule; 2] = [
    CollapseRule { tolerance: Ratio::new(4, 5), min_file_count: 5, min_accepted: Ratio::new(2, 5) },
    CollapseRule { tolerance: Ratio::new(3, 5), min_file_count: 6, min_accepted: Ratio::new(1, 5) },
];
/// A day off has at least this share of the rows of a weekend day.
const MIN_DAY_OFF_SHARE: Ratio = Ratio::new(1, 2);
/// These compare with the highest count in place of the median, so they hold however many files have collapsed.
const PLATEAU_RULES: [CollapseRule; 2] = [
    CollapseRule { tolerance: Ratio::new(9, 10), min_file_count: MIN_BASELINE_FILES, min_accepted: Ratio::new(1, 2) },
    CollapseRule { tolerance: Ratio::new(2, 3), min_file_count: 5, min_accepted: Ratio::new(1, 5) },
];
/// A plateau that is not a run of earlier files must have this share of the neighbours.
const MIN_PLATEAU_FILE_SHARE: Ratio = Ratio::new(1, 2);

pub(super) fn find_empty_record_lists(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let row_counts: Vec<_> = contents.groups.iter().map(|group| group.row_count()).collect();
    check_each_group(contents, |index| {
        if row_counts[index]? > 0 {
            return None;
        }
        let mut counts: Vec<_> = contents.list_neighbours(index).filter_map(|other| row_counts[other]).collect();
        let neighbour_count = counts.len();
        counts.retain(|count| *count > 0);
        let usual_count = find_quantile(&counts, 1, 4)?;
        let expects_records = usual_count >= MIN_BASELINE_ROWS
            || (counts.len() >= MIN_BASELINE_FILES && MIN_NON_EMPTY_SHARE.is_reached_by(counts.len(), neighbour_count));
        (expects_records && !is_seasonal_low(contents, &row_counts, index, usual_count))
            .then_some(IssueReason::EmptyRecordList)
    })
}

pub(super) fn find_collapsed_row_counts(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    // Files that cover date ranges of different lengths are not comparable.
    let row_counts: Vec<_> =
        contents.groups.iter().map(|group| group.row_count().filter(|_| group.members[0].period_count <= 1)).collect();
    check_each_group(contents, |index| {
        // The last batch of a numbered export holds the remainder.
        if contents.calendar.is_none() && contents.groups[index].periods.last >= contents.series.span.last {
            return None;
        }
        let row_count = row_counts[index]?;
        let usual_count = find_usual_count(contents, &row_counts, index)?;
        (!is_seasonal_low(contents, &row_counts, index, usual_count))
            .then_some(IssueReason::CollapsedRowCount { row_count, usual_count })
    })
}

/// Returns the neighbours' steady row count, if the count of group `index` is far below it.
fn find_usual_count(contents: &SeriesContents, row_counts: &[Option<u64>], index: usize) -> Option<u64> {
    let row_count = row_counts[index]?;
    let neighbours = contents.list_neighbours(index);
    let max_count = neighbours.clone().filter_map(|other| row_counts[other]).max()?;
    if max_count < MIN_BASELINE_ROWS || reaches(row_count, EQUAL_COUNTS.min_accepted, max_count) {
        return None;
    }
    let collect_counts = |is_included: &dyn Fn(usize) -> bool| -> Vec<u64> {
        neighbours.clone().filter(|&other| is_included(other)).filter_map(|other| row_counts[other]).collect()
    };
    let all_counts = collect_counts(&|_| true);
    let earlier_counts = collect_counts(&|other| other < index);
    let same_day_type_counts = collect_counts(&|other| contents.is_weekend(other) == contents.is_weekend(index));
    if is_before_growth(row_count, &earlier_counts) {
        return None;
    }
    let apply_rule = |rule: &CollapseRule| {
        rule.find_usual_count(row_count, &all_counts)
            .or_else(|| rule.find_usual_count(row_count, &same_day_type_counts))
    };
    if let Some(usual_count) = [EQUAL_COUNTS, CONSTANT_COUNTS].iter().find_map(apply_rule) {
        return Some(usual_count);
    }
    let weekend_counts = collect_counts(&|other| contents.is_weekend(other));
    if is_day_off(contents, index, row_count, &weekend_counts) {
        return None;
    }
    VARYING_COUNTS
        .iter()
        .find_map(apply_rule)
        .or_else(|| PLATEAU_RULES.iter().find_map(|rule| find_plateau(rule, row_count, &all_counts, &earlier_counts)))
}

/// Whether a low count is that of a weekend day or a public holiday.
fn is_day_off(contents: &SeriesContents, index: usize, row_count: u64, weekend_counts: &[u64]) -> bool {
    let is_daily = matches!(contents.cadence(), Some(Cadence::Daily | Cadence::BusinessDaily));
    (is_daily && is_common_holiday(contents.groups[index].seconds.first.div_euclid(SECONDS_PER_DAY)))
        || find_quantile(weekend_counts, 3, 4).is_some_and(|level| reaches(row_count, MIN_DAY_OFF_SHARE, level))
}

/// Whether no earlier file is much larger, so that the larger neighbours show growth.
fn is_before_growth(row_count: u64, earlier_counts: &[u64]) -> bool {
    earlier_counts.len() >= MIN_BASELINE_FILES
        && earlier_counts.iter().all(|count| reaches(row_count, EQUAL_COUNTS.min_accepted, *count))
}

impl CollapseRule {
    /// Returns the median of `counts` if they are steady and `row_count` has collapsed.
    fn find_usual_count(&self, row_count: u64, counts: &[u64]) -> Option<u64> {
        let median = find_median(counts).filter(|median| *median >= MIN_BASELINE_ROWS)?;
        let steady_count = counts.iter().filter(|count| is_near(**count, median, self.tolerance)).count();
        let is_steady =
            steady_count >= self.min_file_count && MIN_STEADY_SHARE.is_reached_by(steady_count, counts.len());
        (is_steady && !reaches(row_count, self.min_accepted, median) && exceeds_chance(row_count, median, counts))
            .then_some(median)
    }
}

/// Whether `row_count` is too far below `usual_count` for a count of random events, or `counts` are not such counts.
fn exceeds_chance(row_count: u64, usual_count: u64, counts: &[u64]) -> bool {
    let equal_count = counts.iter().filter(|count| count.abs_diff(usual_count) <= 1).count();
    let larger_count = counts.iter().filter(|count| 2 * **count >= usual_count).count();
    let is_scheduled =
        equal_count >= MIN_BASELINE_FILES && MIN_SCHEDULED_SHARE.is_reached_by(equal_count, larger_count);
    is_scheduled || usual_count.saturating_sub(row_count) >= MIN_STANDARD_DEVIATIONS * usual_count.isqrt()
}

/// Returns the highest level, if several files have it and almost none is between it and the collapsed ones.
fn find_plateau(rule: &CollapseRule, row_count: u64, counts: &[u64], earlier_counts: &[u64]) -> Option<u64> {
    let level = *counts.iter().max()?;
    let is_on_plateau = |count: &u64| is_near(*count, level, rule.tolerance);
    let plateau_count = counts.iter().filter(|count| is_on_plateau(count)).count();
    let accepted_count = counts.iter().filter(|count| reaches(**count, rule.min_accepted, level)).count();
    // Occasional large files, such as a weekly full export among daily increments, are no plateau.
    let is_established = MIN_PLATEAU_FILE_SHARE.is_reached_by(plateau_count, counts.len())
        || earlier_counts.windows(rule.min_file_count).any(|run| run.iter().all(is_on_plateau));
    let is_plateau = is_established
        && plateau_count >= rule.min_file_count
        && MIN_STEADY_SHARE.is_reached_by(plateau_count, accepted_count);
    (is_plateau && !reaches(row_count, rule.min_accepted, level) && exceeds_chance(row_count, level, counts))
        .then_some(level)
}

fn is_near(count: u64, reference: u64, tolerance: Ratio) -> bool {
    reaches(count.min(reference), tolerance, count.max(reference))
}
