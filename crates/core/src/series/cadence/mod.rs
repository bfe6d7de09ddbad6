//! Infers the cadence of a set of dates, or whether a set of numbers is a series.

mod date_ranges;
mod numbers;
mod observed;
mod regularity;
mod schedule;

pub(super) use numbers::fit_numbers;
pub(super) use observed::{MAX_INLIER_DISTANCE, ObservedPeriods};

use super::MIN_PERIODS;
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, Recurrence, is_weekend};
use crate::filename::NamedPeriod;
use crate::interval::Interval;
use crate::ratio::Ratio;
use regularity::WeekendEvidence;

/// A file that is due at the start or end of a month may be dated this many days into the adjacent month.
const MAX_DAYS_ACROSS_MONTH_END: i64 = 4;
/// Dates are shifted away from a period boundary if this share of them is close to it.
const MIN_DATES_NEAR_BOUNDARY: Ratio = Ratio::new(1, 2);
/// The number of hours or days that show a cadence when each has several files at arbitrary times.
const MIN_CROWDED_PERIODS: usize = 14;
const MIN_CROWDED_DENSITY: Ratio = Ratio::new(9, 10);

/// A set of dates, assigned to the periods of one cadence.
#[derive(Clone, Debug)]
pub struct CadenceFit {
    pub calendar: PeriodCalendar,
    /// The hours, weekdays or months that never occur. Empty if the cadence was declared.
    pub schedule: Vec<Recurrence>,
    /// Whether `daily` with one missing weekend fits as well as `business_daily`.
    pub is_weekend_ambiguous: bool,
    pub(super) observed: ObservedPeriods,
    /// Hours that are added to each date, so that a file a day or two off its due date stays in its period.
    shift: i64,
    range_mode: date_ranges::RangeMode,
}

#[derive(Clone, Copy)]
pub(super) struct FitOptions {
    pub declared: Option<Cadence>,
    pub min_periods: usize,
    /// The coarsest cadence at which the dates are plausible.
    pub max_cadence: Option<Cadence>,
    pub fiscal_year_start: Option<i64>,
}

/// Returns the cadence of `dates`, which are sorted and distinct, or `None` if they have no regular step.
pub fn infer_cadence(
    dates: &[NamedPeriod],
    declared: Option<Cadence>,
    fiscal_year_start: Option<i64>,
) -> Option<CadenceFit> {
    let min_periods = if declared.is_some() { 1 } else { MIN_PERIODS };
    fit_dates(dates, FitOptions { declared, min_periods, max_cadence: None, fiscal_year_start })
}

/// `dates` are sorted and distinct.
pub(super) fn fit_dates(dates: &[NamedPeriod], options: FitOptions) -> Option<CadenceFit> {
    let precision = get_precision(dates)?;
    let options = FitOptions { declared: options.declared.filter(|&cadence| precision.supports(cadence)), ..options };
    date_ranges::fit_date_ranges(dates, options).or_else(|| fit_start_dates(dates, precision, options))
}

/// Fits timestamps with several files in each hour or day, such as a camera's.
pub(super) fn fit_crowded_dates(dates: &[NamedPeriod], options: FitOptions) -> Option<CadenceFit> {
    if dates.iter().any(|date| date.precision != DatePrecision::Hour) {
        return None;
    }
    let options = FitOptions { min_periods: MIN_CROWDED_PERIODS, ..options };
    [Cadence::Hourly, Cadence::BusinessDaily, Cadence::Daily]
        .into_iter()
        .filter_map(|cadence| assign_periods(dates, cadence, options))
        .find(|fit| {
            fit.observed.has_density(MIN_CROWDED_DENSITY)
                && regularity::judge_weekends(fit, dates) != WeekendEvidence::Due
        })
}

/// A mix of dates with and without a time has day precision.
fn get_precision(dates: &[NamedPeriod]) -> Option<DatePrecision> {
    let has_plain_day = dates.iter().any(|date| date.precision == DatePrecision::Day);
    Some(if has_plain_day { DatePrecision::Day } else { dates.first()?.precision })
}

