//! Infers which date column follows the file names, and at what offset.
//!
//! The evidence comes from the files that are consistent with their names, however few, so that widespread damage
//! cannot turn the check off. A column that fits no hypothesis is unrelated to the names and is ignored.

use std::borrow::Cow;

use foldhash::HashMap;

use super::cell_dates::{SECONDS_PER_HOUR, hours_to_seconds};
use super::checks::copies::Versions;
use super::date_columns::{DateColumn, DateColumnKey, RowDates};
use super::group::{FileGroup, MIN_FILLED_SHARE};
use crate::calendar::PeriodCalendar;
use crate::ratio::Ratio;

/// Bounds the time for a series whose files all have different columns.
const MAX_CANDIDATE_COLUMNS: usize = 16;
/// A file matches its name if this share of its rows is inside its period.
const MIN_MATCHING_ROWS: Ratio = Ratio::new(3, 4);
/// A file with less than this share of its rows inside its period belongs to another, unless it fills its own.
const MIN_INSIDE_ROWS: Ratio = Ratio::new(1, 2);
/// Among the files with any row inside their period, the share that must match. Cumulative exports fail this.
const MIN_MATCHING_FILES: Ratio = Ratio::new(1, 2);
/// This many consecutive consistent files are no coincidence.
const MIN_CONSISTENT_RUN: usize = 3;
/// Without other evidence, the share of files that must match their names or be copies.
const MIN_DIRECT_SUPPORT: Ratio = Ratio::new(2, 3);
/// The share of files that must keep a lag or be copies, unless each file's rows span one period.
const MIN_LAG_SUPPORT: Ratio = Ratio::new(9, 10);
/// The share of files that must keep a lag if each file's rows span one period.
const MIN_TILING_SUPPORT: Ratio = Ratio::new(1, 4);
/// No lag is preferred to a lag if it explains this share as many files.
const DIRECT_PREFERENCE: Ratio = Ratio::new(2, 3);
/// Offsets, in periods, agree if they differ by less than this.
const MAX_OFFSET_SPREAD: f64 = 0.5;
/// Rows may exceed their period by `MAX_OFFSET_SPREAD` if those of this many files exceed it.
const MIN_OVERFLOWING_FILES: usize = 2;
/// A file is misdated if its offset differs by this many periods from the usual one. A copy differs by 1.
const MIN_OFFSET_ERROR: f64 = 0.75;
/// Rows span one period if their length, in periods, is in this range.
const TILING_LENGTH: std::ops::RangeInclusive<f64> = 0.6..=1.5;

#[derive(Clone, Copy, Debug)]
pub(super) struct Alignment {
    calendar: PeriodCalendar,
    column: DateColumnKey,
    pub kind: AlignmentKind,
    /// The median over the consistent files.
    usual_offsets: Offsets,
    /// The offsets between which rows are not misdated. They exceed the period if rows often do, as they do when
    /// names and timestamps have different time zones.
    accepted_offsets: (f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum AlignmentKind {
    /// Rows are dated in the file's own period.
    Direct,
    /// Rows span one period at a constant offset, as in last month's export or a week that ends on Friday.
    Shifted,
    /// The first or last row has a constant offset, as in a rolling window, a forecast or a cumulative export.
    Anchored(Anchor),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Anchor {
    FirstRow,
    LastRow,
}

/// The positions of a file's first and last rows, in periods from the start of its own.
#[derive(Clone, Copy, Debug)]
struct Offsets {
    first: f64,
    last: f64,
    /// The position of the date in the name. An export that ran late has a later name and later rows.
    name: f64,
}

/// One group's dates in a candidate column.
struct Observation<'a> {
    group: &'a FileGroup<'a>,
    dates: Cow<'a, RowDates>,
    offsets: Offsets,
    /// Another group has the same contents, in a series where that is rare.
    is_copy: bool,
}

/// A hypothesis, with the observations that support it.
struct Hypothesis {
    alignment: Alignment,
    is_consistent: Vec<bool>,
    consistent_count: usize,
    /// The dates vary within most consistent files, so they belong to the rows and are no export timestamp.
    is_varying: bool,
    fills_periods: bool,
}

pub(super) fn infer_alignment(groups: &[FileGroup], calendar: PeriodCalendar) -> Option<Alignment> {
    let columns = list_candidate_columns(groups);
    if columns.is_empty() {
        return None;
    }
    let versions = Versions::from_groups(groups.iter());
    let mut hypotheses = Vec::new();
    for column in columns {
        let observations = list_observations(groups, column, calendar, &versions);
        let direct = fit_direct(&observations, column, calendar);
        let has_full_support = direct.as_ref().is_some_and(|direct| direct.consistent_count == observations.len());
        let lagged = if has_full_support { None } else { fit_lag(&observations, column, calendar) };
        hypotheses.extend(choose_hypothesis(direct, lagged));
    }
    let best = hypotheses.into_iter().max_by_key(|hypothesis| {
        let is_direct = hypothesis.alignment.kind == AlignmentKind::Direct;
        let has_row_dates = is_direct && hypothesis.is_varying && hypothesis.fills_periods;
        (has_row_dates, hypothesis.consistent_count, is_direct, hypothesis.is_varying, hypothesis.alignment.column)
    });
    best.map(|hypothesis| hypothesis.alignment)
}

impl Alignment {
    /// Returns the group's dates in the aligned column. If that column is renamed or spelled differently, returns
    /// the dates that best match the name.
    pub fn select_dates<'a>(&self, group: &FileGroup<'a>) -> Option<Cow<'a, RowDates>> {
        merge_dates(self.select_columns(group).into_iter())
    }

