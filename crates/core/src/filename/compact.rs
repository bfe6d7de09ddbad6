//! Dates and times that are written as one run of digits.

use super::fields::{Field, expand_short_year, validate_year};
use super::forms::DateCollector;
use super::{Confidence, DateOrder, NamedPeriod};
use crate::calendar::{Cadence, DatePrecision};

impl DateCollector<'_> {
    pub(super) fn add_compact_dates(&mut self, field: Field) {
        if field.unit.is_some() {
            return;
        }
        if matches!(field.digits, 10 | 13) && field.slice_digits(0, 1) == 1 {
            self.add_unix_time(field);
        }
        match field.digits {
            4 => self.add_four_digits(field),
            6 => self.add_six_digits(field),
            7 => {
                let date =
                    field.slice_year(0).and_then(|year| NamedPeriod::from_day_of_year(year, field.slice_digits(4, 3)));
                self.add(date, &[field], Confidence::Low);
            }
            8 => {
                self.add(field.parse_leading_day(), &[field], Confidence::Medium);
                if let Some(year) = field.slice_year(4) {
                    self.add_both_orders(year, [field.slice_digits(0, 2), field.slice_digits(2, 2)], &[field]);
                }
            }
            10 | 12 | 14 | 17 => {
                let time_digits = field.digits.min(14) - 8;
                let time = field
                    .parse_leading_day()
                    .and_then(|day| day.with_time(field.slice_digits(8, time_digits), time_digits));
                self.add(time, &[field], Confidence::Medium);
            }
            _ => {}
        }
    }

    fn add_unix_time(&mut self, field: Field) {
        let (seconds, start) = (field.slice_digits(0, 10), self.dates.len());
        let time =
            NamedPeriod { seconds: (seconds % 3600) as u16, ..NamedPeriod::new(seconds / 3600, DatePrecision::Hour) };
        self.add(Some(time), &[field], Confidence::Low);
        self.lower_confidence(start, Cadence::Weekly);
    }

    /// A season such as `2324`, or a month with a short year.
    fn add_four_digits(&mut self, field: Field) {
        let (first, second) = (field.slice_digits(0, 2), field.slice_digits(2, 2));
        self.add_with_short_year(
            self.parse_season(expand_short_year(first), second, false),
            &[field],
            Confidence::Low,
            None,
        );
        let start = self.dates.len();
        for (year, month, order) in [(first, second, DateOrder::Ymd), (second, first, DateOrder::Mdy)] {
            self.add_with_short_year(
                NamedPeriod::from_month(expand_short_year(year), month),
                &[field],
                Confidence::Low,
                Some(order),
            );
        }
        self.lower_confidence(start, Cadence::Quarterly);
    }

    /// A month, a week or a season with its year, or a day with a short year.
    fn add_six_digits(&mut self, field: Field) {
        let pairs @ [first, _, last] = [0, 2, 4].map(|offset| field.slice_digits(offset, 2));
        let (leading_year, fields) = (field.slice_year(0), &[field]);
        self.add(leading_year.and_then(|year| NamedPeriod::from_month(year, last)), fields, Confidence::Medium);
        self.add(field.slice_year(2).and_then(|year| NamedPeriod::from_month(year, first)), fields, Confidence::Medium);
        self.add_unlabelled_week(leading_year.and_then(|year| NamedPeriod::from_week(year, last)), fields);
        self.add(leading_year.and_then(|year| self.parse_season(year, last, false)), fields, Confidence::Medium);
        self.add_short_year_dates(pairs, fields, &DateOrder::ALL);
    }
}

impl Field {
    /// Returns `count` digits, starting `offset` digits from the left.
    fn slice_digits(self, offset: u8, count: u8) -> i64 {
        self.value / 10_i64.pow((self.digits - offset - count).into()) % 10_i64.pow(count.into())
    }

    fn slice_year(self, offset: u8) -> Option<i64> {
        validate_year(self.slice_digits(offset, 4))
    }

    /// Parses the first eight digits as `YYYYMMDD`.
    fn parse_leading_day(self) -> Option<NamedPeriod> {
        NamedPeriod::from_day(self.slice_year(0)?, self.slice_digits(4, 2), self.slice_digits(6, 2))
    }
}
