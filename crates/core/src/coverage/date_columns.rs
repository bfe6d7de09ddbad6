//! Finds the date columns in the first rows of a table, and tracks their dates to its end.

use super::cell_dates::{
    CellDate, CellDateParser, CellDates, SECONDS_PER_DAY, SECONDS_PER_HOUR, hours_to_seconds, parse_digits,
    parse_serial_date, parse_time_of_day,
};
use super::table_summary::Schema;
use crate::calendar::{DatePrecision, date_to_hour};
use crate::filename::{DateOrder, parse_month_name};
use crate::interval::{Interval, IntervalSet};
use crate::ratio::Ratio;

/// An opening balance or a remark may precede the first date.
const MIN_SEARCH_ROWS: u64 = 3;
/// The search continues to this row while rows have no date, such as pending payments.
const MAX_SEARCH_ROWS: u64 = 25;
const MAX_DATE_COLUMNS: usize = 8;
/// The share of a table's rows that must have a date in a date column.
const MIN_DATED_ROWS: Ratio = Ratio::new(1, 2);
/// An order of day and month is dropped if it parses fewer cells than this share of the best order's.
const MIN_ORDER_AGREEMENT: Ratio = Ratio::new(9, 10);
/// Bounds the memory for a name that claims a range of many years.
const MAX_SLOTS: u64 = 4_096;
const SPLIT_DATE_COLUMN_ID: u64 = 0;
const EMPTY_INTERVAL: Interval = Interval::new(i64::MAX, i64::MIN);

const YEAR_NAMES: [&str; 10] = ["year", "yr", "yyyy", "jahr", "jaar", "année", "año", "ano", "anno", "年"];
const MONTH_NAMES: [&str; 12] =
    ["month", "mon", "mo", "mm", "monat", "maand", "mois", "mes", "mês", "mese", "mn", "月"];
const DAY_NAMES: [&str; 12] =
    ["day", "dy", "dd", "dayofmonth", "day_of_month", "tag", "dag", "jour", "día", "dia", "giorno", "日"];
const HOUR_NAMES: [&str; 7] = ["hour", "hr", "hh", "stunde", "heure", "hora", "ora"];

/// One column of dates, read in one order of day and month.
#[derive(Clone, Debug, PartialEq)]
pub struct DateColumn {
    pub key: DateColumnKey,
    pub dates: RowDates,
}

/// Equal for the same column, read in the same order, in other files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DateColumnKey {
    pub column_id: u64,
    pub order: Option<DateOrder>,
}

/// Intervals are in seconds since 1970. "Inside" means in the period that the file's name claims.
#[derive(Clone, Debug, PartialEq)]
pub struct RowDates {
    pub row_count: u64,
    pub inside_row_count: u64,
    pub extent: Interval,
    pub inside_extent: Interval,
    /// The precision of the first cell.
    pub precision: DatePrecision,
    /// Not all rows have the same date.
    pub is_varying: bool,
    /// The hours (if the name claims at most a day) or else the days that have rows, counted since 1970, from one
    /// period before the name's to one period after it.
    pub slots: IntervalSet,
}

/// The indexes of columns such as `year,month,day`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct SplitDateColumns {
    year: usize,
    month: usize,
    day: Option<usize>,
    hour: Option<usize>,
}

pub(super) struct DateColumnTracker {
    window: Window,
    max_precision: DatePrecision,
    columns: Vec<TrackedColumn>,
    /// A column of times of day, which completes columns of dates.
    time_index: Option<usize>,
    is_previous_row_dated: bool,
    /// Parses the cells of columns that are not tracked yet.
    search_parser: CellDateParser,
}

/// The period that a file's name claims, and the slots around it.
#[derive(Clone, Copy)]
struct Window {
    seconds: Interval,
    has_hour_slots: bool,
    slots: Interval,
}

struct TrackedColumn {
    id: u64,
    source: DateSource,
    parser: CellDateParser,
    accumulators: Vec<DateAccumulator>,
}

enum DateSource {
    Cell { index: usize, may_be_serial: bool },
    Split(SplitDateColumns),
}

struct DateAccumulator {
    order: Option<DateOrder>,
    dates: RowDates,
    slot_bitmap: Vec<u64>,
}

impl RowDates {
    /// Whether the rows look scheduled: consecutive days or hours, with a whole number of rows for each.
    pub(super) fn is_regular(&self) -> bool {
        self.slots.intervals().len() == 1 && self.row_count.is_multiple_of(self.slots.count())
    }

