//! Ranges relative to today: `last 6 months`, `year to date`.

use super::parser::strip_any_prefix;
use super::{PeriodRange, RangeEnd, RangeKind, RangeParser, RangeStart};
use crate::calendar::{Cadence, PeriodCalendar};

/// A relative range cannot start before the earliest year that a file name can contain.
const MAX_YEARS_BACK: i64 = 300;

impl RangeParser {
    /// `text` is in lower case.
    pub(super) fn parse_relative(&self, text: &str) -> Option<PeriodRange> {
        let (keyword, rest) = expand_abbreviation(text).split_once(' ')?;
        let (count, rest) = split_count(rest);
        let after_whole = strip_any_prefix(rest, &["full ", "whole ", "complete ", "calendar "]);
        let after_fiscal = strip_any_prefix(after_whole.unwrap_or(rest), &["fiscal "]);
        let qualified_unit = after_fiscal.or(after_whole);
        let unit = parse_unit(qualified_unit.unwrap_or(rest))?;

        let fiscal_year_start = after_fiscal.and(self.date_options.fiscal_year_start);
        let calendar = PeriodCalendar { fiscal_year_start, ..PeriodCalendar::new(unit) };
        let current = calendar.get_last_finished(self.now) + 1;
        let period_count = count.unwrap_or(1);
        if period_count.checked_mul(calendar.get_hours(current).count() as i64)? > MAX_YEARS_BACK * 366 * 24 {
            return None;
        }
        // `last month` and `last 2 quarters` are whole calendar periods. `last 3 months` ends now.
        let is_aligned =
            count.is_none() || qualified_unit.is_some() || matches!(unit, Cadence::Quarterly | Cadence::HalfYearly);
        let until_now = RangeEnd::FinishedBy(self.now);
        let (start, end) = match keyword {
            "this" | "current" if count.is_none() => (RangeStart::At(calendar.get_hours(current).first), until_now),
            "last" | "previous" | "prior" if is_aligned => (
                RangeStart::At(calendar.get_hours(current - period_count).first),
                RangeEnd::At(calendar.get_hours(current - 1).last),
            ),
            "last" | "previous" | "prior" | "past" | "trailing" if qualified_unit.is_none() => {
                (RangeStart::Back(period_count, unit), until_now)
            }
            _ => return None,
        };
        Some(PeriodRange { start, end, kind: RangeKind::Dates { is_fiscal: after_fiscal.is_some() } })
    }
}

fn expand_abbreviation(text: &str) -> &str {
    match text {
        "ytd" | "year to date" | "year-to-date" => "this year",
        "fytd" | "fiscal ytd" | "fiscal year to date" => "this fiscal year",
        "qtd" | "quarter to date" => "this quarter",
        "mtd" | "month to date" => "this month",
        "today" => "this day",
        "yesterday" => "last day",
        other => other,
    }
}

/// Splits a leading count from `6 months` or `six months`.
fn split_count(text: &str) -> (Option<i64>, &str) {
    match text.split_once(' ') {
        Some((word, rest)) if let Some(count) = parse_count(word) => (Some(count), rest),
        _ => (None, text),
    }
}

fn parse_count(word: &str) -> Option<i64> {
    const NUMBER_WORDS: [&str; 12] =
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
    match NUMBER_WORDS.iter().position(|number_word| *number_word == word) {
        Some(index) => Some(index as i64 + 1),
        None => word.parse().ok().filter(|&count| count > 0),
    }
}

fn parse_unit(text: &str) -> Option<Cadence> {
    match text.strip_suffix('s').unwrap_or(text) {
        "working day" | "weekday" | "trading day" => Some(Cadence::BusinessDaily),
        "half year" | "half" | "halve" => Some(Cadence::HalfYearly),
        unit => Cadence::ALL.into_iter().find(|cadence| cadence.unit_name() == unit),
    }
}
