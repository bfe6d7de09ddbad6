//! Reads the dates of a column under one day-and-month order, and collects the evidence for each order.

use foldhash::HashMap;

use super::InvalidReason;
use crate::calendar::DatePrecision;
use crate::coverage::cell_dates::{
    CellDate, CellDateParser, SECONDS_PER_DAY, SECONDS_PER_HOUR, parse_serial_date, split_time_of_day,
};
use crate::filename::{DateOptions, DateOrder};
use crate::interval::Interval;
use crate::range::RangeParser;

/// Distinct spellings that are cached: more than the days of a century.
const MAX_CACHE_ENTRIES: usize = 1 << 16;
/// No date is longer, so longer cells are not cached.
const MAX_DATE_BYTES: usize = 64;
/// A cell of at most this length has no time of day.
const ISO_DATE_BYTES: usize = "2024-03-05".len();
/// `05/03/24` is also valid with the year first. That order is rejected if it spreads the column over this many times
/// the span of another order.
const MIN_YEAR_FIRST_SPAN_RATIO: u64 = 4;
/// In the order in which they are assumed when the evidence is tied.
const ORDERS: [DateOrder; 3] = [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DateFormat {
    pub order: DateOrder,
    pub is_order_declared: bool,
    /// A cell that names a longer period is invalid.
    pub max_precision: DatePrecision,
    pub fiscal_year_start: Option<i64>,
    /// Whether the cells are a spreadsheet's five-digit counts of days.
    pub has_serial_dates: bool,
    /// Whether the first cells have times of day.
    pub has_times: bool,
}

impl DateFormat {
    pub(super) fn new(options: DateOptions) -> Self {
        Self {
            order: options.date_order.unwrap_or(ORDERS[0]),
            is_order_declared: options.date_order.is_some(),
            max_precision: DatePrecision::Year,
            fiscal_year_start: options.fiscal_year_start,
            has_serial_dates: false,
            has_times: false,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct ColumnDate {
    /// The start of the period or the time that the cell names, in seconds since 1970.
    pub second: i64,
    pub precision: DatePrecision,
}

pub(super) struct DateReader {
    format: DateFormat,
    parser: CellDateParser,
    cache: HashMap<Box<[u8]>, Result<ColumnDate, InvalidReason>>,
    pub evidence: DateEvidence,
}

/// What the distinct cells of a column show.
#[derive(Clone, Default)]
pub(super) struct DateEvidence {
    /// For each of [`ORDERS`], the cells that depend on the order and are valid under it.
    orders: [OrderEvidence; 3],
    /// A cell that is two different dates under two orders.
    ambiguous_cell: Option<String>,
    /// Whether a timestamp is not on the hour.
    pub has_minutes: bool,
}

#[derive(Clone, Copy, Default)]
struct OrderEvidence {
    cell_count: u64,
    seconds: Option<Interval>,
    /// For each of [`ORDERS`], whether it reads some cell differently. Both orders read `01/01/2024` alike.
    disagrees_with: [bool; 3],
}

impl DateReader {
    pub fn new(format: DateFormat) -> Self {
        let parser = CellDateParser::new(DatePrecision::Year);
        Self { format, parser, cache: HashMap::default(), evidence: DateEvidence::default() }
    }

    #[inline]
    pub fn read(&mut self, cell: &[u8]) -> Result<ColumnDate, InvalidReason> {
        if cell.len() <= ISO_DATE_BYTES
            && let Some(&date) = self.cache.get(cell)
        {
            return date;
        }
        let date = self.read_timestamp(cell)?;
        self.evidence.has_minutes |= date.second % SECONDS_PER_HOUR != 0;
        Ok(date)
    }

    /// Only the date of a timestamp is cached, because the times rarely repeat.
    fn read_timestamp(&mut self, cell: &[u8]) -> Result<ColumnDate, InvalidReason> {
        if let Some((date_text, seconds_of_day)) = split_time_of_day(cell) {
            match self.read_cached(date_text) {
                Ok(ColumnDate { second, precision: DatePrecision::Day }) => {
                    // 24:00 is the hour 0 of the date that is written.
                    return Ok(ColumnDate {
                        second: second + seconds_of_day % SECONDS_PER_DAY,
                        precision: DatePrecision::Hour,
                    });
                }
                error @ Err(InvalidReason::OtherDateOrder(_)) => return error,
                _ => {}
            }
        }
        let is_unix_time = cell.first_chunk::<10>().is_some_and(|start| start.iter().all(u8::is_ascii_digit));
        if is_unix_time || cell.len() > MAX_DATE_BYTES { self.parse(cell) } else { self.read_cached(cell) }
    }

    fn read_cached(&mut self, text: &[u8]) -> Result<ColumnDate, InvalidReason> {
        if let Some(&date) = self.cache.get(text) {
            return date;
        }
        let date = self.parse(text);
        if self.cache.len() == MAX_CACHE_ENTRIES {
            self.cache.clear();
        }
        if text.len() <= MAX_DATE_BYTES {
            self.cache.insert(text.into(), date);
        }
        date
    }

    fn parse(&mut self, cell: &[u8]) -> Result<ColumnDate, InvalidReason> {
        let date = match self.parse_fiscal_period(cell) {
            Some(date) => date,
            None => self.parse_calendar_date(cell)?,
        };
        if date.precision > self.format.max_precision {
            return Err(InvalidReason::TooCoarse(date.precision));
        }
        Ok(date)
    }

    /// `FY2024 Q1` depends on the month in which the fiscal year starts.
    fn parse_fiscal_period(&self, cell: &[u8]) -> Option<ColumnDate> {
        let fiscal_year_start = self.format.fiscal_year_start?;
        let text = str::from_utf8(cell).ok().filter(|text| text.contains(['F', 'f']))?;
        let date_options = DateOptions { fiscal_year_start: Some(fiscal_year_start), ..DateOptions::default() };
        let period = RangeParser { date_options, ..RangeParser::default() }.parse_period(text).ok()?;
        period.is_fiscal.then_some(ColumnDate { second: period.start * SECONDS_PER_HOUR, precision: period.precision })
    }

    fn parse_calendar_date(&mut self, cell: &[u8]) -> Result<ColumnDate, InvalidReason> {
        if let Some(date) = parse_serial_date(cell).filter(|_| self.format.has_serial_dates) {
            return Ok(date.into());
        }
        let starts_with_year = cell.first_chunk::<4>().is_some_and(|year| year.iter().all(u8::is_ascii_digit))
            && (cell.len() >= "20240305".len() || !cell.iter().all(u8::is_ascii_digit));
        let mut by_order = [None; 3];
        for date in self.parser.parse(cell).iter() {
            match date.order {
                Some(order) if !(starts_with_year && order == DateOrder::Ymd) => {
                    by_order[get_order_index(order)] = Some(date.into())
                }
                _ => return Ok(date.into()),
            }
        }
        if by_order.iter().all(Option::is_none) {
            return Err(InvalidReason::NotADate);
        }
        self.evidence.add_cell(cell, by_order.map(|date| date.map(|date: ColumnDate| date.second)));
        by_order[get_order_index(self.format.order)].ok_or(InvalidReason::OtherDateOrder(self.format.order))
    }
}

fn get_order_index(order: DateOrder) -> usize {
    ORDERS.iter().position(|&known| known == order).unwrap_or_default()
}

impl From<CellDate> for ColumnDate {
    fn from(date: CellDate) -> Self {
        Self { second: date.seconds.first, precision: date.precision }
    }
}

impl DateEvidence {
    fn add_cell(&mut self, cell: &[u8], by_order: [Option<i64>; 3]) {
        for (evidence, second) in self.orders.iter_mut().zip(by_order) {
            if let Some(second) = second {
                let seconds = Some(Interval::from_point(second));
                let disagrees_with = by_order.map(|other| other != Some(second));
                evidence.merge(OrderEvidence { cell_count: 1, seconds, disagrees_with });
            }
        }
        let mut dates = by_order.iter().flatten();
        if self.ambiguous_cell.is_none() && dates.next().is_some_and(|first| dates.any(|other| other != first)) {
            self.ambiguous_cell = Some(String::from_utf8_lossy(cell).into_owned());
        }
    }

    pub fn merge(&mut self, other: Self) {
        for (own, other) in self.orders.iter_mut().zip(other.orders) {
            own.merge(other);
        }
        self.ambiguous_cell = self.ambiguous_cell.take().or(other.ambiguous_cell);
        self.has_minutes |= other.has_minutes;
    }

    /// Returns `format` with the order under which the most cells are valid.
    pub fn revise_format(&self, format: DateFormat) -> DateFormat {
        let best = self.list_best_orders();
        match best.first() {
            Some(&(order, _)) if !format.is_order_declared && best.iter().all(|(order, _)| *order != format.order) => {
                DateFormat { order, ..format }
            }
            _ => format,
        }
    }

    /// Returns an example cell if the column is equally valid, with different dates, under two orders.
    pub fn find_ambiguous_cell(&self) -> Option<&str> {
        let best = self.list_best_orders();
        let is_ambiguous =
            best.iter().any(|(order, _)| best.iter().any(|(_, other)| other.disagrees_with[get_order_index(*order)]));
        self.ambiguous_cell.as_deref().filter(|_| is_ambiguous)
    }

    pub fn depends_on_order(&self) -> bool {
        self.orders.iter().any(|evidence| evidence.cell_count > 0)
    }

    fn list_best_orders(&self) -> Vec<(DateOrder, OrderEvidence)> {
        let max_count = self.orders.iter().map(|evidence| evidence.cell_count).max().unwrap_or_default();
        let mut best: Vec<_> = ORDERS.into_iter().zip(self.orders).collect();
        best.retain(|(_, evidence)| max_count > 0 && evidence.cell_count == max_count);
        let get_span = |evidence: &OrderEvidence| evidence.seconds.map_or(0, Interval::count);
        let min_span = best.iter().map(|(_, evidence)| get_span(evidence)).min().unwrap_or_default();
        best.retain(|(order, evidence)| {
            *order != DateOrder::Ymd || get_span(evidence) < MIN_YEAR_FIRST_SPAN_RATIO * min_span
        });
        best
    }
}

impl OrderEvidence {
    fn merge(&mut self, other: Self) {
        self.cell_count += other.cell_count;
        self.seconds = self.seconds.into_iter().chain(other.seconds).reduce(Interval::hull);
        for (own, other) in self.disagrees_with.iter_mut().zip(other.disagrees_with) {
            *own |= other;
        }
    }
}
