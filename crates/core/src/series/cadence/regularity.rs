//! Whether dates are regular enough to have a cadence. The thresholds are estimates from real directories.

use super::CadenceFit;
use super::observed::MIN_PERIODS_FOR_DOUBLE_STEP;
use super::schedule::MIN_PERIODS_FOR_SCHEDULE;
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, is_weekend};
use crate::filename::NamedPeriod;
use crate::ratio::Ratio;

/// The mean length of runs that makes up for a mostly empty span.
const MIN_MEAN_RUN_LENGTH: usize = 4;
/// Periods for each date: most periods have only one.
const MIN_PERIODS_PER_DATE: Ratio = Ratio::new(4, 5);
const MIN_STEADY_STEPS: Ratio = Ratio::new(3, 4);
/// Dates without a steady step need one of these period counts at its density.
const UNSTEADY_DENSITIES: [(usize, Ratio); 3] = [(5, Ratio::new(1, 1)), (7, Ratio::new(4, 5)), (16, Ratio::new(3, 5))];
const MIN_PERIODS_PER_UNSTEADY_DATE: Ratio = Ratio::new(9, 10);
/// A business-day series may have one weekend file in this many weeks, as an exchange has special sessions.
const WEEKS_PER_WEEKEND_FILE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum WeekendEvidence {
    /// The cadence is not `business_daily`, or the dates agree with it.
    Consistent,
    /// The dates contradict `business_daily`.
    Due,
    /// One absent weekend among a few days may or may not be a gap.
    Ambiguous,
}

pub(super) fn is_regular(fit: &CadenceFit, dates: &[NamedPeriod], precision: DatePrecision) -> bool {
    let observed = &fit.observed;
    let is_dense = !fit.schedule.is_empty() || (observed.is_dense(MIN_MEAN_RUN_LENGTH) && !observed.has_even_steps());
    let inliers = get_inliers(fit, dates);
    is_dense && has_one_date_per_period(fit, inliers) && has_regular_step(fit, inliers, precision)
}

pub(super) fn judge_weekends(fit: &CadenceFit, dates: &[NamedPeriod]) -> WeekendEvidence {
    if fit.calendar.cadence != Cadence::BusinessDaily {
        return WeekendEvidence::Consistent;
    }
    let span = fit.observed.span();
    let weekend_count = span.last.div_euclid(5) - span.first.div_euclid(5);
    if weekend_count == 0 || !are_weekend_files_isolated(dates) {
        return WeekendEvidence::Due;
    }
    if weekend_count == 1 && fit.observed.count() < MIN_PERIODS_FOR_SCHEDULE {
        return WeekendEvidence::Ambiguous;
    }
    WeekendEvidence::Consistent
}

/// Whether weekend dates are rare, and cover neither a whole weekend nor three weeks in a row.
fn are_weekend_files_isolated(dates: &[NamedPeriod]) -> bool {
    let get_week = |date: &NamedPeriod| PeriodCalendar::new(Cadence::Weekly).get_index(date.start);
    let days = dates.chunk_by(is_same_day).map(|day| &day[0]);
    let weekend_weeks: Vec<_> = days.filter(|date| is_weekend(date.start)).map(get_week).collect();
    let week_count = dates.chunk_by(|left, right| get_week(left) == get_week(right)).count();
    weekend_weeks.len() * WEEKS_PER_WEEKEND_FILE <= week_count
        && weekend_weeks.array_windows().all(|[week, next]| week != next)
        && weekend_weeks.array_windows().all(|[first, _, third]| third - first > 2)
}

pub(super) fn count_days(dates: &[NamedPeriod]) -> usize {
    dates.chunk_by(is_same_day).count()
}

fn is_same_day(left: &NamedPeriod, right: &NamedPeriod) -> bool {
    left.start.div_euclid(24) == right.start.div_euclid(24)
}

fn get_inliers<'a>(fit: &CadenceFit, dates: &'a [NamedPeriod]) -> &'a [NamedPeriod] {
    let span = fit.observed.span();
    let start = dates.partition_point(|&date| fit.get_nearest_period(date) < span.first);
    let end = dates.partition_point(|&date| fit.get_nearest_period(date) <= span.last);
    &dates[start..end]
}

