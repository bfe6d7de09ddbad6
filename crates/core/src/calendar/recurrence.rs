//! Recurring times, such as every Sunday or 03:00 on every day.

use pure_rust_locales::en_US::LC_TIME::{DAY, MON};

use super::{Cadence, PeriodCalendar, get_weekday, hour_to_date};
use crate::interval::Interval;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cycle {
    HourOfDay,
    /// Monday is position 0.
    DayOfWeek,
    /// January is position 0.
    MonthOfYear,
}

/// A set of positions in a cycle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recurrence {
    pub cycle: Cycle,
    /// One bit for each position.
    mask: u32,
}

impl Cycle {
    pub fn length(self) -> i64 {
        match self {
            Self::HourOfDay => 24,
            Self::DayOfWeek => 7,
            Self::MonthOfYear => 12,
        }
    }

    /// The calendar whose periods are one position long.
    pub fn calendar(self) -> PeriodCalendar {
        PeriodCalendar::new(match self {
            Self::HourOfDay => Cadence::Hourly,
            Self::DayOfWeek => Cadence::Daily,
            Self::MonthOfYear => Cadence::Monthly,
        })
    }

    pub fn get_position(self, hour: i64) -> i64 {
        match self {
            Self::HourOfDay => hour.rem_euclid(24),
            Self::DayOfWeek => get_weekday(hour.div_euclid(24)),
            Self::MonthOfYear => i64::from(hour_to_date(hour).month()) - 1,
        }
    }

    /// Formats a position as a value that `skip` accepts.
    pub fn format_position(self, position: i64) -> String {
        match self {
            Self::HourOfDay => format!("{position:02}:00"),
            // The locale's week starts on Sunday.
            Self::DayOfWeek => DAY[(position as usize + 1) % 7].to_owned(),
            Self::MonthOfYear => MON[position as usize].to_owned(),
        }
    }
}

impl Recurrence {
    pub const WEEKEND: Self = Self { cycle: Cycle::DayOfWeek, mask: 0b110_0000 };

    /// Positions wrap around at the length of `cycle`.
    pub fn new(cycle: Cycle, positions: impl IntoIterator<Item = i64>) -> Self {
        let mask = positions.into_iter().fold(0, |mask, position| mask | 1 << position.rem_euclid(cycle.length()));
        Self { cycle, mask }
    }

    pub fn positions(self) -> impl Iterator<Item = i64> {
        (0..self.cycle.length()).filter(move |&position| self.has_position(position))
    }

    pub fn has_position(self, position: i64) -> bool {
        self.mask >> position & 1 == 1
    }

    pub fn contains(self, hour: i64) -> bool {
        self.has_position(self.cycle.get_position(hour))
    }

    /// Whether each period of `cadence` lies within one position.
    pub fn applies_to(self, cadence: Cadence) -> bool {
        match self.cycle {
            Cycle::HourOfDay => cadence == Cadence::Hourly,
            Cycle::DayOfWeek => cadence <= Cadence::BusinessDaily,
            Cycle::MonthOfYear => cadence <= Cadence::Monthly,
        }
    }

    /// Returns the periods of `calendar` at these positions, for at least all of `span`.
    pub fn get_periods(self, calendar: PeriodCalendar, span: Interval) -> impl Iterator<Item = Interval> {
        let units = self.cycle.calendar();
        let first = units.get_index(calendar.get_hours(span.first).first);
        let last = units.get_index(calendar.get_hours(span.last).last);
        (first..=last)
            .map(move |unit| units.get_hours(unit))
            .filter(move |hours| self.contains(hours.first))
            .map(move |hours| calendar.get_periods_in(hours))
    }
}
