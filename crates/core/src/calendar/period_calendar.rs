//! Conversions between hours, period indexes and period keys.

use pure_rust_locales::en_US::LC_TIME::MON;

use super::{Cadence, EPOCH_WEEKDAY, date_to_hour, get_weekday, hour_to_date};
use crate::interval::Interval;

/// Numbers the periods of one cadence consecutively.
///
/// ```
/// use assurance_core::calendar::{Cadence, PeriodCalendar, date_to_hour};
///
/// let weeks = PeriodCalendar::new(Cadence::Weekly);
/// let new_year = weeks.get_index(date_to_hour(2021, 1, 1).unwrap());
/// assert_eq!([weeks.format_key(new_year), weeks.format_key(new_year + 1)], ["2020-W53", "2021-W01"]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PeriodCalendar {
    pub cadence: Cadence,
    /// For weeks and fortnights: any day since 1970 on which a file is due.
    pub due_day: i64,
    /// For fiscal quarters, half-years and years: the month in which the year starts.
    pub fiscal_year_start: Option<i64>,
}

impl PeriodCalendar {
    /// A week is due on its Thursday, the day that determines its year in ISO 8601.
    pub const fn new(cadence: Cadence) -> Self {
        Self { cadence, due_day: 0, fiscal_year_start: None }
    }

    /// Returns the period that contains `hour`. A weekend maps to the next business day, and a day
    /// to the fortnight with the nearest due day.
    pub fn get_index(self, hour: i64) -> i64 {
        let day = hour.div_euclid(24);
        let week = (day + EPOCH_WEEKDAY).div_euclid(7);
        match self.cadence {
            Cadence::Hourly => hour,
            Cadence::Daily => day,
            Cadence::BusinessDaily => week * 5 + get_weekday(day).min(5),
            Cadence::Weekly => week,
            Cadence::Fortnightly => (day - self.due_day + 6).div_euclid(14),
            Cadence::Monthly => self.get_month_index(hour),
            Cadence::Quarterly => self.get_month_index(hour).div_euclid(3),
            Cadence::HalfYearly => self.get_month_index(hour).div_euclid(6),
            Cadence::Yearly => self.get_month_index(hour).div_euclid(12),
        }
    }

    /// Returns the hours of period `index`.
    pub fn get_hours(self, index: i64) -> Interval {
        match self.cadence {
            Cadence::Hourly => Interval::from_point(index),
            Cadence::Daily => get_hours_of_days(index, 1),
            Cadence::BusinessDaily => {
                get_hours_of_days(index.div_euclid(5) * 7 + index.rem_euclid(5) - EPOCH_WEEKDAY, 1)
            }
            Cadence::Weekly => get_hours_of_days(index * 7 - EPOCH_WEEKDAY, 7),
            Cadence::Fortnightly => get_hours_of_days(index * 14 + self.due_day, 14),
            Cadence::Monthly => self.get_hours_of_months(index, 1),
            Cadence::Quarterly => self.get_hours_of_months(index * 3, 3),
            Cadence::HalfYearly => self.get_hours_of_months(index * 6, 6),
            Cadence::Yearly => self.get_hours_of_months(index * 12, 12),
        }
    }

    /// Returns the periods that `hours` requires: the weeks and fortnights whose due day is inside
    /// it, or the other periods that overlap it.
    pub fn get_periods_in(self, hours: Interval) -> Interval {
        let (first, last) = (self.get_index(hours.first), self.get_index(hours.last));
        let is_first_due_before = self.cadence.has_due_day() && self.get_due_hour(first) + 23 < hours.first;
        let is_last_due_after = self.get_due_hour(last) > hours.last;
        Interval::new(first + i64::from(is_first_due_before), last - i64::from(is_last_due_after))
    }

    /// Returns the periods that lie entirely inside `hours`.
    pub fn get_whole_periods_in(self, hours: Interval) -> Interval {
        let (first, last) = (self.get_index(hours.first), self.get_index(hours.last));
        Interval::new(
            first + i64::from(self.get_hours(first).first < hours.first),
            last - i64::from(self.get_hours(last).last > hours.last),
        )
    }

    /// Returns the last period that ended before `hour`.
    pub fn get_last_finished(self, hour: i64) -> i64 {
        let previous = self.get_index(hour) - 1;
        previous - i64::from(self.get_hours(previous).last >= hour)
    }

    /// Formats a period as a key that `period_range` and `skip` accept.
    pub fn format_key(self, index: i64) -> String {
        let date = hour_to_date(self.get_hours(index).first);
        match self.cadence {
            Cadence::Hourly => format!("{date}T{:02}", index.rem_euclid(24)),
            Cadence::Daily | Cadence::BusinessDaily | Cadence::Fortnightly => date.to_string(),
            Cadence::Weekly => format!("{:04}-W{:02}", date.iso_week_date().year(), date.iso_week_date().week()),
            Cadence::Monthly => format!("{:04}-{:02}", index / 12, index % 12 + 1),
            Cadence::Quarterly => format!("{:04}-Q{}", index / 4, index % 4 + 1),
            Cadence::HalfYearly => format!("{:04}-H{}", index / 2, index % 2 + 1),
            Cadence::Yearly => index.to_string(),
        }
    }

    /// Formats a period for display.
    pub fn format_label(self, index: i64) -> String {
        let date = hour_to_date(self.get_hours(index).first);
        let fiscal_prefix = if self.fiscal_year_start.is_some() { "FY" } else { "" };
        match self.cadence {
            Cadence::Hourly => format!("{date} {:02}:00", index.rem_euclid(24)),
            Cadence::Daily | Cadence::BusinessDaily | Cadence::Fortnightly => date.to_string(),
            Cadence::Weekly => format!("Week {}, {}", date.iso_week_date().week(), date.iso_week_date().year()),
            Cadence::Monthly => format!("{} {}", MON[index.rem_euclid(12) as usize], index / 12),
            Cadence::Quarterly => format!("Q{} {fiscal_prefix}{}", index % 4 + 1, index / 4),
            Cadence::HalfYearly => format!("H{} {fiscal_prefix}{}", index % 2 + 1, index / 2),
            Cadence::Yearly => format!("{fiscal_prefix}{index}"),
        }
    }

    fn get_due_hour(self, index: i64) -> i64 {
        let offset_days = if self.cadence == Cadence::Weekly { get_weekday(self.due_day) } else { 0 };
        self.get_hours(index).first + 24 * offset_days
    }

    fn get_month_index(self, hour: i64) -> i64 {
        let date = hour_to_date(hour);
        i64::from(date.year()) * 12 + i64::from(date.month()) - 1 + self.get_fiscal_month_offset()
    }

    fn get_hours_of_months(self, first_month_index: i64, month_count: i64) -> Interval {
        let first = first_month_index - self.get_fiscal_month_offset();
        Interval::new(get_month_start(first), get_month_start(first + month_count) - 1)
    }

    /// A fiscal year is named after the year in which it ends, so it starts this many months earlier.
    fn get_fiscal_month_offset(self) -> i64 {
        match self.fiscal_year_start {
            Some(month) if self.cadence > Cadence::Monthly => (13 - month) % 12,
            _ => 0,
        }
    }
}

fn get_hours_of_days(first_day: i64, day_count: i64) -> Interval {
    Interval::new(first_day * 24, (first_day + day_count) * 24 - 1)
}

fn get_month_start(month_index: i64) -> i64 {
    date_to_hour(month_index.div_euclid(12), month_index.rem_euclid(12) + 1, 1).unwrap_or_default()
}