    /// Returns the dates of a file of `group` that belongs to another period.
    pub fn find_misdated_rows<'a>(&self, group: &'a FileGroup) -> Option<&'a RowDates> {
        let dates = group.dates.as_deref()?;
        if self.kind == AlignmentKind::Direct && dates.inside_row_count == dates.row_count {
            return None;
        }
        let offsets = Offsets::new(group, dates, self.calendar);
        let usual = self.usual_offsets;
        let is_misdated = match self.kind {
            AlignmentKind::Direct => return self.find_rows_outside_period(group, offsets),
            AlignmentKind::Shifted => !offsets.list_variants(usual).iter().any(|offsets| offsets.is_in_window(usual)),
            AlignmentKind::Anchored(anchor) => offsets.measure_error(usual, anchor) >= MIN_OFFSET_ERROR,
        };
        is_misdated.then_some(dates)
    }

    fn find_rows_outside_period<'a>(&self, group: &'a FileGroup, offsets: Offsets) -> Option<&'a RowDates> {
        // A timestamp that is usually near midnight can fall on either side of it.
        let (min_offset, max_offset) = self.accepted_offsets;
        let is_near_usual =
            offsets.is_near(self.usual_offsets) || (min_offset <= offsets.first && offsets.last < max_offset);
        let fills_period = group.dates.as_deref().is_some_and(|dates| is_filling(dates, group));
        let mut file_dates = self.select_columns(group).into_iter().map(|column| &column.dates);
        file_dates.find(|dates| {
            let is_mostly_outside = !MIN_INSIDE_ROWS.is_reached_by(dates.inside_row_count as usize, dates.row_count);
            let is_excused = (is_near_usual && group.tables.len() == 1) || (fills_period && dates.inside_row_count > 0);
            is_mostly_outside && !is_excused
        })
    }

    /// Returns at most one column of each table.
    fn select_columns<'a>(&self, group: &FileGroup<'a>) -> Vec<&'a DateColumn> {
        let is_same_column = |column: &DateColumn| column.key.column_id == self.column.column_id;
        let has_same_column = group.tables.iter().flat_map(|table| &table.date_columns).any(is_same_column);
        let accepts_any_column = !has_same_column && self.kind == AlignmentKind::Direct;
        let mut columns = Vec::new();
        for table in &group.tables {
            let candidates = table.date_columns.iter().filter(|column| accepts_any_column || is_same_column(column));
            columns.extend(candidates.max_by_key(|column| (column.key == self.column, column.dates.inside_row_count)));
        }
        columns
    }
}

impl Offsets {
    fn new(group: &FileGroup, dates: &RowDates, calendar: PeriodCalendar) -> Self {
        let name_start = group.members[0].named_period.map(|period| period.start * SECONDS_PER_HOUR);
        Self {
            first: get_position(dates.extent.first, group.periods.first, calendar),
            last: get_position(dates.extent.last, group.periods.last, calendar),
            name: name_start.map_or(0.0, |second| get_position(second, group.periods.first, calendar)),
        }
    }

    fn get_anchor(self, anchor: Anchor) -> f64 {
        match anchor {
            Anchor::FirstRow => self.first,
            Anchor::LastRow => self.last,
        }
    }

    /// Returns the offsets as they are, and as they would be had the name had its usual position.
    fn list_variants(self, usual: Self) -> [Self; 2] {
        let delay = self.name - usual.name;
        [self, Self { first: self.first - delay, last: self.last - delay, name: usual.name }]
    }

    fn measure_error(self, usual: Self, anchor: Anchor) -> f64 {
        let errors =
            self.list_variants(usual).map(|offsets| (offsets.get_anchor(anchor) - usual.get_anchor(anchor)).abs());
        errors[0].min(errors[1])
    }

