//! Times of day after a date.

use super::fields::Field;
use super::forms::DateCollector;
use super::words::Unit;
use super::{Confidence, DateCandidate, NamedPeriod, ParsedFilename};
use crate::calendar::{Cadence, DatePrecision};

pub(super) struct ParsedTime {
    pub period: NamedPeriod,
    pub field_count: usize,
    /// Set if the digits could also be a branch or an account, as `14` and `1430` could.
    max_cadence: Option<Cadence>,
}

impl ParsedFilename {
    /// Adds the time that starts `fields` to the days from index `start` on. Returns the number of fields consumed.
    pub(super) fn add_time(&self, start: usize, fields: &[Field], collector: &mut DateCollector) -> usize {
        let mut consumed = 0;
        for index in start..collector.dates.len() {
            let date = collector.dates[index];
            let Some(ParsedTime { period, field_count, max_cadence }) = self.parse_time_after(date, fields) else {
                continue;
            };
            let tokens = date.tokens.union(fields[..field_count].iter().map(|field| field.tokens).collect());
            if max_cadence.is_none() {
                collector.dates[index] = DateCandidate { period, tokens, ..date };
                consumed = field_count;
            } else {
                collector.dates.push(DateCandidate {
                    period,
                    tokens,
                    max_cadence,
                    confidence: Confidence::Medium,
                    ..date
                });
            }
        }
        consumed
    }

    pub(super) fn parse_time_after(&self, date: DateCandidate, fields: &[Field]) -> Option<ParsedTime> {
        if date.period.precision != DatePrecision::Day || !date.is_plausible() {
            return None;
        }
        let has_keyword = matches!(self.get_word(fields, 0), "t" | "at" | "um");
        let mut field_count = usize::from(has_keyword) + 1;
        let first = *fields.get(field_count - 1)?;
        let (mut time, mut digits) = match first.digits {
            1 | 2 => (first.get_as_unit(Unit::Hour)?, 2),
            4 | 6 => (first.get_unlabelled(4..=6)?, first.digits),
            // The last three digits are milliseconds.
            9 => (first.value / 1000, 6),
            _ => return None,
        };
        while first.digits <= 2 && digits < 6 {
            let label_count = usize::from(matches!(self.get_word(fields, field_count), "h" | "m"));
            let Some(next) = fields.get(field_count + label_count).filter(|next| next.digits == 2) else { break };
            (time, digits, field_count) = (time * 100 + next.value, digits + 2, field_count + label_count + 1);
        }
        if fields.get(field_count).is_some_and(|&next| starts_end_date(first, next)) {
            return None;
        }
        let mut period = date.period.with_time(time, digits)?;
        if let meridiem @ ("am" | "pm") = self.get_word(fields, field_count) {
            let hour = (period.start - date.period.start) % 12 + if meridiem == "pm" { 12 } else { 0 };
            period.start = date.period.start + hour;
            field_count += 1;
        }
        let max_cadence = match (first.unit.is_some() || field_count > 1, first.digits) {
            (false, 1 | 2) => Some(Cadence::Hourly),
            (false, 4) => Some(Cadence::BusinessDaily),
            _ => None,
        };
        Some(ParsedTime { period, field_count, max_cadence })
    }

    /// Returns the text of field `index` if it is a word, or else the empty string.
    fn get_word(&self, fields: &[Field], index: usize) -> &str {
        fields.get(index).filter(|field| field.is_word()).map_or("", |field| self.get_text(field.tokens.first()))
    }
}

/// Whether the digits are a second date rather than a time: `01-03-2024_10-03-2024`, `2024-03-01_2024-03-10`.
fn starts_end_date(first: Field, next: Field) -> bool {
    let has_year_last = first.digits <= 2 && next.get_year().is_some();
    let has_year_first = first.digits == 4 && first.get_year().is_some() && next.get_as_unit(Unit::Month).is_some();
    has_year_last || has_year_first
}