    /// Adds the rows of another file of the same period.
    pub(super) fn merge(&mut self, other: &Self) {
        self.is_varying |= other.is_varying || self.extent != other.extent;
        self.row_count += other.row_count;
        self.inside_row_count += other.inside_row_count;
        self.extent = self.extent.hull(other.extent);
        self.inside_extent = self.inside_extent.hull(other.inside_extent);
        self.slots = self.slots.intervals().iter().chain(other.slots.intervals()).copied().collect();
    }
}

impl SplitDateColumns {
    pub(super) fn from_names(names: &[String]) -> Option<Self> {
        let find_column = |known_names: &[&str]| names.iter().position(|name| known_names.contains(&name.as_str()));
        Some(Self {
            year: find_column(&YEAR_NAMES)?,
            month: find_column(&MONTH_NAMES)?,
            day: find_column(&DAY_NAMES),
            hour: find_column(&HOUR_NAMES),
        })
    }

    fn parse_date<Cell: AsRef<[u8]>>(self, get_cell: &impl Fn(usize) -> Cell) -> Option<CellDate> {
        let parse_number = |index: usize| parse_digits(get_cell(index).as_ref());
        let year = parse_number(self.year).filter(|year| *year >= 1_000)?;
        let month = match parse_number(self.month) {
            Some(month) => month,
            None => parse_month_name(&str::from_utf8(get_cell(self.month).as_ref()).ok()?.to_lowercase())?.into(),
        };
        let Some(day) = self.day.and_then(parse_number) else { return CellDate::from_month(year, month) };
        let date = CellDate::from_day_start(date_to_hour(year, month, day)?);
        Some(match self.hour.and_then(parse_number) {
            // Hours may be numbered from 1 to 24.
            Some(hour @ 0..=24) => date.add_time((hour * SECONDS_PER_HOUR).min(SECONDS_PER_DAY - 1)),
            _ => date,
        })
    }
}

impl DateColumnTracker {
    pub fn new(named_hours: Interval) -> Self {
        // `2019` and `2024-Q1` say something only about a file whose period is that long.
        let max_precision = match named_hours.count() / 24 {
            365.. => DatePrecision::Year,
            89.. => DatePrecision::HalfYear,
            _ => DatePrecision::Month,
        };
        Self {
            window: Window::new(named_hours),
            max_precision,
            columns: Vec::new(),
            time_index: None,
            is_previous_row_dated: true,
            search_parser: CellDateParser::new(max_precision),
        }
    }

    #[inline]
    pub fn add_row<Cell: AsRef<[u8]>>(&mut self, schema: &Schema, row_index: u64, get_cell: &impl Fn(usize) -> Cell) {
        if row_index < if self.is_previous_row_dated { MIN_SEARCH_ROWS } else { MAX_SEARCH_ROWS } {
            self.find_columns(schema, row_index, get_cell);
        }
        self.is_previous_row_dated = false;
        let time_of_day = self.time_index.and_then(|index| parse_time_of_day(get_cell(index).as_ref()));
        for column in &mut self.columns {
            for date in column.parse_dates(get_cell).iter() {
                column.add_date(time_of_day.map_or(date, |seconds| date.add_time(seconds)), self.window);
                self.is_previous_row_dated = true;
            }
        }
    }

    pub fn into_columns(self, table_row_count: u64) -> Vec<DateColumn> {
        let mut date_columns = Vec::with_capacity(self.columns.len());
        for column in self.columns {
            let counts = column.accumulators.iter().map(|accumulator| accumulator.dates.row_count);
            let max_row_count = counts.max().unwrap_or(0);
            for accumulator in column.accumulators {
                let row_count = accumulator.dates.row_count as usize;
                if MIN_ORDER_AGREEMENT.is_reached_by(row_count, max_row_count)
                    && MIN_DATED_ROWS.is_reached_by(row_count, table_row_count)
                {
                    let key = DateColumnKey { column_id: column.id, order: accumulator.order };
                    date_columns.push(DateColumn { key, dates: accumulator.into_dates(self.window) });
                }
            }
        }
        date_columns
    }

    fn find_columns<Cell: AsRef<[u8]>>(&mut self, schema: &Schema, row_index: u64, get_cell: &impl Fn(usize) -> Cell) {
        if let (0, Some(split_date)) = (row_index, schema.split_date) {
            self.track_column(SPLIT_DATE_COLUMN_ID, DateSource::Split(split_date));
        }
        for (index, column) in schema.columns.iter().enumerate() {
            if self.columns.len() == MAX_DATE_COLUMNS {
                return;
            }
            if self.columns.iter().any(|tracked| tracked.id == column.id) {
                continue;
            }
            let (cell, may_be_serial) = (get_cell(index), column.may_hold_serial_dates);
            if !parse_cell(cell.as_ref(), may_be_serial, &mut self.search_parser).is_empty() {
                self.track_column(column.id, DateSource::Cell { index, may_be_serial });
            } else if self.time_index.is_none() && parse_time_of_day(cell.as_ref()).is_some() {
                self.time_index = Some(index);
            }
        }
    }

