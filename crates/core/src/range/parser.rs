//! Parses the text of a range. Text that is only partly understood is an error.

use std::cmp::Ordering;

use super::{PeriodRange, RangeEnd, RangeKind, RangeStart, normalize_prefix, split_range};
use crate::calendar::{Cadence, DatePrecision, PeriodCalendar, hour_to_date};
use crate::filename::{Confidence, DateCandidate, DateOptions, MAX_DIGITS, NamedPeriod, ParsedFilename};

const MAX_TEXT_LENGTH: usize = 600;
/// Separators other than `..`. Where one contains another, the longer comes first.
const RANGE_SEPARATORS: [&str; 11] =
    [" up to ", " to ", " through ", " thru ", " until ", " till ", " and ", "–", "—", "/", "-"];
const UNTIL_NOW_SUFFIXES: [&str; 7] =
    [" onwards", " onward", " to date", " to now", " to today", " to present", " until now"];

#[derive(Clone, Copy, Debug, Default)]
pub struct RangeParser {
    pub date_options: DateOptions,
    /// The hour that relative ranges count from.
    pub now: i64,
    /// Whether `1990..2020` means numbers rather than years.
    pub is_numeric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RangeError {
    Invalid,
    /// The end is before the start.
    Reversed,
    /// Either the day or the month could come first.
    AmbiguousOrder,
}

/// Whether a range separator also occurs inside dates and prefixes, as `-` and `/` do.
#[derive(Clone, Copy, PartialEq)]
enum SeparatorKind {
    Distinct,
    Ambiguous,
}

impl RangeParser {
    /// # Errors
    /// If any part of `text` is not understood, the range is reversed, or a date needs `date_order`.
    pub fn parse_range(&self, text: &str) -> Result<PeriodRange, RangeError> {
        if text.len() > MAX_TEXT_LENGTH {
            return Err(RangeError::Invalid);
        }
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let text = strip_any_prefix(&text, &["the ", "all of ", "in ", "during ", "for "]).unwrap_or(&text);
        let range = match self.parse_relative(&text.to_ascii_lowercase()) {
            Some(range) => range,
            None => self.parse_absolute(text)?,
        };
        if range.get_fixed_bounds().is_some_and(|bounds| bounds.count() == 0) {
            return Err(RangeError::Reversed);
        }
        Ok(range)
    }

    /// Parses one period, which must be all of `text`.
    ///
    /// # Errors
    /// If `text` is no period, or needs `date_order`.
    pub fn parse_period(&self, text: &str) -> Result<NamedPeriod, RangeError> {
        if self.is_numeric || !has_date_syntax(text) {
            return Err(RangeError::Invalid);
        }
        let text = text.to_lowercase().replace('/', "-").replace("fiscal year", "fy").replace("calendar year", "cy");
        let mut name = ParsedFilename::default();
        name.parse_text(text.strip_suffix('z').unwrap_or(&text), &self.date_options);
        let mut dates = name.dates.iter().filter(|date| is_explicit_period(&name, date));
        let first = dates.next().ok_or(RangeError::Invalid)?;
        if dates.any(|other| other.order != first.order && other.period != first.period) {
            return Err(RangeError::AmbiguousOrder);
        }
        Ok(first.period)
    }

    /// Parses one period, or one number with its prefix.
    pub(super) fn parse_single(&self, text: &str) -> Result<PeriodRange, RangeError> {
        self.parse_bounds(text.trim(), text.trim(), SeparatorKind::Distinct)
    }

    fn parse_absolute(&self, text: &str) -> Result<PeriodRange, RangeError> {
        let after_keyword = strip_any_prefix(text, &["since ", "from ", "between "]);
        let bounds = after_keyword.unwrap_or(text);
        if let Some(start) = strip_any_suffix(bounds, &UNTIL_NOW_SUFFIXES) {
            return self.parse_since(start);
        }
        if let Some(last) = strip_any_prefix(text, &["until ", "through ", "up to "]) {
            return Ok(PeriodRange { start: RangeStart::Open, ..self.parse_single(last)? });
        }
        match split_range(bounds) {
            Some(("", last)) => return Ok(PeriodRange { start: RangeStart::Open, ..self.parse_single(last)? }),
            Some((first, "")) => return Ok(PeriodRange { end: RangeEnd::Open, ..self.parse_single(first)? }),
            Some((first, last)) => return self.parse_bounds(first, last, SeparatorKind::Distinct),
            None => {}
        }
        let has_between = strip_any_prefix(text, &["between "]).is_some();
        let single_period = match after_keyword {
            Some(_) if has_between => Err(RangeError::Invalid),
            Some(start) => self.parse_since(start),
            None => self.parse_period(text).map(|period| create_date_range(period, period)),
        };
        match single_period {
            Err(RangeError::Invalid) => self.parse_at_any_separator(bounds, has_between),
            result => result,
        }
    }

