//! Plans a scan: decides from a sample whether a column holds dates or sequence numbers.

use foldhash::HashSet;

use super::dates::{ColumnDate, DateEvidence, DateFormat, DateReader};
use super::numbers::iterate_digit_runs_backwards;
use super::{AmountFormat, SeriesOptions};
use crate::calendar::{Cadence, DatePrecision, Sequence};
use crate::coverage::cell_dates::{is_date_column_name, parse_serial_date};
use crate::interval::Interval;

/// The non-blank cells at the start of a column from which its format is decided.
pub const SAMPLE_CELL_COUNT: usize = 1_000;
/// The runs of digits, from the end of a cell, that can be its counter.
const MAX_COUNTER_CANDIDATES: usize = 3;
/// Ten-digit document numbers are also valid Unix times, but a sample of them spans less than this.
const MIN_UNIX_TIME_SPAN_SECONDS: u64 = 86_400;

/// What to check, and how to read the cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScanPlan {
    /// `None` if there is no column of dates or numbers.
    pub key_format: Option<KeyFormat>,
    /// `None` if there is no balance to check.
    pub amount_format: Option<AmountFormat>,
    /// If false, the dates or numbers only order the files, and may be blank.
    pub checks_periods: bool,
    /// Whether the hours of timestamps are recorded, as well as their days.
    pub records_hours: bool,
}

pub struct ColumnSample<'a> {
    pub column_name: &'a str,
    /// Up to [`SAMPLE_CELL_COUNT`] cells that are not blank.
    pub cells: Vec<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyFormat {
    Dates(DateFormat),
    Numbers {
        /// The runs of digits that follow the counter: 1 in `42/2024`.
        trailing_run_count: usize,
    },
}

impl ScanPlan {
    /// `sample` is `None` if there is no column of dates or numbers.
    pub fn new(sample: Option<&ColumnSample>, options: &SeriesOptions, amount_format: Option<AmountFormat>) -> Self {
        let key_format = sample.map(|sample| KeyFormat::from_sample(sample, options));
        let checks_periods = amount_format.is_none() || options.sequence.is_some() || options.range.is_some();
        let records_hours = match (key_format, options.sequence) {
            (Some(KeyFormat::Dates(format)), None) => checks_periods && format.has_times,
            (_, sequence) => sequence == Some(Sequence::Calendar(Cadence::Hourly)),
        };
        Self { key_format, amount_format, checks_periods, records_hours }
    }
}

impl KeyFormat {
    /// A declared cadence or a numeric range decides between dates and numbers. Otherwise the cells do.
    fn from_sample(sample: &ColumnSample, options: &SeriesOptions) -> Self {
        let serial_count = sample.cells.iter().filter(|cell| parse_serial_date(cell).is_some()).count();
        let assumed = DateFormat {
            has_serial_dates: 2 * serial_count > sample.cells.len(),
            ..DateFormat::new(options.date_options)
        };
        let (_, evidence) = read_dates(sample, assumed);
        let format = evidence.revise_format(assumed);
        let (dates, _) = read_dates(sample, format);
        let has_dates = match (options.sequence, options.range) {
            (Some(sequence), _) => sequence != Sequence::Numeric,
            (None, Some(range)) if range.is_numeric() => false,
            (None, Some(_)) if dates.len() == sample.cells.len() => true,
            (None, _) => resembles_dates(sample, &dates),
        };
        if !has_dates {
            return Self::Numbers { trailing_run_count: find_counter(&sample.cells) };
        }
        let mut precisions: Vec<_> = dates.iter().map(|date| date.precision).collect();
        precisions.sort_unstable();
        let has_times = precisions.first() == Some(&DatePrecision::Hour);
        Self::Dates(DateFormat { max_precision: get_max_precision(&precisions, options.sequence), has_times, ..format })
    }
}

fn read_dates(sample: &ColumnSample, format: DateFormat) -> (Vec<ColumnDate>, DateEvidence) {
    let mut reader = DateReader::new(format);
    let dates = sample.cells.iter().filter_map(|cell| reader.read(cell).ok()).collect();
    (dates, reader.evidence)
}

/// `dates` are those of the cells that are valid dates.
fn resembles_dates(sample: &ColumnSample, dates: &[ColumnDate]) -> bool {
    let numbers: Vec<_> = sample.cells.iter().filter(|cell| is_bare_number(cell)).collect();
    if 2 * numbers.len() <= sample.cells.len() {
        return 2 * dates.len() > sample.cells.len() || is_date_column_name(sample.column_name);
    }
    // Bare digits are dates only if all are valid, and under a name or in a form that a counter rarely has.
    if dates.len() < numbers.len() {
        return false;
    }
    let seconds = dates.iter().map(|date| Interval::from_point(date.second)).reduce(Interval::hull);
    match numbers[0].as_slice() {
        _ if is_date_column_name(sample.column_name) || sample.column_name.eq_ignore_ascii_case("year") => true,
        cell @ ([b'1', b'9', ..] | [b'2', b'0', ..]) if matches!(cell.len(), 6 | 8) => true,
        cell => cell.len() >= 10 && seconds.is_some_and(|seconds| seconds.count() >= MIN_UNIX_TIME_SPAN_SECONDS),
    }
}

fn is_bare_number(cell: &[u8]) -> bool {
    cell.splitn(2, |&byte| byte == b'.').all(|digits| digits.iter().all(u8::is_ascii_digit))
}

/// A cell may name at most one period of the declared cadence or, without one, as long a period as most cells do. A
/// stray `2024` among days is then invalid, and cannot make the series yearly. `precisions` are sorted.
fn get_max_precision(precisions: &[DatePrecision], sequence: Option<Sequence>) -> DatePrecision {
    let precision = match sequence.and_then(Sequence::cadence) {
        Some(cadence) => precisions.iter().rfind(|precision| precision.cadence() <= cadence),
        None => precisions.get(precisions.len() / 2),
    };
    precision.map_or(DatePrecision::Day, |&precision| precision.max(DatePrecision::Day))
}

/// The counter is the run of digits with the most distinct values, or the last of several such runs.
fn find_counter(sample: &[Vec<u8>]) -> usize {
    let count_distinct = |trailing_run_count: usize| {
        let runs =
            sample.iter().filter_map(|cell| Some(&cell[iterate_digit_runs_backwards(cell).nth(trailing_run_count)?]));
        runs.collect::<HashSet<_>>().len()
    };
    (0..MAX_COUNTER_CANDIDATES).rev().max_by_key(|&candidate| count_distinct(candidate)).unwrap_or_default()
}
