//! The ways to write a date that includes its year.

use super::fields::{Field, expand_short_year};
use super::words::Unit;
use super::{Confidence, DateCandidate, DateOptions, DateOrder, NamedPeriod, TokenSet};
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, hour_to_date};

pub(super) struct DateCollector<'a> {
    pub dates: &'a mut Vec<DateCandidate>,
    pub options: &'a DateOptions,
}

impl DateCollector<'_> {
    /// Adds the dates that start at `fields[0]`, trying longer forms first. Returns the number of fields consumed.
    pub fn add_leading_date(&mut self, fields: &[Field]) -> usize {
        let start = self.dates.len();
        let max_length = fields.iter().take(3).take_while(|field| !field.is_word()).count();
        for length in (1..=max_length).rev() {
            let (form, rest) = fields.split_at(length);
            if is_year_bound_to_next(form, rest) {
                continue;
            }
            match *form {
                [first, second, third] => self.add_three_fields([first, second, third]),
                [first, second] => self.add_two_fields([first, second]),
                _ => self.add_one_field(form[0], rest),
            }
            if self.dates[start..].iter().any(DateCandidate::is_plausible) {
                return length - usize::from(shares_year_with_next(form, rest));
            }
        }
        1
    }

    fn add_one_field(&mut self, field: Field, rest: &[Field]) {
        // `2023.1` is a release number.
        if !matches!(rest.first(), Some(Field { separator: b'.', digits: 1, .. })) {
            self.add(self.parse_year(field), &[field], Confidence::Medium);
        }
        self.add_compact_dates(field);
    }

    fn add_three_fields(&mut self, fields @ [first, second, third]: [Field; 3]) {
        let (first_small, second_small) = (first.get_unlabelled(1..=2), second.get_unlabelled(1..=2));
        if let (Some(year), Some(month), Some(day)) =
            (first.get_year(), second.get_as_unit(Unit::Month), third.get_as_unit(Unit::Day))
        {
            self.add_year_first_day(NamedPeriod::from_day(year, month, day), fields);
        } else if let Some(day) = first_small.filter(|_| second.is_month_name()) {
            self.add(
                third.get_year().and_then(|year| NamedPeriod::from_day(year, second.value, day)),
                &fields,
                Confidence::High,
            );
            if let Some(last) = third.get_unlabelled(2..=2) {
                let orders: &[_] =
                    if first.digits == 2 { &[DateOrder::Dmy, DateOrder::Ymd] } else { &[DateOrder::Dmy] };
                self.add_short_year_dates([day, second.value, last], &fields, orders);
            }
        } else if let Some(day) = second_small.filter(|_| first.is_month_name()) {
            let year = third.get_year().or(third.get_short_year());
            self.add(year.and_then(|year| NamedPeriod::from_day(year, first.value, day)), &fields, Confidence::High);
        } else if first_small.is_some() && second_small.is_some() {
            self.add_numeric_day(fields);
        }
    }

    fn add_year_first_day(&mut self, date: Option<NamedPeriod>, fields @ [year, month, day]: [Field; 3]) {
        // `2023.1.2` is a version. Dates with dots pad their numbers or put the year last.
        let is_version = month.separator == b'.' && day.separator == b'.' && (month.digits == 1 || day.digits == 1);
        let is_uniform = month.separator == day.separator || day.unit.is_some();
        let confidence = match (is_version, is_uniform) {
            (true, _) => Confidence::Low,
            (false, true) => Confidence::High,
            (false, false) => Confidence::Medium,
        };
        self.add(date, &fields, confidence);
        if !is_uniform {
            // `2024-03_1` is as likely a month and the number of a part or a branch.
            self.add_two_fields([year, month]);
        }
    }

    /// The first two fields are unlabelled numbers of one or two digits.
    fn add_numeric_day(&mut self, fields @ [first, second, third]: [Field; 3]) {
        if let Some(year) = third.get_year() {
            self.add_both_orders(year, [first.value, second.value], &fields);
            if get_binding_strength(second.separator) < get_binding_strength(third.separator) {
                self.add_two_fields([second, third]);
            }
            return;
        }
        if third.get_unlabelled(2..=2).is_none() || second.separator != third.separator {
            return;
        }
        let (start, is_padded) = (self.dates.len(), first.digits == 2 && second.digits == 2);
        let orders: &[_] = if is_padded { &DateOrder::ALL } else { &[DateOrder::Dmy, DateOrder::Mdy] };
        self.add_short_year_dates(fields.map(|field| field.value), &fields, orders);
        if !is_padded && matches!(second.separator, b'.' | b'_') {
            // `1.2.24` is as often a version.
            self.lower_confidence(start, Cadence::Monthly);
        }
    }

    fn add_two_fields(&mut self, fields @ [first, second]: [Field; 2]) {
        match (self.parse_year(first), self.parse_year(second)) {
            (Some(year), _) if second.unit.is_none() => {
                let is_fiscal = first.unit == Some(Unit::FiscalYear);
                let season =
                    first.get_year().and_then(|year| self.parse_season(year, second.get_unlabelled(2..=4)?, is_fiscal));
                self.add(season, &fields, Confidence::Medium);
                self.add_year_and_number(year, second, first.tokens);
            }
            (Some(year), _) => self.add(self.get_subperiod(year, second), &fields, Confidence::High),
            (_, Some(year)) if first.unit.is_some() => {
                self.add(self.get_subperiod(year, first), &fields, Confidence::High)
            }
            (_, Some(year)) if first.digits <= 2 => {
                // In `store3_2024`, the number identifies the store.
                if first.separator == 0 {
                    self.add(Some(year), &[second], Confidence::Medium);
                }
                if first.separator != 0 || first.digits == 2 {
                    self.add_year_and_number(year, first, second.tokens);
                }
            }
            _ => self.add_short_year_periods(fields),
        }
    }

    /// `23-24`, `Mar24`, `3Q23`, `24-03`.
    fn add_short_year_periods(&mut self, fields @ [first, second]: [Field; 2]) {
        let is_dotted = second.separator == b'.';
        if let (Some(year), Some(next), false) = (first.get_short_year(), second.get_unlabelled(2..=2), is_dotted) {
            self.add_with_short_year(self.parse_season(year, next, false), &fields, Confidence::Low, None);
        }
        for (year, other, order) in [(first, second, DateOrder::Ymd), (second, first, DateOrder::Mdy)] {
            let Some(year) = year.get_short_year().and_then(|year| NamedPeriod::from_year(year, None)) else {
                continue;
            };
            if other.unit.is_some() && !other.has_ambiguous_label {
                self.add_with_short_year(self.get_subperiod(year, other), &fields, Confidence::Medium, None);
            } else if other.unit.is_some() || (other.digits == 2 && !is_dotted) {
                let labelled = Field { unit: other.unit.or(Some(Unit::Month)), ..other };
                self.add_with_short_year(self.get_subperiod(year, labelled), &fields, Confidence::Low, Some(order));
            }
        }
    }

    /// Adds each period that an unlabelled number could be in `year`.
    pub fn add_year_and_number(&mut self, year: NamedPeriod, number: Field, year_tokens: TokenSet) {
        let fields = &[Field { tokens: number.tokens.union(year_tokens), ..number }];
        let calendar_year = i64::from(hour_to_date(year.start).year());
        let with_unit = |unit| Field { unit: Some(unit), ..number };
        match number.digits {
            1 => {
                // `2023.1` is a release more often than a month.
                let confidence = if number.separator == b'.' { Confidence::Low } else { Confidence::Medium };
                self.add(self.get_subperiod(year, with_unit(Unit::Month)), fields, confidence);
                self.add(self.get_subperiod(year, with_unit(Unit::Quarter)), fields, Confidence::Low);
                self.add(self.get_subperiod(year, with_unit(Unit::Half)), fields, Confidence::Low);
            }
            2 => self.add(self.get_subperiod(year, with_unit(Unit::Month)), fields, Confidence::Medium),
            3 => self.add(NamedPeriod::from_day_of_year(calendar_year, number.value), fields, Confidence::Low),
            4 => self.add(
                NamedPeriod::from_day(calendar_year, number.value / 100, number.value % 100),
                fields,
                Confidence::Low,
            ),
            _ => {}
        }
        if (1..=2).contains(&number.digits) {
            self.add_unlabelled_week(NamedPeriod::from_week(calendar_year, number.value), fields);
        }
    }

    pub fn add_unlabelled_week(&mut self, week: Option<NamedPeriod>, fields: &[Field]) {
        let start = self.dates.len();
        self.add(week, fields, Confidence::Low);
        self.lower_confidence(start, Cadence::Weekly);
    }

    /// Makes the dates from index `start` on count only in a dense series of at most `max_cadence`.
    pub fn lower_confidence(&mut self, start: usize, max_cadence: Cadence) {
        for date in &mut self.dates[start..] {
            (date.confidence, date.max_cadence) = (Confidence::Low, Some(max_cadence));
        }
    }

    /// Returns the half, quarter, month or week that `field` names in the twelve months of `year`.
    pub fn get_subperiod(&self, year: NamedPeriod, field: Field) -> Option<NamedPeriod> {
        let first_month = PeriodCalendar::new(Cadence::Monthly).get_index(year.start);
        let (precision, count_per_year, month_offset) = match field.unit? {
            Unit::Half => (DatePrecision::HalfYear, 2, (field.value - 1) * 6),
            Unit::Quarter => (DatePrecision::Quarter, 4, (field.value - 1) * 3),
            Unit::Month => (DatePrecision::Month, 12, (field.value - 1 - first_month).rem_euclid(12)),
            Unit::Week => return NamedPeriod::from_week(first_month / 12, field.value),
            Unit::Year | Unit::FiscalYear | Unit::Day | Unit::Hour => return None,
        };
        if !(1..=count_per_year).contains(&field.value) {
            return None;
        }
        let month = first_month + month_offset;
        Some(NamedPeriod {
            precision,
            is_fiscal: year.is_fiscal,
            ..NamedPeriod::from_month(month / 12, month % 12 + 1)?
        })
    }

    fn parse_year(&self, field: Field) -> Option<NamedPeriod> {
        NamedPeriod::from_year(field.get_year()?, self.get_fiscal_year_start(field.unit == Some(Unit::FiscalYear)))
    }

    fn get_fiscal_year_start(&self, is_fiscal: bool) -> Option<i64> {
        is_fiscal.then(|| self.options.fiscal_year_start.unwrap_or(1))
    }

    /// Parses `2019-20` or `2019-2020`. A season is named after its first year, and a fiscal year after its last.
    pub fn parse_season(&self, first: i64, second: i64, is_fiscal: bool) -> Option<NamedPeriod> {
        if second != first + 1 && second != (first + 1) % 100 {
            return None;
        }
        NamedPeriod::from_year(first + i64::from(is_fiscal), self.get_fiscal_year_start(is_fiscal))
    }

    pub fn add_both_orders(&mut self, year: i64, [first, second]: [i64; 2], fields: &[Field]) {
        for (month, day, order) in [(second, first, DateOrder::Dmy), (first, second, DateOrder::Mdy)] {
            let date = create_candidate(NamedPeriod::from_day(year, month, day), fields, Confidence::Medium);
            self.dates.extend(date.map(|date| DateCandidate { order: Some(order), ..date }));
        }
    }

    pub fn add_short_year_dates(&mut self, [first, second, third]: [i64; 3], fields: &[Field], orders: &[DateOrder]) {
        for &order in orders {
            let (year, month, day) = match order {
                DateOrder::Ymd => (first, second, third),
                DateOrder::Dmy => (third, second, first),
                DateOrder::Mdy => (third, first, second),
            };
            self.add_with_short_year(
                NamedPeriod::from_day(expand_short_year(year), month, day),
                fields,
                Confidence::Medium,
                Some(order),
            );
        }
    }

    pub fn add(&mut self, period: Option<NamedPeriod>, fields: &[Field], confidence: Confidence) {
        self.dates.extend(create_candidate(period, fields, confidence));
    }

    pub fn add_with_short_year(
        &mut self,
        period: Option<NamedPeriod>,
        fields: &[Field],
        confidence: Confidence,
        order: Option<DateOrder>,
    ) {
        let date = create_candidate(period, fields, confidence);
        self.dates.extend(date.map(|date| DateCandidate { order, has_short_year: true, ..date }));
    }
}