    fn is_near(self, usual: Self) -> bool {
        (self.first - usual.first).abs() < MAX_OFFSET_SPREAD / 2.0
            && (self.last - usual.last).abs() < MAX_OFFSET_SPREAD / 2.0
    }

    /// Whether the two share at least half of the shorter one, or their centres are close, as those of sparse rows are.
    fn is_in_window(self, other: Self) -> bool {
        let overlap = self.last.min(other.last) - self.first.max(other.first);
        let center_distance = (self.first + self.last - other.first - other.last).abs() / 2.0;
        center_distance < MIN_OFFSET_ERROR || 2.0 * overlap >= (self.last - self.first).min(other.last - other.first)
    }
}

/// Returns the position of `second` in periods from the start of period `origin`. Counting periods, not seconds,
/// gives Friday the same offset from Monday as Monday has from Tuesday in a series of business days.
fn get_position(second: i64, origin: i64, calendar: PeriodCalendar) -> f64 {
    let period = calendar.get_index(second.div_euclid(SECONDS_PER_HOUR));
    let seconds = hours_to_seconds(calendar.get_hours(period));
    let fraction = (second - seconds.first) as f64 / seconds.count().max(1) as f64;
    (period - origin) as f64 + fraction.clamp(-0.5, 1.0)
}

/// Returns the date columns that most groups have.
fn list_candidate_columns(groups: &[FileGroup]) -> Vec<DateColumnKey> {
    let mut file_counts = HashMap::<DateColumnKey, usize>::default();
    for table in groups.iter().flat_map(|group| &group.tables) {
        for column in &table.date_columns {
            *file_counts.entry(column.key).or_default() += 1;
        }
    }
    let mut columns: Vec<_> = file_counts.keys().copied().collect();
    columns.sort_unstable_by_key(|column| (std::cmp::Reverse(file_counts[column]), *column));
    columns.truncate(MAX_CANDIDATE_COLUMNS);
    columns
}

fn list_observations<'a>(
    groups: &'a [FileGroup<'a>],
    key: DateColumnKey,
    calendar: PeriodCalendar,
    versions: &Versions,
) -> Vec<Observation<'a>> {
    let mut observations = Vec::with_capacity(groups.len());
    for group in groups {
        let columns = group.tables.iter().flat_map(|table| &table.date_columns);
        let Some(dates) = merge_dates(columns.filter(|column| column.key == key)) else { continue };
        let offsets = Offsets::new(group, &dates, calendar);
        let is_copy = !versions.are_repeats_frequent() && versions.is_repeated(group);
        observations.push(Observation { group, dates, offsets, is_copy });
    }
    observations
}

fn merge_dates<'a>(mut columns: impl Iterator<Item = &'a DateColumn>) -> Option<Cow<'a, RowDates>> {
    let mut dates = Cow::Borrowed(&columns.next()?.dates);
    for column in columns {
        dates.to_mut().merge(&column.dates);
    }
    Some(dates)
}

fn is_filling(dates: &RowDates, group: &FileGroup) -> bool {
    MIN_FILLED_SHARE.is_reached_by(dates.inside_extent.count() as usize, group.seconds.count())
}

fn find_accepted_offsets(observations: &[Observation]) -> (f64, f64) {
    let overlapping = observations.iter().filter(|observation| observation.dates.inside_row_count > 0);
    let get_margin = |is_outside: fn(&Offsets) -> bool| {
        let outside_count = overlapping.clone().filter(|observation| is_outside(&observation.offsets)).count();
        if outside_count >= MIN_OVERFLOWING_FILES { MAX_OFFSET_SPREAD } else { 0.0 }
    };
    (-get_margin(|offsets| offsets.first < 0.0), 1.0 + get_margin(|offsets| offsets.last >= 1.0))
}

fn fit_direct(observations: &[Observation], column: DateColumnKey, calendar: PeriodCalendar) -> Option<Hypothesis> {
    let is_matching =
        |dates: &RowDates| MIN_MATCHING_ROWS.is_reached_by(dates.inside_row_count as usize, dates.row_count);
    let is_consistent = observations.iter().map(|observation| is_matching(&observation.dates)).collect();
    let hypothesis = Hypothesis::new(observations, is_consistent, column, calendar, AlignmentKind::Direct)?;
    let overlapping_count = observations.iter().filter(|observation| observation.dates.inside_row_count > 0).count();
    let has_evidence = (hypothesis.is_varying && hypothesis.fills_periods)
        || hypothesis.has_consistent_run()
        || MIN_DIRECT_SUPPORT.is_reached_by(hypothesis.count_explained(observations), observations.len());
    (has_evidence && MIN_MATCHING_FILES.is_reached_by(hypothesis.consistent_count, overlapping_count))
        .then_some(hypothesis)
}