    fn parse_since(&self, start: &str) -> Result<PeriodRange, RangeError> {
        let start = self.parse_period(start)?;
        Ok(PeriodRange { end: RangeEnd::FinishedBy(self.now), ..create_date_range(start, start) })
    }

    fn parse_at_any_separator(&self, text: &str, has_between: bool) -> Result<PeriodRange, RangeError> {
        let lowercase = text.to_ascii_lowercase();
        // Without `between`, `2023 and 2025` excludes 2024 and is no range.
        for separator in RANGE_SEPARATORS.into_iter().filter(|&separator| has_between || separator != " and ") {
            let kind = if separator.len() == 1 { SeparatorKind::Ambiguous } else { SeparatorKind::Distinct };
            for (index, _) in lowercase.match_indices(separator) {
                let result = self.parse_bounds(text[..index].trim(), text[index + separator.len()..].trim(), kind);
                if result != Err(RangeError::Invalid) {
                    return result;
                }
            }
        }
        Err(RangeError::Invalid)
    }

    fn parse_bounds(&self, first: &str, last: &str, separator: SeparatorKind) -> Result<PeriodRange, RangeError> {
        let (start, end) = (self.parse_period(first), self.parse_period(last));
        let dates = match (start, end) {
            (Ok(start), Ok(end)) => Some((start, end)),
            (Err(RangeError::AmbiguousOrder), _) | (_, Err(RangeError::AmbiguousOrder)) => {
                return Err(RangeError::AmbiguousOrder);
            }
            (Err(_), Ok(end)) => self.parse_partial_bound(first, end, Ordering::Less).zip(Some(end)),
            (Ok(start), Err(_)) if separator == SeparatorKind::Distinct => {
                Some(start).zip(self.parse_partial_bound(last, start, Ordering::Greater))
            }
            _ => None,
        };
        if let Some((start, end)) = dates.or_else(|| self.parse_prefixed_dates(first, last)) {
            return Ok(create_date_range(start, end));
        }
        if !self.is_numeric && !is_plausible_number(first, start.is_ok() || end.is_ok(), separator) {
            return Err(RangeError::Invalid);
        }
        parse_numeric_range(first, last).ok_or(RangeError::Invalid)
    }

    /// Parses bounds that are copied from file names or partitions: `dt=2024-01-01..dt=2024-01-31`.
    fn parse_prefixed_dates(&self, first: &str, last: &str) -> Option<(NamedPeriod, NamedPeriod)> {
        let prefix = &first[..first.find(|character: char| character.is_ascii_digit())?];
        if !prefix.ends_with(['_', '=']) {
            return None;
        }
        let start = self.parse_period(first.strip_prefix(prefix)?).ok()?;
        let end = self.parse_period(last.strip_prefix(prefix)?).ok()?;
        (start.precision.max(end.precision) < DatePrecision::Year).then_some((start, end))
    }

