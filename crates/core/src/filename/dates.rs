//! Finds the dates in a whole path.

use std::ops::Range;

use super::fields::Field;
use super::forms::DateCollector;
use super::words::is_week_word;
use super::{Confidence, DateCandidate, DateOptions, ParsedFilename, TokenSet};
use crate::calendar::DatePrecision;

/// More dates than any real name has. It bounds the work on a name that is all numbers.
pub(super) const MAX_DATES: usize = 48;

impl ParsedFilename {
    pub(super) fn find_dates(&mut self, options: &DateOptions) {
        let mut dates = std::mem::take(&mut self.dates);
        dates.clear();
        let mut collector = DateCollector { dates: &mut dates, options };
        // The dates of the nearest directory that has any.
        let mut outer = 0..0;
        for segment in self.fields.chunk_by(|_, next| next.separator != b'/') {
            let start = collector.dates.len();
            self.add_segment_dates(segment, &mut collector);
            self.add_dates_without_year(segment, start, outer.clone(), &mut collector);
            if collector.dates[start..].iter().any(DateCandidate::is_plausible) {
                outer = start..collector.dates.len();
            }
        }
        dates.truncate(MAX_DATES);
        self.dates = dates;
        self.apply_date_order(options);
        self.promote_week_candidates();
        self.assign_date_roles();
    }

    fn add_segment_dates(&self, segment: &[Field], collector: &mut DateCollector) {
        let mut rest = segment;
        while !rest.is_empty() {
            let start = collector.dates.len();
            rest = &rest[collector.add_leading_date(rest)..];
            rest = &rest[self.add_time(start, rest, collector)..];
        }
    }

    /// Unless `segment` has a full date, completes its months and days with its own year, or else with
    /// the dates in `outer` or the default period. The segment's own dates begin at `start`.
    fn add_dates_without_year(
        &self,
        segment: &[Field],
        start: usize,
        outer: Range<usize>,
        collector: &mut DateCollector,
    ) {
        let own_dates = || collector.dates[start..].iter().filter(|date| date.is_plausible());
        if own_dates().any(|date| date.period.precision < DatePrecision::Year && !date.has_short_year) {
            return;
        }
        if let Some(&year) = own_dates().rfind(|date| date.period.precision == DatePrecision::Year) {
            return self.add_nested_dates(year, segment, false, collector);
        }
        if let Some(period) = collector.options.default_period.filter(|_| outer.is_empty()) {
            // `03.csv` and `minutes-03-15.md` are dates, but `part-03.csv` is not.
            let is_date = matches!(segment, [Field { digits: 2, .. }]) || has_only_month_and_day(segment);
            self.add_nested_dates(
                DateCandidate::new(period, TokenSet::default(), Confidence::Medium),
                segment,
                is_date,
                collector,
            );
        }
        for index in outer {
            self.add_nested_dates(collector.dates[index], segment, true, collector);
        }
        remove_sort_keys_read_as_years(collector.dates, start);
    }

    /// `date_order` affects only the digits that could be written in another order.
    fn apply_date_order(&mut self, options: &DateOptions) {
        let Some(order) = options.date_order else { return };
        self.dates.retain(|date| date.order.is_none_or(|own_order| own_order == order) || !date.is_plausible());
    }

    /// In `weeknotes-9-2024`, the number is as likely a week as a month.
    fn promote_week_candidates(&mut self) {
        let is_unlabelled_week =
            |date: &DateCandidate| date.period.precision == DatePrecision::Week && !date.is_plausible();
        if self.dates.iter().any(is_unlabelled_week)
            && (0..self.tokens.len()).any(|index| is_week_word(self.get_text(index)))
        {
            for week in self.dates.iter_mut().filter(|date| is_unlabelled_week(date)) {
                (week.confidence, week.max_cadence) = (Confidence::Medium, None);
            }
        }
    }
}

/// Whether the only numbers in `segment` are two adjacent ones of two digits.
fn has_only_month_and_day(segment: &[Field]) -> bool {
    segment.iter().filter(|field| !field.is_word()).count() == 2
        && segment.array_windows().any(|[first, second]| first.digits == 2 && second.digits == 2)
}

/// `2024/01-Jan` is January 2024, and not also January 2001. Considers the dates from index `start` on.
fn remove_sort_keys_read_as_years(dates: &mut Vec<DateCandidate>, start: usize) {
    let is_month = |date: &DateCandidate| date.period.precision == DatePrecision::Month;
    let certain_months = dates[start..].iter().filter(|date| is_month(date) && date.confidence == Confidence::High);
    let tokens: TokenSet = certain_months.map(|date| date.tokens).collect();
    let is_sort_key = |date: &mut DateCandidate| {
        is_month(date) && date.confidence < Confidence::High && date.has_short_year && tokens.is_superset(date.tokens)
    };
    dates.extract_if(start.., is_sort_key).for_each(drop);
}
