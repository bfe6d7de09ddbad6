//! Calendar periods as integers.
//!
//! Time is counted in hours since 1970, without a time zone. A [`PeriodCalendar`] numbers the
//! periods of one cadence consecutively, so that all later arithmetic is on integer intervals.

mod cadence;
mod period_calendar;
mod recurrence;

use jiff::SignedDuration;
use jiff::civil::{Date, ISOWeekDate, Weekday, date};

pub use cadence::{Cadence, DatePrecision, Sequence};
pub use period_calendar::PeriodCalendar;
pub use recurrence::{Cycle, Recurrence};

const EPOCH: Date = date(1970, 1, 1);
/// 1970-01-01 was a Thursday.
const EPOCH_WEEKDAY: i64 = 3;

/// Returns the first hour of a date, or `None` if the date does not exist.
pub fn date_to_hour(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(get_first_hour(date))
}

/// Returns the first hour of an ISO week, or `None` if `year` has no such week.
pub fn iso_week_to_hour(year: i64, week: i64) -> Option<i64> {
    let monday = ISOWeekDate::new(year.try_into().ok()?, week.try_into().ok()?, Weekday::Monday).ok()?;
    Some(get_first_hour(monday.date()))
}

pub fn get_first_hour(date: Date) -> i64 {
    date.duration_since(EPOCH).as_hours()
}

pub fn hour_to_date(hour: i64) -> Date {
    EPOCH.saturating_add(SignedDuration::from_hours(hour.div_euclid(24) * 24))
}

/// Returns the weekday of a day since 1970. Monday is 0.
pub fn get_weekday(day: i64) -> i64 {
    (day + EPOCH_WEEKDAY).rem_euclid(7)
}

pub fn is_weekend(hour: i64) -> bool {
    get_weekday(hour.div_euclid(24)) >= 5
}