fn has_one_date_per_period(fit: &CadenceFit, dates: &[NamedPeriod]) -> bool {
    // A weekly or monthly job that runs twice on its day is still weekly or monthly.
    let counts_days = (Cadence::Weekly..=Cadence::Monthly).contains(&fit.calendar.cadence);
    MIN_PERIODS_PER_DATE.is_reached_by(fit.observed.count(), if counts_days { count_days(dates) } else { dates.len() })
}

/// Dates that are more precise than their cadence must keep a steady step, or be too dense for chance.
fn has_regular_step(fit: &CadenceFit, dates: &[NamedPeriod], precision: DatePrecision) -> bool {
    let (cadence, period_count) = (fit.calendar.cadence, fit.observed.count());
    let Some(step) = Step::for_cadence(cadence).filter(|_| cadence != precision.cadence()) else { return true };
    let is_double_step = matches!(
        (precision, cadence),
        (DatePrecision::Week | DatePrecision::HalfYear, _) | (DatePrecision::Quarter, Cadence::HalfYearly)
    );
    if is_double_step && period_count < MIN_PERIODS_FOR_DOUBLE_STEP {
        return false;
    }
    // Thirteen dates a year are every four weeks, not monthly.
    let is_every_four_weeks = dates.iter().all(|date| (date.start - dates[0].start) % (28 * 24) == 0);
    if cadence == Cadence::Monthly && dates.len() > period_count && is_every_four_weeks {
        return false;
    }
    if MIN_STEADY_STEPS.is_reached_by(step.count_steady_steps(fit, dates), period_count - 1) {
        return true;
    }
    precision <= DatePrecision::Day
        && fit.schedule.is_empty()
        && !matches!(cadence, Cadence::Fortnightly | Cadence::HalfYearly)
        && MIN_PERIODS_PER_UNSTEADY_DATE.is_reached_by(period_count, dates.len())
        && UNSTEADY_DENSITIES
            .iter()
            .any(|&(min_count, density)| period_count >= min_count && fit.observed.has_density(density))
}

/// The mean length of a period, and the tolerance on a multiple of it, in days.
struct Step {
    length: f64,
    tolerance: f64,
}

impl Step {
    fn for_cadence(cadence: Cadence) -> Option<Self> {
        let (length, tolerance) = match cadence {
            Cadence::Hourly | Cadence::Daily | Cadence::BusinessDaily => return None,
            Cadence::Weekly => (7.0, 1.0),
            Cadence::Fortnightly => (14.0, 1.0),
            Cadence::Monthly => (30.4, 5.0),
            Cadence::Quarterly => (91.3, 16.0),
            Cadence::HalfYearly => (182.6, 20.0),
            Cadence::Yearly => (365.2, 35.0),
        };
        Some(Self { length, tolerance })
    }

    /// Counts the pairs of adjacent periods in which the first or the last dates are a steady step apart.
    fn count_steady_steps(&self, fit: &CadenceFit, dates: &[NamedPeriod]) -> usize {
        let by_period = dates.chunk_by(|&left, &right| fit.get_nearest_period(left) == fit.get_nearest_period(right));
        let periods: Vec<_> =
            by_period.map(|dates| (fit.get_nearest_period(dates[0]), [dates[0], dates[dates.len() - 1]])).collect();
        // Two dates in a week or a fortnight would often be steady by chance.
        let end_count = if fit.calendar.cadence.has_due_day() { 1 } else { 2 };
        let steady_steps = periods.array_windows().filter(|[(period, ends), (next_period, next_ends)]| {
            ends.iter()
                .zip(next_ends)
                .take(end_count)
                .any(|(date, next)| self.is_steady(date, next, next_period - period))
        });
        steady_steps.count()
    }

    fn is_steady(&self, date: &NamedPeriod, next: &NamedPeriod, period_count: i64) -> bool {
        let day_count = next.start.div_euclid(24) - date.start.div_euclid(24);
        (day_count as f64 - period_count as f64 * self.length).abs() <= self.tolerance
    }
}
