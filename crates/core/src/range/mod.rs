//! The periods that a caller requires or skips.

mod axis;
mod parser;
mod relative;
mod skip;

use jiff::ToSpan;

pub use axis::{NumberFormat, PeriodAxis, Requirement};
pub use parser::{RangeError, RangeParser};
pub use skip::Skip;

use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, get_first_hour, hour_to_date};
use crate::filename::NamedPeriod;
use crate::interval::Interval;

/// A range of dates or numbers.
///
/// ```
/// use assurance_core::calendar::{Cadence, PeriodCalendar, date_to_hour};
/// use assurance_core::range::RangeParser;
///
/// let parser = RangeParser { now: date_to_hour(2025, 3, 15).unwrap(), ..RangeParser::default() };
/// let months = PeriodCalendar::new(Cadence::Monthly);
/// let span = parser.parse_range("last 6 months").unwrap().resolve(months, None).unwrap();
/// assert_eq!([months.format_key(span.first), months.format_key(span.last)], ["2024-09", "2025-02"]);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct PeriodRange {
    pub start: RangeStart,
    pub end: RangeEnd,
    pub kind: RangeKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum RangeKind {
    /// The bounds are hours.
    Dates { is_fiscal: bool },
    /// The bounds are numbers, written after `prefix` with at least `width` digits.
    Numbers { prefix: String, width: usize },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RangeStart {
    At(i64),
    /// The first observed period.
    Open,
    /// This many periods before the end.
    Back(i64, Cadence),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RangeEnd {
    At(i64),
    /// The last observed period.
    Open,
    /// The last period that had finished by this hour.
    FinishedBy(i64),
}

/// Splits `a..b` or `a...b` into its trimmed bounds, either of which may be empty.
///
/// ```
/// use assurance_core::range::split_range;
///
/// assert_eq!(split_range("INV-1 .. INV-9"), Some(("INV-1", "INV-9")));
/// assert_eq!(split_range("2024-03.."), Some(("2024-03", "")));
/// ```
pub fn split_range(text: &str) -> Option<(&str, &str)> {
    let (first, last) = text.split_once("...").or_else(|| text.split_once(".."))?;
    Some((first.trim(), last.trim()))
}

impl PeriodRange {
    pub fn is_numeric(&self) -> bool {
        matches!(self.kind, RangeKind::Numbers { .. })
    }

    pub fn is_fiscal(&self) -> bool {
        self.kind == RangeKind::Dates { is_fiscal: true }
    }

    /// Returns the hours or numbers of a range with two explicit bounds.
    pub fn get_fixed_bounds(&self) -> Option<Interval> {
        match (self.start, self.end) {
            (RangeStart::At(first), RangeEnd::At(last)) => Some(Interval::new(first, last)),
            _ => None,
        }
    }

    /// Returns the hours of a date range. An open bound is unlimited.
    pub fn get_hours(&self) -> Option<Interval> {
        if self.is_numeric() {
            return None;
        }
        self.resolve(PeriodCalendar::new(Cadence::Hourly), Some(Interval::new(i64::MIN, i64::MAX)))
    }

    /// Returns whether the start is open, and whether the end is.
    pub fn get_open_ends(&self) -> (bool, bool) {
        (self.start == RangeStart::Open, self.end == RangeEnd::Open)
    }

    /// Returns the calendar year that contains the whole range, if there is one.
    pub fn get_enclosing_year(&self) -> Option<NamedPeriod> {
        let hours = self.get_fixed_bounds().filter(|_| !self.is_numeric())?;
        let years = PeriodCalendar::new(Cadence::Yearly);
        let year = years.get_hours(years.get_index(hours.first));
        year.contains(hours.last).then_some(NamedPeriod::new(year.first, DatePrecision::Year))
    }

    /// Returns the periods of a date range, possibly none. An open bound is taken from `observed`,
    /// and gives `None` without it.
    pub fn resolve(&self, calendar: PeriodCalendar, observed: Option<Interval>) -> Option<Interval> {
        let last = match self.end {
            RangeEnd::At(hour) => calendar.get_periods_in(Interval::from_point(hour)).last,
            RangeEnd::Open => observed?.last,
            RangeEnd::FinishedBy(now) => calendar.get_last_finished(now),
        };
        let first = match (self.start, self.end) {
            (RangeStart::At(hour), _) => calendar.get_periods_in(Interval::from_point(hour)).first,
            (RangeStart::Back(count, unit), RangeEnd::FinishedBy(now)) => {
                // Six months of quarters are two whole quarters, wherever today falls in the third.
                let end = if unit >= calendar.cadence { calendar.get_hours(last).last + 1 } else { now };
                calendar.get_periods_in(Interval::from_point(subtract_periods(end, count, unit))).first
            }
            _ => observed?.first.min(last),
        };
        // A series that ended before an open range starts is still missing the range's first period.
        Some(Interval::new(first, if self.end == RangeEnd::Open { last.max(first) } else { last }))
    }

    /// Returns the numbers of a numeric range. An open bound is taken from `observed`.
    fn resolve_numbers(&self, observed: Option<Interval>) -> Option<Interval> {
        match (self.start, self.end) {
            (RangeStart::At(first), RangeEnd::At(last)) => Some(Interval::new(first, last)),
            (RangeStart::At(first), _) => Some(Interval::new(first, observed?.last.max(first))),
            (_, RangeEnd::At(last)) => Some(Interval::new(observed?.first.min(last), last)),
            _ => observed,
        }
    }
}

/// Returns the hour that is `count` periods of `unit` before `hour`.
fn subtract_periods(hour: i64, count: i64, unit: Cadence) -> i64 {
    let calendar = PeriodCalendar::new(unit);
    match unit.month_count() {
        Some(month_count) => {
            get_first_hour(hour_to_date(hour).saturating_sub((count * month_count).months())) + hour.rem_euclid(24)
        }
        None if unit == Cadence::BusinessDaily => calendar.get_hours(calendar.get_index(hour) - count).first,
        None => hour - count * calendar.get_hours(0).count() as i64,
    }
}

/// Removes letter case and separators from the text before a number.
pub(crate) fn normalize_prefix(prefix: &str) -> String {
    prefix.chars().filter(|character| character.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
