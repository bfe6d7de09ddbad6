//! Names that contain a start and an end, such as `card_20250101_20250331.csv`.

use super::{CadenceFit, FitOptions, ObservedPeriods, assign_periods, fit_start_dates};
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, hour_to_date, is_weekend};
use crate::filename::NamedPeriod;
use crate::interval::{Interval, IntervalSet};

/// Ranges that cover each hour this many times on average are rolling or cumulative windows, and
/// each counts for its start only.
const MIN_WINDOW_OVERLAP: u64 = 2;
/// The earliest day on which the last business day of a month can fall.
const FIRST_DAY_OF_MONTH_END: i8 = 26;

/// Which periods a file with a date range covers.
#[derive(Clone, Debug)]
pub(super) enum RangeMode {
    /// The period of its start.
    Start,
    /// Each period that it overlaps.
    Overlap {
        /// The sorted first hours of the days that belong to the next file, where adjacent files share a day.
        shared_days: Vec<i64>,
    },
    /// Each period that it overlaps, if the files together cover all of that period.
    WholePeriods,
}

/// Fits dates of which most are the start of a range. Returns `None` if their starts should be fitted instead.
pub(super) fn fit_date_ranges(dates: &[NamedPeriod], options: FitOptions) -> Option<CadenceFit> {
    if dates.iter().filter(|date| date.range_days > 0).count() * 2 <= dates.len() {
        return None;
    }
    let ranges: Vec<_> = dates.iter().map(|&date| get_named_hours(date)).collect();
    let shared_days = find_shared_days(&ranges);
    let ends_exclusive: Vec<_> = ranges.iter().map(|&range| remove_last_day(range, !shared_days.is_empty())).collect();
    let uniform_cadence = find_uniform_cadence(&ends_exclusive);
    if let Some(cadence) =
        uniform_cadence.filter(|&cadence| options.declared.is_none_or(|declared| declared == cadence))
    {
        let fit = assign_periods(dates, cadence, FitOptions { max_cadence: None, ..options })?;
        // One-day ranges are plain dates, whose cadence may be coarser.
        return (cadence > Cadence::Daily).then_some(CadenceFit { range_mode: RangeMode::Start, ..fit });
    }
    let hours: IntervalSet = ranges.iter().copied().collect();
    if are_windows(&ends_exclusive, &hours) {
        return None;
    }
    let cadence = options.declared.unwrap_or_else(|| choose_cadence(&ranges, &hours));
    let calendar = PeriodCalendar::new(cadence);
    let periods = hours.intervals().iter().map(|&hours| calendar.get_whole_periods_in(hours)).collect();
    let observed = ObservedPeriods::new(periods)?;
    let is_sparse = observed.count() as u64 * 2 <= observed.span().count();
    if observed.count() < options.min_periods
        || (options.declared.is_none() && is_sparse && !are_partial_periods(dates, options))
    {
        return None;
    }
    let splits_periods = cadence > Cadence::BusinessDaily && !are_aligned(&ranges, calendar);
    let range_mode = if splits_periods { RangeMode::WholePeriods } else { RangeMode::Overlap { shared_days } };
    Some(CadenceFit { calendar, schedule: Vec::new(), is_weekend_ambiguous: false, observed, shift: 0, range_mode })
}

/// The mode for a few ranges among plain dates: `2024-07_2024-08` covers two months of a monthly series.
pub(super) fn get_minority_range_mode(dates: &[NamedPeriod], cadence: Cadence) -> RangeMode {
    let is_minority = dates.iter().filter(|date| date.range_days > 0).count() * 2 <= dates.len();
    if is_minority && dates[0].precision.cadence() == cadence && dates[0].precision > DatePrecision::Hour {
        RangeMode::Overlap { shared_days: Vec::new() }
    } else {
        RangeMode::Start
    }
}