    fn track_column(&mut self, id: u64, source: DateSource) {
        // The search parser has the column's first date in its cache.
        let parser = std::mem::replace(&mut self.search_parser, CellDateParser::new(self.max_precision));
        self.columns.push(TrackedColumn { id, source, parser, accumulators: Vec::with_capacity(1) });
    }
}

impl Window {
    fn new(named_hours: Interval) -> Self {
        let seconds = hours_to_seconds(named_hours);
        let mut window = Self { seconds, has_hour_slots: named_hours.count() <= 24, slots: EMPTY_INTERVAL };
        let named_slots = Interval::new(window.get_slot(seconds.first), window.get_slot(seconds.last));
        // The previous month can be three days longer than this one.
        let margin = named_slots.count() as i64 + 3;
        if named_slots.count() <= MAX_SLOTS {
            window.slots = Interval::new(named_slots.first - margin, named_slots.last + margin);
        }
        window
    }

    #[inline]
    fn get_slot(self, second: i64) -> i64 {
        if self.has_hour_slots { second.div_euclid(SECONDS_PER_HOUR) } else { second.div_euclid(SECONDS_PER_DAY) }
    }
}

#[inline]
fn parse_cell(cell: &[u8], may_be_serial: bool, parser: &mut CellDateParser) -> CellDates {
    if may_be_serial && let Some(date) = parse_serial_date(cell) {
        return Some(date).into();
    }
    parser.parse(cell)
}

impl TrackedColumn {
    #[inline]
    fn parse_dates<Cell: AsRef<[u8]>>(&mut self, get_cell: &impl Fn(usize) -> Cell) -> CellDates {
        match self.source {
            DateSource::Cell { index, may_be_serial } => {
                parse_cell(get_cell(index).as_ref(), may_be_serial, &mut self.parser)
            }
            DateSource::Split(columns) => columns.parse_date(get_cell).into(),
        }
    }

    #[inline]
    fn add_date(&mut self, date: CellDate, window: Window) {
        let index = self.accumulators.iter().position(|accumulator| accumulator.order == date.order);
        let index = index.unwrap_or_else(|| {
            self.accumulators.push(DateAccumulator::new(date, window));
            self.accumulators.len() - 1
        });
        self.accumulators[index].add_date(date.seconds, window);
    }
}

impl DateAccumulator {
    fn new(first_date: CellDate, window: Window) -> Self {
        let dates = RowDates {
            row_count: 0,
            inside_row_count: 0,
            extent: first_date.seconds,
            inside_extent: EMPTY_INTERVAL,
            precision: first_date.precision,
            is_varying: false,
            slots: IntervalSet::default(),
        };
        Self { order: first_date.order, dates, slot_bitmap: vec![0; window.slots.count().div_ceil(64) as usize] }
    }

    #[inline]
    fn add_date(&mut self, seconds: Interval, window: Window) {
        let dates = &mut self.dates;
        dates.row_count += 1;
        dates.is_varying |= seconds != dates.extent;
        dates.extent = dates.extent.hull(seconds);
        let overlap = window.seconds.intersect(seconds);
        // A date that is coarser than the name, such as the day of an hourly file, contains the period.
        if window.seconds.contains(seconds.first) || overlap == window.seconds {
            dates.inside_row_count += 1;
            dates.inside_extent = dates.inside_extent.hull(overlap);
        }
        let slot = window.get_slot(seconds.first);
        if window.slots.contains(slot) {
            let bit_index = (slot - window.slots.first) as usize;
            self.slot_bitmap[bit_index / 64] |= 1 << (bit_index % 64);
        }
    }

    fn into_dates(self, window: Window) -> RowDates {
        let mut runs = Vec::new();
        for (mut word, word_start) in
            self.slot_bitmap.into_iter().zip((window.slots.first..=window.slots.last).step_by(64))
        {
            while word != 0 {
                let start = word.trailing_zeros();
                let end = start + (word >> start).trailing_ones();
                runs.push(Interval::new(word_start + i64::from(start), word_start + i64::from(end) - 1));
                word &= u64::MAX.unbounded_shl(end);
            }
        }
        RowDates { slots: runs.into_iter().collect(), ..self.dates }
    }
}
