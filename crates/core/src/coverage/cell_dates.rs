//! Parses the date or timestamp in a table cell.
//!
//! A cell may use any spelling that a file name may have, or be an epoch time. A timestamp counts as written,
//! whatever its time zone.

use crate::calendar::{DatePrecision, date_to_hour};
use crate::filename::{Confidence, DateOptions, DateOrder, ParsedFilename};
use crate::interval::Interval;

pub const SECONDS_PER_HOUR: i64 = 3_600;
pub const SECONDS_PER_DAY: i64 = 24 * SECONDS_PER_HOUR;
const MAX_CELL_BYTES: usize = 48;
/// Without a day, four digits outside this range are a quantity or a code.
const PLAUSIBLE_YEARS: Interval = Interval::new(1_000, 2_999);
/// The spreadsheet serial number of 1 January 1970.
const EPOCH_SERIAL_NUMBER: i64 = 25_569;
/// Epoch seconds from September 2001 to May 2033. Other ten-digit numbers are more often identifiers.
const EPOCH_SECONDS: Interval = Interval::new(1_000_000_000, 1_999_999_999);

/// One interpretation of a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellDate {
    /// Set if the digits could also be read in another order.
    pub order: Option<DateOrder>,
    /// Seconds since 1970: the whole period, or one second if `precision` is `Hour`.
    pub seconds: Interval,
    /// `Hour` for any cell that has a time of day.
    pub precision: DatePrecision,
}

/// The interpretations of a cell, at most one for each [`DateOrder`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellDates([Option<CellDate>; 3]);

/// Parses the cells of one column.
///
/// ```
/// use assurance_core::calendar::DatePrecision;
/// use assurance_core::coverage::cell_dates::CellDateParser;
///
/// let mut parser = CellDateParser::new(DatePrecision::Month);
/// assert_eq!(parser.parse(b"5 March 2024 14:30"), parser.parse(b"2024-03-05T14:30:00Z"));
/// assert_eq!(parser.parse(b"05/03/2024").iter().count(), 2);
/// assert!(parser.parse(b"Invoice for March 2024").is_empty());
/// ```
pub struct CellDateParser {
    max_precision: DatePrecision,
    filename: ParsedFilename,
    /// Most rows repeat the date of the previous row, and the general parser is slow.
    cached_text: Vec<u8>,
    cached_dates: CellDates,
}

impl CellDate {
    /// Hours since 1970 at its start.
    pub fn get_first_hour(self) -> i64 {
        self.seconds.first.div_euclid(SECONDS_PER_HOUR)
    }

    /// Adds a time of day to a date. Any other precision is returned unchanged.
    pub fn add_time(self, seconds_of_day: i64) -> Self {
        if self.precision != DatePrecision::Day {
            return self;
        }
        Self { order: self.order, ..Self::from_second(self.seconds.first + seconds_of_day) }
    }

    pub(super) fn from_month(year: i64, month: i64) -> Option<Self> {
        let next_month_start = date_to_hour(year + month / 12, month % 12 + 1, 1)?;
        Some(Self::from_hours(Interval::new(date_to_hour(year, month, 1)?, next_month_start - 1), DatePrecision::Month))
    }

    fn from_hours(hours: Interval, precision: DatePrecision) -> Self {
        Self { order: None, seconds: hours_to_seconds(hours), precision }
    }

    pub(super) fn from_day_start(first_hour: i64) -> Self {
        Self::from_hours(Interval::new(first_hour, first_hour + 23), DatePrecision::Day)
    }

    fn from_second(second: i64) -> Self {
        Self { order: None, seconds: Interval::from_point(second), precision: DatePrecision::Hour }
    }
}

impl CellDates {
    pub fn iter(&self) -> impl Iterator<Item = CellDate> {
        self.0.iter().flatten().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    /// See [`CellDate::add_time`].
    pub fn add_time(self, seconds_of_day: i64) -> Self {
        Self(self.0.map(|date| date.map(|date| date.add_time(seconds_of_day))))
    }
}

impl From<Option<CellDate>> for CellDates {
    fn from(date: Option<CellDate>) -> Self {
        Self([date, None, None])
    }
}

impl CellDateParser {
    /// A cell that names a period longer than `max_precision` is not a date: `2024` is usually a quantity.
    pub fn new(max_precision: DatePrecision) -> Self {
        let filename = ParsedFilename::default();
        Self { max_precision, filename, cached_text: Vec::new(), cached_dates: CellDates::default() }
    }

