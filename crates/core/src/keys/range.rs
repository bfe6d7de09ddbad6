//! Keys written as a range, such as `INV-0001..INV-0500`. Keys are formatted on demand, and never stored.

use std::ops::Range;

use crate::calendar::{Cadence, PeriodCalendar, date_to_hour, hour_to_date, iso_week_to_hour};
use crate::interval::Interval;
use crate::text::truncate_text;

/// The words that may separate the fields of a date, besides punctuation.
const DATE_FIELD_WORDS: [&str; 20] = [
    "", "t", "m", "mm", "mon", "month", "d", "dd", "day", "h", "hh", "hr", "hour", "w", "week", "q", "quarter", "年",
    "月", "日",
];
/// Year, month, day and hour.
const MAX_FIELD_COUNT: usize = 4;

/// ```
/// use assurance_core::keys::KeyRange;
///
/// let days = KeyRange::parse("dt=2024-02-28", "dt=2024-03-01").unwrap();
/// assert_eq!((days.count(), days.key(1).as_str()), (3, "dt=2024-02-29"));
/// assert_eq!(days.position("dt=2024-03-01"), Some(2));
/// ```
#[derive(Debug)]
pub struct KeyRange {
    prefix: String,
    /// Most significant first.
    fields: Vec<Field>,
    /// `None` for a range of numbers.
    cadence: Option<Cadence>,
    indexes: Interval,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum KeyRangeError {
    #[error("the month of {0:?} has no such day")]
    NoSuchDay(String),
    #[error("{first:?} and {last:?} must differ only in one number or one valid date")]
    Mismatched { first: String, last: String },
    #[error("it ends before it starts")]
    Reversed,
}

/// A number that varies over the range.
#[derive(Debug)]
struct Field {
    min_width: usize,
    /// The text up to the next field, or to the end of the key.
    suffix: String,
}

/// One way to read a bound: the byte ranges of its fields, and the step that they imply.
struct BoundFields<'a> {
    key: &'a str,
    cadence: Option<Cadence>,
    fields: Vec<Range<usize>>,
}

/// Which words may separate the fields of a date.
#[derive(Clone, Copy, PartialEq)]
enum Separators {
    /// [`DATE_FIELD_WORDS`]. Another word ends the date, as in `2024-01-31_v2` or `2024-01.mp3`.
    Known,
    Any,
}

impl KeyRange {
    /// Returns the range from `first` to `last`, both included.
    ///
    /// # Errors
    /// Fails unless the bounds are in order and differ only in one number, or in one date that starts with its year.
    pub fn parse(first: &str, last: &str) -> Result<Self, KeyRangeError> {
        let dates = list_date_pairs(first, last, Separators::Known);
        if let Some(bound) = dates.iter().flatten().find(|bound| bound.is_past_month_end()) {
            return Err(KeyRangeError::NoSuchDay(truncate_text(bound.key)));
        }
        let mut candidates = dates.into_iter().chain(list_number_pairs(first, last)).chain(list_date_pairs(
            first,
            last,
            Separators::Any,
        ));
        match candidates.find_map(|[first, last]| Self::from_bounds(&first, &last)) {
            Some(range) if range.count() == 0 => Err(KeyRangeError::Reversed),
            Some(range) => Ok(range),
            None => Err(KeyRangeError::Mismatched { first: truncate_text(first), last: truncate_text(last) }),
        }
    }

    /// Returns `None` unless the range reproduces both bounds.
    fn from_bounds(first: &BoundFields, last: &BoundFields) -> Option<Self> {
        let mut fields = Vec::new();
        for (index, (field, last_field)) in first.fields.iter().zip(&last.fields).enumerate() {
            let suffix_end = first.fields.get(index + 1).map_or(first.key.len(), |next| next.start);
            let suffix = first.key[field.end..suffix_end].to_owned();
            fields.push(Field { min_width: field.len().min(last_field.len()), suffix });
        }
        let indexes = Interval::new(first.get_index()?, last.get_index()?);
        let prefix = first.key[..first.fields[0].start].to_owned();
        let range = Self { prefix, fields, cadence: first.cadence, indexes };
        (range.format_key(indexes.first) == first.key && range.format_key(indexes.last) == last.key).then_some(range)
    }

    pub fn count(&self) -> u64 {
        self.indexes.count()
    }

    /// The step of the range, such as `day` or `number`.
    pub fn unit_name(&self) -> &'static str {
        self.cadence.map_or("number", Cadence::unit_name)
    }

    /// The key at `position`, which is below [`Self::count`].
    pub fn key(&self, position: u64) -> String {
        self.format_key(self.indexes.first.saturating_add_unsigned(position))
    }

    /// The position of `key`, if it is spelled exactly as the range spells it.
    pub fn position(&self, key: &str) -> Option<u64> {
        let mut rest = key.strip_prefix(&self.prefix)?;
        let mut values = [0; MAX_FIELD_COUNT];
        for (index, field) in self.fields.iter().enumerate() {
            let digit_count = rest.bytes().take_while(u8::is_ascii_digit).count();
            let touches_next_field = field.suffix.is_empty() && index + 1 < self.fields.len();
            let width = if touches_next_field { field.min_width.min(digit_count) } else { digit_count };
            let has_range_padding = width == field.min_width || (width > field.min_width && !rest.starts_with('0'));
            if !has_range_padding {
                return None;
            }
            values[index] = rest[..width].parse().ok()?;
            rest = rest[width..].strip_prefix(&field.suffix)?;
        }
        let index = compute_index(self.cadence, &values[..self.fields.len()])?;
        (rest.is_empty() && self.indexes.contains(index)).then(|| index.abs_diff(self.indexes.first))
    }

    fn format_key(&self, index: i64) -> String {
        let mut key = self.prefix.clone();
        for (Field { min_width, suffix }, value) in self.fields.iter().zip(compute_field_values(self.cadence, index)) {
            key += &format!("{value:0min_width$}{suffix}");
        }
        key
    }
}

