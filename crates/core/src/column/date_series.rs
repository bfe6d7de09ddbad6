//! Assigns the days or hours of each group to the periods of one calendar.

use std::sync::Arc;

use super::presence::{DAYS, HOURS, SeriesValues};
use super::series::{collect_intervals, get_hull};
use super::{ColumnSeries, DateFormat, MAX_ENTRIES, SeriesError, SeriesOptions, SeriesSet, TableAccumulator};
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, Sequence, get_weekday};
use crate::filename::NamedPeriod;
use crate::interval::IntervalSet;
use crate::range::PeriodAxis;
use crate::ratio::Ratio;
use crate::series::{CadenceFit, infer_cadence};

/// Times on the hour can be hourly if the average day has this many. Fewer are a morning and an evening reading.
const MIN_HOURS_PER_DAY: usize = 3;
/// Timestamps that are not on the hour are hourly if they fill this much of their days. Sparser ones are events, in
/// which an empty hour is normal.
const MIN_HOURLY_DENSITY: Ratio = Ratio::new(9, 10);
/// A cadence of a week or longer is inferred only if the periods number at least this much of the distinct dates.
/// Irregular transactions occur in every month, but are not monthly.
const MIN_PERIODS_PER_DATE: Ratio = Ratio::new(3, 4);

pub(super) fn build_date_series<'a>(
    table: &'a TableAccumulator,
    values: &[SeriesValues],
    format: DateFormat,
    options: &SeriesOptions,
) -> Result<SeriesSet<'a>, SeriesError> {
    let days = list_distinct_dates(values, DAYS, format.max_precision);
    let mapping = match options.sequence.and_then(Sequence::cadence) {
        Some(cadence) => PeriodMapping::from_declared(cadence, &days, format),
        None => {
            let hours = list_distinct_dates(values, HOURS, DatePrecision::Hour);
            PeriodMapping::infer(&days, &hours, table.date_evidence.has_minutes, format)
                .ok_or(SeriesError::NoCadence)?
        }
    };
    let (template, precision) = match mapping.calendar.cadence {
        Cadence::Hourly => (HOURS, DatePrecision::Hour),
        _ => (DAYS, format.max_precision),
    };
    let find_periods = |values: &SeriesValues| {
        collect_intervals(values.iter().filter_map(|value| mapping.get_period(to_date(value, template, precision))))
    };
    let groups = values.iter().filter(|values| values.id.template == template);
    let groups: Vec<_> = groups.map(|values| (table.get_group(values.id.group), find_periods(values))).collect();
    let Some(observed) = get_hull(groups.iter().map(|(_, present)| present)) else { return Ok(SeriesSet::default()) };

    let axis = Arc::new(PeriodAxis::Calendar(mapping.calendar));
    let mut requirement = axis.get_requirement(observed, options.range, options.skips);
    if let Some(fit) = &mapping.inferred {
        requirement.apply_schedule(fit.calendar, &fit.schedule);
    }
    if groups.len().saturating_mul(requirement.periods.intervals().len()) > MAX_ENTRIES {
        return Err(SeriesError::TooManyRuns);
    }
    Ok(SeriesSet {
        series: groups.iter().map(|(group, present)| ColumnSeries::new(*group, &axis, &requirement, present)).collect(),
        duplicates: Vec::new(),
        unconfirmed: requirement.unconfirmed,
        is_weekend_ambiguous: mapping.inferred.is_some_and(|fit| fit.is_weekend_ambiguous),
    })
}

/// Assigns dates to the periods of a calendar.
struct PeriodMapping {
    calendar: PeriodCalendar,
    /// `None` if the caller declared the cadence.
    inferred: Option<CadenceFit>,
}

impl PeriodMapping {
    fn from_declared(cadence: Cadence, days: &[NamedPeriod], format: DateFormat) -> Self {
        let mut calendar = PeriodCalendar {
            fiscal_year_start: get_fiscal_year_start(cadence, format),
            ..PeriodCalendar::new(cadence)
        };
        // Rows that are due on one weekday decide which weeks a range includes, and where fortnights start.
        if matches!(cadence, Cadence::Weekly | Cadence::Fortnightly)
            && let Some(fit) = infer_cadence(days, Some(cadence), None)
            && (cadence == Cadence::Fortnightly || has_one_date_per_period(&fit, days))
        {
            calendar = fit.calendar;
        }
        Self { calendar, inferred: None }
    }

    fn infer(days: &[NamedPeriod], hours: &[NamedPeriod], has_minutes: bool, format: DateFormat) -> Option<Self> {
        let hour_span = hours.first().zip(hours.last()).map_or(0, |(first, last)| last.start.abs_diff(first.start) + 1);
        let fills_its_days = MIN_HOURLY_DENSITY.is_reached_by(hours.len(), hour_span.min(24 * days.len() as u64));
        let has_many_hours = hours.len() >= MIN_HOURS_PER_DAY * days.len();
        let may_be_hourly = has_many_hours && (!has_minutes || fills_its_days);
        let hourly_fit = may_be_hourly.then(|| infer_cadence(hours, None, None)).flatten();
        let mut fit = match hourly_fit.filter(|fit| fit.calendar.cadence == Cadence::Hourly) {
            Some(fit) => fit,
            None => infer_cadence(days, None, format.fiscal_year_start)?,
        };
        if fit.calendar.cadence >= Cadence::Weekly && !has_one_date_per_period(&fit, days) {
            return None;
        }
        fit.calendar.fiscal_year_start = get_fiscal_year_start(fit.calendar.cadence, format);
        Some(Self { calendar: fit.calendar, inferred: Some(fit) })
    }

    /// Returns `None` for a weekend in a business-daily series: it does not stand in for the Monday.
    fn get_period(&self, date: NamedPeriod) -> Option<i64> {
        if let Some(fit) = &self.inferred {
            return fit.get_period(date);
        }
        let is_weekend = self.calendar.cadence == Cadence::BusinessDaily && get_weekday(date.start.div_euclid(24)) >= 5;
        (!is_weekend).then(|| self.calendar.get_index(date.start))
    }
}

fn get_fiscal_year_start(cadence: Cadence, format: DateFormat) -> Option<i64> {
    format.fiscal_year_start.filter(|_| cadence > Cadence::Monthly)
}

fn has_one_date_per_period(fit: &CadenceFit, days: &[NamedPeriod]) -> bool {
    let periods = collect_intervals(days.iter().filter_map(|&day| fit.get_period(day)));
    MIN_PERIODS_PER_DATE.is_reached_by(periods.count() as usize, days.len() as u64)
}

/// The days or hours of all groups, in order.
fn list_distinct_dates(values: &[SeriesValues], template: u32, precision: DatePrecision) -> Vec<NamedPeriod> {
    let groups = values.iter().filter(|values| values.id.template == template);
    let union: IntervalSet = groups.flat_map(|values| collect_intervals(values.iter()).intervals().to_vec()).collect();
    union.iter_from_offset(0).map(|value| to_date(value, template, precision)).collect()
}

fn to_date(value: i64, template: u32, precision: DatePrecision) -> NamedPeriod {
    NamedPeriod::new(if template == DAYS { value * 24 } else { value }, precision)
}
