//! Finds the timestamp of a log line. The time is taken as written, whatever its zone.

use std::io::{self, Write};
use std::ops::{Range, RangeInclusive};

use jiff::civil::{Date, Time};
use jiff::tz::Offset;

/// A timestamp must start within this many bytes. In common log format, an address and a user name precede it.
const MAX_TIMESTAMP_OFFSET: usize = 96;
const YEARS: RangeInclusive<u32> = 1970..=2199;
const MONTH_NAMES: [&[u8; 3]; 12] =
    [b"jan", b"feb", b"mar", b"apr", b"may", b"jun", b"jul", b"aug", b"sep", b"oct", b"nov", b"dec"];
/// Validates a date that has no year.
const LEAP_YEAR: i16 = 2000;

pub(super) struct Timestamp {
    /// Its position in the line.
    pub span: Range<usize>,
    date: LogDate,
    time: Time,
}

#[derive(Clone, Copy)]
enum LogDate {
    Full(Date),
    /// Syslog and glog write no year. The date is in [`LEAP_YEAR`].
    WithoutYear(Date),
    /// The fields of `03/04/2024` or `24/03/04`. Only the whole column can tell their order.
    Unordered([u32; 3]),
}

/// Returns the first timestamp in `line`. An indented line continues the entry above it and has none.
pub(super) fn find_timestamp(line: &[u8]) -> Option<Timestamp> {
    if line.starts_with(b"\t") || line.starts_with(b"  ") {
        return None;
    }
    let is_word_start = |&index: &usize| {
        line[index].is_ascii_alphanumeric() && (index == 0 || !line[index - 1].is_ascii_alphanumeric())
    };
    (0..line.len().min(MAX_TIMESTAMP_OFFSET)).filter(is_word_start).find_map(|start| parse_timestamp(line, start))
}

fn parse_timestamp(line: &[u8], start: usize) -> Option<Timestamp> {
    type Parser = fn(&mut Scanner) -> Option<(LogDate, Time)>;
    let parsers: &[Parser] = match line[start] {
        b'0'..=b'9' => &[parse_year_first, parse_day_first, parse_numeric_date, parse_epoch],
        _ => &[parse_month_first, parse_glog],
    };
    parsers.iter().find_map(|parse| {
        let mut scanner = Scanner { line, position: start };
        let (date, time) = parse(&mut scanner)?;
        scanner.skip_zone();
        Some(Timestamp { span: start..scanner.position, date, time })
    })
}

/// `2024-03-05T14:00:07`, `2024/03/05 14:00:07`, `2024-Mar-05 14:00`, `20240305 14:00:07` and `20240305T140007`.
fn parse_year_first(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    let year = scanner.read_number(4..=4)?;
    let is_compact = scanner.read_any(b"-/.").is_none();
    let date = if is_compact {
        create_date(year, scanner.read_number(2..=2)?, scanner.read_number(2..=2)?)?
    } else {
        let month = scanner.read_month_name().or_else(|| scanner.read_number(1..=2))?;
        scanner.read_any(b"-/.")?;
        create_date(year, month, scanner.read_number(1..=2)?)?
    };
    scanner.skip_time_separator()?;
    let time = scanner.read_time().or_else(|| scanner.read_compact_time().filter(|_| is_compact))?;
    Some((LogDate::Full(date), time))
}

/// `05/Mar/2024:14:00:07`, `05-Mar-2024 14:00:07` and `5 Mar 2024 14:00:07`.
fn parse_day_first(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    let day = scanner.read_number(1..=2)?;
    scanner.read_any(b"/- ")?;
    let month = scanner.read_month_name()?;
    scanner.read_any(b"/- ")?;
    let date = create_date(scanner.read_number(4..=4)?, month, day)?;
    scanner.skip_time_separator()?;
    Some((LogDate::Full(date), scanner.read_time()?))
}

/// `03/05/2024 2:00:07 PM`, `05.03.2024 14:00:07` and `24/03/05 14:00:07` (Spark).
fn parse_numeric_date(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    let first = scanner.read_number(1..=2)?;
    let separator = scanner.read_any(b"/-.")?;
    let second = scanner.read_number(1..=2)?;
    scanner.read_any(&[separator])?;
    let date = match scanner.read_number(4..=4) {
        Some(year) if separator == b'.' => LogDate::Full(create_date(year, second, first)?),
        Some(year) => {
            create_date(year, second, first).or_else(|| create_date(year, first, second))?;
            LogDate::Unordered([first, second, year])
        }
        None => LogDate::Unordered([first, second, scanner.read_number(2..=2)?]),
    };
    scanner.skip_time_separator()?;
    Some((date, scanner.read_time()?))
}