impl BoundFields<'_> {
    fn parse_values(&self) -> Option<Vec<i64>> {
        self.fields.iter().map(|field| self.key[field.clone()].parse().ok()).collect()
    }

    fn get_index(&self) -> Option<i64> {
        compute_index(self.cadence, &self.parse_values()?)
    }

    /// 30 February is a mistake, whereas `2024-02-75` can be the 75th invoice of a month.
    fn is_past_month_end(&self) -> bool {
        match self.parse_values().as_deref() {
            Some(&[year, month @ 1..=12, day @ 29..=31]) => date_to_hour(year, month, day).is_none(),
            _ => false,
        }
    }
}

fn compute_index(cadence: Option<Cadence>, values: &[i64]) -> Option<i64> {
    let Some(cadence) = cadence else { return values.first().copied() };
    let hour = match *values {
        [year, week] if cadence == Cadence::Weekly => iso_week_to_hour(year, week)?,
        [year, part @ 1..=12] => date_to_hour(year, (part - 1) * cadence.month_count()? + 1, 1)?,
        [year, month, day] => date_to_hour(year, month, day)?,
        [year, month, day, hour @ 0..24] => date_to_hour(year, month, day)? + hour,
        _ => return None,
    };
    Some(PeriodCalendar::new(cadence).get_index(hour))
}

/// The inverse of [`compute_index`].
fn compute_field_values(cadence: Option<Cadence>, index: i64) -> [i64; MAX_FIELD_COUNT] {
    let Some(cadence) = cadence else { return [index, 0, 0, 0] };
    if let Some(month_count) = cadence.month_count() {
        return [index * month_count / 12, index % (12 / month_count) + 1, 0, 0];
    }
    let date = hour_to_date(PeriodCalendar::new(cadence).get_hours(index).first);
    if cadence == Cadence::Weekly {
        let week = date.iso_week_date();
        return [week.year().into(), week.week().into(), 0, 0];
    }
    [date.year().into(), date.month().into(), date.day().into(), index.rem_euclid(24)]
}

fn list_number_pairs<'a>(first: &'a str, last: &'a str) -> impl Iterator<Item = [BoundFields<'a>; 2]> {
    let to_bound = |key, run| BoundFields { key, cadence: None, fields: vec![run] };
    let runs = find_digit_runs(first).into_iter().zip(find_digit_runs(last));
    runs.map(move |(first_run, last_run)| [to_bound(first, first_run), to_bound(last, last_run)])
}

/// Returns each pair of dates that start at the same run of digits and have the same precision.
fn list_date_pairs<'a>(first: &'a str, last: &'a str, separators: Separators) -> Vec<[BoundFields<'a>; 2]> {
    let (first_runs, last_runs) = (find_digit_runs(first), find_digit_runs(last));
    let parse_pair = |start: usize| {
        let first_date = parse_date_fields(first, &first_runs[start..], separators)?;
        let last_date = parse_date_fields(last, last_runs.get(start..)?, separators)?;
        (first_date.cadence == last_date.cadence).then_some([first_date, last_date])
    };
    (0..first_runs.len()).filter_map(parse_pair).collect()
}

fn find_digit_runs(key: &str) -> Vec<Range<usize>> {
    let (mut runs, mut start) = (Vec::new(), 0);
    for run in key.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}

/// Parses the date whose year starts the first of `runs`.
fn parse_date_fields<'a>(key: &'a str, runs: &[Range<usize>], separators: Separators) -> Option<BoundFields<'a>> {
    let (first_run, later_runs) = runs.split_first()?;
    if !matches!(first_run.len(), 4 | 6 | 8 | 10) || !matches!(&key[first_run.start..][..2], "19" | "20") {
        return None;
    }
    let year = first_run.start..first_run.start + 4;
    let compact_fields = (year.end..first_run.end).step_by(2).map(|start| start..start + 2);
    let separate_fields = later_runs.iter().take_while(|run| run.len() <= 2).take(MAX_FIELD_COUNT).cloned();
    let mut fields: Vec<_> = std::iter::once(year).chain(compact_fields).chain(separate_fields).collect();
    let get_word_between = |pair: &[Range<usize>]| {
        key[pair[0].end..pair[1].start].trim_matches(|character: char| !character.is_alphabetic()).to_lowercase()
    };
    if separators == Separators::Known {
        let is_known = |pair: &&[Range<usize>]| DATE_FIELD_WORDS.contains(&get_word_between(pair).as_str());
        fields.truncate(fields.windows(2).take_while(is_known).count() + 1);
    }
    let (cadence, field_count) = match (get_word_between(fields.get(..2)?).as_str(), fields.len()) {
        ("w" | "week", _) => (Cadence::Weekly, 2),
        ("q" | "quarter", _) => (Cadence::Quarterly, 2),
        ("h", _) => (Cadence::HalfYearly, 2),
        (_, 2) => (Cadence::Monthly, 2),
        (_, 3) => (Cadence::Daily, 3),
        _ => (Cadence::Hourly, MAX_FIELD_COUNT),
    };
    fields.truncate(field_count);
    Some(BoundFields { key, cadence: Some(cadence), fields })
}