fn fit_lag(observations: &[Observation], column: DateColumnKey, calendar: PeriodCalendar) -> Option<Hypothesis> {
    let fit_anchor = |anchor: Anchor| {
        let is_consistent = find_largest_cluster(observations, anchor);
        Hypothesis::new(observations, is_consistent, column, calendar, AlignmentKind::Anchored(anchor))
    };
    let hypotheses = [Anchor::FirstRow, Anchor::LastRow].into_iter().filter_map(fit_anchor);
    let mut hypothesis = hypotheses.max_by_key(|hypothesis| hypothesis.consistent_count)?;
    let usual = hypothesis.alignment.usual_offsets;
    let is_supported = if hypothesis.is_varying && TILING_LENGTH.contains(&(usual.last - usual.first)) {
        hypothesis.alignment.kind = AlignmentKind::Shifted;
        MIN_TILING_SUPPORT.is_reached_by(hypothesis.consistent_count, observations.len())
    } else {
        // One exception is always allowed, so that a short series can have a fault.
        MIN_LAG_SUPPORT.is_reached_by(hypothesis.count_explained(observations), observations.len() - 1)
    };
    (is_supported && hypothesis.has_consistent_run()).then_some(hypothesis)
}

/// Marks the largest set of observations whose offsets at `anchor` agree.
fn find_largest_cluster(observations: &[Observation], anchor: Anchor) -> Vec<bool> {
    let get_offset = |observation: &Observation| observation.offsets.get_anchor(anchor);
    let mut offsets: Vec<_> = observations.iter().map(get_offset).collect();
    offsets.sort_unstable_by(f64::total_cmp);
    let count_cluster = |center: &f64| {
        offsets.partition_point(|offset| *offset < center + MAX_OFFSET_SPREAD)
            - offsets.partition_point(|offset| *offset <= center - MAX_OFFSET_SPREAD)
    };
    let center = offsets.iter().copied().max_by_key(count_cluster).unwrap_or_default();
    observations.iter().map(|observation| (get_offset(observation) - center).abs() < MAX_OFFSET_SPREAD).collect()
}

fn choose_hypothesis(direct: Option<Hypothesis>, lagged: Option<Hypothesis>) -> Option<Hypothesis> {
    let (direct, lagged) = match (direct, lagged) {
        (Some(direct), Some(lagged)) => (direct, lagged),
        (direct, lagged) => return direct.or(lagged),
    };
    // If no file supports both, one set of files is misdated, and it is not the set that matches its names.
    let are_disjoint = !direct.is_consistent.iter().zip(&lagged.is_consistent).any(|(a, b)| *a && *b);
    let prefers_direct = DIRECT_PREFERENCE.is_reached_by(direct.consistent_count, lagged.consistent_count)
        || (are_disjoint && direct.has_consistent_run());
    Some(if prefers_direct { direct } else { lagged })
}

impl Hypothesis {
    /// Returns `None` if no observation is consistent.
    fn new(
        observations: &[Observation],
        is_consistent: Vec<bool>,
        column: DateColumnKey,
        calendar: PeriodCalendar,
        kind: AlignmentKind,
    ) -> Option<Self> {
        let consistent: Vec<_> = observations
            .iter()
            .zip(&is_consistent)
            .filter_map(|(observation, is_kept)| is_kept.then_some(observation))
            .collect();
        if consistent.is_empty() {
            return None;
        }
        let find_median = |get_value: fn(&Offsets) -> f64| {
            let mut values: Vec<_> = consistent.iter().map(|observation| get_value(&observation.offsets)).collect();
            *values.select_nth_unstable_by(consistent.len() / 2, f64::total_cmp).1
        };
        let usual_offsets = Offsets {
            first: find_median(|offsets| offsets.first),
            last: find_median(|offsets| offsets.last),
            name: find_median(|offsets| offsets.name),
        };
        let varying_count = consistent.iter().filter(|observation| observation.dates.is_varying).count();
        Some(Self {
            alignment: Alignment {
                calendar,
                column,
                kind,
                usual_offsets,
                accepted_offsets: find_accepted_offsets(observations),
            },
            consistent_count: consistent.len(),
            is_varying: 2 * varying_count >= consistent.len(),
            fills_periods: consistent.iter().any(|observation| is_filling(&observation.dates, observation.group)),
            is_consistent,
        })
    }

    fn has_consistent_run(&self) -> bool {
        self.is_consistent.windows(MIN_CONSISTENT_RUN).any(|run| !run.contains(&false))
    }

    /// Counts the observations that are consistent or are copies, which are no evidence against the hypothesis.
    fn count_explained(&self, observations: &[Observation]) -> usize {
        let pairs = observations.iter().zip(&self.is_consistent);
        pairs.filter(|(observation, is_consistent)| **is_consistent || observation.is_copy).count()
    }
}
