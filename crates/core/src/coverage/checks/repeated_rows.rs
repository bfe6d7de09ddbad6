//! Rows or parts that were loaded twice.

use foldhash::HashSet;

use super::check_each_group;
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::issue::IssueReason;
use crate::coverage::row_sample::RepeatCounts;
use crate::ratio::Ratio;

/// A table is doubled if this share of its distinct rows occurs more than once.
const DOUBLED_SHARE: Ratio = Ratio::new(9, 10);
/// Fewer repeats, such as two equal payments on one day, occur in intact data.
const MIN_REPEAT_SHARE: Ratio = Ratio::new(1, 10);
const MIN_REPEAT_COUNT: u64 = 5;
/// A neighbour is free of repeats below this share of the table's own share.
const MAX_NEIGHBOUR_REPEAT_FRACTION: f64 = 0.2;
/// Beside a doubled table, a neighbour may repeat up to this share of its rows, as logs do.
const MAX_UNDOUBLED_FRACTION: f64 = 0.5;
/// The share of neighbours that must be free of repeats, unless a table is doubled.
const MIN_CLEAN_SHARE: Ratio = Ratio::new(3, 4);
/// A table with fewer rows can be free of repeats by chance.
const MIN_CLEAN_ROWS: u64 = 5;

pub(super) fn find_repeated_rows(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let repeats: Vec<_> = contents.groups.iter().map(find_most_repeats).collect();
    let has_equal_parts: Vec<_> = contents.groups.iter().map(has_equal_parts).collect();
    check_each_group(contents, |index| {
        let neighbours = contents.list_neighbours(index);
        if has_equal_parts[index]
            && neighbours.clone().any(|other| shows_distinct_parts(contents, index, other, &has_equal_parts))
        {
            return Some(IssueReason::RepeatedPart);
        }
        let counts = repeats[index].filter(|counts| counts.repeated_count > 0)?;
        let baseline: Vec<_> = neighbours.filter_map(|other| repeats[other]).collect();
        let percentage = (100.0 * get_repeat_fraction(counts)).round() as u64;
        has_unusual_repeats(counts, &baseline).then_some(IssueReason::RepeatedRows { percentage })
    })
}

fn has_unusual_repeats(counts: RepeatCounts, baseline: &[RepeatCounts]) -> bool {
    let is_doubled = DOUBLED_SHARE.is_reached_by(counts.repeated_count as usize, counts.distinct_count);
    let has_many_repeats = counts.repeated_count >= MIN_REPEAT_COUNT
        && MIN_REPEAT_SHARE.is_reached_by(counts.repeated_count as usize, counts.distinct_count);
    let max_fraction =
        if is_doubled { MAX_UNDOUBLED_FRACTION } else { MAX_NEIGHBOUR_REPEAT_FRACTION * get_repeat_fraction(counts) };
    let clean_count = baseline.iter().filter(|other| get_repeat_fraction(**other) <= max_fraction).count();
    if (is_doubled || has_many_repeats) && clean_count > 0 && MIN_CLEAN_SHARE.is_reached_by(clean_count, baseline.len())
    {
        return true;
    }
    // However many tables are doubled, one of similar size without repeats shows that rows are unique.
    let min_clean_rows = MIN_CLEAN_ROWS.max(counts.distinct_count / 2);
    is_doubled && baseline.iter().any(|other| other.repeated_count == 0 && other.distinct_count >= min_clean_rows)
}

/// Returns the counts of the group's table that has the highest share of repeats.
fn find_most_repeats(group: &FileGroup) -> Option<RepeatCounts> {
    let counts = group.tables.iter().map(|table| table.repeats).filter(|counts| counts.distinct_count > 0);
    counts.max_by(|a, b| get_repeat_fraction(*a).total_cmp(&get_repeat_fraction(*b)))
}

fn get_repeat_fraction(counts: RepeatCounts) -> f64 {
    counts.repeated_count as f64 / counts.distinct_count as f64
}

fn has_equal_parts(group: &FileGroup) -> bool {
    if group.tables.len() < 2 {
        return false;
    }
    let mut digests = HashSet::default();
    group.tables.iter().filter(|table| table.row_count > 1).any(|table| !digests.insert(table.row_digest))
}

/// Whether group `other` has no equal parts, and other rows than group `index`, so that not all files are equal.
fn shows_distinct_parts(contents: &SeriesContents, index: usize, other: usize, has_equal_parts: &[bool]) -> bool {
    let own_digest = contents.groups[index].tables[0].row_digest;
    !has_equal_parts[other] && contents.groups[other].tables.first().is_some_and(|table| table.row_digest != own_digest)
}