    /// Parses a bound that omits the year or month of `other`. `side` is how it must compare to `other`.
    fn parse_partial_bound(&self, text: &str, other: NamedPeriod, side: Ordering) -> Option<NamedPeriod> {
        let date = hour_to_date(other.start);
        if other.precision == DatePrecision::Day && text.len() <= 2 {
            return self.parse_period(&format!("{}-{:02}-{text}", date.year(), date.month())).ok();
        }
        let year = if other.precision == DatePrecision::Week {
            date.iso_week_date().year().into()
        } else {
            let fiscal_year_start = self.date_options.fiscal_year_start.filter(|_| other.is_fiscal);
            PeriodCalendar { fiscal_year_start, ..PeriodCalendar::new(Cadence::Yearly) }.get_index(other.start)
        };
        let fiscal_prefix = if other.is_fiscal { "FY" } else { "" };
        // `November to February 2024` starts in 2023.
        [year, year + side as i64]
            .into_iter()
            .filter_map(|year| self.parse_period(&format!("{text} {fiscal_prefix}{year}")).ok())
            .find(|period| period.precision == other.precision && period.start.cmp(&other.start) != side.reverse())
    }
}

fn has_date_syntax(text: &str) -> bool {
    text.starts_with(char::is_alphanumeric)
        && !text.ends_with(['-', '/'])
        && split_range(text).is_none()
        && text.chars().all(|character| character.is_alphanumeric() || " -_./,:'=".contains(character))
}

/// Whether `date` is all of `name`, and has only one meaning.
fn is_explicit_period(name: &ParsedFilename, date: &DateCandidate) -> bool {
    // `2023-24` may be one year or two.
    let is_season = date.period.precision == DatePrecision::Year
        && !date.period.is_fiscal
        && name.get_number(0).is_some()
        && (name.get_text(0).len() > 4 || name.get_number(1).is_some());
    // `March 24` may be a month or a day.
    let has_ambiguous_year = date.has_short_year && date.period.precision <= DatePrecision::Month;
    date.tokens.count() == name.tokens.len() && date.confidence > Confidence::Low && !is_season && !has_ambiguous_year
}

/// Whether `bound` is a number rather than a mistyped date, as in `2024-02-01..2024-02-30`.
fn is_plausible_number(bound: &str, has_date_bound: bool, separator: SeparatorKind) -> bool {
    let Some((prefix, digits)) = split_number(bound) else { return false };
    if prefix.is_empty() {
        return separator == SeparatorKind::Distinct || !has_date_bound;
    }
    let resembles_date = has_date_bound || (digits.len() <= 2 && prefix.starts_with(char::is_numeric));
    separator == SeparatorKind::Distinct && !resembles_date
}

fn create_date_range(start: NamedPeriod, end: NamedPeriod) -> PeriodRange {
    PeriodRange {
        start: RangeStart::At(start.start),
        end: RangeEnd::At(end.get_hours().last),
        kind: RangeKind::Dates { is_fiscal: start.is_fiscal || end.is_fiscal },
    }
}

/// The second prefix may be omitted: `INV-0001..0500`.
fn parse_numeric_range(first: &str, last: &str) -> Option<PeriodRange> {
    let (prefix, first_digits) = split_number(first)?;
    let (last_prefix, last_digits) = split_number(last)?;
    if !last_prefix.is_empty() && normalize_prefix(prefix) != normalize_prefix(last_prefix) {
        return None;
    }
    Some(PeriodRange {
        start: RangeStart::At(first_digits.parse().ok()?),
        end: RangeEnd::At(last_digits.parse().ok()?),
        kind: RangeKind::Numbers { prefix: prefix.into(), width: first_digits.len().min(last_digits.len()) },
    })
}

/// Splits `INV-0042` into its prefix and its digits.
fn split_number(text: &str) -> Option<(&str, &str)> {
    let (prefix, digits) = text.split_at(text.trim_end_matches(|character: char| character.is_ascii_digit()).len());
    let is_valid_prefix =
        (prefix.is_empty() || prefix.contains(char::is_alphanumeric) || prefix == "#") && split_range(prefix).is_none();
    (is_valid_prefix && (1..=MAX_DIGITS).contains(&digits.len())).then_some((prefix, digits))
}

/// Ignores ASCII case.
pub(super) fn strip_any_prefix<'a>(text: &'a str, prefixes: &[&str]) -> Option<&'a str> {
    prefixes.iter().find_map(|prefix| {
        let (start, rest) = text.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    })
}

/// Ignores ASCII case.
fn strip_any_suffix<'a>(text: &'a str, suffixes: &[&str]) -> Option<&'a str> {
    suffixes.iter().find_map(|suffix| {
        let (rest, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
        end.eq_ignore_ascii_case(suffix).then_some(rest)
    })
}
