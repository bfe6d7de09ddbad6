//! Periods that are not expected: holidays, a closed month, a void invoice, an hour of the day.

use super::{PeriodAxis, PeriodRange, RangeError, RangeKind, RangeParser, split_range};
use crate::calendar::{Cadence, Cycle, PeriodCalendar, Recurrence};
use crate::filename::{parse_month_name, parse_weekday_name};
use crate::interval::Interval;

#[derive(Clone, Debug, PartialEq)]
pub enum Skip {
    Range(PeriodRange),
    Recurring(Recurrence),
}

impl RangeParser {
    /// Parses a period, a range, or a recurring time such as `Sunday`, `August` or `22:00..05:00`.
    ///
    /// # Errors
    /// As for [`Self::parse_range`].
    pub fn parse_skip(&self, text: &str) -> Result<Skip, RangeError> {
        if let Some(recurrence) = parse_recurrence(&text.trim().to_lowercase()) {
            return Ok(Skip::Recurring(recurrence));
        }
        match self.parse_range(text) {
            Err(RangeError::Invalid) => self.parse_single(text).map(Skip::Range),
            result => result.map(Skip::Range),
        }
    }
}

impl Skip {
    /// Whether it has to be expanded over the whole span of a calendar axis.
    pub fn is_recurring(&self) -> bool {
        match self {
            Self::Range(range) => range.is_numeric() && convert_to_hours(range).is_some(),
            Self::Recurring(_) => true,
        }
    }

    pub fn is_fiscal(&self) -> bool {
        matches!(self, Self::Range(range) if range.is_fiscal())
    }

    /// Returns the skipped periods for at least all of `span`, or `None` if it cannot apply to `axis`.
    pub(super) fn get_periods(&self, axis: &PeriodAxis, span: Interval) -> Option<Vec<Interval>> {
        match (self, axis.calendar()) {
            (Self::Recurring(recurrence), Some(calendar)) => get_recurring_periods(*recurrence, calendar, span),
            (Self::Recurring(_), None) => None,
            (Self::Range(range), Some(calendar)) if range.is_numeric() => {
                get_recurring_periods(convert_to_hours(range)?, calendar, span)
            }
            (Self::Range(range), Some(calendar)) => Some(vec![get_whole_periods(range, calendar, span)?]),
            (Self::Range(range), None) => Some(vec![axis.resolve_range(range, Some(span))?]),
        }
    }
}

fn get_recurring_periods(recurrence: Recurrence, calendar: PeriodCalendar, span: Interval) -> Option<Vec<Interval>> {
    recurrence.applies_to(calendar.cadence).then(|| recurrence.get_periods(calendar, span).collect())
}

/// Only whole periods are skipped, so a holiday never removes the month that contains it.
fn get_whole_periods(range: &PeriodRange, calendar: PeriodCalendar, span: Interval) -> Option<Interval> {
    let Some(hours) = range.get_fixed_bounds().filter(|_| !calendar.cadence.has_due_day()) else {
        return range.resolve(calendar, Some(span));
    };
    let periods = calendar.get_whole_periods_in(hours);
    // A list of holidays may contain weekend days, which contain no business day.
    (periods.count() > 0 || calendar.cadence == Cadence::BusinessDaily).then_some(periods)
}

/// Reads plain numbers from 0 to 23, such as `3` or `0..5`, as hours of the day.
fn convert_to_hours(range: &PeriodRange) -> Option<Recurrence> {
    let has_no_prefix = matches!(&range.kind, RangeKind::Numbers { prefix, .. } if prefix.is_empty());
    let hours = range.get_fixed_bounds().filter(|hours| has_no_prefix && hours.last < 24)?;
    Some(Recurrence::new(Cycle::HourOfDay, hours.first..=hours.last))
}

/// `text` is in lower case. A range may wrap around, as `friday..monday` does.
fn parse_recurrence(text: &str) -> Option<Recurrence> {
    if matches!(text, "weekend" | "weekends") {
        return Some(Recurrence::WEEKEND);
    }
    let (first, last) = split_range(text).or_else(|| text.split_once('-')).unwrap_or((text, text));
    let (cycle, first) = parse_position(first.trim())?;
    let (_, last) = parse_position(last.trim()).filter(|(last_cycle, _)| *last_cycle == cycle)?;
    Some(Recurrence::new(cycle, first..=first + (last - first).rem_euclid(cycle.length())))
}

fn parse_position(text: &str) -> Option<(Cycle, i64)> {
    let singular = text.strip_suffix('s').unwrap_or(text);
    if let Some(weekday) = parse_weekday_name(text).or_else(|| parse_weekday_name(singular)) {
        return Some((Cycle::DayOfWeek, weekday));
    }
    if let Some(month) = parse_month_name(text) {
        return Some((Cycle::MonthOfYear, i64::from(month) - 1));
    }
    Some((Cycle::HourOfDay, parse_hour(text)?))
}

/// Parses `03:00`, `3am`, `03h`, `hour 3` and `hour=03`.
fn parse_hour(text: &str) -> Option<i64> {
    for (suffix, offset) in [("am", 0), ("pm", 12)] {
        if let Some(digits) = text.strip_suffix(suffix) {
            let hour: i64 = digits.trim_end().parse().ok()?;
            return (1..=12).contains(&hour).then_some(hour % 12 + offset);
        }
    }
    let digits = text.strip_suffix(":00").or_else(|| text.strip_suffix('h')).or_else(|| text.strip_prefix("hour"))?;
    digits.trim_start_matches([' ', '=']).parse().ok().filter(|hour| (0..24).contains(hour))
}