/// Coarse cadences are tried first. Each needs about one date in each period, which a finer series cannot satisfy.
fn fit_start_dates(dates: &[NamedPeriod], precision: DatePrecision, options: FitOptions) -> Option<CadenceFit> {
    if dates.len() < options.min_periods {
        return None;
    }
    if let Some(cadence) = options.declared {
        return assign_periods(dates, cadence, options);
    }
    let day_count = regularity::count_days(dates);
    let cadences = Cadence::ALL.into_iter().rev().filter(|&cadence| precision.supports(cadence));
    cadences.filter(|&cadence| has_enough_periods(dates, cadence, day_count)).find_map(|cadence| {
        let mut fit = assign_periods(dates, cadence, options)?;
        match regularity::judge_weekends(&fit, dates) {
            WeekendEvidence::Due => return None,
            evidence => fit.is_weekend_ambiguous = evidence == WeekendEvidence::Ambiguous,
        }
        fit.schedule = schedule::infer_schedule(&fit);
        regularity::is_regular(&fit, dates, precision).then_some(fit)
    })
}

/// A cheap test that rejects most cadences before any date is assigned to a period.
fn has_enough_periods(dates: &[NamedPeriod], cadence: Cadence, day_count: usize) -> bool {
    let calendar = PeriodCalendar::new(cadence);
    let span = Interval::new(calendar.get_index(dates[0].start), calendar.get_index(dates[dates.len() - 1].start));
    span.count() * 2 >= day_count as u64
}

fn assign_periods(dates: &[NamedPeriod], cadence: Cadence, options: FitOptions) -> Option<CadenceFit> {
    if options.max_cadence.is_some_and(|max_cadence| cadence > max_cadence) {
        return None;
    }
    let calendar = create_calendar(dates, cadence, options);
    let (mut shift, mut periods) = (0, list_periods(dates, calendar, 0));
    if let Some(boundary_shift) = find_boundary_shift(dates, calendar) {
        let shifted_periods = list_periods(dates, calendar, boundary_shift);
        if shifted_periods.len() > periods.len() {
            (shift, periods) = (boundary_shift, shifted_periods);
        }
    }
    let observed =
        ObservedPeriods::without_outliers(&periods).filter(|observed| observed.count() >= options.min_periods)?;
    let range_mode = date_ranges::get_minority_range_mode(dates, cadence);
    Some(CadenceFit { calendar, schedule: Vec::new(), is_weekend_ambiguous: false, observed, shift, range_mode })
}

fn create_calendar(dates: &[NamedPeriod], cadence: Cadence, options: FitOptions) -> PeriodCalendar {
    let mut calendar = PeriodCalendar::new(cadence);
    if dates[0].is_fiscal && dates[0].precision > DatePrecision::Month {
        calendar.fiscal_year_start = options.fiscal_year_start.or(Some(1));
    }
    if cadence == Cadence::Fortnightly || (cadence == Cadence::Weekly && dates[0].precision != DatePrecision::Week) {
        let mut counts = [0_usize; 14];
        for date in dates {
            counts[date.start.div_euclid(24).rem_euclid(14) as usize] += 1;
        }
        calendar.due_day = (0..14).max_by_key(|&day| counts[day as usize]).unwrap_or_default();
    }
    calendar
}

fn list_periods(dates: &[NamedPeriod], calendar: PeriodCalendar, shift: i64) -> Vec<i64> {
    let due_dates = dates.iter().filter(|date| is_due(calendar.cadence, **date));
    let mut periods: Vec<_> = due_dates.map(|date| calendar.get_index(date.start + shift)).collect();
    periods.dedup();
    periods
}

fn is_due(cadence: Cadence, date: NamedPeriod) -> bool {
    cadence != Cadence::BusinessDaily || !is_weekend(date.start)
}

/// For dates at the very start or end of their periods, returns the hours that move them inwards.
fn find_boundary_shift(dates: &[NamedPeriod], calendar: PeriodCalendar) -> Option<i64> {
    let days = match calendar.cadence.month_count() {
        _ if dates[0].precision > DatePrecision::Day => return None,
        Some(_) => MAX_DAYS_ACROSS_MONTH_END,
        None if calendar.cadence == Cadence::Weekly => 1,
        None => return None,
    };
    [-24 * days, 24 * days].into_iter().find(|shift| {
        let is_near = |date: &&NamedPeriod| calendar.get_index(date.start - shift) != calendar.get_index(date.start);
        MIN_DATES_NEAR_BOUNDARY.is_reached_by(dates.iter().filter(is_near).count(), dates.len())
    })
}

impl CadenceFit {
    /// Returns the period of `date`, or `None` for a weekend under `business_daily`.
    pub fn get_period(&self, date: NamedPeriod) -> Option<i64> {
        is_due(self.calendar.cadence, date).then(|| self.get_nearest_period(date))
    }

    pub(super) fn get_nearest_period(&self, date: NamedPeriod) -> i64 {
        self.calendar.get_index(date.start + self.shift)
    }
}
