//! A date as a name or a cell writes it.

use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, date_to_hour, iso_week_to_hour};
use crate::interval::Interval;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedPeriod {
    /// The first hour.
    pub start: i64,
    /// Seconds after that hour.
    pub seconds: u16,
    pub precision: DatePrecision,
    pub is_fiscal: bool,
    /// For a name with a start and an end: the days from one to the other, inclusive, and negative if
    /// this is the end. Otherwise 0.
    pub range_days: i16,
}

impl NamedPeriod {
    pub const fn new(start: i64, precision: DatePrecision) -> Self {
        Self { start, seconds: 0, precision, is_fiscal: false, range_days: 0 }
    }

    /// The year that ends in `year`. It is fiscal if it has a starting month.
    pub(super) fn from_year(year: i64, fiscal_year_start: Option<i64>) -> Option<Self> {
        let first_month = fiscal_year_start.unwrap_or(1);
        let start = date_to_hour(year - i64::from(first_month > 1), first_month, 1)?;
        Some(Self { is_fiscal: fiscal_year_start.is_some(), ..Self::new(start, DatePrecision::Year) })
    }

    pub(super) fn from_month(year: i64, month: i64) -> Option<Self> {
        Some(Self::new(date_to_hour(year, month, 1)?, DatePrecision::Month))
    }

    pub(super) fn from_week(year: i64, week: i64) -> Option<Self> {
        Some(Self::new(iso_week_to_hour(year, week)?, DatePrecision::Week))
    }

    pub(super) fn from_day(year: i64, month: i64, day: i64) -> Option<Self> {
        Some(Self::new(date_to_hour(year, month, day)?, DatePrecision::Day))
    }

    pub(super) fn from_day_of_year(year: i64, day: i64) -> Option<Self> {
        let year_hours = date_to_hour(year, 1, 1)?..date_to_hour(year + 1, 1, 1)?;
        let start = year_hours.start + (day - 1) * 24;
        year_hours.contains(&start).then_some(Self::new(start, DatePrecision::Day))
    }

    /// Adds a time of day to a day. `time` is `HH`, `HHMM` or `HHMMSS`; hour 24 is the end of the day.
    pub(super) fn with_time(self, time: i64, digits: u8) -> Option<Self> {
        let time = time * 10_i64.pow(6_u32.checked_sub(digits.into())?);
        let (hour, minute, second) = (time / 10_000, time / 100 % 100, time % 100);
        if time > 240_000 || minute >= 60 || second >= 60 {
            return None;
        }
        Some(Self {
            start: self.start + hour,
            seconds: (minute * 60 + second) as u16,
            precision: DatePrecision::Hour,
            ..self
        })
    }

    /// Returns the hours of the period. A fiscal period can start in any month.
    pub fn get_hours(self) -> Interval {
        let (unit, length) = self.get_unit();
        Interval::new(self.start, unit.get_hours(unit.get_index(self.start) + length - 1).last)
    }

    /// Returns the hours from the start to the end, for a name that has both.
    pub fn get_range_hours(self) -> Option<Interval> {
        let hour_count = i64::from(self.range_days) * 24;
        match hour_count {
            0 => None,
            1.. => Some(Interval::new(self.start, self.start + hour_count - 1)),
            ..0 => Some(Interval::new(self.get_hours().last + hour_count + 1, self.get_hours().last)),
        }
    }

    /// Formats the period as a key at its own precision.
    pub fn format_key(self) -> String {
        let calendar = PeriodCalendar::new(self.precision.cadence());
        calendar.format_key(calendar.get_index(self.start))
    }

    /// Returns the period that is `count` units of its precision later.
    pub(super) fn add_periods(self, count: i64) -> Self {
        let (unit, length) = self.get_unit();
        Self { start: unit.get_hours(unit.get_index(self.start) + count * length).first, ..self }
    }

    /// Returns a calendar, and the length of the period in its units.
    fn get_unit(self) -> (PeriodCalendar, i64) {
        match self.precision.cadence().month_count() {
            Some(month_count) => (PeriodCalendar::new(Cadence::Monthly), month_count),
            None => (PeriodCalendar::new(self.precision.cadence()), 1),
        }
    }
}