/// Seconds or milliseconds since 1970, from 2001 to 2033, as the first word of the line.
fn parse_epoch(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    if !matches!(scanner.line[..scanner.position], [] | [b'[']) {
        return None;
    }
    scanner.read_any(b"1")?;
    let seconds = 1_000_000_000 + i64::from(scanner.read_number(9..=9)?);
    let nanoseconds = match scanner.read_number(3..=3) {
        Some(milliseconds) => milliseconds as i32 * 1_000_000,
        None => scanner.read_fraction(),
    };
    if !matches!(scanner.line.get(scanner.position), Some(b' ' | b']' | b':' | b'\t' | b',' | b';' | b'|')) {
        return None;
    }
    let date_time = Offset::UTC.to_datetime(jiff::Timestamp::new(seconds, nanoseconds).ok()?);
    Some((LogDate::Full(date_time.date()), date_time.time()))
}

/// `Mar  5 14:00:07` (syslog), `Mar 05 14:00:07 UTC 2024` (ctime) and `Mar 5, 2024 2:00:07 PM` (Java).
fn parse_month_first(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    let month = scanner.read_month_name()?;
    scanner.skip_run(b" ")?;
    let day = scanner.read_number(1..=2)?;
    scanner.skip_run(b", ")?;
    let leading_year = scanner.attempt(|scanner| {
        let year = scanner.read_number(4..=4)?;
        scanner.skip_run(b", ").map(|()| year)
    });
    let time = scanner.read_time()?;
    let date = match leading_year.or_else(|| scanner.attempt(read_trailing_year)) {
        Some(year) => LogDate::Full(create_date(year, month, day)?),
        None => LogDate::WithoutYear(create_date(LEAP_YEAR as u32, month, day)?),
    };
    Some((date, time))
}

fn read_trailing_year(scanner: &mut Scanner) -> Option<u32> {
    scanner.skip_run(b" ")?;
    if scanner.skip_run(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ").is_some() {
        scanner.skip_run(b" ")?;
    }
    let year = scanner.read_number(4..=4).filter(|year| YEARS.contains(year))?;
    scanner.line.get(scanner.position).is_none_or(|byte| !byte.is_ascii_alphanumeric()).then_some(year)
}

/// `I0305 14:00:07.123456`, as Kubernetes writes it.
fn parse_glog(scanner: &mut Scanner) -> Option<(LogDate, Time)> {
    scanner.read_any(b"IWEF")?;
    if let Some(timestamp) = scanner.attempt(parse_year_first) {
        return Some(timestamp);
    }
    let date = create_date(LEAP_YEAR as u32, scanner.read_number(2..=2)?, scanner.read_number(2..=2)?)?;
    scanner.read_any(b" ")?;
    Some((LogDate::WithoutYear(date), scanner.read_time()?))
}

fn create_date(year: u32, month: u32, day: u32) -> Option<Date> {
    Date::new(year as i16, month as i8, day as i8).ok().filter(|_| YEARS.contains(&year))
}

impl Timestamp {
    /// Appends the timestamp in ISO 8601 form. A date without a year takes the year that puts it nearest to
    /// `reference_date`, and without that is written `--03-05`.
    pub fn format_into(&self, reference_date: Option<Date>, output: &mut Vec<u8>) -> io::Result<()> {
        let time = self.time;
        match self.date {
            LogDate::Full(date) => write!(output, "{date}T{time}"),
            LogDate::Unordered([first, second, third]) => write!(output, "{first:02}/{second:02}/{third:02} {time}"),
            LogDate::WithoutYear(date) => match reference_date.and_then(|reference| find_nearest_date(date, reference))
            {
                Some(date) => write!(output, "{date}T{time}"),
                None => write!(output, "--{:02}-{:02}T{time}", date.month(), date.day()),
            },
        }
    }
}

fn find_nearest_date(month_and_day: Date, reference: Date) -> Option<Date> {
    (reference.year() - 1..=reference.year() + 1)
        .filter_map(|year| Date::new(year, month_and_day.month(), month_and_day.day()).ok())
        .min_by_key(|date| date.duration_since(reference).abs())
}

/// A position in a line. A method that returns `None` consumes nothing.
struct Scanner<'a> {
    line: &'a [u8],
    position: usize,
}