    pub fn parse(&mut self, cell: &[u8]) -> CellDates {
        let cell = cell.trim_ascii();
        let min_bytes = if self.max_precision == DatePrecision::Year { "2024".len() } else { "Mar-24".len() };
        if !(min_bytes..=MAX_CELL_BYTES).contains(&cell.len()) {
            return CellDates::default();
        }
        if let Some((date_text, seconds_of_day)) = split_time_of_day(cell) {
            let dates = self.parse_cached(date_text);
            if dates.iter().any(|date| date.precision == DatePrecision::Day) {
                return dates.add_time(seconds_of_day);
            }
        }
        match parse_epoch_time(cell) {
            Some(second) => Some(CellDate::from_second(second)).into(),
            None => self.parse_cached(cell),
        }
    }

    fn parse_cached(&mut self, text: &[u8]) -> CellDates {
        if let Some(date) = parse_iso_date(text) {
            return Some(date).filter(|date| date.precision <= self.max_precision).into();
        }
        if !may_be_date(text) {
            return CellDates::default();
        }
        if self.cached_text != text {
            text.clone_into(&mut self.cached_text);
            self.cached_dates = self.parse_any_spelling(&String::from_utf8_lossy(text).replace('/', "-"));
        }
        self.cached_dates
    }

    fn parse_any_spelling(&mut self, text: &str) -> CellDates {
        self.filename.parse_text(text, &DateOptions::default());
        // Only a weekday may precede the date: `Invoice for March 2024` is a description.
        let max_first_token = usize::from(self.filename.date_tokens.contains(0));
        let mut dates = CellDates::default();
        for candidate in &self.filename.dates {
            let period = candidate.period;
            let is_year_in_text =
                period.precision == DatePrecision::Year && candidate.tokens.count() < self.filename.tokens.len();
            // `2024-02-30` is an invalid day, not February followed by a number.
            let is_invalid_day = period.precision == DatePrecision::Month
                && self.filename.get_number(candidate.tokens.last() + 1).is_some();
            if is_invalid_day
                || candidate.confidence == Confidence::Low
                || candidate.max_cadence.is_some()
                || candidate.tokens.first() > max_first_token
                || period.precision > self.max_precision
                || is_year_in_text
            {
                continue;
            }
            let date = match period.precision {
                DatePrecision::Hour => {
                    CellDate::from_second(period.start * SECONDS_PER_HOUR + i64::from(period.seconds))
                }
                precision => CellDate::from_hours(period.get_hours(), precision),
            };
            let slot = candidate.order.unwrap_or(DateOrder::Ymd) as usize;
            dates.0[slot].get_or_insert(CellDate { order: candidate.order, ..date });
        }
        dates
    }
}

/// Whether a column's name says that five-digit numbers in it are spreadsheet serial dates.
pub fn is_date_column_name(name: &str) -> bool {
    name.split([' ', '_']).any(|word| ["date", "datum", "fecha"].iter().any(|known| word.eq_ignore_ascii_case(known)))
}

/// Parses a spreadsheet's five-digit count of days, such as `45356` for 5 March 2024.
pub fn parse_serial_date(cell: &[u8]) -> Option<CellDate> {
    if cell.len() != 5 {
        return None;
    }
    Some(CellDate::from_day_start((parse_digits(cell)? - EPOCH_SERIAL_NUMBER) * 24))
}

/// Parses `14:30`, `14:30:05.123+01:00` or `2:30 PM` into seconds since midnight.
pub fn parse_time_of_day(text: &[u8]) -> Option<i64> {
    let colon_index = text.iter().take(3).position(|&byte| byte == b':')?;
    let hour = parse_digits(&text[..colon_index])?;
    let minute = parse_digits(text.get(colon_index + 1..colon_index + 3)?)?;
    let (second, suffix) = match &text[colon_index + 3..] {
        [b':', rest @ ..] => (parse_digits(rest.get(..2)?)?, &rest[2..]),
        rest => (0, rest),
    };
    let mut words = suffix.split(|byte| !byte.is_ascii_alphabetic());
    let hour = match words.find(|word| !word.is_empty()) {
        Some([b'A' | b'a', b'M' | b'm']) => hour % 12,
        Some([b'P' | b'p', b'M' | b'm']) => hour % 12 + 12,
        _ => hour,
    };
    (hour <= 24 && minute < 60 && second <= 60).then_some(hour * SECONDS_PER_HOUR + minute * 60 + second)
}

/// Splits `13.05.2024 07:10` into its date text and its seconds since midnight.
pub(crate) fn split_time_of_day(cell: &[u8]) -> Option<(&[u8], i64)> {
    let colon_index = cell.iter().position(|&byte| byte == b':')?;
    let separator_index = cell[..colon_index].iter().rposition(|byte| !byte.is_ascii_digit())?;
    if !matches!(cell[separator_index], b' ' | b'T' | b'_') {
        return None;
    }
    Some((cell[..separator_index].trim_ascii_end(), parse_time_of_day(&cell[separator_index + 1..])?))
}

/// Parses `2024-03-05`, `2024/03/05`, `2024-03` or `2024`.
fn parse_iso_date(text: &[u8]) -> Option<CellDate> {
    let year = parse_digits(text.get(..4)?)?;
    match text[4..] {
        [separator @ (b'-' | b'/'), _, _, second_separator, _, _] if separator == second_separator => {
            date_to_hour(year, parse_digits(&text[5..7])?, parse_digits(&text[8..])?).map(CellDate::from_day_start)
        }
        [b'-', _, _] if PLAUSIBLE_YEARS.contains(year) => CellDate::from_month(year, parse_digits(&text[5..])?),
        [] if PLAUSIBLE_YEARS.contains(year) => {
            let hours = Interval::new(date_to_hour(year, 1, 1)?, date_to_hour(year + 1, 1, 1)? - 1);
            Some(CellDate::from_hours(hours, DatePrecision::Year))
        }
        _ => None,
    }
}

/// Parses epoch seconds, milliseconds, microseconds or nanoseconds into seconds.
fn parse_epoch_time(cell: &[u8]) -> Option<i64> {
    let digit_count = cell.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let seconds = match (digit_count, &cell[digit_count..]) {
        (10 | 13 | 16 | 19, [] | [b'.', ..]) => parse_digits(&cell[..10])?,
        (1, [b'.', .., b'e' | b'E', b'+', b'0', b'9'] | [b'.', .., b'e' | b'E', b'+', b'1', b'2' | b'5' | b'8']) => {
            let significand: f64 = str::from_utf8(&cell[..cell.len() - "e+09".len()]).ok()?.parse().ok()?;
            (significand * 1e9).round() as i64
        }
        _ => return None,
    };
    EPOCH_SECONDS.contains(seconds).then_some(seconds)
}

/// Rejects amounts and words before the general parser runs.
fn may_be_date(text: &[u8]) -> bool {
    let digit_count = text.iter().filter(|byte| byte.is_ascii_digit()).count();
    let is_decimal = digit_count + 1 == text.len() && text.iter().any(|byte| matches!(byte, b'.' | b','));
    digit_count >= 2 && text[0] != b'-' && !is_decimal
}

/// Parses one to ten ASCII digits.
pub(super) fn parse_digits(digits: &[u8]) -> Option<i64> {
    if !(1..=10).contains(&digits.len()) {
        return None;
    }
    digits.iter().try_fold(0, |value, digit| digit.is_ascii_digit().then(|| value * 10 + i64::from(digit - b'0')))
}

pub(super) fn hours_to_seconds(hours: Interval) -> Interval {
    Interval::new(hours.first * SECONDS_PER_HOUR, (hours.last + 1) * SECONDS_PER_HOUR - 1)
}
