//! Days without rows in a file that covers several days.

use super::baseline::{is_common_holiday, reaches};
use super::check_each_group;
use crate::calendar::{DatePrecision, get_weekday};
use crate::coverage::alignment::AlignmentKind;
use crate::coverage::cell_dates::SECONDS_PER_DAY;
use crate::coverage::date_columns::RowDates;
use crate::coverage::group::{FileGroup, SeriesContents};
use crate::coverage::issue::IssueReason;
use crate::interval::Interval;
use crate::ratio::Ratio;

/// A weekday is expected if it has rows at least this often, relative to the most frequent weekday.
const MIN_WEEKDAY_FREQUENCY: Ratio = Ratio::new(1, 2);
/// A gap of this many expected days is longer than a public holiday.
const MIN_LONG_GAP_DAYS: u64 = 4;
/// So is the loss of this share of the expected days, if they are at least `MIN_LOST_DAYS`.
const MIN_LOST_SHARE: Ratio = Ratio::new(1, 3);
const MIN_LOST_DAYS: u64 = 3;
/// A file is dense if it has rows on this share of its expected days, and on at least `MIN_DENSE_DAYS`.
const MIN_DENSITY: Ratio = Ratio::new(9, 10);
const MIN_DENSE_DAYS: u64 = 4;
/// Fewer events than this can fill the days of a week by chance.
const MIN_CONCLUSIVE_ROWS: u64 = 18;
/// Any missing day counts if this share of the neighbours has rows on all seven days of every week.
const MIN_GAPLESS_SHARE: Ratio = Ratio::new(4, 5);
const MIN_GAPLESS_FILES: usize = 2;
/// With fewer rows per day, unless their number is constant, a day can be empty by chance.
const MIN_ROWS_PER_DAY: u64 = 10;

/// The expected days of one group.
struct DayCoverage {
    expected_count: u64,
    missing_count: u64,
    longest_gap: Interval,
    /// The expected days in `longest_gap`.
    longest_gap_count: u64,
    /// No day can be empty by chance.
    has_rows_daily: bool,
    /// It has too many rows, or too regular ones, to be dense by chance.
    is_conclusive: bool,
}

pub(super) fn find_missing_days(contents: &SeriesContents) -> Vec<Option<IssueReason>> {
    let Some(alignment) = &contents.alignment else { return Vec::new() };
    let windows = list_expected_windows(contents, alignment.kind);
    let weekdays = find_expected_weekdays(contents, &windows);
    let coverages: Vec<_> = contents
        .groups
        .iter()
        .zip(&windows)
        .map(|(group, window)| Some(DayCoverage::new(group.dates.as_deref()?, (*window)?, weekdays)))
        .collect();
    let missing_counts: Vec<_> = coverages.iter().map(|coverage| Some(coverage.as_ref()?.missing_count)).collect();
    check_each_group(contents, |index| {
        let coverage = coverages[index].as_ref().filter(|coverage| coverage.missing_count > 0)?;
        let neighbours: Vec<_> =
            contents.list_neighbours(index).filter_map(|other| coverages[other].as_ref()).collect();
        let is_fault = (coverage.has_major_loss() && are_gaps_unusual(coverage, &neighbours))
            || (weekdays == [true; 7] && are_gapless(&neighbours));
        let gap = coverage.longest_gap;
        let gap_seconds = Interval::new(gap.first * SECONDS_PER_DAY, (gap.last + 1) * SECONDS_PER_DAY - 1);
        (is_fault && !is_annual_closure(contents, &missing_counts, index)).then(|| IssueReason::MissingDays {
            day_count: coverage.missing_count,
            longest_gap: contents.quote(gap_seconds),
        })
    })
}

/// Returns the days in which each group should have rows. If no file has rows after the 28th, none should.
fn list_expected_windows(contents: &SeriesContents, kind: AlignmentKind) -> Vec<Option<Interval>> {
    let observed_windows: Vec<_> = contents.groups.iter().map(|group| get_observed_window(group, kind)).collect();
    if kind != AlignmentKind::Direct {
        return observed_windows;
    }
    let pairs = || contents.groups.iter().map(|group| to_days(group.seconds)).zip(&observed_windows);
    let offsets = pairs().filter_map(|(days, window)| {
        window.map(|window| Interval::new(window.first - days.first, window.last - days.first))
    });
    let Some(offsets) = offsets.reduce(Interval::hull) else { return observed_windows };
    let expand = |days: Interval| days.intersect(Interval::new(days.first + offsets.first, days.first + offsets.last));
    pairs().map(|(days, window)| window.map(|_| expand(days))).collect()
}