fn create_candidate(period: Option<NamedPeriod>, fields: &[Field], confidence: Confidence) -> Option<DateCandidate> {
    Some(DateCandidate::new(period?, fields.iter().map(|field| field.tokens).collect(), confidence))
}

/// In `1h-2023-01`, the year may also belong to the month after it.
fn shares_year_with_next(form: &[Field], rest: &[Field]) -> bool {
    let ([_, year], Some(next)) = (form, rest.first()) else { return false };
    year.get_year().is_some() && next.separator == year.separator && next.get_unlabelled(2..=2).is_some()
}

/// In `store_12_2024-03`, the year belongs to the month after it, not to the number before it.
fn is_year_bound_to_next(form: &[Field], rest: &[Field]) -> bool {
    let ([first, .., year], Some(next)) = (form, rest.first()) else { return false };
    let (left, right) = (get_binding_strength(year.separator), get_binding_strength(next.separator));
    let is_next_subperiod = match next.unit {
        Some(unit) => matches!(unit, Unit::Month | Unit::Quarter | Unit::Half | Unit::Week) && first.unit.is_none(),
        None => next.digits == 2 && (1..=12).contains(&next.value) && (first.unit.is_none() || right > left),
    };
    year.get_year().is_some() && is_next_subperiod && (right > left || (right == left && form.len() == 2))
}

/// How tightly a separator joins two fields.
fn get_binding_strength(separator: u8) -> u8 {
    match separator {
        0 => 4,
        b'-' | b'.' => 3,
        b'_' => 2,
        b' ' => 1,
        _ => 0,
    }
}