impl CadenceFit {
    /// Returns the periods that a file with this date covers.
    pub(in crate::series) fn get_covered_periods(&self, date: NamedPeriod) -> Interval {
        let hours = get_named_hours(date);
        match &self.range_mode {
            RangeMode::Overlap { shared_days } if date.range_days > 0 => {
                let is_last_day_shared = shared_days.binary_search(&(hours.last - 23)).is_ok();
                self.calendar.get_whole_periods_in(remove_last_day(hours, is_last_day_shared))
            }
            RangeMode::WholePeriods => {
                let overlapped =
                    Interval::new(self.calendar.get_index(hours.first), self.calendar.get_index(hours.last));
                let is_partial = |period| i64::from(!self.observed.contains(period));
                Interval::new(
                    overlapped.first + is_partial(overlapped.first),
                    overlapped.last - is_partial(overlapped.last),
                )
            }
            RangeMode::Start | RangeMode::Overlap { .. } => {
                self.get_period(date).map_or(Interval::new(0, -1), Interval::from_point)
            }
        }
    }
}

fn get_named_hours(date: NamedPeriod) -> Interval {
    date.get_range_hours().filter(|_| date.range_days > 0).unwrap_or_else(|| date.get_hours())
}

fn remove_last_day(hours: Interval, is_shared: bool) -> Interval {
    if is_shared && hours.count() > 24 { Interval::new(hours.first, hours.last - 24) } else { hours }
}

/// Returns the first hours of the shared days, if adjacent ranges always share exactly one day.
fn find_shared_days(ranges: &[Interval]) -> Vec<i64> {
    let mut shared_days = Vec::new();
    for [range, next] in ranges.array_windows().filter(|[range, next]| next.first <= range.last + 1) {
        if next.first != range.last - 23 || next.first == range.first {
            return Vec::new();
        }
        shared_days.push(next.first);
    }
    shared_days
}

/// Returns the cadence whose periods have the length and spacing of every range. Weeks may start on any
/// day, and quarters and years in any month.
fn find_uniform_cadence(ranges: &[Interval]) -> Option<Cadence> {
    let months = PeriodCalendar::new(Cadence::Monthly);
    let (unit, lengths): (_, &[(i64, Cadence)]) = if are_aligned(ranges, months) {
        (months, &[(1, Cadence::Monthly), (3, Cadence::Quarterly), (6, Cadence::HalfYearly), (12, Cadence::Yearly)])
    } else {
        (PeriodCalendar::new(Cadence::Daily), &[(1, Cadence::Daily), (7, Cadence::Weekly), (14, Cadence::Fortnightly)])
    };
    let origin = unit.get_index(ranges[0].first);
    let &(_, cadence) = lengths.iter().find(|&&(length, _)| {
        let mut units = ranges.iter().map(|&range| unit.get_periods_in(range));
        units.all(|units| units.count() as i64 == length && (units.first - origin) % length == 0)
    })?;
    Some(cadence)
}

fn are_aligned(ranges: &[Interval], calendar: PeriodCalendar) -> bool {
    ranges.iter().all(|&range| {
        calendar.get_hours(calendar.get_index(range.first)).first == range.first
            && calendar.get_hours(calendar.get_index(range.last)).last == range.last
    })
}

/// Whether ranges that cover little of their span are the first days of regular periods. Otherwise they are
/// unrelated events, or month ends that are followed by an export date.
fn are_partial_periods(dates: &[NamedPeriod], options: FitOptions) -> bool {
    let month_end_count = dates.iter().filter(|date| hour_to_date(date.start).day() >= FIRST_DAY_OF_MONTH_END).count();
    month_end_count * 2 <= dates.len() && fit_start_dates(dates, dates[0].precision, options).is_some()
}

fn are_windows(ranges: &[Interval], hours: &IntervalSet) -> bool {
    ranges.iter().map(|range| range.count()).sum::<u64>() >= MIN_WINDOW_OVERLAP * hours.count()
}

fn choose_cadence(ranges: &[Interval], hours: &IntervalSet) -> Cadence {
    let coarse = [Cadence::Yearly, Cadence::Quarterly, Cadence::Monthly, Cadence::Weekly];
    if let Some(cadence) = coarse.into_iter().find(|&cadence| are_aligned(ranges, PeriodCalendar::new(cadence))) {
        return cadence;
    }
    let has_weekend = |range: &Interval| (range.first..=range.last).step_by(24).any(is_weekend);
    if hours.intervals().iter().any(has_weekend) { Cadence::Daily } else { Cadence::BusinessDaily }
}