impl Scanner<'_> {
    /// Runs `parse`, and restores the position if it fails.
    fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = start;
        }
        result
    }

    fn read_any(&mut self, allowed_bytes: &[u8]) -> Option<u8> {
        let byte = *self.line.get(self.position).filter(|byte| allowed_bytes.contains(byte))?;
        self.position += 1;
        Some(byte)
    }

    /// Skips one or more of `allowed_bytes`.
    fn skip_run(&mut self, allowed_bytes: &[u8]) -> Option<()> {
        self.read_any(allowed_bytes)?;
        while self.read_any(allowed_bytes).is_some() {}
        Some(())
    }

    fn skip_time_separator(&mut self) -> Option<()> {
        self.skip_run(b"T _-:,][\t")
    }

    fn read_number(&mut self, digit_counts: RangeInclusive<usize>) -> Option<u32> {
        let rest = &self.line[self.position..];
        let digit_count = rest.iter().take(*digit_counts.end()).take_while(|byte| byte.is_ascii_digit()).count();
        if !digit_counts.contains(&digit_count) {
            return None;
        }
        self.position += digit_count;
        Some(rest[..digit_count].iter().fold(0, |number, digit| number * 10 + u32::from(digit - b'0')))
    }

    fn read_month_name(&mut self) -> Option<u32> {
        let name = self.line[self.position..].first_chunk::<3>()?;
        let month_index = MONTH_NAMES.iter().position(|month_name| name.eq_ignore_ascii_case(*month_name))?;
        self.position += name.len();
        Some(month_index as u32 + 1)
    }

    /// `14:00`, `14:00:07`, `14:00:07,123` and `2:00:07 PM`.
    fn read_time(&mut self) -> Option<Time> {
        self.attempt(|scanner| {
            let hour = scanner.read_number(1..=2)?;
            let separator = scanner.read_any(b":.")?;
            let minute = scanner.read_number(1..=2)?;
            let second =
                scanner.attempt(|scanner| scanner.read_any(&[separator]).and_then(|_| scanner.read_number(1..=2)));
            // `12.50` after a date is an amount.
            if second.is_none() && separator == b'.' {
                return None;
            }
            let nanoseconds = if second.is_some() { scanner.read_fraction() } else { 0 };
            let hour = scanner.attempt(Self::read_meridiem).map_or(hour, |offset| hour % 12 + offset);
            create_time(hour, minute, second.unwrap_or_default(), nanoseconds)
        })
    }

    fn read_compact_time(&mut self) -> Option<Time> {
        self.attempt(|scanner| {
            let (hour, minute) = (scanner.read_number(2..=2)?, scanner.read_number(2..=2)?);
            create_time(hour, minute, scanner.read_number(2..=2)?, scanner.read_fraction())
        })
    }

    /// Returns the nanoseconds of `.123456` or `,123`. After a comma, any other number is the next field.
    fn read_fraction(&mut self) -> i32 {
        const MAX_DIGITS: usize = 9;
        let fraction = self.attempt(|scanner| {
            let separator = scanner.read_any(b".,")?;
            let start = scanner.position;
            let digits = scanner.read_number(1..=MAX_DIGITS)?;
            let digit_count = scanner.position - start;
            let is_milliseconds =
                digit_count == 3 && matches!(scanner.line.get(scanner.position), Some(b' ' | b']' | b':'));
            (separator == b'.' || is_milliseconds).then(|| digits * 10u32.pow((MAX_DIGITS - digit_count) as u32))
        });
        fraction.unwrap_or_default() as i32
    }

    /// Returns the hours to add for ` AM` or ` PM`.
    fn read_meridiem(&mut self) -> Option<u32> {
        self.read_any(b" ");
        let offset = if self.read_any(b"AaPp")?.eq_ignore_ascii_case(&b'p') { 12 } else { 0 };
        self.read_any(b"Mm")?;
        self.line.get(self.position).is_none_or(|byte| !byte.is_ascii_alphanumeric()).then_some(offset)
    }

    /// Skips `Z`, `+01:00` or ` -0500`.
    fn skip_zone(&mut self) {
        if self.read_any(b"Z").is_none() {
            self.attempt(|scanner| {
                scanner.read_any(b" ");
                scanner.read_any(b"+-")?;
                scanner.read_number(2..=2)?;
                scanner.read_any(b":");
                scanner.read_number(2..=2)
            });
        }
    }
}

/// A leap second is written as second 59.
fn create_time(hour: u32, minute: u32, second: u32, nanoseconds: i32) -> Option<Time> {
    Time::new(hour as i8, minute as i8, if second == 60 { 59 } else { second as i8 }, nanoseconds).ok()
}
