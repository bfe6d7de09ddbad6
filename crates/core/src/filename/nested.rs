//! Dates that take their year or month from elsewhere in the path: `March.csv` or `03.csv` under `2024`.

use super::dates::MAX_DATES;
use super::fields::Field;
use super::forms::DateCollector;
use super::words::{Unit, is_part_word};
use super::{Confidence, DateCandidate, NamedPeriod, ParsedFilename, TokenSet};
use crate::calendar::{Cadence, DatePrecision, hour_to_date};

impl ParsedFilename {
    /// Adds the dates that `segment` names inside `outer`. Unlabelled numbers count only with `accepts_numbers`.
    pub(super) fn add_nested_dates(
        &self,
        outer: DateCandidate,
        segment: &[Field],
        accepts_numbers: bool,
        collector: &mut DateCollector,
    ) {
        if !outer.is_plausible() || collector.dates.len() >= MAX_DATES {
            return;
        }
        let Some(year) = get_enclosing_year(outer.period) else { return };
        let start = collector.dates.len();
        for index in 0..segment.len() {
            collector.add_labelled_date(outer.period, year, segment, index);
        }
        if accepts_numbers && collector.dates.len() == start {
            self.add_nested_numbers(outer, year, segment, collector);
        }
        if collector.dates.len() == start {
            return;
        }
        let inner_dates = collector.dates.split_off(start);
        for inner in inner_dates.into_iter().filter(|inner| is_inside(inner.period, outer.period)) {
            let (tokens, order) = (inner.tokens.union(outer.tokens), inner.order.or(outer.order));
            collector.dates.push(DateCandidate { tokens, order, has_short_year: outer.has_short_year, ..inner });
            let next_field = segment.partition_point(|field| !inner.tokens.ends_before(field.tokens.first()));
            self.add_time(collector.dates.len() - 1, &segment[next_field..], collector);
        }
    }

    fn add_nested_numbers(
        &self,
        outer: DateCandidate,
        year: NamedPeriod,
        segment: &[Field],
        collector: &mut DateCollector,
    ) {
        let Some(index) = segment.iter().position(|field| field.get_unlabelled(1..=6).is_some()) else { return };
        let (number, is_alone) = (segment[index], segment.len() == 1);
        let is_part = index > 0 && is_part_word(self.get_text(segment[index - 1].tokens.first()));
        if is_part || (!is_alone && number.digits == 1) {
            return;
        }
        let start = collector.dates.len();
        let date = hour_to_date(outer.period.start);
        let pair = segment
            .get(index + 1)
            .and_then(|second| Some([number.get_unlabelled(2..=2)?, second.get_unlabelled(2..=2)?]));
        match (outer.period.precision, pair) {
            (DatePrecision::Day, _) => {
                let Some(time) = self.parse_time_after(outer, &segment[index..]) else { return };
                collector.add(Some(time.period), &segment[index..index + time.field_count], Confidence::Medium);
            }
            (_, Some(pair)) => collector.add_both_orders(date.year().into(), pair, &segment[index..index + 2]),
            (_, None) if number.digits == 4 => {
                collector.add_both_orders(date.year().into(), [number.value / 100, number.value % 100], &[number])
            }
            (DatePrecision::Month, None) => {
                let day = number.get_unlabelled(1..=2).and_then(|day| get_day_of_month(outer.period, day));
                collector.add(day, &[number], Confidence::Medium);
            }
            (_, None) => collector.add_year_and_number(year, number, TokenSet::default()),
        }
        if is_alone || pair.is_some() || number.digits == 4 {
            return;
        }
        // One number among other words is a date only if it steps like one.
        for date in &mut collector.dates[start..] {
            date.max_cadence = Some(match date.period.precision {
                DatePrecision::Day if index == 0 => Cadence::Monthly,
                DatePrecision::Day => Cadence::BusinessDaily,
                precision => precision.cadence(),
            });
        }
    }
}

impl DateCollector<'_> {
    /// Adds the date that field `index` names inside `outer`, if the field has a unit.
    fn add_labelled_date(&mut self, outer: NamedPeriod, year: NamedPeriod, segment: &[Field], index: usize) {
        let field = segment[index];
        match (field.unit, outer.precision) {
            (Some(Unit::Day), DatePrecision::Month) => {
                self.add(get_day_of_month(outer, field.value), &[field], Confidence::High)
            }
            (Some(Unit::Hour), DatePrecision::Day) => {
                self.add(outer.with_time(field.value, 2), &[field], Confidence::High)
            }
            (None | Some(Unit::Day), _) => {}
            _ if field.has_ambiguous_label && segment.len() > 1 => {}
            (Some(Unit::Month), _) => self.add_month_or_day(year, segment, index),
            (Some(_), _) => self.add(self.get_subperiod(year, field), &[field], Confidence::High),
        }
    }

    /// Adds the month in field `index`, or the day that it forms with an adjacent number.
    fn add_month_or_day(&mut self, year: NamedPeriod, segment: &[Field], index: usize) {
        let field = segment[index];
        let Some(month) = self.get_subperiod(year, field) else { return };
        let neighbours =
            || [index.checked_sub(1), Some(index + 1)].into_iter().filter_map(|index| segment.get(index?).copied());
        // `03 March` is more often a name that sorts well than the third of the month.
        let sort_key = neighbours().find(|number| number.get_unlabelled(1..=2) == Some(field.value));
        let day = neighbours()
            .rev()
            .find_map(|number| Some((get_day_of_month(month, number.get_as_unit(Unit::Day)?)?, number)));
        if let Some((day, number)) = day {
            let is_sort_key = sort_key.is_some_and(|key| key.tokens == number.tokens);
            self.add(Some(day), &[field, number], if is_sort_key { Confidence::Medium } else { Confidence::High });
        }
        if day.is_none() || sort_key.is_some() {
            self.add(Some(month), &[field, sort_key.unwrap_or(field)], Confidence::High);
        }
    }
}

fn get_enclosing_year(period: NamedPeriod) -> Option<NamedPeriod> {
    if period.precision == DatePrecision::Year {
        return Some(period);
    }
    NamedPeriod::from_year(hour_to_date(period.start).year().into(), None)
}

fn get_day_of_month(month: NamedPeriod, day: i64) -> Option<NamedPeriod> {
    let date = hour_to_date(month.start);
    NamedPeriod::from_day(date.year().into(), date.month().into(), day)
}

fn is_inside(inner: NamedPeriod, outer: NamedPeriod) -> bool {
    // A week can start in the year before its own.
    inner.precision < outer.precision
        && (outer.get_hours().contains(inner.start) || inner.precision == DatePrecision::Week)
}