fn get_observed_window(group: &FileGroup, kind: AlignmentKind) -> Option<Interval> {
    let dates = group.dates.as_ref()?;
    if to_days(group.seconds).count() < 2 || dates.precision > DatePrecision::Day || dates.slots.count() == 0 {
        return None;
    }
    match kind {
        AlignmentKind::Direct if dates.inside_row_count > 0 => Some(to_days(dates.inside_extent)),
        AlignmentKind::Shifted => dates.slots.intervals().iter().copied().reduce(Interval::hull),
        AlignmentKind::Direct | AlignmentKind::Anchored(_) => None,
    }
}

fn to_days(seconds: Interval) -> Interval {
    Interval::new(seconds.first.div_euclid(SECONDS_PER_DAY), seconds.last.div_euclid(SECONDS_PER_DAY))
}

/// Monday is index 0.
fn find_expected_weekdays(contents: &SeriesContents, windows: &[Option<Interval>]) -> [bool; 7] {
    let mut day_counts = [0; 7];
    for (group, window) in contents.groups.iter().zip(windows) {
        let (Some(dates), Some(window)) = (&group.dates, window) else { continue };
        for day in (window.first..=window.last).filter(|&day| dates.slots.contains(day)) {
            day_counts[get_weekday(day) as usize] += 1;
        }
    }
    let max_count = day_counts.into_iter().max().unwrap_or_default();
    day_counts.map(|day_count| reaches(day_count, MIN_WEEKDAY_FREQUENCY, max_count))
}

/// Whether the dense neighbours, however few, outnumber those with scattered gaps by two to one. Scattered
/// gaps in `coverage` itself count only if no neighbour lies between dense and damaged, as irregular activity would.
fn are_gaps_unusual(coverage: &DayCoverage, neighbours: &[&DayCoverage]) -> bool {
    if coverage.has_scattered_gaps() && neighbours.iter().any(|other| !other.is_dense() && !other.has_major_loss()) {
        return false;
    }
    let (mut dense_count, mut sparse_count) = (0, 0);
    for other in neighbours {
        match (other.is_dense(), other.is_conclusive) {
            (true, true) => dense_count += 1,
            (true, false) => sparse_count += 1,
            (false, _) => sparse_count += usize::from(other.has_scattered_gaps()),
        }
    }
    dense_count > 2 * sparse_count
}

fn are_gapless(neighbours: &[&DayCoverage]) -> bool {
    let gapless_count =
        neighbours.iter().filter(|coverage| coverage.missing_count == 0 && coverage.has_rows_daily).count();
    gapless_count >= MIN_GAPLESS_FILES && MIN_GAPLESS_SHARE.is_reached_by(gapless_count, neighbours.len())
}

/// Whether the same month of every other year lacks at least half as many days.
fn is_annual_closure(contents: &SeriesContents, missing_counts: &[Option<u64>], index: usize) -> bool {
    let peers = contents.list_seasonal_peers(index);
    !peers.is_empty() && peers.iter().all(|&peer| missing_counts[peer].map(|count| 2 * count) >= missing_counts[index])
}

impl DayCoverage {
    fn new(dates: &RowDates, window: Interval, weekdays: [bool; 7]) -> Self {
        let day_count = dates.slots.count();
        let mut coverage = Self {
            expected_count: 0,
            missing_count: 0,
            longest_gap: window,
            longest_gap_count: 0,
            is_conclusive: dates.row_count >= MIN_CONCLUSIVE_ROWS || dates.is_regular(),
            has_rows_daily: day_count >= MIN_DENSE_DAYS
                && (dates.row_count >= MIN_ROWS_PER_DAY * day_count || dates.row_count.is_multiple_of(day_count)),
        };
        let (mut gap_start, mut gap_count) = (window.first, 0);
        for day in window.first..=window.last {
            let is_expected = weekdays[get_weekday(day) as usize];
            if dates.slots.contains(day) {
                coverage.expected_count += u64::from(is_expected);
                gap_count = 0;
            } else if is_expected && !is_common_holiday(day) {
                coverage.expected_count += 1;
                coverage.missing_count += 1;
                if gap_count == 0 {
                    gap_start = day;
                }
                gap_count += 1;
                if gap_count > coverage.longest_gap_count {
                    (coverage.longest_gap, coverage.longest_gap_count) = (Interval::new(gap_start, day), gap_count);
                }
            }
        }
        coverage
    }

    fn has_major_loss(&self) -> bool {
        self.longest_gap_count >= MIN_LONG_GAP_DAYS
            || (self.missing_count >= MIN_LOST_DAYS && reaches(self.missing_count, MIN_LOST_SHARE, self.expected_count))
    }

    fn is_dense(&self) -> bool {
        let present_count = self.expected_count - self.missing_count;
        present_count >= MIN_DENSE_DAYS
            && reaches(present_count, MIN_DENSITY, self.expected_count)
            && !self.has_major_loss()
    }

    /// Damage removes one run of days. Sparse events leave many short gaps.
    fn has_scattered_gaps(&self) -> bool {
        !self.is_dense() && self.missing_count > self.longest_gap_count + 1
    }
}
